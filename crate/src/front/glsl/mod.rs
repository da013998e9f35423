//! The GLSL front end: text, tokens, preprocessed tokens, a syntax tree, and the IR.

mod dialect;
mod limits;
mod lower;
mod parse;
mod preprocess;
mod syntax;
mod unsupported;

use dialect::Version;
pub(super) use lower::shadertoy_uniform_type;
use lower::{Program, Unit};
use preprocess::Preprocessor;
use syntax::lexer::lex;
use syntax::token::{Kind, Token};
use syntax::words::Words;

use super::Reader;
use crate::diagnostic::{Code, Diagnostic};
use crate::input::Input;
use crate::ir::Module;
use crate::options::{Language, Stage};
use crate::source::{SourceFile, Span};

/// Reads one shader, or a vertex and a fragment shader that are linked into one module.
pub(crate) fn read(reader: &mut Reader, files: &[SourceFile], language: Language) -> Option<Module> {
    let module = compile(reader, files, language);
    // Code that is lowered twice, as a case that another falls into, says everything twice.
    let mut seen = rustc_hash::FxHashSet::default();
    reader.diagnostics.retain(|diagnostic| seen.insert((diagnostic.span, diagnostic.message.clone())));
    reader.diagnostics.sort_by_key(|diagnostic| diagnostic.span.start);
    let mut errors = 0;
    reader.diagnostics.retain(|diagnostic| {
        errors += usize::from(diagnostic.is_error());
        errors <= limits::MAX_ERRORS
    });
    module.filter(|_| errors == 0)
}

fn compile(reader: &mut Reader, files: &[SourceFile], language: Language) -> Option<Module> {
    let preamble = preamble(reader);
    let stage = reader.options.stage.filter(|_| files.len() == 1);
    let lexed: Vec<Option<Lexed>> =
        files.iter().map(|file| lex_file(reader, &preamble, file, language, stage)).collect();
    let mut lexed: Vec<Lexed> = lexed.into_iter().collect::<Option<_>>()?;
    agree_on_api(reader, &mut lexed);
    let units: Vec<Option<Unit>> = lexed.into_iter().map(|shader| parse_file(reader, &preamble, shader)).collect();
    let mut units: Vec<Unit> = units.into_iter().collect::<Option<_>>()?;
    // The fragment shader goes first: its inputs decide the locations and interpolation of the varyings.
    units.sort_by_key(|unit| unit.stage != Stage::Fragment);
    let stages: Vec<Stage> = units.iter().map(|unit| unit.stage).collect();
    if !matches!(stages[..], [_] | [Stage::Fragment, Stage::Vertex]) {
        let found = stages.iter().map(|stage| stage.name()).collect::<Vec<_>>().join(", ");
        let error =
            Diagnostic::error(Span::NONE, format!("only a vertex and a fragment shader link together, not: {found}"));
        return reader.fail(error.with_note("the extensions `.vert` and `.frag` say which is which"));
    }
    let mut program = Program::new(&units, reader.options);
    for unit in &units {
        lower::lower(unit, &mut program, reader.sources, reader.options, reader.diagnostics);
    }
    Some(program.module)
}

/// What comes before each shader: the macros from the options, then the prelude.
fn preamble(reader: &mut Reader) -> Vec<SourceFile> {
    let options = reader.options;
    let define =
        |(name, value): (&String, &String)| format!("#define {name} {value}").replace(['\n', '\r'], " ") + " \n";
    let defines: String = options.defines.iter().map(define).collect();
    let texts = [("defines", &defines), ("prelude", &options.prelude)].into_iter().filter(|(_, text)| !text.is_empty());
    texts.filter_map(|(name, text)| reader.text(&Input::new(name, text.as_str()))).collect()
}

/// A shader before preprocessing, which depends on its version.
struct Lexed<'f> {
    file: &'f SourceFile,
    words: Words,
    /// Those of each file of the preamble, then its own.
    tokens: Vec<Vec<Token>>,
    version: Version,
    /// From the options or the file's name.
    stage: Option<Stage>,
}

fn lex_file<'f>(
    reader: &mut Reader,
    preamble: &[SourceFile],
    file: &'f SourceFile,
    language: Language,
    stage: Option<Stage>,
) -> Option<Lexed<'f>> {
    let extensions = Input::new(&file.name, []).extensions();
    if let Some(feature) = extensions.iter().find_map(|extension| unsupported::feature_of_file_extension(extension))
        && stage.is_none()
    {
        return reader
            .fail(Diagnostic::error(file.span(0..0), unsupported::message(feature)).with_code(Code::Unsupported));
    }
    let mut words = Words::default();
    let files = preamble.iter().chain([file]);
    let tokens: Vec<Vec<Token>> = files.map(|file| lex(file, &mut words, reader.diagnostics)).collect();
    let version = Version::infer(&tokens, &words, reader.options.dialect, language == Language::Shadertoy);
    let stage = stage.or_else(|| extensions.iter().find_map(|extension| dialect::stage_of_extension(extension)));
    Some(Lexed { file, words, tokens, version, stage })
}

/// What either stage of a pair shows about its API holds for both.
fn agree_on_api(reader: &mut Reader, shaders: &mut [Lexed]) {
    let versions: Vec<Version> = shaders.iter().map(|shader| shader.version).collect();
    if let Some(is_vulkan) = Version::is_vulkan_program(&versions) {
        shaders.iter_mut().for_each(|shader| shader.version.vulkan = is_vulkan);
    } else if let Some(odd) = shaders.iter().find(|shader| !shader.version.vulkan) {
        let message =
            "this stage is written for OpenGL and the other for Vulkan: Vulkan's origin and depth range are taken";
        let warning = Diagnostic::warning(odd.file.span(0..0), message);
        reader.diagnostics.push(warning.with_note("`--origin` and `--depth-range` choose others"));
    }
}

fn parse_file(reader: &mut Reader, preamble: &[SourceFile], shader: Lexed) -> Option<Unit> {
    let Lexed { file, mut words, tokens, version, stage } = shader;
    let last_token = tokens.last().and_then(|tokens| tokens.iter().rfind(|token| token.kind != Kind::Comment));

    let mut preprocessor = Preprocessor::new(&mut words, reader, version);
    for (file, tokens) in preamble.iter().chain([file]).zip(&tokens) {
        preprocessor.file(file, tokens).ok()?;
    }
    let stream = preprocessor.finish(last_token.map_or(file.span(0..0), |token| token.span));

    let ast = parse::parse(&stream, &words, reader.diagnostics);
    let stage = stage.unwrap_or_else(|| dialect::stage_of_code(&stream.tokens, &words));
    (!ast.damaged).then_some(Unit { words, stream, ast, version, stage })
}

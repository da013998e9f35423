//! The GLSL front end: text, tokens, preprocessed tokens, a syntax tree, and the IR.

mod dialect;
pub(crate) mod host;
mod limits;
mod lower;
mod parse;
mod preprocess;
mod role;
mod syntax;
mod unsupported;

use dialect::Version;
use host::{Evidence, Host};
use lower::{Program, Unit};
use preprocess::Preprocessor;
use syntax::lexer::lex;
use syntax::token::{Kind, Token};
use syntax::words::Words;

use super::Reader;
use crate::diagnostic::{Code, Diagnostic};
use crate::input::{Input, Tab};
use crate::ir::Module;
use crate::options::{Language, Role, Stage};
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
    let files = &with_companion(reader, files)?;
    let preamble = preamble(reader);
    let stage = reader.options.stage.filter(|_| files.len() == 1);
    let lexed: Vec<Option<Lexed>> =
        files.iter().map(|file| lex_file(reader, &preamble, file, language, stage)).collect();
    let mut lexed: Vec<Lexed> = lexed.into_iter().collect::<Option<_>>()?;
    agree_on_api(reader, &mut lexed);
    let role = reader.options.role.or_else(|| role_by_name(files));
    let mut host = match Host::of(&Evidence { shaders: &lexed, options: reader.options, role }) {
        Ok(host) => host,
        Err(error) => return reader.fail(error),
    };
    reader.diagnostics.append(&mut host.warnings);
    if host.has_sections {
        let stages = [Stage::Vertex, Stage::Fragment].into_iter().filter(|&own| stage.is_none_or(|only| only == own));
        lexed = stages.map(|stage| Lexed { stage: Some(stage), ..lexed[0].clone() }).collect();
    }
    let units: Vec<Option<Unit>> =
        lexed.into_iter().map(|shader| parse_file(reader, &host, &preamble, shader)).collect();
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
        lower::lower(unit, &host, &mut program, reader.sources, reader.options, reader.diagnostics);
    }
    let mut module = program.module;
    let pragmas = units.iter().flat_map(|unit| &unit.stream.pragmas);
    host.describe(&mut module, pragmas.map(|&span| reader.sources.text(span)));
    module.settings.draws_to_texture = host.draws_to_texture || role.is_some_and(Role::draws_to_texture);
    if let Some(prelude) = preamble.last().filter(|_| reader.options.in_project && !reader.options.prelude.is_empty()) {
        module.settings.common = prelude.span(0..prelude.text.len());
    }
    if role.is_none() && !module.settings.draws_to_texture && reader.options.origin.is_none() {
        reader.diagnostics.extend(role::assumption(&module));
    }
    Some(module)
}

/// Only a buffer's name says enough: any shader may be called `sound.frag`.
fn role_by_name(files: &[SourceFile]) -> Option<Role> {
    let is_buffer = |file: &SourceFile| matches!(Input::new(&file.name, []).tab(), Some(Tab::Buffer(_)));
    files.iter().any(is_buffer).then_some(Role::Buffer)
}

/// The files, and the other stage of an ISF filter if it lies beside them.
fn with_companion(reader: &mut Reader, files: &[SourceFile]) -> Option<Vec<SourceFile>> {
    let mut files = files.to_vec();
    if let [only] = &files[..]
        && let Some(Ok(other)) = host::isf::companion(only).map(|name| (reader.load)(&only.name, &name))
    {
        files.push(reader.text(&other)?);
    }
    Some(files)
}

/// What comes before each shader: the macros from the options, then the prelude.
fn preamble(reader: &mut Reader) -> Vec<SourceFile> {
    let options = reader.options;
    let define =
        |(name, value): (&String, &String)| format!("#define {name} {value}").replace(['\n', '\r'], " ") + " \n";
    let defines: String = options.defines.iter().map(define).collect();
    let texts = [("defines", &defines), (reader.prelude_name, &options.prelude)];
    texts
        .into_iter()
        .filter(|(_, text)| !text.is_empty())
        .filter_map(|(name, text)| reader.text(&Input::new(name, text.as_str())))
        .collect()
}

/// A shader before preprocessing, which depends on its version.
#[derive(Clone)]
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
    let stage = stage.or_else(|| extensions.iter().find_map(|extension| super::detect::stage_of_extension(extension)));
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

fn parse_file(reader: &mut Reader, host: &Host, preamble: &[SourceFile], shader: Lexed) -> Option<Unit> {
    let Lexed { file, mut words, tokens, version, stage } = shader;
    let version = host.version.unwrap_or(version);
    let own = tokens.last().map_or(&[][..], Vec::as_slice);
    let last_token = own.iter().rfind(|token| token.kind != Kind::Comment);

    // The host's prelude depends on the stage, which can then only be told from the text as it is.
    let likely_stage = stage.or_else(|| (!host.preludes.is_empty()).then(|| dialect::stage_of_code(own, &words)));
    let for_stage = host.preludes.iter().filter(|(only, _)| only.is_none() || *only == likely_stage);
    let prelude: String = for_stage.map(|(_, text)| text.as_str()).collect();
    let mut added = |text: &str| {
        let file = (!text.is_empty()).then(|| reader.sources.add_generated(host.title, text))?;
        Some((lex(&file, &mut words, reader.diagnostics), file))
    };
    let (before, after) = (added(&prelude), added(host.epilogue.as_deref().unwrap_or_default()));
    let users = tokens.iter().zip(preamble.iter().chain([file]));
    let [before, after] = [&before, &after].map(|added| added.iter().map(|(tokens, file)| (tokens, file)));

    let mut preprocessor = Preprocessor::new(&mut words, reader, version, stage.filter(|_| host.has_sections));
    for (tokens, file) in before.chain(users).chain(after) {
        preprocessor.file(file, tokens).ok()?;
    }
    let stream = preprocessor.finish(last_token.map_or(file.span(0..0), |token| token.span));

    let ast = parse::parse(&stream, &words, reader.diagnostics);
    let stage = stage.unwrap_or_else(|| dialect::stage_of_code(&stream.tokens, &words));
    (!ast.damaged).then_some(Unit { words, stream, ast, version, stage })
}

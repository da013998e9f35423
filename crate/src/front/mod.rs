//! Front ends: each turns one input language into IR.

mod comments;
mod detect;
mod foreign;
pub(crate) mod glsl;
mod graph;
mod json;
mod nnef;
mod onnx;
mod preview;
mod spirv;
mod wgsl;

use std::borrow::Cow;

pub use detect::detect_language;
#[cfg(feature = "command")]
pub(crate) use detect::{GLSL_EXTENSIONS, stage_of_extension};

use crate::diagnostic::Diagnostic;
use crate::input::{Input, Loader};
use crate::ir::Module;
use crate::options::{Language, Options};
use crate::registry::Stack;
use crate::source::{SourceFile, Sources, Span};

/// The largest text that is read.
const MAX_SOURCE_BYTES: usize = 4 << 20;

/// What every front end works with.
pub(crate) struct Reader<'a> {
    pub options: &'a Options,
    pub registries: &'a Stack,
    pub load: Loader<'a>,
    pub include_dirs: &'a [std::path::PathBuf],
    /// What browsers refuse in a WGSL source, though other targets can take it.
    pub wgsl_errors: &'a mut Vec<Diagnostic>,
    /// What messages call `options.prelude`.
    pub prelude_name: &'a str,
    pub sources: &'a mut Sources,
    /// Errors, warnings and, if `options.trace` is on, remarks. A front end that returns `None` leaves an error.
    pub diagnostics: &'a mut Vec<Diagnostic>,
}

impl Reader<'_> {
    /// Reports an error, for `return reader.fail(…)`.
    pub(crate) fn fail<T>(&mut self, error: Diagnostic) -> Option<T> {
        self.diagnostics.push(error);
        None
    }

    /// Adds an input to the sources as text. Bytes that are not UTF-8 become U+FFFD, which only comments can hold.
    pub(crate) fn text(&mut self, input: &Input) -> Option<SourceFile> {
        self.text_up_to(input, MAX_SOURCE_BYTES)
    }

    fn text_up_to(&mut self, input: &Input, most_bytes: usize) -> Option<SourceFile> {
        if input.bytes.len() > most_bytes {
            let message = format!("`{}` is over the limit of {} MiB", input.name, most_bytes >> 20);
            return self.fail(Diagnostic::limit(Span::NONE, message));
        }
        // A string from C ends in a NUL.
        let bytes = input.bytes.strip_suffix(b"\0").unwrap_or(&input.bytes);
        if bytes.contains(&0) {
            let error = Diagnostic::error(Span::NONE, format!("`{}` is not UTF-8 text: it has NUL bytes", input.name));
            return self.fail(error.with_note("if it was saved as UTF-16, save it as UTF-8"));
        }
        Some(self.sources.add(&input.name, &without_fences(String::from_utf8_lossy(bytes))))
    }

    /// Reads one file, or a GLSL vertex and fragment shader together.
    pub(crate) fn read(&mut self, language: Language, inputs: &[Input]) -> Option<Module> {
        let first_file = self.sources.files().len();
        let module = self.read_as(language, inputs);
        if module.is_none() && matches!(language, Language::Glsl | Language::Shadertoy | Language::Wgsl) {
            let mut files = self.sources.files()[first_file..].iter().take(inputs.len());
            if let Some(error) = files.find_map(|file| foreign::name(file, language)) {
                *self.diagnostics = vec![error];
            }
        }
        module
    }

    fn read_as(&mut self, language: Language, inputs: &[Input]) -> Option<Module> {
        match (language, inputs) {
            (Language::Glsl | Language::Shadertoy, [_, ..]) => {
                let files: Vec<SourceFile> = inputs.iter().map(|input| self.text(input)).collect::<Option<_>>()?;
                glsl::read(self, &files, language)
            }
            (Language::Spirv, [input]) => spirv::read(self, input),
            (Language::Nnef, [input]) => nnef::read(self, input),
            (Language::Onnx, [input]) => onnx::read(self, input),
            (Language::Wgsl, [input]) => self.text(input).and_then(|file| wgsl::read(self, &file)),
            (Language::Json, [input]) => json::read(self, input),
            (Language::Ir, [input]) => {
                let file = self.text(input)?;
                crate::text::parse(&file, self.registries).map_or_else(|error| self.fail(error), Some)
            }
            (_, []) => self.fail(Diagnostic::error(Span::NONE, "there is no input")),
            _ => self.fail(Diagnostic::error(Span::NONE, "only GLSL shaders can be compiled several at a time")),
        }
    }
}

/// Turns the Markdown fences around a pasted text into spaces, which keeps every position.
fn without_fences(text: Cow<str>) -> Cow<str> {
    let code = text.trim_start_matches('\u{feff}').trim();
    let Some((first, rest)) = code.split_once('\n').filter(|(first, _)| first.starts_with("```")) else { return text };
    let start = code.as_ptr().addr() - text.as_ptr().addr();
    let (end, closing) = (start + code.len(), rest.len() - rest.trim_end_matches('`').len());
    let mut text = text.to_string();
    for fence in [start..start + first.len(), end - closing..end] {
        text.replace_range(fence.clone(), &" ".repeat(fence.len()));
    }
    text.into()
}

/// The signatures of a module's functions, if it has no entry point.
pub(crate) fn library_functions(module: &Module) -> Vec<String> {
    let functions = module.functions.iter().filter(|_| module.is_library());
    functions.map(|(_, function)| preview::signature(module, function)).collect()
}

/// Gives a module the entry point that [`Options::function`] asks for.
pub(crate) fn preview_function(module: &mut Module, options: &Options) -> Result<(), Diagnostic> {
    options.function.as_ref().map_or(Ok(()), |name| preview::add_entry_point(module, name))
}

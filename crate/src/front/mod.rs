//! Front ends: each turns one input language into IR.

mod detect;
pub(crate) mod glsl;
mod json;
pub(crate) mod naga;
mod nnef;

#[cfg(feature = "cli")]
pub(crate) use detect::GLSL_EXTENSIONS;
pub use detect::detect_language;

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
        if input.bytes.contains(&0) {
            let error = Diagnostic::error(Span::NONE, format!("`{}` is not UTF-8 text: it has NUL bytes", input.name));
            return self.fail(error.with_note("if it was saved as UTF-16, save it as UTF-8"));
        }
        Some(self.sources.add(&input.name, &String::from_utf8_lossy(&input.bytes)))
    }

    /// Reads one file, or a GLSL vertex and fragment shader together.
    pub(crate) fn read(&mut self, language: Language, inputs: &[Input]) -> Option<Module> {
        match (language, inputs) {
            (Language::Glsl | Language::Shadertoy, [_, ..]) => {
                let files: Vec<SourceFile> = inputs.iter().map(|input| self.text(input)).collect::<Option<_>>()?;
                glsl::read(self, &files, language)
            }
            (Language::Spirv, [input]) => naga::read_spirv(self, input),
            (Language::Nnef, [input]) => nnef::read(self, input),
            (Language::Wgsl, [input]) => self.text(input).and_then(|file| naga::read_wgsl(self, &file)),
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

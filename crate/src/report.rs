//! Diagnostics as text, with the source that they point to.

use std::ops::Range;

use codespan_reporting::diagnostic as codespan;
use codespan_reporting::files::{self, Files};
use codespan_reporting::term::{self, Config};

use crate::diagnostic::{Diagnostic, Severity};
use crate::source::{SourceFile, Sources, Span};

/// Longer lines, as in minified source, are named by their position and not shown.
const MAX_SHOWN_LINE: usize = 1000;

/// Why there is no result. It displays as a terminal would show it.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{}", rendered.trim_end())]
#[non_exhaustive]
pub struct Error {
    /// At least one error, and any warnings.
    pub diagnostics: Vec<Diagnostic>,
    pub(crate) rendered: String,
}

pub(crate) fn render(sources: &Sources, diagnostics: &[Diagnostic]) -> String {
    let rendered = diagnostics.iter().map(|diagnostic| {
        let text = term::emit_into_string(&Config::default(), sources, &convert(sources, diagnostic));
        text.unwrap_or_else(|_| format!("{diagnostic}\n"))
    });
    rendered.collect()
}

/// The same with a terminal's colours.
#[cfg(feature = "command")]
pub(crate) fn render_in_colour(sources: &Sources, diagnostics: &[Diagnostic]) -> Vec<u8> {
    let mut text = term::termcolor::Ansi::new(Vec::new());
    for diagnostic in diagnostics {
        if term::emit_to_write_style(&mut text, &Config::default(), sources, &convert(sources, diagnostic)).is_err() {
            text.get_mut().extend(format!("{diagnostic}\n").bytes());
        }
    }
    text.into_inner()
}

fn convert(sources: &Sources, diagnostic: &Diagnostic) -> codespan::Diagnostic<usize> {
    let severity = match diagnostic.severity {
        Severity::Remark => codespan::Severity::Note,
        Severity::Warning => codespan::Severity::Warning,
        Severity::Error => codespan::Severity::Error,
    };
    let mut converted = codespan::Diagnostic::new(severity).with_message(&diagnostic.message);
    let is_labelled = diagnostic.labels.iter().any(|(span, _)| *span == diagnostic.span);
    let unlabelled = (!is_labelled).then_some((diagnostic.span, ""));
    for (span, text) in unlabelled.into_iter().chain(diagnostic.labels.iter().map(|(span, text)| (*span, &text[..]))) {
        let Some((index, file)) = sources.index_of(span).zip(sources.file_of(span)) else { continue };
        let bytes = shown_bytes(file, span);
        let line = file.line_of(bytes.start);
        if file.line(line).len() > MAX_SHOWN_LINE {
            let column = file.column_of(bytes.start);
            converted.notes.push(format!("at {}:{}:{} {text}", file.name, line + 1, column + 1));
        } else {
            let style =
                if span == diagnostic.span { codespan::LabelStyle::Primary } else { codespan::LabelStyle::Secondary };
            converted.labels.push(codespan::Label::new(style, index, bytes).with_message(text));
        }
    }
    converted.notes.extend(diagnostic.notes.iter().cloned());
    converted
}

fn shown_bytes(file: &SourceFile, span: Span) -> Range<usize> {
    let (bytes, first) = (file.bytes(span), file.line(0).start);
    bytes.start.max(first)..bytes.end.max(first)
}

impl<'a> Files<'a> for Sources {
    type FileId = usize;
    type Name = &'a str;
    type Source = &'a str;

    fn name(&'a self, id: usize) -> Result<&'a str, files::Error> {
        Ok(&self.files()[id].name)
    }

    fn source(&'a self, id: usize) -> Result<&'a str, files::Error> {
        Ok(&self.files()[id].text)
    }

    fn line_index(&'a self, id: usize, byte: usize) -> Result<usize, files::Error> {
        Ok(self.files()[id].line_of(byte))
    }

    fn line_range(&'a self, id: usize, line: usize) -> Result<Range<usize>, files::Error> {
        Ok(self.files()[id].line(line))
    }
}

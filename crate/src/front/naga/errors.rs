//! naga's errors as diagnostics.

use crate::diagnostic::Diagnostic;
use crate::source::Span;

pub(crate) use crate::naga_validator::{Locate, causes, from_validator};

pub(crate) fn from_parser(error: &naga::front::wgsl::ParseError, locate: Locate) -> Diagnostic {
    let labels: Vec<_> =
        error.labels().filter_map(|(span, text)| Some((locate(span.to_range()?), text.to_owned()))).collect();
    let span = labels.first().map_or(Span::NONE, |label| label.0);
    let notes = error.notes().map(str::to_owned).collect();
    Diagnostic { labels, notes, ..Diagnostic::error(span, error.message().to_owned()) }
}

//! Placeholder.

use crate::{
    diagnostic::Diagnostic,
    options::{Format, Options},
};
pub fn translate(
    _: &str,
    _: &dyn Fn(std::ops::Range<usize>) -> crate::source::Span,
    _: Format,
    _: &Options,
    _: &mut Vec<Diagnostic>,
) -> Result<Vec<u8>, Diagnostic> {
    todo!()
}

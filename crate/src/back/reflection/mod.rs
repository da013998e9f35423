//! Placeholder.

use crate::{diagnostic::Diagnostic, ir::Module};
#[derive(serde::Serialize)]
#[cfg_attr(feature = "js", derive(tsify::Tsify))]
pub struct Reflection {}
pub(crate) fn reflect(_: &Module, _: &mut Vec<Diagnostic>) -> Option<Reflection> {
    todo!()
}

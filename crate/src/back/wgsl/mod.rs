//! Placeholder.

use crate::{diagnostic::Diagnostic, ir::Module};
pub fn print(_: &Module, _: super::Flavour, _: &mut Vec<Diagnostic>) -> Option<super::Printed> {
    todo!()
}

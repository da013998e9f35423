//! Placeholder.

use crate::{diagnostic::Diagnostic, ir::Module};
pub fn print(_: &Module, _: &mut Vec<Diagnostic>) -> Option<super::Printed> {
    todo!()
}

//! Placeholder.

use crate::{diagnostic::Diagnostic, ir::Module};
pub fn parse(_: &crate::source::SourceFile, _: &super::Stack) -> Result<Module, Diagnostic> {
    todo!()
}
pub fn print(_: &Module) -> String {
    todo!()
}

//! Placeholder.

use crate::{diagnostic::Diagnostic, ir::Module};
pub fn legalize(module: &Module, _: super::Flavour, _: &mut Vec<Diagnostic>) -> Option<Module> {
    Some(module.clone())
}

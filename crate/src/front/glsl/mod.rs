//! Placeholder.

use crate::{front::Reader, ir::Module};
pub fn read(_: &mut Reader, _: &[crate::source::SourceFile], _: crate::options::Language) -> Option<Module> {
    todo!()
}

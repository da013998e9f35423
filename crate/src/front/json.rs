//! Placeholder.

use crate::{front::Reader, ir::Module};
pub fn read(_: &mut Reader, _: &crate::input::Input) -> Option<Module> {
    todo!()
}

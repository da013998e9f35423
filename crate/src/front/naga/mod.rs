//! Placeholder.

use crate::{front::Reader, ir::Module};
pub fn read_wgsl(_: &mut Reader, _: &crate::source::SourceFile) -> Option<Module> {
    todo!()
}
pub fn read_spirv(_: &mut Reader, _: &crate::input::Input) -> Option<Module> {
    todo!()
}

//! Placeholder.

pub fn write(_: &crate::ir::Module, _: &crate::source::Sources) -> String {
    todo!()
}

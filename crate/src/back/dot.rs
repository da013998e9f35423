//! Placeholder.

pub fn write(_: &crate::ir::Module) -> String {
    todo!()
}

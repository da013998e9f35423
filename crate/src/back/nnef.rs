//! Placeholder.

pub fn write(_: &mut super::Writer, _: &crate::ir::Module, _: crate::options::Format) -> Option<super::Printed> {
    todo!()
}
/// A `.nnef.tgz` that holds the graph.
pub fn archive(_graph: &[u8]) -> Vec<u8> {
    todo!()
}

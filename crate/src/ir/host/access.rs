//! What the code does with the images and buffers whose declarations allow both reading and writing.

use crate::ir::{Access, GlobalId, Module, Space, Table, Texture, TextureKind, Type, Value};
use crate::ops::{Effect, Op};

/// How a resource is used, where that decides its access in WebGPU.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Accesses {
    /// Only noted for an image: every buffer can be read.
    pub reads: bool,
    /// The code stores to the image or buffer.
    pub writes: bool,
}

impl Module {
    /// What was recorded at lowering, and what the code does now.
    pub(crate) fn accesses(&self) -> Table<GlobalId, Accesses> {
        let mut accesses = self.accesses_in_code();
        for (id, global) in self.globals.iter() {
            if let Some(resource) = global.resource() {
                accesses[id].reads |= resource.accesses.reads;
                accesses[id].writes |= resource.accesses.writes;
            }
        }
        accesses
    }

    /// A resource that is passed to a function counts as read and written, since the parameter has its type.
    pub(crate) fn accesses_in_code(&self) -> Table<GlobalId, Accesses> {
        let mut accesses = Table::<GlobalId, Accesses>::default();
        let is_open = |ty: Type| is_open_image(ty) || ty.space() == Some(Space::StorageReadWrite);
        if !self.settings.lenient.access || !self.globals.iter().any(|(_, global)| is_open(global.ty)) {
            return accesses;
        }
        for (_, function) in self.functions.iter() {
            for inst in function.walk().map(|id| &function[id]) {
                let (operands, reads, writes) = match inst.op {
                    Op::Call(_) | Op::Let => (inst.args.len(), true, true),
                    op if op.is_texture_load() => (1, true, false),
                    op if op.def().effect == Effect::Writes => (1, false, true),
                    _ => continue,
                };
                for &operand in inst.args.iter().take(operands) {
                    let Value::Global(id) = function.root(operand) else { continue };
                    let ty = self.globals[id].ty;
                    accesses[id].reads |= reads && is_open_image(ty);
                    accesses[id].writes |= writes && is_open(ty);
                }
            }
        }
        accesses
    }
}

fn is_open_image(ty: Type) -> bool {
    matches!(ty, Type::Texture(Texture { kind: TextureKind::Storage(_, Access::ReadWrite), .. }))
}

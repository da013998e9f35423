//! GLSL lets a shader read and write whatever it does not qualify. WebGPU allows both for few texel formats, and no
//! writable buffer in a vertex shader, so such a resource is given the access that it really has.

use rustc_hash::FxHashSet;

use super::buffers::move_to;
use crate::ir::{Access, Item, Module, Space, TexelFormat, Texture, TextureKind, Type, Value};
use crate::ops::{Effect, Op};
use crate::options::Stage;

pub fn narrow(module: &mut Module) {
    if !module.settings.lenient.access {
        return;
    }
    let (mut read, mut written, mut written_buffers) =
        (FxHashSet::default(), FxHashSet::default(), FxHashSet::default());
    let mut passed_on = FxHashSet::default();
    for (_, function) in module.functions.iter() {
        for inst in function.walk().map(|id| &function[id]) {
            match inst.op {
                Op::TextureLoad => drop(read.insert(inst.args[0])),
                Op::TextureStore => drop(written.insert(inst.args[0])),
                Op::Call(_) | Op::Let => passed_on.extend(inst.args.iter().map(|&arg| function.root(arg))),
                op if op.def().effect == Effect::Writes => drop(written_buffers.insert(function.root(inst.args[0]))),
                _ => {}
            }
        }
    }
    let vertex_shaders =
        module.entry_points().filter(|(_, it)| it.entry.iter().any(|entry| entry.stage == Stage::Vertex));
    let in_vertex_stage = module.reachable(vertex_shaders.map(|(id, _)| Item::Function(id))).unwrap_or_default();
    for id in module.globals.ids().into_iter().filter(|&id| !passed_on.contains(&Value::from(id))) {
        match module.globals[id].ty {
            Type::Texture(texture @ Texture { kind: TextureKind::Storage(format, Access::ReadWrite), .. })
                if !is_read_write(format) =>
            {
                let access = match (read.contains(&id.into()), written.contains(&id.into())) {
                    (true, true) => continue,
                    (true, false) => Access::Read,
                    (false, _) => Access::Write,
                };
                module.globals[id].ty =
                    Type::Texture(Texture { kind: TextureKind::Storage(format, access), ..texture });
            }
            Type::Pointer(Space::StorageReadWrite, _)
                if !written_buffers.contains(&id.into()) && in_vertex_stage.contains(&Item::Global(id)) =>
            {
                move_to(module, id, Space::Storage);
            }
            _ => {}
        }
    }
}

fn is_read_write(format: TexelFormat) -> bool {
    matches!(format, TexelFormat::R32Float | TexelFormat::R32Sint | TexelFormat::R32Uint)
}

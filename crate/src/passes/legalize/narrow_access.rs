//! GLSL lets a shader read and write whatever it does not qualify. WebGPU allows both for few texel formats, and no
//! writable buffer in a vertex shader, so such a resource is given the access that it really has.
//!
//! ```text
//! var image: texture_storage_2d<rgba8unorm, read_write>;        var image: texture_storage_2d<rgba8unorm, write>;
//! textureStore(image, pixel, color);                       =>   textureStore(image, pixel, color);
//! ```

use super::shared::{entries, move_to_space};
use crate::ir::{
    Access, Accesses, Build, GlobalId, GlobalKind, Item, Module, Space, TexelFormat, Texture, TextureKind, Type,
};
use crate::options::Stage;
use crate::transform::{Context, Pass, Scope};

pub(crate) struct NarrowAccess;

impl Pass for NarrowAccess {
    fn name(&self) -> &'static str {
        "narrow-access"
    }

    fn help(&self) -> &'static str {
        "Makes an image or a vertex shader's buffer read-only or write-only, where WebGPU allows no more"
    }

    fn scope(&self) -> Scope {
        Scope::Module
    }

    fn transform_module(&mut self, cx: &mut Context) {
        let module = cx.module();
        if !module.settings.lenient.access {
            return;
        }
        let candidates = candidates(module);
        if candidates.is_empty() {
            return;
        }
        // As they were at lowering, so that removing a load or a store does not change the layout.
        let accesses = module.accesses();
        for id in candidates {
            let Accesses { reads: is_read, writes: is_written } = accesses[id];
            if is_read && is_written {
                continue;
            }
            let access = match cx.module().globals[id].ty {
                Type::Texture(texture @ Texture { kind: TextureKind::Storage(format, _), .. }) => {
                    let access = if is_read { Access::Read } else { Access::Write };
                    let kind = TextureKind::Storage(format, access);
                    cx.edit_global(id).ty = Type::Texture(Texture { kind, ..texture });
                    access
                }
                _ if is_written => continue,
                _ => {
                    move_to_space(cx, id, Space::Storage);
                    Access::Read
                }
            };
            // Its type says it all now.
            if let GlobalKind::Resource(resource) = &mut cx.edit_global(id).kind {
                resource.accesses = Accesses::default();
            }
            let global = &cx.module().globals[id];
            let name = global.name;
            cx.remark(global.span, |cx| format!("`{}` is now {}-only", &cx.module()[name], access.name()));
        }
    }
}

/// The resources that WebGPU would refuse as they are declared.
fn candidates(module: &Module) -> Vec<GlobalId> {
    let mut in_vertex_stage = None;
    let mut found = Vec::new();
    for (id, global) in module.globals.iter() {
        let is_refused = match global.ty {
            Type::Texture(Texture { kind: TextureKind::Storage(format, Access::ReadWrite), .. }) => {
                !matches!(format, TexelFormat::R32Float | TexelFormat::R32Sint | TexelFormat::R32Uint)
            }
            Type::Pointer(Space::StorageReadWrite, _) => {
                let items = in_vertex_stage.get_or_insert_with(|| {
                    let shaders = entries(module, Stage::Vertex).into_iter().map(Item::Function);
                    module.reachable(shaders).unwrap_or_default()
                });
                items.contains(&Item::Global(id))
            }
            _ => false,
        };
        if is_refused {
            found.push(id);
        }
    }
    found
}

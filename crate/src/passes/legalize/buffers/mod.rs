//! Gives each buffer a WGSL type with the same bytes, and converts what is read from it or written to it.
//!
//! ```text
//! uniform B { bool on; float w[4]; } b;        struct B { on: u32, w: array<vec4f, 4> }
//! if (b.on) x = b.w[i];                   =>   if b.on != 0u { x = b.w[i].x; }
//! ```

mod convert;
mod stored;
mod uses;

use rustc_hash::FxHashMap;

use self::stored::Storage;
use self::uses::{Place, convert_uses};
use super::retype::retype;
use super::shared::{edit_functions, functions_with, is_passed};
use crate::diagnostic::{Code, Diagnostic};
use crate::ir::{Build, GlobalId, GlobalKind, Layout, Space, StructId, Type, Value};
use crate::transform::{Context, Pass, Scope};

pub(crate) struct LayOutBuffers;

impl Pass for LayOutBuffers {
    fn name(&self) -> &'static str {
        "lay-out-buffers"
    }

    fn help(&self) -> &'static str {
        "Gives each buffer a type whose bytes lie under WGSL's rule as the source's did under its own"
    }

    fn scope(&self) -> Scope {
        Scope::Module
    }

    fn transform_module(&mut self, cx: &mut Context) {
        match Plan::make(cx) {
            Ok(plan) => plan.carry_out(cx),
            Err(error) => cx.refuse(error),
        }
    }
}

struct Plan {
    /// Each buffer, with the type that it is to hold.
    buffers: Vec<(GlobalId, Type)>,
    /// The structs that only gain explicit offsets, and do so everywhere.
    padded: FxHashMap<StructId, Type>,
}

impl Plan {
    fn make(cx: &mut Context) -> Result<Plan, Diagnostic> {
        let mut storages: Vec<Storage> = Layout::ALL.iter().map(|&rule| Storage::new(rule)).collect();
        let mut buffers = Vec::new();
        for id in cx.module().globals.ids() {
            let global = &cx.module().globals[id];
            let (Some(resource), Some(ty)) = (global.resource(), global.ty.pointee()) else { continue };
            // It has no bytes until it is in a block.
            if resource.loose {
                continue;
            }
            let (span, storage) = (global.span, &mut storages[resource.layout as usize]);
            let stored = storage
                .buffer(cx, ty)
                .map_err(|message| Diagnostic::error(span, message).with_code(Code::Unsupported))?;
            if stored != ty && is_passed(cx.module(), id) {
                return Err(Diagnostic::error(span, "WGSL cannot pass a pointer into a buffer with GLSL's layout")
                    .with_code(Code::Unsupported));
            }
            buffers.push((id, stored));
        }
        // A struct in buffers with different rules can follow only one; WGSL's own comes first.
        let mut padded = FxHashMap::default();
        for (source, stored) in storages.into_iter().flat_map(|storage| storage.only_padded) {
            padded.entry(source).or_insert(stored);
        }
        Ok(Plan { buffers, padded })
    }

    fn carry_out(self, cx: &mut Context) {
        retype(cx, self.padded, "its struct has explicit offsets");
        let mut places = FxHashMap::default();
        for (id, stored) in self.buffers {
            let global = &cx.module().globals[id];
            let source = global.ty.pointee().unwrap_or_default();
            if source == stored && global.resource().is_some_and(|resource| resource.layout == Layout::Wgsl) {
                continue;
            }
            let global = cx.edit_global(id);
            global.ty = Type::pointer(global.ty.space().unwrap_or(Space::Uniform), stored);
            if let GlobalKind::Resource(resource) = &mut global.kind {
                resource.layout = Layout::Wgsl;
            }
            if source != stored {
                let (name, span) = (global.name, global.span);
                global.init = None;
                cx.remark(span, |cx| format!("`{}` has another type, with the same bytes in WGSL", &cx.module()[name]));
                places.insert(Value::from(id), Place::Whole { pointer: id.into(), source, row_major: false });
            }
        }
        if places.is_empty() {
            return;
        }
        let users =
            functions_with(cx.module(), |_, inst| inst.args.first().is_some_and(|arg| places.contains_key(arg)));
        edit_functions(cx, users, |cx| convert_uses(cx, places.clone()));
    }
}

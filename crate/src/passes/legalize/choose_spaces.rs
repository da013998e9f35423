//! Puts each block in an address space that can hold its bytes. Push constants with a binding become a buffer, and
//! what is packed too tightly for a uniform buffer goes to storage.
//!
//! ```text
//! layout(push_constant) uniform P { vec4 tint; } p;        =>   var<uniform> p: P;
//! layout(push_constant) uniform Q { float w[4]; } q;       =>   var<storage> q: Q;
//! ```

use rustc_hash::FxHashSet;

use super::Api;
use super::shared::{is_passed, move_to_space};
use crate::diagnostic::{Code, Diagnostic};
use crate::ir::{Build, GlobalId, Layout, Layouter, Space, StructId, Type, Types};
use crate::transform::{Context, Pass, Scope};

pub(crate) struct ChooseSpaces(pub Api);

impl Pass for ChooseSpaces {
    fn name(&self) -> &'static str {
        match self.0 {
            Api::WebGpu => "choose-buffer-spaces",
            Api::Native => "choose-native-buffer-spaces",
        }
    }

    fn help(&self) -> &'static str {
        match self.0 {
            Api::WebGpu => "Makes push constants a buffer, and a storage buffer of a block that is packed too tightly",
            Api::Native => "Does the same for WGSL's own blocks too, since other APIs pack uniforms less tightly",
        }
    }

    fn scope(&self) -> Scope {
        Scope::Module
    }

    fn transform_module(&mut self, cx: &mut Context) {
        for id in cx.module().globals.ids() {
            self.choose(cx, id);
        }
    }
}

impl ChooseSpaces {
    fn choose(&self, cx: &mut Context, id: GlobalId) {
        let (module, global) = (cx.module(), &cx.module().globals[id]);
        let (Some(resource), Some(ty)) = (global.resource(), global.ty.pointee()) else { return };
        let Some(space @ (Space::Uniform | Space::PushConstant)) = global.ty.space() else { return };
        let Some(binding) = resource.binding.filter(|_| !resource.loose) else { return };
        let is_tight = match resource.layout {
            Layout::Std140 => false,
            Layout::Wgsl if self.0 == Api::WebGpu => false,
            rule => is_packed_tightly(&module.types, rule, ty),
        };
        let (new_space, kind) =
            if is_tight { (Space::Storage, "read-only storage") } else { (Space::Uniform, "uniform") };
        if new_space == space {
            return;
        }
        let (name, span) = (&module[global.name], global.span);
        let cause =
            if space == Space::Uniform { "is packed too tightly for a uniform buffer" } else { "holds push constants" };
        if is_passed(module, id) {
            let message = format!("`{name}` {cause}, but cannot move while a function takes a pointer into it");
            return cx.refuse(Diagnostic::error(span, message).with_code(Code::Unsupported));
        }
        let place = format!("group {} binding {}", binding.group, binding.binding);
        let message = format!("`{name}` {cause}, so it is now a {kind} buffer at {place}");
        cx.report(Diagnostic::warning(span, message).with_code(Code::InterfaceChanged));
        move_to_space(cx, id, new_space);
    }
}

struct Packing<'a> {
    types: &'a Types,
    layouter: Layouter,
    seen: FxHashSet<StructId>,
}

impl<'a> Packing<'a> {
    fn new(types: &'a Types, rule: Layout) -> Self {
        Packing { types, layouter: Layouter::new(rule), seen: FxHashSet::default() }
    }

    /// Whether arrays and structs start and repeat at multiples of 16 bytes.
    fn suits_uniforms(&mut self, ty: Type, row_major: bool) -> bool {
        let types = self.types;
        match ty {
            Type::Array(id) => {
                self.layouter.stride(types, ty, row_major).is_multiple_of(16)
                    && self.suits_uniforms(types[id].element, row_major)
            }
            Type::Struct(id) if self.seen.insert(id) => {
                let offsets = &self.layouter.structure(types, id, row_major).offsets;
                types[id].members.iter().enumerate().all(|(index, member)| {
                    // What follows an array or a struct must be aligned as well.
                    let is_aligned = offsets[index..].iter().take(2).all(|offset| offset.is_multiple_of(16));
                    (member.ty.scalar().is_some() || is_aligned)
                        && self.suits_uniforms(member.ty, row_major || member.row_major)
                })
            }
            _ => true,
        }
    }
}

/// Whether a type breaks the extra constraints of a uniform buffer.
pub(crate) fn is_packed_tightly(types: &Types, rule: Layout, ty: Type) -> bool {
    !Packing::new(types, rule).suits_uniforms(ty, false)
}

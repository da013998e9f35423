//! Gives every resource the group and binding at which the host binds it.
//!
//! ```text
//! uniform sampler2D paint;   =>   @group(0) @binding(0) var paint: texture_2d<f32>;
//!                                 @group(0) @binding(1) var paint_sampler: sampler;
//! ```

use rustc_hash::FxHashSet;

use super::Api;
use crate::diagnostic::{Code, Diagnostic};
use crate::ir::{Binding, Build, Global, GlobalId, GlobalKind, Layout, Module, Space};
use crate::transform::{Context, Pass, Scope};

pub(crate) struct NumberResources(pub Api);

impl Pass for NumberResources {
    fn name(&self) -> &'static str {
        match self.0 {
            Api::WebGpu => "number-resources",
            Api::Native => "number-native-resources",
        }
    }

    fn help(&self) -> &'static str {
        match self.0 {
            Api::WebGpu => "Gives every resource a group and a binding",
            Api::Native => "Gives every resource but the push constants a group and a binding",
        }
    }

    fn scope(&self) -> Scope {
        Scope::Module
    }

    fn transform_module(&mut self, cx: &mut Context) {
        if self.is_numbered(cx.module()) {
            return;
        }
        let assigned = cx.module().bindings();
        let globals = cx.module().globals.ids();
        for &id in &globals {
            if let Some(binding) = assigned[id] {
                self.warn_of_surprise(cx, id, binding);
            }
        }
        for id in globals {
            let global = &cx.module().globals[id];
            let binding = assigned[id].filter(|_| !self.stays_pushed(global));
            if global.resource().is_none_or(|resource| resource.binding == binding) {
                continue;
            }
            let (name, span) = (global.name, global.span);
            if let Some(Binding { group, binding }) = binding {
                cx.remark(span, |cx| format!("`{}` is at group {group} binding {binding}", &cx.module()[name]));
            }
            if let GlobalKind::Resource(resource) = &mut cx.edit_global(id).kind {
                resource.binding = binding;
            }
        }
    }
}

impl NumberResources {
    fn stays_pushed(&self, global: &Global) -> bool {
        let is_immediate = global.resource().is_some_and(|resource| resource.layout == Layout::Wgsl);
        global.ty.space() == Some(Space::PushConstant) && (self.0 == Api::Native || is_immediate)
    }

    fn is_numbered(&self, module: &Module) -> bool {
        let mut taken = FxHashSet::default();
        module.globals.iter().all(|(_, global)| match global.resource() {
            None => true,
            Some(resource) => match resource.binding {
                None => self.stays_pushed(global),
                Some(binding) => taken.insert(binding) || resource.loose,
            },
        })
    }

    /// Warns of a binding that the source does not suggest.
    fn warn_of_surprise(&self, cx: &mut Context, id: GlobalId, binding: Binding) {
        let (module, global) = (cx.module(), &cx.module().globals[id]);
        let Some(resource) = global.resource() else { return };
        let name = &module[global.name];
        let place = format!("group {} binding {}", binding.group, binding.binding);
        let message = match resource.sampler_of.map(|texture| &module.globals[texture]) {
            Some(texture) if self.0 == Api::Native || texture.resource().is_some_and(|it| it.binding.is_some()) => {
                format!("`{}` is split: its sampler is `{name}`, at {place}", &module[texture.name])
            }
            None if resource.binding.is_some_and(|stated| stated != binding) => format!("`{name}` is at {place}"),
            _ => return,
        };
        cx.report(Diagnostic::warning(global.span, message).with_code(Code::InterfaceChanged));
    }
}

//! The one rule that numbers resources.
//!
//! 1. A resource keeps the group and binding that the source gave it.
//! 2. Every other one takes the lowest free binding from where its search starts. The block of loose uniforms goes
//!    first, then the rest as they were declared.
//!
//! | Resource | Starts at |
//! |---|---|
//! | One whose stated binding an earlier one has, as OpenGL allows | that binding |
//! | The sampler half of a combined sampler with a stated binding | that binding + [`SAMPLER_OFFSET`] |
//! | Push constants | group 0, [`PUSH_CONSTANT_BINDING`] |
//! | Anything else | group 0, binding 0 |
//!
//! The fixed numbers let a vertex and a fragment shader that were compiled apart share one layout.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::ir::{Binding, GlobalId, Module, Space, Table};

const SAMPLER_OFFSET: u32 = 100;
const PUSH_CONSTANT_BINDING: u32 = 200;

impl Module {
    /// The binding of every resource. Loose uniforms, textures aside, all have that of their block. No preset removes
    /// a resource, so this is the same at every step.
    pub(crate) fn bindings(&self) -> Table<GlobalId, Option<Binding>> {
        assign(self)
    }
}

impl Binding {
    /// This binding, or the lowest above it in its group that is not taken.
    pub(crate) fn next_free(mut self, taken: &[Binding]) -> Binding {
        while taken.contains(&self) {
            self.binding = self.binding.wrapping_add(1);
        }
        self
    }
}

fn assign(module: &Module) -> Table<GlobalId, Option<Binding>> {
    let resources = || module.globals.iter().filter_map(|(id, global)| Some((id, global.ty, global.resource()?)));
    let (mut bindings, mut taken) = (Table::<GlobalId, Option<Binding>>::default(), Taken::default());
    // WGSL lets entry points use one binding for different things.
    let may_share = !module.settings.lenient.bindings;
    let clashing = clashing(module);
    let is_loose = |id: GlobalId| {
        module.globals[id].ty.space().is_some() && module.globals[id].resource().is_some_and(|it| it.loose)
    };
    for (id, _, resource) in resources().filter(|&(id, ..)| !is_loose(id)) {
        bindings[id] = resource.binding.filter(|&stated| taken.claim(stated) || (may_share && !clashing.contains(&id)));
    }
    let first = Binding { group: 0, binding: 0 };
    let block = resources().any(|(id, ..)| is_loose(id)).then(|| taken.claim_from(first));
    for (id, ty, resource) in resources() {
        let stated_texture = resource.sampler_of.and_then(|texture| {
            module.globals[texture].resource()?.binding.map(|stated| bindings[texture].unwrap_or(stated))
        });
        let start = match (stated_texture, resource.binding) {
            (Some(texture), _) => Binding { binding: texture.binding.saturating_add(SAMPLER_OFFSET), ..texture },
            (None, Some(stated)) => stated,
            (None, None) if ty.space() == Some(Space::PushConstant) => {
                Binding { binding: PUSH_CONSTANT_BINDING, ..first }
            }
            (None, None) => first,
        };
        bindings[id] = if is_loose(id) { block } else { bindings[id].or_else(|| Some(taken.claim_from(start))) };
    }
    bindings
}

/// The resources that state the binding of an earlier one in the same entry point, as the elements of an array do.
fn clashing(module: &Module) -> FxHashSet<GlobalId> {
    let mut clashing = FxHashSet::default();
    for entry in module.entry_points().filter_map(|(_, function)| function.entry.as_ref()) {
        let mut seen = FxHashSet::default();
        for &id in &entry.static_use.globals {
            let stated = module.globals[id].resource().and_then(|resource| resource.binding);
            if stated.is_some_and(|stated| !seen.insert(stated)) {
                clashing.insert(id);
            }
        }
    }
    clashing
}

/// For each binding in use, a number below which nothing from it upwards is free.
#[derive(Default)]
struct Taken(FxHashMap<Binding, u32>);

impl Taken {
    fn claim(&mut self, binding: Binding) -> bool {
        self.0.insert(binding, binding.binding.wrapping_add(1)).is_none()
    }

    fn claim_from(&mut self, start: Binding) -> Binding {
        let mut free = start;
        while let Some(&next) = self.0.get(&free) {
            free.binding = next;
        }
        self.claim(free);
        self.0.insert(start, free.binding.wrapping_add(1));
        free
    }
}

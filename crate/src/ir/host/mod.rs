//! The host's view of a shader, as far as it is not declared: the numbers of resources, what each entry point uses,
//! what is done with each image and buffer, and which features are needed.
//!
//! The host's code is written against these facts, so removing code must not change them. Those that follow from
//! code are recorded once, at lowering, by [`Module::fix_host_view`]. A pass may still add code, so each query gives
//! the record together with what the code says now.

mod access;
mod bindings;
mod controls;
mod features;
mod names;
mod position;
mod static_use;

pub(crate) use self::access::Accesses;
pub(crate) use self::controls::HostControls;
pub use self::controls::{Control, ControlKind};
pub(crate) use self::features::Feature;
pub(crate) use self::static_use::{SampledPair, StaticUse};
use super::{GlobalKind, Module};

impl Module {
    /// Records the host's view as the code now gives it.
    pub(crate) fn fix_host_view(&mut self) {
        for (id, static_use) in self.static_uses() {
            if let Some(entry) = &mut self.functions[id].entry {
                entry.static_use = static_use;
            }
        }
        let accesses = self.accesses();
        for id in self.globals.ids() {
            if accesses[id] != Accesses::default()
                && let GlobalKind::Resource(resource) = &mut self.globals[id].kind
            {
                resource.accesses = accesses[id];
            }
        }
        self.settings.features = self.features();
    }

    /// Whether the module has no entry point, so that all of it is for other code to use.
    pub(crate) fn is_library(&self) -> bool {
        self.entry_points().next().is_none()
    }
}

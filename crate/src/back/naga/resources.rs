//! The resources of a naga module, for the binding maps.

use naga::{AddressSpace, ImageClass, ResourceBinding, StorageAccess, TypeInner};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Class {
    Buffer,
    Texture,
    /// A video frame: three planes and a buffer of parameters.
    External,
    Sampler,
}

pub(crate) struct Resource<'a> {
    pub name: &'a str,
    pub binding: ResourceBinding,
    pub class: Class,
    pub writable: bool,
    pub span: naga::Span,
}

/// Every resource, by group and then binding.
pub(crate) fn resources(module: &naga::Module) -> Vec<Resource<'_>> {
    let resource = |(handle, global): (naga::Handle<naga::GlobalVariable>, &naga::GlobalVariable)| {
        let stores = |access: StorageAccess| access.contains(StorageAccess::STORE);
        let (class, writable) = match (&module.types[global.ty].inner, global.space) {
            (TypeInner::Image { class: ImageClass::External, .. }, _) => (Class::External, false),
            (TypeInner::Image { class: ImageClass::Storage { access, .. }, .. }, _) => {
                (Class::Texture, stores(*access))
            }
            (TypeInner::Image { .. }, _) => (Class::Texture, false),
            (TypeInner::Sampler { .. }, _) => (Class::Sampler, false),
            (_, AddressSpace::Storage { access }) => (Class::Buffer, stores(access)),
            _ => (Class::Buffer, false),
        };
        let name = module.global_variables[handle].name.as_deref().unwrap_or_default();
        Some(Resource {
            name,
            binding: global.binding?,
            class,
            writable,
            span: module.global_variables.get_span(handle),
        })
    };
    let mut resources: Vec<_> = module.global_variables.iter().filter_map(resource).collect();
    resources.sort_by_key(|resource| resource.binding);
    resources
}

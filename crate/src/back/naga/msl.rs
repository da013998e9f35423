//! MSL: buffers, textures and samplers are each numbered from zero, by group and then binding.

use naga::AddressSpace;
use naga::back::msl::{
    BindExternalTextureTarget, BindSamplerTarget, BindTarget, EntryPointResources, Options, PipelineOptions,
    write_string,
};

use super::resources::{Class, Resource, resources};
use super::{IN_BOUNDS, Job};
use crate::diagnostic::Diagnostic;
use crate::source::Span;

pub fn write(job: &Job) -> Result<String, Diagnostic> {
    let mut slots = Slots::default();
    let mut map = EntryPointResources::default();
    for resource in resources(job.module) {
        map.resources.insert(resource.binding, slots.bind(&resource)?);
    }
    let globals = || job.module.global_variables.iter().map(|(_, global)| global);
    if globals().any(|global| global.space == AddressSpace::Immediate) {
        map.immediates_buffer = Some(slots.take(Class::Buffer, "push constants")?);
    }
    if globals().any(|global| job.module.types[global.ty].inner.is_dynamically_sized(&job.module.types)) {
        map.sizes_buffer =
            Some(slots.take(Class::Buffer, "_mslBufferSizes, the sizes in bytes of runtime-sized buffers")?);
    }
    let options = Options {
        lang_version: (2, 4),
        per_entry_point_map: job.module.entry_points.iter().map(|entry| (entry.name.clone(), map.clone())).collect(),
        fake_missing_bindings: false,
        bounds_check_policies: IN_BOUNDS,
        force_loop_bounding: false,
        ..Options::default()
    };
    let (text, written) = write_string(job.module, job.info, &options, &PipelineOptions::default())
        .map_err(|error| job.refusal(&error))?;
    for name in written.entry_point_names {
        name.map_err(|error| job.refusal(&error))?;
    }
    Ok(slots.legend + &text)
}

#[derive(Default)]
struct Slots {
    taken: [u8; 3],
    /// A comment line for each slot.
    legend: String,
}

impl Slots {
    fn take(&mut self, class: Class, user: &str) -> Result<u8, Diagnostic> {
        let (table, index) = match class {
            Class::Buffer => ("buffer", 0),
            Class::Texture | Class::External => ("texture", 1),
            Class::Sampler => ("sampler", 2),
        };
        let slot = self.taken[index];
        let too_many = || Diagnostic::error(Span::NONE, format!("MSL output has no {table} slot left for {user}"));
        self.taken[index] = slot.checked_add(1).ok_or_else(too_many)?;
        self.legend += &format!("// {table}({slot}): {user}\n");
        Ok(slot)
    }

    fn bind(&mut self, resource: &Resource) -> Result<BindTarget, Diagnostic> {
        let naga::ResourceBinding { group, binding } = resource.binding;
        let user = format!("{}, group {group} binding {binding}", resource.name);
        let slot = self.take(resource.class, &user)?;
        let mut target = BindTarget { mutable: resource.writable, ..BindTarget::default() };
        match resource.class {
            Class::Buffer => target.buffer = Some(slot),
            Class::Texture => target.texture = Some(slot),
            Class::Sampler => target.sampler = Some(BindSamplerTarget::Resource(slot)),
            Class::External => {
                let mut part = |class, part| self.take(class, &format!("{part} of {}", resource.name));
                let planes = [slot, part(Class::Texture, "plane 1")?, part(Class::Texture, "plane 2")?];
                let params = part(Class::Buffer, "the parameters")?;
                target.external_texture = Some(BindExternalTextureTarget { planes, params });
            }
        }
        Ok(target)
    }
}

//! MSL: buffers, textures and samplers are each numbered from zero, by group and then binding.

use naga::back::msl::{
    BindExternalTextureTarget, BindSamplerTarget, BindTarget, EntryPointResources, Options, PipelineOptions,
    write_string,
};
use naga::valid::ValidationFlags;
use naga::{AddressSpace, BuiltIn, MemoryDecorations, Module, Scalar};

use super::resources::{Class, Resource, resources};
use super::{IN_BOUNDS, has_builtin, refusal, validate};
use crate::diagnostic::{Code, Diagnostic};
use crate::options::Format;
use crate::source::Span;

pub(super) fn write(module: &Module) -> Result<String, Diagnostic> {
    if module.types.iter().any(|(_, ty)| ty.inner.scalar() == Some(Scalar::F64)) {
        return Err(Diagnostic::error(Span::NONE, "Metal has no 64-bit floats").with_code(Code::Unsupported));
    }
    let info = validate(module, Format::Msl, ValidationFlags::empty())?;
    let mut slots = Slots::default();
    let mut map = EntryPointResources::default();
    for resource in resources(module) {
        map.resources.insert(resource.binding, slots.bind(&resource)?);
    }
    let globals = || module.global_variables.iter().map(|(_, global)| global);
    if globals().any(|global| global.space == AddressSpace::Immediate) {
        map.immediates_buffer = Some(slots.take(Class::Buffer, "push constants")?);
    }
    if globals().any(|global| module.types[global.ty].inner.is_dynamically_sized(&module.types)) {
        map.sizes_buffer =
            Some(slots.take(Class::Buffer, "_mslBufferSizes, the sizes in bytes of runtime-sized buffers")?);
    }
    let has_coherent = globals().any(|global| global.memory_decorations.contains(MemoryDecorations::COHERENT));
    let options = Options {
        lang_version: if has_coherent { (3, 2) } else { (2, 4) },
        per_entry_point_map: module.entry_points.iter().map(|entry| (entry.name.clone(), map.clone())).collect(),
        fake_missing_bindings: false,
        bounds_check_policies: IN_BOUNDS,
        force_loop_bounding: false,
        ..Options::default()
    };
    // Metal takes a point size only where points are drawn, so it is written only for a shader that gives one.
    let allow_and_force_point_size = has_builtin(module, &[BuiltIn::PointSize]);
    let pipeline = PipelineOptions { allow_and_force_point_size, ..PipelineOptions::default() };
    let (text, written) =
        write_string(module, &info, &options, &pipeline).map_err(|error| refusal(Format::Msl, &error))?;
    for name in written.entry_point_names {
        name.map_err(|error| refusal(Format::Msl, &error))?;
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

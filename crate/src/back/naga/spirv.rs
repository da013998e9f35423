//! SPIR-V for Vulkan: a group is a descriptor set, and bindings keep their numbers.

use naga::back::spv::{BindingInfo, Options, WriterFlags, write_vec};

use super::resources::{Class, resources};
use super::{IN_BOUNDS, Job};
use crate::diagnostic::Diagnostic;

pub fn write(job: &Job) -> Result<Vec<u8>, Diagnostic> {
    let resources = resources(job.module);
    if let Some(external) = resources.iter().find(|resource| resource.class == Class::External) {
        let message = format!("SPIR-V has no external textures, and `{}` is one", external.name);
        return Err(Diagnostic::error(job.span(external.span), message).with_note("declare it as `texture_2d<f32>`"));
    }
    let binding_map = resources.iter().map(|resource| {
        let naga::ResourceBinding { group, binding } = resource.binding;
        let info = BindingInfo { descriptor_set: group, binding, binding_array_size: None, external_texture: false };
        (resource.binding, info)
    });
    let options = Options {
        lang_version: if job.uses_subgroups() { (1, 3) } else { (1, 0) },
        flags: WriterFlags::DEBUG | WriterFlags::LABEL_VARYINGS,
        fake_missing_bindings: false,
        binding_map: binding_map.collect(),
        bounds_check_policies: IN_BOUNDS,
        force_loop_bounding: false,
        ..Options::default()
    };
    let words = write_vec(job.module, job.info, &options, None).map_err(|error| job.refusal(&error))?;
    Ok(words.into_iter().flat_map(u32::to_le_bytes).collect())
}

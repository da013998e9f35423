//! SPIR-V for Vulkan: a group is a descriptor set, and bindings keep their numbers.

use naga::back::spv::{BindingInfo, Options, WriterFlags, write_vec};
use naga::valid::{ModuleInfo, ValidationFlags};
use naga::{Binding, BuiltIn, Module, TypeInner};

use super::resources::{Class, resources};
use super::{IN_BOUNDS, has_builtin, refusal, source_span, spirv_amendments, uses_subgroups, validate};
use crate::diagnostic::Diagnostic;
use crate::options::Format;

pub(super) fn write(module: &Module) -> Result<Vec<u8>, Diagnostic> {
    let resources = resources(module);
    if let Some(external) = resources.iter().find(|resource| resource.class == Class::External) {
        let message = format!("SPIR-V has no external textures, and `{}` is one", external.name);
        return Err(Diagnostic::error(source_span(external.span), message).with_note("declare it as `texture_2d<f32>`"));
    }
    let binding_map = resources.iter().map(|resource| {
        let naga::ResourceBinding { group, binding } = resource.binding;
        let info = BindingInfo { descriptor_set: group, binding, binding_array_size: None, external_texture: false };
        (resource.binding, info)
    });
    let options = Options {
        lang_version: if uses_subgroups(module) { (1, 3) } else { (1, 0) },
        flags: WriterFlags::DEBUG | WriterFlags::LABEL_VARYINGS,
        fake_missing_bindings: false,
        binding_map: binding_map.collect(),
        bounds_check_policies: IN_BOUNDS,
        force_loop_bounding: false,
        ..Options::default()
    };
    let info = validate_for_vulkan(module)?;
    let words = write_vec(module, &info, &options, None).map_err(|error| refusal(Format::Spirv, &error))?;
    let words = spirv_amendments::amend(&words);
    Ok(words.into_iter().flat_map(u32::to_le_bytes).collect())
}

/// Vulkan wants the sample mask as an array, and naga writes whatever type it is given, but its validator wants
/// WGSL's `u32`. So the validator sees a copy in which that varying is connected to nothing.
fn validate_for_vulkan(module: &Module) -> Result<ModuleInfo, Diagnostic> {
    if !has_builtin(module, &[BuiltIn::SampleMask]) {
        return validate(module, Format::Spirv, ValidationFlags::empty());
    }
    let disconnect = |binding: &mut Option<Binding>| {
        binding.take_if(|binding| *binding == Binding::BuiltIn(BuiltIn::SampleMask));
    };
    let mut copy = module.clone();
    for entry in &mut copy.entry_points {
        entry.function.arguments.iter_mut().for_each(|argument| disconnect(&mut argument.binding));
        entry.function.result.iter_mut().for_each(|result| disconnect(&mut result.binding));
    }
    for (handle, original) in module.types.iter() {
        let mut ty = original.clone();
        if let TypeInner::Struct { members, .. } = &mut ty.inner {
            members.iter_mut().for_each(|member| disconnect(&mut member.binding));
        }
        if ty != *original && copy.types.get(&ty).is_none() {
            copy.types.replace(handle, ty);
        }
    }
    validate(&copy, Format::Spirv, ValidationFlags::BINDINGS)
}

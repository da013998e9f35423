//! HLSL: a group is a register space and a binding a register. What the target adds goes in the next free space.

use naga::back::hlsl::{
    BindTarget, ExternalTextureBindTarget, FragmentEntryPoint, Options, PipelineOptions, SamplerIndexBufferKey,
    ShaderModel, Writer,
};
use naga::valid::ValidationFlags;
use naga::{BuiltIn, Module, Scalar};

use super::resources::{Class, resources};
use super::{has_builtin, hlsl_linking, hlsl_samplers, refusal, uses_subgroups, validate};
use crate::diagnostic::Diagnostic;
use crate::options::Format;
use crate::source::Span;

pub(super) fn write(mut module: Module, warnings: &mut Vec<Diagnostic>) -> Result<String, Diagnostic> {
    let consumer = hlsl_linking::sole_consumer(&module).map(|entry| entry.name.clone());
    if consumer.is_none() {
        hlsl_linking::complete_fragment_inputs(&mut module);
    }
    let consumer = consumer.as_ref().and_then(|name| FragmentEntryPoint::new(&module, name));
    let info = validate(&module, Format::Hlsl, ValidationFlags::empty())?;
    let options = options(&module, warnings)?;
    let mut text = String::new();
    let pipeline = PipelineOptions::default();
    let written = Writer::new(&mut text, &options, &pipeline).write(&module, &info, consumer.as_ref());
    for name in written.map_err(|error| refusal(Format::Hlsl, &error))?.entry_point_names {
        name.map_err(|error| refusal(Format::Hlsl, &error))?;
    }
    Ok(hlsl_samplers::bind_to_registers(&text))
}

fn options(module: &Module, warnings: &mut Vec<Diagnostic>) -> Result<Options, Diagnostic> {
    let resources = resources(module);
    let next_group = resources.last().map_or(0, |last| last.binding.group.saturating_add(1));
    let spare_space = u8::try_from(next_group)
        .map_err(|_| Diagnostic::error(Span::NONE, "HLSL output takes groups numbered up to 254"))?;
    let target = |space, register| BindTarget { space, register, ..BindTarget::default() };
    let mut options = Options {
        shader_model: shader_model(module),
        fake_missing_bindings: false,
        immediates_target: Some(target(spare_space, 0)),
        force_loop_bounding: false,
        ..Options::default()
    };
    if has_builtin(module, &[BuiltIn::NumWorkGroups]) {
        options.special_constants_binding = Some(target(spare_space, 1));
        let note = format!("fill the three integers of `_NagaConstants` at register b1, space {spare_space}");
        warnings.push(Diagnostic::warning(Span::NONE, "HLSL has no built-in number of workgroups").with_note(note));
    }
    let mut spare_register = 2;
    for resource in &resources {
        let naga::ResourceBinding { group, binding } = resource.binding;
        let own = BindTarget { restrict_indexing: true, ..target(group as u8, binding) };
        options.binding_map.insert(resource.binding, own);
        options.sampler_buffer_binding_map.insert(SamplerIndexBufferKey { group }, target(spare_space, 0));
        if resource.class == Class::External {
            let planes = [own, target(spare_space, spare_register), target(spare_space, spare_register + 1)];
            let external = ExternalTextureBindTarget { planes, params: target(spare_space, spare_register) };
            options.external_texture_binding_map.insert(resource.binding, external);
            spare_register += 2;
        }
    }
    Ok(options)
}

fn shader_model(module: &Module) -> ShaderModel {
    if module.types.iter().any(|(_, ty)| ty.inner.scalar() == Some(Scalar::F16)) {
        ShaderModel::V6_2
    } else if has_builtin(module, &[BuiltIn::ViewIndex]) {
        ShaderModel::V6_1
    } else if uses_subgroups(module) {
        ShaderModel::V6_0
    } else {
        ShaderModel::V5_1
    }
}

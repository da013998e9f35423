//! HLSL: a group is a register space and a binding a register. What the target adds goes in the next free space.

use naga::back::hlsl::{
    BindTarget, ExternalTextureBindTarget, Options, PipelineOptions, SamplerIndexBufferKey, ShaderModel, Writer,
};
use naga::{BuiltIn, Scalar};

use super::resources::{Class, resources};
use super::{Job, hlsl_text};
use crate::diagnostic::Diagnostic;
use crate::source::Span;

pub fn write(job: &Job, warnings: &mut Vec<Diagnostic>) -> Result<String, Diagnostic> {
    let options = options(job, warnings)?;
    let mut text = String::new();
    let pipeline = PipelineOptions::default();
    let written = Writer::new(&mut text, &options, &pipeline).write(job.module, job.info, None);
    for name in written.map_err(|error| job.refusal(&error))?.entry_point_names {
        name.map_err(|error| job.refusal(&error))?;
    }
    Ok(hlsl_text::make_portable(&text))
}

fn options(job: &Job, warnings: &mut Vec<Diagnostic>) -> Result<Options, Diagnostic> {
    let resources = resources(job.module);
    let next_group = resources.last().map_or(0, |last| last.binding.group.saturating_add(1));
    let spare_space = u8::try_from(next_group)
        .map_err(|_| Diagnostic::error(Span::NONE, "HLSL output takes groups numbered up to 254"))?;
    let target = |space, register| BindTarget { space, register, ..BindTarget::default() };
    let has_f16 = job.module.types.iter().any(|(_, ty)| ty.inner.scalar() == Some(Scalar::F16));
    let mut options = Options {
        shader_model: match (has_f16, job.uses_subgroups()) {
            (true, _) => ShaderModel::V6_2,
            (false, true) => ShaderModel::V6_0,
            (false, false) => ShaderModel::V5_1,
        },
        fake_missing_bindings: false,
        immediates_target: Some(target(spare_space, 0)),
        force_loop_bounding: false,
        ..Options::default()
    };
    if job.reads_builtin(|builtin| builtin == BuiltIn::NumWorkGroups) {
        options.special_constants_binding = Some(target(spare_space, 1));
        let note = format!("fill the three integers of `_NagaConstants` at register b1, space {spare_space}");
        warnings.push(Diagnostic::warning(Span::NONE, "HLSL has no built-in number of workgroups").with_note(note));
    }
    let mut spare_register = 2;
    for resource in &resources {
        let naga::ResourceBinding { group, binding } = resource.binding;
        let own = target(group as u8, binding);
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

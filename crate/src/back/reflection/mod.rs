//! What a host needs to know to run the WGSL output: bindings, offsets, stage inputs and outputs, overrides.

mod features;
mod members;
mod sampling;
mod schema;
mod varyings;

use rustc_hash::FxHashSet;

use self::features::Features;
use self::sampling::Sampling;
pub use self::schema::*;
use self::varyings::{Varying, varyings};
use super::text::{Name, Suffixes};
use super::wgsl::host_name;
use crate::ir::{
    Access, EntryPoint, Function, Global, GlobalId, GlobalKind, Initializer, Module, SampledPair, Space, StaticUse,
    Table, Texture, TextureKind, Type, Value,
};
use crate::options::Stage;

const VERSION: u32 = 1;

/// Describes a module that has been through the passes that settle WebGPU's interface.
pub(crate) fn reflect(module: &Module) -> Reflection {
    let mut scratch = module.clone();
    let overrides = module.globals.iter().filter_map(|(id, _)| override_info(&mut scratch, id)).collect();
    let mut entries = Vec::new();
    for (id, static_use) in module.static_uses() {
        let function = &module.functions[id];
        entries.extend(function.entry.as_ref().map(|entry| Entry { function, entry, static_use }));
    }
    let names = binding_names(module);
    let sampling = Sampling::of(module, entries.iter().map(|entry| &entry.static_use));
    let connections = entries.iter().flat_map(|entry| entry.inputs(module).into_iter().chain(entry.outputs(module)));
    let features = Features::of(module, connections.map(|varying| varying.io));
    let mut bindings: Vec<_> =
        module.globals.iter().filter_map(|(id, _)| binding_info(module, id, &names, &entries, &sampling)).collect();
    bindings.sort_by_key(|info| (info.group, info.binding));
    let pushed = module.globals.iter().find(|(_, global)| global.ty.space() == Some(Space::PushConstant));
    Reflection {
        version: VERSION,
        origin: module.settings.source_origin.unwrap_or(module.settings.origin),
        draws_to_texture: module.settings.draws_to_texture,
        host: module.settings.host.as_ref().map(|host| host.name.to_owned()),
        features: features.device.into_iter().collect(),
        language_features: features.language.into_iter().collect(),
        entry_points: entries.iter().map(|entry| entry.info(module, &names)).collect(),
        bindings,
        overrides,
        immediates: pushed.map(|(id, _)| members::of_buffer(module, id).1),
    }
}

struct Entry<'a> {
    function: &'a Function,
    entry: &'a EntryPoint,
    static_use: StaticUse,
}

/// The source's name of each resource with a binding. Two stages can use one name for two blocks; the second then
/// gets a number, since an entry point lists its bindings by name.
fn binding_names(module: &Module) -> Table<GlobalId, Option<Name>> {
    let mut names = Table::default();
    let (mut taken, mut suffixes) = (FxHashSet::<Name>::default(), Suffixes::default());
    for (id, global) in module.globals.iter() {
        if global.resource().is_some_and(|resource| resource.binding.is_some()) {
            let name = suffixes.vary(&module[global.name], |_| false, |name| taken.contains(name));
            taken.insert(name.clone());
            names[id] = Some(name);
        }
    }
    names
}

impl<'a> Entry<'a> {
    fn inputs(&self, module: &'a Module) -> Vec<Varying<'a>> {
        let mut inputs = Vec::new();
        for (&param, &io) in self.function.params().iter().zip(&self.entry.inputs) {
            let param = &self.function[param];
            inputs.extend(varyings(module, param.name.map_or("", |name| &module[name]), param.ty, io));
        }
        inputs
    }

    fn outputs(&self, module: &'a Module) -> Vec<Varying<'a>> {
        let name = self.entry.output_name.map_or("", |name| &module[name]);
        varyings(module, name, self.function.result, self.entry.output)
    }

    fn info(&self, module: &'a Module, names: &Table<GlobalId, Option<Name>>) -> EntryPointInfo {
        let Entry { function, entry, ref static_use } = *self;
        let (inputs, outputs) = (self.inputs(module).into_iter(), self.outputs(module));
        let axis = |axis: usize| match entry.workgroup_size.get(axis) {
            None => WorkgroupAxis::Fixed(1),
            Some(size) => workgroup_axis(module, size),
        };
        let name = |id: GlobalId| names[id].as_deref().map(str::to_owned);
        let sample =
            |pair: &SampledPair| Some(SampleInfo { texture: name(pair.texture)?, sampler: name(pair.sampler)? });
        let used = static_use.globals.iter().map(|&id| &module.globals[id]);
        let overrides = used.filter(|global| matches!(global.kind, GlobalKind::Override { .. }));
        EntryPointInfo {
            name: host_name(module, function.name).to_string(),
            stage: entry.stage,
            workgroup_size: (entry.stage == Stage::Compute).then(|| [0, 1, 2].map(axis)),
            inputs: inputs
                .map(|input| input.finish(module, entry.stage == Stage::Fragment, entry.stage == Stage::Vertex))
                .collect(),
            outputs: outputs
                .into_iter()
                .map(|output| output.finish(module, entry.stage == Stage::Vertex, false))
                .collect(),
            bindings: static_use.globals.iter().copied().filter_map(name).collect(),
            samples: static_use.pairs.iter().filter_map(sample).collect(),
            overrides: overrides.map(|global| host_name(module, global.name).to_string()).collect(),
        }
    }
}

fn workgroup_axis(module: &Module, size: &Initializer) -> WorkgroupAxis {
    fn spelled(module: &Module, size: &Initializer, value: Value) -> String {
        match (size.definition(value), value) {
            (Some(inst), _) => {
                let args: Vec<String> = inst.args.iter().map(|&arg| spelled(module, size, arg)).collect();
                format!("{}({})", inst.op.name(module), args.join(", "))
            }
            (None, Value::Global(id)) => module[module.globals[id].name].to_owned(),
            (None, _) => module.as_number(value).unwrap_or_default().to_string(),
        }
    }
    let mut scratch = module.clone();
    match size.evaluate(&mut scratch) {
        Some(constant) => WorkgroupAxis::Fixed(scratch.constants[constant].lanes[0] as u32),
        None => WorkgroupAxis::Override(spelled(module, size, size.value())),
    }
}

fn binding_info(
    module: &Module,
    id: GlobalId,
    names: &Table<GlobalId, Option<Name>>,
    entries: &[Entry],
    sampling: &Sampling,
) -> Option<BindingInfo> {
    let global = &module.globals[id];
    let (resource, binding) = global.resource().and_then(|resource| Some((resource, resource.binding?)))?;
    let uses = |stage: &Stage| entries.iter().any(|it| it.entry.stage == *stage && it.static_use.globals.contains(&id));
    let mut info = BindingInfo {
        name: names[id].as_deref()?.to_owned(),
        group: binding.group,
        binding: binding.binding,
        kind: BindingKind::Sampler,
        stages: Stage::ALL.iter().copied().filter(uses).collect(),
        buffer: None,
        texture: None,
        storage_texture: None,
        sampler: None,
        external_texture: None,
    };
    match global.ty {
        Type::Sampler { comparison } => {
            let texture = resource.sampler_of.and_then(|texture| names[texture].as_deref()).map(str::to_owned);
            info.sampler = Some(SamplerInfo { ty: sampling.sampler_type(id, comparison).to_owned(), texture });
        }
        Type::Texture(texture) => describe_texture(&mut info, texture, sampling.sample_type(id, texture)),
        _ => {
            let (kind, ty) = match global.ty.space()? {
                Space::Uniform => (BindingKind::Uniform, "uniform"),
                Space::Storage => (BindingKind::Storage, "read-only-storage"),
                _ => (BindingKind::Storage, "storage"),
            };
            let (min_binding_size, members) = members::of_buffer(module, id);
            (info.kind, info.buffer) = (kind, Some(BufferInfo { ty: ty.to_owned(), min_binding_size, members }));
        }
    }
    Some(info)
}

fn describe_texture(info: &mut BindingInfo, texture: Texture, sample_type: &str) {
    let view_dimension = format!("{}{}", texture.dimension.name(), if texture.arrayed { "-array" } else { "" });
    match texture.kind {
        TextureKind::External => {
            info.kind = BindingKind::ExternalTexture;
            info.external_texture = Some(ExternalTextureInfo {});
        }
        TextureKind::Storage(format, access) => {
            let access = match access {
                Access::Read => "read-only",
                Access::Write => "write-only",
                Access::ReadWrite => "read-write",
            };
            let (access, format) = (access.to_owned(), format.name().to_owned());
            info.kind = BindingKind::StorageTexture;
            info.storage_texture = Some(StorageTextureInfo { access, format, view_dimension });
        }
        TextureKind::Depth | TextureKind::Sampled(_) => {
            let (sample_type, multisampled) = (sample_type.to_owned(), texture.multisampled);
            info.kind = BindingKind::Texture;
            info.texture = Some(TextureInfo { sample_type, view_dimension, multisampled });
        }
    }
}

fn override_info(module: &mut Module, id: GlobalId) -> Option<OverrideInfo> {
    let Global { name, ty, kind: GlobalKind::Override { id: number }, ref init, .. } = module.globals[id] else {
        return None;
    };
    let init = init.clone();
    let default = init.as_ref().and_then(|init| init.evaluate(module));
    Some(OverrideInfo {
        name: host_name(module, name).to_string(),
        id: number,
        ty: module.type_name(ty),
        required: init.is_none(),
        default: default.and_then(|constant| module.numbers(constant)?.first().copied()),
    })
}

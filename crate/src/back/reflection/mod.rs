//! What a host needs to know to run the WGSL output: bindings, offsets, stage inputs and outputs, overrides.

mod members;
mod schema;

use rustc_hash::FxHashSet;

pub use self::schema::*;
use crate::ir::{
    Access, EntryPoint, Function, Global, GlobalId, GlobalKind, Initializer, Interpolation, Io, Item, Module, Scalar,
    Space, Texture, TextureKind, Type, Value,
};
use crate::ops::Op;
use crate::options::Stage;

const VERSION: u32 = 1;

/// Describes a module that has been through the passes that settle WebGPU's interface.
pub(crate) fn reflect(module: &Module) -> Reflection {
    let mut scratch = module.clone();
    let overrides = module.globals.iter().filter_map(|(id, _)| override_info(&mut scratch, id)).collect();
    let entries: Vec<Entry> = module
        .entry_points()
        .filter_map(|(id, function)| {
            let used = module.reachable([Item::Function(id)]).unwrap_or_default();
            let uses = used
                .iter()
                .filter_map(|&item| if let Item::Function(id) = item { Some(&module.functions[id]) } else { None });
            let operands = uses.flat_map(|function| function.walk().flat_map(|id| function[id].args.iter().copied()));
            Some(Entry {
                function,
                entry: function.entry.as_ref()?,
                operands: operands.filter(|it| matches!(it, Value::Global(_))).collect(),
            })
        })
        .collect();
    let sampled = sampled_textures(module);
    let mut bindings: Vec<_> =
        module.globals.iter().filter_map(|(id, _)| binding_info(module, id, &entries, &sampled)).collect();
    bindings.sort_by_key(|info| (info.group, info.binding));
    let pushed = module.globals.iter().find(|(_, global)| global.ty.space() == Some(Space::PushConstant));
    Reflection {
        version: VERSION,
        origin: module.settings.source_origin.unwrap_or(module.settings.origin),
        entry_points: entries.iter().map(|entry| entry.info(module)).collect(),
        bindings,
        overrides,
        immediates: pushed.map(|(id, _)| members::of_buffer(module, id).1),
    }
}

struct Entry<'a> {
    function: &'a Function,
    entry: &'a EntryPoint,
    /// The globals that its code, or that of its callees, names.
    operands: FxHashSet<Value>,
}

impl Entry<'_> {
    fn info(&self, module: &Module) -> EntryPointInfo {
        let Entry { function, entry, .. } = *self;
        let params = function.params().iter().map(|&param| &function[param]).zip(&entry.inputs);
        let inputs =
            params.flat_map(|(param, &io)| varyings(module, param.name.map_or("", |name| &module[name]), param.ty, io));
        let outputs =
            varyings(module, entry.output_name.map_or("", |name| &module[name]), function.result, entry.output);
        let axis = |axis: usize| match entry.workgroup_size.get(axis) {
            None => WorkgroupAxis::Fixed(1),
            Some(size) => workgroup_axis(module, size),
        };
        let used = module.globals.iter().filter(|(id, _)| self.operands.contains(&(*id).into()));
        EntryPointInfo {
            name: module[function.name].to_owned(),
            stage: entry.stage,
            workgroup_size: (entry.stage == Stage::Compute).then(|| [0, 1, 2].map(axis)),
            inputs: inputs
                .map(|input| input.finish(module, entry.stage == Stage::Fragment, entry.stage == Stage::Vertex))
                .collect(),
            outputs: outputs
                .into_iter()
                .map(|output| output.finish(module, entry.stage == Stage::Vertex, false))
                .collect(),
            bindings: used
                .filter(|(_, global)| global.resource().is_some_and(|it| it.binding.is_some()))
                .map(|(_, global)| module[global.name].to_owned())
                .collect(),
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

struct Varying<'a> {
    name: &'a str,
    ty: Type,
    io: Io,
}

fn varyings<'a>(module: &'a Module, name: &'a str, ty: Type, io: Option<Io>) -> Vec<Varying<'a>> {
    match (io, ty) {
        (Some(io), _) => vec![Varying { name, ty, io }],
        (None, Type::Struct(id)) => module.types[id]
            .members
            .iter()
            .flat_map(|member| varyings(module, &module[member.name], member.ty, member.io))
            .collect(),
        (None, _) => Vec::new(),
    }
}

impl Varying<'_> {
    fn finish(self, module: &Module, is_interpolated: bool, is_attribute: bool) -> VaryingInfo {
        let (builtin, location) = match self.io {
            Io::Builtin { builtin, .. } => (Some(builtin.name()), None),
            Io::Location(location) => (None, Some(location)),
        };
        let interpolation =
            location.filter(|_| is_interpolated).map(|it| it.interpolation.unwrap_or(Interpolation::Perspective));
        VaryingInfo {
            name: if self.name.is_empty() { builtin.unwrap_or("output") } else { self.name }.to_owned(),
            ty: module.type_name(self.ty),
            location: location.map(|location| location.location),
            builtin: builtin.map(str::to_owned),
            interpolation: interpolation.map(|interpolation| interpolation.name().to_owned()),
            format: location.filter(|_| is_attribute).and_then(|_| vertex_format(self.ty)),
        }
    }
}

fn vertex_format(ty: Type) -> Option<String> {
    let component = match ty.scalar()? {
        Scalar::U32 => "uint32",
        Scalar::I32 => "sint32",
        _ => "float32",
    };
    Some(if ty.width()? == 1 { component.to_owned() } else { format!("{component}x{}", ty.width()?) })
}

/// The textures that may meet a sampler. The rest take formats that cannot be filtered, too.
fn sampled_textures(module: &Module) -> FxHashSet<Value> {
    let mut sampled = FxHashSet::default();
    for (_, function) in module.functions.iter() {
        for inst in function.walk().map(|id| &function[id]) {
            let is_sampler = |&arg: &Value| matches!(module.type_of(function, arg), Type::Sampler { .. });
            if matches!(inst.op, Op::Call(_) | Op::Let) || inst.args.iter().any(is_sampler) {
                sampled.extend(inst.args.iter().filter(|arg| matches!(arg, Value::Global(_))));
            }
        }
    }
    sampled
}

fn binding_info(module: &Module, id: GlobalId, entries: &[Entry], sampled: &FxHashSet<Value>) -> Option<BindingInfo> {
    let global = &module.globals[id];
    let (resource, binding) = global.resource().and_then(|resource| Some((resource, resource.binding?)))?;
    let uses = |stage: &Stage| entries.iter().any(|it| it.entry.stage == *stage && it.operands.contains(&id.into()));
    let mut info = BindingInfo {
        name: module[global.name].to_owned(),
        group: binding.group,
        binding: binding.binding,
        kind: BindingKind::Sampler,
        stages: Stage::ALL.iter().copied().filter(uses).collect(),
        buffer: None,
        texture: None,
        storage_texture: None,
        sampler: None,
    };
    match global.ty {
        Type::Sampler { comparison } => {
            let texture = resource.sampler_of.map(|texture| module[module.globals[texture].name].to_owned());
            info.sampler =
                Some(SamplerInfo { ty: if comparison { "comparison" } else { "filtering" }.to_owned(), texture });
        }
        Type::Texture(texture) => describe_texture(&mut info, texture, sampled.contains(&id.into())),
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

fn describe_texture(info: &mut BindingInfo, texture: Texture, is_sampled: bool) {
    let view_dimension = format!("{}{}", texture.dimension.name(), if texture.arrayed { "-array" } else { "" });
    let sample_type = match texture.kind {
        TextureKind::External => return info.kind = BindingKind::ExternalTexture,
        TextureKind::Storage(format, access) => {
            let access = match access {
                Access::Read => "read-only",
                Access::Write => "write-only",
                Access::ReadWrite => "read-write",
            };
            info.storage_texture = Some(StorageTextureInfo {
                access: access.to_owned(),
                format: format.name().to_owned(),
                view_dimension,
            });
            return info.kind = BindingKind::StorageTexture;
        }
        TextureKind::Depth => "depth",
        TextureKind::Sampled(Scalar::I32) => "sint",
        TextureKind::Sampled(Scalar::U32) => "uint",
        TextureKind::Sampled(_) if is_sampled && !texture.multisampled => "float",
        TextureKind::Sampled(_) => "unfilterable-float",
    };
    info.kind = BindingKind::Texture;
    info.texture =
        Some(TextureInfo { sample_type: sample_type.to_owned(), view_dimension, multisampled: texture.multisampled });
}

fn override_info(module: &mut Module, id: GlobalId) -> Option<OverrideInfo> {
    let Global { name, ty, kind: GlobalKind::Override { id: number }, ref init, .. } = module.globals[id] else {
        return None;
    };
    let init = init.clone();
    let default = init.as_ref().and_then(|init| init.evaluate(module));
    Some(OverrideInfo {
        name: module[name].to_owned(),
        id: number,
        ty: module.type_name(ty),
        required: init.is_none(),
        default: default.and_then(|constant| module.numbers(constant)?.first().copied()),
    })
}

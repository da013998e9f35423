//! What SPIR-V's decorations and entry points say, which naga was not shown.

use spirv::{BuiltIn, Decoration};

use super::{Items, Result, match_size_types};
use crate::diagnostic::Diagnostic;
use crate::front::naga::spirv::{Entry, Extent, Facts, Id, Index, Target, inexpressible};
use crate::ir::{
    Access, Binding, Build, Builder, Builtin, EntryPoint, Function, GlobalId, GlobalKind, Initializer, Interpolation,
    Io, Item, Location, Member, Module, Sampling, Scalar, Space, StructType, Symbol, Texture, TextureKind, Type, Value,
};
use crate::ops::Op;
use crate::options::Stage;
use crate::source::Span;

/// One input or output of an entry point, and the variable, or member of one, through which the code reaches it.
struct Varying {
    variable: GlobalId,
    member: Option<usize>,
    name: Symbol,
    ty: Type,
    io: Io,
}

fn refusal(message: String) -> Diagnostic {
    Diagnostic::error(Span::NONE, message)
}

/// The same handle type, or array of one, changed by `change`.
fn map_handle(module: &mut Module, ty: Type, change: &impl Fn(Type) -> Type) -> Type {
    let Type::Array(id) = ty else { return change(ty) };
    let array = module.types[id];
    let element = map_handle(module, array.element, change);
    module.types.array(element, array.length)
}

impl Items<'_> {
    /// SPIR-V need not say that a texture or sampler is for depth comparisons, so that follows from its uses.
    pub(super) fn compared(&self, module: &mut Module, name: Option<&str>, ty: Type) -> Type {
        if !self.spirv_id(name).is_some_and(|(facts, id)| facts.handles.compared.contains(&id)) {
            return ty;
        }
        map_handle(module, ty, &|handle| match handle {
            Type::Texture(texture) => Type::Texture(Texture { kind: TextureKind::Depth, ..texture }),
            Type::Sampler { .. } => Type::Sampler { comparison: true },
            other => other,
        })
    }

    pub(super) fn describe_resource(
        &mut self,
        module: &mut Module,
        facts: &Facts,
        id: Id,
        global: GlobalId,
    ) -> Result<()> {
        let (index, mut ty) = (&facts.index, module.globals[global].ty);
        let Some(mut resource) = module.globals[global].resource().cloned() else { return Ok(()) };
        let decoration = |wanted| index.decoration((id, None), wanted);
        let group = decoration(Decoration::DescriptorSet).unwrap_or(0);
        resource.binding = decoration(Decoration::Binding).map(|binding| Binding { group, binding });
        if let Some(stored) = ty.pointee() {
            let block = match (stored, module.types.part(stored, 0)) {
                (Type::Struct(block), _) => block,
                (_, Some(Type::Struct(block))) if module.types.is_constructible(stored) => {
                    let name = &module[module.globals[global].name];
                    let message =
                        format!("WebGPU has no arrays of buffers, so the blocks of `{name}` are in one buffer");
                    self.notes.push(Diagnostic::warning(Span::NONE, message));
                    block
                }
                _ => return Err(refusal(inexpressible("arrays of buffers"))),
            };
            let block_id = index.innermost(index.type_of(id)).map_or(0, |block| block.word(0));
            let is_read_only = |member| index.decoration((block_id, Some(member)), Decoration::NonWritable).is_some();
            let all_read_only = (0..module.types[block].members.len() as u32).all(is_read_only);
            if ty.space() == Some(Space::StorageReadWrite)
                && (all_read_only || decoration(Decoration::NonWritable).is_some())
            {
                ty = Type::pointer(Space::Storage, stored);
            }
            resource.layout = self.layouts.get(&block_id).copied().unwrap_or(resource.layout);
            resource.anonymous = index.names.get(&(id, None)).is_some_and(String::is_empty);
            if index.name((id, None)).is_none() {
                module.globals[global].name = module.symbol(&module[module.types[block].name].to_ascii_lowercase());
            }
        } else if let Some(&Item::Global(texture)) =
            facts.handles.textures.get(&id).and_then(|texture| self.by_id.get(texture))
        {
            resource.sampler_of = Some(texture);
        } else {
            let access = match (decoration(Decoration::NonReadable), decoration(Decoration::NonWritable)) {
                (Some(_), _) => Access::Write,
                (None, Some(_)) => Access::Read,
                (None, None) => Access::ReadWrite,
            };
            ty = map_handle(module, ty, &|handle| match handle {
                Type::Texture(texture @ Texture { kind: TextureKind::Storage(format, _), .. }) => {
                    Type::Texture(Texture { kind: TextureKind::Storage(format, access), ..texture })
                }
                other => other,
            });
        }
        (module.globals[global].ty, module.globals[global].kind) = (ty, GlobalKind::Resource(resource));
        Ok(())
    }

    pub(super) fn finish_spirv(&mut self, module: &mut Module, facts: &Facts) -> Result<()> {
        module.settings.lenient = crate::ir::Leniency::ALL;
        for (&id, &item) in &self.by_id {
            if let (Item::Global(global), Some(number)) = (item, facts.index.decoration((id, None), Decoration::SpecId))
            {
                module.globals[global].kind = GlobalKind::Override { id: Some(number) };
            }
        }
        if self.subpass_position.is_some() {
            let message = "WebGPU has no input attachments: each is now a texture, read at the fragment's position";
            self.notes.push(Diagnostic::warning(Span::NONE, message));
        }
        facts.entries.iter().try_for_each(|entry| self.spirv_entry(module, &facts.index, entry))
    }

    /// Adds a function that copies the inputs to their variables, calls the code, and returns the outputs.
    fn spirv_entry(&mut self, module: &mut Module, index: &Index, source: &Entry) -> Result<()> {
        let Some(&Item::Function(code)) = self.by_id.get(&source.function) else {
            return Err(refusal(format!("the entry point `{}` has no function", source.name)));
        };
        let mut inputs = self.varyings(module, index, &source.inputs)?;
        let outputs = self.varyings(module, index, &source.outputs)?;
        inputs.extend(self.subpass_position.filter(|_| source.stage == Stage::Fragment).map(|variable| {
            let (name, ty) = (module.symbol("position"), Type::Vector(Scalar::F32, 4));
            Varying { variable, member: None, name, ty, io: Io::builtin(Builtin::Position) }
        }));
        let mut entry = EntryPoint { early_depth_test: source.early_fragment_tests, ..EntryPoint::new(source.stage) };
        if source.stage == Stage::Compute {
            entry.workgroup_size =
                source.workgroup_size.iter().map(|&extent| self.extent(module, extent)).collect::<Result<_>>()?;
            match_size_types(module, &mut entry.workgroup_size);
        }
        let result = match outputs[..] {
            [] => Type::Void,
            [Varying { name, ty, io, .. }] => {
                (entry.output, entry.output_name) = (Some(io), Some(name));
                ty
            }
            _ => {
                let members =
                    outputs.iter().map(|output| Member { io: Some(output.io), ..Member::new(output.name, output.ty) });
                let name = module.symbol(if source.stage == Stage::Vertex { "VertexOutput" } else { "FragmentOutput" });
                module.types.structure(StructType { name, members: members.collect(), size: None, comment: None })
            }
        };
        module.functions[code].name = module.symbol(&format!("{}_body", source.name));
        let function = Function::new(module.symbol(&source.name), result, Span::NONE);
        let mut builder = Builder::new(module, function);
        connect(&mut builder, &mut entry, &inputs, Op::Call(code), &outputs).map_err(refusal)?;
        let mut function = builder.function;
        function.entry = Some(entry);
        module.functions.add(function);
        Ok(())
    }

    fn extent(&self, module: &mut Module, extent: Extent) -> Result<Initializer> {
        Ok(Initializer::of(match extent {
            Extent::Fixed(size) => module.number(Type::U32, size.into()),
            Extent::Specialized(id) => match self.by_id.get(&id) {
                Some(&Item::Global(by_override)) => by_override.into(),
                _ => {
                    return Err(refusal("a workgroup size has to be a number or a specialisation constant".to_owned()));
                }
            },
        }))
    }

    fn varyings(&self, module: &Module, index: &Index, variables: &[Id]) -> Result<Vec<Varying>> {
        let mut varyings = Vec::new();
        for (id, item) in variables.iter().filter_map(|id| Some((*id, *self.by_id.get(id)?))) {
            let Item::Global(variable) = item else { continue };
            let (name, ty) = (module.globals[variable].name, module.globals[variable].ty.pointee().unwrap_or_default());
            let mut next = index.decoration((id, None), Decoration::Location);
            let Type::Struct(block) = ty else {
                let io = connection(index, [(id, None); 2], next)?;
                varyings.push(Varying { variable, member: None, name, ty: outer_type(io, ty), io });
                continue;
            };
            let block_id = index.innermost(index.type_of(id)).map_or(0, |block| block.word(0));
            for (position, member) in module.types[block].members.iter().enumerate() {
                let target = (block_id, Some(position as u32));
                let location = index.decoration(target, Decoration::Location).or(next);
                next = location.map(|location| location.saturating_add(module.types.locations(member.ty)));
                let io = connection(index, [target, (id, None)], location)?;
                varyings.push(Varying { variable, member: Some(position), name: member.name, ty: member.ty, io });
            }
        }
        varyings.sort_by_key(|varying| if let Io::Location(at) = varying.io { Some(at.location) } else { None });
        Ok(varyings)
    }
}

fn connection(index: &Index, targets: [Target; 2], location: Option<u32>) -> Result<Io> {
    let decoration = |wanted| targets.iter().find_map(|&target| index.decoration(target, wanted));
    let has = |wanted| decoration(wanted).is_some();
    if let Some(source) = decoration(Decoration::BuiltIn).and_then(BuiltIn::from_u32) {
        let builtin = builtin(source).ok_or_else(|| refusal(inexpressible(&format!("built-in `{source:?}`"))))?;
        return Ok(Io::Builtin { builtin, invariant: builtin == Builtin::Position && has(Decoration::Invariant) });
    }
    if decoration(Decoration::Component).is_some_and(|component| component > 0) {
        return Err(refusal(inexpressible("inputs or outputs that share a location")));
    }
    let sampling =
        has(Decoration::Sample).then_some(Sampling::Sample).or(has(Decoration::Centroid).then_some(Sampling::Centroid));
    let (interpolation, sampling) = match (has(Decoration::Flat), has(Decoration::NoPerspective)) {
        (true, _) => (Some(Interpolation::Flat), None),
        (_, true) => (Some(Interpolation::Linear), sampling),
        _ => (sampling.map(|_| Interpolation::Perspective), sampling),
    };
    let location = location.ok_or_else(|| refusal("an input or output has no location".to_owned()))?;
    Ok(Io::Location(Location { location, interpolation, sampling, blend_source: decoration(Decoration::Index) }))
}

fn builtin(source: BuiltIn) -> Option<Builtin> {
    Some(match source {
        BuiltIn::Position | BuiltIn::FragCoord => Builtin::Position,
        BuiltIn::PointSize => Builtin::PointSize,
        BuiltIn::PointCoord => Builtin::PointCoord,
        BuiltIn::ClipDistance => Builtin::ClipDistances,
        BuiltIn::VertexIndex | BuiltIn::VertexId => Builtin::VertexIndex,
        BuiltIn::InstanceIndex | BuiltIn::InstanceId => Builtin::InstanceIndex,
        BuiltIn::FrontFacing => Builtin::FrontFacing,
        BuiltIn::FragDepth => Builtin::FragDepth,
        BuiltIn::SampleId => Builtin::SampleIndex,
        BuiltIn::SampleMask => Builtin::SampleMask,
        BuiltIn::PrimitiveId => Builtin::PrimitiveIndex,
        BuiltIn::LocalInvocationId => Builtin::LocalInvocationId,
        BuiltIn::LocalInvocationIndex => Builtin::LocalInvocationIndex,
        BuiltIn::GlobalInvocationId => Builtin::GlobalInvocationId,
        BuiltIn::WorkgroupId => Builtin::WorkgroupId,
        BuiltIn::NumWorkgroups => Builtin::NumWorkgroups,
        BuiltIn::SubgroupId => Builtin::SubgroupId,
        BuiltIn::NumSubgroups => Builtin::NumSubgroups,
        BuiltIn::SubgroupSize => Builtin::SubgroupSize,
        BuiltIn::SubgroupLocalInvocationId => Builtin::SubgroupInvocationId,
        _ => return None,
    })
}

/// The type that WGSL gives an input or output: its built-in integers are unsigned, and its sample mask is no array.
fn outer_type(io: Io, inner: Type) -> Type {
    match io {
        Io::Builtin { builtin: Builtin::SampleMask, .. } => Type::U32,
        Io::Builtin { .. } if inner.scalar() == Some(Scalar::I32) => inner.with_scalar(Scalar::U32),
        _ => inner,
    }
}

fn connect(
    builder: &mut Builder,
    entry: &mut EntryPoint,
    inputs: &[Varying],
    call: Op,
    outputs: &[Varying],
) -> std::result::Result<(), String> {
    let pointer = |builder: &mut Builder, varying: &Varying| {
        let is_mask = varying.io == Io::builtin(Builtin::SampleMask);
        let path = varying.member.into_iter().chain(is_mask.then_some(0));
        path.into_iter().try_fold(Value::from(varying.variable), |pointer, step| {
            let step = builder.module.index(step);
            builder.try_op(Op::Access, Type::Void, &[pointer, step])
        })
    };
    let converted = |builder: &mut Builder, value: Value, ty: Type| {
        if builder.type_of(value) == ty { Ok(value) } else { builder.try_op(Op::Convert, ty, &[value]) }
    };
    for input in inputs {
        let position = entry.inputs.iter().position(|&io| io == Some(input.io)).unwrap_or_else(|| {
            let param = builder.function.add_param(builder.region, input.ty, Span::NONE);
            builder.function[param].name = Some(input.name);
            entry.inputs.push(Some(input.io));
            entry.inputs.len() - 1
        });
        let pointer = pointer(builder, input)?;
        let (param, stored) =
            (builder.function.params()[position], builder.type_of(pointer).pointee().unwrap_or_default());
        let value = converted(builder, param.into(), stored)?;
        builder.try_op(Op::Store, Type::Void, &[pointer, value])?;
    }
    builder.try_op(call, Type::Void, &[])?;
    let mut results = Vec::new();
    for output in outputs {
        let pointer = pointer(builder, output)?;
        let value = builder.try_op(Op::Load, Type::Void, &[pointer])?;
        results.push(converted(builder, value, output.ty)?);
    }
    if results.len() > 1 {
        results = vec![builder.construct(builder.function.result, &results)];
    }
    builder.terminate(Op::Return, &results);
    Ok(())
}

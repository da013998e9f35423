//! Entry points. Each is a function that copies the inputs to their variables, calls the code, and returns the outputs.

use spirv::{BuiltIn, Decoration, ExecutionMode, ExecutionModel, Op as Spirv, StorageClass};

use super::binary::{Id, Instruction};
use super::index::Target;
use super::{Body, Context, Result, damaged, inexpressible};
use crate::ir::{
    Build, Builtin, EntryPoint, Function, GlobalId, Initializer, Interpolation, Io, Location, Member, Sampling, Scalar,
    StructType, Symbol, Type, Value,
};
use crate::ops::Op;
use crate::options::{Origin, Stage};

const POSITION: Type = Type::Vector(Scalar::F32, 4);

/// One input or output, and the variable, or member of one, through which the code reaches it.
struct Varying {
    variable: GlobalId,
    member: Option<usize>,
    name: Symbol,
    ty: Type,
    io: Io,
}

impl<'a> Context<'a> {
    pub(super) fn entry_points(&mut self) -> Result<()> {
        if self.subpass_position.is_some() {
            self.warn(
                "WebGPU has no input attachments: each is now a texture, read at the fragment's position".to_owned(),
            );
        }
        self.index.preamble.iter().filter(|it| it.op == Spirv::EntryPoint).try_for_each(|it| self.entry_point(it))
    }

    fn mode(&self, source: &Instruction, wanted: ExecutionMode) -> Option<&'a Instruction> {
        let modes = self.index.preamble.iter().filter(|it| it.op != Spirv::EntryPoint);
        modes.copied().find(|mode| mode.word(0) == source.word(1) && mode.word(1) == wanted as u32)
    }

    fn entry_point(&mut self, source: &Instruction) -> Result<()> {
        let code =
            self.functions.get(&source.word(1)).copied().ok_or_else(|| damaged("an entry point has no function"))?;
        self.span = source.span.or(self.module.functions[code].span);
        let mut entry = EntryPoint::new(stage(source.word(0))?);
        entry.early_depth_test = self.mode(source, ExecutionMode::EarlyFragmentTests).is_some();
        if self.mode(source, ExecutionMode::OriginLowerLeft).is_some() {
            self.module.settings.origin = Origin::BottomLeft;
        }
        if entry.stage == Stage::Compute {
            self.body = Body::new(Function::new(self.module.symbol("initializer"), Type::Void, self.span));
            entry.workgroup_size = self.workgroup_size(source)?;
        }
        let (mut inputs, outputs) =
            (self.varyings(source, StorageClass::Input)?, self.varyings(source, StorageClass::Output)?);
        if let Some(variable) = self.subpass_position.filter(|_| entry.stage == Stage::Fragment) {
            let (name, io) = (self.module.symbol("position"), Io::builtin(Builtin::Position));
            inputs.push(Varying { variable, member: None, name, ty: POSITION, io });
        }

        let result = self.result_type(&mut entry, &outputs);
        self.module.functions[code].name = self.module.symbol(&format!("{}_body", source.text));
        self.body = Body::new(Function::new(self.module.symbol(&source.text), result, self.span));
        let has_integer_centres = self.mode(source, ExecutionMode::PixelCenterInteger).is_some();
        inputs.iter().try_for_each(|input| self.receive(&mut entry, input, has_integer_centres))?;
        self.apply(Op::Call(code), &[])?;
        self.send(&outputs)?;
        self.body.function.entry = Some(entry);
        self.module.functions.add(self.body.function.clone());
        Ok(())
    }

    fn result_type(&mut self, entry: &mut EntryPoint, outputs: &[Varying]) -> Type {
        match *outputs {
            [] => Type::Void,
            [Varying { name, ty, io, .. }] => {
                (entry.output, entry.output_name) = (Some(io), Some(name));
                ty
            }
            _ => {
                let members =
                    outputs.iter().map(|it| Member { io: Some(it.io), ..Member::new(it.name, it.ty) }).collect();
                let name =
                    self.module.symbol(if entry.stage == Stage::Vertex { "VertexOutput" } else { "FragmentOutput" });
                self.module.types.structure(StructType { name, members, size: None, comment: None })
            }
        }
    }

    /// A constant that is decorated as the built-in `WorkgroupSize` wins over either mode.
    fn workgroup_size(&mut self, source: &Instruction) -> Result<Vec<Initializer>> {
        let is_size = |it: &&&Instruction| {
            it.op.is_constant()
                && self.index.decoration((it.id, None), Decoration::BuiltIn) == Some(BuiltIn::WorkgroupSize as u32)
        };
        let decorated = self.index.declarations.iter().find(is_size).map(|it| it.rest(0));
        let ids = decorated.or(self.mode(source, ExecutionMode::LocalSizeId).map(|mode| mode.rest(2)));
        let literals = self.mode(source, ExecutionMode::LocalSize);
        let size = |axis: usize| {
            let value = match ids.and_then(|ids| ids.get(axis)) {
                Some(&id) => self.value(id)?,
                None => self.module.number(Type::U32, literals.map_or(1, |mode| mode.word(2 + axis)).into()),
            };
            self.convert(value, Scalar::U32).and_then(|size| self.initializer(size))
        };
        (0..3).map(size).collect()
    }

    fn varyings(&self, source: &Instruction, class: StorageClass) -> Result<Vec<Varying>> {
        let (index, mut varyings) = (self.index, Vec::new());
        let listed = source.ids.iter().filter_map(|&id| index.declaration(id));
        for it in listed.filter(|it| it.op == Spirv::Variable && it.word(0) == class as u32) {
            let block = index.pointee(it.ty);
            for &(_, member, variable) in self.builtin_members.iter().filter(|known| known.0 == it.id) {
                varyings.push(self.whole_varying(variable, [(block, Some(member)), (it.id, None)])?);
            }
            let Some(&Value::Global(variable)) = self.declared.get(&it.id) else { continue };
            match self.module.globals[variable].ty.pointee() {
                // It has become an override.
                _ if class == StorageClass::Input && self.module.globals[variable].init.is_some() => {}
                Some(Type::Struct(id)) => {
                    self.member_varyings(it.id, variable, &self.module.types[id], &mut varyings)?
                }
                _ => varyings.push(self.whole_varying(variable, [(it.id, None); 2])?),
            }
        }
        varyings.sort_by_key(|varying| if let Io::Location(at) = varying.io { Some(at.location) } else { None });
        Ok(varyings)
    }

    fn whole_varying(&self, variable: GlobalId, targets: [Target; 2]) -> Result<Varying> {
        let global = &self.module.globals[variable];
        let io = self.connection(targets, self.index.decoration(targets[0], Decoration::Location))?;
        Ok(Varying {
            variable,
            member: None,
            name: global.name,
            ty: outer_type(io, global.ty.pointee().unwrap_or_default()),
            io,
        })
    }

    fn member_varyings(
        &self,
        id: Id,
        variable: GlobalId,
        block: &StructType,
        varyings: &mut Vec<Varying>,
    ) -> Result<()> {
        let mut next = self.index.decoration((id, None), Decoration::Location);
        for (position, member) in block.members.iter().enumerate() {
            let target = (self.index.pointee(self.index.type_of(id)), Some(position as u32));
            let location = self.index.decoration(target, Decoration::Location).or(next);
            next = location.map(|location| location.saturating_add(self.module.types.locations(member.ty)));
            let io = self.connection([target, (id, None)], location)?;
            varyings.push(Varying { variable, member: Some(position), name: member.name, ty: member.ty, io });
        }
        Ok(())
    }

    fn connection(&self, targets: [Target; 2], location: Option<u32>) -> Result<Io> {
        let decoration = |wanted| targets.iter().find_map(|&target| self.index.decoration(target, wanted));
        let has = |wanted| decoration(wanted).is_some();
        if let Some(source) = decoration(Decoration::BuiltIn).and_then(BuiltIn::from_u32) {
            let builtin = builtin(source).ok_or_else(|| inexpressible(&format!("built-in `{source:?}`")))?;
            return Ok(Io::Builtin { builtin, invariant: builtin == Builtin::Position && has(Decoration::Invariant) });
        }
        if decoration(Decoration::Component).is_some_and(|component| component > 0) {
            return Err(inexpressible("inputs or outputs that share a location"));
        }
        let centroid = has(Decoration::Centroid).then_some(Sampling::Centroid);
        let sampling = has(Decoration::Sample).then_some(Sampling::Sample).or(centroid);
        let (interpolation, sampling) = match (has(Decoration::Flat), has(Decoration::NoPerspective)) {
            (true, _) => (Some(Interpolation::Flat), None),
            (_, true) => (Some(Interpolation::Linear), sampling),
            _ => (sampling.map(|_| Interpolation::Perspective), sampling),
        };
        let location = location.ok_or_else(|| damaged("an input or output has no location"))?;
        Ok(Io::Location(Location { location, interpolation, sampling, blend_source: decoration(Decoration::Index) }))
    }

    fn pointer_to(&mut self, varying: &Varying) -> Result<Value> {
        let is_mask = varying.io == Io::builtin(Builtin::SampleMask);
        let mut path = varying.member.into_iter().chain(is_mask.then_some(0));
        path.try_fold(Value::from(varying.variable), |pointer, step| self.part(Op::Access, pointer, step))
    }

    fn receive(&mut self, entry: &mut EntryPoint, input: &Varying, has_integer_centres: bool) -> Result<()> {
        let position = entry.inputs.iter().position(|&io| io == Some(input.io)).unwrap_or_else(|| {
            let param = self.body.function.add_param(self.body.region, input.ty, self.span);
            self.body.function[param].name = Some(input.name);
            entry.inputs.push(Some(input.io));
            entry.inputs.len() - 1
        });
        let (pointer, mut value) = (self.pointer_to(input)?, Value::from(self.function().params()[position]));
        if has_integer_centres && input.io == Io::builtin(Builtin::Position) {
            let half = self.module.constant(POSITION, &[0.5, 0.5, 0.0, 0.0].map(|lane| Scalar::F32.encode(lane)));
            value = self.apply(Op::Sub, &[value, half])?;
        }
        let value = self.convert_to(value, self.type_of(pointer).pointee().unwrap_or_default())?;
        self.apply(Op::Store, &[pointer, value]).map(drop)
    }

    fn send(&mut self, outputs: &[Varying]) -> Result<()> {
        let mut results = Vec::new();
        for output in outputs {
            let value = self.pointer_to(output).and_then(|pointer| self.apply(Op::Load, &[pointer]))?;
            results.push(self.convert_to(value, output.ty)?);
        }
        if results.len() > 1 {
            results = vec![self.make(Op::Construct, self.function().result, &results)?];
        }
        self.emit(Op::Return, Type::Void, &results);
        Ok(())
    }
}

fn stage(model: u32) -> Result<Stage> {
    use ExecutionModel::*;
    Err(match ExecutionModel::from_u32(model).ok_or_else(|| damaged("an entry point has an unknown stage"))? {
        Vertex => return Ok(Stage::Vertex),
        Fragment => return Ok(Stage::Fragment),
        GLCompute => return Ok(Stage::Compute),
        Geometry => inexpressible("geometry shaders"),
        TessellationControl | TessellationEvaluation => inexpressible("tessellation shaders"),
        TaskNV | MeshNV | TaskEXT | MeshEXT => inexpressible("task and mesh shaders"),
        Kernel => inexpressible("OpenCL kernels"),
        _ => inexpressible("ray tracing"),
    })
}

fn builtin(source: BuiltIn) -> Option<Builtin> {
    Some(match source {
        BuiltIn::Position | BuiltIn::FragCoord => Builtin::Position,
        BuiltIn::PointSize => Builtin::PointSize,
        BuiltIn::PointCoord => Builtin::PointCoord,
        BuiltIn::ClipDistance => Builtin::ClipDistances,
        BuiltIn::VertexIndex | BuiltIn::VertexId => Builtin::VertexIndex,
        BuiltIn::InstanceIndex | BuiltIn::InstanceId => Builtin::InstanceIndex,
        BuiltIn::ViewIndex => Builtin::ViewIndex,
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

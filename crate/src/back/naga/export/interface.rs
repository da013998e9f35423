//! Parameters and results, and how those of an entry point connect to the pipeline.

use naga::{ArraySize, BuiltIn, Expression, Handle, Statement, TypeInner};

use super::function::{FunctionExporter, Operand};
use super::memory::Pointer;
use super::types::Form;
use super::{Exporter, Expr, Result};
use crate::ir::{Builtin, EntryPoint, Function, Interpolation, Io, Location, Sampling, Scalar, Type};
use crate::options::{Format, Stage};

impl Exporter {
    pub(super) fn add_entry_point(
        &mut self,
        source: &Function,
        entry: &EntryPoint,
        function: naga::Function,
    ) -> Result<()> {
        let mut workgroup_size = [u32::from(entry.stage == Stage::Compute); 3];
        for (size, given) in workgroup_size.iter_mut().zip(&entry.workgroup_size) {
            let content = self.evaluate(given, source.span)?;
            *size = self.ir.constants[content].lanes[0] as u32;
        }
        let stage = match entry.stage {
            Stage::Vertex => naga::ShaderStage::Vertex,
            Stage::Fragment => naga::ShaderStage::Fragment,
            Stage::Compute => naga::ShaderStage::Compute,
        };
        self.out.entry_points.push(naga::EntryPoint {
            name: self.ir[source.name].to_owned(),
            stage,
            early_depth_test: entry.early_depth_test.then_some(naga::EarlyDepthTest::Force),
            workgroup_size,
            workgroup_size_overrides: None,
            function,
            mesh_info: None,
            task_payload: None,
            incoming_ray_payload: None,
        });
        Ok(())
    }

    /// The type of an entry point's input or output.
    pub(super) fn interface_type(&mut self, ty: Type, io: Option<Io>) -> Handle<naga::Type> {
        match io {
            _ if self.format != Format::Spirv => self.ty(ty),
            Some(Io::Builtin { builtin: Builtin::SampleMask, .. }) => {
                let size = ArraySize::Constant(std::num::NonZeroU32::MIN);
                let inner = TypeInner::Array { base: self.ty(ty), size, stride: Scalar::U32.bytes() };
                self.insert_type(naga::Type { name: None, inner })
            }
            _ => self.stored_type(ty, Form::Interface),
        }
    }
}

impl FunctionExporter<'_> {
    pub(super) fn signature(&mut self) {
        let function = self.function;
        let entry = function.entry.as_ref();
        for (index, &param) in function.params().iter().enumerate() {
            let ty = function[param].ty;
            let io = entry.and_then(|entry| entry.inputs[index]);
            let declared = self.declared_type(ty, io);
            let binding = io.map(|io| binding(io, ty));
            self.out.arguments.push(naga::FunctionArgument { name: self.source_name(param), ty: declared, binding });
            self.span = function[param].span.or(function.span);
            let expression = self.add(Expression::FunctionArgument(index as u32));
            let operand = match ty.pointee() {
                Some(held) => Operand::Pointer(Pointer::To { expression, stored: self.module.ty(held) }),
                None => {
                    let plain = self.module.ty(ty);
                    Operand::Expression(self.reshape(expression, declared, plain))
                }
            };
            self.operands[param] = Some(operand);
        }
        if function.result != Type::Void {
            let io = entry.and_then(|entry| entry.output);
            let ty = self.declared_type(function.result, io);
            self.out.result = Some(naga::FunctionResult { ty, binding: io.map(|io| binding(io, function.result)) });
        }
    }

    fn declared_type(&mut self, ty: Type, io: Option<Io>) -> Handle<naga::Type> {
        if self.function.entry.is_some() { self.module.interface_type(ty, io) } else { self.module.ty(ty) }
    }

    /// Returns from the function.
    pub(super) fn leave(&mut self, mut value: Option<Expr>) {
        if let (Some(returned), Some(declared)) = (value, self.out.result.as_ref().map(|result| result.ty)) {
            let plain = self.module.ty(self.function.result);
            value = Some(self.reshape(returned, plain, declared));
        }
        self.push(Statement::Return { value });
    }

    /// Converts between a plain type and its [`Form::Interface`], either way.
    fn reshape(&mut self, value: Expr, from: Handle<naga::Type>, to: Handle<naga::Type>) -> Expr {
        if from == to {
            return value;
        }
        let types = &self.module.out.types;
        let expression = match (&types[from].inner, &types[to].inner) {
            (TypeInner::Struct { members: sources, .. }, TypeInner::Struct { members: targets, .. }) => {
                let pairs: Vec<_> =
                    sources.iter().zip(targets).map(|(source, target)| (source.ty, target.ty)).collect();
                let mut components = Vec::new();
                for (index, (source, target)) in (0..).zip(pairs) {
                    let member = self.add(Expression::AccessIndex { base: value, index });
                    components.push(self.reshape(member, source, target));
                }
                Expression::Compose { ty: to, components }
            }
            (TypeInner::Array { .. }, _) => Expression::AccessIndex { base: value, index: 0 },
            _ => Expression::Compose { ty: to, components: vec![value] },
        };
        self.add(expression)
    }
}

pub(super) fn binding(io: Io, ty: Type) -> naga::Binding {
    match io {
        Io::Builtin { builtin, invariant } => naga::Binding::BuiltIn(built_in(builtin, invariant)),
        Io::Location(location) => location_binding(location, ty),
    }
}

fn location_binding(location: Location, ty: Type) -> naga::Binding {
    let is_float = ty.scalar().is_some_and(Scalar::is_float);
    let interpolation = match location.interpolation {
        Some(Interpolation::Perspective) => naga::Interpolation::Perspective,
        Some(Interpolation::Linear) => naga::Interpolation::Linear,
        None if is_float => naga::Interpolation::Perspective,
        Some(Interpolation::Flat) | None => naga::Interpolation::Flat,
    };
    let sampling = location.sampling.map(|sampling| match sampling {
        Sampling::Center => naga::Sampling::Center,
        Sampling::Centroid => naga::Sampling::Centroid,
        Sampling::Sample => naga::Sampling::Sample,
        Sampling::First => naga::Sampling::First,
        Sampling::Either => naga::Sampling::Either,
    });
    naga::Binding::Location {
        location: location.location,
        interpolation: Some(interpolation),
        sampling,
        blend_src: location.blend_source,
        per_primitive: false,
    }
}

fn built_in(builtin: Builtin, invariant: bool) -> BuiltIn {
    match builtin {
        Builtin::Position => BuiltIn::Position { invariant },
        Builtin::VertexIndex => BuiltIn::VertexIndex,
        Builtin::InstanceIndex => BuiltIn::InstanceIndex,
        Builtin::ClipDistances => BuiltIn::ClipDistances,
        Builtin::FrontFacing => BuiltIn::FrontFacing,
        Builtin::FragDepth => BuiltIn::FragDepth,
        Builtin::SampleIndex => BuiltIn::SampleIndex,
        Builtin::SampleMask => BuiltIn::SampleMask,
        Builtin::PrimitiveIndex => BuiltIn::PrimitiveIndex,
        Builtin::LocalInvocationId => BuiltIn::LocalInvocationId,
        Builtin::LocalInvocationIndex => BuiltIn::LocalInvocationIndex,
        Builtin::GlobalInvocationId => BuiltIn::GlobalInvocationId,
        Builtin::WorkgroupId => BuiltIn::WorkGroupId,
        Builtin::NumWorkgroups => BuiltIn::NumWorkGroups,
        Builtin::SubgroupId => BuiltIn::SubgroupId,
        Builtin::NumSubgroups => BuiltIn::NumSubgroups,
        Builtin::SubgroupSize => BuiltIn::SubgroupSize,
        Builtin::SubgroupInvocationId => BuiltIn::SubgroupInvocationId,
        Builtin::PointSize => BuiltIn::PointSize,
        Builtin::PointCoord => BuiltIn::PointCoord,
        Builtin::ViewIndex => BuiltIn::ViewIndex,
    }
}

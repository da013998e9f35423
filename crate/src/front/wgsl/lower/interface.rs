//! Attributes, and what they say about entry points.

use super::{Context, Lowered, Operand};
use crate::diagnostic::Diagnostic;
use crate::front::wgsl::ast::{Attribute, ExprId};
use crate::ir::{Build, Builtin, EntryPoint, Initializer, Interpolation, Io, Location, Sampling, Scalar, Type, Value};
use crate::ops::Op;
use crate::options::Stage;
use crate::source::Span;

const VEC3U: Type = Type::Vector(Scalar::U32, 3);

/// The built-ins of `linear_indexing`, each with the one that it is computed from.
const LINEAR: [(&str, Builtin); 2] =
    [("global_invocation_index", Builtin::GlobalInvocationId), ("workgroup_index", Builtin::WorkgroupId)];

impl Context<'_> {
    pub(super) fn attribute<'t>(&self, attributes: &'t [Attribute], name: &str) -> Option<&'t Attribute> {
        attributes.iter().find(|attribute| &self.module[attribute.name.symbol] == name)
    }

    pub(super) fn check_attributes(&mut self, attributes: &[Attribute], what: &str, allowed: &[&str]) -> Lowered<()> {
        for (position, attribute) in attributes.iter().enumerate() {
            let name = &self.module[attribute.name.symbol];
            let counts = match name {
                "workgroup_size" => 1..=3,
                "interpolate" | "builtin" => 1..=2,
                "vertex" | "fragment" | "compute" | "must_use" | "invariant" => 0..=0,
                _ => 1..=1,
            };
            let error = match () {
                _ if !allowed.contains(&name) => {
                    Diagnostic::error(attribute.span, format!("{what} cannot have `@{name}`"))
                        .with_suggestion(name, allowed.iter().copied())
                }
                _ if attributes[..position].iter().any(|other| other.name.symbol == attribute.name.symbol) => {
                    Diagnostic::error(attribute.span, format!("`@{name}` is given twice"))
                }
                _ if !counts.contains(&(attribute.args.len() + attribute.words.len())) => {
                    Diagnostic::error(attribute.span, format!("`@{name}` has the wrong number of arguments"))
                }
                _ => continue,
            };
            return Err(self.report(error));
        }
        Ok(())
    }

    pub(super) fn numeric_attribute(&mut self, attributes: &[Attribute], name: &str) -> Lowered<Option<(u32, Span)>> {
        let Some(attribute) = self.attribute(attributes, name) else { return Ok(None) };
        let number = self.constant_integer(attribute.args[0], &format!("the argument of `@{name}`"))?;
        let number =
            u32::try_from(number).map_err(|_| self.fail_at(attribute.span, format!("`@{name}` cannot be {number}")))?;
        Ok(Some((number, attribute.span)))
    }

    /// What a parameter, a result or a member is connected to.
    pub(super) fn connection(&mut self, attributes: &[Attribute], ty: Type) -> Lowered<Option<Io>> {
        let (builtin, location) =
            (self.attribute(attributes, "builtin"), self.numeric_attribute(attributes, "location")?);
        let io = match (builtin, location) {
            (Some(builtin), Some(_)) => return Err(self.fail_at(builtin.span, "this has a `@location` too")),
            (Some(builtin), None) => {
                let invariant = self.attribute(attributes, "invariant").is_some();
                Some(Io::Builtin { builtin: self.at(builtin.span, |this| this.builtin_value(builtin, ty))?, invariant })
            }
            (None, Some((location, span))) => {
                Some(Io::Location(self.at(span, |this| this.location(attributes, location, ty))?))
            }
            (None, None) => None,
        };
        let is_position = matches!(io, Some(Io::Builtin { builtin: Builtin::Position, .. }));
        for (name, fits, needed) in [
            ("invariant", is_position, "@builtin(position)"),
            ("interpolate", location.is_some(), "@location"),
            ("blend_src", location.is_some(), "@location"),
        ] {
            if let Some(attribute) = self.attribute(attributes, name).filter(|_| !fits) {
                return Err(self.fail_at(attribute.span, format!("`@{name}` needs `{needed}`")));
            }
        }
        Ok(io)
    }

    fn builtin_value(&mut self, attribute: &Attribute, ty: Type) -> Lowered<Builtin> {
        let name = self.module[attribute.words[0].symbol].to_owned();
        if LINEAR.iter().any(|linear| linear.0 == name) {
            return Err(self.unsupported(&format!("`{name}` other than as a compute shader's own `u32` parameter")));
        }
        let is_in_wgsl =
            |builtin: &Builtin| !matches!(builtin, Builtin::PointSize | Builtin::PointCoord | Builtin::ViewIndex);
        let Some(builtin) = Builtin::from_name(&name).filter(is_in_wgsl) else {
            let error = Diagnostic::error(self.span, format!("there is no built-in value `{name}`"));
            return Err(self.report(error.with_suggestion(&name, Builtin::ALL.iter().map(|builtin| builtin.name()))));
        };
        if let Some(mode) = attribute.words.get(1) {
            let is_mode =
                builtin == Builtin::FragDepth && matches!(&self.module[mode.symbol], "less" | "greater" | "any");
            self.ensure(is_mode, |_| "only `frag_depth` takes a second argument: `less`, `greater` or `any`")?;
            self.remark(|_| "the depth mode is a promise that only speeds drawing up, and is dropped".to_owned());
        }
        if let Some(extension) = Io::builtin(builtin).extension() {
            self.require(extension, &format!("`{name}`"))?;
        }
        let wanted = match builtin {
            Builtin::Position => Type::Vector(Scalar::F32, 4),
            Builtin::FrontFacing => Type::BOOL,
            Builtin::FragDepth => Type::F32,
            Builtin::ClipDistances => {
                let count = self.module.types.part_count(ty).unwrap_or(1).min(8);
                self.module.types.array(Type::F32, crate::ir::Length::Fixed(count as u32))
            }
            Builtin::LocalInvocationId
            | Builtin::GlobalInvocationId
            | Builtin::WorkgroupId
            | Builtin::NumWorkgroups => VEC3U,
            _ => Type::U32,
        };
        self.ensure(ty == wanted, |this| {
            format!("`{name}` is a `{}`, not a `{}`", this.module.type_name(wanted), this.module.type_name(ty))
        })?;
        Ok(builtin)
    }

    fn location(&mut self, attributes: &[Attribute], location: u32, ty: Type) -> Lowered<Location> {
        self.ensure(ty.width().is_some() && ty.scalar() != Some(Scalar::Bool), |this| {
            format!("a location cannot hold a `{}`", this.module.type_name(ty))
        })?;
        let blend_source = self.numeric_attribute(attributes, "blend_src")?.map(|(source, _)| source);
        if let Some(source) = blend_source {
            self.require("dual_source_blending", "`@blend_src`")?;
            self.ensure(source < 2 && location == 0, |_| "`@blend_src` is 0 or 1, at location 0")?;
        }
        let Some(attribute) = self.attribute(attributes, "interpolate") else {
            return Ok(Location { location, blend_source, ..Location::default() });
        };
        let interpolation = Interpolation::from_name(&self.module[attribute.words[0].symbol]);
        let sampling = attribute.words.get(1).map(|word| Sampling::from_name(&self.module[word.symbol]));
        let is_flat = interpolation == Some(Interpolation::Flat);
        if interpolation.is_none()
            || sampling
                .is_some_and(|it| it.is_none_or(|it| matches!(it, Sampling::First | Sampling::Either) != is_flat))
        {
            let message = "expected `perspective` or `linear` with `center`, `centroid` or `sample`; or `flat` with `first` or `either`";
            return Err(self.fail_at(attribute.span, message));
        }
        // What is the default need not be printed.
        let sampling = sampling.flatten().filter(|&sampling| sampling != Sampling::Center);
        let interpolation = interpolation.filter(|&kind| kind != Interpolation::Perspective || sampling.is_some());
        Ok(Location { location, interpolation, sampling, blend_source })
    }

    /// The stage and the workgroup size, if a function's attributes make it an entry point.
    pub(super) fn entry_point(&mut self, attributes: &[Attribute]) -> Lowered<Option<EntryPoint>> {
        let stages: Vec<Stage> =
            Stage::ALL.iter().copied().filter(|stage| self.attribute(attributes, stage.name()).is_some()).collect();
        self.ensure(stages.len() < 2, |_| "an entry point has one stage")?;
        let size = self.attribute(attributes, "workgroup_size");
        self.ensure(
            size.is_some() == (stages == [Stage::Compute]),
            |_| "`@compute` and `@workgroup_size` go together",
        )?;
        let workgroup_size =
            size.map_or(Ok(Vec::new()), |size| self.at(size.span, |this| this.workgroup_size(&size.args)))?;
        Ok(stages.first().map(|&stage| EntryPoint { workgroup_size, ..EntryPoint::new(stage) }))
    }

    fn workgroup_size(&mut self, ids: &[ExprId]) -> Lowered<Vec<Initializer>> {
        let operands: Vec<Operand> = ids.iter().map(|&id| self.loaded(id)).collect::<Lowered<_>>()?;
        let typed = operands.iter().find(|operand| matches!(operand, Operand::Value(_)));
        let ty = if typed.is_some_and(|typed| self.shape(typed) == Type::I32) { Type::I32 } else { Type::U32 };
        let mut sizes = Vec::new();
        for operand in &operands {
            let value = self.coerce(operand, ty)?;
            let number = self.known(value).and_then(|known| self.module.as_number(known));
            self.ensure(number.is_none_or(|number| number >= 1.0), |_| "a workgroup's size must be at least 1")?;
            sizes.push(self.initializer(value, "a workgroup's size")?);
        }
        Ok(sizes)
    }

    /// The built-in that a parameter of `linear_indexing` is computed from.
    pub(super) fn linear_source(&self, attributes: &[Attribute]) -> Option<Builtin> {
        let name = &self.module[self.attribute(attributes, "builtin")?.words.first()?.symbol];
        LINEAR.iter().find(|linear| linear.0 == name).map(|linear| linear.1)
    }

    pub(super) fn linear_index(&mut self, entry: &mut EntryPoint, source: Builtin) -> Value {
        self.remark(|_| format!("this is computed from `{}` and `num_workgroups`", source.name()));
        let (id, mut count) = (self.builtin_input(entry, source), self.builtin_input(entry, Builtin::NumWorkgroups));
        if source == Builtin::GlobalInvocationId {
            let mut sizes = [self.module.number(Type::U32, 1.0); 3];
            for (size, written) in sizes.iter_mut().zip(&entry.workgroup_size) {
                let value = written.emit(self);
                *size = if self.type_of(value) == Type::U32 {
                    value
                } else {
                    self.emit(Op::Convert, Type::U32, &[value]).into()
                };
            }
            let size = self.construct(VEC3U, &sizes);
            count = self.op(Op::Mul, &[count, size]);
        }
        let mut index = self.extract(id, 2);
        for axis in [1, 0] {
            let operands = [index, self.extract(count, axis)];
            let operands = [self.op(Op::Mul, &operands), self.extract(id, axis)];
            index = self.op(Op::Add, &operands);
        }
        index
    }

    /// The value of a built-in input, which gets a parameter if it has none.
    fn builtin_input(&mut self, entry: &mut EntryPoint, builtin: Builtin) -> Value {
        let wanted = Some(Io::builtin(builtin));
        for (&param, &io) in self.function().params().to_vec().iter().zip(&entry.inputs) {
            if io == wanted {
                return param.into();
            }
            if let Type::Struct(id) = self.function()[param].ty
                && let Some(member) = self.module.types[id].members.iter().position(|member| member.io == wanted)
            {
                return self.extract(param.into(), member);
            }
        }
        let param = self.body.function.add_param(self.body.function.body(), VEC3U, self.span);
        self.body.function[param].name = Some(self.module.symbol(builtin.name()));
        entry.inputs.push(wanted);
        param.into()
    }
}

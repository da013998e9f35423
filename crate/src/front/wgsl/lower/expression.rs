//! Names, members and indices, and the way from an operand to a value of some type.

use smallvec::{SmallVec, smallvec};

use super::abstracts::Abstract;
use super::{Context, Entity, Lowered, Operand, Reported};
use crate::diagnostic::Diagnostic;
use crate::front::wgsl::ast::{ExprId, ExprKind, Name};
use crate::front::wgsl::number::Number;
use crate::ir::{Build, Scalar, Type, Value};
use crate::ops::{Op, Swizzle};

impl Context<'_> {
    pub(super) fn expression(&mut self, id: ExprId) -> Lowered<Operand> {
        let expr = &self.ast()[id];
        self.at(expr.span, |this| match expr.kind {
            ExprKind::Bool(value) => Ok(Operand::Value(this.module.boolean(value))),
            ExprKind::Number(number) => this.number(number),
            ExprKind::Local(local) => this.local(local),
            ExprKind::Global(reference, ref template) => this.global_operand(reference, template),
            ExprKind::Call { callee, ref args, ref rows } => this.call(callee, args, rows),
            ExprKind::Unary(operator, operand) => this.unary(operator, operand),
            ExprKind::Binary(..) => this.binary_chain(id),
            ExprKind::Index(base, index) => this.index(base, index),
            ExprKind::Member(base, name) => this.expression(base).and_then(|base| this.member(base, name)),
        })
    }

    /// An expression that is no longer a reference.
    pub(super) fn loaded(&mut self, id: ExprId) -> Lowered<Operand> {
        let operand = self.expression(id)?;
        self.at(self.ast()[id].span, |this| this.load_operand(operand))
    }

    pub(super) fn value_as(&mut self, id: ExprId, ty: Type) -> Lowered<Value> {
        let operand = self.loaded(id)?;
        self.at(self.ast()[id].span, |this| this.coerce(&operand, ty))
    }

    pub(super) fn load_operand(&mut self, operand: Operand) -> Lowered<Operand> {
        match operand {
            Operand::Reference(pointer) => {
                let ty = self.type_of(pointer).pointee().unwrap_or_default();
                self.ensure(self.module.types.is_constructible(ty), |this| match ty {
                    Type::Atomic(_) => "an atomic is read with `atomicLoad`".to_owned(),
                    _ => format!("a `{}` cannot be used as a value", this.module.type_name(ty)),
                })?;
                Ok(Operand::Value(self.emit(Op::Load, ty, &[pointer]).into()))
            }
            Operand::Lanes { pointer, lanes, is_rgba } => {
                let whole = Operand::Value(self.load(pointer));
                self.lanes(whole, &lanes, is_rgba)
            }
            Operand::Value(value) if self.type_of(value) == Type::Void => Err(self.fail("this call gives no value")),
            other => Ok(other),
        }
    }

    /// A loaded operand, in the type that it has by default.
    pub(super) fn concrete(&mut self, operand: &Operand) -> Lowered<Value> {
        match operand {
            Operand::Abstract(number) => self.materialize(number, self.default_scalar(number)),
            Operand::Pair(pair, inner) => self.whole_pair(*pair, inner),
            &Operand::Value(value) => Ok(value),
            _ => self.load_operand(operand.clone()).and_then(|loaded| self.concrete(&loaded)),
        }
    }

    /// Only abstract numbers convert by themselves.
    pub(super) fn coerce(&mut self, operand: &Operand, ty: Type) -> Lowered<Value> {
        if let (Operand::Abstract(number), Some(scalar)) = (operand, self.module.types.element_scalar(ty))
            && self.converts_to(number, scalar)
            && self.with_scalar(number.ty, scalar) == ty
        {
            return self.materialize(number, scalar);
        }
        let value = if matches!(operand, Operand::Abstract(_)) { None } else { Some(self.concrete(operand)?) };
        value.filter(|&value| self.type_of(value) == ty).ok_or_else(|| {
            let (wanted, shape) = (self.module.type_name(ty), self.shape(operand));
            let error =
                Diagnostic::error(self.span, format!("expected `{wanted}`, found `{}`", self.describe(operand)));
            let converts = ty.width().is_some()
                && (shape.width() == ty.width() || shape.width() == Some(1) && shape.scalar() == ty.scalar());
            self.report(if converts {
                error.with_note(format!("WGSL converts nothing by itself: write `{wanted}(…)`"))
            } else {
                error
            })
        })
    }

    /// The type of a loaded operand. An abstract number has its stand-in.
    pub(super) fn shape(&self, operand: &Operand) -> Type {
        match operand {
            &Operand::Value(value) => self.type_of(value),
            Operand::Abstract(number) => number.ty,
            &Operand::Reference(pointer) => self.type_of(pointer).pointee().unwrap_or_default(),
            Operand::Lanes { pointer, lanes, .. } => Type::Vector(
                self.type_of(*pointer).pointee().and_then(Type::scalar).unwrap_or(Scalar::F32),
                lanes.len() as u8,
            ),
            Operand::Pair(..) => Type::Void,
        }
    }

    pub(super) fn describe(&self, operand: &Operand) -> String {
        let name = self.module.type_name(self.shape(operand));
        match operand {
            Operand::Abstract(_) => name.replace("f64", "abstract-float").replace("i32", "abstract-int"),
            Operand::Pair(pair, _) => pair.name().to_owned(),
            _ => name,
        }
    }

    fn number(&mut self, number: Number) -> Lowered<Operand> {
        Ok(match number {
            Number::AbstractInt(value) => Abstract::literal(Type::I32, smallvec![value as u64], self.span),
            Number::AbstractFloat(value) => {
                Abstract::literal(Type::Scalar(Scalar::F64), smallvec![value.to_bits()], self.span)
            }
            Number::Concrete(scalar, value) => {
                if scalar == Scalar::F16 {
                    self.require("f16", "the suffix `h`")?;
                }
                Operand::Value(self.module.number(Type::Scalar(scalar), value))
            }
        })
    }

    /// What a name at module scope means, unless it is none of the module's own.
    pub(super) fn entity(&self, reference: usize) -> Option<Entity> {
        self.program.targets[self.file][reference].map(|id| self.entities.get(&id).cloned().unwrap_or(Entity::Broken))
    }

    pub(super) fn spelling(&self, reference: usize) -> &str {
        self.ast().references[reference].path.last().map_or("", |&name| &self.module[name])
    }

    #[inline(never)]
    fn global_operand(&mut self, reference: usize, template: &[ExprId]) -> Lowered<Operand> {
        let what = match self.entity(reference) {
            Some(Entity::Broken) => return Err(Reported),
            Some(Entity::Operand(Operand::Reference(_))) if self.body.is_module_scope => {
                "a variable, which only functions can use"
            }
            Some(Entity::Operand(operand)) if template.is_empty() => return Ok(operand),
            Some(Entity::Operand(_)) => "a value, which takes no template list",
            Some(Entity::Function { .. }) => "a function: a call needs parentheses",
            Some(Entity::Type(_)) => "a type, not a value",
            None if super::types::is_predeclared(self.spelling(reference)) => "a type, not a value",
            None => return Err(self.unknown(reference, "variable", &[])),
        };
        Err(self.fail(format!("`{}` is {what}", self.spelling(reference))))
    }

    /// Reports a name that means nothing here, with what it may have been meant to be.
    pub(super) fn unknown(&mut self, reference: usize, kind: &str, predeclared: &[&str]) -> Reported {
        let name = self.spelling(reference);
        let error =
            Diagnostic::error(self.ast().references[reference].span, format!("cannot find the {kind} `{name}`"));
        let advice = match name {
            "float" | "int" | "uint" => Some("WGSL has `f32`, `i32` and `u32`"),
            "mod" | "fmod" => Some("WGSL has `%`, which keeps the sign of its left side"),
            "dFdx" | "dFdy" => Some("WGSL calls them `dpdx` and `dpdy`"),
            "texture" | "texture2D" => Some("WGSL has `textureSample(texture, sampler, coordinate)`"),
            "inversesqrt" => Some("WGSL calls it `inverseSqrt`"),
            "lerp" => Some("WGSL calls it `mix`"),
            _ if name.starts_with("bufferView") || matches!(name, "buffer" | "bufferLength" | "bufferArrayView") => {
                return self.unsupported("the language extension `buffer_view`");
            }
            _ => None,
        };
        let declared = self.ast().declarations.iter().filter_map(|declaration| Some(declaration.name?.symbol));
        let known =
            declared.chain(self.body.locals.iter().filter_map(|local| local.name)).map(|name| &self.module[name]);
        let error = match advice {
            Some(advice) => error.with_note(advice),
            None => error.with_suggestion(name, known.chain(predeclared.iter().copied())),
        };
        self.report(error)
    }

    /// A member or an index reaches through a pointer.
    fn through_pointer(&self, operand: Operand) -> Operand {
        match operand {
            Operand::Value(pointer) if self.type_of(pointer).space().is_some() => Operand::Reference(pointer),
            other => other,
        }
    }

    #[inline(never)]
    fn index(&mut self, base: ExprId, index: ExprId) -> Lowered<Operand> {
        let base = self.expression(base).map(|base| self.through_pointer(base));
        let (position, base) = (self.loaded(index), base?);
        let (position, ty) = (position?, self.shape(&base));
        let is_indexable = matches!(ty, Type::Vector(..) | Type::Matrix(..) | Type::Array(_));
        self.ensure(is_indexable, |this| format!("a `{}` cannot be indexed", this.describe(&base)))?;
        let position = self.at(self.ast()[index].span, |this| this.position_within(&position, ty))?;
        let constant = self.known(position).and_then(|known| self.module.as_index(known));
        match (base, constant) {
            (Operand::Reference(pointer), _) => {
                self.apply(Op::Access, Type::Void, &[pointer, position]).map(Operand::Reference)
            }
            (Operand::Lanes { pointer, lanes, .. }, Some(at)) => {
                Ok(Operand::Reference(self.access(pointer, lanes[at].into())))
            }
            (base, _) => self.part(base, position),
        }
    }

    fn position_within(&mut self, position: &Operand, whole: Type) -> Lowered<Value> {
        let is_integer = matches!(self.shape(position), Type::I32 | Type::U32);
        self.ensure(is_integer, |this| format!("an index must be an integer, not `{}`", this.describe(position)))?;
        let position = self.concrete(position)?;
        if let Some(number) = self.known(position).and_then(|known| self.module.as_number(known)) {
            let count = self.module.types.part_count(whole).map_or(f64::INFINITY, |count| count as f64);
            self.ensure((0.0..count).contains(&number), |this| {
                format!("the index {number} is outside `{}`", this.module.type_name(whole))
            })?;
        }
        Ok(position)
    }

    fn part(&mut self, base: Operand, position: Value) -> Lowered<Operand> {
        if matches!(base, Operand::Abstract(_))
            && let Some(part) = self.abstract_op(Op::Extract, Type::Void, &[base.clone(), Operand::Value(position)])?
        {
            return Ok(part);
        }
        let whole = self.concrete(&base)?;
        self.apply(Op::Extract, Type::Void, &[whole, position]).map(Operand::Value)
    }

    #[inline(never)]
    fn member(&mut self, base: Operand, name: Name) -> Lowered<Operand> {
        let base = self.through_pointer(base);
        let (ty, text) = (self.shape(&base), &self.module[name.symbol]);
        match (&base, ty) {
            (Operand::Pair(pair, inner), _)
                if let Some(index) = pair.members().iter().position(|&member| member == text) =>
            {
                self.part_of_pair(*pair, inner, index)
            }
            (_, Type::Struct(id))
                if let Some(index) =
                    self.module.types[id].members.iter().position(|member| member.name == name.symbol) =>
            {
                let index = self.module.index(index);
                match base {
                    Operand::Reference(pointer) => {
                        self.apply(Op::Access, Type::Void, &[pointer, index]).map(Operand::Reference)
                    }
                    _ => self.part(base, index),
                }
            }
            (_, Type::Vector(_, width)) if let Some((lanes, is_rgba)) = swizzle(text, width) => {
                self.lanes(base, &lanes, is_rgba)
            }
            _ => {
                let error = Diagnostic::error(name.span, format!("`{}` has no member `{text}`", self.describe(&base)));
                let members = if let Type::Struct(id) = ty { &self.module.types[id].members[..] } else { &[] };
                let error = error.with_suggestion(text, members.iter().map(|member| &self.module[member.name]));
                Err(self.report(error))
            }
        }
    }

    fn lanes(&mut self, base: Operand, lanes: &[u8], is_rgba: bool) -> Lowered<Operand> {
        let selected = match (base, lanes) {
            (Operand::Lanes { pointer, lanes: outer, .. }, _) => {
                let lanes: SmallVec<[u8; 4]> = lanes.iter().map(|&lane| outer[usize::from(lane)]).collect();
                return self.lanes(Operand::Reference(pointer), &lanes, is_rgba);
            }
            (Operand::Reference(pointer), &[lane]) => Operand::Reference(self.access(pointer, lane.into())),
            (Operand::Reference(pointer), _) => return Ok(Operand::Lanes { pointer, lanes: lanes.into(), is_rgba }),
            (base, &[lane]) => {
                let position = self.module.index(lane.into());
                self.part(base, position)?
            }
            (base, _) => self.operation(Op::Swizzle(Swizzle::new(lanes)), Type::Void, &[base], "swizzle")?,
        };
        if let (Operand::Reference(Value::Inst(id)) | Operand::Value(Value::Inst(id)), true) = (&selected, is_rgba) {
            self.body.function[*id].notation_mut().is_rgba = true;
        }
        Ok(selected)
    }
}

/// The lanes that some letters name, and whether those are colours.
fn swizzle(letters: &str, width: u8) -> Option<(SmallVec<[u8; 4]>, bool)> {
    let within = |set: &str| {
        letters
            .chars()
            .map(|letter| set.find(letter).map(|lane| lane as u8).filter(|&lane| lane < width))
            .collect::<Option<SmallVec<_>>>()
    };
    let found = within("xyzw").map(|lanes| (lanes, false)).or_else(|| Some((within("rgba")?, true)));
    found.filter(|(lanes, _)| lanes.len() <= 4)
}

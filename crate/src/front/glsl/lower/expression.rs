//! Names, literals, fields and indices, and the order in which operands are read.

use smallvec::SmallVec;

use super::operand::{Argument, Arguments, Operand};
use super::scope::Entity;
use super::usage::root_name;
use super::{Context, Lowered, Reported};
use crate::front::glsl::dialect::Since;
use crate::front::glsl::syntax::ast::{ExprId, ExprKind, Name};
use crate::front::glsl::syntax::literal::Literal;
use crate::front::glsl::syntax::stream::Extent;
use crate::ir::{Build, Length, Scalar, Space, Type, Value};
use crate::ops::Op;

impl Context<'_> {
    pub(super) fn expression(&mut self, id: ExprId) -> Lowered<Operand> {
        let extent = self.ast[id].extent;
        let mark = self.last_inst();
        let outer = std::mem::replace(&mut self.here, extent);
        let mut operand = self.expression_kind(id);
        if self.stream.starts_in_macro(extent) {
            operand = operand.map(|operand| self.name_after_macro(operand, mark));
        }
        self.here = outer;
        operand
    }

    fn expression_kind(&mut self, id: ExprId) -> Lowered<Operand> {
        let value = match &self.ast[id].kind {
            ExprKind::Name(name) => return self.variable(*name),
            ExprKind::Parens(inner) => return self.expression(*inner),
            ExprKind::Index(base, index) => return self.element(*base, *index),
            ExprKind::Field(base, name) => return self.field(*base, *name),
            ExprKind::Call { callee, sizes, args } => return self.call(*callee, sizes, args),
            ExprKind::Literal(literal) => Ok(self.literal(*literal)),
            ExprKind::Unary(op, operand) => self.unary(*op, *operand),
            ExprKind::Binary(..) => self.binary_chain(id),
            ExprKind::Step { op, target, postfix } => self.step_value(*op, *target, *postfix),
            ExprKind::Assign { op, target, value } => {
                self.assign(*op, *target, *value).and_then(|(target, value)| self.written_value(&target, value))
            }
            ExprKind::Conditional { condition, accept, reject } => self.conditional(*condition, [*accept, *reject]),
            ExprKind::Sequence(parts) => self.sequence(parts),
            ExprKind::Length(base) => self.length(*base),
            ExprKind::List(_) => unreachable!("braces are parsed only as initialisers"),
        };
        value.map(Operand::Value)
    }

    /// Lowers an expression whose value nothing reads, and gives its type.
    pub(super) fn effects(&mut self, id: ExprId) -> Lowered<Type> {
        self.at(self.ast[id].extent, |this| match &this.ast[id].kind {
            ExprKind::Parens(inner) => this.effects(*inner),
            ExprKind::Assign { op, target, value } => this.assign(*op, *target, *value).map(|(target, _)| target.ty),
            ExprKind::Step { op, target, .. } => {
                this.target(*target).and_then(|target| this.step(*op, &target).map(|_| target.ty))
            }
            ExprKind::Conditional { condition, accept, reject } => {
                this.conditional_effects(*condition, [*accept, *reject])
            }
            ExprKind::Sequence(parts) => this.effects_of_all(parts),
            _ => this.operand(id).map(|operand| operand.ty),
        })
    }

    /// Goes on after an error, so that each part's are reported.
    fn effects_of_all(&mut self, parts: &[ExprId]) -> Lowered<Type> {
        let (mut last, mut previous) = (Ok(Type::Void), None);
        for &part in parts {
            self.comments_between(previous.replace(self.ast[part].extent), self.ast[part].extent);
            last = last.and(self.effects(part));
        }
        last
    }

    /// An expression that has not been read yet.
    pub(super) fn operand(&mut self, id: ExprId) -> Lowered<Argument> {
        let operand = self.expression(id)?;
        Ok(self.argument(operand, self.ast[id].extent))
    }

    pub(super) fn value(&mut self, id: ExprId) -> Lowered<Value> {
        let arg = self.operand(id)?;
        self.read_as(&arg, None)
    }

    /// A value, or the instruction of a `void` call.
    pub(super) fn value_or_void(&mut self, id: ExprId) -> Lowered<Value> {
        match self.operand(id)? {
            Argument { operand: Operand::Value(nothing), ty: Type::Void, .. } => Ok(nothing),
            arg => self.read_as(&arg, None),
        }
    }

    pub(super) fn value_as(&mut self, id: ExprId, ty: Type) -> Lowered<Value> {
        let arg = self.operand(id)?;
        self.coerce(&arg, ty)
    }

    /// Lowers the arguments of a call. Those that it may write stay places.
    pub(super) fn arguments(&mut self, callee: Name, ids: &[ExprId]) -> Lowered<Arguments> {
        let is_own = self.scopes.get(callee.symbol).is_some_and(|it| matches!(it.entity, Entity::Functions(_)));
        let mut args = Ok(Arguments::with_capacity(ids.len()));
        for (position, &id) in ids.iter().enumerate() {
            let arg = self.operand(id).and_then(|arg| match self.usage.may_write(callee, position, self.words) {
                true => Ok(arg),
                false if is_own => self.read_early(arg, id),
                false => self.read_operand(arg, id),
            });
            args = args.and_then(|mut args| arg.map(|arg| args.push(arg)).map(|()| args));
        }
        args
    }

    /// For an operator, a constructor or a built-in function. glslang, which compiles the dialects that no browser
    /// takes, reads their operands from left to right.
    pub(super) fn read_operand(&mut self, arg: Argument, id: ExprId) -> Lowered<Argument> {
        let is_for_glslang = self.version.vulkan || (self.version.exact && !self.version.es);
        if is_for_glslang && matches!(arg.operand, Operand::Place(_)) && self.module().types.is_constructible(arg.ty) {
            return Ok(Argument { operand: Operand::Value(self.read_as(&arg, None)?), ..arg });
        }
        self.read_early(arg, id)
    }

    /// Reads a variable where it is written, unless the rest of the current expression may change it. GLSL leaves
    /// `a + (a = 5.0)` open; browsers read `a` last, and size-golfed shaders rely on it.
    pub(super) fn read_early(&mut self, arg: Argument, id: ExprId) -> Lowered<Argument> {
        let Operand::Place(place) = arg.operand else { return Ok(arg) };
        let rest = Extent { first: arg.extent.last + 1, last: self.here.last };
        let is_global = self.type_of(place.pointer).space() != Some(Space::Function);
        let may_change = place.fixed.is_none()
            && root_name(self.ast, id).is_some_and(|Name { symbol, .. }| {
                self.usage.writes.any_within(symbol, rest)
                    || (is_global
                        && self.usage.calls_within(rest)
                        && self.usage.writes.any_outside(symbol, self.body.extent))
            });
        if may_change || !self.module().types.is_constructible(arg.ty) {
            return Ok(arg);
        }
        Ok(Argument { operand: Operand::Value(self.read_as(&arg, None)?), ..arg })
    }

    fn literal(&mut self, literal: Literal) -> Value {
        let (ty, number) = match literal {
            Literal::Bool(value) => (Type::BOOL, value.into()),
            Literal::Int(value) => (Type::I32, value.into()),
            Literal::Float(value) => (Type::F32, value.into()),
            Literal::Uint(value) => {
                self.require(Since::MODERN, "unsigned integers");
                (Type::U32, value.into())
            }
            Literal::Double(value) => {
                self.require(Since(Since::NEVER, 400), "doubles");
                (Type::Scalar(Scalar::F64), value)
            }
        };
        self.note_digits();
        self.tables().number(ty, number)
    }

    fn variable(&mut self, name: Name) -> Lowered<Operand> {
        let what = match self.scopes.get(name.symbol).map(|binding| &binding.entity) {
            Some(Entity::Variable(operand)) => return Ok(operand.clone()),
            Some(&Entity::Member(block, index)) => return Ok(self.member(&Operand::Place(block), index)),
            Some(Entity::Broken) => return Err(Reported),
            Some(Entity::Functions(_)) => "a function",
            Some(Entity::Struct(_)) => "a type",
            None if self.is_type_keyword(self.text(name)) => "a type",
            None => return self.predefined_variable(name),
        };
        Err(self.fail(format!("`{}` is {what}, not a value", self.text(name))))
    }

    fn sequence(&mut self, parts: &[ExprId]) -> Lowered<Value> {
        let (last, effects) = parts.split_last().ok_or(Reported)?;
        self.effects_of_all(effects).and(self.value_or_void(*last))
    }

    fn element(&mut self, base: ExprId, index: ExprId) -> Lowered<Operand> {
        let (base, position) = (self.operand(base), self.value(index));
        self.checked_element(&base?, position?, self.ast[index].extent)
    }

    fn checked_element(&mut self, base: &Argument, index: Value, extent: Extent) -> Lowered<Operand> {
        if !matches!(base.ty, Type::Vector(..) | Type::Matrix(..) | Type::Array(_)) {
            return Err(self.fail_at(base.extent, format!("a `{}` cannot be indexed", self.type_name(base.ty))));
        }
        if !matches!(self.type_of(index), Type::I32 | Type::U32) {
            let found = self.type_name(self.type_of(index));
            return Err(self.fail_at(extent, format!("an index must be `int` or `uint`, not `{found}`")));
        }
        let count = self.module().types.part_count(base.ty).map_or(f64::INFINITY, |count| count as f64);
        match self.known_number(index) {
            Some(at) if !(0.0..count).contains(&at) => {
                Err(self.fail_at(extent, format!("the index {at} is out of range for `{}`", self.type_name(base.ty))))
            }
            _ => Ok(self.part(&base.operand, index)),
        }
    }

    fn field(&mut self, base: ExprId, name: Name) -> Lowered<Operand> {
        let base = self.operand(base)?;
        self.field_of(&base, name)
    }

    fn field_of(&mut self, base: &Argument, name: Name) -> Lowered<Operand> {
        let text = self.text(name);
        let mut members = Vec::new();
        match base.ty {
            Type::Vector(_, width) => {
                let lanes = self.swizzle_lanes(name, base.ty, width)?;
                let mut components = self.lanes(&base.operand, &lanes);
                if text.starts_with(['r', 'g', 'b', 'a']) {
                    self.note_rgba(&mut components);
                }
                return Ok(components);
            }
            Type::Scalar(scalar) if text.bytes().all(|letter| b"xrs".contains(&letter)) => {
                self.require(Since(Since::NEVER, 420), "swizzles of scalars");
                let width = self.swizzle_lanes(name, base.ty, 1)?.len() as u8;
                if width == 1 {
                    return Ok(base.operand.clone());
                }
                let value = self.read_as(base, None)?;
                return Ok(Operand::Value(self.spell(Op::Splat, Type::Vector(scalar, width), &[value])));
            }
            Type::Struct(id) => {
                let module = self.module();
                let names = module.types[id].members.iter().map(|member| &module[member.name]);
                if let Some(index) = names.clone().position(|member| member == text) {
                    return Ok(self.member(&base.operand, index));
                }
                members.extend(names);
            }
            _ => {}
        }
        let error = self.stream.error(name.extent(), format!("`{}` has no field `{text}`", self.type_name(base.ty)));
        Err(self.report(error.with_suggestion(text, members)))
    }

    fn swizzle_lanes(&mut self, name: Name, ty: Type, width: u8) -> Lowered<SmallVec<[u8; 4]>> {
        let text = self.text(name);
        let in_set = |set: &[u8; 4]| {
            let lane = |letter| set.iter().position(|&known| known == letter).map(|lane| lane as u8);
            text.bytes().map(lane).collect::<Option<SmallVec<[u8; 4]>>>()
        };
        let why = match [b"xyzw", b"rgba", b"stpq"].into_iter().find_map(in_set) {
            None => "a swizzle takes all its letters from one of `xyzw`, `rgba` and `stpq`".to_owned(),
            Some(lanes) if lanes.len() > 4 => "a swizzle has at most four letters".to_owned(),
            Some(lanes) if lanes.iter().any(|&lane| lane >= width) => format!("it has only {width} components"),
            Some(lanes) => return Ok(lanes),
        };
        let error = self.stream.error(name.extent(), format!("`{}` has no `.{text}`", self.type_name(ty)));
        Err(self.report(error.with_note(why)))
    }

    fn length(&mut self, base: ExprId) -> Lowered<Value> {
        self.require(Since(300, 120), "`.length()`");
        let base = self.operand(base)?;
        let types = &self.module().types;
        match (base.ty, &base.operand, types.part_count(base.ty)) {
            (Type::Array(_) | Type::Vector(..) | Type::Matrix(..), _, Some(count)) => Ok(self.tables().index(count)),
            (Type::Array(id), Operand::Place(place), None) => {
                let count = match types[id].length {
                    Length::Override(size) => size.into(),
                    _ => self.op(Op::ArrayLength, &[place.pointer]),
                };
                Ok(self.cast(count, Scalar::I32))
            }
            _ => Err(self.fail(format!("`{}` has no `.length()`", self.type_name(base.ty)))),
        }
    }
}

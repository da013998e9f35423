//! Expressions.

use naga::{BinaryOperator, Expression, Handle, Literal, MathFunction, UnaryOperator};
use smallvec::SmallVec;

use super::body::Importer;
use super::{Result, types};
use crate::diagnostic::Diagnostic;
use crate::ir::{Bits, Build, GlobalKind, MAX_LANES, Scalar, Type, Value};
use crate::ops::{Op, Swizzle};

pub(crate) type Values = SmallVec<[Value; 4]>;

impl Importer<'_, '_> {
    /// Evaluates an expression at its `Emit`, which is when a load has to happen.
    pub(super) fn emit(&mut self, handle: Handle<Expression>) -> Result<()> {
        if self.is_implicit(handle) {
            return Ok(());
        }
        // A copy of a constant has the span of its declaration, and says nothing of where we are.
        let is_runtime = !matches!(self.expressions[handle], Expression::Compose { .. } | Expression::Splat { .. });
        let bytes =
            self.bytes(self.expressions.get_span(handle)).filter(|_| is_runtime || self.let_name(handle).is_some());
        let is_here = |bytes: &std::ops::Range<usize>| {
            self.items.text().is_some_and(|text| self.builder.function.span.contains(text.file.span(bytes.clone())))
        };
        let bytes = bytes.filter(is_here).unwrap_or_default();
        self.catch_up(bytes.start)?;
        self.evaluate(handle)?;
        if self.let_name(handle).is_some() {
            self.comments_before(bytes.end);
        }
        Ok(())
    }

    pub(super) fn value(&mut self, handle: Handle<Expression>) -> Result<Value> {
        let value = match self.values.get(&handle) {
            // A `let` of a constant has no `Emit`. It goes before its first use, and again where that is out of scope.
            Some(&Value::Inst(id))
                if self.expressions[handle].needs_pre_emit() && self.closed[self.builder.function.region_of(id)] =>
            {
                self.evaluate(handle)?
            }
            Some(&known) => self.carried(known)?,
            None => self.evaluate(handle)?,
        };
        self.place_load(value);
        match self.expressions[handle] {
            Expression::AtomicResult { comparison: true, ty } => {
                let parts = [self.part_of_pair(handle, 0)?, self.part_of_pair(handle, 1)?];
                self.typed_op(Op::Construct, self.ty(ty)?, &parts)
            }
            _ => Ok(value),
        }
    }

    pub(super) fn values_of(&mut self, handles: impl IntoIterator<Item = Handle<Expression>>) -> Result<Values> {
        handles.into_iter().map(|handle| self.value(handle)).collect()
    }

    /// Records the result of a statement.
    pub(super) fn define(&mut self, handle: Handle<Expression>, value: Value) {
        let value = self.with_let_name(handle, value);
        self.values.insert(handle, value);
    }

    fn evaluate(&mut self, handle: Handle<Expression>) -> Result<Value> {
        let outer = self.builder.span;
        let span = self.items.span(self.expressions.get_span(handle));
        let is_load = matches!(self.expressions[handle], Expression::Load { .. });
        self.builder.span = if is_load { span } else { span.or(outer) };
        let mut value = self.translate(handle)?;
        if let Value::Const(_) = value {
            value = self.as_written(handle, value);
        }
        value = self.with_let_name(handle, value);
        if !self.is_implicit(handle) && !matches!(self.expressions[handle], Expression::LocalVariable(_)) {
            self.values.insert(handle, value);
        }
        self.builder.span = outer;
        Ok(value)
    }

    /// Whether naga made the expression up, or it is a pair whose parts the IR computes one by one.
    fn is_implicit(&self, handle: Handle<Expression>) -> bool {
        self.made_up.contains(&handle)
            || matches!(
                self.expressions[handle],
                Expression::Math { fun: MathFunction::Modf | MathFunction::Frexp, .. }
            )
    }

    /// The scalar that WGSL wrote beside a vector.
    fn splatted_operand(&self, handle: Handle<Expression>) -> Option<Handle<Expression>> {
        let Expression::Splat { value, .. } = self.expressions[handle] else { return None };
        self.made_up.contains(&handle).then_some(value)
    }

    /// The left side of a WGSL `||`, which naga negates.
    pub(super) fn negated_for_or(&self, handle: Handle<Expression>) -> Option<Handle<Expression>> {
        let Expression::Unary { expr, .. } = self.expressions[handle] else { return None };
        self.made_up.contains(&handle).then_some(expr)
    }

    /// Finds the splats and negations that naga added to WGSL. Each shares its span with its neighbour.
    pub(super) fn find_made_up(&mut self) {
        let expressions = self.expressions;
        let same_span = |a, b| expressions.get_span(a) == expressions.get_span(b);
        let is_splat =
            |handle| matches!(expressions[handle], Expression::Splat { value, .. } if same_span(handle, value));
        let mut previous = None;
        for (handle, expression) in expressions.iter() {
            let found = match *expression {
                Expression::Binary { op, left, right }
                    if op != BinaryOperator::Multiply && is_splat(left) != is_splat(right) =>
                {
                    Some(if is_splat(left) { left } else { right })
                }
                Expression::Literal(Literal::Bool(true)) => previous.filter(|&previous| {
                    matches!(expressions[previous], Expression::Unary { .. }) && same_span(previous, handle)
                }),
                _ => None,
            };
            self.made_up.extend(found.filter(|&found| self.let_name(found).is_none()));
            previous = Some(handle);
        }
    }

    fn let_name(&self, handle: Handle<Expression>) -> Option<&str> {
        let name = self.source?.named_expressions.get(&handle).filter(|&name| name != "phony")?;
        let is_alias = matches!(
            self.expressions[handle],
            Expression::FunctionArgument(_) | Expression::LocalVariable(_) | Expression::GlobalVariable(_)
        );
        (!is_alias).then_some(name)
    }

    fn with_let_name(&mut self, handle: Handle<Expression>, value: Value) -> Value {
        let Some(name) = self.let_name(handle).map(str::to_owned) else { return value };
        let is_unnamed = |id: &crate::ir::InstId| self.builder.function[*id].name.is_none();
        let id = value
            .inst()
            .filter(is_unnamed)
            .unwrap_or_else(|| self.builder.emit(Op::Let, self.builder.type_of(value), &[value]));
        self.builder.function[id].name = Some(self.builder.module.symbol(&name));
        id.into()
    }

    /// naga gives the load of a whole variable no span, so it is looked for in the expression that first uses it.
    fn place_load(&mut self, value: Value) {
        let (function, user) = (&mut self.builder.function, self.builder.span);
        let (Some(text), Some(id)) = (self.items.text(), value.inst().filter(|&id| function[id].span.is_none())) else {
            return;
        };
        let name = function[id].name.or_else(|| function[function[id].args.first()?.inst()?].name);
        function[id].span = name.and_then(|name| text.find_name(&self.builder.module[name], user)).unwrap_or(user);
    }

    /// A constant under the name that the source used for it. Arithmetic that naga folded gets a remark.
    fn as_written(&mut self, handle: Handle<Expression>, value: Value) -> Value {
        let written = self.items.text().zip(self.bytes(self.expressions.get_span(handle)));
        let (Value::Const(constant), Some((text, bytes))) = (value, written.filter(|_| self.keeps_names)) else {
            return value;
        };
        let span = text.file.span(bytes.clone());
        if let Some(name) = text.constant_at(bytes.clone()).filter(|_| !self.is_lane_of_constant(handle)) {
            return self.items.named_constant(self.builder.module, name, constant, span).into();
        }
        if self.items.trace && text.computes(bytes) && self.items.folds.insert(span) {
            let scalar =
                self.builder.module.as_number(value).filter(|_| matches!(self.builder.type_of(value), Type::Scalar(_)));
            let result = match (self.builder.type_of(value), scalar) {
                (Type::F32, Some(number)) => format!("{:?}", number as f32),
                (Type::BOOL, Some(number)) => (number != 0.0).to_string(),
                (_, Some(number)) => number.to_string(),
                (_, None) => "a constant".to_owned(),
            };
            self.items.notes.push(Diagnostic::remark(span, format!("folded to {result} while the source was read")));
        }
        value
    }

    /// The parts of a converted composite carry the span of the whole.
    fn is_lane_of_constant(&self, handle: Handle<Expression>) -> bool {
        self.whole == Some(self.expressions.get_span(handle))
    }

    fn translate(&mut self, handle: Handle<Expression>) -> Result<Value> {
        Ok(match self.expressions[handle] {
            Expression::Literal(literal) => self.literal(literal)?,
            Expression::Constant(constant) => self.constant_item(constant)?,
            Expression::Override(item) => self.items.overrides[item.index()].into(),
            Expression::ZeroValue(ty) => self.zero(self.ty(ty)?)?,
            Expression::Compose { ty, ref components } => {
                let outer = self.whole.replace(self.expressions.get_span(handle));
                let mut parts = self.values_of(components.iter().copied())?;
                self.whole = outer;
                // The SPIR-V that naga writes has vectors whose lanes differ from them in sign.
                if let Some(scalar) = self.ty(ty)?.scalar().filter(|it| it.is_integer() && self.items.text().is_none())
                {
                    parts = parts.iter().map(|&part| self.convert(part, scalar)).collect::<Result<_>>()?;
                }
                self.construct(self.ty(ty)?, &parts)?
            }
            Expression::Splat { size, value } => {
                let outer = self.whole.replace(self.expressions.get_span(handle));
                let lane = self.value(value)?;
                self.whole = outer;
                let ty = Type::Vector(self.scalar_of(lane)?, size as u8);
                match lane {
                    Value::Const(_) => self.construct(ty, &[lane; 4][..size as usize])?,
                    _ => self.typed_op(Op::Splat, ty, &[lane])?,
                }
            }
            Expression::AccessIndex { base, index } if self.is_pair(base) => self.part_of_pair(base, index)?,
            Expression::AccessIndex { base, index } => {
                let args = [self.value(base)?, self.builder.module.index(index as usize)];
                self.part(&args)?
            }
            Expression::Access { base, index } => {
                let args = self.values_of([base, index])?;
                self.part(&args)?
            }
            Expression::Swizzle { size, vector, pattern } => {
                let vector = self.value(vector)?;
                self.op(Op::Swizzle(Swizzle::new(&pattern.map(|lane| lane as u8)[..size as usize])), &[vector])?
            }
            Expression::FunctionArgument(position) => self.builder.function.params()[position as usize].into(),
            Expression::GlobalVariable(global) => self.items.globals[global.index()].into(),
            Expression::LocalVariable(local) => match self.locals[local.index()] {
                Some(known) => self.carried(known)?,
                None => self.declare(local, None)?,
            },
            Expression::Load { pointer } => self.load(pointer)?,
            Expression::Unary { op, expr } => {
                let op = match op {
                    UnaryOperator::Negate => Op::Neg,
                    UnaryOperator::LogicalNot => Op::Not,
                    UnaryOperator::BitwiseNot => Op::Complement,
                };
                self.apply(op, [expr])?
            }
            Expression::Binary { op, left, right } => self.binary(op, left, right)?,
            Expression::Select { condition, accept, reject } => {
                let args = self.values_of([condition, accept, reject])?;
                self.select(args[0], args[1], args[2])?
            }
            Expression::As { expr, target } => {
                let value = self.value(expr)?;
                self.convert(value, types::scalar(target).map_err(|message| self.error(message))?)?
            }
            Expression::Bitcast { expr, ty } => {
                let (value, ty) = (self.value(expr)?, self.ty(ty)?);
                if self.builder.type_of(value) == ty { value } else { self.typed_op(Op::Bitcast, ty, &[value])? }
            }
            Expression::ArrayLength(pointer) => self.apply(Op::ArrayLength, [pointer])?,
            _ => self.builtin_expression(handle)?,
        })
    }

    pub(super) fn apply(&mut self, op: Op, operands: impl IntoIterator<Item = Handle<Expression>>) -> Result<Value> {
        let args = self.values_of(operands)?;
        self.op(op, &args)
    }

    fn literal(&mut self, literal: Literal) -> Result<Value> {
        let scalar = types::scalar(literal.scalar()).map_err(|message| self.error(message))?;
        let bits: Bits = match literal {
            Literal::F64(number) => number.to_bits(),
            Literal::F32(number) => number.to_bits().into(),
            Literal::F16(number) => number.to_bits().into(),
            Literal::U32(number) => number.into(),
            Literal::I32(number) => (number as u32).into(),
            Literal::Bool(truth) => truth.into(),
            Literal::AbstractInt(number) => scalar.encode(number as f64),
            Literal::AbstractFloat(number) => scalar.encode(number),
            _ => return Err(self.error("WebGPU has only 32-bit integers")),
        };
        Ok(self.builder.module.constant(Type::Scalar(scalar), &[bits]))
    }

    fn constant_item(&self, handle: Handle<naga::Constant>) -> Result<Value> {
        let value = self.items.constants.get(handle.index()).copied();
        match value.ok_or_else(|| self.error("a constant is used before it is defined"))? {
            Value::Global(id) if !self.keeps_names => match self.builder.module.globals[id].kind {
                GlobalKind::Constant(constant) => Ok(Value::Const(constant)),
                _ => Ok(id.into()),
            },
            value => Ok(value),
        }
    }

    pub(super) fn zero(&mut self, ty: Type) -> Result<Value> {
        let types = &self.builder.module.types;
        if !types.is_constructible(ty) || types.lanes(ty) > MAX_LANES {
            return Err(self.error(format!("a value needs a fixed size of at most {MAX_LANES} scalars")));
        }
        Ok(self.builder.module.zero(ty))
    }

    /// A composite of literals is a literal.
    pub(super) fn construct(&mut self, ty: Type, parts: &[Value]) -> Result<Value> {
        let module = &mut *self.builder.module;
        if !parts.iter().all(|part| matches!(part, Value::Const(_))) || module.types.lanes(ty) > MAX_LANES {
            return self.typed_op(Op::Construct, ty, parts);
        }
        let checked = crate::ops::result_type(module, &self.builder.function, Op::Construct, ty, parts);
        let constants = parts.iter().filter_map(|&part| module.as_constant(part));
        let lanes: Vec<Bits> = constants.flat_map(|constant| constant.lanes.iter().copied()).collect();
        checked.map(|ty| module.constant(ty, &lanes)).map_err(|message| self.error(message))
    }

    fn part(&mut self, args: &[Value]) -> Result<Value> {
        self.op(if self.builder.type_of(args[0]).space().is_some() { Op::Access } else { Op::Extract }, args)
    }

    fn load(&mut self, pointer: Handle<Expression>) -> Result<Value> {
        let pointer = self.value(pointer)?;
        match self.builder.type_of(pointer).pointee() {
            None => Ok(pointer),
            Some(Type::Atomic(_)) => self.op(Op::AtomicLoad, &[pointer]),
            Some(_) => self.op(Op::Load, &[pointer]),
        }
    }

    pub(super) fn scalar_of(&self, value: Value) -> Result<Scalar> {
        self.builder.type_of(value).scalar().ok_or_else(|| self.error("expected a number"))
    }

    pub(super) fn convert(&mut self, value: Value, scalar: Scalar) -> Result<Value> {
        let (from, to) = (self.scalar_of(value)?, self.builder.type_of(value).with_scalar(scalar));
        match (value, self.builder.module.as_constant(value)) {
            _ if from == scalar => Ok(value),
            (Value::Const(_), Some(constant)) if from.is_integer() && scalar.is_integer() => {
                let lanes = constant.lanes.clone();
                Ok(self.builder.module.constant(to, &lanes))
            }
            _ => self.typed_op(Op::Convert, to, &[value]),
        }
    }

    fn binary(&mut self, op: BinaryOperator, left: Handle<Expression>, right: Handle<Expression>) -> Result<Value> {
        let args = self.values_of([left, right].map(|operand| self.splatted_operand(operand).unwrap_or(operand)))?;
        let op = match op {
            BinaryOperator::Multiply => match (self.builder.type_of(args[0]), self.builder.type_of(args[1])) {
                (Type::Matrix(..), Type::Matrix(..) | Type::Vector(..)) | (Type::Vector(..), Type::Matrix(..)) => {
                    Op::MatMul
                }
                _ => Op::Mul,
            },
            BinaryOperator::Add => Op::Add,
            BinaryOperator::Subtract => Op::Sub,
            BinaryOperator::Divide => Op::Div,
            BinaryOperator::Modulo => Op::Rem,
            BinaryOperator::Equal => Op::Eq,
            BinaryOperator::NotEqual => Op::Ne,
            BinaryOperator::Less => Op::Lt,
            BinaryOperator::LessEqual => Op::Le,
            BinaryOperator::Greater => Op::Gt,
            BinaryOperator::GreaterEqual => Op::Ge,
            BinaryOperator::And | BinaryOperator::LogicalAnd => Op::And,
            BinaryOperator::InclusiveOr | BinaryOperator::LogicalOr => Op::Or,
            BinaryOperator::ExclusiveOr => Op::Xor,
            BinaryOperator::ShiftLeft => Op::Shl,
            BinaryOperator::ShiftRight => Op::Shr,
        };
        self.op(op, &args)
    }

    /// SPIR-V can also choose between matrices, arrays and structs.
    fn select(&mut self, condition: Value, accept: Value, reject: Value) -> Result<Value> {
        let ty = self.builder.type_of(accept);
        if ty.width().is_some() {
            return self.op(Op::Select, &[condition, accept, reject]);
        }
        let (outer, (id, regions)) = (self.builder.region, self.builder.control(Op::If, &[condition]));
        for (region, value) in regions.into_iter().zip([accept, reject]) {
            self.builder.region = region;
            self.builder.terminate(Op::Yield, &[value]);
        }
        self.builder.region = outer;
        Ok(self.builder.function.add_result(id, ty, self.builder.span).into())
    }
}

//! Unary and binary operators.

use super::operand::{Argument, Operand, Values};
use super::{Context, Lowered, Reported};
use crate::front::glsl::dialect::Since;
use crate::front::glsl::syntax::ast::{BinaryOp, ExprId, ExprKind, UnaryOp};
use crate::ir::{Build, Scalar, Type, Value};
use crate::ops::Op;

/// Arrays with more elements than this are compared in a loop.
const MAX_UNROLLED_COMPARISON: usize = 16;

impl Context<'_> {
    pub(super) fn unary(&mut self, op: UnaryOp, operand: ExprId) -> Lowered<Value> {
        let value = self.value(operand)?;
        self.apply_unary(op, value)
    }

    fn apply_unary(&mut self, op: UnaryOp, value: Value) -> Lowered<Value> {
        let ty = self.type_of(value);
        Ok(match (op, ty, ty.scalar()) {
            (UnaryOp::Not, Type::BOOL, _) => self.op(Op::Not, &[value]),
            (UnaryOp::Complement, _, Some(Scalar::I32 | Scalar::U32)) => {
                self.require(Since::MODERN, "the operator `~`");
                self.op(Op::Complement, &[value])
            }
            (UnaryOp::Not | UnaryOp::Complement, ..) | (_, _, None | Some(Scalar::Bool)) => {
                let error = self.error(format!("`{}` cannot be applied to `{}`", op.spelling(), self.type_name(ty)));
                let is_mask = op == UnaryOp::Not && ty.scalar() == Some(Scalar::Bool);
                return Err(self.report(if is_mask {
                    error.with_note("`not(…)` negates each component")
                } else {
                    error
                }));
            }
            (UnaryOp::Plus, ..) => value,
            (UnaryOp::Negate, Type::Matrix(scalar, ..), _) => {
                let minus_one = self.tables().number(Type::Scalar(scalar), -1.0);
                self.op(Op::Mul, &[value, minus_one])
            }
            (UnaryOp::Negate, _, Some(Scalar::U32)) => {
                let zero = self.tables().zero(Type::U32);
                self.spell(Op::Sub, ty, &[zero, value])
            }
            (UnaryOp::Negate, ..) => self.spell(Op::Neg, ty, &[value]),
        })
    }

    /// Walks down the left side in a loop, so that a sum of thousands of terms needs no stack.
    pub(super) fn binary_chain(&mut self, id: ExprId) -> Lowered<Value> {
        let (mut links, mut first) = (smallvec::SmallVec::<[ExprId; 8]>::new(), id);
        while let ExprKind::Binary(_, left, _) = self.ast[first].kind {
            links.push(first);
            first = left;
        }
        let mark = self.last_inst();
        let mut result = self.operand(first);
        for &link in links.iter().rev() {
            self.here = self.ast[link].extent;
            let mut operand = self.binary_link(link, result).map(Operand::Value);
            if link != id && self.stream.starts_in_macro(self.here) {
                operand = operand.map(|operand| self.name_after_macro(operand, mark));
            }
            result = operand.map(|operand| self.argument(operand, self.here));
        }
        self.read(&result?.operand)
    }

    fn binary_link(&mut self, link: ExprId, left: Lowered<Argument>) -> Lowered<Value> {
        let ExprKind::Binary(op, left_id, right) = self.ast[link].kind else { return Err(Reported) };
        if matches!(op, BinaryOp::And | BinaryOp::Or) {
            let left = left.and_then(|left| self.coerce(&left, Type::BOOL));
            return self.short_circuit(op, left, right);
        }
        let (left, right) = (left.and_then(|left| self.read_operand(left, left_id)), self.operand(right));
        self.binary(op, &left?, &right?)
    }

    pub(super) fn binary(&mut self, op: BinaryOp, left: &Argument, right: &Argument) -> Lowered<Value> {
        let Some([left_scalar, right_scalar]) = self.operand_scalars(op, left.ty, right.ty) else {
            return Err(self.operator_error(op, left, right));
        };
        let (a, b) = (self.read_as(left, left_scalar)?, self.read_as(right, right_scalar)?);
        let basic = match op {
            BinaryOp::Equal => return self.compare(Op::Eq, a, b),
            BinaryOp::NotEqual | BinaryOp::Xor => return self.compare(Op::Ne, a, b),
            BinaryOp::Less => Op::Lt,
            BinaryOp::Greater => Op::Gt,
            BinaryOp::LessEqual => Op::Le,
            BinaryOp::GreaterEqual => Op::Ge,
            BinaryOp::Add => Op::Add,
            BinaryOp::Sub => Op::Sub,
            BinaryOp::Mul if is_matrix_product(left.ty, right.ty) => Op::MatMul,
            BinaryOp::Mul => Op::Mul,
            BinaryOp::Div => Op::Div,
            BinaryOp::Rem => Op::Rem,
            BinaryOp::BitAnd | BinaryOp::And => Op::And,
            BinaryOp::BitOr | BinaryOp::Or => Op::Or,
            BinaryOp::BitXor => Op::Xor,
            BinaryOp::ShiftLeft => Op::Shl,
            BinaryOp::ShiftRight => Op::Shr,
        };
        if matches!(basic, Op::Rem | Op::And | Op::Or | Op::Xor | Op::Shl | Op::Shr) {
            self.require(Since::MODERN, format_args!("the operator `{}`", op.spelling()));
        }
        self.remark_on_splats([left, right].into_iter());
        Ok(self.arithmetic(basic, a, b))
    }

    /// Says where a scalar stands for a whole vector.
    pub(super) fn remark_on_splats<'r>(&mut self, args: impl Iterator<Item = &'r Argument> + Clone) {
        let vector = || args.clone().find(|arg| matches!(arg.ty, Type::Vector(..)));
        let Some(vector) = self.options.trace.then(vector).flatten() else { return };
        for scalar in args.filter(|arg| matches!(arg.ty, Type::Scalar(_))) {
            let message = |this: &Self| {
                format!("this scalar is splatted to each component of the `{}`", this.type_name(vector.ty))
            };
            self.at(scalar.extent, |this| this.remark(message));
        }
    }

    /// The scalars to which the operands convert, if the operator takes these types.
    fn operand_scalars(&self, op: BinaryOp, a: Type, b: Type) -> Option<[Option<Scalar>; 2]> {
        use BinaryOp::*;
        if matches!(op, Equal | NotEqual) && a == b {
            return self.module().types.is_constructible(a).then_some([None; 2]);
        }
        let (is_scalar, scalars) = (|ty| matches!(ty, Type::Scalar(_)), [a.scalar()?, b.scalar()?]);
        if matches!(op, ShiftLeft | ShiftRight) {
            let fits = scalars.iter().all(|scalar| scalar.is_integer()) && (is_scalar(b) || a.width() == b.width());
            return fits.then_some([None, Some(Scalar::U32)]);
        }
        let common = self.common_scalar(scalars[0], scalars[1])?;
        let same_shape = a.with_scalar(common) == b.with_scalar(common);
        let lanewise = same_shape || is_scalar(a) || is_scalar(b);
        let fits = match op {
            Equal | NotEqual => same_shape,
            And | Or | Xor => a == Type::BOOL && same_shape,
            _ if common == Scalar::Bool => false,
            Less | Greater | LessEqual | GreaterEqual => is_scalar(a) && same_shape,
            Mul if is_matrix_product(a, b) => {
                let rows = if let Type::Matrix(_, _, rows) = b { rows } else { b.width()? };
                self.module().types.part_count(a) == Some(rows.into())
            }
            Add | Sub | Mul | Div => lanewise,
            _ => lanewise && common.is_integer(),
        };
        fits.then_some([Some(common); 2])
    }

    fn operator_error(&mut self, op: BinaryOp, left: &Argument, right: &Argument) -> Reported {
        use BinaryOp::*;
        let (a, b) = (self.type_name(left.ty), self.type_name(right.ty));
        let mut error = self.error(format!("`{}` cannot be applied to `{a}` and `{b}`", op.spelling()));
        let spans = [left, right].map(|arg| self.stream.span(arg.extent));
        if spans[0].end <= spans[1].start {
            error = error.with_label(spans[0], a).with_label(spans[1], b);
        }
        let is_float = |arg: &Argument| arg.ty.scalar().is_some_and(Scalar::is_float);
        let error = match (op, left.ty.scalar(), right.ty.scalar()) {
            (Rem, ..) if is_float(left) || is_float(right) => error.with_note("for floats, write `mod(x, y)`"),
            (Less | Greater | LessEqual | GreaterEqual, ..) if matches!(left.ty, Type::Vector(..)) => {
                error.with_note("vectors are compared with `lessThan`, `greaterThan` and their kin")
            }
            (_, Some(first), Some(second)) if self.common_scalar(first, second).is_none() => {
                let (arg, scalar) = if is_float(right) { (left, second) } else { (right, first) };
                self.with_conversion_advice(error, arg, arg.ty.with_scalar(scalar))
            }
            _ => error,
        };
        self.report(error)
    }

    /// An op on operands of one scalar type. What the IR does not do to matrices is done column by column.
    pub(super) fn arithmetic(&mut self, op: Op, a: Value, b: Value) -> Value {
        let types = [self.type_of(a), self.type_of(b)];
        let is_native = matches!(op, Op::Mul | Op::MatMul) || (types[0] == types[1] && op != Op::Div);
        let Some(matrix @ Type::Matrix(_, count, _)) =
            types.into_iter().find(|ty| matches!(ty, Type::Matrix(..))).filter(|_| !is_native)
        else {
            return self.op(op, &[a, b]);
        };
        self.remark(|_| "this operator is applied to the matrix column by column".to_owned());
        let column = |this: &mut Self, value, index| {
            if this.type_of(value) == matrix { this.extract(value, index) } else { value }
        };
        let columns: Values = (0..count.into())
            .map(|index| {
                let operands = [column(self, a, index), column(self, b, index)];
                self.op(op, &operands)
            })
            .collect();
        self.construct(matrix, &columns)
    }

    /// `==` or `!=` on any type, which gives one bool.
    fn compare(&mut self, op: Op, a: Value, b: Value) -> Lowered<Value> {
        let (reduce, combine) = if op == Op::Eq { (Op::All, Op::And) } else { (Op::Any, Op::Or) };
        let ty = self.type_of(a);
        if let Some(width) = ty.width() {
            let lanes = self.op(op, &[a, b]);
            return Ok(if width == 1 { lanes } else { self.op(reduce, &[lanes]) });
        }
        self.check_size()?;
        self.remark(|this| format!("the two `{}` are compared part by part", this.type_name(ty)));
        let count = self.module().types.part_count(ty).unwrap_or(0);
        let is_constant = self.known(a).is_some() && self.known(b).is_some();
        if matches!(ty, Type::Array(_)) && count > MAX_UNROLLED_COMPARISON && !is_constant {
            return self.compare_in_loop(op, [a, b], count);
        }
        let mut result = None;
        for index in 0..count {
            let (x, y) = (self.extract(a, index), self.extract(b, index));
            let part = self.compare(op, x, y)?;
            result = Some(result.map_or(part, |before| self.op(combine, &[before, part])));
        }
        result.ok_or(Reported)
    }

    fn compare_in_loop(&mut self, op: Op, arrays: [Value; 2], count: usize) -> Lowered<Value> {
        let [zero, one, count] = [0, 1, count].map(|number| self.tables().index(number));
        let [differs, same] = [op == Op::Ne, op == Op::Eq].map(|answer| self.tables().boolean(answer));
        let (id, [body, continuing]) = self.control(Op::Loop, &[zero]);
        let span = self.span();
        let index = self.body.function.add_param(body, Type::I32, span).into();
        self.within(body, |this| {
            let [x, y] = arrays.map(|array| this.op(Op::Extract, &[array, index]));
            let unequal = this.compare(Op::Ne, x, y)?;
            this.break_when(unequal, true, &[differs]);
            this.terminate(Op::Continue, &[]);
            Ok(())
        })?;
        self.within(continuing, |this| {
            let next = this.op(Op::Add, &[index, one]);
            let done = this.op(Op::Eq, &[next, count]);
            this.terminate(Op::BreakIf, &[done, next, same]);
        });
        Ok(self.result_of(id, Type::BOOL))
    }
}

fn is_matrix_product(a: Type, b: Type) -> bool {
    matches!((a, b), (Type::Matrix(..), Type::Matrix(..) | Type::Vector(..)) | (Type::Vector(..), Type::Matrix(..)))
}

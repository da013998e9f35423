//! Literals, operators and calls.

use smallvec::SmallVec;

use super::Wgsl;
use crate::back::restructure::{Expr, Kind};
use crate::back::text::numbers::{self, Style};
use crate::back::text::{Language, Printer, Typing};
use crate::ir::{Bits, Scalar, Type};
use crate::ops::{Op, Spelling};

type Typings = SmallVec<[Typing; 4]>;

impl Printer<'_, Wgsl> {
    pub(super) fn number(&mut self, scalar: Scalar, bits: Bits, typing: Typing) {
        let (number, minify) = (scalar.decode(bits), self.is_minified());
        match (scalar, typing) {
            (Scalar::Bool, _) => return self.put(if bits == 0 { "false" } else { "true" }),
            // The digits alone, with a suffix, are out of range.
            (Scalar::I32, Typing::Explicit) if number == f64::from(i32::MIN) => return self.put("i32(-2147483648)"),
            _ => {}
        }
        let style = match typing {
            _ if !minify => Style::Readable,
            Typing::Given => Style::Bare,
            _ => Style::Short,
        };
        self.page.with(|text| {
            match scalar.is_float() {
                true => numbers::float(text, scalar, number, style),
                false => numbers::integer(text, number as i64, minify),
            }
            text.push_str(Wgsl::suffix(scalar, typing));
        });
    }

    pub(super) fn apply(&mut self, expr: Expr, op: Op) {
        let (ty, operands) = (self.tree[expr].ty, self.tree.operands(expr));
        let typings = self.typings(expr, op);
        match (op, op.def().wgsl) {
            (Op::Call(id), _) => {
                self.note_reference(crate::ir::Item::Function(id));
                self.page.put(self.names.function(id));
            }
            (Op::Splat, _)
                if self.is_minified() && matches!(self.tree[operands[0]].kind, Kind::Literal { bits: 0, .. }) =>
            {
                self.ty(ty);
                return self.put("()");
            }
            (Op::Construct | Op::Splat | Op::Convert, _) => self.ty(ty),
            (Op::Bitcast, _) => {
                self.put("bitcast<");
                self.ty(ty);
                self.put(">");
            }
            (Op::Select, _) => {
                self.put("select");
                return self.arguments(
                    &[operands[2], operands[1], operands[0]],
                    &[typings[2], typings[1], typings[0]],
                    &[],
                );
            }
            (_, Spelling::Infix(symbol, _)) => {
                return self.infix(symbol, [operands[0], operands[1]], [typings[0], typings[1]]);
            }
            (_, Spelling::Prefix(symbol)) => return self.prefix(symbol, operands[0]),
            (_, Spelling::Call(name, _) | Spelling::Adapted(name)) => self.put(name),
            _ => unreachable!("`legalize` leaves no `{}`", op.name(self.module)),
        }
        self.arguments(operands, &typings, self.tree.rows(expr));
        match op {
            Op::FrexpFract => self.put(".fract"),
            Op::FrexpExp => self.put(".exp"),
            _ => {}
        }
    }

    /// Which operands get their type from the op, or from another operand.
    fn typings(&self, expr: Expr, op: Op) -> Typings {
        let (tree, operands) = (self.tree, self.tree.operands(expr));
        let is_literal = |operand: Expr| matches!(tree[operand].kind, Kind::Literal { .. });
        let is_concrete = |operand: Expr| !tree[operand].is_constant || !matches!(tree[operand].ty, Type::Scalar(_));
        let has_pointer_or_texture =
            || operands.iter().take(2).any(|&first| matches!(tree[first].ty, Type::Pointer(..) | Type::Texture(_)));
        let is_given = |(index, &operand): (usize, &Expr)| match op {
            _ if !self.is_minified() || !is_literal(operand) => false,
            Op::Call(_) | Op::Construct | Op::Splat => true,
            Op::Shl | Op::Shr | Op::ExtractBits => index > 0,
            Op::InsertBits => index > 1,
            _ if has_pointer_or_texture() => {
                op.def().combiner.is_some() || matches!(op, Op::AtomicStore) || self.is_small(operand)
            }
            _ if op.def().lanewise && !tree[expr].is_constant => {
                operands.iter().enumerate().any(|(position, &other)| {
                    let leads = is_concrete(other) || (position < index && is_literal(other));
                    leads && tree[other].ty.scalar() == tree[operand].ty.scalar()
                })
            }
            _ => false,
        };
        operands.iter().enumerate().map(|each| if is_given(each) { Typing::Given } else { Typing::Inferred }).collect()
    }

    fn is_small(&self, literal: Expr) -> bool {
        matches!(self.tree[literal].kind, Kind::Literal { bits, .. } if bits < 1 << 31)
    }

    fn arguments(&mut self, operands: &[Expr], typings: &[Typing], rows: &[u32]) {
        // `f(a < b, c > d)` would be read as a template list.
        let last_closer = operands.iter().rposition(|&operand| self.shows(operand, &[Op::Gt, Op::Ge, Op::Shr]));
        self.bracketed_rows(rows, operands.iter().zip(typings).enumerate(), |printer, (index, (&operand, &typing))| {
            let opens = last_closer.is_some_and(|closer| index < closer) && printer.shows(operand, &[Op::Lt]);
            match printer.tree[operand].ty {
                Type::Pointer(..) => printer.address(operand),
                _ => printer.enclosed(operand, typing, opens),
            }
        });
    }

    /// Whether one of these operators may stand outside all brackets in an expression.
    fn shows(&self, expr: Expr, ops: &[Op]) -> bool {
        match self.tree[expr].kind {
            Kind::Op(op) if ops.contains(&op) => true,
            Kind::And | Kind::Or | Kind::Op(Op::Eq | Op::Ne | Op::Lt | Op::Le) => {
                self.tree.operands(expr).iter().any(|&operand| self.shows(operand, ops))
            }
            _ => false,
        }
    }

    fn address(&mut self, place: Expr) {
        match self.tree.as_local(place).filter(|&local| self.tree[local].ty.space().is_some()) {
            Some(pointer) => self.page.put(&self.locals[pointer]),
            None => {
                self.put("&");
                self.expression(place, Typing::Inferred);
            }
        }
    }
}

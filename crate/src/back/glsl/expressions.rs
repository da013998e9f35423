//! Literals, operators and calls.

use super::Glsl;
use crate::back::restructure::{Expr, Kind};
use crate::back::text::numbers::{self, Style};
use crate::back::text::{Language, Precedence, Printer, Typing};
use crate::ir::{Bits, Scalar, Type};
use crate::ops::{Effect, Op, Spelling};
use crate::passes::glsl::target::is_sampler;

impl Printer<'_, Glsl> {
    pub(super) fn number(&mut self, scalar: Scalar, bits: Bits, typing: Typing) {
        let (number, minify) = (scalar.decode(bits), self.is_minified());
        let suffix = match (scalar, typing) {
            (Scalar::Bool, _) => return self.put(if bits == 0 { "false" } else { "true" }),
            (Scalar::U32, Typing::Given) if bits < 1 << 31 => "",
            _ => Glsl::suffix(scalar, typing),
        };
        let style = match (minify, typing, scalar) {
            (false, ..) => Style::Readable,
            (true, Typing::Given, Scalar::F32) => Style::Bare,
            (true, ..) => Style::Short,
        };
        self.page.with(|text| {
            match scalar.is_float() {
                true => numbers::float(text, scalar, number, style),
                false => numbers::integer(text, number as i64, minify),
            }
            text.push_str(suffix);
        });
    }

    /// How an op is written for its operands: bools have no `&`, and vectors no `<`.
    pub(super) fn spelling(&self, expr: Expr, op: Op) -> Spelling {
        let ty = self.tree[expr].ty;
        match op.def().glsl {
            Spelling::Operator { scalar, .. } if op == Op::Not && ty == Type::BOOL => Spelling::Prefix(scalar),
            Spelling::Operator { scalar, .. } if ty == Type::BOOL => {
                Spelling::Infix(scalar, crate::ops::Broadcast::Never)
            }
            Spelling::Operator { vector, .. } => Spelling::call(vector),
            Spelling::Infix(..) if ty.scalar() == Some(Scalar::Bool) => Spelling::Syntax,
            other => other,
        }
    }

    pub(super) fn apply(&mut self, expr: Expr, op: Op) {
        let (module, ty, operands) = (self.module, self.tree[expr].ty, self.tree.operands(expr));
        match (op, self.spelling(expr, op)) {
            (Op::Call(id), _) => {
                let (tree, is_combined) = (self.tree, self.language.target.combines_samplers);
                let passed = operands.iter().filter(|&&operand| !(is_combined && is_sampler(module, tree[operand].ty)));
                self.page.put(self.names.function(id));
                self.bracketed(passed, |printer, &operand| printer.expression(operand, Typing::Inferred));
            }
            (Op::Fragment(id), _) => self.call(module.fragments[id].glsl.as_deref().unwrap_or_default(), operands),
            (Op::Construct | Op::Splat | Op::Convert, _) => {
                let typing = if ty.scalar().is_some() && op != Op::Convert { Typing::Given } else { Typing::Inferred };
                self.spell_type(ty);
                self.bracketed_rows(self.tree.rows(expr), operands, |printer, &operand| {
                    printer.expression(operand, typing)
                });
            }
            (Op::And | Op::Or, Spelling::Syntax) => self.eager_logic(op, ty, operands),
            (_, Spelling::Infix(symbol, _)) => self.infix(symbol, [operands[0], operands[1]], [Typing::Inferred; 2]),
            (_, Spelling::Prefix(symbol)) => self.prefix(symbol, operands[0]),
            (_, Spelling::Call(name, _)) if op.def().effect == Effect::Subgroup && operands.len() == 2 => {
                self.converting_call(name, operands, 1, Scalar::U32);
            }
            (_, Spelling::Call(name, _)) => self.call(name, operands),
            (_, Spelling::Adapted(name)) => self.adapt(expr, op, name),
            _ => unreachable!("the polyfills leave no `{}`", op.name(module)),
        }
    }

    fn adapt(&mut self, expr: Expr, op: Op, name: &str) {
        let (ty, operands) = (self.tree[expr].ty, self.tree.operands(expr));
        match op {
            Op::Select => self.select(ty, [operands[0], operands[1], operands[2]]),
            Op::Bitcast => self.bitcast(ty, operands[0]),
            Op::ExtractBits | Op::InsertBits => self.converting_call(name, operands, operands.len() - 2, Scalar::I32),
            Op::CountOneBits | Op::FirstLeadingBit | Op::FirstTrailingBit => {
                self.converted(ty.with_scalar(Scalar::I32), ty, |printer| printer.call(name, operands));
            }
            Op::ArrayLength => self.converted(Type::I32, ty, |printer| {
                printer.primary(operands[0]);
                printer.put(".length()");
            }),
            Op::Saturate | Op::AtomicLoad | Op::AtomicSub => {
                self.put(name);
                self.page.open("(");
                self.expression(operands[0], Typing::Inferred);
                let scalar = ty.scalar().unwrap_or(Scalar::F32);
                let extra: &[f64] = if op == Op::Saturate { &[0.0, 1.0] } else { &[0.0] };
                for &number in extra {
                    self.put(", ");
                    match op {
                        Op::AtomicSub => self.prefix("-", operands[1]),
                        _ => self.number(scalar, scalar.encode(number), Typing::Inferred),
                    }
                }
                self.page.close(")");
            }
            Op::AtomicCompareExchange => self.call(name, operands),
            _ => self.texture_call(expr, op, name),
        }
    }

    /// What `write` gives, in a constructor if its type is not the one wanted.
    pub(super) fn converted(&mut self, from: Type, to: Type, write: impl FnOnce(&mut Self)) {
        if from == to {
            return write(self);
        }
        self.spell_type(to);
        self.page.open("(");
        write(self);
        self.page.close(")");
    }

    pub(super) fn operand_as(&mut self, operand: Expr, scalar: Scalar) {
        match (self.tree[operand].kind, self.tree[operand].ty) {
            (Kind::Literal { bits, .. }, Type::Scalar(from)) if from != scalar && bits < 1 << 24 => {
                self.number(scalar, scalar.encode(from.decode(bits)), Typing::Inferred);
            }
            (_, ty) => {
                self.converted(ty, ty.with_scalar(scalar), |printer| printer.expression(operand, Typing::Inferred))
            }
        }
    }

    /// A call whose operands from `first` on are converted.
    fn converting_call(&mut self, name: &str, operands: &[Expr], first: usize, scalar: Scalar) {
        self.put(name);
        self.bracketed(operands.iter().enumerate(), |printer, (index, &operand)| match index < first {
            true => printer.expression(operand, Typing::Inferred),
            false => printer.operand_as(operand, scalar),
        });
    }

    fn bitcast(&mut self, ty: Type, operand: Expr) {
        match (self.tree[operand].ty.scalar(), ty.scalar()) {
            (Some(Scalar::F32), Some(Scalar::I32)) => self.call("floatBitsToInt", &[operand]),
            (Some(Scalar::F32), Some(Scalar::U32)) => self.call("floatBitsToUint", &[operand]),
            (Some(Scalar::I32), Some(Scalar::F32)) => self.call("intBitsToFloat", &[operand]),
            (Some(Scalar::U32), Some(Scalar::F32)) => self.call("uintBitsToFloat", &[operand]),
            (_, scalar) => self.operand_as(operand, scalar.unwrap_or(Scalar::U32)),
        }
    }

    /// A choice for which both operands are computed, as `?:` would not.
    fn select(&mut self, ty: Type, [condition, accept, reject]: [Expr; 3]) {
        if ty.scalar().is_some_and(Scalar::is_float) || !self.language.target.is_es {
            return self.call("mix", &[reject, accept, condition]);
        }
        self.spell_type(ty);
        self.call("[2]", &[reject, accept]);
        self.put("[");
        self.converted(self.tree[condition].ty, Type::I32, |printer| printer.expression(condition, Typing::Inferred));
        self.put("]");
    }

    /// `and` or `or` on bools, with both operands computed.
    fn eager_logic(&mut self, op: Op, ty: Type, operands: &[Expr]) {
        self.converted(Type::Void, ty, |printer| {
            printer.operand_as(operands[0], Scalar::U32);
            printer.put(if op == Op::And { " & " } else { " | " });
            printer.operand_as(operands[1], Scalar::U32);
        });
    }

    pub(super) fn operator_precedence(&self, expr: Expr) -> Precedence {
        let Kind::Op(op) = self.tree[expr].kind else { return Precedence::Primary };
        match self.spelling(expr, op) {
            Spelling::Infix(symbol, _) => Precedence::of_infix(symbol),
            Spelling::Prefix(_) => Precedence::Prefix,
            _ => Precedence::Primary,
        }
    }
}

//! Expressions, with only the brackets that they need.

use super::{Language, Printer};
use crate::back::restructure::{Expr, Kind};
use crate::ir::Type;
use crate::ops::Op;

/// How tightly an operator binds, loosest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Precedence {
    Choice,
    Or,
    And,
    BitOr,
    BitXor,
    BitAnd,
    Equality,
    Order,
    Shift,
    Sum,
    Product,
    Prefix,
    Primary,
}

impl Precedence {
    pub(crate) fn of_infix(symbol: &str) -> Precedence {
        match symbol {
            "||" => Precedence::Or,
            "&&" => Precedence::And,
            "|" => Precedence::BitOr,
            "^" => Precedence::BitXor,
            "&" => Precedence::BitAnd,
            "==" | "!=" => Precedence::Equality,
            "<<" | ">>" => Precedence::Shift,
            "+" | "-" => Precedence::Sum,
            "*" | "/" | "%" => Precedence::Product,
            _ => Precedence::Order,
        }
    }
}

/// What a literal has to say about its own type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Typing {
    /// Nothing: its place converts it. Only minified text leaves anything out.
    Given,
    /// Enough for the language's default to be right.
    Inferred,
    /// All of it.
    Explicit,
}

impl<L: Language> Printer<'_, L> {
    pub(crate) fn expression(&mut self, expr: Expr, typing: Typing) {
        let (tree, start) = (self.tree, self.page.offset());
        let (node, operands) = (tree[expr], tree.operands(expr));
        match node.kind {
            Kind::Literal { bits, typed } => match node.ty {
                Type::Scalar(scalar) if let Some(digits) = node.digits => {
                    if scalar.decode(bits).is_sign_negative() {
                        self.put("-");
                    }
                    self.page.put(&self.module[digits]);
                    self.put(L::suffix(scalar, if typed { Typing::Explicit } else { Typing::Inferred }));
                }
                Type::Scalar(scalar) if typed => L::literal(self, scalar, bits, Typing::Explicit),
                Type::Scalar(scalar) if self.is_minified() => L::literal(self, scalar, bits, typing),
                Type::Scalar(scalar) => L::literal(self, scalar, bits, Typing::Inferred),
                other => L::zero(self, other),
            },
            Kind::Zero => L::zero(self, node.ty),
            Kind::Table(id) => self.page.put(self.names.table(id)),
            Kind::Local(local) => L::local(self, local),
            Kind::Global(id) => L::global(self, id),
            Kind::Part(index) => self.part(operands[0], index as usize, node.is_rgba),
            Kind::Index => {
                self.primary(operands[0]);
                self.page.open("[");
                self.index(operands[1]);
                self.page.close("]");
            }
            Kind::OldValue | Kind::Exchanged => {
                self.primary(operands[0]);
                self.put(if node.kind == Kind::OldValue { ".old_value" } else { ".exchanged" });
            }
            Kind::Op(Op::Swizzle(swizzle)) => self.components(operands[0], swizzle.lanes(), node.is_rgba),
            Kind::Op(op) => L::operation(self, expr, op),
            Kind::And => self.infix("&&", [operands[0], operands[1]], [Typing::Inferred; 2]),
            Kind::Or => self.infix("||", [operands[0], operands[1]], [Typing::Inferred; 2]),
            Kind::Choice => self.choice(operands),
        }
        self.page.mark(start, self.place(node.origin));
    }

    /// An index of either integer type will do, so a literal needs no suffix.
    fn index(&mut self, index: Expr) {
        match self.tree[index].kind {
            Kind::Literal { bits, .. } => self.page.format(format_args!("{bits}")),
            _ => self.expression(index, Typing::Inferred),
        }
    }

    fn part(&mut self, base: Expr, index: usize, is_rgba: bool) {
        match self.tree.stored(base) {
            Type::Struct(_) if L::member(self, base, index) => {}
            Type::Struct(id) => {
                self.primary(base);
                self.put(".");
                self.page.put(self.names.member(id, index));
            }
            _ => self.components(base, &[index as u8], is_rgba),
        }
    }

    fn components(&mut self, vector: Expr, components: &[u8], is_rgba: bool) {
        let letters = if is_rgba { ["r", "g", "b", "a"] } else { ["x", "y", "z", "w"] };
        self.primary(vector);
        self.put(".");
        for &component in components {
            self.put(letters[usize::from(component)]);
        }
    }

    fn choice(&mut self, operands: &[Expr]) {
        self.enclosed(operands[0], Typing::Inferred, self.precedence(operands[0]) == Precedence::Choice);
        for (symbol, arm) in [("? ", operands[1]), (": ", operands[2])] {
            self.page.soft_space(1);
            self.put(symbol);
            self.expression(arm, Typing::Inferred);
        }
    }

    pub(crate) fn precedence(&self, expr: Expr) -> Precedence {
        let node = &self.tree[expr];
        match (node.kind, node.ty) {
            (Kind::Literal { bits, .. }, Type::Scalar(scalar)) if scalar.decode(bits).is_sign_negative() => {
                Precedence::Prefix
            }
            (Kind::And, _) => Precedence::And,
            (Kind::Or, _) => Precedence::Or,
            (Kind::Choice, _) => Precedence::Choice,
            _ => L::precedence(self, expr),
        }
    }

    pub(crate) fn enclosed(&mut self, expr: Expr, typing: Typing, in_brackets: bool) {
        match in_brackets {
            true => self.bracketed([expr], |printer, expr| printer.expression(expr, typing)),
            false => self.expression(expr, typing),
        }
    }

    /// An expression that something follows directly, such as `.x`.
    pub(crate) fn primary(&mut self, expr: Expr) {
        self.enclosed(expr, Typing::Inferred, self.precedence(expr) < Precedence::Primary);
    }

    pub(crate) fn prefix(&mut self, symbol: &str, operand: Expr) {
        let inner = self.precedence(operand);
        let is_negative = matches!(self.tree[operand].kind, Kind::Literal { .. } | Kind::Op(Op::Neg));
        self.put(symbol);
        self.enclosed(
            operand,
            Typing::Inferred,
            inner < Precedence::Prefix || (inner == Precedence::Prefix && is_negative),
        );
    }

    pub(crate) fn infix(&mut self, symbol: &str, [left, right]: [Expr; 2], typings: [Typing; 2]) {
        let outer = Precedence::of_infix(symbol);
        // WGSL would read `a < b >> c` as a template list.
        let closes_template = !L::IS_C_LIKE && symbol == "<" && self.tree[right].kind == Kind::Op(Op::Shr);
        self.enclosed(left, typings[0], !L::takes(outer, self.precedence(left), true));
        self.page.soft_space(1 + outer as usize);
        self.put(symbol);
        self.put(" ");
        self.enclosed(right, typings[1], closes_template || !L::takes(outer, self.precedence(right), false));
    }

    /// `name(operands…)`, with no literal left to its place.
    pub(crate) fn call(&mut self, name: &str, operands: &[Expr]) {
        self.put(name);
        self.bracketed(operands, |printer, &operand| printer.expression(operand, Typing::Inferred));
    }
}

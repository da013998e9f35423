//! Writes an `if` that only chooses a value as an expression.
//!
//! ```text
//! if a { r = b; } else { r = false; }    =>    r = a && b;
//! ```

use smallvec::SmallVec;

use super::build::Builder;
use super::constants::Known;
use super::nesting::MAX_DEPTH;
use super::tree::{Expr, Kind, Local, Variable};
use crate::ir::Type;
use crate::ops::Op;

impl Builder<'_> {
    /// `&&`, `||`, `?:` or `select`.
    pub fn as_expression(&mut self, result: Local, condition: Expr, accept: Expr, reject: Expr) -> Option<Expr> {
        let tree = &mut self.tree;
        let Variable { ty, name, .. } = tree[result];
        let keeps_variable =
            |arm: Expr| tree.as_local(arm).is_some_and(|local| name.is_some() && tree[local].name == name);
        if keeps_variable(accept)
            || keeps_variable(reject)
            || tree[accept].depth.max(tree[reject].depth) >= 2 * MAX_DEPTH
        {
            return None;
        }
        let (kind, operands) = match (tree.as_boolean(accept), tree.as_boolean(reject)) {
            (Some(true), Some(false)) => return Some(condition),
            (_, Some(false)) => (Kind::And, [condition, accept]),
            (Some(true), _) => (Kind::Or, [condition, reject]),
            (Some(false), _) => (Kind::And, [tree.negate(condition), reject]),
            (_, Some(true)) => (Kind::Or, [tree.negate(condition), accept]),
            _ if self.dialect.has_choice && ty.scalar().is_some() => {
                return Some(self.short_circuit(Kind::Choice, ty, &[condition, accept, reject]));
            }
            _ if self.dialect.has_choice => return None,
            _ => return self.as_select(ty, [condition, accept, reject]),
        };
        Some(self.short_circuit(kind, ty, &operands))
    }

    /// `select` computes both sides, so neither may have an effect or cost much.
    fn as_select(&mut self, ty: Type, operands: [Expr; 3]) -> Option<Expr> {
        let [condition, accept, reject] = operands.map(|operand| self.tree[operand].traits);
        let sides = accept | reject;
        if !sides.can_skip() || sides.is_costly || condition.has_effect || ty.width().is_none() {
            return None;
        }
        Some(self.apply(Op::Select, ty, SmallVec::from_slice(&operands), false))
    }

    /// A short-circuit operator. Over constants it is a constant itself, whose value later checks need.
    fn short_circuit(&mut self, kind: Kind, ty: Type, operands: &[Expr]) -> Expr {
        let expr = self.tree.node(kind, ty, operands);
        if operands.iter().any(|&operand| self.known(operand).is_none()) {
            return expr;
        }
        let holds = self.known(operands[0]).is_some_and(|condition| condition.bits[0] != 0);
        let chosen = match (kind, holds) {
            (Kind::And, false) | (Kind::Or, true) => 0,
            (Kind::Choice, false) => 2,
            _ => 1,
        };
        let value = self.known(operands[chosen]).map(|value| SmallVec::from_slice(value.bits)).unwrap_or_default();
        self.know(expr, Known::Computed(value))
    }
}

//! Writes an `if` that only chooses a value as an expression, or else has its arms deliver the value themselves.
//!
//! ```text
//! if a { r = b; } else { r = false; }                   =>    r = a && b;
//! if a { r = f(); } else { r = g(); } return r;         =>    if a { return f(); } else { return g(); }
//! ```

use smallvec::SmallVec;

use super::build::Builder;
use super::constants::Known;
use super::nesting::MAX_DEPTH;
use super::tree::{Expr, Kind, Local, Statement, Stmt, Tree, Variable};
use crate::ir::{Function, InstId, Type, Value};
use crate::ops::Op;

/// Where a chosen value goes.
#[derive(Clone, Copy)]
pub(crate) enum Destination {
    Return,
    Place(Expr),
}

impl Destination {
    fn statement(self, value: Expr) -> Stmt {
        match self {
            Destination::Return => Stmt::Return(Some(value)),
            Destination::Place(target) => Stmt::assign(target, value),
        }
    }
}

impl Builder<'_> {
    /// Adds the `return` or the store `id`, whose last operand is `value`.
    pub(crate) fn deliver(&mut self, function: &Function, id: InstId, value: Expr, destination: Destination) {
        let is_fixed = match destination {
            Destination::Return => true,
            Destination::Place(target) => is_fixed_place(&self.tree, target),
        };
        let mut list = std::mem::take(&mut self.list);
        match function[id].args.last() {
            Some(&Value::Inst(chosen)) if is_fixed && !self.module.settings.minify => {
                self.deliver_in_arms(function, &mut list, (chosen, value), destination, id);
            }
            _ => list.push(destination.statement(value).at(Some(id))),
        }
        self.list = list;
    }

    /// Ends `list` with the delivery of a value: inside its last `if`, if that only computes the value for this.
    fn deliver_in_arms(
        &mut self,
        function: &Function,
        list: &mut Vec<Statement>,
        (chosen, value): (InstId, Expr),
        destination: Destination,
        origin: InstId,
    ) {
        let is_temporary = function[chosen].name.is_none() && self.facts[chosen].uses == 1;
        let is_held = self.locals[chosen].is_some() && self.tree.as_local(value) == self.locals[chosen];
        let owner = function.result_of(chosen).map(|(owner, _)| owner);
        let arms = match (&list[..], owner) {
            (
                [.., Statement { kind: Stmt::If(_, arms), origin }, Statement { kind: Stmt::Merge(_), .. }],
                Some(owner),
            ) if is_temporary && is_held && *origin == Some(owner) && function[owner].results().len() == 1 => {
                Some((owner, *arms))
            }
            _ => None,
        };
        let Some((owner, arms)) = arms else { return list.push(destination.statement(value).at(Some(origin))) };

        list.pop();
        for (arm, &region) in arms.into_iter().zip(function[owner].regions()) {
            let mut inner = self.tree.take(arm);
            // An arm that jumps away ends in its jump instead.
            let copy = inner.pop_if(|last| matches!(last.kind, Stmt::Copies(_)));
            if let Some(Statement { kind: Stmt::Copies(copies), .. }) = copy {
                let value = copies[0].1;
                match function[region].last().and_then(|last| function[last].args.first()) {
                    Some(&Value::Inst(chosen)) => {
                        self.deliver_in_arms(function, &mut inner, (chosen, value), destination, origin);
                    }
                    _ => inner.push(destination.statement(value).at(Some(origin))),
                }
            }
            self.tree.refill(arm, inner);
        }
    }

    /// `&&`, `||`, `?:` or `select`.
    pub(crate) fn as_expression(&mut self, result: Local, condition: Expr, accept: Expr, reject: Expr) -> Option<Expr> {
        if !self.dialect.has_choice && self.module.is_host_name("select") {
            return None;
        }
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
        Some(self.apply(Op::Select, ty, SmallVec::from_slice(&operands), None))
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

/// Whether naming a place computes nothing.
fn is_fixed_place(tree: &Tree, place: Expr) -> bool {
    match tree[place].kind {
        Kind::Local(_) | Kind::Global(_) => true,
        Kind::Part(_) => is_fixed_place(tree, tree.operands(place)[0]),
        _ => false,
    }
}

//! Value numbering: an instruction that repeats an earlier one in scope gives way to it.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;

use super::shared::effects::{Callees, Freedom};
use super::shared::regions::{self, Scopes};
use crate::ir::{Build, FunctionId, Inst, InstId, Operands, RegionId, Table, Type, Value};
use crate::ops::Op;
use crate::transform::{Context, Pass, Visitor};

/// What an instruction computes, the same for `a < b` and `b > a`.
#[derive(PartialEq, Eq, Hash)]
pub struct Expression(Op, Type, Operands);

impl Expression {
    pub fn of(inst: &Inst) -> Expression {
        match (inst.op.def().flipped, &inst.args[..]) {
            (Some(twin), &[a, b]) if b < a => Expression(twin, inst.ty, Operands::from_slice(&[b, a])),
            _ => Expression(inst.op, inst.ty, Operands::from_slice(&inst.args)),
        }
    }
}

#[derive(Default)]
pub struct NumberValues {
    callees: Callees,
    seen: FxHashMap<Expression, InstId>,
    scopes: Scopes,
    /// What a condition is known to be, for the rest of a region.
    conditions: Table<InstId, Option<(bool, RegionId)>>,
}

impl Pass for NumberValues {
    fn name(&self) -> &'static str {
        "number-values"
    }

    fn help(&self) -> &'static str {
        "Reuses a value that has been computed, or a condition that has been tested, before"
    }

    fn transform_function(&mut self, cx: &mut Context, function: FunctionId) {
        self.callees.forget(function);
        self.seen = FxHashMap::with_capacity_and_hasher(cx.function().walk().count(), Default::default());
        self.conditions.clear();
        cx.walk(self);
    }
}

impl NumberValues {
    fn known(&self, condition: Value) -> Option<bool> {
        self.conditions[condition.inst()?].filter(|&(_, region)| self.scopes.is_open(region)).map(|(holds, _)| holds)
    }

    fn assume(&mut self, condition: Value, holds: bool, region: RegionId) {
        if let Some(id) = condition.inst().filter(|_| self.known(condition).is_none()) {
            self.conditions[id] = Some((holds, region));
        }
    }

    fn apply_conditions(&self, cx: &mut Context, id: InstId) {
        for position in 0..cx[id].args.len() {
            if let Some(holds) = self.known(cx[id].args[position]) {
                cx.edit(id, "a branch has tested this condition").args[position] = cx.tables().boolean(holds);
            }
        }
    }
}

impl Visitor for NumberValues {
    fn enter(&mut self, cx: &mut Context, id: InstId) {
        if matches!(cx[id].op, Op::If | Op::Select | Op::Not | Op::And | Op::Or | Op::Convert) {
            self.apply_conditions(cx, id);
        }
        let (function, inst) = (cx.function(), &cx[id]);
        if inst.ty == Type::Void || self.callees.freedom(cx.module(), function, inst) > Freedom::Mergeable {
            return;
        }
        match self.seen.entry(Expression::of(inst)) {
            Entry::Occupied(earlier) if self.scopes.sees(function, Value::Inst(*earlier.get())) => {
                cx.replace(id, Value::Inst(*earlier.get()), "the same value was computed before");
            }
            entry => drop(entry.insert_entry(id)),
        }
    }

    fn enter_region(&mut self, cx: &mut Context, region: RegionId) {
        self.scopes.enter(region);
        if let Some(owner) = cx[region].owner().filter(|&owner| cx[owner].op == Op::If) {
            self.assume(cx[owner].args[0], cx[owner].regions()[0] == region, region);
        }
    }

    fn leave_region(&mut self, _: &mut Context, region: RegionId) {
        self.scopes.leave(region);
    }

    fn leave(&mut self, cx: &mut Context, id: InstId) {
        if let (Op::If, &[then, otherwise]) = (cx[id].op, cx[id].regions())
            && regions::falls_through(cx, then) != regions::falls_through(cx, otherwise)
        {
            self.assume(cx[id].args[0], regions::falls_through(cx, then), cx.function().region_of(id));
        }
    }
}

//! Value numbering: an instruction that repeats an earlier one in scope gives way to it.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::shared::cost::cost;
use super::shared::regions::{self, Scopes};
use crate::ir::{Build, Inst, InstId, Operands, Position, RegionId, Table, Type, Value};
use crate::ops::Op;
use crate::transform::{Context, Pass, Visitor};

/// The most weight that is lifted out of one branch or loop, on paths that did not have it before.
const MAX_SPECULATED: u32 = 16;

/// What an instruction computes, the same for `a < b` and `b > a`.
#[derive(PartialEq, Eq, Hash)]
struct Expression(Op, Type, Operands);

impl Expression {
    fn of(inst: &Inst) -> Expression {
        match (inst.op.def().flipped, &inst.args[..]) {
            (Some(twin), &[a, b]) if b < a => Expression(twin, inst.ty, Operands::from_slice(&[b, a])),
            _ => Expression(inst.op, inst.ty, Operands::from_slice(&inst.args)),
        }
    }
}

#[derive(Default)]
pub(crate) struct NumberValues {
    /// By the hash of an [`Expression`], which keeps the table of a long function in the cache.
    seen: FxHashMap<u32, InstId>,
    scopes: Scopes,
    /// What a condition is known to be, for the rest of a region.
    conditions: Table<InstId, Option<(bool, RegionId)>>,
    speculated: FxHashMap<InstId, u32>,
}

impl Pass for NumberValues {
    fn name(&self) -> &'static str {
        "number-values"
    }

    fn help(&self) -> &'static str {
        "Reuses a value that has been computed, or a condition that has been tested, before"
    }

    fn transform_body(&mut self, cx: &mut Context) {
        self.seen = FxHashMap::with_capacity_and_hasher(cx.function().walk().count(), Default::default());
        self.conditions.clear();
        self.speculated.clear();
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

    /// Moves an instruction in front of the control flow that hides it from its twin, unless that adds much work.
    fn lift(&mut self, cx: &mut Context, earlier: InstId, twin: InstId) -> bool {
        let function = cx.function();
        let is_ready = |&arg: &Value| self.scopes.sees(function, arg);
        if !cx.is_speculatable(twin) || !cx[twin].args.iter().all(is_ready) {
            return false;
        }
        let is_visible = |&owner: &InstId| self.scopes.is_open(function.region_of(owner));
        let Some(hider) = function.ancestors(earlier).find(is_visible) else { return false };
        let is_in_arm = |id: InstId| cx[hider].op == Op::If && function.ancestors(id).next() == Some(hider);
        let runs_anyway =
            function.region_of(twin) == function.region_of(hider) || (is_in_arm(earlier) && is_in_arm(twin));
        let weight = if runs_anyway { 0 } else { cost(cx, twin).weight() };
        let speculated = self.speculated.entry(hider).or_default();
        if *speculated + weight > MAX_SPECULATED {
            return false;
        }
        *speculated += weight;
        cx.move_to(earlier, Position::Before(hider), "another path computes it too");
        true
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
        if inst.ty == Type::Void || !cx.effects().can_value_number(cx.module(), function, inst) {
            return;
        }
        let expression = Expression::of(inst);
        let hash = FxBuildHasher.hash_one(&expression) as u32;
        let earlier = *self.seen.entry(hash).or_insert(id);
        if earlier == id || Expression::of(&cx[earlier]) != expression {
            return;
        }
        if self.scopes.sees(function, earlier.into()) || self.lift(cx, earlier, id) {
            cx.replace(id, earlier.into(), "the same value was computed before");
        } else {
            self.seen.insert(hash, id);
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

//! Removes the branches that cannot be taken, and straightens those that remain.

use super::shared::exits;
use super::shared::regions::{self, falls_through, terminator};
use crate::ir::{Build, Case, Inst, InstId, Position, RegionId, Type};
use crate::ops::Op;
use crate::transform::{Context, Pass, Visitor};

const UNREACHED: &str = "nothing reaches it";

pub(crate) struct PruneBranches;

impl Pass for PruneBranches {
    fn name(&self) -> &'static str {
        "prune-branches"
    }

    fn help(&self) -> &'static str {
        "Removes branches that cannot be taken and code that nothing reaches"
    }

    fn transform_body(&mut self, cx: &mut Context) {
        cx.walk(self);
    }
}

impl Visitor for PruneBranches {
    fn stops_at(_: &Inst) -> bool {
        false
    }

    fn enter(&mut self, cx: &mut Context, id: InstId) {
        if cx[id].op == Op::If
            && let Some(negation) = cx.definition(cx[id].args[0]).filter(|condition| condition.op == Op::Not)
        {
            let (condition, reason) = (cx.resolve(negation.args[0]), "exchanging the arms saves a negation");
            cx.edit(id, reason).args[0] = condition;
            cx.swap_arms(id, reason);
        }
    }

    fn leave(&mut self, cx: &mut Context, id: InstId) {
        match cx[id].op {
            Op::If => prune_if(cx, id),
            Op::Switch => prune_switch(cx, id),
            _ => end_unless_left(cx, id, !exits::breaks(cx, id).is_empty()),
        }
    }
}

fn prune_if(cx: &mut Context, id: InstId) {
    let arms = regions::regions(cx, id);
    if let Some(taken) = regions::taken_region(cx, id, cx[id].args[0]) {
        cx.remark(cx[id].span, |_| format!("branch removed: the condition is always {}", taken == arms[0]));
        return regions::splice(cx, id, taken, "the condition is a constant");
    }
    match (falls_through(cx, arms[0]), falls_through(cx, arms[1])) {
        (true, true) => {}
        (true, false) => make_guard(cx, id, arms[0]),
        (false, true) => make_guard(cx, id, arms[1]),
        (false, false) => end_unless_left(cx, id, false),
    }
}

/// With one way through an `if`, the code on that way can follow the `if`, where later code can reuse its values.
fn make_guard(cx: &mut Context, id: InstId, arm: RegionId) {
    let (last, reason) = (terminator(cx, arm), "the other arm never comes back");
    cx[id].next().into_iter().for_each(|next| regions::move_contents(cx, arm, next, reason));
    if !cx[last].args.is_empty() {
        regions::forward_results(cx, id, last, reason);
        cx.edit(last, reason).args.clear();
    }
}

fn prune_switch(cx: &mut Context, id: InstId) {
    let cases = regions::regions(cx, id);
    if let Some(taken) = regions::taken_region(cx, id, cx[id].args[0]).filter(|_| cases.len() > 1) {
        let reason = "the selector is a constant";
        cx.remark(cx[id].span, |_| "cases removed: the selector is a constant");
        let only = cx.add_region(id, vec![Case::Default]);
        regions::move_tail(cx, cx[taken].first(), only, reason);
        cases.into_iter().for_each(|case| cx.remove_region(case, reason));
    }
    if cx[id].regions().len() > 1 || !exits::dissolve(cx, id) {
        end_unless_left(cx, id, !exits::breaks(cx, id).is_empty());
    }
}

fn end_unless_left(cx: &mut Context, id: InstId, is_left: bool) {
    if !is_left && cx[id].next().is_some_and(|next| cx[next].op != Op::Unreachable) {
        regions::remove_tail(cx, id, UNREACHED);
        cx.focus(id);
        cx.at(Position::After(id)).emit(Op::Unreachable, Type::Void, &[]);
    }
}

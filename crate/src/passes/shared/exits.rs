//! Early exits, as inlining and unrolling meet them.
//!
//! A *block* is a `switch` with one region: it runs once, and `break` leaves it early. Any jump can become a `break`
//! from a block around it, and most blocks can then become plain `if`s.

use rustc_hash::FxHashSet;

use super::regions::{self, MAX_GROWN_NESTING, falls_through, operands, terminate, terminator};
use crate::ir::{Build, Case, InstId, Operands, Position, RegionId, Type, Value};
use crate::ops::Op;
use crate::transform::Context;

const CARRIES_EXIT: &str = "it says whether an early exit was taken";
const BECOMES_IF: &str = "an early exit became the other arm of an `if`";

/// Adds an empty block, and returns it with its region.
pub(crate) fn block(cx: &mut Context, results: &[Type]) -> (InstId, RegionId) {
    let selector = cx.tables().index(0);
    let block = cx.emit(Op::Switch, Type::Void, &[selector]);
    for &ty in results {
        cx.add_result(block, ty);
    }
    (block, cx.add_region(block, vec![Case::Default]))
}

pub(crate) fn result_values(cx: &Context, owner: InstId) -> Operands {
    cx[owner].results().iter().map(|&result| result.into()).collect()
}

/// The `break`s and `break_if`s that leave a loop or a switch.
pub(crate) fn breaks(cx: &Context, owner: InstId) -> Vec<InstId> {
    fn collect(cx: &Context, region: RegionId, found: &mut Vec<InstId>) {
        for id in cx.function().insts(region) {
            match cx[id].op {
                Op::Break | Op::BreakIf => found.push(id),
                Op::If => cx[id].regions().iter().for_each(|&arm| collect(cx, arm, found)),
                _ => {}
            }
        }
    }
    let mut found = Vec::new();
    cx[owner].regions().iter().for_each(|&region| collect(cx, region, &mut found));
    found
}

/// The `continue`s of the loop that has this body, in order.
pub(crate) fn continues(cx: &Context, body: RegionId) -> Vec<InstId> {
    let mut found = Vec::new();
    for id in cx.function().insts(body) {
        match cx[id].op {
            Op::Continue => found.push(id),
            Op::If | Op::Switch => cx[id].regions().iter().for_each(|&inner| found.extend(continues(cx, inner))),
            _ => {}
        }
    }
    found
}

/// The instruction directly in a region that is, or holds, another.
pub(crate) fn outermost_in(cx: &Context, region: RegionId, id: InstId) -> InstId {
    let function = cx.function();
    [id].into_iter().chain(function.ancestors(id)).find(|&outer| function.region_of(outer) == region).unwrap_or(id)
}

/// Turns `jumps`, terminators at any depth in a region, into `break`s from the loop or switch around that region.
/// Each passes on its operands, which have these types.
pub(crate) fn redirect(
    cx: &mut Context,
    region: RegionId,
    jumps: &FxHashSet<InstId>,
    types: &[Type],
    reason: &'static str,
) {
    let mut direct = Vec::new();
    gather(cx, region, jumps, types, &mut direct);
    for jump in direct {
        cx.edit(jump, reason).op = Op::Break;
    }
}

/// Finds the jumps that only `if`s separate from a region, first relaying those in its loops and switches.
fn gather(cx: &mut Context, region: RegionId, jumps: &FxHashSet<InstId>, types: &[Type], found: &mut Vec<InstId>) {
    let mut next = cx[region].first();
    while let Some(id) = next {
        next = cx[id].next();
        let outer = found.len();
        for inner in regions::regions(cx, id) {
            gather(cx, inner, jumps, types, found);
        }
        if jumps.contains(&id) {
            found.push(id);
        } else if cx[id].op != Op::If && found.len() > outer {
            let inside = found.split_off(outer);
            found.push(relay(cx, id, &inside, types));
        }
    }
}

/// Has jumps leave `owner` with a flag, and returns the `break` after it that carries on for them.
pub(crate) fn relay(cx: &mut Context, owner: InstId, jumps: &[InstId], types: &[Type]) -> InstId {
    cx.focus(owner);
    let is_jump: FxHashSet<InstId> = jumps.iter().copied().collect();
    let ordinary: Vec<InstId> = breaks(cx, owner).into_iter().filter(|id| !is_jump.contains(id)).collect();
    let mut taken: Operands = result_types(cx, owner).into_iter().map(|ty| cx.tables().zero(ty)).collect();
    taken.push(cx.tables().boolean(true));
    let not_taken: Operands = [Type::BOOL].iter().chain(types).map(|&ty| cx.tables().zero(ty)).collect();
    for &id in &ordinary {
        cx.edit(id, CARRIES_EXIT).args.extend_from_slice(&not_taken);
    }
    for &id in jumps {
        let jump = cx.edit(id, CARRIES_EXIT);
        jump.op = Op::Break;
        jump.args.insert_from_slice(0, &taken);
    }
    let (flag, name) = (cx.add_result(owner, Type::BOOL), cx.tables().symbol("done"));
    cx.set_name(flag, Some(name));
    let values: Operands = types.iter().map(|&ty| cx.add_result(owner, ty).into()).collect();
    let condition = if ordinary.is_empty() { cx.tables().boolean(true) } else { flag.into() };
    break_if(cx.at(Position::After(owner)), condition, &values).1
}

pub(crate) fn result_types(cx: &Context, owner: InstId) -> Vec<Type> {
    cx[owner].results().iter().map(|&result| cx[result].ty).collect()
}

/// Adds `if condition { break values }`, and returns the `if` and the `break`. New code goes on after the `if`.
pub(crate) fn break_if(cx: &mut Context, condition: Value, values: &[Value]) -> (InstId, InstId) {
    let guard = cx.emit(Op::If, Type::Void, &[condition]);
    let (leave, stay) = (cx.add_region(guard, Vec::new()), cx.add_region(guard, Vec::new()));
    let jump = terminate(cx, leave, Op::Break, values);
    terminate(cx, stay, Op::Yield, &[]);
    cx.at(Position::After(guard));
    (guard, jump)
}

/// Replaces a block by `if`s, unless that would copy code or nest too deep. What follows an early exit moves into the
/// arm that does not take it, where just the same invocations run it.
pub(crate) fn dissolve(cx: &mut Context, block: InstId) -> bool {
    let region = cx[block].regions()[0];
    let mut exiting = FxHashSet::default();
    for jump in breaks(cx, block) {
        exiting.extend(cx.function().ancestors(jump).take_while(|&id| id != block));
    }
    let nesting = || regions::depth(cx.function(), block) + regions::height(cx.function(), region) + exiting.len();
    if !exiting.is_empty() && (nesting() > MAX_GROWN_NESTING || !can_nest(cx, region, &exiting, true)) {
        return false;
    }
    nest(cx, region, &exiting, &result_types(cx, block));
    regions::splice(cx, block, region, BECOMES_IF);
    true
}

/// `is_last` says that nothing but a terminator runs between this region's `yield` and the block's end.
fn can_nest(cx: &Context, region: RegionId, exiting: &FxHashSet<InstId>, is_last: bool) -> bool {
    cx.function().insts(region).filter(|id| exiting.contains(id)).all(|id| {
        let next = cx[id].next().map(|next| cx[next].op);
        let is_last = next.is_some_and(|op| op.is_terminator() && (is_last || op != Op::Yield));
        let arms = cx[id].regions();
        (is_last || !arms.iter().all(|&arm| falls_through(cx, arm)))
            && arms.iter().all(|&arm| can_nest(cx, arm, exiting, is_last))
    })
}

/// Leaves a region with no `break` from the block but, perhaps, its terminator.
fn nest(cx: &mut Context, region: RegionId, exiting: &FxHashSet<InstId>, types: &[Type]) {
    let Some(branch) = cx.function().insts(region).find(|id| exiting.contains(id)) else { return };
    move_rest_into_arms(cx, branch);
    cx.focus(branch);
    let results: Operands = types.iter().map(|&ty| cx.add_result(branch, ty).into()).collect();
    terminate(cx, region, Op::Break, &results);
    for arm in regions::regions(cx, branch) {
        nest(cx, arm, exiting, types);
        let last = terminator(cx, arm);
        if cx[last].op == Op::Break {
            cx.edit(last, BECOMES_IF).op = Op::Yield;
        }
    }
}

fn move_rest_into_arms(cx: &mut Context, branch: InstId) {
    let mut arms = regions::regions(cx, branch);
    arms.retain(|arm| falls_through(cx, *arm));
    if let ([_, second], Some(rest)) = (&arms[..], cx[branch].next()) {
        let last = terminator(cx, *second);
        let (results, given) = (regions::results(cx, branch), operands(cx, last));
        let in_arm = |arg: Value| results.iter().position(|&result| arg == result.into()).map_or(arg, |at| given[at]);
        let (op, args) = (cx[rest].op, operands(cx, rest).into_iter().map(in_arm).collect());
        let last = cx.edit(last, BECOMES_IF);
        (last.op, last.args) = (op, args);
    }
    if let Some(&arm) = arms.first() {
        let last = terminator(cx, arm);
        regions::forward_results(cx, branch, last, BECOMES_IF);
        cx.remove(last, BECOMES_IF);
        regions::move_tail(cx, cx[branch].next(), arm, BECOMES_IF);
    } else {
        regions::remove_tail(cx, branch, "nothing reaches it");
        regions::results(cx, branch).into_iter().for_each(|result| cx.remove(result, "nothing reaches it"));
    }
}

//! Questions about the tree of regions, and edits that move whole stretches of it.

use smallvec::SmallVec;

use crate::ir::{Build, Case, Function, InstId, Operands, Position, RegionId, Table, Type, Value};
use crate::ops::Op;
use crate::transform::Context;

/// No pass nests code deeper than this. Browsers refuse WGSL at about 60 levels, far below the IR's own limit.
pub(crate) const MAX_GROWN_NESTING: usize = 40;

pub(crate) fn regions(cx: &Context, id: InstId) -> SmallVec<[RegionId; 2]> {
    SmallVec::from_slice(cx[id].regions())
}

pub(crate) fn results(cx: &Context, id: InstId) -> SmallVec<[InstId; 4]> {
    SmallVec::from_slice(cx[id].results())
}

/// An instruction's operands, with replacements applied.
pub(crate) fn operands(cx: &Context, id: InstId) -> Operands {
    cx[id].args.iter().map(|&arg| cx.resolve(arg)).collect()
}

pub(crate) fn terminator(cx: &Context, region: RegionId) -> InstId {
    cx[region].last().expect("every region has a terminator")
}

/// Whether an arm of an `if` goes on to what follows the `if`.
pub(crate) fn falls_through(cx: &Context, arm: RegionId) -> bool {
    cx[terminator(cx, arm)].op == Op::Yield
}

/// How many levels of control flow a region holds.
pub(crate) fn height(function: &Function, region: RegionId) -> usize {
    let inner = function.insts(region).flat_map(|id| function[id].regions());
    inner.map(|&inner| 1 + height(function, inner)).max().unwrap_or(0)
}

/// How many levels of control flow are around an instruction.
pub(crate) fn depth(function: &Function, id: InstId) -> usize {
    function.ancestors(id).count()
}

/// The region that an `if` or `switch` takes, if `selector` is a constant.
pub(crate) fn taken_region(cx: &Context, id: InstId, selector: Value) -> Option<RegionId> {
    let (bits, regions) = (cx.module().as_constant(selector)?.lanes[0], cx[id].regions());
    let having = |case: Case| regions.iter().copied().find(|&region| cx[region].cases.contains(&case));
    match cx[id].op {
        Op::If => Some(regions[usize::from(bits == 0)]),
        _ => having(Case::Value(bits as u32)).or_else(|| having(Case::Default)),
    }
}

/// Moves `first`, and all that follows it in its region, to the end of another region.
pub(crate) fn move_tail(cx: &mut Context, first: Option<InstId>, to: RegionId, reason: &'static str) {
    let mut next = first;
    while let Some(id) = next {
        next = cx[id].next();
        cx.move_to(id, Position::End(to), reason);
    }
}

/// Removes what follows an instruction in its region, the terminator too.
pub(crate) fn remove_tail(cx: &mut Context, id: InstId, reason: &'static str) {
    while let Some(next) = cx[id].next() {
        cx.remove(next, reason);
    }
}

/// Moves all but the terminator out of a region.
pub(crate) fn move_contents(cx: &mut Context, region: RegionId, before: InstId, reason: &'static str) {
    while let Some(id) = cx[region].first().filter(|&id| !cx[id].op.is_terminator()) {
        cx.move_to(id, Position::Before(before), reason);
    }
}

/// Has the results of `owner` replaced by the operands of the one terminator that gives them.
pub(crate) fn forward_results(cx: &mut Context, owner: InstId, from: InstId, reason: &'static str) {
    for (result, value) in results(cx, owner).into_iter().zip(operands(cx, from)) {
        cx.replace(result, value, reason);
    }
}

/// Replaces an `if` or `switch` by one of its regions, which nothing leaves but its own terminator.
pub(crate) fn splice(cx: &mut Context, owner: InstId, region: RegionId, reason: &'static str) {
    move_contents(cx, region, owner, reason);
    let last = terminator(cx, region);
    if cx.function().target(last) == Some(owner) {
        forward_results(cx, owner, last, reason);
    } else {
        remove_tail(cx, owner, "nothing reaches it");
        cx.move_to(last, Position::Before(owner), reason);
    }
    cx.remove(owner, reason);
}

/// Appends a terminator to a region.
pub(crate) fn terminate(cx: &mut Context, region: RegionId, op: Op, args: &[Value]) -> InstId {
    cx.at(Position::End(region)).emit(op, Type::Void, args)
}

/// The regions that a walk is inside.
#[derive(Default)]
pub(crate) struct Scopes(Table<RegionId, bool>);

impl Scopes {
    pub(crate) fn enter(&mut self, region: RegionId) {
        self.0[region] = true;
    }

    pub(crate) fn leave(&mut self, region: RegionId) {
        self.0[region] = false;
    }

    pub(crate) fn is_open(&self, region: RegionId) -> bool {
        self.0[region]
    }

    /// Whether a value that the walk has passed is still in scope.
    pub(crate) fn sees(&self, function: &Function, value: Value) -> bool {
        value.inst().is_none_or(|id| function.contains(id) && self.0[function.region_of(id)])
    }
}

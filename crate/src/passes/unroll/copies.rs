//! Replaces a loop by a block with a copy of each trip.

use super::trips::Trips;
use crate::ir::{Build, InstId, Operands, Position, RegionId, Type, Value};
use crate::ops::Op;
use crate::passes::shared::exits;
use crate::passes::shared::regions::{self, operands, terminate, terminator};
use crate::transform::{Context, ValueMap};

const UNROLLED: &str = "the loop was unrolled";

pub(crate) fn unroll(cx: &mut Context, id: InstId, trips: &Trips) {
    join_continues(cx, id);
    cx.focus(id);
    let (block, region) = exits::block(cx, &exits::result_types(cx, id));
    cx.at(Position::End(region));
    let mut carried = Some(operands(cx, id));
    for trip in 0.. {
        let Some(values) = carried else { break };
        let is_last = trip + usize::from(trips.test.arms.is_none()) == trips.whole;
        carried = Copier { trips, is_last, map: ValueMap::default() }.trip(cx, id, values);
    }
    for (old, new) in regions::results(cx, id).into_iter().zip(exits::result_values(cx, block)) {
        cx.replace(old, new, UNROLLED);
    }
    cx.remove(id, UNROLLED);
    exits::dissolve(cx, block);
}

/// Leaves a loop with at most one `continue`, which ends its body.
fn join_continues(cx: &mut Context, id: InstId) {
    let (body, continuing) = (cx[id].regions()[0], cx[id].regions()[1]);
    let continues = exits::continues(cx, body);
    let Some(&first) = continues.first().filter(|&&first| first != terminator(cx, body)) else { return };
    let (start, breaks) = (exits::outermost_in(cx, body, first), exits::breaks(cx, id));
    let types: Vec<Type> = cx[continuing].params().iter().map(|&param| cx[param].ty).collect();
    cx.focus(start);
    let (block, region) = exits::block(cx, &types);
    regions::move_tail(cx, Some(start), region, UNROLLED);
    terminate(cx, body, Op::Continue, &exits::result_values(cx, block));
    exits::redirect(cx, region, &continues.into_iter().collect(), &types, UNROLLED);
    let inside: Vec<InstId> = breaks.into_iter().filter(|&jump| exits::outermost_in(cx, body, jump) == block).collect();
    if !inside.is_empty() {
        exits::relay(cx, block, &inside, &exits::result_types(cx, id));
    }
    exits::dissolve(cx, block);
}

struct Copier<'a> {
    trips: &'a Trips,
    is_last: bool,
    map: ValueMap,
}

impl Copier<'_> {
    /// Copies one trip, and returns what it carries to the next if there is one.
    fn trip(&mut self, cx: &mut Context, id: InstId, mut carried: Operands) -> Option<Operands> {
        for region in regions::regions(cx, id) {
            self.substitute(cx, cx[region].params().to_vec(), carried);
            carried = self.region(cx, region)?;
        }
        Some(carried)
    }

    fn substitute(&mut self, cx: &mut Context, merges: Vec<InstId>, values: Operands) {
        for (merge, value) in merges.into_iter().zip(values) {
            cx.substitute(cx.place(merge), value, "each unrolled trip gives it a value");
            self.map.insert(merge, value);
        }
    }

    /// Copies a region's instructions, and returns what its terminator passes on, unless that leaves the loop.
    fn region(&mut self, cx: &mut Context, region: RegionId) -> Option<Operands> {
        let last = terminator(cx, region);
        let mut next = cx[region].first();
        while let Some(id) = next.filter(|&id| id != last) {
            next = cx[id].next();
            match self.trips.test.arms.filter(|_| id == self.trips.test.inst) {
                Some([leaves, stays]) => {
                    let results = self.region(cx, if self.is_last { leaves } else { stays })?;
                    self.substitute(cx, cx[id].results().to_vec(), results);
                }
                None => _ = cx.copy(cx.place(id), &mut self.map, UNROLLED),
            }
        }
        let copy_of = |value: Value| value.inst().and_then(|id| self.map.get(&id).copied()).unwrap_or(value);
        let args: Operands = operands(cx, last).into_iter().map(copy_of).collect();
        match cx[last].op {
            Op::Yield | Op::Continue => Some(args),
            Op::BreakIf => self.break_if(cx, last, &args),
            _ => {
                cx.copy(cx.place(last), &mut self.map, UNROLLED);
                None
            }
        }
    }

    fn break_if(&self, cx: &mut Context, id: InstId, args: &[Value]) -> Option<Operands> {
        let result_count = cx.function().target(id).map_or(0, |owner| cx[owner].results().len());
        let (next, results) = args[1..].split_at(args.len() - 1 - result_count);
        if id != self.trips.test.inst {
            exits::break_if(cx, args[0], results);
        } else if self.is_last {
            cx.emit(Op::Break, Type::Void, results);
            return None;
        }
        Some(next.into())
    }
}

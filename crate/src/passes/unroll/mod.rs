//! Writes out the trips of short loops whose bounds are constants.

mod copies;
mod trips;

use rustc_hash::FxHashSet;

use self::trips::{Trips, Unknown};
use super::shared::cost::cost;
use super::shared::regions::operands;
use super::shared::remarks::{Remarks, count, varying_input};
use crate::analysis::alias::local_root;
use crate::ir::{Build, Inst, InstId, Value};
use crate::ops::{Effect, Op};
use crate::transform::{Context, Pass, Visitor};

const MAX_TRIPS: usize = 16;
/// The most weight that unrolling one loop adds, and the most if it makes the indices of a local array constant.
const MAX_ADDED_WEIGHT: usize = 48;
const MAX_ADDED_FOR_ARRAYS: usize = 128;
/// What a call or an inner loop is taken to weigh.
const OPAQUE_WEIGHT: usize = 16;
/// The most instructions that unrolling adds to a module, and the most in a loop that is considered at all.
const MAX_GROWTH: usize = 20_000;
const MAX_BODY: usize = 400;

#[derive(Default)]
pub(crate) struct Unroll {
    /// Whether the sine of a counter may become a constant, which the host then computes otherwise than a GPU would.
    folds_approximations: bool,
    remarks: Remarks,
    growth: usize,
}

impl Pass for Unroll {
    fn name(&self) -> &'static str {
        if self.folds_approximations { "unroll-fast" } else { "unroll" }
    }

    fn help(&self) -> &'static str {
        match self.folds_approximations {
            true => "Also unrolls loops in which a sine or a power of the counter then becomes a constant",
            false => "Writes out the trips of short loops with constant bounds",
        }
    }

    fn transform_body(&mut self, cx: &mut Context) {
        cx.walk(self);
    }
}

impl Visitor for Unroll {
    fn stops_at(_: &Inst) -> bool {
        false
    }

    fn leave(&mut self, cx: &mut Context, id: InstId) {
        if cx[id].op != Op::Loop {
            return;
        }
        let span = cx[id].span;
        let trips = match trips::count(cx, id, MAX_TRIPS) {
            Ok(trips) => trips,
            Err(unknown) => return self.remarks.remark(cx, span, |cx| explain(cx, id, unknown)),
        };
        let written = || count(trips.whole, "trip");
        if trips.whole > 1 && divides_hash_by_carried_value(cx, id) {
            let reason = "would make the divisor of a hash a constant, which drivers replace by its reciprocal";
            return self.remarks.remark(cx, span, |_| format!("not unrolled: {} {reason}", written()));
        }
        match self.growth_of(cx, id, &trips) {
            Ok(growth) => {
                self.growth += growth;
                self.remarks.remark(cx, span, |_| format!("unrolled: {}", written()));
                copies::unroll(cx, id, &trips);
            }
            Err(reason) => self.remarks.remark(cx, span, |_| format!("not unrolled: {} {reason}", written())),
        }
    }
}

impl Unroll {
    pub(crate) fn fast() -> Self {
        Unroll { folds_approximations: true, ..Unroll::default() }
    }

    /// How many instructions unrolling adds, if it is worth that.
    fn growth_of(&self, cx: &Context, id: InstId, trips: &Trips) -> Result<usize, &'static str> {
        const TOO_LONG: &str = "would add too much code";
        if trips.whole <= 1 {
            return Ok(0);
        }
        let function = cx.function();
        let inside = cx[id].regions().iter().flat_map(|&region| function.walk_region(region));
        let mut constants: FxHashSet<InstId> = trips.counters.iter().copied().collect();
        let (mut length, mut weight, mut allowed) = (0, 0, MAX_ADDED_WEIGHT);
        for inner in inside {
            let is_constant = |&arg: &Value| match cx.resolve(arg) {
                Value::Inst(used) => constants.contains(&used),
                other => cx.module().as_constant(other).is_some(),
            };
            let inst = &cx[inner];
            if inst.op == Op::Access
                && cx.arg(inner, 1).inst().is_some_and(|index| constants.contains(&index))
                && local_root(function, inner.into()).is_some()
            {
                allowed = MAX_ADDED_FOR_ARRAYS;
            }
            match inst.op {
                Op::Loop | Op::Call(_) => weight += OPAQUE_WEIGHT,
                op if op.def().effect == Effect::Pure && inst.args.iter().all(is_constant) => {
                    if !self.folds_approximations && !op.is_portable(cx.module()) {
                        return Err("would move an approximate function from the GPU to the host");
                    }
                    constants.insert(inner);
                }
                _ => weight += cost(cx, inner).weight() as usize,
            }
            length += 1;
            if length > MAX_BODY || weight > MAX_ADDED_FOR_ARRAYS {
                return Err(TOO_LONG);
            }
        }
        match trips.whole - 1 {
            added if added * weight > allowed => Err(TOO_LONG),
            added if self.growth + added * length > MAX_GROWTH => Err("would pass the budget for growth"),
            added => Ok(added * length),
        }
    }
}

/// Whether a loop divides what feeds a hash by a value that it carries from a constant start.
fn divides_hash_by_carried_value(cx: &mut Context, id: InstId) -> bool {
    let body = cx[id].regions()[0];
    let carried = cx[body].params().iter().zip(&cx[id].args);
    let from_constants: Vec<Value> = carried
        .filter(|&(_, &start)| cx.module().as_constant(cx.resolve(start)).is_some())
        .map(|(&it, _)| it.into())
        .collect();
    let divides = |&inner: &InstId| {
        cx[inner].op == Op::Div && {
            let divisor = cx.arg(inner, 1);
            let splatted = cx.definition(divisor).filter(|inst| inst.op == Op::Splat).map(|splat| splat.args[0]);
            from_constants.contains(&splatted.unwrap_or(divisor))
        }
    };
    let divisions: Vec<InstId> = cx.function().walk_region(body).filter(divides).collect();
    divisions.into_iter().any(|division| cx.feeds_hash(division))
}

fn explain(cx: &Context, id: InstId, unknown: Unknown) -> String {
    let is_carried = |value: InstId| cx[cx[id].regions()[0]].params().contains(&value);
    let reason = match unknown {
        Unknown::TooMany => format!("it makes more than {MAX_TRIPS} trips"),
        Unknown::NoTest => "it has no test that runs on every trip".to_owned(),
        Unknown::DependsOn(test) => {
            let params = cx[cx[id].regions()[0]].params().iter().zip(&cx[id].args);
            let is_tested = |param: InstId| test.inst().is_some_and(|test| operands(cx, test).contains(&param.into()));
            let starts = params.filter(|(param, _)| is_tested(**param)).map(|(_, &start)| start);
            match [test].into_iter().chain(starts).find_map(|value| varying_input(cx, value, is_carried)) {
                Some(name) => format!("the bound depends on `{name}`"),
                None => "the bound is not a constant".to_owned(),
            }
        }
    };
    format!("not unrolled: {reason}")
}

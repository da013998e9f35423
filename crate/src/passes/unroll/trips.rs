//! Counts the trips of a loop by running its counters, so that any start, step and test will do.

use smallvec::SmallVec;

use crate::ir::{Build, InstId, Operands, RegionId, Value};
use crate::ops::{Effect, Op};
use crate::passes::shared::regions::{falls_through, operands, terminator};
use crate::passes::shared::{exits, folding};
use crate::transform::Context;

/// How many instructions deep a test or a step is followed, and how many tests are.
const MAX_DEPTH: u32 = 5;
const MAX_TESTS: usize = 4;

pub(crate) struct Trips {
    /// How often the body runs to its end. Other exits may make that fewer.
    pub whole: usize,
    /// The test that ends the loop, after those trips and on no earlier one.
    pub test: Test,
    /// The parameters that are constants on every trip.
    pub counters: SmallVec<[InstId; 4]>,
}

/// A way out that every trip comes by: an `if` directly in the body, or the `break_if`.
#[derive(Clone, Copy)]
pub(crate) struct Test {
    pub inst: InstId,
    /// For an `if`, the arm that leaves and the arm that stays.
    pub arms: Option<[RegionId; 2]>,
}

#[derive(Clone, Copy)]
pub(crate) enum Unknown {
    NoTest,
    TooMany,
    DependsOn(Value),
}

type Known = SmallVec<[(InstId, Value); 4]>;

pub(crate) fn count(cx: &mut Context, id: InstId, most: usize) -> Result<Trips, Unknown> {
    let (body, continuing) = (cx[id].regions()[0], cx[id].regions()[1]);
    let (continues, last) = (exits::continues(cx, body), terminator(cx, continuing));
    let mut tests = tests(cx, id, &continues);
    tests.retain(|_| cx[last].op != Op::Unreachable);
    let first = tests.first().map_or(Unknown::NoTest, |test| Unknown::DependsOn(cx.arg(test.inst, 0)));
    let params: SmallVec<[InstId; 8]> = cx[body].params().into();
    let starts = params.iter().enumerate().map(|(position, &param)| (param, cx.arg(id, position)));
    let mut known: Known = starts.filter(|&(_, start)| cx.module().as_constant(start).is_some()).collect();
    for trip in 0..=most {
        let counters: SmallVec<_> = known.iter().map(|&(param, _)| param).collect();
        carry_to_continuing(cx, continuing, &continues, &mut known);
        let mut decided = SmallVec::new();
        for test in tests {
            let Some(holds) = evaluate(cx, cx.arg(test.inst, 0), &known, MAX_DEPTH) else { continue };
            let leaves_if = test.arms.is_none_or(|[leaves, _]| leaves == cx[test.inst].regions()[0]);
            if (cx.module().as_number(holds) == Some(1.0)) == leaves_if {
                let whole = trip + usize::from(test.arms.is_none());
                return if whole <= most { Ok(Trips { whole, test, counters }) } else { Err(Unknown::TooMany) };
            }
            decided.push(test);
        }
        if decided.is_empty() {
            return Err(first);
        }
        tests = decided;
        let skipped = usize::from(cx[last].op == Op::BreakIf);
        let wanted = params.iter().enumerate().filter(|(_, param)| counters.contains(param));
        let step = |(at, &param): (usize, &InstId)| {
            Some((param, evaluate(cx, cx.arg(last, skipped + at), &known, MAX_DEPTH)?))
        };
        known = wanted.filter_map(step).collect();
    }
    Err(Unknown::TooMany)
}

/// A test in the body counts only if no `continue` can skip it.
fn tests(cx: &Context, id: InstId, continues: &[InstId]) -> SmallVec<[Test; MAX_TESTS]> {
    let (function, body) = (cx.function(), cx[id].regions()[0]);
    let end = continues.first().map(|&first| exits::outermost_in(cx, body, first));
    let guard = |inst: InstId| match (cx[inst].op, cx[inst].regions()) {
        (Op::If, &[a, b]) => [[a, b], [b, a]]
            .into_iter()
            .find(|&[leaves, stays]| {
                matches!(cx[terminator(cx, leaves)].op, Op::Break | Op::Return) && falls_through(cx, stays)
            })
            .map(|arms| Test { inst, arms: Some(arms) }),
        _ => None,
    };
    let guards = function.insts(body).take_while(|&inst| Some(inst) != end).filter_map(guard).take(MAX_TESTS - 1);
    let last = Some(terminator(cx, cx[id].regions()[1])).filter(|&last| cx[last].op == Op::BreakIf);
    guards.chain(last.map(|inst| Test { inst, arms: None })).collect()
}

/// Adds the parameters of the continuing region to which every `continue` gives the same constant.
fn carry_to_continuing(cx: &mut Context, continuing: RegionId, continues: &[InstId], known: &mut Known) {
    for position in 0..cx[continuing].params().len() {
        let Some(given) = continues.first().map(|&first| cx.arg(first, position)) else { return };
        if continues.iter().all(|&other| cx.arg(other, position) == given)
            && let Some(value) = evaluate(cx, given, known, MAX_DEPTH)
        {
            known.push((cx[continuing].params()[position], value));
        }
    }
}

fn evaluate(cx: &mut Context, value: Value, known: &Known, depth: u32) -> Option<Value> {
    let Value::Inst(id) = value else { return cx.module().as_constant(value).map(|_| value) };
    let (op, ty) = (cx[id].op, cx[id].ty);
    if op == Op::Param {
        return known.iter().find(|(param, _)| *param == id).map(|&(_, value)| value);
    }
    // A GPU may round an approximate function otherwise, and so make another number of trips.
    if depth == 0 || op.def().effect != Effect::Pure || !op.is_portable(cx.module()) || cx[id].args.len() > 4 {
        return None;
    }
    let args = operands(cx, id).into_iter().map(|arg| evaluate(cx, arg, known, depth - 1));
    let args: Operands = args.collect::<Option<_>>()?;
    folding::fold(cx.tables(), op, ty, &args)
}

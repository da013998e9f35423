//! About how many trips a counted loop makes, whether its counter is a variable or a parameter.
//!
//! This is for estimates, at any step. `unroll` has to be exact, and only takes short loops over values.

use crate::ir::{Function, InstId, Module, RegionId, Type, Value};
use crate::ops::Op;

/// A loop that goes on for longer is taken to end here.
const MAX_TRIPS: u32 = 4096;
/// How many instructions deep a test or a step is followed, and how many tests are.
const MAX_DEPTH: u32 = 5;
const MAX_TESTS: usize = 4;

/// The most trips that a loop makes, if one of its tests depends only on a counter and constants.
pub(super) fn fixed_trips(module: &Module, function: &Function, id: InstId) -> Option<u32> {
    let &[body, continuing] = function[id].regions() else { return None };
    let counted = Loop { module, function, id, body, continuing };
    let leaves = |arm: RegionId| function[arm].last().is_some_and(|last| function[last].op == Op::Break);
    let test = |inst: InstId| match (function[inst].op, function[inst].regions()) {
        (Op::BreakIf, _) => Some((inst, true)),
        (Op::If, &[accept, reject]) if leaves(accept) != leaves(reject) => Some((inst, leaves(accept))),
        _ => None,
    };
    let tests = function.insts(body).chain(function.insts(continuing)).filter_map(test).take(MAX_TESTS);
    tests.filter_map(|(test, leaves_if)| counted.trips(test, leaves_if)).min()
}

struct Loop<'a> {
    module: &'a Module,
    function: &'a Function,
    id: InstId,
    body: RegionId,
    continuing: RegionId,
}

impl Loop<'_> {
    fn trips(&self, test: InstId, leaves_if: bool) -> Option<u32> {
        let condition = self.function[test].args[0];
        let counter = self.counter_in(condition, MAX_DEPTH)?;
        let (start, next) = self.start_and_next(counter)?;
        let is_last = self.function.region_of(test) == self.continuing;
        let mut now = self.module.as_number(start)?;
        for trip in 0..MAX_TRIPS {
            let then = self.evaluate(next, counter, now, MAX_DEPTH)?;
            // By the end of a trip, a variable holds the next trip's count.
            let tested = if is_last && self.function[counter].op == Op::Var { then } else { now };
            if (self.evaluate(condition, counter, tested, MAX_DEPTH)? != 0.0) == leaves_if {
                return Some(trip + u32::from(is_last));
            }
            now = then;
        }
        Some(MAX_TRIPS)
    }

    /// The first variable or parameter of the body that a value is computed from.
    fn counter_in(&self, value: Value, depth: u32) -> Option<InstId> {
        let id = self.uncarried(value).inst().filter(|_| depth > 0)?;
        match self.function[id].op {
            Op::Var => Some(id),
            Op::Param => (self.function.region_of(id) == self.body).then_some(id),
            _ => self.function[id].args.iter().take(2).find_map(|&arg| self.counter_in(arg, depth - 1)),
        }
    }

    fn start_and_next(&self, counter: InstId) -> Option<(Value, Value)> {
        let function = self.function;
        let given_by = |id: InstId| {
            let (position, _) = function.flows(id).find(|&(_, merge)| merge == counter)?;
            Some(function[id].args[position])
        };
        if function[counter].op == Op::Param {
            return given_by(self.id).zip(given_by(function[self.continuing].last()?));
        }
        let insts = [self.body, self.continuing].into_iter().flat_map(|region| function.walk_region(region));
        let writes = |&id: &InstId| function[id].op != Op::Load && function[id].args.contains(&counter.into());
        let [store] = insts.filter(writes).collect::<Vec<_>>()[..] else { return None };
        let is_on_every_trip = function.ancestors(store).next() == Some(self.id);
        let start = std::iter::successors(function[self.id].previous(), |&id| function[id].previous())
            .find(|id| *id == counter || writes(id) || !function[*id].regions().is_empty())?;
        let sets = |id: InstId| matches!(function[id].op, Op::Var | Op::Store);
        let value = |id: InstId| function[id].args.last().copied().filter(|_| sets(id));
        value(start).zip(value(store)).filter(|_| is_on_every_trip)
    }

    /// For a parameter of the continuing region, what the body's last `continue` gives it.
    fn uncarried(&self, value: Value) -> Value {
        let function = self.function;
        let given = function[self.body].last().and_then(|last| {
            let is_it =
                |&(_, merge): &(usize, InstId)| Value::Inst(merge) == value && function[last].op == Op::Continue;
            function.flows(last).find(is_it).map(|(position, _)| function[last].args[position])
        });
        given.unwrap_or(value)
    }

    fn evaluate(&self, value: Value, counter: InstId, now: f64, depth: u32) -> Option<f64> {
        let value = self.uncarried(value);
        let Some(id) = value.inst() else { return self.module.as_number(value) };
        if id == counter {
            return Some(now);
        }
        let inst = &self.function[id];
        let operand = |position: usize| self.evaluate(*inst.args.get(position)?, counter, now, depth.checked_sub(1)?);
        let number = match inst.op {
            Op::Let | Op::Load | Op::Convert => operand(0)?,
            Op::Neg => -operand(0)?,
            Op::Not => f64::from(operand(0)? == 0.0),
            Op::Add => operand(0)? + operand(1)?,
            Op::Sub => operand(0)? - operand(1)?,
            Op::Mul => operand(0)? * operand(1)?,
            Op::Div => operand(0)? / operand(1)?,
            Op::Lt => f64::from(operand(0)? < operand(1)?),
            Op::Le => f64::from(operand(0)? <= operand(1)?),
            Op::Gt => f64::from(operand(0)? > operand(1)?),
            Op::Ge => f64::from(operand(0)? >= operand(1)?),
            Op::Eq => f64::from(operand(0)? == operand(1)?),
            Op::Ne => f64::from(operand(0)? != operand(1)?),
            _ => return None,
        };
        let Type::Scalar(scalar) = inst.ty else { return None };
        Some(scalar.decode(scalar.encode(number)))
    }
}

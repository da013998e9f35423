//! What a whole invocation costs at each step.
//!
//! Inlining and unrolling make the text longer and an invocation no dearer, so only this figure compares steps fairly.

use rustc_hash::FxHashMap;

use super::Inspector;
use super::summary::cost_of;
use super::trips::fixed_trips;
use crate::ir::{FunctionId, InstId, Module, Table};
use crate::ops::Op;
use crate::source::Span;

/// A function's work, with loops still to be multiplied out.
#[derive(Default)]
struct Work {
    /// The function's body, then each loop after the one around it.
    scopes: Vec<Scope>,
}

#[derive(Default)]
struct Scope {
    outer: usize,
    span: Span,
    trips: Option<u32>,
    weight: f64,
    calls: Vec<FunctionId>,
}

impl Work {
    fn of(module: &Module, id: FunctionId) -> Work {
        let function = &module.functions[id];
        let mut scopes = vec![Scope::default()];
        let mut scope_within = Table::<InstId, usize>::with_length(function.id_bound());
        for id in function.walk() {
            let outer = function.ancestors(id).next().map_or(0, |owner| scope_within[owner]);
            scopes[outer].weight += f64::from(cost_of(module, function, id).weight());
            scope_within[id] = outer;
            match function[id].op {
                Op::Call(callee) => scopes[outer].calls.push(callee),
                Op::Loop => {
                    scope_within[id] = scopes.len();
                    let trips = fixed_trips(module, function, id);
                    scopes.push(Scope { outer, span: function[id].span, trips, ..Scope::default() });
                }
                _ => {}
            }
        }
        Work { scopes }
    }

    fn total(&self, callees: &Table<FunctionId, f64>, usual_trips: &FxHashMap<Span, f64>) -> f64 {
        let own = |scope: &Scope| scope.weight + scope.calls.iter().map(|&callee| callees[callee]).sum::<f64>();
        let mut totals: Vec<f64> = self.scopes.iter().map(own).collect();
        for (index, scope) in self.scopes.iter().enumerate().skip(1).rev() {
            let trips = scope.trips.map(f64::from).or_else(|| usual_trips.get(&scope.span).copied());
            totals[scope.outer] += totals[index] * trips.unwrap_or(1.0);
        }
        totals[0].min(MAX_COST)
    }
}

/// Nested calls and loops multiply without bound, and JSON has no infinity.
const MAX_COST: f64 = 1e15;

impl Inspector {
    /// For each step, the cost of its dearest entry point.
    pub(super) fn invocation_costs(&self) -> Vec<f64> {
        let steps = &self.compilation.trace.steps;
        // Steps share the functions that did not change.
        let mut works = FxHashMap::<*const _, Work>::default();
        let mut orders = Vec::with_capacity(steps.len());
        for (index, step) in steps.iter().enumerate() {
            let survey = |module: &Module| {
                let order = module.callees_first();
                for &id in &order {
                    works.entry(std::ptr::from_ref(&step.after.functions[id])).or_insert_with(|| Work::of(module, id));
                }
                order
            };
            orders.push(if step.changed { self.at(index, survey) } else { None });
        }
        let usual_trips = usual_trips(works.values());
        let mut latest = 0.0;
        let costs = steps.iter().zip(orders).map(|(step, order)| {
            let Some(order) = order else { return latest };
            let functions = &step.after.functions;
            let mut totals = Table::<FunctionId, f64>::default();
            for id in order {
                totals[id] = works[&std::ptr::from_ref(&functions[id])].total(&totals, &usual_trips);
            }
            let is_library = functions.iter().all(|(_, function)| function.entry.is_none());
            let roots = functions.iter().filter(|(_, function)| is_library || function.entry.is_some());
            latest = roots.map(|(id, _)| totals[id]).fold(0.0, f64::max).round();
            latest
        });
        costs.collect()
    }
}

/// The mean trips of each loop of the source, wherever they are known. A bound that only shows once a call is inlined
/// was as fixed before, and must count the same at every step.
fn usual_trips<'a>(works: impl Iterator<Item = &'a Work>) -> FxHashMap<Span, f64> {
    let mut sums = FxHashMap::<Span, (f64, f64)>::default();
    for scope in works.flat_map(|work| &work.scopes).filter(|scope| !scope.span.is_none()) {
        if let Some(trips) = scope.trips {
            let (sum, count) = sums.entry(scope.span).or_default();
            *sum += f64::from(trips);
            *count += 1.0;
        }
    }
    sums.into_iter().map(|(span, (sum, count))| (span, sum / count)).collect()
}

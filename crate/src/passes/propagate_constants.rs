//! Conditional constant propagation: assumes that a branch is not taken and a loop changes nothing until shown wrong.

use smallvec::SmallVec;

use super::shared::folding::{may_fold, try_fold};
use super::shared::{merges, regions};
use crate::ir::{Build, InstId, Operands, RegionId, Table, Value};
use crate::ops::{Effect, Op};
use crate::transform::{Context, Pass};

/// After this many trips through a loop have each shown something new, all that it carries is taken to vary.
const MAX_TRIPS: u8 = 6;

pub(crate) struct PropagateConstants;

impl Pass for PropagateConstants {
    fn name(&self) -> &'static str {
        "propagate-constants"
    }

    fn help(&self) -> &'static str {
        "Follows constants and unchanged values through branches and loops"
    }

    fn transform_body(&mut self, cx: &mut Context) {
        let mut solver = Solver { facts: Table::with_length(cx.function().id_bound()), ..Solver::default() };
        solver.region(cx, cx.function().body(), 0);
        let Solver { facts, mut found, .. } = solver;
        found.retain(|&id| matches!(facts[id], Fact::Always(_)));
        let is_merge = |cx: &Context, id: InstId| matches!(cx[id].op, Op::Param | Op::Result);
        if found.iter().any(|&id| is_merge(cx, id)) {
            merges::disconnect(cx, |merge| matches!(facts[merge], Fact::Always(_)), "one of its values never varies");
        }
        for id in found {
            let reason = if is_merge(cx, id) { "it is the same on every path" } else { "its operands are constants" };
            if let Fact::Always(value) = facts[id] {
                cx.replace(id, value, reason);
            }
        }
    }
}

/// What is known of a value. It only ever moves down this list.
#[derive(Clone, Copy, Default, PartialEq)]
enum Fact {
    #[default]
    Unreached,
    Always(Value),
    Varies,
}

#[derive(Default)]
struct Solver {
    facts: Table<InstId, Fact>,
    /// Every value that has ever seemed not to vary.
    found: Vec<InstId>,
    depth: Table<RegionId, usize>,
    is_left: Table<InstId, bool>,
    is_continued: Table<InstId, bool>,
    /// For a loop: whether what it carries has changed since its body was last gone through.
    is_stale: Table<InstId, bool>,
    trips: Table<InstId, u8>,
}

impl Solver {
    fn value(&self, value: Value) -> Value {
        match value.inst().map(|id| self.facts[id]) {
            Some(Fact::Always(known)) => known,
            _ => value,
        }
    }

    /// Returns whether that was news.
    fn learn(&mut self, id: InstId, fact: Fact) -> bool {
        let known = self.facts[id];
        self.facts[id] = if known == Fact::Unreached || known == fact { fact } else { Fact::Varies };
        if known == Fact::Unreached && fact != Fact::Varies {
            self.found.push(id);
        }
        self.facts[id] != known
    }

    fn region(&mut self, cx: &mut Context, region: RegionId, depth: usize) {
        self.depth[region] = depth;
        let mut next = cx[region].first();
        while let Some(id) = next {
            next = cx[id].next();
            match cx[id].op.def().effect {
                Effect::Pure if self.facts[id] != Fact::Varies => self.evaluate(cx, id),
                Effect::Control => {
                    self.control(cx, id, depth);
                    next = next.filter(|_| self.is_left[id]);
                }
                Effect::Terminator => self.jump(cx, id),
                _ => {}
            }
        }
    }

    fn evaluate(&mut self, cx: &mut Context, id: InstId) {
        let args = cx[id].args.iter().map(|&arg| self.value(arg));
        if !may_fold(cx.module(), cx[id].op, args.clone()) {
            self.facts[id] = Fact::Varies;
            return;
        }
        let args: Operands = args.collect();
        let fact = try_fold(cx, id, &args).ok().flatten().map_or(Fact::Varies, Fact::Always);
        self.learn(id, fact);
    }

    fn control(&mut self, cx: &mut Context, id: InstId, depth: usize) {
        let inner = regions::regions(cx, id);
        if cx[id].op != Op::Loop {
            let taken = regions::taken_region(cx, id, self.value(cx[id].args[0]));
            for region in inner.into_iter().filter(|&region| taken.is_none_or(|taken| taken == region)) {
                self.region(cx, region, depth + 1);
            }
            return;
        }
        self.flow(cx, id, id, |_| true);
        loop {
            self.is_stale[id] = false;
            self.region(cx, inner[0], depth + 1);
            if self.is_continued[id] {
                self.region(cx, inner[1], depth + 1);
            }
            if !self.is_stale[id] {
                break;
            }
            self.trips[id] = self.trips[id].saturating_add(1);
            if self.trips[id] >= MAX_TRIPS {
                cx[inner[0]].params().iter().for_each(|&param| self.facts[param] = Fact::Varies);
            }
        }
    }

    fn jump(&mut self, cx: &Context, id: InstId) {
        let Some(target) = cx.function().target(id) else { return };
        let (leaves, repeats) = match cx[id].op {
            Op::BreakIf => {
                let condition = cx.module().as_number(self.value(cx[id].args[0]));
                (condition != Some(0.0), condition != Some(1.0))
            }
            Op::Continue => (false, true),
            Op::Yield => (cx[target].op == Op::If, true),
            _ => (true, false),
        };
        self.is_left[target] |= leaves;
        self.is_continued[target] |= cx[id].op == Op::Continue;
        self.flow(cx, id, target, |op| if op == Op::Result { leaves } else { repeats });
    }

    fn flow(&mut self, cx: &Context, id: InstId, target: InstId, is_taken: impl Fn(Op) -> bool) {
        let function = cx.function();
        let outside = self.depth[function.region_of(target)];
        let flows: SmallVec<[(usize, InstId); 8]> = function.flows(id).collect();
        for (position, merge) in flows.into_iter().filter(|&(_, merge)| is_taken(function[merge].op)) {
            let value = self.value(function[id].args[position]);
            let is_in_scope = value.inst().is_none_or(|source| {
                let region = function.region_of(source);
                let is_carried = function[source].op == Op::Param && function[region].owner() == Some(target);
                self.depth[region] <= outside || (is_carried && function[id].op == Op::Continue)
            });
            let is_news = self.learn(merge, if is_in_scope { Fact::Always(value) } else { Fact::Varies });
            self.is_stale[target] |= is_news && function[merge].op == Op::Param && function[id].op != Op::Continue;
        }
    }
}

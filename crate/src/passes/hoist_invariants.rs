//! Loop-invariant code motion.

use super::shared::cost::cost;
use super::shared::regions::operands;
use super::shared::remarks::Remarks;
use crate::ir::{InstId, Position, Table, Value};
use crate::ops::Op;
use crate::transform::{Context, Pass, Visitor};

#[derive(Default)]
pub(crate) struct HoistInvariants {
    remarks: Remarks,
    /// The loops around the walk, outermost first.
    loops: Vec<InstId>,
    levels: Table<InstId, Level>,
}

/// Counts of the loops around a value.
#[derive(Clone, Copy, Default)]
struct Level {
    actual: u32,
    /// Where its operands would let it be. Work that is free stays behind until something that moves needs it.
    least: u32,
}

impl Pass for HoistInvariants {
    fn name(&self) -> &'static str {
        "hoist-invariants"
    }

    fn help(&self) -> &'static str {
        "Moves work that is the same on every trip out of its loop"
    }

    fn transform_body(&mut self, cx: &mut Context) {
        self.levels.clear();
        cx.walk(self);
    }
}

impl HoistInvariants {
    fn pin(&mut self, id: InstId, depth: usize) {
        self.levels[id] = Level { actual: depth as u32, least: depth as u32 };
    }

    /// Moves an instruction out, after the operands that have stayed behind.
    fn hoist(&mut self, cx: &mut Context, root: InstId) {
        let mut pending = vec![root];
        while let Some(&id) = pending.last() {
            let (level, waiting) = (self.levels[id], pending.len());
            let is_behind = |arg: &InstId| self.levels[*arg].least < self.levels[*arg].actual;
            pending.extend(operands(cx, id).into_iter().filter_map(Value::inst).filter(is_behind));
            if pending.len() == waiting {
                pending.pop();
                if level.least < level.actual {
                    cx.move_to(id, Position::Before(self.loops[level.least as usize]), "it is the same on every trip");
                    self.levels[id].actual = level.least;
                }
            }
        }
    }
}

impl Visitor for HoistInvariants {
    fn enter(&mut self, cx: &mut Context, id: InstId) {
        let depth = self.loops.len();
        if cx[id].op == Op::Loop {
            self.loops.push(id);
            let params = cx[id].regions().iter().flat_map(|&region| cx[region].params());
            return params.for_each(|&param| self.pin(param, depth + 1));
        }
        if depth == 0 {
            return;
        }
        self.pin(id, depth);
        let least =
            cx[id].args.iter().filter_map(|arg| arg.inst()).map(|arg| self.levels[arg].least).max().unwrap_or(0);
        // Work that a branch guards may run on no trip at all.
        let is_guarded = || cx.ancestors().next().is_some_and(|owner| cx[owner].op != Op::Loop);
        if least as usize == depth || is_guarded() || !cx.is_speculatable(id) {
            return;
        }
        self.levels[id].least = least;
        if cost(cx, id).weight() > 0 {
            self.remarks.remark(cx, cx[id].span, |_| "moved out of the loop: it is the same on every trip");
            self.hoist(cx, id);
        }
    }

    fn leave(&mut self, cx: &mut Context, id: InstId) {
        self.loops.pop_if(|innermost| *innermost == id);
        cx[id].results().iter().for_each(|&result| self.pin(result, self.loops.len()));
    }
}

//! Walking a function while it changes.

use smallvec::SmallVec;

use super::Context;
use crate::ir::{Build, Inst, InstId, Operands, Position, RegionId, Value};
use crate::ops::Op;

/// The stops of [`Context::walk`].
pub trait Visitor {
    /// Whether to stop at an instruction that is not control flow. The operands of one that is passed over may be
    /// out of date: see [`Context::resolve`].
    fn stops_at(_inst: &Inst) -> bool {
        true
    }
    /// At every instruction, before its regions. If it is removed here, they are not walked.
    fn enter(&mut self, _cx: &mut Context, _inst: InstId) {}
    /// Before a region's first instruction.
    fn enter_region(&mut self, _cx: &mut Context, _region: RegionId) {}
    /// After its last.
    fn leave_region(&mut self, _cx: &mut Context, _region: RegionId) {}
    /// At every `if`, `switch` and `loop`, after its regions.
    fn leave(&mut self, _cx: &mut Context, _inst: InstId) {}
}

struct Each<F>(F);

impl<F: FnMut(&mut Context, InstId)> Visitor for Each<F> {
    fn enter(&mut self, cx: &mut Context, inst: InstId) {
        self.0(cx, inst);
    }
}

impl Context<'_> {
    /// Visits every instruction of the open function in order, each before what it holds.
    pub fn each(&mut self, visit: impl FnMut(&mut Context, InstId)) {
        self.walk(&mut Each(visit));
    }

    /// Visits the instructions that `is_wanted` picks at the start. That is quicker than [`Context::each`] if they
    /// are few, but the operands of the others may be out of date.
    pub fn each_where(&mut self, is_wanted: impl Fn(&Inst) -> bool, mut visit: impl FnMut(&mut Context, InstId)) {
        let function = self.function();
        for id in function.walk().filter(|&id| is_wanted(&function[id])).collect::<Vec<_>>() {
            if self.is_open(id) {
                self.focus(id);
                visit(self, id);
            }
        }
    }

    /// Takes a visitor through the open function.
    pub fn walk(&mut self, visitor: &mut impl Visitor) {
        self.walk_region(self.function().body(), visitor);
    }

    /// Takes a visitor through one region, and all that it holds.
    pub fn walk_region<V: Visitor>(&mut self, region: RegionId, visitor: &mut V) {
        visitor.enter_region(self, region);
        let is_stop = |inst: &Inst| V::stops_at(inst) || !inst.regions().is_empty();
        self.each_stop_in(region, is_stop, |cx, id| {
            visitor.enter(cx, id);
            if cx[id].regions().is_empty() {
                return;
            }
            for inner in SmallVec::<[RegionId; 2]>::from_slice(cx[id].regions()) {
                if cx.is_open(id) {
                    cx.walk_region(inner, visitor);
                }
            }
            if cx.is_open(id) {
                cx.focus(id);
                visitor.leave(cx, id);
            }
        });
        if !self.is_fatal {
            visitor.leave_region(self, region);
        }
    }

    fn is_open(&self, id: InstId) -> bool {
        !self.is_fatal && self.function().contains(id)
    }

    /// Visits the instructions directly in a region: the base for a pass that recurses by itself.
    ///
    /// `visit` may make any edit. What it puts before the current instruction or directly after it is not visited,
    /// unless it asks with [`Context::revisit`].
    pub fn each_in(&mut self, region: RegionId, visit: impl FnMut(&mut Context, InstId)) {
        self.each_stop_in(region, |_| true, visit);
    }

    fn each_stop_in(
        &mut self,
        region: RegionId,
        is_stop: impl Fn(&Inst) -> bool,
        mut visit: impl FnMut(&mut Context, InstId),
    ) {
        let (depth, outer_revisits) = (self.open.cursors.len(), self.open.revisits.len());
        self.open.cursors.push(self[region].first());
        while let Some(mut id) = self.open.cursors[depth].filter(|&id| self.is_open(id)) {
            let function = self.function();
            let mut rest = std::iter::successors(Some(id), |&id| function[id].next());
            let Some(stop) = rest.find(|&id| is_stop(&function[id])) else { break };
            (id, self.open.cursors[depth]) = (stop, function[stop].next());
            loop {
                let waiting = self.open.revisits.len();
                if self.is_open(id) {
                    self.focus(id);
                    visit(self, id);
                }
                // They are taken from the end, but run in the order in which they were asked for.
                self.open.revisits[waiting..].reverse();
                match self.open.revisits.len() > outer_revisits {
                    true => id = self.open.revisits.pop().unwrap_or(id),
                    false => break,
                }
            }
        }
        self.open.cursors.pop();
    }

    /// Has the innermost walk visit an instruction too, as soon as it is done with the current one.
    pub fn revisit(&mut self, inst: InstId) {
        self.open.revisits.push(inst);
    }

    /// Makes an instruction, parameter or result the current one, and resolves its operands.
    #[inline]
    pub fn focus(&mut self, id: InstId) {
        let function = self.function();
        let inst = &function[id];
        let position = match inst.op {
            Op::Param => Position::Start(function.region_of(id)),
            Op::Result => Position::After(function.result_of(id).map_or(id, |(owner, _)| owner)),
            _ => Position::Before(id),
        };
        let span = inst.span.or(function.span);
        let is_replaced =
            |arg: &Value| arg.inst().zip(self.open.forward.as_ref()).is_some_and(|(id, to)| to[id].is_some());
        if self.open.forward.is_some() && inst.args.iter().any(is_replaced) {
            let mut args = Operands::from_slice(&inst.args);
            args.iter_mut().for_each(|arg| *arg = self.resolve(*arg));
            self.function_mut()[id].args = args;
        }
        (self.open.current, self.open.position, self.open.span) = (Some(id), Some(position), span);
    }

    /// Sets where new instructions go, each after the last, until the current instruction changes.
    pub fn at(&mut self, position: Position) -> &mut Self {
        self.open.position = Some(position);
        self
    }

    /// Keeps walks and the insertion point off an instruction that is about to leave its place.
    pub(super) fn step_off(&mut self, id: InstId) {
        if matches!(self[id].op, Op::Param | Op::Result) {
            return;
        }
        let next = self[id].next();
        for cursor in self.open.cursors.iter_mut().filter(|cursor| **cursor == Some(id)) {
            *cursor = next;
        }
        if matches!(self.open.position, Some(Position::Before(at) | Position::After(at)) if at == id) {
            let region = self.function().region_of(id);
            self.open.position = Some(self[id].previous().map_or(Position::Start(region), Position::After));
        }
    }
}

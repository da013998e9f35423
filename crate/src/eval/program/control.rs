//! Turns regions into blocks, and what flows between them into moves.

use super::lower::Lowering;
use super::{Block, Exit, Label, Loop, Slot, Step};
use crate::ir::{Case, InstId, RegionId};
use crate::ops::Op;

/// The blocks that the terminators within an `if`, `switch` or `loop` go to.
#[derive(Clone, Copy)]
pub(super) struct Target {
    owner: InstId,
    first: Label,
    second: Label,
    after: Label,
}

impl Lowering<'_, '_> {
    pub(crate) fn label(&mut self) -> Label {
        self.labels.push(0);
        Label(self.labels.len() - 1)
    }

    /// Names the block that the last exit opened.
    pub(crate) fn bind(&mut self, label: Label) {
        self.labels[label.0] = self.blocks.len() - 1;
    }

    pub(crate) fn exit(&mut self, exit: Exit) {
        self.block().weight += if let Exit::Switch { cases, .. } = &exit { 1 + cases.len() as u64 } else { 1 };
        self.block().exit = exit;
        self.block().exit_place = Some(self.place());
        self.blocks.push(Block::default());
    }

    pub(crate) fn enter(&mut self, label: Label, region: RegionId) {
        self.bind(label);
        self.region(region);
    }

    pub(crate) fn control(&mut self, id: InstId) {
        if self.function[id].op.is_terminator() {
            return self.terminator(id);
        }
        let target = Target { owner: id, first: self.label(), second: self.label(), after: self.label() };
        let (place, before) = (self.place(), self.blocks.len() - 1);
        let starts = self.open(target);
        self.targets.push(target);
        for (start, &region) in starts.into_iter().zip(self.function[id].regions()) {
            self.enter(start, region);
        }
        self.targets.pop();
        self.bind(target.after);
        if self.function[id].op == Op::Loop {
            self.loops.push(Loop { place, before, header: before + 1, after: self.blocks.len() - 1 });
        }
    }

    /// Ends the block before some control flow, and returns where each of its regions starts.
    #[inline(never)]
    fn open(&mut self, Target { owner, first, second, after }: Target) -> Vec<Label> {
        let (function, inst) = (self.function, &self.function[owner]);
        function.pseudo_insts(owner).for_each(|value| _ = self.define(value));
        let mut starts = vec![first, second];
        let exit = match inst.op {
            Op::If => Exit::Branch { condition: self.slot(inst.args[0]), accept: first, reject: second },
            Op::Loop => {
                self.flow(owner, |_| true);
                Exit::Jump(first)
            }
            _ => {
                starts = inst.regions().iter().map(|_| self.label()).collect();
                let (mut cases, mut default) = (Vec::new(), after);
                for (&region, &start) in inst.regions().iter().zip(&starts) {
                    for &case in &function[region].cases {
                        match case {
                            Case::Value(value) => cases.push((value, start)),
                            Case::Default => default = start,
                        }
                    }
                }
                Exit::Switch { selector: self.slot(inst.args[0]), cases, default }
            }
        };
        self.exit(exit);
        starts
    }

    #[inline(never)]
    fn terminator(&mut self, id: InstId) {
        let (function, inst) = (self.function, &self.function[id]);
        let owner = function.target(id);
        let Some(&target) = self.targets.iter().rfind(|target| Some(target.owner) == owner) else {
            if let Some(&value) = inst.args.first() {
                self.copy(value, self.frame(self.id).result);
            }
            return self.exit(if inst.op == Op::Return { Exit::Jump(self.end) } else { Exit::Unreachable });
        };
        if inst.op == Op::BreakIf {
            let (condition, accept, reject) = (self.slot(inst.args[0]), self.label(), self.label());
            self.exit(Exit::Branch { condition, accept, reject });
            for (label, op, next) in [(accept, Op::Result, target.after), (reject, Op::Param, target.first)] {
                self.bind(label);
                self.flow(id, |to| function[to].op == op);
                self.exit(Exit::Jump(next));
            }
            return;
        }
        self.flow(id, |_| true);
        self.exit(Exit::Jump(match inst.op {
            Op::Continue => target.second,
            Op::Yield if function[target.owner].op == Op::Loop => target.first,
            _ => target.after,
        }));
    }

    /// Sets parameters or results, all at once: a loop may exchange two of its values.
    fn flow(&mut self, id: InstId, wanted: impl Fn(InstId) -> bool) {
        let function = self.function;
        let flows = function.flows(id).filter(|&(_, to)| wanted(to));
        let mut moves: Vec<(Slot, Slot)> =
            flows.map(|(position, to)| (self.slot(function[id].args[position]), self.slot(to.into()))).collect();
        moves.retain(|(from, to)| from != to);
        let mut saved = Vec::new();
        for index in 0..moves.len() {
            let from = moves[index].0;
            if moves[..index].iter().any(|&(_, to)| from.overlaps(to)) {
                let to = self.temporary(from.ty);
                self.push(Step::Move { from, to });
                moves[index].0 = to;
                saved.push(to);
            }
        }
        moves.into_iter().for_each(|(from, to)| self.push(Step::Move { from, to }));
        saved.into_iter().for_each(|slot| self.release(slot));
    }
}

//! The outline of a function that is too long to draw whole: its inlined calls, loops and branches as nested boxes.

use super::Inspector;
use crate::back::dot;
use crate::ir::{Function, FunctionId, Inst, InstId, Module, Place, RegionId, Table};
use crate::ops::Op;
use crate::transform::ChangeKind;

/// A box with more parts than this has them in stretches, each a box too.
const MAX_PARTS: usize = 40;
const STRETCH: usize = 24;
/// Fewer instructions of an inlined call read better without a box.
const MIN_CALL: usize = 3;
/// Calls that were inlined deeper than this get no boxes of their own.
const MAX_CALL_DEPTH: usize = 8;

pub(super) struct Outline {
    /// Each comes before those within it.
    pub boxes: Vec<Group>,
    /// The innermost box around each instruction, parameter and result.
    homes: Table<InstId, Option<usize>>,
    /// The nodes and boxes that are in no box.
    pub parts: usize,
}

/// Some consecutive instructions of one region.
pub(super) struct Group {
    pub id: String,
    pub title: String,
    pub first: InstId,
    pub last: InstId,
    pub outer: Option<usize>,
    /// The nodes and boxes directly in it.
    pub parts: usize,
}

impl Outline {
    pub(super) fn new(inspector: &Inspector, module: &Module, id: FunctionId) -> Outline {
        let function = &module.functions[id];
        let mut calls = Table::<InstId, Vec<Place>>::default();
        for inst in function.walk() {
            calls[inst] = inspector.inlined_calls(Place { function: id, inst });
        }
        let outline = Outline { boxes: Vec::new(), homes: Table::default(), parts: 0 };
        let mut builder = Builder { inspector, module, id, function, calls, outline };
        builder.region(function.body(), 0, None);
        builder.outline
    }

    /// The boxes around an instruction, innermost first.
    pub(super) fn around(&self, id: InstId) -> impl Iterator<Item = usize> {
        std::iter::successors(self.homes[id], |&index| self.boxes[index].outer)
    }
}

/// One instruction, or a run of those that one inlined call brought.
#[derive(Clone, Copy)]
struct Part<'a> {
    insts: &'a [InstId],
    call: Option<Place>,
}

struct Builder<'a> {
    inspector: &'a Inspector,
    module: &'a Module,
    id: FunctionId,
    function: &'a Function,
    /// The inlined calls that each instruction came through, outermost first.
    calls: Table<InstId, Vec<Place>>,
    outline: Outline,
}

impl Builder<'_> {
    /// `depth` counts the calls whose boxes are around it.
    fn region(&mut self, region: RegionId, depth: usize, outer: Option<usize>) {
        let function = self.function;
        function[region].params().iter().for_each(|&param| self.node(param, outer));
        let insts: Vec<InstId> = function.insts(region).filter(|&id| dot::has_node(function, id)).collect();
        self.run(&insts, depth, outer);
    }

    fn run(&mut self, insts: &[InstId], depth: usize, outer: Option<usize>) {
        let call_of = |id: InstId| self.calls[id].get(depth).copied();
        let mut parts = Vec::new();
        for run in insts.chunk_by(|&a, &b| call_of(a) == call_of(b)) {
            let is_worth_a_box = run.len() >= MIN_CALL || run.iter().any(|&id| !self.function[id].regions().is_empty());
            match call_of(run[0]).filter(|_| is_worth_a_box) {
                Some(call) => parts.push(Part { insts: run, call: Some(call) }),
                None => parts.extend(run.chunks(1).map(|insts| Part { insts, call: None })),
            }
        }
        self.parts(&parts, depth, outer);
    }

    fn parts(&mut self, parts: &[Part], depth: usize, outer: Option<usize>) {
        if parts.len() > MAX_PARTS {
            for stretch in parts.chunks(STRETCH.max(parts.len().div_ceil(STRETCH))) {
                let insts: Vec<InstId> = stretch.iter().flat_map(|part| part.insts).copied().collect();
                let inner = self.add_box(&insts, self.stretch_title(stretch), outer);
                self.parts(stretch, depth, inner);
            }
            return;
        }
        for &Part { insts, call } in parts {
            let inst = &self.function[insts[0]];
            if let Some(call) = call {
                let inner = self.add_box(insts, self.call_title(call), outer);
                self.run(insts, depth + 1, inner);
            } else if inst.regions().is_empty() {
                self.node(insts[0], outer);
            } else {
                let inner = self.add_box(insts, self.with_line(inst.op.def().name, inst), outer);
                insts.iter().chain(inst.results()).for_each(|&id| self.node(id, inner));
                inst.regions().iter().for_each(|&region| self.region(region, depth, inner));
            }
        }
    }

    fn count_part(&mut self, outer: Option<usize>) {
        match outer {
            Some(index) => self.outline.boxes[index].parts += 1,
            None => self.outline.parts += 1,
        }
    }

    fn node(&mut self, id: InstId, outer: Option<usize>) {
        self.count_part(outer);
        self.outline.homes[id] = outer;
    }

    fn add_box(&mut self, insts: &[InstId], title: String, outer: Option<usize>) -> Option<usize> {
        self.count_part(outer);
        let (first, last) = (insts[0], insts[insts.len() - 1]);
        let boxes = &mut self.outline.boxes;
        // Named by its first instruction, so that it stays open from step to step.
        let sharing =
            std::iter::successors(outer, |&index| boxes[index].outer).filter(|&index| boxes[index].first == first);
        let id = format!("box{}_{}", sharing.count(), dot::node_id(Place { function: self.id, inst: first }));
        boxes.push(Group { id, title, first, last, outer, parts: 0 });
        Some(boxes.len() - 1)
    }

    fn line(&self, inst: &Inst) -> Option<usize> {
        self.inspector.positions.range(inst.span).map(|range| range.line)
    }

    fn with_line(&self, what: &str, inst: &Inst) -> String {
        self.line(inst).map_or(what.to_owned(), |line| format!("{what}, line {line}"))
    }

    fn call_title(&self, call: Place) -> String {
        let named = self.inspector.first_seen(call).and_then(|(step, inst)| {
            let Op::Call(callee) = inst.op else { return None };
            let callee = self.inspector.compilation.trace.steps[step].after.functions.get(callee)?;
            Some(self.with_line(&format!("{}()", &self.module[callee.name]), inst))
        });
        named.unwrap_or_else(|| "an inlined call".to_owned())
    }

    fn stretch_title(&self, stretch: &[Part]) -> String {
        let line = |part: &Part| match part.call {
            Some(call) => self.line(self.inspector.first_seen(call)?.1),
            None => self.line(&self.function[part.insts[0]]),
        };
        match (stretch.iter().filter_map(line).min(), stretch.iter().filter_map(line).max()) {
            (Some(first), Some(last)) if first < last => format!("lines {first} to {last}"),
            (Some(line), _) => format!("line {line}"),
            _ => "code".to_owned(),
        }
    }
}

impl Inspector {
    /// The calls whose inlining brought an instruction into its function, outermost first.
    fn inlined_calls(&self, place: Place) -> Vec<Place> {
        let mut calls: Vec<Place> =
            std::iter::successors(self.inlined_call(place), |&call| self.inlined_call(call)).collect();
        calls.reverse();
        calls.truncate(MAX_CALL_DEPTH);
        calls
    }

    fn inlined_call(&self, mut place: Place) -> Option<Place> {
        loop {
            match self.changes().birth(place)?.change.kind {
                ChangeKind::Copied { from, by, .. } if from.function != place.function => {
                    return by.map(|inst| Place { inst, ..place });
                }
                ChangeKind::Copied { from, .. } | ChangeKind::Created { from: Some(from) }
                    if from.function == place.function =>
                {
                    place = from;
                }
                _ => return None,
            }
        }
    }

    /// An instruction at the first step that has it. If it came and went within one step, what it was copied from.
    fn first_seen(&self, mut place: Place) -> Option<(usize, &Inst)> {
        loop {
            let birth = self.changes().birth(place);
            let step = birth.map_or(0, |birth| birth.step);
            if let Some(inst) = self.inst(step, place) {
                return Some((step, inst));
            }
            let ChangeKind::Copied { from, .. } = birth?.change.kind else { return None };
            place = from;
        }
    }
}

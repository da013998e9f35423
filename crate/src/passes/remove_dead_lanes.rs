//! Narrows vector work, and the vectors that control flow carries, to the lanes that something reads.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::shared::lanes::{self, Lane, Lanes};
use super::shared::merges::{self, Edges, Shape};
use crate::ir::{Build, InstId, Table, Type, Value};
use crate::ops::Op;
use crate::transform::{Context, Pass};

const NARROWED: &str = "some of its lanes are never read";

/// A bit for each lane.
type Mask = u8;
const ALL: Mask = 0b1111;

pub(crate) struct RemoveDeadLanes;

impl Pass for RemoveDeadLanes {
    fn name(&self) -> &'static str {
        "remove-dead-lanes"
    }

    fn help(&self) -> &'static str {
        "Computes only the lanes of a vector that something reads"
    }

    fn transform_body(&mut self, cx: &mut Context) {
        let mut demand = Demand::of(cx);
        demand.found.retain(|&id| matches!(cx[id].ty, Type::Vector(_, width) if demand.read[id] != ALL >> (4 - width)));
        demand.found.retain(|&id| !cx.must_keep_form(id));
        demand.found.sort_unstable();
        let mut shapes = FxHashMap::default();
        for id in demand.found {
            let Type::Vector(scalar, width) = cx[id].ty else { continue };
            let kept: SmallVec<[u8; 4]> = (0..width).filter(|lane| demand.read[id] >> lane & 1 == 1).collect();
            // Any value will do for a lane that nothing reads.
            let positions = (0..width).map(|lane| kept.iter().position(|&other| other == lane).unwrap_or(0) as u8);
            if merges::is_merge(cx.function(), id) {
                shapes.insert(id, Shape::Lanes { rebuilt: positions.collect(), kept });
            } else if lanes::is_lanewise(cx, &cx[id]) {
                cx.focus(id);
                let narrow = lanes::narrowed(cx, id, &kept);
                cx.set_name(narrow, cx[id].name);
                let whole: Lanes = positions.map(|position| Lane::Of(narrow.into(), position)).collect();
                let whole = lanes::assemble(cx, scalar, &whole);
                cx.replace(id, whole, NARROWED);
            }
        }
        merges::reshape(cx, &shapes, NARROWED);
    }
}

/// Which lanes of each vector are read, found by going back from the instructions that take their operands whole.
#[derive(Default)]
struct Demand {
    read: Table<InstId, Mask>,
    /// The vectors of which anything is read.
    found: Vec<InstId>,
    pending: Vec<InstId>,
}

impl Demand {
    fn of(cx: &Context) -> Demand {
        let function = cx.function();
        let mut demand = Demand { read: Table::with_length(function.id_bound()), ..Demand::default() };
        let mut incoming = Edges::default();
        for id in function.walk() {
            let inst = &function[id];
            match inst.ty {
                _ if inst.args.is_empty() => {}
                _ if merges::feeds_merges(inst.op) => {
                    function.flows(id).for_each(|(position, merge)| incoming.add(merge, inst.args[position]));
                }
                Type::Vector(..) if lanes::is_shuffle(cx, inst) || lanes::is_lanewise(cx, &cx[id]) => {}
                _ if inst.op == Op::Extract
                    && let Some((vector, lane)) = lanes::source(cx, inst, 0) =>
                {
                    demand.add(cx, vector, 1 << lane);
                }
                _ => inst.args.iter().for_each(|&arg| demand.add(cx, arg, ALL)),
            }
        }
        while let Some(id) = demand.pending.pop() {
            let (inst, mask) = (&function[id], demand.read[id]);
            if lanes::is_shuffle(cx, inst) {
                let sources = (0..4).filter(|lane| mask >> lane & 1 == 1).filter_map(|at| lanes::source(cx, inst, at));
                sources.for_each(|(vector, lane)| demand.add(cx, vector, 1 << lane));
            } else if lanes::is_lanewise(cx, &cx[id]) {
                inst.args.iter().for_each(|&arg| demand.add(cx, arg, mask));
            } else {
                incoming.of(id).for_each(|value| demand.add(cx, value, mask));
            }
        }
        demand
    }

    fn add(&mut self, cx: &Context, value: Value, mask: Mask) {
        let Value::Inst(id) = value else { return };
        let Type::Vector(_, width) = cx[id].ty else { return };
        let (before, mask) = (self.read[id], mask & ALL >> (4 - width));
        if mask & !before != 0 {
            self.read[id] |= mask;
            self.pending.push(id);
            self.found.extend((before == 0).then_some(id));
        }
    }
}

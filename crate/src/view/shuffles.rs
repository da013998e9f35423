//! Shuffles: instructions that compute nothing, and only rearrange lanes or members.

use rustc_hash::FxHashSet;

use super::Inspector;
use super::changes::Holder;
use crate::ir::{Place, Type, Value};
use crate::ops::Op;

/// A bit for each lane of a vector.
type Mask = u8;
const ALL: Mask = 0b1111;

impl Inspector {
    pub(super) fn is_shuffle(&self, step: usize, place: Place) -> bool {
        self.inst(step, place).is_some_and(|inst| match inst.op {
            Op::Construct | Op::Splat | Op::Swizzle(_) | Op::Let => true,
            Op::Extract => inst.args[1].inst().is_none(),
            _ => false,
        })
    }

    /// Where the lanes of a shuffle are computed, through any other shuffles.
    pub(super) fn lane_sources(&self, step: usize, place: Place) -> Vec<Holder> {
        let (mut sources, mut seen) = (Vec::new(), FxHashSet::default());
        let mut pending = vec![(Holder::Inst(place), ALL)];
        while let Some((holder, mask)) = pending.pop() {
            if mask == 0 || !seen.insert((holder, mask)) {
                continue;
            }
            match holder.place().filter(|&place| self.is_shuffle(step, place)) {
                Some(shuffle) => {
                    let operands = self.lanes_read(step, shuffle, mask).into_iter().rev();
                    pending.extend(operands.map(|(value, mask)| (Holder::new(place.function, value), mask)));
                }
                None => sources.push(holder),
            }
        }
        sources
    }

    /// The lanes of each operand that some lanes of a shuffle come from.
    fn lanes_read(&self, step: usize, place: Place, mask: Mask) -> Vec<(Value, Mask)> {
        let (Some(inst), Some(module)) = (self.inst(step, place), &self.compilation.module) else { return Vec::new() };
        let type_of = |value: Value| match value {
            Value::Inst(inst) => self.inst(step, Place { inst, ..place }).map(|inst| inst.ty),
            Value::Global(id) => self.compilation.trace.steps[step].after.globals.get(id).map(|global| global.ty),
            Value::Const(id) => Some(module.constants[id].ty),
        };
        match (inst.op, &inst.args[..]) {
            (Op::Let, &[value]) => vec![(value, mask)],
            (Op::Swizzle(swizzle), &[vector]) => {
                let wanted = swizzle.lanes().iter().enumerate().filter(|(at, _)| mask >> at & 1 == 1);
                vec![(vector, wanted.fold(0, |read, (_, lane)| read | 1 << lane))]
            }
            (Op::Extract, &[whole, index @ Value::Const(_)]) if matches!(type_of(whole), Some(Type::Vector(..))) => {
                vec![(whole, module.as_index(index).map_or(ALL, |lane| 1 << lane.min(3)))]
            }
            (Op::Construct, parts) if matches!(inst.ty, Type::Vector(..)) => {
                let mut rest = mask;
                let take = |&part: &Value| {
                    let width = type_of(part).and_then(Type::width).unwrap_or(1);
                    let read = rest & ALL >> (4 - width);
                    rest >>= width;
                    (part, read)
                };
                parts.iter().map(take).collect()
            }
            (Op::Extract, &[whole, _]) => vec![(whole, ALL)],
            (_, operands) => operands.iter().map(|&operand| (operand, ALL)).collect(),
        }
    }
}

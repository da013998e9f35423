//! Invocations that run in step, and where each of them goes next.

use std::ops::Range;

use smallvec::SmallVec;

use super::{Machine, Mask, Observer};
use crate::eval::program::{Exit, Slot};
use crate::ir::{Bits, FunctionId, Table};

/// The invocations that a mask holds, in order.
#[inline]
pub(in crate::eval) fn invocations_of(mut mask: Mask) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let index = (mask != 0).then(|| mask.trailing_zeros() as usize);
        mask &= mask.wrapping_sub(1);
        index
    })
}

/// Each register is a row with one scalar for each invocation, so a slot is an operand as the op table wants it.
#[derive(Clone, Default)]
pub(in crate::eval) struct Registers {
    pub(super) bits: Vec<Bits>,
    pub width: usize,
}

impl Registers {
    #[inline]
    pub(super) fn range(&self, slot: Slot) -> Range<usize> {
        slot.at * self.width..(slot.at + slot.scalars) * self.width
    }

    #[inline]
    pub(crate) fn get(&self, slot: Slot, nth: usize, invocation: usize) -> Bits {
        self.bits[(slot.at + nth) * self.width + invocation]
    }

    #[inline]
    pub(crate) fn set(&mut self, slot: Slot, nth: usize, invocation: usize, bits: Bits) {
        self.bits[(slot.at + nth) * self.width + invocation] = bits;
    }

    pub(crate) fn read(&self, slot: Slot, invocation: usize) -> SmallVec<[Bits; 4]> {
        (0..slot.scalars).map(|nth| self.get(slot, nth, invocation)).collect()
    }

    pub(super) fn write(&mut self, slot: Slot, invocation: usize, scalars: &[Bits]) {
        (0..slot.scalars).for_each(|nth| self.set(slot, nth, invocation, scalars[nth]));
    }

    /// Gives every invocation the same value.
    pub(super) fn broadcast(&mut self, slot: Slot, scalars: &[Bits]) {
        let range = self.range(slot);
        self.bits[range].chunks_exact_mut(self.width).zip(scalars).for_each(|(row, &bits)| row.fill(bits));
    }

    /// One scalar of a slot, in every invocation.
    #[inline]
    pub(crate) fn row(&self, slot: Slot, nth: usize) -> &[Bits] {
        &self.bits[(slot.at + nth) * self.width..][..self.width]
    }

    /// The invocations for which a scalar passes a test.
    #[inline]
    pub(crate) fn test(&self, slot: Slot, test: impl Fn(Bits) -> bool) -> Mask {
        self.bits[self.range(slot)].iter().rev().fold(0, |mask, &bits| mask << 1 | Mask::from(test(bits)))
    }
}

#[derive(Clone, Default)]
pub(in crate::eval) struct Wave {
    pub registers: Registers,
    /// Which invocation of the launch it starts with.
    pub first: usize,
    /// Who waits at which block, the earliest block last.
    waiting: Vec<(usize, Mask)>,
    returns: Table<FunctionId, usize>,
    /// All of its invocations.
    pub present: Mask,
    /// Those that only complete a quad.
    pub helpers: Mask,
    pub discarded: Mask,
    /// Those that read from a neighbour that was not running.
    pub undefined: Mask,
    /// Those that loaded from outside a texture.
    pub loaded_outside: Mask,
    pub finished: Mask,
    pub steps: u64,
}

impl Wave {
    pub(crate) fn new(registers: Registers, first: usize, count: usize, start: usize) -> Self {
        let present = Mask::MAX >> (super::WAVE - count);
        Wave { registers, first, present, waiting: vec![(start, present)], ..Wave::default() }
    }

    /// Those of `mask` whose writes reach memory.
    pub(crate) fn writers(&self, mask: Mask) -> Mask {
        mask & !(self.helpers | self.discarded)
    }

    pub(crate) fn is_waiting(&self) -> bool {
        !self.waiting.is_empty()
    }

    fn send(&mut self, block: usize, mask: Mask) {
        if mask != 0 {
            match self.waiting.binary_search_by(|(other, _)| block.cmp(other)) {
                Ok(index) => self.waiting[index].1 |= mask,
                Err(index) => self.waiting.insert(index, (block, mask)),
            }
        }
    }
}

impl Machine<'_> {
    pub(in crate::eval) fn run_block(&mut self, wave: &mut Wave, index: usize, mask: Mask) {
        let program = self.program;
        program.blocks[index].steps.iter().for_each(|step| self.step(wave, step, mask));
    }

    /// Runs a wave to its next barrier or its end. False if its steps pass `budget` first.
    pub(super) fn resume(&mut self, wave: &mut Wave, budget: u64, observer: &mut dyn Observer) -> bool {
        let program = self.program;
        while let Some((index, mask)) = wave.waiting.pop() {
            let block = &program.blocks[index];
            wave.steps += block.weight;
            if wave.steps > budget {
                return false;
            }
            self.ran[index] = true;
            observer.block(self, wave, index, mask);
            match block.exit {
                Exit::Jump(label) => wave.send(program.block_at(label), mask),
                Exit::Branch { condition, accept, reject } => {
                    let holds = wave.registers.test(condition, |bits| bits != 0);
                    wave.send(program.block_at(reject), mask & !holds);
                    wave.send(program.block_at(accept), mask & holds);
                }
                Exit::Switch { selector, ref cases, default } => {
                    let mut rest = mask;
                    for &(value, label) in cases {
                        let taken = rest & wave.registers.test(selector, |bits| bits == Bits::from(value));
                        wave.send(program.block_at(label), taken);
                        rest &= !taken;
                    }
                    wave.send(program.block_at(default), rest);
                }
                Exit::Call { callee, start } => {
                    wave.returns[callee] = index + 1;
                    wave.send(program.block_at(start), mask);
                }
                Exit::Return(function) => wave.send(wave.returns[function], mask),
                Exit::Barrier => {
                    wave.send(index + 1, mask);
                    break;
                }
                Exit::Finish => wave.finished |= mask,
                Exit::Unreachable => {}
            }
        }
        true
    }
}

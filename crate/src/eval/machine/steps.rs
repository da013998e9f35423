//! What each step does.
//!
//! An instruction's own registers may be written for idle invocations too, since those never read them. Variables,
//! parameters, results and shared memory are written under the mask.

use smallvec::SmallVec;

use super::wave::{Registers, Wave, invocations_of};
use super::{Event, Machine, Mask};
use crate::eval::program::{HIGH_HALF, Slot, Step, address};
use crate::ir::{Bits, Module, Type};
use crate::ops::{self, Batch, Effect, Op, Operand, Work};

/// An op on the values of one invocation, all of the result's type.
pub(super) fn combine(module: &Module, op: Op, ty: Type, a: &[Bits], b: &[Bits]) -> SmallVec<[Bits; 4]> {
    let mut out = SmallVec::from_slice(a);
    let args = [a, b].map(|bits| Operand { ty, bits });
    ops::evaluate(&mut Batch { module, op, args: &args, result: ty, count: 1, out: &mut out });
    out
}

impl Machine<'_> {
    #[inline]
    pub(in crate::eval) fn step(&mut self, wave: &mut Wave, step: &Step, mask: Mask) {
        let registers = &mut wave.registers;
        match *step {
            Step::Pure { op, ref args, out } => self.pure(registers, op, args, out, mask),
            Step::Stateful { op, ref args, out } => self.stateful(wave, op, args, out, mask),
            Step::Move { from, to } if mask == wave.present => {
                let (from, to) = (registers.range(from), registers.range(to));
                registers.bits.copy_within(from, to.start);
            }
            Step::Move { from, to } => invocations_of(mask).for_each(|at| copy(registers, from, to, at)),
            Step::Clear(slot) => {
                let range = registers.range(slot);
                registers.bits[range].fill(0);
            }
            Step::Lookup { table, index, out } => {
                let table = &self.program.module.constants[table].lanes;
                for at in invocations_of(mask) {
                    let part = (registers.get(index, 0, at) as usize).min(table.len() / out.scalars - 1);
                    registers.write(out, at, &table[part * out.scalars..]);
                }
            }
            Step::Offset { base, index, stride, last, out } => {
                for at in invocations_of(mask) {
                    let pointer = registers.get(base, 0, at);
                    let last = last.unwrap_or_else(|| (pointer >> HIGH_HALF) - 1);
                    registers.set(out, 0, at, pointer + stride * registers.get(index, 0, at).min(last));
                }
            }
            Step::Load { pointer, out } => self.load(registers, pointer, out, mask),
            Step::Store { pointer, value } => self.store(wave, pointer, value, mask),
            Step::Watch { place, value, ref args } => {
                (self.watcher)(Event { place, value, args, mask, first: wave.first, registers });
            }
        }
    }

    fn pure(&mut self, registers: &mut Registers, op: Op, args: &[Slot], out: Slot, mask: Mask) {
        let (count, active) = (registers.width, mask.count_ones() as usize);
        let is_slow = !matches!(op.def().work, Work::Free | Work::Arithmetic(1));
        if 8 * active <= count * if is_slow { 6 } else { 1 } {
            return self.packed(registers, op, args, out, mask);
        }
        let written = registers.range(out);
        let (below, rest) = registers.bits.split_at_mut(written.start);
        let (bits, above) = rest.split_at_mut(written.len());
        let operand = |arg: &Slot| {
            let (rows, start) = match (arg.at * count).checked_sub(written.end) {
                Some(start) => (&*above, start),
                None => (&*below, arg.at * count),
            };
            Operand { ty: arg.ty, bits: &rows[start..start + arg.scalars * count] }
        };
        let args: SmallVec<[Operand; 4]> = args.iter().map(operand).collect();
        ops::evaluate(&mut Batch { module: self.program.module, op, args: &args, result: out.ty, count, out: bits });
    }

    /// Evaluates for the active invocations only, which pays when they are few.
    fn packed(&mut self, registers: &mut Registers, op: Op, args: &[Slot], out: Slot, mask: Mask) {
        let count = mask.count_ones() as usize;
        self.scratch.clear();
        self.scratch.resize(out.scalars * count, 0);
        for &arg in args {
            for row in registers.bits[registers.range(arg)].chunks_exact(registers.width) {
                self.scratch.extend(invocations_of(mask).map(|at| row[at]));
            }
        }
        let (bits, rest) = self.scratch.split_at_mut(out.scalars * count);
        let mut rest = &*rest;
        let operand = |arg: &Slot| Operand { ty: arg.ty, bits: rest.split_off(..arg.scalars * count).unwrap_or(&[]) };
        let args: SmallVec<[Operand; 4]> = args.iter().map(operand).collect();
        ops::evaluate(&mut Batch { module: self.program.module, op, args: &args, result: out.ty, count, out: bits });
        for (nth, row) in bits.chunks_exact(count).enumerate() {
            invocations_of(mask).zip(row).for_each(|(at, &bits)| registers.set(out, nth, at, bits));
        }
    }

    fn load(&self, registers: &mut Registers, pointer: Slot, out: Slot, mask: Mask) {
        let is_private = pointer.points_to_registers();
        for at in invocations_of(mask) {
            match address(registers.get(pointer, 0, at)) {
                start if is_private => copy(registers, Slot { at: start, ..out }, out, at),
                start => registers.write(out, at, &self.shared[start..]),
            }
        }
    }

    fn store(&mut self, wave: &mut Wave, pointer: Slot, value: Slot, mask: Mask) {
        let is_private = pointer.points_to_registers();
        for at in invocations_of(if is_private { mask } else { wave.writers(mask) }) {
            match address(wave.registers.get(pointer, 0, at)) {
                start if is_private => copy(&mut wave.registers, value, Slot { at: start, ..value }, at),
                start => self.shared[start..start + value.scalars].copy_from_slice(&wave.registers.read(value, at)),
            }
        }
    }

    fn stateful(&mut self, wave: &mut Wave, op: Op, args: &[Slot], out: Slot, mask: Mask) {
        match op {
            Op::Discard => wave.discarded |= mask,
            Op::ArrayLength => invocations_of(mask).for_each(|at| {
                wave.registers.set(out, 0, at, wave.registers.get(args[0], 0, at) >> HIGH_HALF);
            }),
            _ if args.iter().any(|arg| matches!(arg.ty, Type::Texture(_))) => self.texture(wave, op, args, out, mask),
            _ if op.def().effect == Effect::Derivative => self.derivative(wave, op, args[0], out, mask),
            _ if op.def().effect == Effect::Subgroup => self.subgroup(wave, op, args, out, mask),
            _ => self.atomic(wave, op, args, out, mask),
        }
    }

    fn atomic(&mut self, wave: &mut Wave, op: Op, args: &[Slot], out: Slot, mask: Mask) {
        let writers = wave.writers(mask);
        for at in invocations_of(mask) {
            let operand = |position: usize| wave.registers.get(args[position], 0, at);
            let cell = &mut self.shared[address(operand(0))];
            let (old, exchanges) = (*cell, op == Op::AtomicCompareExchange && *cell == operand(1));
            let new = match (op, op.def().combiner) {
                (_, Some(combiner)) => combine(self.program.module, combiner, out.ty, &[old], &[operand(1)])[0],
                (Op::AtomicStore | Op::AtomicExchange, _) => operand(1),
                _ if exchanges => operand(2),
                _ => old,
            };
            if writers >> at & 1 != 0 {
                *cell = new;
            }
            wave.registers.write(out, at, &[old, exchanges.into()]);
        }
    }
}

#[inline]
fn copy(registers: &mut Registers, from: Slot, to: Slot, invocation: usize) {
    (0..to.scalars).for_each(|nth| registers.set(to, nth, invocation, registers.get(from, nth, invocation)));
}

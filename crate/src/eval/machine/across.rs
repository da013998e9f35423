//! Ops that read other invocations. Each four invocations are a quad, in rows from the host's origin.

use smallvec::{SmallVec, smallvec};

use super::steps::combine;
use super::wave::{Wave, invocations_of};
use super::{Machine, Mask};
use crate::eval::program::{SUBGROUP, Slot};
use crate::ir::{Bits, Scalar};
use crate::ops::Op;

impl Machine<'_> {
    /// A derivative that does not say whether it is fine or coarse is fine.
    pub(super) fn derivative(&mut self, wave: &mut Wave, op: Op, value: Slot, out: Slot, mask: Mask) {
        let is_coarse = matches!(op, Op::DpdxCoarse | Op::DpdyCoarse | Op::FwidthCoarse);
        let is_turned_over = self.program.wiring.is_turned_over(self.program.module);
        for at in invocations_of(mask) {
            wave.undefined |= Mask::from(mask >> (at & !3) & 0xf != 0xf) << at;
            let from = if is_coarse { at & !3 } else { at };
            for lane in 0..out.scalars {
                let read = |at: usize| f32::from_bits(wave.registers.get(value, lane, at) as u32);
                let (dx, dy) = (read(from | 1) - read(from & !1), read(from | 2) - read(from & !2));
                let result = match op {
                    Op::Dpdx | Op::DpdxCoarse | Op::DpdxFine => dx,
                    Op::Dpdy | Op::DpdyCoarse | Op::DpdyFine if is_turned_over => -dy,
                    Op::Dpdy | Op::DpdyCoarse | Op::DpdyFine => dy,
                    _ => dx.abs() + dy.abs(),
                };
                wave.registers.set(out, lane, at, if result.is_nan() { f32::NAN } else { result }.to_bits().into());
            }
        }
    }

    pub(super) fn subgroup(&mut self, wave: &mut Wave, op: Op, args: &[Slot], out: Slot, mask: Mask) {
        for start in (0..wave.registers.width).step_by(SUBGROUP) {
            let members = mask & Mask::from(u32::MAX) << start;
            let Some(first) = invocations_of(members).next() else { continue };
            match (op, op.def().combiner) {
                (_, Some(combiner)) => self.scan(wave, op, combiner, [args[0], out], members),
                (Op::SubgroupElect, _) => {
                    invocations_of(members).for_each(|at| wave.registers.set(out, 0, at, (at == first).into()));
                }
                (Op::SubgroupBallot, _) => {
                    let votes =
                        invocations_of(members).map(|at| wave.registers.get(args[0], 0, at) << (at - start)).sum();
                    invocations_of(members).for_each(|at| wave.registers.write(out, at, &[votes, 0, 0, 0]));
                }
                _ => invocations_of(members).for_each(|at| {
                    let operand = args.get(1).map_or(0, |&arg| wave.registers.get(arg, 0, at) as usize);
                    let source = source(op, at - start, operand, first - start).filter(|&source| source < SUBGROUP);
                    let source = source.map(|source| start + source).filter(|source| members >> source & 1 != 0);
                    wave.undefined |= Mask::from(source.is_none()) << at;
                    let value = wave.registers.read(args[0], source.unwrap_or(at));
                    wave.registers.write(out, at, &value);
                }),
            }
        }
    }

    fn scan(&mut self, wave: &mut Wave, op: Op, combiner: Op, [value, out]: [Slot; 2], members: Mask) {
        let is_exclusive = matches!(op, Op::SubgroupExclusiveAdd | Op::SubgroupExclusiveMul);
        let is_inclusive = matches!(op, Op::SubgroupInclusiveAdd | Op::SubgroupInclusiveMul);
        let identity = out.ty.scalar().unwrap_or(Scalar::U32).encode(if combiner == Op::Mul { 1.0 } else { 0.0 });
        let mut total: SmallVec<[Bits; 4]> = smallvec![identity; out.scalars];
        for (index, at) in invocations_of(members).enumerate() {
            let own = wave.registers.read(value, at);
            let next = if index == 0 { own } else { combine(self.program.module, combiner, out.ty, &total, &own) };
            wave.registers.write(out, at, if is_exclusive { &total } else { &next });
            total = next;
        }
        if !is_exclusive && !is_inclusive {
            invocations_of(members).for_each(|at| wave.registers.write(out, at, &total));
        }
    }
}

/// The member of its subgroup that an invocation reads from.
fn source(op: Op, own: usize, operand: usize, first: usize) -> Option<usize> {
    match op {
        Op::SubgroupBroadcastFirst => Some(first),
        Op::SubgroupShuffleUp => own.checked_sub(operand),
        Op::SubgroupShuffleDown => own.checked_add(operand),
        Op::SubgroupShuffleXor => Some(own ^ operand),
        Op::QuadBroadcast => Some(own & !3 | operand & 3),
        Op::QuadSwapX => Some(own ^ 1),
        Op::QuadSwapY => Some(own ^ 2),
        Op::QuadSwapDiagonal => Some(own ^ 3),
        _ => Some(operand),
    }
}

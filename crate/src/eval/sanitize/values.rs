//! Ops on values: how marks pass from operands to results, and which results are doubtful in the first place.

use smallvec::SmallVec;

use super::observer::Cursor;
use super::sites::{Evidence, Fault, Moment};
use super::taint::{Mark, Nature, Taint};
use crate::eval::machine::{Mask, Registers, invocations_of};
use crate::eval::program::{SUBGROUP, Slot, Slots};
use crate::ir::{Bits, Module, Scalar, Type};
use crate::ops::{Condition, Op, Range, Requirement};

/// What is known about a pure op before it runs.
#[derive(Clone, Default)]
pub(super) struct Plan {
    is_lanewise: bool,
    /// Whether it computes floats, and so may make a NaN or an infinity.
    computes_floats: bool,
    /// Whether it asks if a value is a NaN or an infinity. Such a test is the mend, and no use of the value.
    is_test: bool,
    /// The positions in its domain of the requirements to check.
    requirements: SmallVec<[usize; 2]>,
}

impl Plan {
    pub(super) fn new(module: &Module, op: Op, args: &[Slot], out: Slot) -> Plan {
        let Some(scalar) = out.ty.scalar() else { return Plan::default() };
        let takes_floats = args.first().is_some_and(|arg| is_float(*arg));
        let is_checked = |requirement: &Requirement| match (op, requirement.condition) {
            _ if !(requirement.applies_to)(scalar) => false,
            // Integers wrap alike everywhere.
            (_, Condition::Fits(_)) => op == Op::Convert && takes_floats,
            // This is reported as the infinity or the NaN that it gives.
            (Op::Div | Op::Rem, _) => !scalar.is_float(),
            // GLSL leaves falling edges undefined, but every GPU computes the same formula and shaders rely on it.
            (Op::Smoothstep, Condition::Ordered(..)) => false,
            _ => true,
        };
        let domain = op.def().domain;
        let moves_bits = op.def().rearranges() || matches!(op, Op::Select | Op::Bitcast);
        Plan {
            is_lanewise: op.is_lanewise(module) || op == Op::Splat,
            computes_floats: scalar.is_float() && takes_floats && !moves_bits,
            is_test: matches!(op.name(module), "isnan" | "isinf"),
            requirements: (0..domain.len()).filter(|&position| is_checked(&domain[position])).collect(),
        }
    }
}

fn is_float(slot: Slot) -> bool {
    slot.ty.scalar().is_some_and(Scalar::is_float)
}

/// The invocations in which one lane of two operands passes a test. A scalar operand stands for every lane.
#[inline]
fn test_pair(registers: &Registers, [a, b]: [Slot; 2], lane: usize, test: impl Fn(f64, f64) -> bool) -> Mask {
    let [left, right] = [a, b].map(|slot| registers.row(slot, lane.min(slot.scalars - 1)));
    let pairs = left.iter().zip(right).rev();
    match [a, b].map(|slot| slot.ty.scalar().unwrap_or(Scalar::U32)) {
        // With the type known, the loop has no branch in it.
        [Scalar::F32, Scalar::F32] => {
            pairs.fold(0, |mask, (&x, &y)| mask << 1 | Mask::from(test(Scalar::F32.decode(x), Scalar::F32.decode(y))))
        }
        [a, b] => pairs.fold(0, |mask, (&x, &y)| mask << 1 | Mask::from(test(a.decode(x), b.decode(y)))),
    }
}

#[inline]
pub(super) fn test_lane(registers: &Registers, slot: Slot, lane: usize, test: impl Fn(f64) -> bool) -> Mask {
    test_pair(registers, [slot; 2], lane, |x, _| test(x))
}

/// The invocations in which any lane passes a test.
pub(super) fn test_any(registers: &Registers, slot: Slot, test: impl Fn(f64) -> bool) -> Mask {
    (0..slot.scalars).fold(0, |mask, lane| mask | test_lane(registers, slot, lane, &test))
}

fn not_finite(registers: &Registers, slot: Slot, lane: usize) -> Mask {
    const EXPONENT: u32 = 0x7f80_0000;
    const CARRY: u32 = 0x0080_0000;
    // Only a full exponent carries into the sign. This is the one test that every float op pays for.
    let carries = |all: u32, &bits: &Bits| all | ((bits as u32 & EXPONENT) + CARRY);
    let row = registers.row(slot, lane.min(slot.scalars - 1));
    if slot.ty.scalar() == Some(Scalar::F32) && row.iter().fold(0, carries) >> 31 == 0 {
        return 0;
    }
    test_lane(registers, slot, lane, |x| !x.is_finite())
}

/// The invocations that have each value of a scalar. Mostly they all have the same.
pub(super) fn groups(registers: &Registers, slot: Slot, mask: Mask) -> impl Iterator<Item = (Bits, Mask)> {
    let row = registers.row(slot, 0);
    let first = row.get(mask.trailing_zeros() as usize).copied().unwrap_or(0);
    let alike = mask & registers.test(slot, |bits| bits == first);
    let others = invocations_of(mask & !alike).map(|at| (row[at], 1 << at));
    (alike != 0).then_some((first, alike)).into_iter().chain(others)
}

/// The values of some operands in one invocation.
pub(super) fn values(registers: &Registers, slots: impl Iterator<Item = Slot>, at: usize) -> Evidence {
    let slots: Slots = slots.collect();
    let bits = slots.iter().flat_map(|&slot| registers.read(slot, at)).collect();
    Evidence::Values(slots, bits)
}

impl Cursor<'_, '_> {
    pub(super) fn pure(&mut self, plan: &Plan, op: Op, args: &[Slot], out: Slot) {
        self.shadow.clear(out);
        if !plan.is_test && !args.iter().all(|&arg| self.shadow.is_clean(arg)) {
            self.propagate(plan, op, args, out);
            if plan.computes_floats {
                self.follow_infinities(op, out);
            }
        }
        if op == Op::Extract {
            let count = self.program.module.types.part_count(args[0].ty).unwrap_or(1);
            self.check_index(args[1], count as u64, out, self.now.mask);
        } else if plan.computes_floats || !plan.requirements.is_empty() {
            self.check_operands(plan, op, args, out);
        }
        if !self.shadow.is_clean(out) && self.program.inst(self.now.place).name.is_some() {
            self.pass_through(out, self.now.mask);
        }
    }

    fn propagate(&mut self, plan: &Plan, op: Op, args: &[Slot], out: Slot) {
        let mask = self.now.mask;
        let row = |nth: usize| Slot { at: out.at + nth, scalars: 1, ..out };
        match (op, args[0].ty) {
            (Op::Construct, _) => {
                let mut at = out.at;
                for arg in args {
                    self.shadow.copy(arg.at, Slot { at, ..*arg }, mask);
                    at += arg.scalars;
                }
            }
            (Op::Swizzle(swizzle), _) => {
                for (nth, &lane) in swizzle.lanes().iter().enumerate() {
                    self.shadow.copy(args[0].at + usize::from(lane), row(nth), mask);
                }
            }
            (Op::Transpose, Type::Matrix(_, columns, rows)) => {
                let (columns, rows) = (usize::from(columns), usize::from(rows));
                for nth in 0..out.scalars {
                    self.shadow.copy(args[0].at + nth % columns * rows + nth / columns, row(nth), mask);
                }
            }
            (Op::Extract, _) => {
                let last = args[0].scalars / out.scalars - 1;
                for (index, alike) in groups(self.registers, args[1], mask) {
                    self.shadow.copy(args[0].at + (index as usize).min(last) * out.scalars, out, alike);
                }
                self.inherit(out, &args[1..]);
            }
            _ if plan.is_lanewise => {
                for lane in 0..out.scalars {
                    self.shadow.rows_mut(out)[lane] = self.combine(op, args, lane);
                }
            }
            _ => self.inherit(out, args),
        }
    }

    /// The marks on one lane of a lane-wise op's result: those of each operand that has a say in it.
    fn combine(&self, op: Op, args: &[Slot], lane: usize) -> Taint {
        let mut result = Taint::default();
        for (position, &arg) in args.iter().enumerate() {
            let own = self.shadow.lane(arg, lane);
            if own.is_clean() {
                continue;
            }
            // Where another operand is certainly this number.
            let is = |other: usize, number: f64| {
                let doubtful = self.shadow.lane(args[other], lane).having(Mark::is_fault);
                test_lane(self.registers, args[other], lane, |x| x == number) & !doubtful
            };
            let (ignored, scaled_away) = match (op, position) {
                (Op::Select, 1) => (test_lane(self.registers, args[0], lane, |x| x == 0.0), 0),
                (Op::Select, 2) => (test_lane(self.registers, args[0], lane, |x| x != 0.0), 0),
                _ if own.having(Mark::is_fault) == 0 => (0, 0),
                (Op::Or, _) if arg.ty.scalar() == Some(Scalar::Bool) => (is(1 - position, 1.0), 0),
                (Op::And | Op::Mul, _) if !is_float(arg) => (is(1 - position, 0.0), 0),
                (Op::Mul, _) => (0, is(1 - position, 0.0)),
                (Op::Mix, 0) => (0, is(2, 1.0)),
                (Op::Mix, 1) => (0, is(2, 0.0)),
                _ => (0, 0),
            };
            for mark in &own.0 {
                let gone = ignored | if mark.nature == Nature::Finite { scaled_away } else { 0 };
                result.add(Mark { invocations: mark.invocations & self.now.mask & !gone, ..*mark });
            }
        }
        result
    }

    /// An infinity is forgotten where the result is finite, and is worse where the result is a NaN.
    fn follow_infinities(&mut self, op: Op, out: Slot) {
        for lane in 0..out.scalars {
            let row = &mut self.shadow.rows_mut(out)[lane];
            if row.having(|mark| mark.nature == Nature::Infinite) == 0 {
                continue;
            }
            // GPUs compute `tanh` from `exp`, so that of an infinity is a NaN on many.
            let spoilt = test_lane(self.registers, out, lane, |x| x.is_nan() || op == Op::Tanh);
            let infinite = test_lane(self.registers, out, lane, f64::is_infinite);
            for mark in std::mem::take(&mut row.0) {
                if mark.nature == Nature::Infinite {
                    row.add(Mark { invocations: mark.invocations & infinite, ..mark });
                    row.add(Mark { invocations: mark.invocations & spoilt, nature: Nature::Undefined, ..mark });
                } else {
                    row.add(mark);
                }
            }
        }
    }

    fn check_operands(&mut self, plan: &Plan, op: Op, args: &[Slot], out: Slot) {
        let (registers, mask) = (self.registers, self.now.mask);
        for lane in 0..out.scalars {
            let mut explained = 0;
            for &position in &plan.requirements {
                let requirement = &op.def().domain[position];
                let broken = mask & breaking(registers, requirement, args, out, plan.is_lanewise.then_some(lane));
                self.raise_in_lane(Fault::Domain(position), broken & !explained, args, (out, lane));
                explained |= broken;
            }
            let mut born = if plan.computes_floats { mask & !explained & not_finite(registers, out, lane) } else { 0 };
            if born == 0 {
                continue;
            }
            for &arg in args {
                let lanes = if plan.is_lanewise { lane..lane + 1 } else { 0..arg.scalars };
                lanes.for_each(|lane| born &= !not_finite(registers, arg, lane));
            }
            self.raise_in_lane(Fault::NotFinite, born, args, (out, lane));
        }
    }

    fn raise_in_lane(&mut self, fault: Fault, mask: Mask, args: &[Slot], (out, lane): (Slot, usize)) {
        if mask == 0 {
            return;
        }
        let registers = self.registers;
        // Where a GPU's answer is undefined, ours may be a NaN, an infinity or a plausible number.
        let is_bounded = !is_float(out) || self.program.inst(self.now.place).op == Op::Clamp;
        let infinite = if is_bounded { 0 } else { test_lane(registers, out, lane, f64::is_infinite) };
        let otherwise = if is_bounded { Nature::Finite } else { Nature::Undefined };
        let evidence = |at| values(registers, args.iter().copied().chain([out]), at);
        let row = &mut self.shadow.rows_mut(out)[lane];
        for (nature, mask) in [(Nature::Infinite, mask & infinite), (otherwise, mask & !infinite)] {
            let marks = self.sites.raise_from(Moment { mask, ..self.now }, (fault, nature), row, &evidence);
            row.merge(&marks, mask);
        }
    }

    /// Marks `out` in those of some invocations whose index is not below `length`.
    pub(super) fn check_index(&mut self, index: Slot, length: u64, out: Slot, mask: Mask) {
        let registers = self.registers;
        let mask = mask & registers.test(index, |bits| bits >= length);
        if mask != 0 {
            let number = |at| index.ty.scalar().unwrap_or(Scalar::U32).decode(registers.get(index, 0, at)) as i64;
            let evidence = |at| Evidence::Index { index: number(at), length };
            let (now, what) = (Moment { mask, ..self.now }, (Fault::Index, Nature::Finite));
            let marks = self.sites.raise_from(now, what, self.shadow.lane(out, 0), &evidence);
            self.shadow.cover(out, &marks);
        }
    }

    /// A derivative, or a sample that takes its level from one.
    pub(super) fn derivative(&mut self, op: Op, args: &[Slot], out: Slot, is_sample: bool) {
        const FIRST_OF_EACH_QUAD: Mask = 0x1111_1111_1111_1111;
        let whole_quads = |mask: Mask| ((mask | mask >> 1 | mask >> 2 | mask >> 3) & FIRST_OF_EACH_QUAD) * 0xf;
        let mask = self.now.mask;
        if !is_sample {
            for lane in 0..out.scalars {
                self.shadow.rows_mut(out)[lane] = self.shadow.lane(args[0], lane).within(mask).spread(whole_quads);
            }
        }
        let lacks = |neighbour: usize| {
            invocations_of(mask).filter(|at| mask >> (at ^ neighbour) & 1 == 0).fold(0, |lone, at| lone | 1 << at)
        };
        let lonely = match op {
            Op::DpdxFine => lacks(1),
            Op::DpdyFine => lacks(2),
            _ => mask & whole_quads(!mask),
        };
        if lonely != 0 {
            let (now, what) = (Moment { mask: lonely, ..self.now }, (Fault::Derivative, Nature::Finite));
            let mark = self.sites.raise(now, what, self.state.steering, &|_| Evidence::None);
            self.shadow.rows_mut(out).iter_mut().for_each(|row| row.add(mark));
        }
    }

    /// A reduction mixes all of a subgroup's values. Faults are not followed through shuffles and scans.
    pub(super) fn subgroup(&mut self, op: Op, args: &[Slot], out: Slot) {
        let is_scan = matches!(
            op,
            Op::SubgroupInclusiveAdd | Op::SubgroupInclusiveMul | Op::SubgroupExclusiveAdd | Op::SubgroupExclusiveMul
        );
        let mut all = self.shadow.union(args, self.now.mask);
        if op.def().combiner.is_none() || is_scan {
            all.remove(|mark| if mark.is_fault() { Mask::MAX } else { 0 });
        }
        let subgroups = [0, SUBGROUP].map(|start| Mask::from(u32::MAX) << start);
        let whole = |mask: Mask| subgroups.iter().filter(|&members| members & mask != 0).sum();
        self.shadow.cover(out, &all.spread(whole));
    }
}

/// The invocations that break a requirement: in one lane, or in any.
fn breaking(registers: &Registers, requirement: &Requirement, args: &[Slot], out: Slot, lane: Option<usize>) -> Mask {
    let pair = [args[requirement.operand()], args[requirement.second_operand()]];
    let lanes = lane.map_or(0..pair[0].scalars.max(pair[1].scalars), |lane| lane..lane + 1);
    let each = lanes.map(|lane| match requirement.condition {
        Condition::Fits(_) => {
            let Range { low, high, .. } = Range::of_type(out.ty.scalar().unwrap_or(Scalar::U32));
            test_lane(registers, pair[0], lane, |x| x.is_finite() && (x <= low - 1.0 || x >= high + 1.0))
        }
        condition => test_pair(registers, pair, lane, |a, b| condition.is_broken_by(a, b)),
    });
    match requirement.condition {
        Condition::NonZeroVector(_) => each.fold(Mask::MAX, |all, mask| all & mask),
        _ => each.fold(0, |any, mask| any | mask),
    }
}

//! Constant operands that a target's compiler rejects, or evaluates otherwise than a GPU would.

use smallvec::SmallVec;

use crate::ir::{Bits, Module, Scalar, Type};
use crate::ops::{self, Batch, Op, Operand};

pub type Lanes = SmallVec<[Bits; 4]>;

/// The most invocations in a subgroup, and so the bound on a constant id.
const MAX_SUBGROUP: f64 = 128.0;

fn lane(operand: Operand, index: usize) -> f64 {
    let scalar = operand.ty.scalar().unwrap_or(Scalar::U32);
    scalar.decode(operand.bits[index.min(operand.bits.len() - 1)])
}

fn any_lane(operand: Operand, test: impl Fn(f64) -> bool) -> bool {
    (0..operand.bits.len()).any(|index| test(lane(operand, index)))
}

fn any_pair(a: Operand, b: Operand, test: impl Fn(f64, f64) -> bool) -> bool {
    (0..a.bits.len().max(b.bits.len())).any(|index| test(lane(a, index), lane(b, index)))
}

/// An operand that has to become a run-time value, whatever the others are. `None` stands for one that already is.
pub fn rejected_operand(op: Op, result: Type, args: &[Option<Operand>]) -> Option<usize> {
    let is_integer = result.scalar().is_some_and(Scalar::is_integer);
    let one = |index: usize, test: &dyn Fn(f64) -> bool| any_lane(args[index]?, test).then_some(index);
    let two =
        |index: usize, test: fn(f64, f64) -> bool| any_pair(args[index]?, args[index + 1]?, test).then_some(index);
    match op {
        Op::Div | Op::Rem if is_integer => one(1, &|divisor| divisor == 0.0),
        Op::Shl | Op::Shr => one(1, &|count| count >= 32.0),
        Op::Clamp => two(1, |low, high| low > high),
        Op::Smoothstep => two(0, |low, high| low == high),
        Op::ExtractBits | Op::InsertBits => two(args.len() - 2, |offset, count| offset + count > 32.0),
        Op::Ldexp => one(1, &|exponent| exponent > if result.scalar() == Some(Scalar::F16) { 16.0 } else { 128.0 }),
        Op::SubgroupShuffle | Op::SubgroupShuffleUp | Op::SubgroupShuffleDown | Op::SubgroupShuffleXor => {
            one(1, &|id| !(0.0..MAX_SUBGROUP).contains(&id))
        }
        _ => None,
    }
}

/// What an op on constants gives, unless a compiler would reject it or leave it undefined.
pub fn evaluate(module: &Module, op: Op, result: Type, args: &[Operand]) -> Option<Lanes> {
    let out = compute(module, op, result, args);
    let is_defined = match result.scalar() {
        Some(scalar) if scalar.is_integer() => !overflows(op, Operand { ty: result, bits: &out }, args),
        Some(scalar) => out.iter().all(|&bits| scalar.decode(bits).is_finite()),
        None => true,
    };
    (is_defined && is_in_domain(op, args)).then_some(out)
}

fn compute(module: &Module, op: Op, result: Type, args: &[Operand]) -> Lanes {
    let mut out: Lanes = SmallVec::from_elem(0, module.types.lanes(result));
    ops::evaluate(&mut Batch { module, op, args, result, count: 1, out: &mut out });
    out
}

fn is_in_domain(op: Op, args: &[Operand]) -> bool {
    match op {
        Op::Pow => !any_pair(args[0], args[1], |base, exponent| base < 0.0 || (base == 0.0 && exponent <= 0.0)),
        Op::Atan2 => !any_pair(args[0], args[1], |y, x| y == 0.0 && x == 0.0),
        Op::Smoothstep => !any_pair(args[0], args[1], |low, high| low >= high),
        Op::Pack2x16Float => !any_lane(args[0], |x| x.abs() > f64::from(half::f16::MAX)),
        _ => true,
    }
}

fn overflows(op: Op, result: Operand, args: &[Operand]) -> bool {
    (0..result.bits.len()).any(|index| {
        let arg = |position: usize| lane(args[position], index);
        let exact = match op {
            Op::Add => arg(0) + arg(1),
            Op::Sub => arg(0) - arg(1),
            Op::Mul => arg(0) * arg(1),
            Op::Div => (arg(0) / arg(1)).trunc(),
            Op::Rem => return arg(0) == f64::from(i32::MIN) && arg(1) == -1.0,
            Op::Neg => -arg(0),
            Op::Abs => arg(0).abs(),
            Op::Shl => arg(0) * arg(1).exp2(),
            Op::Dot => (0..args[0].bits.len()).map(|k| lane(args[0], k) * lane(args[1], k)).sum(),
            Op::Convert if args[0].ty.scalar().is_some_and(Scalar::is_float) => arg(0).trunc(),
            _ => return false,
        };
        exact != lane(result, index)
    })
}

/// For an op on WGSL's abstract numbers, which are 64 bits wide: its result, if that rounds to the `expected` one.
pub fn abstract_result(module: &Module, op: Op, expected: Operand, args: &[(Type, f64)]) -> Option<f64> {
    let narrow = lane(expected, 0);
    let is_arithmetic = matches!(op, Op::Add | Op::Sub | Op::Mul | Op::Div | Op::Rem | Op::Neg | Op::Min | Op::Max);
    match expected.ty {
        // Overflow is ruled out by now, so integers agree.
        Type::I32 if is_arithmetic => Some(narrow),
        Type::F32 if args.iter().all(|(ty, _)| *ty == Type::F32) && !matches!(op, Op::QuantizeToF16 | Op::Bitcast) => {
            let (wide, bits) = (Type::Scalar(Scalar::F64), args.iter().map(|(_, value)| [value.to_bits()]));
            let bits: SmallVec<[[Bits; 1]; 3]> = bits.collect();
            let args: SmallVec<[Operand; 3]> = bits.iter().map(|bits| Operand { ty: wide, bits }).collect();
            let found = f64::from_bits(compute(module, op, wide, &args)[0]);
            let agrees = f64::from(found as f32) == narrow || (!op.def().portable && (found as f32).is_finite());
            agrees.then_some(found)
        }
        _ => None,
    }
}

//! Constant operands that a target's compiler rejects, or evaluates otherwise than a GPU would.

use smallvec::SmallVec;

use crate::ir::{Bits, Module, Scalar, Type};
use crate::ops::{self, Batch, Op, Operand};

pub(crate) type Lanes = SmallVec<[Bits; 4]>;

/// An operand that has to become a run-time value, whatever the others are. `None` stands for one that already is.
pub(crate) fn rejected_operand(op: Op, result: Type, args: &[Option<Operand>]) -> Option<usize> {
    op.broken_requirements(result, args).find(|broken| broken.is_checked_early).map(|broken| broken.operand())
}

/// What an op on constants gives, unless a compiler would reject it or leave it undefined.
pub(crate) fn evaluate(module: &Module, op: Op, result: Type, args: &[Operand]) -> Option<Lanes> {
    let known: SmallVec<[Option<Operand>; 4]> = args.iter().copied().map(Some).collect();
    if op.broken_requirements(result, &known).next().is_some() {
        return None;
    }
    let out = compute(module, op, result, args);
    let is_finite = result.scalar().is_none_or(|scalar| out.iter().all(|&bits| scalar.decode(bits).is_finite()));
    is_finite.then_some(out)
}

fn compute(module: &Module, op: Op, result: Type, args: &[Operand]) -> Lanes {
    let mut out: Lanes = SmallVec::from_elem(0, module.types.lanes(result));
    ops::evaluate(&mut Batch { module, op, args, result, count: 1, out: &mut out });
    out
}

/// For an op on WGSL's abstract numbers, which are 64 bits wide: its result, if that rounds to the `expected` one.
/// With `is_written`, for operands that are expressions of the source, an approximate op may round otherwise.
pub(crate) fn abstract_result(
    module: &Module,
    op: Op,
    expected: Operand,
    args: &[(Type, f64)],
    is_written: bool,
) -> Option<f64> {
    let narrow = expected.number(0);
    let is_arithmetic = matches!(op, Op::Add | Op::Sub | Op::Mul | Op::Div | Op::Rem | Op::Neg | Op::Min | Op::Max);
    match expected.ty {
        // Overflow is ruled out by now, so integers agree.
        Type::I32 if is_arithmetic => Some(narrow),
        Type::F32 if args.iter().all(|(ty, _)| *ty == Type::F32) && !matches!(op, Op::QuantizeToF16 | Op::Bitcast) => {
            let (wide, bits) = (Type::Scalar(Scalar::F64), args.iter().map(|(_, value)| [value.to_bits()]));
            let bits: SmallVec<[[Bits; 1]; 3]> = bits.collect();
            let args: SmallVec<[Operand; 3]> = bits.iter().map(|bits| Operand { ty: wide, bits }).collect();
            let found = f64::from_bits(compute(module, op, wide, &args)[0]);
            let agrees =
                f64::from(found as f32) == narrow || (is_written && !op.def().portable && (found as f32).is_finite());
            agrees.then_some(found)
        }
        _ => None,
    }
}

//! Arithmetic on floats and integers.

use super::Broadcast::{Any, Together};
use super::Spelling::{Call, Infix, Prefix, Syntax};
use super::batch::Real;
use super::domain::Condition::{NonZero, Ordered};
use super::domain::{Requirement, no_overflow, require};
use super::polyfill::Polyfill;
use super::polyfill::Replacement::{Alias, Helper};
use super::typing::{numbers, signed_numbers};
use super::{Batch, Bounds, Op, OpDef, Operand, Range, Signature, Speculation, Work};
use crate::ir::{Scalar, Type};

const DIVISION: &[Requirement] = &[
    require(NonZero(1), "an integer divisor is zero").only_for(Scalar::is_integer).defined_outside().checked_early(),
    require(NonZero(1), "a float divisor is zero").only_for(Scalar::is_float),
    no_overflow(|args, lane| if args[1].number(lane) == -1.0 { -args[0].number(lane) } else { 0.0 }),
];

pub(crate) static ADD: OpDef = OpDef::new("add", &["a", "b"], sum)
    .lanes(|e| e.numeric(|[a, b]| a + b, |[a, b]| a + b))
    .flipped(Op::Add)
    .spelled(Infix("+", Any))
    .means("The sum; integers wrap.")
    .domain(&[no_overflow(|args, lane| args[0].number(lane) + args[1].number(lane))])
    .range(|b| b.if_float(|| b.arg(0).corners(b.arg(1), b.result, |x, y| x + y)));

pub(crate) static SUB: OpDef = OpDef::new("sub", &["a", "b"], sum)
    .lanes(|e| e.numeric(|[a, b]| a - b, |[a, b]| a - b))
    .spelled(Infix("-", Any))
    .means("`a` minus `b`; integers wrap.")
    .domain(&[no_overflow(|args, lane| args[0].number(lane) - args[1].number(lane))])
    .range(|b| b.if_float(|| b.arg(0).corners(b.arg(1).negated(), b.result, |x, y| x + y)));

pub(crate) static MUL: OpDef = OpDef::new("mul", &["a", "b"], product)
    .lanes(|e| e.numeric(|[a, b]| a * b, |[a, b]| a.wrapping_mul(b)))
    .flipped(Op::Mul)
    .spelled(Infix("*", Any))
    .means("The product lane by lane, or of a matrix and a scalar; products of matrices are `matmul`.")
    .domain(&[no_overflow(|args, lane| args[0].number(lane) * args[1].number(lane))])
    .range(|b| b.if_float(|| product_range(b)));

pub(crate) static DIV: OpDef = OpDef::new("div", &["a", "b"], numbers)
    .lanes(|e| e.numeric(|[a, b]| a / b, |[a, b]| if b == 0 { a } else { a / b }))
    .spelled(Infix("/", Any))
    .means("`a` divided by `b`; integers round towards zero, and give `a` if `b` is zero.")
    .domain(DIVISION)
    .speculation(Speculation::IfFloatOrConstant(1))
    .polyfills(&[
        Polyfill::guard(
            |it| it.takes(Scalar::I32) && !it.has_positive_divisor(),
            Helper("fragment int_divide(a, b) = a / select(or(b == 0, and(a == -2147483647 - 1, b == -1)), 1, b)"),
        ),
        Polyfill::guard(
            |it| it.takes(Scalar::U32) && !it.has_positive_divisor(),
            Helper("fragment uint_divide(a, b) = a / max(b, 1u)"),
        ),
    ]);

/// GLSL's `%` takes no floats, and no negative integers.
pub(crate) static REM: OpDef = OpDef::new("rem", &["a", "b"], numbers)
    .lanes(|e| e.numeric(|[a, b]| a - b * (a / b).map(f64::trunc), |[a, b]| if b == 0 { 0 } else { a % b }))
    .spelled(Infix("%", Any))
    .means("The remainder of `a` divided by `b`, with the sign of `a`; for integers, zero if `b` is zero.")
    .domain(DIVISION)
    .speculation(Speculation::IfFloatOrConstant(1))
    .polyfills(&[
        Polyfill::when(|it| it.gives_float(), Helper("fragment remainder(a, b) = a - b * trunc(a / b)")),
        Polyfill::guard(
            |it| it.takes(Scalar::I32),
            Helper("fragment int_remainder(a, b) = a - int_divide(a, b) * select(b == 0, 1, b)"),
        ),
        Polyfill::guard(
            |it| it.takes(Scalar::U32) && !it.has_positive_divisor(),
            Helper("fragment uint_remainder(a, b) = rem(a, max(b, 1u))"),
        ),
    ]);

pub(crate) static NEG: OpDef = OpDef::new("neg", &["x"], signed_numbers)
    .lanes(|e| e.numeric(|[x]| -x, |[x]| -x))
    .spelled(Prefix("-"))
    .means("`x` with the other sign.")
    .domain(&[no_overflow(|args, lane| -args[0].number(lane))])
    .range(|b| b.if_float(|| b.arg(0).negated()));

pub(crate) static ABS: OpDef = OpDef::new("abs", &["x"], numbers)
    .lanes(|e| e.numeric(|[x]| x.map(f64::abs), |[x]| x.abs()))
    .means("`x` without its sign; the most negative integer stays as it is.")
    .domain(&[no_overflow(|args, lane| args[0].number(lane).abs())])
    .range(|b| b.if_float(|| Range { low: 0.0, ..b.arg(0).union(b.arg(0).negated()) }))
    .polyfills(&[Polyfill::when(|it| it.takes(Scalar::U32), Alias(Op::Let))]);

pub(crate) static SIGN: OpDef = OpDef::new("sign", &["x"], signed_numbers)
    .lanes(|e| e.map(|[x]: [f64; 1]| f64::from(i8::from(x > 0.0) - i8::from(x < 0.0))))
    .means("1 for a positive `x`, -1 for a negative one, and otherwise 0.")
    .range(|b| b.if_float(|| Range::SIGNED_UNIT));

pub(crate) static MIN: OpDef = OpDef::new("min", &["a", "b"], numbers)
    .lanes(|e| e.numeric(|[a, b]| Real::min(a, b), |[a, b]| a.min(b)))
    .flipped(Op::Min)
    .glsl(Call("min", Together(&[1])))
    .means("The lesser of `a` and `b`.")
    .range(|b| Some(b.arg(0).min(b.arg(1))));

pub(crate) static MAX: OpDef = OpDef::new("max", &["a", "b"], numbers)
    .lanes(|e| e.numeric(|[a, b]| Real::max(a, b), |[a, b]| a.max(b)))
    .flipped(Op::Max)
    .glsl(Call("max", Together(&[1])))
    .means("The greater of `a` and `b`.")
    .range(|b| Some(b.arg(0).max(b.arg(1))));

pub(crate) static CLAMP: OpDef = OpDef::new("clamp", &["x", "low", "high"], numbers)
    .lanes(|e| e.numeric(|[x, low, high]| x.max(low).min(high), |[x, low, high]| x.max(low).min(high)))
    .work(Work::Arithmetic(2))
    .glsl(Call("clamp", Together(&[1, 2])))
    .means("`x`, but at least `low` and at most `high`.")
    .domain(&[require(Ordered(1, 2), "`low` is above `high`").checked_early()])
    .range(|b| Some(b.arg(0).max(b.arg(1)).min(b.arg(2))));

pub(crate) static CONVERT: OpDef = OpDef::new("convert", &["x"], conversion)
    .typed()
    .lanes(convert)
    .spelled(Syntax)
    .means("The same number in another scalar type; a float becomes an integer by rounding towards zero and clamping.")
    .domain(&[no_overflow(converted)])
    .range(|b| (b.source == Some(Scalar::Bool)).then_some(Range::UNIT))
    .polyfills(&[
        Polyfill::guard(
            |it| it.takes(Scalar::F32) && it.gives(Scalar::I32),
            Helper("fragment to_int(x) = convert<i32>(clamp(x, -2147483648.0, 2147483520.0))"),
        ),
        Polyfill::guard(
            |it| it.takes(Scalar::F32) && it.gives(Scalar::U32),
            Helper("fragment to_uint(x) = convert<u32>(clamp(x, 0.0, 4294967040.0))"),
        ),
    ]);

fn sum(signature: &Signature) -> Option<Type> {
    match *signature.args {
        [a @ Type::Matrix(..), b] => (a == b).then_some(a),
        _ => numbers(signature),
    }
}

fn product(signature: &Signature) -> Option<Type> {
    match *signature.args {
        [matrix @ Type::Matrix(a, ..), Type::Scalar(b)] | [Type::Scalar(b), matrix @ Type::Matrix(a, ..)] => {
            (a == b).then_some(matrix)
        }
        _ => numbers(signature),
    }
}

fn conversion(signature: &Signature) -> Option<Type> {
    let (from, scalar) = (signature.args[0], signature.declared.scalar()?);
    let fits = from.width().is_some() || (from.scalar()?.is_float() && scalar.is_float());
    Some(signature.declared).filter(|&to| fits && from.with_scalar(scalar) == to)
}

fn convert(batch: &mut Batch) {
    match (batch.args[0].ty.scalar(), batch.result.scalar()) {
        (Some(Scalar::I32 | Scalar::U32), Some(Scalar::I32 | Scalar::U32)) => batch.map(|[x]: [i64; 1]| x),
        // WGSL clamps to the largest integer that the float type holds exactly.
        (Some(Scalar::F32), Some(Scalar::I32)) => batch.map(|[x]: [f64; 1]| x.clamp(f64::MIN, 2_147_483_520.0)),
        (Some(Scalar::F32), Some(Scalar::U32)) => batch.map(|[x]: [f64; 1]| x.clamp(0.0, 4_294_967_040.0)),
        _ => batch.map(|[x]: [f64; 1]| x),
    }
}

/// Between the two integer types the bits stay, so only a float can overflow.
fn converted(args: &[Operand], lane: usize) -> f64 {
    if args[0].ty.scalar().is_some_and(Scalar::is_float) { args[0].number(lane).trunc() } else { 0.0 }
}

fn product_range(bounds: &Bounds) -> Range {
    let range = bounds.arg(0).corners(bounds.arg(1), bounds.result, |x, y| x * y);
    if bounds.is_square { Range { low: 0.0, ..range } } else { range }
}

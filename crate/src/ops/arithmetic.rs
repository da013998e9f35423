//! Arithmetic on floats and integers.

use super::Broadcast::{Any, Together};
use super::Spelling::{Call, Infix, Prefix, Syntax};
use super::batch::Real;
use super::typing::{numbers, signed_numbers};
use super::{Batch, Op, OpDef, Signature, Work};
use crate::ir::{Scalar, Type};

pub static ADD: OpDef = OpDef::new("add", &["a", "b"], sum)
    .lanes(|e| e.numeric(|[a, b]| a + b, |[a, b]| a + b))
    .flipped(Op::Add)
    .spelled(Infix("+", Any));

pub static SUB: OpDef =
    OpDef::new("sub", &["a", "b"], sum).lanes(|e| e.numeric(|[a, b]| a - b, |[a, b]| a - b)).spelled(Infix("-", Any));

/// Lane by lane, or a matrix by a scalar. Products of matrices are `matmul`.
pub static MUL: OpDef = OpDef::new("mul", &["a", "b"], product)
    .lanes(|e| e.numeric(|[a, b]| a * b, |[a, b]| a.wrapping_mul(b)))
    .flipped(Op::Mul)
    .spelled(Infix("*", Any));

pub static DIV: OpDef = OpDef::new("div", &["a", "b"], numbers)
    .lanes(|e| e.numeric(|[a, b]| a / b, |[a, b]| if b == 0 { a } else { a / b }))
    .spelled(Infix("/", Any));

/// Has the sign of `a`. GLSL's `%` takes no floats, and no negative integers.
pub static REM: OpDef = OpDef::new("rem", &["a", "b"], numbers)
    .lanes(|e| e.numeric(|[a, b]| a - b * (a / b).map(f64::trunc), |[a, b]| if b == 0 { 0 } else { a % b }))
    .spelled(Infix("%", Any));

pub static NEG: OpDef =
    OpDef::new("neg", &["x"], signed_numbers).lanes(|e| e.numeric(|[x]| -x, |[x]| -x)).spelled(Prefix("-"));

pub static ABS: OpDef = OpDef::new("abs", &["x"], numbers).lanes(|e| e.numeric(|[x]| x.map(f64::abs), |[x]| x.abs()));

pub static SIGN: OpDef = OpDef::new("sign", &["x"], signed_numbers)
    .lanes(|e| e.map(|[x]: [f64; 1]| f64::from(i8::from(x > 0.0) - i8::from(x < 0.0))));

pub static MIN: OpDef = OpDef::new("min", &["a", "b"], numbers)
    .lanes(|e| e.numeric(|[a, b]| Real::min(a, b), |[a, b]| a.min(b)))
    .flipped(Op::Min)
    .glsl(Call("min", Together(&[1])));

pub static MAX: OpDef = OpDef::new("max", &["a", "b"], numbers)
    .lanes(|e| e.numeric(|[a, b]| Real::max(a, b), |[a, b]| a.max(b)))
    .flipped(Op::Max)
    .glsl(Call("max", Together(&[1])));

pub static CLAMP: OpDef = OpDef::new("clamp", &["x", "low", "high"], numbers)
    .lanes(|e| e.numeric(|[x, low, high]| x.max(low).min(high), |[x, low, high]| x.max(low).min(high)))
    .work(Work::Arithmetic(2))
    .glsl(Call("clamp", Together(&[1, 2])));

/// The same number in another scalar type, in the same shape.
pub static CONVERT: OpDef = OpDef::new("convert", &["x"], conversion).typed().lanes(convert).spelled(Syntax);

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

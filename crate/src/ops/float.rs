//! Lane-wise functions of floats.

use std::f64::consts::PI;

use super::Broadcast::Together;
use super::Spelling::{Adapted, Call, Missing};
use super::batch::Real;
use super::typing::{common, common_width, floats};
use super::{OpDef, Signature, Spelling, Work};
use crate::ir::{Scalar, Type};

/// A function of one float, computed in f64 and rounded once.
macro_rules! unary {
    ($name:literal, $function:expr) => {
        OpDef::new($name, &["x"], floats).lanes(|e| e.map(|[x]: [f64; 1]| $function(x)))
    };
}

pub static FLOOR: OpDef = unary!("floor", f64::floor);
pub static CEIL: OpDef = unary!("ceil", f64::ceil);
pub static TRUNC: OpDef = unary!("trunc", f64::trunc);
pub static ROUND: OpDef = unary!("round", f64::round_ties_even).calls("round", "roundEven");
pub static FRACT: OpDef = unary!("fract", |x: f64| x - x.floor());

pub static SATURATE: OpDef =
    OpDef::new("saturate", &["x"], floats).lanes(|e| e.map(|[x]: [Real; 1]| x.saturate())).glsl(Adapted("clamp"));

pub static STEP: OpDef = OpDef::new("step", &["edge", "x"], floats)
    .lanes(|e| e.map(|[edge, x]: [f64; 2]| if edge <= x { 1.0 } else { 0.0 }))
    .glsl(Call("step", Together(&[0])));

pub static SMOOTHSTEP: OpDef = OpDef::new("smoothstep", &["low", "high", "x"], floats)
    .lanes(|e| {
        e.map(|[low, high, x]: [Real; 3]| {
            let t = ((x - low) / (high - low)).saturate();
            t * t * (t.with(3.0) - t.with(2.0) * t)
        })
    })
    .work(Work::Arithmetic(7))
    .glsl(Call("smoothstep", Together(&[0, 1])));

pub static MIX: OpDef = OpDef::new("mix", &["a", "b", "t"], floats)
    .lanes(|e| e.map(|[a, b, t]: [Real; 3]| a * (t.with(1.0) - t) + b * t))
    .work(Work::Arithmetic(3))
    .spelled(Call("mix", Together(&[2])));

/// Rounds twice, which WGSL allows.
pub static FMA: OpDef = OpDef::new("fma", &["a", "b", "c"], floats).lanes(|e| e.map(|[a, b, c]: [Real; 3]| a * b + c));

pub static RADIANS: OpDef =
    OpDef::new("radians", &["x"], floats).lanes(|e| e.map(|[x]: [Real; 1]| x * x.with(PI / 180.0)));
pub static DEGREES: OpDef =
    OpDef::new("degrees", &["x"], floats).lanes(|e| e.map(|[x]: [Real; 1]| x * x.with(180.0 / PI)));

pub static SQRT: OpDef = unary!("sqrt", f64::sqrt).work(Work::Transcendental);
pub static INVERSE_SQRT: OpDef = OpDef::new("inverse_sqrt", &["x"], floats)
    .lanes(|e| e.map(|[x]: [Real; 1]| x.with(1.0) / x.map(f64::sqrt)))
    .work(Work::Transcendental)
    .calls("inverseSqrt", "inversesqrt");

// libm gives the same bits on every host, wasm included.
pub static EXP: OpDef = unary!("exp", libm::exp).transcendental();
pub static EXP2: OpDef = unary!("exp2", libm::exp2).transcendental();
pub static LOG: OpDef = unary!("log", libm::log).transcendental();
pub static LOG2: OpDef = unary!("log2", libm::log2).transcendental();
pub static SIN: OpDef = unary!("sin", libm::sin).transcendental();
pub static COS: OpDef = unary!("cos", libm::cos).transcendental();
pub static TAN: OpDef = unary!("tan", libm::tan).transcendental();
pub static ASIN: OpDef = unary!("asin", libm::asin).transcendental();
pub static ACOS: OpDef = unary!("acos", libm::acos).transcendental();
pub static ATAN: OpDef = unary!("atan", libm::atan).transcendental();
pub static SINH: OpDef = unary!("sinh", libm::sinh).transcendental();
pub static COSH: OpDef = unary!("cosh", libm::cosh).transcendental();
pub static TANH: OpDef = unary!("tanh", libm::tanh).transcendental();
pub static ASINH: OpDef = unary!("asinh", libm::asinh).transcendental();
pub static ACOSH: OpDef = unary!("acosh", libm::acosh).transcendental();
pub static ATANH: OpDef = unary!("atanh", libm::atanh).transcendental();

pub static POW: OpDef = OpDef::new("pow", &["base", "exponent"], floats)
    .lanes(|e| e.map(|[x, y]: [f64; 2]| libm::pow(x, y)))
    .transcendental();

pub static ATAN2: OpDef = OpDef::new("atan2", &["y", "x"], floats)
    .lanes(|e| e.map(|[y, x]: [f64; 2]| libm::atan2(y, x)))
    .transcendental()
    .calls("atan2", "atan");

pub static LDEXP: OpDef = OpDef::new("ldexp", &["x", "exponent"], scaled)
    .lanes(|e| e.map(|[x, exponent]: [f64; 2]| libm::ldexp(x, exponent as i32)));

pub static FREXP_FRACT: OpDef = unary!("frexp_fract", |x| libm::frexp(x).0).spelled(Adapted("frexp"));

pub static FREXP_EXP: OpDef =
    OpDef::new("frexp_exp", &["x"], |signature| Some(floats(signature)?.with_scalar(Scalar::I32)))
        .lanes(|e| e.map(|[x]: [f64; 1]| i64::from(libm::frexp(x).1)))
        .spelled(Adapted("frexp"));

pub static QUANTIZE_TO_F16: OpDef = OpDef::new("quantize_to_f16", &["x"], singles)
    .lanes(|e| e.map(|[x]: [f64; 1]| f64::from(half::f16::from_f64(x))))
    .wgsl(Spelling::call("quantizeToF16"))
    .glsl(Missing);

pub(super) fn singles(signature: &Signature) -> Option<Type> {
    common(signature.args, |scalar| scalar == Scalar::F32)
}

fn scaled(signature: &Signature) -> Option<Type> {
    let scalar = signature.args[0].scalar().filter(|scalar| scalar.is_float())?;
    (signature.args[1].scalar()? == Scalar::I32).then_some(Type::of(scalar, common_width(signature.args)?))
}

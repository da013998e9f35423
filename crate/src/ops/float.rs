//! Lane-wise functions of floats.

use std::f64::consts::PI;

use super::Broadcast::Together;
use super::Spelling::{Adapted, Call, Missing};
use super::batch::Real;
use super::domain::Condition::{Above, AtLeast, AtMost, Below, Distinct, NotBothZero, Ordered, PositiveAtZero};
use super::domain::{Requirement, require};
use super::polyfill::Polyfill;
use super::polyfill::Replacement::{Helper, Inline, Refusal, ScalarHelper};
use super::typing::{common, common_width, floats};
use super::{Bounds, OpDef, Range, Signature, Spelling, Work};
use crate::ir::{Scalar, Type};

/// A function of one float, computed in f64 and rounded once.
macro_rules! unary {
    ($name:literal, $function:expr) => {
        OpDef::new($name, &["x"], floats).lanes(|e| e.map(|[x]: [f64; 1]| $function(x)))
    };
}

const POSITIVE: &[Requirement] = &[require(Above(0, 0.0), "`x` is zero or negative")];
const SINES: &[Requirement] =
    &[require(AtLeast(0, -1.0), "`x` is below -1"), require(AtMost(0, 1.0), "`x` is above 1")];
/// What an `f16` holds.
pub(super) const HALVES: &[Requirement] =
    &[require(AtLeast(0, -65504.0), "`x` is below -65504"), require(AtMost(0, 65504.0), "`x` is above 65504")];

const fn greatest_exponent(bound: f64) -> Requirement {
    require(AtMost(1, bound), "the exponent is too large for the type").checked_early()
}

pub(crate) static FLOOR: OpDef = unary!("floor", f64::floor).means("The greatest whole number that is at most `x`.");
pub(crate) static CEIL: OpDef = unary!("ceil", f64::ceil).means("The least whole number that is at least `x`.");
pub(crate) static TRUNC: OpDef = unary!("trunc", f64::trunc).means("`x` rounded towards zero.");
pub(crate) static ROUND: OpDef = unary!("round", f64::round_ties_even)
    .calls("round", "roundEven")
    .means("The nearest whole number; a tie goes to the even one.");
pub(crate) static FRACT: OpDef =
    unary!("fract", |x: f64| x - x.floor()).means("`x - floor(x)`.").range(|_| Some(Range::UNIT.or_nan(true)));

pub(crate) static SATURATE: OpDef = OpDef::new("saturate", &["x"], floats)
    .lanes(|e| e.map(|[x]: [Real; 1]| x.saturate()))
    .glsl(Adapted("clamp"))
    .means("`x`, but at least 0 and at most 1.")
    .range(|_| Some(Range::UNIT));

pub(crate) static STEP: OpDef = OpDef::new("step", &["edge", "x"], floats)
    .lanes(|e| e.map(|[edge, x]: [f64; 2]| if edge <= x { 1.0 } else { 0.0 }))
    .glsl(Call("step", Together(&[0])))
    .means("1 where `x` is at least `edge`, and otherwise 0.")
    .range(|_| Some(Range::UNIT));

pub(crate) static SMOOTHSTEP: OpDef = OpDef::new("smoothstep", &["low", "high", "x"], floats)
    .lanes(|e| {
        e.map(|[low, high, x]: [Real; 3]| {
            let t = ((x - low) / (high - low)).saturate();
            t * t * (t.with(3.0) - t.with(2.0) * t)
        })
    })
    .work(Work::Arithmetic(7))
    .glsl(Call("smoothstep", Together(&[0, 1])))
    .means("A smooth cubic step from 0 at `low` to 1 at `high`.")
    .domain(&[
        require(Distinct(0, 1), "the edges are equal").checked_early(),
        require(Ordered(0, 1), "`low` is above `high`").defined_outside(),
    ])
    .range(|_| Some(Range::UNIT));

pub(crate) static MIX: OpDef = OpDef::new("mix", &["a", "b", "t"], floats)
    .lanes(|e| e.map(|[a, b, t]: [Real; 3]| a * (t.with(1.0) - t) + b * t))
    .work(Work::Arithmetic(3))
    .spelled(Call("mix", Together(&[2])))
    .means("The linear blend `a * (1 - t) + b * t`.");

/// Rounds twice, which WGSL allows.
pub(crate) static FMA: OpDef = OpDef::new("fma", &["a", "b", "c"], floats)
    .lanes(|e| e.map(|[a, b, c]: [Real; 3]| a * b + c))
    .means("`a * b + c`, which a GPU may round once or twice.")
    .polyfills(&[Polyfill::when(|it| it.is_es, Inline("fragment multiply_add(a, b, c) = a * b + c"))]);

pub(crate) static RADIANS: OpDef = OpDef::new("radians", &["x"], floats)
    .lanes(|e| e.map(|[x]: [Real; 1]| x * x.with(PI / 180.0)))
    .approximate()
    .means("An angle in degrees, as radians.");
pub(crate) static DEGREES: OpDef = OpDef::new("degrees", &["x"], floats)
    .lanes(|e| e.map(|[x]: [Real; 1]| x * x.with(180.0 / PI)))
    .approximate()
    .means("An angle in radians, as degrees.");

pub(crate) static SQRT: OpDef = unary!("sqrt", f64::sqrt)
    .work(Work::Transcendental)
    .means("The square root.")
    .domain(&[require(AtLeast(0, 0.0), "`x` is negative")])
    .range(root_range);
pub(crate) static INVERSE_SQRT: OpDef = OpDef::new("inverse_sqrt", &["x"], floats)
    .lanes(|e| e.map(|[x]: [Real; 1]| x.with(1.0) / x.map(f64::sqrt)))
    .transcendental()
    .calls("inverseSqrt", "inversesqrt")
    .means("One over the square root.")
    .domain(POSITIVE);

// libm gives the same bits on every host, wasm included.
pub(crate) static EXP: OpDef =
    unary!("exp", libm::exp).transcendental().means("e to the power of `x`.").range(|_| Some(Range::POSITIVE));
pub(crate) static EXP2: OpDef =
    unary!("exp2", libm::exp2).transcendental().means("2 to the power of `x`.").range(|_| Some(Range::POSITIVE));
pub(crate) static LOG: OpDef =
    unary!("log", libm::log).transcendental().means("The natural logarithm.").domain(POSITIVE);
pub(crate) static LOG2: OpDef =
    unary!("log2", libm::log2).transcendental().means("The logarithm to base 2.").domain(POSITIVE);
pub(crate) static SIN: OpDef =
    unary!("sin", libm::sin).transcendental().means("The sine of an angle in radians.").range(signed_unit);
pub(crate) static COS: OpDef =
    unary!("cos", libm::cos).transcendental().means("The cosine of an angle in radians.").range(signed_unit);
pub(crate) static TAN: OpDef = unary!("tan", libm::tan).transcendental().means("The tangent of an angle in radians.");
pub(crate) static ASIN: OpDef =
    unary!("asin", libm::asin).transcendental().means("The angle from -π/2 to π/2 whose sine is `x`.").domain(SINES);
pub(crate) static ACOS: OpDef =
    unary!("acos", libm::acos).transcendental().means("The angle from 0 to π whose cosine is `x`.").domain(SINES);
pub(crate) static ATAN: OpDef =
    unary!("atan", libm::atan).transcendental().means("The angle from -π/2 to π/2 whose tangent is `x`.");
pub(crate) static SINH: OpDef = unary!("sinh", libm::sinh).transcendental().means("The hyperbolic sine.");
pub(crate) static COSH: OpDef = unary!("cosh", libm::cosh).transcendental().means("The hyperbolic cosine.");
pub(crate) static TANH: OpDef =
    unary!("tanh", libm::tanh).transcendental().means("The hyperbolic tangent.").range(signed_unit);
pub(crate) static ASINH: OpDef = unary!("asinh", libm::asinh).transcendental().means("The inverse hyperbolic sine.");
pub(crate) static ACOSH: OpDef = unary!("acosh", libm::acosh)
    .transcendental()
    .means("The inverse hyperbolic cosine.")
    .domain(&[require(AtLeast(0, 1.0), "`x` is below 1")]);
pub(crate) static ATANH: OpDef = unary!("atanh", libm::atanh)
    .transcendental()
    .means("The inverse hyperbolic tangent.")
    .domain(&[require(Above(0, -1.0), "`x` is -1 or less"), require(Below(0, 1.0), "`x` is 1 or more")]);

pub(crate) static POW: OpDef = OpDef::new("pow", &["base", "exponent"], floats)
    .lanes(|e| e.map(|[x, y]: [f64; 2]| libm::pow(x, y)))
    .transcendental()
    .means("`base` to the power of `exponent`.")
    .domain(&[
        require(AtLeast(0, 0.0), "the base is negative"),
        require(PositiveAtZero(0, 1), "the base is zero and the exponent is not positive"),
    ])
    .range(power_range);

pub(crate) static ATAN2: OpDef = OpDef::new("atan2", &["y", "x"], floats)
    .lanes(|e| e.map(|[y, x]: [f64; 2]| libm::atan2(y, x)))
    .transcendental()
    .calls("atan2", "atan")
    .means("The angle from -π to π of the point (`x`, `y`).")
    .domain(&[require(NotBothZero(0, 1), "both operands are zero")]);

pub(crate) static LDEXP: OpDef = OpDef::new("ldexp", &["x", "exponent"], scaled)
    .lanes(|e| e.map(|[x, exponent]: [f64; 2]| libm::ldexp(x, exponent as i32)))
    .means("`x` times 2 to the power of an integer.")
    .domain(&[
        greatest_exponent(16.0).only_for(|scalar| scalar == Scalar::F16),
        greatest_exponent(128.0).only_for(|scalar| scalar == Scalar::F32),
        greatest_exponent(1024.0).only_for(|scalar| scalar == Scalar::F64),
    ])
    .not_in_glsl_es();

pub(crate) static FREXP_FRACT: OpDef = unary!("frexp_fract", |x| libm::frexp(x).0)
    .spelled(Adapted("frexp"))
    .means("The significand of `x`, with a magnitude from 0.5 up to 1; zero for zero.")
    .polyfills(&[
        Polyfill::when(
            |it| it.takes(Scalar::F32),
            Helper(
                "fragment mantissa(x) =
    select(x == 0.0, x, bitcast<f32>(or(and(bitcast<u32>(x), 0x807fffffu), 0x3f000000u)))",
            ),
        ),
        Polyfill::always(Refusal),
    ]);

pub(crate) static FREXP_EXP: OpDef =
    OpDef::new("frexp_exp", &["x"], |signature| Some(floats(signature)?.with_scalar(Scalar::I32)))
        .lanes(|e| e.map(|[x]: [f64; 1]| i64::from(libm::frexp(x).1)))
        .spelled(Adapted("frexp"))
        .means("The power of 2 by which `frexp_fract(x)` gives `x`.")
        .polyfills(&[
            Polyfill::when(
                |it| it.takes(Scalar::F32),
                Helper("fragment exponent(x) = select(x == 0.0, 0, and(shr(bitcast<i32>(x), 23u), 255) - 126)"),
            ),
            Polyfill::always(Refusal),
        ]);

pub(crate) static QUANTIZE_TO_F16: OpDef = OpDef::new("quantize_to_f16", &["x"], singles)
    .lanes(|e| e.map(|[x]: [f64; 1]| f64::from(half::f16::from_f64(x))))
    .wgsl(Spelling::call("quantizeToF16"))
    .glsl(Missing)
    .means("`x` rounded to the precision of an `f16`.")
    .domain(HALVES)
    .polyfills(&[Polyfill::always(ScalarHelper(
        "fragment half_precision(x: f32) = unpack2x16float(pack2x16float(vec2f(x, 0.0)))[0]",
    ))]);

pub(super) fn singles(signature: &Signature) -> Option<Type> {
    common(signature.args, |scalar| scalar == Scalar::F32)
}

fn scaled(signature: &Signature) -> Option<Type> {
    let scalar = signature.args[0].scalar().filter(|scalar| scalar.is_float())?;
    (signature.args[1].scalar()? == Scalar::I32).then_some(Type::of(scalar, common_width(signature.args)?))
}

fn signed_unit(_: &Bounds) -> Option<Range> {
    Some(Range::SIGNED_UNIT.or_nan(true))
}

/// The root of -0 is -0.
fn root_range(bounds: &Bounds) -> Option<Range> {
    let low = if bounds.arg(0).low.is_sign_positive() { 0.0 } else { -0.0 };
    Some(Range { low, ..Range::ANY })
}

fn power_range(bounds: &Bounds) -> Option<Range> {
    let base = bounds.arg(0);
    if base.low.is_sign_negative() {
        return None;
    }
    let shrinks = base.high <= 1.0 && bounds.arg(1).low >= 0.0;
    Some(if shrinks { Range::UNIT.or_nan(true) } else { Range::POSITIVE })
}

//! Bounds on a value, from the few instructions that lead to it.

use crate::ir::{Build, Scalar, Value};
use crate::ops::Op;
use crate::transform::Context;

/// How many instructions back the bounds are followed.
const DEPTH: u32 = 5;

/// Holds for every lane. Here -0 is less than +0.
#[derive(Clone, Copy, Debug)]
pub(super) struct Range {
    pub low: f64,
    pub high: f64,
    pub may_be_nan: bool,
}

const ANY: Range = Range { low: f64::NEG_INFINITY, high: f64::INFINITY, may_be_nan: true };

fn least(a: f64, b: f64) -> f64 {
    std::cmp::min_by(a, b, f64::total_cmp)
}

fn greatest(a: f64, b: f64) -> f64 {
    std::cmp::max_by(a, b, f64::total_cmp)
}

impl Range {
    pub fn of(cx: &Context, value: Value) -> Range {
        bounds(cx, value, DEPTH)
    }

    pub fn between(low: f64, high: f64) -> Range {
        if low.is_nan() || high.is_nan() { ANY } else { Range { low, high, may_be_nan: false } }
    }

    fn or_nan(self, may_be_nan: bool) -> Range {
        Range { may_be_nan: self.may_be_nan || may_be_nan, ..self }
    }

    fn is_finite(self) -> bool {
        self.low.is_finite() && self.high.is_finite() && !self.may_be_nan
    }

    fn union(self, other: Range) -> Range {
        Range::between(least(self.low, other.low), greatest(self.high, other.high))
            .or_nan(self.may_be_nan || other.may_be_nan)
    }

    fn negated(self) -> Range {
        Range { low: -self.high, high: -self.low, ..self }
    }

    /// A NaN loses to the other operand.
    fn max(self, other: Range) -> Range {
        let low = match (self.may_be_nan, other.may_be_nan) {
            (false, false) => greatest(self.low, other.low),
            (true, false) => other.low,
            (false, true) => self.low,
            (true, true) => least(self.low, other.low),
        };
        Range { low, high: greatest(self.high, other.high), may_be_nan: self.may_be_nan && other.may_be_nan }
    }

    fn min(self, other: Range) -> Range {
        self.negated().max(other.negated()).negated()
    }

    /// Rounding is monotonic, so the rounded results at the corners bound all others.
    fn corners(self, other: Range, scalar: Scalar, formula: fn(f64, f64) -> f64) -> Range {
        let corners = [(self.low, other.low), (self.low, other.high), (self.high, other.low), (self.high, other.high)];
        let results = corners.map(|(a, b)| scalar.decode(scalar.encode(formula(a, b))));
        let points = results.into_iter().map(|result| Range::between(result, result));
        let range = points.reduce(Range::union).unwrap_or(ANY).or_nan(!self.is_finite() || !other.is_finite());
        // Zero times infinity is a NaN, but has no other effect on the bounds of a product of positive numbers.
        let is_positive = |range: Range| range.low.is_sign_positive();
        if is_positive(self) && is_positive(other) { Range { low: greatest(range.low, 0.0), ..range } } else { range }
    }
}

fn bounds(cx: &Context, value: Value, depth: u32) -> Range {
    let (value, module) = (cx.resolve(value), cx.module());
    let Some(scalar) = cx.type_of(value).scalar() else { return ANY };
    if let Some(constant) = module.as_constant(value) {
        let points = constant.lanes.iter().map(|&bits| Range::between(scalar.decode(bits), scalar.decode(bits)));
        return points.reduce(Range::union).unwrap_or(ANY);
    }
    let any = match scalar {
        Scalar::Bool => Range::between(0.0, 1.0),
        Scalar::U32 => Range::between(0.0, u32::MAX.into()),
        Scalar::I32 => Range::between(i32::MIN.into(), i32::MAX.into()),
        _ => ANY,
    };
    let Some(inst) = cx.definition(value).filter(|_| depth > 0) else { return any };
    let arg = |position: usize| bounds(cx, inst.args[position], depth - 1);
    let (unit, positive) = (Range::between(0.0, 1.0), Range { low: 0.0, ..ANY });
    let is_square = || cx.resolve(inst.args[0]) == cx.resolve(inst.args[1]);
    match inst.op {
        Op::Extract | Op::Swizzle(_) | Op::Splat | Op::Let => arg(0),
        Op::Construct => (0..inst.args.len()).map(arg).reduce(Range::union).unwrap_or(any),
        Op::Select => arg(1).union(arg(2)),
        Op::Max => arg(0).max(arg(1)),
        Op::Min => arg(0).min(arg(1)),
        Op::Clamp => arg(0).max(arg(1)).min(arg(2)),
        Op::Convert if cx.type_of(inst.args[0]).scalar() == Some(Scalar::Bool) => unit,
        Op::And if arg(1).low >= 0.0 => Range::between(0.0, arg(1).high),
        _ if !scalar.is_float() => any,
        Op::Saturate | Op::Step | Op::Smoothstep => unit,
        Op::Fract => unit.or_nan(true),
        Op::Sign => Range::between(-1.0, 1.0),
        Op::Sin | Op::Cos | Op::Tanh | Op::Normalize => Range::between(-1.0, 1.0).or_nan(true),
        Op::Neg => arg(0).negated(),
        Op::Abs => Range { low: 0.0, ..arg(0).union(arg(0).negated()) },
        Op::Length | Op::Distance | Op::Exp | Op::Exp2 => positive,
        Op::Sqrt => {
            if arg(0).low.is_sign_positive() {
                positive
            } else {
                Range { low: -0.0, ..ANY }
            }
        }
        Op::Pow if arg(0).low.is_sign_positive() => {
            if arg(0).high <= 1.0 && arg(1).low >= 0.0 {
                unit.or_nan(true)
            } else {
                positive
            }
        }
        Op::Dot if is_square() => positive,
        Op::Mul if is_square() => Range { low: 0.0, ..arg(0).corners(arg(0), scalar, |a, b| a * b) },
        Op::Mul => arg(0).corners(arg(1), scalar, |a, b| a * b),
        Op::Add => arg(0).corners(arg(1), scalar, |a, b| a + b),
        Op::Sub => arg(0).corners(arg(1).negated(), scalar, |a, b| a + b),
        _ => any,
    }
}

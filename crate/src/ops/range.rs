//! Intervals, and the rules by which an op's result is bounded by its operands.

use crate::ir::Scalar;

/// Holds for every scalar of a value. Here -0 is less than +0.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Range {
    pub low: f64,
    pub high: f64,
    pub may_be_nan: bool,
}

fn least(a: f64, b: f64) -> f64 {
    std::cmp::min_by(a, b, f64::total_cmp)
}

fn greatest(a: f64, b: f64) -> f64 {
    std::cmp::max_by(a, b, f64::total_cmp)
}

impl Range {
    pub(crate) const ANY: Range = Range { low: f64::NEG_INFINITY, high: f64::INFINITY, may_be_nan: true };
    pub(super) const UNIT: Range = Range { low: 0.0, high: 1.0, may_be_nan: false };
    pub(super) const SIGNED_UNIT: Range = Range { low: -1.0, ..Range::UNIT };
    pub(super) const POSITIVE: Range = Range { low: 0.0, ..Range::ANY };

    /// All that a scalar type holds.
    pub(crate) fn of_type(scalar: Scalar) -> Range {
        match scalar {
            Scalar::Bool => Range::UNIT,
            Scalar::U32 => Range::between(0.0, u32::MAX.into()),
            Scalar::I32 => Range::between(i32::MIN.into(), i32::MAX.into()),
            _ => Range::ANY,
        }
    }

    pub(crate) fn between(low: f64, high: f64) -> Range {
        if low.is_nan() || high.is_nan() { Range::ANY } else { Range { low, high, may_be_nan: false } }
    }

    pub(super) fn or_nan(self, may_be_nan: bool) -> Range {
        Range { may_be_nan: self.may_be_nan || may_be_nan, ..self }
    }

    fn is_finite(self) -> bool {
        self.low.is_finite() && self.high.is_finite() && !self.may_be_nan
    }

    pub(crate) fn union(self, other: Range) -> Range {
        Range::between(least(self.low, other.low), greatest(self.high, other.high))
            .or_nan(self.may_be_nan || other.may_be_nan)
    }

    pub(super) fn negated(self) -> Range {
        Range { low: -self.high, high: -self.low, ..self }
    }

    /// A NaN loses to the other operand.
    pub(super) fn max(self, other: Range) -> Range {
        let low = match (self.may_be_nan, other.may_be_nan) {
            (false, false) => greatest(self.low, other.low),
            (true, false) => other.low,
            (false, true) => self.low,
            (true, true) => least(self.low, other.low),
        };
        Range { low, high: greatest(self.high, other.high), may_be_nan: self.may_be_nan && other.may_be_nan }
    }

    pub(super) fn min(self, other: Range) -> Range {
        self.negated().max(other.negated()).negated()
    }

    /// Rounding is monotonic, so the rounded results at the corners bound all others.
    pub(super) fn corners(self, other: Range, scalar: Scalar, formula: fn(f64, f64) -> f64) -> Range {
        let corners = [(self.low, other.low), (self.low, other.high), (self.high, other.low), (self.high, other.high)];
        let results = corners.map(|(a, b)| scalar.decode(scalar.encode(formula(a, b))));
        let points = results.into_iter().map(|result| Range::between(result, result));
        let range = points.reduce(Range::union).unwrap_or(Range::ANY).or_nan(!self.is_finite() || !other.is_finite());
        // Zero times infinity is a NaN, but has no other effect on the bounds of a product of positive numbers.
        let is_positive = |range: Range| range.low.is_sign_positive();
        if is_positive(self) && is_positive(other) { Range { low: greatest(range.low, 0.0), ..range } } else { range }
    }
}

/// Bounds an op's result. `None` where nothing is known beyond its type.
pub(crate) type RangeRule = fn(&Bounds) -> Option<Range>;

/// What a [`RangeRule`] knows of one instruction.
pub(crate) struct Bounds<'a> {
    /// The scalar types of the result and of the first operand.
    pub result: Scalar,
    pub source: Option<Scalar>,
    pub operand_count: usize,
    /// Whether the first two operands are one value.
    pub is_square: bool,
    /// Works out the range of the operand at a position.
    pub operand: &'a dyn Fn(usize) -> Range,
}

impl Bounds<'_> {
    pub(super) fn arg(&self, position: usize) -> Range {
        (self.operand)(position)
    }

    /// For a rule that wrapping integers would break.
    pub(super) fn if_float(&self, rule: impl FnOnce() -> Range) -> Option<Range> {
        self.result.is_float().then(rule)
    }
}

/// The rule of an op that gives some of its first operand's scalars.
pub(super) fn of_first(bounds: &Bounds) -> Option<Range> {
    Some(bounds.arg(0))
}

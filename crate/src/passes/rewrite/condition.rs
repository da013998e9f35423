//! What can follow a rule's `if`.

use super::rule::Term;
use crate::ir::{Build, Scalar, Type, Value};
use crate::ops::{Op, Range};
use crate::options::keywords;
use crate::transform::Context;

keywords! {
    pub(crate) enum Property {
        Float = "float",
        Integer = "integer",
        Unsigned = "unsigned",
        Bool = "bool",
        Scalar = "scalar",
        Vector = "vector",
        Constant = "constant",
        /// Not a constant.
        Variable = "variable",
        /// A constant whose every lane is a power of two, or minus one.
        PowerOfTwo = "power_of_two",
        /// One lane of a vector.
        Lane = "lane",
        /// Known not to be a NaN.
        Number = "number",
        /// Its sign bit is known to be clear, unless it is a NaN.
        Positive = "positive",
    }
}

/// Each `usize` is a term of the rule.
#[derive(Clone, Copy, Debug)]
pub(super) enum Condition {
    Has(Property, usize),
    /// Known to hold in every lane, from constants or from bounds.
    Compares(Op, [usize; 2]),
}

impl Property {
    /// A rule that is not exact takes it that there are no NaNs, and that the two zeros are one.
    pub(super) fn holds(self, cx: &Context, value: Value, is_exact: bool) -> bool {
        let (ty, constant) = (cx.type_of(value), cx.module().as_constant(value));
        let Some(scalar) = ty.scalar() else { return false };
        match self {
            Property::Float => scalar.is_float(),
            Property::Integer => scalar.is_integer(),
            Property::Unsigned => scalar == Scalar::U32,
            Property::Bool => scalar == Scalar::Bool,
            Property::Scalar => matches!(ty, Type::Scalar(_)),
            Property::Vector => matches!(ty, Type::Vector(..)),
            Property::Constant => constant.is_some(),
            Property::Variable => constant.is_none(),
            Property::PowerOfTwo => constant.is_some_and(|constant| {
                constant.lanes.iter().all(|&bits| libm::frexp(scalar.decode(bits)).0.abs() == 0.5)
            }),
            Property::Lane => cx
                .definition(value)
                .is_some_and(|inst| inst.op == Op::Extract && matches!(cx.type_of(inst.args[0]), Type::Vector(..))),
            Property::Number => !is_exact || !cx.range(value).may_be_nan,
            Property::Positive => {
                let low = cx.range(value).low;
                low.is_sign_positive() || (!is_exact && low == 0.0)
            }
        }
    }
}

/// Whether a comparison holds for any values within two ranges.
pub(super) fn always(op: Op, a: Range, b: Range, is_exact: bool) -> bool {
    let (lesser, greater) = if matches!(op, Op::Lt | Op::Le) { (a, b) } else { (b, a) };
    let holds = match op {
        Op::Lt | Op::Gt => lesser.high < greater.low,
        _ if is_exact => lesser.high.total_cmp(&greater.low).is_le(),
        _ => lesser.high <= greater.low,
    };
    holds && !(is_exact && (a.may_be_nan || b.may_be_nan))
}

impl Condition {
    pub(crate) fn needs_constant(self, variable: usize, terms: &[Term]) -> bool {
        let Condition::Has(Property::Constant | Property::PowerOfTwo, term) = self else { return false };
        matches!(terms[term], Term::Variable(first) if first == variable)
    }
}

//! The operands for which an op means the same everywhere, as data that can be tested on values.

use super::{Op, Operand};
use crate::ir::{Scalar, Type};

/// What must hold in every lane. Each `usize` is the position of an operand.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Condition {
    NonZero(usize),
    AtLeast(usize, f64),
    AtMost(usize, f64),
    Above(usize, f64),
    Below(usize, f64),
    /// The first is at most the second.
    Ordered(usize, usize),
    Distinct(usize, usize),
    NotBothZero(usize, usize),
    /// Where the first is zero, the second is positive.
    PositiveAtZero(usize, usize),
    SumAtMost(usize, usize, f64),
    /// Some lane is not zero.
    NonZeroVector(usize),
    /// The exact result in a lane, which the function gives, is within the range of the result's integer type.
    Fits(fn(&[Operand], usize) -> f64),
}

/// One part of an op's domain.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Requirement {
    pub condition: Condition,
    /// What is wrong where it does not hold, such as "the divisor is zero".
    pub fault: &'static str,
    /// Which scalar types of the result it is for.
    pub applies_to: fn(Scalar) -> bool,
    /// The IR gives a result all the same, as WGSL does at run time. Otherwise GPUs differ there.
    pub is_defined_outside: bool,
    /// WGSL refuses constants that break it even if the other operands are not constants.
    pub is_checked_early: bool,
}

/// A requirement for all types, outside which GPUs differ.
pub(super) const fn require(condition: Condition, fault: &'static str) -> Requirement {
    Requirement { condition, fault, applies_to: |_| true, is_defined_outside: false, is_checked_early: false }
}

/// Integers wrap or saturate at run time, but a constant expression that does so is an error.
pub(super) const fn no_overflow(exact: fn(&[Operand], usize) -> f64) -> Requirement {
    require(Condition::Fits(exact), "an integer result overflows").only_for(Scalar::is_integer).defined_outside()
}

impl Requirement {
    pub(super) const fn only_for(self, applies_to: fn(Scalar) -> bool) -> Self {
        Requirement { applies_to, ..self }
    }

    pub(super) const fn defined_outside(self) -> Self {
        Requirement { is_defined_outside: true, ..self }
    }

    pub(super) const fn checked_early(self) -> Self {
        Requirement { is_checked_early: true, ..self }
    }

    /// Whether the operands of one invocation are known to break it. `None` stands for an operand that is not known.
    /// A NaN breaks nothing: the op that made it has.
    pub(crate) fn is_broken(&self, result: Type, args: &[Option<Operand>]) -> bool {
        let Some(scalar) = result.scalar().filter(|&scalar| (self.applies_to)(scalar)) else { return false };
        let any_pair = |a: usize, b: usize, is_bad: &dyn Fn(f64, f64) -> bool| match (args[a], args[b]) {
            (Some(a), Some(b)) => (0..a.bits.len().max(b.bits.len())).any(|at| is_bad(a.number(at), b.number(at))),
            _ => false,
        };
        match self.condition {
            Condition::NonZeroVector(x) => args[x].is_some() && !any_pair(x, x, &|x, _| x != 0.0),
            Condition::Fits(exact) => {
                let known: smallvec::SmallVec<[Operand; 4]> = args.iter().flatten().copied().collect();
                let range = super::Range::of_type(scalar);
                let overflows = |lane: u8| {
                    let exact = exact(&known, lane.into());
                    exact < range.low || exact > range.high
                };
                known.len() == args.len() && (0..result.width().unwrap_or(1)).any(overflows)
            }
            condition => any_pair(self.operand(), self.second_operand(), &|a, b| condition.is_broken_by(a, b)),
        }
    }

    /// The first operand that it is about.
    pub(crate) fn operand(&self) -> usize {
        use Condition::*;
        match self.condition {
            NonZero(first) | NonZeroVector(first) => first,
            AtLeast(first, _) | AtMost(first, _) | Above(first, _) | Below(first, _) => first,
            Ordered(first, _) | Distinct(first, _) | NotBothZero(first, _) | PositiveAtZero(first, _) => first,
            SumAtMost(first, ..) => first,
            Fits(_) => 0,
        }
    }

    /// The other operand that it is about, or the first again.
    pub(crate) fn second_operand(&self) -> usize {
        use Condition::*;
        match self.condition {
            Ordered(_, second) | Distinct(_, second) | NotBothZero(_, second) | PositiveAtZero(_, second) => second,
            SumAtMost(_, second, _) => second,
            _ => self.operand(),
        }
    }
}

impl Condition {
    /// Whether one lane of its two operands breaks it. `NonZeroVector` is broken only if every lane does, and `Fits`
    /// is not about operands.
    #[inline]
    pub(crate) fn is_broken_by(self, a: f64, b: f64) -> bool {
        match self {
            Condition::NonZero(_) | Condition::NonZeroVector(_) => a == 0.0,
            Condition::AtLeast(_, bound) => a < bound,
            Condition::AtMost(_, bound) => a > bound,
            Condition::Above(_, bound) => a <= bound,
            Condition::Below(_, bound) => a >= bound,
            Condition::Ordered(..) => a > b,
            Condition::Distinct(..) => a == b,
            Condition::NotBothZero(..) => a == 0.0 && b == 0.0,
            Condition::PositiveAtZero(..) => a == 0.0 && b <= 0.0,
            Condition::SumAtMost(.., bound) => a + b > bound,
            Condition::Fits(_) => false,
        }
    }
}

impl Op {
    /// The parts of the domain that these operands, of one invocation, are known to break.
    pub(crate) fn broken_requirements(
        self,
        result: Type,
        args: &[Option<Operand>],
    ) -> impl Iterator<Item = &'static Requirement> {
        self.def().domain.iter().filter(move |requirement| requirement.is_broken(result, args))
    }
}

impl Operand<'_> {
    /// The number in a lane, for an operand of one invocation. A scalar stands for every lane.
    pub(crate) fn number(self, lane: usize) -> f64 {
        let scalar = self.ty.scalar().unwrap_or(Scalar::U32);
        scalar.decode(self.bits[lane.min(self.bits.len() - 1)])
    }
}

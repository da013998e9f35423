//! How an op's declaration says what GLSL does in its place, where GLSL lacks it or defines it for fewer operands.

use super::Op;
use crate::ir::{Module, Scalar, Type, Value};

/// One way to do an op in GLSL. Of an op's polyfills the first that applies is taken.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Polyfill {
    pub applies: fn(&Use) -> bool,
    pub replacement: Replacement,
    /// GLSL has the op, but leaves its edge cases undefined. A source that does so too needs no guard.
    pub is_guard: bool,
}

/// What takes an op's place. A text defines a fragment, which may use those of earlier ops in the table.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Replacement {
    /// A call of a helper function.
    Helper(&'static str),
    /// A call of a helper function for each component.
    ScalarHelper(&'static str),
    /// The steps of a fragment, in place.
    Inline(&'static str),
    /// The same op on each component.
    Componentwise,
    /// Another op that gives the same.
    Alias(Op),
    /// Another op that comes close, and a warning.
    Approximation(Op, &'static str),
    /// Ops without operands, in order.
    Sequence(&'static [Op]),
    /// A load between two barriers.
    LoadBetweenBarriers,
    /// Nothing: the shader is refused.
    Refusal,
}

/// An instruction, as a polyfill's condition sees it.
pub(crate) struct Use<'a> {
    pub module: &'a Module,
    pub args: &'a [Value],
    /// The type of the first operand.
    pub operand: Type,
    pub result: Type,
    /// The target is GLSL ES 3.00.
    pub is_es: bool,
}

impl Use<'_> {
    pub(super) fn takes(&self, scalar: Scalar) -> bool {
        self.operand.scalar() == Some(scalar)
    }

    pub(super) fn gives(&self, scalar: Scalar) -> bool {
        self.result.scalar() == Some(scalar)
    }

    pub(super) fn gives_float(&self) -> bool {
        self.result.scalar().is_some_and(Scalar::is_float)
    }

    pub(super) fn has_positive_divisor(&self) -> bool {
        self.module.as_number(self.args[1]).is_some_and(|divisor| divisor > 0.0)
    }

    pub(super) fn may_shift_too_far(&self) -> bool {
        self.module.as_constant(self.args[1]).is_none_or(|count| count.lanes.iter().any(|&bits| bits > 31))
    }

    /// Whether the offset and the count that end the operands may reach past the word.
    pub(super) fn may_leave_word(&self) -> bool {
        let field = self.args.iter().rev().take(2).map(|&arg| self.module.as_number(arg));
        field.sum::<Option<f64>>().is_none_or(|end| end > 32.0)
    }
}

impl Polyfill {
    pub(super) const fn when(applies: fn(&Use) -> bool, replacement: Replacement) -> Polyfill {
        Polyfill { applies, replacement, is_guard: false }
    }

    pub(super) const fn always(replacement: Replacement) -> Polyfill {
        Polyfill::when(|_| true, replacement)
    }

    pub(super) const fn guard(applies: fn(&Use) -> bool, replacement: Replacement) -> Polyfill {
        Polyfill { applies, replacement, is_guard: true }
    }
}

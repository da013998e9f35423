//! Fragments: ops defined by an expression over other ops.

use std::sync::Arc;

use super::arena::id;
use super::{Scalar, Type};
use crate::ops::Op;

id!(
    /// A fragment that a module uses, as in [`Op::Fragment`].
    FragmentId
);

/// An op whose type rule, evaluation and cost all follow from its body. See [`crate::ops::fragment`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Fragment {
    pub(crate) name: Arc<str>,
    pub(crate) params: Vec<FragmentParam>,
    /// Pure ops, each over parameters, literals and earlier steps.
    pub(crate) steps: Vec<FragmentStep>,
    pub(crate) result: FragmentOperand,
    /// The GLSL function that does the same, if there is one. Elsewhere the fragment becomes a helper function.
    pub(crate) glsl: Option<Arc<str>>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct FragmentParam {
    pub name: Arc<str>,
    /// A scalar, vector or matrix; `None` takes whatever the body can.
    pub ty: Option<Type>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct FragmentStep {
    /// It may be another fragment of the same module.
    pub op: Op,
    /// The result of an op that is told its type. `construct` and `splat` take it as it is; `convert` and `bitcast`
    /// take its scalar in the operand's shape if it is a scalar. Other ops have `Void`.
    pub ty: Type,
    pub args: Vec<FragmentOperand>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum FragmentOperand {
    Param(u32),
    Step(u32),
    /// A scalar's type and bits. An `f32` takes the float type of the step's other operands.
    Literal(Scalar, super::Bits),
}

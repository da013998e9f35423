//! The passes that turn a fragment shader into straight-line arithmetic on scalars, which a graph can hold.

mod control;
mod integers;
mod lanes;
mod limits;
mod masked_loop;
mod straight;

pub(crate) use control::FlattenControl;
pub(crate) use integers::HoldIntegersInFloats;
pub(crate) use lanes::SplitLanes;

use crate::diagnostic::Diagnostic;
use crate::transform::Context;

/// The format that a shader is flattened for. ONNX has loops, and can read textures.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum GraphKind {
    Nnef,
    Onnx,
}

/// What becomes of code that cannot be flattened.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Obstacles {
    /// It stays as it is, with a remark.
    Stay,
    /// It is an error, since a graph is to be written.
    Refuse,
}

impl Obstacles {
    fn meet(self, cx: &mut Context, obstacle: Diagnostic) {
        match self {
            Obstacles::Stay => cx.remark(obstacle.span, |_| format!("not flattened: {}", obstacle.message)),
            Obstacles::Refuse => cx.report(obstacle),
        }
    }
}

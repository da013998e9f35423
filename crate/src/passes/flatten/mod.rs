//! The passes that turn a fragment shader into straight-line arithmetic on scalars, which a graph can hold.

mod control;
mod integers;
mod lanes;
mod limits;
mod straight;

pub use control::FlattenControl;
pub use integers::HoldIntegersInFloats;
pub use lanes::SplitLanes;

use super::Setup;
use super::fold_constants::FoldConstants;
use super::number_values::NumberValues;
use super::remove_dead_code::RemoveDeadCode;
use crate::diagnostic::Diagnostic;
use crate::options::Format;
use crate::transform::{Context, Pipeline};

/// Adds the passes that a format needs before it can be written.
pub fn prepare_for(format: Format, setup: &Setup, pipeline: &mut Pipeline) {
    if !matches!(format, Format::Nnef | Format::NnefTract) {
        return;
    }
    let tidy = |pipeline: &mut Pipeline| {
        pipeline.push(Box::<FoldConstants>::default());
        pipeline.push(Box::<NumberValues>::default());
        pipeline.push(Box::<RemoveDeadCode>::default());
    };
    pipeline.push(Box::new(FlattenControl(Obstacles::Refuse)));
    pipeline.push(Box::new(SplitLanes::new(setup.registries)));
    tidy(pipeline);
    if format == Format::Nnef {
        pipeline.push(Box::new(HoldIntegersInFloats(Obstacles::Refuse)));
        tidy(pipeline);
    }
}

/// What becomes of code that cannot be flattened.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Obstacles {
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

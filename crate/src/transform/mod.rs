//! The pass framework: what a pass is, the context through which it changes the IR, and the trace that results.

mod analyses;
mod attributes;
mod clock;
mod context;
mod edit;
mod interface;
mod pass;
mod pipeline;
mod trace;
mod walk;

pub use attributes::Element;
pub(crate) use clock::Stopwatch;
pub use context::Context;
pub use edit::{Header, ValueMap};
pub use interface::InterfaceChange;
pub use pass::{Pass, Preceding, Scope};
pub(crate) use pipeline::Pipeline;
pub(crate) use pipeline::TargetRun;
pub(crate) use trace::{Change, ChangeKind, Snapshot, Step, Trace};
pub use walk::Visitor;

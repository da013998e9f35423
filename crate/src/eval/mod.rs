//! The interpreter, and the check that a pass kept a shader's meaning.
//!
//! An entry point is first laid out as a flat `program` over registers. The `machine` runs that program on waves of
//! up to 64 invocations under masks, and leaves every pure op to the op table. A `scene` supplies all inputs,
//! and a `wiring` connects each state of a shader to the same ones.
//!
//! The sanitizer, the profiler and the debugger each observe the machine as it runs a user's `Job`.
//!
//! Values are held as their scalars in order, and a lane is a component of a vector.

mod assign;
mod check;
mod data;
mod debug;
mod machine;
mod made_up;
mod probe;
mod profile;
mod program;
mod results;
mod run;
mod sanitize;
mod scene;
mod text;
mod textures;
mod wiring;

pub(crate) use assign::assignments;
pub use check::{Agreement, Difference, Divergence, Verdict};
pub(crate) use check::{Checker, Reading};
pub use data::{Data, Pattern};
pub(crate) use debug::{Moment, Recording, Variable, record};
pub(crate) use probe::probe;
pub use probe::{Probe, ProbeRun, Turn};
pub(crate) use profile::profile;
pub use profile::{BranchProfile, FunctionProfile, LineProfile, LoopProfile, Profile};
pub(crate) use results::results;
pub use results::{BufferContents, Field, Results, TextureContents};
pub(crate) use run::run;
pub use run::{Buffer, Column, Image, Inputs, Picture, Run, Table};
pub(crate) use sanitize::sanitize;
pub use sanitize::{Finding, FindingKind, Findings, Witness};
pub use textures::{Filter, Texture, Wrap};
pub(crate) use wiring::Linkage;

/// The most work for one wave of invocations. A step is about one simple operation on one scalar.
pub(crate) const MAX_STEPS: u64 = 1 << 24;

/// The most scalars in a shader's buffers and workgroup memory, and again in the registers of the running waves.
pub(crate) const MAX_SCALARS: usize = 1 << 24;

/// The most pixels in a picture: 4K fits.
pub(crate) const MAX_PIXELS: usize = 1 << 23;

/// The most invocations in a dispatch.
pub(crate) const MAX_INVOCATIONS: usize = 1 << 22;

/// The most invocations in a workgroup.
pub(crate) const MAX_WORKGROUP: usize = 4096;

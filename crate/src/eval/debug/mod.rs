//! The debugger: one invocation, recorded from start to end, so that it can be stepped through in both directions.
//!
//! A moment is one instruction that ran. The contents of variables at a moment are found by replaying the writes.

mod recorder;
mod variables;

use std::ops::Range;

use recorder::Recorder;
pub(crate) use variables::Variable;

use super::run::{Inputs, Job};
use super::text;
use crate::diagnostic::Diagnostic;
use crate::ir::{Bits, GlobalId, Module, Place, Type};

/// The most moments that are recorded, and the most scalars that they hold.
const MAX_MOMENTS: usize = 1 << 20;
const MAX_SCALARS: usize = 1 << 23;

/// An instruction that has run.
pub(crate) struct Moment {
    pub place: Place,
    /// Its position in [`Recording::calls`].
    pub call: usize,
    /// On the clock that a sanitizer's witness uses.
    pub time: u64,
    /// What it gave, stored or branched on. For a variable or a pointer, the first register.
    ty: Type,
    scalars: Range<usize>,
}

/// One run of a function.
pub(crate) struct Call {
    /// The moment of the call instruction, unless this is the entry point.
    pub from: Option<usize>,
    pub depth: usize,
}

/// A change to a variable.
struct Write {
    moment: usize,
    register: usize,
    scalars: Range<usize>,
}

#[derive(Default)]
pub(crate) struct Recording {
    /// The invocation in the shader's own terms.
    pub title: String,
    pub moments: Vec<Moment>,
    pub calls: Vec<Call>,
    /// Why it ends before the invocation does.
    pub cut_short: Option<String>,
    /// The name and the value of each output, if it returned.
    pub outputs: Vec<(String, String)>,
    writes: Vec<Write>,
    /// Each private variable with its first register.
    privates: Vec<(GlobalId, usize)>,
    scalars: Vec<Bits>,
}

/// Runs a module, and records the invocation at some coordinates: see [`Witness`](super::Witness).
pub(crate) fn record(module: &Module, inputs: &Inputs, coordinates: [u32; 3]) -> Result<Recording, Diagnostic> {
    let entry = super::run::choose_entry(module, inputs.entry.as_deref(), None)?;
    let job = Job::for_entry(module, inputs, entry, &|_| true)?;
    let invocation = (0..job.launch.len()).find(|&index| job.coordinates(index) == Some(coordinates));
    let invocation = invocation.ok_or_else(|| job.refusal(format!("it has no invocation at {coordinates:?}")))?;
    let mut recorder = Recorder::new(&job, invocation);
    job.observe(&mut recorder)?;
    Ok(Recording { title: job.describe(invocation), ..recorder.recording })
}

impl Recording {
    /// What an instruction gave, unless that is a pointer or nothing.
    pub(crate) fn value(&self, module: &Module, moment: usize) -> Option<String> {
        let Moment { ty, ref scalars, .. } = self.moments[moment];
        module.types.is_constructible(ty).then(|| text::value(module, ty, &self.scalars[scalars.clone()]))
    }
}

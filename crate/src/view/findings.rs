//! The sanitizer's findings, with positions as an editor counts them.

use serde::Serialize;

use super::{Attempt, Inspector, InstructionKey, Message};
use crate::eval::{self, FindingKind, Inputs};

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "js", derive(tsify::Tsify))]
pub struct Findings {
    pub findings: Vec<Finding>,
    /// What was not checked, and why.
    pub gaps: Vec<Message>,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "js", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct Finding {
    pub kind: FindingKind,
    pub message: Message,
    pub entry: String,
    /// The picture's width and height, or one row with all invocations.
    pub extent: [u32; 2],
    /// For each pixel or invocation, top row first: 1 if the fault matters there.
    #[serde(with = "serde_bytes")]
    #[cfg_attr(feature = "js", tsify(type = "Uint8Array"))]
    pub affected: Vec<u8>,
    /// Whether it rests on inputs that the user did not give.
    pub is_made_up: bool,
    /// One occurrence, for the debugger at step 0: the invocation, the instruction and its time, and `Inputs.trial`.
    pub invocation: [u32; 3],
    pub start: (InstructionKey, f64),
    pub trial: u8,
}

impl Inspector {
    /// Sanitizes the shader as it was read. `progress` hears how far each run has come, from 0 to 1.
    pub fn sanitize(&self, inputs: &Inputs, progress: &dyn Fn(f64)) -> Attempt<Findings> {
        let first = (!self.compilation.trace.steps.is_empty()).then_some(0);
        let ignores_alpha = self.compilation.ignores_alpha();
        self.attempt(first, |module| {
            let all = eval::sanitize(module, &self.with_fixed_values(inputs), ignores_alpha, progress)?;
            let finding = |eval::Finding { kind, diagnostic, entry, extent, affected, is_made_up, witness }| Finding {
                kind,
                message: self.positions.messages(&[diagnostic]).remove(0),
                entry,
                extent,
                affected: affected.into_iter().map(u8::from).collect(),
                is_made_up,
                invocation: witness.invocation,
                start: (InstructionKey(witness.place), witness.time as f64),
                trial: witness.trial,
            };
            Ok(Findings {
                findings: all.findings.into_iter().map(finding).collect(),
                gaps: self.positions.messages(&all.gaps),
            })
        })
    }
}

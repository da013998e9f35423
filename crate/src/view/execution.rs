//! Running the shader of a step: the check, pictures, and the value of one instruction.

use serde::Serialize;

use super::{Inspector, InstructionKey, Range};
use crate::diagnostic::Diagnostic;
use crate::eval::{self, Checker, Inputs, Probe, Run, Verdict};
use crate::ir::Module;

/// A verdict on one step.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "js", derive(tsify::Tsify))]
pub struct Check {
    pub verdict: Verdict,
    /// The verdict in a sentence.
    pub text: String,
    /// For a difference: the input, both outputs and the first value that diverges.
    pub details: Vec<String>,
    /// That value, and its source.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub instruction: Option<InstructionKey>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub range: Option<Range>,
}

/// A result, or why the shader could not be run.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "js", derive(tsify::Tsify))]
#[serde(rename_all = "lowercase")]
pub enum Attempt<T> {
    Done(T),
    Failed(String),
}

/// How far the check has come. Each step is compared with the one before, so they go in order.
#[derive(Default)]
pub(super) struct Checks {
    checker: Option<Checker>,
    verdicts: Vec<Verdict>,
}

impl Inspector {
    /// Whether [`Inspector::check`] has a verdict on the output.
    pub fn checks_output(&self) -> bool {
        self.compilation.checks_output()
    }

    /// Whether the pass of a step kept the shader's meaning. The output counts as the step after the last.
    pub fn check(&self, step: usize) -> Check {
        let verdict =
            self.verdict(step).unwrap_or(Verdict::NotChecked { reason: "no pass ran in this step".to_owned() });
        let text = verdict.to_string();
        let mut lines = text.lines().map(|line| line.strip_prefix("  ").unwrap_or(line).to_owned());
        let first = if let Verdict::Differs(difference) = &verdict { difference.first.as_ref() } else { None };
        Check {
            text: lines.next().unwrap_or_default(),
            details: lines.collect(),
            instruction: first.map(|first| InstructionKey(first.place)),
            range: first.and_then(|first| self.positions.range(first.span)),
            verdict,
        }
    }

    fn verdict(&self, step: usize) -> Option<Verdict> {
        let compilation = &self.compilation;
        if !(1..=compilation.checked_steps().count()).contains(&step) {
            return None;
        }
        let Checks { checker, verdicts } = &mut *self.checks.borrow_mut();
        for next in verdicts.len() + 1..=step {
            verdicts.push(compilation.check_next(checker, next)?);
        }
        verdicts.get(step - 1).cloned()
    }

    /// Runs the shader of a step, or the final one.
    pub fn run(&self, step: Option<usize>, inputs: &Inputs) -> Attempt<Run> {
        self.attempt(step, |module| eval::run(module, &self.with_fixed_values(inputs)))
    }

    /// Dispatches the compute shader of a step, or the final one.
    pub fn dispatch(&self, step: Option<usize>, inputs: &Inputs) -> Attempt<eval::Results> {
        self.attempt(step, |module| eval::results(module, &self.with_fixed_values(inputs)))
    }

    /// What the shader of a step executes, or the final one. `progress` hears how far it has come, from 0 to 1.
    pub fn profile(&self, step: Option<usize>, inputs: &Inputs, progress: &dyn Fn(f64)) -> Attempt<eval::Profile> {
        let sources = &self.compilation.sources;
        self.attempt(step, |module| eval::profile(module, sources, &self.with_fixed_values(inputs), progress))
    }

    /// Before `specialize` has run, a fixed uniform is still read from its buffer.
    pub(super) fn with_fixed_values(&self, inputs: &Inputs) -> Inputs {
        let mut inputs = inputs.clone();
        inputs.set.extend(self.compilation.options.set.clone());
        inputs
    }

    /// The value of an instruction at every pixel.
    pub fn probe(&self, step: usize, InstructionKey(place): InstructionKey, inputs: &Inputs) -> Attempt<Probe> {
        let line_of = |span| self.positions.range(span).map(|range| range.line);
        let inputs = self.with_fixed_values(inputs);
        match self.inst(step, place) {
            Some(_) => self.attempt(Some(step), |module| eval::probe(module, place, &inputs, &line_of)),
            None => Attempt::Failed("this step has no such instruction".to_owned()),
        }
    }

    pub(super) fn attempt<T>(
        &self,
        step: Option<usize>,
        run: impl FnOnce(&Module) -> Result<T, Diagnostic>,
    ) -> Attempt<T> {
        match self.at_or_last(step, run) {
            Some(Ok(result)) => Attempt::Done(result),
            Some(Err(error)) => {
                Attempt::Failed([error.to_string()].into_iter().chain(error.notes).collect::<Vec<_>>().join("; "))
            }
            None => Attempt::Failed("there is no shader to run".to_owned()),
        }
    }
}

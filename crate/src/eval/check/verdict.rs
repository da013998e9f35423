//! What the check says.

use std::fmt;

use serde::Serialize;

use crate::ir::Place;
use crate::source::Span;

/// What the check found for one step.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "js", derive(tsify::Tsify))]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum Verdict {
    /// Every trial gave the same results.
    Same(Agreement),
    /// A trial gave other results.
    Differs(Box<Difference>),
    /// Nothing was compared.
    NotChecked {
        /// Why not, for people.
        reason: String,
    },
}

/// How much was tried, where no difference was found.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(feature = "js", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Agreement {
    /// The invocations that ran, the unstable ones included.
    pub inputs: usize,
    /// The instructions that the entry points reach after the pass.
    pub instructions: usize,
    /// The share of those that ran, from 0 to 1.
    pub coverage: f64,
    /// After an inexact pass: absolute below 1 and relative above, without the unstable inputs.
    pub largest_error: f64,
    /// The inputs that differed, but whose result is undefined or hangs on the last bits of a rewritten value.
    pub unstable: usize,
}

impl Agreement {
    pub(super) fn cover(&mut self, [ran, instructions]: [usize; 2]) {
        (self.instructions, self.coverage) = (instructions, ran as f64 / instructions.max(1) as f64);
    }
}

/// A counterexample.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(feature = "js", derive(tsify::Tsify))]
#[non_exhaustive]
pub struct Difference {
    /// The entry point that was run.
    pub entry: String,
    /// Names and values: the invocation's inputs, then uniforms, buffers and overrides.
    pub input: Vec<[String; 2]>,
    /// The name of what differs.
    pub output: String,
    /// The output before the step.
    pub before: String,
    /// The output after it.
    pub after: String,
    /// The first value that diverges, if one was found.
    pub first: Option<Divergence>,
}

/// The first value that differs on the way to a counterexample.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "js", derive(tsify::Tsify))]
#[non_exhaustive]
pub struct Divergence {
    /// The function that holds it.
    pub function: String,
    /// What the source calls the value.
    pub name: Option<String>,
    /// How often the instruction had run before.
    pub visit: usize,
    /// The instruction and its value in each state.
    pub before: String,
    /// Its value after the step.
    pub after: String,
    /// In the state after the pass.
    #[serde(skip)]
    pub place: Place,
    /// Its place in the source.
    #[serde(skip)]
    pub span: Span,
}

impl Verdict {
    /// Whether the step changed a result.
    pub fn is_difference(&self) -> bool {
        matches!(self, Verdict::Differs(_))
    }

    pub(super) fn not_checked(entry: &str, reason: &str) -> Verdict {
        Verdict::NotChecked { reason: format!("`{entry}` cannot be run: {reason}") }
    }

    pub(super) fn missing(entry: &str) -> Verdict {
        let [output, before, after] = ["the entry point", "exists", "is gone"].map(str::to_owned);
        Verdict::Differs(Box::new(Difference { entry: entry.to_owned(), output, before, after, ..Default::default() }))
    }

    pub(super) fn resized(entry: &str, sizes: [[u32; 3]; 2]) -> Verdict {
        let [before, after] = sizes.map(|[x, y, z]| format!("({x}, {y}, {z})"));
        let output = "the workgroup size".to_owned();
        Verdict::Differs(Box::new(Difference { entry: entry.to_owned(), output, before, after, ..Default::default() }))
    }

    pub(super) fn too_unstable() -> Verdict {
        let reason = "the results differ on most inputs, but are undefined there or hang on rounding";
        Verdict::NotChecked { reason: reason.to_owned() }
    }

    /// The verdict on two parts of a check together.
    pub(super) fn and(self, other: Verdict) -> Verdict {
        match (self, other) {
            (Verdict::Same(a), Verdict::Same(b)) => {
                let instructions = a.instructions + b.instructions;
                let ran = a.coverage * a.instructions as f64 + b.coverage * b.instructions as f64;
                Verdict::Same(Agreement {
                    inputs: a.inputs + b.inputs,
                    instructions,
                    coverage: ran / instructions.max(1) as f64,
                    largest_error: a.largest_error.max(b.largest_error),
                    unstable: a.unstable + b.unstable,
                })
            }
            (differs @ Verdict::Differs(_), _) | (_, differs @ Verdict::Differs(_)) => differs,
            (Verdict::Same(_), unchecked) | (unchecked, _) => unchecked,
        }
    }
}

impl fmt::Display for Verdict {
    /// One line, and for a difference some more that are indented.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Verdict::Same(agreement) => agreement.fmt(f),
            Verdict::Differs(difference) => difference.fmt(f),
            Verdict::NotChecked { reason } => write!(f, "not checked: {reason}"),
        }
    }
}

impl fmt::Display for Agreement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let percent = (100.0 * self.coverage + 1e-9).floor();
        write!(f, "same on {} inputs, {percent}% of instructions ran", self.inputs - self.unstable)?;
        if self.largest_error > 0.0 {
            write!(f, ", largest error {:.1e}", self.largest_error)?;
        }
        if self.unstable > 0 {
            write!(f, ", {} more too unstable to compare", self.unstable)?;
        }
        Ok(())
    }
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "differs in `{}`", self.entry)?;
        if !self.input.is_empty() {
            let input: Vec<String> = self.input.iter().map(|pair| pair.join(" = ")).collect();
            write!(f, "\n  input:  {}", input.join(", "))?;
        }
        write!(f, "\n  before: {0}: {1}\n  after:  {0}: {2}", self.output, self.before, self.after)?;
        let Some(first) = &self.first else { return Ok(()) };
        let name = first.name.as_ref().map_or(String::new(), |name| format!(", `{name}`"));
        let visit = if first.visit == 0 { String::new() } else { format!(", on its run {}", first.visit + 1) };
        write!(f, "\n  first value that diverges{name} in `{}`{visit}:", first.function)?;
        write!(f, "\n    before: {}\n    after:  {}", first.before, first.after)
    }
}

//! The whole trace as one document: text for a terminal, JSON for programs.

use serde::Serialize;

use super::{Inspector, InstructionKey, Message, Phase, Range, Step};
use crate::ir::{Place, Value};
use crate::text;
use crate::transform::{Change, ChangeKind};

const VERSION: u32 = 1;

#[derive(Serialize)]
struct Transcript<'a> {
    format: &'static str,
    version: u32,
    files: Vec<&'a str>,
    diagnostics: Vec<Message>,
    steps: Vec<StepRecord>,
}

#[derive(Serialize)]
struct StepRecord {
    #[serde(flatten)]
    step: StepFigures,
    remarks: Vec<Message>,
    changes: Vec<ChangeRecord>,
    /// Left out when the pass changed nothing.
    #[serde(skip_serializing_if = "Option::is_none")]
    ir: Option<String>,
}

#[derive(Serialize)]
struct StepFigures {
    pass: &'static str,
    round: u32,
    phase: Phase,
    changed: bool,
    instructions: usize,
    cost: super::Cost,
    invocation: f64,
    millis: f64,
}

#[derive(Serialize)]
struct ChangeRecord {
    instruction: InstructionKey,
    kind: &'static str,
    /// What it was made from, copied from or replaced by.
    #[serde(skip_serializing_if = "Option::is_none")]
    other: Option<InstructionKey>,
    /// The call or loop that it was copied for.
    #[serde(skip_serializing_if = "Option::is_none")]
    at: Option<Range>,
    #[serde(skip_serializing_if = "str::is_empty")]
    reason: &'static str,
}

impl Inspector {
    pub fn trace_json(&self) -> String {
        let compilation = &self.compilation;
        let steps = self.steps().into_iter().enumerate().map(|(index, step)| {
            let Step { pass, round, phase, changed, instructions, cost, invocation, millis, .. } = step;
            StepRecord {
                step: StepFigures { pass, round, phase, changed, instructions, cost, invocation, millis },
                remarks: self.remarks(index),
                changes: compilation.trace.steps[index]
                    .changes
                    .iter()
                    .map(|change| self.change_record(change))
                    .collect(),
                ir: changed.then(|| self.at(index, text::print)).flatten(),
            }
        });
        let transcript = Transcript {
            format: "shaderlens-trace",
            version: VERSION,
            files: compilation.sources.files().iter().map(|file| &file.name[..]).collect(),
            diagnostics: self.positions.messages(&compilation.diagnostics),
            steps: steps.collect(),
        };
        serde_json::to_string(&transcript).expect("a transcript is plain data") + "\n"
    }

    fn change_record(&self, &Change { place, kind, reason }: &Change) -> ChangeRecord {
        let (kind, other, at) = match kind {
            ChangeKind::Created { from } => ("created", from, None),
            ChangeKind::Copied { from, at, .. } => ("copied", Some(from), self.positions.range(at)),
            ChangeKind::Substituted { function, value, at } => {
                ("substituted", value.inst().map(|inst| Place { function, inst }), self.positions.range(at))
            }
            ChangeKind::Replaced(Value::Inst(inst)) => ("replaced", Some(Place { inst, ..place }), None),
            ChangeKind::Replaced(_) => ("replaced", None, None),
            ChangeKind::Edited => ("edited", None, None),
            ChangeKind::Moved => ("moved", None, None),
            ChangeKind::Removed => ("removed", None, None),
        };
        ChangeRecord { instruction: InstructionKey(place), kind, other: other.map(InstructionKey), at, reason }
    }

    /// For each step a heading, its remarks and, if it changed anything, the IR after it.
    pub fn trace_text(&self) -> impl Iterator<Item = String> {
        self.steps().into_iter().enumerate().map(|(index, step)| {
            let figures = match step.changed {
                true => format!("{} instructions, cost {}", step.instructions, step.cost.total),
                false => "no change".to_owned(),
            };
            let target = self.compilation.options.to.filter(|_| step.phase == Phase::Target);
            let purpose = target.map_or(String::new(), |format| format!(" (for {})", format.name()));
            let mut text = format!("== {index} {}{purpose}: {figures}\n", step_title(step.pass, step.round));
            for Message { range, message, .. } in self.remarks(index) {
                let files = self.compilation.sources.files();
                let place = range.map(|at| format!("{}:{}:{}: ", files[at.file].name, at.line, at.column));
                text += &format!("-- {}{message}\n", place.unwrap_or_default());
            }
            if step.changed {
                text += &(self.at(index, text::print).unwrap_or_default() + "\n");
            }
            text
        })
    }
}

pub(crate) fn step_title(pass: &str, round: u32) -> String {
    if round == 0 { pass.to_owned() } else { format!("{pass} (round {round})") }
}

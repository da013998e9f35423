//! The figures of a compilation: per step, and per line of source.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::Serialize;
use smallvec::SmallVec;

use super::{Inspector, Message};
use crate::ir::{Function, FunctionId, InstId, Module, Table, Type};
use crate::options::{Language, Stage};
use crate::source::SourceFile;
use crate::{ops, passes, transform};

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "js", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct Summary {
    /// Whether there is a result.
    pub ok: bool,
    pub language: Language,
    pub diagnostics: Vec<Message>,
    /// What `Range.file` counts through.
    pub files: Vec<FileSummary>,
    pub entry_points: Vec<EntryPointSummary>,
    /// What `options.function` can name, if the source is a library.
    pub functions: Vec<String>,
    /// Lowering, then each pass that ran. Empty without `options.trace`.
    pub steps: Vec<Step>,
    /// Whether the check has a verdict on the output, as the step after the last.
    pub checks_output: bool,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "js", derive(tsify::Tsify))]
pub struct FileSummary {
    pub name: String,
    /// A text that the caller may not have: a graph from an archive, or what a host adds.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "js", derive(tsify::Tsify))]
pub struct EntryPointSummary {
    pub name: String,
    pub stage: Stage,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "js", derive(tsify::Tsify))]
pub struct Step {
    pub pass: &'static str,
    /// Counts from 1 among passes that repeat; 0 for the others.
    pub round: u32,
    pub phase: Phase,
    pub changed: bool,
    pub instructions: usize,
    pub cost: Cost,
    /// An estimate of the `total` cost of one invocation. It counts a function for each call, a loop for each of its
    /// trips if they are fixed and otherwise once, and every arm of a branch.
    pub invocation: f64,
    pub millis: f64,
    pub remarks: usize,
}

/// Why a step is there. The phases come in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "js", derive(tsify::Tsify))]
#[serde(rename_all = "lowercase")]
pub enum Phase {
    /// Lowering, and the passes that finish what the reader built.
    Reading,
    /// The passes that `options.passes` names or implies.
    Preset,
    /// The passes that the format `options.to` needs.
    Target,
}

impl Phase {
    fn of(index: usize, step: &transform::Step) -> Phase {
        if step.for_target {
            Phase::Target
        } else if index == 0 || passes::lower::NAMES.contains(&step.pass) {
            Phase::Reading
        } else {
            Phase::Preset
        }
    }
}

/// A static count of scalar operations: each instruction counts once, however often it runs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "js", derive(tsify::Tsify))]
pub struct Cost {
    pub arithmetic: u32,
    pub transcendental: u32,
    pub texture: u32,
    /// The three together, the slow kinds weighing more.
    pub total: u32,
}

impl From<ops::Cost> for Cost {
    fn from(cost: ops::Cost) -> Cost {
        Cost {
            arithmetic: cost.arithmetic,
            transcendental: cost.transcendentals,
            texture: cost.texture_reads,
            total: cost.weight(),
        }
    }
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "js", derive(tsify::Tsify))]
pub struct LineCost {
    pub file: usize,
    /// Counts from 1.
    pub line: usize,
    pub cost: Cost,
}

pub(super) fn cost_of(module: &Module, function: &Function, id: InstId) -> ops::Cost {
    let inst = &function[id];
    let args: SmallVec<[Type; 8]> = inst.args.iter().map(|&arg| module.type_of(function, arg)).collect();
    ops::cost(module, inst.op, &args, inst.ty)
}

/// A function's size and cost, kept for as long as later steps share the function.
#[derive(Clone)]
struct Measured {
    function: Arc<Function>,
    instructions: usize,
    cost: ops::Cost,
}

impl Inspector {
    pub fn summary(&self) -> Summary {
        let compilation = &self.compilation;
        let entry_points = compilation.module.iter().flat_map(|module| {
            module.functions.iter().filter_map(|(_, function)| {
                Some(EntryPointSummary {
                    name: module[function.name].to_owned(),
                    stage: function.entry.as_ref()?.stage,
                })
            })
        });
        let summarise = |file: &SourceFile| FileSummary {
            name: file.name.clone(),
            text: (compilation.language == Language::Nnef || file.is_generated).then(|| file.text.to_string()),
        };
        Summary {
            ok: compilation.succeeded(),
            language: compilation.language,
            diagnostics: self.positions.messages(&compilation.diagnostics),
            files: compilation.sources.files().iter().map(summarise).collect(),
            entry_points: entry_points.collect(),
            functions: compilation.library_functions.clone(),
            steps: self.steps(),
            checks_output: compilation.checks_output(),
        }
    }

    pub(super) fn steps(&self) -> Vec<Step> {
        let mut measured = Table::<FunctionId, Option<Measured>>::default();
        let mut measure = |module: &Module| {
            let (mut instructions, mut total) = (0, ops::Cost::default());
            for (id, function) in
                module.functions.ids().into_iter().filter_map(|id| Some((id, module.functions.get(id)?)))
            {
                measured[id].take_if(|known| !Arc::ptr_eq(&known.function, function));
                let known = measured[id].get_or_insert_with(|| {
                    let mut cost = ops::Cost::default();
                    function.walk().for_each(|inst| cost += cost_of(module, function, inst));
                    Measured { function: function.clone(), instructions: function.size(), cost }
                });
                instructions += known.instructions;
                total += known.cost;
            }
            (instructions, total)
        };
        let invocations = self.invocation_costs();
        let steps = self.compilation.trace.steps.iter().enumerate().map(|(index, step)| {
            let (instructions, cost) = self.at(index, &mut measure).unwrap_or_default();
            Step {
                pass: step.pass,
                round: step.round,
                phase: Phase::of(index, step),
                changed: step.changed,
                instructions,
                cost: cost.into(),
                invocation: invocations[index],
                millis: step.millis,
                remarks: step.remarks.len(),
            }
        });
        steps.collect()
    }

    pub fn remarks(&self, step: usize) -> Vec<Message> {
        self.compilation.trace.steps.get(step).map_or(Vec::new(), |step| self.positions.messages(&step.remarks))
    }

    /// What each line of source costs after a step. Lines that cost nothing are left out.
    pub fn costs(&self, step: usize) -> Vec<LineCost> {
        let mut lines = BTreeMap::<(usize, usize), ops::Cost>::new();
        self.at(step, |module| {
            for (_, function) in module.functions.iter() {
                for id in function.walk() {
                    let cost = cost_of(module, function, id);
                    if let Some(range) = self.positions.range(function[id].span).filter(|_| cost.weight() > 0) {
                        *lines.entry((range.file, range.line)).or_default() += cost;
                    }
                }
            }
        });
        lines.into_iter().map(|((file, line), cost)| LineCost { file, line, cost: cost.into() }).collect()
    }
}

//! Following a selection from step to step.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use serde::{Deserialize, Serialize};

use super::carriers::{Carriers, Hold};
use super::changes::Holder;
use super::{Inspector, InstructionKey, Range};
use crate::ir::{Inst, Place};
use crate::source::Span;
use crate::transform::ChangeKind;

#[derive(Clone, Copy, Debug, Deserialize)]
#[cfg_attr(feature = "js", derive(tsify::Tsify))]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Selection {
    /// Everything within a range; if that is nothing, the value that it names or the innermost expression around it.
    Source {
        file: usize,
        from: usize,
        to: usize,
    },
    Instruction {
        step: usize,
        instruction: InstructionKey,
    },
}

/// What a selection is at one step.
#[derive(Clone, Debug, Default, Serialize)]
#[cfg_attr(feature = "js", derive(tsify::Tsify))]
pub struct Highlight {
    /// Those that give the selected value, the main one first. Where it has none of its own any more, those that
    /// hold its lanes, have it worked in, or use the constant that it became.
    pub instructions: Vec<InstructionKey>,
    /// The constants that it became, as the IR spells them.
    pub constants: Vec<String>,
    /// All that in sentences; empty if there is neither.
    pub fate: String,
    pub ranges: Vec<Range>,
    /// Set when nothing of the selection is left.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub removed: Option<Removal>,
    /// Set unless the selection holds no instruction.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub origin: Option<SelectionOrigin>,
}

/// The main instruction of a selection, at the step where it was selected. Only there is it sure to give the selected
/// value in every lane, for every call and trip, and at no other pixels.
#[derive(Clone, Copy, Debug, Serialize)]
#[cfg_attr(feature = "js", derive(tsify::Tsify))]
pub struct SelectionOrigin {
    pub step: usize,
    pub instruction: InstructionKey,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "js", derive(tsify::Tsify))]
pub struct Removal {
    pub step: usize,
    pub pass: &'static str,
    pub reason: &'static str,
}

/// The most constants that a sentence names.
const MAX_NAMED: usize = 4;

impl Inspector {
    pub fn highlight(&self, step: usize, selection: Selection) -> Highlight {
        let (origin, selected) = self.selected(selection);
        let carriers = self.carriers(origin, &selected, step);
        let mut shown = carriers.shown();
        shown.retain(|(holder, _)| holder.place().is_none_or(|place| self.inst(step, place).is_some()));
        let places =
            |most: Hold| shown.iter().filter(move |(_, hold)| *hold <= most).filter_map(|(holder, _)| holder.place());
        let span_at = |step| move |place: Place| self.inst(step, place).map(|inst| inst.span);
        let own_spans = selected.iter().copied().filter_map(span_at(origin));
        let spans: IndexSet<Span, FxBuildHasher> =
            own_spans.chain(places(Hold::Piece).filter_map(span_at(step))).collect();
        let whole = shown.iter().filter(|(_, hold)| *hold == Hold::Whole).map(|&(holder, _)| holder);
        Highlight {
            instructions: places(Hold::Operand).map(InstructionKey).collect(),
            constants: self.constant_texts(step, whole),
            fate: self.fate(step, &shown),
            ranges: spans.into_iter().filter_map(|span| self.positions.range(span)).collect(),
            removed: carriers.removal(),
            origin: selected.first().map(|&place| SelectionOrigin { step: origin, instruction: InstructionKey(place) }),
        }
    }

    /// What stands at a step for the instructions that were selected at another.
    pub(super) fn carriers(&self, origin: usize, selected: &[Place], step: usize) -> Carriers {
        let steps = &self.compilation.trace.steps;
        let mut carriers = Carriers::of(selected.iter().map(|&place| self.ancestor(place, step)));
        for later in (0..steps.len()).take(step.saturating_add(1)).skip(origin.saturating_add(1)) {
            carriers.advance(self, later);
        }
        carriers
    }

    /// What an instruction was copied or made from, as far back as a step.
    fn ancestor(&self, mut place: Place, step: usize) -> Place {
        while let Some(birth) = self.changes().birth(place).filter(|birth| birth.step > step)
            && let ChangeKind::Copied { from, .. } | ChangeKind::Created { from: Some(from) } = birth.change.kind
        {
            place = from;
        }
        place
    }

    /// Says in sentences what carries a selection.
    pub(super) fn fate(&self, step: usize, shown: &[(Holder, Hold)]) -> String {
        let holders = |holds: &'static [Hold]| {
            shown.iter().filter(move |(_, hold)| holds.contains(hold)).map(|&(holder, _)| holder)
        };
        let instructions = |holds: &'static [Hold]| match holders(holds).filter_map(Holder::place).count() {
            0 => None,
            1 => Some("1 instruction".to_owned()),
            count => Some(format!("{count} instructions")),
        };
        let constants = |holds: &'static [Hold]| list(&self.constant_texts(step, holders(holds)));
        let is_whole = instructions(&[Hold::Whole]).is_some();
        let parts: &[Hold] = if is_whole { &[Hold::Part] } else { &[Hold::Piece, Hold::Part] };
        let sentences = [
            instructions(&[Hold::Whole, Hold::Piece])
                .filter(|_| is_whole)
                .map(|count| format!("{count} at this step.")),
            constants(&[Hold::Whole]).map(|values| format!("It became {values}.")),
            instructions(parts).or_else(|| constants(parts)).map(|count| format!("Its parts live on in {count}.")),
            (instructions(&[Hold::Within]).or_else(|| constants(&[Hold::Within])))
                .map(|count| format!("It is worked into {count}.")),
            instructions(&[Hold::Operand]).map(|count| format!("The constant goes into {count}.")),
        ];
        sentences.into_iter().flatten().collect::<Vec<_>>().join(" ")
    }

    /// An instruction, parameter or result as it was after a step.
    pub(super) fn inst(&self, step: usize, place: Place) -> Option<&Inst> {
        let function = self.compilation.trace.steps.get(step)?.after.functions.get(place.function)?;
        function.contains(place.inst).then(|| &function[place.inst])
    }

    /// The step at which a selection was made and its instructions there, the main one first.
    pub(super) fn selected(&self, selection: Selection) -> (usize, Vec<Place>) {
        match selection {
            Selection::Instruction { step, instruction } => {
                (step, self.inst(step, instruction.0).map(|_| instruction.0).into_iter().collect())
            }
            Selection::Source { file, from, to } => {
                (0, self.positions.span(file, from, to).map_or(Vec::new(), |span| self.lowered_from(span)))
            }
        }
    }
}

/// Some values as prose, with the first few in full.
pub(super) fn list(values: &[String]) -> Option<String> {
    let mut named: Vec<String> = values.iter().take(MAX_NAMED).map(|value| format!("`{value}`")).collect();
    if values.len() > MAX_NAMED {
        named.push(format!("{} more", values.len() - MAX_NAMED));
    }
    let last = named.pop()?;
    Some(if named.is_empty() { last } else { format!("{} and {last}", named.join(", ")) })
}

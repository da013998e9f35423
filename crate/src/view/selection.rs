//! Following a selection from step to step.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use serde::{Deserialize, Serialize};

use super::{Inspector, InstructionKey, Range};
use crate::ir::{Inst, Place, Type, Value};
use crate::source::Span;
use crate::transform::{Change, ChangeKind};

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
    /// The one that gives the selected value comes first.
    pub instructions: Vec<InstructionKey>,
    pub ranges: Vec<Range>,
    /// Set when nothing of the selection is left.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub removed: Option<Removal>,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "js", derive(tsify::Tsify))]
pub struct Removal {
    pub step: usize,
    pub pass: &'static str,
    pub reason: &'static str,
}

/// Instructions, each with the rank of the selected one that it stands for; the lowest rank is the main one.
type Followed = indexmap::IndexMap<Place, usize, FxBuildHasher>;

impl Inspector {
    pub fn highlight(&self, step: usize, selection: Selection) -> Highlight {
        let (origin, selected) = self.selected(selection);
        let mut followed: Followed = selected.iter().copied().zip(0..).collect();
        let steps = self.compilation.trace.steps.iter().enumerate();
        let mut removed = None;
        for (index, later) in steps.clone().take(step.saturating_add(1)).skip(origin.saturating_add(1)) {
            for change in later.changes.iter().filter(|change| follow_forward(&mut followed, change)) {
                removed = Some(Removal { step: index, pass: later.pass, reason: change.reason });
            }
        }
        for (_, earlier) in steps.take(origin.saturating_add(1)).skip(step.saturating_add(1)).rev() {
            earlier.changes.iter().rev().for_each(|change| follow_back(&mut followed, change));
        }
        followed.retain(|&place, _| self.inst(step, place).is_some());
        followed.sort_by_cached_key(|&place, &rank| {
            (rank, self.inst(step, place).is_some_and(|inst| inst.ty == Type::Void))
        });
        let span_at = |step| move |&place: &Place| self.inst(step, place).map(|inst| inst.span);
        let spans = selected.iter().filter_map(span_at(origin)).chain(followed.keys().filter_map(span_at(step)));
        let spans: IndexSet<Span, FxBuildHasher> = spans.collect();
        Highlight {
            ranges: spans.into_iter().filter_map(|span| self.positions.range(span)).collect(),
            removed: removed.filter(|_| followed.is_empty()),
            instructions: followed.into_keys().map(InstructionKey).collect(),
        }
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

/// Whether the change ends one of the followed instructions.
fn follow_forward(followed: &mut Followed, &Change { place, kind, .. }: &Change) -> bool {
    match kind {
        ChangeKind::Copied { from, .. } => {
            if let Some(&rank) = followed.get(&from) {
                followed.insert(place, rank);
            }
        }
        // A by-product ranks last, unless it turns out to be the replacement.
        ChangeKind::Created { from: Some(from) } if followed.contains_key(&from) => {
            _ = followed.insert(place, usize::MAX)
        }
        ChangeKind::Replaced(value) => {
            let Some(rank) = followed.swap_remove(&place) else { return false };
            if let Value::Inst(inst) = value {
                let known = followed.entry(Place { inst, ..place }).or_insert(rank);
                *known = rank.min(*known);
            }
            return true;
        }
        ChangeKind::Removed => return followed.swap_remove(&place).is_some(),
        ChangeKind::Created { .. } | ChangeKind::Edited | ChangeKind::Moved => {}
    }
    false
}

fn follow_back(followed: &mut Followed, change: &Change) {
    if let ChangeKind::Copied { from, .. } | ChangeKind::Created { from: Some(from) } = change.kind
        && let Some(rank) = followed.swap_remove(&change.place)
    {
        followed.entry(from).or_insert(rank);
    }
}

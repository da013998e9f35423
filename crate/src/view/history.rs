//! The life of one value, told from the changes that the passes recorded.

use serde::Serialize;

use super::carriers::{Carriers, Hold};
use super::changes::{ChangeIndex, Dated, Holder};
use super::selection::list;
use super::{Inspector, InstructionKey, Range, Selection};
use crate::ir::{Place, Value};
use crate::source::Span;
use crate::transform::ChangeKind;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "js", derive(tsify::Tsify))]
#[serde(rename_all = "lowercase")]
pub enum HistoryKind {
    Lowered,
    Copied,
    Merged,
    Replaced,
    Changed,
    Removed,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "js", derive(tsify::Tsify))]
pub struct HistoryEvent {
    pub step: usize,
    pub pass: &'static str,
    pub kind: HistoryKind,
    pub description: String,
    /// The instruction's line of IR after the step.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    /// What the value is after the step, if it is still an instruction.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub instruction: Option<InstructionKey>,
    /// The source that it came from, the call or loop that copied it, or what it was merged with.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub range: Option<Range>,
}

struct Story<'a> {
    inspector: &'a Inspector,
    index: &'a ChangeIndex,
    /// The selected value, and the step at which it was selected.
    origin: (usize, Place),
    events: Vec<HistoryEvent>,
}

impl Inspector {
    /// Where the selection's main value came from and what became of it. Among several copies it follows the first.
    pub fn history(&self, selection: Selection) -> Vec<HistoryEvent> {
        let (origin, places) = self.selected(selection);
        let Some(&selected) = places.first() else { return Vec::new() };
        let mut story =
            Story { inspector: self, index: self.changes(), origin: (origin, selected), events: Vec::new() };
        story.tell_origin(selected);
        let mut next = Some((0, selected));
        while let Some((since, place)) = next {
            next = story.tell_fate(since, place);
        }
        story.tell_removal();
        story.events.sort_by_key(|event| event.step);
        story
            .events
            .dedup_by(|later, earlier| (later.step, &later.description) == (earlier.step, &earlier.description));
        for event in &mut story.events {
            event.text = event.instruction.and_then(|key| self.line_of(event.step, key.0));
        }
        story.events
    }
}

impl Story<'_> {
    fn add(&mut self, step: usize, kind: HistoryKind, place: Place, span: Span, what: &str, reason: &str) {
        let description = if reason.is_empty() { what.to_owned() } else { format!("{what}: {reason}") };
        self.events.push(HistoryEvent {
            step,
            pass: self.inspector.compilation.trace.steps[step].pass,
            kind,
            description,
            text: None,
            instruction: self.inspector.inst(step, place).map(|_| InstructionKey(place)),
            range: self.inspector.positions.range(span),
        });
    }

    fn span(&self, step: usize, place: Place) -> Span {
        self.inspector.inst(step, place).map_or(Span::NONE, |inst| inst.span)
    }

    /// All that carries the selected value after a step, and not only the copy that the story follows.
    fn carriers(&self, step: usize) -> Carriers {
        self.inspector.carriers(self.origin.0, &[self.origin.1], step)
    }

    fn tell_origin(&mut self, selected: Place) {
        let mut next = Some(selected);
        while let Some(place) = next.take() {
            let Some(Dated { step, change, .. }) = self.index.birth(place) else {
                self.add(0, HistoryKind::Lowered, place, self.span(0, place), "Lowered from the source", "");
                break;
            };
            if let ChangeKind::Copied { from, at, .. } = change.kind {
                self.add(step, HistoryKind::Copied, place, at, "Copied", change.reason);
                next = Some(from);
            } else {
                self.add(step, HistoryKind::Replaced, place, Span::NONE, "Made from the instruction before", "");
                next = if let ChangeKind::Created { from } = change.kind { from } else { None };
            }
        }
        self.events.reverse();
    }

    /// Tells what happens to an instruction from a step on, and returns what has its value after it.
    fn tell_fate(&mut self, since: usize, place: Place) -> Option<(usize, Place)> {
        for &Dated { step, change, .. } in self.index.of(place).iter().filter(|dated| dated.step >= since) {
            let reason = change.reason;
            match change.kind {
                ChangeKind::Created { .. } | ChangeKind::Copied { .. } | ChangeKind::Substituted { .. } => {}
                ChangeKind::Edited => self.add(step, HistoryKind::Changed, place, Span::NONE, "Changed", reason),
                ChangeKind::Moved => self.add(step, HistoryKind::Changed, place, Span::NONE, "Moved", reason),
                ChangeKind::Replaced(Value::Inst(inst)) => {
                    let other = Place { inst, ..place };
                    if self.index.birth(other).is_some_and(|birth| birth.step == step) {
                        self.add(step, HistoryKind::Replaced, other, Span::NONE, "Replaced", reason);
                    } else {
                        let span = self.span(step, other);
                        self.add(step, HistoryKind::Merged, other, span, "Merged with another value", reason);
                    }
                    return Some((step, other));
                }
                ChangeKind::Replaced(value) => {
                    let text = list(&self.inspector.value_texts(step, &[value])).unwrap_or_default();
                    self.add(step, HistoryKind::Replaced, place, Span::NONE, &format!("Replaced by {text}"), reason);
                    return None;
                }
                ChangeKind::Removed => {
                    let copies = self.tell_copies(since, place);
                    return match copies.first() {
                        Some(_) => copies.iter().find_map(|copy| Some((copy.step, copy.outcome()?.place()?))),
                        None => self.tell_remains(step, place),
                    };
                }
            }
        }
        self.tell_copies(since, place);
        None
    }

    /// Tells of the copies of an instruction, a step at a time, and returns them.
    fn tell_copies(&mut self, since: usize, place: Place) -> Vec<Dated> {
        let offspring = self.index.offspring(place).iter().copied();
        let copies: Vec<Dated> = offspring.filter(|dated| dated.is_copy() && dated.step >= since).collect();
        for group in copies.chunk_by(|a, b| a.step == b.step) {
            let Dated { step, change, .. } = group[0];
            let times = if group.len() == 1 { String::new() } else { format!(" {} times", group.len()) };
            match change.kind {
                ChangeKind::Copied { at, .. } => {
                    self.add(step, HistoryKind::Copied, change.place, at, &format!("Copied{times}"), change.reason);
                }
                ChangeKind::Substituted { at, .. } => {
                    let outcomes = || group.iter().filter_map(Dated::outcome);
                    let first = outcomes().find_map(Holder::place);
                    let values = list(&self.inspector.constant_texts(step, outcomes())).filter(|_| first.is_none());
                    let what = values.map_or(format!("Replaced{times}"), |values| format!("Replaced by {values}"));
                    self.add(step, HistoryKind::Replaced, first.unwrap_or(place), at, &what, change.reason);
                }
                _ => {}
            }
        }
        copies
    }

    /// Tells what is left of the value when its instruction is removed, and returns another copy if there is one.
    fn tell_remains(&mut self, step: usize, place: Place) -> Option<(usize, Place)> {
        let shown = self.carriers(step).shown();
        let &(holder, hold) = shown.first()?;
        if let (Holder::Inst(other), Hold::Whole) = (holder, hold) {
            let reason = self.inspector.reason_for_removal(step, place);
            self.add(step, HistoryKind::Changed, other, Span::NONE, "One copy removed", reason);
            return Some((step + 1, other));
        }
        let what = format!("No longer an instruction of its own. {}", self.inspector.fate(step, &shown));
        self.add(step, HistoryKind::Replaced, holder.place().unwrap_or(place), Span::NONE, &what, "");
        None
    }

    fn tell_removal(&mut self) {
        if let Some(removal) = self.carriers(usize::MAX).removal() {
            self.add(removal.step, HistoryKind::Removed, self.origin.1, Span::NONE, "Removed", removal.reason);
        }
    }
}

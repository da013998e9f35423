//! The life of one value, told from the changes that the passes recorded.

use rustc_hash::FxHashMap;
use serde::Serialize;

use super::{Inspector, InstructionKey, Range, Selection};
use crate::ir::{Place, Value};
use crate::source::Span;
use crate::transform::{Change, ChangeKind, Trace};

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

/// The changes of a trace by the instructions that they concern, each with its step and in order.
#[derive(Default)]
pub(super) struct ChangeIndex {
    own: FxHashMap<Place, Vec<(usize, Change)>>,
    copies: FxHashMap<Place, Vec<(usize, Change)>>,
}

impl ChangeIndex {
    fn new(trace: &Trace) -> Self {
        let mut index = ChangeIndex::default();
        for (step, changes) in trace.steps.iter().map(|step| &step.changes).enumerate() {
            for &change in changes {
                index.own.entry(change.place).or_default().push((step, change));
                if let ChangeKind::Copied { from, .. } = change.kind {
                    index.copies.entry(from).or_default().push((step, change));
                }
            }
        }
        index
    }

    fn of(&self, place: Place) -> &[(usize, Change)] {
        self.own.get(&place).map_or(&[], Vec::as_slice)
    }

    /// The step and change that made an instruction; none if it was lowered from the source.
    fn birth(&self, place: Place) -> Option<(usize, Change)> {
        let is_birth = |kind| matches!(kind, ChangeKind::Created { .. } | ChangeKind::Copied { .. });
        self.of(place).first().copied().filter(|(_, change)| is_birth(change.kind))
    }
}

struct Story<'a> {
    inspector: &'a Inspector,
    index: &'a ChangeIndex,
    events: Vec<HistoryEvent>,
}

impl Inspector {
    /// Where the selection's main value came from and what became of it. Among several copies it follows the first.
    pub fn history(&self, selection: Selection) -> Vec<HistoryEvent> {
        let Some(&selected) = self.selected(selection).1.first() else { return Vec::new() };
        let index = self.changes.get_or_init(|| ChangeIndex::new(&self.compilation.trace));
        let mut story = Story { inspector: self, index, events: Vec::new() };
        story.tell_origin(selected);
        let mut next = Some((0, selected));
        while let Some((since, place)) = next {
            next = story.tell_fate(since, place);
        }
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

    fn tell_origin(&mut self, selected: Place) {
        let mut next = Some(selected);
        while let Some(place) = next.take() {
            match self.index.birth(place) {
                None => self.add(0, HistoryKind::Lowered, place, self.span(0, place), "Lowered from the source", ""),
                Some((step, Change { kind: ChangeKind::Copied { from, at }, reason, .. })) => {
                    self.add(step, HistoryKind::Copied, place, at, "Copied", reason);
                    next = Some(from);
                }
                Some((step, change)) => {
                    self.add(step, HistoryKind::Replaced, place, Span::NONE, "Made from the instruction before", "");
                    next = if let ChangeKind::Created { from } = change.kind { from } else { None };
                }
            }
        }
        self.events.reverse();
    }

    /// Tells what happens to an instruction from a step on, and returns what carries its value after it.
    fn tell_fate(&mut self, since: usize, place: Place) -> Option<(usize, Place)> {
        for &(step, Change { kind, reason, .. }) in self.index.of(place).iter().filter(|(step, _)| *step >= since) {
            match kind {
                ChangeKind::Created { .. } | ChangeKind::Copied { .. } => {}
                ChangeKind::Edited => self.add(step, HistoryKind::Changed, place, Span::NONE, "Changed", reason),
                ChangeKind::Moved => self.add(step, HistoryKind::Changed, place, Span::NONE, "Moved", reason),
                ChangeKind::Replaced(Value::Inst(inst)) => {
                    let other = Place { inst, ..place };
                    match self.index.birth(other) {
                        Some((born, _)) if born == step => {
                            self.add(step, HistoryKind::Replaced, other, Span::NONE, "Replaced", reason)
                        }
                        _ => self.add(
                            step,
                            HistoryKind::Merged,
                            other,
                            self.span(step, other),
                            "Merged with another value",
                            reason,
                        ),
                    }
                    return Some((step, other));
                }
                ChangeKind::Replaced(value) => {
                    let what = format!("Replaced by {}", self.inspector.value_text(step, value));
                    self.add(step, HistoryKind::Removed, place, Span::NONE, &what, reason);
                    return None;
                }
                ChangeKind::Removed => {
                    let copy = self.tell_copies(place);
                    if copy.is_none() {
                        self.add(step, HistoryKind::Removed, place, Span::NONE, "Removed", reason);
                    }
                    return copy;
                }
            }
        }
        self.tell_copies(place);
        None
    }

    /// Tells of the copies of an instruction, a step at a time, and returns the first.
    fn tell_copies(&mut self, place: Place) -> Option<(usize, Place)> {
        let copies = self.index.copies.get(&place)?;
        for group in copies.chunk_by(|a, b| a.0 == b.0) {
            let (step, Change { place: copy, kind, reason }) = group[0];
            let at = if let ChangeKind::Copied { at, .. } = kind { at } else { Span::NONE };
            let what = if group.len() == 1 { "Copied".to_owned() } else { format!("Copied {} times", group.len()) };
            self.add(step, HistoryKind::Copied, copy, at, &what, reason);
        }
        copies.first().map(|&(step, change)| (step, change.place))
    }
}

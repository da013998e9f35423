//! The changes of a trace, by the instructions that they concern.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::{SmallVec, smallvec};

use super::Inspector;
use crate::ir::{FunctionId, Place, Value};
use crate::transform::{Change, ChangeKind, Trace};

/// A change, and when it was made.
#[derive(Clone, Copy)]
pub(super) struct Dated {
    pub step: usize,
    /// Its position among the changes of its step.
    pub order: usize,
    pub change: Change,
}

#[derive(Default)]
pub(super) struct ChangeIndex {
    own: FxHashMap<Place, Vec<Dated>>,
    /// The copies of an instruction, what stands for it in copies, and what was made from it.
    offspring: FxHashMap<Place, Vec<Dated>>,
    /// Why a function's code was copied into another.
    absorbed: FxHashMap<FunctionId, &'static str>,
}

impl ChangeIndex {
    fn new(trace: &Trace) -> Self {
        let mut index = ChangeIndex::default();
        for (step, changes) in trace.steps.iter().map(|step| &step.changes).enumerate() {
            for (order, &change) in changes.iter().enumerate() {
                let dated = Dated { step, order, change };
                let parent = match change.kind {
                    ChangeKind::Copied { from, .. } | ChangeKind::Created { from: Some(from) } => Some(from),
                    ChangeKind::Substituted { .. } => Some(change.place),
                    _ => None,
                };
                if let Some(parent) = parent {
                    index.offspring.entry(parent).or_default().push(dated);
                }
                let receiver = match change.kind {
                    ChangeKind::Substituted { function, .. } => function,
                    _ => {
                        index.own.entry(change.place).or_default().push(dated);
                        change.place.function
                    }
                };
                if let Some(parent) = parent.filter(|parent| dated.is_copy() && parent.function != receiver) {
                    index.absorbed.insert(parent.function, change.reason);
                }
            }
        }
        index
    }

    /// What was done to an instruction, in order.
    pub(super) fn of(&self, place: Place) -> &[Dated] {
        self.own.get(&place).map_or(&[], Vec::as_slice)
    }

    pub(super) fn offspring(&self, place: Place) -> &[Dated] {
        self.offspring.get(&place).map_or(&[], Vec::as_slice)
    }

    /// The change that made an instruction; none if it was lowered from the source.
    pub(super) fn birth(&self, place: Place) -> Option<Dated> {
        let is_birth = |kind| matches!(kind, ChangeKind::Created { .. } | ChangeKind::Copied { .. });
        self.of(place).first().copied().filter(|first| is_birth(first.change.kind))
    }

    pub(super) fn absorption(&self, function: FunctionId) -> Option<&'static str> {
        self.absorbed.get(&function).copied()
    }
}

impl Dated {
    /// Whether it gives a copy of some code its own version of an instruction.
    pub(super) fn is_copy(&self) -> bool {
        matches!(self.change.kind, ChangeKind::Copied { .. } | ChangeKind::Substituted { .. })
    }

    /// What it puts beside, or in the place of, the instruction that it is about.
    pub(super) fn outcome(&self) -> Option<Holder> {
        let place = self.change.place;
        match self.change.kind {
            ChangeKind::Created { .. } | ChangeKind::Copied { .. } => Some(Holder::Inst(place)),
            ChangeKind::Replaced(value) => Some(Holder::new(place.function, value)),
            ChangeKind::Substituted { function, value, .. } => Some(Holder::new(function, value)),
            ChangeKind::Edited | ChangeKind::Moved | ChangeKind::Removed => None,
        }
    }
}

/// Those of some changes, which are in order, that one step made.
pub(super) fn during(changes: &[Dated], step: usize) -> &[Dated] {
    let later = &changes[changes.partition_point(|dated| dated.step < step)..];
    &later[..later.partition_point(|dated| dated.step == step)]
}

/// A value, in whichever function it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Holder {
    Inst(Place),
    /// A literal or a global.
    Constant(Value),
}

impl Holder {
    pub(super) fn new(function: FunctionId, value: Value) -> Holder {
        value.inst().map_or(Holder::Constant(value), |inst| Holder::Inst(Place { function, inst }))
    }

    pub(super) fn place(self) -> Option<Place> {
        if let Holder::Inst(place) = self { Some(place) } else { None }
    }
}

/// What one step made of an instruction.
#[derive(Default)]
pub(super) struct Heirs {
    /// What has its value: copies and replacements, and last the instruction itself if it stays.
    pub whole: SmallVec<[Holder; 2]>,
    /// What the pass made on the way, which does a part of its work.
    pub pieces: SmallVec<[Place; 2]>,
}

impl Heirs {
    pub(super) fn all(&self) -> impl Iterator<Item = Holder> {
        self.whole.iter().copied().chain(self.pieces.iter().copied().map(Holder::Inst))
    }
}

impl Inspector {
    pub(super) fn changes(&self) -> &ChangeIndex {
        self.changes.get_or_init(|| ChangeIndex::new(&self.compilation.trace))
    }

    /// What is left of a value after a step, however many times that step copied and replaced it.
    pub(super) fn heirs(&self, step: usize, holder: Holder) -> Heirs {
        let index = self.changes();
        let (mut heirs, mut seen) = (Heirs::default(), FxHashSet::default());
        // Each with the order from which changes concern it, and whether it is only a piece.
        let mut pending: SmallVec<[(Holder, usize, bool); 4]> = smallvec![(holder, 0, false)];
        let mut next = 0;
        while let Some(&(holder, since, is_piece)) = pending.get(next) {
            next += 1;
            let Holder::Inst(place) = holder else {
                heirs.whole.extend((!is_piece).then_some(holder));
                continue;
            };
            let is_replacement = |dated: &&Dated| matches!(dated.change.kind, ChangeKind::Replaced(_));
            let replacement = during(index.of(place), step).iter().find(is_replacement);
            let offspring = during(index.offspring(place), step).iter().filter(|dated| dated.order >= since);
            for dated in replacement.into_iter().chain(offspring) {
                let is_piece = is_piece || matches!(dated.change.kind, ChangeKind::Created { .. });
                let outcome = dated.outcome().filter(|&outcome| seen.insert((outcome, is_piece)));
                pending.extend(outcome.map(|outcome| (outcome, dated.order, is_piece)));
            }
            if replacement.is_none() && self.inst(step, place).is_some() {
                if is_piece { heirs.pieces.push(place) } else { heirs.whole.push(holder) }
            }
        }
        if heirs.whole.first() == Some(&holder) {
            heirs.whole.rotate_left(1);
        }
        heirs
    }
}

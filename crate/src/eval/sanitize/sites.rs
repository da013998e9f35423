//! The places where doubtful values are born, and how far each has come.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::races::AccessKind;
use super::taint::{Mark, Nature, Taint};
use crate::eval::machine::{Mask, invocations_of};
use crate::eval::program::Slots;
use crate::ir::{Bits, Place};

/// The most stops in one trail, and in all of them.
const MAX_TRAIL: usize = 8;
const MAX_STOPS: usize = 1 << 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct SiteId(u32);

impl SiteId {
    /// A made-up buffer, texture or stage input.
    pub(super) const MADE_UP: SiteId = SiteId(0);
    /// A uniform of unknown meaning.
    pub(super) const PLACEHOLDER: SiteId = SiteId(1);
    /// What lies past a made-up end of a buffer.
    pub(super) const UNKNOWN: SiteId = SiteId(2);
    /// Memory that has not been written. It becomes a fault when it is read.
    pub(super) const UNSET: SiteId = SiteId(3);
    /// These four are no real sites, and come before all others.
    pub(super) const ORIGINS: [SiteId; 4] = [Self::MADE_UP, Self::PLACEHOLDER, Self::UNKNOWN, Self::UNSET];

    pub(super) fn basis(self) -> Basis {
        match self {
            SiteId::MADE_UP => Basis::MadeUp,
            SiteId::PLACEHOLDER => Basis::Placeholder,
            SiteId::UNKNOWN => Basis::Unknown,
            _ => Basis::Given,
        }
    }

    /// For an origin: its bit in a set of them.
    pub(super) fn bit(self) -> u8 {
        1 << self.0
    }

    fn index(self) -> usize {
        self.0 as usize - Self::ORIGINS.len()
    }
}

/// What a fault rests on, from the most to the least trustworthy.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Basis {
    #[default]
    Given,
    /// It is reported with a note.
    MadeUp,
    /// The same, but only if other placeholders show it too.
    Placeholder,
    /// It is not reported.
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Fault {
    /// Operands that break the requirement at this position in the op's domain.
    Domain(usize),
    /// A NaN or an infinity from finite operands.
    NotFinite,
    Index,
    Texel,
    Unset,
    Derivative,
    Race {
        other: Place,
        is_across_workgroups: bool,
    },
    Barrier,
    EndlessLoop,
}

/// What one invocation saw at a site.
#[derive(Clone, Debug)]
pub(super) enum Evidence {
    None,
    /// The scalars of each operand and then of the result.
    Values(Slots, SmallVec<[Bits; 8]>),
    Index {
        index: i64,
        length: u64,
    },
    Race {
        address: usize,
        own: AccessKind,
        other: AccessKind,
        other_invocation: usize,
    },
    Barrier {
        arrived: usize,
    },
    Trips(u64),
}

#[derive(Clone, Debug)]
pub(super) struct Example {
    pub invocation: usize,
    /// The steps that its wave had taken.
    pub time: u64,
    pub evidence: Evidence,
}

/// Where a doubtful value starts to matter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Sink {
    Branch(Place),
    Output(Place),
    /// The fault matters by itself.
    Itself,
}

/// One instruction with one fault.
pub(super) struct Site {
    pub place: Place,
    pub fault: Fault,
    pub basis: Basis,
    /// The invocations in which it has mattered, by the first of their wave.
    pub reached: FxHashMap<usize, Mask>,
    pub witness: Option<(Example, Trail, Sink)>,
    /// Its first occurrence in each running invocation, until there is a witness.
    examples: Vec<Example>,
    /// The wave that added examples last, and for which of its invocations.
    recorded: (usize, Mask),
}

impl Site {
    /// An output makes a better witness than a branch.
    fn is_settled(&self) -> bool {
        self.witness.as_ref().is_some_and(|(_, _, sink)| !matches!(sink, Sink::Branch(_)))
    }
}

/// The variables and calls through which a value has passed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Trail(Option<u32>);

impl Trail {
    pub(super) const NONE: Trail = Trail(None);
}

/// Some invocations of a wave at one instruction.
#[derive(Clone, Copy)]
pub(super) struct Moment {
    pub place: Place,
    /// Which invocation of the launch the wave starts with.
    pub first: usize,
    pub time: u64,
    pub mask: Mask,
}

#[derive(Default)]
pub(super) struct Sites {
    pub all: Vec<Site>,
    ids: FxHashMap<(Place, Fault, Basis), SiteId>,
    stops: Vec<(Trail, Place)>,
    extended: FxHashMap<(Trail, Place), Trail>,
}

impl Sites {
    /// Before other invocations start.
    pub(super) fn forget_examples(&mut self) {
        self.all.iter_mut().for_each(|site| site.examples.clear());
    }

    pub(super) fn fault(&self, mark: &Mark) -> Option<Fault> {
        mark.is_fault().then(|| self.all[mark.site.index()].fault)
    }

    /// Where a fault was born.
    pub(super) fn place(&self, fault: &Mark) -> Place {
        self.all[fault.site.index()].place
    }

    /// Notes a fault in some invocations, and gives the mark for the value that it spoils.
    pub(super) fn raise(
        &mut self,
        now: Moment,
        (fault, nature): (Fault, Nature),
        basis: Basis,
        evidence: &dyn Fn(usize) -> Evidence,
    ) -> Mark {
        let id = *self.ids.entry((now.place, fault, basis)).or_insert_with(|| {
            let (reached, examples, recorded) = Default::default();
            self.all.push(Site { place: now.place, fault, basis, reached, witness: None, examples, recorded });
            SiteId((SiteId::ORIGINS.len() + self.all.len() - 1) as u32)
        });
        let site = &mut self.all[id.index()];
        if !site.is_settled() {
            let known = if site.recorded.0 == now.first { site.recorded.1 } else { 0 };
            site.recorded = (now.first, known | now.mask);
            // Waves take turns at each barrier, so a long loop would add the same invocations again and again.
            if site.examples.len() < crate::eval::MAX_WORKGROUP {
                let example = |at| Example { invocation: now.first + at, time: now.time, evidence: evidence(at) };
                site.examples.extend(invocations_of(now.mask & !known).map(example));
            }
        }
        Mark { site: id, trail: Trail::NONE, nature, invocations: now.mask }
    }

    /// The same where invocations may differ in what their operands rest on.
    pub(super) fn raise_from(
        &mut self,
        mut now: Moment,
        what: (Fault, Nature),
        operands: &Taint,
        evidence: &dyn Fn(usize) -> Evidence,
    ) -> Taint {
        let (mut marks, mut rest) = (Taint::default(), now.mask & !operands.of(SiteId::UNKNOWN));
        let origins = [SiteId::PLACEHOLDER, SiteId::MADE_UP].map(|origin| (origin.basis(), operands.of(origin)));
        for (basis, mask) in origins.into_iter().chain([(Basis::Given, Mask::MAX)]) {
            now.mask = rest & mask;
            rest &= !mask;
            if now.mask != 0 {
                marks.add(self.raise(now, what, basis, evidence));
            }
        }
        marks
    }

    /// Notes that the faults in a value matter.
    pub(super) fn reach(&mut self, now: Moment, taint: &Taint, sink: Sink) {
        for mark in taint.0.iter().filter(|mark| mark.is_fault() && mark.invocations & now.mask != 0) {
            let (site, mask) = (&mut self.all[mark.site.index()], mark.invocations & now.mask);
            *site.reached.entry(now.first).or_default() |= mask;
            if site.is_settled() || (site.witness.is_some() && matches!(sink, Sink::Branch(_))) {
                continue;
            }
            // The value may have come from another invocation.
            let invocation = now.first + mask.trailing_zeros() as usize;
            let own = site.examples.iter().find(|example| example.invocation == invocation);
            if let Some(example) = own.or(site.examples.first()) {
                site.witness = Some((example.clone(), mark.trail, sink));
            }
        }
    }

    /// Adds a stop to the trail of each fault, in some invocations.
    pub(super) fn pass_through(&mut self, taint: &mut Taint, place: Place, mask: Mask) {
        if taint.having(Mark::is_fault) & mask == 0 {
            return;
        }
        for mark in std::mem::take(&mut taint.0) {
            let trail = if mark.is_fault() { self.extend(mark.trail, place) } else { mark.trail };
            taint.add(Mark { invocations: mark.invocations & !mask, ..mark });
            taint.add(Mark { invocations: mark.invocations & mask, trail, ..mark });
        }
    }

    fn extend(&mut self, trail: Trail, place: Place) -> Trail {
        if let Some(&known) = self.extended.get(&(trail, place)) {
            return known;
        }
        let stops = self.stops(trail);
        if self.stops.len() >= MAX_STOPS {
            return trail;
        }
        let longer = if stops.len() >= MAX_TRAIL || stops.contains(&place) {
            trail
        } else {
            self.stops.push((trail, place));
            Trail(Some(self.stops.len() as u32 - 1))
        };
        self.extended.insert((trail, place), longer);
        longer
    }

    /// The first stop first.
    pub(super) fn stops(&self, Trail(last): Trail) -> SmallVec<[Place; MAX_TRAIL]> {
        let indices = std::iter::successors(last, |&index| self.stops[index as usize].0.0);
        let mut places: SmallVec<_> = indices.map(|index| self.stops[index as usize].1).collect();
        places.reverse();
        places
    }
}

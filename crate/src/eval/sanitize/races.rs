//! Accesses to one scalar by different invocations, with no barrier between them.
//!
//! An access has the number of barriers that its invocation has passed. Two are ordered only if they are in one
//! workgroup and those numbers differ. So what is found does not depend on the order in which invocations ran here.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::sites::Basis;
use crate::ir::Place;

const PAGE: usize = 256;
/// The most scalars whose accesses are kept.
pub(super) const MAX_TRACKED: usize = 1 << 20;
/// The most writes to one scalar that a second run is told of.
const MAX_LATE_WRITES: usize = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum AccessKind {
    Read,
    /// With the low bits of the value.
    Write(u32),
    /// An atomic that combines values. Any number of them may come in any order.
    Update,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Access {
    pub kind: AccessKind,
    pub place: Place,
    pub invocation: u32,
    /// The barriers for this kind of memory that the invocation has passed.
    pub epoch: u32,
    /// What its address rests on.
    pub basis: Basis,
}

/// The latest access of one kind, and the one that is most likely to be unordered where that one is not.
#[derive(Clone, Copy, Default)]
struct Pair([Option<Access>; 2]);

#[derive(Clone, Copy, Default)]
struct History {
    reads: Pair,
    writes: Pair,
}

/// By address, the writes that came after a read that they race with.
pub(super) type LateWrites = FxHashMap<usize, SmallVec<[Access; 1]>>;

/// The first invocation of the running workgroup. In another stage, each invocation is a workgroup.
#[derive(Clone, Copy, Default)]
pub(super) struct Group {
    pub first: u32,
    pub size: u32,
}

impl Group {
    pub(super) fn holds(self, access: &Access) -> bool {
        access.invocation.wrapping_sub(self.first) < self.size
    }

    /// `own` is in this workgroup.
    fn is_unordered(self, own: &Access, other: &Access) -> bool {
        own.invocation != other.invocation && (own.epoch == other.epoch || !self.holds(other))
    }
}

impl Pair {
    fn push(&mut self, access: Access, group: Group) {
        let [latest, other] = &mut self.0;
        // One from an earlier workgroup is unordered with all that follow.
        let is_kept = other.is_some_and(|other| !group.holds(&other));
        if !is_kept && latest.is_some_and(|latest| latest.invocation != access.invocation) {
            *other = *latest;
        }
        *latest = Some(access);
    }

    fn unordered(&self, own: &Access, group: Group) -> impl Iterator<Item = &Access> {
        self.0.iter().flatten().filter(move |other| group.is_unordered(own, other))
    }
}

#[derive(Default)]
pub(super) struct Races {
    pages: Vec<Option<Box<[History]>>>,
    tracked: usize,
    /// Whether some scalars were not followed.
    pub is_full: bool,
    /// A read that races with a later write has already been used. So it takes a second run to see if it matters.
    pub late_writes: LateWrites,
    /// What the first run found.
    foreseen: LateWrites,
}

impl Races {
    pub(super) fn new(foreseen: LateWrites) -> Self {
        Races { foreseen, ..Races::default() }
    }

    /// Each workgroup has workgroup memory of its own.
    pub(super) fn forget(&mut self, addresses: std::ops::Range<usize>) {
        for address in addresses {
            if let Some(Some(page)) = self.pages.get_mut(address / PAGE) {
                page[address % PAGE] = History::default();
            }
        }
    }

    /// Records an access, and gives a write that makes its outcome depend on timing. Only storage memory is shared
    /// between workgroups.
    pub(super) fn access(&mut self, address: usize, own: Access, group: Group, is_storage: bool) -> Option<Access> {
        if self.pages.len() <= address / PAGE {
            self.pages.resize(address / PAGE + 1, None);
        }
        let page = match &mut self.pages[address / PAGE] {
            Some(page) => page,
            None if self.tracked >= MAX_TRACKED => {
                self.is_full = true;
                return None;
            }
            empty => {
                self.tracked += PAGE;
                empty.insert(vec![History::default(); PAGE].into())
            }
        };
        let History { reads, writes } = &mut page[address % PAGE];
        // Updates commute, and so do writes of the same value.
        let earlier = writes.unordered(&own, group).find(|other| other.kind != own.kind).copied();
        if own.kind == AccessKind::Read {
            reads.push(own, group);
            let is_racing = |other: &&Access| (is_storage || group.holds(other)) && group.is_unordered(&own, other);
            return earlier.or_else(|| self.foreseen.get(&address)?.iter().find(is_racing).copied());
        }
        if reads.unordered(&own, group).next().is_some() {
            let late = self.late_writes.entry(address).or_default();
            let alike = late.iter().filter(|other| other.epoch == own.epoch && group.holds(other)).count();
            if alike < 2 && late.len() < MAX_LATE_WRITES {
                late.push(own);
            }
        }
        writes.push(own, group);
        earlier
    }
}

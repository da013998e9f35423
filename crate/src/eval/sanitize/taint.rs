//! Which faults a scalar depends on, in each invocation of a wave.

use smallvec::SmallVec;

use super::sites::{Basis, SiteId, Trail};
use crate::eval::machine::Mask;
use crate::eval::program::Slot;

/// What can make a mark harmless.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Nature {
    /// No fault: it says where a value came from.
    Origin,
    /// An infinity. It is gone once a result is finite again, as in `min(1.0 / 0.0, 1.0)`.
    Infinite,
    /// Some finite number that GPUs do not agree on. It is gone once it is multiplied by zero.
    Finite,
    /// Anything at all, a NaN included.
    Undefined,
}

/// That a scalar depends on one site in some invocations.
#[derive(Clone, Copy, Debug)]
pub(super) struct Mark {
    pub site: SiteId,
    pub trail: Trail,
    pub nature: Nature,
    pub invocations: Mask,
}

impl Mark {
    pub(super) fn origin(site: SiteId, invocations: Mask) -> Mark {
        Mark { site, trail: Trail::NONE, nature: Nature::Origin, invocations }
    }

    pub(super) fn is_fault(&self) -> bool {
        self.nature != Nature::Origin
    }
}

/// The marks on one scalar. Nearly always there are none, so following a wave costs little beside running it.
#[derive(Clone, Debug, Default)]
pub(super) struct Taint(pub SmallVec<[Mark; 1]>);

impl Taint {
    pub(super) fn is_clean(&self) -> bool {
        self.0.is_empty()
    }

    /// An invocation keeps one mark of each nature for a site: the first.
    pub(super) fn add(&mut self, mut mark: Mark) {
        let mut twin = None;
        for (index, own) in self.0.iter().enumerate() {
            if own.site == mark.site && own.nature == mark.nature {
                mark.invocations &= !own.invocations;
                twin = twin.or((own.trail == mark.trail).then_some(index));
            }
        }
        match twin {
            Some(index) => self.0[index].invocations |= mark.invocations,
            None if mark.invocations != 0 => self.0.push(mark),
            None => {}
        }
    }

    /// Adds the marks that another has in some invocations.
    pub(super) fn merge(&mut self, other: &Taint, mask: Mask) {
        other.0.iter().for_each(|mark| self.add(Mark { invocations: mark.invocations & mask, ..*mark }));
    }

    pub(super) fn within(&self, mask: Mask) -> Taint {
        let mut part = self.clone();
        part.remove(|_| !mask);
        part
    }

    /// Takes each mark from the invocations that `which` gives for it.
    pub(super) fn remove(&mut self, which: impl Fn(&Mark) -> Mask) {
        self.0.retain(|mark| {
            mark.invocations &= !which(mark);
            mark.invocations != 0
        });
    }

    /// The invocations that have a mark that passes a test.
    pub(super) fn having(&self, test: impl Fn(&Mark) -> bool) -> Mask {
        self.0.iter().filter(|mark| test(mark)).fold(0, |mask, mark| mask | mark.invocations)
    }

    pub(super) fn of(&self, site: SiteId) -> Mask {
        self.having(|mark| mark.site == site)
    }

    /// The least trustworthy of the inputs that it depends on in some invocations.
    pub(super) fn basis(&self, mask: Mask) -> Basis {
        let marks = self.0.iter().filter(|mark| mark.invocations & mask != 0);
        marks.map(|mark| mark.site.basis()).max().unwrap_or_default()
    }

    /// Gives each mark to the invocations that `widen` makes of those that have it.
    pub(super) fn spread(&self, widen: impl Fn(Mask) -> Mask) -> Taint {
        let mut wide = Taint::default();
        self.0.iter().for_each(|mark| wide.add(Mark { invocations: widen(mark.invocations), ..*mark }));
        wide
    }
}

/// The taint of each register of a wave.
#[derive(Clone, Default)]
pub(super) struct Shadow(Vec<Taint>);

impl Shadow {
    pub(super) fn reset(&mut self, registers: usize) {
        self.0.clear();
        self.0.resize(registers, Taint::default());
    }

    pub(super) fn rows(&self, slot: Slot) -> &[Taint] {
        &self.0[slot.at..slot.at + slot.scalars]
    }

    pub(super) fn rows_mut(&mut self, slot: Slot) -> &mut [Taint] {
        &mut self.0[slot.at..slot.at + slot.scalars]
    }

    /// One scalar of an operand. A scalar operand stands for every lane.
    pub(super) fn lane(&self, slot: Slot, nth: usize) -> &Taint {
        &self.0[slot.at + nth.min(slot.scalars - 1)]
    }

    pub(super) fn is_clean(&self, slot: Slot) -> bool {
        self.rows(slot).iter().all(Taint::is_clean)
    }

    /// The marks on any scalar of some values.
    pub(super) fn union(&self, slots: &[Slot], mask: Mask) -> Taint {
        let mut all = Taint::default();
        slots.iter().flat_map(|&slot| self.rows(slot)).for_each(|row| all.merge(row, mask));
        all
    }

    pub(super) fn clear(&mut self, slot: Slot) {
        self.rows_mut(slot).iter_mut().for_each(|row| row.0.clear());
    }

    /// Adds to every scalar of a value.
    pub(super) fn cover(&mut self, slot: Slot, taint: &Taint) {
        if !taint.is_clean() {
            self.rows_mut(slot).iter_mut().for_each(|row| row.merge(taint, Mask::MAX));
        }
    }

    /// Copies from the registers that start at `from`, for some invocations.
    pub(super) fn copy(&mut self, from: usize, to: Slot, mask: Mask) {
        for nth in 0..to.scalars {
            let (from, to) = (from + nth, to.at + nth);
            if from == to || (self.0[from].is_clean() && self.0[to].is_clean()) {
                continue;
            }
            let mut row = std::mem::take(&mut self.0[to]);
            row.remove(|_| mask);
            row.merge(&self.0[from], mask);
            self.0[to] = row;
        }
    }
}

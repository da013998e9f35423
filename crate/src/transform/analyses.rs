//! The analyses as a pass sees them: worked out on demand, and kept until the code that they describe changes.

use std::cell::OnceCell;
use std::rc::Rc;

use super::Context;
use crate::analysis::effects::{self, Effects};
use crate::analysis::hashes::{HashRole, Hashes};
use crate::analysis::ranges::range_of;
use crate::analysis::uniformity::Uniformity;
use crate::ir::{Build, InstId, Item, Place, Value};
use crate::ops::Range;

#[derive(Default)]
pub(super) struct Analyses {
    effects: Effects,
    uniformity: OnceCell<Rc<Uniformity>>,
    /// It spans the module, so working it out after each edit would take quadratic time. Within a block of passes,
    /// new instructions inherit their roles instead.
    hashes: Option<Hashes>,
    are_hashes_stale: bool,
}

impl Analyses {
    /// Every edit comes by here.
    #[inline]
    pub(super) fn invalidate(&mut self, item: Item) {
        if let Item::Function(id) = item {
            self.effects.invalidate(id);
        }
        self.uniformity.take();
        self.are_hashes_stale = true;
    }

    pub(super) fn start_block(&mut self) {
        if self.are_hashes_stale {
            self.hashes = None;
        }
    }

    /// Notes that `output` is made from `input`, or stands in for it.
    #[inline]
    pub(super) fn follow(&mut self, input: Place, output: Place) {
        if let Some(hashes) = &mut self.hashes {
            hashes.inherit(input, output);
        }
    }
}

impl Context<'_> {
    pub(crate) fn effects(&self) -> &Effects {
        &self.analyses.effects
    }

    /// The uniformity of the module as it is now. The answer does not follow later edits.
    pub(crate) fn uniformity(&mut self) -> Rc<Uniformity> {
        self.settle();
        self.analyses.uniformity.get_or_init(|| Rc::new(Uniformity::of(self.module(), self.effects()))).clone()
    }

    /// Whether an instruction has to be computed as it is written, though another way would give the same bits here.
    pub(crate) fn must_keep_form(&mut self, id: InstId) -> bool {
        self[id].qualifiers.precise || self.feeds_hash(id)
    }

    /// Whether the last bits of a value reach a hash.
    pub(crate) fn feeds_hash(&mut self, id: InstId) -> bool {
        if self.analyses.hashes.is_none() {
            self.settle();
            self.analyses.hashes = Some(Hashes::of(self.module()));
            self.analyses.are_hashes_stale = false;
        }
        self.analyses.hashes.as_ref().is_some_and(|hashes| hashes.role(self.place(id)) >= HashRole::Feeds)
    }

    /// Bounds on every scalar of a value of the open function.
    pub(crate) fn range(&self, value: Value) -> Range {
        range_of(self.module(), self.function(), value, &|value| self.resolve(value))
    }

    /// See [`Effects::has_side_effect`].
    pub(crate) fn has_side_effect(&self, id: InstId) -> bool {
        self.effects().has_side_effect(self.module(), self.function(), &self[id])
    }

    /// See [`effects::is_pure`].
    pub(crate) fn is_pure(&self, id: InstId) -> bool {
        effects::is_pure(self.module(), self.function(), &self[id])
    }

    /// See [`effects::is_speculatable`].
    pub(crate) fn is_speculatable(&self, id: InstId) -> bool {
        effects::is_speculatable(self.module(), self.function(), &self[id], |value| self.resolve(value))
    }
}

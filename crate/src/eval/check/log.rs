//! Every value of a run, in order. Instructions keep their ids across passes, so two logs can be laid side by side.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::compare::{Precision, error};
use super::pair::Pair;
use crate::eval::assign::scalar_at;
use crate::eval::machine::{Event, invocations_of};
use crate::ir::{Bits, Inst, Module, Place, Type};
use crate::ops::Op;

/// The most values that are recorded from one run, and the most scalars of each.
const LOGGED_VALUES: usize = 1 << 18;
const LOGGED_SCALARS: usize = 16;

/// One run of one instruction in one invocation.
pub(super) struct Entry {
    pub place: Place,
    pub invocation: usize,
    /// How often the invocation had run it before.
    pub visit: usize,
    /// Its position in the log.
    time: usize,
    pub ty: Type,
    pub bits: SmallVec<[Bits; 4]>,
}

impl Entry {
    pub(crate) fn inst<'m>(&self, module: &'m Module) -> &'m Inst {
        &module.functions[self.place.function][self.place.inst]
    }

    pub(crate) fn error(&self, other: &Entry, module: &Module, precision: Precision) -> f64 {
        let scalars = self.bits.iter().zip(&other.bits).enumerate();
        scalars.map(|(nth, (&a, &b))| error(scalar_at(module, self.ty, nth), a, b, precision)).fold(0.0, f64::max)
    }

    pub(crate) fn differs(&self, other: &Entry, module: &Module, precision: Precision) -> bool {
        self.ty == other.ty && self.error(other, module, precision) > precision.tolerance()
    }

    fn is_in_loop(&self, module: &Module) -> bool {
        let function = &module.functions[self.place.function];
        function.ancestors(self.place.inst).any(|id| function[id].op == Op::Loop)
    }
}

#[derive(Default)]
pub(super) struct Log {
    entries: Vec<Entry>,
    /// Where each invocation's runs of each instruction are in `entries`.
    times: FxHashMap<(Place, usize), Vec<usize>>,
}

impl Log {
    fn record(&mut self, event: &Event, only: Option<usize>) {
        let wanted = invocations_of(event.mask).filter(|at| only.is_none_or(|only| only == event.first + at));
        for at in wanted.take(LOGGED_VALUES - self.entries.len()) {
            let (place, invocation, time) = (event.place, event.first + at, self.entries.len());
            let times = self.times.entry((place, invocation)).or_default();
            let scalars = 0..event.value.scalars.min(LOGGED_SCALARS);
            let bits = scalars.map(|nth| event.registers.get(event.value, nth, at)).collect();
            self.entries.push(Entry { place, invocation, visit: times.len(), time, ty: event.value.ty, bits });
            times.push(time);
        }
    }

    fn times(&self, place: Place, invocation: usize) -> &[usize] {
        self.times.get(&(place, invocation)).map_or(&[], Vec::as_slice)
    }

    /// The same run of the same instruction as an entry of another log.
    pub(crate) fn twin(&self, entry: &Entry) -> Option<&Entry> {
        self.times(entry.place, entry.invocation).get(entry.visit).map(|&time| &self.entries[time])
    }

    /// The first value that differs in a later state.
    pub(crate) fn first_divergence<'a>(
        &'a self,
        later: &'a Log,
        module: &Module,
        precision: Precision,
    ) -> Option<(&'a Entry, &'a Entry)> {
        let pairs = later.entries.iter().filter_map(|new| Some((self.twin(new)?, new)));
        let mut differing = pairs.filter(|(old, new)| old.differs(new, module, precision));
        let first = differing.clone().next();
        let runs = |log: &Log, entry: &Entry| log.times(entry.place, entry.invocation).len();
        let is_truncated = self.entries.len().max(later.entries.len()) == LOGGED_VALUES;
        // Once one call of several is inlined, the runs of the callee's instructions no longer correspond.
        differing
            .find(|(old, new)| is_truncated || runs(self, old) == runs(later, new) || old.is_in_loop(module))
            .or(first)
    }

    /// The entry that gave an operand to another.
    pub(crate) fn operand(&self, module: &Module, user: &Entry, position: usize) -> Option<&Entry> {
        let inst = user.inst(module).args.get(position)?.inst()?;
        let times = self.times(Place { inst, ..user.place }, user.invocation);
        Some(&self.entries[times[times.partition_point(|&time| time < user.time).checked_sub(1)?]])
    }
}

impl Pair<'_> {
    /// Runs one side again and records its values, after `meddle` has seen each.
    pub(super) fn log(
        &self,
        side: usize,
        only: Option<usize>,
        meddle: &mut dyn FnMut(&mut Event),
    ) -> Result<Log, String> {
        let mut log = Log::default();
        self.rerun(&self.subjects[side].watching(&self.trial.scene, &|_| true)?, &mut |mut event| {
            meddle(&mut event);
            log.record(&event, only);
        })?;
        Ok(log)
    }
}

//! Tells apart the times that an instruction runs, by the calls and trips that lead to it.
//!
//! Counting a pixel's visits would not do: where some pixels skip a call, their first visit is the others' second.
//! The invocations of a wave that run an instruction together are all in the same calls and on the same trips.

use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

use crate::ir::{FunctionId, Inst, InstId, Module, Place, Position, Type};
use crate::ops::Op;
use crate::source::Span;

/// The most runs that are told apart. All others count as one more.
const MAX_RUNS: usize = 2048;

/// One way of getting to an instruction.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(feature = "js", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ProbeRun {
    /// What [`Inputs::visit`](crate::eval::Inputs::visit) has to be to show it.
    pub visit: u32,
    /// The calls and trips, outermost first.
    pub path: Vec<Turn>,
    /// Whether it stands for all the runs past the limit, and so has no path.
    pub is_rest: bool,
    /// Whether any pixel gets a NaN in it.
    pub has_nan: bool,
    /// Whether any pixel gets an infinity in it.
    pub has_infinity: bool,
}

/// A call or a trip on the way to an instruction.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "js", derive(tsify::Tsify))]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum Turn {
    /// Into a function.
    Call {
        /// Its name in the source.
        function: String,
        /// The line of the call, from 1.
        line: Option<usize>,
    },
    /// Round a loop.
    Trip {
        /// Counts from 1.
        trip: u32,
        /// The line of the loop, from 1.
        line: Option<usize>,
    },
}

/// Calls and loops, outermost first, each loop with its trips so far.
type Path = Vec<(Place, u32)>;

/// What it means that a watched instruction has run.
#[derive(Clone, Copy)]
enum Signal {
    Calls { call: Place, callee: FunctionId },
    StartsLoop,
    EndsTrip(Place),
}

#[derive(Default)]
struct Wave {
    /// The latest call to each function. There is no recursion, so that is the one in progress.
    callers: FxHashMap<FunctionId, Place>,
    trips: FxHashMap<Place, u32>,
}

pub(super) struct Runs {
    probed: Place,
    signals: FxHashMap<Place, Signal>,
    /// The loops around the probed instruction and around each call that may lead to it, innermost first.
    loops: FxHashMap<Place, Vec<Place>>,
    /// By their first invocation.
    waves: FxHashMap<usize, Wave>,
    /// No path stands for the runs past the limit.
    found: indexmap::IndexMap<Option<Path>, ProbeRun, rustc_hash::FxBuildHasher>,
}

impl Runs {
    /// A call is only reported once it is over, so this puts an idle instruction before each that matters.
    pub(super) fn new(module: &mut Module, probed: Place) -> Runs {
        let (signals, loops, waves, found) = Default::default();
        let mut runs = Runs { probed, signals, loops, waves, found };
        runs.watch_loops(module, probed);
        let idle = Inst::new(Op::Let, Type::BOOL, &[module.boolean(true)], Span::NONE);
        let mut leading = FxHashSet::from_iter([probed.function]);
        for id in module.callees_first() {
            for inst in module.functions[id].walk().collect::<Vec<_>>() {
                let Op::Call(callee) = module.functions[id][inst].op else { continue };
                if leading.contains(&callee) {
                    leading.insert(id);
                    let call = Place { function: id, inst };
                    let marker = module.functions[id].insert(Position::Before(inst), idle.clone());
                    runs.signals.insert(Place { function: id, inst: marker }, Signal::Calls { call, callee });
                    runs.watch_loops(module, call);
                }
            }
        }
        runs
    }

    fn watch_loops(&mut self, module: &Module, place: Place) {
        let function = &module.functions[place.function];
        let at = |inst: InstId| Place { inst, ..place };
        let loops: Vec<Place> =
            function.ancestors(place.inst).filter(|&id| function[id].op == Op::Loop).map(at).collect();
        for &around in &loops {
            self.signals.insert(around, Signal::StartsLoop);
            let end = function[function[around.inst].regions()[1]].last();
            self.signals.extend(end.map(|end| (at(end), Signal::EndsTrip(around))));
        }
        self.loops.insert(place, loops);
    }

    /// Whether it is the probed instruction, or one that [`Runs::note`] has to hear of.
    pub(super) fn is_watched(&self, place: Place) -> bool {
        place == self.probed || self.signals.contains_key(&place)
    }

    pub(super) fn note(&mut self, wave: usize, place: Place) {
        let Some(&signal) = self.signals.get(&place) else { return };
        let wave = self.waves.entry(wave).or_default();
        match signal {
            Signal::Calls { call, callee } => _ = wave.callers.insert(callee, call),
            Signal::StartsLoop => _ = wave.trips.insert(place, 0),
            Signal::EndsTrip(around) => *wave.trips.entry(around).or_default() += 1,
        }
    }

    /// The run that a wave is in, as it reaches the probed instruction.
    pub(super) fn current(&mut self, wave: usize) -> &mut ProbeRun {
        let wave = self.waves.entry(wave).or_default();
        let (mut path, mut next) = (Path::new(), Some(self.probed));
        while let Some(place) = next {
            path.extend(
                self.loops[&place].iter().map(|&around| (around, wave.trips.get(&around).copied().unwrap_or(0))),
            );
            next = wave.callers.get(&place.function).copied();
            path.extend(next.map(|call| (call, 0)));
        }
        path.reverse();
        let (mut key, visit) = (Some(path), self.found.len());
        if visit >= MAX_RUNS && !self.found.contains_key(&key) {
            key = None;
        }
        self.found.entry(key).or_insert_with(|| ProbeRun { visit: visit as u32, ..ProbeRun::default() })
    }

    pub(super) fn finish(mut self, module: &Module, line_of: &dyn Fn(Span) -> Option<usize>) -> Vec<ProbeRun> {
        let mut positions = FxHashMap::<Place, usize>::default();
        for (id, function) in module.functions.iter() {
            positions.extend(function.walk().map(|inst| Place { function: id, inst }).zip(0..));
        }
        self.found.sort_by_cached_key(|path, _| {
            let turns = path.iter().flatten().map(|(place, trip)| (positions[place], *trip));
            (path.is_none(), turns.collect::<Vec<_>>())
        });
        let turn = |(place, trips): (Place, u32)| {
            let inst = &module.functions[place.function][place.inst];
            let line = line_of(inst.span);
            match inst.op {
                Op::Call(callee) => Turn::Call { function: module[module.functions[callee].name].to_owned(), line },
                _ => Turn::Trip { trip: trips + 1, line },
            }
        };
        let describe = |(path, run): (Option<Path>, ProbeRun)| ProbeRun {
            is_rest: path.is_none(),
            path: path.into_iter().flatten().map(turn).collect(),
            ..run
        };
        self.found.into_iter().map(describe).collect()
    }
}

//! Whether a step kept a shader's meaning, found by running it before and after. This is testing, not proof.

mod compare;
mod explain;
mod log;
mod pair;
mod rewritten;
mod rounding;
mod trial;
mod verdict;

use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;

pub use verdict::{Agreement, Difference, Divergence, Verdict};

use self::compare::{Precision, Terms};
use self::pair::Pair;
use self::trial::{State, Subject, Trials};
use super::scene::Scene;
use super::wiring::{Linkage, Wiring, entry_counterpart};
use crate::ir::{FunctionId, GlobalKind, Id, Items, Module};
use crate::options::Options;
use crate::transform::InterfaceChange;

/// The scenes that are considered.
const SEEDS: u64 = 16;

/// What holds for the language in which an output was written.
pub(crate) struct Reading {
    pub linkage: Linkage,
    /// Whether its reader takes a load outside a texture as the IR does. WGSL allows several results.
    pub keeps_outside_loads: bool,
}

/// Checks a series of states of one module, each against the one before it, and runs each only once.
pub(crate) struct Checker {
    scene: Scene,
    /// The names of the only entry point that counts, if the user has chosen one: its own, and any that it is given.
    entry: Vec<String>,
    /// The most scenes that are tried.
    seeds: u64,
    state: State,
    /// What the entry points that have been run do in each trial, or why they cannot be run.
    records: FxHashMap<FunctionId, Result<Trials, String>>,
    /// The last verdict, if it was an agreement.
    agreement: Option<Agreement>,
}

impl Checker {
    /// Starts from a first state. `options.set` holds in every state, and `options.size` is among the sizes tried.
    pub(crate) fn new(module: Module, options: &Options) -> Self {
        let size = options.size.map(|side| side.clamp(1, 1 << 16));
        let mut scene = Scene { size, set: options.set.clone(), seed: Some(0), ..Scene::default() };
        for (_, global) in module.globals.iter() {
            if matches!(global.kind, GlobalKind::Override { .. }) && global.init.is_none() {
                scene.required_overrides.push(module[global.name].to_owned());
            }
        }
        let module = Rc::new(module);
        let state = State { wiring: Rc::new(Wiring::new(&module, &scene)), module };
        Checker {
            scene,
            entry: options
                .entry
                .iter()
                .flat_map(|name| [name, options.rename.get(name).unwrap_or(name)])
                .cloned()
                .collect(),
            seeds: SEEDS,
            state,
            records: FxHashMap::default(),
            agreement: None,
        }
    }

    pub(crate) fn limit_scenes(&mut self, most: u64) {
        self.seeds = most.clamp(1, SEEDS);
        self.records.clear();
        self.agreement = None;
    }

    /// Compares the state after a pass with the last: bit for bit if `exact`, else within a tolerance.
    pub(crate) fn step(&mut self, next: Module, exact: bool, changes: &[InterfaceChange]) -> Verdict {
        if let Some(agreement) = self.agreement
            && changes.is_empty()
            && is_same_code(&self.state.module, &next)
        {
            return Verdict::Same(Agreement { largest_error: 0.0, unstable: 0, ..agreement });
        }
        let next = match self.follow(next, changes) {
            Ok(next) => next,
            Err(reason) => return Verdict::NotChecked { reason },
        };
        let mut terms = Terms::new(if exact { Precision::Exact } else { Precision::Inexact });
        let mut earlier = self.chosen(&self.state.module);
        for &change in changes {
            match change {
                InterfaceChange::DroppedOutput(builtin) => terms.dropped_outputs.push(builtin),
                InterfaceChange::RemovedEntryPoint(removed) => earlier.retain(|&id| id != removed),
                _ => {}
            }
        }
        let mut later = self.chosen(&next.module);
        let mut pairs = Vec::new();
        for old in earlier {
            let name = self.state.module.functions[old].name;
            let by_name = || later.iter().position(|&new| next.module.functions[new].name == name);
            let found = later.iter().position(|&new| new == old).or_else(by_name);
            pairs.push((old, found.map(|index| later.remove(index))));
        }
        let added = later.into_iter().map(|id| Verdict::not_checked(next.name(id), "it is new"));
        let added: Vec<Verdict> = added.collect();
        let verdict = added.into_iter().fold(self.advance(next, &pairs, &terms), Verdict::and);
        self.agreement = if let Verdict::Same(agreement) = verdict { Some(agreement) } else { None };
        verdict
    }

    /// Goes on to the state after a pass without running it.
    pub(crate) fn skip(&mut self, next: Module, changes: &[InterfaceChange]) {
        if let Ok(next) = self.follow(next, changes) {
            self.restart(next);
        }
    }

    /// Compares what was read back from an output with the last state, from which the output was written.
    pub(crate) fn output(mut self, read: Module, reading: Reading) -> Verdict {
        let written = self.state.module.clone();
        let settable: Vec<&str> = override_names(&read).collect();
        for name in override_names(&written).filter(|name| !settable.contains(name)) {
            self.fix_override(name);
        }
        let module = Rc::new(read);
        let wiring = Rc::new(self.state.wiring.link(&written, &module, &reading.linkage));
        let counterpart = |id| (id, entry_counterpart(&written, id, &module));
        let pairs: Vec<_> = self.chosen(&written).into_iter().map(counterpart).collect();
        let terms = Terms { excuses_outside_loads: !reading.keeps_outside_loads, ..Terms::new(Precision::ReadBack) };
        match self.advance(State { module, wiring }, &pairs, &terms) {
            // An output should agree bit for bit nearly everywhere, so this much doubt could hide a fault.
            Verdict::Same(agreement) if 2 * agreement.unstable > agreement.inputs => Verdict::too_unstable(),
            verdict => verdict,
        }
    }

    /// Wires the state after a pass to the host. If that fails, the check starts afresh from that state.
    fn follow(&mut self, next: Module, changes: &[InterfaceChange]) -> Result<State, String> {
        let before = self.state.module.clone();
        for &change in changes {
            match change {
                InterfaceChange::FixedInput(builtin, number) => {
                    self.scene.fixed_inputs.push((builtin, number));
                    self.records.clear();
                }
                InterfaceChange::FixedOverride(id) if let Some(global) = before.globals.get(id) => {
                    self.fix_override(&before[global.name]);
                }
                _ => {}
            }
        }
        let module = Rc::new(next);
        match self.state.wiring.follow(&before, &module, changes, &self.scene) {
            Ok(wiring) => Ok(State { module, wiring: Rc::new(wiring) }),
            Err(reason) => {
                self.restart(State { wiring: Rc::new(Wiring::new(&module, &self.scene)), module });
                Err(reason)
            }
        }
    }

    fn fix_override(&mut self, name: &str) {
        self.scene.fixed_overrides.push(name.to_owned());
        self.records.clear();
    }

    fn restart(&mut self, state: State) {
        self.state = state;
        self.records.clear();
        self.agreement = None;
    }

    /// The entry points that count.
    fn chosen(&self, module: &Module) -> Vec<FunctionId> {
        let is_chosen = |name: &str| self.entry.is_empty() || self.entry.iter().any(|wanted| wanted == name);
        module.entry_points().filter(|(_, function)| is_chosen(&module[function.name])).map(|(id, _)| id).collect()
    }

    /// Compares each entry point of the last state with what it has become, and goes on to the next state.
    fn advance(&mut self, next: State, pairs: &[(FunctionId, Option<FunctionId>)], terms: &Terms) -> Verdict {
        let mut earlier = std::mem::take(&mut self.records);
        let mut verdicts = Vec::new();
        for &(old, new) in pairs {
            let name = self.state.name(old);
            let Some(new) = new else {
                verdicts.push(Verdict::missing(name));
                continue;
            };
            let trials =
                earlier.remove(&old).unwrap_or_else(|| trial::choose(&self.state, old, &self.scene, self.seeds));
            let trials = match trials {
                Ok(trials) => trials,
                Err(reason) => {
                    verdicts.push(Verdict::not_checked(name, &reason));
                    self.records.insert(new, Err(reason));
                    continue;
                }
            };
            match self.entry_point([old, new], &next, trials, terms) {
                Ok((verdict, kept)) => {
                    verdicts.push(verdict);
                    if !kept.is_empty() {
                        self.records.insert(new, Ok(kept));
                    }
                }
                Err(reason) => verdicts.push(Verdict::not_checked(name, &reason)),
            }
        }
        self.state = next;
        let verdict = verdicts.into_iter().reduce(Verdict::and);
        verdict.unwrap_or(Verdict::NotChecked { reason: "there is no entry point".to_owned() })
    }

    /// The verdict on one entry point, and the trials that its new state finishes.
    fn entry_point(
        &self,
        [old, new]: [FunctionId; 2],
        next: &State,
        trials: Trials,
        terms: &Terms,
    ) -> Result<(Verdict, Trials), String> {
        let before = Subject::new(&self.state, old, &self.scene)?;
        let after = Subject::new(next, new, &self.scene)?;
        let sizes = [before.workgroup_size(&self.scene)?, after.workgroup_size(&self.scene)?];
        if sizes[0] != sizes[1] {
            return Ok((Verdict::resized(self.state.name(old), sizes), Trials::new()));
        }
        let (mut kept, mut verdicts) = (Vec::new(), Vec::new());
        for (trial, earlier) in trials {
            let record = after.run(&trial, after.budget_after(&earlier), &mut |_| {})?;
            if !verdicts.iter().any(Verdict::is_difference) {
                let pair = Pair { subjects: [&before, &after], records: [&earlier, &record], trial: &trial, terms };
                verdicts.extend(pair.judge()?);
            }
            if !record.outcome.out_of_steps {
                kept.push((trial, record));
            }
        }
        let mut verdict = verdicts.into_iter().reduce(Verdict::and).ok_or_else(trial::too_slow)?;
        if let Verdict::Same(agreement) = &mut verdict {
            agreement.cover(after.coverage(kept.iter().map(|(_, record)| record)));
            if agreement.unstable == agreement.inputs {
                verdict = Verdict::too_unstable();
            }
        }
        Ok((verdict, kept))
    }
}

fn override_names(module: &Module) -> impl Iterator<Item = &str> {
    let overrides = module.globals.iter().filter(|(_, global)| matches!(global.kind, GlobalKind::Override { .. }));
    overrides.map(|(_, global)| &module[global.name])
}

/// Whether two states share all their items, as they do after a pass that changed nothing.
fn is_same_code(a: &Module, b: &Module) -> bool {
    fn shared<I: Id + PartialEq, T>(a: &Items<I, T>, b: &Items<I, T>) -> bool {
        let is_shared = |id: I| a.get(id).zip(b.get(id)).is_some_and(|(a, b)| Arc::ptr_eq(a, b));
        a.ids() == b.ids() && a.ids().into_iter().all(is_shared)
    }
    shared(&a.functions, &b.functions) && shared(&a.globals, &b.globals) && a.settings == b.settings
}

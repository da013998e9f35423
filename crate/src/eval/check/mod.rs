//! Whether a pass kept a shader's meaning, found by running it before and after. This is testing, not proof.

mod compare;
mod explain;
mod log;
mod pair;
mod rounding;
mod trial;
mod verdict;

use std::sync::Arc;

pub use verdict::{Agreement, Difference, Divergence, Verdict};

use self::pair::Pair;
use self::trial::{Subject, Trials};
use super::scene::Scene;
use crate::ir::{Function, FunctionId, Id, Items, Module};
use crate::options::Options;

/// Checks a series of states of one module, each against the one before it, and runs each only once.
pub struct Checker {
    scene: Scene,
    /// The only entry point that counts, if the user has chosen one.
    entry: Option<String>,
    module: Module,
    /// For each entry point, in order: what `module` does in each trial, or why it cannot be run.
    records: Vec<Result<Trials, String>>,
    agreement: Option<Agreement>,
}

impl Checker {
    /// Starts from a first state. `options.set` holds in every state, and `options.size` is among the sizes tried.
    pub fn new(module: Module, options: &Options) -> Self {
        let size = options.size.map(|side| side.clamp(1, 1 << 16));
        let scene = Scene { size, set: options.set.clone(), image: None, seed: Some(0) };
        let entry = options.entry.clone();
        let records = chosen(&module, &entry).map(|(id, _)| trial::choose(&module, id, &scene)).collect();
        Checker { records, entry, scene, module, agreement: None }
    }

    /// Compares the next state with the last: bit for bit if `exact`, else within a tolerance.
    pub fn step(&mut self, next: Module, exact: bool) -> Verdict {
        if let Some(agreement) = self.agreement.filter(|_| is_same_code(&self.module, &next)) {
            return Verdict::Same(Agreement { largest_error: 0.0, unstable: 0, ..agreement });
        }
        let mut earlier: Vec<_> = chosen(&self.module, &self.entry).zip(std::mem::take(&mut self.records)).collect();
        let (mut verdicts, mut records) = (Vec::new(), Vec::new());
        for (id, function) in chosen(&next, &self.entry) {
            let name = &next[function.name];
            let found = earlier.iter().position(|((_, old), _)| &self.module[old.name] == name);
            let (verdict, kept) = match found.map(|index| earlier.remove(index)) {
                Some(((old, _), Ok(trials))) => match self.entry_point([old, id], &next, trials, exact) {
                    Ok((verdict, kept)) => (verdict, Ok(kept)),
                    Err(reason) => (Verdict::not_checked(name, &reason), Ok(Vec::new())),
                },
                Some((_, Err(reason))) => (Verdict::not_checked(name, &reason), Err(reason)),
                None => (Verdict::not_checked(name, "it is new"), Ok(Vec::new())),
            };
            verdicts.push(verdict);
            records.push(if kept.as_ref().is_ok_and(Vec::is_empty) {
                trial::choose(&next, id, &self.scene)
            } else {
                kept
            });
        }
        verdicts.extend(earlier.iter().map(|((_, old), _)| Verdict::missing(&self.module[old.name])));
        let verdict = verdicts.into_iter().reduce(Verdict::and);
        let verdict = verdict.unwrap_or(Verdict::NotChecked { reason: "there is no entry point".to_owned() });
        self.agreement = if let Verdict::Same(agreement) = verdict { Some(agreement) } else { None };
        (self.module, self.records) = (next, records);
        verdict
    }

    /// The verdict on one entry point, and the trials that its new state finishes.
    fn entry_point(
        &self,
        [old, new]: [FunctionId; 2],
        next: &Module,
        trials: Trials,
        exact: bool,
    ) -> Result<(Verdict, Trials), String> {
        let (before, after) = (Subject::new(&self.module, old, &self.scene)?, Subject::new(next, new, &self.scene)?);
        let (mut kept, mut verdicts) = (Vec::new(), Vec::new());
        for (trial, earlier) in trials {
            let record = after.run(&trial, after.budget_after(&earlier), &mut |_| {})?;
            if !verdicts.iter().any(Verdict::is_difference) {
                let pair = Pair { subjects: [&before, &after], records: [&earlier, &record], trial: &trial, exact };
                verdicts.extend(pair.judge()?);
            }
            if !record.outcome.out_of_steps {
                kept.push((trial, record));
            }
        }
        let mut verdict = verdicts.into_iter().reduce(Verdict::and).ok_or_else(trial::too_slow)?;
        if let Verdict::Same(agreement) = &mut verdict {
            agreement.cover(after.coverage(kept.iter().map(|(_, record)| record)));
        }
        Ok((verdict, kept))
    }
}

fn chosen<'m>(module: &'m Module, entry: &Option<String>) -> impl Iterator<Item = (FunctionId, &'m Function)> {
    module.entry_points().filter(|(_, function)| entry.as_ref().is_none_or(|name| *name == module[function.name]))
}

/// Whether two states share all their items, as they do after a pass that changed nothing.
fn is_same_code(a: &Module, b: &Module) -> bool {
    fn shared<I: Id + PartialEq, T>(a: &Items<I, T>, b: &Items<I, T>) -> bool {
        let is_shared = |id: I| a.get(id).zip(b.get(id)).is_some_and(|(a, b)| Arc::ptr_eq(a, b));
        a.ids() == b.ids() && a.ids().into_iter().all(is_shared)
    }
    shared(&a.functions, &b.functions) && shared(&a.globals, &b.globals) && a.settings == b.settings
}

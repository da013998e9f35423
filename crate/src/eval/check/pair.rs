//! The verdict on one trial of two states.

use super::compare::{Mismatch, mismatches, tolerance};
use super::trial::{ENDLESS, Record, Subject, Trial};
use super::{Agreement, Verdict};
use crate::eval::MAX_STEPS;
use crate::eval::machine::Event;
use crate::ir::Module;

/// Each array holds the state before the pass, then the one after.
pub(super) struct Pair<'a> {
    pub subjects: [&'a Subject<'a>; 2],
    pub records: [&'a Record; 2],
    pub trial: &'a Trial,
    pub exact: bool,
}

impl<'a> Pair<'a> {
    pub fn modules(&self) -> [&'a Module; 2] {
        self.subjects.map(|subject| subject.program.module)
    }

    /// `None` if the second state ran out of steps, but not by enough to blame it.
    pub fn judge(&self) -> Result<Option<Verdict>, String> {
        let [before, after] = self.records.map(|record| &record.outcome);
        if after.out_of_steps && ENDLESS * before.steps > MAX_STEPS {
            return Ok(None);
        }
        let (mut suspects, close): (Vec<Mismatch>, Vec<Mismatch>) =
            mismatches(self.records, self.exact).into_iter().partition(|found| found.error > tolerance(self.exact));
        if !suspects.is_empty() && self.could_race() {
            return self.judge_serially();
        }
        let unstable = suspects.len();
        suspects.retain(|suspect| !suspect.among(&before.undefined));
        let culprit = if self.exact { suspects.into_iter().next() } else { self.beyond_rounding(suspects)? };
        Ok(Some(match culprit {
            Some(mismatch) => Verdict::Differs(Box::new(self.explain(&mismatch)?)),
            None => Verdict::Same(Agreement {
                inputs: self.trial.launch.len(),
                largest_error: close.iter().map(|mismatch| mismatch.error).fold(0.0, f64::max),
                unstable: unstable.min(self.trial.launch.len()),
                ..Agreement::default()
            }),
        }))
    }

    /// Whether the result can depend on how the invocations of a wave take turns, which a pass may change.
    fn could_race(&self) -> bool {
        let shares = self.subjects[0].program.memory.allocations.iter().any(|held| held.space.is_shared());
        !self.trial.serial && (shares || !self.records[0].texels.is_empty())
    }

    fn judge_serially(&self) -> Result<Option<Verdict>, String> {
        let trial = Trial { serial: true, ..self.trial.clone() };
        let serial = Pair { trial: &trial, ..*self };
        let [before, after] = self.subjects.map(|subject| serial.rerun(subject, &mut |_| {}));
        match (before?, after?) {
            (before, _) if before.outcome.out_of_steps => Ok(None),
            (before, after) => Pair { records: [&before, &after], ..serial }.judge(),
        }
    }

    pub fn rerun(&self, subject: &Subject, watcher: &mut dyn FnMut(Event)) -> Result<Record, String> {
        subject.run(self.trial, subject.budget_after(self.records[0]), watcher)
    }
}

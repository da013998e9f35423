//! The verdict on one trial of two states.

use super::compare::{INVISIBLE, Mismatch, Precision, Terms, mismatches};
use super::trial::{ENDLESS, Record, Subject, Trial};
use super::{Agreement, Verdict};
use crate::eval::MAX_STEPS;
use crate::eval::machine::Event;
use crate::ir::Module;

/// Each array holds the state before the step, then the one after.
pub(super) struct Pair<'a> {
    pub subjects: [&'a Subject<'a>; 2],
    pub records: [&'a Record; 2],
    pub trial: &'a Trial,
    pub terms: &'a Terms,
}

impl<'a> Pair<'a> {
    pub(crate) fn modules(&self) -> [&'a Module; 2] {
        self.subjects.map(|subject| subject.program.module)
    }

    /// `None` if the second state ran out of steps, but not by enough to blame it.
    pub(crate) fn judge(&self) -> Result<Option<Verdict>, String> {
        let [before, after] = self.records.map(|record| &record.outcome);
        if after.out_of_steps && ENDLESS * before.steps > MAX_STEPS {
            return Ok(None);
        }
        let precision = self.terms.precision;
        let found = mismatches(self.records, self.terms);
        let mut suspects: Vec<Mismatch> = found.iter().filter(|it| it.error > precision.tolerance()).cloned().collect();
        if !suspects.is_empty() && self.could_race() {
            return self.judge_serially();
        }
        suspects.retain(|suspect| !self.is_undefined(suspect));
        let culprit = match precision {
            Precision::Exact => suspects.into_iter().next(),
            _ => self.beyond_rounding(suspects)?,
        };
        Ok(Some(match culprit {
            Some(mismatch) => Verdict::Differs(Box::new(self.explain(&mismatch)?)),
            None => Verdict::Same(self.agreement(&found)),
        }))
    }

    /// Whether no shading language says what the result should have been.
    fn is_undefined(&self, mismatch: &Mismatch) -> bool {
        let before = &self.records[0].outcome;
        mismatch.among(&before.undefined)
            || (self.terms.excuses_outside_loads && mismatch.among(&before.loaded_outside))
    }

    /// Sums up a trial whose mismatches all have an explanation.
    fn agreement(&self, mismatches: &[Mismatch]) -> Agreement {
        let inputs = self.trial.launch.len();
        let close = if self.terms.precision == Precision::Exact { 0.0 } else { INVISIBLE };
        let mut agreement = Agreement { inputs, ..Agreement::default() };
        for mismatch in mismatches {
            if mismatch.error <= close {
                agreement.largest_error = agreement.largest_error.max(mismatch.error);
            } else if mismatch.invocation.is_some() {
                agreement.unstable += 1;
            } else {
                // Memory does not say which invocation wrote it.
                agreement.unstable = inputs;
            }
        }
        agreement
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

    pub(crate) fn rerun(&self, subject: &Subject, watcher: &mut dyn FnMut(Event)) -> Result<Record, String> {
        subject.run(self.trial, subject.budget_after(self.records[0]), watcher)
    }
}

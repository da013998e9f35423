//! Tells a miscompile from chaos after an inexact pass, or in an output that was read back.
//!
//! One changed bit can decide a pixel: at an edge, in a fractal, in hash noise. So the earlier state runs again with
//! a little noise in just the instructions that the pass rewrote. If that moves an output as far as the pass did,
//! rounding explains the difference.

use fastrand::Rng;

use super::compare::{Mismatch, Precision, mismatches};
use super::pair::Pair;
use super::rewritten;
use crate::eval::machine::{Event, invocations_of};
use crate::ir::{Module, Scalar};
use crate::ops::Op;

/// How often noise is tried. An edge flips about every other time.
const ROUNDS: u64 = 24;
/// Noise explains a difference of up to this many times its own effect.
const MARGIN: f64 = 16.0;
/// The invocations that are followed value by value when much of a picture is chaotic.
const FOLLOWED: usize = 2;

struct Noise {
    random: Rng,
    /// In units of the last place.
    size: f64,
    /// The invocations in which a rewritten instruction met an infinity or a NaN.
    not_finite: Vec<bool>,
}

impl Noise {
    fn new(round: u64, invocations: usize) -> Self {
        Noise { random: Rng::with_seed(round), size: f64::from(2 << (round % 4)), not_finite: vec![false; invocations] }
    }

    fn disturb(&mut self, module: &Module, event: &mut Event) {
        let op = module.functions[event.place.function][event.place.inst].op;
        let computes = op.is_evaluable() && !op.def().rearranges();
        let Some(scalar) = event.value.ty.scalar().filter(|_| computes) else { return };
        // A sum can cancel, so its error goes by its terms.
        let is_sum = matches!(op, Op::Add | Op::Sub | Op::Mix | Op::Fma | Op::Dot | Op::MatMul | Op::Fragment(_));
        for at in invocations_of(event.mask) {
            let mut largest = 0.0_f64;
            for (slot, held) in event.args.iter().filter_map(|&slot| Some((slot, slot.ty.scalar()?))) {
                for number in (0..slot.scalars).map(|nth| held.decode(event.registers.get(slot, nth, at))) {
                    self.not_finite[event.first + at] |= !number.is_finite();
                    largest = largest.max(number.abs());
                }
            }
            for nth in (0..event.value.scalars).filter(|_| scalar.is_float()) {
                let number = scalar.decode(event.registers.get(event.value, nth, at));
                self.not_finite[event.first + at] |= !number.is_finite();
                let scale = if is_sum { largest.max(number.abs()) } else { number.abs() };
                let noise = (2.0 * self.random.f64() - 1.0) * self.size * epsilon(scalar) * scale;
                let disturbed = if number == 0.0 && self.random.bool() { -number } else { number + noise };
                event.registers.set(event.value, nth, at, scalar.encode(disturbed));
            }
        }
    }
}

fn epsilon(scalar: Scalar) -> f64 {
    match scalar {
        Scalar::F16 => half::f16::EPSILON.into(),
        Scalar::F64 => f64::EPSILON,
        _ => f32::EPSILON.into(),
    }
}

impl Pair<'_> {
    /// The first of these mismatches that rounding does not explain.
    pub(super) fn beyond_rounding(&self, suspects: Vec<Mismatch>) -> Result<Option<Mismatch>, String> {
        if suspects.is_empty() {
            return Ok(None);
        }
        let modules = self.modules();
        let is_read_back = self.terms.precision == Precision::ReadBack;
        let noisy = if is_read_back {
            let places = rewritten::by_round_trip(modules);
            self.subjects[0].watching(&self.trial.scene, &|place| places.contains(&place))?
        } else {
            self.subjects[0].watching(&self.trial.scene, &|place| rewritten::by_pass(modules, place))?
        };
        let mut open = suspects.clone();
        for round in 0..ROUNDS {
            let mut noise = Noise::new(round, self.trial.launch.len());
            let record = self.rerun(&noisy, &mut |mut event| noise.disturb(modules[0], &mut event))?;
            let moved = mismatches([self.records[0], &record], self.terms);
            open.retain(|suspect| {
                let explains =
                    |by: &Mismatch| by.invocation == suspect.invocation && MARGIN * by.error >= suspect.error;
                let assumes_finite = !is_read_back && suspect.among(&noise.not_finite);
                !moved.iter().any(explains) && !assumes_finite
            });
            if open.is_empty() {
                // Values can only be followed where both states have the same instructions.
                return if is_read_back { Ok(None) } else { self.hidden_by_chaos(suspects) };
            }
        }
        Ok(open.into_iter().next())
    }

    /// Noise would explain anything that feeds a hash. There, what counts is the first value that goes wrong.
    fn hidden_by_chaos(&self, suspects: Vec<Mismatch>) -> Result<Option<Mismatch>, String> {
        if 4 * suspects.len() < self.trial.launch.len() {
            return Ok(None);
        }
        for suspect in suspects.into_iter().take(FOLLOWED) {
            if self.diverges_firmly(suspect.invocation)? {
                return Ok(Some(suspect));
            }
        }
        Ok(None)
    }

    fn diverges_firmly(&self, invocation: Option<usize>) -> Result<bool, String> {
        let modules = self.modules();
        let (before, after) = (self.log(0, invocation, &mut |_| {})?, self.log(1, invocation, &mut |_| {})?);
        let Some((old, new)) = before.first_divergence(&after, modules[0], Precision::Inexact) else {
            return Ok(false);
        };
        let error = old.error(new, modules[0], Precision::Inexact);
        for round in 0..ROUNDS {
            let mut noise = Noise::new(round, self.trial.launch.len());
            let noisy = self.log(0, invocation, &mut |event| {
                if rewritten::by_pass(modules, event.place) {
                    noise.disturb(modules[0], event);
                }
            })?;
            let is_moved =
                noisy.twin(old).is_none_or(|twin| MARGIN * old.error(twin, modules[0], Precision::Exact) >= error);
            if is_moved || noise.not_finite[old.invocation] {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

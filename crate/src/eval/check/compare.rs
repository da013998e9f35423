//! Where two runs of one trial disagree, and by how much.

use super::trial::Record;
use crate::eval::machine::Ending;
use crate::ir::{Bits, Scalar};

/// The largest [`error`] that counts as agreement. After an inexact pass it is a quarter of an 8-bit step.
pub(super) fn tolerance(exact: bool) -> f64 {
    if exact { 0.0 } else { 1.0 / 1024.0 }
}

/// Something that a shader gives to its host.
#[derive(Clone, Debug)]
pub(super) enum Output {
    /// Whether it returns, discards or never finishes.
    Ending,
    /// A lane of the result.
    Result(usize),
    /// A lane of a buffer of one of the two records, with its bits in both.
    Memory {
        side: usize,
        buffer: usize,
        lane: usize,
        bits: [Bits; 2],
    },
    Texel(String),
}

/// The worst disagreement of one invocation, or of all that was written to memory.
#[derive(Clone, Debug)]
pub(super) struct Mismatch {
    pub invocation: Option<usize>,
    pub output: Output,
    pub error: f64,
}

impl Mismatch {
    /// Whether it can come from an invocation that is flagged.
    pub fn among(&self, flags: &[bool]) -> bool {
        self.invocation.map_or_else(|| flags.contains(&true), |index| flags[index])
    }
}

/// Zero if two scalars agree; else their distance, absolute below 1 and relative above. All NaNs are one value.
///
/// An inexact pass may assume that values are finite, so it is free to change any that was not.
pub(super) fn error(scalar: Scalar, before: Bits, after: Bits, exact: bool) -> f64 {
    let (a, b) = (scalar.decode(before), scalar.decode(after));
    match () {
        _ if before == after || (a.is_nan() && b.is_nan()) || !(exact || a.is_finite()) => 0.0,
        _ if !scalar.is_float() || !a.is_finite() || !b.is_finite() => 1.0,
        _ => ((a - b).abs() / a.abs().max(b.abs()).max(1.0)).max(if exact { f64::MIN_POSITIVE } else { 0.0 }),
    }
}

pub(super) fn mismatches(records: [&Record; 2], exact: bool) -> Vec<Mismatch> {
    let invocations = 0..records[0].outcome.endings.len().min(records[1].outcome.endings.len());
    let mut found: Vec<Mismatch> = invocations.filter_map(|index| invocation(records, index, exact)).collect();
    let written = memory(records, 0, exact).chain(memory(records, 1, exact)).chain(texels(records, exact));
    found.extend(worst(None, written));
    found
}

/// The first of the largest.
fn worst(invocation: Option<usize>, errors: impl Iterator<Item = (Output, f64)>) -> Option<Mismatch> {
    let errors = errors.filter(|&(_, error)| error > 0.0);
    let (output, error) = errors.reduce(|worst, other| if other.1 > worst.1 { other } else { worst })?;
    Some(Mismatch { invocation, output, error })
}

fn invocation(records: [&Record; 2], index: usize, exact: bool) -> Option<Mismatch> {
    let [before, after] = records.map(|record| &record.outcome);
    if before.endings[index] != after.endings[index] {
        return Some(Mismatch { invocation: Some(index), output: Output::Ending, error: 1.0 });
    }
    let scalars = &records[0].scalars;
    if scalars != &records[1].scalars {
        return Some(Mismatch { invocation: Some(index), output: Output::Result(0), error: 1.0 });
    }
    let lanes = scalars.iter().enumerate().filter(|_| before.endings[index] == Ending::Returned);
    let errors = lanes.map(|(lane, &scalar)| {
        let at = index * scalars.len() + lane;
        (Output::Result(lane), error(scalar, before.results[at], after.results[at], exact))
    });
    worst(Some(index), errors)
}

/// The errors in the lanes that one side changed. A buffer that the other side does not name is as it started.
fn memory(records: [&Record; 2], side: usize, exact: bool) -> impl Iterator<Item = (Output, f64)> {
    let (own, other) = (records[side], records[1 - side]);
    own.buffers.iter().enumerate().flat_map(move |(buffer, written)| {
        let lanes = written.allocation.lanes.clone();
        let twin = other.buffers.iter().find(|twin| twin.name == written.name);
        let twin = twin.map_or(&[][..], |twin| &other.outcome.memory[1][twin.allocation.lanes.clone()]);
        own.changed.range(lanes.clone()).map(move |(&at, &scalar)| {
            let lane = at - lanes.start;
            let mut bits = [own.outcome.memory[1][at], twin.get(lane).copied().unwrap_or(own.outcome.memory[0][at])];
            bits.rotate_left(side);
            (Output::Memory { side, buffer, lane, bits }, error(scalar, bits[0], bits[1], exact))
        })
    })
}

fn texels([before, after]: [&Record; 2], exact: bool) -> impl Iterator<Item = (Output, f64)> {
    before.texels.keys().chain(after.texels.keys()).filter_map(move |path| {
        let error = match (before.texels.get(path), after.texels.get(path)) {
            (Some((ty, a)), Some((_, b))) => {
                let scalar = ty.scalar().unwrap_or(Scalar::U32);
                (0..4).map(|lane| error(scalar, a[lane], b[lane], exact)).fold(0.0, f64::max)
            }
            _ => 1.0,
        };
        (error > 0.0).then(|| (Output::Texel(path.clone()), error))
    })
}

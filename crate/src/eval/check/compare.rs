//! Where two runs of one trial disagree, and by how much.

use super::trial::Record;
use crate::eval::machine::Ending;
use crate::eval::scene::{Component, Connection};
use crate::eval::wiring::Cell;
use crate::ir::{Bits, Builtin, Scalar};
use crate::options::DepthRange;

/// The largest [`error`] that a viewer would not see: a quarter of an 8-bit step.
pub(super) const INVISIBLE: f64 = 1.0 / 1024.0;

/// A few units in the last place of an `f32`.
const LAST_BITS: f64 = 8.0 * f32::EPSILON as f64;

/// How closely two states have to agree.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Precision {
    /// Bit for bit.
    Exact,
    /// An output that was read back: its reader may fold constants and spell an op with others.
    ReadBack,
    /// After a pass that may round otherwise and assume that values are finite.
    Inexact,
}

impl Precision {
    /// The largest [`error`] that needs no explanation.
    pub(super) fn tolerance(self) -> f64 {
        match self {
            Precision::Exact => 0.0,
            Precision::ReadBack => LAST_BITS,
            Precision::Inexact => INVISIBLE,
        }
    }
}

/// What one step is allowed to change.
#[derive(Clone, Debug)]
pub(super) struct Terms {
    pub precision: Precision,
    pub dropped_outputs: Vec<Builtin>,
    /// Whether an invocation that loads from outside a texture may give another result.
    pub excuses_outside_loads: bool,
}

impl Terms {
    pub(super) fn new(precision: Precision) -> Self {
        Terms { precision, dropped_outputs: Vec::new(), excuses_outside_loads: false }
    }
}

/// Something that a shader gives to its host.
#[derive(Clone, Debug)]
pub(super) enum Output {
    /// Whether it returns, discards or never finishes.
    Ending,
    /// A scalar of the result on each side that has it.
    Result([Option<usize>; 2]),
    /// A scalar of a buffer, with its bits on each side.
    Memory {
        cell: Cell,
        scalar: Scalar,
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
    pub(super) fn among(&self, flags: &[bool]) -> bool {
        self.invocation.map_or_else(|| flags.contains(&true), |index| flags[index])
    }
}

/// Zero if two scalars agree; else their distance, absolute below 1 and relative above. All NaNs are one value.
pub(super) fn error(scalar: Scalar, before: Bits, after: Bits, precision: Precision) -> f64 {
    if before == after {
        return 0.0;
    }
    let (a, b) = (scalar.decode(before), scalar.decode(after));
    // An inexact pass may assume that values are finite, so it is free to change any that was not.
    if (a.is_nan() && b.is_nan()) || (precision == Precision::Inexact && !a.is_finite()) {
        return 0.0;
    }
    if !scalar.is_float() || !a.is_finite() || !b.is_finite() {
        return 1.0;
    }
    let distance = (a - b).abs() / a.abs().max(b.abs()).max(1.0);
    if precision == Precision::Exact { distance.max(f64::MIN_POSITIVE) } else { distance }
}

pub(super) fn mismatches(records: [&Record; 2], terms: &Terms) -> Vec<Mismatch> {
    let scalars = compared_scalars(records, terms);
    let invocations = 0..records[0].outcome.endings.len().min(records[1].outcome.endings.len());
    let mut found: Vec<Mismatch> =
        invocations.filter_map(|index| invocation(records, index, &scalars, terms.precision)).collect();
    let written = memory(records, terms.precision).chain(texels(records, terms.precision));
    found.extend(worst(None, written));
    found
}

/// The first of the largest.
fn worst(invocation: Option<usize>, errors: impl Iterator<Item = (Output, f64)>) -> Option<Mismatch> {
    let errors = errors.filter(|&(_, error)| error > 0.0);
    let (output, error) = errors.reduce(|worst, other| if other.1 > worst.1 { other } else { worst })?;
    Some(Mismatch { invocation, output, error })
}

/// The scalars of the two results that have to agree. One that only one side has is a difference in itself.
fn compared_scalars([before, after]: [&Record; 2], terms: &Terms) -> Vec<[Option<usize>; 2]> {
    let mut scalars = Vec::new();
    for (nth, &(component, _)) in before.result.iter().enumerate() {
        let is_dropped = matches!(component.connection, Connection::Builtin(it) if terms.dropped_outputs.contains(&it));
        if !is_dropped {
            scalars.push([Some(nth), after.position_of(component)]);
        }
    }
    // A new varying or colour component is harmless, but these change what is drawn.
    for (nth, &(component, _)) in after.result.iter().enumerate() {
        let acts = matches!(
            component.connection,
            Connection::Builtin(Builtin::FragDepth | Builtin::SampleMask | Builtin::ClipDistances)
        );
        if acts && before.position_of(component).is_none() {
            scalars.push([None, Some(nth)]);
        }
    }
    scalars
}

fn invocation(
    records: [&Record; 2],
    index: usize,
    scalars: &[[Option<usize>; 2]],
    precision: Precision,
) -> Option<Mismatch> {
    let [before, after] = records.map(|record| record.outcome.endings[index]);
    if before != after {
        return Some(Mismatch { invocation: Some(index), output: Output::Ending, error: 1.0 });
    }
    if before != Ending::Returned {
        return None;
    }
    let errors = scalars.iter().map(|&pair| match pair {
        [Some(old), Some(new)] => (Output::Result(pair), result_error(records, index, [old, new], precision)),
        _ => (Output::Result(pair), 1.0),
    });
    worst(Some(index), errors)
}

fn result_error([before, after]: [&Record; 2], index: usize, [old, new]: [usize; 2], precision: Precision) -> f64 {
    let (component, scalar) = before.result[old];
    if scalar != after.result[new].1 {
        return 1.0;
    }
    let (results, actual) = (before.result_of(index), after.result_of(index)[new]);
    let y = Component { connection: Connection::Builtin(Builtin::Position), index: 1 };
    if component == y && before.first_row != after.first_row {
        return error(scalar, scalar.encode(-scalar.decode(results[old])), actual, precision);
    }
    let depth = Component { connection: Connection::Builtin(Builtin::Position), index: 2 };
    if component != depth || before.depth_range == after.depth_range {
        return error(scalar, results[old], actual, precision);
    }
    // A depth is its place between the near and the far plane.
    let (z, w) = (scalar.decode(results[old]), scalar.decode(results[old + 1]));
    let expected = match after.depth_range {
        DepthRange::ZeroToOne => (z + w) / 2.0,
        DepthRange::MinusOneToOne => 2.0 * z - w,
    };
    let is_rounded = (expected - scalar.decode(actual)).abs() <= LAST_BITS * z.abs().max(w.abs());
    if is_rounded { 0.0 } else { error(scalar, scalar.encode(expected), actual, precision) }
}

/// The errors in what either side changed. What the other side left alone is as it started.
fn memory([before, after]: [&Record; 2], precision: Precision) -> impl Iterator<Item = (Output, f64)> {
    let by_before = before.changed.iter().map(|(cell, change)| {
        let other = after.changed.get(cell).map_or(change.first, |other| other.last);
        (*cell, change.scalar, [change.last, other])
    });
    let by_after_only = after.changed.iter().filter(|(cell, _)| !before.changed.contains_key(cell));
    let by_after_only = by_after_only.map(|(cell, change)| (*cell, change.scalar, [change.first, change.last]));
    by_before.chain(by_after_only).map(move |(cell, scalar, bits)| {
        (Output::Memory { cell, scalar, bits }, error(scalar, bits[0], bits[1], precision))
    })
}

fn texels([before, after]: [&Record; 2], precision: Precision) -> impl Iterator<Item = (Output, f64)> {
    before.texels.keys().chain(after.texels.keys()).filter_map(move |path| {
        let error = match (before.texels.get(path), after.texels.get(path)) {
            (Some((ty, a)), Some((_, b))) => {
                let scalar = ty.scalar().unwrap_or(Scalar::U32);
                (0..4).map(|nth| error(scalar, a[nth], b[nth], precision)).fold(0.0, f64::max)
            }
            _ => 1.0,
        };
        (error > 0.0).then(|| (Output::Texel(path.clone()), error))
    })
}

//! The value of one instruction at every pixel.

mod runs;

use serde::Serialize;

use self::runs::Runs;
pub use self::runs::{ProbeRun, Turn};
use super::MAX_PIXELS;
use super::assign::scalar_at;
use super::machine::invocations_of;
use super::program::shown_value;
use super::run::{Inputs, Job, choose_entry};
use crate::diagnostic::Diagnostic;
use crate::ir::{Module, Place, Type};
use crate::source::Span;

/// The most scalars of a value that a probe keeps: a whole matrix.
const MAX_LANES: usize = 16;

/// An instruction's result, or else the value that it stores, returns or branches on.
///
/// For a vertex or compute shader there is one row, with the invocations in the order of [`run`](super::run)'s table.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "js", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Probe {
    /// In pixels.
    pub width: u32,
    /// In pixels.
    pub height: u32,
    /// The value's type, as WGSL spells it.
    pub ty: String,
    /// The scalars kept for each pixel.
    pub lanes: usize,
    /// Top row first. Zero where it did not run.
    pub values: Vec<f64>,
    /// How often it ran at each pixel, in all calls and trips.
    pub visits: Vec<u32>,
    /// Whether each pixel has a value: whether it reached the run that was asked for, or any if none was.
    pub reached: Vec<bool>,
    /// Every call and trip in which some pixel reached it, in the order of the code.
    pub runs: Vec<ProbeRun>,
    /// The least and the greatest finite value, if there is any.
    pub min: Option<f64>,
    /// The greatest of the same.
    pub max: Option<f64>,
    /// How many pixels hold a NaN.
    pub nan_count: u32,
    /// How many pixels hold an infinity.
    pub infinite_count: u32,
    /// The most steps that 64 invocations took, which [`Inputs::max_steps`] limits.
    pub steps: u32,
}

/// Runs a module and records one instruction. `line_of` gives the line of source at which a span starts.
pub(crate) fn probe(
    module: &Module,
    place: Place,
    inputs: &Inputs,
    line_of: &dyn Fn(Span) -> Option<usize>,
) -> Result<Probe, Diagnostic> {
    let function = module.functions.get(place.function).filter(|function| function.contains(place.inst));
    let function = function.ok_or_else(|| Diagnostic::error(Span::NONE, "there is no such instruction to probe"))?;
    let mut marked = module.clone();
    let mut runs = Runs::new(&mut marked, place);
    let entry = choose_entry(module, inputs.entry.as_deref(), Some(place))?;
    let job = Job::for_entry(&marked, inputs, entry, &|other| runs.is_watched(other))?;
    let [width, height] = job.extent();
    let count = (width * height) as usize;
    let ty = shown_value(module, function, place.inst).map_or(Type::Void, |value| {
        let ty = module.type_of(function, value);
        ty.pointee().unwrap_or(ty)
    });
    let lanes = module.types.lanes(ty).min(MAX_LANES).min(4 * MAX_PIXELS / count);
    let scalars: Vec<_> = (0..lanes).map(|lane| scalar_at(module, ty, lane)).collect();
    let (mut values, mut visits, mut reached) = (vec![0.0; count * lanes], vec![0; count], vec![false; count]);
    let outcome = job.run(&mut |event| {
        let pixels = || invocations_of(event.mask).filter_map(|at| Some((at, job.position(event.first + at)?)));
        if event.place == place && pixels().next().is_some() {
            let run = runs.current(event.first);
            for (at, pixel) in pixels() {
                // Only the runs past the limit come twice, and of those the one to see is one that went wrong.
                let kept = &mut values[pixel * lanes..][..lanes];
                let is_shown =
                    inputs.visit.is_none_or(|visit| visit == run.visit && kept.iter().all(|x| f64::is_finite(*x)));
                for (lane, scalar) in scalars.iter().enumerate() {
                    let value = scalar.decode(event.registers.get(event.value, lane, at));
                    run.has_nan |= value.is_nan();
                    run.has_infinity |= value.is_infinite();
                    if is_shown {
                        kept[lane] = value;
                    }
                }
                reached[pixel] |= is_shown;
                visits[pixel] += 1;
            }
        }
        runs.note(event.first, event.place);
    })?;
    let shown = || values.chunks(lanes.max(1)).zip(&reached).filter(|&(_, &reached)| reached).map(|(pixel, _)| pixel);
    let finite = || shown().flatten().copied().filter(|value| value.is_finite());
    let count_of = |test: fn(f64) -> bool| shown().filter(|pixel| pixel.iter().copied().any(test)).count() as u32;
    let (min, max) = (finite().reduce(f64::min), finite().reduce(f64::max));
    let (nan_count, infinite_count) = (count_of(f64::is_nan), count_of(f64::is_infinite));
    let (ty, runs) = (module.type_name(ty), runs.finish(module, line_of));
    let steps = outcome.steps as u32;
    Ok(Probe { width, height, ty, lanes, values, visits, reached, runs, min, max, nan_count, infinite_count, steps })
}

//! The instructions of a state whose rounding the next state may have changed.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::ir::{Bits, Function, InstId, Module, Place, Value};
use crate::ops::Op;

/// Whether a pass removed an instruction, or changed its op or a constant in it.
pub(super) fn by_pass([before, after]: [&Module; 2], place: Place) -> bool {
    let old = &before.functions[place.function][place.inst];
    let function = after.functions.get(place.function).filter(|function| function.contains(place.inst));
    function.map(|function| &function[place.inst]).is_none_or(|new| {
        let differs = |(old, new): (&Value, &Value)| old != new && old.inst().is_none();
        old.op != new.op || old.args.iter().zip(&new.args).any(differs)
    })
}

/// An output that was read back shares no ids with its source, so this goes by what is missing from it: the
/// instructions that a reader can fold, those whose op has become rarer, and those with a constant that is gone.
pub(super) fn by_round_trip([written, read]: [&Module; 2]) -> FxHashSet<Place> {
    let (old_counts, new_counts) = (op_counts(written), op_counts(read));
    let kept_numbers: FxHashSet<Bits> =
        read.constants.iter().flat_map(|(_, constant)| constant.lanes.iter().copied()).collect();
    let is_lost = |&arg: &Value| {
        let floats = written.as_constant(arg).filter(|it| it.ty.scalar().is_some_and(|scalar| scalar.is_float()));
        floats.is_some_and(|constant| constant.lanes.iter().any(|bits| !kept_numbers.contains(bits)))
    };
    let mut places = FxHashSet::default();
    for (id, function) in written.functions.iter() {
        let foldable = foldable(written, function);
        for inst in function.walk() {
            let name = op_name(written, function[inst].op);
            let is_rarer = new_counts.get(&name) < old_counts.get(&name);
            if foldable.contains(&inst) || is_rarer || function[inst].args.iter().any(is_lost) {
                places.insert(Place { function: id, inst });
            }
        }
    }
    places
}

fn op_name(module: &Module, op: Op) -> String {
    op.name(module).to_string()
}

/// How often each pure op is applied to something that is not constant.
fn op_counts(module: &Module) -> FxHashMap<String, usize> {
    let mut counts = FxHashMap::default();
    for (_, function) in module.functions.iter() {
        let foldable = foldable(module, function);
        for id in function.walk().filter(|id| function[*id].op.is_evaluable() && !foldable.contains(id)) {
            *counts.entry(op_name(module, function[id].op)).or_default() += 1;
        }
    }
    counts
}

/// The instructions that depend only on constants.
fn foldable(module: &Module, function: &Function) -> FxHashSet<InstId> {
    let mut found = FxHashSet::default();
    for id in function.walk() {
        let is_known =
            |&arg: &Value| module.as_constant(arg).is_some() || arg.inst().is_some_and(|it| found.contains(&it));
        if function[id].op.is_evaluable() && function[id].args.iter().all(is_known) {
            found.insert(id);
        }
    }
    found
}

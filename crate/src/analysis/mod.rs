//! Facts about a module that passes, readers and writers all need, each worked out in one place.
//!
//! Nothing here changes the IR. A pass gets these through its `Context`, which keeps them until the code changes.

pub(crate) mod alias;
pub(crate) mod effects;
pub(crate) mod hashes;
pub(crate) mod ranges;
pub(crate) mod uniformity;

use crate::ir::{Module, Value};

/// The numbers in a constant scalar, vector or matrix; none for any other value.
pub(crate) fn numbers(module: &Module, value: Value) -> impl Iterator<Item = f64> {
    let known = module.as_constant(value).and_then(|constant| Some((constant.ty.scalar()?, &constant.lanes)));
    known.into_iter().flat_map(|(scalar, all)| all.iter().map(move |&bits| scalar.decode(bits)))
}

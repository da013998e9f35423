//! The tensor importer: loaders that turn ops on whole tensors into arithmetic on the items of one pixel.
//!
//! A registry gives these loaders their names in a graph format.

mod datum;
pub(crate) mod dense;
mod network;
pub(crate) mod rearrange;
pub(crate) mod reduce;
mod rolled;
mod shape;
pub(crate) mod sources;

pub(crate) use datum::{Arguments, Datum, FromDatum};
pub(crate) use network::{Network, VECTOR};
pub(crate) use shape::{Axis, Item, Shape, Tensor};

/// Fails with a cause, which the reader puts at the invocation.
pub(crate) type Loaded<T> = Result<T, String>;

pub(crate) type Loader = fn(&mut Network, &Arguments) -> Loaded<Datum>;

/// A signature such as `softmax(x, axes = [1])`, a line of help, and a loader.
pub(crate) type Declaration = (&'static str, &'static str, Loader);

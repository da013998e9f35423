//! Queries and edits that several passes use.

pub(crate) mod cost;
pub(crate) mod exits;
pub(crate) mod folding;
pub(crate) mod lanes;
pub(crate) mod merges;
pub(crate) mod regions;
pub(crate) mod remarks;

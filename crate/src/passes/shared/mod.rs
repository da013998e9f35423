//! Queries and edits that several passes use.

pub mod cost;
pub mod exits;
pub mod folding;
pub mod lanes;
pub mod merges;
pub mod regions;
pub mod remarks;

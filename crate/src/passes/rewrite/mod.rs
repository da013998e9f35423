//! Algebra: the table of rules, a user's own rules, and the rewrites that take any number of operands.
//!
//! Each of them first makes a `draft` of the new code. The `editor` weighs that against the code that would die.

mod condition;
mod draft;
mod editor;
mod matching;
mod novelty;
mod reassociate;
mod rule;
mod sparse_lanes;
mod table;
mod twins;
mod user_rules;

pub(crate) use reassociate::Reassociate;
pub(crate) use sparse_lanes::SparseLanes;
pub(crate) use table::Rewrite;
pub(crate) use user_rules::UserRules;

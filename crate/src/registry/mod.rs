//! Names for ops, and ops for names.

pub mod syntax;

//! A shader compiler that you can see through.

pub mod diagnostic;
pub mod ir;
pub mod ops;
pub mod options;
pub mod registry;
pub mod source;

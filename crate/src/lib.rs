//! A shader compiler that you can see through.

pub mod diagnostic;
pub mod options;
pub mod source;

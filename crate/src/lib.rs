//! A shader compiler that you can see through.
//!
//! A [`Compiler`] reads GLSL, Shadertoy, WGSL, SPIR-V, NNEF or ONNX and runs passes over it. The [`Compilation`] that it
//! gives has the outputs and, with [`Options::trace`], the IR after every pass.
//!
//! [`ir`], [`ops`], [`transform`] and [`registry`] are for programs that bring passes or ops of their own.

#![deny(missing_docs, unreachable_pub)]

mod analysis;
mod back;
mod checking;
#[cfg(feature = "command")]
#[doc(hidden)]
pub mod cli;
mod compilation;
mod compiler;
mod diagnostic;
pub mod eval;
mod front;
mod input;
pub mod ir;
#[cfg(feature = "js")]
#[doc(hidden)]
pub mod js;
pub mod ops;
mod options;
mod passes;
pub mod project;
pub mod registry;
mod report;
mod source;
mod tensor;
mod text;
pub mod transform;
#[doc(hidden)]
pub mod view;

pub use checking::Verdicts;
pub use compilation::{Compilation, Output};
pub use compiler::Compiler;
pub use diagnostic::{Code, Diagnostic, Severity};
pub use front::detect_language;
pub use input::Input;
pub use options::{Channel, DepthRange, Dialect, Format, Language, Options, Origin, Role, Stage};
pub use report::Error;
pub use source::{SourceFile, Sources, Span};

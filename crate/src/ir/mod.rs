//! The intermediate representation: structured SSA.
//!
//! A [`Module`] holds globals and functions. A [`Function`] is a tree of regions; a region is a list of instructions
//! that ends in a terminator. Every local value is an instruction, parameters and the results of control flow
//! included, and an instruction keeps its [`InstId`] for life.
//!
//! | Instruction | Regions | Left by |
//! |---|---|---|
//! | `if(condition)` | then, else | `yield(results…)`, directly in the region |
//! | `switch(selector)` | one per group of cases, no fall-through | `break(results…)` |
//! | `loop(initial…)` | body, continuing | `break(results…)` |
//!
//! `break` leaves the innermost loop or switch, as in WGSL. A loop's body takes the loop-carried values as
//! parameters and goes on with `continue(values…)` to the parameters of the continuing region. That region ends in
//! `yield(next…)` or `break_if(condition, next…, results…)`, and has no other way out.
//!
//! A value is in scope from its definition to the end of its region. The parameters of a loop's body are also in
//! scope in its continuing region. Pointers, textures and samplers never flow through control flow.
//!
//! Semantics are WGSL's at run time. [`verify`] checks all of the above.

mod arena;
mod build;
mod constant;
mod fragment;
mod function;
mod host;
mod initializer;
mod interface;
mod interners;
mod layout;
mod module;
mod notation;
mod notice;
pub(crate) mod numbers;
mod qualifiers;
mod stages;
mod types;
mod verify;

pub use arena::{Id, Items};
pub(crate) use arena::{Interner, Table};
pub use build::{Build, Builder};
pub(crate) use constant::Constant;
pub use constant::{Bits, Const};
pub use fragment::{Fragment, FragmentId};
pub(crate) use fragment::{FragmentOperand, FragmentParam, FragmentStep};
pub use function::{Case, Function, FunctionId, Inst, InstId, Operands, Place, Position, Region, RegionId, Value};
pub(crate) use host::{Accesses, Feature, HostControls, SampledPair, StaticUse};
pub use host::{Control, ControlKind};
pub(crate) use initializer::Initializer;
pub(crate) use interface::{Binding, DiagnosticFilter, Interpolation, Io, Location, ProvokingVertex, Sampling};
pub use interface::{Builtin, EntryPoint, Layout, Resource};
pub use interners::Interners;
pub(crate) use layout::Layouter;
pub use module::{Global, GlobalId, GlobalKind, Item, Module, Symbol};
pub(crate) use module::{GlslSettings, Leniency, Settings};
pub(crate) use notation::{Magnitude, Notation};
pub(crate) use qualifiers::{Precision, Qualifiers};
pub(crate) use stages::verify_stages;
pub(crate) use types::{Access, Dimension, Member, TexelFormat, TextureKind};
pub use types::{ArrayId, ArrayType, Length, Pointee, Scalar, Space, StructId, StructType, Texture, Type, Types};
pub use verify::verify;
pub(crate) use verify::verify_function;

/// The deepest that regions nest. Every walk over the IR may recurse this far, also on the small wasm stack.
pub(crate) const MAX_NESTING: usize = 256;

/// The most scalars in a value, or in a variable outside a buffer.
pub(crate) const MAX_LANES: usize = 1 << 20;

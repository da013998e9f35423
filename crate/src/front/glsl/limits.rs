//! How much GLSL is too much. Each limit is far above what real shaders use.

/// Statements, expressions and structs inside one another.
pub(crate) const MAX_NESTING: usize = 160;
pub(crate) const MAX_MACRO_DEPTH: usize = 128;
pub(crate) const MAX_INCLUDE_DEPTH: usize = 32;
/// Tokens that macros and includes produce, in all.
pub(crate) const MAX_EXPANDED_TOKENS: usize = 2_000_000;
/// Characters in a token that `##` makes.
pub(crate) const MAX_PASTED_LENGTH: usize = 1024;
/// Parameters of a function or a macro.
pub(crate) const MAX_PARAMETERS: usize = 255;
/// Overloads of one function.
pub(crate) const MAX_OVERLOADS: usize = 256;
/// Errors reported in one run.
pub(crate) const MAX_ERRORS: usize = 25;
/// Arrays and structs inside one another.
pub(crate) const MAX_TYPE_DEPTH: usize = 16;
/// Members of a struct or a block.
pub(crate) const MAX_MEMBERS: usize = 1023;
/// Separate variables that one array or struct of samplers, blocks or varyings is split into.
pub(crate) const MAX_PIECES: usize = 256;
/// Locations of a stage's inputs or of its outputs.
pub(crate) const MAX_LOCATIONS: u32 = 256;
/// Instructions that one shader lowers to.
pub(crate) const MAX_INSTRUCTIONS: usize = 2_000_000;

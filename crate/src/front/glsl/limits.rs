//! How much GLSL is too much. Each limit is far above what real shaders use.

/// Statements, expressions and structs inside one another.
pub const MAX_NESTING: usize = 160;
pub const MAX_MACRO_DEPTH: usize = 128;
pub const MAX_INCLUDE_DEPTH: usize = 32;
/// Tokens that macros and includes produce, in all.
pub const MAX_EXPANDED_TOKENS: usize = 2_000_000;
/// Characters in a token that `##` makes.
pub const MAX_PASTED_LENGTH: usize = 1024;
/// Parameters of a function or a macro.
pub const MAX_PARAMETERS: usize = 255;
/// Overloads of one function.
pub const MAX_OVERLOADS: usize = 256;
/// Errors reported in one run.
pub const MAX_ERRORS: usize = 25;
/// Arrays and structs inside one another.
pub const MAX_TYPE_DEPTH: usize = 16;
/// Members of a struct or a block.
pub const MAX_MEMBERS: usize = 1023;
/// Separate variables that one array or struct of samplers, blocks or varyings is split into.
pub const MAX_PIECES: usize = 256;
/// Locations of a stage's inputs or of its outputs.
pub const MAX_LOCATIONS: u32 = 256;
/// Instructions that one shader lowers to.
pub const MAX_INSTRUCTIONS: usize = 2_000_000;

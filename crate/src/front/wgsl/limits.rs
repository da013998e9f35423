//! How much WGSL is too much.

/// Brackets, members and unary operators inside one another.
pub(super) const MAX_BRACKETS: usize = 128;
/// Blocks around a statement, a `for`, a `while` or an `else if` counting one more. WGSL itself sets it.
pub(super) const MAX_BLOCKS: usize = 127;
pub(super) const MAX_PARAMETERS: usize = 255;
pub(super) const MAX_MEMBERS: usize = 16383;
/// Arrays and structs inside one another.
pub(super) const MAX_TYPE_DEPTH: usize = 64;
/// Scalars in all of a module's constants together.
pub(super) const MAX_CONSTANT_SCALARS: usize = 1 << 24;
/// Files that imports bring in.
pub(super) const MAX_MODULES: usize = 2048;
/// Errors reported in one run.
pub(super) const MAX_ERRORS: usize = 25;

//! What a pass says about the interface that it changed, so that the check can feed both states alike.

use super::Context;
use crate::ir::{Builtin, FunctionId, GlobalId};

/// A change to a shader's inputs or outputs that the two modules do not show by themselves.
///
/// Most changes need no word. A buffer is its bytes, whatever its type, space or binding becomes. A stage input or
/// output is its location and component, whatever holds it. A pixel is its place on the screen and a depth its place
/// between the planes, whatever [`Settings`](crate::ir::Settings) they are counted by.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum InterfaceChange {
    /// A loose uniform is now a member of a block, with the same type.
    Gathered {
        /// The uniform, before the pass.
        uniform: GlobalId,
        /// The block, after the pass.
        block: GlobalId,
        /// The member's position in the block.
        member: usize,
    },
    /// One element of an array of textures is now a resource of its own.
    Split {
        /// The array, before the pass.
        array: GlobalId,
        /// The element's position, counting through nested arrays.
        element: usize,
        /// The resource, after the pass.
        resource: GlobalId,
    },
    /// The shader now needs the width and height of the render target in a uniform, new or not.
    TargetSize {
        /// The uniform, or its block.
        uniform: GlobalId,
        /// Its position in the block, if it is in one.
        member: Option<usize>,
    },
    /// The target lacks this input, and the shader now takes this number for each of its components.
    FixedInput(Builtin, f64),
    /// The target has no overrides, and this one now has its default for good.
    FixedOverride(GlobalId),
    /// The target lacks this output.
    DroppedOutput(Builtin),
    /// This entry point is left out on purpose.
    RemovedEntryPoint(FunctionId),
}

impl Context<'_> {
    /// Tells the check how the pass changed the shader's inputs or outputs.
    pub fn declare(&mut self, change: InterfaceChange) {
        self.log.interface.push(change);
    }
}

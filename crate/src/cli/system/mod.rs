//! Files and streams: the operating system's, or under `npx` those that Node.js lends to the wasm.

#[cfg(not(all(feature = "js", target_arch = "wasm32")))]
mod native;
#[cfg(all(feature = "js", target_arch = "wasm32"))]
mod node;

#[cfg(not(all(feature = "js", target_arch = "wasm32")))]
pub(super) use native::*;
#[cfg(all(feature = "js", target_arch = "wasm32"))]
pub(super) use node::*;

//! The passes that give a module the shape that a target can spell, and the order in which each target runs them.
//!
//! Each is valid anywhere in any list, and changes nothing the second time, but that GLSL's guards and clamps are
//! harmlessly added again. So an output can be made from any step of a trace, also from one in the middle of a
//! target's passes.

mod buffers;
mod choose_spaces;
mod defer_discards;
mod demote_discards;
mod drop_1d_levels;
mod drop_early_tests;
mod drop_qualifiers;
mod fences_to_barriers;
mod fit_host;
mod fix_overrides;
mod flip_y;
mod fold_texel_offsets;
mod gather_uniforms;
pub(crate) mod glsl;
mod guard_loads;
mod initializers;
mod keep_nan_tests;
mod narrow_access;
mod number_resources;
mod outline_discards;
mod outline_fragments;
mod provoking_vertex;
mod remap_depth;
mod retype;
mod schedule;
mod shared;
mod specialize_pointers;
mod split_handle_arrays;
mod stage_io;
mod unify_barriers;
mod verify;
mod widen_colors;

pub(super) use self::buffers::LayOutBuffers;
pub(super) use self::choose_spaces::ChooseSpaces;
pub(crate) use self::choose_spaces::is_packed_tightly;
pub(super) use self::defer_discards::DeferDiscards;
pub(super) use self::demote_discards::DemoteDiscards;
pub(super) use self::drop_1d_levels::Drop1dLevels;
pub(super) use self::drop_early_tests::DropEarlyTests;
pub(super) use self::drop_qualifiers::DropQualifiers;
pub(super) use self::fences_to_barriers::FencesToBarriers;
pub(super) use self::fit_host::FitHost;
pub(super) use self::fix_overrides::FixOverrides;
pub(super) use self::flip_y::FlipY;
pub(super) use self::fold_texel_offsets::FoldTexelOffsets;
pub(super) use self::gather_uniforms::GatherUniforms;
pub(crate) use self::gather_uniforms::LOOSE_STRUCT;
pub(super) use self::guard_loads::GuardLoads;
pub(super) use self::keep_nan_tests::KeepNanTests;
pub(super) use self::narrow_access::NarrowAccess;
pub(super) use self::number_resources::NumberResources;
pub(super) use self::outline_discards::OutlineDiscards;
pub(super) use self::outline_fragments::OutlineFragments;
pub(super) use self::provoking_vertex::ChangeProvokingVertex;
pub(super) use self::remap_depth::RemapDepth;
pub(crate) use self::schedule::prepare_for;
pub(super) use self::specialize_pointers::{Passable, SpecializePointers};
pub(super) use self::split_handle_arrays::SplitHandleArrays;
pub(super) use self::stage_io::FlattenStageIo;
pub(super) use self::unify_barriers::UnifyBarriers;
pub(crate) use self::verify::verify_for;
pub(super) use self::widen_colors::WidenColors;

/// The API whose rules a pass follows, where they differ.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Api {
    WebGpu,
    /// Vulkan, Direct3D or Metal, through naga. They have push constants and doubles.
    Native,
}

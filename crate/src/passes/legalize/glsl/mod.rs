//! The passes that make a module legal GLSL, and the facts about it that they share with the printer.

mod access_blocks_by_member;
mod choose_version;
mod clamp_texture_loads;
mod hoist_initializers;
mod keep_one_entry;
pub(crate) mod layout;
mod linkage;
mod polyfill;
pub(crate) mod ports;
mod result_variable;
mod stage_variables;
pub(crate) mod target;
mod verify;
mod widen_precision;

pub(crate) use self::access_blocks_by_member::AccessBlocksByMember;
pub(crate) use self::choose_version::{CHANGE_PROVOKING_VERTEX, ChooseVersion, FLIP_Y, REMAP_DEPTH};
pub(crate) use self::clamp_texture_loads::ClampTextureLoads;
pub(crate) use self::hoist_initializers::HoistInitializers;
pub(crate) use self::keep_one_entry::KeepOneEntry;
pub(crate) use self::linkage::record_linkage;
pub(crate) use self::polyfill::Polyfills;
pub(crate) use self::stage_variables::StageVariables;
pub(super) use self::verify::verify;
pub(crate) use self::widen_precision::WidenPrecision;

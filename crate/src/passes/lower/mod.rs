//! The passes that finish what the GLSL reader has built. They run before any preset, whatever the target.

mod drop_unused_common;
mod merge_entry_point;
mod share_functions;

pub(super) use drop_unused_common::DropUnusedCommon;
pub(super) use merge_entry_point::MergeEntryPoint;
pub(super) use share_functions::ShareFunctions;

use crate::ir::Module;

/// Every pass of this kind, in the order in which they run.
pub(crate) const NAMES: [&str; 3] = ["drop-unused-common", "merge-entry-point", "share-functions"];

/// Those that a module from the GLSL reader has work for. A lone Shadertoy shader needs none.
pub(crate) fn needed_by(module: &Module) -> Vec<&'static str> {
    let [drop_common, merge, share] = NAMES;
    let mut names = Vec::new();
    if !module.settings.common.is_none() {
        names.push(drop_common);
    }
    if merge_entry_point::applies_to(module) {
        names.push(merge);
    }
    if module.entry_points().count() > 1 {
        names.push(share);
    }
    names
}

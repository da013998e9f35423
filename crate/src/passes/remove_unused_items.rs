//! Removes the functions, constants and variables that no entry point reaches.

use rustc_hash::FxHashSet;

use crate::ir::{Build, GlobalKind, Item, Module};
use crate::transform::{Context, Pass, Scope};

pub(crate) struct RemoveUnusedItems;

impl Pass for RemoveUnusedItems {
    fn name(&self) -> &'static str {
        "remove-unused-items"
    }

    fn help(&self) -> &'static str {
        "Removes functions, constants and variables that no entry point uses; bindings and overrides stay"
    }

    fn scope(&self) -> Scope {
        Scope::Module
    }

    fn transform_module(&mut self, cx: &mut Context) {
        // Without an entry point the module is a library, and all of it is for others to use.
        if !cx.module().is_library() {
            keep_only(cx, |kind| matches!(kind, GlobalKind::Resource(_) | GlobalKind::Override { .. }));
        }
    }
}

/// Removes all but the entry points, the globals of the kinds that `stays` picks, and what those use.
pub(crate) fn keep_only(cx: &mut Context, stays: impl Fn(&GlobalKind) -> bool) {
    let module: &Module = cx.module();
    let interface = module.globals.iter().filter(|(_, global)| stays(&global.kind)).map(|(id, _)| Item::Global(id));
    let roots = module.entry_points().map(|(id, _)| Item::Function(id)).chain(interface);
    let used: FxHashSet<Item> = module.reachable(roots).unwrap_or_default().into_iter().collect();
    let globals = module.globals.iter().map(|(id, _)| Item::Global(id));
    let all = globals.chain(module.functions.iter().map(|(id, _)| Item::Function(id)));
    for item in all.filter(|item| !used.contains(item)).collect::<Vec<_>>() {
        cx.remove_item(item, "no entry point uses its function");
    }
}

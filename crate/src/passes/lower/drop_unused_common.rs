//! Leaves out of one pass of a project what it does not use of the Common tab.
//!
//! ```text
//! fn @hash(…)     // Common
//! fn @noise(…)    // Common       =>   fn @hash(…)
//! fn @mainImage(…) { … @hash … }       fn @mainImage(…) { … @hash … }
//! ```

use rustc_hash::FxHashSet;

use crate::ir::{Build, Item};
use crate::transform::{Context, Pass, Scope};

pub(crate) struct DropUnusedCommon;

impl Pass for DropUnusedCommon {
    fn name(&self) -> &'static str {
        "drop-unused-common"
    }

    fn help(&self) -> &'static str {
        "Leaves out what one pass of a project does not use of the Common tab"
    }

    fn scope(&self) -> Scope {
        Scope::Module
    }

    fn transform_module(&mut self, cx: &mut Context) {
        let module = cx.module();
        let is_common = |item: &Item| match *item {
            Item::Global(id) => {
                module.globals[id].resource().is_none() && module.settings.common.contains(module.globals[id].span)
            }
            Item::Function(id) => {
                module.functions[id].entry.is_none() && module.settings.common.contains(module.functions[id].span)
            }
        };
        let globals = module.globals.iter().map(|(id, _)| Item::Global(id));
        let all = globals.chain(module.functions.iter().map(|(id, _)| Item::Function(id)));
        let (common, own): (Vec<Item>, Vec<Item>) = all.partition(is_common);
        let used: FxHashSet<Item> = module.reachable(own).unwrap_or_default().into_iter().collect();
        for item in common.into_iter().filter(|item| !used.contains(item)) {
            cx.remove_item(item, "this pass does not use it");
        }
    }
}

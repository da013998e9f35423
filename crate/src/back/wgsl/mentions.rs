//! Keeps each resource and override that an entry point used in the source in its static use, as `_ = name;`.
//! Under `layout: "auto"` a binding that nothing names leaves the layout, and the host's `createBindGroup` fails.

use rustc_hash::FxHashSet;

use super::Wgsl;
use crate::back::text::Printer;
use crate::ir::{FunctionId, GlobalId, Item, Space};

/// A global that an entry point has to mention.
pub(crate) type Mention = (FunctionId, GlobalId);

impl Printer<'_, Wgsl> {
    /// Notes that the text of the open function names an item. The IR cannot tell, since a value that nothing uses
    /// may not be printed.
    pub(super) fn note_reference(&mut self, item: Item) {
        if let Some(function) = self.language.open_function {
            self.language.references[function].push(item);
        }
    }

    /// What the text so far lacks.
    pub(super) fn missing_mentions(&self) -> Vec<Mention> {
        let mut mentions = Vec::new();
        for (id, function) in self.module.entry_points() {
            let Some(entry) = &function.entry else { continue };
            let named = self.named_by(id);
            for &global in entry.static_use.globals.iter().filter(|&&global| !named.contains(&Item::Global(global))) {
                mentions.push((id, global));
            }
        }
        mentions
    }

    fn named_by(&self, entry: FunctionId) -> FxHashSet<Item> {
        let mut named = FxHashSet::default();
        let mut pending = vec![Item::Function(entry)];
        while let Some(item) = pending.pop() {
            if !named.insert(item) {
                continue;
            }
            match item {
                Item::Function(id) => pending.extend(&self.language.references[id]),
                Item::Global(id) if self.module.globals[id].resource().is_some() => {}
                // Its initial value and its length can name overrides.
                Item::Global(_) => self.module.each_reference(item, &mut |used| pending.push(used)),
            }
        }
        named
    }

    pub(super) fn mentions_in(&self, function: FunctionId) -> Vec<GlobalId> {
        let own = self.language.mentions.iter().filter(|(entry, _)| *entry == function);
        own.map(|&(_, global)| global).collect()
    }

    pub(super) fn mention(&mut self, id: GlobalId) {
        // A storage buffer may have a type that cannot be loaded.
        let by_address = matches!(self.module.globals[id].ty.space(), Some(Space::Storage | Space::StorageReadWrite));
        self.put(if by_address { "_ = &" } else { "_ = " });
        self.page.put(self.names.global(id));
        self.page.line(";");
    }
}

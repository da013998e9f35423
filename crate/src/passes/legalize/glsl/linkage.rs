//! The stages of one module are written to GLSL one at a time, and must still link: in one version, and in WebGL with
//! the same name for each varying. What they have to agree on is noted before any of them is removed.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::ports::{input_leaves, output_leaves};
use super::target::obstacle_to_es;
use crate::ir::{Build, GlobalKind, Io, Item, Module, Symbol};
use crate::options::Stage;
use crate::passes::legalize::shared::entries;
use crate::transform::Context;

/// Notes in the settings what the module's vertex and fragment shaders have to agree on.
pub(crate) fn record_linkage(cx: &mut Context) {
    let module = cx.module();
    let (vertex, fragment) = (entries(module, Stage::Vertex), entries(module, Stage::Fragment));
    if vertex.is_empty() || fragment.is_empty() {
        return;
    }
    let roots = vertex.into_iter().chain(fragment).map(Item::Function);
    let mut items = module.reachable(roots).unwrap_or_default();
    // An override that the user sets is about to become a constant.
    items.retain(|&item| match item {
        Item::Global(id) if matches!(module.globals[id].kind, GlobalKind::Override { .. }) => {
            !cx.options.set.contains_key(&module[module.globals[id].name])
        }
        _ => true,
    });
    if obstacle_to_es(module, &items).is_some() {
        cx.edit_settings().glsl.is_vulkan = true;
        return;
    }
    for (location, name) in disputed_names(module) {
        let name = cx.tables().symbol(&name);
        cx.edit_settings().glsl.varyings.push((location, name));
    }
}

/// One name for each location that the stages do not all call the same: the first vertex shader's, if it is free.
fn disputed_names(module: &Module) -> Vec<(u32, String)> {
    let outputs = entries(module, Stage::Vertex).into_iter().flat_map(|id| output_leaves(module, id));
    let inputs = entries(module, Stage::Fragment).into_iter().flat_map(|id| input_leaves(module, id));
    let mut names: BTreeMap<u32, Vec<Option<Symbol>>> = BTreeMap::new();
    for leaf in outputs.chain(inputs) {
        if let Some(Io::Location(at)) = leaf.io {
            names.entry(at.location).or_default().push(leaf.name);
        }
    }
    let resources = module.globals.iter().filter(|(_, global)| global.resource().is_some());
    let mut taken: FxHashSet<String> = resources.map(|(_, global)| module[global.name].to_owned()).collect();
    let mut disputed = Vec::new();
    for (location, names) in names {
        let mut chosen = names[0].map_or("value", |name| &module[name]).to_owned();
        while !taken.insert(chosen.clone()) {
            chosen = format!("{chosen}_{location}");
        }
        if names.iter().any(|name| name.is_none_or(|name| module[name] != *chosen)) {
            disputed.push((location, chosen));
        }
    }
    disputed
}

//! Keeps the one entry point that the user asked for.

use super::remove_unused_items::keep_only;
use crate::diagnostic::Diagnostic;
use crate::ir::{Build, FunctionId, Global, GlobalKind, Item};
use crate::options::{Options, Stage};
use crate::source::Span;
use crate::transform::{Context, Pass, Scope};

pub(crate) struct SelectEntry;

impl Pass for SelectEntry {
    fn name(&self) -> &'static str {
        "select-entry"
    }

    fn help(&self) -> &'static str {
        "Keeps only the entry point that --entry names, and what it uses"
    }

    fn scope(&self) -> Scope {
        Scope::Module
    }

    fn should_run(&self, options: &Options) -> bool {
        options.entry.is_some()
    }

    fn transform_module(&mut self, cx: &mut Context) {
        let (module, wanted) = (cx.module(), cx.options.entry.as_deref().unwrap_or_default());
        let names = || module.entry_points().map(|(id, function)| (id, &module[function.name]));
        if !names().any(|(_, name)| name == wanted) {
            let known: Vec<&str> = names().map(|(_, name)| name).collect();
            let note = match known.is_empty() {
                true => "the shader has no entry points".to_owned(),
                false => format!("the entry points are: {}", known.join(", ")),
            };
            return cx.report(
                Diagnostic::error(Span::NONE, format!("no entry point is named `{wanted}`"))
                    .with_note(note)
                    .with_code(crate::Code::BadOption),
            );
        }
        let others: Vec<_> = names().filter(|&(_, name)| name != wanted).map(|(id, _)| id).collect();
        if !others.is_empty() {
            keep_entry(cx, others);
        }
    }
}

/// Removes all entry points but one, and what only they use.
pub(super) fn keep_entry(cx: &mut Context, others: Vec<FunctionId>) {
    let needs_target_size = cx.module().static_uses().iter().any(|(_, static_use)| static_use.needs_target_size);
    super::glsl::record_linkage(cx);
    others.into_iter().for_each(|id| cx.remove_item(Item::Function(id), "another entry point was asked for"));
    keep_layout(cx, needs_target_size);
}

/// Removes what the entry point does not use, but for what decides its layout. Stages that are taken from one module
/// one at a time then fit the same bind groups.
fn keep_layout(cx: &mut Context, needs_target_size: bool) {
    let module = cx.module();
    let is_unnumbered = |global: &Global| global.resource().is_some_and(|resource| resource.binding.is_none());
    // A number that is not the source's own depends on all the other resources.
    let keeps_resources =
        module.settings.lenient.bindings || module.globals.iter().any(|(_, global)| is_unnumbered(global));
    let kept = module.entry_points().next().map(|(id, _)| Item::Function(id));
    if let Some(kept) = kept.filter(|_| keeps_resources && needs_target_size) {
        cx.open(kept, |cx| {
            if let Some(entry) = cx.edit_header().entry.as_mut().filter(|entry| entry.stage == Stage::Vertex) {
                entry.static_use.needs_target_size = true;
            }
        });
    }
    keep_only(cx, |kind| match kind {
        GlobalKind::Override { .. } => true,
        GlobalKind::Resource(_) => keeps_resources,
        GlobalKind::Constant(_) | GlobalKind::Variable => false,
    });
}

//! Gives entry points and resources the names and bindings that the user's host expects.
//!
//! ```text
//! --rename paint_sampler=smooth --bind smooth=1:0
//!
//! @group(0) @binding(1) var paint_sampler: sampler;   =>   @group(1) @binding(0) var smooth: sampler;
//! ```

use crate::diagnostic::{Code, Diagnostic};
use crate::ir::{Binding, Build, GlobalId, GlobalKind, Item, Module};
use crate::options::Options;
use crate::registry::syntax::is_word;
use crate::source::Span;
use crate::transform::{Context, Pass, Scope};

pub(crate) struct FitHost;

impl Pass for FitHost {
    fn name(&self) -> &'static str {
        "fit-host"
    }

    fn help(&self) -> &'static str {
        "Gives entry points and resources the names and bindings that --rename and --bind ask for"
    }

    fn scope(&self) -> Scope {
        Scope::Module
    }

    fn should_run(&self, options: &Options) -> bool {
        !options.rename.is_empty() || !options.bind.is_empty()
    }

    fn transform_module(&mut self, cx: &mut Context) {
        if cx.module().settings.fits_host {
            return;
        }
        cx.edit_settings().fits_host = true;
        if let Err(error) = rename(cx).and_then(|()| bind(cx)) {
            cx.report(error.with_code(Code::BadOption));
        }
    }
}

/// The entry points and the resources, each with its name.
fn host_items(module: &Module) -> impl Iterator<Item = (Item, &str)> {
    let entries = module.entry_points().map(|(id, function)| (Item::Function(id), &module[function.name]));
    let resources = module.globals.iter().filter(|(_, global)| global.resource().is_some());
    entries.chain(resources.map(|(id, global)| (Item::Global(id), &module[global.name])))
}

fn find(module: &Module, name: &str) -> Option<Item> {
    host_items(module).find(|&(_, other)| other == name).map(|(item, _)| item)
}

/// One set of options serves every pass of a project, and no pass need have all that it names.
fn missing(cx: &Context, what: &str, name: &str) -> Result<(), Diagnostic> {
    if cx.options.in_project {
        return Ok(());
    }
    let known: Vec<&str> = host_items(cx.module()).map(|(_, name)| name).collect();
    let error = Diagnostic::error(Span::NONE, format!("there is no {what} `{name}`"));
    Err(error.with_note(format!("the output has: {}", known.join(", "))))
}

fn rename(cx: &mut Context) -> Result<(), Diagnostic> {
    let options = cx.options;
    for (old, new) in options.rename.iter().filter(|(old, new)| old != new) {
        let refusal = |why: &str| Diagnostic::error(Span::NONE, format!("`{old}` cannot be renamed `{new}`: {why}"));
        if !is_word(new) {
            return Err(refusal("that is no identifier"));
        }
        let item = match (find(cx.module(), old), find(cx.module(), new)) {
            (Some(item), None) if !options.rename.contains_key(new) => item,
            (Some(_), _) => return Err(refusal("the name is taken")),
            (None, _) => {
                missing(cx, "entry point or resource", old)?;
                continue;
            }
        };
        let name = cx.tables().symbol(new);
        match item {
            Item::Global(id) => cx.edit_global(id).name = name,
            Item::Function(_) => _ = cx.open(item, |cx| *cx.edit_header().name = name),
        }
        cx.remark(Span::NONE, |_| format!("`{old}` is now `{new}`"));
    }
    Ok(())
}

fn bind(cx: &mut Context) -> Result<(), Diagnostic> {
    let options = cx.options;
    let mut wanted: Vec<(GlobalId, Binding)> = Vec::new();
    for (name, &[group, binding]) in &options.bind {
        let Some(Item::Global(id)) = find(cx.module(), options.rename.get(name).unwrap_or(name)) else {
            missing(cx, "resource", name)?;
            continue;
        };
        let (place, span) = (Binding { group, binding }, cx.module().globals[id].span);
        if binding_of(cx.module(), id).is_none() {
            return Err(Diagnostic::error(span, format!("`{name}` takes no binding in this output")));
        }
        if wanted.iter().any(|&(other, taken)| other != id && taken == place) {
            return Err(Diagnostic::error(span, format!("two resources are given group {group} binding {binding}")));
        }
        wanted.push((id, place));
    }
    for &(id, place) in &wanted {
        move_to(cx, id, place);
    }
    for id in cx.module().globals.ids() {
        let is_placed = wanted.iter().any(|&(other, _)| other == id);
        let lost = binding_of(cx.module(), id).filter(|&own| wanted.iter().any(|&(_, place)| place == own));
        if let Some(lost) = lost.filter(|_| !is_placed) {
            step_aside(cx, id, lost);
        }
    }
    Ok(())
}

fn step_aside(cx: &mut Context, id: GlobalId, lost: Binding) {
    let module = cx.module();
    let taken: Vec<Binding> = module.globals.iter().filter_map(|(id, _)| binding_of(module, id)).collect();
    let (free, global) = (lost.next_free(&taken), &module.globals[id]);
    let message = format!("`{}` makes way, to group {} binding {}", &module[global.name], free.group, free.binding);
    cx.report(Diagnostic::warning(global.span, message).with_code(Code::InterfaceChanged));
    move_to(cx, id, free);
}

fn binding_of(module: &Module, id: GlobalId) -> Option<Binding> {
    module.globals[id].resource()?.binding
}

fn move_to(cx: &mut Context, id: GlobalId, place: Binding) {
    if binding_of(cx.module(), id) == Some(place) {
        return;
    }
    let global = cx.edit_global(id);
    let (name, span) = (global.name, global.span);
    if let GlobalKind::Resource(resource) = &mut global.kind {
        resource.binding = Some(place);
    }
    cx.remark(span, |cx| format!("`{}` is at group {} binding {}", &cx.module()[name], place.group, place.binding));
}

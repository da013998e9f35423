//! The names by which a host asks for an entry point or sets an override.

use super::types::space_name;
use super::words::LEXICON;
use crate::back::text::{Name, Names, Suffixes};
use crate::diagnostic::Diagnostic;
use crate::ir::{GlobalKind, Module, Space, Symbol, Texture, TextureKind, Type};

/// How the output spells the name of an entry point or an override.
pub(crate) fn host_name(module: &Module, name: Symbol) -> Name {
    if is_spare_word(module, &module[name]) {
        return module[name].into();
    }
    Suffixes::default().vary(&LEXICON.identifier(&module[name]), |name| LEXICON.is_reserved(name), |_| false)
}

/// Lets an entry point be called `read` or `write`, as it can be in a source that has no other use for the word.
pub(super) fn keep_spare_words(module: &Module, names: &mut Names) {
    for (id, function) in module.entry_points().filter(|(_, function)| is_spare_word(module, &module[function.name])) {
        names.fix_function(id, module[function.name].into());
    }
    for (id, global) in module.globals.iter() {
        if global.is_set_by_host() && is_spare_word(module, &module[global.name]) {
            names.fix_global(id, module[global.name].into());
        }
    }
}

/// A warning for each name that the host knows and the output could not keep.
pub(super) fn renamed(module: &Module, names: &Names) -> Vec<Diagnostic> {
    let entries = module.entry_points().map(|(id, function)| (function.name, names.function(id), function.span));
    let overrides = module.globals.iter().filter(|(_, global)| global.kind == GlobalKind::Override { id: None });
    let overrides = overrides.map(|(id, global)| (global.name, names.global(id), global.span));
    let mut warnings = Vec::new();
    for (name, printed, span) in entries.chain(overrides) {
        if module[name] != **printed {
            let message = format!("WGSL needs the name `{}`, so the host has to ask for `{printed}`", &module[name]);
            warnings.push(Diagnostic::warning(span, message));
        }
    }
    warnings
}

/// Whether a name is that of an address space or an access mode which no declaration has, and only one item wants it.
fn is_spare_word(module: &Module, name: &str) -> bool {
    if !matches!(name, "read" | "write" | "read_write" | "function" | "private" | "workgroup" | "uniform" | "storage") {
        return false;
    }
    let has_word = |ty: Type| match ty {
        Type::Texture(Texture { kind: TextureKind::Storage(_, access), .. }) => access.name() == name,
        Type::Pointer(Space::StorageReadWrite, _) if name == "read_write" => true,
        Type::Pointer(space, _) => space_name(space).0 == name,
        _ => false,
    };
    let functions = || module.functions.iter().map(|(_, function)| function);
    let globals = || module.globals.iter().map(|(_, global)| global);
    let params = functions().flat_map(|function| function.params().iter().map(|&param| function[param].ty));
    let is_needed = params.chain(globals().map(|global| global.ty)).any(has_word);
    let declared = functions().map(|function| function.name).chain(globals().map(|global| global.name));
    !is_needed && declared.filter(|&other| &module[other] == name).count() == 1
}

//! naga folds a constant of an abstract type into its uses and forgets it. In a library such a constant is there for
//! other code, so it is given a use, and arrives with the type that a `let` would give it.

use std::fmt::Write;

use super::errors::Locate;
use super::wgsl::{self, Text};
use crate::diagnostic::Diagnostic;

/// Starts the name of a variable that was added to hold the constant whose name follows.
pub(crate) const HOLDER: &str = "ǂpublic_";

/// The module with its abstract constants, if it is a library that has any.
pub(crate) fn with_abstract_constants(
    module: &naga::Module,
    text: &Text,
    locate: Locate,
    notes: &mut Vec<Diagnostic>,
) -> Option<naga::Module> {
    if !module.entry_points.is_empty() {
        return None;
    }
    let constants = module.constants.iter().map(|(_, constant)| &constant.name);
    let variables = module.global_variables.iter().map(|(_, variable)| &variable.name);
    let kept: rustc_hash::FxHashSet<&str> = constants.chain(variables).filter_map(Option::as_deref).collect();
    let declared = text.declarations.iter().filter(|(_, tokens)| text.tokens.at(tokens.start) == "const");
    let lost: Vec<&str> = declared.map(|(&name, _)| name).filter(|name| !kept.contains(name)).collect();
    let first = lost.first()?;
    let mut extended = wgsl::prepared(&text.tokens, locate).ok()?;
    for name in &lost {
        _ = write!(extended, "\nvar<private> {HOLDER}{name} = {name};");
    }
    let parsed = wgsl::parse(&extended, locate).ok();
    if parsed.is_none() {
        let message = "the constants of this library that have no type, and that it does not use, are left out";
        let warning = Diagnostic::warning(text.declaration_span(first).unwrap_or_default(), message);
        notes.push(warning.with_note("give a type to each that does not fit `i32` or `f32`"));
    }
    parsed
}

//! The WGSL front end: text, tokens, a syntax tree for each file, linked declarations, and the IR.

mod ast;
mod lexer;
mod limits;
mod link;
mod lower;
mod number;
mod parse;
mod uniformity;

use super::Reader;
use crate::input::Input;
use crate::ir::Module;
use crate::source::SourceFile;

pub(super) fn read(reader: &mut Reader, file: &SourceFile) -> Option<Module> {
    let prelude = &reader.options.prelude;
    let mut roots = Vec::new();
    if !prelude.is_empty() {
        roots.push(reader.text(&Input::new(reader.prelude_name, prelude.as_str()))?);
    }
    roots.push(file.clone());
    let mut module = Module::default();
    let program = link::link(reader, &mut module, &roots)?;
    let filters = lower::lower(&program, &mut module, reader.options, reader.diagnostics);
    reader.diagnostics.sort_by_key(|diagnostic| diagnostic.span.start);
    let found = uniformity::check(&module, &filters?);
    let (errors, warnings): (Vec<_>, Vec<_>) = found.into_iter().partition(|diagnostic| diagnostic.is_error());
    reader.diagnostics.extend(warnings);
    reader.wgsl_errors.extend(errors);
    Some(module)
}

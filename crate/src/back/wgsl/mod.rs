//! The WGSL printer. It takes a module that `legalize` has given WGSL's shape.

mod directives;
mod expressions;
mod items;
mod syntax;
mod types;
mod words;

use rustc_hash::FxHashMap;

use super::restructure::{Dialect, Program, Tree, restructure};
use super::text::{Name, Names, Printer, Usage};
use super::{Flavour, Printed};
use crate::diagnostic::Diagnostic;
use crate::ir::{Module, Type};
use crate::ops::{Broadcast, Op, Spelling};

/// How deep statements nest in a function: an `if`, a loop or a `switch` counts one, and so does each block.
const MAX_STATEMENT_DEPTH: usize = 127;

static DIALECT: Dialect = Dialect {
    has_abstract_literals: true,
    has_constant_infinity: false,
    has_choice: false,
    has_comma: false,
    has_continuing: true,
    has_do_while: false,
    has_mutable_parameters: false,
    has_swizzle_stores: false,
    has_exchange_struct: true,
    broadcast: |op| match op.def().wgsl {
        Spelling::Infix(_, broadcast) | Spelling::Call(_, broadcast) => broadcast,
        _ if op == Op::Select => Broadcast::Together(&[0]),
        _ => Broadcast::Never,
    },
};

struct Wgsl {
    flavour: Flavour,
    /// When minified: how often each type was written, and its length.
    spelled: FxHashMap<Type, (usize, usize)>,
    aliases: Vec<(Type, Name)>,
}

fn name(module: &Module, program: &Program, usage: &Usage) -> Names {
    let mut names = Names::new(module, usage, &words::LEXICON);
    names.assign(module, program, usage);
    names
}

pub fn print(module: &Module, flavour: Flavour, diagnostics: &mut Vec<Diagnostic>) -> Option<Printed> {
    let (program, empty) = (restructure(module, &DIALECT), Tree::default());
    let usage = Usage::of(module, &program);
    let write = |aliased: &[Type]| {
        let mut names = name(module, &program, &usage);
        let aliases = aliased.iter().map(|&ty| (ty, names.claim("", false))).collect();
        let language = Wgsl { flavour, spelled: FxHashMap::default(), aliases };
        let mut printer = Printer::new(module, names, language, &empty);
        printer.module_items(&program, &usage).map(|()| printer)
    };
    let printer = write(&[]).and_then(|printer| match printer.worth_an_alias() {
        aliased if aliased.is_empty() => Ok(printer),
        aliased => write(&aliased),
    });
    let checked = printer.and_then(|printer| match printer.deepest {
        (depth, Some(place)) if depth > MAX_STATEMENT_DEPTH => {
            let span = module.functions[place.function][place.inst].span.or(module.functions[place.function].span);
            let error = Diagnostic::error(span, "control flow nests too deeply for WGSL");
            Err(error
                .with_note(format!("browsers take {MAX_STATEMENT_DEPTH} levels, and a nested `if` or loop uses two")))
        }
        _ => Ok(printer.page.finish()),
    });
    checked.map_err(|error| diagnostics.push(error)).ok()
}

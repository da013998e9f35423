//! The WGSL printer. It takes a module that the target's passes have made legal, and only spells it.

mod directives;
mod expressions;
mod host_names;
mod items;
mod mentions;
mod syntax;
mod types;
mod words;

use rustc_hash::FxHashMap;

pub(super) use self::host_names::host_name;
use self::mentions::Mention;
use super::Printed;
use super::restructure::{Dialect, Program, Tree, restructure};
use super::text::{Name, Names, Printer, Usage};
use crate::diagnostic::Diagnostic;
use crate::ir::{FunctionId, Item, Module, Table, Type};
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
    /// When minified: how often each type was written, and its length.
    spelled: FxHashMap<Type, (usize, usize)>,
    aliases: Vec<(Type, Name)>,
    mentions: Vec<Mention>,
    open_function: Option<FunctionId>,
    /// What the text of each function names.
    references: Table<FunctionId, Vec<Item>>,
}

fn name(module: &Module, program: &Program, usage: &Usage) -> Names {
    let mut names = Names::new(module, usage, &words::LEXICON);
    host_names::keep_spare_words(module, &mut names);
    names.assign(module, program, usage);
    names
}

pub(crate) fn print(module: &Module, diagnostics: &mut Vec<Diagnostic>) -> Option<Printed> {
    let (program, empty) = (restructure(module, &DIALECT), Tree::default());
    let usage = Usage::of(module, &program);
    let write = |aliased: &[Type], mentions: Vec<Mention>| {
        let mut names = name(module, &program, &usage);
        let aliases = aliased.iter().map(|&ty| (ty, names.claim("", false))).collect();
        mentions.iter().for_each(|&(_, global)| names.pin_global(global));
        let (spelled, open_function, references) = Default::default();
        let language = Wgsl { spelled, aliases, mentions, open_function, references };
        let mut printer = Printer::new(module, names, language, &empty);
        printer.module_items(&program, &usage).map(|()| printer)
    };
    // Only a first printing tells which aliases pay and which mentions are needed.
    let printer = write(&[], Vec::new()).and_then(|draft| {
        let (aliased, mentions) = (draft.worth_an_alias(), draft.missing_mentions());
        if aliased.is_empty() && mentions.is_empty() { Ok(draft) } else { write(&aliased, mentions) }
    });
    let checked = printer.and_then(|printer| match printer.deepest {
        (depth, Some(place)) if depth > MAX_STATEMENT_DEPTH => {
            let span = module.functions[place.function][place.inst].span.or(module.functions[place.function].span);
            let error = Diagnostic::limit(span, "control flow nests too deeply for WGSL");
            Err(error
                .with_note(format!("browsers take {MAX_STATEMENT_DEPTH} levels, and a nested `if` or loop uses two")))
        }
        _ => {
            diagnostics.extend(host_names::renamed(module, &printer.names));
            Ok(printer.page.finish())
        }
    });
    checked.map_err(|error| diagnostics.push(error)).ok()
}

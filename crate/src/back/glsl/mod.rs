//! The GLSL printer: GLSL ES 3.00 for a shader that fits WebGL 2, and else Vulkan GLSL 450.

mod blocks;
mod directives;
mod expressions;
mod items;
mod polyfills;
mod stage_io;
mod syntax;
mod target;
mod textures;
mod types;
mod words;

use rustc_hash::FxHashMap;

use self::stage_io::Port;
use self::target::Target;
use super::legalize::{Passable, convert, fragments_to_functions, specialize_pointers};
use super::restructure::{Dialect, Tree, restructure};
use super::text::{Name, Names, Printer, Usage};
use super::{Printed, bindings};
use crate::diagnostic::Diagnostic;
use crate::ir::{Binding, FunctionId, GlobalId, Io, Item, Module, Table};
use crate::ops::{Broadcast, Op, Spelling};
use crate::options::{DepthRange, Origin, Stage};

type Result<T> = std::result::Result<T, Diagnostic>;

static DIALECT: Dialect = Dialect {
    has_abstract_literals: false,
    has_constant_infinity: true,
    has_choice: true,
    has_comma: true,
    has_continuing: false,
    has_do_while: true,
    has_mutable_parameters: true,
    has_swizzle_stores: true,
    has_exchange_struct: false,
    broadcast: |op| match (op, op.def().glsl) {
        (Op::And | Op::Or, _) => Broadcast::Never,
        (_, Spelling::Infix(_, broadcast) | Spelling::Call(_, broadcast)) => broadcast,
        (Op::Fragment(_), _) => Broadcast::Together(&[1]),
        (Op::ExtractBits, _) => Broadcast::Together(&[1, 2]),
        (Op::InsertBits, _) => Broadcast::Together(&[2, 3]),
        _ => Broadcast::Never,
    },
};

struct Glsl {
    target: Target,
    stage: Stage,
    ports: Vec<Port>,
    bindings: Table<GlobalId, Option<Binding>>,
    /// The names of the members of each block that has no instance name.
    exposed: FxHashMap<GlobalId, Vec<Name>>,
    has_null_initializer: bool,
    warnings: Vec<Diagnostic>,
}

/// Whether the source, like GLSL, says nothing of division by zero, long shifts or fresh workgroup memory.
fn leaves_undefined(module: &Module) -> bool {
    module.settings.lenient.edge_cases
}

pub fn print(module: &Module, diagnostics: &mut Vec<Diagnostic>) -> Option<Printed> {
    write(module.clone(), diagnostics).map_err(|error| diagnostics.push(error)).ok()
}

fn write(mut module: Module, warnings: &mut Vec<Diagnostic>) -> Result<Printed> {
    let numbered = bindings::assign(&module);
    specialize_pointers(&mut module, Passable::PartsOfVariables)?;
    let entry = keep_one_entry(&mut module, warnings);
    let stage = entry.and_then(|id| module.functions[id].entry.as_ref()).map_or(Stage::Fragment, |entry| entry.stage);
    let target = Target::choose(&module, stage);
    let added = match target.is_es {
        true => convert(&mut module, Origin::BottomLeft, DepthRange::MinusOneToOne, warnings),
        false => convert(&mut module, Origin::TopLeft, DepthRange::ZeroToOne, warnings),
    };
    let bindings = if added.is_some_and(|id| numbered[id].is_none()) { bindings::assign(&module) } else { numbered };
    polyfills::use_fragments(&mut module);
    fragments_to_functions(&mut module, |fragment| fragment.glsl.is_some())?;
    polyfills::expand(&mut module, target, warnings)?;
    let ports = entry.map_or(Ok(Vec::new()), |id| stage_io::to_variables(&mut module, id, target))?;
    blocks::access_by_member(&mut module, target);

    let (program, empty) = (restructure(&module, &DIALECT), Tree::default());
    let usage = Usage::of(&module, &program);
    let mut names = Names::new(&module, &usage, &words::LEXICON);
    entry.into_iter().for_each(|id| names.fix_function(id, "main".into()));
    name_ports(&module, &ports, stage, &mut names);
    let exposed = blocks::expose_members(&module, &mut names);
    names.assign(&module, &program, &usage);
    let language = Glsl { target, stage, ports, bindings, exposed, has_null_initializer: false, warnings: Vec::new() };
    let mut printer = Printer::new(&module, names, language, &empty);
    printer.module_items(&program, &usage)?;
    warnings.append(&mut printer.language.warnings);
    Ok(printer.page.finish())
}

/// A GLSL file is one stage. Of several entry points the first fragment shader stays, or else the first.
fn keep_one_entry(module: &mut Module, warnings: &mut Vec<Diagnostic>) -> Option<FunctionId> {
    let stages = module.entry_points().filter_map(|(id, function)| Some((id, function.entry.as_ref()?.stage)));
    let (kept, _) = stages.min_by_key(|&(_, stage)| stage != Stage::Fragment)?;
    if module.entry_points().count() > 1 {
        let function = &module.functions[kept];
        let message = format!("a GLSL file has one entry point, and this one has `{}`", &module[function.name]);
        warnings.push(Diagnostic::warning(function.span, message).with_note("`--entry` chooses another"));
        let used: rustc_hash::FxHashSet<Item> = module.reachable([Item::Function(kept)]).ok()?.into_iter().collect();
        let (functions, globals) = (module.functions.ids(), module.globals.ids());
        let unused = functions.into_iter().filter(|&id| !used.contains(&Item::Function(id)));
        unused.for_each(|id| module.functions.remove(id));
        globals.into_iter().filter(|&id| !used.contains(&Item::Global(id))).for_each(|id| module.globals.remove(id));
    }
    Some(kept)
}

/// WebGL links varyings by name, so they choose theirs first.
fn name_ports(module: &Module, ports: &[Port], stage: Stage, names: &mut Names) {
    let (varyings, others): (Vec<&Port>, _) = ports.iter().partition(|port| port.is_varying(stage));
    for port in varyings.into_iter().chain(others) {
        let wanted = &module[module.globals[port.global].name];
        match port.io {
            Io::Location(_) => names.name_first(port.global, wanted),
            Io::Builtin { .. } => names.fix_global(port.global, wanted.into()),
        }
    }
}

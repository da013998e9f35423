//! The GLSL printer: GLSL ES 3.00 for a shader that fits WebGL 2, and else Vulkan GLSL 450.
//!
//! It takes a module that the passes in `passes/legalize/glsl` have made legal, and only spells it.

mod blocks;
mod directives;
mod expressions;
mod items;
mod qualifiers;
mod syntax;
mod textures;
mod types;
mod words;

use rustc_hash::FxHashMap;

use self::qualifiers::Defaults;
use super::Printed;
use super::restructure::{Dialect, Formula, Tree, restructure};
use super::text::{Name, Names, Printer, Usage};
use crate::diagnostic::Diagnostic;
use crate::ir::{Binding, GlobalId, Io, Module, Table};
use crate::ops::{Broadcast, Op, Spelling};
use crate::options::Stage;
use crate::passes::glsl::ports::{self, Port};
use crate::passes::glsl::target::{PlainDepth, Target};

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
    early_fragment_tests: bool,
    ports: Vec<Port>,
    bindings: Table<GlobalId, Option<Binding>>,
    /// The names of the members of each block that has no instance name.
    exposed: FxHashMap<GlobalId, Vec<Name>>,
    has_null_initializer: bool,
    defaults: Defaults,
    plain_depth: PlainDepth,
}

/// Whether the source, like GLSL, says nothing of division by zero, long shifts or fresh workgroup memory.
fn leaves_undefined(module: &Module) -> bool {
    module.settings.lenient.edge_cases
}

pub(crate) fn print(module: &Module, diagnostics: &mut Vec<Diagnostic>) -> Option<Printed> {
    write(module).map_err(|error| diagnostics.push(error)).ok()
}

fn write(module: &Module) -> Result<Printed> {
    let (target, wiring) = (Target::of(module), ports::find(module));
    let (mut program, empty) = (restructure(module, &DIALECT), Tree::default());
    // The entry point does only what GLSL leaves to the pipeline. `main` takes its place.
    let mut workgroup_size: Vec<Option<Formula>> = Vec::new();
    if let Some(wiring) = &wiring {
        for entry in program.functions.extract_if(.., |function| function.id == wiring.entry) {
            workgroup_size = entry.workgroup_size;
        }
        if let Some(main) = program.functions.iter_mut().find(|function| function.id == wiring.main) {
            main.workgroup_size = workgroup_size;
        }
    }
    let usage = Usage::of(module, &program);
    let mut names = Names::new(module, &usage, &words::LEXICON);
    let main = wiring.as_ref().map(|wiring| wiring.main);
    if let Some(main) = main {
        names.fix_function(main, "main".into());
    }
    let (stage, ports) = wiring.map_or((Stage::Fragment, Vec::new()), |wiring| (wiring.stage, wiring.ports));
    name_ports(module, &ports, stage, &mut names);
    let exposed = blocks::expose_members(module, &mut names);
    names.assign(module, &program, &usage);
    let mut entries = module.entry_points().filter_map(|(_, function)| function.entry.as_ref());
    let language = Glsl {
        target,
        stage,
        early_fragment_tests: entries.any(|entry| entry.early_depth_test),
        ports,
        bindings: module.bindings(),
        exposed,
        has_null_initializer: false,
        defaults: Defaults::choose(module, &program),
        plain_depth: if target.is_es { PlainDepth::of(module) } else { PlainDepth::default() },
    };
    let mut printer = Printer::new(module, names, language, &empty);
    printer.module_items(&program, &usage, main)?;
    Ok(printer.page.finish())
}

/// WebGL links varyings by name, so they choose theirs first.
fn name_ports(module: &Module, ports: &[Port], stage: Stage, names: &mut Names) {
    let (varyings, others): (Vec<&Port>, _) = ports.iter().partition(|port| port.is_varying(stage));
    for port in varyings.into_iter().chain(others) {
        let wanted = &module[module.globals[port.global].name];
        match port.io {
            // Both stages must avoid the name of a function that only one of them calls.
            Io::Location(_) if port.is_varying(stage) && (words::LEXICON.is_built_in)(wanted) => {
                names.name_first(port.global, &format!("{wanted}_"));
            }
            Io::Location(_) => names.name_first(port.global, wanted),
            Io::Builtin { .. } => names.fix_global(port.global, wanted.into()),
        }
    }
}

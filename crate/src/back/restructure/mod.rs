//! Turns SSA and memory back into named variables, nested expressions and statements, for both printers.
//!
//! | Step | Does |
//! |---|---|
//! | `nesting` | Decides which values go inside the expressions that use them |
//! | `build` | Makes the tree, with a local for each other value and copies where control flow meets |
//! | `coalesce` | Lets values share variables |
//! | `shape` | Orders the copies that are left, and forms `+=`, early exits and, through `loops`, `for` and `while` |
//! | `flatten` | Cuts long chains of `else if` |
//! | `declare` | Places the declarations |
//! | `gate` | Writes `continuing` blocks for a language without them |

mod build;
mod choices;
mod coalesce;
mod constants;
mod copies;
mod declare;
mod expressions;
mod flatten;
mod gate;
mod hazards;
mod liveness;
mod loops;
mod nesting;
mod notation;
mod shape;
mod tree;
mod updates;

use std::cell::LazyCell;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use self::build::Builder;
pub(crate) use self::tree::{Block, Expr, Form, Kind, Local, Loop, Node, Statement, Stmt, Storage, Tree, Variable};
use crate::analysis::effects::Effects;
use crate::analysis::hashes::{HashRole, Hashes};
use crate::ir::{
    Const, FunctionId, GlobalId, GlobalKind, Initializer, InstId, Item, Module, Notation, Place, Type, Value,
};
use crate::ops::{Broadcast, Op};

/// What a target language can write.
pub(crate) struct Dialect {
    pub has_abstract_literals: bool,
    /// A constant expression can be an infinity or a NaN.
    pub has_constant_infinity: bool,
    /// `?:`
    pub has_choice: bool,
    pub has_comma: bool,
    pub has_continuing: bool,
    pub has_do_while: bool,
    pub has_mutable_parameters: bool,
    pub has_swizzle_stores: bool,
    /// A compare-exchange gives a struct, and not just the old value.
    pub has_exchange_struct: bool,
    /// For a lane-wise op.
    pub broadcast: fn(Op) -> Broadcast,
}

pub(crate) struct FunctionTree {
    pub id: FunctionId,
    pub tree: Tree,
    pub params: Vec<Local>,
    pub block: Block,
    /// `None` for a size that the language cannot compute before the shader runs.
    pub workgroup_size: Vec<Option<Formula>>,
}

/// A constant expression outside any function.
pub(crate) struct Formula {
    pub tree: Tree,
    pub expr: Expr,
    /// Whether it has one of WGSL's abstract types.
    pub is_abstract: bool,
}

pub(crate) struct Program {
    /// Each after those that it uses. A constant that the language cannot declare is left out.
    pub globals: Vec<(GlobalId, Option<Formula>)>,
    pub tables: Vec<(Const, Formula)>,
    /// Each after those that it calls.
    pub functions: Vec<FunctionTree>,
}

pub(crate) fn restructure(module: &Module, dialect: &Dialect) -> Program {
    let globals = module.globals.iter().map(|(id, _)| Item::Global(id));
    let items = module.reachable(globals.chain(module.functions.iter().map(|(id, _)| Item::Function(id))));
    let mut program = Program { globals: Vec::new(), tables: Vec::new(), functions: Vec::new() };
    let (effects, mut late) = (Effects::default(), Vec::new());
    // Few shaders have an approximate function of constants, and only that asks.
    let hashes = LazyCell::new(|| Hashes::of(module));
    let main = crate::passes::glsl::ports::find(module).map(|wiring| wiring.main);
    for item in items.expect("the verifier refuses recursion") {
        match item {
            Item::Global(id) => program.add_global(module, dialect, id, &mut late),
            Item::Function(id) => {
                let runs_first = main.map_or(module.functions[id].entry.is_some(), |main| main == id);
                let is_chaotic = |inst| hashes.role(Place { function: id, inst }) >= HashRole::Magnified;
                let late = if runs_first { &late[..] } else { &[] };
                program.functions.push(body(module, dialect, id, &effects, &is_chaotic, late));
            }
        }
    }
    // Each kind uses only its own kind and those before it.
    program.globals.sort_by_key(|&(id, _)| match &module.globals[id].kind {
        GlobalKind::Constant(_) => (0, None),
        GlobalKind::Override { .. } => (1, None),
        GlobalKind::Resource(resource) => (2, resource.binding),
        GlobalKind::Variable => (3, None),
    });
    program.add_tables(module, dialect);
    program
}

/// `None` if the language cannot compute it before the shader runs.
fn formula(
    module: &Module,
    dialect: &Dialect,
    initializer: &Initializer,
    notation: &Option<Arc<Notation>>,
) -> Option<Formula> {
    let mut builder = Builder::new(module, dialect);
    let expr = builder.with_notation(notation, |builder| builder.initializer(initializer));
    let is_abstract = builder.is_abstract(expr);
    builder.list.is_empty().then_some(Formula { tree: builder.tree, expr, is_abstract })
}

impl Program {
    fn add_global(&mut self, module: &Module, dialect: &Dialect, id: GlobalId, late: &mut Vec<GlobalId>) {
        let global = &module.globals[id];
        let is_filled_by_host = module.content(id).is_some();
        let written = || formula(module, dialect, global.init.as_ref()?, &global.notation);
        let value = match global.kind {
            GlobalKind::Constant(value) => {
                let Some(folded) = formula(module, dialect, &Initializer::of(Value::Const(value)), &global.notation)
                else {
                    return;
                };
                Some(if module.settings.minify { folded } else { written().unwrap_or(folded) })
            }
            _ if is_filled_by_host => None,
            _ => written(),
        };
        if global.kind == GlobalKind::Variable && global.init.is_some() && value.is_none() && !is_filled_by_host {
            late.push(id);
        }
        self.globals.push((id, value));
    }

    fn add_tables(&mut self, module: &Module, dialect: &Dialect) {
        let mut seen = FxHashSet::default();
        for node in self.functions.iter().flat_map(|body| &body.tree.nodes) {
            if let Kind::Table(id) = node.kind
                && seen.insert(id)
            {
                let value = formula(module, dialect, &Initializer::of(Value::Const(id)), &None);
                self.tables.extend(value.map(|value| (id, value)));
            }
        }
    }
}

fn body(
    module: &Module,
    dialect: &Dialect,
    id: FunctionId,
    effects: &Effects,
    is_chaotic: &dyn Fn(InstId) -> bool,
    late: &[GlobalId],
) -> FunctionTree {
    let (function, minify) = (&module.functions[id], module.settings.minify);
    let mut builder = Builder::new(module, dialect);
    builder.facts = nesting::decide(module, function, effects);
    builder.is_chaotic = is_chaotic;
    let (params, block) = builder.body(function, late);
    let mut tree = builder.tree;
    let are_mutable = dialect.has_mutable_parameters && function.entry.is_none();
    let is_assignable = |&param: &Local| are_mutable && !tree[param].is_mutable && tree[param].ty.space().is_none();
    let assignable: Vec<Local> = params.iter().copied().filter(is_assignable).collect();
    coalesce::coalesce(&mut tree, &assignable, block, minify);
    let block = shape::shape(&mut tree, block, dialect, minify);
    flatten::flatten(&mut tree, block);
    declare::declare(&mut tree, block, minify);
    if !dialect.has_continuing {
        gate::gate(&mut tree, block);
    }
    if function.result != Type::Void {
        end_with_return(&mut tree, block, function.result);
    }
    let sizes = function.entry.iter().flat_map(|entry| &entry.workgroup_size);
    FunctionTree {
        id,
        tree,
        params,
        block,
        workgroup_size: sizes.map(|size| formula(module, dialect, size, &None)).collect(),
    }
}

/// Compilers want a `return` wherever they cannot see that control never arrives.
fn end_with_return(tree: &mut Tree, block: Block, result: Type) {
    if tree[block].exits.falls {
        let kind = if matches!(result, Type::Scalar(_)) { Kind::Literal { bits: 0, typed: false } } else { Kind::Zero };
        let zero = tree.node(kind, result, &[]);
        tree.edit(block, |list| list.push(Stmt::Return(Some(zero)).at(None)));
    }
}

//! The SPIR-V front end: instructions, an index of them, and the IR.
//!
//! Types and constants are lowered when they are first used, so a module may declare what WebGPU lacks.

mod binary;
mod collective;
mod constants;
mod control;
mod extended;
mod globals;
mod images;
mod index;
mod integers;
mod interface;
mod layout;
mod lines;
mod memory;
mod operations;
mod types;
mod usage;
mod values;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use self::binary::{Binary, Id};
use self::index::Index;
use super::Reader;
use crate::diagnostic::{Code, Diagnostic};
use crate::input::Input;
use crate::ir::{
    Build, Function, FunctionId, GlobalId, Inst, InstId, Interners, Leniency, Module, Position, RegionId, Type, Value,
};
use crate::ops::Op;
use crate::options::Options;
use crate::source::Span;

/// An error without a span gets that of the instruction that is being lowered.
type Result<T> = std::result::Result<T, Diagnostic>;
type Values = SmallVec<[Value; 4]>;

pub(super) fn read(reader: &mut Reader, input: &Input) -> Option<Module> {
    let (mut binary, fault) = Binary::parse(&input.bytes);
    let end = lines::locate(&mut binary, &input.name, reader.sources);
    let lowered = match fault {
        Some(fault) => Err(Diagnostic { span: end, ..fault }),
        None => lower(&binary, reader.options, reader.diagnostics),
    };
    lowered.map_or_else(|error| reader.fail(error), Some)
}

fn lower(binary: &Binary, options: &Options, warnings: &mut Vec<Diagnostic>) -> Result<Module> {
    let index = Index::new(binary)?;
    let mut module = Module::default();
    module.settings.lenient = Leniency::ALL;
    let mut context = Context {
        usage: usage::Usage::new(&index),
        rules: layout::rules(&index),
        body: Body::new(Function::new(module.symbol("initializer"), Type::Void, Span::NONE)),
        index: &index,
        options,
        warnings,
        module,
        types: FxHashMap::default(),
        declared: FxHashMap::default(),
        samplers: FxHashMap::default(),
        functions: FxHashMap::default(),
        builtin_members: Vec::new(),
        subpass_position: None,
        span: Span::NONE,
        size: 0,
    };
    match context.items() {
        Ok(()) => Ok(context.module),
        Err(error) => Err(Diagnostic { span: error.span.or(context.span), ..error }),
    }
}

fn damaged(how: &str) -> Diagnostic {
    Diagnostic::error(Span::NONE, format!("this SPIR-V is damaged: {how}"))
}

fn inexpressible(what: &str) -> Diagnostic {
    Diagnostic::error(Span::NONE, format!("WebGPU has no {what}")).with_code(Code::Unsupported)
}

struct Context<'a> {
    index: &'a Index<'a>,
    usage: usage::Usage,
    rules: layout::Rules,
    options: &'a Options,
    warnings: &'a mut Vec<Diagnostic>,
    module: Module,
    types: FxHashMap<(Id, types::Atomics), Type>,
    /// The constants and variables at module scope. A pointer to a texture or a sampler is the handle itself.
    declared: FxHashMap<Id, Value>,
    /// The second half of each combined sampler, whose id otherwise stands for the texture.
    samplers: FxHashMap<Id, Value>,
    functions: FxHashMap<Id, FunctionId>,
    /// A block such as `gl_PerVertex` becomes a variable for each member that is used.
    builtin_members: Vec<(Id, u32, GlobalId)>,
    /// Holds the fragment's position, at which an input attachment is read.
    subpass_position: Option<GlobalId>,
    body: Body,
    span: Span,
    /// The instructions and constant scalars that have been made.
    size: usize,
}

/// A function under construction. At module scope it only holds the code of initialisers.
struct Body {
    function: Function,
    /// Where instructions go.
    region: RegionId,
    /// The regions around that one, whose values are in scope.
    open: Vec<RegionId>,
    values: FxHashMap<Id, Value>,
    /// The variables that take values out of the regions that define them.
    carriers: FxHashMap<InstId, Value>,
    phis: FxHashMap<Id, Value>,
    constructs: Vec<control::Construct>,
    /// The blocks that some branch has led to, and those that have been lowered.
    reached: FxHashSet<Id>,
    lowered: FxHashSet<Id>,
}

impl Body {
    fn new(function: Function) -> Body {
        let (region, (open, values, carriers, phis, constructs, reached, lowered)) =
            (function.body(), Default::default());
        Body { function, region, open, values, carriers, phis, constructs, reached, lowered }
    }
}

impl Build for Context<'_> {
    fn module(&self) -> &Module {
        &self.module
    }

    fn tables(&mut self) -> &mut dyn Interners {
        &mut self.module
    }

    fn function(&self) -> &Function {
        &self.body.function
    }

    fn emit(&mut self, op: Op, ty: Type, args: &[Value]) -> InstId {
        self.body.function.insert(Position::End(self.body.region), Inst::new(op, ty, args, self.span))
    }
}

impl Context<'_> {
    fn items(&mut self) -> Result<()> {
        self.globals()?;
        self.functions()?;
        self.entry_points()
    }

    fn warn(&mut self, message: String) {
        self.warnings.push(Diagnostic::warning(self.span, message).with_code(Code::InterfaceChanged));
    }
}

//! Checks the linked syntax trees and lowers them into the IR, in one walk.
//!
//! An expression lowers to an [`Operand`]: a value, a reference to memory, or an abstract number that gets its type
//! where it is used. Whatever the context adds that the user did not write carries a remark.

mod abstracts;
mod builtin;
mod comments;
mod constant;
mod construct;
mod expression;
mod function;
mod global;
mod interface;
mod operator;
mod statement;
mod types;

use std::borrow::Cow;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::ast::{File, Filter, LocalId};
use super::limits::MAX_ERRORS;
use super::link::{DeclarationId, Program};
use crate::diagnostic::{Code, Diagnostic};
use crate::ir::{
    self, Build, Function, FunctionId, GlobalId, Inst, InstId, Item, Module, Position, RegionId, Scalar, StructId,
    Table, Type, Value,
};
use crate::ops::Op;
use crate::options::Options;
use crate::source::Span;

/// Fills a module, and gives all diagnostic filters. `None` after an error.
pub(super) fn lower(
    program: &Program,
    module: &mut Module,
    options: &Options,
    diagnostics: &mut Vec<Diagnostic>,
) -> Option<Vec<Filter>> {
    let body = Body::at_module_scope(module);
    let mut context = Context {
        program,
        file: 0,
        module,
        options,
        diagnostics,
        entities: FxHashMap::default(),
        reserved: FxHashMap::default(),
        typed_constants: FxHashMap::default(),
        extents: FxHashMap::default(),
        pairs: FxHashMap::default(),
        filters: Vec::new(),
        body,
        span: Span::NONE,
        folds: false,
        constant_scalars: 0,
        errors: 0,
    };
    context.declarations();
    (context.errors == 0).then_some(context.filters)
}

/// An error that is already among the diagnostics.
#[derive(Clone, Copy, Debug)]
struct Reported;

type Lowered<T> = Result<T, Reported>;
type Values = SmallVec<[Value; 4]>;
type Operands = SmallVec<[Operand; 4]>;

#[derive(Clone)]
enum Operand {
    Value(Value),
    /// What a pointer points to.
    Reference(Value),
    /// Some lanes of the vector that a pointer points to.
    Lanes {
        pointer: Value,
        lanes: SmallVec<[u8; 4]>,
        is_rgba: bool,
    },
    Abstract(Rc<abstracts::Abstract>),
    /// The struct that `modf` or the like gives for an operand. Only the member that is used is computed.
    Pair(builtin::Pair, Rc<Operand>),
}

#[derive(Clone)]
enum Entity {
    Operand(Operand),
    Type(Type),
    Function {
        id: FunctionId,
        must_use: bool,
    },
    /// Its declaration had an error, so its uses need none.
    Broken,
}

struct Context<'a> {
    program: &'a Program,
    /// The one that is being lowered.
    file: usize,
    module: &'a mut Module,
    options: &'a Options,
    diagnostics: &'a mut Vec<Diagnostic>,
    entities: FxHashMap<DeclarationId, Entity>,
    /// Ids set aside so that items keep the source's order.
    reserved: FxHashMap<DeclarationId, Item>,
    /// An abstract constant becomes a named constant for each type at which it is used.
    typed_constants: FxHashMap<(DeclarationId, Scalar), GlobalId>,
    /// The alignment and size of each struct. The IR keeps only the offsets that `@align` leads to.
    extents: FxHashMap<StructId, types::Extent>,
    /// The textures and samplers that meet in each function's text.
    pairs: FxHashMap<DeclarationId, Vec<ir::SampledPair>>,
    filters: Vec<Filter>,
    body: Body,
    /// The code that new instructions and errors belong to.
    span: Span,
    /// Whether only the value of a constant expression is wanted, and no instructions.
    folds: bool,
    constant_scalars: usize,
    errors: usize,
}

/// A function under construction. At module scope it only holds the code of initialisers.
struct Body {
    function: Function,
    is_module_scope: bool,
    /// Where instructions go.
    region: RegionId,
    depth: usize,
    /// The values of the instructions that are constant expressions.
    known: Table<InstId, Option<Value>>,
    locals: Vec<statement::Local>,
    /// Whether a `continuing` block uses each local.
    is_carried: Vec<bool>,
    typed_constants: Vec<(LocalId, Scalar, Value)>,
    /// The loops, switches and `continuing` blocks around the current statement, the innermost last.
    targets: Vec<statement::Target>,
    pairs: Vec<ir::SampledPair>,
    /// The first comment that has not been handed out.
    next_comment: usize,
    /// The offset from which comments belong to later code.
    comments_end: u32,
}

impl Body {
    fn new(function: Function) -> Body {
        let (region, (known, locals, is_carried, typed_constants, targets, pairs)) =
            (function.body(), Default::default());
        Body {
            function,
            is_module_scope: false,
            region,
            depth: 0,
            known,
            locals,
            is_carried,
            typed_constants,
            targets,
            pairs,
            next_comment: 0,
            comments_end: u32::MAX,
        }
    }

    fn at_module_scope(module: &mut Module) -> Body {
        Body { is_module_scope: true, ..Body::new(Function::new(module.symbol("initializer"), Type::Void, Span::NONE)) }
    }
}

impl Build for Context<'_> {
    fn module(&self) -> &Module {
        self.module
    }

    fn tables(&mut self) -> &mut dyn ir::Interners {
        self.module
    }

    fn function(&self) -> &Function {
        &self.body.function
    }

    fn emit(&mut self, op: Op, ty: Type, args: &[Value]) -> InstId {
        self.body.function.insert(Position::End(self.body.region), Inst::new(op, ty, args, self.span))
    }
}

impl<'a> Context<'a> {
    fn ast(&self) -> &'a File {
        &self.program.files[self.file]
    }

    /// Runs `lower` with other code as the source of instructions and errors.
    fn at<T>(&mut self, span: Span, lower: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.span, span);
        let result = lower(self);
        self.span = outer;
        result
    }

    /// Adds an `if` or a `loop`, and returns it with its two empty regions.
    fn control(&mut self, op: Op, args: &[Value]) -> (InstId, [RegionId; 2]) {
        let id = self.emit(op, Type::Void, args);
        (id, [self.body.function.add_region(id), self.body.function.add_region(id)])
    }

    fn within<T>(&mut self, region: RegionId, lower: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.body.region, region);
        self.body.depth += 1;
        if self.body.depth == ir::MAX_NESTING {
            self.over_limit(format!("control flow is nested more than {} deep", ir::MAX_NESTING - 1));
        }
        let result = lower(self);
        self.body.depth -= 1;
        self.body.region = outer;
        result
    }

    fn last_inst(&self) -> Option<InstId> {
        self.body.function[self.body.region].last()
    }

    fn terminator(&self) -> Option<InstId> {
        self.last_inst().filter(|&last| self.body.function[last].op.is_terminator())
    }

    /// Ends the current region, unless it has ended.
    fn terminate(&mut self, op: Op, args: &[Value]) {
        if self.terminator().is_none() {
            self.emit(op, Type::Void, args);
        }
    }

    fn fail(&mut self, message: impl Into<Cow<'static, str>>) -> Reported {
        self.fail_at(self.span, message)
    }

    fn fail_at(&mut self, span: Span, message: impl Into<Cow<'static, str>>) -> Reported {
        self.report(Diagnostic::error(span, message))
    }

    fn ensure<M: Into<Cow<'static, str>>>(&mut self, holds: bool, message: impl FnOnce(&Self) -> M) -> Lowered<()> {
        if holds { Ok(()) } else { Err(self.fail(message(self))) }
    }

    fn unsupported(&mut self, what: &str) -> Reported {
        self.report(Diagnostic::error(self.span, format!("{what} is not supported")).with_code(Code::Unsupported))
    }

    fn over_limit(&mut self, message: String) -> Reported {
        self.report(Diagnostic::limit(self.span, message))
    }

    fn report(&mut self, error: Diagnostic) -> Reported {
        if self.errors < MAX_ERRORS {
            self.diagnostics.push(error);
        }
        self.errors += 1;
        Reported
    }

    fn remark(&mut self, message: impl FnOnce(&Self) -> String) {
        if self.options.trace && !self.folds {
            self.diagnostics.push(Diagnostic::remark(self.span, message(self)));
        }
    }

    /// Reports the use of something that an `enable` directive has to turn on.
    fn require(&mut self, extension: &str, what: &str) -> Lowered<()> {
        let is_enabled = self.module.settings.enables.iter().any(|&name| &self.module[name] == extension);
        self.ensure(is_enabled, |_| format!("{what} needs `enable {extension};` at the top of the file"))
    }
}

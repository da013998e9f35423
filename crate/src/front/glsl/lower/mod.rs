//! Checks the syntax tree and lowers it into the IR, in one walk.
//!
//! A [`Context`] holds the scoped names and the function under construction. An expression lowers to an
//! [`Operand`](operand::Operand): a value, a place, or a bundle of them. Whatever the context adds that the user did
//! not write carries a remark.

mod assign;
mod branch;
mod builtin;
mod call;
mod comments;
mod constant;
mod construct;
mod convert;
mod entry;
mod expression;
mod function;
mod global;
mod interface;
mod library;
mod link;
mod memory;
mod notation;
mod opaque;
mod operand;
mod operator;
mod precision;
mod predefined;
mod qualifiers;
mod resource;
mod scope;
mod statement;
mod switch;
mod types;
mod usage;

use std::borrow::Cow;

pub(crate) use link::Program;
pub(crate) use types::{is_plain_type_name, plain_type};

use super::dialect::{Since, Version};
use super::host::Host;
use super::limits::{MAX_ERRORS, MAX_INSTRUCTIONS};
use super::syntax::ast::{Ast, Name};
use super::syntax::stream::{Extent, Stream};
use super::syntax::words::Words;
use super::unsupported;
use crate::diagnostic::{Code, Diagnostic};
use crate::ir::{self, Build, Function, Inst, InstId, Module, Position, RegionId, Table, Type, Value};
use crate::ops::Op;
use crate::options::{Options, Stage};
use crate::source::{Sources, Span};

/// One parsed shader.
pub(crate) struct Unit {
    pub words: Words,
    pub stream: Stream,
    pub ast: Ast,
    pub version: Version,
    pub stage: Stage,
}

/// Adds a shader to a program. The program is of use only if no error has been reported.
pub(crate) fn lower(
    unit: &Unit,
    host: &Host,
    program: &mut Program,
    sources: &Sources,
    options: &Options,
    diagnostics: &mut Vec<Diagnostic>,
) {
    let initializers = Function::new(program.module.symbol("init_globals"), Type::Void, Span::NONE);
    let mut context = Context {
        words: &unit.words,
        stream: &unit.stream,
        ast: &unit.ast,
        version: unit.version,
        stage: unit.stage,
        host,
        host_variables: Vec::new(),
        sources,
        options,
        usage: usage::Usage::of(&unit.ast, &unit.stream, &unit.words),
        comments: comments::Comments::new(&unit.stream, &unit.words),
        scopes: scope::Scopes::new(unit.words.count()),
        body: FunctionState::new(initializers, Extent::default()),
        here: Extent::default(),
        errors: diagnostics.iter().filter(|diagnostic| diagnostic.is_error()).count(),
        emitted: 0,
        notes: Vec::new(),
        signatures: Vec::new(),
        redeclarations: Vec::new(),
        constants: Default::default(),
        interface: Default::default(),
        precisions: Default::default(),
        program,
        diagnostics,
    };
    context.items();
    context.rescue_notices();
}

/// An error that is already among the diagnostics.
#[derive(Clone, Copy, Debug)]
struct Reported;

type Lowered<T> = Result<T, Reported>;

struct Context<'a> {
    words: &'a Words,
    stream: &'a Stream,
    ast: &'a Ast,
    version: Version,
    stage: Stage,
    host: &'a Host,
    /// Those of the host's variables that are there before their first use.
    host_variables: Vec<(&'a str, operand::Operand)>,
    sources: &'a Sources,
    options: &'a Options,
    program: &'a mut Program,
    diagnostics: &'a mut Vec<Diagnostic>,
    usage: usage::Usage,
    comments: comments::Comments,
    /// How constants were written that no instruction has taken yet, the latest last.
    notes: Vec<notation::Note>,
    scopes: scope::Scopes,
    signatures: Vec<function::Signature>,
    /// The tokens of the names that only give an earlier array its size.
    redeclarations: Vec<u32>,
    constants: constant::Constants,
    interface: interface::Interface,
    precisions: precision::Precisions,
    /// Between functions, this is the one that runs the initialisers of globals.
    body: FunctionState,
    /// The code that new instructions and errors belong to.
    here: Extent,
    errors: usize,
    emitted: usize,
}

/// A function under construction.
struct FunctionState {
    function: Function,
    extent: Extent,
    /// Where instructions go.
    region: RegionId,
    depth: usize,
    /// The instructions that are constant expressions.
    known: Table<InstId, Option<constant::Known>>,
    /// The loops and switches around the current statement, innermost last.
    targets: Vec<statement::Target>,
    /// Its position among the signatures, if the source has it.
    signature: Option<usize>,
}

impl FunctionState {
    fn new(function: Function, extent: Extent) -> FunctionState {
        let (region, known) = (function.body(), Table::default());
        FunctionState { function, extent, region, depth: 0, known, targets: Vec::new(), signature: None }
    }
}

impl Build for Context<'_> {
    fn module(&self) -> &Module {
        &self.program.module
    }

    fn tables(&mut self) -> &mut dyn crate::ir::Interners {
        &mut self.program.module
    }

    fn function(&self) -> &Function {
        &self.body.function
    }

    fn emit(&mut self, op: Op, ty: Type, args: &[Value]) -> InstId {
        let id = self.insert(Position::End(self.body.region), op, ty, args);
        self.note_if_constant(id);
        self.attach_notes(id);
        id
    }
}

impl<'a> Context<'a> {
    fn insert(&mut self, position: Position, op: Op, ty: Type, args: &[Value]) -> InstId {
        self.emitted += 1;
        let inst = Inst::new(op, ty, args, self.span());
        self.body.function.insert(position, inst)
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

    fn remove(&mut self, id: InstId) {
        self.body.function.remove(id, &mut |_| {});
    }

    /// Removes what the current region has gained since `mark` was its last instruction.
    fn rewind(&mut self, mark: Option<InstId>) {
        while let Some(last) = self.last_inst().filter(|&last| Some(last) != mark) {
            self.remove(last);
        }
    }

    /// Runs `lower` with other code as the source of instructions and errors.
    fn at<T>(&mut self, extent: Extent, lower: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.here, extent);
        let result = lower(self);
        self.here = outer;
        result
    }

    fn span(&self) -> Span {
        self.stream.span(self.here)
    }

    fn text(&self, name: Name) -> &'a str {
        self.words.text(name.symbol)
    }

    fn symbol(&mut self, name: Name) -> ir::Symbol {
        self.program.module.symbol(self.words.text(name.symbol))
    }

    /// Names an instruction or a parameter.
    fn christen(&mut self, id: InstId, name: &str) {
        self.body.function[id].name = Some(self.program.module.symbol(name));
    }

    /// Guards the few constructs whose code is not in proportion to their text.
    fn check_size(&mut self) -> Lowered<()> {
        if self.emitted <= MAX_INSTRUCTIONS {
            return Ok(());
        }
        self.over_limit(format!("the shader needs more than {MAX_INSTRUCTIONS} instructions"));
        self.errors = MAX_ERRORS;
        Err(Reported)
    }

    fn error(&self, message: impl Into<Cow<'static, str>>) -> Diagnostic {
        self.stream.error(self.here, message)
    }

    fn fail(&mut self, message: impl Into<Cow<'static, str>>) -> Reported {
        self.fail_at(self.here, message)
    }

    fn fail_at(&mut self, extent: Extent, message: impl Into<Cow<'static, str>>) -> Reported {
        self.report(self.stream.error(extent, message))
    }

    fn unsupported(&mut self, feature: &str) -> Reported {
        self.report(self.error(unsupported::message(feature)).with_code(Code::Unsupported))
    }

    fn over_limit(&mut self, message: String) -> Reported {
        self.report(self.error(message).with_code(Code::Limit))
    }

    fn report(&mut self, error: Diagnostic) -> Reported {
        if self.errors < MAX_ERRORS {
            self.diagnostics.push(error);
            self.errors += 1;
        }
        Reported
    }

    fn warn(&mut self, message: impl Into<Cow<'static, str>>) {
        self.diagnostics.push(Diagnostic::warning(self.span(), message));
    }

    fn remark(&mut self, message: impl FnOnce(&Self) -> String) {
        if self.options.trace {
            self.diagnostics.push(Diagnostic::remark(self.span(), message(self)));
        }
    }

    /// Reports a feature that the shader's version lacks. Lowering goes on as if it were there.
    fn require(&mut self, since: Since, feature: impl std::fmt::Display) {
        if !self.version.has(since) {
            let error = self.error(format!("{} does not have {feature}", self.version));
            self.report(error.with_note(format!("that needs {}", self.version.first_with(since))));
        }
    }
}

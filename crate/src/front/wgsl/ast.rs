//! The syntax tree of one file. Local names are already resolved in it, and what `@if` turns off is not there.

use std::ops::Range;

use smallvec::SmallVec;

use super::lexer::Comment;
use super::number::Number;
use crate::ir::Symbol;
use crate::source::{SourceFile, Span};

pub(super) struct File {
    pub source: SourceFile,
    pub exprs: Vec<Expr>,
    /// Every use of a name that is not local.
    pub references: Vec<Reference>,
    pub declarations: Vec<Declaration>,
    pub imports: Vec<Import>,
    pub enables: Vec<Name>,
    pub requires: Vec<Name>,
    pub filters: Vec<Filter>,
    pub comments: Vec<Comment>,
    /// Where the numeric literals are.
    pub numbers: Vec<Span>,
}

impl std::ops::Index<ExprId> for File {
    type Output = Expr;

    fn index(&self, id: ExprId) -> &Expr {
        &self.exprs[id.0]
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Name {
    pub symbol: Symbol,
    pub span: Span,
}

/// A name, or WESL's `a::b::name`.
pub(super) struct Reference {
    pub path: SmallVec<[Symbol; 1]>,
    pub span: Span,
}

pub(super) struct Import {
    pub path: Vec<Symbol>,
    pub name: Name,
}

/// `diagnostic(severity, rule)`.
#[derive(Clone, Copy)]
pub(super) struct Filter {
    pub severity: Symbol,
    pub rule: Symbol,
    /// The code that it holds for; none for a directive.
    pub scope: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct ExprId(pub usize);

/// A parameter or a local declaration, numbered within its function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct LocalId(pub usize);

pub(super) type ExprIds = SmallVec<[ExprId; 2]>;

/// A value or a type.
pub(super) struct Expr {
    pub kind: ExprKind,
    pub span: Span,
}

pub(super) enum ExprKind {
    Bool(bool),
    Number(Number),
    Local(LocalId),
    /// A position in [`File::references`], and the template's arguments.
    Global(usize, ExprIds),
    /// `rows` is how many arguments each line has, if there are several lines.
    Call {
        callee: ExprId,
        args: ExprIds,
        rows: Vec<u32>,
    },
    Unary(&'static str, ExprId),
    Binary(&'static str, ExprId, ExprId),
    Index(ExprId, ExprId),
    Member(ExprId, Name),
}

pub(super) struct Attribute {
    pub name: Name,
    pub args: ExprIds,
    /// The arguments of `@builtin` and `@interpolate`, which are no expressions.
    pub words: Vec<Name>,
    pub span: Span,
}

pub(super) struct Declaration {
    pub kind: DeclarationKind,
    /// An assertion has none.
    pub name: Option<Name>,
    pub attributes: Vec<Attribute>,
    pub span: Span,
    /// Where the text before it ends.
    pub gap_start: u32,
    /// Its own among [`File::references`].
    pub references: Range<usize>,
}

pub(super) enum DeclarationKind {
    Variable(Variable),
    Alias(ExprId),
    Struct(Vec<Field>),
    Function(Function),
    Assertion(ExprId),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Keyword {
    Var,
    Let,
    Const,
    Override,
}

pub(super) struct Variable {
    pub keyword: Keyword,
    pub name: Name,
    /// The address space and the access mode.
    pub template: ExprIds,
    pub ty: Option<ExprId>,
    pub init: Option<ExprId>,
}

/// A member of a struct, or a parameter.
pub(super) struct Field {
    pub name: Name,
    pub ty: ExprId,
    pub attributes: Vec<Attribute>,
    /// With its comma.
    pub span: Span,
}

pub(super) struct Function {
    /// They are the first locals.
    pub params: Vec<Field>,
    pub result: Option<ExprId>,
    pub result_attributes: Vec<Attribute>,
    pub body: Block,
    pub local_count: usize,
    /// The locals of a loop's body that its `continuing` block uses.
    pub carried: Vec<LocalId>,
    /// Its own, and those of its statements.
    pub filters: Vec<Filter>,
}

pub(super) struct Block {
    pub statements: Vec<Statement>,
    pub span: Span,
}

pub(super) struct Statement {
    pub kind: StatementKind,
    pub span: Span,
    pub follows_empty_line: bool,
}

pub(super) enum StatementKind {
    Block(Block),
    Declare(LocalId, Variable),
    /// The operator is that of a compound assignment. `++` and `--` have no value.
    Assign {
        target: ExprId,
        operator: Option<&'static str>,
        value: Option<ExprId>,
    },
    /// `_ = value;`
    Ignore(ExprId),
    Call(ExprId),
    If {
        condition: ExprId,
        accept: Block,
        reject: Option<Box<Statement>>,
    },
    Switch {
        selector: ExprId,
        clauses: Vec<Clause>,
    },
    Loop(Box<Loop>),
    Break,
    Continue,
    Discard,
    Return(Option<ExprId>),
    Assertion(ExprId),
}

pub(super) struct Clause {
    /// `None` is `default`.
    pub selectors: Vec<Option<ExprId>>,
    pub body: Block,
    pub span: Span,
}

/// A `loop`, a `for` or a `while`.
pub(super) struct Loop {
    pub init: Option<Statement>,
    pub condition: Option<ExprId>,
    pub body: Block,
    pub continuing: Option<Block>,
    pub break_if: Option<ExprId>,
}

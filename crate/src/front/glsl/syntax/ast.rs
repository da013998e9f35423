//! The syntax tree. Expressions live in one arena, so that a long chain of operators is not a deep value.

use rustc_hash::FxHashSet;

use super::literal::Literal;
use super::stream::Extent;
use super::token::Kind;
use super::words::{Qualifier, Symbol};

#[derive(Debug, Default)]
pub(crate) struct Ast {
    pub items: Vec<Item>,
    pub exprs: Vec<Expr>,
    /// The words of statements that did not parse. One of them may have been a declaration.
    pub skipped: FxHashSet<Symbol>,
    /// Whether syntax errors have left too little for the types to be checked.
    pub damaged: bool,
}

impl std::ops::Index<ExprId> for Ast {
    type Output = Expr;

    fn index(&self, id: ExprId) -> &Expr {
        &self.exprs[id.0 as usize]
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct ExprId(pub u32);

#[derive(Clone, Copy, Debug)]
pub(crate) struct Name {
    pub symbol: Symbol,
    pub token: u32,
}

impl Name {
    pub(crate) fn extent(self) -> Extent {
        Extent::at(self.token)
    }
}

#[derive(Debug)]
pub(crate) struct Expr {
    pub kind: ExprKind,
    pub extent: Extent,
}

#[derive(Debug)]
pub(crate) enum ExprKind {
    Literal(Literal),
    Name(Name),
    Parens(ExprId),
    Unary(UnaryOp, ExprId),
    /// `++` (with `Add`) or `--` (with `Sub`).
    Step {
        op: BinaryOp,
        target: ExprId,
        postfix: bool,
    },
    Binary(BinaryOp, ExprId, ExprId),
    Assign {
        op: Option<BinaryOp>,
        target: ExprId,
        value: ExprId,
    },
    Conditional {
        condition: ExprId,
        accept: ExprId,
        reject: ExprId,
    },
    Sequence(Vec<ExprId>),
    Index(ExprId, ExprId),
    Field(ExprId, Name),
    /// `.length()`.
    Length(ExprId),
    /// A function call or a constructor; `sizes` is for an array's.
    Call {
        callee: Name,
        sizes: ArraySizes,
        args: Vec<ExprId>,
    },
    /// An initialiser in braces.
    List(Vec<ExprId>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum UnaryOp {
    Plus,
    Negate,
    Not,
    Complement,
}

impl UnaryOp {
    pub(crate) fn spelling(self) -> &'static str {
        ["+", "-", "!", "~"][self as usize]
    }
}

macro_rules! binary_ops {
    ($($variant:ident = $token:ident $(| $compound:ident)?, $precedence:literal;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum BinaryOp { $($variant,)* }

        impl BinaryOp {
            /// The operator and its precedence: higher binds tighter.
            pub(crate) fn of(kind: Kind) -> Option<(BinaryOp, u8)> {
                match kind {
                    $(Kind::$token => Some((BinaryOp::$variant, $precedence)),)*
                    _ => None,
                }
            }

            /// The operator of an assignment such as `+=`.
            pub(crate) fn of_compound(kind: Kind) -> Option<BinaryOp> {
                match kind {
                    $($(Kind::$compound => Some(BinaryOp::$variant),)?)*
                    _ => None,
                }
            }

            pub(crate) fn spelling(self) -> &'static str {
                match self { $(BinaryOp::$variant => Kind::$token.spelling(),)* }
            }
        }
    };
}

binary_ops! {
    Or = Or, 1;
    Xor = Xor, 2;
    And = And, 3;
    BitOr = Bar | BarAssign, 4;
    BitXor = Caret | CaretAssign, 5;
    BitAnd = Ampersand | AmpersandAssign, 6;
    Equal = Equal, 7;
    NotEqual = NotEqual, 7;
    Less = Less, 8;
    Greater = Greater, 8;
    LessEqual = LessEqual, 8;
    GreaterEqual = GreaterEqual, 8;
    ShiftLeft = ShiftLeft | ShiftLeftAssign, 9;
    ShiftRight = ShiftRight | ShiftRightAssign, 9;
    Add = Plus | PlusAssign, 10;
    Sub = Minus | MinusAssign, 10;
    Mul = Star | StarAssign, 11;
    Div = Slash | SlashAssign, 11;
    Rem = Percent | PercentAssign, 11;
}

/// What stands in each pair of square brackets, outermost array first.
pub(crate) type ArraySizes = Vec<Option<ExprId>>;

#[derive(Debug)]
pub(crate) struct TypeSpec {
    pub base: TypeBase,
    pub sizes: ArraySizes,
    pub extent: Extent,
}

#[derive(Debug)]
pub(crate) enum TypeBase {
    Named(Name),
    Struct { name: Option<Name>, members: Vec<Declaration> },
}

#[derive(Debug, Default)]
pub(crate) struct Qualifiers {
    pub words: Vec<(Qualifier, Name)>,
    pub layout: Vec<(Name, Option<ExprId>)>,
}

impl Qualifiers {
    pub(crate) fn has(&self, wanted: Qualifier) -> bool {
        self.words.iter().any(|(qualifier, _)| *qualifier == wanted)
    }

    pub(crate) fn storage(&self) -> Option<Qualifier> {
        self.words.iter().map(|(qualifier, _)| *qualifier).find(|qualifier| qualifier.is_storage())
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.words.is_empty() && self.layout.is_empty()
    }
}

#[derive(Debug)]
pub(crate) struct Declaration {
    pub qualifiers: Qualifiers,
    pub ty: TypeSpec,
    pub declarators: Vec<Declarator>,
    pub extent: Extent,
}

#[derive(Debug)]
pub(crate) struct Declarator {
    pub name: Name,
    pub sizes: ArraySizes,
    pub init: Option<ExprId>,
    pub extent: Extent,
}

#[derive(Debug)]
pub(crate) struct Item {
    pub kind: ItemKind,
    pub extent: Extent,
}

impl Item {
    /// The functions, variables and structs that it declares.
    pub(crate) fn names(&self) -> Vec<Name> {
        match &self.kind {
            ItemKind::Function(function) => vec![function.name],
            ItemKind::Variables(Declaration { ty, declarators, .. }) => {
                let own = if let TypeBase::Struct { name, .. } = ty.base { name } else { None };
                declarators.iter().map(|declarator| declarator.name).chain(own).collect()
            }
            _ => Vec::new(),
        }
    }
}

#[derive(Debug)]
pub(crate) enum ItemKind {
    Variables(Declaration),
    Function(Function),
    Block(InterfaceBlock),
    /// `layout(local_size_x = 8) in;` or `invariant gl_Position;`.
    Qualify(Qualifiers, Vec<Name>),
    /// `precision mediump float;`
    Precision(Name, Name),
    /// A lone semicolon.
    Nothing,
}

#[derive(Debug)]
pub(crate) struct InterfaceBlock {
    pub qualifiers: Qualifiers,
    pub name: Name,
    pub members: Vec<Declaration>,
    pub instance: Option<Declarator>,
}

#[derive(Debug)]
pub(crate) struct Function {
    pub qualifiers: Qualifiers,
    pub result: TypeSpec,
    pub name: Name,
    pub params: Vec<Param>,
    pub body: Option<Block>,
}

#[derive(Debug)]
pub(crate) struct Param {
    pub qualifiers: Qualifiers,
    pub ty: TypeSpec,
    pub name: Option<Name>,
    pub sizes: ArraySizes,
    pub extent: Extent,
}

impl Param {
    pub(crate) fn is_output(&self) -> bool {
        self.qualifiers.has(Qualifier::Out) || self.qualifiers.has(Qualifier::InOut)
    }
}

#[derive(Debug)]
pub(crate) struct Block {
    pub stmts: Vec<Stmt>,
    pub extent: Extent,
}

#[derive(Debug)]
pub(crate) struct Stmt {
    pub kind: StmtKind,
    pub extent: Extent,
}

#[derive(Debug)]
pub(crate) enum StmtKind {
    Empty,
    /// `precision mediump float;`
    Precision(Name, Name),
    Expr(ExprId),
    Declaration(Box<Declaration>),
    Block(Block),
    /// An `if` with all of its `else if`s.
    If {
        arms: Vec<(ExprId, Stmt)>,
        otherwise: Option<Box<Stmt>>,
    },
    Loop(Box<Loop>),
    Switch {
        selector: ExprId,
        cases: Vec<Case>,
    },
    Break,
    Continue,
    Discard,
    Return(Option<ExprId>),
}

/// `for`, `while` or `do`.
#[derive(Debug)]
pub(crate) struct Loop {
    pub init: Option<Stmt>,
    pub condition: Option<Condition>,
    pub step: Option<ExprId>,
    pub body: Stmt,
    /// Whether the condition comes after the body.
    pub tests_last: bool,
}

#[derive(Debug)]
pub(crate) enum Condition {
    Expr(ExprId),
    /// `while (bool more = next())`.
    Declaration(Box<Declaration>),
}

/// A run of labels and the statements after them.
#[derive(Debug)]
pub(crate) struct Case {
    /// `None` is `default`.
    pub labels: Vec<(Option<ExprId>, Extent)>,
    pub stmts: Vec<Stmt>,
}

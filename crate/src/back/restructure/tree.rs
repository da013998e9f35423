//! The syntax tree that both languages are printed from: variables, nested expressions and statements.

use std::ops::{BitOr, Index, IndexMut};

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use crate::ir::{Bits, Case, Const, GlobalId, Id, InstId, Symbol, Type};
use crate::ops::{Op, Swizzle};

macro_rules! arena {
    ($($(#[$doc:meta])* $id:ident => $field:ident: $item:ty;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub(crate) struct $id(u32);

        impl Id for $id {
            fn new(index: usize) -> Self {
                $id(index as u32)
            }

            fn index(self) -> usize {
                self.0 as usize
            }
        }

        impl Index<$id> for Tree {
            type Output = $item;

            fn index(&self, id: $id) -> &$item {
                &self.$field[id.index()]
            }
        }
    )*};
}

arena! {
    Expr => nodes: Node;
    /// A parameter, a variable or a named value.
    Local => locals: Variable;
    Block => blocks: Statements;
}

impl IndexMut<Expr> for Tree {
    fn index_mut(&mut self, expr: Expr) -> &mut Node {
        &mut self.nodes[expr.index()]
    }
}

impl IndexMut<Local> for Tree {
    fn index_mut(&mut self, local: Local) -> &mut Variable {
        &mut self.locals[local.index()]
    }
}

#[derive(Debug, Default)]
pub(crate) struct Tree {
    pub nodes: Vec<Node>,
    pub locals: Vec<Variable>,
    blocks: Vec<Statements>,
    operands: Vec<Expr>,
    /// How many operands go on each line, for the constructors that take several lines.
    pub rows: FxHashMap<Expr, Vec<u32>>,
    /// The origins of the statements that follow an empty line.
    pub paragraphs: FxHashSet<InstId>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Node {
    pub kind: Kind,
    /// A pointer for a place in memory that is not read here.
    pub ty: Type,
    pub origin: Option<InstId>,
    pub traits: Traits,
    pub depth: u8,
    /// Whether the target's compiler will evaluate it.
    pub is_constant: bool,
    /// For a literal: its digits in the source.
    pub digits: Option<Symbol>,
    /// For components of a vector: whether they are named by colour.
    pub is_rgba: bool,
    first_operand: u32,
    operand_count: u32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Kind {
    /// A scalar. A `typed` one must not be left to WGSL's abstract types.
    Literal {
        bits: Bits,
        typed: bool,
    },
    /// A composite of zeros.
    Zero,
    /// A large constant, declared once outside the functions.
    Table(Const),
    Local(Local),
    Global(GlobalId),
    /// A member of a struct, or a lane of a vector.
    Part(u32),
    Index,
    /// The members of the struct that WGSL's compare-exchange gives.
    OldValue,
    Exchanged,
    Op(Op),
    /// `&&`
    And,
    /// `||`
    Or,
    /// `?:`
    Choice,
}

/// What an expression does, itself or in any operand.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Traits {
    pub has_effect: bool,
    /// It works with other invocations, so it must not become conditional.
    pub is_anchored: bool,
    /// It calls a function or reads a texture.
    pub is_costly: bool,
}

impl Traits {
    /// Whether it makes no difference if the expression is skipped.
    pub(crate) fn can_skip(self) -> bool {
        !self.has_effect && !self.is_anchored
    }
}

impl BitOr for Traits {
    type Output = Traits;

    fn bitor(self, other: Traits) -> Traits {
        Traits {
            has_effect: self.has_effect | other.has_effect,
            is_anchored: self.is_anchored | other.is_anchored,
            is_costly: self.is_costly | other.is_costly,
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Storage {
    /// Holds SSA values.
    #[default]
    Value,
    /// A `var` of the IR.
    Memory,
    Parameter,
    /// A `const`, with its value.
    Constant(Expr),
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Variable {
    pub name: Option<Symbol>,
    /// What to call it if it has no name.
    pub hint: &'static str,
    /// A pointer only for a parameter.
    pub ty: Type,
    pub qualifiers: crate::ir::Qualifiers,
    pub storage: Storage,
    /// Whether it changes after its declaration.
    pub is_mutable: bool,
    /// Whether it can be read before it is written, and must then be zero.
    pub is_zeroed: bool,
    /// For a parameter: whether a variable of the same name takes its value.
    pub is_copied: bool,
    /// How often the text names it.
    pub mentions: u32,
}

/// Printers leave out a `break` or a `return` on the word of `exits`, so a list only changes through [`Tree::refill`],
/// which works them out again. Whoever changes the exits of a block refills those around it too.
#[derive(Debug, Default)]
pub(crate) struct Statements {
    pub list: Vec<Statement>,
    pub exits: Exits,
}

#[derive(Debug)]
pub(crate) struct Statement {
    pub kind: Stmt,
    pub origin: Option<InstId>,
}

pub(crate) type Copies = Vec<(Local, Expr)>;

#[derive(Debug)]
pub(crate) enum Stmt {
    Declare(Local, Option<Expr>),
    Assign {
        target: Expr,
        /// As in `+=`.
        op: Option<Op>,
        value: Expr,
    },
    Evaluate(Expr),
    If(Expr, [Block; 2]),
    Switch(Expr, Vec<(Vec<Case>, Block)>),
    Loop(Loop),
    Break,
    Continue,
    Return(Option<Expr>),
    Discard,
    Comment {
        text: Symbol,
        trailing: bool,
    },
    /// Assignments that all happen at once. Gone after `shape`.
    Copies(Copies),
    /// Where the values copied to these locals arrive. Gone after `shape`.
    Merge(SmallVec<[Local; 4]>),
    /// Where a variable starts as zero. Gone after `declare`.
    Fresh(Local),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Loop {
    pub form: Form,
    /// At most one statement, in a `for`.
    pub start: Option<Block>,
    /// Tested before each trip.
    pub condition: Option<Expr>,
    pub body: Block,
    pub continuing: Block,
    /// Tested after `continuing`.
    pub break_if: Option<Expr>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Form {
    /// `continuing` is any block.
    General,
    /// `for` or `while`: `continuing` fits in the header, and there is no `break_if`.
    Header,
    /// `continuing` is empty.
    DoWhile,
}

/// The ways in which control leaves some statements, as WGSL's behaviour analysis sees them.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Exits {
    pub falls: bool,
    pub breaks: bool,
    pub continues: bool,
    pub returns: bool,
}

impl BitOr for Exits {
    type Output = Exits;

    fn bitor(self, other: Exits) -> Exits {
        Exits {
            falls: self.falls | other.falls,
            breaks: self.breaks | other.breaks,
            continues: self.continues | other.continues,
            returns: self.returns | other.returns,
        }
    }
}

impl Stmt {
    pub(crate) fn assign(target: Expr, value: Expr) -> Stmt {
        Stmt::Assign { target, op: None, value }
    }

    pub(crate) fn at(self, origin: Option<InstId>) -> Statement {
        Statement { kind: self, origin }
    }

    pub(crate) fn blocks(&self) -> SmallVec<[Block; 4]> {
        match self {
            Stmt::If(_, arms) => SmallVec::from_slice(arms),
            Stmt::Switch(_, cases) => cases.iter().map(|(_, block)| *block).collect(),
            Stmt::Loop(inner) => inner.start.into_iter().chain([inner.body, inner.continuing]).collect(),
            _ => SmallVec::new(),
        }
    }
}

impl Tree {
    pub(crate) fn node(&mut self, kind: Kind, ty: Type, operands: &[Expr]) -> Expr {
        let mut node = Node {
            kind,
            ty,
            origin: None,
            traits: Traits::default(),
            depth: 0,
            is_constant: false,
            digits: None,
            is_rgba: false,
            first_operand: self.operands.len() as u32,
            operand_count: operands.len() as u32,
        };
        for &operand in operands {
            node.traits = node.traits | self[operand].traits;
            node.depth = node.depth.max(self[operand].depth.saturating_add(1));
        }
        self.operands.extend_from_slice(operands);
        self.nodes.push(node);
        Expr::new(self.nodes.len() - 1)
    }

    /// Another node like this one, with the same operands.
    pub(crate) fn duplicate(&mut self, expr: Expr) -> Expr {
        self.nodes.push(self[expr]);
        Expr::new(self.nodes.len() - 1)
    }

    pub(crate) fn operands(&self, expr: Expr) -> &[Expr] {
        &self.operands[self[expr].first_operand as usize..][..self[expr].operand_count as usize]
    }

    /// How many operands go on each line; empty for an expression that only breaks where a line is full.
    pub(crate) fn rows(&self, expr: Expr) -> &[u32] {
        self.rows.get(&expr).map_or(&[], Vec::as_slice)
    }

    pub(crate) fn local(&mut self, variable: Variable) -> Local {
        self.locals.push(variable);
        Local::new(self.locals.len() - 1)
    }

    pub(crate) fn temporary(&mut self, ty: Type, hint: &'static str) -> Local {
        self.local(Variable { ty, hint, ..Variable::default() })
    }

    pub(crate) fn mention(&mut self, local: Local) -> Expr {
        self.node(Kind::Local(local), self[local].ty, &[])
    }

    pub(crate) fn set(&mut self, local: Local, value: Expr) -> Stmt {
        Stmt::assign(self.mention(local), value)
    }

    pub(crate) fn boolean(&mut self, value: bool) -> Expr {
        let expr = self.node(Kind::Literal { bits: value.into(), typed: false }, Type::BOOL, &[]);
        self[expr].is_constant = true;
        expr
    }

    pub(crate) fn as_local(&self, expr: Expr) -> Option<Local> {
        if let Kind::Local(local) = self[expr].kind { Some(local) } else { None }
    }

    pub(crate) fn as_boolean(&self, expr: Expr) -> Option<bool> {
        match self[expr] {
            Node { kind: Kind::Literal { bits, .. }, ty: Type::BOOL, .. } => Some(bits != 0),
            _ => None,
        }
    }

    /// The variable that a place is part of.
    pub(crate) fn root(&self, mut place: Expr) -> Expr {
        while matches!(self[place].kind, Kind::Part(_) | Kind::Index | Kind::Op(Op::Swizzle(_))) {
            place = self.operands(place)[0];
        }
        place
    }

    /// The vector that an expression takes lanes of, and those lanes.
    pub(crate) fn lanes_of(&self, expr: Expr) -> Option<(Expr, Swizzle)> {
        let base = *self.operands(expr).first()?;
        match (self[expr].kind, self.stored(base)) {
            (Kind::Part(lane), Type::Vector(..)) => Some((base, Swizzle::new(&[lane as u8]))),
            (Kind::Op(Op::Swizzle(swizzle)), _) => Some((base, swizzle)),
            _ => None,
        }
    }

    /// Some lanes of a vector, or of a place that holds one.
    pub(crate) fn swizzle(&mut self, vector: Expr, swizzle: Swizzle) -> Expr {
        let (whole, lanes) = (self.stored(vector), swizzle.lanes());
        let ty = whole.scalar().map_or(whole, |scalar| Type::of(scalar, lanes.len() as u8));
        match lanes {
            [lane] => self.node(Kind::Part((*lane).into()), ty, &[vector]),
            _ if ty == whole && lanes.iter().copied().eq(0..lanes.len() as u8) => {
                let value = self.duplicate(vector);
                self[value].ty = ty;
                value
            }
            _ => self.node(Kind::Op(Op::Swizzle(swizzle)), ty, &[vector]),
        }
    }

    /// The type of a value, or of what a place holds.
    pub(crate) fn stored(&self, expr: Expr) -> Type {
        self[expr].ty.pointee().unwrap_or(self[expr].ty)
    }

    pub(crate) fn each_local(&self, expr: Expr, visit: &mut impl FnMut(Local)) {
        match self[expr].kind {
            Kind::Local(local) => visit(local),
            _ => self.operands(expr).iter().for_each(|&operand| self.each_local(operand, visit)),
        }
    }

    pub(crate) fn mentions(&self, expr: Expr, local: Local) -> bool {
        let mut found = false;
        self.each_local(expr, &mut |other| found |= other == local);
        found
    }

    /// Whether two expressions are sure to mean the same.
    pub(crate) fn is_same(&self, a: Expr, b: Expr) -> bool {
        let (left, right) = (self.operands(a), self.operands(b));
        self[a].kind == self[b].kind
            && self.stored(a) == self.stored(b)
            && !self[a].traits.has_effect
            && left.len() == right.len()
            && left.iter().zip(right).all(|(&a, &b)| self.is_same(a, b))
    }

    /// The opposite of a condition. An order between floats is not turned round, since a NaN fails both ways.
    pub(crate) fn negate(&mut self, condition: Expr) -> Expr {
        let first = self.operands(condition).first().copied();
        let is_exact = first.is_some_and(|first| matches!(self[first].ty, Type::I32 | Type::U32));
        let opposite = match (self[condition].kind, first) {
            (Kind::Literal { bits, .. }, _) => return self.boolean(bits == 0),
            (Kind::Op(Op::Not), Some(inner)) => return inner,
            (Kind::Op(Op::Eq), _) => Op::Ne,
            (Kind::Op(Op::Ne), _) => Op::Eq,
            (Kind::Op(Op::Lt), _) if is_exact => Op::Ge,
            (Kind::Op(Op::Le), _) if is_exact => Op::Gt,
            (Kind::Op(Op::Gt), _) if is_exact => Op::Le,
            (Kind::Op(Op::Ge), _) if is_exact => Op::Lt,
            _ => return self.node(Kind::Op(Op::Not), Type::BOOL, &[condition]),
        };
        let negated = self.duplicate(condition);
        self[negated].kind = Kind::Op(opposite);
        negated
    }

    pub(crate) fn block(&mut self, list: Vec<Statement>) -> Block {
        let exits = self.exits_of(&list);
        self.blocks.push(Statements { list, exits });
        Block::new(self.blocks.len() - 1)
    }

    /// `if condition { … }`
    pub(crate) fn when(&mut self, condition: Expr, list: Vec<Statement>) -> Stmt {
        Stmt::If(condition, [self.block(list), self.block(Vec::new())])
    }

    /// Empties a block, and gives its statements.
    pub(crate) fn take(&mut self, block: Block) -> Vec<Statement> {
        let list = std::mem::take(&mut self.blocks[block.index()].list);
        self.refill(block, Vec::new());
        list
    }

    pub(crate) fn refill(&mut self, block: Block, list: Vec<Statement>) {
        let exits = self.exits_of(&list);
        self.blocks[block.index()] = Statements { list, exits };
    }

    pub(crate) fn edit<T>(&mut self, block: Block, change: impl FnOnce(&mut Vec<Statement>) -> T) -> T {
        let mut list = self.take(block);
        let result = change(&mut list);
        self.refill(block, list);
        result
    }

    pub(crate) fn is_empty(&self, block: Block) -> bool {
        self[block].list.is_empty()
    }

    pub(crate) fn exits_of(&self, list: &[Statement]) -> Exits {
        let mut exits = Exits { falls: true, ..Exits::default() };
        for statement in list {
            if !exits.falls {
                break;
            }
            exits = Exits { falls: false, ..exits } | self.exits(&statement.kind);
        }
        exits
    }

    pub(crate) fn exits(&self, statement: &Stmt) -> Exits {
        let none = Exits::default();
        match statement {
            Stmt::Break => Exits { breaks: true, ..none },
            Stmt::Continue => Exits { continues: true, ..none },
            Stmt::Return(_) => Exits { returns: true, ..none },
            Stmt::If(_, [then, otherwise]) => self[*then].exits | self[*otherwise].exits,
            Stmt::Switch(_, cases) => {
                let inner = cases.iter().fold(none, |exits, (_, block)| exits | self[*block].exits);
                Exits { falls: inner.falls | inner.breaks, breaks: false, ..inner }
            }
            Stmt::Loop(inner) => {
                let body = self[inner.body].exits;
                let falls = body.breaks || inner.condition.is_some() || inner.break_if.is_some();
                Exits { falls, returns: body.returns, ..none }
            }
            _ => Exits { falls: true, ..none },
        }
    }
}

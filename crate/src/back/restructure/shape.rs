//! Gives statements the shapes that people write: `+=`, no `else` after a jump, no jump to where control would go
//! anyway.
//!
//! ```text
//! if hit {                    if hit {
//!     return;                     return;
//! } else {               =>   }
//!     t = x + 1;              x += 1;
//!     x = t;
//! }
//! return;
//! ```

use super::tree::{Block, Copies, Expr, Kind, Local, Loop, Statement, Stmt, Storage, Tree};
use super::{Dialect, copies, loops, updates};
use crate::ir::{InstId, Table};

/// The jump that is the same as reaching the end of a block.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Tail {
    None,
    Continue,
    Break,
    Return,
}

impl Tail {
    fn is(self, statement: &Stmt) -> bool {
        matches!(
            (self, statement),
            (Tail::Continue, Stmt::Continue) | (Tail::Break, Stmt::Break) | (Tail::Return, Stmt::Return(None))
        )
    }
}

pub(crate) fn shape(tree: &mut Tree, root: Block, dialect: &Dialect, minify: bool) -> Block {
    let mentions = count_mentions(tree, root);
    Shaper { tree, dialect, minify, mentions }.block(root, Tail::Return)
}

fn count_mentions(tree: &Tree, root: Block) -> Table<Local, u32> {
    let mut mentions = Table::with_length(tree.locals.len());
    for node in &tree.nodes {
        if let Kind::Local(local) = node.kind {
            mentions[local] += 1;
        }
    }
    let mut blocks = vec![root];
    while let Some(block) = blocks.pop() {
        for statement in &tree[block].list {
            blocks.extend(statement.kind.blocks());
            if let Stmt::Copies(copies) = &statement.kind {
                for &(to, _) in copies {
                    mentions[to] += 1;
                }
            }
        }
    }
    mentions
}

struct Shaper<'a> {
    tree: &'a mut Tree,
    dialect: &'a Dialect,
    minify: bool,
    /// At least how often each local is read or assigned.
    mentions: Table<Local, u32>,
}

impl Shaper<'_> {
    fn block(&mut self, block: Block, tail: Tail) -> Block {
        let mut out = Vec::new();
        self.append(block, tail, &mut out);
        self.tree.block(out)
    }

    /// Shapes a block's statements onto the end of `out`.
    fn append(&mut self, block: Block, tail: Tail, out: &mut Vec<Statement>) {
        let mut list = self.tree.take(block);
        list.retain(|statement| !self.does_nothing(&statement.kind));
        list.pop_if(|last| tail.is(&last.kind));
        let last = list.iter().rposition(|statement| !matches!(statement.kind, Stmt::Comment { .. }));
        out.reserve(list.len());
        for (index, Statement { kind, origin }) in list.into_iter().enumerate() {
            let tail = if Some(index) == last { tail } else { Tail::None };
            match kind {
                Stmt::Copies(copies) => self.copies(copies, origin, out),
                Stmt::Assign { target, value, .. } => self.assign(target, value, origin, out),
                Stmt::If(condition, arms) => self.conditional(condition, arms, tail, origin, out),
                Stmt::Switch(selector, mut cases) => {
                    for (_, case) in &mut cases {
                        *case = self.block(*case, Tail::Break);
                    }
                    out.push(Stmt::Switch(selector, cases).at(origin));
                }
                Stmt::Loop(repeated) => {
                    let repeated = self.repetition(repeated);
                    out.push(Stmt::Loop(repeated).at(origin));
                }
                other => out.push(other.at(origin)),
            }
        }
    }

    fn does_nothing(&self, statement: &Stmt) -> bool {
        match statement {
            Stmt::Copies(copies) => copies.iter().all(|&(to, value)| self.tree.as_local(value) == Some(to)),
            Stmt::Merge(_) => true,
            _ => false,
        }
    }

    fn copies(&mut self, copies: Copies, origin: Option<InstId>, out: &mut Vec<Statement>) {
        for (to, value) in copies::sequence(self.tree, copies) {
            let target = self.tree.mention(to);
            match self.take_temporary(value, out) {
                Some((computed, source)) => self.assign(target, computed, source, out),
                None => self.assign(target, value, origin, out),
            }
        }
    }

    /// `t = …; x = t;` needs no `t`. If `value` is such a `t`, takes back the last statement and gives what it computed.
    fn take_temporary(&self, value: Expr, out: &mut Vec<Statement>) -> Option<(Expr, Option<InstId>)> {
        let Some(&Statement { kind: Stmt::Assign { target, op: None, value: computed }, origin }) = out.last() else {
            return None;
        };
        let is_temporary = |local: Local| {
            self.tree.as_local(value) == Some(local)
                && self.tree[local].storage == Storage::Value
                && self.mentions[local] == 2
        };
        if !self.tree.as_local(target).is_some_and(is_temporary) {
            return None;
        }
        out.pop();
        Some((computed, origin))
    }

    fn assign(&mut self, target: Expr, value: Expr, origin: Option<InstId>, out: &mut Vec<Statement>) {
        let is_value = self.tree.as_local(target).is_some_and(|local| self.tree[local].storage == Storage::Value);
        if is_value && self.tree.is_same(target, value) {
            return;
        }
        out.push(updates::shortest(self.tree, self.dialect, target, value).at(origin));
    }

    fn conditional(
        &mut self,
        condition: Expr,
        [then, otherwise]: [Block; 2],
        tail: Tail,
        origin: Option<InstId>,
        out: &mut Vec<Statement>,
    ) {
        let then = self.block(then, tail);
        if !self.tree[then].exits.falls {
            let nothing = self.tree.block(Vec::new());
            out.push(Stmt::If(condition, [then, nothing]).at(origin));
            return self.append(otherwise, tail, out);
        }

        let otherwise = self.block(otherwise, tail);
        let is_guard = !self.tree[otherwise].exits.falls && self.tree[otherwise].list.len() == 1;
        if is_guard {
            let opposite = self.tree.negate(condition);
            let nothing = self.tree.block(Vec::new());
            out.push(Stmt::If(opposite, [otherwise, nothing]).at(origin));
            out.extend(self.tree.take(then));
            return;
        }

        match (self.tree.is_empty(then), self.tree.is_empty(otherwise)) {
            (true, true) if !self.tree[condition].traits.has_effect => {}
            (true, false) => {
                let opposite = self.tree.negate(condition);
                out.push(Stmt::If(opposite, [otherwise, then]).at(origin));
            }
            _ => out.push(Stmt::If(condition, [then, otherwise]).at(origin)),
        }
    }

    fn repetition(&mut self, repeated: Loop) -> Loop {
        let mut parts = loops::Parts::default();
        self.append(repeated.body, Tail::Continue, &mut parts.body);
        if let Some(test) = repeated.break_if {
            parts.break_if = Some(self.keep_test(test, repeated.continuing));
        }
        self.append(repeated.continuing, Tail::None, &mut parts.continuing);
        loops::choose_form(self.tree, self.dialect, self.minify, parts)
    }

    /// A `break_if` is tested after its copies are made, so one that reads what they overwrite is computed first.
    fn keep_test(&mut self, test: Expr, continuing: Block) -> Expr {
        let tree = &mut *self.tree;
        let Some(Statement { kind: Stmt::Copies(copies), .. }) = tree[continuing].list.last() else { return test };
        let overwrites = |&(to, value): &(Local, Expr)| tree.as_local(value) != Some(to) && tree.mentions(test, to);
        if !copies.iter().any(overwrites) {
            return test;
        }
        let done = tree.temporary(tree[test].ty, "done");
        let statement = tree.set(done, test).at(tree[test].origin);
        tree.edit(continuing, |list| list.insert(list.len() - 1, statement));
        tree.mention(done)
    }
}

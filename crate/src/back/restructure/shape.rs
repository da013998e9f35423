//! Gives statements the shapes that people write: `for`, `while`, `+=`, no `else` after a jump, no jump to where
//! control would go anyway.

use super::tree::{Block, Copies, Expr, Form, Kind, Local, Loop, Statement, Stmt, Storage, Tree};
use super::{Dialect, copies, updates};
use crate::ir::{InstId, Table};

/// The jump that is the same as reaching the end of a block.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Tail {
    None,
    Continue,
    Break,
    Return,
}

pub fn shape(tree: &mut Tree, root: Block, dialect: &Dialect, minify: bool) -> Block {
    let mut mentions = Table::<Local, u32>::with_length(tree.locals.len());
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
                copies.iter().for_each(|&(to, _)| mentions[to] += 1);
            }
        }
    }
    Shaper { tree, dialect, minify, mentions }.block(root, Tail::Return)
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

    fn append(&mut self, block: Block, tail: Tail, out: &mut Vec<Statement>) {
        let mut list = self.tree.take(block);
        list.retain_mut(|statement| match &mut statement.kind {
            Stmt::Copies(copies) => {
                copies.retain(|&(to, value)| self.tree.as_local(value) != Some(to));
                !copies.is_empty()
            }
            other => !matches!(other, Stmt::Merge(_)),
        });
        let ending = match list.last().map(|last| &last.kind) {
            Some(Stmt::Continue) => Tail::Continue,
            Some(Stmt::Break) => Tail::Break,
            Some(Stmt::Return(None)) => Tail::Return,
            _ => Tail::None,
        };
        if ending == tail && tail != Tail::None {
            list.pop();
        }
        let last = list.iter().rposition(|statement| !matches!(statement.kind, Stmt::Comment { .. }));
        out.reserve(list.len());
        for (index, Statement { kind, origin }) in list.into_iter().enumerate() {
            let tail = if Some(index) == last { tail } else { Tail::None };
            match kind {
                Stmt::Copies(copies) => self.copies(copies, origin, out),
                Stmt::Assign { target, value, .. } => self.assign(target, value, origin, out),
                Stmt::If(condition, arms) => self.conditional(condition, arms, tail, origin, out),
                Stmt::Switch(selector, mut cases) => {
                    cases.iter_mut().for_each(|(_, case)| *case = self.block(*case, Tail::Break));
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

    fn copies(&mut self, copies: Copies, origin: Option<InstId>, out: &mut Vec<Statement>) {
        for (to, mut value) in copies::sequence(self.tree, copies) {
            let mut origin = origin;
            // `let t = …; x = t;` needs no `t`.
            if let Some(&Statement { kind: Stmt::Assign { target, op: None, value: computed }, origin: source }) =
                out.last()
                && let Some(temporary) = self.tree.as_local(target)
                && self.tree.as_local(value) == Some(temporary)
                && self.tree[temporary].storage == Storage::Value
                && self.mentions[temporary] == 2
            {
                out.pop();
                (value, origin) = (computed, source);
            }
            let target = self.tree.mention(to);
            self.assign(target, value, origin, out);
        }
    }

    fn assign(&mut self, target: Expr, value: Expr, origin: Option<InstId>, out: &mut Vec<Statement>) {
        let is_value = self.tree.as_local(target).is_some_and(|local| self.tree[local].storage == Storage::Value);
        if !(is_value && self.tree.is_same(target, value)) {
            out.push(updates::shortest(self.tree, self.dialect, target, value).at(origin));
        }
    }

    fn conditional(
        &mut self,
        mut condition: Expr,
        mut arms: [Block; 2],
        tail: Tail,
        origin: Option<InstId>,
        out: &mut Vec<Statement>,
    ) {
        let mut then = self.block(arms[0], tail);
        if self.tree[then].exits.falls {
            arms[1] = self.block(arms[1], tail);
            let is_guard = !self.tree[arms[1]].exits.falls && self.tree[arms[1]].list.len() == 1;
            if self.tree.is_empty(then) && self.tree.is_empty(arms[1]) && !self.tree[condition].traits.has_effect {
                return;
            }
            if is_guard || (self.tree.is_empty(then) && !self.tree.is_empty(arms[1])) {
                condition = self.tree.negate(condition);
                std::mem::swap(&mut then, &mut arms[1]);
            }
            let rest = if is_guard { self.tree.take(arms[1]) } else { Vec::new() };
            let otherwise = if is_guard { self.tree.block(Vec::new()) } else { arms[1] };
            out.push(Stmt::If(condition, [then, otherwise]).at(origin));
            out.extend(rest);
        } else {
            out.push(Stmt::If(condition, [then, self.tree.block(Vec::new())]).at(origin));
            self.append(arms[1], tail, out);
        }
    }

    fn repetition(&mut self, repeated: Loop) -> Loop {
        let (mut body, mut continuing) = (Vec::new(), Vec::new());
        self.append(repeated.body, Tail::Continue, &mut body);
        let mut break_if = repeated.break_if.map(|test| self.keep_test(test, repeated.continuing));
        self.append(repeated.continuing, Tail::None, &mut continuing);
        let skips = self.tree.exits_of(&body).continues;
        let has_fresh = continuing.iter().any(|statement| matches!(statement.kind, Stmt::Fresh(_)));
        let mut condition = self.header_test(&body).filter(|_| break_if.is_none());
        if !skips {
            let is_step = |statement: &Statement| match (&statement.kind, condition) {
                (Stmt::Assign { target, .. }, Some(test)) => {
                    self.tree.as_local(*target).is_some_and(|local| self.tree.mentions(test, local))
                }
                _ => false,
            };
            let kept = match &continuing[..] {
                all if self.fits_header(all) && break_if.is_none() => all.len(),
                [.., last] if is_step(last) && !has_fresh => 1,
                [first, second] if is_step(first) && self.commute(first, second) => {
                    continuing.swap(0, 1);
                    1
                }
                _ => 0,
            };
            body.extend(continuing.drain(..continuing.len() - kept));
            if continuing.is_empty() && self.minify && body.len() > 1 && body.last().is_some_and(is_step) {
                continuing.extend(body.pop());
            }
        }
        let form = match break_if {
            None if self.fits_header(&continuing) => Form::Header,
            Some(_) if self.dialect.has_do_while && continuing.is_empty() && !has_fresh => Form::DoWhile,
            Some(test) if !skips => {
                let arms = [self.tree.block(vec![Stmt::Break.at(None)]), self.tree.block(Vec::new())];
                body.push(Stmt::If(test, arms).at(None));
                break_if = None;
                Form::Header
            }
            _ => Form::General,
        };
        condition = condition.filter(|_| form == Form::Header).map(|test| self.tree.negate(test));
        if condition.is_some() {
            body.remove(0);
        }
        // WGSL rejects a loop that has no way out, unless it has a test.
        let exits = self.tree.exits_of(&body);
        if !exits.breaks && !exits.returns && condition.is_none() && break_if.is_none() {
            match form {
                Form::Header => condition = Some(self.tree.boolean(true)),
                _ => break_if = Some(self.tree.boolean(false)),
            }
        }
        Loop {
            form,
            start: None,
            condition,
            body: self.tree.block(body),
            continuing: self.tree.block(continuing),
            break_if,
        }
    }

    /// A `break_if` is tested after its copies are made, so one that reads what they overwrite is computed first.
    fn keep_test(&mut self, test: Expr, continuing: Block) -> Expr {
        let tree = &mut *self.tree;
        let overwrites = |&(to, value): &(Local, Expr)| tree.as_local(value) != Some(to) && tree.mentions(test, to);
        match tree[continuing].list.last().map(|last| &last.kind) {
            Some(Stmt::Copies(copies)) if copies.iter().any(overwrites) => {
                let (done, index) = (tree.temporary(tree[test].ty, "done"), tree[continuing].list.len() - 1);
                let statement = tree.set(done, test).at(tree[test].origin);
                tree[continuing].list.insert(index, statement);
                tree.mention(done)
            }
            _ => test,
        }
    }

    /// The condition of the `if … { break; }` that a loop's body starts with.
    fn header_test(&self, body: &[Statement]) -> Option<Expr> {
        let Stmt::If(test, [then, otherwise]) = body.first()?.kind else { return None };
        let only_breaks = matches!(self.tree[then].list[..], [Statement { kind: Stmt::Break, .. }]);
        (only_breaks && self.tree.is_empty(otherwise)).then_some(test)
    }

    fn fits_header(&self, continuing: &[Statement]) -> bool {
        let is_simple = |statement: &Statement| match statement.kind {
            // A value that is only used here would have to be declared outside the loop.
            Stmt::Assign { target, op: None, value } => self.tree.as_local(target).is_none_or(|local| {
                continuing.len() == 1 || self.tree[local].storage != Storage::Value || self.tree.mentions(value, local)
            }),
            Stmt::Assign { .. } | Stmt::Evaluate(_) => true,
            _ => false,
        };
        continuing.len() <= if self.dialect.has_comma { 4 } else { 1 } && continuing.iter().all(is_simple)
    }

    /// Whether two assignments to locals can change places.
    fn commute(&self, a: &Statement, b: &Statement) -> bool {
        let ignores = |a: &Statement, b: &Statement| match (&a.kind, &b.kind) {
            (&Stmt::Assign { value, .. }, &Stmt::Assign { target, .. }) => {
                let is_unread = |local| !self.tree.mentions(value, local);
                self.tree.as_local(target).is_some_and(is_unread) && !self.tree[value].traits.has_effect
            }
            _ => false,
        };
        let target = |statement: &Statement| match statement.kind {
            Stmt::Assign { target, .. } => self.tree.as_local(target),
            _ => None,
        };
        ignores(a, b) && ignores(b, a) && target(a) != target(b)
    }
}

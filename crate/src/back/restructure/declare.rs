//! Declares each local in the innermost block that holds all its uses, just before the first.
//!
//! ```text
//! if c { x = f(); } else { x = 0; }         var x = 0;
//! i = 0;                               =>   if c { x = f(); }
//! for (; i < x; i++) { … }                  for (var i = 0; i < x; i++) { … }
//! ```

use super::tree::{Block, Expr, Form, Kind, Local, Loop, Statement, Stmt, Storage, Tree};
use crate::ir::{Id, InstId, Table};
use crate::ops::Op;

/// The most assignments in an arm that does no more than give default values.
const MAX_DEFAULTS: usize = 8;

/// How many statements before a loop are searched for the start of its counter.
const MAX_START_DISTANCE: usize = 16;

/// A statement of a block.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Site {
    block: Block,
    index: usize,
}

#[derive(Clone, Copy, Default)]
struct Scope {
    parent: Option<Site>,
    /// The statement that is being visited, until the block is done.
    cursor: Option<usize>,
    loop_depth: usize,
}

#[derive(Clone, Copy, Default)]
struct Usage {
    /// The first statement that mentions it, in the innermost block that holds every mention so far.
    first: Option<Site>,
    last_index: usize,
    writes: u32,
    /// For a variable that starts as zero.
    fresh: Option<Fresh>,
}

/// Where the source declared a variable without a value.
#[derive(Clone, Copy)]
struct Fresh {
    site: Site,
    origin: Option<InstId>,
}

pub(crate) fn declare(tree: &mut Tree, root: Block, minify: bool) {
    let usage = Table::with_length(tree.locals.len());
    let mut survey = Survey { tree, scopes: Table::default(), usage, mentions: Table::default(), blocks: Vec::new() };
    survey.block(root, Scope::default());
    let Survey { scopes, usage, mentions, mut blocks, .. } = survey;
    let mut sites: Vec<(Site, Local)> = Vec::new();
    for local in (0..tree.locals.len()).map(Local::new) {
        tree[local].mentions = mentions[local];
        tree[local].is_mutable = usage[local].writes > 1;
        if tree[local].storage == Storage::Parameter {
            continue;
        }
        let Some(mut site) = usage[local].first else { continue };
        if let Some(fresh) = usage[local].fresh
            && first_value(tree, &tree[site.block].list[site.index].kind, local).is_none()
        {
            tree[local].is_zeroed = true;
            // Inside a further loop it would be zeroed on every trip.
            while scopes[site.block].loop_depth > scopes[fresh.site.block].loop_depth
                && let Some(parent) = scopes[site.block].parent
            {
                site = parent;
            }
            if !minify && site.block == fresh.site.block {
                site = site.min(fresh.site);
            }
        }
        sites.push((site, local));
    }
    sites.sort_unstable();
    // Inner blocks first: an outer declaration may take a statement from an arm, which moves the rest.
    blocks.reverse();
    for block in blocks {
        let start = sites.partition_point(|(site, _)| site.block < block);
        let count = sites[start..].partition_point(|(site, _)| site.block == block);
        Declarer { tree, usage: &usage, minify }.block(block, &sites[start..start + count]);
    }
    demote_constants(tree);
}

/// A `const` that had to be declared ahead of its value is a variable, and what is computed from it no constant.
fn demote_constants(tree: &mut Tree) {
    // A constant's local is made after those that its value mentions.
    for local in (0..tree.locals.len()).map(Local::new) {
        let Storage::Constant(value) = tree[local].storage else { continue };
        let mut is_constant = !tree[local].is_mutable;
        tree.each_local(value, &mut |read| is_constant &= matches!(tree[read].storage, Storage::Constant(_)));
        if !is_constant {
            tree[local].storage = Storage::Value;
        }
    }
}

/// The value that a statement gives to the whole of a local, without reading it.
fn first_value(tree: &Tree, statement: &Stmt, local: Local) -> Option<Expr> {
    let &Stmt::Assign { target, op: None, value } = statement else { return None };
    (tree.as_local(target) == Some(local) && !tree.mentions(value, local)).then_some(value)
}

struct Survey<'a> {
    tree: &'a Tree,
    scopes: Table<Block, Scope>,
    usage: Table<Local, Usage>,
    mentions: Table<Local, u32>,
    /// Each block, before those in it.
    blocks: Vec<Block>,
}

impl Survey<'_> {
    fn block(&mut self, block: Block, scope: Scope) {
        self.scopes[block] = scope;
        self.blocks.push(block);
        for (index, statement) in self.tree[block].list.iter().enumerate() {
            self.scopes[block].cursor = Some(index);
            self.statement(statement, Site { block, index });
        }
        self.scopes[block].cursor = None;
    }

    fn statement(&mut self, statement: &Statement, site: Site) {
        let loop_depth = self.scopes[site.block].loop_depth;
        let inner = Scope { parent: Some(site), cursor: None, loop_depth };
        match statement.kind {
            Stmt::Fresh(local) => self.usage[local].fresh = Some(Fresh { site, origin: statement.origin }),
            Stmt::Assign { target, op, value } => {
                if let Some(local) = self.tree.as_local(self.tree.root(target)) {
                    self.usage[local].writes +=
                        if op.is_none() && self.tree.as_local(target).is_some() { 1 } else { 2 };
                }
                self.expression(target, site, false);
                self.expression(value, site, false);
            }
            Stmt::Loop(repeated) => self.repetition(repeated, site, Scope { loop_depth: loop_depth + 1, ..inner }),
            Stmt::Evaluate(value) | Stmt::Return(Some(value)) | Stmt::If(value, _) | Stmt::Switch(value, _) => {
                self.expression(value, site, false);
                statement.kind.blocks().into_iter().for_each(|block| self.block(block, inner));
            }
            _ => {}
        }
    }

    fn repetition(&mut self, repeated: Loop, site: Site, inner: Scope) {
        repeated.condition.into_iter().for_each(|test| self.expression(test, site, false));
        self.block(repeated.body, inner);
        let (continuing, last) = (repeated.continuing, self.tree[repeated.continuing].list.len().checked_sub(1));
        if repeated.form == Form::Header {
            self.tree[continuing].list.iter().for_each(|statement| self.statement(statement, site));
        } else {
            self.block(continuing, inner);
        }
        if let Some(test) = repeated.break_if {
            self.scopes[continuing].cursor = last;
            self.expression(test, last.map_or(site, |index| Site { block: continuing, index }), false);
            self.scopes[continuing].cursor = None;
        }
    }

    fn expression(&mut self, expr: Expr, site: Site, is_argument: bool) {
        let (tree, node) = (self.tree, &self.tree[expr]);
        let passes_pointer = is_argument && node.ty.space().is_some();
        if passes_pointer && let Some(local) = tree.as_local(tree.root(expr)) {
            self.usage[local].writes += 2;
        }
        let Kind::Local(local) = node.kind else {
            let is_call = matches!(node.kind, Kind::Op(Op::Call(_)));
            for &operand in tree.operands(expr) {
                self.expression(operand, site, is_call);
            }
            return;
        };
        self.mentions[local] += 1;
        let usage = &mut self.usage[local];
        let first = usage.first.get_or_insert(site);
        while let Scope { cursor: None, parent: Some(parent), .. } = self.scopes[first.block] {
            *first = parent;
        }
        usage.last_index = self.scopes[first.block].cursor.unwrap_or(first.index);
    }
}

struct Declarer<'a> {
    tree: &'a mut Tree,
    usage: &'a Table<Local, Usage>,
    minify: bool,
}

impl Declarer<'_> {
    fn block(&mut self, block: Block, mut sites: &[(Site, Local)]) {
        let list = self.tree.take(block);
        let mut out = Vec::with_capacity(list.len() + sites.len());
        let mut owes_empty_line = false;
        for (index, mut statement) in list.into_iter().enumerate() {
            let count = sites.partition_point(|(site, _)| site.index == index);
            let (here, later) = sites.split_at(count);
            sites = later;
            if !here.is_empty() {
                self.declare_at(&mut statement, here, &mut out);
            }
            if let Stmt::Loop(repeated) = &mut statement.kind
                && let Some(position) = self.find_start(repeated, &out, index)
            {
                let start = out.remove(position);
                repeated.start = Some(self.tree.block(vec![start]));
            }
            // The empty line before a declaration that moves away stays behind.
            if let Some(origin) = statement.origin {
                let moves_away = matches!(statement.kind, Stmt::Fresh(_)) && here.is_empty();
                if moves_away {
                    owes_empty_line |= self.tree.paragraphs.remove(&origin);
                } else if std::mem::take(&mut owes_empty_line) {
                    self.tree.paragraphs.insert(origin);
                }
            }
            if !matches!(statement.kind, Stmt::Fresh(_)) {
                out.push(statement);
            }
        }
        self.tree.refill(block, out);
    }

    /// Declares the locals that a statement is the first to mention: in it, or among the statements `before` it.
    fn declare_at(&mut self, statement: &mut Statement, locals: &[(Site, Local)], before: &mut Vec<Statement>) {
        let is_heading = |statement: &&Statement| matches!(statement.kind, Stmt::Comment { trailing: false, .. });
        let above_comments = before.len() - before.iter().rev().take_while(is_heading).count();
        for &(_, local) in locals.iter().rev() {
            if let Some(value) = first_value(self.tree, &statement.kind, local) {
                statement.kind = Stmt::Declare(local, Some(value));
                continue;
            }
            self.tree[local].is_mutable = true;
            let value = self.take_default(&mut statement.kind, local);
            let origin = self.usage[local].fresh.and_then(|fresh| fresh.origin);
            // A variable that the source declared earlier goes above the comments that introduce the statement.
            let is_earlier = origin.is_some() && !matches!(statement.kind, Stmt::Fresh(_));
            let position = if is_earlier { above_comments } else { before.len() };
            before.insert(position, Stmt::Declare(local, value).at(origin));
        }
    }

    /// Takes `x = …` from an arm that does nothing but give such plain values, to be the first value of `x`.
    fn take_default(&mut self, statement: &mut Stmt, local: Local) -> Option<Expr> {
        let Stmt::If(condition, arms) = statement else { return None };
        let tree = &mut *self.tree;
        let [then, otherwise] = *arms;
        if tree[local].storage != Storage::Value || tree.is_empty(then) {
            return None;
        }
        let would_empty_both = tree[then].list.len() == 1 && tree.is_empty(otherwise);
        let arm = if gives_only_defaults(tree, otherwise) {
            otherwise
        } else if gives_only_defaults(tree, then) && !would_empty_both {
            then
        } else {
            return None;
        };
        let index = tree[arm].list.iter().position(|other| first_value(tree, &other.kind, local).is_some())?;
        let assignment = tree.edit(arm, |list| list.remove(index));
        if tree.is_empty(then) {
            *condition = tree.negate(*condition);
            arms.swap(0, 1);
        }
        first_value(tree, &assignment.kind, local)
    }

    /// Finds the statement that starts a loop's counter among those `before` the loop, which is statement `index`.
    fn find_start(&self, repeated: &Loop, before: &[Statement], index: usize) -> Option<usize> {
        let tree = &*self.tree;
        if repeated.form != Form::Header || tree.is_empty(repeated.continuing) {
            return None;
        }
        // A variable that the loop only tests will do, if none that it steps is found.
        let mut tested = None;
        let mut passed: Vec<(Local, Option<Expr>)> = Vec::new();
        for (position, statement) in before.iter().enumerate().rev().take(MAX_START_DISTANCE) {
            let (local, value, fits_header) = match statement.kind {
                Stmt::Declare(local, value) => (local, value, self.usage[local].last_index <= index),
                Stmt::Assign { target, op: None, value } if let Some(local) = tree.as_local(target) => {
                    (local, Some(value), self.minify)
                }
                _ => break,
            };
            if fits_header && value.is_some_and(|value| can_move_past(tree, local, value, &passed)) {
                if assigns(tree, repeated.continuing, local) {
                    return Some(position);
                }
                let is_tested = repeated.condition.is_some_and(|test| tree.mentions(test, local));
                if is_tested && tested.is_none() && (self.minify || tree[local].is_mutable) {
                    tested = Some(position);
                }
            }
            passed.push((local, value));
        }
        tested
    }
}

/// Whether an arm only assigns values that are the same before its `if`.
fn gives_only_defaults(tree: &Tree, arm: Block) -> bool {
    let is_fixed =
        |read: Local| !tree[read].is_mutable && tree[read].storage != Storage::Memory && !assigns(tree, arm, read);
    let is_default = |statement: &Statement| match statement.kind {
        Stmt::Assign { target, op: None, value } if tree.as_local(target).is_some() => {
            tree[value].is_constant || tree.as_local(value).is_some_and(is_fixed)
        }
        _ => false,
    };
    let list = &tree[arm].list;
    (1..=MAX_DEFAULTS).contains(&list.len()) && list.iter().all(is_default)
}

/// Whether one of a block's own statements assigns to the whole of a local.
fn assigns(tree: &Tree, block: Block, local: Local) -> bool {
    tree[block].list.iter().any(|statement| match statement.kind {
        Stmt::Assign { target, .. } => tree.as_local(target) == Some(local),
        _ => false,
    })
}

/// Whether `local = value` can go after the assignments that now follow it.
fn can_move_past(tree: &Tree, local: Local, value: Expr, later: &[(Local, Option<Expr>)]) -> bool {
    let involves_local = |&(other, other_value): &(Local, Option<Expr>)| {
        other == local || other_value.is_some_and(|other_value| tree.mentions(other_value, local))
    };
    later.is_empty() || (tree[value].is_constant && !later.iter().any(involves_local))
}

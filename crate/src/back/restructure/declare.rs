//! Declares each local in the innermost block that holds all its uses, just before the first.

use super::tree::{Block, Expr, Form, Kind, Local, Loop, Statement, Stmt, Storage, Tree};
use crate::ir::{Id, InstId, Table};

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
    /// For a variable that starts as zero: in how many loops it does, and its instruction.
    fresh: Option<(usize, Option<InstId>)>,
}

pub fn declare(tree: &mut Tree, root: Block, minify: bool) {
    let usage = Table::with_length(tree.locals.len());
    let mut survey = Survey { tree, scopes: Table::default(), usage, mentions: Table::default(), blocks: Vec::new() };
    survey.block(root, Scope::default());
    let Survey { scopes, usage, mentions, mut blocks, .. } = survey;
    let mut sites: Vec<(Site, Local)> = Vec::new();
    for local in (0..tree.locals.len()).map(Local::new) {
        tree[local].mentions = mentions[local];
        tree[local].is_mutable = usage[local].writes > 1;
        let Some(mut site) = usage[local].first.filter(|_| tree[local].storage != Storage::Parameter) else { continue };
        if let Some((depth, _)) = usage[local].fresh
            && first_value(tree, &tree[site.block].list[site.index].kind, local).is_none()
        {
            tree[local].is_zeroed = true;
            while let Some(parent) = scopes[site.block].parent.filter(|_| scopes[site.block].loop_depth > depth) {
                site = parent;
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
            Stmt::Fresh(local) => self.usage[local].fresh = Some((loop_depth, statement.origin)),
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
        if let Some(local) =
            (is_argument && node.ty.space().is_some()).then(|| tree.as_local(tree.root(expr))).flatten()
        {
            self.usage[local].writes += 2;
        }
        let Kind::Local(local) = node.kind else {
            let is_call = matches!(node.kind, Kind::Op(crate::ops::Op::Call(_)));
            return tree.operands(expr).iter().for_each(|&operand| self.expression(operand, site, is_call));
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
        for (index, mut statement) in list.into_iter().enumerate() {
            let here = sites.split_off(..sites.partition_point(|(site, _)| site.index == index)).unwrap_or_default();
            // A variable that the source declared earlier goes above the comments that introduce the statement.
            let is_heading = |statement: &Statement| matches!(statement.kind, Stmt::Comment { trailing: false, .. });
            let above =
                out.len() - out.iter().rev().take(here.len() * 64).take_while(|&other| is_heading(other)).count();
            for &(_, local) in here.iter().rev() {
                if let Some(value) = first_value(self.tree, &statement.kind, local) {
                    statement.kind = Stmt::Declare(local, Some(value));
                } else {
                    self.tree[local].is_mutable = true;
                    let origin = self.usage[local].fresh.and_then(|(_, origin)| origin);
                    let position = if origin.is_some() { above } else { out.len() };
                    out.insert(
                        position,
                        Stmt::Declare(local, self.default_value(&mut statement.kind, local)).at(origin),
                    );
                }
            }
            if let Stmt::Loop(repeated) = &mut statement.kind {
                repeated.start = self.loop_start(repeated, &mut out, index);
            }
            if !matches!(statement.kind, Stmt::Fresh(_)) {
                out.push(statement);
            }
        }
        self.tree[block].list = out;
    }

    /// Takes `x = …` from an arm that does nothing but give such plain values, to be the first value of `x`.
    fn default_value(&mut self, statement: &mut Stmt, local: Local) -> Option<Expr> {
        let Stmt::If(condition, arms) = statement else { return None };
        let tree = &mut *self.tree;
        let is_plain = |statement: &Statement| match statement.kind {
            Stmt::Assign { target, op: None, value } => {
                let is_fixed = |read: Local| !tree[read].is_mutable && tree[read].storage != Storage::Memory;
                tree.as_local(target).is_some()
                    && (tree[value].is_constant || tree.as_local(value).is_some_and(is_fixed))
            }
            _ => false,
        };
        let is_default = |arm: Block| (1..=8).contains(&tree[arm].list.len()) && tree[arm].list.iter().all(is_plain);
        let arm = [1, 0].into_iter().find(|&arm| is_default(arms[arm]))?;
        (tree[local].storage == Storage::Value && !tree.is_empty(arms[0])).then_some(())?;
        let mut list = tree[arms[arm]].list.iter().enumerate();
        let (index, value) = list.find_map(|(index, other)| Some((index, first_value(tree, &other.kind, local)?)))?;
        (arm == 1 || tree[arms[0]].list.len() > 1 || !tree.is_empty(arms[1])).then_some(())?;
        tree[arms[arm]].list.remove(index);
        if tree.is_empty(arms[0]) {
            *condition = tree.negate(*condition);
            arms.swap(0, 1);
        }
        Some(value)
    }

    /// Takes the statement that starts a loop's counter from those before the loop, which is statement `index`.
    fn loop_start(&mut self, repeated: &Loop, before: &mut Vec<Statement>, index: usize) -> Option<Block> {
        let tree = &*self.tree;
        let steps = &tree[repeated.continuing].list;
        (repeated.form == Form::Header && !steps.is_empty()).then_some(())?;
        let is_stepped = |local: Local| {
            steps
                .iter()
                .any(|step| matches!(step.kind, Stmt::Assign { target, .. } if tree.as_local(target) == Some(local)))
        };
        let is_counter =
            |local: Local| is_stepped(local) || repeated.condition.is_some_and(|test| tree.mentions(test, local));
        let mut passed: Vec<(Local, Option<Expr>)> = Vec::new();
        let mut found = None;
        for (position, statement) in before.iter().enumerate().rev().take(16) {
            let (local, value, fits) = match statement.kind {
                Stmt::Declare(local, value) => (local, value, self.usage[local].last_index <= index),
                Stmt::Assign { target, op: None, value } if tree.as_local(target).is_some() => {
                    (tree.as_local(target)?, Some(value), self.minify)
                }
                _ => break,
            };
            let is_fixed = value.is_some_and(|value| passed.is_empty() || tree[value].is_constant);
            let is_unread = passed
                .iter()
                .all(|&(other, value)| other != local && value.is_none_or(|value| !tree.mentions(value, local)));
            if fits && is_fixed && is_unread && is_counter(local) && (found.is_none() || is_stepped(local)) {
                found = Some(position);
                if is_stepped(local) {
                    break;
                }
            }
            passed.push((local, value));
        }
        let start = before.remove(found?);
        Some(self.tree.block(vec![start]))
    }
}

//! Lets SSA values that are never live together share a variable, so that the copies between them go.
//!
//! ```text
//! if c { a = f(); r = a; } else { r = b; }    =>    if c { b = f(); }
//! use(r);                                           use(b);
//! ```

use rustc_hash::FxHashMap;

use super::liveness::{self, Definition, Liveness, Spans};
use super::tree::{Block, Kind, Local, Stmt, Storage, Tree};
use crate::ir::{Id, Symbol, Type};

/// How many earlier variables of its type a minified value tries to reuse.
const MAX_REUSE_TRIES: usize = 48;

/// `params` are the parameters that can be assigned to.
pub(crate) fn coalesce(tree: &mut Tree, params: &[Local], root: Block, minify: bool) {
    let liveness = liveness::analyse(tree, params, root);
    let leaders = (0..tree.locals.len()).map(Local::new).collect();
    let mut classes = Classes { tree, liveness, leaders, minify };
    classes.join_last_tests();
    for (to, from) in std::mem::take(&mut classes.liveness.copies) {
        classes.join(to, from);
    }
    let definitions = std::mem::take(&mut classes.liveness.definitions);
    if minify {
        classes.reuse(&definitions)
    } else {
        classes.join_namesakes(&definitions)
    }
    let leaders: Vec<Local> = (0..classes.leaders.len()).map(|index| classes.leader(Local::new(index))).collect();
    rename(tree, root, &leaders);
}

/// Puts each local's leader in its place.
fn rename(tree: &mut Tree, root: Block, leaders: &[Local]) {
    for node in &mut tree.nodes {
        if let Kind::Local(local) = &mut node.kind {
            *local = leaders[local.index()];
        }
    }
    let mut blocks = vec![root];
    while let Some(block) = blocks.pop() {
        let mut list = tree.take(block);
        for statement in &mut list {
            blocks.extend(statement.kind.blocks());
            if let Stmt::Copies(copies) = &mut statement.kind {
                for (to, _) in copies {
                    *to = leaders[to.index()];
                }
            }
        }
        tree.refill(block, list);
    }
}

struct Classes<'a> {
    tree: &'a mut Tree,
    liveness: Liveness,
    leaders: Vec<Local>,
    minify: bool,
}

/// Where a span goes among others, unless it overlaps one.
fn place(spans: &Spans, (start, end): (u32, u32)) -> Option<usize> {
    let index = spans.partition_point(|span| span.1 < start);
    spans.get(index).is_none_or(|span| span.0 > end).then_some(index)
}

impl Classes<'_> {
    fn leader(&mut self, mut local: Local) -> Local {
        while self.leaders[local.index()] != local {
            self.leaders[local.index()] = self.leaders[self.leaders[local.index()].index()];
            local = self.leaders[local.index()];
        }
        local
    }

    /// Gives two locals one variable, if they can share it.
    fn join(&mut self, a: Local, b: Local) -> bool {
        let (a, b) = (self.leader(a), self.leader(b));
        if a == b {
            return true;
        }
        let (first, second) = (&self.tree[a], &self.tree[b]);
        let names_differ = first.name.is_some() && second.name.is_some() && first.name != second.name;
        if first.ty != second.ty || first.ty == Type::Void || (names_differ && !self.minify) {
            return false;
        }

        let spans = &mut self.liveness.spans;
        let (few, many) = if spans[a].len() < spans[b].len() { (a, b) } else { (b, a) };
        // Only SSA values have spans.
        if spans[few].is_empty() || spans[few].iter().any(|&span| place(&spans[many], span).is_none()) {
            return false;
        }
        let mut joined = std::mem::take(&mut spans[many]);
        for span in std::mem::take(&mut spans[few]) {
            let index = joined.partition_point(|other| other.1 < span.0);
            joined.insert(index, span);
        }

        let (leader, other) = if second.storage == Storage::Parameter { (b, a) } else { (a, b) };
        spans[leader] = joined;
        self.leaders[other.index()] = leader;
        self.tree[leader].name = self.tree[leader].name.or(self.tree[other].name);
        self.tree[leader].qualifiers = self.tree[leader].qualifiers.merge(self.tree[other].qualifiers);
        if self.tree[other].hint == "i" {
            self.tree[leader].hint = "i";
        }
        true
    }

    /// A `break_if` sets its loop's results on every trip. So a result either shares the variable of a parameter that
    /// gets the same value, or is kept apart from all that lives on into the next trip.
    fn join_last_tests(&mut self) {
        for (copies, start) in std::mem::take(&mut self.liveness.last_tests) {
            let mut params: FxHashMap<Local, Local> = FxHashMap::default();
            for (to, from) in copies {
                let Some(index) = place(&self.liveness.spans[to], (start, start)) else {
                    params.extend(from.map(|from| (from, to)));
                    continue;
                };
                let is_shared = match from.and_then(|from| params.get(&from)) {
                    Some(&param) => self.join(param, to),
                    None => false,
                };
                if !is_shared {
                    self.liveness.spans[to].insert(index, (start, start));
                }
            }
        }
    }

    /// Gives the values of one source variable that variable again.
    fn join_namesakes(&mut self, definitions: &[Definition]) {
        let mut latest: FxHashMap<(Symbol, Type), Definition> = FxHashMap::default();
        for &definition in definitions {
            let Definition { local, value, scope, .. } = definition;
            let Some(name) = self.tree[local].name else { continue };
            let earlier = latest.insert((name, self.tree[local].ty), definition);
            let Some(value) = value else { continue };
            let mut read = None;
            self.tree.each_local(value, &mut |other| {
                if read.is_none() && self.tree[other].name == Some(name) {
                    read = Some(other);
                }
            });
            let follows = earlier.filter(|earlier| earlier.scope == scope && earlier.value.is_some());
            if let Some(other) = read.or(follows.map(|earlier| earlier.local)) {
                self.join(other, local);
            }
        }
    }

    /// Saves declarations: a new value takes a variable that is in scope and no longer needed, at best one that it
    /// is computed from.
    fn reuse(&mut self, definitions: &[Definition]) {
        let mut visible: FxHashMap<Type, Vec<Definition>> = FxHashMap::default();
        let mut is_declared = vec![false; self.leaders.len()];
        for &definition in definitions {
            let Definition { local, value, position, .. } = definition;
            if is_declared[self.leader(local).index()] {
                continue;
            }
            is_declared[self.leader(local).index()] = true;
            let earlier = visible.entry(self.tree[local].ty).or_default();
            let scopes = &self.liveness.scopes;
            while earlier.pop_if(|other| scopes[other.scope].end < position).is_some() {}
            let mut candidates = Vec::new();
            let operands = value.map_or(&[][..], |value| self.tree.operands(value));
            candidates.extend(operands.iter().take(2).filter_map(|&operand| self.tree.as_local(operand)));
            candidates.extend(earlier.iter().rev().take(MAX_REUSE_TRIES).map(|other| other.local));
            if !candidates.into_iter().any(|other| self.join(other, local)) {
                earlier.push(definition);
            }
            is_declared[self.leader(local).index()] = true;
        }
    }
}

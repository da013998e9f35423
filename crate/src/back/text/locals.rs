//! Names for a function's locals. None hides another in scope, or anything outside that the function uses.

use std::cmp::Reverse;

use rustc_hash::FxHashSet;

use super::names::{Name, Names, Suffixes, short_names};
use crate::back::restructure::{Block, FunctionTree, Kind, Local, Statement, Stmt, Tree, Variable};
use crate::ir::{Io, Module, Table};
use crate::ops::Op;

/// What happens to the set of locals in scope.
enum Event {
    Declare(Local),
    /// Only this many of them stay.
    Leave(usize),
}

pub(crate) fn name(module: &Module, names: &Names, body: &FunctionTree) -> Table<Local, Name> {
    let tree = &body.tree;
    let mut used: FxHashSet<&str> = FxHashSet::default();
    used.extend(tree.nodes.iter().filter_map(|node| match node.kind {
        Kind::Global(id) => Some(&**names.global(id)),
        Kind::Table(id) => Some(&**names.table(id)),
        Kind::Op(Op::Call(id)) => Some(&**names.function(id)),
        Kind::Op(op) => (names.lexicon.spelling)(module, op),
        _ => None,
    }));
    let mut events: Vec<Event> = body.params.iter().map(|&param| Event::Declare(param)).collect();
    collect(tree, body.block, body.params.len(), &mut events);
    let mut namer = Namer { module, names, tree, used, chosen: Table::with_length(tree.locals.len()) };
    if module.settings.minify {
        namer.shorten(body, &events)
    } else {
        namer.keep(&events)
    }
    namer.chosen
}

fn collect(tree: &Tree, block: Block, mut in_scope: usize, events: &mut Vec<Event>) {
    for statement in &tree[block].list {
        let mut inside = in_scope;
        match statement.kind {
            Stmt::Declare(local, _) => {
                events.push(Event::Declare(local));
                in_scope += 1;
            }
            Stmt::If(..) | Stmt::Switch(..) | Stmt::Loop(_) => {
                // What a loop's header or body declares is still in scope in the rest of the loop.
                let is_loop = matches!(statement.kind, Stmt::Loop(_));
                for inner in statement.kind.blocks() {
                    collect(tree, inner, inside, events);
                    if is_loop {
                        let is_declaration = |statement: &&Statement| matches!(statement.kind, Stmt::Declare(..));
                        inside += tree[inner].list.iter().filter(is_declaration).count();
                    } else {
                        events.push(Event::Leave(in_scope));
                    }
                }
                events.push(Event::Leave(in_scope));
            }
            _ => {}
        }
    }
}

struct Namer<'a> {
    module: &'a Module,
    names: &'a Names,
    tree: &'a Tree,
    /// What the function names of the world outside it.
    used: FxHashSet<&'a str>,
    chosen: Table<Local, Name>,
}

impl Namer<'_> {
    fn is_reserved(&self, name: &str) -> bool {
        self.used.contains(name) || self.names.pinned.contains(name) || self.names.lexicon.is_reserved(name)
    }

    /// Keeps the source's names as far as they can be.
    fn keep(&mut self, events: &[Event]) {
        let written: FxHashSet<&str> =
            self.tree.locals.iter().filter_map(|local| Some(&self.module[local.name?])).collect();
        let (mut stack, mut in_scope) = (Vec::<Name>::new(), FxHashSet::<Name>::default());
        let mut suffixes = Suffixes::default();
        for event in events {
            let local = match *event {
                Event::Declare(local) => local,
                Event::Leave(count) => {
                    for name in stack.drain(count..) {
                        in_scope.remove(&name);
                    }
                    continue;
                }
            };
            let is_free = |name: &str| !in_scope.contains(name) && !written.contains(name) && !self.is_reserved(name);
            let name = match self.tree[local] {
                Variable { name: Some(name), is_copied, .. } => {
                    let wanted = self.names.lexicon.identifier(&self.module[name]);
                    let wanted = if is_copied { format!("{}_in", wanted.trim_end_matches('_')).into() } else { wanted };
                    let wanted = if is_copied { self.names.lexicon.identifier(&wanted) } else { (*wanted).into() };
                    suffixes.vary(&wanted, |name| self.is_reserved(name), |name| in_scope.contains(name))
                }
                Variable { hint, .. } => {
                    let plain: &[&str] = if hint == "i" { &["i", "j", "k"] } else { &[hint] };
                    let plain = plain.iter().find(|name| (hint == "i" || hint.len() > 1) && is_free(name));
                    plain.map_or_else(|| suffixes.number(hint, is_free), |&name| name.into())
                }
            };
            in_scope.insert(name.clone());
            stack.push(name.clone());
            self.chosen[local] = name;
        }
    }

    /// Locals that are equally deep on the stack of those in scope share a name, and the most used get the shortest.
    fn shorten(&mut self, body: &FunctionTree, events: &[Event]) {
        let (mut kept, mut suffixes) = (FxHashSet::<Name>::default(), Suffixes::default());
        let inputs = self.module.functions[body.id].entry.iter().flat_map(|entry| &entry.inputs);
        for (&param, _) in body.params.iter().zip(inputs).filter(|(_, io)| matches!(io, Some(Io::Location(_)))) {
            let Some(name) = self.tree[param].name else { continue };
            let wanted = self.names.lexicon.identifier(&self.module[name]);
            self.chosen[param] = suffixes.vary(&wanted, |name| self.is_reserved(name), |name| kept.contains(name));
            kept.insert(self.chosen[param].clone());
        }
        let (mut slots, mut depth) = (Vec::<(u32, Vec<Local>)>::new(), 0);
        for event in events {
            match *event {
                Event::Leave(count) => depth = count,
                Event::Declare(local) => {
                    slots.resize_with(slots.len().max(depth + 1), Default::default);
                    if self.chosen[local].is_empty() {
                        slots[depth].0 += self.tree[local].mentions;
                        slots[depth].1.push(local);
                    }
                    depth += 1;
                }
            }
        }
        slots.sort_by_key(|(mentions, _)| Reverse(*mentions));
        let free = short_names().filter(|name| !self.is_reserved(name) && !kept.contains(name.as_str()));
        let free: Vec<Name> = free.take(slots.len()).map(Name::from).collect();
        for ((_, locals), name) in slots.iter().zip(free) {
            locals.iter().for_each(|&local| self.chosen[local] = name.clone());
        }
    }
}

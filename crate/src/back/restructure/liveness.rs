//! Where each SSA local is live, as spans of positions.
//!
//! Statements are numbered in order, except that an arm that always jumps away is numbered next to where it jumps
//! to. What lives past such an arm then does not seem to live inside it. A statement reads at an even position and
//! writes at the odd one after it.

use super::tree::{Block, Expr, Local, Loop, Stmt, Storage, Tree};
use crate::ir::Table;

/// First and last positions, in order and apart.
pub(crate) type Spans = Vec<(u32, u32)>;

/// Where a local gets its value.
#[derive(Clone, Copy)]
pub(crate) struct Definition {
    pub local: Local,
    pub value: Option<Expr>,
    pub position: u32,
    /// An index into [`Liveness::scopes`].
    pub scope: usize,
}

/// A block, as it was numbered.
#[derive(Clone, Copy, Default)]
pub(crate) struct Scope {
    pub start: u32,
    pub end: u32,
    pub parent: usize,
    /// How far in the parent a value from outside must live to be used here: to the `if`, or all through the loop.
    anchor: u32,
}

#[derive(Default)]
pub(crate) struct Liveness {
    pub spans: Table<Local, Spans>,
    pub definitions: Vec<Definition>,
    pub scopes: Vec<Scope>,
    /// Each copy of one local to another. Those into a loop come last, as they matter least.
    pub copies: Vec<(Local, Local)>,
    /// For each `break_if`: its copies, and the position at which its loop's body starts.
    pub last_tests: Vec<(Vec<Assignment>, u32)>,
}

/// A target, and the local that it gets if it gets no more than that.
type Assignment = (Local, Option<Local>);

/// A loop, a switch or the function, and the arms that wait to be numbered at its end.
#[derive(Default)]
struct Target {
    is_loop: bool,
    continuing: Vec<(Block, usize)>,
    leaving: Vec<(Block, usize)>,
}

struct Numbering<'a> {
    tree: &'a Tree,
    result: Liveness,
    position: u32,
    targets: Vec<Target>,
    defined: Table<Local, Option<(u32, usize)>>,
    uses: Vec<(Local, u32, usize)>,
    entry_copies: Vec<(Local, Local)>,
}

/// `params` are the parameters that can be assigned to.
pub(crate) fn analyse(tree: &Tree, params: &[Local], root: Block) -> Liveness {
    let mut numbering = Numbering {
        tree,
        result: Liveness { scopes: vec![Scope::default()], ..Liveness::default() },
        position: 0,
        targets: vec![Target::default()],
        defined: Table::with_length(tree.locals.len()),
        uses: Vec::new(),
        entry_copies: Vec::new(),
    };
    params.iter().for_each(|&param| numbering.define(param, None, 0));
    numbering.block(root, 0);
    numbering.flush(|target| &mut target.leaving);
    numbering.finish()
}

impl Numbering<'_> {
    fn step(&mut self) -> u32 {
        self.position += 2;
        self.position
    }

    fn define(&mut self, local: Local, value: Option<Expr>, scope: usize) {
        let position = self.position + 1;
        if self.defined[local].is_some() {
            return self.uses.push((local, position, scope));
        }
        self.defined[local] = Some((position, scope));
        self.result.definitions.push(Definition { local, value, position, scope });
    }

    fn read(&mut self, expr: Expr, scope: usize) {
        self.tree.each_local(expr, &mut |local| {
            if self.defined[local].is_some() {
                self.uses.push((local, self.position, scope));
            }
        });
    }

    fn scope(&mut self, parent: usize) -> usize {
        self.result.scopes.push(Scope { parent, anchor: self.position, ..Scope::default() });
        self.result.scopes.len() - 1
    }

    fn block(&mut self, block: Block, scope: usize) {
        self.result.scopes[scope].start = self.step();
        let list = &self.tree[block].list;
        for (index, statement) in list.iter().enumerate() {
            self.step();
            match &statement.kind {
                &Stmt::Assign { target, value, .. } => {
                    self.read(value, scope);
                    match self.tree.as_local(target).filter(|&local| self.tree[local].storage == Storage::Value) {
                        Some(local) => self.define(local, Some(value), scope),
                        None => self.read(target, scope),
                    }
                }
                Stmt::Copies(copies) => {
                    copies.iter().for_each(|&(_, value)| self.read(value, scope));
                    let enters = list.get(index + 1).is_some_and(|next| matches!(next.kind, Stmt::Loop(_)));
                    let plain = copies.iter().filter_map(|&(to, value)| Some((to, self.tree.as_local(value)?)));
                    if enters {
                        self.entry_copies.extend(plain);
                    } else {
                        self.result.copies.extend(plain);
                    }
                }
                Stmt::Merge(locals) => locals.iter().for_each(|&local| self.define(local, None, scope)),
                Stmt::Evaluate(value) | Stmt::Return(Some(value)) => self.read(*value, scope),
                Stmt::If(condition, arms) => self.conditional(*condition, *arms, scope),
                Stmt::Switch(selector, cases) => {
                    self.read(*selector, scope);
                    let scopes: Vec<usize> = cases.iter().map(|_| self.scope(scope)).collect();
                    self.targets.push(Target::default());
                    cases.iter().zip(scopes).for_each(|((_, case), inner)| self.block(*case, inner));
                    self.flush(|target| &mut target.leaving);
                    self.targets.pop();
                }
                Stmt::Loop(repeated) => self.repetition(repeated, scope),
                _ => {}
            }
        }
        self.result.scopes[scope].end = self.step();
    }

    fn conditional(&mut self, condition: Expr, arms: [Block; 2], scope: usize) {
        self.read(condition, scope);
        for (arm, inner) in arms.map(|arm| (arm, self.scope(scope))) {
            let exits = self.tree[arm].exits;
            if exits.falls {
                self.block(arm, inner);
                continue;
            }
            let innermost = self.targets.len() - 1;
            let waiting = match self.targets.iter().rposition(|target| target.is_loop) {
                // An arm that may also leave a `switch` in the loop has to be numbered before that ends.
                Some(index) if exits.continues && (index == innermost || !exits.breaks) => {
                    &mut self.targets[index].continuing
                }
                _ if exits.breaks => &mut self.targets[innermost].leaving,
                _ => &mut self.targets[0].leaving,
            };
            waiting.push((arm, inner));
        }
    }

    /// Numbers the arms that wait for the innermost target. They may hold more such arms.
    fn flush(&mut self, waiting: fn(&mut Target) -> &mut Vec<(Block, usize)>) {
        let innermost = self.targets.len() - 1;
        loop {
            let arms = std::mem::take(waiting(&mut self.targets[innermost]));
            if arms.is_empty() {
                return;
            }
            for (arm, scope) in arms {
                self.block(arm, scope);
            }
        }
    }

    fn repetition(&mut self, repeated: &Loop, scope: usize) {
        let body = self.scope(scope);
        self.targets.push(Target { is_loop: true, ..Target::default() });
        self.block(repeated.body, body);
        self.flush(|target| &mut target.continuing);
        let continuing = self.scope(body);
        self.block(repeated.continuing, continuing);
        if let Some(condition) = repeated.break_if {
            self.read(condition, continuing);
            if let Some(Stmt::Copies(copies)) = self.tree[repeated.continuing].list.last().map(|last| &last.kind) {
                let copies = copies.iter().map(|&(to, value)| (to, self.tree.as_local(value))).collect();
                // The body's parameters arrive in its first statement.
                self.result.last_tests.push((copies, self.result.scopes[body].start + 3));
            }
        }
        self.result.scopes[body].anchor = self.step();
        self.flush(|target| &mut target.leaving);
        self.targets.pop();
    }

    fn finish(self) -> Liveness {
        let mut result = self.result;
        result.copies.extend(self.entry_copies);
        for definition in &result.definitions {
            result.spans[definition.local].push((definition.position, definition.position));
        }
        for (local, mut position, mut scope) in self.uses {
            let Some((start, home)) = self.defined[local] else { continue };
            let spans = &mut result.spans[local];
            while scope != home && scope != 0 {
                let inner = result.scopes[scope];
                spans.push((inner.start, position));
                (position, scope) = (inner.anchor, inner.parent);
            }
            spans[0] = (start, spans[0].1.max(position));
        }
        for definition in &result.definitions {
            let spans = &mut result.spans[definition.local];
            spans.sort_unstable();
            spans.dedup_by(|next, kept| {
                let overlaps = next.0 <= kept.1;
                if overlaps {
                    kept.1 = kept.1.max(next.1);
                }
                overlaps
            });
        }
        result
    }
}

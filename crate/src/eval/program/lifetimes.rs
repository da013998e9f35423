//! When each value's registers can be used again.

use smallvec::SmallVec;

use crate::ir::{Function, InstId, Module, RegionId, Table, Value};
use crate::ops::Op;

/// The value whose registers an instruction shares, if it is only a name for it or for a fixed part of it.
pub(super) fn aliased(module: &Module, function: &Function, id: InstId) -> Option<Value> {
    let inst = &function[id];
    let is_alias = match inst.op {
        Op::Let => true,
        Op::Extract => module.as_index(inst.args[1]).is_some() && !module.types.is_handle(inst.ty),
        _ => false,
    };
    is_alias.then(|| inst.args[0])
}

/// For each instruction, the values that are dead once it and all its regions have run.
///
/// A value lives until the last instruction of its own region that holds a use, which is safe in loops and for
/// invocations that wait in another branch.
pub(super) fn deaths(module: &Module, function: &Function) -> Table<InstId, SmallVec<[InstId; 2]>> {
    let lives = Table::with_length(function.id_bound());
    let mut walk = Walk { module, function, open: Vec::new(), lives, defined: Vec::new() };
    walk.region(function.body());
    let mut deaths: Table<InstId, SmallVec<[InstId; 2]>> = Table::with_length(function.id_bound());
    for id in walk.defined {
        if let Some(life) = walk.lives[id] {
            deaths[life.last].push(id);
        }
    }
    deaths
}

#[derive(Clone, Copy)]
struct Life {
    /// The value that owns the registers.
    owner: InstId,
    depth: usize,
    last: InstId,
}

struct Walk<'a> {
    module: &'a Module,
    function: &'a Function,
    /// The instruction being walked at each depth.
    open: Vec<InstId>,
    lives: Table<InstId, Option<Life>>,
    defined: Vec<InstId>,
}

impl Walk<'_> {
    fn region(&mut self, region: RegionId) {
        let function = self.function;
        for id in function.insts(region) {
            self.open.push(id);
            for used in function[id].args.iter().filter_map(|arg| arg.inst()) {
                if let Some(Life { owner, depth, .. }) = self.lives[used] {
                    self.lives[owner] = Some(Life { owner, depth, last: self.open[depth] });
                }
            }
            match aliased(self.module, function, id) {
                Some(whole) => self.lives[id] = whole.inst().and_then(|whole| self.lives[whole]),
                None => self.define(id, id),
            }
            function.pseudo_insts(id).for_each(|value| self.define(value, id));
            function[id].regions().iter().for_each(|&inner| self.region(inner));
            self.open.pop();
        }
    }

    fn define(&mut self, value: InstId, at: InstId) {
        self.lives[value] = Some(Life { owner: value, depth: self.open.len() - 1, last: at });
        self.defined.push(value);
    }
}

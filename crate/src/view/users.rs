//! Where each value of a function goes.

use std::rc::Rc;

use super::Inspector;
use crate::ir::{Function, FunctionId, InstId};

/// Pairs of a value and what takes it, in order.
pub(super) struct Users(Vec<(InstId, InstId)>);

impl Users {
    fn new(function: &Function) -> Users {
        let mut pairs = Vec::new();
        for id in function.walk() {
            let inst = &function[id];
            let mut takers = vec![id; inst.args.len()];
            for (position, merge) in function.flows(id) {
                takers[position] = merge;
            }
            pairs.extend(inst.args.iter().zip(takers).filter_map(|(arg, taker)| Some((arg.inst()?, taker))));
            pairs.extend(inst.results().iter().map(|&result| (id, result)));
        }
        pairs.sort_unstable();
        pairs.dedup();
        Users(pairs)
    }

    /// A jump only hands a value on, so the user is the parameter or result that gets it. Control flow is used by
    /// its results.
    pub(super) fn of(&self, id: InstId) -> impl Iterator<Item = InstId> {
        let from = self.0.partition_point(|&(used, _)| used < id);
        self.0[from..].iter().take_while(move |&&(used, _)| used == id).map(|&(_, user)| user)
    }
}

impl Inspector {
    /// The users in a function that exists after a step.
    pub(super) fn users(&self, step: usize, id: FunctionId) -> Rc<Users> {
        let find = || Rc::new(Users::new(&self.compilation.trace.steps[step].after.functions[id]));
        self.users.borrow_mut().entry((step, id)).or_insert_with(find).clone()
    }
}

//! naga lets a case fall into the next that is listed, and puts the default last. So cases are listed in the order in
//! which they fall, and the default among them, as a case with an unused value.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use spirv::Op;

use super::binary::{Binary, Id, Instruction};

/// Returns the value that stands for the default.
pub(crate) fn order_cases(binary: &mut Binary) -> i32 {
    let switches = binary.functions.iter().flatten().filter(|it| it.op == Op::Switch);
    let used: FxHashSet<u32> = switches.flat_map(|switch| switch.rest(2).iter().step_by(2).copied()).collect();
    let unused = (0..).find(|value| !used.contains(value)).unwrap_or_default();
    for function in &mut binary.functions {
        let flow = Flow::of(function);
        for at in 1..function.len() {
            let (merge, switch) = (function[at - 1].word(0), &mut function[at]);
            if switch.op == Op::Switch {
                let mut cases = IndexMap::<Id, Vec<u32>, FxBuildHasher>::default();
                let default = Some([unused, switch.word(1)]).filter(|&[_, target]| target != merge);
                for &[value, target] in switch.rest(2).as_chunks().0.iter().chain(&default) {
                    cases.entry(target).or_default().extend([value, target]);
                }
                switch.words = [switch.word(0), merge].into_iter().chain(flow.in_falling_order(cases)).collect();
            }
        }
    }
    unused as i32
}

#[derive(Default)]
struct Flow {
    successors: FxHashMap<Id, Vec<Id>>,
    /// For a merge or continue block, the header that names it.
    headers: FxHashMap<Id, Id>,
}

impl Flow {
    fn of(function: &[Instruction]) -> Flow {
        let (mut flow, mut block) = (Flow::default(), 0);
        for instruction in function {
            match instruction.op {
                Op::Label => block = instruction.word(0),
                Op::SelectionMerge | Op::LoopMerge => {
                    flow.headers.extend(instruction.targets().into_iter().map(|it| (it, block)))
                }
                _ if instruction.ends_block() => _ = flow.successors.insert(block, instruction.targets()),
                _ => {}
            }
        }
        flow
    }

    /// `cases` has the operands for each target.
    fn in_falling_order(&self, mut cases: IndexMap<Id, Vec<u32>, FxBuildHasher>) -> Vec<u32> {
        let fall = |&case: &Id| Some((case, self.falls_into(case, |label| cases.contains_key(&label))?));
        let next: FxHashMap<Id, Id> = cases.keys().filter_map(fall).collect();
        let entered: FxHashSet<Id> = next.values().copied().collect();
        let (mut operands, firsts) =
            (Vec::new(), Vec::from_iter(cases.keys().copied().filter(|case| !entered.contains(case))));
        for first in firsts {
            let chain = std::iter::successors(Some(first), |case| next.get(case).copied());
            operands.extend(chain.map_while(|case| cases.swap_remove(&case)).flatten());
        }
        operands
    }

    fn falls_into(&self, case: Id, is_case: impl Fn(Id) -> bool) -> Option<Id> {
        let (mut seen, mut pending) =
            (FxHashSet::from_iter([case]), Vec::from_iter((!self.headers.contains_key(&case)).then_some(case)));
        while let Some(block) = pending.pop() {
            for &next in self.successors.get(&block).into_iter().flatten() {
                let leaves = self.headers.get(&next).is_some_and(|header| !seen.contains(header));
                if !leaves && seen.insert(next) {
                    if is_case(next) {
                        return Some(next);
                    }
                    pending.push(next);
                }
            }
        }
        None
    }
}

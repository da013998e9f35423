//! Removes all that no effect depends on: values, variables, what loops carry, and whole branches and loops.

use super::shared::merges::{self, Edges};
use crate::analysis::alias::local_root;
use crate::ir::{Build, InstId, Table, Value};
use crate::ops::{Effect, Op};
use crate::transform::{Context, Pass};

const UNUSED: &str = "its result is never used";

#[derive(Default)]
pub(crate) struct RemoveDeadCode;

impl Pass for RemoveDeadCode {
    fn name(&self) -> &'static str {
        "remove-dead-code"
    }

    fn help(&self) -> &'static str {
        "Removes values, variables, branches and loops that no output depends on"
    }

    fn transform_body(&mut self, cx: &mut Context) {
        let is_live = find_live(cx);
        let function = cx.function();
        let stays = |id: InstId| is_live[id] || matches!(function[id].op, Op::Comment { .. } | Op::Unreachable);
        let is_outermost = |id: InstId| function[function.region_of(id)].owner().is_none_or(|owner| is_live[owner]);
        let (mut dead, mut dead_merges) = (Vec::new(), Vec::new());
        for id in function.walk() {
            if !stays(id) && is_outermost(id) {
                dead.push(id);
            } else if is_live[id] && !function[id].regions().is_empty() {
                dead_merges.extend(function.pseudo_insts(id).filter(|&merge| !is_live[merge]));
            }
        }
        for id in dead {
            let reason = match cx[id].op {
                Op::Store => "the variable is never read",
                Op::If | Op::Switch | Op::Loop => "nothing that it does is used",
                _ => UNUSED,
            };
            if cx[id].op == Op::Loop {
                cx.remark(cx[id].span, |_| "loop removed: nothing that it does is used");
            }
            cx.remove(id, reason);
        }
        if !dead_merges.is_empty() {
            merges::disconnect(cx, |merge| !is_live[merge], "one of its values is never used");
            dead_merges.into_iter().for_each(|merge| cx.remove(merge, UNUSED));
        }
    }
}

fn find_live(cx: &Context) -> Table<InstId, bool> {
    let function = cx.function();
    let (needs, mut pending) = dependencies(cx);
    let mut is_live = Table::with_length(function.id_bound());
    pending.iter().for_each(|&id| is_live[id] = true);
    while let Some(id) = pending.pop() {
        let inst = &function[id];
        let args = match inst.op {
            Op::BreakIf => &inst.args[..1],
            op if merges::feeds_merges(op) => &[],
            _ => &inst.args[..],
        };
        let around = function[function.region_of(id)].owner();
        for needed in args.iter().copied().chain(needs.of(id)).filter_map(Value::inst).chain(around) {
            if !std::mem::replace(&mut is_live[needed], true) {
                pending.push(needed);
            }
        }
    }
    is_live
}

/// What each instruction needs besides its operands, and the instructions that are needed for their own sake.
fn dependencies(cx: &Context) -> (Edges, Vec<InstId>) {
    let function = cx.function();
    let (mut needs, mut roots) = (Edges::default(), Vec::new());
    for id in function.walk() {
        let inst = &function[id];
        if merges::feeds_merges(inst.op) && !inst.args.is_empty() {
            function.flows(id).for_each(|(position, merge)| needs.add(merge, inst.args[position]));
        }
        inst.results().iter().for_each(|&result| needs.add(result, id.into()));
        match (inst.op, inst.op.def().effect) {
            (Op::Store, _) if let Some(variable) = local_root(function, inst.args[0]) => {
                needs.add(variable, id.into());
            }
            (Op::Return, _) => roots.push(id),
            // A loop that never ends must not turn into a way through.
            (Op::Unreachable, _) => roots.extend(inst.previous().filter(|&before| function[before].op == Op::Loop)),
            (_, Effect::Terminator) => function.target(id).into_iter().for_each(|to| needs.add(to, id.into())),
            (_, Effect::Pure | Effect::Control | Effect::None) => {}
            _ if cx.has_side_effect(id) => roots.push(id),
            _ => {}
        }
    }
    (needs, roots)
}

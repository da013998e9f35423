//! If-conversion: an `if` that only chooses between cheap values becomes a `select`.

use super::shared::cost::cost;
use super::shared::regions::{self, falls_through, operands, terminator};
use super::shared::remarks::Remarks;
use crate::ir::{Build, Inst, InstId};
use crate::ops::Op;
use crate::transform::{Context, Pass, Visitor};

/// The most that both arms and the `select`s may weigh together.
const MAX_WEIGHT: u32 = 6;
/// The most instructions in an arm, the free ones included.
const MAX_LENGTH: usize = 16;
const CONVERTED: &str = "the branch became a `select`";

#[derive(Default)]
pub(crate) struct ConvertBranches {
    remarks: Remarks,
}

impl Pass for ConvertBranches {
    fn name(&self) -> &'static str {
        "convert-branches"
    }

    fn help(&self) -> &'static str {
        "Turns a branch between cheap values into a `select`"
    }

    fn transform_body(&mut self, cx: &mut Context) {
        cx.walk(self);
    }
}

impl Visitor for ConvertBranches {
    fn stops_at(_: &Inst) -> bool {
        false
    }

    fn leave(&mut self, cx: &mut Context, id: InstId) {
        let is_choice = cx[id].op == Op::If
            && !cx[id].results().is_empty()
            && cx[id].regions().iter().all(|&arm| falls_through(cx, arm))
            && cx.module().as_constant(cx[id].args[0]).is_none();
        if !is_choice {
            return;
        }
        let span = cx[id].span;
        match obstacle(cx, id) {
            Some(reason) => self.remarks.remark(cx, span, |_| reason),
            None => {
                self.remarks.remark(cx, span, |_| "branch turned into a `select`: both arms are cheap");
                convert(cx, id);
            }
        }
    }
}

fn obstacle(cx: &Context, id: InstId) -> Option<&'static str> {
    if cx.module().is_hidden_by_host(Op::Select) {
        return Some("branch kept: a name in the shader's interface hides `select` or `mix`");
    }
    let Some(mut weight) =
        cx[id].results().iter().map(|&result| cx[result].ty.width().map(u32::from)).sum::<Option<u32>>()
    else {
        return Some("branch kept: `select` only takes scalars and vectors");
    };
    for &arm in cx[id].regions() {
        for (index, inner) in cx.function().insts(arm).filter(|&inner| cx[inner].op != Op::Yield).enumerate() {
            if !cx.is_speculatable(inner) {
                return Some("branch kept: an arm has work that must not run for the other");
            }
            weight += cost(cx, inner).weight();
            if weight > MAX_WEIGHT || index == MAX_LENGTH {
                return Some("branch kept: running both arms would cost more");
            }
        }
    }
    (weight > MAX_WEIGHT).then_some("branch kept: it chooses too many values")
}

fn convert(cx: &mut Context, id: InstId) {
    let arms = regions::regions(cx, id);
    arms.iter().for_each(|&arm| regions::move_contents(cx, arm, id, CONVERTED));
    let [accepted, rejected] = [0, 1].map(|arm| operands(cx, terminator(cx, arms[arm])));
    for ((result, accept), reject) in regions::results(cx, id).into_iter().zip(accepted).zip(rejected) {
        let chosen = cx.op(Op::Select, &[cx.arg(id, 0), accept, reject]);
        cx.replace(result, chosen, CONVERTED);
    }
    cx.remove(id, CONVERTED);
}

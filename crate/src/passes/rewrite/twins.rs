//! Tells when two expressions of code that no pass has tidied give the same value.

use crate::ir::{InstId, Value};
use crate::ops::Op;
use crate::transform::Context;

/// The most pairs of instructions that are compared, and the most instructions between two loads.
const MAX_COMPARED: usize = 32;

/// The value that a `let` names, or any other value itself.
pub(super) fn unnamed(cx: &Context, mut value: Value) -> Value {
    while let Some(id) = value.inst().filter(|&id| cx[id].op == Op::Let) {
        value = cx.arg(id, 0);
    }
    value
}

pub(super) fn are_twins(cx: &Context, a: Value, b: Value) -> bool {
    let mut pending = vec![(a, b)];
    for _ in 0..MAX_COMPARED {
        let Some((a, b)) = pending.pop() else { return true };
        match (unnamed(cx, a), unnamed(cx, b)) {
            (a, b) if a == b => {}
            (Value::Inst(a), Value::Inst(b)) if do_the_same(cx, a, b) => {
                pending.extend((0..cx[a].args.len()).map(|position| (cx.arg(a, position), cx.arg(b, position))));
            }
            _ => return false,
        }
    }
    false
}

/// Whether two instructions give the same if their operands do.
fn do_the_same(cx: &Context, a: InstId, b: InstId) -> bool {
    let leads_to = |from: InstId, to: InstId| {
        let following = std::iter::successors(cx[from].next(), |&id| cx[id].next()).take(MAX_COMPARED);
        following.take_while(|&id| !cx.has_side_effect(id)).any(|id| id == to)
    };
    (cx[a].op, cx[a].ty, cx[a].args.len()) == (cx[b].op, cx[b].ty, cx[b].args.len())
        && (cx.is_pure(a) || (cx[a].op == Op::Load && (leads_to(a, b) || leads_to(b, a))))
}

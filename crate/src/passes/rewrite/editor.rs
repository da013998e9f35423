//! Puts drafts in place of instructions, and knows what that saves.

use smallvec::SmallVec;

use super::draft::{Draft, Item, weight};
use super::novelty::Novelty;
use crate::ir::{Build, InstId, Table, Type, Value};
use crate::ops::Op;
use crate::passes::shared::remarks::Remarks;
use crate::transform::{Context, Element};

/// The most instructions that one rewrite is credited with removing. Any more are left for dead code removal.
const MOST_FREED: usize = 64;

/// Marks what a user's rule made. No rule changes it again, so that none undoes the user's and none loops.
pub(super) struct MadeByUser;

#[derive(Default)]
pub(super) struct Editor {
    uses: Table<InstId, u32>,
    novelty: Novelty,
    pub remarks: Remarks,
}

impl Editor {
    /// Call it before any other method, for each function.
    pub(crate) fn open(&mut self, cx: &Context) {
        self.uses = cx.function().use_counts();
    }

    /// Whether a rewrite could apply here that did not on the last walk. Ask about every instruction in turn.
    pub(crate) fn is_novel(&mut self, cx: &Context, id: InstId) -> bool {
        self.novelty.holds(cx, id, &self.uses)
    }

    pub(crate) fn is_users(cx: &Context, id: InstId) -> bool {
        !cx.options.rules.is_empty() && cx.attribute::<MadeByUser>(Element::Inst(cx.place(id))).is_some()
    }

    /// Whether the draft would replace work that has to be computed as it is written. It says so in a remark.
    pub(crate) fn must_keep(&mut self, cx: &mut Context, root: InstId, draft: &Draft, result: Item) -> bool {
        let message = if self.freed(cx, root, draft, result).iter().any(|&id| cx[id].qualifiers.precise) {
            "not rewritten: it is `precise`"
        } else if cx.feeds_hash(root) {
            "not rewritten: it feeds a hash, where the last bit decides the result"
        } else {
            return false;
        };
        self.remarks.remark(cx, cx[root].span, |_| message);
        true
    }

    /// Whether `inner` has one use, and its work could move to `root` without entering a loop.
    pub(crate) fn is_part_of(&self, cx: &Context, inner: InstId, root: InstId) -> bool {
        self.uses[inner] == 1 && in_same_loop(cx, inner, root)
    }

    /// How much cheaper the function would be with the draft in place of `root`.
    pub(crate) fn saving(&self, cx: &Context, root: InstId, draft: &Draft, result: Item) -> i64 {
        let weigh = |id: InstId| {
            let types: SmallVec<[Type; 4]> = cx[id].args.iter().map(|&arg| cx.type_of(arg)).collect();
            i64::from(weight(cx, cx[id].op, &types, cx[id].ty))
        };
        let freed = self.freed(cx, root, draft, result).into_iter().filter(|&id| in_same_loop(cx, id, root));
        freed.map(weigh).sum::<i64>() - i64::from(draft.cost)
    }

    /// `root`, then the instructions that only it needs, each after its users.
    fn freed(&self, cx: &Context, root: InstId, draft: &Draft, result: Item) -> SmallVec<[InstId; 8]> {
        let is_kept = |id: InstId| {
            let item = Item::Old(id.into());
            result == item || draft.steps.iter().any(|step| step.args.contains(&item))
        };
        let (mut freed, mut dropped) = (SmallVec::<[InstId; 8]>::from_slice(&[root]), SmallVec::<[InstId; 16]>::new());
        let mut next = 0;
        while let Some(&user) = freed.get(next).filter(|_| freed.len() < MOST_FREED && dropped.len() < 4 * MOST_FREED) {
            for id in cx[user].args.iter().take(16).filter_map(|&arg| cx.resolve(arg).inst()) {
                dropped.push(id);
                let is_unused = dropped.iter().filter(|&&other| other == id).count() == self.uses[id] as usize;
                if is_unused && cx[id].op.is_evaluable() && !is_kept(id) {
                    freed.push(id);
                }
            }
            next += 1;
        }
        freed
    }

    /// Replaces the current instruction, and returns the new ones.
    pub(crate) fn commit(
        &mut self,
        cx: &mut Context,
        root: InstId,
        draft: &Draft,
        result: Item,
        reason: &'static str,
    ) -> SmallVec<[InstId; 8]> {
        let freed = self.freed(cx, root, draft, result);
        let mut made = SmallVec::<[InstId; 8]>::new();
        let value = |item: Item, made: &[InstId]| match item {
            Item::Old(value) => value,
            Item::New(index) => made[index].into(),
        };
        for step in &draft.steps {
            let args: SmallVec<[Value; 4]> = step.args.iter().map(|&arg| value(arg, &made)).collect();
            args.iter().filter_map(|arg| arg.inst()).for_each(|used| self.uses[used] += 1);
            made.push(cx.emit(step.op, step.ty, &args));
        }
        let result = value(result, &made);
        if let Value::Inst(id) = result {
            self.uses[id] += self.uses[root];
        }
        cx.replace_uses(root, result, reason);
        for id in freed {
            cx[id].args.iter().filter_map(|&arg| cx.resolve(arg).inst()).for_each(|used| self.uses[used] -= 1);
            cx.remove(id, reason);
        }
        made
    }
}

fn in_same_loop(cx: &Context, a: InstId, b: InstId) -> bool {
    let function = cx.function();
    let innermost = |id: InstId| function.ancestors(id).find(|&owner| function[owner].op == Op::Loop);
    function.region_of(a) == function.region_of(b) || innermost(a) == innermost(b)
}

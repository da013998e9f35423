//! Keeps statements within the depth that browsers accept, where each `else if` counts as a level.
//!
//! An `if` that is the last thing to run in the `if`s around it can run after them instead, under a flag.
//!
//! ```text
//! if a { … }                  pending = false;
//! else if b { … }        =>   if a { … } else if b { … } else { pending = true; }
//! else if c { … }             if pending { if c { … } }
//! ```

use super::tree::{Block, Statement, Stmt, Tree};
use crate::ir::Type;

/// How many `if`s may end each other before the rest moves out.
const MAX_CHAIN: usize = 24;

pub(crate) fn flatten(tree: &mut Tree, block: Block) {
    let mut waiting = tree.take(block);
    waiting.reverse();
    let mut out = Vec::with_capacity(waiting.len());
    while let Some(statement) = waiting.pop() {
        let mut moved = Vec::new();
        for inner in statement.kind.blocks() {
            match statement.kind {
                Stmt::If(..) => cut(tree, inner, 1, &mut moved),
                _ => flatten(tree, inner),
            }
        }
        for Moved { lower_flag, guarded } in moved {
            out.push(lower_flag);
            waiting.push(guarded);
        }
        out.push(statement);
    }
    tree.refill(block, out);
}

/// What goes before and after a chain, for an `if` that was taken out of it.
struct Moved {
    lower_flag: Statement,
    guarded: Statement,
}

/// Flattens an arm, but for its last `if`, which is taken out if it is too deep.
fn cut(tree: &mut Tree, arm: Block, depth: usize, moved: &mut Vec<Moved>) {
    let last = tree.edit(arm, |list| list.pop_if(|last| matches!(last.kind, Stmt::If(..))));
    flatten(tree, arm);
    let Some(last) = last else { return };
    if depth < MAX_CHAIN {
        for inner in last.kind.blocks() {
            cut(tree, inner, depth + 1, moved);
        }
        tree.edit(arm, |list| list.push(last));
        return;
    }

    let flag = tree.temporary(Type::BOOL, "pending");
    let (no, yes) = (tree.boolean(false), tree.boolean(true));
    let lower_flag = tree.set(flag, no).at(None);
    let raise_flag = tree.set(flag, yes).at(None);
    tree.edit(arm, |list| list.push(raise_flag));
    let is_raised = tree.mention(flag);
    let guarded = tree.when(is_raised, vec![last]).at(None);
    moved.push(Moved { lower_flag, guarded });
}

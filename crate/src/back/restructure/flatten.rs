//! Keeps statements within the depth that browsers accept, where each `else if` counts as a level.
//!
//! An `if` that is the last thing to run in the `if`s around it can run after them instead, under a flag.

use super::tree::{Block, Statement, Stmt, Tree};
use crate::ir::Type;

/// How many `if`s may end each other before the rest moves out.
const MAX_CHAIN: usize = 24;

pub fn flatten(tree: &mut Tree, block: Block) {
    let mut list = tree.take(block);
    list.reverse();
    let mut out = Vec::with_capacity(list.len());
    while let Some(statement) = list.pop() {
        let mut moved = Vec::new();
        match statement.kind {
            Stmt::If(_, arms) => arms.into_iter().for_each(|arm| cut(tree, arm, 1, &mut moved)),
            _ => statement.kind.blocks().into_iter().for_each(|inner| flatten(tree, inner)),
        }
        for (arm, tail) in moved {
            let flag = tree.temporary(Type::BOOL, "pending");
            let (no, yes) = (tree.boolean(false), tree.boolean(true));
            out.push(tree.set(flag, no).at(None));
            let raise = tree.set(flag, yes).at(None);
            tree[arm].list.push(raise);
            let arms = [tree.block(vec![tail]), tree.block(Vec::new())];
            list.push(Stmt::If(tree.mention(flag), arms).at(None));
        }
        out.push(statement);
    }
    tree[block].list = out;
    tree[block].exits = tree.exits_of(&tree[block].list);
}

/// Flattens an arm, but for its last `if`, which is taken out if it is too deep.
fn cut(tree: &mut Tree, arm: Block, depth: usize, moved: &mut Vec<(Block, Statement)>) {
    let last = tree[arm].list.pop_if(|last| matches!(last.kind, Stmt::If(..)));
    flatten(tree, arm);
    match last {
        Some(last) if depth >= MAX_CHAIN => moved.push((arm, last)),
        Some(last) => {
            last.kind.blocks().into_iter().for_each(|inner| cut(tree, inner, depth + 1, moved));
            tree[arm].list.push(last);
            tree[arm].exits = tree.exits_of(&tree[arm].list);
        }
        None => {}
    }
}

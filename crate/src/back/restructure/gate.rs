//! For a language without `continuing`: runs that block at the start of every trip but the first.

use super::tree::{Block, Form, Loop, Stmt, Tree};
use crate::ir::Type;

pub fn gate(tree: &mut Tree, root: Block) {
    let mut blocks = vec![root];
    while let Some(block) = blocks.pop() {
        let mut list = tree.take(block);
        for statement in &mut list {
            if let Stmt::Loop(repeated @ Loop { form: Form::General, .. }) = &mut statement.kind {
                *repeated = gated(tree, *repeated);
            }
            blocks.extend(statement.kind.blocks());
        }
        tree[block].list = list;
    }
}

fn gated(tree: &mut Tree, repeated: Loop) -> Loop {
    let (again, nothing) = (tree.temporary(Type::BOOL, "again"), tree.block(Vec::new()));
    if let Some(test) = repeated.break_if {
        let leave = tree.block(vec![Stmt::Break.at(None)]);
        tree[repeated.continuing].list.push(Stmt::If(test, [leave, nothing]).at(None));
    }
    let guarded = Stmt::If(tree.mention(again), [repeated.continuing, nothing]);
    tree[repeated.body].list.insert(0, guarded.at(None));
    let (no, yes) = (tree.boolean(false), tree.boolean(true));
    let (start, step) = (Stmt::Declare(again, Some(no)), tree.set(again, yes));
    tree[again].is_mutable = true;
    let (start, continuing) = (Some(tree.block(vec![start.at(None)])), tree.block(vec![step.at(None)]));
    Loop { form: Form::Header, start, condition: None, body: repeated.body, continuing, break_if: None }
}

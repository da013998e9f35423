//! For a language without `continuing`: runs that block at the start of every trip but the first.
//!
//! ```text
//! loop {                              for (bool again = false;; again = true) {
//!     body                                if (again) { step; if (done) { break; } }
//!     continuing {               =>       body
//!         step; break if done;        }
//!     }
//! }
//! ```

use super::tree::{Block, Form, Loop, Stmt, Tree};
use crate::ir::Type;

pub(crate) fn gate(tree: &mut Tree, root: Block) {
    let mut blocks = vec![root];
    while let Some(block) = blocks.pop() {
        let mut list = tree.take(block);
        for statement in &mut list {
            if let Stmt::Loop(repeated @ Loop { form: Form::General, .. }) = &mut statement.kind {
                *repeated = gated(tree, *repeated);
            }
            blocks.extend(statement.kind.blocks());
        }
        tree.refill(block, list);
    }
}

fn gated(tree: &mut Tree, repeated: Loop) -> Loop {
    let again = tree.temporary(Type::BOOL, "again");
    tree[again].is_mutable = true;

    if let Some(test) = repeated.break_if {
        let leave = tree.when(test, vec![Stmt::Break.at(None)]);
        tree.edit(repeated.continuing, |list| list.push(leave.at(None)));
    }
    let is_later_trip = tree.mention(again);
    let continuing = tree.take(repeated.continuing);
    let guarded = tree.when(is_later_trip, continuing);
    tree.edit(repeated.body, |list| list.insert(0, guarded.at(None)));

    let (no, yes) = (tree.boolean(false), tree.boolean(true));
    let start = tree.block(vec![Stmt::Declare(again, Some(no)).at(None)]);
    let step = tree.set(again, yes);
    let continuing = tree.block(vec![step.at(None)]);
    Loop { form: Form::Header, start: Some(start), condition: None, body: repeated.body, continuing, break_if: None }
}

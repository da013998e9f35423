//! Drops the comments in function bodies, which would describe code that optimising has moved or removed.

use crate::ops::Op;
use crate::transform::{Context, Pass};

pub struct RemoveComments;

impl Pass for RemoveComments {
    fn name(&self) -> &'static str {
        "remove-comments"
    }

    fn help(&self) -> &'static str {
        "Drops the comments inside functions"
    }

    fn transform_body(&mut self, cx: &mut Context) {
        cx.each(|cx, id| {
            if matches!(cx[id].op, Op::Comment { .. }) {
                cx.remove(id, "the code that it describes is about to change");
            }
        });
    }
}

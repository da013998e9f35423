//! Drops the comments in function bodies, which would describe code that optimising has moved or removed.
//!
//! A licence among them is not lost: the module has recorded it, and the printers then put it at the top.

use crate::ops::Op;
use crate::transform::{Context, Pass};

pub(crate) struct RemoveComments;

impl Pass for RemoveComments {
    fn name(&self) -> &'static str {
        "remove-comments"
    }

    fn help(&self) -> &'static str {
        "Drops the comments inside functions"
    }

    fn transform_body(&mut self, cx: &mut Context) {
        let reason = "the code that it describes is about to change";
        cx.each_where(|inst| matches!(inst.op, Op::Comment { .. }), |cx, id| cx.remove(id, reason));
    }
}

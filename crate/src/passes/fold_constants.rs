//! Computes what has constant operands.

use super::shared::folding::{keeps_hash_at_run_time, may_fold, try_fold};
use super::shared::remarks::Remarks;
use crate::ir::{Build, Operands};
use crate::ops::Op;
use crate::transform::{Context, Pass};

#[derive(Default)]
pub(crate) struct FoldConstants {
    remarks: Remarks,
}

impl Pass for FoldConstants {
    fn name(&self) -> &'static str {
        "fold-constants"
    }

    fn help(&self) -> &'static str {
        "Computes operations on constants, and replaces each `let` by its value"
    }

    fn transform_body(&mut self, cx: &mut Context) {
        cx.each(|cx, id| {
            if cx[id].op == Op::Let && !keeps_hash_at_run_time(cx, id) {
                return cx.replace(id, cx[id].args[0], "it only gave its operand a name");
            }
            let inst = &cx[id];
            if !may_fold(cx.module(), inst.op, inst.args.iter().copied()) {
                return;
            }
            let args = Operands::from_slice(&inst.args);
            match try_fold(cx, id, &args) {
                Ok(Some(value)) => cx.replace(id, value, "its operands are constants"),
                Ok(None) => {}
                Err(refusal) => self.remarks.remark(cx, cx[id].span, |_| refusal.explanation()),
            }
        });
    }
}

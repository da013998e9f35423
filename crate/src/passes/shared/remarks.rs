//! Wording that remarks share.

use std::borrow::Cow;

use rustc_hash::FxHashSet;

use crate::ir::{Build, InstId, Value};
use crate::ops::Op;
use crate::source::Span;
use crate::transform::Context;

/// How many values are searched for one with a name.
const MAX_SEARCHED: usize = 64;

/// Makes each remark once, though a pass meets the same code in every round and every inlined copy.
#[derive(Default)]
pub(crate) struct Remarks(FxHashSet<(Span, Cow<'static, str>)>);

impl Remarks {
    pub(crate) fn remark<M: Into<Cow<'static, str>>>(
        &mut self,
        cx: &mut Context,
        span: Span,
        message: impl FnOnce(&Context) -> M,
    ) {
        if cx.is_tracking() {
            let message = message(cx).into();
            if self.0.insert((span, message.clone())) {
                cx.remark(span, |_| message);
            }
        }
    }
}

/// A name for the input that keeps a value from being constant: a global if there is one, else a parameter.
pub(crate) fn varying_input(cx: &Context, value: Value, is_excluded: impl Fn(InstId) -> bool) -> Option<String> {
    let (module, mut queue, mut local) = (cx.module(), vec![cx.resolve(value)], None);
    for index in 0..MAX_SEARCHED {
        match queue.get(index) {
            Some(&value @ Value::Global(id)) if module.as_constant(value).is_none() => {
                return Some(module[module.globals[id].name].to_owned());
            }
            Some(&Value::Inst(id)) if !is_excluded(id) => {
                if matches!(cx[id].op, Op::Param | Op::Result | Op::Var | Op::Call(_)) {
                    local = local.or(cx[id].name);
                }
                queue.extend(cx[id].args.iter().map(|&arg| cx.resolve(arg)));
            }
            _ => {}
        }
    }
    local.map(|name| module[name].to_owned())
}

/// "1 trip", "2 trips".
pub(crate) fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

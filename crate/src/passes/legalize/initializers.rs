//! No function of ours can be called outside a function, so there an op that needs one has to be worked out.

use crate::diagnostic::{Code, Diagnostic};
use crate::ir::{Build, Function, GlobalKind, Initializer, Inst, Module, Value};
use crate::transform::Context;

/// Replaces each initialiser with an instruction that the target lacks by its value.
pub(super) fn fold_initializers(cx: &mut Context, is_lacking: impl Fn(&Module, &Function, &Inst) -> bool) {
    for id in cx.module().globals.ids() {
        let (module, global) = (cx.module(), &cx.module().globals[id]);
        let needs_function = |init: &&Initializer| {
            init.code().is_some_and(|code| init.insts().any(|inst| is_lacking(module, code, inst)))
        };
        let Some(init) = global.init.as_ref().filter(needs_function).cloned() else { continue };
        let span = global.span;
        if matches!(global.kind, GlobalKind::Constant(_)) {
            cx.edit_global(id).init = None;
            continue;
        }
        match init.evaluate(cx.tables()) {
            Some(constant) => cx.edit_global(id).init = Some(Initializer::of(Value::Const(constant))),
            None => cx.refuse(
                Diagnostic::error(span, "the target cannot compute this initial value from an override")
                    .with_code(Code::Unsupported),
            ),
        }
    }
}

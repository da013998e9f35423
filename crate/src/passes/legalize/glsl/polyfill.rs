//! Replaces the ops that GLSL lacks, or defines for fewer operands than the IR does, as their declarations say.
//!
//! ```text
//! let q = a / b;    =>   let q = int_divide(a, b);    // a helper, which `outline-helpers` makes a function
//! let s = x << n;   =>   let s = x << (n & 31u);      // in place
//! ```

use std::sync::LazyLock;

use crate::diagnostic::{Code, Diagnostic};
use crate::ir::{Build, Function, Inst, InstId, Module, Type, Value};
use crate::ops::polyfill::{Polyfill, Replacement, Use};
use crate::ops::{Op, fragment};
use crate::passes::legalize::initializers::fold_initializers;
use crate::passes::legalize::shared::{edit_functions, functions_with, rewrite};
use crate::registry::{Registry, Stack};
use crate::transform::{Context, Pass, Scope};

const REASON: &str = "GLSL lacks this op, or leaves its edge cases undefined";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Polyfills {
    WithHelpers,
    InPlace,
}

impl Pass for Polyfills {
    fn name(&self) -> &'static str {
        match self {
            Polyfills::WithHelpers => "polyfill-with-helpers",
            Polyfills::InPlace => "polyfill-in-place",
        }
    }

    fn help(&self) -> &'static str {
        match self {
            Polyfills::WithHelpers => "Calls a helper for each op that GLSL lacks or leaves partly undefined",
            Polyfills::InPlace => "Rewrites the ops that GLSL lacks and that take only a few others",
        }
    }

    fn scope(&self) -> Scope {
        Scope::Module
    }

    fn transform_module(&mut self, cx: &mut Context) {
        fold_initializers(cx, |module, code, inst| {
            is_lacking(module, code, inst) || !(module.settings.glsl.is_vulkan || inst.op.def().is_in_glsl_es)
        });
        let module = cx.module();
        let users = functions_with(module, |function, inst| self.polyfill(module, function, inst).is_some());
        let mut warned = Vec::new();
        edit_functions(cx, users, |cx| {
            cx.each_where(
                |inst| !inst.op.def().polyfills.is_empty(),
                |cx, id| {
                    if let Some(polyfill) = self.polyfill(cx.module(), cx.function(), &cx[id]) {
                        apply(cx, id, polyfill, &mut warned);
                    }
                },
            );
        });
    }
}

impl Polyfills {
    fn polyfill(self, module: &Module, function: &Function, inst: &Inst) -> Option<Polyfill> {
        let is_helper = |it: &Polyfill| matches!(it.replacement, Replacement::Helper(_) | Replacement::ScalarHelper(_));
        let needs_guards = !module.settings.lenient.edge_cases;
        find(module, function, inst, needs_guards).filter(|it| is_helper(it) == (self == Polyfills::WithHelpers))
    }
}

/// Whether GLSL cannot spell an instruction at all.
pub(super) fn is_lacking(module: &Module, function: &Function, inst: &Inst) -> bool {
    find(module, function, inst, false).is_some()
}

fn find(module: &Module, function: &Function, inst: &Inst, needs_guards: bool) -> Option<Polyfill> {
    let polyfills = inst.op.def().polyfills;
    if polyfills.is_empty() {
        return None;
    }
    let operand = inst.args.first().map_or(Type::Void, |&arg| module.type_of(function, arg));
    let this = Use { module, args: &inst.args, operand, result: inst.ty, is_es: !module.settings.glsl.is_vulkan };
    polyfills.iter().copied().find(|polyfill| (needs_guards || !polyfill.is_guard) && (polyfill.applies)(&this))
}

/// The fragments of all polyfills.
static FRAGMENTS: LazyLock<Stack> = LazyLock::new(|| {
    let mut registry = Registry::new("glsl");
    let mut added = Vec::new();
    for polyfill in Op::PLAIN.iter().flat_map(|op| op.def().polyfills) {
        if let Replacement::Helper(text) | Replacement::ScalarHelper(text) | Replacement::Inline(text) =
            polyfill.replacement
            && !added.contains(&text)
        {
            registry.add_fragment(text).expect("the op table's fragments parse");
            added.push(text);
        }
    }
    Stack::default().with(registry)
});

/// The op of the fragment that a polyfill's text defines.
fn fragment_op(cx: &mut Context, text: &str) -> Op {
    let name = text.split([' ', '(']).nth(1).unwrap_or_default();
    FRAGMENTS.op(cx.tables(), name).expect("every polyfill's fragment is registered")
}

fn apply(cx: &mut Context, id: InstId, polyfill: Polyfill, warned: &mut Vec<&'static str>) {
    let Inst { op, ty, args, span, .. } = cx[id].clone();
    let name = op.def().name;
    match polyfill.replacement {
        Replacement::Helper(text) => {
            let helper = fragment_op(cx, text);
            let mut value = cx.op(helper, &args);
            if cx.type_of(value) != ty {
                value = cx.emit(Op::Convert, ty, &[value]).into();
            }
            cx.replace(id, value, REASON);
        }
        Replacement::ScalarHelper(text) => {
            let helper = fragment_op(cx, text);
            componentwise(cx, id, helper);
        }
        Replacement::Inline(text) => {
            let Op::Fragment(steps) = fragment_op(cx, text) else { unreachable!("its text defines a fragment") };
            let value = fragment::expand(cx, steps, &args).expect("a polyfill takes the operands of its op");
            cx.replace(id, value, REASON);
        }
        Replacement::Componentwise => componentwise(cx, id, op),
        Replacement::Alias(other) => rewrite(cx, id, other, &args, REASON),
        Replacement::Approximation(other, warning) => {
            if !warned.contains(&warning) {
                warned.push(warning);
                cx.report(Diagnostic::warning(span, warning).with_code(Code::Dropped));
            }
            rewrite(cx, id, other, &args, REASON);
        }
        Replacement::Sequence(ops) => {
            for &step in ops {
                cx.op(step, &[]);
            }
            cx.remove(id, REASON);
        }
        Replacement::LoadBetweenBarriers => {
            let is_atomic = matches!(cx.type_of(args[0]).pointee(), Some(Type::Atomic(_)));
            cx.op(Op::WorkgroupBarrier, &[]);
            let value = cx.op(if is_atomic { Op::AtomicLoad } else { Op::Load }, &args);
            cx.op(Op::WorkgroupBarrier, &[]);
            cx.replace(id, value, REASON);
        }
        Replacement::Refusal => {
            let error = Diagnostic::error(span, format!("GLSL has no `{name}` for this type"));
            return cx.refuse(error.with_code(Code::Unsupported));
        }
    }
    cx.remark(span, |_| match polyfill.is_guard {
        true => format!("GLSL leaves the edge cases of `{name}` undefined, so it is guarded"),
        false => format!("this GLSL has no such `{name}`, so other ops do its work"),
    });
}

/// Does `op` on each component of an instruction's operands in turn.
fn componentwise(cx: &mut Context, id: InstId, op: Op) {
    let Inst { ty, args, .. } = cx[id].clone();
    let Type::Vector(_, width) = ty else { return rewrite(cx, id, op, &args, REASON) };
    let mut components = Vec::new();
    for index in 0..usize::from(width) {
        let part = |&arg: &Value| if cx.type_of(arg).width() == Some(1) { arg } else { cx.extract(arg, index) };
        let parts: Vec<Value> = args.iter().map(part).collect();
        components.push(cx.op(op, &parts));
    }
    rewrite(cx, id, Op::Construct, &components, REASON);
}

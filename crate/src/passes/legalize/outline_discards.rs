//! SPIR-V's continue construct has to reach its back edge, so it cannot hold an `OpKill`. It can hold a call to one.
//!
//! ```text
//! loop { … } continuing { if %clear { discard } }   =>   loop { … } continuing { if %clear { call(@end_fragment) } }
//! ```

use rustc_hash::FxHashMap;

use super::shared::{edit_functions, functions_with};
use crate::ir::{Build, Function, FunctionId, InstId, Item, Type};
use crate::ops::{Effect, Op};
use crate::source::Span;
use crate::transform::{Context, Pass, Scope};

const REASON: &str = "SPIR-V cannot discard in a loop's continuing region";

pub(crate) struct OutlineDiscards;

impl Pass for OutlineDiscards {
    fn name(&self) -> &'static str {
        "outline-discards"
    }

    fn help(&self) -> &'static str {
        "Moves a `discard` in a loop's continuing region into a function, as SPIR-V needs"
    }

    fn scope(&self) -> Scope {
        Scope::Module
    }

    fn transform_module(&mut self, cx: &mut Context) {
        let discards = |op: Op| op.def().effect == Effect::Discards;
        let mut helpers = FxHashMap::<Op, FunctionId>::default();
        let users = functions_with(cx.module(), |_, inst| discards(inst.op));
        edit_functions(cx, users, |cx| {
            cx.each_where(
                |inst| discards(inst.op),
                |cx, id| {
                    if is_in_continuing(cx.function(), id) {
                        let helper = *helpers.entry(cx[id].op).or_insert_with(|| add_helper(cx, id));
                        cx.edit(id, REASON).op = Op::Call(helper);
                    }
                },
            );
        });
    }
}

fn is_in_continuing(function: &Function, id: InstId) -> bool {
    let inner = std::iter::once(id).chain(function.ancestors(id));
    inner.zip(function.ancestors(id)).any(|(inner, owner)| function.is_continuing(owner, function.region_of(inner)))
}

fn add_helper(cx: &mut Context, discard: InstId) -> FunctionId {
    let function = Function::new(cx.tables().symbol("end_fragment"), Type::Void, Span::NONE);
    let (op, cause) = (cx[discard].op, cx.place(discard));
    let helper = cx.add_function(function);
    cx.open(Item::Function(helper), |cx| {
        cx.on_behalf_of(cause);
        cx.emit(op, Type::Void, &[]);
        cx.emit(Op::Return, Type::Void, &[]);
    });
    helper
}

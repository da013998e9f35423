//! Removes the parameters and results that carry nothing.

use smallvec::SmallVec;

use crate::ir::{Build, FunctionId, InstId, Item, Module, Table, Type, Value};
use crate::ops::Op;
use crate::transform::{Context, Pass, Scope};

pub(crate) struct TrimSignatures;

/// What all the calls to a function have in common.
#[derive(Clone, Default)]
struct Calls {
    /// For each parameter, the constant that every call gives it.
    constants: SmallVec<[Option<Value>; 4]>,
    is_result_used: bool,
}

impl Pass for TrimSignatures {
    fn name(&self) -> &'static str {
        "trim-signatures"
    }

    fn help(&self) -> &'static str {
        "Removes parameters that are unused or always the same constant, and results that no caller uses"
    }

    fn scope(&self) -> Scope {
        Scope::Module
    }

    fn transform_module(&mut self, cx: &mut Context) {
        let (entries, all) = (cx.module().entry_points().count(), cx.module().functions.iter().count());
        // The signatures of a library are its interface.
        if entries == 0 || entries == all {
            return;
        }
        let calls = survey(cx.module());
        // For each function that has changed: which of its parameters it has kept.
        let mut kept = Table::<FunctionId, Option<Vec<bool>>>::default();
        for id in cx.module().callees_first() {
            cx.open(Item::Function(id), |cx| {
                mend_calls(cx, &kept);
                kept[id] = calls[id].as_ref().and_then(|calls| trim(cx, calls));
            });
        }
    }
}

fn survey(module: &Module) -> Table<FunctionId, Option<Calls>> {
    let mut all = Table::<FunctionId, Option<Calls>>::default();
    for (_, function) in module.functions.iter() {
        let uses = function.use_counts();
        for id in function.walk() {
            let Op::Call(callee) = function[id].op else { continue };
            let given = function[id].args.iter().map(|&arg| module.as_constant(arg).map(|_| arg));
            let calls =
                all[callee].get_or_insert_with(|| Calls { constants: given.clone().collect(), ..Calls::default() });
            calls.constants.iter_mut().zip(given).for_each(|(known, given)| *known = given.filter(|_| *known == given));
            calls.is_result_used |= uses[id] > 0;
        }
    }
    all
}

fn mend_calls(cx: &mut Context, kept: &Table<FunctionId, Option<Vec<bool>>>) {
    cx.each(|cx, id| {
        let Op::Call(callee) = cx[id].op else { return };
        let Some(kept) = &kept[callee] else { return };
        let (result, mut is_kept) = (cx.module().functions[callee].result, kept.iter());
        let call = cx.edit(id, "the callee's signature is shorter");
        call.args.retain(|_| is_kept.next() == Some(&true));
        call.ty = result;
    });
}

/// Returns which parameters are left, if anything changed.
fn trim(cx: &mut Context, calls: &Calls) -> Option<Vec<bool>> {
    let drops_result = cx.function().result != Type::Void && !calls.is_result_used;
    if drops_result {
        cx.remark(cx.function().span, |_| "result removed: no caller uses it");
        *cx.edit_header().result = Type::Void;
        cx.each(|cx, id| {
            if cx[id].op == Op::Return {
                cx.edit(id, "no caller uses the result").args.clear();
            }
        });
    }
    let (uses, params) = (cx.function().use_counts(), cx.function().params().to_vec());
    let keep = |(param, &constant): (InstId, &Option<Value>)| {
        let reason = match constant {
            _ if uses[param] == 0 => "it is never used",
            Some(_) => "every call gives it the same constant",
            None => return true,
        };
        cx.remark(cx[param].span, |_| format!("parameter removed: {reason}"));
        match constant {
            Some(constant) => cx.replace(param, constant, reason),
            None => cx.remove(param, reason),
        }
        false
    };
    let kept: Vec<bool> = params.into_iter().zip(&calls.constants).map(keep).collect();
    (drops_result || kept.contains(&false)).then_some(kept)
}

//! Turns private globals into local variables, where other passes can make values of them.

use rustc_hash::FxHashMap;

use super::shared::remarks::Remarks;
use crate::ir::{
    Build, Global, GlobalId, GlobalKind, Initializer, Inst, Item, Module, Position, Space, Table, Type, Value,
};
use crate::ops::Op;
use crate::transform::{Context, Pass, Scope};

const LOCALIZED: &str = "the global became a local variable";

#[derive(Default)]
pub(crate) struct LocalizeGlobals {
    remarks: Remarks,
}

#[derive(Clone, Copy, Default)]
struct Usage {
    is_read: bool,
    is_written: bool,
    is_passed: bool,
    /// By a function that is no entry point, and so may run more than once.
    is_used_by_helper: bool,
}

impl Usage {
    /// A variable that is never both written and read carries nothing from one function to another.
    fn obstacle(self) -> Option<&'static str> {
        match () {
            _ if self.is_passed => Some("a call takes its address"),
            _ if self.is_used_by_helper && self.is_read && self.is_written => Some("it lasts from call to call"),
            _ => None,
        }
    }
}

impl Pass for LocalizeGlobals {
    fn name(&self) -> &'static str {
        "localize-globals"
    }

    fn help(&self) -> &'static str {
        "Makes locals of the private globals that only entry points use, or that never change"
    }

    fn scope(&self) -> Scope {
        Scope::Module
    }

    fn transform_module(&mut self, cx: &mut Context) {
        let is_private = |(id, global): (GlobalId, &Global)| (global.ty.space() == Some(Space::Private)).then_some(id);
        let privates: Vec<GlobalId> = cx.module().globals.iter().filter_map(is_private).collect();
        // The callers of a library may read and write its variables.
        if privates.is_empty() || cx.module().entry_points().next().is_none() {
            return;
        }
        let (usage, mut starts) = (usage(cx.module()), FxHashMap::default());
        for &id in &privates {
            let Global { name, span, .. } = cx.module().globals[id];
            let Some(used) = usage[id] else { continue };
            match used.obstacle() {
                Some(reason) => {
                    self.remarks.remark(cx, span, |cx| format!("`{}` stays global: {reason}", &cx.module()[name]));
                }
                None => drop(starts.insert(id, first_value(cx, id, used))),
            }
        }
        if starts.is_empty() {
            return;
        }
        for function in cx.module().functions.ids() {
            cx.open(Item::Function(function), |cx| localize(cx, &starts));
        }
        for id in privates.into_iter().filter(|id| starts.contains_key(id)) {
            cx.remove_item(Item::Global(id), LOCALIZED);
        }
    }
}

fn usage(module: &Module) -> Table<GlobalId, Option<Usage>> {
    let mut usage = Table::<GlobalId, Option<Usage>>::default();
    for (_, function) in module.functions.iter() {
        for inst in function.walk().map(|id| &function[id]) {
            for &pointer in inst.args.iter().filter(|&&arg| module.type_of(function, arg).space().is_some()) {
                let Value::Global(global) = function.root(pointer) else { continue };
                let used = usage[global].get_or_insert_default();
                used.is_read |= inst.op == Op::Load;
                used.is_written |= inst.op == Op::Store;
                used.is_passed |= matches!(inst.op, Op::Call(_));
                used.is_used_by_helper |= function.entry.is_none();
            }
        }
    }
    usage
}

/// A table that never changes becomes a named constant, so that it is written out only once.
fn first_value(cx: &mut Context, id: GlobalId, used: Usage) -> Option<Initializer> {
    let global = cx.module().globals[id].clone();
    let init = global.init.clone()?;
    match (init.as_plain(), global.ty.pointee()?) {
        (Some(Value::Const(value)), ty @ Type::Array(_)) if !used.is_written => {
            let table = Global { ty, kind: GlobalKind::Constant(value), init: None, ..global };
            Some(Initializer::of(cx.add_global(table).into()))
        }
        _ => Some(init),
    }
}

fn localize(cx: &mut Context, starts: &FxHashMap<GlobalId, Option<Initializer>>) {
    let mut locals = FxHashMap::<GlobalId, Value>::default();
    let takes_pointer = |inst: &Inst| matches!(inst.op, Op::Load | Op::Store | Op::Access | Op::Let);
    cx.each_where(takes_pointer, |cx, id| {
        if let Value::Global(global) = cx[id].args[0]
            && let Some(start) = starts.get(&global)
        {
            let local = *locals.entry(global).or_insert_with(|| declare(cx, global, start.as_ref()));
            cx.edit(id, LOCALIZED).args[0] = local;
        }
        if let Some(held) = cx[id].ty.pointee().filter(|_| cx[id].ty.space() == Some(Space::Private))
            && cx.type_of(cx[id].args[0]).space() == Some(Space::Function)
        {
            cx.edit(id, LOCALIZED).ty = Type::pointer(Space::Function, held);
        }
    });
}

fn declare(cx: &mut Context, global: GlobalId, start: Option<&Initializer>) -> Value {
    let Global { name, ty, span, .. } = cx.module().globals[global];
    cx.at(Position::Start(cx.function().body()));
    let initial = start.map(|init| init.emit(cx));
    let variable = cx.var(ty.pointee().unwrap_or_default(), initial);
    let declared = cx.edit(variable, LOCALIZED);
    (declared.name, declared.span) = (Some(name), span.or(declared.span));
    variable.into()
}

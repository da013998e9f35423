//! After WGSL's `discard` an invocation runs on without effect, so that its neighbours still get derivatives. GLSL's
//! `discard` ends it, as does `OpKill`, which is all that naga has for SPIR-V. So where a derivative can follow, the
//! invocation ends at its `return` instead, and writes nothing in between.
//!
//! ```text
//! if %clear { discard }                    if %clear { store(@discarded, true) }
//! store(@count, 1u)                        if not(load(@discarded)) { store(@count, 1u) }
//! %colour = texture_sample(…)         =>   %colour = texture_sample(…)
//! return %colour                           if load(@discarded) { terminate_invocation }
//!                                          return %colour
//! ```

use super::shared::edit_functions;
use crate::ir::{Build, Function, FunctionId, Global, GlobalKind, InstId, Item, Module, Position, RegionId};
use crate::ir::{Space, Table, Type, Value};
use crate::ops::{Effect, Op};
use crate::passes::shared::regions::terminate;
use crate::source::Span;
use crate::transform::{Context, Pass, Scope};

const DEFERRED: &str = "the invocation runs on after `discard`, for its neighbours' derivatives";

pub(crate) struct DeferDiscards;

impl Pass for DeferDiscards {
    fn name(&self) -> &'static str {
        "defer-discards"
    }

    fn help(&self) -> &'static str {
        "Moves a `discard` that a derivative can follow to the end of the shader, since the target's ends the invocation"
    }

    fn scope(&self) -> Scope {
        Scope::Module
    }

    fn transform_module(&mut self, cx: &mut Context) {
        let module = cx.module();
        let surveys = survey_all(module);
        let entries = || module.entry_points().map(|(id, _)| id);
        if !entries().any(|id| surveys[id].derives_after_discard) {
            return;
        }
        // A function may serve several entry points, so all that discard change together.
        let discarding = entries().filter(|&id| surveys[id].discards).map(Item::Function);
        let mut functions = Vec::new();
        for item in module.reachable(discarding).unwrap_or_default() {
            if let Item::Function(id) = item {
                functions.push(id);
            }
        }
        let name = cx.tables().symbol("discarded");
        let ty = Type::pointer(Space::Private, Type::BOOL);
        let flag = cx.add_global(Global::new(name, ty, GlobalKind::Variable, Span::NONE)).into();
        edit_functions(cx, functions, |cx| defer(cx, flag));
    }
}

/// What a function does, with its callees.
#[derive(Clone, Copy, Default)]
struct Survey {
    discards: bool,
    derives: bool,
    derives_after_discard: bool,
}

fn survey_all(module: &Module) -> Table<FunctionId, Survey> {
    let mut surveys = Table::default();
    for id in module.callees_first() {
        let function = &module.functions[id];
        surveys[id] = survey(function, function.body(), &surveys);
    }
    surveys
}

fn survey(function: &Function, region: RegionId, callees: &Table<FunctionId, Survey>) -> Survey {
    let mut whole = Survey::default();
    for id in function.insts(region) {
        let op = function[id].op;
        let mut own = match op {
            Op::Call(callee) => callees[callee],
            _ => Survey {
                discards: op == Op::Discard,
                derives: op.def().effect == Effect::Derivative,
                ..Survey::default()
            },
        };
        for &inner in function[id].regions() {
            own = own.then(survey(function, inner, callees));
        }
        if op == Op::Loop {
            own = own.then(own);
        }
        whole = whole.then(own);
    }
    whole
}

impl Survey {
    fn then(self, next: Survey) -> Survey {
        let meets = self.discards && next.derives;
        Survey {
            discards: self.discards || next.discards,
            derives: self.derives || next.derives,
            derives_after_discard: self.derives_after_discard || next.derives_after_discard || meets,
        }
    }
}

fn defer(cx: &mut Context, flag: Value) {
    let is_entry = cx.function().entry.is_some();
    cx.each_where(
        |inst| matches!(inst.op, Op::Discard | Op::Return) || inst.op.def().effect == Effect::Writes,
        |cx, id| match cx[id].op {
            Op::Discard => {
                let yes = cx.tables().boolean(true);
                cx.store(flag, yes);
                cx.remove(id, DEFERRED);
            }
            Op::Return if is_entry => end_if_discarded(cx, flag),
            Op::Return | Op::AtomicLoad => {}
            _ if is_seen_by_host(cx.type_of(cx[id].args[0])) => guard(cx, id, flag),
            _ => {}
        },
    );
}

fn is_seen_by_host(written: Type) -> bool {
    matches!(written, Type::Texture(_) | Type::Pointer(Space::StorageReadWrite, _))
}

fn end_if_discarded(cx: &mut Context, flag: Value) {
    let has_discarded = cx.load(flag);
    let test = cx.emit(Op::If, Type::Void, &[has_discarded]);
    let end = cx.add_region(test, Vec::new());
    cx.at(Position::End(end)).emit(Op::TerminateInvocation, Type::Void, &[]);
    terminate(cx, end, Op::Yield, &[]);
    let go_on = cx.add_region(test, Vec::new());
    terminate(cx, go_on, Op::Yield, &[]);
}

/// Has only a live invocation do a write. For any other, an atomic gives zero.
fn guard(cx: &mut Context, id: InstId, flag: Value) {
    let (op, ty, args) = (cx[id].op, cx[id].ty, cx[id].args.clone());
    let has_discarded = cx.load(flag);
    let is_live = cx.op(Op::Not, &[has_discarded]);
    let test = cx.emit(Op::If, Type::Void, &[is_live]);
    let (live, discarded) = (cx.add_region(test, Vec::new()), cx.add_region(test, Vec::new()));
    let write = cx.at(Position::End(live)).emit(op, ty, &args);
    if ty == Type::Void {
        terminate(cx, live, Op::Yield, &[]);
        terminate(cx, discarded, Op::Yield, &[]);
        cx.remove(id, DEFERRED);
    } else {
        let zero = cx.tables().zero(ty);
        terminate(cx, live, Op::Yield, &[write.into()]);
        terminate(cx, discarded, Op::Yield, &[zero]);
        let result = cx.add_result(test, ty);
        cx.replace(id, result.into(), DEFERRED);
    }
}

//! Turns GLSL's `discard`, which ends the invocation, into WGSL's, after which it runs on without effect.
//!
//! The two differ only where running on may never end. So a way out is added only if a loop can follow that does not
//! just count up to a constant. An entry point returns; another function sets a flag that ends such loops.
//!
//! ```text
//! fn @clip(%d: f32) {                              fn @clip(%d: f32) {
//!   if le(%d, 0.0) { terminate_invocation }          if le(%d, 0.0) { discard  store(@discarded, true) }
//! }                                           =>   }
//! …                                                …
//! call @clip(%d)                                   call @clip(%d)
//! loop { … }                                       loop { if load(@discarded) { break } … }
//! ```

use crate::ir::{Build, Function, FunctionId, Global, GlobalKind, InstId, Item, Module, Operands};
use crate::ir::{Position, Space, Table, Type, Value};
use crate::ops::{Effect, Op};
use crate::passes::shared::exits::{breaks, continues, result_types};
use crate::passes::shared::regions::{remove_tail, terminate};
use crate::source::Span;
use crate::transform::{Context, Pass, Scope};

const DEMOTED: &str = "the target's `discard` lets the invocation run on";

pub(crate) struct DemoteDiscards;

impl Pass for DemoteDiscards {
    fn name(&self) -> &'static str {
        "demote-discards"
    }

    fn help(&self) -> &'static str {
        "Turns GLSL's `discard` into WGSL's, with a way out of the loops that could then run for ever"
    }

    fn scope(&self) -> Scope {
        Scope::Module
    }

    fn transform_module(&mut self, cx: &mut Context) {
        let terminates = |function: &Function| function.walk().any(|id| function[id].op == Op::TerminateInvocation);
        if !cx.module().functions.iter().any(|(_, function)| terminates(function)) {
            return;
        }
        let order = cx.module().callees_first();
        let mut plans = Table::<FunctionId, Plan>::default();
        for &id in &order {
            plans[id] = cx.open(Item::Function(id), |cx| survey(cx, &plans)).unwrap_or_default();
        }
        for &id in order.iter().rev() {
            find_loops_to_guard(cx.module(), id, &mut plans);
        }
        let needs_flag = order.iter().any(|&id| !plans[id].guarded.is_empty());
        let flag = needs_flag.then(|| add_flag(cx));
        for &id in &order {
            cx.open(Item::Function(id), |cx| demote(cx, &plans[id], flag));
        }
    }
}

/// What is known of one function. A position counts its instructions in the order of the text.
#[derive(Clone, Default)]
struct Plan {
    /// The loops that may never end, with their positions.
    open_loops: Vec<(usize, InstId)>,
    /// Whether it or a callee has such a loop.
    may_hang: bool,
    /// The discards after which the entry point returns.
    returning: Vec<InstId>,
    /// From which position on an invocation that has discarded may be running.
    demoted_from: Option<usize>,
    /// Whether it or a callee discards.
    discards: bool,
    guarded: Vec<InstId>,
}

/// All of a plan that does not depend on the function's callers.
fn survey(cx: &Context, plans: &Table<FunctionId, Plan>) -> Plan {
    let function = cx.function();
    let mut plan = Plan::default();
    let mut positions = Table::<InstId, usize>::with_length(function.id_bound());
    let mut last_hazard = None;
    let mut sites = Vec::new();
    for (position, id) in function.walk().enumerate() {
        positions[id] = position;
        match function[id].op {
            Op::Loop if !is_counted(cx, id) => {
                plan.open_loops.push((position, id));
                last_hazard = Some(position);
            }
            Op::Call(callee) => {
                if plans[callee].may_hang {
                    last_hazard = Some(position);
                }
                if plans[callee].discards {
                    sites.push(id);
                }
            }
            Op::TerminateInvocation => sites.push(id),
            _ => {}
        }
    }
    plan.may_hang = last_hazard.is_some();
    plan.discards = !sites.is_empty();
    for site in sites {
        // All of a loop can follow any part of it.
        let outermost_loop = function.ancestors(site).filter(|&outer| function[outer].op == Op::Loop).last();
        let next = outermost_loop.map_or(positions[site] + 1, |outer| positions[outer]);
        let is_own = function[site].op == Op::TerminateInvocation;
        if is_own && function.entry.is_some() && can_return(function, site) {
            if last_hazard.is_some_and(|hazard| hazard >= next) {
                plan.returning.push(site);
            }
        } else {
            plan.demoted_from = Some(plan.demoted_from.map_or(next, |from| from.min(next)));
        }
    }
    plan
}

/// For a function whose callers have had their turn.
fn find_loops_to_guard(module: &Module, id: FunctionId, plans: &mut Table<FunctionId, Plan>) {
    let Some(from) = plans[id].demoted_from else { return };
    let exposed = plans[id].open_loops.iter().filter(|&&(position, _)| position >= from);
    plans[id].guarded = exposed.map(|&(_, inst)| inst).collect();
    let function = &module.functions[id];
    for inst in function.walk().skip(from) {
        if let Op::Call(callee) = function[inst].op {
            plans[callee].demoted_from = Some(0);
        }
    }
}

/// Nothing leaves a loop's continuing region early.
fn can_return(function: &Function, id: InstId) -> bool {
    let mut inner = id;
    for outer in function.ancestors(id) {
        if function[outer].op == Op::Loop && function.region_of(inner) == function[outer].regions()[1] {
            return false;
        }
        inner = outer;
    }
    true
}

/// Whether a loop is `for (T i = constant; i < constant; i += constant)`, with nothing else that writes `i`.
fn is_counted(cx: &Context, id: InstId) -> bool {
    let function = cx.function();
    let first_branch = function.insts(cx[id].regions()[0]).find(|&inst| !cx[inst].regions().is_empty());
    let Some(test) = first_branch.filter(|&inst| cx[inst].op == Op::If) else { return false };
    let leaves = |arm: usize| function[cx[test].regions()[arm]].last().is_some_and(|last| cx[last].op == Op::Break);
    let Some(comparison) = cx.definition(cx[test].args[0]) else { return false };
    let (counter, bound) = match comparison.op {
        Op::Lt | Op::Le if leaves(1) => (comparison.args[0], comparison.args[1]),
        Op::Gt | Op::Ge if leaves(0) => (comparison.args[0], comparison.args[1]),
        _ => return false,
    };
    let Some(counter) = counter.inst().filter(|_| cx.module().as_constant(bound).is_some()) else { return false };
    match cx[counter].op {
        Op::Load => variable_counts_up(cx, id, cx[counter].args[0]),
        Op::Param => parameter_counts_up(cx, id, counter),
        _ => false,
    }
}

/// What `value` adds a positive constant to, if it does.
fn incremented(cx: &Context, value: Value) -> Option<Value> {
    let sum = cx.definition(value).filter(|inst| inst.op == Op::Add)?;
    let step = cx.module().as_number(sum.args[1])?;
    (step > 0.0).then_some(sum.args[0])
}

fn variable_counts_up(cx: &Context, id: InstId, variable: Value) -> bool {
    let function = cx.function();
    let Some(declaration) = variable.inst().filter(|&inst| cx[inst].op == Op::Var) else { return false };
    if !cx[declaration].args.iter().all(|&start| cx.module().as_constant(start).is_some()) {
        return false;
    }
    // It is in scope only in the rest of its region.
    let scope = function.walk_region(function.region_of(declaration));
    let mut writers = scope.filter(|&inst| cx[inst].op != Op::Load && cx[inst].args.contains(&variable));
    let (Some(step), None) = (writers.next(), writers.next()) else { return false };
    if cx[step].op.def().effect != Effect::Writes || function.region_of(step) != cx[id].regions()[1] {
        return false;
    }
    let before = incremented(cx, cx[step].args[1]).and_then(|value| cx.definition(value));
    before.is_some_and(|load| load.op == Op::Load && load.args[0] == variable)
}

fn parameter_counts_up(cx: &Context, id: InstId, counter: InstId) -> bool {
    let (body, continuing) = (cx[id].regions()[0], cx[id].regions()[1]);
    let Some(at) = cx[body].params().iter().position(|&param| param == counter) else { return false };
    let Some(last) = cx[continuing].last().filter(|&last| cx[last].op == Op::Yield) else { return false };
    if cx.module().as_constant(cx[id].args[at]).is_none() {
        return false;
    }
    // Every `continue` may pass on the counter, or the counter with its step.
    let jumps = continues(cx, body);
    let always_is = |value: Value, holds: &dyn Fn(Value) -> bool| match cx[continuing]
        .params()
        .iter()
        .position(|&param| value == param.into())
    {
        Some(passed) => jumps.iter().all(|&jump| holds(cx[jump].args[passed])),
        None => holds(value),
    };
    let is_counter = |value: Value| always_is(value, &|value| value == counter.into());
    always_is(cx[last].args[at], &|next| incremented(cx, next).is_some_and(is_counter))
}

fn add_flag(cx: &mut Context) -> Value {
    let name = cx.tables().symbol("discarded");
    let ty = Type::pointer(Space::Private, Type::BOOL);
    cx.add_global(Global::new(name, ty, GlobalKind::Variable, Span::NONE)).into()
}

fn demote(cx: &mut Context, plan: &Plan, flag: Option<Value>) {
    cx.each_where(
        |inst| inst.op == Op::TerminateInvocation,
        |cx, id| {
            cx.edit(id, DEMOTED).op = Op::Discard;
            if plan.returning.contains(&id) {
                cx.remark(cx[id].span, |_| "a `return` follows this `discard`: a later loop might otherwise never end");
                remove_tail(cx, id, "nothing runs after the `discard`");
                let result = zero_result(cx);
                cx.at(Position::After(id)).emit(Op::Return, Type::Void, &result);
            } else if let Some(flag) = flag {
                let yes = cx.tables().boolean(true);
                cx.at(Position::After(id)).store(flag, yes);
            }
        },
    );
    let Some(flag) = flag else { return };
    for &id in &plan.guarded {
        if cx.function().contains(id) {
            guard(cx, id, flag);
        }
    }
}

fn zero_result(cx: &mut Context) -> Operands {
    match cx.function().result {
        Type::Void => Operands::new(),
        ty => Operands::from_slice(&[cx.tables().zero(ty)]),
    }
}

/// Starts a loop's body with a way out for an invocation that has discarded.
fn guard(cx: &mut Context, id: InstId, flag: Value) {
    cx.focus(id);
    cx.remark(cx[id].span, |_| "an invocation that has discarded leaves this loop, which might otherwise never end");
    // The code after a loop that has no `break` is unreachable, and has to stay so.
    let (exit, values) = if breaks(cx, id).is_empty() && can_return(cx.function(), id) {
        (Op::Return, zero_result(cx))
    } else {
        (Op::Break, result_types(cx, id).into_iter().map(|ty| cx.tables().zero(ty)).collect())
    };
    let body = cx[id].regions()[0];
    let has_discarded = cx.at(Position::Start(body)).load(flag);
    let test = cx.emit(Op::If, Type::Void, &[has_discarded]);
    let leave = cx.add_region(test, Vec::new());
    terminate(cx, leave, exit, &values);
    let stay = cx.add_region(test, Vec::new());
    terminate(cx, stay, Op::Yield, &[]);
}

//! Replaces calls by the bodies of their callees.
//!
//! Callees are chosen from the leaves up, where sizes are known, but copied from the entry points down. So a chain of
//! calls is copied once, and not once for each link.

use rustc_hash::FxHashSet;

use super::shared::exits;
use super::shared::folding::{NEAR, is_approximate_in_hash, is_constant_expression};
use super::shared::regions::{self, MAX_GROWN_NESTING};
use super::shared::remarks::{Remarks, count};
use crate::ir::{Build, Function, FunctionId, InstId, Item, Module, Place, Position, Table, Type, Value};
use crate::ops::Op;
use crate::transform::{Context, Pass, Scope, ValueMap};

/// The most instructions that inlining adds to a module.
const MAX_GROWTH: usize = 20_000;
/// The text of a function's header and `return` is about as long as this many instructions, and one for each parameter.
const HEADER: usize = 3;
const INLINED: &str = "the call was inlined";

pub(crate) struct Inline {
    only_if_shorter: bool,
    remarks: Remarks,
}

/// What is known of a function as a callee.
#[derive(Clone, Default)]
struct Callee {
    calls: Vec<InstId>,
    returns: Vec<InstId>,
    height: usize,
    callers: usize,
    /// With its own calls inlined.
    size: usize,
    refusal: Option<&'static str>,
}

impl Pass for Inline {
    fn name(&self) -> &'static str {
        if self.only_if_shorter { "inline-small" } else { "inline" }
    }

    fn help(&self) -> &'static str {
        match self.only_if_shorter {
            true => "Inlines only where that makes the text shorter: functions that are tiny or called once",
            false => "Replaces calls by the bodies of their callees, within a budget for growth",
        }
    }

    fn scope(&self) -> Scope {
        Scope::Module
    }

    fn transform_module(&mut self, cx: &mut Context) {
        let module = cx.module();
        let mut pending: Vec<FunctionId> = module.entry_points().map(|(id, _)| id).collect();
        let is_library = pending.is_empty();
        if is_library {
            pending = module.functions.ids();
        }
        let mut callees = self.plan(module, &pending, is_library);
        let mut seen: FxHashSet<FunctionId> = pending.iter().copied().collect();
        while let Some(caller) = pending.pop() {
            let kept = cx.open(Item::Function(caller), |cx| self.inline_calls(cx, &callees)).unwrap_or_default();
            pending.extend(kept.into_iter().filter(|&callee| seen.insert(callee)));
            callees[caller].survey(&cx.module().functions[caller]);
        }
    }
}

impl Inline {
    pub(crate) fn all() -> Self {
        Inline { only_if_shorter: false, remarks: Remarks::default() }
    }

    pub(crate) fn small() -> Self {
        Inline { only_if_shorter: true, ..Inline::all() }
    }

    fn plan(&self, module: &Module, roots: &[FunctionId], is_library: bool) -> Table<FunctionId, Callee> {
        let items = module.reachable(roots.iter().copied().map(Item::Function)).unwrap_or_default();
        let order = items.iter().filter_map(|item| if let Item::Function(id) = item { Some(*id) } else { None });
        let mut callees = Table::<FunctionId, Callee>::default();
        for id in order.clone() {
            let function = &module.functions[id];
            callees[id].survey(function);
            callees[id].callers += usize::from(is_library);
            for callee in targets(function, &callees[id].calls).collect::<Vec<_>>() {
                callees[callee].callers += 1;
            }
        }
        let mut budget = MAX_GROWTH;
        for id in order {
            let function = &module.functions[id];
            let inlined = targets(function, &callees[id].calls).filter(|&callee| callees[callee].refusal.is_none());
            let size = inlined.map(|callee| callees[callee].size - 1).fold(function.size(), usize::saturating_add);
            let callee = &mut callees[id];
            let growth = size.saturating_mul(callee.callers.saturating_sub(1));
            let added = (size - 1).saturating_mul(callee.callers.saturating_sub(1));
            let saved = HEADER + function.params().len() + callee.callers;
            callee.size = size;
            callee.refusal = match () {
                _ if self.only_if_shorter && added > saved => Some("its copies would make the text longer"),
                _ if self.only_if_shorter && callee.returns.len() > 1 => Some("its early returns keep the text short"),
                _ if growth > budget => Some("its copies would pass the budget for growth"),
                _ => None,
            };
            budget -= if callee.refusal.is_none() { growth } else { 0 };
        }
        callees
    }

    /// Returns the functions that the open one still calls.
    fn inline_calls(&mut self, cx: &mut Context, callees: &Table<FunctionId, Callee>) -> Vec<FunctionId> {
        let mut pending: Vec<InstId> = callees[cx.function_id()].calls.iter().rev().copied().collect();
        let mut kept = Vec::new();
        while let Some(call) = pending.pop() {
            let (true, Op::Call(id)) = (cx.function().contains(call), cx[call].op) else { continue };
            let (callee, span) = (&callees[id], cx[call].span);
            let name = |cx: &Context| cx.module()[cx.module().functions[id].name].to_owned();
            if let Some(reason) = callee.refusal.or_else(|| obstacle(cx, call, id, callee)) {
                self.remarks.remark(cx, span, |cx| format!("`{}` not inlined: {reason}", name(cx)));
                kept.push(id);
            } else {
                let size = || count(callee.size, "instruction");
                self.remarks.remark(cx, span, |cx| format!("`{}` inlined: {}", name(cx), size()));
                let copies = inline(cx, call, id, &callee.returns);
                pending.extend(callee.calls.iter().rev().filter_map(|inner| copies[inner].inst()));
            }
        }
        kept
    }
}

impl Callee {
    fn survey(&mut self, function: &Function) {
        self.calls = function.walk().filter(|&id| matches!(function[id].op, Op::Call(_))).collect();
        self.returns = function.walk().filter(|&id| function[id].op == Op::Return).collect();
        self.height = regions::height(function, function.body());
    }
}

fn targets(function: &Function, calls: &[InstId]) -> impl Iterator<Item = FunctionId> {
    calls.iter().filter_map(|&call| if let Op::Call(callee) = function[call].op { Some(callee) } else { None })
}

/// What keeps one call from being inlined, though others to the same function are.
fn obstacle(cx: &Context, call: InstId, id: FunctionId, callee: &Callee) -> Option<&'static str> {
    let filters = &cx.module().functions[id].filters;
    if !filters.iter().all(|filter| cx.function().filters.contains(filter)) {
        return Some("it has a `@diagnostic` of its own");
    }
    let is_too_deep = callee.height > 0 && regions::depth(cx.function(), call) + callee.height >= MAX_GROWN_NESTING;
    is_too_deep.then_some("the code would nest too deep")
}

/// Returns what each instruction of the callee became.
fn inline(cx: &mut Context, call: InstId, function: FunctionId, returns: &[InstId]) -> ValueMap {
    cx.focus(call);
    let callee = cx.module().functions.get(function).expect("a callee exists").clone();
    let has_constant = cx[call].args.iter().any(|&arg| is_constant_expression(cx.module(), cx.function(), arg, NEAR));
    if has_constant {
        // Copies take their roles from the originals. Asked for only halfway, the analysis would find them unused.
        cx.feeds_hash(call);
    }
    let mut map: ValueMap = callee.params().iter().copied().zip(cx[call].args.iter().copied()).collect();
    for &param in callee.params() {
        cx.substitute(Place { function, inst: param }, map[&param], "an inlined call gives it its argument");
        if let Some(argument) = map[&param].inst().filter(|&id| cx[id].name.is_none()) {
            cx.set_name(argument, callee[param].name);
        }
    }
    let types: &[Type] = if callee.result == Type::Void { &[] } else { &[callee.result] };
    let is_straight = returns.len() == 1 && callee[callee.body()].last() == Some(returns[0]);
    let block = (!is_straight).then(|| exits::block(cx, types));
    if let Some((_, region)) = block {
        cx.at(Position::End(region));
    }
    for inst in callee.insts(callee.body()).filter(|&inst| !is_straight || inst != returns[0]) {
        cx.copy(Place { function, inst }, &mut map, INLINED);
    }
    if has_constant {
        keep_hashes_at_run_time(cx, call, &callee, &map);
    }
    let result: Option<Value> = match block {
        Some((block, _)) => cx[block].results().first().map(|&result| result.into()),
        None => callee[returns[0]].args.first().map(|&value| value.inst().map_or(value, |id| map[&id])),
    };
    if let Some(value) = result.filter(|_| is_straight) {
        cx.substitute(Place { function, inst: returns[0] }, value, INLINED);
    }
    match result {
        Some(value) => cx.replace(call, value, INLINED),
        None => cx.remove(call, INLINED),
    }
    if let Some((block, region)) = block {
        let jumps = returns.iter().filter_map(|id| map[id].inst()).collect();
        exits::redirect(cx, region, &jumps, types, "it leaves the inlined body");
        exits::dissolve(cx, block);
    }
    map
}

/// Puts a `let` before each approximate function of a hash that a constant argument would make a constant expression.
fn keep_hashes_at_run_time(cx: &mut Context, call: InstId, callee: &Function, map: &ValueMap) {
    let is_constant = |module: &Module, function: &Function, id: InstId| {
        function[id].op.is_evaluable() && is_constant_expression(module, function, id.into(), NEAR)
    };
    for original in callee.walk() {
        let Some(copy) = map.get(&original).and_then(|copy| copy.inst()) else { continue };
        if !cx[copy].op.is_portable(cx.module())
            && is_constant(cx.module(), cx.function(), copy)
            && !is_constant(cx.module(), callee, original)
            && is_approximate_in_hash(cx, copy)
        {
            cx.focus(copy);
            let (operand, name) = (cx[copy].args[0], cx.tables().symbol("runtime"));
            let held = cx.emit(Op::Let, cx.type_of(operand), &[operand]);
            cx.set_name(held, Some(name));
            cx.edit(copy, "a hash has to be computed by the GPU, as it was").args[0] = held.into();
        }
    }
    cx.focus(call);
}

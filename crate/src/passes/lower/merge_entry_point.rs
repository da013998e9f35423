//! Moves GLSL's `main` into the entry point that calls it. An input or output that no other function uses then needs
//! no private variable.
//!
//! ```text
//! private @uv: vec2f
//! private @colour: vec4f
//! fn @main_body() {
//!   store(@colour, vec4f(load(@uv), 0.0, 1.0))
//! }
//! fragment fn @main(%uv: vec2f) -> vec4f {          fragment fn @main(%uv: vec2f) -> vec4f {
//!   store(@uv, %uv)                            =>     return vec4f(%uv, 0.0, 1.0)
//!   call @main_body()                               }
//!   return load(@colour)
//! }
//! ```

use rustc_hash::{FxHashMap, FxHashSet};

use crate::ir::{
    Build, Function, FunctionId, Global, GlobalId, InstId, Item, Module, Place, Position, Space, Table, Type, Value,
};
use crate::ops::Op;
use crate::passes::shared::regions::remove_tail;
use crate::transform::{Context, Pass, Scope, ValueMap};

const MERGED: &str = "`main` became the entry point's own code";
const IS_PARAMETER: &str = "the input is a parameter";
const IS_RESULT: &str = "the output is the entry point's result";

pub(crate) struct MergeEntryPoint;

impl Pass for MergeEntryPoint {
    fn name(&self) -> &'static str {
        "merge-entry-point"
    }

    fn help(&self) -> &'static str {
        "Moves GLSL's `main` into the entry point, whose parameters and result it then uses directly"
    }

    fn scope(&self) -> Scope {
        Scope::Module
    }

    fn transform_module(&mut self, cx: &mut Context) {
        let entries: Vec<FunctionId> = cx.module().entry_points().map(|(id, _)| id).collect();
        for entry in entries {
            let Some(wrapper) = Wrapper::of(cx.module(), entry) else { continue };
            let dissolved = wrapper.variables_to_dissolve(cx.module());
            cx.open(Item::Function(entry), |cx| merge(cx, &wrapper, &dissolved));
            cx.remove_item(Item::Function(wrapper.main), MERGED);
            for global in wrapper.variables() {
                let Global { name, span, .. } = cx.module().globals[global];
                if dissolved.contains(&global) {
                    cx.remove_item(Item::Global(global), MERGED);
                } else {
                    cx.remark(span, |cx| {
                        format!("`{}` stays a private variable: other functions use it", &cx.module()[name])
                    });
                }
            }
        }
    }
}

pub(super) fn applies_to(module: &Module) -> bool {
    module.entry_points().any(|(id, _)| Wrapper::of(module, id).is_some())
}

/// An entry point that only stores its inputs, makes calls, and returns its outputs.
struct Wrapper {
    entry: FunctionId,
    /// Each input's variable, and the store that sets it.
    inputs: Vec<(GlobalId, InstId)>,
    /// The last call, which is the only one of `main`.
    call: InstId,
    main: FunctionId,
    /// Each output's variable, and the type that it is returned as.
    outputs: Vec<(GlobalId, Type)>,
    returns_struct: bool,
}

/// How functions other than the wrapper use a variable.
#[derive(Clone, Copy, Default)]
struct Usage {
    is_written: bool,
    /// A function other than `main` uses it, or `main` does more than load and store.
    is_shared: bool,
}

fn private_variable(module: &Module, value: Value) -> Option<GlobalId> {
    let Value::Global(id) = value else { return None };
    let global = &module.globals[id];
    (global.ty.space() == Some(Space::Private) && global.init.is_none()).then_some(id)
}

impl Wrapper {
    fn of(module: &Module, entry: FunctionId) -> Option<Wrapper> {
        let function = &module.functions[entry];
        let insts: Vec<InstId> = function.insts(function.body()).collect();
        let at = insts.iter().rposition(|&id| matches!(function[id].op, Op::Call(_)))?;
        let (before, call, after) = (&insts[..at], insts[at], &insts[at + 1..]);
        let Op::Call(main) = function[call].op else { return None };
        let callee = &module.functions[main];
        if !callee.params().is_empty() || callee.result != Type::Void || !callee.filters.is_empty() {
            return None;
        }

        let mut inputs = Vec::new();
        for &id in before {
            match function[id].op {
                Op::Store => inputs.push((private_variable(module, function[id].args[0])?, id)),
                Op::Convert => {}
                Op::Call(_) if function[id].args.is_empty() => {}
                _ => return None,
            }
        }
        let (outputs, returns_struct) = returned_variables(module, function, after)?;
        let wrapper = Wrapper { entry, inputs, call, main, outputs, returns_struct };
        let mut seen = FxHashSet::default();
        let are_distinct = wrapper.variables().all(|global| seen.insert(global));
        (are_distinct && count_calls(module, main) == 1).then_some(wrapper)
    }

    fn variables(&self) -> impl Iterator<Item = GlobalId> {
        let inputs = self.inputs.iter().map(|&(global, _)| global);
        inputs.chain(self.outputs.iter().map(|&(global, _)| global))
    }

    /// The variables that parameters and locals can replace.
    fn variables_to_dissolve(&self, module: &Module) -> FxHashSet<GlobalId> {
        let mut usage = Table::<GlobalId, Usage>::default();
        for (id, function) in module.functions.iter().filter(|&(id, _)| id != self.entry) {
            for inst in function.walk().map(|inst| &function[inst]) {
                for &arg in inst.args.iter().filter(|&&arg| module.type_of(function, arg).space().is_some()) {
                    let Value::Global(global) = function.root(arg) else { continue };
                    let is_plain = matches!(inst.op, Op::Load | Op::Store | Op::Access);
                    usage[global].is_shared |= id != self.main || !is_plain;
                    usage[global].is_written |= inst.op == Op::Store;
                }
            }
        }
        for &(input, _) in &self.inputs {
            usage[input].is_shared |= usage[input].is_written;
        }
        self.variables().filter(|&global| !usage[global].is_shared).collect()
    }
}

fn count_calls(module: &Module, callee: FunctionId) -> usize {
    let in_function = |function: &Function| function.walk().filter(|&id| function[id].op == Op::Call(callee)).count();
    module.functions.iter().map(|(_, function)| in_function(function)).sum()
}

/// If `tail` does nothing but return variables: those with their returned types, and whether they form a struct.
fn returned_variables(module: &Module, function: &Function, tail: &[InstId]) -> Option<(Vec<(GlobalId, Type)>, bool)> {
    let last = &function[*tail.last()?];
    let is_plain = |&id: &InstId| matches!(function[id].op, Op::Load | Op::Convert | Op::Construct | Op::Return);
    if last.op != Op::Return || !tail.iter().all(is_plain) {
        return None;
    }
    let definition = |value: Value| value.inst().map(|id| &function[id]);
    let whole = last.args.first().and_then(|&value| definition(value));
    let structure = whole.filter(|inst| inst.op == Op::Construct && matches!(inst.ty, Type::Struct(_)));
    let mut outputs = Vec::new();
    for &part in &structure.unwrap_or(last).args {
        let returned = definition(part)?;
        let load = if returned.op == Op::Convert { definition(returned.args[0])? } else { returned };
        if load.op != Op::Load {
            return None;
        }
        outputs.push((private_variable(module, load.args[0])?, returned.ty));
    }
    Some((outputs, structure.is_some()))
}

fn merge(cx: &mut Context, wrapper: &Wrapper, dissolved: &FxHashSet<GlobalId>) {
    let main = &cx.module().functions[wrapper.main];
    let (insts, comment): (Vec<InstId>, _) = (main.insts(main.body()).collect(), main.comment);
    if comment.is_some() {
        *cx.edit_header().comment = comment;
    }
    let tail: Vec<InstId> = std::iter::successors(cx[wrapper.call].next(), |&id| cx[id].next()).collect();
    remove_tail(cx, wrapper.call, "each `return` of `main` gives the outputs");
    cx.focus(wrapper.call);
    cx.at(Position::End(cx.function().body()));
    let mut copies = ValueMap::default();
    for inst in insts {
        cx.copy(Place { function: wrapper.main, inst }, &mut copies, MERGED);
    }

    read_parameters(cx, wrapper, dissolved);
    let returns: Vec<InstId> = cx.function().walk().filter(|&id| cx[id].op == Op::Return).collect();
    let outputs = Outputs { call: wrapper.call, returns, dissolved };
    match wrapper.outputs[..] {
        _ if wrapper.returns_struct => outputs.return_struct(cx, &wrapper.outputs),
        [(global, ty)] => outputs.return_one(cx, global, ty),
        _ => {}
    }
    let results: Vec<Value> = outputs.returns.iter().flat_map(|&id| cx[id].args.clone()).collect();
    for (&inst, &result) in tail.iter().flat_map(|inst| results.iter().map(move |result| (inst, result))) {
        cx.substitute(cx.place(inst), result, IS_RESULT);
    }
    cx.remove(wrapper.call, MERGED);
}

/// Turns reads of the inputs' variables into uses of what was stored in them.
fn read_parameters(cx: &mut Context, wrapper: &Wrapper, dissolved: &FxHashSet<GlobalId>) {
    let mut pointees = FxHashMap::<Value, Value>::default();
    for &(global, store) in wrapper.inputs.iter().filter(|(global, _)| dissolved.contains(global)) {
        pointees.insert(global.into(), cx[store].args[1]);
        cx.remove(store, IS_PARAMETER);
    }
    cx.each(|cx, id| {
        if !matches!(cx[id].op, Op::Access | Op::Load) {
            return;
        }
        let Some(&value) = pointees.get(&cx[id].args[0]) else { return };
        if cx[id].op == Op::Load && cx[id].name.is_none() {
            hand_on_paragraph(cx, id);
            return cx.replace(id, value, IS_PARAMETER);
        }
        let inst = cx.edit(id, IS_PARAMETER);
        inst.args[0] = value;
        if inst.op == Op::Load {
            inst.op = Op::Let;
        } else {
            inst.op = Op::Extract;
            inst.ty = inst.ty.pointee().unwrap_or_default();
            pointees.insert(id.into(), id.into());
        }
    });
    cx.settle();
}

/// Keeps the empty line before a statement whose first instruction is about to go.
fn hand_on_paragraph(cx: &mut Context, id: InstId) {
    let starts_paragraph = cx[id].notation.as_ref().is_some_and(|notation| notation.starts_paragraph);
    if let Some(next) = cx[id].next().filter(|_| starts_paragraph) {
        cx.edit(next, IS_PARAMETER).notation_mut().starts_paragraph = true;
    }
}

/// Gives the `return`s that came from `main` their operand.
struct Outputs<'a> {
    /// What new variables count as coming from.
    call: InstId,
    returns: Vec<InstId>,
    dissolved: &'a FxHashSet<GlobalId>,
}

impl Outputs<'_> {
    fn return_one(&self, cx: &mut Context, global: GlobalId, ty: Type) {
        if let Some(stores) = self.final_stores(cx, global) {
            for (&id, store) in self.returns.iter().zip(stores) {
                return_stored_value(cx, id, store, ty);
            }
            return;
        }
        let pointer = self.home_of(cx, global);
        for &id in &self.returns {
            cx.focus(id);
            let value = load_as(cx, pointer, ty);
            cx.edit(id, IS_RESULT).args.push(value);
        }
    }

    /// The store just before each `return`, if those are all that happens to an output.
    fn final_stores(&self, cx: &Context, global: GlobalId) -> Option<Vec<InstId>> {
        let function = cx.function();
        let uses = function.walk().filter(|&id| function[id].args.contains(&global.into())).count();
        if !self.dissolved.contains(&global) || uses != self.returns.len() {
            return None;
        }
        let store_before = |&id: &InstId| {
            let mut earlier = std::iter::successors(function[id].previous(), |&id| function[id].previous());
            let last = earlier.find(|&id| !matches!(function[id].op, Op::Comment { .. }));
            last.filter(|&store| function[store].op == Op::Store && function[store].args[0] == global.into())
        };
        self.returns.iter().map(store_before).collect()
    }

    fn return_struct(&self, cx: &mut Context, outputs: &[(GlobalId, Type)]) {
        let (name, ty) = (cx.tables().symbol("result"), cx.function().result);
        let whole = self.leading_variable(cx, ty);
        cx.set_name(whole, Some(name));
        // An output lives in its member, or else is copied there on the way out.
        let mut members = FxHashMap::<GlobalId, usize>::default();
        let mut copied = Vec::new();
        for (member, &(global, ty)) in outputs.iter().enumerate() {
            if self.dissolved.contains(&global) && cx.module().globals[global].ty.pointee() == Some(ty) {
                members.insert(global, member);
            } else {
                copied.push((member, self.home_of(cx, global), ty));
            }
        }
        redirect(cx, |cx, global| members.get(&global).map(|&member| cx.access(whole.into(), member)));
        for &id in &self.returns {
            cx.focus(id);
            for &(member, pointer, ty) in &copied {
                let value = load_as(cx, pointer, ty);
                let place = cx.access(whole.into(), member);
                cx.store(place, value);
            }
            let value = cx.load(whole.into());
            cx.edit(id, IS_RESULT).args.push(value);
        }
    }

    /// Where an output is from now on: in a new local variable, unless it has to stay private.
    fn home_of(&self, cx: &mut Context, output: GlobalId) -> Value {
        if !self.dissolved.contains(&output) {
            return output.into();
        }
        let Global { name, ty, qualifiers, .. } = cx.module().globals[output];
        let local = self.leading_variable(cx, ty.pointee().unwrap_or_default());
        let declaration = cx.edit(local, IS_RESULT);
        declaration.name = Some(name);
        declaration.qualifiers = qualifiers;
        redirect(cx, |_, global| (global == output).then_some(local.into()));
        local.into()
    }

    fn leading_variable(&self, cx: &mut Context, ty: Type) -> InstId {
        cx.focus(self.call);
        cx.at(Position::Start(cx.function().body())).var(ty, None)
    }
}

fn convert(cx: &mut Context, value: Value, ty: Type) -> Value {
    if cx.type_of(value) == ty { value } else { cx.emit(Op::Convert, ty, &[value]).into() }
}

fn load_as(cx: &mut Context, pointer: Value, ty: Type) -> Value {
    let value = cx.load(pointer);
    convert(cx, value, ty)
}

/// `colour = value; return;` becomes `return value;`.
fn return_stored_value(cx: &mut Context, id: InstId, store: InstId, ty: Type) {
    let (stored, span, notation) = (cx[store].args[1], cx[store].span, cx[store].notation.clone());
    // A comment that followed the store on its line now stands above the `return`.
    if let Some(next) = cx[store].next()
        && let Op::Comment { text, trailing: true } = cx[next].op
    {
        cx.edit(next, IS_RESULT).op = Op::Comment { text, trailing: false };
    }
    cx.focus(store);
    let value = convert(cx, stored, ty);
    let inst = cx.edit(id, IS_RESULT);
    inst.args.push(value);
    inst.span = span;
    inst.notation = notation;
    cx.remove(store, "the stored value is returned directly");
}

/// Has the users of a private variable take the local pointer that `local` makes for it, if it makes one.
fn redirect(cx: &mut Context, mut local: impl FnMut(&mut Context, GlobalId) -> Option<Value>) {
    cx.each(|cx, id| {
        if !matches!(cx[id].op, Op::Load | Op::Store | Op::Access) {
            return;
        }
        if let Value::Global(global) = cx[id].args[0]
            && let Some(pointer) = local(cx, global)
        {
            cx.edit(id, IS_RESULT).args[0] = pointer;
        }
        if cx[id].ty.space() == Some(Space::Private) && cx.type_of(cx[id].args[0]).space() == Some(Space::Function) {
            let held = cx[id].ty.pointee().unwrap_or_default();
            cx.edit(id, IS_RESULT).ty = Type::pointer(Space::Function, held);
        }
    });
}

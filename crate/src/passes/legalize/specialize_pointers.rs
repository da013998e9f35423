//! Not every target passes every pointer. A function that takes such a one is copied for each place that it is
//! given, and the copy takes the indices that lead there.
//!
//! ```text
//! fn bump(p: ptr<storage, u32>) { *p += 1; }        fn bump(i: i32) { counts[i] += 1; }
//! bump(&counts[i]);                            =>   bump(i);
//! ```

use rustc_hash::FxHashMap;

use super::shared::{functions_with, rewrite, sweep};
use crate::diagnostic::{Code, Diagnostic};
use crate::ir::{
    Build, Function, FunctionId, Global, Inst, InstId, Item, Layout, Module, Position, Space, Type, Value,
};
use crate::ops::Op;
use crate::transform::{Context, Pass, Scope};

/// Copies in one module.
const MAX_COPIES: usize = 1024;

const REASON: &str = "the target cannot pass this pointer";

/// Which pointers a target can pass.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Passable {
    /// Those to a whole local or private variable.
    WholeVariables,
    /// Those to any part of one.
    PartsOfVariables,
    /// Any, unless the type or the space of a buffer is yet to change: then as [`Passable::PartsOfVariables`].
    AllInWgslLayout,
}

pub(crate) struct SpecializePointers(pub Passable);

impl Pass for SpecializePointers {
    fn name(&self) -> &'static str {
        match self.0 {
            Passable::WholeVariables => "specialize-all-pointers",
            Passable::PartsOfVariables => "specialize-pointers",
            Passable::AllInWgslLayout => "specialize-glsl-pointers",
        }
    }

    fn help(&self) -> &'static str {
        match self.0 {
            Passable::WholeVariables => "Copies functions until only pointers to whole variables are passed",
            Passable::PartsOfVariables => "Copies a function for each buffer or workgroup variable that it is passed",
            Passable::AllInWgslLayout => "Does as `specialize-pointers` in a module whose buffers have GLSL's layout",
        }
    }

    fn scope(&self) -> Scope {
        Scope::Module
    }

    fn transform_module(&mut self, cx: &mut Context) {
        let module = cx.module();
        if self.0 == Passable::AllInWgslLayout && !module.globals.iter().any(|(_, global)| has_glsl_layout(global)) {
            return;
        }
        if !module.functions.iter().any(|(_, function)| self.0.may_bar_a_parameter(function)) {
            return;
        }
        let mut pending = functions_with(module, |function, inst| self.0.bars_call(module, function, inst));
        pending.retain(|&id| !takes_outer(&module.functions[id]));
        let mut specializer = Specializer { passable: self.0, pending, copies: FxHashMap::default(), is_over: false };
        while let Some(caller) = specializer.pending.pop() {
            cx.open(Item::Function(caller), |cx| specializer.redirect_calls(cx));
        }
        if specializer.is_over {
            return;
        }
        for id in cx.module().functions.ids() {
            if takes_outer(&cx.module().functions[id]) {
                cx.remove_item(Item::Function(id), "each call has a copy of its function");
            }
        }
    }
}

fn has_glsl_layout(global: &Global) -> bool {
    global.ty.space().is_some() && global.resource().is_some_and(|it| it.loose || it.layout != Layout::Wgsl)
}

/// Whether a type points into a buffer or workgroup memory.
fn is_outer(ty: Type) -> bool {
    ty.space().is_some_and(|space| !matches!(space, Space::Function | Space::Private))
}

fn takes_outer(function: &Function) -> bool {
    function.params().iter().any(|&param| is_outer(function[param].ty))
}

impl Passable {
    fn may_bar_a_parameter(self, function: &Function) -> bool {
        match self {
            Passable::WholeVariables => function.params().iter().any(|&param| function[param].ty.space().is_some()),
            Passable::PartsOfVariables | Passable::AllInWgslLayout => takes_outer(function),
        }
    }

    fn bars(self, module: &Module, function: &Function, arg: Value) -> bool {
        let ty = module.type_of(function, arg);
        let is_part = || ty.space().is_some() && function.root(arg) != arg;
        is_outer(ty) || (self == Passable::WholeVariables && is_part())
    }

    pub(super) fn bars_call(self, module: &Module, function: &Function, inst: &Inst) -> bool {
        matches!(inst.op, Op::Call(_)) && inst.args.iter().any(|&arg| self.bars(module, function, arg))
    }
}

/// The way to what an argument points to: a variable, then indices. It is empty for one that stays as it is.
type Path = Vec<Step>;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Step {
    Known(Value),
    Passed(Type),
}

struct Specializer {
    passable: Passable,
    /// Functions whose calls are yet to be looked at.
    pending: Vec<FunctionId>,
    copies: FxHashMap<(FunctionId, Vec<Path>), FunctionId>,
    /// Whether [`MAX_COPIES`] has been reached.
    is_over: bool,
}

impl Specializer {
    fn redirect_calls(&mut self, cx: &mut Context) {
        let mut pointers = Vec::new();
        cx.each_where(
            |inst| matches!(inst.op, Op::Call(_)),
            |cx, call| {
                if !self.is_over && self.passable.bars_call(cx.module(), cx.function(), &cx[call]) {
                    pointers.extend(cx[call].args.iter().filter_map(|arg| arg.inst()));
                    self.redirect(cx, call);
                }
            },
        );
        sweep(cx, pointers);
    }

    fn redirect(&mut self, cx: &mut Context, call: InstId) {
        let Inst { op: Op::Call(callee), args: given, span, .. } = cx[call].clone() else { return };
        let is_barred = |arg: Value| self.passable.bars(cx.module(), cx.function(), arg);
        let mut args: Vec<Value> = given.iter().copied().filter(|&arg| !is_barred(arg)).collect();
        let mut paths = Vec::new();
        for &arg in &given {
            paths.push(if is_barred(arg) { path_to(cx, arg, &mut args) } else { Path::new() });
        }
        let key = (callee, paths);
        if !self.copies.contains_key(&key) {
            if self.copies.len() == MAX_COPIES {
                self.is_over = true;
                let message = format!("this target needs over {MAX_COPIES} copies of functions that take pointers");
                return cx.refuse(Diagnostic::error(span, message).with_code(Code::Limit));
            }
            let copy = specialize(cx, callee, &key.1);
            self.pending.push(copy);
            self.copies.insert(key.clone(), copy);
        }
        rewrite(cx, call, Op::Call(self.copies[&key]), &args, REASON);
        cx.remark(span, |cx| {
            let name = &cx.module()[cx.module().functions[callee].name];
            format!("this calls a copy of `{name}` that knows where its pointer leads")
        });
    }
}

/// Also appends to `args` what has to be passed.
fn path_to(cx: &Context, mut pointer: Value, args: &mut Vec<Value>) -> Path {
    let mut values = Vec::new();
    while let Some(link) = cx.definition(pointer).filter(|inst| matches!(inst.op, Op::Access | Op::Let)) {
        values.extend(link.args.get(1));
        pointer = link.args[0];
    }
    values.push(pointer);
    let mut path = Path::new();
    for value in values.into_iter().rev() {
        if value.inst().is_some() {
            args.push(value);
            path.push(Step::Passed(cx.type_of(value)));
        } else {
            path.push(Step::Known(value));
        }
    }
    path
}

fn specialize(cx: &mut Context, callee: FunctionId, paths: &[Path]) -> FunctionId {
    let copy = cx.copy_function(callee, REASON);
    cx.open(Item::Function(copy), |cx| {
        let body = cx.function().body();
        let start = cx[body].first().map_or(Position::End(body), Position::Before);
        for (param, path) in cx.function().params().to_vec().into_iter().zip(paths) {
            cx.focus(param);
            cx.at(start);
            let mut pointer = None;
            for &step in path {
                let value = match step {
                    Step::Known(value) => value,
                    Step::Passed(ty) => cx.add_param(body, ty).into(),
                };
                pointer = Some(pointer.map_or(value, |base| cx.op(Op::Access, &[base, value])));
            }
            if let Some(pointer) = pointer {
                cx.replace(param, pointer, REASON);
            }
        }
    });
    copy
}

//! Not every target passes every pointer. A function that takes such a one is copied for each place that it is
//! given, and the copy takes the indices that lead there.

use rustc_hash::FxHashMap;

use super::Result;
use super::edit::{Editor, edit, functions_with};
use crate::diagnostic::Diagnostic;
use crate::ir::{Build, Function, FunctionId, Inst, InstId, Module, Space, Type, Value};
use crate::ops::Op;

/// Copies in one module.
const MAX_COPIES: usize = 1024;

/// Which pointers a target can pass. None has those into buffers or workgroup memory.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Passable {
    WholeVariables,
    PartsOfVariables,
}

/// The way to what an argument points to: a variable, then indices. It is empty for one that stays as it is.
type Path = Vec<Step>;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Step {
    Known(Value),
    Passed(Type),
}

fn is_outer(ty: Type) -> bool {
    ty.space().is_some_and(|space| !matches!(space, Space::Function | Space::Private))
}

fn takes_outer(function: &Function) -> bool {
    function.params().iter().any(|&param| is_outer(function[param].ty))
}

pub fn specialize_pointers(module: &mut Module, passable: Passable) -> Result<()> {
    let is_barred = |module: &Module, function: &Function, arg: Value| {
        let ty = module.type_of(function, arg);
        is_outer(ty) || (passable == Passable::WholeVariables && ty.space().is_some() && function.root(arg) != arg)
    };
    let is_caller = |function: &Function, inst: &Inst| {
        matches!(inst.op, Op::Call(_)) && inst.args.iter().any(|&arg| is_barred(module, function, arg))
    };
    let mut pending = functions_with(module, is_caller);
    pending.retain(|&id| !takes_outer(&module.functions[id]));
    let mut copies = FxHashMap::<(FunctionId, Vec<Path>), FunctionId>::default();
    while let Some(caller) = pending.pop() {
        edit(module, caller, |editor| {
            let mut unused = Vec::new();
            for id in editor.insts() {
                let Inst { op: Op::Call(callee), args: given, span, .. } = editor.function[id].clone() else {
                    continue;
                };
                let is_barred = |arg: &Value| is_barred(editor.module, &editor.function, *arg);
                if !given.iter().any(is_barred) {
                    continue;
                }
                let mut args: Vec<Value> = given.iter().copied().filter(|arg| !is_barred(arg)).collect();
                let path = |arg: &Value| if is_barred(arg) { path_to(editor, *arg, &mut args) } else { Path::new() };
                let paths = given.iter().map(path).collect();
                let copy = *copies.entry((callee, paths)).or_insert_with_key(|(_, paths)| {
                    let copy = specialize(editor.module, callee, paths);
                    pending.push(copy);
                    copy
                });
                if copies.len() > MAX_COPIES {
                    let message = format!("this target needs over {MAX_COPIES} copies of functions that take pointers");
                    return Err(Diagnostic::error(span, message));
                }
                editor.rewrite(id, Op::Call(copy), &args);
                unused.extend(given.iter().filter_map(|arg| arg.inst()));
            }
            editor.sweep(unused);
            Ok(())
        })?;
    }
    for id in module.functions.ids() {
        if takes_outer(&module.functions[id]) {
            module.functions.remove(id);
        }
    }
    Ok(())
}

/// Also appends to `args` what has to be passed.
fn path_to(editor: &Editor, pointer: Value, args: &mut Vec<Value>) -> Path {
    let function = &editor.function;
    let is_link = |id: &InstId| matches!(function[*id].op, Op::Access | Op::Let);
    let links =
        std::iter::successors(pointer.inst().filter(is_link), |&id| function[id].args[0].inst().filter(is_link));
    let mut values: Vec<Value> = links.filter_map(|id| function[id].args.get(1).copied()).collect();
    values.push(function.root(pointer));
    args.extend(values.iter().rev().filter(|value| value.inst().is_some()));
    let step =
        |value: Value| if value.inst().is_some() { Step::Passed(editor.type_of(value)) } else { Step::Known(value) };
    values.into_iter().rev().map(step).collect()
}

fn specialize(module: &mut Module, callee: FunctionId, paths: &[Path]) -> FunctionId {
    let copy = module.functions.add(module.functions[callee].clone());
    edit(module, copy, |editor| {
        for (param, path) in editor.function.params().to_vec().into_iter().zip(paths) {
            let mut pointer = None;
            for &step in path {
                let value = match step {
                    Step::Known(value) => value,
                    Step::Passed(ty) => {
                        editor.function.add_param(editor.function.body(), ty, editor.function[param].span).into()
                    }
                };
                pointer = Some(pointer.map_or(value, |base| editor.op(Op::Access, &[base, value])));
            }
            pointer.into_iter().for_each(|pointer| editor.replace(param, pointer));
        }
    });
    copy
}

//! Searches and small edits that the legalising passes share.

use crate::ir::{Build, Builtin, Function, FunctionId, GlobalId, Inst, InstId, Io, Item, Module, Space, Type, Value};
use crate::ops::Op;
use crate::options::Stage;
use crate::transform::Context;

/// The functions in which some instruction is wanted.
pub(super) fn functions_with(module: &Module, wanted: impl Fn(&Function, &Inst) -> bool) -> Vec<FunctionId> {
    let has_one = |function: &Function| function.walk().any(|id| wanted(function, &function[id]));
    module.functions.iter().filter(|(_, function)| has_one(function)).map(|(id, _)| id).collect()
}

/// The entry points of one stage.
pub(super) fn entries(module: &Module, stage: Stage) -> Vec<FunctionId> {
    let is_of_stage = |function: &Function| function.entry.as_ref().is_some_and(|entry| entry.stage == stage);
    module.functions.iter().filter(|(_, function)| is_of_stage(function)).map(|(id, _)| id).collect()
}

/// Opens each function in turn.
pub(super) fn edit_functions(cx: &mut Context, functions: Vec<FunctionId>, mut edit: impl FnMut(&mut Context)) {
    for id in functions {
        cx.open(Item::Function(id), &mut edit);
    }
}

/// Gives an instruction another op and operands. Its type stays.
pub(super) fn rewrite(cx: &mut Context, id: InstId, op: Op, args: &[Value], reason: &'static str) {
    let inst = cx.edit(id, reason);
    inst.op = op;
    inst.args = args.into();
}

/// Changes operands throughout the open function. Unlike a replacement, it leaves later instructions alone.
pub(super) fn map_operands(cx: &mut Context, reason: &'static str, mut map: impl FnMut(&mut Context, Value) -> Value) {
    cx.settle();
    for id in cx.function().walk().collect::<Vec<_>>() {
        for position in 0..cx[id].args.len() {
            let old = cx[id].args[position];
            let new = map(cx, old);
            if new != old {
                cx.edit(id, reason).args[position] = new;
            }
        }
    }
}

pub(super) fn set_name(cx: &mut Context, value: Value, name: &str) {
    if let Some(id) = value.inst() {
        let name = cx.tables().symbol(name);
        cx.set_name(id, Some(name));
    }
}

/// A part of a composite, taken from its construction where there is one.
pub(super) fn part(cx: &mut Context, composite: Value, index: usize) -> Value {
    let composite = cx.resolve(composite);
    let count = cx.module().types.part_count(cx.type_of(composite));
    match cx.definition(composite) {
        Some(inst) if inst.op == Op::Construct && Some(inst.args.len()) == count => cx.resolve(inst.args[index]),
        _ => cx.extract(composite, index),
    }
}

/// Removes the constructions, extractions and accesses, of those given, that nothing uses any more.
pub(super) fn sweep(cx: &mut Context, mut candidates: Vec<InstId>) {
    cx.settle();
    let mut uses = cx.function().use_counts();
    while let Some(id) = candidates.pop() {
        let is_unused = cx.function().contains(id) && uses[id] == 0;
        if !is_unused || !matches!(cx[id].op, Op::Construct | Op::Extract | Op::Access) {
            continue;
        }
        for used in cx[id].args.iter().filter_map(|arg| arg.inst()) {
            uses[used] -= 1;
            candidates.push(used);
        }
        cx.remove(id, "its result is no longer used");
    }
}

pub(super) fn is_position(io: Option<Io>) -> bool {
    matches!(io, Some(Io::Builtin { builtin: Builtin::Position, .. }))
}

/// The member of a struct that is the stage's position.
pub(super) fn position_member(module: &Module, ty: Type) -> Option<usize> {
    let Type::Struct(id) = ty else { return None };
    module.types[id].members.iter().position(|member| is_position(member.io))
}

/// Whether some call is given a pointer into a buffer. The callee's parameter then pins its type and space.
pub(super) fn is_passed(module: &Module, buffer: GlobalId) -> bool {
    let passes_it = |function: &Function, inst: &Inst| {
        matches!(inst.op, Op::Call(_)) && inst.args.iter().any(|&arg| function.root(arg) == buffer.into())
    };
    !functions_with(module, passes_it).is_empty()
}

/// Puts a buffer, and the pointers into it, in another address space. It must not be [passed](is_passed).
pub(super) fn move_to_space(cx: &mut Context, buffer: GlobalId, space: Space) {
    let moved = |ty: Type| Type::pointer(space, ty.pointee().unwrap_or_default());
    let global = cx.edit_global(buffer);
    global.ty = moved(global.ty);
    let users = functions_with(cx.module(), |_, inst| inst.args.contains(&buffer.into()));
    edit_functions(cx, users, |cx| {
        let function = cx.function();
        let is_inside = |&id: &InstId| function[id].ty.space().is_some() && function.root(id.into()) == buffer.into();
        for pointer in function.walk().filter(is_inside).collect::<Vec<_>>() {
            let inst = cx.edit(pointer, "its buffer is in another address space");
            inst.ty = moved(inst.ty);
        }
    });
}

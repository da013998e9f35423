//! *Merges*: the results of control flow and the parameters of loops, which take one value from each way in.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::lanes::{self, Lane, Lanes};
use super::regions::{self, operands};
use crate::ir::{Build, Function, InstId, Operands, Position, Scalar, Symbol, Table, Type, Value};
use crate::ops::Op;
use crate::transform::Context;

/// Whether an instruction may hand values to merges.
pub(crate) fn feeds_merges(op: Op) -> bool {
    matches!(op, Op::Loop | Op::Yield | Op::Break | Op::Continue | Op::BreakIf)
}

/// Whether a value is a merge. The parameters of a function are not.
pub(crate) fn is_merge(function: &Function, id: InstId) -> bool {
    match function[id].op {
        Op::Param => function.region_of(id) != function.body(),
        op => op == Op::Result,
    }
}

/// A list of values for each instruction, in two allocations.
#[derive(Default)]
pub(crate) struct Edges {
    first: Table<InstId, u32>,
    /// Each value, with one more than the index of the next.
    links: Vec<(Value, u32)>,
}

impl Edges {
    pub(crate) fn add(&mut self, from: InstId, to: Value) {
        self.links.push((to, self.first[from]));
        self.first[from] = self.links.len() as u32;
    }

    pub(crate) fn of(&self, id: InstId) -> impl Iterator<Item = Value> {
        let link = |index: u32| index.checked_sub(1).map(|index| self.links[index as usize]);
        std::iter::successors(link(self.first[id]), move |&(_, next)| link(next)).map(|(value, _)| value)
    }
}

/// Takes out the operands that flow into the merges that `is_going` picks. The caller then removes or replaces those.
pub(crate) fn disconnect(cx: &mut Context, is_going: impl Fn(InstId) -> bool, reason: &'static str) {
    let function = cx.function();
    let feeding = function.walk().filter(|&id| feeds_merges(function[id].op) && !function[id].args.is_empty());
    let affected: Vec<InstId> = feeding.filter(|&id| function.flows(id).any(|(_, merge)| is_going(merge))).collect();
    for id in affected {
        let args = &cx[id].args;
        let kept = cx.function().flows(id).filter(|&(_, merge)| !is_going(merge)).map(|(position, _)| args[position]);
        let condition = args.first().copied().filter(|_| cx[id].op == Op::BreakIf);
        cx.edit(id, reason).args = condition.into_iter().chain(kept).collect();
    }
}

/// Another form in which a merge can carry its value.
pub(crate) enum Shape {
    /// One merge for each member of a struct.
    Members,
    /// A narrower vector of the lanes in `kept`, and for each lane of the original the one of those that it is.
    Lanes { kept: SmallVec<[u8; 4]>, rebuilt: SmallVec<[u8; 4]> },
}

impl Shape {
    fn types(&self, cx: &Context, ty: Type) -> Vec<Type> {
        match (self, ty) {
            (Shape::Members, Type::Struct(id)) => {
                cx.module().types[id].members.iter().map(|member| member.ty).collect()
            }
            (Shape::Lanes { kept, .. }, Type::Vector(scalar, _)) => {
                vec![Type::of(scalar, kept.len() as u8)]
            }
            _ => Vec::new(),
        }
    }

    fn split(&self, cx: &mut Context, value: Value, parts: &mut Operands) {
        match self {
            Shape::Members => {
                let count = cx.module().types.part_count(cx.type_of(value)).unwrap_or(0);
                parts.extend((0..count).map(|index| cx.extract(value, index)));
            }
            Shape::Lanes { kept, .. } => parts.push(lanes::select(cx, value, kept)),
        }
    }

    fn join(&self, cx: &mut Context, ty: Type, parts: &[Value]) -> Value {
        let Shape::Lanes { rebuilt, .. } = self else { return cx.construct(ty, parts) };
        let whole: Lanes = rebuilt.iter().map(|&index| Lane::Of(parts[0], index)).collect();
        lanes::assemble(cx, ty.scalar().unwrap_or(Scalar::F32), &whole)
    }
}

/// Gives merges other shapes: each value is taken apart on its way in and put together again after.
pub(crate) fn reshape(cx: &mut Context, shapes: &FxHashMap<InstId, Shape>, reason: &'static str) {
    if shapes.is_empty() {
        return;
    }
    let all: Vec<InstId> = cx.function().walk().collect();
    for &id in &all {
        if feeds_merges(cx[id].op) && cx.function().flows(id).any(|(_, merge)| shapes.contains_key(&merge)) {
            split_operands(cx, id, shapes, reason);
        }
    }
    for id in all {
        for merge in cx.function().pseudo_insts(id).collect::<SmallVec<[InstId; 8]>>() {
            if let Some(shape) = shapes.get(&merge) {
                replace_merge(cx, id, merge, shape, reason);
            }
        }
    }
}

/// New merges go last in their list, so their operands do too.
fn split_operands(cx: &mut Context, id: InstId, shapes: &FxHashMap<InstId, Shape>, reason: &'static str) {
    cx.focus(id);
    let (old, flows) = (operands(cx, id), cx.function().flows(id).collect::<Vec<_>>());
    let mut args: Operands = old[..old.len() - flows.len()].into();
    let params = flows.iter().filter(|(_, merge)| cx[*merge].op == Op::Param).count();
    for list in [&flows[..params], &flows[params..]] {
        args.extend(list.iter().filter(|(_, merge)| !shapes.contains_key(merge)).map(|&(position, _)| old[position]));
        for (position, merge) in list {
            shapes.get(merge).into_iter().for_each(|shape| shape.split(cx, old[*position], &mut args));
        }
    }
    cx.edit(id, reason).args = args;
}

fn replace_merge(cx: &mut Context, owner: InstId, merge: InstId, shape: &Shape, reason: &'static str) {
    cx.focus(merge);
    let (ty, name, region) = (cx[merge].ty, cx[merge].name, cx.function().region_of(merge));
    let is_param = cx[merge].op == Op::Param;
    let mut parts = Operands::new();
    for (index, part_type) in shape.types(cx, ty).into_iter().enumerate() {
        let part = if is_param { cx.add_param(region, part_type) } else { cx.add_result(owner, part_type) };
        let name = if matches!(shape, Shape::Members) { part_name(cx, name, ty, index) } else { name };
        cx.set_name(part, name);
        parts.push(part.into());
    }
    let whole = shape.join(cx, ty, &parts);
    // The continuing region sees the body's parameters, but not what the body makes of them.
    if let [body, continuing] = regions::regions(cx, owner)[..]
        && region == body
    {
        let function = cx.function();
        let uses = |id: &InstId| function[*id].args.iter().any(|&arg| cx.resolve(arg) == merge.into());
        let users: Vec<InstId> = function.walk_region(continuing).filter(uses).collect();
        if !users.is_empty() {
            let whole = shape.join(cx.at(Position::Start(continuing)), ty, &parts);
            for id in users {
                let swap = |arg: Value| if arg == merge.into() { whole } else { arg };
                cx.edit(id, reason).args = operands(cx, id).into_iter().map(swap).collect();
            }
        }
    }
    cx.replace(merge, whole, reason);
}

/// `ray_origin` for a member of `ray`, `taps_2` for an element of `taps`.
pub(crate) fn part_name(cx: &mut Context, whole: Option<Symbol>, ty: Type, index: usize) -> Option<Symbol> {
    let module = cx.module();
    let name = match ty {
        Type::Struct(id) => format!("{}_{}", &module[whole?], &module[module.types[id].members[index].name]),
        _ => format!("{}_{index}", &module[whole?]),
    };
    Some(cx.tables().symbol(&name))
}

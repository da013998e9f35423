//! Does lane-wise work before a splat or a swizzle instead of after it: `sin(vec3(x))` is one sine.

use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::shared::lanes;
use super::shared::merges::{self, Edges, Shape};
use crate::ir::{Build, Inst, InstId, Operands, Table, Type, Value};
use crate::ops::{self, Op};
use crate::transform::{Context, Pass};

const ALL_EQUAL: &str = "all its lanes are equal";

pub(crate) struct SinkSplats;

impl Pass for SinkSplats {
    fn name(&self) -> &'static str {
        "sink-splats"
    }

    fn help(&self) -> &'static str {
        "Works on a scalar before it is splatted, and on a vector before it is swizzled"
    }

    fn transform_body(&mut self, cx: &mut Context) {
        let mut splatted = splatted_merges(cx);
        splatted.retain(|&merge| !cx.must_keep_form(merge));
        let shape = |id: InstId| {
            let rebuilt = smallvec![0; cx[id].ty.width().unwrap_or(1).into()];
            (id, Shape::Lanes { kept: smallvec![0], rebuilt })
        };
        let shapes: FxHashMap<InstId, Shape> = splatted.into_iter().map(shape).collect();
        merges::reshape(cx, &shapes, ALL_EQUAL);
        let is_candidate = |inst: &Inst| matches!(inst.ty, Type::Vector(..)) && !inst.op.def().rearranges();
        cx.each_where(is_candidate, |cx, id| {
            if is_vector_work(cx, id) && !cx.must_keep_form(id) {
                sink_splats(cx, id).or_else(|| sink_swizzles(cx, id));
            }
        });
    }
}

fn is_vector_work(cx: &Context, id: InstId) -> bool {
    let inst = &cx[id];
    matches!(inst.ty, Type::Vector(..)) && lanes::is_lanewise(cx, inst)
}

/// Whether a value is plainly a vector with one scalar in every lane.
fn is_splat(cx: &Context, value: Value) -> bool {
    let is_built =
        cx.definition(value).is_none_or(|inst| matches!(inst.op, Op::Splat | Op::Swizzle(_) | Op::Construct));
    is_built && matches!(cx.type_of(value), Type::Vector(..)) && lanes::are_all_equal(&lanes::lanes(cx, value))
}

/// The merges whose lanes are all equal. Each is taken to be so until a value that may not be is seen to reach it.
fn splatted_merges(cx: &Context) -> Vec<InstId> {
    let function = cx.function();
    let is_vector = |id: &InstId| matches!(function[*id].ty, Type::Vector(..));
    let control = function.walk().filter(|&id| !function[id].regions().is_empty());
    let mut merges: Vec<InstId> = control.flat_map(|id| function.pseudo_insts(id)).filter(is_vector).collect();
    if merges.is_empty() {
        return merges;
    }
    let (mut users, mut pending) = (Edges::default(), Vec::new());
    let mut depend = |user: InstId, value: Value| match value {
        _ if !matches!(cx.type_of(value), Type::Vector(..)) || is_splat(cx, value) => {}
        Value::Inst(id) if is_vector_work(cx, id) || merges::is_merge(function, id) => users.add(id, user.into()),
        _ => pending.push(user),
    };
    for id in function.walk() {
        let args = &function[id].args;
        if merges::feeds_merges(function[id].op) && !args.is_empty() {
            function.flows(id).for_each(|(position, merge)| depend(merge, args[position]));
        } else if is_vector_work(cx, id) {
            args.iter().for_each(|&arg| depend(id, arg));
        }
    }
    let mut varies = Table::<InstId, bool>::with_length(function.id_bound());
    while let Some(id) = pending.pop() {
        if !std::mem::replace(&mut varies[id], true) {
            pending.extend(users.of(id).filter_map(Value::inst));
        }
    }
    merges.retain(|&merge| !varies[merge]);
    merges
}

/// Has an op take scalars for its splats. If it then takes only scalars, its result is splatted.
fn sink_splats(cx: &mut Context, id: InstId) -> Option<()> {
    let (op, ty) = (cx[id].op, cx[id].ty);
    if !cx[id].args.iter().any(|&arg| is_splat(cx, arg)) {
        return None;
    }
    let is_scalar = |arg: Value| matches!(cx.type_of(arg), Type::Scalar(_)) || is_splat(cx, arg);
    if cx[id].args.iter().all(|&arg| is_scalar(arg)) {
        let scalar = lanes::narrowed(cx, id, &[0]);
        let whole = cx.splat(scalar.into(), ty.width()?);
        cx.replace(id, whole, ALL_EQUAL);
        return Some(());
    }
    let narrow = |&arg: &Value| {
        if is_splat(cx, arg) { cx.type_of(arg).scalar().map(Type::Scalar) } else { Some(cx.type_of(arg)) }
    };
    let types: SmallVec<[Type; 4]> = cx[id].args.iter().map(narrow).collect::<Option<_>>()?;
    let signature = ops::Signature { module: cx.module(), op, declared: ty, args: &types, index: None };
    signature.try_result().filter(|&result| result == ty)?;
    let args = cx[id].args.clone().into_iter();
    let args = args.map(|arg| if is_splat(cx, arg) { lanes::select(cx, arg, &[0]) } else { arg }).collect();
    cx.edit(id, "a scalar stands for all lanes").args = args;
    Some(())
}

/// `abs(p.yzx)` becomes `abs(p).yzx`, which can share its work with `abs(p)`.
fn sink_swizzles(cx: &mut Context, id: InstId) -> Option<()> {
    let mut common = None;
    let source = |&arg: &Value| {
        let Type::Vector(..) = cx.type_of(arg) else { return Some(arg) };
        let inst = cx.definition(arg)?;
        let (Op::Swizzle(swizzle), vector) = (inst.op, cx.resolve(*inst.args.first()?)) else { return None };
        let width = cx.type_of(vector).width()?;
        let reads_all = (0..width).all(|lane| swizzle.lanes().contains(&lane));
        (reads_all && *common.get_or_insert((swizzle, width)) == (swizzle, width)).then_some(vector)
    };
    let args: Operands = cx[id].args.iter().map(source).collect::<Option<_>>()?;
    let (swizzle, width) = common?;
    let before = cx.emit(cx[id].op, Type::Vector(cx[id].ty.scalar()?, width), &args);
    let after = cx.op(Op::Swizzle(swizzle), &[before.into()]);
    cx.replace(id, after, "the swizzle can come after it");
    Some(())
}

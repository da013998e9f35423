//! Vectors as lists of lanes: where each comes from, and the fewest instructions that put a list together.

use smallvec::SmallVec;

use crate::ir::{Bits, Build, Inst, InstId, Operands, Scalar, Type, Value};
use crate::ops::{Effect, Op};
use crate::transform::Context;

/// How many shuffles a lane is followed through. Simplified code has at most two in a row.
const MAX_SHUFFLES: usize = 12;

/// One scalar. Two equal lanes hold the same bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Lane {
    /// A lane of a vector, or lane 0 of a scalar.
    Of(Value, u8),
    Constant(Bits),
}

pub(crate) type Lanes = SmallVec<[Lane; 4]>;

/// Where a lane of a scalar or vector comes from. A scalar stands for every lane.
pub(crate) fn lane(cx: &Context, value: Value, index: u8) -> Lane {
    let mut value = cx.resolve(value);
    let mut index = if matches!(cx.type_of(value), Type::Scalar(_)) { 0 } else { index };
    for _ in 0..MAX_SHUFFLES {
        if let Some(constant) = cx.module().as_constant(value) {
            return Lane::Constant(constant.lanes[usize::from(index)]);
        }
        match value.inst().and_then(|id| source(cx, &cx[id], index)) {
            Some((from, lane)) => (value, index) = (cx.resolve(from), lane),
            None => break,
        }
    }
    Lane::Of(value, index)
}

pub(crate) fn lanes(cx: &Context, value: Value) -> Lanes {
    (0..cx.type_of(value).width().unwrap_or(0)).map(|index| lane(cx, value, index)).collect()
}

/// The operand, and its lane, that one lane of a shuffle copies.
pub(crate) fn source(cx: &Context, inst: &Inst, mut index: u8) -> Option<(Value, u8)> {
    match inst.op {
        Op::Let => Some((inst.args[0], index)),
        Op::Splat => Some((inst.args[0], 0)),
        Op::Swizzle(swizzle) => Some((inst.args[0], swizzle.lanes()[usize::from(index)])),
        Op::Extract => {
            let Type::Vector(_, width) = cx.type_of(inst.args[0]) else { return None };
            let chosen = cx.module().as_index(cx.resolve(inst.args[1]))?;
            Some((inst.args[0], chosen.min(usize::from(width) - 1) as u8))
        }
        Op::Construct => inst.args.iter().find_map(|&part| {
            let width = cx.type_of(part).width()?;
            let found = (index < width).then_some((part, index));
            index = index.saturating_sub(width);
            found
        }),
        _ => None,
    }
}

/// Whether an instruction only rearranges the lanes of scalars and vectors.
pub(crate) fn is_shuffle(cx: &Context, inst: &Inst) -> bool {
    inst.ty.width().is_some() && source(cx, inst, 0).is_some()
}

/// Whether an instruction computes on scalars and vectors lane by lane, so that it can be made narrower.
pub(crate) fn is_lanewise(cx: &Context, inst: &Inst) -> bool {
    inst.ty.width().is_some() && inst.op.def().effect == Effect::Pure && inst.op.is_lanewise(cx.module())
}

/// The stretches of lanes that each come from one vector. Any other lane stands alone.
pub(crate) fn runs<'a>(cx: &'a Context, lanes: &'a [Lane]) -> impl Iterator<Item = &'a [Lane]> {
    lanes.chunk_by(|a, b| match (*a, *b) {
        (Lane::Of(first, _), Lane::Of(second, _)) => first == second && matches!(cx.type_of(first), Type::Vector(..)),
        _ => false,
    })
}

pub(crate) fn are_all_equal(lanes: &[Lane]) -> bool {
    lanes.iter().all(|lane| *lane == lanes[0])
}

/// A scalar or vector with these lanes.
pub(crate) fn assemble(cx: &mut Context, scalar: Scalar, lanes: &[Lane]) -> Value {
    let ty = Type::of(scalar, lanes.len() as u8);
    let bits = lanes.iter().map(|lane| if let Lane::Constant(bits) = lane { Some(*bits) } else { None });
    if let Some(bits) = bits.collect::<Option<SmallVec<[Bits; 4]>>>() {
        return cx.tables().constant(ty, &bits);
    }
    let lengths: SmallVec<[usize; 4]> = runs(cx, lanes).map(<[Lane]>::len).collect();
    match lanes[0] {
        Lane::Of(value, _) if lengths.len() == 1 => pick(cx, value, lanes),
        Lane::Of(value, _) if are_all_equal(lanes) => cx.splat(value, lanes.len() as u8),
        _ => {
            let mut rest = lanes;
            let mut next_part = |&length: &usize| assemble(cx, scalar, rest.split_off(..length).unwrap_or_default());
            let parts: Operands = lengths.iter().map(&mut next_part).collect();
            cx.construct(ty, &parts)
        }
    }
}

/// Lanes that all come from `value`.
fn pick(cx: &mut Context, value: Value, lanes: &[Lane]) -> Value {
    let indices: SmallVec<[u8; 4]> =
        lanes.iter().map(|lane| if let Lane::Of(_, index) = lane { *index } else { 0 }).collect();
    let is_whole = indices.iter().copied().eq(0..cx.type_of(value).width().unwrap_or(1));
    if is_whole { value } else { cx.swizzle(value, &indices) }
}

/// Some lanes of a scalar or vector, as a value of their own.
pub(crate) fn select(cx: &mut Context, value: Value, indices: &[u8]) -> Value {
    let value = cx.resolve(value);
    let ty = cx.type_of(value);
    if indices.iter().copied().eq(0..ty.width().unwrap_or(1)) {
        return value;
    }
    let chosen: Lanes = indices.iter().map(|&index| lane(cx, value, index)).collect();
    assemble(cx, ty.scalar().unwrap_or(Scalar::F32), &chosen)
}

/// Adds a copy of a lane-wise instruction that computes only some of its lanes.
pub(crate) fn narrowed(cx: &mut Context, id: InstId, kept: &[u8]) -> InstId {
    let Inst { op, ty, .. } = cx[id];
    let part = |cx: &mut Context, arg: Value| match cx.type_of(arg) {
        Type::Vector(..) => select(cx, arg, kept),
        _ => arg,
    };
    let args: Operands = cx[id].args.clone().into_iter().map(|arg| part(cx, arg)).collect();
    cx.emit(op, Type::of(ty.scalar().unwrap_or(Scalar::F32), kept.len() as u8), &args)
}

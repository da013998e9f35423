//! Takes parts straight from where they were made, instead of through the composites that hold them.

use super::shared::lanes::{self, Lane, Lanes};
use super::shared::{folding, regions};
use crate::ir::{Build, Inst, InstId, Scalar, Type, Value};
use crate::ops::Op;
use crate::transform::{Context, Pass};

pub(crate) struct SimplifyComposites;

impl Pass for SimplifyComposites {
    fn name(&self) -> &'static str {
        "simplify-composites"
    }

    fn help(&self) -> &'static str {
        "Shortens chains of swizzles, constructors and member accesses"
    }

    fn transform_body(&mut self, cx: &mut Context) {
        let is_candidate =
            |inst: &Inst| matches!(inst.op, Op::Extract | Op::Swizzle(_) | Op::Splat | Op::Construct | Op::Load);
        cx.each_where(is_candidate, |cx, id| {
            let simpler = match cx[id].op {
                _ if lanes::is_shuffle(cx, &cx[id]) => shuffle(cx, id),
                Op::Extract => part(cx, id),
                Op::Construct => whole(cx, id),
                Op::Load => lane_of_input(cx, id),
                _ => None,
            };
            if let Some(value) = simpler {
                cx.replace(id, value, "its parts can be had more directly");
            }
        });
    }
}

fn shuffle(cx: &mut Context, id: InstId) -> Option<Value> {
    let (inst, wanted) = (&cx[id], lanes::lanes(cx, id.into()));
    let is_constant = wanted.iter().all(|lane| matches!(lane, Lane::Constant(_)));
    let is_shuffled = |value: Value| cx.definition(value).is_some_and(|operand| lanes::is_shuffle(cx, operand));
    let is_simplest = match inst.op {
        Op::Construct => {
            inst.args.len() > 1 && lanes::runs(cx, &wanted).count() >= inst.args.len() && !lanes::are_all_equal(&wanted)
        }
        Op::Swizzle(swizzle) => {
            !is_shuffled(inst.args[0]) && !swizzle.lanes().iter().copied().eq(0..cx.type_of(inst.args[0]).width()?)
        }
        Op::Extract => !is_shuffled(inst.args[0]),
        _ => true,
    };
    if is_simplest && !is_constant {
        return None;
    }
    let scalar = inst.ty.scalar()?;
    existing(cx, id, &wanted).or_else(|| Some(lanes::assemble(cx, scalar, &wanted)))
}

/// A part of the operand's constructor that has just these lanes.
fn existing(cx: &Context, id: InstId, wanted: &Lanes) -> Option<Value> {
    let built = cx.definition(cx[id].args[0]).filter(|operand| operand.op == Op::Construct)?;
    built.args.iter().map(|&part| cx.resolve(part)).find(|&part| lanes::lanes(cx, part) == *wanted)
}

/// An element, member or column.
fn part(cx: &mut Context, id: InstId) -> Option<Value> {
    let (ty, args) = (cx[id].ty, regions::operands(cx, id));
    let index = cx.module().as_index(args[1])?;
    let Some(built) = cx.definition(args[0]) else { return folding::fold(cx.tables(), Op::Extract, ty, &args) };
    let count = cx.module().types.part_count(built.ty).filter(|_| built.op == Op::Construct)?;
    let each = built.args.len() / count;
    let parts: Vec<Value> = built.args.chunks(each).nth(index.min(count - 1))?.to_vec();
    match parts[..] {
        [part] => Some(part),
        _ => {
            let column: Lanes = parts.iter().map(|&part| lanes::lane(cx, part, 0)).collect();
            Some(lanes::assemble(cx, ty.scalar().unwrap_or(Scalar::F32), &column))
        }
    }
}

/// The composite whose parts a constructor puts together again.
fn whole(cx: &Context, id: InstId) -> Option<Value> {
    let source = |(index, &part): (usize, &Value)| {
        let taken = cx.definition(part).filter(|taken| taken.op == Op::Extract)?;
        (cx.module().as_index(cx.resolve(taken.args[1])) == Some(index)).then(|| cx.resolve(taken.args[0]))
    };
    let mut sources = cx[id].args.iter().enumerate().map(source);
    let first = sources.next()??;
    (cx.type_of(first) == cx[id].ty && sources.all(|other| other == Some(first))).then_some(first)
}

/// Reads a lane of a read-only vector through the whole vector, so that both ways of writing it are one value.
fn lane_of_input(cx: &mut Context, id: InstId) -> Option<Value> {
    let access = cx.definition(cx[id].args[0]).filter(|pointer| pointer.op == Op::Access)?;
    let (vector, index) = (cx.resolve(access.args[0]), cx.resolve(access.args[1]));
    let ty = cx.type_of(vector);
    let applies = matches!(ty.pointee()?, Type::Vector(..)) && cx.is_pure(id);
    (applies && cx.module().as_index(index).is_some()).then(|| {
        let whole = cx.load(vector);
        cx.op(Op::Extract, &[whole, index])
    })
}

//! Moves the coordinate of a lookup by a texel offset that WGSL cannot take: one outside -8 to 7, or any on a 1D
//! texture.
//!
//! ```text
//! texture_gather(0, @t, @s, %uv, vec2i(12, -12))
//!   =>
//! %shift = div(vec2f(12.0, -12.0), convert<vec2f>(texture_dimensions(@t)))
//! texture_gather(0, @t, @s, add(%uv, %shift))
//! ```

use crate::diagnostic::{Code, Diagnostic};
use crate::ir::{Build, Dimension, InstId, Scalar, Type, Value};
use crate::ops::{self, Op, Role, Work, texture_roles};
use crate::transform::{Context, Pass};

const RANGE: std::ops::RangeInclusive<f64> = -8.0..=7.0;

pub(crate) struct FoldTexelOffsets;

impl Pass for FoldTexelOffsets {
    fn name(&self) -> &'static str {
        "fold-texel-offsets"
    }

    fn help(&self) -> &'static str {
        "Adds a texel offset that the target cannot take to the coordinate"
    }

    fn is_exact(&self) -> bool {
        false
    }

    fn transform_body(&mut self, cx: &mut Context) {
        cx.each_where(|inst| matches!(inst.op.def().work, Work::TextureRead), fold);
    }
}

fn fold(cx: &mut Context, id: InstId) {
    let (op, args) = (cx[id].op, cx[id].args.clone());
    let types: Vec<Type> = args.iter().map(|&arg| cx.type_of(arg)).collect();
    let Some(roles) = texture_roles(op, &types) else { return };
    let position = |wanted: Role| roles.iter().position(|&role| role == wanted);
    let (Some(offset), Some(texture), Some(coordinate)) =
        (position(Role::Offset), position(Role::Texture), position(Role::Coordinate))
    else {
        return;
    };
    let is_1d = matches!(types[texture], Type::Texture(texture) if texture.dimension == Dimension::D1);
    if !is_1d && is_in_range(cx, args[offset]) {
        return;
    }

    // An offset counts the texels of the level that is read.
    let level = position(Role::Level).map(|at| args[at]).filter(|&level| cx.module().as_number(level) != Some(0.0));
    let reads_first_level = match op {
        Op::TextureGather | Op::TextureGatherCompare | Op::TextureSampleCompareLevel => true,
        Op::TextureSampleLevel => level.is_none(),
        _ => false,
    };
    if reads_first_level || is_1d {
        cx.remark(cx[id].span, |_| "the target cannot take this offset, so it is added to the coordinate");
    } else {
        let message = "the target takes offsets from -8 to 7: this one moves the coordinate by texels of level 0";
        cx.report(
            Diagnostic::warning(cx[id].span, message)
                .with_code(Code::Dropped)
                .with_note("other levels are moved too little"),
        );
    }
    let ty = types[coordinate];
    let texels = ops::fold(cx.tables(), Op::Convert, ty, &[args[offset]]);
    let texels = texels.unwrap_or_else(|| cx.emit(Op::Convert, ty, &[args[offset]]).into());
    let size = cx.op(Op::TextureDimensions, &[args[texture]]);
    let size = cx.emit(Op::Convert, ty, &[size]).into();
    let shift = cx.op(Op::Div, &[texels, size]);
    let moved = cx.op(Op::Add, &[args[coordinate], shift]);
    let lookup = cx.edit(id, "its offset is in the coordinate");
    lookup.args[coordinate] = moved;
    lookup.args.remove(offset);
}

fn is_in_range(cx: &Context, offset: Value) -> bool {
    let constant = cx.module().as_constant(offset);
    constant.is_some_and(|constant| constant.lanes.iter().all(|&bits| RANGE.contains(&Scalar::I32.decode(bits))))
}

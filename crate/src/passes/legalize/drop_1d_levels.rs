//! Drops the bias or the gradients of a lookup in a 1D texture. In WebGPU and Metal such a texture has one level, and
//! no function takes them.
//!
//! ```text
//! texture_sample_bias(@ramp, @s, %x, 1.0)        =>   texture_sample(@ramp, @s, %x)
//! texture_sample_grad(@ramp, @s, %x, %dx, %dy)   =>   texture_sample_level(@ramp, @s, %x, 0.0)
//! ```

use crate::diagnostic::{Code, Diagnostic};
use crate::ir::{Build, Dimension, InstId, Type};
use crate::ops::{Op, Role, texture_roles};
use crate::transform::{Context, Pass};

pub(crate) struct Drop1dLevels;

impl Pass for Drop1dLevels {
    fn name(&self) -> &'static str {
        "drop-1d-levels"
    }

    fn help(&self) -> &'static str {
        "Drops the bias or gradients of a lookup in a 1D texture, which has one level"
    }

    fn transform_body(&mut self, cx: &mut Context) {
        cx.each_where(|inst| matches!(inst.op, Op::TextureSampleBias | Op::TextureSampleGrad), drop_level);
    }
}

fn drop_level(cx: &mut Context, id: InstId) {
    let types: Vec<Type> = cx[id].args.iter().map(|&arg| cx.type_of(arg)).collect();
    if !matches!(types[0], Type::Texture(texture) if texture.dimension == Dimension::D1) {
        return;
    }
    let roles = texture_roles(cx[id].op, &types).expect("the verifier accepted these operands");
    let first_level = cx.tables().number(Type::F32, 0.0);
    let operand = |(role, &arg)| match role {
        Role::Bias | Role::Ddy => None,
        Role::Ddx => Some(first_level),
        _ => Some(arg),
    };
    let args = roles.into_iter().zip(&cx[id].args).filter_map(operand).collect();
    let (op, dropped) = match cx[id].op {
        Op::TextureSampleBias => (Op::TextureSample, "bias is"),
        _ => (Op::TextureSampleLevel, "gradients are"),
    };
    let warning = Diagnostic::warning(cx[id].span, format!("a 1D texture has no mipmaps here: the {dropped} dropped"));
    cx.report(warning.with_code(Code::Dropped).with_note("a 2D texture that is one texel high can have them"));
    let lookup = cx.edit(id, "a 1D texture has one level");
    lookup.op = op;
    lookup.args = args;
}

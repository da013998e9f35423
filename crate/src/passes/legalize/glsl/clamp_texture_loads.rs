//! WGSL defines a load outside a texture as one of its texels, or zero. Vulkan leaves it undefined, so there the level,
//! the coordinates, the layer and the sample are clamped. WebGL gives zero by itself.
//!
//! ```text
//! textureLoad(t, at, 0)   =>   textureLoad(t, min(at, textureDimensions(t, 0) - 1u), 0)
//! ```

use crate::ir::{Build, InstId, Scalar, Type, Value};
use crate::ops::{Op, Role, texture_roles};
use crate::passes::legalize::shared::{edit_functions, functions_with, rewrite};
use crate::transform::{Context, Pass, Scope};

pub(crate) struct ClampTextureLoads;

impl Pass for ClampTextureLoads {
    fn name(&self) -> &'static str {
        "clamp-texture-loads"
    }

    fn help(&self) -> &'static str {
        "Keeps WGSL's texture loads inside the texture in Vulkan GLSL"
    }

    fn scope(&self) -> Scope {
        Scope::Module
    }

    fn transform_module(&mut self, cx: &mut Context) {
        let settings = &cx.module().settings;
        if !settings.glsl.is_vulkan || settings.lenient.edge_cases {
            return;
        }
        let users = functions_with(cx.module(), |_, inst| inst.op == Op::TextureLoad);
        edit_functions(cx, users, |cx| cx.each_where(|inst| inst.op == Op::TextureLoad, clamp_load));
    }
}

fn clamp_load(cx: &mut Context, id: InstId) {
    let mut args = cx[id].args.clone();
    let types: Vec<Type> = args.iter().map(|&arg| cx.type_of(arg)).collect();
    let roles = texture_roles(Op::TextureLoad, &types).expect("the verifier accepted these operands");
    let mut size_args = vec![args[0]];
    // From the end, since the size depends on the clamped level.
    for (position, role) in roles.into_iter().enumerate().rev() {
        let query = match role {
            Role::Level => Op::TextureNumLevels,
            Role::Sample => Op::TextureNumSamples,
            Role::Layer => Op::TextureNumLayers,
            Role::Coordinate => Op::TextureDimensions,
            _ => continue,
        };
        if cx.module().as_number(args[position]) != Some(0.0) {
            let count = cx.op(query, if role == Role::Coordinate { &size_args } else { &size_args[..1] });
            args[position] = below(cx, args[position], count);
        }
        if role == Role::Level {
            size_args.push(args[position]);
        }
    }
    if args != cx[id].args {
        cx.remark(cx[id].span, |_| "Vulkan leaves a load outside the texture undefined, so it is clamped");
        rewrite(cx, id, Op::TextureLoad, &args, "Vulkan leaves a load outside the texture undefined");
    }
}

/// `index`, clamped to the range from zero up to an unsigned `count`.
fn below(cx: &mut Context, index: Value, count: Value) -> Value {
    let (ty, one) = (cx.type_of(index), cx.tables().number(Type::U32, 1.0));
    let last = cx.op(Op::Sub, &[count, one]);
    if ty.scalar() == Some(Scalar::U32) {
        return cx.op(Op::Min, &[index, last]);
    }
    let (zero, last) = (cx.tables().zero(ty), cx.emit(Op::Convert, ty, &[last]));
    cx.op(Op::Clamp, &[index, zero, last.into()])
}

//! Gives zero for a load outside a texture, as WebGL and OpenGL's images do. The target may give any texel.
//!
//! ```text
//! texture_load_or_zero(@t, %at, %level)   =>   call @texel_or_zero(@t, %at, %level)
//!
//! fn @texel_or_zero(%source, %at, %level) -> vec4f {
//!   %has_level = lt(convert<u32>(%level), texture_num_levels(%source))
//!   %has_texel = all(lt(convert<vec2u>(%at), texture_dimensions(%source, %level)))
//!   if and(%has_level, %has_texel) { return texture_load(%source, %at, %level) }
//!   return vec4f()
//! }
//! ```

use rustc_hash::FxHashMap;

use crate::ir::{
    Build, Builder, Dimension, Function, FunctionId, GlobalId, InstId, Interners, Scalar, Texture, TextureKind, Type,
    Value,
};
use crate::ops::{Op, Role, texture_roles};
use crate::transform::{Context, Pass, Scope};

#[derive(Default)]
pub(crate) struct GuardLoads {
    helpers: FxHashMap<Form, FunctionId>,
    /// The target is GLSL, which needs no guard if it is WebGL's.
    is_for_glsl: bool,
}

impl GuardLoads {
    pub(crate) fn for_glsl() -> Self {
        GuardLoads { is_for_glsl: true, ..GuardLoads::default() }
    }
}

/// What loads that share a helper have in common.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Form {
    operands: Vec<Type>,
    /// A storage texture has a helper of its own: as an argument, it could not have its access narrowed.
    image: Option<GlobalId>,
}

impl Pass for GuardLoads {
    fn name(&self) -> &'static str {
        "guard-loads"
    }

    fn help(&self) -> &'static str {
        "Gives zero for a load outside a texture where the source defines that and the target does not"
    }

    fn scope(&self) -> Scope {
        Scope::Module
    }

    fn transform_body(&mut self, cx: &mut Context) {
        if self.is_for_glsl && !cx.module().settings.glsl.is_vulkan {
            return;
        }
        cx.each_where(|inst| inst.op == Op::TextureLoadOrZero, |cx, id| self.guard(cx, id));
    }
}

impl GuardLoads {
    fn guard(&mut self, cx: &mut Context, id: InstId) {
        let operands: Vec<Type> = cx[id].args.iter().map(|&arg| cx.type_of(arg)).collect();
        let image = match (cx[id].args[0], operands[0]) {
            (Value::Global(global), Type::Texture(Texture { kind: TextureKind::Storage(..), .. })) => Some(global),
            _ => None,
        };
        let form = Form { operands, image };
        let helper = *self.helpers.entry(form).or_insert_with_key(|form| add_helper(cx, id, form));
        cx.remark(cx[id].span, |_| "a helper gives zero outside the texture, where the target may give any texel");
        let load = cx.edit(id, "a helper tests that the texel exists");
        load.op = Op::Call(helper);
        if image.is_some() {
            load.args.remove(0);
        }
    }
}

fn add_helper(cx: &mut Context, load: InstId, form: &Form) -> FunctionId {
    let roles = texture_roles(Op::TextureLoad, &form.operands).expect("the verifier accepted these operands");
    let name = match form.image {
        Some(image) => format!("{}_or_zero", &cx.module()[cx.module().globals[image].name]),
        None => helper_name(form.operands[0]),
    };
    let (result, span) = (cx[load].ty, cx[load].span);
    let function = Function::new(cx.tables().symbol(&name), result, span);
    let mut builder = Builder::new(cx.tables(), function);

    let mut args = Vec::new();
    for (&role, &ty) in roles.iter().zip(&form.operands) {
        args.push(match form.image {
            Some(image) if role == Role::Texture => image.into(),
            _ => add_parameter(&mut builder, role, ty),
        });
    }
    let is_inside = is_inside(&mut builder, &roles, &args);
    let body = builder.region;
    let (_, [inside, outside]) = builder.control(Op::If, &[is_inside]);
    builder.region = inside;
    let texel = builder.op(Op::TextureLoad, &args);
    builder.terminate(Op::Return, &[texel]);
    builder.region = outside;
    builder.terminate(Op::Yield, &[]);
    builder.region = body;
    let zero = builder.tables().zero(result);
    builder.terminate(Op::Return, &[zero]);
    let function = builder.function;
    cx.add_function(function)
}

/// `texel_or_zero`, then whatever sets the texture apart from a 2D one of floats.
fn helper_name(ty: Type) -> String {
    let mut words = vec!["texel_or_zero"];
    if let Type::Texture(texture) = ty {
        if texture.dimension != Dimension::D2 {
            words.push(texture.dimension.name());
        }
        if texture.arrayed {
            words.push("array");
        }
        if texture.scalar() != Scalar::F32 {
            words.push(texture.scalar().name());
        }
    }
    words.join("_")
}

fn add_parameter(builder: &mut Builder<dyn Interners + '_>, role: Role, ty: Type) -> Value {
    let name = match role {
        Role::Texture => "source",
        Role::Layer => "layer",
        Role::Level => "level",
        Role::Sample => "sample_index",
        _ => "at",
    };
    let param = builder.function.add_param(builder.region, ty, builder.span);
    builder.function[param].name = Some(builder.tables().symbol(name));
    param.into()
}

/// Whether a load with these operands names a texel.
fn is_inside(builder: &mut Builder<dyn Interners + '_>, roles: &[Role], args: &[Value]) -> Value {
    let texture = args[0];
    let level = roles.iter().position(|&role| role == Role::Level).map(|at| args[at]);
    let mut tests = Vec::new();
    for (&role, &index) in roles.iter().zip(args).skip(1) {
        // A negative index becomes a large one.
        let (given, unsigned) = (builder.type_of(index), builder.type_of(index).with_scalar(Scalar::U32));
        let index = if given == unsigned { index } else { builder.emit(Op::Convert, unsigned, &[index]).into() };
        let (name, count) = match (role, level) {
            (Role::Layer, _) => ("has_layer", builder.op(Op::TextureNumLayers, &[texture])),
            (Role::Level, _) => ("has_level", builder.op(Op::TextureNumLevels, &[texture])),
            (Role::Sample, _) => ("has_sample", builder.op(Op::TextureNumSamples, &[texture])),
            (_, Some(level)) => ("has_texel", builder.op(Op::TextureDimensions, &[texture, level])),
            (_, None) => ("has_texel", builder.op(Op::TextureDimensions, &[texture])),
        };
        let mut test = builder.op(Op::Lt, &[index, count]);
        if builder.type_of(test) != Type::BOOL {
            test = builder.op(Op::All, &[test]);
        }
        if let Value::Inst(id) = test {
            builder.function[id].name = Some(builder.tables().symbol(name));
        }
        tests.push(test);
    }
    let all = tests.into_iter().reduce(|earlier, test| builder.op(Op::And, &[earlier, test]));
    all.expect("a load has a coordinate")
}

//! Textures and derivatives. A texture op has the operands of WGSL's function, in WGSL's order.

use smallvec::SmallVec;

use super::Effect::{Derivative, Reads, Writes};
use super::Spelling::Adapted;
use super::float::singles;
use super::polyfill::Polyfill;
use super::polyfill::Replacement::Approximation;
use super::typing::is_index;
use super::{Op, OpDef, Signature, Spelling, Work};
use crate::ir::{Access, Dimension, Scalar, Texture, TextureKind, Type};

const ONE_DERIVATIVE: &str = "WebGL 2 cannot choose between fine and coarse derivatives";

const fn read(name: &'static str, params: &'static [&'static str], wgsl: &'static str, glsl: &'static str) -> OpDef {
    OpDef::new(name, params, texture_rule).work(Work::TextureRead).wgsl(Spelling::call(wgsl)).glsl(Adapted(glsl))
}

const fn query(name: &'static str, params: &'static [&'static str], wgsl: &'static str, glsl: &'static str) -> OpDef {
    read(name, params, wgsl, glsl).work(Work::Free)
}

pub(crate) static SAMPLE: OpDef =
    read("texture_sample", &["texture", "sampler", "coordinate", "layer?", "offset?"], "textureSample", "texture")
        .effect(Derivative)
        .means("A filtered texel, at the level that the coordinate's derivatives choose.");
pub(crate) static SAMPLE_BIAS: OpDef = read(
    "texture_sample_bias",
    &["texture", "sampler", "coordinate", "layer?", "bias", "offset?"],
    "textureSampleBias",
    "texture",
)
.effect(Derivative)
.means("A filtered texel, with `bias` added to the level that the coordinate's derivatives choose.");
pub(crate) static SAMPLE_LEVEL: OpDef = read(
    "texture_sample_level",
    &["texture", "sampler", "coordinate", "layer?", "level", "offset?"],
    "textureSampleLevel",
    "textureLod",
)
.means("A filtered texel at a given level.");
pub(crate) static SAMPLE_GRAD: OpDef = read(
    "texture_sample_grad",
    &["texture", "sampler", "coordinate", "layer?", "ddx", "ddy", "offset?"],
    "textureSampleGrad",
    "textureGrad",
)
.means("A filtered texel, at the level that given derivatives choose.");
const COMPARISON: &[&str] = &["texture", "sampler", "coordinate", "layer?", "reference", "offset?"];
pub(crate) static SAMPLE_COMPARE: OpDef = read("texture_sample_compare", COMPARISON, "textureSampleCompare", "texture")
    .effect(Derivative)
    .means("The filtered share of depth texels that pass the sampler's comparison with `reference`.");
pub(crate) static SAMPLE_COMPARE_LEVEL: OpDef =
    read("texture_sample_compare_level", COMPARISON, "textureSampleCompareLevel", "textureLod")
        .means("As `texture_sample_compare`, but always at level 0.");
pub(crate) static SAMPLE_BASE_CLAMP_TO_EDGE: OpDef = read(
    "texture_sample_base_clamp_to_edge",
    &["texture", "sampler", "coordinate"],
    "textureSampleBaseClampToEdge",
    "textureLod",
)
.means("A filtered texel at level 0, with the coordinate kept half a texel inside the edges.");
pub(crate) static GATHER: OpDef = read(
    "texture_gather",
    &["component?", "texture", "sampler", "coordinate", "layer?", "offset?"],
    "textureGather",
    "textureGather",
)
.means("One component of each of the four texels that linear filtering would blend.")
.not_in_glsl_es();
pub(crate) static GATHER_COMPARE: OpDef =
    read("texture_gather_compare", COMPARISON, "textureGatherCompare", "textureGather")
        .means("The comparisons with `reference` of the four depth texels that linear filtering would blend.")
        .not_in_glsl_es();
pub(crate) static LOAD: OpDef =
    read("texture_load", &["texture", "coordinate", "layer?", "level_or_sample?"], "textureLoad", "texelFetch")
        .effect(Reads)
        .means("One unfiltered texel at an integer coordinate.")
        .speculation(super::Speculation::Never);
pub(crate) static LOAD_OR_ZERO: OpDef = OpDef { name: "texture_load_or_zero", wgsl: Spelling::Missing, ..LOAD }
    .means("As `texture_load`, but zero if the coordinate, the layer, the level or the sample is outside the texture.");
pub(crate) static STORE: OpDef =
    query("texture_store", &["texture", "coordinate", "layer?", "value"], "textureStore", "imageStore")
        .effect(Writes)
        .means("Writes one texel of a storage texture.");
pub(crate) static DIMENSIONS: OpDef =
    query("texture_dimensions", &["texture", "level?"], "textureDimensions", "textureSize")
        .means("The size in texels of a level, or of level 0.");
pub(crate) static NUM_LAYERS: OpDef = query("texture_num_layers", &["texture"], "textureNumLayers", "textureSize")
    .means("How many layers an array texture has.");
pub(crate) static NUM_LEVELS: OpDef =
    query("texture_num_levels", &["texture"], "textureNumLevels", "textureQueryLevels")
        .means("How many mipmap levels a texture has.")
        .not_in_glsl_es();
pub(crate) static NUM_SAMPLES: OpDef =
    query("texture_num_samples", &["texture"], "textureNumSamples", "textureSamples")
        .means("How many samples a texel has.");

const fn derivative(name: &'static str, wgsl: &'static str, glsl: &'static str) -> OpDef {
    OpDef { lanewise: true, ..OpDef::new(name, &["x"], singles).effect(Derivative).calls(wgsl, glsl) }
}

pub(crate) static DPDX: OpDef = derivative("dpdx", "dpdx", "dFdx")
    .means("How `x` changes from one pixel to the next along a row, coarse or fine as the GPU chooses.");
pub(crate) static DPDX_COARSE: OpDef = derivative("dpdx_coarse", "dpdxCoarse", "dFdxCoarse")
    .means("As `dpdx`, but one value may serve the whole quad.")
    .polyfills(&[Polyfill::when(|it| it.is_es, Approximation(Op::Dpdx, ONE_DERIVATIVE))]);
pub(crate) static DPDX_FINE: OpDef = derivative("dpdx_fine", "dpdxFine", "dFdxFine")
    .means("As `dpdx`, from the pixel's own row of the quad.")
    .polyfills(&[Polyfill::when(|it| it.is_es, Approximation(Op::Dpdx, ONE_DERIVATIVE))]);
pub(crate) static DPDY: OpDef = derivative("dpdy", "dpdy", "dFdy")
    .means("How `x` changes from one row of pixels to the next, coarse or fine as the GPU chooses.");
pub(crate) static DPDY_COARSE: OpDef = derivative("dpdy_coarse", "dpdyCoarse", "dFdyCoarse")
    .means("As `dpdy`, but one value may serve the whole quad.")
    .polyfills(&[Polyfill::when(|it| it.is_es, Approximation(Op::Dpdy, ONE_DERIVATIVE))]);
pub(crate) static DPDY_FINE: OpDef = derivative("dpdy_fine", "dpdyFine", "dFdyFine")
    .means("As `dpdy`, from the pixel's own column of the quad.")
    .polyfills(&[Polyfill::when(|it| it.is_es, Approximation(Op::Dpdy, ONE_DERIVATIVE))]);
pub(crate) static FWIDTH: OpDef = derivative("fwidth", "fwidth", "fwidth").means("`abs(dpdx(x)) + abs(dpdy(x))`.");
pub(crate) static FWIDTH_COARSE: OpDef = derivative("fwidth_coarse", "fwidthCoarse", "fwidthCoarse")
    .means("As `fwidth`, from coarse derivatives.")
    .polyfills(&[Polyfill::when(|it| it.is_es, Approximation(Op::Fwidth, ONE_DERIVATIVE))]);
pub(crate) static FWIDTH_FINE: OpDef = derivative("fwidth_fine", "fwidthFine", "fwidthFine")
    .means("As `fwidth`, from fine derivatives.")
    .polyfills(&[Polyfill::when(|it| it.is_es, Approximation(Op::Fwidth, ONE_DERIVATIVE))]);

/// What one operand of a texture op is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Component,
    Texture,
    Sampler,
    Coordinate,
    Layer,
    Bias,
    Level,
    Ddx,
    Ddy,
    Reference,
    Sample,
    Offset,
    Value,
}

fn texture_among(args: &[Type]) -> Option<Texture> {
    args.iter().take(2).find_map(|ty| if let Type::Texture(texture) = ty { Some(*texture) } else { None })
}

/// The role of each operand, if `op` is a texture op that takes this texture and this many operands.
pub(crate) fn texture_roles(op: Op, args: &[Type]) -> Option<SmallVec<[Role; 8]>> {
    use Role::{Bias, Component, Coordinate, Ddx, Ddy, Layer, Level, Offset, Reference, Sample, Sampler, Value};
    let texture = texture_among(args)?;
    let has_levels = matches!(texture.kind, TextureKind::Sampled(_) | TextureKind::Depth) && !texture.multisampled;
    let (is_depth, is_colour) = (texture.kind == TextureKind::Depth, texture.kind == TextureKind::Sampled(Scalar::F32));
    let is_storage_without = |access| matches!(texture.kind, TextureKind::Storage(_, other) if other != access);
    const SAMPLED: &[Role] = &[Role::Texture, Sampler, Coordinate];
    const TEXEL: &[Role] = &[Role::Texture, Coordinate];
    let op = if op.is_texture_load() { Op::TextureLoad } else { op };
    let (head, tail, optional): (&[Role], &[Role], _) = match op {
        Op::TextureSample if has_levels && (is_depth || is_colour) => (SAMPLED, &[], Some(Offset)),
        Op::TextureSampleLevel if has_levels && (is_depth || is_colour) => (SAMPLED, &[Level], Some(Offset)),
        Op::TextureSampleBias if has_levels && is_colour => (SAMPLED, &[Bias], Some(Offset)),
        Op::TextureSampleGrad if has_levels && is_colour => (SAMPLED, &[Ddx, Ddy], Some(Offset)),
        Op::TextureSampleCompare | Op::TextureSampleCompareLevel | Op::TextureGatherCompare
            if has_levels && is_depth =>
        {
            (SAMPLED, &[Reference], Some(Offset))
        }
        Op::TextureSampleBaseClampToEdge if is_colour || texture.kind == TextureKind::External => (SAMPLED, &[], None),
        Op::TextureGather if has_levels && is_depth => (SAMPLED, &[], Some(Offset)),
        Op::TextureGather if has_levels => (&[Component, Role::Texture, Sampler, Coordinate], &[], Some(Offset)),
        Op::TextureLoad if texture.multisampled => (TEXEL, &[Sample], None),
        Op::TextureLoad if has_levels && texture.dimension != Dimension::Cube => (TEXEL, &[Level], None),
        Op::TextureLoad if is_storage_without(Access::Write) || texture.kind == TextureKind::External => {
            (TEXEL, &[], None)
        }
        Op::TextureStore if is_storage_without(Access::Read) => (TEXEL, &[Value], None),
        Op::TextureDimensions => (&[Role::Texture], &[], has_levels.then_some(Level)),
        Op::TextureNumLayers if texture.arrayed => (&[Role::Texture], &[], None),
        Op::TextureNumLevels if has_levels => (&[Role::Texture], &[], None),
        Op::TextureNumSamples if texture.multisampled => (&[Role::Texture], &[], None),
        _ => return None,
    };
    let mut roles = SmallVec::from_slice(head);
    roles.extend((texture.arrayed && head.contains(&Coordinate)).then_some(Layer));
    roles.extend_from_slice(tail);
    roles.extend(optional.filter(|_| roles.len() < args.len()));
    (roles.len() == args.len()).then_some(roles)
}

fn texture_rule(signature: &Signature) -> Option<Type> {
    let (texture, roles) = (texture_among(signature.args)?, texture_roles(signature.op, signature.args)?);
    let (lanes, is_depth) = (texture.dimension.coordinates(), texture.kind == TextureKind::Depth);
    let (samples, texel) = (roles.contains(&Role::Sampler), Type::Vector(texture.scalar(), 4));
    let fits = |(role, &ty): (&Role, &Type)| match role {
        Role::Texture => ty == Type::Texture(texture),
        Role::Sampler => ty == Type::Sampler { comparison: roles.contains(&Role::Reference) },
        Role::Coordinate if !samples => ty.width() == Some(lanes) && ty.scalar().is_some_and(Scalar::is_integer),
        Role::Coordinate | Role::Ddx | Role::Ddy => ty == Type::of(Scalar::F32, lanes),
        Role::Level if samples && !is_depth => ty == Type::F32,
        Role::Component | Role::Layer | Role::Level | Role::Sample => is_index(ty),
        Role::Bias | Role::Reference => ty == Type::F32,
        Role::Offset => ty == Type::of(Scalar::I32, lanes) && texture.dimension != Dimension::Cube,
        Role::Value => ty == texel,
    };
    roles.iter().zip(signature.args).all(fits).then_some(match signature.op {
        Op::TextureStore => Type::Void,
        Op::TextureDimensions => Type::of(Scalar::U32, if texture.dimension == Dimension::Cube { 2 } else { lanes }),
        Op::TextureNumLayers | Op::TextureNumLevels | Op::TextureNumSamples => Type::U32,
        Op::TextureGather | Op::TextureGatherCompare => texel,
        _ if is_depth => Type::F32,
        _ => texel,
    })
}

//! Which GLSL a module is written in.

use rustc_hash::FxHashMap;

use super::blocks;
use crate::ir::{
    Builtin, Dimension, Function, Global, GlobalId, GlobalKind, Inst, Interpolation, Io, Module, Sampling, Scalar,
    Space, Texture, TextureKind, Type, Value,
};
use crate::ops::{Effect, Op};
use crate::options::Stage;

#[derive(Clone, Copy)]
pub struct Target {
    /// GLSL ES 3.00, and not Vulkan GLSL 450.
    pub is_es: bool,
    /// A texture is a `sampler2D` or its like, and samplers are left out.
    pub combines_samplers: bool,
}

impl Target {
    pub fn choose(module: &Module, stage: Stage) -> Target {
        let fits = stage != Stage::Compute
            && module.globals.iter().all(|(_, global)| global_fits(module, global))
            && module.functions.iter().all(|(_, function)| function_fits(module, function));
        let is_es = fits && has_one_sampler_each(module);
        let were_combined = super::leaves_undefined(module) && free_samplers(module) == 0;
        Target { is_es, combines_samplers: is_es || were_combined }
    }
}

pub fn is_sampler(module: &Module, ty: Type) -> bool {
    matches!(innermost(module, ty), Type::Sampler { .. })
}

pub fn innermost(module: &Module, mut ty: Type) -> Type {
    while let Type::Array(id) = ty {
        ty = module.types[id].element;
    }
    ty
}

/// How many samplers are not half of a combined one.
fn free_samplers(module: &Module) -> usize {
    let is_free = |global: &Global| global.resource().is_some_and(|resource| resource.sampler_of.is_none());
    module.globals.iter().filter(|(_, global)| is_sampler(module, global.ty) && is_free(global)).count()
}

/// A pair of neighbouring parameters is as good as the pairs that the calls pass.
fn has_one_sampler_each(module: &Module) -> bool {
    let mut samplers = FxHashMap::<GlobalId, GlobalId>::default();
    free_samplers(module) <= 1
        || module.functions.iter().all(|(_, function)| {
            let pairs = function.walk().flat_map(|id| function[id].args.windows(2));
            pairs.filter(|pair| is_sampler(module, module.type_of(function, pair[1]))).all(|pair| match *pair {
                [Value::Global(texture), Value::Global(sampler)] => {
                    *samplers.entry(texture).or_insert(sampler) == sampler
                }
                [Value::Inst(texture), Value::Inst(sampler)] => {
                    function.params().windows(2).any(|it| it == [texture, sampler])
                }
                _ => false,
            })
        })
}

fn global_fits(module: &Module, global: &Global) -> bool {
    let is_placed = match (&global.kind, global.ty.space()) {
        (GlobalKind::Override { .. }, _) => false,
        (_, Some(Space::Uniform)) => blocks::is_plain_uniform(module, global) || blocks::is_std140(module, global),
        (_, space) => space.is_none_or(|space| space == Space::Private),
    };
    is_placed && type_fits(module, global.ty)
}

fn function_fits(module: &Module, function: &Function) -> bool {
    let entry_fits = function.entry.iter().all(|entry| {
        let inputs = entry.inputs.iter().zip(function.params()).map(|(&io, &param)| (io, function[param].ty));
        !entry.early_depth_test
            && inputs.chain([(entry.output, function.result)]).all(|(io, ty)| io_fits(module, io, ty))
    });
    let mut insts = function.definitions().map(|id| &function[id]);
    entry_fits && insts.all(|inst| type_fits(module, inst.ty) && op_fits(module, function, inst))
}

fn io_fits(module: &Module, io: Option<Io>, ty: Type) -> bool {
    use Builtin::{FragDepth, FrontFacing, InstanceIndex, PointCoord, PointSize, Position, VertexIndex};
    match (io, ty) {
        (Some(Io::Builtin { builtin, .. }), _) => {
            matches!(builtin, Position | VertexIndex | InstanceIndex | FrontFacing | FragDepth | PointSize | PointCoord)
        }
        (Some(Io::Location(location)), _) => {
            location.blend_source.is_none()
                && location.interpolation != Some(Interpolation::Linear)
                && location.sampling != Some(Sampling::Sample)
        }
        (None, Type::Struct(id)) => module.types[id].members.iter().all(|member| io_fits(module, member.io, member.ty)),
        (None, _) => true,
    }
}

fn type_fits(module: &Module, ty: Type) -> bool {
    let mut pending = smallvec::SmallVec::<[Type; 4]>::from_elem(ty.pointee().unwrap_or(ty), 1);
    let mut seen = rustc_hash::FxHashSet::default();
    while let Some(ty) = pending.pop() {
        match ty {
            Type::Array(id) if matches!(module.types[id].element, Type::Array(_)) => return false,
            Type::Array(_) if module.types.is_handle(ty) => return false,
            Type::Array(id) => pending.push(module.types[id].element),
            Type::Struct(id) if seen.insert(id) => pending.extend(module.types[id].members.iter().map(|it| it.ty)),
            Type::Texture(texture) if !texture_fits(texture) => return false,
            _ if matches!(ty.scalar(), Some(Scalar::F16 | Scalar::F64)) => return false,
            _ => {}
        }
    }
    true
}

fn texture_fits(Texture { kind, dimension, arrayed, multisampled }: Texture) -> bool {
    let has_shape = dimension == Dimension::D2 || (dimension != Dimension::D1 && !arrayed);
    has_shape && !multisampled && !matches!(kind, TextureKind::Storage(..))
}

fn op_fits(module: &Module, function: &Function, inst: &Inst) -> bool {
    use Op::*;
    let reads_depth = || {
        let texture = module.type_of(function, inst.args[0]);
        matches!(texture, Type::Texture(Texture { kind: TextureKind::Depth, .. }))
    };
    match inst.op {
        CountOneBits | CountLeadingZeros | CountTrailingZeros | FirstLeadingBit | FirstTrailingBit | ReverseBits
        | ExtractBits | InsertBits | Ldexp | Pack4x8Snorm | Pack4x8Unorm | Unpack4x8Snorm | Unpack4x8Unorm
        | TextureGather | TextureGatherCompare | TextureNumLevels => false,
        TextureSample | TextureSampleLevel | TextureLoad | TextureLoadOrZero => !reads_depth(),
        op => op.def().effect != Effect::Subgroup,
    }
}

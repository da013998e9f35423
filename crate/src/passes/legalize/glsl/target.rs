//! Which GLSL a module is written in, and what keeps one from GLSL ES 3.00.

use rustc_hash::{FxHashMap, FxHashSet};

use super::layout;
use super::ports::{Leaf, input_leaves, output_leaves};
use crate::ir::{
    Builtin, Dimension, Function, FunctionId, Global, GlobalId, GlobalKind, Inst, Interpolation, Io, Item, Module,
    Sampling, Scalar, Space, Texture, TextureKind, Type, Value,
};
use crate::ops::{Effect, Op};
use crate::options::Stage;
use crate::source::Span;

#[derive(Clone, Copy)]
pub(crate) struct Target {
    /// GLSL ES 3.00, and not Vulkan GLSL 450.
    pub is_es: bool,
    /// A texture is a `sampler2D` or its like, and samplers are left out.
    pub combines_samplers: bool,
}

impl Target {
    /// The target that `choose-glsl-version` has chosen.
    pub(crate) fn of(module: &Module) -> Target {
        let is_es = !module.settings.glsl.is_vulkan;
        let were_combined = module.settings.lenient.bindings && free_samplers(module) == 0;
        Target { is_es, combines_samplers: is_es || were_combined }
    }
}

/// A place, and the feature there that GLSL ES 3.00 lacks.
type Obstacle = (Span, &'static str);

/// The first thing among some items that needs Vulkan GLSL.
pub(super) fn obstacle_to_es(module: &Module, items: &[Item]) -> Option<Obstacle> {
    let depth = PlainDepth::of(module);
    items
        .iter()
        .find_map(|&item| match item {
            Item::Global(id) => {
                global_obstacle(module, &module.globals[id]).map(|what| (module.globals[id].span, what))
            }
            Item::Function(id) => {
                entry_obstacle(module, id).or_else(|| code_obstacle(module, &module.functions[id], &depth))
            }
        })
        .or_else(|| (!has_one_sampler_each(module, items)).then_some((Span::NONE, "separate samplers")))
}

pub(crate) fn is_sampler(module: &Module, ty: Type) -> bool {
    matches!(innermost(module, ty), Type::Sampler { .. })
}

pub(crate) fn innermost(module: &Module, mut ty: Type) -> Type {
    while let Type::Array(id) = ty {
        ty = module.types[id].element;
    }
    ty
}

/// The depth textures that are read without comparing. To WebGL each is a `sampler2D` or its like, not a shadow sampler.
#[derive(Default)]
pub(crate) struct PlainDepth {
    /// The module compares with none, so this holds for parameters too.
    pub is_all: bool,
    globals: FxHashSet<GlobalId>,
}

impl PlainDepth {
    pub(crate) fn of(module: &Module) -> PlainDepth {
        let (mut read, mut others) = (FxHashSet::default(), FxHashSet::default());
        let (mut has_reads, mut has_comparisons) = (false, false);
        for (_, function) in module.functions.iter() {
            for inst in function.walk().map(|id| &function[id]) {
                let globals =
                    inst.args.iter().filter_map(|&arg| if let Value::Global(id) = arg { Some(id) } else { None });
                match inst.op {
                    _ if reads_depth(module, function, inst) => {
                        has_reads = true;
                        read.extend(globals);
                    }
                    Op::TextureSampleCompare | Op::TextureSampleCompareLevel | Op::TextureGatherCompare => {
                        has_comparisons = true;
                        others.extend(globals);
                    }
                    Op::Call(_) | Op::Let => others.extend(globals),
                    _ => {}
                }
            }
        }
        PlainDepth { is_all: has_reads && !has_comparisons, globals: read.difference(&others).copied().collect() }
    }

    pub(crate) fn contains(&self, texture: Value) -> bool {
        self.is_all || matches!(texture, Value::Global(id) if self.globals.contains(&id))
    }
}

/// Whether it takes the depth itself from a depth texture.
fn reads_depth(module: &Module, function: &Function, inst: &Inst) -> bool {
    (matches!(inst.op, Op::TextureSample | Op::TextureSampleLevel) || inst.op.is_texture_load())
        && matches!(module.type_of(function, inst.args[0]), Type::Texture(Texture { kind: TextureKind::Depth, .. }))
}

/// How many samplers are not half of a combined one.
fn free_samplers(module: &Module) -> usize {
    let is_free = |global: &Global| global.resource().is_some_and(|resource| resource.sampler_of.is_none());
    module.globals.iter().filter(|(_, global)| is_sampler(module, global.ty) && is_free(global)).count()
}

/// A pair of neighbouring parameters is as good as the pairs that the calls pass.
fn has_one_sampler_each(module: &Module, items: &[Item]) -> bool {
    if free_samplers(module) <= 1 {
        return true;
    }
    let mut samplers = FxHashMap::<GlobalId, GlobalId>::default();
    for &item in items {
        let Item::Function(id) = item else { continue };
        let function = &module.functions[id];
        for pair in function.walk().flat_map(|id| function[id].args.windows(2)) {
            let is_fixed = match *pair {
                [_, second] if !is_sampler(module, module.type_of(function, second)) => true,
                [Value::Global(texture), Value::Global(sampler)] => {
                    *samplers.entry(texture).or_insert(sampler) == sampler
                }
                [Value::Inst(texture), Value::Inst(sampler)] => {
                    function.params().windows(2).any(|params| params == [texture, sampler])
                }
                _ => false,
            };
            if !is_fixed {
                return false;
            }
        }
    }
    true
}

fn global_obstacle(module: &Module, global: &Global) -> Option<&'static str> {
    match (&global.kind, global.ty.space()) {
        (GlobalKind::Override { .. }, _) => Some("specialisation constants"),
        (_, Some(Space::Uniform))
            if !layout::is_plain_uniform(module, global) && !layout::is_std140(module, global) =>
        {
            Some("blocks with a layout other than std140")
        }
        (_, Some(Space::Storage | Space::StorageReadWrite)) => Some("storage buffers"),
        (_, Some(Space::PushConstant)) => Some("push constants"),
        (_, Some(Space::Workgroup)) => Some("shared variables"),
        _ => type_obstacle(module, global.ty),
    }
}

fn entry_obstacle(module: &Module, id: FunctionId) -> Option<Obstacle> {
    let function = &module.functions[id];
    let entry = function.entry.as_ref()?;
    let (inputs, outputs) = (input_leaves(module, id), output_leaves(module, id));
    let is_array = |leaf: &Leaf| matches!(leaf.ty, Type::Array(_));
    let what = match entry.stage {
        Stage::Compute => Some("compute shaders"),
        Stage::Vertex if inputs.iter().any(is_array) => Some("arrays as vertex inputs"),
        _ if entry.early_depth_test => Some("early fragment tests"),
        _ => inputs.iter().chain(&outputs).find_map(|leaf| io_obstacle(leaf.io?)),
    };
    what.map(|what| (function.span, what))
}

fn io_obstacle(io: Io) -> Option<&'static str> {
    use Builtin::{FragDepth, FrontFacing, InstanceIndex, PointCoord, PointSize, Position, VertexIndex};
    match io {
        Io::Builtin {
            builtin: Position | VertexIndex | InstanceIndex | FrontFacing | FragDepth | PointSize | PointCoord,
            ..
        } => None,
        Io::Builtin { .. } => Some("one of these built-in variables"),
        Io::Location(at) if at.blend_source.is_some() => Some("dual-source blending"),
        Io::Location(at) if at.interpolation == Some(Interpolation::Linear) => Some("`noperspective`"),
        Io::Location(at) if at.sampling == Some(Sampling::Sample) => Some("interpolation at each sample"),
        Io::Location(_) => None,
    }
}

fn code_obstacle(module: &Module, function: &Function, depth: &PlainDepth) -> Option<Obstacle> {
    function.definitions().map(|id| &function[id]).find_map(|inst| {
        let what = type_obstacle(module, inst.ty).or_else(|| op_obstacle(module, function, inst, depth));
        what.map(|what| (inst.span, what))
    })
}

fn type_obstacle(module: &Module, ty: Type) -> Option<&'static str> {
    let mut pending = smallvec::SmallVec::<[Type; 4]>::from_elem(ty.pointee().unwrap_or(ty), 1);
    let mut seen = FxHashSet::default();
    while let Some(ty) = pending.pop() {
        match ty {
            Type::Array(id) if matches!(module.types[id].element, Type::Array(_)) => return Some("arrays of arrays"),
            Type::Array(_) if module.types.is_handle(ty) => return Some("indexed arrays of textures"),
            Type::Array(id) => pending.push(module.types[id].element),
            Type::Struct(id) if seen.insert(id) => pending.extend(module.types[id].members.iter().map(|it| it.ty)),
            Type::Texture(texture) if !texture_fits(texture) => return Some("this kind of texture"),
            _ if matches!(ty.scalar(), Some(Scalar::F16 | Scalar::F64)) => return Some("16-bit and 64-bit floats"),
            _ => {}
        }
    }
    None
}

fn texture_fits(Texture { kind, dimension, arrayed, multisampled }: Texture) -> bool {
    let has_shape = dimension == Dimension::D2 || (dimension != Dimension::D1 && !arrayed);
    has_shape && !multisampled && !matches!(kind, TextureKind::Storage(..))
}

fn op_obstacle(module: &Module, function: &Function, inst: &Inst, depth: &PlainDepth) -> Option<&'static str> {
    if inst.qualifiers.precise {
        Some("`precise`")
    } else if reads_depth(module, function, inst) && !depth.contains(inst.args[0]) {
        Some("a sampler that both compares and reads depth")
    } else if !inst.op.def().is_in_glsl_es || matches!(inst.op.def().effect, Effect::Subgroup | Effect::Fence) {
        Some("this function")
    } else {
        None
    }
}

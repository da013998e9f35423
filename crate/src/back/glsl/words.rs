//! The words that GLSL keeps for itself, in either version that is written.

use std::sync::LazyLock;

use rustc_hash::FxHashSet;

use crate::back::text::Lexicon;
use crate::ir::Module;
use crate::ops::{Op, Spelling};

pub(crate) static LEXICON: Lexicon = Lexicon {
    is_keyword: |name| name.len() > 1 && (KEYWORDS.contains(name) || is_type(name)),
    is_predeclared: |name| name.len() > 2 && WRITTEN.contains(name),
    is_built_in: |name| BUILT_INS.contains(name),
    spelling,
    reserved_prefixes: &["gl_", "GL_", "webgl_", "_webgl_"],
    is_strict: true,
    has_block_names: true,
};

type Words = LazyLock<FxHashSet<&'static str>>;

fn words(text: &'static str) -> FxHashSet<&'static str> {
    text.split_ascii_whitespace().collect()
}

static KEYWORDS: Words = LazyLock::new(|| {
    words(
        "VULKAN active asm atomic_uint attribute bool break buffer case cast centroid class coherent common const
        continue default discard do double else enum extern external false filter fixed flat float float16_t float32_t
        float64_t for goto half highp if in inline inout input int interface invariant layout long lowp mediump
        namespace noinline noperspective out output packed partition patch precise precision public readonly resource
        restrict return sample sampler samplerShadow shared short sizeof smooth static struct subroutine superp switch
        template this true typedef uint uniform union unsigned using varying void volatile while writeonly",
    )
});

/// The functions that the printer writes besides those that the op table names.
static WRITTEN: Words = LazyLock::new(|| {
    words(
        "main all any floatBitsToInt floatBitsToUint intBitsToFloat uintBitsToFloat imageLoad imageSize texelFetch
        textureOffset textureLodOffset textureGrad textureGradOffset textureGatherOffset textureSize",
    )
});

/// GLSL ES lets nothing global have the name of a built-in one.
static BUILT_INS: Words = LazyLock::new(|| {
    let mut names = words(
        "inverse isinf isnan matrixCompMult mod modf noise1 noise2 noise3 noise4 outerProduct round uaddCarry usubBorrow
        umulExtended imulExtended packDouble2x32 unpackDouble2x32 texelFetchOffset textureProj textureProjOffset
        textureProjLod textureProjLodOffset textureProjGrad textureProjGradOffset textureQueryLod textureGatherOffsets
        texture2D textureCube interpolateAtCentroid interpolateAtOffset interpolateAtSample memoryBarrier
        memoryBarrierShared groupMemoryBarrier",
    );
    names.extend(Op::PLAIN.iter().filter_map(|&op| table_spelling(op)));
    names
});

fn is_type(name: &str) -> bool {
    let has_size = |rest: &str| matches!(rest.as_bytes(), [b'2'..=b'4'] | [b'2'..=b'4', b'x', b'2'..=b'4']);
    let has_shape = |rest: &str| {
        let shape =
            ["Shadow", "Array", "MS"].iter().fold(rest, |rest, suffix| rest.strip_suffix(suffix).unwrap_or(rest));
        matches!(shape, "1D" | "2D" | "3D" | "Cube" | "2DRect" | "3DRect" | "Buffer" | "ExternalOES")
    };
    let mut stems = ["", "i", "u", "b", "d", "f", "h", "f16"].iter().filter_map(|prefix| name.strip_prefix(prefix));
    stems.any(|stem| {
        ["vec", "mat"].iter().filter_map(|family| stem.strip_prefix(family)).any(has_size)
            || ["sampler", "texture", "image"].iter().filter_map(|family| stem.strip_prefix(family)).any(has_shape)
            || matches!(stem, "subpassInput" | "subpassInputMS")
    })
}

fn table_spelling(op: Op) -> Option<&'static str> {
    match op.def().glsl {
        Spelling::Call(name, _) | Spelling::Adapted(name) | Spelling::Operator { vector: name, .. } => Some(name),
        _ => None,
    }
}

fn spelling(module: &Module, op: Op) -> Option<&str> {
    if let Op::Fragment(id) = op { module.fragments[id].glsl.as_deref() } else { table_spelling(op) }
}

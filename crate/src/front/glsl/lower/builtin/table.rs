//! GLSL's built-in functions, but for those on textures and images.
//!
//! Overloads are separated by `|`. In a parameter the letter is the scalar: `f`loat, `i`nt, `u`int or `b`ool.
//! Lower case is a scalar, or with a digit that vector. Upper case is any scalar or vector, or with a `+` any vector;
//! all such in one call have the same size. `M` is any matrix, the same throughout; `Q` a square one; `V` any vector.

use crate::front::glsl::dialect::Since;
use crate::ir::Scalar;
use crate::ops::Op;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum How {
    Op(Op),
    /// The op, with its result converted to `int`.
    Counts(Op),
    /// The op, with its last two operands converted to `uint`.
    BitField(Op),
    /// An op that takes no scalars, which go in as vectors with a zero beside them.
    Geometric(Op),
    Bitcast(Scalar),
    /// A fragment of the core registry.
    Polyfill,
    Select,
    Modf,
    Frexp,
    Carry(Op),
    WideProduct,
    Atomic(Op),
    Barrier,
    Fence,
    Identity,
}

/// Names with spaces between, the first versions that have these overloads, the overloads, and the lowering.
pub(crate) type Row = (&'static str, Since, &'static str, How);

const ALWAYS: Since = Since::ALWAYS;
const MODERN: Since = Since::MODERN;
const BITS: Since = Since(310, 400);
const COMPUTE: Since = Since(310, 430);
const SUBGROUP: Since = Since(310, 140);
const PRECISE_DERIVATIVES: Since = Since(Since::NEVER, 450);

const ORDERED: &str = "F+ F+|I+ I+|U+ U+";
const NUMBERS: &str = "F|I|U";
const WITH_LANE: &str = "F u|I u|U u";
const ATOMIC: &str = "i i|u u";

#[rustfmt::skip]
pub(crate) const TABLE: &[Row] = &[
    ("radians", ALWAYS, "F", How::Op(Op::Radians)),
    ("degrees", ALWAYS, "F", How::Op(Op::Degrees)),
    ("sin", ALWAYS, "F", How::Op(Op::Sin)),
    ("cos", ALWAYS, "F", How::Op(Op::Cos)),
    ("tan", ALWAYS, "F", How::Op(Op::Tan)),
    ("asin", ALWAYS, "F", How::Op(Op::Asin)),
    ("acos", ALWAYS, "F", How::Op(Op::Acos)),
    ("atan", ALWAYS, "F F", How::Op(Op::Atan2)),
    ("atan", ALWAYS, "F", How::Op(Op::Atan)),
    ("sinh", MODERN, "F", How::Op(Op::Sinh)),
    ("cosh", MODERN, "F", How::Op(Op::Cosh)),
    ("tanh", MODERN, "F", How::Op(Op::Tanh)),
    ("asinh", MODERN, "F", How::Op(Op::Asinh)),
    ("acosh", MODERN, "F", How::Op(Op::Acosh)),
    ("atanh", MODERN, "F", How::Op(Op::Atanh)),
    ("pow", ALWAYS, "F F", How::Op(Op::Pow)),
    ("exp", ALWAYS, "F", How::Op(Op::Exp)),
    ("log", ALWAYS, "F", How::Op(Op::Log)),
    ("exp2", ALWAYS, "F", How::Op(Op::Exp2)),
    ("log2", ALWAYS, "F", How::Op(Op::Log2)),
    ("sqrt", ALWAYS, "F", How::Op(Op::Sqrt)),
    ("inversesqrt", ALWAYS, "F", How::Op(Op::InverseSqrt)),

    ("abs", ALWAYS, "F", How::Op(Op::Abs)),
    ("abs", MODERN, "I", How::Op(Op::Abs)),
    ("sign", ALWAYS, "F", How::Op(Op::Sign)),
    ("sign", MODERN, "I", How::Op(Op::Sign)),
    ("floor", ALWAYS, "F", How::Op(Op::Floor)),
    ("ceil", ALWAYS, "F", How::Op(Op::Ceil)),
    ("trunc", MODERN, "F", How::Op(Op::Trunc)),
    ("round roundEven", MODERN, "F", How::Op(Op::Round)),
    ("fract", ALWAYS, "F", How::Op(Op::Fract)),
    ("mod", ALWAYS, "F F|F+ f", How::Polyfill),
    ("modf", MODERN, "F F", How::Modf),
    ("min", ALWAYS, "F F|F+ f", How::Op(Op::Min)),
    ("min", MODERN, "I I|I+ i|U U|U+ u", How::Op(Op::Min)),
    ("max", ALWAYS, "F F|F+ f", How::Op(Op::Max)),
    ("max", MODERN, "I I|I+ i|U U|U+ u", How::Op(Op::Max)),
    ("clamp", ALWAYS, "F F F|F+ f f", How::Op(Op::Clamp)),
    ("clamp", MODERN, "I I I|I+ i i|U U U|U+ u u", How::Op(Op::Clamp)),
    ("mix", ALWAYS, "F F F|F+ F+ f", How::Op(Op::Mix)),
    ("mix", MODERN, "F F B", How::Select),
    ("mix", Since(310, 450), "I I B|U U B|B B B", How::Select),
    ("step", ALWAYS, "F F|f F+", How::Op(Op::Step)),
    ("smoothstep", ALWAYS, "F F F|f f F+", How::Op(Op::Smoothstep)),
    ("isnan isinf", MODERN, "F", How::Polyfill),
    ("fma", Since(320, 400), "F F F", How::Op(Op::Fma)),
    ("frexp", BITS, "F I", How::Frexp),
    ("ldexp", BITS, "F I", How::Op(Op::Ldexp)),

    ("floatBitsToInt", Since(300, 330), "F", How::Bitcast(Scalar::I32)),
    ("floatBitsToUint", Since(300, 330), "F", How::Bitcast(Scalar::U32)),
    ("intBitsToFloat", Since(300, 330), "I", How::Bitcast(Scalar::F32)),
    ("uintBitsToFloat", Since(300, 330), "U", How::Bitcast(Scalar::F32)),
    ("packUnorm2x16", Since(300, 400), "f2", How::Op(Op::Pack2x16Unorm)),
    ("packSnorm2x16", Since(300, 420), "f2", How::Op(Op::Pack2x16Snorm)),
    ("packHalf2x16", Since(300, 420), "f2", How::Op(Op::Pack2x16Float)),
    ("packUnorm4x8", BITS, "f4", How::Op(Op::Pack4x8Unorm)),
    ("packSnorm4x8", BITS, "f4", How::Op(Op::Pack4x8Snorm)),
    ("unpackUnorm2x16", Since(300, 400), "u", How::Op(Op::Unpack2x16Unorm)),
    ("unpackSnorm2x16", Since(300, 420), "u", How::Op(Op::Unpack2x16Snorm)),
    ("unpackHalf2x16", Since(300, 420), "u", How::Op(Op::Unpack2x16Float)),
    ("unpackUnorm4x8", BITS, "u", How::Op(Op::Unpack4x8Unorm)),
    ("unpackSnorm4x8", BITS, "u", How::Op(Op::Unpack4x8Snorm)),

    ("length", ALWAYS, "F", How::Op(Op::Length)),
    ("distance", ALWAYS, "F F", How::Op(Op::Distance)),
    ("dot", ALWAYS, "f f", How::Op(Op::Mul)),
    ("dot", ALWAYS, "F+ F+", How::Op(Op::Dot)),
    ("cross", ALWAYS, "f3 f3", How::Op(Op::Cross)),
    ("normalize", ALWAYS, "f", How::Op(Op::Sign)),
    ("normalize", ALWAYS, "F+", How::Op(Op::Normalize)),
    ("faceforward", ALWAYS, "F F F", How::Geometric(Op::FaceForward)),
    ("reflect", ALWAYS, "F F", How::Geometric(Op::Reflect)),
    ("refract", ALWAYS, "F F f", How::Geometric(Op::Refract)),

    ("matrixCompMult", ALWAYS, "M M", How::Polyfill),
    ("outerProduct", Since(300, 120), "V V", How::Polyfill),
    ("transpose", Since(300, 120), "M", How::Op(Op::Transpose)),
    ("determinant", Since(300, 150), "Q", How::Op(Op::Determinant)),
    ("inverse", Since(300, 140), "Q", How::Polyfill),

    ("lessThan", ALWAYS, ORDERED, How::Op(Op::Lt)),
    ("lessThanEqual", ALWAYS, ORDERED, How::Op(Op::Le)),
    ("greaterThan", ALWAYS, ORDERED, How::Op(Op::Gt)),
    ("greaterThanEqual", ALWAYS, ORDERED, How::Op(Op::Ge)),
    ("equal", ALWAYS, "F+ F+|I+ I+|U+ U+|B+ B+", How::Op(Op::Eq)),
    ("notEqual", ALWAYS, "F+ F+|I+ I+|U+ U+|B+ B+", How::Op(Op::Ne)),
    ("any", ALWAYS, "B+", How::Op(Op::Any)),
    ("all", ALWAYS, "B+", How::Op(Op::All)),
    ("not", ALWAYS, "B+", How::Op(Op::Not)),

    ("uaddCarry", BITS, "U U U", How::Carry(Op::Add)),
    ("usubBorrow", BITS, "U U U", How::Carry(Op::Sub)),
    ("umulExtended", BITS, "U U U U", How::WideProduct),
    ("imulExtended", BITS, "I I I I", How::WideProduct),
    ("bitfieldExtract", BITS, "I i i|U i i", How::BitField(Op::ExtractBits)),
    ("bitfieldInsert", BITS, "I I i i|U U i i", How::BitField(Op::InsertBits)),
    ("bitfieldReverse", BITS, "I|U", How::Op(Op::ReverseBits)),
    ("bitCount", BITS, "I|U", How::Counts(Op::CountOneBits)),
    ("findLSB", BITS, "I|U", How::Counts(Op::FirstTrailingBit)),
    ("findMSB", BITS, "I|U", How::Counts(Op::FirstLeadingBit)),

    ("dFdx", ALWAYS, "F", How::Op(Op::Dpdx)),
    ("dFdy", ALWAYS, "F", How::Op(Op::Dpdy)),
    ("fwidth", ALWAYS, "F", How::Op(Op::Fwidth)),
    ("dFdxFine", PRECISE_DERIVATIVES, "F", How::Op(Op::DpdxFine)),
    ("dFdyFine", PRECISE_DERIVATIVES, "F", How::Op(Op::DpdyFine)),
    ("fwidthFine", PRECISE_DERIVATIVES, "F", How::Op(Op::FwidthFine)),
    ("dFdxCoarse", PRECISE_DERIVATIVES, "F", How::Op(Op::DpdxCoarse)),
    ("dFdyCoarse", PRECISE_DERIVATIVES, "F", How::Op(Op::DpdyCoarse)),
    ("fwidthCoarse", PRECISE_DERIVATIVES, "F", How::Op(Op::FwidthCoarse)),

    ("atomicAdd", COMPUTE, ATOMIC, How::Atomic(Op::AtomicAdd)),
    ("atomicMin", COMPUTE, ATOMIC, How::Atomic(Op::AtomicMin)),
    ("atomicMax", COMPUTE, ATOMIC, How::Atomic(Op::AtomicMax)),
    ("atomicAnd", COMPUTE, ATOMIC, How::Atomic(Op::AtomicAnd)),
    ("atomicOr", COMPUTE, ATOMIC, How::Atomic(Op::AtomicOr)),
    ("atomicXor", COMPUTE, ATOMIC, How::Atomic(Op::AtomicXor)),
    ("atomicExchange", COMPUTE, ATOMIC, How::Atomic(Op::AtomicExchange)),
    ("atomicCompSwap", COMPUTE, "i i i|u u u", How::Atomic(Op::AtomicCompareExchange)),
    ("barrier", COMPUTE, "", How::Barrier),
    ("memoryBarrier memoryBarrierBuffer memoryBarrierImage memoryBarrierShared groupMemoryBarrier", Since(310, 420), "", How::Fence),

    ("subgroupAdd", SUBGROUP, NUMBERS, How::Op(Op::SubgroupAdd)),
    ("subgroupMul", SUBGROUP, NUMBERS, How::Op(Op::SubgroupMul)),
    ("subgroupMin", SUBGROUP, NUMBERS, How::Op(Op::SubgroupMin)),
    ("subgroupMax", SUBGROUP, NUMBERS, How::Op(Op::SubgroupMax)),
    ("subgroupAnd", SUBGROUP, "I|U", How::Op(Op::SubgroupAnd)),
    ("subgroupOr", SUBGROUP, "I|U", How::Op(Op::SubgroupOr)),
    ("subgroupXor", SUBGROUP, "I|U", How::Op(Op::SubgroupXor)),
    ("subgroupAll", SUBGROUP, "b", How::Op(Op::SubgroupAll)),
    ("subgroupAny", SUBGROUP, "b", How::Op(Op::SubgroupAny)),
    ("subgroupElect", SUBGROUP, "", How::Op(Op::SubgroupElect)),
    ("subgroupBallot", SUBGROUP, "b", How::Op(Op::SubgroupBallot)),
    ("subgroupInclusiveAdd", SUBGROUP, NUMBERS, How::Op(Op::SubgroupInclusiveAdd)),
    ("subgroupInclusiveMul", SUBGROUP, NUMBERS, How::Op(Op::SubgroupInclusiveMul)),
    ("subgroupExclusiveAdd", SUBGROUP, NUMBERS, How::Op(Op::SubgroupExclusiveAdd)),
    ("subgroupExclusiveMul", SUBGROUP, NUMBERS, How::Op(Op::SubgroupExclusiveMul)),
    ("subgroupBroadcast", SUBGROUP, WITH_LANE, How::Op(Op::SubgroupBroadcast)),
    ("subgroupBroadcastFirst", SUBGROUP, NUMBERS, How::Op(Op::SubgroupBroadcastFirst)),
    ("subgroupShuffle", SUBGROUP, WITH_LANE, How::Op(Op::SubgroupShuffle)),
    ("subgroupShuffleUp", SUBGROUP, WITH_LANE, How::Op(Op::SubgroupShuffleUp)),
    ("subgroupShuffleDown", SUBGROUP, WITH_LANE, How::Op(Op::SubgroupShuffleDown)),
    ("subgroupShuffleXor", SUBGROUP, WITH_LANE, How::Op(Op::SubgroupShuffleXor)),
    ("subgroupQuadBroadcast", SUBGROUP, WITH_LANE, How::Op(Op::QuadBroadcast)),
    ("subgroupQuadSwapHorizontal", SUBGROUP, NUMBERS, How::Op(Op::QuadSwapX)),
    ("subgroupQuadSwapVertical", SUBGROUP, NUMBERS, How::Op(Op::QuadSwapY)),
    ("subgroupQuadSwapDiagonal", SUBGROUP, NUMBERS, How::Op(Op::QuadSwapDiagonal)),

    ("nonuniformEXT", Since(310, 450), NUMBERS, How::Identity),
];

//! The op table. Each op is declared once, in its family's file: name, meaning, parameters, type rule, effect,
//! domain, speculation safety, evaluation, range, cost and spelling in each target.

mod arithmetic;
mod batch;
mod bits;
mod composite;
mod control;
mod def;
mod domain;
mod float;
pub(crate) mod fragment;
mod geometry;
mod logic;
mod memory;
mod packing;
pub(crate) mod polyfill;
mod range;
mod subgroup;
mod texture;
mod typing;

pub(crate) use batch::{Batch, Operand, evaluate, fold};
pub use composite::Swizzle;
pub(crate) use def::Speculation;
pub(crate) use def::{Broadcast, Effect, Spelling, Work, cost};
pub use def::{Cost, OpDef};
pub(crate) use domain::{Condition, Requirement};
pub(crate) use range::{Bounds, Range};
pub(crate) use texture::{Role, texture_roles};
pub(crate) use typing::{Signature, result_type};

use crate::ir::{FragmentId, FunctionId, Module, Symbol};

macro_rules! op_table {
    (
        $($family:ident { $($op:ident = $def:ident),* $(,)? })*
        ; $($(#[$doc:meta])* $carrier:ident $payload:tt = $carrier_def:path,)*
    ) => {
        /// What an instruction does. [`Op::def`] has the facts about each.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        #[allow(missing_docs, reason = "each op's declaration gives its meaning")]
        pub enum Op {
            $($($op,)*)*
            $($(#[$doc])* $carrier $payload,)*
        }

        enum Ordinal {
            $($($op,)*)*
            $($carrier,)*
            End,
        }

        impl Op {
            /// How many ops there are, the data that they carry aside.
            pub(crate) const COUNT: usize = Ordinal::End as usize;

            /// A number below [`Op::COUNT`], for tables by op. The data that an op carries does not change it.
            #[inline]
            pub(crate) fn ordinal(self) -> usize {
                match self {
                    $($(Op::$op => Ordinal::$op as usize,)*)*
                    $(Op::$carrier { .. } => Ordinal::$carrier as usize,)*
                }
            }

            /// Every op that carries no data of its own.
            pub const PLAIN: &[Op] = &[$($(Op::$op,)*)*];

            /// The op's declaration.
            #[inline]
            pub fn def(self) -> &'static OpDef {
                match self {
                    $($(Op::$op => &$family::$def,)*)*
                    $(Op::$carrier { .. } => &$carrier_def,)*
                }
            }
        }
    };
}

op_table! {
    arithmetic {
        Add = ADD, Sub = SUB, Mul = MUL, Div = DIV, Rem = REM, Neg = NEG, Abs = ABS, Sign = SIGN,
        Min = MIN, Max = MAX, Clamp = CLAMP, Convert = CONVERT,
    }
    logic {
        Eq = EQ, Ne = NE, Lt = LT, Le = LE, Gt = GT, Ge = GE, Not = NOT, Select = SELECT, All = ALL, Any = ANY,
    }
    bits {
        And = AND, Or = OR, Xor = XOR, Complement = COMPLEMENT, Shl = SHL, Shr = SHR, Bitcast = BITCAST,
        CountOneBits = COUNT_ONE_BITS, CountLeadingZeros = COUNT_LEADING_ZEROS,
        CountTrailingZeros = COUNT_TRAILING_ZEROS, FirstLeadingBit = FIRST_LEADING_BIT,
        FirstTrailingBit = FIRST_TRAILING_BIT, ReverseBits = REVERSE_BITS,
        ExtractBits = EXTRACT_BITS, InsertBits = INSERT_BITS,
    }
    float {
        Floor = FLOOR, Ceil = CEIL, Round = ROUND, Trunc = TRUNC, Fract = FRACT, Saturate = SATURATE,
        Step = STEP, Smoothstep = SMOOTHSTEP, Mix = MIX, Fma = FMA, Radians = RADIANS, Degrees = DEGREES,
        Sqrt = SQRT, InverseSqrt = INVERSE_SQRT, Exp = EXP, Exp2 = EXP2, Log = LOG, Log2 = LOG2, Pow = POW,
        Sin = SIN, Cos = COS, Tan = TAN, Asin = ASIN, Acos = ACOS, Atan = ATAN, Atan2 = ATAN2,
        Sinh = SINH, Cosh = COSH, Tanh = TANH, Asinh = ASINH, Acosh = ACOSH, Atanh = ATANH,
        Ldexp = LDEXP, FrexpFract = FREXP_FRACT, FrexpExp = FREXP_EXP, QuantizeToF16 = QUANTIZE_TO_F16,
    }
    geometry {
        Dot = DOT, Cross = CROSS, Length = LENGTH, Distance = DISTANCE, Normalize = NORMALIZE,
        FaceForward = FACE_FORWARD, Reflect = REFLECT, Refract = REFRACT,
        MatMul = MATMUL, Transpose = TRANSPOSE, Determinant = DETERMINANT,
    }
    packing {
        Pack4x8Snorm = PACK4X8_SNORM, Pack4x8Unorm = PACK4X8_UNORM, Pack2x16Snorm = PACK2X16_SNORM,
        Pack2x16Unorm = PACK2X16_UNORM, Pack2x16Float = PACK2X16_FLOAT, Pack4xI8 = PACK4X_I8, Pack4xU8 = PACK4X_U8,
        Pack4xI8Clamp = PACK4X_I8_CLAMP, Pack4xU8Clamp = PACK4X_U8_CLAMP,
        Unpack4x8Snorm = UNPACK4X8_SNORM, Unpack4x8Unorm = UNPACK4X8_UNORM, Unpack2x16Snorm = UNPACK2X16_SNORM,
        Unpack2x16Unorm = UNPACK2X16_UNORM, Unpack2x16Float = UNPACK2X16_FLOAT,
        Unpack4xI8 = UNPACK4X_I8, Unpack4xU8 = UNPACK4X_U8, Dot4I8Packed = DOT4_I8_PACKED, Dot4U8Packed = DOT4_U8_PACKED,
    }
    composite { Construct = CONSTRUCT, Splat = SPLAT, Extract = EXTRACT, Let = LET }
    memory {
        Var = VAR, Access = ACCESS, Load = LOAD, Store = STORE, ArrayLength = ARRAY_LENGTH,
        AtomicLoad = ATOMIC_LOAD, AtomicStore = ATOMIC_STORE, AtomicAdd = ATOMIC_ADD, AtomicSub = ATOMIC_SUB,
        AtomicMin = ATOMIC_MIN, AtomicMax = ATOMIC_MAX, AtomicAnd = ATOMIC_AND, AtomicOr = ATOMIC_OR,
        AtomicXor = ATOMIC_XOR, AtomicExchange = ATOMIC_EXCHANGE, AtomicCompareExchange = ATOMIC_COMPARE_EXCHANGE,
        WorkgroupBarrier = WORKGROUP_BARRIER, StorageBarrier = STORAGE_BARRIER, TextureBarrier = TEXTURE_BARRIER,
        WorkgroupUniformLoad = WORKGROUP_UNIFORM_LOAD,
        Fence = FENCE, GroupFence = GROUP_FENCE, WorkgroupFence = WORKGROUP_FENCE, StorageFence = STORAGE_FENCE,
        TextureFence = TEXTURE_FENCE,
    }
    texture {
        TextureSample = SAMPLE, TextureSampleBias = SAMPLE_BIAS, TextureSampleLevel = SAMPLE_LEVEL,
        TextureSampleGrad = SAMPLE_GRAD, TextureSampleCompare = SAMPLE_COMPARE,
        TextureSampleCompareLevel = SAMPLE_COMPARE_LEVEL, TextureSampleBaseClampToEdge = SAMPLE_BASE_CLAMP_TO_EDGE,
        TextureGather = GATHER, TextureGatherCompare = GATHER_COMPARE, TextureLoad = LOAD, TextureStore = STORE,
        TextureLoadOrZero = LOAD_OR_ZERO,
        TextureDimensions = DIMENSIONS, TextureNumLayers = NUM_LAYERS, TextureNumLevels = NUM_LEVELS,
        TextureNumSamples = NUM_SAMPLES,
        Dpdx = DPDX, DpdxCoarse = DPDX_COARSE, DpdxFine = DPDX_FINE, Dpdy = DPDY, DpdyCoarse = DPDY_COARSE,
        DpdyFine = DPDY_FINE, Fwidth = FWIDTH, FwidthCoarse = FWIDTH_COARSE, FwidthFine = FWIDTH_FINE,
    }
    subgroup {
        SubgroupAdd = ADD, SubgroupMul = MUL, SubgroupMin = MIN, SubgroupMax = MAX, SubgroupAnd = AND, SubgroupOr = OR,
        SubgroupXor = XOR, SubgroupAll = ALL, SubgroupAny = ANY, SubgroupElect = ELECT, SubgroupBallot = BALLOT,
        SubgroupInclusiveAdd = INCLUSIVE_ADD, SubgroupInclusiveMul = INCLUSIVE_MUL,
        SubgroupExclusiveAdd = EXCLUSIVE_ADD, SubgroupExclusiveMul = EXCLUSIVE_MUL,
        SubgroupBroadcast = BROADCAST, SubgroupBroadcastFirst = BROADCAST_FIRST, SubgroupShuffle = SHUFFLE,
        SubgroupShuffleUp = SHUFFLE_UP, SubgroupShuffleDown = SHUFFLE_DOWN, SubgroupShuffleXor = SHUFFLE_XOR,
        QuadBroadcast = QUAD_BROADCAST, QuadSwapX = QUAD_SWAP_X, QuadSwapY = QUAD_SWAP_Y,
        QuadSwapDiagonal = QUAD_SWAP_DIAGONAL,
    }
    control {
        Param = PARAM, Result = RESULT, If = IF, Switch = SWITCH, Loop = LOOP, Yield = YIELD, Break = BREAK,
        Continue = CONTINUE, BreakIf = BREAK_IF, Return = RETURN, Unreachable = UNREACHABLE, Discard = DISCARD,
        TerminateInvocation = TERMINATE_INVOCATION,
    };
    Swizzle(Swizzle) = composite::SWIZZLE,
    Call(FunctionId) = control::CALL,
    /// An op defined by other ops.
    Fragment(FragmentId) = fragment::FRAGMENT,
    /// A comment from the source. A trailing one stood at the end of the statement before it.
    Comment { text: Symbol, trailing: bool } = control::COMMENT,
}

impl Op {
    /// What the IR text calls it.
    pub fn name(self, module: &Module) -> &str {
        match self {
            Op::Fragment(id) => &module.fragments[id].name,
            _ => self.def().name,
        }
    }

    /// Whether it ends a region.
    #[inline]
    pub fn is_terminator(self) -> bool {
        self.def().effect == Effect::Terminator
    }

    /// Whether it reads one texel at whole coordinates.
    pub(crate) fn is_texture_load(self) -> bool {
        matches!(self, Op::TextureLoad | Op::TextureLoadOrZero)
    }

    /// Whether [`evaluate`] can compute it from its operands alone.
    pub(crate) fn is_evaluable(self) -> bool {
        matches!(self, Op::Fragment(_)) || self.def().eval.is_some()
    }

    /// Whether each lane of the result depends only on that lane of the operands, a scalar standing for all lanes.
    pub(crate) fn is_lanewise(self, module: &Module) -> bool {
        match self {
            Op::Fragment(id) => fragment::is_lanewise(module, id),
            _ => self.def().lanewise,
        }
    }

    /// Whether GPUs and the host agree on the result to within ordinary rounding.
    pub(crate) fn is_portable(self, module: &Module) -> bool {
        match self {
            Op::Fragment(id) => module.fragments[id].steps.iter().all(|step| step.op.is_portable(module)),
            _ => self.def().portable,
        }
    }
}

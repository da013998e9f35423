//! Several small numbers in one `u32`, the first in the lowest bits.

use super::Spelling::Missing;
use super::batch::{Number, Real};
use super::{Batch, OpDef, Spelling};
use crate::ir::Scalar::{F16, F32, I32, U32};
use crate::ir::{Bits, Type};

macro_rules! packing {
    ($name:literal, $from:expr, $to:expr, $eval:expr) => {
        OpDef::new($name, &["x"], |signature| (signature.args[0] == $from).then_some($to)).eval($eval).glsl(Missing)
    };
}
use super::polyfill::Polyfill;
use super::polyfill::Replacement::{self, Helper};

const PACK_BYTES: Replacement =
    Helper("fragment pack_bytes(x) = dot(and(convert<u32>(x), 255u), vec4u(1u, 0x100u, 0x10000u, 0x1000000u))");

const fn glsl(def: OpDef, name: &'static str) -> OpDef {
    def.glsl(Spelling::call(name))
}

pub(crate) static PACK4X8_SNORM: OpDef = glsl(
    packing!("pack4x8snorm", Type::Vector(F32, 4), Type::U32, |e| pack(e, |x| scale(x, -1.0, 127.0))),
    "packSnorm4x8",
)
.means("Four floats from -1 to 1 as signed bytes, the first in the lowest bits.")
.not_in_glsl_es();
pub(crate) static PACK4X8_UNORM: OpDef = glsl(
    packing!("pack4x8unorm", Type::Vector(F32, 4), Type::U32, |e| pack(e, |x| scale(x, 0.0, 255.0))),
    "packUnorm4x8",
)
.means("Four floats from 0 to 1 as unsigned bytes, the first in the lowest bits.")
.not_in_glsl_es();
pub(crate) static PACK2X16_SNORM: OpDef = glsl(
    packing!("pack2x16snorm", Type::Vector(F32, 2), Type::U32, |e| pack(e, |x| scale(x, -1.0, 32767.0))),
    "packSnorm2x16",
)
.means("Two floats from -1 to 1 as signed 16-bit integers, the first in the lowest bits.");
pub(crate) static PACK2X16_UNORM: OpDef = glsl(
    packing!("pack2x16unorm", Type::Vector(F32, 2), Type::U32, |e| pack(e, |x| scale(x, 0.0, 65535.0))),
    "packUnorm2x16",
)
.means("Two floats from 0 to 1 as unsigned 16-bit integers, the first in the lowest bits.");
pub(crate) static PACK2X16_FLOAT: OpDef = glsl(
    packing!("pack2x16float", Type::Vector(F32, 2), Type::U32, |e| pack(e, |x: f64| x.write(F16) as i64)),
    "packHalf2x16",
)
.means("Two floats as `f16`s, the first in the lowest bits.")
.domain(super::float::HALVES);
pub(crate) static PACK4X_I8: OpDef = packing!("pack4xI8", Type::Vector(I32, 4), Type::U32, |e| pack(e, |x: i64| x))
    .means("The low bytes of four signed integers, the first in the lowest bits.")
    .polyfills(&[Polyfill::always(PACK_BYTES)]);
pub(crate) static PACK4X_U8: OpDef = packing!("pack4xU8", Type::Vector(U32, 4), Type::U32, |e| pack(e, |x: i64| x))
    .means("The low bytes of four unsigned integers, the first in the lowest bits.")
    .polyfills(&[Polyfill::always(PACK_BYTES)]);
pub(crate) static PACK4X_I8_CLAMP: OpDef =
    packing!("pack4xI8Clamp", Type::Vector(I32, 4), Type::U32, |e| pack(e, |x: i64| x.clamp(-128, 127)))
        .means("Four signed integers, each clamped to a byte, the first in the lowest bits.")
        .polyfills(&[Polyfill::always(Helper(
            "fragment pack_clamped_ints(x: vec4i) = pack_bytes(clamp(x, -128, 127))",
        ))]);
pub(crate) static PACK4X_U8_CLAMP: OpDef =
    packing!("pack4xU8Clamp", Type::Vector(U32, 4), Type::U32, |e| pack(e, |x: i64| x.min(255)))
        .means("Four unsigned integers, each clamped to a byte, the first in the lowest bits.")
        .polyfills(&[Polyfill::always(Helper("fragment pack_clamped_uints(x: vec4u) = pack_bytes(min(x, 255u))"))]);

pub(crate) static UNPACK4X8_SNORM: OpDef = glsl(
    packing!("unpack4x8snorm", Type::U32, Type::Vector(F32, 4), |e| unpack(e, |x| (f64::from(x as i8) / 127.0)
        .max(-1.0))),
    "unpackSnorm4x8",
)
.means("Four signed bytes as floats from -1 to 1, the lowest first.")
.not_in_glsl_es();
pub(crate) static UNPACK4X8_UNORM: OpDef = glsl(
    packing!("unpack4x8unorm", Type::U32, Type::Vector(F32, 4), |e| unpack(e, |x| x as f64 / 255.0)),
    "unpackUnorm4x8",
)
.means("Four unsigned bytes as floats from 0 to 1, the lowest first.")
.not_in_glsl_es();
pub(crate) static UNPACK2X16_SNORM: OpDef = glsl(
    packing!("unpack2x16snorm", Type::U32, Type::Vector(F32, 2), |e| {
        unpack(e, |x| (f64::from(x as i16) / 32767.0).max(-1.0))
    }),
    "unpackSnorm2x16",
)
.means("Two signed 16-bit integers as floats from -1 to 1, the lowest first.");
pub(crate) static UNPACK2X16_UNORM: OpDef = glsl(
    packing!("unpack2x16unorm", Type::U32, Type::Vector(F32, 2), |e| unpack(e, |x| x as f64 / 65535.0)),
    "unpackUnorm2x16",
)
.means("Two unsigned 16-bit integers as floats from 0 to 1, the lowest first.");
pub(crate) static UNPACK2X16_FLOAT: OpDef = glsl(
    packing!("unpack2x16float", Type::U32, Type::Vector(F32, 2), |e| unpack(e, |x| F16.decode(x))),
    "unpackHalf2x16",
)
.means("Two `f16`s as floats, the lowest first.");
pub(crate) static UNPACK4X_I8: OpDef =
    packing!("unpack4xI8", Type::U32, Type::Vector(I32, 4), |e| unpack(e, |x| f64::from(x as i8)))
        .means("Four signed bytes as integers, the lowest first.")
        .polyfills(&[Polyfill::always(Helper(
            "fragment unpack_ints(x: u32) = shr(convert<i32>(shl(x, vec4u(24u, 16u, 8u, 0u))), 24u)",
        ))]);
pub(crate) static UNPACK4X_U8: OpDef = packing!("unpack4xU8", Type::U32, Type::Vector(U32, 4), |e| unpack(e, |x| x
    as f64))
.means("Four unsigned bytes as integers, the lowest first.")
.polyfills(&[Polyfill::always(Helper("fragment unpack_uints(x: u32) = and(shr(x, vec4u(0u, 8u, 16u, 24u)), 255u)"))]);

pub(crate) static DOT4_I8_PACKED: OpDef =
    OpDef::new("dot4I8Packed", &["a", "b"], |signature| (signature.args == [Type::U32; 2]).then_some(Type::I32))
        .eval(|e| e.map(|words| byte_dot(words, |byte| (byte as i8).into())))
        .glsl(Missing)
        .means("The dot product of two words of four signed bytes.")
        .polyfills(&[Polyfill::always(Helper(
            "fragment dot_of_ints(a: u32, b: u32) = dot(unpack_ints(a), unpack_ints(b))",
        ))]);

pub(crate) static DOT4_U8_PACKED: OpDef =
    OpDef::new("dot4U8Packed", &["a", "b"], |signature| (signature.args == [Type::U32; 2]).then_some(Type::U32))
        .eval(|e| e.map(|words| byte_dot(words, i64::from)))
        .glsl(Missing)
        .means("The dot product of two words of four unsigned bytes.")
        .polyfills(&[Polyfill::always(Helper(
            "fragment dot_of_uints(a: u32, b: u32) = dot(unpack_uints(a), unpack_uints(b))",
        ))]);

fn scale(x: Real, low: f64, steps: f64) -> i64 {
    (x.with(0.5) + x.with(steps) * x.max(x.with(low)).min(x.with(1.0))).value.floor() as i64
}

fn pack<T: Number>(batch: &mut Batch, field: impl Fn(T) -> i64) {
    batch.fill(|at, _| {
        let bits = 32 / at.width(0);
        (0..at.width(0)).fold(0, |word: i64, lane| word | (field(at.get(0, lane)) & ((1 << bits) - 1)) << (lane * bits))
    });
}

fn unpack(batch: &mut Batch, number: impl Fn(Bits) -> f64) {
    let bits = 32 / usize::from(batch.result.width().unwrap_or(1));
    batch.fill(|at, lane| number((at.get::<Bits>(0, 0) >> (lane * bits)) & ((1 << bits) - 1)));
}

fn byte_dot([a, b]: [Bits; 2], widen: impl Fn(u8) -> i64) -> i64 {
    (0..4).map(|index| widen((a >> (8 * index)) as u8) * widen((b >> (8 * index)) as u8)).sum()
}

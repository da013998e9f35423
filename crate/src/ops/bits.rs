//! Bit operations.

use super::Broadcast::{Any, Never, Together};
use super::Spelling::{Adapted, Call, Infix, Missing, Prefix};
use super::domain::Condition::{Below, SumAtMost};
use super::domain::{Requirement, no_overflow, require};
use super::polyfill::Polyfill;
use super::polyfill::Replacement::{Helper, Inline, Refusal};
use super::typing::{common, common_width, integers, same};
use super::{Batch, Op, OpDef, Range, Signature, Work};
use crate::ir::{Bits, Scalar, Type};

const SHIFT_COUNT: Requirement = require(Below(1, 32.0), "the count is 32 or more").defined_outside().checked_early();

/// For a bit field whose offset is at this position, with its count after it.
const fn field_fits(offset: usize) -> Requirement {
    require(SumAtMost(offset, offset + 1, 32.0), "the field ends past bit 31").defined_outside().checked_early()
}

const fn operator(def: OpDef, symbol: &'static str) -> OpDef {
    def.wgsl(Infix(symbol, Never)).glsl(Infix(symbol, Any))
}

pub(crate) static AND: OpDef = operator(OpDef::new("and", &["a", "b"], integers_or_bools), "&")
    .lanes(|e| e.map(|[a, b]: [Bits; 2]| a & b))
    .flipped(Op::And)
    .means("The bits that are set in both; on bools, both operands are computed.")
    .range(|b| Some(b.arg(1)).filter(|mask| mask.low >= 0.0).map(|mask| Range::between(0.0, mask.high)));

pub(crate) static OR: OpDef = operator(OpDef::new("or", &["a", "b"], integers_or_bools), "|")
    .lanes(|e| e.map(|[a, b]: [Bits; 2]| a | b))
    .flipped(Op::Or)
    .means("The bits that are set in either; on bools, both operands are computed.");

pub(crate) static XOR: OpDef = operator(OpDef::new("xor", &["a", "b"], integers), "^")
    .lanes(|e| e.map(|[a, b]: [Bits; 2]| a ^ b))
    .flipped(Op::Xor)
    .means("The bits that are set in just one of the two.");

pub(crate) static COMPLEMENT: OpDef = OpDef::new("complement", &["x"], integers)
    .lanes(|e| e.map(|[x]: [i64; 1]| !x))
    .spelled(Prefix("~"))
    .means("`x` with every bit inverted.");

pub(crate) static SHL: OpDef = OpDef::new("shl", &["x", "count"], shift)
    .lanes(|e| e.map(|[x, count]: [i64; 2]| x << (count & 31)))
    .wgsl(Infix("<<", Never))
    .glsl(Infix("<<", Together(&[1])))
    .means("`x` shifted left by `count`, a `u32` that is taken modulo 32.")
    .domain(&[SHIFT_COUNT, no_overflow(|args, lane| args[0].number(lane) * args[1].number(lane).exp2())])
    .polyfills(&[Polyfill::guard(
        |it| it.may_shift_too_far(),
        Inline("fragment masked_shl(x, count) = shl(x, and(count, 31u))"),
    )]);

pub(crate) static SHR: OpDef = OpDef::new("shr", &["x", "count"], shift)
    .lanes(|e| e.map(|[x, count]: [i64; 2]| x >> (count & 31)))
    .wgsl(Infix(">>", Never))
    .glsl(Infix(">>", Together(&[1])))
    .means("`x` shifted right by `count` modulo 32, keeping the sign of a signed integer.")
    .domain(&[SHIFT_COUNT])
    .polyfills(&[Polyfill::guard(
        |it| it.may_shift_too_far(),
        Inline("fragment masked_shr(x, count) = shr(x, and(count, 31u))"),
    )]);

/// Not lane-wise: `vec2<f16>` and `u32` have the same bits in different lanes.
pub(crate) static BITCAST: OpDef = OpDef::new("bitcast", &["x"], same_size)
    .typed()
    .eval(bitcast)
    .work(Work::Free)
    .wgsl(Adapted("bitcast"))
    .glsl(Adapted("floatBitsToUint"))
    .means("The same bits as another type of the same size.")
    .polyfills(&[Polyfill::when(|it| it.operand.width() != it.result.width(), Refusal)]);

pub(crate) static COUNT_ONE_BITS: OpDef = OpDef::new("count_one_bits", &["x"], integers)
    .lanes(|e| e.map(|[x]: [Bits; 1]| Bits::from(x.count_ones())))
    .wgsl(Call("countOneBits", Never))
    .glsl(Adapted("bitCount"))
    .means("How many bits are set.")
    .not_in_glsl_es();

pub(crate) static COUNT_LEADING_ZEROS: OpDef = OpDef::new("count_leading_zeros", &["x"], integers)
    .lanes(|e| e.map(|[x]: [Bits; 1]| Bits::from((x as u32).leading_zeros())))
    .wgsl(Call("countLeadingZeros", Never))
    .glsl(Missing)
    .means("How many bits are clear above the highest that is set.")
    .not_in_glsl_es()
    .polyfills(&[Polyfill::always(Helper("fragment leading_zeros(x) = 31u - first_leading_bit(convert<u32>(x))"))]);

pub(crate) static COUNT_TRAILING_ZEROS: OpDef = OpDef::new("count_trailing_zeros", &["x"], integers)
    .lanes(|e| e.map(|[x]: [Bits; 1]| Bits::from((x as u32).trailing_zeros())))
    .wgsl(Call("countTrailingZeros", Never))
    .glsl(Missing)
    .means("How many bits are clear below the lowest that is set.")
    .not_in_glsl_es()
    .polyfills(&[Polyfill::always(Helper(
        "fragment trailing_zeros(x) = min(first_trailing_bit(convert<u32>(x)), 32u)",
    ))]);

pub(crate) static FIRST_LEADING_BIT: OpDef = OpDef::new("first_leading_bit", &["x"], integers)
    .lanes(|e| e.map(|[x]: [i64; 1]| 63 - i64::from(x.max(!x).leading_zeros())))
    .wgsl(Call("firstLeadingBit", Never))
    .glsl(Adapted("findMSB"))
    .means("The position of the highest bit that is set (clear, in a negative number), or all ones if there is none.")
    .not_in_glsl_es();

pub(crate) static FIRST_TRAILING_BIT: OpDef = OpDef::new("first_trailing_bit", &["x"], integers)
    .lanes(|e| e.map(|[x]: [i64; 1]| if x == 0 { -1 } else { i64::from(x.trailing_zeros()) }))
    .wgsl(Call("firstTrailingBit", Never))
    .glsl(Adapted("findLSB"))
    .means("The position of the lowest bit that is set, or all ones if there is none.")
    .not_in_glsl_es();

pub(crate) static REVERSE_BITS: OpDef = OpDef::new("reverse_bits", &["x"], integers)
    .lanes(|e| e.map(|[x]: [Bits; 1]| Bits::from((x as u32).reverse_bits())))
    .calls("reverseBits", "bitfieldReverse")
    .means("The bits in the opposite order.")
    .not_in_glsl_es();

pub(crate) static EXTRACT_BITS: OpDef = OpDef::new("extract_bits", &["x", "offset", "count"], bit_field)
    .lanes(extract_bits)
    .wgsl(Call("extractBits", Together(&[1, 2])))
    .glsl(Adapted("bitfieldExtract"))
    .means("The `count` bits of `x` from `offset` on, sign-extended if `x` is signed.")
    .domain(&[field_fits(1)])
    .not_in_glsl_es()
    .polyfills(&[Polyfill::guard(
        |it| it.may_leave_word(),
        Inline(
            "fragment extract_within(x, offset, count) {
    first = min(offset, 32u)
    return extract_bits(x, first, min(count, 32u - first))
}",
        ),
    )]);

pub(crate) static INSERT_BITS: OpDef = OpDef::new("insert_bits", &["x", "bits", "offset", "count"], bit_field)
    .lanes(|e| {
        e.map(|[x, bits, offset, count]: [i64; 4]| {
            let (offset, count) = field(offset, count);
            let mask = ((1 << count) - 1) << offset;
            (x & !mask) | ((bits << offset) & mask)
        })
    })
    .wgsl(Call("insertBits", Together(&[2, 3])))
    .glsl(Adapted("bitfieldInsert"))
    .means("`x` with its `count` bits from `offset` on taken from the lowest of `bits`.")
    .domain(&[field_fits(2)])
    .not_in_glsl_es()
    .polyfills(&[Polyfill::guard(
        |it| it.may_leave_word(),
        Inline(
            "fragment insert_within(x, bits, offset, count) {
    first = min(offset, 32u)
    return insert_bits(x, bits, first, min(count, 32u - first))
}",
        ),
    )]);

fn integers_or_bools(signature: &Signature) -> Option<Type> {
    common(signature.args, |scalar| !scalar.is_float())
}

fn shift(signature: &Signature) -> Option<Type> {
    let scalar = signature.args[0].scalar().filter(|scalar| scalar.is_integer())?;
    (signature.args[1].scalar()? == Scalar::U32).then_some(Type::of(scalar, common_width(signature.args)?))
}

fn bit_field(signature: &Signature) -> Option<Type> {
    let (values, field) = signature.args.split_at(signature.args.len() - 2);
    same(values, Scalar::is_integer).filter(|_| field == [Type::U32; 2])
}

fn same_size(signature: &Signature) -> Option<Type> {
    let bytes = |ty: Type| Some(ty.scalar().filter(|&scalar| scalar != Scalar::Bool)?.bytes() * u32::from(ty.width()?));
    (bytes(signature.args[0])? == bytes(signature.declared)?).then_some(signature.declared)
}

fn bitcast(batch: &mut Batch) {
    let bytes = |ty: Type| ty.scalar().map_or(4, Scalar::bytes) as usize;
    let (from, to) = (bytes(batch.args[0].ty), bytes(batch.result));
    batch.fill(|at, lane| {
        let byte = |index: usize| (at.get::<Bits>(0, index / from) >> (8 * (index % from))) & 0xff;
        (0..to).fold(0, |bits: Bits, index| bits | byte(lane * to + index) << (8 * index))
    });
}

/// A field's offset and count, cut to 32 bits.
fn field(offset: i64, count: i64) -> (i64, i64) {
    let offset = offset.min(32);
    (offset, count.min(32 - offset))
}

fn extract_bits(batch: &mut Batch) {
    let signed = batch.result.scalar() == Some(Scalar::I32);
    batch.map(|[x, offset, count]: [i64; 3]| {
        let (offset, count) = field(offset, count);
        let bits = (x >> offset) & ((1 << count) - 1);
        if signed && count > 0 { bits << (64 - count) >> (64 - count) } else { bits }
    });
}

//! Ops across the invocations of a subgroup or a quad.

use super::def::TypeRule;
use super::domain::Condition::{AtLeast, Below};
use super::domain::{Requirement, require};
use super::typing::{integers, is_index, is_number, numbers, same};
use super::{Effect, Op, OpDef, Signature, Spelling};
use crate::ir::{Scalar, Type};

/// A subgroup has at most 128 invocations.
const WITHIN_SUBGROUP: &[Requirement] = &[
    require(AtLeast(1, 0.0), "the second operand is negative").checked_early(),
    require(Below(1, 128.0), "the second operand is 128 or more").checked_early(),
];

const fn across(name: &'static str, spelled: &'static str, params: &'static [&'static str], rule: TypeRule) -> OpDef {
    OpDef::new(name, params, rule).effect(Effect::Subgroup).calls(spelled, spelled)
}

const fn reduction(name: &'static str, spelled: &'static str, rule: TypeRule, combiner: Op) -> OpDef {
    across(name, spelled, &["x"], rule).combiner(combiner)
}

pub(crate) static ADD: OpDef = reduction("subgroup_add", "subgroupAdd", numbers, Op::Add)
    .means("The sum of `x` over the subgroup's active invocations.");
pub(crate) static MUL: OpDef = reduction("subgroup_mul", "subgroupMul", numbers, Op::Mul)
    .means("The product of `x` over the subgroup's active invocations.");
pub(crate) static MIN: OpDef = reduction("subgroup_min", "subgroupMin", numbers, Op::Min)
    .means("The least `x` among the subgroup's active invocations.");
pub(crate) static MAX: OpDef = reduction("subgroup_max", "subgroupMax", numbers, Op::Max)
    .means("The greatest `x` among the subgroup's active invocations.");
pub(crate) static AND: OpDef = reduction("subgroup_and", "subgroupAnd", integers, Op::And)
    .means("The bits that are set in every active invocation's `x`.");
pub(crate) static OR: OpDef = reduction("subgroup_or", "subgroupOr", integers, Op::Or)
    .means("The bits that are set in some active invocation's `x`.");
pub(crate) static XOR: OpDef = reduction("subgroup_xor", "subgroupXor", integers, Op::Xor)
    .means("The bits that are set in an odd number of active invocations' `x`.");
pub(crate) static ALL: OpDef = reduction("subgroup_all", "subgroupAll", vote, Op::And)
    .means("Whether `x` is true in every active invocation of the subgroup.");
pub(crate) static ANY: OpDef = reduction("subgroup_any", "subgroupAny", vote, Op::Or)
    .means("Whether `x` is true in some active invocation of the subgroup.");
pub(crate) static INCLUSIVE_ADD: OpDef = reduction("subgroup_inclusive_add", "subgroupInclusiveAdd", numbers, Op::Add)
    .means("The sum of `x` over the active invocations up to and including this one.");
pub(crate) static INCLUSIVE_MUL: OpDef = reduction("subgroup_inclusive_mul", "subgroupInclusiveMul", numbers, Op::Mul)
    .means("The product of `x` over the active invocations up to and including this one.");
pub(crate) static EXCLUSIVE_ADD: OpDef = reduction("subgroup_exclusive_add", "subgroupExclusiveAdd", numbers, Op::Add)
    .means("The sum of `x` over the active invocations before this one.");
pub(crate) static EXCLUSIVE_MUL: OpDef = reduction("subgroup_exclusive_mul", "subgroupExclusiveMul", numbers, Op::Mul)
    .means("The product of `x` over the active invocations before this one.");

pub(crate) static ELECT: OpDef = across("subgroup_elect", "subgroupElect", &[], |_| Some(Type::BOOL))
    .means("Whether this is the subgroup's first active invocation.");
pub(crate) static BALLOT: OpDef = across("subgroup_ballot", "subgroupBallot", &["predicate"], |signature| {
    vote(signature).map(|_| Type::Vector(Scalar::U32, 4))
})
.means("128 bits, set for each active invocation whose `predicate` holds.");

pub(crate) static BROADCAST: OpDef = across("subgroup_broadcast", "subgroupBroadcast", &["x", "id"], gather)
    .means("`x` from the invocation with a constant `id`.");
pub(crate) static BROADCAST_FIRST: OpDef =
    across("subgroup_broadcast_first", "subgroupBroadcastFirst", &["x"], numbers)
        .means("`x` from the subgroup's first active invocation.");
pub(crate) static SHUFFLE: OpDef = across("subgroup_shuffle", "subgroupShuffle", &["x", "id"], gather)
    .means("`x` from the invocation with any `id`.")
    .domain(WITHIN_SUBGROUP);
pub(crate) static SHUFFLE_UP: OpDef = across("subgroup_shuffle_up", "subgroupShuffleUp", &["x", "delta"], gather)
    .means("`x` from the invocation whose id is `delta` less.")
    .domain(WITHIN_SUBGROUP);
pub(crate) static SHUFFLE_DOWN: OpDef = across("subgroup_shuffle_down", "subgroupShuffleDown", &["x", "delta"], gather)
    .means("`x` from the invocation whose id is `delta` more.")
    .domain(WITHIN_SUBGROUP);
pub(crate) static SHUFFLE_XOR: OpDef = across("subgroup_shuffle_xor", "subgroupShuffleXor", &["x", "mask"], gather)
    .means("`x` from the invocation whose id differs in the bits of `mask`.")
    .domain(WITHIN_SUBGROUP);

pub(crate) static QUAD_BROADCAST: OpDef = across("quad_broadcast", "quadBroadcast", &["x", "id"], gather)
    .glsl(Spelling::call("subgroupQuadBroadcast"))
    .means("`x` from the quad's invocation with a constant `id`.");
pub(crate) static QUAD_SWAP_X: OpDef = across("quad_swap_x", "quadSwapX", &["x"], numbers)
    .glsl(Spelling::call("subgroupQuadSwapHorizontal"))
    .means("`x` from the other invocation in this row of the quad.");
pub(crate) static QUAD_SWAP_Y: OpDef = across("quad_swap_y", "quadSwapY", &["x"], numbers)
    .glsl(Spelling::call("subgroupQuadSwapVertical"))
    .means("`x` from the other invocation in this column of the quad.");
pub(crate) static QUAD_SWAP_DIAGONAL: OpDef = across("quad_swap_diagonal", "quadSwapDiagonal", &["x"], numbers)
    .glsl(Spelling::call("subgroupQuadSwapDiagonal"))
    .means("`x` from the opposite corner of the quad.");

fn vote(signature: &Signature) -> Option<Type> {
    (signature.args[0] == Type::BOOL).then_some(Type::BOOL)
}

fn gather(signature: &Signature) -> Option<Type> {
    same(&signature.args[..1], is_number).filter(|_| is_index(signature.args[1]))
}

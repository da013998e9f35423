//! Ops across the invocations of a subgroup or a quad.

use super::def::TypeRule;
use super::typing::{integers, is_index, is_number, numbers, same};
use super::{Effect, Op, OpDef, Signature, Spelling};
use crate::ir::{Scalar, Type};

const fn across(name: &'static str, spelled: &'static str, params: &'static [&'static str], rule: TypeRule) -> OpDef {
    OpDef::new(name, params, rule).effect(Effect::Subgroup).calls(spelled, spelled)
}

const fn reduction(name: &'static str, spelled: &'static str, rule: TypeRule, combiner: Op) -> OpDef {
    across(name, spelled, &["x"], rule).combiner(combiner)
}

pub static ADD: OpDef = reduction("subgroup_add", "subgroupAdd", numbers, Op::Add);
pub static MUL: OpDef = reduction("subgroup_mul", "subgroupMul", numbers, Op::Mul);
pub static MIN: OpDef = reduction("subgroup_min", "subgroupMin", numbers, Op::Min);
pub static MAX: OpDef = reduction("subgroup_max", "subgroupMax", numbers, Op::Max);
pub static AND: OpDef = reduction("subgroup_and", "subgroupAnd", integers, Op::And);
pub static OR: OpDef = reduction("subgroup_or", "subgroupOr", integers, Op::Or);
pub static XOR: OpDef = reduction("subgroup_xor", "subgroupXor", integers, Op::Xor);
pub static ALL: OpDef = reduction("subgroup_all", "subgroupAll", vote, Op::And);
pub static ANY: OpDef = reduction("subgroup_any", "subgroupAny", vote, Op::Or);
pub static INCLUSIVE_ADD: OpDef = reduction("subgroup_inclusive_add", "subgroupInclusiveAdd", numbers, Op::Add);
pub static INCLUSIVE_MUL: OpDef = reduction("subgroup_inclusive_mul", "subgroupInclusiveMul", numbers, Op::Mul);
pub static EXCLUSIVE_ADD: OpDef = reduction("subgroup_exclusive_add", "subgroupExclusiveAdd", numbers, Op::Add);
pub static EXCLUSIVE_MUL: OpDef = reduction("subgroup_exclusive_mul", "subgroupExclusiveMul", numbers, Op::Mul);

pub static ELECT: OpDef = across("subgroup_elect", "subgroupElect", &[], |_| Some(Type::BOOL));
pub static BALLOT: OpDef = across("subgroup_ballot", "subgroupBallot", &["predicate"], |signature| {
    vote(signature).map(|_| Type::Vector(Scalar::U32, 4))
});

pub static BROADCAST: OpDef = across("subgroup_broadcast", "subgroupBroadcast", &["x", "id"], gather);
pub static BROADCAST_FIRST: OpDef = across("subgroup_broadcast_first", "subgroupBroadcastFirst", &["x"], numbers);
pub static SHUFFLE: OpDef = across("subgroup_shuffle", "subgroupShuffle", &["x", "id"], gather);
pub static SHUFFLE_UP: OpDef = across("subgroup_shuffle_up", "subgroupShuffleUp", &["x", "delta"], gather);
pub static SHUFFLE_DOWN: OpDef = across("subgroup_shuffle_down", "subgroupShuffleDown", &["x", "delta"], gather);
pub static SHUFFLE_XOR: OpDef = across("subgroup_shuffle_xor", "subgroupShuffleXor", &["x", "mask"], gather);

pub static QUAD_BROADCAST: OpDef =
    across("quad_broadcast", "quadBroadcast", &["x", "id"], gather).glsl(Spelling::call("subgroupQuadBroadcast"));
pub static QUAD_SWAP_X: OpDef =
    across("quad_swap_x", "quadSwapX", &["x"], numbers).glsl(Spelling::call("subgroupQuadSwapHorizontal"));
pub static QUAD_SWAP_Y: OpDef =
    across("quad_swap_y", "quadSwapY", &["x"], numbers).glsl(Spelling::call("subgroupQuadSwapVertical"));
pub static QUAD_SWAP_DIAGONAL: OpDef =
    across("quad_swap_diagonal", "quadSwapDiagonal", &["x"], numbers).glsl(Spelling::call("subgroupQuadSwapDiagonal"));

fn vote(signature: &Signature) -> Option<Type> {
    (signature.args[0] == Type::BOOL).then_some(Type::BOOL)
}

fn gather(signature: &Signature) -> Option<Type> {
    same(&signature.args[..1], is_number).filter(|_| is_index(signature.args[1]))
}

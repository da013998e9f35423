//! Variables, pointers, atomics and barriers.

use super::Effect::{Barrier, Declares, Fence, Reads, Writes};
use super::Spelling::{Adapted, Missing};
use super::composite::part;
use super::polyfill::Polyfill;
use super::polyfill::Replacement::{LoadBetweenBarriers, Sequence};
use super::typing::void;
use super::{Op, OpDef, Signature, Spelling, Work};
use crate::ir::{Length, Space, Type};

pub(crate) static VAR: OpDef = OpDef::new("var", &["initial?"], variable)
    .typed()
    .effect(Declares)
    .syntax()
    .means("A pointer to a variable that holds `initial`, or zero.");

pub(crate) static ACCESS: OpDef = OpDef::new("access", &["pointer", "index"], |signature| {
    let pointer = signature.args[0];
    Some(Type::pointer(pointer.space()?, part(signature, pointer.pointee()?)?))
})
.syntax()
.means("A pointer to one part of what `pointer` points to; indices are treated as in `extract`.")
.speculation(super::Speculation::IfConstant(1));

pub(crate) static LOAD: OpDef =
    OpDef::new("load", &["pointer"], loaded).effect(Reads).syntax().means("The value that `pointer` points to.");

pub(crate) static STORE: OpDef = OpDef::new("store", &["pointer", "value"], |signature| {
    (loaded(signature)? == signature.args[1] && signature.args[0].space()?.is_writable()).then_some(Type::Void)
})
.effect(Writes)
.syntax()
.means("Puts `value` where `pointer` points.");

pub(crate) static ARRAY_LENGTH: OpDef = OpDef::new("array_length", &["pointer"], |signature| {
    let Type::Array(id) = signature.args[0].pointee()? else { return None };
    (signature.module.types[id].length == Length::Runtime).then_some(Type::U32)
})
.work(Work::Free)
.wgsl(Spelling::call("arrayLength"))
.glsl(Adapted("length"))
.means("How many elements the host has bound for a runtime-sized array.");

/// Gives the value from before the update.
const fn update(name: &'static str, spelled: &'static str) -> OpDef {
    OpDef::new(name, &["pointer", "value"], atomic).effect(Writes).calls(spelled, spelled)
}

/// It counts as a write, so that it is never merged with another or hoisted from a loop that waits on it.
pub(crate) static ATOMIC_LOAD: OpDef = OpDef::new("atomic_load", &["pointer"], atomic)
    .effect(Writes)
    .wgsl(Spelling::call("atomicLoad"))
    .glsl(Adapted("atomicOr"))
    .means("The value of an atomic.");

pub(crate) static ATOMIC_STORE: OpDef =
    OpDef::new("atomic_store", &["pointer", "value"], |signature| atomic(signature).map(|_| Type::Void))
        .effect(Writes)
        .calls("atomicStore", "atomicExchange")
        .means("Sets an atomic to `value`.");

pub(crate) static ATOMIC_ADD: OpDef = update("atomic_add", "atomicAdd")
    .combiner(Op::Add)
    .means("Adds `value` to an atomic, and gives the value from before.");
pub(crate) static ATOMIC_SUB: OpDef = update("atomic_sub", "atomicSub")
    .combiner(Op::Sub)
    .glsl(Adapted("atomicAdd"))
    .means("Subtracts `value` from an atomic, and gives the value from before.");
pub(crate) static ATOMIC_MIN: OpDef = update("atomic_min", "atomicMin")
    .combiner(Op::Min)
    .means("Lowers an atomic to `value` if that is less, and gives the value from before.");
pub(crate) static ATOMIC_MAX: OpDef = update("atomic_max", "atomicMax")
    .combiner(Op::Max)
    .means("Raises an atomic to `value` if that is greater, and gives the value from before.");
pub(crate) static ATOMIC_AND: OpDef = update("atomic_and", "atomicAnd")
    .combiner(Op::And)
    .means("Clears the bits of an atomic that `value` lacks, and gives the value from before.");
pub(crate) static ATOMIC_OR: OpDef = update("atomic_or", "atomicOr")
    .combiner(Op::Or)
    .means("Sets the bits of an atomic that `value` has, and gives the value from before.");
pub(crate) static ATOMIC_XOR: OpDef = update("atomic_xor", "atomicXor")
    .combiner(Op::Xor)
    .means("Inverts the bits of an atomic that `value` has, and gives the value from before.");
pub(crate) static ATOMIC_EXCHANGE: OpDef =
    update("atomic_exchange", "atomicExchange").means("Sets an atomic to `value`, and gives the value from before.");

pub(crate) static ATOMIC_COMPARE_EXCHANGE: OpDef =
    OpDef::new("atomic_compare_exchange", &["pointer", "expected", "value"], |signature| {
        Some(Type::Vector(atomic(signature)?.scalar()?, 2))
    })
    .effect(Writes)
    .wgsl(Adapted("atomicCompareExchangeWeak"))
    .glsl(Adapted("atomicCompSwap"))
    .means(
        "Sets an atomic that holds `expected` to `value`, though it may fail; gives the old value, and 1 or \
         0 for success.",
    );

const fn barrier(name: &'static str, wgsl: &'static str, glsl: Spelling) -> OpDef {
    OpDef::new(name, &[], void).effect(Barrier).work(Work::Free).wgsl(Spelling::call(wgsl)).glsl(glsl)
}

pub(crate) static WORKGROUP_BARRIER: OpDef =
    barrier("workgroup_barrier", "workgroupBarrier", Spelling::call("barrier"))
        .means("Makes earlier writes to workgroup memory visible to the whole workgroup.");
pub(crate) static STORAGE_BARRIER: OpDef = barrier("storage_barrier", "storageBarrier", Missing)
    .means("Makes earlier writes to storage buffers visible to the whole workgroup.")
    .polyfills(&[Polyfill::always(Sequence(&[Op::StorageFence, Op::WorkgroupBarrier]))]);
pub(crate) static TEXTURE_BARRIER: OpDef = barrier("texture_barrier", "textureBarrier", Missing)
    .means("Makes earlier writes to storage textures visible to the whole workgroup.")
    .polyfills(&[Polyfill::always(Sequence(&[Op::TextureFence, Op::WorkgroupBarrier]))]);

const fn fence(name: &'static str, glsl: &'static str) -> OpDef {
    OpDef::new(name, &[], void).effect(Fence).work(Work::Free).wgsl(Missing).glsl(Spelling::call(glsl))
}

pub(crate) static FENCE: OpDef =
    fence("fence", "memoryBarrier").means("Orders accesses to all memory, as every invocation sees them.");
pub(crate) static GROUP_FENCE: OpDef =
    fence("group_fence", "groupMemoryBarrier").means("Orders accesses to all memory, as the workgroup sees them.");
pub(crate) static WORKGROUP_FENCE: OpDef =
    fence("workgroup_fence", "memoryBarrierShared").means("Orders accesses to workgroup memory.");
pub(crate) static STORAGE_FENCE: OpDef =
    fence("storage_fence", "memoryBarrierBuffer").means("Orders accesses to storage buffers.");
pub(crate) static TEXTURE_FENCE: OpDef =
    fence("texture_fence", "memoryBarrierImage").means("Orders accesses to storage textures.");

pub(crate) static WORKGROUP_UNIFORM_LOAD: OpDef = OpDef::new("workgroup_uniform_load", &["pointer"], |signature| {
    loaded(signature).or_else(|| atomic(signature)).filter(|_| signature.args[0].space() == Some(Space::Workgroup))
})
.effect(Barrier)
.work(Work::Free)
.wgsl(Spelling::call("workgroupUniformLoad"))
.glsl(Missing)
.means("A load between two barriers, whose result WGSL knows to be uniform.")
.polyfills(&[Polyfill::always(LoadBetweenBarriers)]);

fn variable(signature: &Signature) -> Option<Type> {
    let held = signature.declared.pointee().filter(|&held| signature.module.types.is_constructible(held))?;
    let fits = signature.declared.space() == Some(Space::Function) && signature.args.iter().all(|&arg| arg == held);
    fits.then_some(signature.declared)
}

fn loaded(signature: &Signature) -> Option<Type> {
    signature.args[0].pointee().filter(|&held| signature.module.types.is_constructible(held))
}

fn atomic(signature: &Signature) -> Option<Type> {
    let Type::Atomic(scalar) = signature.args[0].pointee()? else { return None };
    Some(Type::Scalar(scalar)).filter(|ty| signature.args[1..].iter().all(|arg| arg == ty))
}

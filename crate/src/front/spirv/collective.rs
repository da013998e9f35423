//! Barriers, fences and subgroup instructions.

use spirv::{GroupOperation, MemorySemantics, Op as Spirv, Scope};

use super::binary::{Id, Instruction};
use super::{Context, Result, damaged, inexpressible};
use crate::ir::{Scalar, Value};
use crate::ops::Op;

/// Each kind of memory, with the barrier and the fence that order it.
const MEMORIES: [(MemorySemantics, Op, Op); 3] = [
    (MemorySemantics::UNIFORM_MEMORY, Op::StorageBarrier, Op::StorageFence),
    (MemorySemantics::IMAGE_MEMORY, Op::TextureBarrier, Op::TextureFence),
    (MemorySemantics::WORKGROUP_MEMORY, Op::WorkgroupBarrier, Op::WorkgroupFence),
];

/// SPIR-V numbers them in a row.
pub(super) fn is_subgroup_operation(op: Spirv) -> bool {
    (Spirv::GroupNonUniformElect as u32..=Spirv::GroupNonUniformQuadSwap as u32).contains(&(op as u32))
}

impl Context<'_> {
    fn number(&self, id: Id) -> Result<u32> {
        self.index.constant(id).ok_or_else(|| damaged(&format!("%{id} is no constant")))
    }

    pub(super) fn barrier(&mut self, it: &Instruction) -> Result<()> {
        let (waits, scope) = (it.op == Spirv::ControlBarrier, self.number(it.word(0))?);
        let semantics = MemorySemantics::from_bits_truncate(self.number(it.word(1 + usize::from(waits)))?);
        let named = MEMORIES.iter().filter(|memory| semantics.contains(memory.0));
        let ops: Vec<Op> = match (waits, named.clone().count()) {
            (true, _) if scope != Scope::Workgroup as u32 => return Err(inexpressible("subgroup barriers")),
            (true, 0) => vec![Op::WorkgroupBarrier],
            (true, _) => named.map(|memory| memory.1).collect(),
            (false, 3) => vec![if scope == Scope::Workgroup as u32 { Op::GroupFence } else { Op::Fence }],
            (false, _) => named.map(|memory| memory.2).collect(),
        };
        ops.into_iter().try_for_each(|op| self.apply(op, &[]).map(drop))
    }

    pub(super) fn subgroup(&mut self, it: &Instruction) -> Result<Value> {
        let lacking = || inexpressible(&format!("such `Op{:?}`", it.op));
        let mut args = self.values(&it.ids[1..])?;
        let is_constant = args.get(1).is_some_and(|lane| matches!(lane, Value::Const(_)));
        let op = match it.op {
            Spirv::GroupNonUniformElect => Op::SubgroupElect,
            Spirv::GroupNonUniformAll => Op::SubgroupAll,
            Spirv::GroupNonUniformAny => Op::SubgroupAny,
            Spirv::GroupNonUniformBallot => Op::SubgroupBallot,
            Spirv::GroupNonUniformBroadcastFirst => Op::SubgroupBroadcastFirst,
            Spirv::GroupNonUniformBroadcast if is_constant => Op::SubgroupBroadcast,
            Spirv::GroupNonUniformBroadcast | Spirv::GroupNonUniformShuffle => Op::SubgroupShuffle,
            Spirv::GroupNonUniformShuffleXor => Op::SubgroupShuffleXor,
            Spirv::GroupNonUniformShuffleUp => Op::SubgroupShuffleUp,
            Spirv::GroupNonUniformShuffleDown => Op::SubgroupShuffleDown,
            Spirv::GroupNonUniformQuadBroadcast if is_constant => Op::QuadBroadcast,
            Spirv::GroupNonUniformQuadSwap => {
                args.truncate(1);
                let directions = [Op::QuadSwapX, Op::QuadSwapY, Op::QuadSwapDiagonal];
                *directions.get(self.number(it.word(2))? as usize).ok_or_else(lacking)?
            }
            _ => {
                let (op, sign) = reduction(it.op, GroupOperation::from_u32(it.word(1))).ok_or_else(lacking)?;
                return self.ty(it.ty).and_then(|ty| self.signed(op, sign, ty, &args));
            }
        };
        self.apply(op, &args)
    }
}

fn reduction(op: Spirv, kind: Option<GroupOperation>) -> Option<(Op, Option<Scalar>)> {
    use GroupOperation::{ExclusiveScan, InclusiveScan, Reduce};
    use Spirv::*;
    Some(match (op, kind?) {
        (GroupNonUniformIAdd | GroupNonUniformFAdd, Reduce) => (Op::SubgroupAdd, None),
        (GroupNonUniformIAdd | GroupNonUniformFAdd, InclusiveScan) => (Op::SubgroupInclusiveAdd, None),
        (GroupNonUniformIAdd | GroupNonUniformFAdd, ExclusiveScan) => (Op::SubgroupExclusiveAdd, None),
        (GroupNonUniformIMul | GroupNonUniformFMul, Reduce) => (Op::SubgroupMul, None),
        (GroupNonUniformIMul | GroupNonUniformFMul, InclusiveScan) => (Op::SubgroupInclusiveMul, None),
        (GroupNonUniformIMul | GroupNonUniformFMul, ExclusiveScan) => (Op::SubgroupExclusiveMul, None),
        (GroupNonUniformFMin, Reduce) => (Op::SubgroupMin, None),
        (GroupNonUniformSMin, Reduce) => (Op::SubgroupMin, Some(Scalar::I32)),
        (GroupNonUniformUMin, Reduce) => (Op::SubgroupMin, Some(Scalar::U32)),
        (GroupNonUniformFMax, Reduce) => (Op::SubgroupMax, None),
        (GroupNonUniformSMax, Reduce) => (Op::SubgroupMax, Some(Scalar::I32)),
        (GroupNonUniformUMax, Reduce) => (Op::SubgroupMax, Some(Scalar::U32)),
        (GroupNonUniformBitwiseAnd | GroupNonUniformLogicalAnd, Reduce) => (Op::SubgroupAnd, Some(Scalar::U32)),
        (GroupNonUniformBitwiseOr | GroupNonUniformLogicalOr, Reduce) => (Op::SubgroupOr, Some(Scalar::U32)),
        (GroupNonUniformBitwiseXor | GroupNonUniformLogicalXor, Reduce) => (Op::SubgroupXor, Some(Scalar::U32)),
        _ => return None,
    })
}

//! Ops that involve other invocations: barriers, fences, and subgroup and quad operations.

use naga::{
    Barrier, BinaryOperator, CollectiveOperation, Direction, Expression, GatherMode, Statement, SubgroupOperation,
};

use super::function::FunctionExporter;
use super::{Expr, Result};
use crate::ir::{Inst, Item, Scalar, Type};
use crate::ops::Op;
use crate::options::Format;

impl FunctionExporter<'_> {
    pub(super) fn barrier(&mut self, inst: &Inst) -> Result<Option<Expr>> {
        let statement = match inst.op {
            Op::WorkgroupBarrier => Statement::ControlBarrier(Barrier::WORK_GROUP),
            Op::StorageBarrier => Statement::ControlBarrier(Barrier::STORAGE),
            Op::TextureBarrier => Statement::ControlBarrier(Barrier::TEXTURE),
            // naga's own statement for it cannot convert from the type that the memory holds.
            Op::WorkgroupUniformLoad => {
                let pointer = self.pointer(inst.args[0])?;
                self.push(Statement::ControlBarrier(Barrier::WORK_GROUP));
                let value = self.load(pointer, self.type_of(inst.args[0]).pointee().unwrap_or_default());
                self.push(Statement::ControlBarrier(Barrier::WORK_GROUP));
                return Ok(Some(value));
            }
            op => return Err(self.unknown_op(op)),
        };
        self.push(statement);
        Ok(None)
    }

    /// MSL has none left by now: naga would write each as a barrier, which waits.
    pub(super) fn fence(&mut self, op: Op) {
        if self.module.outside_compute.contains(&Item::Function(self.id)) {
            let format = self.module.format.name();
            let message = format!("{format} output has fences only in compute shaders: this one is dropped");
            return self.module.warn_of_loss(self.span, message);
        }
        // In SPIR-V only `STORAGE` makes a fence reach other workgroups. In HLSL it covers textures too.
        let textures = match self.module.format {
            Format::Hlsl => Barrier::STORAGE,
            _ => Barrier::STORAGE | Barrier::TEXTURE,
        };
        let memory = match op {
            Op::WorkgroupFence => Barrier::WORK_GROUP,
            Op::StorageFence => Barrier::STORAGE,
            Op::TextureFence => textures,
            _ => textures | Barrier::WORK_GROUP,
        };
        self.push(Statement::MemoryBarrier(memory));
    }

    pub(super) fn subgroup_operation(&mut self, inst: &Inst) -> Result<Expr> {
        if inst.op == Op::SubgroupElect {
            return Ok(self.elect());
        }
        let argument = self.expression(inst.args[0])?;
        if inst.op == Op::SubgroupBallot {
            let result = self.result(Expression::SubgroupBallotResult);
            self.push(Statement::SubgroupBallot { result, predicate: Some(argument) });
            return Ok(result);
        }
        if let Some(reduction) = reduction(inst.op) {
            return Ok(self.reduce(reduction, argument, inst.ty));
        }
        let mode = match inst.op {
            Op::SubgroupBroadcastFirst => GatherMode::BroadcastFirst,
            Op::SubgroupBroadcast => GatherMode::Broadcast(self.invocation(inst)?),
            Op::SubgroupShuffle => GatherMode::Shuffle(self.invocation(inst)?),
            Op::SubgroupShuffleUp => GatherMode::ShuffleUp(self.invocation(inst)?),
            Op::SubgroupShuffleDown => GatherMode::ShuffleDown(self.invocation(inst)?),
            Op::SubgroupShuffleXor => GatherMode::ShuffleXor(self.invocation(inst)?),
            Op::QuadBroadcast => GatherMode::QuadBroadcast(self.invocation(inst)?),
            Op::QuadSwapX => GatherMode::QuadSwap(Direction::X),
            Op::QuadSwapY => GatherMode::QuadSwap(Direction::Y),
            Op::QuadSwapDiagonal => GatherMode::QuadSwap(Direction::Diagonal),
            op => return Err(self.unknown_op(op)),
        };
        let ty = self.module.ty(inst.ty);
        let result = self.result(Expression::SubgroupOperationResult { ty });
        self.push(Statement::SubgroupGather { mode, argument, result });
        Ok(result)
    }

    /// The operand that picks another invocation, which naga wants unsigned.
    fn invocation(&mut self, inst: &Inst) -> Result<Expr> {
        let index = inst.args[1];
        if let Some(content) = self.as_constant(index) {
            return Ok(self.filled(Type::U32, self.module.ir.constants[content].lanes[0]));
        }
        let expression = self.expression(index)?;
        Ok(self.convert(expression, self.type_of(index).scalar().unwrap_or(Scalar::U32), Scalar::U32))
    }

    fn reduce(&mut self, reduction: (SubgroupOperation, CollectiveOperation), argument: Expr, ty: Type) -> Expr {
        let (op, collective_op) = reduction;
        let ty = self.module.ty(ty);
        let result = self.result(Expression::SubgroupOperationResult { ty });
        self.push(Statement::SubgroupCollectiveOperation { op, collective_op, argument, result });
        result
    }

    /// naga has no such op. The elected invocation is the one with no active one below it.
    fn elect(&mut self) -> Expr {
        let one = self.filled(Type::U32, 1);
        let below = self.reduce((SubgroupOperation::Add, CollectiveOperation::ExclusiveScan), one, Type::U32);
        let zero = self.filled(Type::U32, 0);
        self.add(Expression::Binary { op: BinaryOperator::Equal, left: below, right: zero })
    }
}

fn reduction(op: Op) -> Option<(SubgroupOperation, CollectiveOperation)> {
    let combiner = match op {
        Op::SubgroupAll => SubgroupOperation::All,
        Op::SubgroupAny => SubgroupOperation::Any,
        Op::SubgroupAdd | Op::SubgroupInclusiveAdd | Op::SubgroupExclusiveAdd => SubgroupOperation::Add,
        Op::SubgroupMul | Op::SubgroupInclusiveMul | Op::SubgroupExclusiveMul => SubgroupOperation::Mul,
        Op::SubgroupMin => SubgroupOperation::Min,
        Op::SubgroupMax => SubgroupOperation::Max,
        Op::SubgroupAnd => SubgroupOperation::And,
        Op::SubgroupOr => SubgroupOperation::Or,
        Op::SubgroupXor => SubgroupOperation::Xor,
        _ => return None,
    };
    let extent = match op {
        Op::SubgroupInclusiveAdd | Op::SubgroupInclusiveMul => CollectiveOperation::InclusiveScan,
        Op::SubgroupExclusiveAdd | Op::SubgroupExclusiveMul => CollectiveOperation::ExclusiveScan,
        _ => CollectiveOperation::Reduce,
    };
    Some((combiner, extent))
}

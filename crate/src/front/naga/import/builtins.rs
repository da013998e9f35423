//! Built-in functions.

use std::sync::LazyLock;

use naga::common::wgsl::TryToWgsl;
use naga::{
    AtomicFunction, Barrier, CollectiveOperation, DerivativeAxis, DerivativeControl, Direction, Expression, GatherMode,
    Handle, ImageQuery, MathFunction, PredeclaredType, RelationalFunction, SampleLevel, Statement, SubgroupOperation,
};
use rustc_hash::FxHashMap;

use super::Result;
use super::body::Importer;
use super::expression::Values;
use crate::diagnostic::Diagnostic;
use crate::ir::{Build, Scalar, TextureKind, Type, Value};
use crate::ops::{Op, Spelling};

/// The op that WGSL calls by a name.
fn called(name: &str) -> Option<Op> {
    static CALLS: LazyLock<FxHashMap<&str, Op>> = LazyLock::new(|| {
        let call = |&op: &Op| if let Spelling::Call(name, _) = op.def().wgsl { Some((name, op)) } else { None };
        Op::PLAIN.iter().filter_map(call).collect()
    });
    CALLS.get(name).copied()
}

impl Importer<'_, '_> {
    fn unsupported(&self) -> Diagnostic {
        self.error("this operation is not part of WebGPU")
    }

    pub(super) fn builtin_expression(&mut self, handle: Handle<Expression>) -> Result<Value> {
        match self.expressions[handle] {
            Expression::Math { fun: fun @ (MathFunction::Modf | MathFunction::Frexp), .. } => {
                self.whole_pair(handle, fun)
            }
            Expression::Math { fun, arg, arg1, arg2, arg3 } => {
                let args = self.values_of([Some(arg), arg1, arg2, arg3].into_iter().flatten())?;
                match fun {
                    MathFunction::Inverse => self.polyfill("inverse", &args),
                    MathFunction::Outer => self.polyfill("outerProduct", &args),
                    _ => self.op(fun.try_to_wgsl().and_then(called).ok_or_else(|| self.unsupported())?, &args),
                }
            }
            Expression::Relational { fun, argument } => {
                let args = [self.value(argument)?];
                match fun {
                    RelationalFunction::All => self.op(Op::All, &args),
                    RelationalFunction::Any => self.op(Op::Any, &args),
                    RelationalFunction::IsNan => self.polyfill("isnan", &args),
                    RelationalFunction::IsInf => self.polyfill("isinf", &args),
                }
            }
            Expression::Derivative { axis, ctrl, expr } => {
                let [plain, coarse, fine] = match axis {
                    DerivativeAxis::X => [Op::Dpdx, Op::DpdxCoarse, Op::DpdxFine],
                    DerivativeAxis::Y => [Op::Dpdy, Op::DpdyCoarse, Op::DpdyFine],
                    DerivativeAxis::Width => [Op::Fwidth, Op::FwidthCoarse, Op::FwidthFine],
                };
                let op = match ctrl {
                    DerivativeControl::None => plain,
                    DerivativeControl::Coarse => coarse,
                    DerivativeControl::Fine => fine,
                };
                self.apply(op, [expr])
            }
            Expression::ImageSample { .. } => self.sample(handle),
            Expression::ImageLoad { image, coordinate, array_index, sample, level } => self.apply(
                Op::TextureLoad,
                [Some(image), Some(coordinate), array_index, sample, level].into_iter().flatten(),
            ),
            Expression::ImageQuery { image, query } => match query {
                ImageQuery::Size { level } => {
                    self.apply(Op::TextureDimensions, [Some(image), level].into_iter().flatten())
                }
                ImageQuery::NumLevels => self.apply(Op::TextureNumLevels, [image]),
                ImageQuery::NumLayers => self.apply(Op::TextureNumLayers, [image]),
                ImageQuery::NumSamples => self.apply(Op::TextureNumSamples, [image]),
            },
            _ => Err(self.unsupported()),
        }
    }

    fn sample(&mut self, handle: Handle<Expression>) -> Result<Value> {
        let Expression::ImageSample {
            image,
            sampler,
            gather,
            coordinate,
            array_index,
            offset,
            level,
            depth_ref,
            clamp_to_edge,
        } = self.expressions[handle]
        else {
            return Err(self.unsupported());
        };
        let (op, details) = match (level, depth_ref.is_some()) {
            _ if clamp_to_edge => (Op::TextureSampleBaseClampToEdge, [None; 2]),
            (_, true) if gather.is_some() => (Op::TextureGatherCompare, [depth_ref, None]),
            (_, false) if gather.is_some() => (Op::TextureGather, [None; 2]),
            (SampleLevel::Auto, true) => (Op::TextureSampleCompare, [depth_ref, None]),
            (_, true) => (Op::TextureSampleCompareLevel, [depth_ref, None]),
            (SampleLevel::Auto | SampleLevel::Zero, _) => (Op::TextureSample, [None; 2]),
            (SampleLevel::Exact(level), _) => (Op::TextureSampleLevel, [Some(level), None]),
            (SampleLevel::Bias(bias), _) => (Op::TextureSampleBias, [Some(bias), None]),
            (SampleLevel::Gradient { x, y }, _) => (Op::TextureSampleGrad, [Some(x), Some(y)]),
        };
        let operands = [Some(image), Some(sampler), Some(coordinate), array_index, details[0], details[1]];
        let mut args = self.values_of(operands.into_iter().flatten())?;
        args.extend(offset.map(|offset| self.constant_operand(offset)).transpose()?);
        let is_depth =
            matches!(self.builder.type_of(args[0]), Type::Texture(texture) if texture.kind == TextureKind::Depth);
        if let Some(component) = gather.filter(|_| !is_depth) {
            args.insert(0, self.builder.module.index(component as usize));
        }
        self.op(op, &args)
    }

    /// The value of `vec2(STEP, 0)` is an instruction, so as to keep the name. Some operands cannot be one.
    fn constant_operand(&mut self, handle: Handle<Expression>) -> Result<Value> {
        let (values, keeps_names) = (std::mem::take(&mut self.values), std::mem::replace(&mut self.keeps_names, false));
        let value = self.value(handle);
        (self.values, self.keeps_names) = (values, keeps_names);
        value
    }

    /// Whether an expression gives one of WGSL's predeclared structs of two members.
    pub(super) fn is_pair(&self, handle: Handle<Expression>) -> bool {
        matches!(
            self.expressions[handle],
            Expression::Math { fun: MathFunction::Modf | MathFunction::Frexp, .. }
                | Expression::AtomicResult { comparison: true, .. }
        )
    }

    pub(super) fn part_of_pair(&mut self, pair: Handle<Expression>, index: u32) -> Result<Value> {
        if let Expression::Math { fun, arg, .. } = self.expressions[pair] {
            let value = self.value(arg)?;
            return self.split_float(value, fun, index);
        }
        let exchange = self.values.get(&pair).copied().ok_or_else(|| self.unsupported())?;
        let args = [self.carried(exchange)?, self.builder.module.index(index as usize)];
        let part = self.op(Op::Extract, &args)?;
        if index == 0 { Ok(part) } else { self.convert(part, Scalar::Bool) }
    }

    /// The first or second result of `modf` or `frexp`.
    pub(super) fn split_float(&mut self, value: Value, function: MathFunction, index: u32) -> Result<Value> {
        match (function, index) {
            (MathFunction::Frexp, 0) => self.op(Op::FrexpFract, &[value]),
            (MathFunction::Frexp, _) => self.op(Op::FrexpExp, &[value]),
            (_, 0) => self.op(Op::Trunc, &[value]).and_then(|whole| self.op(Op::Sub, &[value, whole])),
            (_, _) => self.op(Op::Trunc, &[value]),
        }
    }

    fn whole_pair(&mut self, pair: Handle<Expression>, function: MathFunction) -> Result<Value> {
        let parts = [self.part_of_pair(pair, 0)?, self.part_of_pair(pair, 1)?];
        let candidates = self.items.naga.special_types.predeclared_types.iter();
        let mut candidates = candidates.filter(|(kind, _)| {
            matches!(
                (kind, function),
                (PredeclaredType::ModfResult { .. }, MathFunction::Modf)
                    | (PredeclaredType::FrexpResult { .. }, MathFunction::Frexp)
            )
        });
        let fraction = Some(self.builder.type_of(parts[0]));
        let ty = candidates
            .find_map(|(_, &ty)| self.ty(ty).ok().filter(|&ty| self.builder.module.types.part(ty, 0) == fraction));
        self.typed_op(Op::Construct, ty.ok_or_else(|| self.unsupported())?, &parts)
    }

    pub(super) fn builtin_statement(&mut self, statement: &Statement) -> Result<()> {
        let (op, operands, result) = match *statement {
            Statement::ImageStore { image, coordinate, array_index, value } => {
                (Some(Op::TextureStore), [Some(image), Some(coordinate), array_index, Some(value)], None)
            }
            Statement::Atomic { pointer, fun, value, result } => {
                let expected = if let AtomicFunction::Exchange { compare } = fun { compare } else { None };
                (Some(atomic(fun)), [Some(pointer), expected, Some(value), None], result)
            }
            Statement::WorkGroupUniformLoad { pointer, result } => {
                (Some(Op::WorkgroupUniformLoad), [Some(pointer), None, None, None], Some(result))
            }
            Statement::SubgroupBallot { result, predicate } => {
                (Some(Op::SubgroupBallot), [predicate, None, None, None], Some(result))
            }
            Statement::SubgroupGather { mode, argument, result } => {
                let (op, lane) = gather(mode);
                (Some(op), [Some(argument), lane, None, None], Some(result))
            }
            Statement::SubgroupCollectiveOperation { op, collective_op, argument, result } => {
                (collective(op, collective_op), [Some(argument), None, None, None], Some(result))
            }
            _ => (None, [None; 4], None),
        };
        let mut op = op.ok_or_else(|| self.unsupported())?;
        let mut args: Values = self.values_of(operands.into_iter().flatten())?;
        match op {
            Op::SubgroupBallot if args.is_empty() => args.push(self.builder.module.boolean(true)),
            Op::SubgroupBroadcast if args[1].inst().is_some() => op = Op::SubgroupShuffle,
            _ => {}
        }
        let value = self.op(op, &args)?;
        result.into_iter().for_each(|result| self.define(result, value));
        Ok(())
    }

    /// A control barrier waits for the workgroup. A memory barrier does not, and so is a fence.
    pub(super) fn barrier(&mut self, statement: &Statement) -> Result<()> {
        let memory = match *statement {
            Statement::MemoryBarrier(memory) => return self.fence(memory),
            Statement::ControlBarrier(memory) if !memory.is_empty() => memory,
            _ => Barrier::WORK_GROUP,
        };
        if memory == Barrier::SUB_GROUP {
            return Err(self.error("WebGPU has no subgroup barriers"));
        }
        let kinds = [
            (Barrier::STORAGE, Op::StorageBarrier),
            (Barrier::TEXTURE, Op::TextureBarrier),
            (Barrier::WORK_GROUP, Op::WorkgroupBarrier),
        ];
        kinds.into_iter().filter(|(kind, _)| memory.contains(*kind)).try_for_each(|(_, op)| self.op(op, &[]).map(drop))
    }

    fn fence(&mut self, memory: Barrier) -> Result<()> {
        let kinds = [
            (Barrier::STORAGE, Op::StorageFence),
            (Barrier::TEXTURE, Op::TextureFence),
            (Barrier::WORK_GROUP, Op::WorkgroupFence),
        ];
        if kinds.iter().all(|(kind, _)| memory.contains(*kind)) {
            return self.op(Op::Fence, &[]).map(drop);
        }
        kinds.into_iter().filter(|(kind, _)| memory.contains(*kind)).try_for_each(|(_, op)| self.op(op, &[]).map(drop))
    }
}

fn atomic(function: AtomicFunction) -> Op {
    match function {
        AtomicFunction::Add => Op::AtomicAdd,
        AtomicFunction::Subtract => Op::AtomicSub,
        AtomicFunction::And => Op::AtomicAnd,
        AtomicFunction::ExclusiveOr => Op::AtomicXor,
        AtomicFunction::InclusiveOr => Op::AtomicOr,
        AtomicFunction::Min => Op::AtomicMin,
        AtomicFunction::Max => Op::AtomicMax,
        AtomicFunction::Exchange { compare: None } => Op::AtomicExchange,
        AtomicFunction::Exchange { compare: Some(_) } => Op::AtomicCompareExchange,
    }
}

fn gather(mode: GatherMode) -> (Op, Option<Handle<Expression>>) {
    match mode {
        GatherMode::BroadcastFirst => (Op::SubgroupBroadcastFirst, None),
        GatherMode::Broadcast(lane) => (Op::SubgroupBroadcast, Some(lane)),
        GatherMode::Shuffle(lane) => (Op::SubgroupShuffle, Some(lane)),
        GatherMode::ShuffleDown(lane) => (Op::SubgroupShuffleDown, Some(lane)),
        GatherMode::ShuffleUp(lane) => (Op::SubgroupShuffleUp, Some(lane)),
        GatherMode::ShuffleXor(lane) => (Op::SubgroupShuffleXor, Some(lane)),
        GatherMode::QuadBroadcast(lane) => (Op::QuadBroadcast, Some(lane)),
        GatherMode::QuadSwap(Direction::X) => (Op::QuadSwapX, None),
        GatherMode::QuadSwap(Direction::Y) => (Op::QuadSwapY, None),
        GatherMode::QuadSwap(Direction::Diagonal) => (Op::QuadSwapDiagonal, None),
    }
}

fn collective(operation: SubgroupOperation, scope: CollectiveOperation) -> Option<Op> {
    let scan = match scope {
        CollectiveOperation::Reduce => "",
        CollectiveOperation::InclusiveScan => "Inclusive",
        CollectiveOperation::ExclusiveScan => "Exclusive",
    };
    called(&format!("subgroup{scan}{operation:?}"))
}

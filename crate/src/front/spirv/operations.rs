//! The instructions of a block: which family each belongs to, and those on floats, bools and composites.

use spirv::{Decoration, Op as Spirv};

use super::binary::Instruction;
use super::{Context, Result, Values, collective, damaged, images, inexpressible, usage};
use crate::ir::{Build, Id, Type, Value};
use crate::ops::{Op, Swizzle};

impl Context<'_> {
    #[inline(never)]
    pub(super) fn instruction(&mut self, it: &Instruction) -> Result<()> {
        self.span = it.span;
        let first_new = self.function().id_bound();
        let value = match it.op {
            Spirv::ControlBarrier | Spirv::MemoryBarrier => return self.barrier(it),
            Spirv::Store | Spirv::CopyMemory => return self.write(it),
            Spirv::Phi => self.phi(it).map(|variable| self.load(variable))?,
            Spirv::Variable => self.local_variable(it)?,
            Spirv::ImageTexelPointer => return Err(inexpressible("atomic operations on images")),
            Spirv::FunctionCall => self.call(it)?,
            _ if self.index.is_handle(it.ty) => self.handle_operation(it)?,
            Spirv::Load | Spirv::AccessChain | Spirv::InBoundsAccessChain | Spirv::ArrayLength => self.read(it)?,
            Spirv::ExtInst => self.extended(it)?,
            op if usage::is_atomic(op) => self.atomic(it)?,
            op if images::is_image_operation(op) => self.image(it)?,
            op if collective::is_subgroup_operation(op) => self.subgroup(it)?,
            _ => self.operation(it)?,
        };
        if let Some(id) = value.inst().filter(|id| id.index() >= first_new) {
            self.body.function[id].name = self.index.name((it.id, None)).map(|name| self.module.symbol(&name));
            self.body.function[id].qualifiers.precise = self.index.has(it.id, Decoration::NoContraction);
        }
        self.body.values.insert(it.id, value);
        Ok(())
    }

    fn call(&mut self, it: &Instruction) -> Result<Value> {
        let callee = self.functions.get(&it.word(0)).copied().ok_or_else(|| damaged("a call names no function"))?;
        let mut args = Values::new();
        for &id in it.rest(1) {
            args.push(self.value(id)?);
            args.extend(self.sampler(id)?);
        }
        self.apply(Op::Call(callee), &args)
    }

    /// An instruction that only computes, as those of specialisation constants do.
    pub(super) fn operation(&mut self, it: &Instruction) -> Result<Value> {
        let args = self.values(&it.ids)?;
        if let Some(op) = plain(it.op) {
            return self.apply(op, &args);
        }
        if it.ty == 0 {
            return Err(inexpressible(&format!("`Op{:?}`", it.op)));
        }
        let ty = self.ty(it.ty)?;
        match (it.op, &args[..]) {
            (Spirv::Undef, _) => self.zero_of(it.ty),
            (Spirv::CopyObject, &[value]) => Ok(value),
            (Spirv::CopyLogical, &[value]) => self.copy_as(value, ty),
            (Spirv::Bitcast, &[value]) if self.type_of(value) == ty => Ok(value),
            (Spirv::Bitcast, _) => self.make(Op::Bitcast, ty, &args),
            (Spirv::FConvert, &[value]) => self.convert_to(value, ty),
            (Spirv::FMod, _) => self.polyfill("mod", &args),
            (Spirv::IsNan, _) => self.polyfill("isnan", &args),
            (Spirv::IsInf, _) => self.polyfill("isinf", &args),
            (Spirv::OuterProduct, _) => self.polyfill("outerProduct", &args),
            (Spirv::Select, &[condition, accept, reject]) => self.select(condition, [accept, reject], ty),
            (Spirv::CompositeConstruct, &[first, ..]) if is_splat(ty, &args) => self.make(Op::Splat, ty, &[first]),
            (Spirv::CompositeConstruct | Spirv::ConstantComposite | Spirv::SpecConstantComposite, _) => {
                self.make(Op::Construct, ty, &args)
            }
            (Spirv::CompositeExtract, &[whole]) => {
                it.rest(1).iter().try_fold(whole, |whole, &position| self.part(Op::Extract, whole, position as usize))
            }
            (Spirv::CompositeInsert, &[part, whole]) => self.insert(whole, it.rest(2), part),
            (Spirv::VectorInsertDynamic, &[whole, part, position]) => self.replace_at(whole, position, part),
            (Spirv::VectorShuffle, &[first, second]) => self.shuffle([first, second], it.rest(2), ty),
            (op, _) if let Some(opposite) = unordered(op) => {
                self.apply(opposite, &args).and_then(|ordered| self.apply(Op::Not, &[ordered]))
            }
            (Spirv::FOrdNotEqual | Spirv::FUnordEqual, _) => {
                let sides = [self.apply(Op::Lt, &args)?, self.apply(Op::Gt, &args)?];
                let differ = self.apply(Op::Or, &sides)?;
                if it.op == Spirv::FOrdNotEqual { Ok(differ) } else { self.apply(Op::Not, &[differ]) }
            }
            _ => self.integer_operation(it.op, ty, &args),
        }
    }

    /// The IR selects only scalars and vectors.
    fn select(&mut self, condition: Value, choices: [Value; 2], ty: Type) -> Result<Value> {
        if ty.width().is_some() {
            return self.apply(Op::Select, &[condition, choices[0], choices[1]]);
        }
        self.check_value(ty)?;
        let owner = self.emit(Op::If, Type::Void, &[condition]);
        for choice in choices {
            self.region(owner, |this| this.apply(Op::Yield, &[choice]).map(drop))?;
        }
        Ok(self.body.function.add_result(owner, ty, self.span).into())
    }

    /// The same value in a type that differs only in layout.
    fn copy_as(&mut self, value: Value, ty: Type) -> Result<Value> {
        if self.type_of(value) == ty {
            return Ok(value);
        }
        self.check_value(ty)?;
        let mut parts = Vec::new();
        for position in 0..self.module.types.part_count(ty).unwrap_or(0) {
            let part = self.part(Op::Extract, value, position)?;
            parts.push(self.copy_as(part, self.module.types.part(ty, position).unwrap_or_default())?);
        }
        self.make(Op::Construct, ty, &parts)
    }

    fn insert(&mut self, whole: Value, path: &[u32], part: Value) -> Result<Value> {
        let Some((&first, rest)) = path.split_first() else { return Ok(part) };
        let (ty, position) = (self.type_of(whole), first as usize);
        let inner = if rest.is_empty() { whole } else { self.part(Op::Extract, whole, position)? };
        let part = self.insert(inner, rest, part)?;
        if let Type::Array(_) = ty {
            let position = self.module.index(position);
            return self.replace_at(whole, position, part);
        }
        let positions = 0..self.module.types.part_count(ty).unwrap_or(0);
        let parts = positions.map(|at| if at == position { Ok(part) } else { self.part(Op::Extract, whole, at) });
        let parts: Values = parts.collect::<Result<_>>()?;
        self.make(Op::Construct, ty, &parts)
    }

    fn replace_at(&mut self, whole: Value, position: Value, part: Value) -> Result<Value> {
        let copy = self.make(Op::Var, Type::pointer(crate::ir::Space::Function, self.type_of(whole)), &[whole])?;
        let place = self.apply(Op::Access, &[copy, position])?;
        self.apply(Op::Store, &[place, part])?;
        self.apply(Op::Load, &[copy])
    }

    fn shuffle(&mut self, vectors: [Value; 2], picks: &[u32], ty: Type) -> Result<Value> {
        let width = u32::from(self.type_of(vectors[0]).width().unwrap_or(0));
        let source = |&pick: &u32| match pick {
            // Any lane will do.
            u32::MAX => (vectors[0], 0),
            _ if pick < width => (vectors[0], pick as u8),
            _ => (vectors[1], (pick - width).min(4) as u8),
        };
        let picks: Vec<(Value, u8)> = picks.iter().take(4).map(source).collect();
        let mut parts = Values::new();
        for run in picks.chunk_by(|a, b| a.0 == b.0) {
            parts.push(self.lanes(run[0].0, run.iter().map(|pick| pick.1))?);
        }
        if let [only] = parts[..] { Ok(only) } else { self.make(Op::Construct, ty, &parts) }
    }

    /// At most four lanes of a vector.
    pub(super) fn lanes(&mut self, value: Value, lanes: impl Iterator<Item = u8>) -> Result<Value> {
        match lanes.collect::<Vec<u8>>()[..] {
            ref all if self.type_of(value).width().is_some_and(|width| all.iter().copied().eq(0..width)) => Ok(value),
            [lane] => self.part(Op::Extract, value, lane.into()),
            ref some => self.apply(Op::Swizzle(Swizzle::new(some)), &[value]),
        }
    }
}

fn is_splat(ty: Type, parts: &[Value]) -> bool {
    matches!(ty, Type::Vector(_, width) if parts.len() == usize::from(width))
        && parts.iter().all(|&part| part == parts[0])
}

/// The op whose result an unordered comparison negates.
fn unordered(op: Spirv) -> Option<Op> {
    Some(match op {
        Spirv::FUnordLessThan => Op::Ge,
        Spirv::FUnordLessThanEqual => Op::Gt,
        Spirv::FUnordGreaterThan => Op::Le,
        Spirv::FUnordGreaterThanEqual => Op::Lt,
        _ => return None,
    })
}

/// The op that has the same operands and meaning.
fn plain(op: Spirv) -> Option<Op> {
    Some(match op {
        Spirv::FNegate => Op::Neg,
        Spirv::FAdd => Op::Add,
        Spirv::FSub => Op::Sub,
        Spirv::FMul | Spirv::VectorTimesScalar | Spirv::MatrixTimesScalar => Op::Mul,
        Spirv::FDiv => Op::Div,
        Spirv::FRem => Op::Rem,
        Spirv::VectorTimesMatrix | Spirv::MatrixTimesVector | Spirv::MatrixTimesMatrix => Op::MatMul,
        Spirv::Dot => Op::Dot,
        Spirv::Transpose => Op::Transpose,
        Spirv::QuantizeToF16 => Op::QuantizeToF16,
        Spirv::VectorExtractDynamic => Op::Extract,
        Spirv::FOrdEqual | Spirv::LogicalEqual => Op::Eq,
        Spirv::FUnordNotEqual | Spirv::LogicalNotEqual => Op::Ne,
        Spirv::FOrdLessThan => Op::Lt,
        Spirv::FOrdLessThanEqual => Op::Le,
        Spirv::FOrdGreaterThan => Op::Gt,
        Spirv::FOrdGreaterThanEqual => Op::Ge,
        Spirv::LogicalAnd => Op::And,
        Spirv::LogicalOr => Op::Or,
        Spirv::LogicalNot => Op::Not,
        Spirv::All => Op::All,
        Spirv::Any => Op::Any,
        Spirv::DPdx => Op::Dpdx,
        Spirv::DPdxCoarse => Op::DpdxCoarse,
        Spirv::DPdxFine => Op::DpdxFine,
        Spirv::DPdy => Op::Dpdy,
        Spirv::DPdyCoarse => Op::DpdyCoarse,
        Spirv::DPdyFine => Op::DpdyFine,
        Spirv::Fwidth => Op::Fwidth,
        Spirv::FwidthCoarse => Op::FwidthCoarse,
        Spirv::FwidthFine => Op::FwidthFine,
        Spirv::DemoteToHelperInvocation => Op::Discard,
        _ => return None,
    })
}

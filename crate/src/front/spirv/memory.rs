//! Variables, pointers, handles and atomics.

use spirv::Op as Spirv;

use super::binary::{Id, Instruction};
use super::{Context, Result, Values, damaged, inexpressible};
use crate::ir::{Build, Scalar, Type, Value};
use crate::ops::Op;

impl Context<'_> {
    pub(super) fn local_variable(&mut self, it: &Instruction) -> Result<Value> {
        if self.index.is_handle(it.ty) {
            return Err(inexpressible(
                "variables that hold a texture or a sampler; `spirv-opt --legalize-hlsl` removes them",
            ));
        }
        if !self.body.open.is_empty() {
            return Err(damaged("a variable is not in its function's first block"));
        }
        let (ty, init) = (self.ty(it.ty)?, self.values(it.rest(1))?);
        self.make(Op::Var, ty, &init)
    }

    pub(super) fn read(&mut self, it: &Instruction) -> Result<Value> {
        match it.op {
            Spirv::Load => {
                let (pointer, ty) = (self.value(it.word(0))?, self.ty(it.ty)?);
                self.load_as(pointer, ty)
            }
            Spirv::ArrayLength => {
                let array =
                    self.value(it.word(0)).and_then(|block| self.part(Op::Access, block, it.word(1) as usize))?;
                self.apply(Op::ArrayLength, &[array])
            }
            _ => match self.builtin_block(it.word(0)).zip(self.index.constant(it.word(1))) {
                Some((block, member)) => {
                    let variable = self.builtin_member(it.word(0), block, member)?;
                    self.chain(Op::Access, variable.into(), it.rest(2))
                }
                None => self.value(it.word(0)).and_then(|base| self.chain(Op::Access, base, it.rest(1))),
            },
        }
    }

    fn chain(&mut self, op: Op, base: Value, steps: &[Id]) -> Result<Value> {
        steps.iter().try_fold(base, |whole, &step| self.value(step).and_then(|step| self.apply(op, &[whole, step])))
    }

    pub(super) fn write(&mut self, it: &Instruction) -> Result<()> {
        let (pointer, mut value) = (self.value(it.word(0))?, self.value(it.word(1))?);
        if it.op == Spirv::CopyMemory {
            let ty = self.ty(self.index.pointee(self.index.type_of(it.word(1))))?;
            value = self.load_as(value, ty)?;
        }
        self.store_into(pointer, value)
    }

    /// What holds an atomic is read part by part.
    fn load_as(&mut self, pointer: Value, ty: Type) -> Result<Value> {
        match self.type_of(pointer).pointee() {
            Some(Type::Atomic(_)) => self.apply(Op::AtomicLoad, &[pointer]),
            Some(stored) if stored != ty => {
                self.check_value(ty)?;
                let mut parts = Values::new();
                for position in 0..self.module.types.part_count(ty).unwrap_or(0) {
                    let part = self.part(Op::Access, pointer, position)?;
                    parts.push(self.load_as(part, self.module.types.part(ty, position).unwrap_or_default())?);
                }
                self.make(Op::Construct, ty, &parts)
            }
            _ => self.apply(Op::Load, &[pointer]),
        }
    }

    fn store_into(&mut self, pointer: Value, value: Value) -> Result<()> {
        let ty = self.type_of(value);
        match (self.type_of(pointer).pointee(), self.module.types.part_count(ty)) {
            (Some(Type::Atomic(_)), _) => self.apply(Op::AtomicStore, &[pointer, value]).map(drop),
            (Some(stored), Some(count)) if stored != ty => (0..count).try_for_each(|position| {
                let (place, part) =
                    (self.part(Op::Access, pointer, position)?, self.part(Op::Extract, value, position)?);
                self.store_into(place, part)
            }),
            _ => self.apply(Op::Store, &[pointer, value]).map(drop),
        }
    }

    /// Gives the texture or sampler that an instruction stands for, and records a combined one's second half.
    pub(super) fn handle_operation(&mut self, it: &Instruction) -> Result<Value> {
        let (mut first, mut sampler) = (self.value(it.word(0))?, self.sampler(it.word(0))?);
        match it.op {
            Spirv::Load | Spirv::CopyObject => {}
            Spirv::Image => sampler = None,
            Spirv::SampledImage => sampler = Some(self.value(it.word(1))?),
            Spirv::AccessChain | Spirv::InBoundsAccessChain => {
                first = self.chain(Op::Extract, first, it.rest(1))?;
                sampler = sampler.map(|array| self.chain(Op::Extract, array, it.rest(1))).transpose()?;
            }
            op => return Err(inexpressible(&format!("`Op{op:?}` of a texture or a sampler"))),
        }
        self.samplers.extend(sampler.map(|sampler| (it.id, sampler)));
        Ok(first)
    }

    /// Scopes and orders are left out: WebGPU's atomics are relaxed, and as wide as their memory.
    pub(super) fn atomic(&mut self, it: &Instruction) -> Result<Value> {
        let pointer = self.value(it.word(0))?;
        let Some(Type::Atomic(scalar)) = self.type_of(pointer).pointee() else {
            return Err(inexpressible("atomics on floats, on a vector's components, or through a parameter"));
        };
        let (op, sign) = match it.op {
            Spirv::AtomicLoad => return self.apply(Op::AtomicLoad, &[pointer]),
            Spirv::AtomicCompareExchange | Spirv::AtomicCompareExchangeWeak => {
                let (value, expected) = (self.value(it.word(4))?, self.value(it.word(5))?);
                return self.compare_exchange([pointer, expected, value], scalar);
            }
            Spirv::AtomicStore => (Op::AtomicStore, scalar),
            Spirv::AtomicExchange => (Op::AtomicExchange, scalar),
            Spirv::AtomicIAdd | Spirv::AtomicIIncrement => (Op::AtomicAdd, scalar),
            Spirv::AtomicISub | Spirv::AtomicIDecrement => (Op::AtomicSub, scalar),
            Spirv::AtomicSMin => (Op::AtomicMin, Scalar::I32),
            Spirv::AtomicUMin => (Op::AtomicMin, Scalar::U32),
            Spirv::AtomicSMax => (Op::AtomicMax, Scalar::I32),
            Spirv::AtomicUMax => (Op::AtomicMax, Scalar::U32),
            Spirv::AtomicAnd => (Op::AtomicAnd, scalar),
            Spirv::AtomicOr => (Op::AtomicOr, scalar),
            _ => (Op::AtomicXor, scalar),
        };
        if sign != scalar {
            return Err(inexpressible("atomic minimum or maximum with another sign than its memory's"));
        }
        let value = match it.words.get(3) {
            Some(&value) => self.value(value)?,
            None => self.module.number(Type::Scalar(scalar), 1.0),
        };
        self.apply(op, &[pointer, value])
    }

    /// The IR's exchange may fail for no reason, and SPIR-V's may not, so it is tried until the outcome is certain.
    fn compare_exchange(&mut self, args: [Value; 3], scalar: Scalar) -> Result<Value> {
        let owner = self.emit(Op::Loop, Type::Void, &[]);
        let old = self.outer_variable(Type::Scalar(scalar)).into();
        self.region(owner, |this| this.apply(Op::Continue, &[]).map(drop))?;
        self.region(owner, |this| {
            let both = this.apply(Op::AtomicCompareExchange, &args)?;
            let (found, exchanged) = (this.extract(both, 0), this.extract(both, 1));
            this.store(old, found);
            let outcomes = [this.convert(exchanged, Scalar::Bool)?, this.apply(Op::Ne, &[found, args[1]])?];
            this.apply(Op::Or, &outcomes).and_then(|is_certain| this.apply(Op::BreakIf, &[is_certain])).map(drop)
        })?;
        Ok(self.load(old))
    }
}

//! Variables, pointers and atomics.

use naga::{AtomicFunction, Expression, Handle, PredeclaredType, Statement, TypeInner};

use super::function::{FunctionExporter, Operand};
use super::{Expr, Result, types};
use crate::ir::{GlobalId, Inst, InstId, Scalar, Space, Type, Value};
use crate::ops::Op;
use crate::options::Format;

#[derive(Clone, Copy)]
pub(super) enum Pointer {
    /// `stored` is the type of what it points to, in its address space's [`Form`](super::types::Form).
    To { expression: Expr, stored: Handle<naga::Type> },
    /// The value itself. Only a value can take a varying index where memory holds a struct of elements or columns,
    /// and such memory is read-only.
    Loaded(Expr),
}

impl FunctionExporter<'_> {
    pub(super) fn global(&mut self, id: GlobalId) -> Option<Operand> {
        let variable = *self.module.variables.get(&id)?;
        let mut expression = self.add(Expression::GlobalVariable(variable.handle));
        if self.module.ir.globals[id].ty.space().is_none() {
            return Some(Operand::Expression(expression));
        }
        if variable.is_wrapped {
            expression = self.add(Expression::AccessIndex { base: expression, index: 0 });
        }
        Some(Operand::Pointer(Pointer::To { expression, stored: variable.stored }))
    }

    pub(super) fn variable(&mut self, id: InstId) -> Result<Pointer> {
        let inst = &self.function[id];
        let held = inst.ty.pointee().unwrap_or_default();
        let initial = inst.args.first().copied();
        // naga initialises a variable once, with a constant. The IR does so on every trip of a loop.
        let is_reached_once = self.loop_depth == 0;
        let constant = initial.and_then(|value| self.as_constant(value));
        let constant = constant.filter(|&content| is_reached_once && self.module.is_finite(content));
        let init = constant.map(|content| self.literal(content));
        let pointer = self.local(held, self.source_name(id), init);
        let value = match initial {
            Some(value) if init.is_none() => Some(self.expression(value)?),
            None if !is_reached_once => Some(self.filled(held, 0)),
            _ => None,
        };
        if let Some(value) = value {
            self.push(Statement::Store { pointer, value });
        }
        Ok(Pointer::To { expression: pointer, stored: self.module.ty(held) })
    }

    pub(super) fn pointer(&mut self, value: Value) -> Result<Pointer> {
        match self.operand(value)? {
            Operand::Pointer(pointer) => Ok(pointer),
            _ => Err(self.refusal("this pointer")),
        }
    }

    pub(super) fn access(&mut self, id: InstId) -> Result<Pointer> {
        let inst = &self.function[id];
        let whole = self.type_of(inst.args[0]).pointee().unwrap_or_default();
        let index = inst.args[1];
        let base = self.pointer(inst.args[0])?;
        let constant = self.constant_index(whole, index);
        match base {
            Pointer::To { expression, stored } if constant.is_some() || !self.is_struct(stored) => {
                let stored = self.stored_part(stored, whole, constant.unwrap_or(0) as usize);
                Ok(Pointer::To { expression: self.index(expression, whole, index)?, stored })
            }
            _ => {
                let value = self.load(base, whole);
                Ok(Pointer::Loaded(self.index(value, whole, index)?))
            }
        }
    }

    /// A part of a composite, or a pointer to a part of what a pointer points to.
    pub(super) fn index(&mut self, base: Expr, whole: Type, index: Value) -> Result<Expr> {
        let expression = match self.constant_index(whole, index) {
            Some(index) => Expression::AccessIndex { base, index },
            None => Expression::Access { base, index: self.expression(index)? },
        };
        Ok(self.add(expression))
    }

    /// Clamped, as naga's writers clamp a varying index. Its validator refuses a constant one past the end.
    fn constant_index(&self, whole: Type, index: Value) -> Option<u32> {
        let index = self.module.ir.constants[self.as_constant(index)?].lanes[0] as u32;
        let count = self.module.ir.types.part_count(whole).unwrap_or(i32::MAX as usize);
        Some(index.min(count as u32 - 1))
    }

    fn is_struct(&self, stored: Handle<naga::Type>) -> bool {
        matches!(self.module.out.types[stored].inner, TypeInner::Struct { .. })
    }

    fn stored_part(&mut self, stored: Handle<naga::Type>, whole: Type, index: usize) -> Handle<naga::Type> {
        match &self.module.out.types[stored].inner {
            TypeInner::Array { base, .. } => *base,
            TypeInner::Struct { members, .. } => members[index].ty,
            _ => self.module.ty(self.module.ir.types.part(whole, index).unwrap_or_default()),
        }
    }

    /// A value whose stored type is not its own is put together from its parts.
    pub(super) fn load(&mut self, pointer: Pointer, ty: Type) -> Expr {
        let (base, stored) = match pointer {
            Pointer::To { expression, stored } => (expression, stored),
            Pointer::Loaded(value) => return value,
        };
        let plain = self.module.ty(ty);
        if stored == plain {
            return self.add(Expression::Load { pointer: base });
        }
        let mut components = Vec::new();
        for index in 0..self.module.ir.types.part_count(ty).unwrap_or(0) {
            let expression = self.add(Expression::AccessIndex { base, index: index as u32 });
            let part = Pointer::To { expression, stored: self.stored_part(stored, ty, index) };
            components.push(self.load(part, self.module.ir.types.part(ty, index).unwrap_or_default()));
        }
        self.add(Expression::Compose { ty: plain, components })
    }

    fn store(&mut self, pointer: Expr, stored: Handle<naga::Type>, ty: Type, value: Expr) {
        if stored == self.module.ty(ty) {
            return self.push(Statement::Store { pointer, value });
        }
        for index in 0..self.module.ir.types.part_count(ty).unwrap_or(0) {
            let place = self.add(Expression::AccessIndex { base: pointer, index: index as u32 });
            let part = self.add(Expression::AccessIndex { base: value, index: index as u32 });
            let stored = self.stored_part(stored, ty, index);
            self.store(place, stored, self.module.ir.types.part(ty, index).unwrap_or_default(), part);
        }
    }

    /// An op whose first operand is a pointer.
    pub(super) fn memory_operation(&mut self, inst: &Inst) -> Result<Option<Expr>> {
        let held = self.type_of(inst.args[0]).pointee().unwrap_or_default();
        let place = self.pointer(inst.args[0])?;
        if matches!(inst.op, Op::Load | Op::AtomicLoad) {
            return Ok(Some(self.load(place, held)));
        }
        let Pointer::To { expression: pointer, stored } = place else { return Err(self.unknown_op(inst.op)) };
        let fun = match inst.op {
            Op::Store | Op::AtomicStore => {
                let value = self.stored_value(inst)?;
                self.store(pointer, stored, held, value);
                return Ok(None);
            }
            Op::ArrayLength => return Ok(Some(self.add(Expression::ArrayLength(pointer)))),
            Op::AtomicCompareExchange => return self.compare_exchange(pointer, inst).map(Some),
            Op::AtomicAdd => AtomicFunction::Add,
            Op::AtomicSub => AtomicFunction::Subtract,
            Op::AtomicMin => AtomicFunction::Min,
            Op::AtomicMax => AtomicFunction::Max,
            Op::AtomicAnd => AtomicFunction::And,
            Op::AtomicOr => AtomicFunction::InclusiveOr,
            Op::AtomicXor => AtomicFunction::ExclusiveOr,
            Op::AtomicExchange => AtomicFunction::Exchange { compare: None },
            op => return Err(self.unknown_op(op)),
        };
        let value = self.expression(inst.args[1])?;
        let ty = self.module.ty(inst.ty);
        let result = self.result(Expression::AtomicResult { ty, comparison: false });
        self.push(Statement::Atomic { pointer, fun, value, result: Some(result) });
        Ok(Some(result))
    }

    /// naga stores to an HLSL buffer through `asuint`, which glslang folds wrongly for an integer constant.
    fn stored_value(&mut self, store: &Inst) -> Result<Expr> {
        let ty = self.type_of(store.args[1]);
        let mut value = self.expression(store.args[1])?;
        let is_to_buffer = self.type_of(store.args[0]).space() == Some(Space::StorageReadWrite);
        if let Some(scalar) = ty.scalar().filter(|scalar| scalar.is_integer())
            && self.module.format == Format::Hlsl
            && store.op == Op::Store
            && is_to_buffer
            && self.as_constant(store.args[1]).is_some()
        {
            value = self.add(Expression::As { expr: value, target: types::scalar(scalar) });
            self.name(value, "stored".to_owned());
        }
        Ok(value)
    }

    fn compare_exchange(&mut self, pointer: Expr, inst: &Inst) -> Result<Expr> {
        let scalar = inst.ty.scalar().unwrap_or(Scalar::U32);
        let fun = AtomicFunction::Exchange { compare: Some(self.expression(inst.args[1])?) };
        let value = self.expression(inst.args[2])?;
        let pair = PredeclaredType::AtomicCompareExchangeWeakResult(types::scalar(scalar));
        let ty = self.module.out.generate_predeclared_type(pair);
        let result = self.result(Expression::AtomicResult { ty, comparison: true });
        self.push(Statement::Atomic { pointer, fun, value, result: Some(result) });
        let old = self.add(Expression::AccessIndex { base: result, index: 0 });
        let exchanged = self.add(Expression::AccessIndex { base: result, index: 1 });
        let exchanged = self.convert(exchanged, Scalar::Bool, scalar);
        let ty = self.module.ty(inst.ty);
        Ok(self.add(Expression::Compose { ty, components: vec![old, exchanged] }))
    }
}

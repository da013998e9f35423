//! The built-in functions that take more than one op: those with `out` parameters, atomics and barriers.

use crate::front::glsl::lower::operand::{Argument, Operand, Values};
use crate::front::glsl::lower::{Context, Lowered};
use crate::ir::{Build, Scalar, Type, Value};
use crate::ops::Op;
use crate::options::Stage;

impl Context<'_> {
    pub(super) fn on_scalars(&mut self, op: Op, mut values: Values) -> Value {
        self.remark(|_| "WebGPU has this function only for vectors, so each scalar gets a zero beside it".to_owned());
        let ty = self.type_of(values[0]);
        let (zero, pair) = (self.tables().zero(ty), ty.scalar().map_or(ty, |scalar| Type::Vector(scalar, 2)));
        let count = if op == Op::Refract { 2 } else { values.len() };
        values[..count].iter_mut().for_each(|value| *value = self.construct(pair, &[*value, zero]));
        let result = self.op(op, &values);
        self.extract(result, 0)
    }

    /// `modf` or `frexp`.
    pub(super) fn split_number(&mut self, is_modf: bool, x: Value, output: &Argument) -> Lowered<Value> {
        let second = self.op(if is_modf { Op::Trunc } else { Op::FrexpExp }, &[x]);
        let first = if is_modf { self.op(Op::Sub, &[x, second]) } else { self.op(Op::FrexpFract, &[x]) };
        self.write(&output.operand, second).map(|()| first)
    }

    pub(super) fn with_carry(&mut self, op: Op, a: Value, b: Value, output: &Argument) -> Lowered<Value> {
        let result = self.op(op, &[a, b]);
        let wrapped = self.op(Op::Lt, &if op == Op::Add { [result, a] } else { [a, b] });
        let carry = self.cast(wrapped, Scalar::U32);
        self.write(&output.operand, carry).map(|()| result)
    }

    /// The high word comes from the four products of 16-bit halves.
    pub(super) fn wide_product(&mut self, a: Value, b: Value, high: &Argument, low: &Argument) -> Lowered<Value> {
        let [mask, half, sign] = [0xffff, 16, 31].map(|number| self.tables().number(Type::U32, number.into()));
        let halves = |this: &mut Self, word| [this.op(Op::And, &[word, mask]), this.op(Op::Shr, &[word, half])];
        let multiply_add = |this: &mut Self, x, y, extra| {
            let product = this.op(Op::Mul, &[x, y]);
            this.op(Op::Add, &[product, extra])
        };
        let [[a0, a1], [b0, b1]] = [a, b].map(|factor| {
            let word = self.cast(factor, Scalar::U32);
            halves(self, word)
        });
        let lowest = self.op(Op::Mul, &[a0, b0]);
        let carried = self.op(Op::Shr, &[lowest, half]);
        let first = multiply_add(self, a1, b0, carried);
        let [first_low, first_high] = halves(self, first);
        let second = multiply_add(self, a0, b1, first_low);
        let second_high = self.op(Op::Shr, &[second, half]);
        let top = multiply_add(self, a1, b1, first_high);
        let mut top = self.op(Op::Add, &[top, second_high]);
        if high.ty.scalar() == Some(Scalar::I32) {
            top = self.cast(top, Scalar::I32);
            for (factor, other) in [(a, b), (b, a)] {
                let is_negative = self.op(Op::Shr, &[factor, sign]);
                let excess = self.op(Op::And, &[is_negative, other]);
                top = self.op(Op::Sub, &[top, excess]);
            }
        }
        let bottom = self.op(Op::Mul, &[a, b]);
        self.write(&high.operand, top)?;
        self.write(&low.operand, bottom).map(|()| self.nothing())
    }

    pub(super) fn atomic(&mut self, op: Op, target: &Argument, values: &[Value]) -> Lowered<Value> {
        let pointer = match target.operand {
            Operand::Place(place) if matches!(self.type_of(place.pointer).pointee(), Some(Type::Atomic(_))) => {
                place.pointer
            }
            Operand::Place(place) if self.type_of(place.pointer).space().is_some_and(crate::ir::Space::is_shared) => {
                return Err(self.unsupported("atomic operations on a component of a vector"));
            }
            _ => {
                return Err(
                    self.fail_at(target.extent, "an atomic function needs a `shared` variable or a member of a buffer")
                );
            }
        };
        let [expected, new] = *values else { return Ok(self.op(op, &[pointer, values[0]])) };
        self.remark(|_| "WebGPU's exchange may fail for no reason, so it is tried until it has one".to_owned());
        let (id, [body, continuing]) = self.control(Op::Loop, &[]);
        self.within(body, |this| {
            let outcome = this.op(op, &[pointer, expected, new]);
            let (old, exchanged) = (this.extract(outcome, 0), this.extract(outcome, 1));
            let (exchanged, differs) = (this.cast(exchanged, Scalar::Bool), this.op(Op::Ne, &[old, expected]));
            let is_settled = this.op(Op::Or, &[exchanged, differs]);
            this.break_when(is_settled, true, &[old]);
            this.terminate(Op::Continue, &[]);
        });
        self.within(continuing, |this| this.terminate(Op::Yield, &[]));
        Ok(self.result_of(id, target.ty))
    }

    pub(super) fn barrier(&mut self) -> Value {
        if self.stage != Stage::Compute {
            self.fail("only a compute shader has `barrier`");
        }
        self.op(Op::WorkgroupBarrier, &[])
    }

    pub(super) fn fence(&mut self, name: &str) -> Value {
        let op = match name {
            "groupMemoryBarrier" => Op::GroupFence,
            "memoryBarrierShared" => Op::WorkgroupFence,
            "memoryBarrierBuffer" => Op::StorageFence,
            "memoryBarrierImage" => Op::TextureFence,
            _ => Op::Fence,
        };
        self.op(op, &[])
    }
}

//! Reading and writing operands.

use super::operand::{Operand, Place, Values};
use super::{Context, Lowered};
use crate::ir::{Build, Space, Type, Value};
use crate::ops::{Op, Swizzle};

impl Context<'_> {
    /// The value of an operand that is data.
    pub(super) fn read(&mut self, operand: &Operand) -> Lowered<Value> {
        let ty = self.operand_type(operand);
        if !self.module().types.is_constructible(ty) {
            return Err(self.fail(match ty {
                Type::Void => "this has no value: its type is `void`".to_owned(),
                _ if self.is_opaque(ty) => format!("a `{}` can only be passed to a function", self.type_name(ty)),
                _ => format!("a `{}` has no fixed size, so it can only be used part by part", self.type_name(ty)),
            }));
        }
        match operand {
            Operand::Value(value) => Ok(*value),
            Operand::Place(Place { pointer, swizzle: Some(swizzle), is_rgba, .. }) => {
                let vector = self.load(*pointer);
                let components = self.swizzle(vector, swizzle.lanes());
                self.set_rgba(components, *is_rgba);
                Ok(components)
            }
            Operand::Place(place) if self.stored_type(place) == ty => {
                self.check_data(ty, "a value")?;
                Ok(self.emit(Op::Load, ty, &[place.pointer]).into())
            }
            Operand::Place(place) if ty.scalar().is_some() => Ok(self.op(Op::AtomicLoad, &[place.pointer])),
            Operand::Place(_) | Operand::Parts(..) => {
                let mut parts = Values::new();
                self.each_part(operand, &mut |this, _, part| this.read(part).map(|value| parts.push(value)))?;
                Ok(self.construct(ty, &parts))
            }
            Operand::Choice(..) => {
                let choice = self.argument(operand.clone(), self.here);
                self.for_each_choice(&[choice], &mut |this, chosen| this.read(&chosen[0].operand))
            }
        }
    }

    fn stored_type(&self, place: &Place) -> Type {
        self.type_of(place.pointer).pointee().unwrap_or_default()
    }

    fn each_part(
        &mut self,
        whole: &Operand,
        visit: &mut dyn FnMut(&mut Self, usize, &Operand) -> Lowered<()>,
    ) -> Lowered<()> {
        (0..self.module().types.part_count(self.operand_type(whole)).unwrap_or(0)).try_for_each(|index| {
            self.check_size()?;
            let part = self.member(whole, index);
            visit(self, index, &part)
        })
    }

    /// Stores a value of the right type through an operand that is known to be writable.
    pub(super) fn write(&mut self, target: &Operand, value: Value) -> Lowered<()> {
        match target {
            // Other invocations may own the other lanes of a shared vector, so that one is written lane by lane.
            Operand::Place(place @ Place { swizzle: Some(swizzle), .. }) if !self.is_shared(place) => {
                self.write_lanes(place, *swizzle, value);
            }
            Operand::Place(place) if place.swizzle.is_none() && self.stored_type(place) == place.ty => {
                self.store(place.pointer, value);
            }
            Operand::Place(place @ Place { ty: Type::Scalar(_), .. }) => {
                self.op(Op::AtomicStore, &[place.pointer, value]);
            }
            Operand::Choice(..) => {
                let choice = self.argument(target.clone(), self.here);
                self.for_each_choice(&[choice], &mut |this, chosen| {
                    this.write(&chosen[0].operand, value).map(|()| value)
                })?;
            }
            _ => self.each_part(target, &mut |this, index, part| {
                let value = this.extract(value, index);
                this.write(part, value)
            })?,
        }
        Ok(())
    }

    pub(super) fn is_shared(&self, place: &Place) -> bool {
        self.type_of(place.pointer).space().is_some_and(Space::is_shared)
    }

    /// Stores a whole new vector, made of runs of new and old lanes.
    fn write_lanes(&mut self, place: &Place, swizzle: Swizzle, value: Value) {
        let ty = self.stored_type(place);
        let source_of = |lane: u8| swizzle.lanes().iter().position(|&written| written == lane);
        let lanes: Vec<u8> = (0..ty.width().unwrap_or(0)).collect();
        let mut parts = Values::new();
        for run in lanes.chunk_by(|a, b| source_of(*a).is_some() == source_of(*b).is_some()) {
            let new: Vec<u8> = run.iter().filter_map(|&lane| source_of(lane)).map(|at| at as u8).collect();
            parts.push(if new.is_empty() {
                let old = self.load(place.pointer);
                let kept = self.swizzle(old, run);
                self.set_rgba(kept, place.is_rgba);
                kept
            } else if new.iter().copied().eq(0..swizzle.lanes().len() as u8) {
                value
            } else {
                self.swizzle(value, &new)
            });
        }
        self.remark(|_| format!("a store to `.{swizzle}` becomes a store of the whole vector"));
        let whole = if let [only] = parts[..] { only } else { self.construct(ty, &parts) };
        self.set_rgba(whole, place.is_rgba && whole != value);
        self.store(place.pointer, whole);
    }
}

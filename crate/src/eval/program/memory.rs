//! Where buffers and workgroup variables lie in the memory that invocations share.

use std::ops::Range;

use super::HIGH_HALF;
use crate::eval::MAX_SCALARS;
use crate::eval::assign::{Assignment, open_lanes};
use crate::eval::scene::Scene;
use crate::eval::wiring::Wiring;
use crate::ir::{Bits, GlobalId, Length, Module, Space, Type, Value};

#[derive(Clone, Debug)]
pub(in crate::eval) struct Allocation {
    pub global: GlobalId,
    pub space: Space,
    pub ty: Type,
    pub scalars: Range<usize>,
    /// The elements in the open array that it ends in.
    pub length: usize,
}

impl Allocation {
    pub(crate) fn pointer(&self) -> Bits {
        self.scalars.start as Bits | (self.length as Bits) << HIGH_HALF
    }
}

#[derive(Debug, Default)]
pub(in crate::eval) struct Memory {
    pub allocations: Vec<Allocation>,
    pub assignments: Vec<Assignment>,
}

impl Memory {
    pub(crate) fn size(&self) -> usize {
        self.allocations.last().map_or(0, |last| last.scalars.end)
    }

    /// The buffer or workgroup variable that holds a scalar.
    pub(in crate::eval) fn holder(&self, scalar: usize) -> &Allocation {
        let index = self.allocations.partition_point(|held| held.scalars.end <= scalar);
        &self.allocations[index.min(self.allocations.len() - 1)]
    }

    pub(in crate::eval) fn allocate(
        &mut self,
        module: &Module,
        global: GlobalId,
        scene: &Scene,
        wiring: &Wiring,
    ) -> Result<Bits, String> {
        let pointer = module.globals[global].ty;
        let (space, ty) = (pointer.space().unwrap_or(Space::Uniform), pointer.pointee().unwrap_or_default());
        let fixed = module.types.lanes(ty);
        let each = open_lanes(module, ty);
        let given = self.assignments.iter().filter(|set| set.global == global);
        let given = given.map(|set| set.first_scalar + set.bits.len()).max().filter(|&end| end > fixed);
        let length = match ty {
            Type::Array(id) if let Length::Override(length) = module.types[id].length => {
                (scene.value(module, &self.assignments, Value::Global(length))[0] as usize).max(1)
            }
            _ if each == 0 => 0,
            _ if let Some(length) = wiring.length(global) => length,
            _ => given.map_or(scene.open_length(each), |end| (end - fixed) / each.max(1)),
        };
        let end = length.saturating_mul(each).saturating_add(fixed).saturating_add(self.size());
        if end > MAX_SCALARS {
            return Err(format!("its buffers and workgroup memory hold more than {MAX_SCALARS} scalars"));
        }
        let allocation = Allocation { global, space, ty, scalars: self.size()..end, length };
        let pointer = allocation.pointer();
        self.allocations.push(allocation);
        Ok(pointer)
    }
}

//! What the names in scope hold just before a moment of a recording.

use indexmap::IndexMap;

use super::Recording;
use crate::eval::program::address;
use crate::eval::text;
use crate::ir::{Function, InstId, Module, Space, Symbol, Type};

pub(crate) struct Variable {
    pub name: Symbol,
    pub ty: Type,
    pub value: String,
    /// The moment that last set it, unless it still has the value that it started with.
    pub origin: Option<usize>,
    pub is_global: bool,
}

impl Recording {
    /// The named values and variables of one call, and then the private variables, as they are before the moment `now`.
    ///
    /// `at` is the moment of that call whose instruction decides what is in scope.
    pub(crate) fn variables(&self, module: &Module, at: usize, now: usize) -> Vec<Variable> {
        let (call, place) = (self.moments[at].call, self.moments[at].place);
        let function = &module.functions[place.function];
        let first = self.calls[call].from.map_or(0, |from| from + 1);
        // Parameters are there from the start.
        let end = now.max(first + function.params().len()).min(self.moments.len());
        let mut latest = IndexMap::<Symbol, usize>::new();
        for (index, moment) in self.moments.iter().enumerate().take(end).skip(first).filter(|(_, it)| it.call == call) {
            if let Some(name) = function[moment.place.inst].name
                && moment.ty != Type::Void
                && is_in_scope(function, moment.place.inst, place.inst)
            {
                latest.insert(name, index);
            }
        }
        let local = |(name, index): (Symbol, usize)| {
            let moment = &self.moments[index];
            match moment.ty.space() {
                Some(Space::Function | Space::Private) => {
                    let register = address(*self.scalars[moment.scalars.clone()].first()?);
                    Some(self.variable(module, name, moment.ty.pointee()?, register, now))
                }
                _ => Some(Variable {
                    name,
                    ty: moment.ty,
                    value: self.value(module, index)?,
                    origin: Some(index),
                    is_global: false,
                }),
            }
        };
        let private = self.privates.iter().map(|&(id, register)| {
            let global = &module.globals[id];
            Variable {
                is_global: true,
                ..self.variable(module, global.name, global.ty.pointee().unwrap_or_default(), register, now)
            }
        });
        latest.into_iter().filter_map(local).chain(private).collect()
    }

    fn variable(&self, module: &Module, name: Symbol, ty: Type, register: usize, now: usize) -> Variable {
        let (mut bits, mut origin) = (vec![0; module.types.lanes(ty)], None);
        let started =
            self.writes.iter().enumerate().take_while(|(index, it)| *index < self.privates.len() || it.moment < now);
        for (index, write) in started {
            let overlap =
                write.register.max(register)..(write.register + write.scalars.len()).min(register + bits.len());
            for written in overlap {
                bits[written - register] = self.scalars[write.scalars.start + written - write.register];
                origin = (index >= self.privates.len()).then_some(write.moment);
            }
        }
        Variable { name, ty, value: text::value(module, ty, &bits), origin, is_global: false }
    }
}

/// Whether the region that defines a value is around an instruction.
fn is_in_scope(function: &Function, value: InstId, at: InstId) -> bool {
    let region = |id: InstId| function.region_of(function.result_of(id).map_or(id, |(owner, _)| owner));
    let (home, owner) = (region(value), function[region(value)].owner());
    // A loop's parameters are also in scope in its continuing region.
    let is_carried = |id: InstId| Some(id) == owner && function[home].params().contains(&value);
    region(at) == home || function.ancestors(at).any(|outer| region(outer) == home || is_carried(outer))
}

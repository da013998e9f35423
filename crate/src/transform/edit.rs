//! The edits that a pass can make. Each `reason` is a short phrase that users read in an instruction's history,
//! such as "its result is never used".

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Context;
use super::trace::{Change, ChangeKind};
use crate::ir::{
    Build, Case, EntryPoint, Function, FunctionId, Global, GlobalId, Inst, InstId, Interners, Item, Module, Place,
    Position, RegionId, Settings, Symbol, Type, Value,
};
use crate::ops::Op;

/// What each value of some code stands for in a copy of it.
pub type ValueMap = FxHashMap<InstId, Value>;

/// The parts of a function that are not its body.
#[non_exhaustive]
pub struct Header<'a> {
    /// Its name.
    pub name: &'a mut Symbol,
    /// The type that it returns.
    pub result: &'a mut Type,
    /// Those of the result.
    pub(crate) qualifiers: &'a mut crate::ir::Qualifiers,
    pub(crate) entry: &'a mut Option<EntryPoint>,
    pub(crate) comment: &'a mut Option<Symbol>,
}

impl Build for Context<'_> {
    #[inline]
    fn module(&self) -> &Module {
        self.module
    }

    #[inline]
    fn tables(&mut self) -> &mut dyn Interners {
        self.module
    }

    #[inline]
    fn function(&self) -> &Function {
        &self.module.functions[self.function_id()]
    }

    fn emit(&mut self, op: Op, ty: Type, args: &[Value]) -> InstId {
        let mut inst = Inst::new(op, ty, args, self.open.span);
        // What is made for a precise instruction does a part of its work.
        inst.qualifiers.precise = ty != Type::Void && self.open.current.is_some_and(|id| self[id].qualifiers.precise);
        let id = self.insert(inst);
        self.created(id)
    }
}

impl Context<'_> {
    fn insert(&mut self, inst: Inst) -> InstId {
        let position = self.open.position.unwrap_or(Position::Start(self.function().body()));
        let id = self.function_mut().insert(position, inst);
        if matches!(position, Position::After(_) | Position::Start(_)) {
            self.open.position = Some(Position::After(id));
        }
        id
    }

    fn created(&mut self, id: InstId) -> InstId {
        let from = self.open.current.map(|from| self.place(from)).or(self.open.cause);
        if let Some(from) = from {
            self.analyses.follow(from, self.place(id));
        }
        self.record(id, ChangeKind::Created { from }, "");
        id
    }

    /// Has what is made in a new function count as the output of an instruction elsewhere, and take its span.
    pub(crate) fn on_behalf_of(&mut self, cause: Place) {
        self.open.cause = Some(cause);
        self.open.span = self.module.functions[cause.function][cause.inst].span;
    }

    /// Removes an instruction, parameter or result, and has its uses take `value`: its primary output, which
    /// inherits its attributes, and its name if it has none.
    pub fn replace(&mut self, id: InstId, value: Value, reason: &'static str) {
        self.replace_uses(id, value, reason);
        self.remove(id, reason);
    }

    /// Like [`Context::replace`], but leaves the instruction in place. Every use changes, later ones too.
    pub fn replace_uses(&mut self, id: InstId, value: Value, reason: &'static str) {
        let value = self.resolve(value);
        assert!(value != Value::Inst(id), "an instruction cannot replace itself");
        self.touch(Item::Function(self.function_id()));
        self.open.forward.get_or_insert_default()[id] = Some(value);
        self.record(id, ChangeKind::Replaced(value), reason);
        if let Value::Inst(output) = value {
            self.attributes.follow(self.place(id), self.place(output));
            let mut merged = self[output].qualifiers.merge(self[id].qualifiers);
            if self[id].op == Op::Load || self[output].op == Op::Param {
                // Handing a value on asks for no more precision than it was declared with.
                merged.precision = self[output].qualifiers.precision;
            }
            if merged != self[output].qualifiers {
                self.function_mut()[output].qualifiers = merged;
            }
            self.analyses.follow(self.place(id), self.place(output));
            if self[output].name.is_none() && self[id].name.is_some() {
                self.set_name(output, self[id].name);
            }
        }
    }

    /// Removes an instruction with all that it holds, or a parameter or result. Mending the operands that flowed
    /// into a parameter or result is up to the pass.
    pub fn remove(&mut self, id: InstId, reason: &'static str) {
        self.step_off(id);
        let (function, tracking) = (self.function_id(), self.tracking);
        self.touch(Item::Function(function));
        let (forward, changes) = (&self.open.forward, &mut self.log.changes);
        self.module.functions[function].remove(id, &mut |inst| {
            if tracking && forward.as_ref().is_none_or(|forward| forward[inst].is_none()) {
                changes.push(Change { place: Place { function, inst }, kind: ChangeKind::Removed, reason });
            }
        });
    }

    /// Changes an instruction's op, type or operands in place; it keeps its identity.
    pub fn edit(&mut self, id: InstId, reason: &'static str) -> &mut Inst {
        self.record(id, ChangeKind::Edited, reason);
        &mut self.function_mut()[id]
    }

    /// Sets what outputs call a value.
    pub fn set_name(&mut self, id: InstId, name: Option<Symbol>) {
        self.function_mut()[id].name = name;
    }

    /// Moves an instruction, with all that it holds.
    pub fn move_to(&mut self, id: InstId, position: Position, reason: &'static str) {
        self.step_off(id);
        self.function_mut().place(id, position);
        self.record(id, ChangeKind::Moved, reason);
    }

    /// Inserts a copy of an instruction of any function, with all that it holds. Operands go through `map`, which
    /// learns the copy of every value; those that it lacks stay, so it must have all that come from another function.
    pub fn copy(&mut self, source: Place, map: &mut ValueMap, reason: &'static str) -> InstId {
        let original = &self.module.functions[source.function][source.inst];
        let mut inst = Inst::new(original.op, original.ty, &original.args, original.span);
        inst.name = original.name;
        inst.qualifiers = original.qualifiers;
        inst.notation = original.notation.clone();
        for arg in &mut inst.args {
            let own = if source.function == self.function_id() { self.resolve(*arg) } else { *arg };
            *arg = self.resolve(own.inst().and_then(|id| map.get(&id).copied()).unwrap_or(own));
        }
        let has_regions = !original.regions().is_empty();
        let id = self.insert(inst);
        self.copied(source, id, map, reason);
        if has_regions {
            self.copy_regions(source, id, map, reason);
        }
        id
    }

    fn copied(&mut self, source: Place, id: InstId, map: &mut ValueMap, reason: &'static str) {
        map.insert(source.inst, id.into());
        self.attributes.follow(source, self.place(id));
        self.analyses.follow(source, self.place(id));
        self.record(id, ChangeKind::Copied { from: source, at: self.open.span, by: self.open.current }, reason);
    }

    /// Says that a value of the open function stands for an instruction of any function that is not copied along
    /// with the code around it, as an argument does for a parameter.
    pub fn substitute(&mut self, source: Place, value: Value, reason: &'static str) {
        if self.tracking {
            let (function, value, at) = (self.function_id(), self.resolve(value), self.open.span);
            let kind = ChangeKind::Substituted { function, value, at };
            self.log.changes.push(Change { place: source, kind, reason });
        }
    }

    fn copy_regions(&mut self, source: Place, owner: InstId, map: &mut ValueMap, reason: &'static str) {
        let (outer, from) = (self.open.position, source.function);
        let copy_pseudo = |cx: &mut Self, map: &mut ValueMap, inst: InstId, region: Option<RegionId>| {
            let Inst { ty, name, span, .. } = cx.module.functions[from][inst];
            let id = match region {
                Some(region) => cx.function_mut().add_param(region, ty, span),
                None => cx.function_mut().add_result(owner, ty, span),
            };
            cx.set_name(id, name);
            cx.copied(Place { function: from, inst }, id, map, reason);
        };
        for region in SmallVec::<[RegionId; 2]>::from_slice(self.module.functions[from][source.inst].regions()) {
            let original = self.module.functions[from][region].clone();
            let copy = self.add_region(owner, original.cases.clone());
            original.params().iter().for_each(|&param| copy_pseudo(self, map, param, Some(copy)));
            self.at(Position::End(copy));
            let mut next = original.first();
            while let Some(inst) = next {
                self.copy(Place { function: from, inst }, map, reason);
                next = self.module.functions[from][inst].next();
            }
        }
        for result in self.module.functions[from][source.inst].results().to_vec() {
            copy_pseudo(self, map, result, None);
        }
        self.open.position = outer;
    }

    /// Gives an `if`, `switch` or `loop` its next region. Only a `switch` has cases.
    pub fn add_region(&mut self, owner: InstId, cases: Vec<Case>) -> RegionId {
        let function = self.function_mut();
        let region = function.add_region(owner);
        function[region].cases = cases;
        region
    }

    /// Removes one region of a `switch`, with all that it holds.
    pub fn remove_region(&mut self, region: RegionId, reason: &'static str) {
        while let Some(id) = self[region].last() {
            self.remove(id, reason);
        }
        self.function_mut().remove_region(region);
    }

    /// Exchanges the two arms of an `if`.
    pub fn swap_arms(&mut self, id: InstId, reason: &'static str) {
        self.function_mut().swap_arms(id);
        self.record(id, ChangeKind::Edited, reason);
    }

    /// Gives the body, or a region of a loop, its next parameter.
    pub fn add_param(&mut self, region: RegionId, ty: Type) -> InstId {
        let span = self.open.span;
        let id = self.function_mut().add_param(region, ty, span);
        self.created(id)
    }

    /// Gives an `if`, `switch` or `loop` its next result.
    pub fn add_result(&mut self, owner: InstId, ty: Type) -> InstId {
        let span = self.open.span;
        let id = self.function_mut().add_result(owner, ty, span);
        self.created(id)
    }

    /// Changes the open function's name or result.
    pub fn edit_header(&mut self) -> Header<'_> {
        let Function { name, result, qualifiers, entry, comment, .. } = self.function_mut();
        Header { name, result, qualifiers, entry, comment }
    }

    /// Adds a function. It goes through the passes that follow this one in the block.
    pub fn add_function(&mut self, function: Function) -> FunctionId {
        let id = self.module.functions.add(function);
        self.added(Item::Function(id));
        id
    }

    /// Adds a copy of a function, for the sake of the current instruction.
    pub(crate) fn copy_function(&mut self, source: FunctionId, reason: &'static str) -> FunctionId {
        let copy = self.add_function(self.module.functions[source].clone());
        for inst in self.module.functions[copy].definitions() {
            let (from, place) = (Place { function: source, inst }, Place { function: copy, inst });
            self.attributes.follow(from, place);
            if self.tracking {
                let kind = ChangeKind::Copied { from, at: self.open.span, by: None };
                self.log.changes.push(Change { place, kind, reason });
            }
        }
        copy
    }

    /// Adds a global. It goes through the passes that follow this one in the block.
    pub fn add_global(&mut self, global: Global) -> GlobalId {
        let id = self.module.globals.add(global);
        self.added(Item::Global(id));
        id
    }

    fn added(&mut self, item: Item) {
        self.touch(item);
        self.log.added_items.push(item);
    }

    /// Changes a global in place.
    pub fn edit_global(&mut self, id: GlobalId) -> &mut Global {
        self.touch(Item::Global(id));
        &mut self.module.globals[id]
    }

    /// Says that other globals stand for a resource or an override from now on, or none: each entry point that kept
    /// it in use keeps those.
    pub(crate) fn replace_static_use(&mut self, old: GlobalId, new: &[GlobalId]) {
        let keeps_it = |entry: &EntryPoint| entry.static_use.refers_to(old);
        let entries = self.module.entry_points().filter(|(_, function)| function.entry.iter().any(keeps_it));
        for id in entries.map(|(id, _)| id).collect::<Vec<_>>() {
            self.touch(Item::Function(id));
            self.module.replace_static_use(id, old, new);
        }
    }

    /// Says what a fragment's position counts from, for a pass that has changed the code to suit.
    pub fn set_origin(&mut self, origin: crate::Origin) {
        self.edit_settings().origin = origin;
    }

    /// Says what depth range a vertex's position is written for, for a pass that has changed the code to suit.
    pub fn set_depth_range(&mut self, depth_range: crate::DepthRange) {
        self.edit_settings().depth_range = depth_range;
    }

    pub(crate) fn edit_settings(&mut self) -> &mut Settings {
        self.log.changed_settings = true;
        &mut self.module.settings
    }

    /// Removes an item that nothing uses any more.
    pub fn remove_item(&mut self, item: Item, reason: &'static str) {
        self.touch(item);
        match item {
            Item::Global(id) => self.module.globals.remove(id),
            Item::Function(id) => {
                if self.tracking {
                    let removal =
                        |inst| Change { place: Place { function: id, inst }, kind: ChangeKind::Removed, reason };
                    self.log.changes.extend(self.module.functions[id].definitions().map(removal));
                }
                self.module.functions.remove(id);
            }
        }
    }
}

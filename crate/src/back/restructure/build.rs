//! Turns a function's regions into statements. Every value that is not nested gets a local of its own, and what
//! flows through control flow becomes copies.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Dialect;
use super::choices::Destination;
use super::constants::Known;
use super::nesting::{Facts, Mode, points_to_lane};
use super::tree::{Block, Copies, Expr, Form, Kind, Local, Loop, Statement, Stmt, Storage, Tree, Variable};
use crate::ir::{Function, GlobalId, InstId, Module, Notation, RegionId, Table, Type, Value};
use crate::ops::Op;

pub(crate) struct Builder<'a> {
    pub module: &'a Module,
    pub dialect: &'a Dialect,
    /// `None` outside any function.
    pub function: Option<&'a Function>,
    pub facts: Table<InstId, Facts>,
    /// Whether a hash magnifies a value's last bits, so that the GPU has to compute it if it is approximate.
    pub is_chaotic: &'a dyn Fn(InstId) -> bool,
    pub tree: Tree,
    /// The block under construction.
    pub list: Vec<Statement>,
    pub locals: Table<InstId, Option<Local>>,
    pub known: FxHashMap<Expr, Known>,
    pub local_constants: FxHashMap<Local, Known>,
    /// Of the instruction or the global whose operands are being built.
    pub notation: Option<Arc<Notation>>,
    /// While a store is built: the load of the same place within it, and that place.
    pub updated: Option<(InstId, Expr)>,
    /// The results that are set before their loop, each with the `break` that then need not set it.
    preset: FxHashMap<InstId, InstId>,
    /// The condition of the `break_if` that ended the last region.
    break_if: Option<Expr>,
}

impl<'a> Builder<'a> {
    pub(crate) fn new(module: &'a Module, dialect: &'a Dialect) -> Self {
        Builder {
            module,
            dialect,
            function: None,
            facts: Table::default(),
            is_chaotic: &|_| false,
            tree: Tree::default(),
            list: Vec::new(),
            locals: Table::default(),
            known: FxHashMap::default(),
            local_constants: FxHashMap::default(),
            notation: None,
            updated: None,
            preset: FxHashMap::default(),
            break_if: None,
        }
    }

    /// A function's parameters and body. `late` are the variables that it has to give their first value.
    pub(crate) fn body(&mut self, function: &'a Function, late: &[GlobalId]) -> (Vec<Local>, Block) {
        self.function = Some(function);
        self.locals = Table::with_length(function.id_bound());
        self.tree.nodes.reserve(2 * function.id_bound());
        let params: Vec<Local> = function.params().iter().map(|&param| self.local(function, param)).collect();
        params.iter().for_each(|&param| self.tree[param].storage = Storage::Parameter);
        for &id in late {
            if let Some(initializer) = &self.module.globals[id].init {
                let statement = Stmt::assign(self.global(id), self.initializer(initializer));
                self.list.push(statement.at(None));
            }
        }
        self.fill(function, function.body());
        let list = std::mem::take(&mut self.list);
        (params, self.tree.block(list))
    }

    pub(crate) fn local(&mut self, function: &Function, id: InstId) -> Local {
        if let Some(local) = self.locals[id] {
            return local;
        }
        let inst = &function[id];
        let (ty, storage) = match inst.op {
            Op::Var => (inst.ty.pointee().unwrap_or_default(), Storage::Memory),
            _ => (inst.ty, Storage::Value),
        };
        let hint = match (inst.op, ty) {
            (Op::Param, Type::I32 | Type::U32) => "i",
            (_, Type::BOOL) => "b",
            (_, Type::I32 | Type::U32) => "n",
            (_, Type::Vector(..)) => "v",
            (_, Type::Matrix(..)) => "m",
            _ => "t",
        };
        let local = self.tree.local(Variable {
            name: inst.name,
            qualifiers: inst.qualifiers,
            hint,
            ty,
            storage,
            ..Variable::default()
        });
        *self.locals[id].insert(local)
    }

    fn push(&mut self, statement: Stmt, id: InstId) {
        self.list.push(statement.at(Some(id)));
    }

    fn region(&mut self, function: &Function, region: RegionId) -> Block {
        let outer = std::mem::take(&mut self.list);
        self.merge(function, function[region].params());
        self.fill(function, region);
        let list = std::mem::replace(&mut self.list, outer);
        self.tree.block(list)
    }

    fn fill(&mut self, function: &Function, region: RegionId) {
        let mut paragraph = None;
        for id in function.insts(region) {
            let notation = &function[id].notation;
            if notation.as_ref().is_some_and(|notation| notation.starts_paragraph) {
                paragraph = Some(self.list.len());
            }
            if self.facts[id].mode == Mode::Statement {
                self.with_notation(notation, |this| this.statement(function, id));
                // Each time, since a statement may take back the one before it.
                if let Some(start) = paragraph {
                    self.start_paragraph(start);
                }
            }
            if self.list.last().is_some_and(|last| !self.tree.exits(&last.kind).falls) {
                break;
            }
        }
    }

    fn statement(&mut self, function: &Function, id: InstId) {
        let inst = &function[id];
        match inst.op {
            Op::Var => self.variable(function, id),
            Op::Store => self.store(function, id),
            Op::If => self.conditional(function, id),
            Op::Switch => {
                let selector = self.value(function, inst.args[0]);
                let regions = inst.regions().iter();
                let cases = regions.map(|&region| (function[region].cases.clone(), self.region(function, region)));
                let switch = Stmt::Switch(selector, cases.collect());
                self.control(function, switch, id);
            }
            Op::Loop => self.repetition(function, id),
            Op::Yield | Op::Break | Op::Continue => {
                let copies = self.copies(function, id);
                self.push_copies(copies, id);
                match inst.op {
                    Op::Break => self.push(Stmt::Break, id),
                    Op::Continue => self.push(Stmt::Continue, id),
                    _ => {}
                }
            }
            Op::BreakIf => {
                let copies = self.copies(function, id);
                self.break_if = Some(self.value(function, inst.args[0]));
                self.push_copies(copies, id);
            }
            Op::Return => match inst.args.first() {
                Some(&value) => {
                    let value = self.value(function, value);
                    self.deliver(function, id, value, Destination::Return);
                }
                None => self.push(Stmt::Return(None), id),
            },
            Op::Unreachable => {}
            Op::Discard | Op::TerminateInvocation => self.push(Stmt::Discard, id),
            Op::Comment { .. } if self.module.settings.minify => {}
            Op::Comment { text, trailing } => self.push(Stmt::Comment { text, trailing }, id),
            Op::Call(_) => self.call(function, id),
            Op::AtomicCompareExchange if self.facts[id].uses > 0 => self.exchange(function, id),
            // A table that the source named is written under that name.
            Op::Let
                if let (Value::Const(constant), Some(_)) = (inst.args[0], inst.name)
                    && !self.module.settings.minify =>
            {
                let value = self.constant_in_place(constant);
                self.define(function, id, value);
            }
            _ => {
                let value = self.computed(function, id);
                self.define(function, id, value);
            }
        }
    }

    fn define(&mut self, function: &Function, id: InstId, value: Expr) {
        let is_named = function[id].name.is_some() && !self.module.settings.minify;
        let statement = match function[id].ty != Type::Void && (self.facts[id].uses > 0 || is_named) {
            true => {
                let local = self.local(function, id);
                self.keep_const(&function[id], local, value);
                self.tree.set(local, value)
            }
            false => Stmt::Evaluate(value),
        };
        self.push(statement, id);
    }

    fn variable(&mut self, function: &Function, id: InstId) {
        let Some(&initial) = function[id].args.first() else {
            let local = self.local(function, id);
            return self.push(Stmt::Fresh(local), id);
        };
        if let Some(param) = self.copied_parameter(function, id) {
            let can_assign = self.dialect.has_mutable_parameters && function.entry.is_none();
            if can_assign || !self.facts[id].needs_memory {
                self.locals[id] = Some(param);
                self.tree[param].is_mutable = true;
                self.tree[param].qualifiers = self.tree[param].qualifiers.merge(function[id].qualifiers);
                self.tree[param].name = self.tree[param].name.or(function[id].name);
                return;
            }
            self.tree[param].is_copied = self.tree[param].name == function[id].name;
        }
        let value = self.value(function, initial);
        // The branches that choose its first value assign to the variable itself.
        if let Some(merged) = self.merged_first_value(function, id)
            && self.tree.as_local(value) == Some(merged)
        {
            self.tree[merged].name = function[id].name;
            self.tree[merged].storage = Storage::Memory;
            self.tree[merged].qualifiers = function[id].qualifiers;
            self.locals[id] = Some(merged);
            return;
        }
        let local = self.local(function, id);
        let statement = self.tree.set(local, value);
        self.push(statement, id);
    }

    /// The parameter whose only use is to be this variable's first value.
    fn copied_parameter(&self, function: &Function, variable: InstId) -> Option<Local> {
        let Value::Inst(source) = function[variable].args[0] else { return None };
        let is_at_top = function.region_of(variable) == function.body();
        let is_copy = function[source].op == Op::Param && self.facts[source].uses == 1;
        if is_at_top && is_copy { self.locals[source] } else { None }
    }

    /// The result of the control flow just before a variable, if its only use is to be that variable's first value.
    fn merged_first_value(&self, function: &Function, variable: InstId) -> Option<Local> {
        let Value::Inst(source) = function[variable].args[0] else { return None };
        let is_just_before =
            function.result_of(source).is_some_and(|(owner, _)| function[owner].next() == Some(variable));
        let is_temporary = function[source].name.is_none() && self.facts[source].uses == 1;
        if is_just_before && is_temporary { self.locals[source] } else { None }
    }

    /// The load in `store(p, op(load(p), …))`, if it and the op are both written inside the store.
    fn updated_load(&self, function: &Function, stored: Value) -> Option<InstId> {
        let Value::Inst(update) = stored else { return None };
        let Some(&Value::Inst(load)) = function[update].args.first() else { return None };
        let are_nested = self.facts[update].mode == Mode::Nested && self.facts[load].mode == Mode::Nested;
        (are_nested && self.facts[load].update == Some(update)).then_some(load)
    }

    fn store(&mut self, function: &Function, id: InstId) {
        let (pointer, value) = (function[id].args[0], function[id].args[1]);
        let (target, value) = match self.updated_load(function, value) {
            Some(load) => {
                let target = self.value(function, pointer);
                self.updated = Some((load, target));
                (target, self.value(function, value))
            }
            None => {
                let value = self.value(function, value);
                (self.value(function, pointer), value)
            }
        };
        self.deliver(function, id, value, Destination::Place(target));
    }

    /// A call as a statement. A lane of a vector has no address, so it goes through a variable.
    fn call(&mut self, function: &Function, id: InstId) {
        let inst = &function[id];
        let mut args = self.values(function, &inst.args);
        let mut write_back = Vec::new();
        for (arg, &value) in args.iter_mut().zip(&inst.args) {
            let ty = self.tree[*arg].ty;
            if let Some(held) = ty.pointee().filter(|_| points_to_lane(self.module, function, value)) {
                let variable = Variable { hint: "lane", ty: held, storage: Storage::Memory, ..Variable::default() };
                let (local, lane) = (self.tree.local(variable), self.tree.duplicate(*arg));
                self.tree[lane].ty = held;
                let copy = self.tree.set(local, lane);
                self.push(copy, id);
                write_back.push(Stmt::assign(*arg, self.tree.mention(local)).at(Some(id)));
                *arg = self.tree.node(Kind::Local(local), ty, &[]);
            }
        }
        let call = self.tree.node(Kind::Op(inst.op), inst.ty, &args);
        self.stamp(call, id);
        self.define(function, id, call);
        self.list.extend(write_back);
    }

    /// A compare-exchange, then the vector that the IR has for its result.
    fn exchange(&mut self, function: &Function, id: InstId) {
        let (inst, args) = (&function[id], self.values(function, &function[id].args));
        let scalar = self.tree[args[1]].ty;
        let has_struct = self.dialect.has_exchange_struct;
        let call = self.tree.node(Kind::Op(inst.op), if has_struct { Type::Void } else { scalar }, &args);
        self.stamp(call, id);
        let held = self.spill(call, "exchange");
        let (old, succeeded) = match has_struct {
            true => {
                (self.tree.node(Kind::OldValue, scalar, &[held]), self.tree.node(Kind::Exchanged, Type::BOOL, &[held]))
            }
            false => (held, self.tree.node(Kind::Op(Op::Eq), Type::BOOL, &[held, args[1]])),
        };
        let flag = self.tree.node(Kind::Op(Op::Convert), scalar, &[succeeded]);
        let value = self.tree.node(Kind::Op(Op::Construct), inst.ty, &[old, flag]);
        self.define(function, id, value);
    }

    fn copies(&mut self, function: &Function, id: InstId) -> Copies {
        if function[id].args.is_empty() {
            return Vec::new();
        }
        let flows: SmallVec<[(usize, InstId); 8]> =
            function.flows(id).filter(|(_, target)| self.preset.get(target) != Some(&id)).collect();
        let copy =
            |(position, target)| (self.local(function, target), self.value(function, function[id].args[position]));
        flows.into_iter().map(copy).collect()
    }

    fn push_copies(&mut self, copies: Copies, id: InstId) {
        if !copies.is_empty() {
            self.push(Stmt::Copies(copies), id);
        }
    }

    fn merge(&mut self, function: &Function, values: &[InstId]) {
        if !values.is_empty() {
            let locals = values.iter().map(|&value| self.local(function, value)).collect();
            self.list.push(Stmt::Merge(locals).at(None));
        }
    }

    fn control(&mut self, function: &Function, statement: Stmt, id: InstId) {
        let falls = self.tree.exits(&statement).falls;
        self.push(statement, id);
        if falls {
            self.merge(function, function[id].results());
        }
    }

    fn conditional(&mut self, function: &Function, id: InstId) {
        let inst = &function[id];
        let condition = self.value(function, inst.args[0]);
        let arms = [0, 1].map(|arm| self.region(function, inst.regions()[arm]));
        let only_value = |arm: Block| match &self.tree[arm].list[..] {
            [Statement { kind: Stmt::Copies(copies), .. }] if copies.len() == 1 => Some(copies[0]),
            _ => None,
        };
        if let (Some((result, accept)), Some((_, reject))) = (only_value(arms[0]), only_value(arms[1]))
            && let Some(value) = self.as_expression(result, condition, accept, reject)
        {
            self.tree[value].origin = Some(id);
            let statement = self.tree.set(result, value);
            return self.push(statement, id);
        }
        self.control(function, Stmt::If(condition, arms), id);
    }

    fn repetition(&mut self, function: &Function, id: InstId) {
        let regions = function[id].regions();
        let copies = self.copies(function, id);
        let is_plain = |&(_, value): &(Local, Expr)| self.tree[value].traits.can_skip();
        if copies.iter().all(is_plain) {
            self.preset_results(function, id);
        }
        self.push_copies(copies, id);
        let body = self.region(function, regions[0]);
        let exits = self.tree[body].exits;
        let continuing = match exits.continues || exits.falls {
            true => self.region(function, regions[1]),
            false => self.tree.block(Vec::new()),
        };
        let break_if = self.break_if.take();
        let repeated = Loop { form: Form::General, start: None, condition: None, body, continuing, break_if };
        self.control(function, Stmt::Loop(repeated), id);
    }

    /// The `break` that is all of one arm of the `if` that starts a loop, unless the loop has a `break_if` too.
    fn leading_break(&self, function: &Function, id: InstId) -> Option<InstId> {
        let &[body, continuing] = function[id].regions() else { return None };
        if !function[continuing].last().is_some_and(|last| function[last].op == Op::Yield) {
            return None;
        }
        let first = function.insts(body).find(|&inst| self.facts[inst].mode == Mode::Statement)?;
        if function[first].op != Op::If {
            return None;
        }
        let mut starts = function[first].regions().iter().filter_map(|&arm| function[arm].first());
        starts.find(|&inst| function[inst].op == Op::Break)
    }

    /// Sets before a loop the results that its first test gives fixed values, so that the test can go in a header.
    fn preset_results(&mut self, function: &Function, id: InstId) {
        let Some(exit) = self.leading_break(function, id) else { return };
        for (position, result) in function.flows(exit) {
            let value = function[exit].args[position];
            let is_earlier = |used: InstId| {
                let facts = &self.facts[used];
                facts.position < self.facts[id].position && facts.mode != Mode::Nested
            };
            if value.inst().is_none_or(is_earlier) {
                let copy = (self.local(function, result), self.value(function, value));
                self.push_copies(vec![copy], exit);
                self.merge(function, &[result]);
                self.preset.insert(result, exit);
            }
        }
    }
}

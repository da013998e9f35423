//! Decides which values are written inside the expressions that use them.
//!
//! Nesting a value moves its evaluation down to the statement that ends up holding it. Each value gets a limit: the
//! position of the first later instruction that it must not move past. A walk from the last instruction to the first
//! then knows, at each value, where all its uses are evaluated.

use super::tree::Traits;
use crate::analysis::effects::{ACTIVITY, Effects, each_class};
use crate::ir::{Function, GlobalKind, InstId, Module, Space, Table, Type, Value};
use crate::ops::{Effect, Op, Spelling, Work};

/// How deep values nest in one expression. Twice this is still well within what browsers parse.
pub(crate) const MAX_DEPTH: u8 = 32;

/// The characters that a minified declaration takes besides its value.
const DECLARATION_LENGTH: u32 = 6;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Mode {
    /// Nothing needs it.
    #[default]
    Dropped,
    /// Written at each use.
    Nested,
    /// A statement of its own.
    Statement,
    /// The result of an `if` that may move into the next statement, if the `if` can be written as an expression.
    Movable,
}

/// Where a value's uses are evaluated.
#[derive(Clone, Copy, Default)]
struct Demand {
    count: u32,
    last: u32,
    depth: u8,
    in_other_region: bool,
    in_inner_loop: bool,
    /// It is evaluated together with other copies, or perhaps twice, so it cannot have effects.
    is_shared: bool,
    /// It is one of several values that a jump carries.
    is_carried: bool,
    /// It ends up in a statement that sets no `precise` variable.
    is_imprecise: bool,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Facts {
    pub mode: Mode,
    pub traits: Traits,
    pub uses: u32,
    pub position: u32,
    /// For a variable: whether anything writes to it or is given its address.
    pub needs_memory: bool,
    /// For the load in `store(p, op(load(p), …))`: that op. Both then share one `p`.
    pub update: Option<InstId>,
    is_reading: bool,
    /// Roughly how many characters it takes when minified.
    length: u32,
    /// Whether writing it again computes nothing.
    is_cheap: bool,
    limit: u32,
    demand: Demand,
}

pub(crate) fn decide(module: &Module, function: &Function, effects: &Effects) -> Table<InstId, Facts> {
    let mut order = Vec::with_capacity(function.id_bound());
    order.extend(function.walk());
    let facts = Table::with_length(function.id_bound());
    let mut nesting = Nesting { module, function, facts, minify: module.settings.minify };
    for (position, &id) in order.iter().enumerate() {
        nesting.facts[id].position = position as u32;
        function[id].args.iter().filter_map(|arg| arg.inst()).for_each(|used| nesting.facts[used].uses += 1);
        if !function[id].regions().is_empty() {
            function.pseudo_insts(id).for_each(|pseudo| nesting.facts[pseudo].position = position as u32);
        }
    }
    nesting.find_limits(&order, effects);
    order.iter().for_each(|&id| nesting.inherit(id));
    nesting.choose_modes(&order);
    nesting.facts
}

struct Nesting<'a> {
    module: &'a Module,
    function: &'a Function,
    facts: Table<InstId, Facts>,
    minify: bool,
}

/// The nearest later read and write of something.
#[derive(Clone, Copy)]
struct Next {
    read: u32,
    write: u32,
}

impl Default for Next {
    fn default() -> Self {
        Next { read: u32::MAX, write: u32::MAX }
    }
}

impl Nesting<'_> {
    /// The control flow whose last instruction this is.
    fn closed_by(&self, id: InstId) -> Option<InstId> {
        let function = self.function;
        if function[id].next().is_some() {
            return None;
        }
        let region = function.region_of(id);
        function[region].owner().filter(|&owner| function[owner].regions().last() == Some(&region))
    }

    fn find_limits(&mut self, order: &[InstId], effects: &Effects) {
        let function = self.function;
        let mut classes = [Next::default(); 64];
        let mut locals = Table::<InstId, Next>::with_length(function.id_bound());
        let (mut any, mut next_control) = (Next::default(), u32::MAX);
        let mut after_control = Vec::new();
        for (position, &id) in order.iter().enumerate().rev() {
            let position = position as u32;
            after_control.extend(self.closed_by(id).map(|_| any));
            self.facts[id].limit = u32::MAX;
            if function[id].op.def().effect == Effect::Control {
                let after = after_control.pop().unwrap_or_default();
                self.facts[id].traits.has_effect = any.write < after.write;
                self.facts[id].limit = if any.write < after.write { after.write.min(after.read) } else { after.write };
                next_control = position;
                classes[ACTIVITY.trailing_zeros() as usize].write = position;
            }
            let Some(footprint) = effects.footprint(self.module, function, id) else { continue };
            let writes_after = each_class(footprint.reads).map(|class| classes[class].write);
            let mut limit = writes_after.chain(footprint.locals.iter().map(|&root| locals[root].write)).min();
            if footprint.has_effect() {
                let reads_after = each_class(footprint.writes).map(|class| classes[class].read);
                let reads_after = reads_after.chain(footprint.locals.iter().map(|&root| locals[root].read));
                limit = reads_after.chain([any.write, next_control]).min();
                any.write = position;
            }
            let facts = &mut self.facts[id];
            facts.limit = limit.unwrap_or(u32::MAX);
            facts.traits.has_effect = footprint.has_effect();
            facts.traits.is_anchored = footprint.reads & ACTIVITY != 0;
            facts.is_reading = footprint.is_reading();
            any.read = if footprint.is_reading() { position } else { any.read };
            each_class(footprint.reads).for_each(|class| classes[class].read = position);
            each_class(footprint.writes).for_each(|class| classes[class].write = position);
            for &root in &footprint.locals {
                locals[root].read = position;
                if footprint.writes_locals {
                    locals[root].write = position;
                }
                self.facts[root].needs_memory |= function[id].op != Op::Load;
            }
        }
    }

    /// Whether the value keeps the name that the source gave it.
    fn is_named(&self, id: InstId) -> bool {
        let inst = &self.function[id];
        // As a `let`, an override cannot make its uses fail when the pipeline is made.
        let is_override = |value: &Value| match *value {
            Value::Global(id) => matches!(self.module.globals[id].kind, GlobalKind::Override { .. }),
            _ => false,
        };
        let has_less_precision =
            |value: &Value| value.inst().is_some_and(|id| self.function[id].qualifiers.precision.is_some());
        let widens =
            inst.qualifiers.precision.is_none() && inst.op == Op::Let && inst.args.iter().any(has_less_precision);
        (inst.name.is_some() && !self.minify) || widens || (inst.op == Op::Let && inst.args.iter().any(is_override))
    }

    /// Whether it can only be written at its uses: no variable can hold it.
    fn is_reference(&self, id: InstId) -> bool {
        let inst = &self.function[id];
        inst.op != Op::Var && (inst.ty.space().is_some() || self.module.types.is_handle(inst.ty))
    }

    /// Works out what follows from a value's operands.
    fn inherit(&mut self, id: InstId) {
        let (inst, mut facts) = (&self.function[id], self.facts[id]);
        facts.traits.is_costly = matches!(inst.op, Op::Call(_)) || matches!(inst.op.def().work, Work::TextureRead);
        facts.is_cheap = match inst.op {
            Op::Access | Op::Extract | Op::Swizzle(_) | Op::Let | Op::Var => true,
            Op::Load => !self.module.type_of(self.function, inst.args[0]).space().is_some_and(Space::is_shared),
            _ => false,
        };
        if self.minify {
            facts.length = self.length(id);
        }
        for &arg in inst.args.iter().filter(|_| inst.op != Op::Var) {
            let operand = arg.inst().filter(|&used| self.is_likely_nested(used)).map(|used| &self.facts[used]);
            let Some(operand) = operand else { continue };
            facts.is_cheap &= operand.is_cheap;
            // Rather than leave a load behind in a temporary, the whole expression stays where it is.
            if operand.limit >= facts.position && !facts.traits.has_effect && !self.is_reference(id) {
                facts.limit = facts.limit.min(operand.limit);
            }
        }
        if matches!(inst.op, Op::Access | Op::Extract) {
            facts.is_cheap &= inst.args[1].inst().is_none();
        }
        self.facts[id] = facts;
    }

    fn is_likely_nested(&self, id: InstId) -> bool {
        let is_computed = !matches!(self.function[id].op, Op::Param | Op::Result | Op::Var);
        is_computed && (self.is_reference(id) || (self.facts[id].uses == 1 && !self.is_named(id)))
    }

    fn length(&self, id: InstId) -> u32 {
        let inst = &self.function[id];
        let of_operand = |&arg: &Value| match arg.inst().filter(|&used| self.is_likely_nested(used)) {
            Some(used) => self.facts[used].length,
            None => self.leaf_length(arg),
        };
        inst.args.iter().filter(|_| inst.op != Op::Var).map(of_operand).fold(self.own_length(id), u32::saturating_add)
    }

    fn own_length(&self, id: InstId) -> u32 {
        let inst = &self.function[id];
        let member = || {
            let composite = self.module.type_of(self.function, inst.args[0]);
            let Type::Struct(owner) = composite.pointee().unwrap_or(composite) else { return None };
            let member = self.module.types[owner].members.get(self.module.as_index(inst.args[1])?)?;
            Some(if composite.space().is_some_and(Space::is_buffer) { self.module[member.name].len() } else { 1 })
        };
        match (inst.op, inst.op.def().wgsl) {
            (Op::Load | Op::Let | Op::Var, _) => 0,
            (Op::Access | Op::Extract, _) => member().unwrap_or(1) as u32,
            (Op::Swizzle(swizzle), _) => 1 + swizzle.lanes().len() as u32,
            (_, Spelling::Infix(symbol, _)) => symbol.len() as u32 + 1,
            (_, Spelling::Prefix(_)) => 1,
            (_, Spelling::Call(name, _)) => (name.len() + 1 + inst.args.len()) as u32,
            _ => 3 + inst.args.len() as u32,
        }
    }

    fn leaf_length(&self, value: Value) -> u32 {
        match (value, self.module.as_number(value)) {
            (_, Some(number)) if number.fract() == 0.0 => 1 + (number.abs() as u32).max(1).ilog10(),
            (Value::Const(_), _) => 6,
            (Value::Global(id), _) if self.module.globals[id].resource().is_some() => {
                self.module[self.module.globals[id].name].len() as u32
            }
            _ => 1,
        }
    }

    fn choose_modes(&mut self, order: &[InstId]) {
        let function = self.function;
        // The first and last position of each loop around the instruction, outermost first.
        let mut loops: Vec<(u32, u32)> = Vec::new();
        for &id in order.iter().rev() {
            let (inst, position) = (&function[id], self.facts[id].position);
            if let Some(owner) = self.closed_by(id).filter(|&owner| function[owner].op == Op::Loop) {
                loops.push((self.facts[owner].position, position + 1));
            }
            if inst.op == Op::Loop {
                loops.pop();
            }
            self.choose_results(id);
            self.facts[id].mode = self.mode(id);
            if inst.op == Op::Store {
                self.find_update(id);
            }
            self.pass_demand(id, &loops);
        }
    }

    fn choose_results(&mut self, id: InstId) {
        let (inst, control) = (&self.function[id], self.facts[id]);
        for &result in inst.results() {
            let demand = self.facts[result].demand;
            let is_movable = inst.op == Op::If
                && demand.count == 1
                && !demand.in_other_region
                && !demand.is_carried
                && !(demand.is_shared && control.traits.has_effect)
                && demand.last <= control.limit
                && !self.is_named(result);
            self.facts[result].mode = if is_movable { Mode::Movable } else { Mode::Statement };
        }
    }

    fn mode(&self, id: InstId) -> Mode {
        let (inst, facts) = (&self.function[id], &self.facts[id]);
        let demand = facts.demand;
        if inst.ty == Type::Void || inst.op == Op::Var {
            return Mode::Statement;
        }
        if self.is_reference(id) {
            return if demand.count == 0 { Mode::Dropped } else { Mode::Nested };
        }
        if demand.count == 0 {
            return if facts.traits.has_effect || self.is_named(id) { Mode::Statement } else { Mode::Dropped };
        }
        let is_alone = demand.count == 1 && !demand.in_other_region && !demand.is_carried;
        let is_worthwhile = match (facts.traits.can_skip(), self.minify) {
            (false, _) => is_alone && !(facts.traits.has_effect && demand.is_shared),
            (true, false) => is_alone || facts.is_cheap,
            (true, true) => is_alone || self.is_shorter_nested(facts),
        };
        let fits = demand.last <= facts.limit && demand.depth < MAX_DEPTH && !self.is_named(id);
        let is_several = inst.op == Op::AtomicCompareExchange || self.passes_lane(id);
        // Only a variable can be declared `precise`.
        let needs_variable = inst.qualifiers.precise && demand.is_imprecise;
        if is_worthwhile && fits && !is_several && !needs_variable { Mode::Nested } else { Mode::Statement }
    }

    fn is_shorter_nested(&self, facts: &Facts) -> bool {
        let Facts { demand, length, is_cheap, .. } = *facts;
        let repeats_work = demand.in_inner_loop || (demand.count > 1 && (facts.is_reading || facts.traits.is_costly));
        let declared = length.saturating_add(DECLARATION_LENGTH + demand.count);
        (is_cheap || !(repeats_work || demand.is_carried)) && length.saturating_mul(demand.count) <= declared
    }

    /// Whether it is a call that is given a pointer to a lane of a vector, which takes a copy in and out.
    fn passes_lane(&self, id: InstId) -> bool {
        let inst = &self.function[id];
        matches!(inst.op, Op::Call(_)) && inst.args.iter().any(|&arg| points_to_lane(self.module, self.function, arg))
    }

    fn find_update(&mut self, store: InstId) {
        let function = self.function;
        let (pointer, value) = (function[store].args[0], function[store].args[1]);
        let Value::Inst(update) = value else { return };
        let Some(&Value::Inst(load)) = function[update].args.first() else { return };
        let loads_same_place = function[load].op == Op::Load && function[load].args[0] == pointer;
        if loads_same_place && self.facts[update].uses == 1 && self.facts[load].uses == 1 {
            self.facts[load].update = Some(update);
        }
    }

    fn pass_demand(&mut self, id: InstId, loops: &[(u32, u32)]) {
        let (function, facts) = (self.function, self.facts[id]);
        let inst = &function[id];
        let set = if inst.op == Op::Store { function.root(inst.args[0]).inst() } else { Some(id) };
        let is_imprecise = !set.is_some_and(|set| function[set].qualifiers.precise);
        let here = Demand { count: 1, last: facts.position, is_imprecise, ..Demand::default() };
        let mut demand = match facts.mode {
            Mode::Dropped => return,
            Mode::Nested if facts.traits.has_effect => Demand { depth: facts.demand.depth, ..here },
            Mode::Nested => facts.demand,
            _ => here,
        };
        demand.depth = demand.depth.saturating_add(u8::from(!matches!(inst.op, Op::Load)));
        demand.is_shared |= std::mem::take(&mut demand.is_carried) || self.passes_lane(id);
        demand.count += u32::from(inst.op == Op::AtomicCompareExchange);
        let is_nested = |id: InstId| self.facts[id].mode == Mode::Nested;
        if facts.update.is_some_and(|update| is_nested(update) && is_nested(id)) {
            (demand.count, demand.is_shared) = (0, true);
        }
        let skipped = usize::from(inst.op == Op::BreakIf);
        let carries_several = (inst.op == Op::Loop || inst.op.is_terminator()) && inst.args.len() > skipped + 1;
        let region = function.region_of(id);
        for (index, used) in inst.args.iter().enumerate().filter_map(|(index, arg)| Some((index, arg.inst()?))) {
            let is_parameter = function[used].op == Op::Param;
            let defined = self.facts[used].position;
            let inner_loop = loops.get(loops.partition_point(|&(start, _)| start <= defined));
            let total = &mut self.facts[used].demand;
            total.count = total.count.saturating_add(demand.count);
            total.last = total.last.max(inner_loop.map_or(0, |&(_, end)| end)).max(demand.last);
            total.depth = total.depth.max(demand.depth);
            total.in_other_region |= demand.in_other_region || is_parameter || function.region_of(used) != region;
            total.in_inner_loop |= demand.in_inner_loop || inner_loop.is_some();
            total.is_shared |= demand.is_shared;
            total.is_imprecise |= demand.is_imprecise;
            total.is_carried |= carries_several && index >= skipped;
        }
    }
}

pub(crate) fn points_to_lane(module: &Module, function: &Function, mut pointer: Value) -> bool {
    while let Some(inst) = pointer.inst().map(|id| &function[id]) {
        match inst.op {
            Op::Let => pointer = inst.args[0],
            Op::Access => return matches!(module.type_of(function, inst.args[0]).pointee(), Some(Type::Vector(..))),
            _ => break,
        }
    }
    false
}

//! Gives values registers and turns instructions into steps.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::control::Target;
use super::lifetimes::{aliased, deaths};
use super::{
    Block, Exit, Frame, HIGH_HALF, Label, Loop, Memory, Preset, Program, QUAD, SUBGROUP, Slot, Slots, Step, address,
    shown_value,
};
use crate::analysis::effects::Effects;
use crate::eval::MAX_SCALARS;
use crate::eval::assign::Assignment;
use crate::eval::scene::Scene;
use crate::eval::wiring::Wiring;
use crate::ir::{
    Bits, Const, Function, FunctionId, GlobalId, GlobalKind, Id, InstId, Item, Module, Place, RegionId, Space, Table,
    Type, Value,
};
use crate::ops::{self, Effect, Op};

/// Where a value is found.
#[derive(Clone, Copy, Debug)]
enum Home {
    Registers(Slot),
    /// It gets registers only if an op needs it there.
    Constant(Const),
    /// A pointer or a texture that is the same for every invocation.
    Fixed(Bits),
}

impl Default for Home {
    fn default() -> Self {
        Home::Fixed(0)
    }
}

pub(super) struct Lowering<'m, 'w> {
    module: &'m Module,
    watched: &'w dyn Fn(Place) -> bool,
    pub id: FunctionId,
    pub function: &'m Function,
    /// The instruction that new steps and exits are part of.
    current: InstId,
    pub blocks: Vec<Block>,
    pub loops: Vec<Loop>,
    pub labels: Vec<usize>,
    pub targets: Vec<Target>,
    pub frames: Table<FunctionId, Option<Frame>>,
    /// The current function's last block.
    pub end: Label,
    homes: Table<InstId, Home>,
    globals: Table<GlobalId, Home>,
    deaths: Table<InstId, SmallVec<[InstId; 2]>>,
    registers: usize,
    /// Registers that can be used again, by the number in a run.
    free: FxHashMap<usize, Vec<usize>>,
    constants: FxHashMap<Const, Slot>,
    words: FxHashMap<Bits, Slot>,
    presets: Vec<(Slot, Preset)>,
}

pub(super) fn program<'m>(
    module: &'m Module,
    wiring: Rc<Wiring>,
    entry: FunctionId,
    scene: &Scene,
    assignments: Vec<Assignment>,
    watched: &dyn Fn(Place) -> bool,
) -> Result<Program<'m>, String> {
    let mut memory = Memory { allocations: Vec::new(), assignments };
    let mut lowering = Lowering::new(module, entry, watched);
    for item in module.reachable_in_code(Item::Function(entry)) {
        match item {
            Item::Global(id) => lowering.globals[id] = lowering.global(id, &mut memory, scene, &wiring)?,
            Item::Function(id) => lowering.function(id),
        }
    }
    let summary = Effects::default().summary(module, entry);
    let company = if summary.has_subgroup_op {
        SUBGROUP
    } else if summary.has_derivative {
        QUAD
    } else {
        1
    };
    if lowering.registers.saturating_mul(company) > MAX_SCALARS {
        return Err(format!("its values hold more than {MAX_SCALARS} scalars"));
    }
    let frame = lowering.frame(entry);
    let Lowering { frames, blocks, loops, labels, registers, presets, .. } = lowering;
    Ok(Program {
        module,
        wiring,
        entry: &module.functions[entry],
        frame,
        frames,
        blocks,
        loops,
        labels,
        registers,
        presets,
        memory,
        company,
    })
}

/// How many textures a texture, or an array of them, stands for.
fn handle_count(module: &Module, mut ty: Type) -> Bits {
    let mut count: u32 = 1;
    while let Type::Array(id) = ty {
        count = count.saturating_mul(module.types.part_count(ty).unwrap_or(1) as u32);
        ty = module.types[id].element;
    }
    count.into()
}

impl<'m, 'w> Lowering<'m, 'w> {
    fn new(module: &'m Module, id: FunctionId, watched: &'w dyn Fn(Place) -> bool) -> Self {
        Lowering {
            module,
            watched,
            id,
            function: &module.functions[id],
            current: InstId::new(0),
            blocks: vec![Block::default()],
            loops: Vec::new(),
            labels: Vec::new(),
            targets: Vec::new(),
            frames: Table::default(),
            end: Label(0),
            homes: Table::default(),
            globals: Table::default(),
            deaths: Table::default(),
            registers: 0,
            free: FxHashMap::default(),
            constants: FxHashMap::default(),
            words: FxHashMap::default(),
            presets: Vec::new(),
        }
    }

    fn global(&mut self, id: GlobalId, memory: &mut Memory, scene: &Scene, wiring: &Wiring) -> Result<Home, String> {
        let global = &self.module.globals[id];
        let first_value = Preset::Value(id.into());
        Ok(match (&global.kind, global.ty.space()) {
            (GlobalKind::Constant(value), _) => Home::Constant(*value),
            (GlobalKind::Override { .. }, _) => Home::Registers(self.preset(global.ty, first_value)),
            (_, Some(Space::Private)) => {
                Home::Fixed(self.preset(global.ty.pointee().unwrap_or_default(), first_value).at as Bits)
            }
            (_, Some(_)) => Home::Fixed(memory.allocate(self.module, id, scene, wiring)?),
            (_, None) => Home::Fixed(id.index() as Bits),
        })
    }

    fn function(&mut self, id: FunctionId) {
        let function = &self.module.functions[id];
        (self.id, self.function, self.deaths) = (id, function, deaths(self.module, function));
        self.homes = Table::with_length(function.id_bound());
        // A caller's values outlive its callees' registers.
        self.free.clear();
        let params = function.params().iter().map(|&param| self.define(param)).collect();
        let (start, result) = (self.label(), self.fresh(function.result));
        self.frames[id] = Some(Frame { start, params, result });
        self.end = self.label();
        self.enter(start, function.body());
        self.bind(self.end);
        self.exit(if function.entry.is_some() { Exit::Finish } else { Exit::Return(id) });
    }

    pub(crate) fn frame(&self, id: FunctionId) -> Frame {
        self.frames[id].clone().expect("callees come first")
    }

    pub(crate) fn region(&mut self, region: RegionId) {
        let function = self.function;
        function[region].params().iter().for_each(|&param| self.watch(param));
        for id in function.insts(region) {
            self.current = id;
            self.block().instructions += usize::from(!matches!(function[id].op, Op::Comment { .. }));
            match function[id].op.def().effect {
                Effect::None => {}
                Effect::Control | Effect::Terminator => {
                    self.watch(id);
                    self.control(id);
                    function[id].results().iter().for_each(|&result| self.watch(result));
                }
                _ => {
                    self.instruction(id);
                    self.watch(id);
                }
            }
            for dead in std::mem::take(&mut self.deaths[id]) {
                if let Home::Registers(slot) = self.homes[dead] {
                    self.release(slot);
                }
            }
        }
    }

    #[inline(never)]
    fn instruction(&mut self, id: InstId) {
        let inst = &self.function[id];
        if let Some(whole) = aliased(self.module, self.function, id) {
            self.homes[id] = self.alias(id, whole);
            return;
        }
        match inst.op {
            Op::Var => {
                let slot = self.fresh(inst.ty.pointee().unwrap_or_default());
                self.homes[id] = Home::Fixed(slot.at as Bits);
                match inst.args.first() {
                    Some(&initial) => self.copy(initial, slot),
                    None => self.push(Step::Clear(slot)),
                }
            }
            Op::Access => self.offset(id),
            Op::Extract if self.module.types.is_handle(inst.ty) => self.offset(id),
            Op::Extract if let Home::Constant(table) = self.home(inst.args[0]) => {
                let (index, out) = (self.slot(inst.args[1]), self.define(id));
                self.push(Step::Lookup { table, index, out });
            }
            Op::Load => self.load(id),
            Op::Store => self.store(inst.args[0], inst.args[1]),
            Op::Call(callee) => self.call(id, callee),
            Op::WorkgroupUniformLoad => {
                self.exit(Exit::Barrier);
                self.load(id);
                self.exit(Exit::Barrier);
            }
            Op::TerminateInvocation => {
                self.operation(id, Op::Discard);
                self.exit(Exit::Unreachable);
            }
            op if op.def().effect == Effect::Barrier => self.exit(Exit::Barrier),
            Op::Fence | Op::GroupFence | Op::StorageFence => self.block().has_storage_fence = true,
            op if op.def().effect == Effect::Fence => {}
            op => self.operation(id, op),
        }
    }

    fn operation(&mut self, id: InstId, op: Op) {
        let (args, out) = (self.slots(&self.function[id].args), self.define(id));
        let types: SmallVec<[Type; 4]> = args.iter().map(|arg| arg.ty).collect();
        self.block().weight += u64::from(ops::cost(self.module, op, &types, out.ty).weight());
        self.push(if op.is_evaluable() { Step::Pure { op, args, out } } else { Step::Stateful { op, args, out } });
    }

    fn alias(&mut self, id: InstId, whole: Value) -> Home {
        let inst = &self.function[id];
        let Some(index) = inst.args.get(1).and_then(|&index| self.module.as_index(index)) else {
            return self.home(whole);
        };
        let (types, whole) = (&self.module.types, self.slot(whole));
        let scalars = types.part_lanes(whole.ty, index.min(types.part_count(whole.ty).unwrap_or(1) - 1));
        Home::Registers(Slot { at: whole.at + scalars.start, scalars: scalars.len(), ty: inst.ty })
    }

    /// A pointer to a part, or one texture of an array.
    fn offset(&mut self, id: InstId) {
        let (types, args) = (&self.module.types, &self.function[id].args);
        let base = self.type_of(args[0]);
        let whole = base.pointee().unwrap_or(base);
        let last = types.part_count(whole).map(|count| count as Bits - 1);
        let known = self.module.as_index(args[1]);
        let (known, stride, last) = match whole {
            Type::Struct(_) => (Some(1), types.part_lanes(whole, known.unwrap_or(0)).start as Bits, Some(1)),
            _ if types.is_handle(whole) => {
                (known, handle_count(self.module, self.function[id].ty) << HIGH_HALF, last.or(Some(u8::MAX.into())))
            }
            _ => (known, types.part_lanes(whole, 0).len() as Bits, last),
        };
        if let (Home::Fixed(base), Some(index), Some(last)) = (self.home(args[0]), known, last) {
            self.homes[id] = Home::Fixed(base + stride * last.min(index as Bits));
            return;
        }
        let index = match known {
            Some(index) => self.word(index as Bits),
            None => self.slot(args[1]),
        };
        let (base, out) = (self.slot(args[0]), self.define(id));
        self.push(Step::Offset { base, index, stride, last, out });
    }

    /// The registers of the variable that a pointer is known to point to.
    fn variable(&self, pointer: Value) -> Option<Slot> {
        let (Home::Fixed(bits), pointer) = (self.home(pointer), self.type_of(pointer)) else { return None };
        let ty = pointer.pointee().filter(|_| matches!(pointer.space(), Some(Space::Function | Space::Private)))?;
        Some(Slot { at: address(bits), scalars: self.module.types.lanes(ty), ty })
    }

    fn load(&mut self, id: InstId) {
        let (pointer, out) = (self.function[id].args[0], self.define(id));
        let step = match self.variable(pointer) {
            Some(from) => Step::Move { from, to: out },
            None => Step::Load { pointer: self.slot(pointer), out },
        };
        self.push(step);
    }

    fn store(&mut self, pointer: Value, value: Value) {
        match self.variable(pointer) {
            Some(to) => self.copy(value, to),
            None => {
                let step = Step::Store { pointer: self.slot(pointer), value: self.slot(value) };
                self.push(step);
            }
        }
    }

    fn call(&mut self, id: InstId, callee: FunctionId) {
        let Frame { start, params, result } = self.frame(callee);
        for (&arg, param) in self.function[id].args.iter().zip(params) {
            self.copy(arg, param);
        }
        self.exit(Exit::Call { callee, start });
        let to = self.define(id);
        self.push(Step::Move { from: result, to });
    }

    fn watch(&mut self, id: InstId) {
        let place = Place { function: self.id, inst: id };
        if !(self.watched)(place) {
            return;
        }
        let inst = &self.function[id];
        let has_slots = inst.op.is_evaluable() && inst.op != Op::Extract;
        let args = if has_slots { self.slots(&inst.args) } else { smallvec![] };
        let shown = shown_value(self.module, self.function, id);
        let value = shown.map_or(Slot::default(), |value| self.variable(value).unwrap_or_else(|| self.slot(value)));
        self.block().steps.push(Step::Watch { place, value, args });
        self.block().places.push(place);
    }

    pub(crate) fn place(&self) -> Place {
        Place { function: self.id, inst: self.current }
    }

    fn type_of(&self, value: Value) -> Type {
        self.module.type_of(self.function, value)
    }

    fn home(&self, value: Value) -> Home {
        match value {
            Value::Inst(id) => self.homes[id],
            Value::Global(id) => self.globals[id],
            Value::Const(id) => Home::Constant(id),
        }
    }

    pub(crate) fn slot(&mut self, value: Value) -> Slot {
        let ty = self.type_of(value);
        match self.home(value) {
            Home::Registers(slot) => slot,
            Home::Fixed(bits) => Slot { ty, ..self.word(bits) },
            Home::Constant(id) => self.constants.get(&id).copied().unwrap_or_else(|| {
                let slot = self.preset(ty, Preset::Value(Value::Const(id)));
                self.constants.insert(id, slot);
                slot
            }),
        }
    }

    fn slots(&mut self, values: &[Value]) -> Slots {
        values.iter().map(|&value| self.slot(value)).collect()
    }

    fn word(&mut self, bits: Bits) -> Slot {
        self.words.get(&bits).copied().unwrap_or_else(|| {
            let slot = self.preset(Type::U32, Preset::Bits(bits));
            self.words.insert(bits, slot);
            slot
        })
    }

    fn preset(&mut self, ty: Type, preset: Preset) -> Slot {
        let slot = self.fresh(ty);
        self.presets.push((slot, preset));
        slot
    }

    fn scalar_count(&self, ty: Type) -> usize {
        self.module.types.lanes(ty).max((ty != Type::Void).into())
    }

    /// Registers that nothing else has used.
    fn fresh(&mut self, ty: Type) -> Slot {
        let slot = Slot { at: self.registers, scalars: self.scalar_count(ty), ty };
        // Past the limit the program is refused, so all that matters is that addresses do not overflow.
        self.registers = (self.registers + slot.scalars).min(MAX_SCALARS + 1);
        slot
    }

    pub(crate) fn temporary(&mut self, ty: Type) -> Slot {
        let scalars = self.scalar_count(ty);
        match self.free.get_mut(&scalars).and_then(Vec::pop) {
            Some(at) => Slot { at, scalars, ty },
            None => self.fresh(ty),
        }
    }

    pub(crate) fn release(&mut self, slot: Slot) {
        self.free.entry(slot.scalars).or_default().push(slot.at);
    }

    pub(crate) fn define(&mut self, id: InstId) -> Slot {
        let slot = self.temporary(self.function[id].ty);
        self.homes[id] = Home::Registers(slot);
        slot
    }

    pub(crate) fn copy(&mut self, value: Value, to: Slot) {
        let from = self.slot(value);
        self.push(Step::Move { from, to });
    }

    pub(crate) fn block(&mut self) -> &mut Block {
        self.blocks.last_mut().expect("a block is always open")
    }

    pub(crate) fn push(&mut self, step: Step) {
        let scalars = match step {
            Step::Move { to: slot, .. } | Step::Clear(slot) | Step::Store { value: slot, .. } => slot.scalars,
            Step::Load { out, .. } | Step::Lookup { out, .. } | Step::Pure { out, .. } => out.scalars,
            _ => 0,
        };
        self.block().weight += 1 + scalars as u64 / 2;
        let place = self.place();
        self.block().steps.push(step);
        self.block().places.push(place);
    }
}

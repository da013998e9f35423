//! An entry point and its callees as one flat list of blocks over registers.
//!
//! Blocks are in the order of the text, callees first. A wave always runs the earliest block at which any of its
//! invocations waits. That alone makes them meet again after a branch, a loop or a call, with no stack.

mod control;
mod lifetimes;
mod lower;
mod memory;

use std::rc::Rc;

use smallvec::SmallVec;

pub(super) use memory::{Allocation, Memory};

use super::assign::{Assignment, assignments, override_assignments};
use super::scene::Scene;
use super::wiring::Wiring;
use crate::ir::{Bits, Const, Function, FunctionId, GlobalId, Inst, InstId, Module, Place, Space, Table, Type, Value};
use crate::ops::Op;

/// The registers that hold one value, a scalar in each.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Slot {
    pub at: usize,
    pub scalars: usize,
    pub ty: Type,
}

impl Slot {
    /// For a pointer: whether its address is a register's, and not one in shared memory.
    pub(super) fn points_to_registers(self) -> bool {
        matches!(self.ty.space(), Some(Space::Function | Space::Private))
    }

    fn overlaps(self, other: Slot) -> bool {
        self.at < other.at + other.scalars && other.at < self.at + self.scalars
    }
}

pub(super) type Slots = SmallVec<[Slot; 3]>;

/// A pointer has a register or an index into shared memory in its low half. The high half is the length of the
/// open array that it leads to. A texture has its global's index in the low half and its element in the high.
pub(super) const HIGH_HALF: u32 = 32;

pub(super) fn address(pointer: Bits) -> usize {
    pointer as u32 as usize
}

#[derive(Clone, Debug)]
pub(super) enum Step {
    /// An op that the op table evaluates.
    Pure {
        op: Op,
        args: Slots,
        out: Slot,
    },
    /// An op that needs shared memory, textures or other invocations.
    Stateful {
        op: Op,
        args: Slots,
        out: Slot,
    },
    /// One part of a constant, which need not be copied for every invocation.
    Lookup {
        table: Const,
        index: Slot,
        out: Slot,
    },
    /// `base + stride * index`. Without a `last` index, the pointer has the length.
    Offset {
        base: Slot,
        index: Slot,
        stride: Bits,
        last: Option<Bits>,
        out: Slot,
    },
    /// Copies for the active invocations only.
    Move {
        from: Slot,
        to: Slot,
    },
    Clear(Slot),
    Load {
        pointer: Slot,
        out: Slot,
    },
    Store {
        pointer: Slot,
        value: Slot,
    },
    /// Shows an instruction's value to the watcher.
    Watch {
        place: Place,
        value: Slot,
        args: Slots,
    },
}

/// A block whose position may not be known yet.
#[derive(Clone, Copy, Debug)]
pub(super) struct Label(usize);

#[derive(Clone, Debug, Default)]
pub(super) enum Exit {
    Jump(Label),
    Branch {
        condition: Slot,
        accept: Label,
        reject: Label,
    },
    Switch {
        selector: Slot,
        cases: Vec<(u32, Label)>,
        default: Label,
    },
    /// The callee comes back to the next block.
    Call {
        callee: FunctionId,
        start: Label,
    },
    Return(FunctionId),
    /// Waits for the other waves, then goes on to the next block.
    Barrier,
    Finish,
    #[default]
    Unreachable,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Block {
    pub steps: Vec<Step>,
    /// The instruction that each step is part of.
    pub places: Vec<Place>,
    pub exit: Exit,
    /// The instruction that the exit is part of.
    pub exit_place: Option<Place>,
    /// Whether it has a fence for storage buffers. A fence needs no step: every write is seen at once here.
    pub has_storage_fence: bool,
    /// How many instructions of the IR it stands for.
    pub instructions: usize,
    /// What it takes from the budget.
    pub weight: u64,
}

/// The blocks of one `loop`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Loop {
    pub place: Place,
    /// The block that jumps into it.
    pub before: usize,
    /// The first block of its body.
    pub header: usize,
    pub after: usize,
}

/// What a register holds before a wave starts.
#[derive(Clone, Copy, Debug)]
pub(super) enum Preset {
    Bits(Bits),
    /// A constant, an override, or a private variable's first value.
    Value(Value),
}

/// How a function is called.
#[derive(Clone, Debug)]
pub(super) struct Frame {
    pub start: Label,
    pub params: Vec<Slot>,
    pub result: Slot,
}

pub(super) struct Program<'m> {
    pub module: &'m Module,
    pub wiring: Rc<Wiring>,
    pub entry: &'m Function,
    pub frame: Frame,
    /// Those of the entry point and of all that it calls.
    pub frames: Table<FunctionId, Option<Frame>>,
    pub blocks: Vec<Block>,
    pub loops: Vec<Loop>,
    labels: Vec<usize>,
    pub registers: usize,
    pub presets: Vec<(Slot, Preset)>,
    pub memory: Memory,
    /// How many invocations have to run in step: a subgroup, a quad or one.
    pub company: usize,
}

impl<'m> Program<'m> {
    /// Lays out an entry point. The machine reports the value of each instruction that `watched` accepts.
    pub(crate) fn new(
        module: &'m Module,
        wiring: Rc<Wiring>,
        entry: FunctionId,
        scene: &Scene,
        watched: &dyn Fn(Place) -> bool,
    ) -> Result<Self, String> {
        let assignments = if wiring.has_host() {
            override_assignments(module, &scene.set)
        } else {
            assignments(module, &scene.set).map_err(|error| error.message)?
        };
        lower::program(module, wiring, entry, scene, assignments, watched)
    }

    /// The same with no wiring, and with these values in place of those that the scene sets.
    pub(crate) fn with_assignments(
        module: &'m Module,
        entry: FunctionId,
        scene: &Scene,
        assignments: Vec<Assignment>,
        watched: &dyn Fn(Place) -> bool,
    ) -> Result<Self, String> {
        lower::program(module, Rc::default(), entry, scene, assignments, watched)
    }

    pub(crate) fn inst(&self, place: Place) -> &'m Inst {
        &self.module.functions[place.function][place.inst]
    }

    /// The registers of each private variable.
    pub(crate) fn private_variables(&self) -> impl Iterator<Item = (GlobalId, Slot)> {
        self.presets.iter().filter_map(|&(slot, preset)| match preset {
            Preset::Value(Value::Global(id)) if self.module.globals[id].ty.space().is_some() => Some((id, slot)),
            _ => None,
        })
    }

    pub(crate) fn block_at(&self, label: Label) -> usize {
        self.labels[label.0]
    }
}

/// What watching an instruction shows: its result, its variable, or the value that it stores, returns or branches on.
pub(super) fn shown_value(module: &Module, function: &Function, id: InstId) -> Option<Value> {
    let inst = &function[id];
    let is_data = |value: &Value| module.types.is_constructible(module.type_of(function, *value));
    match inst.op {
        Op::Var => Some(id.into()),
        Op::BreakIf => Some(inst.args[0]),
        Op::Access | Op::Loop => None,
        _ => std::iter::once(id.into()).chain(inst.args.iter().rev().copied()).find(is_data),
    }
}

/// The invocations in a subgroup.
pub(super) const SUBGROUP: usize = 32;

/// The invocations that a derivative reads.
const QUAD: usize = 4;

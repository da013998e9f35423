//! What each instruction and function reads and writes, as far as the order of evaluation depends on it.

use smallvec::SmallVec;

use crate::ir::{Function, FunctionId, Id, InstId, Module, Table, TextureKind, Type, Value};
use crate::ops::{Effect, Op};

/// Kinds of state outside a function, one to a bit. Globals share bits, which only costs a temporary now and then.
pub type Classes = u64;

const GLOBAL_CLASSES: usize = 62;
const TEXTURES: Classes = 1 << 62;
/// Which invocations are running: derivatives read it, control flow and `discard` write it.
pub const ACTIVITY: Classes = 1 << 63;

#[derive(Clone, Debug, Default)]
pub struct Footprint {
    pub reads: Classes,
    pub writes: Classes,
    /// The variables and pointer parameters that it reaches.
    pub locals: SmallVec<[InstId; 2]>,
    pub writes_locals: bool,
}

impl Footprint {
    pub fn has_effect(&self) -> bool {
        self.writes != 0 || self.writes_locals
    }

    pub fn is_reading(&self) -> bool {
        self.reads != 0 || !self.locals.is_empty()
    }

    fn reach(&mut self, module: &Module, function: &Function, pointer: Value, writes: bool) {
        if !module.type_of(function, pointer).space().is_some_and(|space| space.is_writable()) {
            return;
        }
        match function.root(pointer) {
            Value::Global(id) => {
                let class = 1 << (id.index() % GLOBAL_CLASSES);
                self.reads |= class;
                self.writes |= if writes { class } else { 0 };
            }
            Value::Inst(id) => {
                self.locals.push(id);
                self.writes_locals |= writes;
            }
            Value::Const(_) => {}
        }
    }
}

/// What a call does.
#[derive(Clone, Copy, Debug, Default)]
struct Summary {
    reads: Classes,
    writes: Classes,
    writes_arguments: bool,
}

#[derive(Default)]
pub struct Effects {
    functions: Table<FunctionId, Summary>,
}

impl Effects {
    /// Takes in a function whose callees are known.
    pub fn learn(&mut self, module: &Module, id: FunctionId) {
        let function = &module.functions[id];
        let mut summary = Summary::default();
        for footprint in function.walk().filter_map(|inst| self.of(module, function, inst)) {
            summary.reads |= footprint.reads;
            summary.writes |= footprint.writes;
            summary.writes_arguments |=
                footprint.writes_locals && footprint.locals.iter().any(|&root| function[root].op == Op::Param);
        }
        self.functions[id] = summary;
    }

    /// `None` for an instruction that touches no state by itself.
    pub fn of(&self, module: &Module, function: &Function, id: InstId) -> Option<Footprint> {
        let inst = &function[id];
        let effect = inst.op.def().effect;
        if matches!(effect, Effect::Pure | Effect::Declares | Effect::Control | Effect::Terminator | Effect::None) {
            return None;
        }
        let mut footprint = Footprint::default();
        match (inst.op, effect) {
            (Op::Call(callee), _) => {
                let Summary { reads, writes, writes_arguments } = self.functions[callee];
                (footprint.reads, footprint.writes) = (reads, writes);
                inst.args.iter().for_each(|&arg| footprint.reach(module, function, arg, writes_arguments));
            }
            (Op::TextureStore, _) => footprint.writes = TEXTURES,
            (Op::TextureLoad | Op::TextureLoadOrZero, _) => {
                let ty = module.type_of(function, inst.args[0]);
                if matches!(ty, Type::Texture(texture) if matches!(texture.kind, TextureKind::Storage(..))) {
                    footprint.reads = TEXTURES;
                }
            }
            (_, Effect::Reads | Effect::Writes) => {
                footprint.reach(module, function, inst.args[0], effect == Effect::Writes);
            }
            (_, Effect::Derivative | Effect::Subgroup) => footprint.reads = ACTIVITY,
            (_, Effect::Discards) => footprint.writes = ACTIVITY,
            _ => (footprint.reads, footprint.writes) = (Classes::MAX, Classes::MAX),
        }
        Some(footprint)
    }
}

/// The position of each set bit.
pub fn each_class(mut classes: Classes) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let class = (classes != 0).then(|| classes.trailing_zeros() as usize)?;
        classes &= classes - 1;
        Some(class)
    })
}

//! What instructions and functions do besides giving a value, and so what may be removed, reused or moved.

use std::cell::RefCell;

use smallvec::SmallVec;

use super::alias::{AliasClass, alias_class, is_volatile};
use crate::ir::{Function, FunctionId, Id, Inst, InstId, Module, Scalar, Table, Value};
use crate::ops::{Effect, Op, Speculation};

/// Kinds of state outside a function, one to a bit. Globals share bits, which only makes answers more cautious.
pub(crate) type Classes = u64;

const GLOBAL_CLASSES: usize = 61;
const BUFFERS: Classes = 1 << 61;
const TEXTURES: Classes = 1 << 62;
/// Which invocations are running: derivatives read it, control flow and `discard` write it.
pub(crate) const ACTIVITY: Classes = 1 << 63;

/// The position of each set bit.
pub(crate) fn each_class(mut classes: Classes) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        if classes == 0 {
            return None;
        }
        let class = classes.trailing_zeros() as usize;
        classes &= classes - 1;
        Some(class)
    })
}

/// The state that one instruction reads and writes.
#[derive(Clone, Debug, Default)]
pub(crate) struct Footprint {
    pub reads: Classes,
    pub writes: Classes,
    /// The variables and pointer parameters that it reaches.
    pub locals: SmallVec<[InstId; 2]>,
    pub writes_locals: bool,
}

impl Footprint {
    pub(crate) fn has_effect(&self) -> bool {
        self.writes != 0 || self.writes_locals
    }

    pub(crate) fn is_reading(&self) -> bool {
        self.reads != 0 || !self.locals.is_empty()
    }

    /// A write counts as a read too: it may be to a part only.
    fn reach(&mut self, class: Option<AliasClass>, writes: bool) {
        let bit = match class {
            None => return,
            Some(AliasClass::Local(root)) => {
                self.locals.push(root);
                self.writes_locals |= writes;
                return;
            }
            Some(AliasClass::Global(id)) => 1 << (id.index() % GLOBAL_CLASSES),
            Some(AliasClass::Buffers) => BUFFERS,
            Some(AliasClass::Textures) => TEXTURES,
        };
        self.reads |= bit;
        if writes {
            self.writes |= bit;
        }
    }
}

/// What a function and its callees do, as far as a caller can tell.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Summary {
    pub reads: Classes,
    pub writes: Classes,
    /// Through a pointer parameter.
    pub reads_arguments: bool,
    pub writes_arguments: bool,
    /// It stores to more than its own variables. A barrier or a `discard` alone does not count.
    pub writes_memory: bool,
    pub has_barrier: bool,
    pub has_derivative: bool,
    pub has_subgroup_op: bool,
    pub has_discard: bool,
    /// A loop may end only for the arguments that the function is really given.
    pub has_loop: bool,
}

impl Summary {
    pub(crate) fn has_side_effect(self) -> bool {
        self.writes != 0 || self.writes_arguments
    }

    /// Whether it reads memory that can change.
    pub(crate) fn reads_memory(self) -> bool {
        self.reads & !ACTIVITY != 0 || self.reads_arguments
    }
}

/// Whether an instruction's operands alone decide its result, wherever it runs.
#[inline]
pub(crate) fn is_pure(module: &Module, function: &Function, inst: &Inst) -> bool {
    match inst.op.def().effect {
        Effect::Pure => true,
        Effect::Reads => alias_class(module, function, inst.args[0]).is_none(),
        _ => false,
    }
}

/// Whether an instruction can run on paths that used to skip it. `resolve` brings an operand up to date.
pub(crate) fn is_speculatable(
    module: &Module,
    function: &Function,
    inst: &Inst,
    resolve: impl Fn(Value) -> Value,
) -> bool {
    let is_constant = |position: usize| module.as_constant(resolve(inst.args[position])).is_some();
    let is_safe = match inst.op.def().speculation {
        Speculation::Safe => true,
        Speculation::IfConstant(position) => is_constant(position),
        Speculation::IfFloatOrConstant(position) => {
            inst.ty.scalar().is_some_and(Scalar::is_float) || is_constant(position)
        }
        Speculation::Never => false,
    };
    is_safe && is_pure(module, function, inst)
}

/// The summaries of one module's functions, each worked out when it is first needed.
#[derive(Default)]
pub(crate) struct Effects {
    summaries: RefCell<Table<FunctionId, Option<Summary>>>,
    /// For each function, those whose summaries were made from its own.
    callers: RefCell<Table<FunctionId, Vec<FunctionId>>>,
}

impl Effects {
    /// Whether an instruction has to run even if nothing uses its result. Control flow counts as having to.
    #[inline]
    pub(crate) fn has_side_effect(&self, module: &Module, function: &Function, inst: &Inst) -> bool {
        match (inst.op, inst.op.def().effect) {
            (Op::Call(callee), _) => self.summary(module, callee).has_side_effect(),
            (_, Effect::Reads) => is_volatile(module, function, inst.args[0]),
            (_, Effect::Pure | Effect::None | Effect::Declares) => false,
            (_, Effect::Derivative | Effect::Subgroup) => false,
            _ => true,
        }
    }

    /// Whether an instruction gives the same as an equal one that has run on every path to it.
    ///
    /// A derivative does: the quad has not grown since. A subgroup op does not, as fewer invocations may be left.
    #[inline]
    pub(crate) fn can_value_number(&self, module: &Module, function: &Function, inst: &Inst) -> bool {
        if let Op::Call(callee) = inst.op {
            let callee = self.summary(module, callee);
            return !callee.has_side_effect() && !callee.reads_memory() && !callee.has_subgroup_op;
        }
        is_pure(module, function, inst) || inst.op.def().effect == Effect::Derivative
    }

    /// `None` for an instruction that touches no state by itself.
    pub(crate) fn footprint(&self, module: &Module, function: &Function, id: InstId) -> Option<Footprint> {
        let inst = &function[id];
        let effect = inst.op.def().effect;
        if matches!(effect, Effect::Pure | Effect::Declares | Effect::Control | Effect::Terminator | Effect::None) {
            return None;
        }
        let mut footprint = Footprint::default();
        match (inst.op, effect) {
            (Op::Call(callee), _) => {
                let callee = self.summary(module, callee);
                footprint.reads = callee.reads;
                footprint.writes = callee.writes;
                // The callee's summary has the buffers and textures that it is passed.
                for &arg in inst.args.iter().filter(|&&arg| module.type_of(function, arg).space().is_some()) {
                    footprint.reach(alias_class(module, function, arg), callee.writes_arguments);
                }
            }
            (_, Effect::Reads | Effect::Writes) => {
                // A volatile read has to happen, and in its turn, just as a write has.
                let writes = effect == Effect::Writes || is_volatile(module, function, inst.args[0]);
                footprint.reach(alias_class(module, function, inst.args[0]), writes);
            }
            (_, Effect::Derivative | Effect::Subgroup) => footprint.reads = ACTIVITY,
            (_, Effect::Discards) => footprint.writes = ACTIVITY,
            // Other invocations get to see all memory, and to change it.
            _ => (footprint.reads, footprint.writes) = (Classes::MAX, Classes::MAX),
        }
        Some(footprint)
    }

    pub(crate) fn summary(&self, module: &Module, id: FunctionId) -> Summary {
        if let Some(summary) = self.known(id) {
            return summary;
        }
        // No recursion: call chains can be as long as the source.
        let mut pending = vec![id];
        while let Some(&next) = pending.last() {
            if self.known(next).is_some() {
                pending.pop();
                continue;
            }
            let waiting = pending.len();
            pending.extend(callees(&module.functions[next]).filter(|&callee| self.known(callee).is_none()));
            if pending.len() == waiting {
                let summary = self.summarize(module, next);
                self.summaries.borrow_mut()[next] = Some(summary);
            }
        }
        self.known(id).expect("it was summarised last")
    }

    /// Drops what is known about a function that has changed, and about those that call it.
    #[inline]
    pub(crate) fn invalidate(&mut self, id: FunctionId) {
        if self.summaries.get_mut()[id].is_none() {
            return;
        }
        let mut pending = vec![id];
        while let Some(stale) = pending.pop() {
            self.summaries.get_mut()[stale] = None;
            pending.append(&mut self.callers.get_mut()[stale]);
        }
    }

    fn known(&self, id: FunctionId) -> Option<Summary> {
        self.summaries.borrow()[id]
    }

    /// The summary of a function whose callees have theirs.
    fn summarize(&self, module: &Module, id: FunctionId) -> Summary {
        let function = &module.functions[id];
        let mut summary = Summary::default();
        for inst in function.walk() {
            let op = function[inst].op;
            summary.has_loop |= op == Op::Loop;
            let Some(footprint) = self.footprint(module, function, inst) else { continue };
            let reaches_argument = footprint.locals.iter().any(|&root| function[root].op == Op::Param);
            let writes_argument = reaches_argument && footprint.writes_locals;
            summary.reads |= footprint.reads;
            summary.writes |= footprint.writes;
            summary.reads_arguments |= reaches_argument;
            summary.writes_arguments |= writes_argument;
            summary.writes_memory |= writes_argument;
            match (op, op.def().effect) {
                (Op::Call(callee), _) => {
                    self.callers.borrow_mut()[callee].push(id);
                    let callee = self.summary(module, callee);
                    // Its writes through pointers count only if those lead out of this function too.
                    let writes_outside = callee.writes_memory && callee.writes != 0;
                    summary.writes_memory |= writes_outside || footprint.writes != callee.writes;
                    summary.has_barrier |= callee.has_barrier;
                    summary.has_derivative |= callee.has_derivative;
                    summary.has_subgroup_op |= callee.has_subgroup_op;
                    summary.has_discard |= callee.has_discard;
                    summary.has_loop |= callee.has_loop;
                }
                (_, Effect::Writes) => summary.writes_memory |= footprint.writes != 0,
                (_, Effect::Barrier) => summary.has_barrier = true,
                (_, Effect::Derivative) => summary.has_derivative = true,
                (_, Effect::Subgroup) => summary.has_subgroup_op = true,
                (_, Effect::Discards) => summary.has_discard = true,
                _ => {}
            }
        }
        summary
    }
}

fn callees(function: &Function) -> impl Iterator<Item = FunctionId> {
    function.walk().filter_map(|id| match function[id].op {
        Op::Call(callee) => Some(callee),
        _ => None,
    })
}

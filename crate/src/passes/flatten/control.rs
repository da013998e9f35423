//! Runs a fragment shader on unknown inputs, and writes down what it computes as straight-line code.
//!
//! Calls are followed and loops run until a constant ends them. Where only the inputs can decide, both ways are
//! taken, and `select` joins their values and variables under a mask. For a graph that has loops, each loop stays.

use rustc_hash::FxHashMap;

use super::limits::{self, MAX_BLIND_TRIPS, MAX_SIZE, MAX_WORK, Unrolling};
use super::straight::Straight;
use super::{GraphKind, Obstacles};
use crate::diagnostic::Diagnostic;
use crate::ir::{
    Build, Case, FunctionId, GlobalId, GlobalKind, Initializer, Inst, InstId, Item, MAX_NESTING, Operands, Place,
    Position, RegionId, Space, Type, Value,
};
use crate::ops::{Effect, Op};
use crate::passes::remove_unused_items::keep_only;
use crate::passes::shared::regions::{remove_tail, terminate};
use crate::registry::nnef::picture_entry;
use crate::transform::{Context, Pass, Scope, ValueMap};

pub(crate) struct FlattenControl(pub GraphKind, pub Obstacles);

impl Pass for FlattenControl {
    fn name(&self) -> &'static str {
        match self.0 {
            GraphKind::Nnef => "flatten-control",
            GraphKind::Onnx => "mask-control",
        }
    }

    fn help(&self) -> &'static str {
        match self.0 {
            GraphKind::Nnef => {
                "Inlines every call and unrolls every loop of a fragment shader; branches and early exits become masks"
            }
            GraphKind::Onnx => {
                "Inlines every call of a fragment shader; branches and early exits become masks, and loops stay"
            }
        }
    }

    fn scope(&self) -> Scope {
        Scope::Module
    }

    fn transform_module(&mut self, cx: &mut Context) {
        let FlattenControl(kind, obstacles) = *self;
        match picture_entry(cx.module()) {
            Ok(entry) => {
                _ = cx.open(Item::Function(entry), |cx| flatten(cx, kind).map_err(|error| obstacles.meet(cx, *error)))
            }
            Err(error) => return obstacles.meet(cx, error),
        }
        if obstacles == Obstacles::Refuse {
            keep_only(cx, |kind| matches!(kind, GlobalKind::Resource(_) | GlobalKind::Override { .. }));
        }
    }
}

pub(super) type Result<T> = std::result::Result<T, Box<Diagnostic>>;

/// The new code goes before the old, and whichever is not wanted in the end is removed.
fn flatten(cx: &mut Context, kind: GraphKind) -> Result<()> {
    let (function, body) = (cx.function_id(), cx.function().body());
    let Some(first) = cx[body].first() else { return Ok(()) };
    cx.at(Position::Before(first));
    let (out, globals, loops) = (Straight::new(cx), FxHashMap::default(), Vec::new());
    let (position, guards) = (Position::Before(first), Vec::new());
    let mut flattener =
        Flattener { out, kind, globals, loops, guards, discards_end_pixels: false, first, position, depth: 0 };
    let memory = flattener.initial_memory();
    let end = match flattener.body(Frame::of(function), memory) {
        Ok(end) => end,
        Err(error) => {
            while let Some(made) = cx[first].previous() {
                cx.remove(made, "flattening was given up");
            }
            return Err(error);
        }
    };
    let discards = flattener.out.truth(end.memory[DISCARDED]);
    if discards != Some(false) {
        let guard = cx.emit(Op::If, Type::Void, &[end.memory[DISCARDED]]);
        let arms = [(); 2].map(|()| cx.add_region(guard, Vec::new()));
        cx.at(Position::End(arms[0])).emit(Op::Discard, Type::Void, &[]);
        arms.into_iter().for_each(|arm| _ = terminate(cx, arm, Op::Yield, &[]));
    }
    cx.at(Position::Before(first)).emit(Op::Return, Type::Void, &end.values);
    if let Some(last) = cx[first].previous() {
        remove_tail(cx, last, "straight-line code took its place");
    }
    Ok(())
}

/// The value of each variable that is in scope, after whether the pixel has been discarded.
pub(super) type Memory = Vec<Value>;
pub(super) const DISCARDED: usize = 0;

#[derive(Clone)]
struct Pointer {
    root: Root,
    path: Operands,
}

#[derive(Clone, Copy)]
enum Root {
    Variable(usize),
    Buffer(GlobalId),
}

/// One call of a function.
pub(super) struct Frame {
    pub function: FunctionId,
    values: ValueMap,
    pointers: FxHashMap<InstId, Pointer>,
}

impl Frame {
    fn of(function: FunctionId) -> Frame {
        Frame { function, values: ValueMap::default(), pointers: FxHashMap::default() }
    }

    fn get(&self, value: Value) -> Value {
        value.inst().and_then(|id| self.values.get(&id).copied()).unwrap_or(value)
    }

    pub(super) fn bind(&mut self, ids: &[InstId], values: &[Value]) {
        self.values.extend(ids.iter().copied().zip(values.iter().copied()));
    }
}

/// The pixels that leave some code in one way.
pub(super) struct Path {
    /// Which of those that entered the code they are.
    pub mask: Value,
    pub values: Operands,
    pub memory: Memory,
}

/// A path for each of these ways, if any pixel can take it.
pub(super) type Exits = [Option<Path>; 4];
pub(super) const YIELD: usize = 0;
pub(super) const BREAK: usize = 1;
pub(super) const CONTINUE: usize = 2;
const RETURN: usize = 3;

/// Pieces of code that run one after another.
pub(super) struct Sequence {
    /// The pixels that have not left it yet.
    pub active: Value,
    pub exits: Exits,
    /// How many variables outlive it.
    variables: usize,
}

pub(super) struct Flattener<'a, 'c> {
    pub out: Straight<'a, 'c>,
    kind: GraphKind,
    /// Where the private variables are in memory.
    globals: FxHashMap<GlobalId, usize>,
    loops: Vec<Unrolling>,
    /// The conditions around the code that is being flattened, each with whether it holds there.
    pub guards: Vec<(Value, bool)>,
    /// Whether a discard has been met after which the pixel runs no further.
    pub discards_end_pixels: bool,
    /// The first instruction of the old code.
    first: InstId,
    /// Where the new code goes.
    position: Position,
    depth: usize,
}

impl Flattener<'_, '_> {
    fn initial_memory(&mut self) -> Memory {
        let mut memory = vec![self.out.boolean(false)];
        for id in self.out.cx.module().globals.ids() {
            let global = self.out.cx.module().globals[id].clone();
            if let (Some(Space::Private), Some(ty)) = (global.ty.space(), global.ty.pointee()) {
                self.out.span = global.span;
                self.globals.insert(id, memory.len());
                memory.push(match &global.init {
                    Some(init) => self.initial(init),
                    None => self.out.cx.tables().zero(ty),
                });
            }
        }
        memory
    }

    fn initial(&mut self, init: &Initializer) -> Value {
        let value = init.replay(|inst, args| Some(self.out.make(inst.op, inst.ty, args)));
        value.expect("every instruction was made")
    }

    fn body(&mut self, mut frame: Frame, memory: Memory) -> Result<Path> {
        let function = &self.out.cx.module().functions[frame.function];
        let (body, span) = (function.body(), function.span);
        let mut exits = self.region(&mut frame, body, memory)?;
        exits[RETURN].take().ok_or_else(|| Diagnostic::error(span, "this function never returns").into())
    }

    pub(super) fn sequence(&mut self, memory: &Memory) -> Sequence {
        Sequence { active: self.out.boolean(true), exits: Exits::default(), variables: memory.len() }
    }

    pub(super) fn region(&mut self, frame: &mut Frame, region: RegionId, mut memory: Memory) -> Result<Exits> {
        self.depth += 1;
        self.out.work += memory.len();
        let mut sequence = self.sequence(&memory);
        let outer_guards = self.guards.len();
        let is_entry = frame.function == self.out.cx.function_id();
        let first = self.out.cx.module().functions[frame.function][region].first();
        let mut next = if self.depth == 1 { Some(self.first) } else { first };
        while let Some(id) = next {
            let inst = self.out.cx.module().functions[frame.function][id].clone();
            next = inst.next();
            if is_entry {
                self.out.cx.focus(id);
                self.out.cx.at(self.position);
            }
            self.begin(&inst)?;
            let args: Operands = inst.args.iter().map(|&arg| frame.get(arg)).collect();
            self.guards.truncate(outer_guards);
            self.guards.push((sequence.active, true));
            let exits = match inst.op {
                Op::If => self.branch(frame, &inst, args[0], memory)?,
                Op::Switch => self.switch(frame, &inst, args[0], memory)?,
                Op::Loop if self.kind == GraphKind::Onnx => self.mask_loop(frame, &inst, args, memory)?,
                Op::Loop => self.unroll(frame, &inst, args, memory)?,
                op if op.is_terminator() => {
                    self.terminator(frame, id, args, memory, &mut sequence);
                    break;
                }
                _ => {
                    self.instruction(frame, id, &inst, &args, &mut memory)?;
                    continue;
                }
            };
            self.out.span = inst.span;
            let Some(onward) = self.pass_through(&mut sequence, exits, YIELD) else { break };
            frame.bind(inst.results(), &onward.values);
            memory = onward.memory;
        }
        self.depth -= 1;
        self.guards.truncate(outer_guards);
        Ok(self.finish(sequence.exits))
    }

    pub(super) fn guarded<T>(&mut self, guards: &[(Value, bool)], work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.guards.len();
        self.guards.extend(guards);
        let result = work(self);
        self.guards.truncate(outer);
        result
    }

    /// Has new code go elsewhere, and returns where it went until now.
    pub(super) fn move_to(&mut self, position: Position) -> Position {
        self.out.cx.at(position);
        std::mem::replace(&mut self.position, position)
    }

    fn begin(&mut self, inst: &Inst) -> Result<()> {
        self.out.span = inst.span.or(self.out.span);
        self.out.work += 1;
        if self.depth > MAX_NESTING {
            let message = format!("calls and control flow nest more than {MAX_NESTING} deep here");
            return Err(Diagnostic::error(inst.span, message).into());
        }
        match self.out.size > MAX_SIZE || self.out.work > MAX_WORK {
            true => Err(limits::too_large(self.out.cx, self.kind, &self.loops, inst.span).into()),
            false => Ok(()),
        }
    }

    fn terminator(&mut self, frame: &Frame, id: InstId, values: Operands, memory: Memory, sequence: &mut Sequence) {
        let function = &self.out.cx.module().functions[frame.function];
        let way = match function[id].op {
            Op::Yield => YIELD,
            Op::Break => BREAK,
            Op::Continue => CONTINUE,
            Op::Return => RETURN,
            Op::BreakIf => {
                let results = function.target(id).map_or(0, |owner| function[owner].results().len());
                let (next, results) = values[1..].split_at(values.len() - 1 - results);
                self.note_condition(values[0]);
                for (way, mask, values) in [(BREAK, values[0], results), (YIELD, self.out.not(values[0]), next)] {
                    self.leave(sequence, way, Path { mask, values: values.into(), memory: memory.clone() });
                }
                return;
            }
            _ => return,
        };
        let mask = self.out.boolean(true);
        self.leave(sequence, way, Path { mask, values, memory });
    }

    /// Pixels that left earlier keep what they left with.
    fn leave(&mut self, sequence: &mut Sequence, way: usize, mut path: Path) {
        if self.out.truth(path.mask) != Some(false) {
            path.memory.truncate(sequence.variables);
            sequence.exits[way] = self.join(sequence.active, Some(path), sequence.exits[way].take());
        }
    }

    /// Takes in the exits of one piece of a sequence, and returns the path that goes on to the next piece.
    pub(super) fn pass_through(&mut self, sequence: &mut Sequence, mut exits: Exits, onward: usize) -> Option<Path> {
        let onward = exits[onward].take();
        for (way, path) in exits.into_iter().enumerate() {
            path.into_iter().for_each(|path| self.leave(sequence, way, path));
        }
        let onward = onward?;
        sequence.active = self.out.and(sequence.active, onward.mask);
        (self.out.truth(sequence.active) != Some(false)).then_some(onward)
    }

    /// If there is only one way out, every pixel takes it.
    pub(super) fn finish(&mut self, mut exits: Exits) -> Exits {
        if exits.iter().flatten().count() == 1 {
            exits.iter_mut().flatten().for_each(|only| only.mask = self.out.boolean(true));
        }
        exits
    }

    /// `accept` where the condition holds, and `reject` elsewhere.
    fn join(&mut self, condition: Value, accept: Option<Path>, reject: Option<Path>) -> Option<Path> {
        let mut mask = |path: &Option<Path>| path.as_ref().map_or_else(|| self.out.boolean(false), |path| path.mask);
        let (accepted, rejected) = (mask(&accept), mask(&reject));
        let mask = self.out.select(condition, accepted, rejected);
        let path = match (accept, reject) {
            (Some(mut path), Some(other)) => {
                let others = other.values.into_iter().chain(other.memory);
                for (value, other) in path.values.iter_mut().chain(&mut path.memory).zip(others) {
                    *value = self.out.select(condition, *value, other);
                }
                path
            }
            (accept, reject) => accept.or(reject)?,
        };
        Some(Path { mask, ..path })
    }

    fn join_all(&mut self, condition: Value, accept: Exits, mut reject: Exits) -> Exits {
        for (accept, joined) in accept.into_iter().zip(&mut reject) {
            *joined = self.join(condition, accept, joined.take());
        }
        reject
    }

    fn note_condition(&mut self, condition: Value) {
        if let Some(unrolling) = self.loops.last_mut().filter(|unrolling| unrolling.trips == 1) {
            unrolling.conditions.push(condition);
        }
    }

    fn branch(&mut self, frame: &mut Frame, inst: &Inst, condition: Value, memory: Memory) -> Result<Exits> {
        if let Some(holds) = self.out.truth(condition) {
            return self.region(frame, inst.regions()[usize::from(!holds)], memory);
        }
        self.note_condition(condition);
        let accept =
            self.guarded(&[(condition, true)], |this| this.region(frame, inst.regions()[0], memory.clone()))?;
        let reject = self.guarded(&[(condition, false)], |this| this.region(frame, inst.regions()[1], memory))?;
        self.out.span = inst.span;
        Ok(self.join_all(condition, accept, reject))
    }

    fn switch(&mut self, frame: &mut Frame, inst: &Inst, selector: Value, memory: Memory) -> Result<Exits> {
        let (mut chosen, mut fallback, mut is_decided) = (Vec::new(), None, false);
        for &region in inst.regions() {
            let mut condition = self.out.boolean(false);
            for case in self.out.cx.module().functions[frame.function][region].cases.clone() {
                match case {
                    Case::Default if !is_decided => fallback = Some(region),
                    Case::Default => {}
                    Case::Value(bits) => {
                        let matches = self.out.is(selector, bits);
                        condition = self.out.or(condition, matches);
                    }
                }
            }
            match self.out.truth(condition) {
                Some(true) => (fallback, is_decided) = (Some(region), true),
                None if fallback != Some(region) => chosen.push((condition, region)),
                _ => {}
            }
        }
        let none_is_chosen: Vec<(Value, bool)> = chosen.iter().map(|&(condition, _)| (condition, false)).collect();
        let mut exits = match fallback {
            Some(region) => self.guarded(&none_is_chosen, |this| this.region(frame, region, memory.clone()))?,
            None => Exits::default(),
        };
        for (condition, region) in chosen {
            let taken = self.guarded(&[(condition, true)], |this| this.region(frame, region, memory.clone()))?;
            self.out.span = inst.span;
            exits = self.join_all(condition, taken, exits);
        }
        exits.swap(YIELD, BREAK);
        Ok(self.finish(exits))
    }

    fn unroll(&mut self, frame: &mut Frame, inst: &Inst, values: Operands, memory: Memory) -> Result<Exits> {
        let (mut sequence, level) = (self.sequence(&memory), self.loops.len());
        let mut path = Path { mask: sequence.active, values, memory };
        self.loops.push(Unrolling { span: inst.span, ..Unrolling::default() });
        for (&region, onward) in inst.regions().iter().zip([CONTINUE, YIELD]).cycle() {
            if onward == CONTINUE {
                let unrolling = &mut self.loops[level];
                (unrolling.trips, unrolling.blind_trips) = (unrolling.trips + 1, unrolling.blind_trips + 1);
                if unrolling.blind_trips > MAX_BLIND_TRIPS {
                    return Err(limits::unbounded(self.out.cx, unrolling).into());
                }
            }
            frame.bind(self.out.cx.module().functions[frame.function][region].params(), &path.values);
            let exits = self.region(frame, region, path.memory)?;
            self.out.span = inst.span;
            let Some(next) = self.pass_through(&mut sequence, exits, onward) else { break };
            path = next;
        }
        self.loops.pop();
        sequence.exits.swap(YIELD, BREAK);
        Ok(self.finish(sequence.exits))
    }

    fn pointer(&self, frame: &Frame, value: Value) -> Pointer {
        let root = match value {
            Value::Global(id) => self.globals.get(&id).map_or(Root::Buffer(id), |&slot| Root::Variable(slot)),
            _ => return value.inst().map(|id| frame.pointers[&id].clone()).expect("no constant is a pointer"),
        };
        Pointer { root, path: Operands::new() }
    }

    fn instruction(
        &mut self,
        frame: &mut Frame,
        id: InstId,
        inst: &Inst,
        args: &[Value],
        memory: &mut Memory,
    ) -> Result<()> {
        let function = frame.function;
        let unsupported = |this: &Self| limits::unsupported(this.out.cx.module(), this.kind, function, inst);
        match (inst.op, inst.ty.pointee()) {
            (Op::Comment { .. }, _) => {}
            (Op::Discard | Op::TerminateInvocation, _) => {
                self.discards_end_pixels |= inst.op == Op::TerminateInvocation;
                memory[DISCARDED] = self.out.boolean(true);
            }
            (Op::Var, Some(ty)) => {
                frame.pointers.insert(id, Pointer { root: Root::Variable(memory.len()), path: Operands::new() });
                self.out.work += self.out.cx.module().types.lanes(ty);
                memory.push(args.first().copied().unwrap_or_else(|| self.out.cx.tables().zero(ty)));
            }
            (Op::Access | Op::Let, Some(_)) => {
                let mut pointer = self.pointer(frame, inst.args[0]);
                pointer.path.extend_from_slice(&args[1..]);
                frame.pointers.insert(id, pointer);
            }
            (Op::Load, _) => {
                let Pointer { root, path } = self.pointer(frame, inst.args[0]);
                let whole = match root {
                    Root::Variable(slot) => memory[slot],
                    Root::Buffer(global) => self.buffer(global).ok_or_else(|| unsupported(self))?,
                };
                frame.values.insert(id, path.iter().fold(whole, |whole, &index| self.out.extract(whole, index)));
            }
            (Op::Store, _) => match self.pointer(frame, inst.args[0]) {
                Pointer { root: Root::Variable(slot), path } => {
                    memory[slot] = self.out.insert(memory[slot], &path, args[1])
                }
                _ => return Err(unsupported(self).into()),
            },
            (Op::Call(callee), _) => {
                let end = self.body(self.frame_for(callee, frame, inst, args), std::mem::take(memory))?;
                frame.bind(&[id], &end.values);
                *memory = end.memory;
            }
            (op, _) if op.is_evaluable() || self.reads_other_tensors(op, args) => {
                let value = self.out.copy(Place { function: frame.function, inst: id }, args, &mut frame.values);
                frame.values.insert(id, value);
                let is_test = inst.ty.scalar() == Type::BOOL.scalar() && self.out.cx.type_of(args[0]) != inst.ty;
                if let Some(unrolling) = self.loops.last_mut().filter(|_| is_test && value.inst().is_none()) {
                    unrolling.blind_trips = 0;
                }
            }
            _ => return Err(unsupported(self).into()),
        }
        Ok(())
    }

    /// Whether an op reads a texture or the pixel's neighbours, in a graph that can.
    fn reads_other_tensors(&self, op: Op, args: &[Value]) -> bool {
        let types: Vec<Type> = args.iter().map(|&arg| self.out.cx.type_of(arg)).collect();
        let reads_texture = op != Op::TextureStore && crate::ops::texture_roles(op, &types).is_some();
        self.kind == GraphKind::Onnx && (reads_texture || op.def().effect == Effect::Derivative)
    }

    /// All that a buffer holds, if that is one value.
    fn buffer(&mut self, global: GlobalId) -> Option<Value> {
        let module = self.out.cx.module();
        let ty = module.globals[global].ty.pointee().filter(|&ty| module.types.is_constructible(ty))?;
        (module.types.lanes(ty) <= MAX_SIZE).then(|| self.out.make(Op::Load, ty, &[global.into()]))
    }

    fn frame_for(&self, callee: FunctionId, caller: &Frame, call: &Inst, args: &[Value]) -> Frame {
        let (mut frame, function) = (Frame::of(callee), &self.out.cx.module().functions[callee]);
        for (at, &param) in function.params().iter().enumerate() {
            match function[param].ty {
                Type::Pointer(..) => _ = frame.pointers.insert(param, self.pointer(caller, call.args[at])),
                _ => _ = frame.values.insert(param, args[at]),
            }
        }
        frame
    }
}

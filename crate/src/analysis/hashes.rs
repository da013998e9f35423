//! Finds hash noise, such as `fract(sin(x) * 43758.5)`, and the arithmetic that feeds it.
//!
//! A hash takes the low bits of a large number. One different rounding on the way there gives other noise, and so
//! another picture. Even a change that keeps every bit in the interpreter can do that on a GPU: a driver contracts
//! and merges what it finds side by side, so `x * a * b` rounds otherwise than `vec3(x * a) * b`.
//!
//! The analysis estimates how large each value is, takes a periodic function of a large one to be a hash, and goes
//! back from there until it meets whole numbers. It follows values through variables, calls and control flow.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::numbers;
use crate::ir::{Function, FunctionId, GlobalId, Inst, InstId, Module, Place, Table, Value};
use crate::ops::Op;

/// The fraction of a number this large is taken to be a hash. Hashes without a sine get there by squaring about 20.
const LARGE: f32 = 300.0;
/// From here on the last bit of a number shows by itself, with no jump to magnify it: in its sine, or in its
/// difference from a number near it. Smaller angles are fine ripples.
const HUGE: f32 = 10_000.0;
/// A constant this large that is only chosen or stored stands for "no hit", and reaches no pixel.
const SENTINEL: f32 = 1e9;
/// Sums and products of whole numbers are taken to be exact up to this estimate, a quarter of what an `f32` holds.
const EXACT: f32 = (1 << 22) as f32;

/// What a value is to the hashes of a module. Each role includes the one before it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum HashRole {
    #[default]
    Unrelated,
    /// Its last bits reach a hash.
    Feeds,
    /// They do so through sums and products alone, as those of the sine above.
    Magnified,
    /// They are what is left when two large numbers cancel, whatever ops lie between.
    Exposed,
}

#[derive(Default)]
pub(crate) struct Hashes {
    roles: Table<FunctionId, Table<InstId, HashRole>>,
}

impl Hashes {
    pub(crate) fn of(module: &Module) -> Hashes {
        let order = module.callees_first();
        let mut sizes = Sizes::default();
        // Results go up to callers first, and then arguments down to callees.
        if order.len() > 1 {
            order.iter().for_each(|&id| sizes.estimate_function(module, id));
            sizes.seeds.clear();
        }
        order.iter().rev().for_each(|&id| sizes.estimate_function(module, id));
        let mut hashes = Hashes::default();
        if !sizes.seeds.is_empty() {
            hashes.trace_back(module, sizes);
        }
        hashes
    }

    pub(crate) fn role(&self, place: Place) -> HashRole {
        self.roles[place.function][place.inst]
    }

    /// Has an instruction that is made from another, or stands in for it, take its role too.
    #[inline]
    pub(crate) fn inherit(&mut self, from: Place, to: Place) {
        let role = self.role(from);
        if role > self.role(to) {
            self.roles[to.function][to.inst] = role;
        }
    }

    fn trace_back(&mut self, module: &Module, sizes: Sizes) {
        let flows = Flows::of(module);
        let mut shared_roles = FxHashMap::<Node, HashRole>::default();
        let mut pending = sizes.seeds;
        while let Some((node, role)) = pending.pop() {
            let known = match node {
                Node::Inst(place) if sizes.values[place.function][place.inst].is_some_and(|size| size.is_whole) => {
                    continue;
                }
                Node::Inst(place) => &mut self.roles[place.function][place.inst],
                _ => shared_roles.entry(node).or_default(),
            };
            if *known >= role {
                continue;
            }
            *known = role;
            pending.extend(flows.sources.get(&node).into_iter().flatten().map(|&source| (source, role)));
            let Node::Inst(place) = node else { continue };
            let inst = &module.functions[place.function][place.inst];
            let passed_on = if role == HashRole::Exposed || is_linear(inst.op) { role } else { HashRole::Feeds };
            let operands = inst.args.iter().filter_map(|&arg| Node::of(place.function, arg));
            pending.extend(operands.map(|operand| (operand, passed_on)));
        }
    }
}

/// Whether an error in an operand comes out in proportion.
fn is_linear(op: Op) -> bool {
    matches!(op, Op::Mul | Op::Add | Op::Sub | Op::Neg | Op::Abs | Op::Load | Op::Access | Op::Var)
        || op.def().rearranges()
}

/// A value or, for a pointer, what it points to.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Node {
    Inst(Place),
    Global(GlobalId),
    Returned(FunctionId),
}

impl Node {
    fn of(function: FunctionId, value: Value) -> Option<Node> {
        match value {
            Value::Inst(inst) => Some(Node::Inst(Place { function, inst })),
            Value::Global(id) => Some(Node::Global(id)),
            Value::Const(_) => None,
        }
    }
}

/// What flows into each variable, parameter, result and call, other than as an operand.
#[derive(Default)]
struct Flows {
    sources: FxHashMap<Node, SmallVec<[Node; 2]>>,
}

impl Flows {
    fn of(module: &Module) -> Flows {
        let mut flows = Flows::default();
        for (at, function) in module.functions.iter() {
            let node = |value: Value| Node::of(at, value);
            for id in function.walk() {
                let inst = &function[id];
                match inst.op {
                    Op::Store => flows.add(node(function.root(inst.args[0])), node(inst.args[1])),
                    Op::Return => flows.add(Some(Node::Returned(at)), inst.args.first().copied().and_then(node)),
                    Op::Call(callee) => {
                        flows.add(node(id.into()), Some(Node::Returned(callee)));
                        for (&arg, &param) in inst.args.iter().zip(module.functions[callee].params()) {
                            let param = Node::of(callee, param.into());
                            flows.add(param, node(arg));
                            if module.type_of(function, arg).space().is_some() {
                                flows.add(node(function.root(arg)), param);
                            }
                        }
                    }
                    op if op == Op::Loop || op.is_terminator() => {
                        for (position, merge) in function.flows(id) {
                            flows.add(node(merge.into()), node(inst.args[position]));
                        }
                    }
                    _ => {}
                }
            }
        }
        flows
    }

    fn add(&mut self, to: Option<Node>, from: Option<Node>) {
        if let (Some(to), Some(from)) = (to, from) {
            self.sources.entry(to).or_default().push(from);
        }
    }
}

/// About how large a value is, when unknown values are about 1.
#[derive(Clone, Copy)]
struct Size {
    magnitude: f32,
    /// It is an integer or a bool, or a float that is certain to be a whole number: rounding does not touch it.
    is_whole: bool,
}

impl Size {
    const UNKNOWN: Size = Size::about(1.0);

    const fn about(magnitude: f32) -> Size {
        Size { magnitude, is_whole: false }
    }
}

#[derive(Default)]
struct Sizes {
    /// For a variable or a parameter, the largest that has been seen to reach it.
    values: Table<FunctionId, Table<InstId, Option<Size>>>,
    globals: Table<GlobalId, f32>,
    returned: Table<FunctionId, f32>,
    /// The hashes that have been found.
    seeds: Vec<(Node, HashRole)>,
}

impl Sizes {
    fn estimate_function(&mut self, module: &Module, at: FunctionId) {
        let function = &module.functions[at];
        let given = std::mem::replace(&mut self.values[at], Table::with_length(function.id_bound()));
        for &param in function.params() {
            self.values[at][param] = given[param];
        }
        let mut args = Vec::new();
        for id in function.walk() {
            let inst = &function[id];
            args.clear();
            args.extend(inst.args.iter().map(|&arg| self.size(module, at, arg)));
            if matches!(inst.op, Op::Select | Op::Construct | Op::Max) {
                for (size, arg) in args.iter_mut().zip(&inst.args) {
                    if size.magnitude >= SENTINEL && arg.inst().is_none() {
                        size.magnitude = Size::UNKNOWN.magnitude;
                    }
                }
            }
            match inst.op {
                Op::Store => self.raise(at, function.root(inst.args[0]), args[1]),
                // A constant on one path says little: it mostly stands for "no hit yet", as in `nearest = 1e9`.
                Op::Return if inst.args.iter().any(|&arg| module.as_constant(arg).is_some()) => {}
                Op::Return => self.returned[at] = self.returned[at].max(largest(&args)),
                Op::Call(callee) => {
                    for (&param, &arg) in module.functions[callee].params().iter().zip(&args) {
                        self.raise(callee, param.into(), arg);
                    }
                    self.values[at][id] = Some(Size::about(self.returned[callee].max(1.0)));
                }
                op if op == Op::Loop || op.is_terminator() => {
                    for (position, merge) in function.flows(id) {
                        if module.as_constant(inst.args[position]).is_none() {
                            self.raise(at, merge.into(), args[position]);
                        }
                    }
                }
                _ => {
                    let mut size = estimate(inst, &args);
                    if let Some(period) = remainder_period(module, function, inst) {
                        size.magnitude = period;
                    }
                    self.values[at][id] = Some(size);
                    self.note_hash(module, Place { function: at, inst: id }, &args);
                }
            }
        }
    }

    fn note_hash(&mut self, module: &Module, place: Place, args: &[Size]) {
        let function = &module.functions[place.function];
        let inst = &function[place.inst];
        let is_large = |period: f32| args[0].magnitude >= LARGE * period;
        let is_hash = match inst.op {
            Op::Fract | Op::Tan => is_large(1.0),
            Op::Sin | Op::Cos => args[0].magnitude >= HUGE,
            Op::Rem | Op::Fragment(_) if args.len() == 2 => is_large(args[1].magnitude),
            Op::Sub => match remainder_period(module, function, inst) {
                Some(period) => is_large(period),
                None => is_large(1.0) && is_own_floor(function, inst),
            },
            Op::Normalize if self.cancels(module, place.function, inst.args[0]) => {
                self.seeds.push((Node::Inst(place), HashRole::Exposed));
                false
            }
            Op::Bitcast => {
                self.seeds.extend(Node::of(place.function, inst.args[0]).map(|bits| (bits, HashRole::Feeds)));
                false
            }
            _ => false,
        };
        if is_hash {
            self.seeds.push((Node::Inst(place), HashRole::Feeds));
            self.seeds.extend(Node::of(place.function, inst.args[0]).map(|large| (large, HashRole::Magnified)));
        }
    }

    /// Whether a value is the difference between two very large ones.
    fn cancels(&self, module: &Module, at: FunctionId, value: Value) -> bool {
        let Some(id) = value.inst() else { return false };
        let inst = &module.functions[at][id];
        inst.op == Op::Sub && inst.args.iter().all(|&arg| self.size(module, at, arg).magnitude >= HUGE)
    }

    #[inline]
    fn size(&self, module: &Module, at: FunctionId, value: Value) -> Size {
        match value {
            Value::Inst(id) => self.values[at][id].unwrap_or(Size::UNKNOWN),
            _ => self.size_of_leaf(module, value),
        }
    }

    fn size_of_leaf(&self, module: &Module, value: Value) -> Size {
        let sizes = numbers(module, value).map(|x| Size { magnitude: x.abs() as f32, is_whole: x.trunc() == x });
        let constant =
            sizes.reduce(|a, b| Size { magnitude: a.magnitude.max(b.magnitude), is_whole: a.is_whole && b.is_whole });
        match (constant, value) {
            (Some(size), _) => size,
            (None, Value::Global(id)) => Size::about(self.globals[id].max(1.0)),
            (None, _) => Size::UNKNOWN,
        }
    }

    /// Notes one of the values that reach a variable, parameter or result. Others may follow, so it is not whole.
    fn raise(&mut self, at: FunctionId, target: Value, size: Size) {
        match target {
            Value::Inst(id) => {
                let before = self.values[at][id].map_or(1.0, |before| before.magnitude);
                self.values[at][id] = Some(Size::about(before.max(size.magnitude)));
            }
            Value::Global(id) => self.globals[id] = self.globals[id].max(size.magnitude),
            Value::Const(_) => {}
        }
    }
}

/// Whether the operands are `x` and `floor(x)`.
fn is_own_floor(function: &Function, inst: &Inst) -> bool {
    inst.args[1].inst().is_some_and(|id| function[id].op == Op::Floor && function[id].args[0] == inst.args[0])
}

/// The `c` of `x - floor(…) * c`, which is a remainder written out.
fn remainder_period(module: &Module, function: &Function, inst: &Inst) -> Option<f32> {
    if inst.op != Op::Sub {
        return None;
    }
    let product = &function[inst.args[1].inst()?];
    if product.op != Op::Mul {
        return None;
    }
    let quotient = product.args.iter().filter_map(|arg| arg.inst()).find(|&id| function[id].op == Op::Floor)?;
    let divided = &function[function[quotient].args[0].inst()?];
    if !matches!(divided.op, Op::Mul | Op::Div) || !divided.args.contains(&inst.args[0]) {
        return None;
    }
    let period = product.args.iter().find_map(|&arg| module.as_number(arg))?;
    Some(period.abs() as f32)
}

fn largest(sizes: &[Size]) -> f32 {
    sizes.iter().map(|size| size.magnitude).fold(0.0, f32::max)
}

fn estimate(inst: &Inst, args: &[Size]) -> Size {
    let of = |position: usize| args[position].magnitude;
    let magnitude = match inst.op {
        Op::Mul => of(0) * of(1),
        Op::Dot | Op::MatMul => 2.0 * of(0) * of(1),
        Op::Fma => of(0) * of(1) + of(2),
        Op::Div => of(0) / of(1).max(1e-6),
        Op::Rem | Op::Fragment(_) if args.len() == 2 => of(1),
        Op::Floor | Op::Ceil | Op::Round | Op::Trunc | Op::Convert | Op::Neg | Op::Abs | Op::Length => of(0),
        Op::Extract | Op::Swizzle(_) | Op::Splat | Op::Let | Op::Load | Op::Access => of(0),
        Op::Add | Op::Sub | Op::Max | Op::Mix | Op::Construct | Op::Distance => largest(args),
        Op::Min => of(0).min(of(1)),
        Op::Sqrt => of(0).sqrt(),
        // Higher powers are taken of numbers below 1.
        Op::Pow if of(1) <= 2.0 => libm::powf(of(0), of(1)),
        Op::Select => largest(&args[1..]),
        Op::Var => largest(args).max(1.0),
        _ => 1.0,
    };
    let all_whole = args.iter().all(|arg| arg.is_whole);
    let is_whole = match inst.op {
        _ if inst.ty.scalar().is_some_and(|scalar| !scalar.is_float()) => true,
        Op::Floor | Op::Ceil | Op::Round | Op::Trunc | Op::Step | Op::Sign => true,
        Op::Add | Op::Sub | Op::Mul | Op::Dot => all_whole && magnitude <= EXACT,
        Op::Neg | Op::Abs | Op::Min | Op::Max | Op::Select | Op::Convert => all_whole,
        Op::Extract | Op::Swizzle(_) | Op::Splat | Op::Let | Op::Construct => all_whole,
        _ => false,
    };
    Size { magnitude, is_whole }
}

//! Finds the values that feed hash noise, such as `fract(sin(x) * 43758.5)`.
//!
//! A hash takes the low bits of a large number. One different rounding on the way there gives other noise, and so
//! another picture. Everything before such a step is fragile, back to a `floor` or a comparison.

use rustc_hash::FxHashMap;

use crate::ir::{Build, Function, FunctionId, InstId, Module, Table, Value};
use crate::ops::Op;
use crate::transform::Context;

/// A periodic function of a number this large is taken to be a hash.
const LARGE: f32 = 300.0;
/// Calls are followed this deep. Past that, any argument may reach a hash.
const CALL_DEPTH: usize = 8;

#[derive(Default)]
pub(super) struct Fragility {
    /// For the open function, once it has been asked for.
    fragile: Option<Table<InstId, bool>>,
    /// Whether each parameter of a function is fragile.
    params: FxHashMap<FunctionId, Vec<bool>>,
}

impl Fragility {
    pub fn forget_function(&mut self) {
        self.fragile = None;
    }

    pub fn holds(&mut self, cx: &mut Context, id: InstId) -> bool {
        if self.fragile.is_none() {
            cx.settle();
            self.fragile = Some(self.analyse(cx.module(), cx.function(), 0));
        }
        self.fragile.as_ref().is_some_and(|fragile| fragile[id])
    }

    pub fn inherit(&mut self, from: InstId, made: &[InstId]) {
        if let Some(fragile) = self.fragile.as_mut().filter(|fragile| fragile[from]) {
            made.iter().for_each(|&id| fragile[id] = true);
        }
    }

    fn is_fragile_param(&mut self, module: &Module, callee: FunctionId, position: usize, depth: usize) -> bool {
        if depth < CALL_DEPTH && !self.params.contains_key(&callee) {
            let function = &module.functions[callee];
            let fragile = self.analyse(module, function, depth + 1);
            self.params.insert(callee, function.params().iter().map(|&param| fragile[param]).collect());
        }
        self.params.get(&callee).and_then(|params| params.get(position)).is_none_or(|&fragile| fragile)
    }

    fn analyse(&mut self, module: &Module, function: &Function, depth: usize) -> Table<InstId, bool> {
        let mut sizes: Table<InstId, Option<f32>> = Table::with_length(function.id_bound());
        let mut pending: Vec<Value> = Vec::new();
        // What flows into each variable, parameter and result.
        let mut sources: FxHashMap<Value, Vec<Value>> = FxHashMap::default();
        for id in function.walk() {
            let inst = &function[id];
            let size = |position: usize| inst.args.get(position).map_or(1.0, |&arg| size_of(module, &sizes, arg));
            match inst.op {
                Op::Fract | Op::Sin | Op::Cos | Op::Tan if size(0) >= LARGE => pending.push(id.into()),
                Op::Rem | Op::Fragment(_) if size(0) >= LARGE * size(1) => pending.push(id.into()),
                Op::Sub if is_own_floor(function, &inst.args) && size(0) >= LARGE => pending.push(id.into()),
                Op::Bitcast => pending.push(inst.args[0]),
                Op::Store => sources.entry(function.root(inst.args[0])).or_default().push(inst.args[1]),
                Op::Call(callee) => {
                    let args = inst.args.iter().enumerate();
                    pending.extend(
                        args.filter(|(at, _)| self.is_fragile_param(module, callee, *at, depth)).map(|(_, arg)| *arg),
                    );
                }
                op if op == Op::Loop || op.is_terminator() => {
                    function.flows(id).for_each(|(at, to)| sources.entry(to.into()).or_default().push(inst.args[at]));
                }
                _ => {}
            }
            sizes[id] = Some(estimate(inst.op, inst.args.len(), size));
        }
        let mut fragile = Table::with_length(function.id_bound());
        while let Some(value) = pending.pop() {
            pending.extend(sources.remove(&value).into_iter().flatten());
            let Some(id) = value.inst().filter(|&id| !std::mem::replace(&mut fragile[id], true)) else { continue };
            let is_whole = function[id].ty.scalar().is_some_and(|scalar| !scalar.is_float());
            if !is_whole
                && !matches!(function[id].op, Op::Floor | Op::Ceil | Op::Round | Op::Trunc | Op::Step | Op::Sign)
            {
                pending.extend(&function[id].args);
            }
        }
        fragile
    }
}

/// Whether the operands are `x` and `floor(x)`.
fn is_own_floor(function: &Function, args: &[Value]) -> bool {
    args[1].inst().is_some_and(|id| function[id].op == Op::Floor && function[id].args[0] == args[0])
}

fn size_of(module: &Module, sizes: &Table<InstId, Option<f32>>, value: Value) -> f32 {
    let largest = module.as_constant(value).and_then(|constant| {
        let scalar = constant.ty.scalar()?;
        Some(constant.lanes.iter().map(|&bits| scalar.decode(bits).abs() as f32).fold(0.0, f32::max))
    });
    largest.or_else(|| sizes[value.inst()?]).unwrap_or(1.0)
}

/// About how large a result is, when unknown values are about 1.
fn estimate(op: Op, count: usize, size: impl Fn(usize) -> f32) -> f32 {
    match op {
        Op::Mul => size(0) * size(1),
        Op::Dot | Op::MatMul => 2.0 * size(0) * size(1),
        Op::Fma => size(0) * size(1) + size(2),
        Op::Div => size(0) / size(1).max(1e-6),
        Op::Rem | Op::Fragment(_) if count == 2 => size(1),
        Op::Extract | Op::Floor | Op::Ceil | Op::Round | Op::Trunc | Op::Convert | Op::Neg | Op::Abs | Op::Length => {
            size(0)
        }
        Op::Add | Op::Sub | Op::Max | Op::Mix | Op::Construct | Op::Splat | Op::Swizzle(_) | Op::Let | Op::Distance => {
            (0..count).map(size).fold(0.0, f32::max)
        }
        _ => 1.0,
    }
}

//! What folds to a constant.
//!
//! An op folds through the interpreter's own evaluation, so no result changes there. On a GPU it could, in two
//! cases, and those stay: a result that WGSL leaves undefined, and the approximate function inside a hash.

use smallvec::SmallVec;

use crate::analysis::numbers;
use crate::ir::{Build, Function, InstId, Interners, Module, Type, Value};
use crate::ops::{self, Effect, Op, Operand};
use crate::transform::Context;

/// How many instructions apart a constant and the function that takes it may be, to be seen together.
pub(crate) const NEAR: usize = 4;

/// Why an op with constant operands is left to run.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Refusal {
    Hash,
    Undefined,
}

impl Refusal {
    pub(crate) fn explanation(self) -> &'static str {
        match self {
            Refusal::Hash => "not folded: this looks like a hash, which magnifies how each GPU rounds it",
            Refusal::Undefined => "not folded: the result is infinite or undefined, and GPUs differ on it",
        }
    }
}

/// The constant that an instruction gives for these operands; `Ok(None)` if they do not decide it.
pub(crate) fn try_fold(cx: &mut Context, id: InstId, args: &[Value]) -> Result<Option<Value>, Refusal> {
    let (op, ty) = (cx[id].op, cx[id].ty);
    if !args.iter().all(|&arg| cx.module().as_constant(arg).is_some()) {
        return Ok(decided_by_one_operand(cx.module(), op, ty, args));
    }
    if op.def().effect != Effect::Pure {
        return Ok(None);
    }
    if is_approximate_in_hash(cx, id) || keeps_hash_at_run_time(cx, id) {
        return Err(Refusal::Hash);
    }
    fold(cx.tables(), op, ty, args).map(Some).ok_or(Refusal::Undefined)
}

pub(crate) fn is_approximate_in_hash(cx: &mut Context, id: InstId) -> bool {
    !cx[id].op.is_portable(cx.module()) && cx.feeds_hash(id)
}

/// Whether a `let` is all that keeps a hash's approximate function from being a constant expression, which the
/// output's compiler would work out more exactly than the GPU does.
pub(crate) fn keeps_hash_at_run_time(cx: &mut Context, id: InstId) -> bool {
    if cx[id].op != Op::Let {
        return false;
    }
    let function = cx.function();
    let following = std::iter::successors(function[id].next(), |&next| function[next].next()).take(NEAR);
    let users: Vec<InstId> = following.filter(|&user| function[user].args.contains(&id.into())).collect();
    is_constant_expression(cx.module(), function, function[id].args[0], NEAR)
        && users.into_iter().any(|user| is_approximate_in_hash(cx, user))
}

/// Whether a value comes from constants alone, through at most `depth` instructions.
pub(crate) fn is_constant_expression(module: &Module, function: &Function, value: Value, depth: usize) -> bool {
    let Some(inst) = value.inst().map(|id| &function[id]) else { return module.as_constant(value).is_some() };
    depth > 0
        && inst.op.is_evaluable()
        && inst.args.iter().all(|&arg| is_constant_expression(module, function, arg, depth - 1))
}

/// False for most of what [`try_fold`] would leave, and much quicker.
#[inline]
pub(crate) fn may_fold(module: &Module, op: Op, mut args: impl Iterator<Item = Value>) -> bool {
    let is_constant = |arg: Value| module.as_constant(arg).is_some();
    if matches!(op, Op::And | Op::Or | Op::Select) { args.any(is_constant) } else { args.all(is_constant) }
}

/// The result of a pure op on constants, unless a GPU need not agree with it.
pub(crate) fn fold(tables: &mut dyn Interners, op: Op, ty: Type, args: &[Value]) -> Option<Value> {
    if is_undefined(tables.module(), op, ty, args) {
        return None;
    }
    let value = ops::fold(tables, op, ty, args)?;
    let only_moves_bits = matches!(op, Op::Construct | Op::Splat | Op::Extract | Op::Swizzle(_) | Op::Let);
    (only_moves_bits || numbers(tables.module(), value).all(f64::is_finite)).then_some(value)
}

fn is_undefined(module: &Module, op: Op, ty: Type, args: &[Value]) -> bool {
    if op.def().domain.iter().all(|requirement| requirement.is_defined_outside) {
        return false;
    }
    let operand = |&arg: &Value| module.as_constant(arg).map(|known| Operand { ty: known.ty, bits: &known.lanes });
    let operands: SmallVec<[Option<Operand>; 4]> = args.iter().map(operand).collect();
    op.broken_requirements(ty, &operands).any(|broken| !broken.is_defined_outside)
}

fn decided_by_one_operand(module: &Module, op: Op, ty: Type, args: &[Value]) -> Option<Value> {
    let fits = |value: &Value| module.as_constant(*value).is_some_and(|constant| constant.ty == ty);
    let having = |number: f64| args.iter().copied().find(|&arg| module.as_number(arg) == Some(number));
    match op {
        Op::And if ty == Type::BOOL => having(0.0),
        Op::Or if ty == Type::BOOL => having(1.0),
        Op::Select => Some(args[if module.as_number(args[0])? != 0.0 { 1 } else { 2 }]).filter(fits),
        _ => None,
    }
}

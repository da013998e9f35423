//! What folds to a constant.
//!
//! An op folds through the interpreter's own evaluation, so no result changes there. On a GPU it could, in two
//! cases, and those stay: a result that WGSL leaves undefined, and the approximate function inside a hash.

use crate::ir::{Build, Function, InstId, Interners, Module, Table, Type, Value};
use crate::ops::{self, Effect, Op};
use crate::transform::Context;

/// A factor that makes the last bits of a sine visible, as in `fract(sin(x) * 43758.5)`.
const HASH_FACTOR: f64 = 1000.0;

/// Why an op with constant operands is left to run.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Refusal {
    Hash,
    Undefined,
}

impl Refusal {
    pub fn explanation(self) -> &'static str {
        match self {
            Refusal::Hash => "not folded: this looks like a hash, which magnifies how each GPU rounds it",
            Refusal::Undefined => "not folded: the result is infinite or undefined, and GPUs differ on it",
        }
    }
}

/// Folds instructions of the open function.
#[derive(Default)]
pub struct Folder {
    hashes: Option<Table<InstId, bool>>,
}

impl Folder {
    /// The constant that an instruction gives for these operands; `Ok(None)` if they do not decide it.
    pub fn try_fold(&mut self, cx: &mut Context, id: InstId, args: &[Value]) -> Result<Option<Value>, Refusal> {
        let (op, ty) = (cx[id].op, cx[id].ty);
        if !args.iter().all(|&arg| cx.module().as_constant(arg).is_some()) {
            return Ok(decided_by_one_operand(cx.module(), op, ty, args));
        }
        if op.def().effect != Effect::Pure {
            return Ok(None);
        }
        if self.is_hash(cx, id) {
            return Err(Refusal::Hash);
        }
        fold(cx.tables(), op, ty, args).map(Some).ok_or(Refusal::Undefined)
    }

    pub fn fold(&mut self, cx: &mut Context, id: InstId, args: &[Value]) -> Option<Value> {
        self.try_fold(cx, id, args).ok().flatten()
    }

    /// Whether an instruction is an approximate function whose result is multiplied by a large constant.
    pub fn is_hash(&mut self, cx: &Context, id: InstId) -> bool {
        !cx[id].op.is_portable(cx.module()) && self.hashes.get_or_insert_with(|| magnified(cx))[id]
    }
}

/// False for most of what [`Folder::try_fold`] would leave, and much quicker.
#[inline]
pub fn may_fold(module: &Module, op: Op, mut args: impl Iterator<Item = Value>) -> bool {
    let is_constant = |arg: Value| module.as_constant(arg).is_some();
    if matches!(op, Op::And | Op::Or | Op::Select) { args.any(is_constant) } else { args.all(is_constant) }
}

/// The result of a pure op on constants, unless a GPU need not agree with it.
pub fn fold(tables: &mut dyn Interners, op: Op, ty: Type, args: &[Value]) -> Option<Value> {
    if op == Op::Pow && numbers(tables.module(), args[0]).any(|base| base < 0.0) {
        return None;
    }
    let value = ops::fold(tables, op, ty, args)?;
    let only_moves_bits = matches!(op, Op::Construct | Op::Splat | Op::Extract | Op::Swizzle(_) | Op::Let);
    (only_moves_bits || numbers(tables.module(), value).all(f64::is_finite)).then_some(value)
}

/// The lanes of a constant scalar, vector or matrix.
pub fn numbers(module: &Module, value: Value) -> impl Iterator<Item = f64> {
    let known = module.as_constant(value).and_then(|constant| Some((constant.ty.scalar()?, &constant.lanes)));
    known.into_iter().flat_map(|(scalar, lanes)| lanes.iter().map(move |&bits| scalar.decode(bits)))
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

/// The values whose rounding errors a later multiplication makes large.
fn magnified(cx: &Context) -> Table<InstId, bool> {
    let (module, function): (_, &Function) = (cx.module(), cx.function());
    let mut found = Table::with_length(function.id_bound());
    for id in function.walk().collect::<Vec<_>>().into_iter().rev() {
        let args = || function[id].args.iter().map(|&arg| cx.resolve(arg));
        let magnifies = match function[id].op {
            Op::Mul if args().any(|arg| numbers(module, arg).any(|factor| factor.abs() >= HASH_FACTOR)) => true,
            Op::Mul | Op::Add | Op::Sub | Op::Neg | Op::Abs => found[id],
            Op::Construct | Op::Splat | Op::Extract | Op::Swizzle(_) | Op::Let => found[id],
            _ => false,
        };
        if magnifies {
            args().filter_map(Value::inst).for_each(|arg| found[arg] = true);
        }
    }
    found
}

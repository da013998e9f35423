//! Tests the bits of a float that is compared with itself. That is how shaders ask for a NaN, but WGSL and Metal let a
//! compiler assume that there is none, and so take the answer for granted.
//!
//! ```text
//! ne(%x, %x)   =>   isnan(%x)
//! eq(%x, %x)   =>   not(isnan(%x))
//! ```

use crate::ir::{Build, Function, InstId, Scalar, Value};
use crate::ops::{Effect, Op};
use crate::registry::polyfill;
use crate::transform::{Context, Pass};

/// How many instructions are looked at to tell that two operands are the same.
const MAX_STEPS: usize = 256;

const BY_BITS: &str = "the target may assume that there are no NaNs";

pub(crate) struct KeepNanTests;

impl Pass for KeepNanTests {
    fn name(&self) -> &'static str {
        "keep-nan-tests"
    }

    fn help(&self) -> &'static str {
        "Turns `x != x` and `x == x` into tests of the bits, which the target's compiler cannot assume away"
    }

    fn transform_body(&mut self, cx: &mut Context) {
        cx.each_where(|inst| matches!(inst.op, Op::Eq | Op::Ne | Op::Le | Op::Ge), keep);
    }
}

fn keep(cx: &mut Context, id: InstId) {
    let (left, right) = (cx[id].args[0], cx[id].args[1]);
    let ty = cx.type_of(left);
    if !ty.scalar().is_some_and(Scalar::is_float) || cx.module().as_constant(left).is_some() {
        return;
    }
    if !(Comparison { function: cx.function(), steps: 0 }).is_same(left, right) {
        return;
    }
    let single = ty.with_scalar(Scalar::F32);
    let Some(is_nan) = polyfill(cx.tables(), "isnan", &[single]) else { return };
    let number = if ty == single { left } else { cx.emit(Op::Convert, single, &[left]).into() };
    cx.remark(cx[id].span, |_| "a float is compared with itself: its bits are tested for a NaN instead");
    let negation = cx[id].next().filter(|&next| cx[next].op == Op::Not && cx[next].args[0] == id.into());
    let (test, op, operand) = match (cx[id].op, negation) {
        (Op::Ne, _) => (id, is_nan, number),
        // `!(x == x)`
        (_, Some(negation)) if cx[id].name.is_none() && count_uses(cx.function(), id) == 1 => {
            (negation, is_nan, number)
        }
        _ => (id, Op::Not, cx.op(is_nan, &[number])),
    };
    let edited = cx.edit(test, BY_BITS);
    edited.op = op;
    edited.args = [operand].into_iter().collect();
    if test != id {
        cx.remove(id, BY_BITS);
    }
    if right != left {
        remove_if_unused(cx, right);
    }
}

/// Removes the second spelling of the operand.
fn remove_if_unused(cx: &mut Context, value: Value) {
    let mut pending = vec![value];
    while let Some(value) = pending.pop() {
        let Some(id) = value.inst().filter(|&id| cx.function().contains(id)) else { continue };
        let is_spare = matches!(cx[id].op.def().effect, Effect::Pure | Effect::Reads) && cx[id].name.is_none();
        if is_spare && count_uses(cx.function(), id) == 0 {
            pending.extend(cx[id].args.iter().copied());
            cx.remove(id, "its result is never used");
        }
    }
}

fn count_uses(function: &Function, id: InstId) -> usize {
    function.walk_region(function.region_of(id)).filter(|&user| function[user].args.contains(&id.into())).count()
}

struct Comparison<'a> {
    function: &'a Function,
    steps: usize,
}

impl Comparison<'_> {
    /// Whether two values are one, or the same expression over the same state.
    fn is_same(&mut self, a: Value, b: Value) -> bool {
        let (a, b) = (self.without_lets(a), self.without_lets(b));
        if a == b {
            return true;
        }
        let (Value::Inst(a), Value::Inst(b)) = (a, b) else { return false };
        let (first, second) = (&self.function[a], &self.function[b]);
        self.steps += 1;
        if self.steps > MAX_STEPS || first.op != second.op || first.ty != second.ty {
            return false;
        }
        let has_same_state = match first.op.def().effect {
            Effect::Pure => true,
            Effect::Reads => self.follows_without_writes(a, b) || self.follows_without_writes(b, a),
            _ => false,
        };
        has_same_state
            && first.args.len() == second.args.len()
            && first.args.iter().zip(&second.args).all(|(&a, &b)| self.is_same(a, b))
    }

    fn without_lets(&self, mut value: Value) -> Value {
        while let Value::Inst(id) = value
            && self.function[id].op == Op::Let
        {
            value = self.function[id].args[0];
        }
        value
    }

    fn follows_without_writes(&self, earlier: InstId, later: InstId) -> bool {
        let function = self.function;
        for id in std::iter::successors(Some(earlier), |&id| function[id].next()).take(MAX_STEPS) {
            if id == later {
                return true;
            }
            if !matches!(function[id].op.def().effect, Effect::Pure | Effect::Reads | Effect::Declares | Effect::None) {
                return false;
            }
        }
        false
    }
}

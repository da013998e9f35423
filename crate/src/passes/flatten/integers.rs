//! Standard NNEF computes only with floats. A float holds every integer up to 2^24, so counters and indices fit.

use rustc_hash::FxHashMap;

use super::Obstacles;
use crate::analysis::ranges::range_given;
use crate::diagnostic::Diagnostic;
use crate::ir::{Build, Builtin, Inst, InstId, Io, Operands, Scalar, Type, Value};
use crate::ops::{Op, Range};
use crate::registry::nnef::picture_entry;
use crate::transform::{Context, Pass};

/// Below 2^24, so that half a unit can be added before a division.
const MAX_EXACT: f64 = 4_194_304.0;

pub(crate) struct HoldIntegersInFloats(pub Obstacles);

/// The float that holds an integer, and the integer's range.
#[derive(Clone, Copy)]
struct Held {
    float: Value,
    low: f64,
    high: f64,
}

impl Held {
    fn within(float: Value, range: Range) -> Held {
        Held { float, low: range.low.trunc(), high: range.high.trunc() }
    }

    fn magnitude(self) -> f64 {
        self.low.abs().max(self.high.abs())
    }
}

impl Pass for HoldIntegersInFloats {
    fn name(&self) -> &'static str {
        "hold-integers-in-floats"
    }

    fn help(&self) -> &'static str {
        "Computes a fragment shader's small integers, such as counters and indices, with floats"
    }

    fn is_exact(&self) -> bool {
        false
    }

    fn transform_body(&mut self, cx: &mut Context) {
        if picture_entry(cx.module()) != Ok(cx.function_id()) {
            return;
        }
        let mut holder = Holder { held: FxHashMap::default(), reads_inputs: self.0 == Obstacles::Refuse };
        let mut obstacle = None;
        cx.each(|cx, id| {
            if obstacle.is_none() && holder.visit(cx, id).is_none() {
                obstacle = Some(id);
            }
        });
        if let Some(id) = obstacle {
            let message = format!(
                "standard NNEF has only floats, which cannot do this integer `{}` exactly for all its operands",
                cx[id].op.name(cx.module())
            );
            let advice = "`--to onnx` and `--to nnef-tract` have integers and their bits; or clamp it to a known range";
            self.0.meet(cx, Diagnostic::error(cx[id].span, message).with_note(advice));
        }
    }
}

struct Holder {
    held: FxHashMap<InstId, Held>,
    /// Whether integers from floats and uniforms are held too. That is right only for a graph of the given size.
    reads_inputs: bool,
}

fn is_integer(ty: Type) -> bool {
    matches!(ty, Type::I32 | Type::U32)
}

impl Holder {
    /// Gives an instruction on integers a float twin, or `None` if it can have none.
    fn visit(&mut self, cx: &mut Context, id: InstId) -> Option<()> {
        let Inst { op, ty, .. } = cx[id];
        let args = cx[id].args.clone();
        let takes_integers = args.iter().any(|&arg| is_integer(cx.type_of(arg)));
        let only_moves = !op.is_evaluable() || matches!(op, Op::Extract | Op::Construct | Op::Splat);
        let reads_input =
            op == Op::Convert && ty == Type::F32 && args[0].inst().is_none_or(|id| !self.held.contains_key(&id));
        if only_moves || reads_input || !takes_integers && !is_integer(ty) {
            return Some(());
        }
        args.iter().map(|&arg| cx.type_of(arg)).chain([ty]).all(|ty| matches!(ty, Type::Scalar(_))).then_some(())?;
        let operands: Vec<Held> = args.iter().map(|&arg| self.operand(cx, arg)).collect::<Option<_>>()?;
        let floats: Operands = operands.iter().map(|held| held.float).collect();
        if !is_integer(ty) {
            let value = match op {
                Op::Convert if ty == Type::F32 => floats[0],
                Op::Convert => cx.emit(op, ty, &floats).into(),
                _ => cx.try_op(op, Type::Void, &floats).ok()?,
            };
            cx.replace(id, value, "floats hold its integers");
            return Some(());
        }
        let held = match (op, cx.type_of(args[0]).scalar()?) {
            (Op::Convert, Scalar::F32) => self.reads_inputs.then(|| truncated(cx, args[0], ty))?,
            (Op::Convert, Scalar::Bool) => Held { float: cx.emit(op, Type::F32, &args).into(), low: 0.0, high: 1.0 },
            (Op::Convert | Op::Bitcast, from) if from.is_integer() => operands[0],
            _ => computed(cx, op, &operands, &floats)?,
        };
        // What only picks among floats is exact at any size.
        let rounds = matches!(op, Op::Add | Op::Sub | Op::Mul | Op::Div | Op::Rem);
        let is_exact = !rounds || operands.iter().chain([&held]).all(|it| it.magnitude() <= MAX_EXACT);
        let limits = Range::of_type(ty.scalar()?);
        (is_exact && held.low >= limits.low && held.high <= limits.high).then_some(())?;
        self.held.insert(id, held);
        Some(())
    }

    /// An operand that is no integer stands for itself.
    fn operand(&self, cx: &mut Context, value: Value) -> Option<Held> {
        let ty = cx.type_of(value);
        match (value.inst().and_then(|id| self.held.get(&id)), cx.module().as_number(value)) {
            _ if !is_integer(ty) => Some(Held { float: value, low: 0.0, high: 0.0 }),
            (Some(&held), _) => Some(held),
            (_, Some(number)) => (number.abs() <= MAX_EXACT).then(|| Held {
                float: cx.tables().number(Type::F32, number),
                low: number,
                high: number,
            }),
            _ => self.reads_inputs.then(|| {
                let range = bounds(cx, value);
                Held::within(cx.emit(Op::Convert, Type::F32, &[value]).into(), range)
            }),
        }
    }
}

/// A pixel's coordinates lie within the graph's size.
fn bounds(cx: &Context, value: Value) -> Range {
    let (module, function) = (cx.module(), cx.function());
    let inputs = function.entry.iter().flat_map(|entry| function.params().iter().zip(&entry.inputs));
    let mut positions = inputs.filter(|(_, io)| matches!(io, Some(Io::Builtin { builtin: Builtin::Position, .. })));
    let position = positions.next().map(|(&param, _)| Value::from(param));
    let coordinate = |value: Value| {
        let inst =
            cx.definition(value).filter(|inst| inst.op == Op::Extract && Some(cx.resolve(inst.args[0])) == position)?;
        cx.options.size.get(module.as_index(inst.args[1])?).map(|&extent| Range::between(0.0, extent.into()))
    };
    range_given(module, function, value, &|value| cx.resolve(value), &coordinate)
}

fn truncated(cx: &mut Context, mut float: Value, ty: Type) -> Held {
    let (range, limits) = (bounds(cx, float), Range::of_type(ty.scalar().unwrap_or(Scalar::I32)));
    let [low, high] = [range.low, range.high].map(|end| end.clamp(limits.low, limits.high));
    if ty == Type::U32 {
        let zero = cx.tables().zero(Type::F32);
        float = cx.op(Op::Max, &[float, zero]);
    }
    Held::within(cx.op(Op::Trunc, &[float]), Range::between(low, high))
}

fn computed(cx: &mut Context, op: Op, operands: &[Held], floats: &[Value]) -> Option<Held> {
    let corners = |a: Held, b: Held, combine: fn(f64, f64) -> f64| {
        let all = [combine(a.low, b.low), combine(a.low, b.high), combine(a.high, b.low), combine(a.high, b.high)];
        (all.into_iter().fold(f64::MAX, f64::min), all.into_iter().fold(f64::MIN, f64::max))
    };
    let up_to = |most: f64, is_signed: bool| (if is_signed { -most } else { 0.0 }, most);
    let (low, high) = match (op, operands) {
        (Op::Add, &[a, b]) => corners(a, b, |a, b| a + b),
        (Op::Sub, &[a, b]) => corners(a, b, |a, b| a - b),
        (Op::Mul, &[a, b]) => corners(a, b, |a, b| a * b),
        (Op::Min, &[a, b]) => corners(a, b, f64::min),
        (Op::Max, &[a, b]) => corners(a, b, f64::max),
        (Op::Clamp, &[x, low, high]) => (x.low.max(low.low).min(high.low), x.high.max(low.high).min(high.high)),
        (Op::Select, &[_, a, b]) => (a.low.min(b.low), a.high.max(b.high)),
        (Op::Neg, &[x]) => (-x.high, -x.low),
        (Op::Abs, &[x]) => up_to(x.magnitude(), false),
        (Op::Sign, &[x]) => up_to(1.0, x.low < 0.0),
        (Op::Div, &[a, b]) => up_to(a.magnitude(), a.low < 0.0 || b.low < 0.0),
        (Op::Rem, &[a, b]) => up_to(a.magnitude().min(b.magnitude()), a.low < 0.0),
        _ => return None,
    };
    let float = match (op, operands) {
        (Op::Div | Op::Rem, &[a, b]) => divided(cx, a.float, b, op == Op::Rem),
        _ => cx.op(op, floats),
    };
    Some(Held { float, low, high })
}

/// Half a unit keeps a runtime that multiplies by the reciprocal from falling just short of a whole quotient.
fn divided(cx: &mut Context, dividend: Value, divisor: Held, wants_remainder: bool) -> Value {
    let [zero, half, one] = [0.0, 0.5, 1.0].map(|number| cx.tables().number(Type::F32, number));
    let mut by = divisor.float;
    if divisor.low <= 0.0 && divisor.high >= 0.0 {
        let is_zero = cx.op(Op::Eq, &[by, zero]);
        by = cx.op(Op::Select, &[is_zero, one, by]);
    }
    let sign = cx.op(Op::Sign, &[dividend]);
    let nudged = cx.op(Op::Fma, &[sign, half, dividend]);
    let ratio = cx.op(Op::Div, &[nudged, by]);
    let quotient = cx.op(Op::Trunc, &[ratio]);
    if !wants_remainder {
        return quotient;
    }
    let taken = cx.op(Op::Mul, &[quotient, by]);
    cx.op(Op::Sub, &[dividend, taken])
}

//! Code that may be added: typed, folded and costed before the function changes.

use smallvec::SmallVec;

use crate::analysis::numbers;
use crate::ir::{Build, Scalar, Type, Value};
use crate::ops::{self, Op, Signature};
use crate::transform::Context;

/// An operand in a draft.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Item {
    Old(Value),
    New(usize),
}

impl Item {
    pub(crate) fn old(self) -> Option<Value> {
        if let Item::Old(value) = self { Some(value) } else { None }
    }
}

#[derive(Clone, PartialEq)]
pub(super) struct Step {
    pub op: Op,
    pub ty: Type,
    pub args: SmallVec<[Item; 4]>,
}

#[derive(Clone, Default)]
pub(super) struct Draft {
    pub steps: Vec<Step>,
    pub cost: u32,
}

/// What an op weighs when code is compared.
pub(super) fn weight(cx: &Context, op: Op, args: &[Type], result: Type) -> u32 {
    ops::cost(cx.module(), op, args, result).weight()
}

impl Draft {
    pub(crate) fn type_of(&self, cx: &Context, item: Item) -> Type {
        match item {
            Item::Old(value) => cx.type_of(value),
            Item::New(index) => self.steps[index].ty,
        }
    }

    pub(crate) fn width(&self, cx: &Context, item: Item) -> u8 {
        self.type_of(cx, item).width().unwrap_or(1)
    }

    pub(crate) fn op(&mut self, cx: &mut Context, op: Op, args: &[Item]) -> Option<Item> {
        self.typed(cx, op, Type::Void, args)
    }

    /// Adds an op, or folds it. `None` if it does not take these operands, or needs a constant that targets lose.
    pub(crate) fn typed(&mut self, cx: &mut Context, op: Op, declared: Type, args: &[Item]) -> Option<Item> {
        let types: SmallVec<[Type; 4]> = args.iter().map(|&arg| self.type_of(cx, arg)).collect();
        let index = args.get(1).and_then(|index| cx.module().as_index(index.old()?));
        let ty = Signature { module: cx.module(), op, declared, args: &types, index }.try_result()?;
        let known: Option<SmallVec<[Value; 4]>> = args.iter().map(|arg| arg.old()).collect();
        let known = known.filter(|_| op.is_portable(cx.module()));
        if let Some(folded) = known.and_then(|known| ops::fold(cx.tables(), op, ty, &known)) {
            return is_ordinary(cx, folded).then_some(Item::Old(folded));
        }
        if matches!(op, Op::Mul | Op::Div | Op::Atan2)
            && args.iter().filter_map(|arg| arg.old()).any(|arg| has_negative_zero(cx, arg))
        {
            return None;
        }
        if cx.module().is_hidden_by_host(op) {
            return None;
        }
        let step = Step { op, ty, args: args.into() };
        Some(Item::New(self.steps.iter().position(|other| *other == step).unwrap_or_else(|| {
            self.cost += weight(cx, op, &types, ty);
            self.steps.push(step);
            self.steps.len() - 1
        })))
    }

    /// Scalars and vectors side by side.
    pub(crate) fn vector(&mut self, cx: &mut Context, parts: &[Item]) -> Option<Item> {
        let scalar = self.type_of(cx, *parts.first()?).scalar()?;
        match parts.iter().map(|&part| usize::from(self.width(cx, part))).sum::<usize>() {
            _ if parts.len() == 1 => Some(parts[0]),
            width @ ..=4 => self.typed(cx, Op::Construct, Type::Vector(scalar, width as u8), parts),
            _ => None,
        }
    }

    /// An item as a value of type `ty`: itself, or a scalar in every lane.
    pub(crate) fn widen(&mut self, cx: &mut Context, item: Item, ty: Type) -> Option<Item> {
        if self.type_of(cx, item) == ty { Some(item) } else { self.typed(cx, Op::Splat, ty, &[item]) }
    }
}

/// A scalar constant if all the numbers are equal, else a vector.
pub(super) fn constant(cx: &mut Context, scalar: Scalar, lanes: &[f64]) -> Option<Item> {
    let bits: SmallVec<[_; 4]> = lanes.iter().map(|&number| scalar.encode(number)).collect();
    let is_lost = lanes.iter().zip(&bits).any(|(&number, &bits)| number != 0.0 && scalar.decode(bits) == 0.0);
    let width = if bits.iter().all(|&lane| lane == bits[0]) { 1 } else { bits.len() };
    let value = cx.tables().constant(Type::of(scalar, width as u8), &bits[..width]);
    (!is_lost && is_ordinary(cx, value)).then_some(Item::Old(value))
}

/// Browsers drop the sign of a literal zero, which a quotient or an angle would show.
fn has_negative_zero(cx: &Context, value: Value) -> bool {
    numbers(cx.module(), value).any(|number| number == 0.0 && number.is_sign_negative())
}

/// Whether a constant is one that every target can write and no GPU flushes to zero.
fn is_ordinary(cx: &Context, value: Value) -> bool {
    let Some(constant) = cx.module().as_constant(value) else { return true };
    let Some(scalar) = constant.ty.scalar() else { return true };
    let least = if scalar == Scalar::F16 { half::f16::MIN_POSITIVE.into() } else { f64::from(f32::MIN_POSITIVE) };
    constant
        .lanes
        .iter()
        .map(|&bits| scalar.decode(bits).abs())
        .all(|size| size == 0.0 || (least..f64::INFINITY).contains(&size))
}

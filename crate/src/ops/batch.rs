//! The one evaluation that constant folding and the interpreter share, over many invocations at a time.

use std::ops::{Add, Div, Mul, Neg, Sub};

use smallvec::SmallVec;

use super::{Op, fragment};
use crate::ir::{Bits, Interners, Module, Scalar, Type, Value};

/// One operand in every invocation: the first scalar of each, then the second of each, and so on.
#[derive(Clone, Copy)]
pub(crate) struct Operand<'a> {
    pub ty: Type,
    pub bits: &'a [Bits],
}

/// An op's operands and the room for its result, in `count` invocations.
pub(crate) struct Batch<'a> {
    pub module: &'a Module,
    pub op: Op,
    pub args: &'a [Operand<'a>],
    pub result: Type,
    pub count: usize,
    /// Laid out like an operand.
    pub out: &'a mut [Bits],
}

/// Fills `batch.out`. False for an op that has effects or works on pointers or textures.
pub(crate) fn evaluate(batch: &mut Batch) -> bool {
    match (batch.op, batch.op.def().eval) {
        (Op::Fragment(id), _) => fragment::evaluate(batch, id),
        (_, Some(eval)) => eval(batch),
        (_, None) => return false,
    }
    true
}

/// The constant that an op gives, if it is pure and every operand is a literal or a named constant.
pub(crate) fn fold(tables: &mut dyn Interners, op: Op, result: Type, args: &[Value]) -> Option<Value> {
    let mut out: SmallVec<[Bits; 16]>;
    {
        let module = tables.module();
        let operand = |&arg: &Value| module.as_constant(arg).map(|known| Operand { ty: known.ty, bits: &known.lanes });
        let args: SmallVec<[Operand; 4]> = args.iter().map(operand).collect::<Option<_>>()?;
        out = SmallVec::from_elem(0, module.types.lanes(result));
        evaluate(&mut Batch { module, op, args: &args, result, count: 1, out: &mut out }).then_some(())?;
    }
    Some(tables.constant(result, &out))
}

/// A float that rounds to its own width after every operation, so one formula serves f16, f32 and f64.
#[derive(Clone, Copy)]
pub(super) struct Real {
    pub value: f64,
    scalar: Scalar,
}

impl Real {
    /// Another number of the same width.
    #[inline]
    pub(crate) fn with(self, value: f64) -> Real {
        let value = match self.scalar {
            Scalar::F32 => (value as f32).into(),
            Scalar::F16 => half::f16::from_f64(value).into(),
            _ => value,
        };
        Real { value, ..self }
    }

    #[inline]
    pub(crate) fn map(self, function: impl Fn(f64) -> f64) -> Real {
        self.with(function(self.value))
    }

    /// The lesser; a NaN loses, and -0 is below +0, so that the operands commute.
    #[inline]
    pub(crate) fn min(self, other: Real) -> Real {
        let is_less = self.value < other.value || (self.value == other.value && self.value.is_sign_negative());
        if is_less || other.value.is_nan() { self } else { other }
    }

    #[inline]
    pub(crate) fn max(self, other: Real) -> Real {
        -(-self).min(-other)
    }

    #[inline]
    pub(crate) fn saturate(self) -> Real {
        self.max(self.with(0.0)).min(self.with(1.0))
    }
}

macro_rules! real_operators {
    ($($name:ident $method:ident $operator:tt),*) => {$(
        impl $name for Real {
            type Output = Real;

            #[inline]
            fn $method(self, other: Real) -> Real {
                self.with(self.value $operator other.value)
            }
        }
    )*};
}
real_operators!(Add add +, Sub sub -, Mul mul *, Div div /);

impl Neg for Real {
    type Output = Real;

    #[inline]
    fn neg(self) -> Real {
        Real { value: -self.value, ..self }
    }
}

/// A view of one scalar that a formula can work with.
pub(super) trait Number: Copy {
    fn read(scalar: Scalar, bits: Bits) -> Self;
    fn write(self, scalar: Scalar) -> Bits;
}

impl Number for Real {
    #[inline]
    fn read(scalar: Scalar, bits: Bits) -> Real {
        Real { value: scalar.decode(bits), scalar }
    }

    #[inline]
    fn write(self, scalar: Scalar) -> Bits {
        self.value.write(scalar)
    }
}

/// Any scalar's exact value.
impl Number for f64 {
    #[inline]
    fn read(scalar: Scalar, bits: Bits) -> f64 {
        scalar.decode(bits)
    }

    #[inline]
    fn write(self, scalar: Scalar) -> Bits {
        // Hosts differ in the NaN that they produce; results must not.
        scalar.encode(if self.is_nan() { f64::NAN } else { self })
    }
}

/// An integer, widened by its sign and wrapped when it is written.
impl Number for i64 {
    #[inline]
    fn read(scalar: Scalar, bits: Bits) -> i64 {
        if scalar == Scalar::I32 { (bits as i32).into() } else { bits as i64 }
    }

    #[inline]
    fn write(self, _: Scalar) -> Bits {
        (self as u32).into()
    }
}

/// The bits themselves.
impl Number for Bits {
    #[inline]
    fn read(_: Scalar, bits: Bits) -> Bits {
        bits
    }

    #[inline]
    fn write(self, _: Scalar) -> Bits {
        self
    }
}

impl Number for bool {
    #[inline]
    fn read(_: Scalar, bits: Bits) -> bool {
        bits != 0
    }

    #[inline]
    fn write(self, _: Scalar) -> Bits {
        self.into()
    }
}

fn scalar_of(ty: Type) -> Scalar {
    ty.scalar().unwrap_or(Scalar::U32)
}

/// The operands of one invocation.
#[derive(Clone, Copy)]
pub(super) struct Invocation<'a> {
    args: &'a [Operand<'a>],
    count: usize,
    index: usize,
}

impl Invocation<'_> {
    #[inline]
    pub(crate) fn get<T: Number>(self, arg: usize, lane: usize) -> T {
        T::read(scalar_of(self.args[arg].ty), self.args[arg].bits[lane * self.count + self.index])
    }

    #[inline]
    pub(crate) fn real(self, arg: usize, lane: usize) -> Real {
        self.get(arg, lane)
    }

    pub(crate) fn ty(self, arg: usize) -> Type {
        self.args[arg].ty
    }

    /// The lanes of a scalar or vector operand.
    pub(crate) fn width(self, arg: usize) -> usize {
        self.ty(arg).width().unwrap_or(1).into()
    }
}

impl Batch<'_> {
    /// Applies a formula to each lane, a scalar operand standing for all.
    #[inline]
    pub(super) fn map<const N: usize, T: Number, R: Number>(&mut self, formula: impl Fn([T; N]) -> R) {
        let (count, result) = (self.count, scalar_of(self.result));
        let is_single = result == Scalar::F32 && self.args.iter().all(|arg| scalar_of(arg.ty) == Scalar::F32);
        for (lane, out) in self.out.chunks_exact_mut(count).enumerate() {
            let inputs: [(Scalar, &[Bits]); N] = std::array::from_fn(|arg| {
                let Operand { ty, bits } = self.args[arg];
                let start = if matches!(ty, Type::Scalar(_)) { 0 } else { lane * count };
                (scalar_of(ty), &bits[start..start + count])
            });
            // Nearly all work is on `f32`. With the type known, the loop has no branch in it.
            if is_single {
                for (index, out) in out.iter_mut().enumerate() {
                    let operands = std::array::from_fn(|arg| T::read(Scalar::F32, inputs[arg].1[index]));
                    *out = formula(operands).write(Scalar::F32);
                }
            } else {
                for (index, out) in out.iter_mut().enumerate() {
                    *out =
                        formula(std::array::from_fn(|arg| T::read(inputs[arg].0, inputs[arg].1[index]))).write(result);
                }
            }
        }
    }

    /// [`Batch::map`] with one formula for floats and one for integers.
    #[inline]
    pub(super) fn numeric<const N: usize>(&mut self, float: impl Fn([Real; N]) -> Real, int: impl Fn([i64; N]) -> i64) {
        if scalar_of(self.result).is_float() { self.map(float) } else { self.map(int) }
    }

    /// Computes each scalar of the result from any scalars of the operands.
    #[inline]
    pub(super) fn fill<R: Number>(&mut self, formula: impl Fn(Invocation, usize) -> R) {
        let (args, count, result) = (self.args, self.count, scalar_of(self.result));
        for (lane, out) in self.out.chunks_exact_mut(count).enumerate() {
            for (index, out) in out.iter_mut().enumerate() {
                *out = formula(Invocation { args, count, index }, lane).write(result);
            }
        }
    }
}

//! Constant values, and how a scalar is held in bits.

use half::f16;
use smallvec::SmallVec;

use super::arena::id;
use super::{Module, Scalar, Type, Value};

/// One scalar's bit pattern, zero-extended. A bool is 0 or 1.
pub type Bits = u64;

id!(
    /// An interned [`Constant`]: equal ids mean equal types and bits.
    Const
);

/// A value of any constructible type, as its scalars in order.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Constant {
    pub ty: Type,
    pub lanes: SmallVec<[Bits; 4]>,
}

impl Scalar {
    /// The number that bits of this type stand for; every scalar fits exactly.
    #[inline]
    pub(crate) fn decode(self, bits: Bits) -> f64 {
        match self {
            Scalar::F32 => f32::from_bits(bits as u32).into(),
            Scalar::I32 => (bits as i32).into(),
            Scalar::U32 | Scalar::Bool => (bits as u32).into(),
            Scalar::F16 => f16::from_bits(bits as u16).into(),
            Scalar::F64 => f64::from_bits(bits),
        }
    }

    /// The nearest float, or the integer towards zero within the type's range.
    #[inline]
    pub(crate) fn encode(self, number: f64) -> Bits {
        match self {
            Scalar::F32 => (number as f32).to_bits().into(),
            Scalar::I32 => (number as i32 as u32).into(),
            Scalar::U32 => (number as u32).into(),
            Scalar::Bool => (number != 0.0).into(),
            Scalar::F16 => f16::from_f64(number).to_bits().into(),
            Scalar::F64 => number.to_bits(),
        }
    }
}

impl Module {
    pub(crate) fn constant(&mut self, ty: Type, lanes: &[Bits]) -> Value {
        debug_assert_eq!(self.types.lanes(ty), lanes.len());
        Value::Const(self.constants.intern(Constant { ty, lanes: SmallVec::from_slice(lanes) }))
    }

    /// A scalar, vector or matrix with `number` in every lane.
    pub(crate) fn number(&mut self, ty: Type, number: f64) -> Value {
        self.filled(ty, ty.scalar().expect("a scalar, vector or matrix").encode(number))
    }

    pub(crate) fn zero(&mut self, ty: Type) -> Value {
        self.filled(ty, 0)
    }

    fn filled(&mut self, ty: Type, bits: Bits) -> Value {
        Value::Const(self.constants.intern(Constant { ty, lanes: SmallVec::from_elem(bits, self.types.lanes(ty)) }))
    }

    pub(crate) fn boolean(&mut self, value: bool) -> Value {
        self.filled(Type::BOOL, value.into())
    }

    /// The `i32` constant that selects a part of a composite.
    pub(crate) fn index(&mut self, index: usize) -> Value {
        self.filled(Type::I32, index as Bits)
    }

    /// The content of a literal or a named constant.
    #[inline]
    pub(crate) fn as_constant(&self, value: Value) -> Option<&Constant> {
        match value {
            Value::Const(id) => Some(&self.constants[id]),
            Value::Global(id) => match self.globals.get(id)?.kind {
                super::GlobalKind::Constant(id) => Some(&self.constants[id]),
                _ => None,
            },
            Value::Inst(_) => None,
        }
    }

    /// The number in a constant scalar, or in every lane of a constant vector or matrix.
    pub fn as_number(&self, value: Value) -> Option<f64> {
        let Constant { ty, lanes } = self.as_constant(value)?;
        let scalar = ty.scalar()?;
        lanes.iter().all(|&lane| lane == lanes[0]).then(|| scalar.decode(lanes[0]))
    }

    /// The scalars of a constant that holds no struct. An `f32` has the digits that it was written with.
    pub(crate) fn numbers(&self, constant: Const) -> Option<Vec<f64>> {
        let Constant { ty, lanes } = &self.constants[constant];
        let scalar = self.types.element_scalar(*ty)?;
        let number = |&bits| match scalar.decode(bits) {
            exact if scalar == Scalar::F32 => (exact as f32).to_string().parse().unwrap_or(exact),
            exact => exact,
        };
        Some(lanes.iter().map(number).collect())
    }

    /// A constant integer as an index. A negative one comes out past any length.
    pub(crate) fn as_index(&self, value: Value) -> Option<usize> {
        let constant = self.as_constant(value)?;
        matches!(constant.ty, Type::I32 | Type::U32).then(|| constant.lanes[0] as usize)
    }
}

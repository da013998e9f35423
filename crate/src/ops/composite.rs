//! Putting values together and taking them apart.

use super::range::of_first;
use super::typing::is_index;
use super::{Batch, Op, OpDef, Range, Signature, Speculation};
use crate::ir::{Bits, Type};

/// Two to four lanes of a vector, in any order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Swizzle {
    lanes: [u8; 4],
    length: u8,
}

impl Swizzle {
    /// # Panics
    /// If there are more than four lanes.
    pub fn new(lanes: &[u8]) -> Self {
        let mut swizzle = Swizzle { lanes: [0; 4], length: lanes.len() as u8 };
        swizzle.lanes[..lanes.len()].copy_from_slice(lanes);
        swizzle
    }

    /// The lane of the operand that each lane of the result takes.
    pub fn lanes(&self) -> &[u8] {
        &self.lanes[..self.length.into()]
    }
}

impl std::fmt::Display for Swizzle {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.lanes().iter().try_for_each(|&lane| f.write_str(["x", "y", "z", "w"][usize::from(lane & 3)]))
    }
}

/// A vector from scalars and vectors, a matrix from its columns or from all its scalars, an array from its elements,
/// a struct from its members.
pub(crate) static CONSTRUCT: OpDef = OpDef::new("construct", &["parts…"], construction)
    .typed()
    .eval(concatenate)
    .syntax()
    .means("A vector, matrix, array or struct from its parts.")
    .range(|b| (0..b.operand_count).map(|position| b.arg(position)).reduce(Range::union));

pub(crate) static SPLAT: OpDef =
    OpDef::new("splat", &["x"], |signature| match (signature.declared, signature.args[0]) {
        (Type::Vector(lane, _), Type::Scalar(scalar)) if lane == scalar => Some(signature.declared),
        _ => None,
    })
    .typed()
    .eval(|e| e.map(|[x]: [Bits; 1]| x))
    .syntax()
    .means("A vector with `x` in every lane.")
    .range(of_first);

pub(crate) static EXTRACT: OpDef =
    OpDef::new("extract", &["composite", "index"], |signature| part(signature, signature.args[0]))
        .eval(extract)
        .syntax()
        .means("One lane, column, element or member; an index past the end, or negative, gives the last.")
        .speculation(Speculation::IfConstant(1))
        .range(of_first);

pub(crate) static SWIZZLE: OpDef =
    OpDef::new("swizzle", &["vector"], |signature| match (signature.op, signature.args[0]) {
        (Op::Swizzle(swizzle), Type::Vector(scalar, width)) => {
            let fits = swizzle.length > 1 && swizzle.lanes().iter().all(|&lane| lane < width);
            fits.then_some(Type::Vector(scalar, swizzle.length))
        }
        _ => None,
    })
    .eval(|e| {
        let Op::Swizzle(swizzle) = e.op else { return };
        for (row, &lane) in e.out.chunks_exact_mut(e.count).zip(swizzle.lanes()) {
            row.copy_from_slice(&e.args[0].bits[usize::from(lane) * e.count..][..e.count]);
        }
    })
    .syntax()
    .means("Two to four lanes of a vector, in any order.")
    .range(of_first);

pub(crate) static LET: OpDef = OpDef::new("let", &["x"], |signature| Some(signature.args[0]))
    .eval(concatenate)
    .syntax()
    .means("Its operand, under a name of its own.")
    .range(of_first);

/// The type of the part of `composite` that the second operand selects.
pub(super) fn part(signature: &Signature, composite: Type) -> Option<Type> {
    let index = if matches!(composite, Type::Struct(_)) { signature.index? } else { 0 };
    signature.module.types.part(composite, index).filter(|_| is_index(signature.args[1]))
}

fn construction(signature: &Signature) -> Option<Type> {
    let (types, ty, args) = (&signature.module.types, signature.declared, signature.args);
    let fits = match ty {
        Type::Vector(scalar, width) => {
            let lanes = |arg: &Type| arg.width().filter(|_| arg.scalar() == Some(scalar)).map(usize::from);
            args.iter().map(lanes).sum::<Option<usize>>()? == usize::from(width)
        }
        Type::Matrix(scalar, ..) if args.len() == types.lanes(ty) => {
            args.iter().all(|&arg| arg == Type::Scalar(scalar))
        }
        _ => {
            let is_part = |(index, &arg): (usize, &Type)| types.part(ty, index) == Some(arg);
            types.part_count(ty)? == args.len() && args.iter().enumerate().all(is_part)
        }
    };
    (fits && types.is_constructible(ty)).then_some(ty)
}

fn concatenate(batch: &mut Batch) {
    let mut start = 0;
    for arg in batch.args {
        batch.out[start..start + arg.bits.len()].copy_from_slice(arg.bits);
        start += arg.bits.len();
    }
}

fn extract(batch: &mut Batch) {
    let (types, composite) = (&batch.module.types, batch.args[0].ty);
    let last = types.part_count(composite).unwrap_or(1) - 1;
    let (count, source) = (batch.count, batch.args[0].bits);
    let indices = batch.args[1].bits;
    if indices.iter().all(|&index| index == indices[0]) {
        let part = types.part_lanes(composite, (indices[0] as usize).min(last));
        return batch.out.copy_from_slice(&source[part.start * count..part.end * count]);
    }
    for (invocation, &index) in indices.iter().enumerate() {
        for (to, from) in types.part_lanes(composite, (index as usize).min(last)).enumerate() {
            batch.out[to * count + invocation] = source[from * count + invocation];
        }
    }
}

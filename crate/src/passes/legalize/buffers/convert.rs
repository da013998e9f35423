//! The conversions between a value of the source and its [stored](super::stored) form.

use crate::ir::{Build, Module, Scalar, Type, Value};
use crate::ops::Op;
use crate::passes::legalize::shared;
use crate::transform::Context;

/// Which part of a stored composite holds one part of the source's, that part's type, and whether it is row-major.
pub(super) fn locate(
    module: &Module,
    source: Type,
    stored: Type,
    index: usize,
    row_major: bool,
) -> (usize, Type, bool) {
    let types = &module.types;
    match (source, stored) {
        (Type::Struct(source), Type::Struct(stored)) => {
            let (member, padding) =
                (&types[source].members[index], types[stored].members.len() - types[source].members.len());
            (index + padding, member.ty, row_major || member.row_major)
        }
        _ => (index, types.part(source, index).unwrap_or_default(), row_major),
    }
}

pub(super) fn needs_conversion(source: Type, stored: Type, row_major: bool) -> bool {
    source != stored || (row_major && source.width().is_none())
}

/// The source's value for a stored one.
pub(super) fn decode(cx: &mut Context, value: Value, source: Type, row_major: bool) -> Value {
    let stored = cx.type_of(value);
    match (source, source.scalar().zip(source.width())) {
        _ if !needs_conversion(source, stored, row_major) => value,
        (_, Some((scalar, lanes))) => {
            let value =
                if stored.width() == Some(lanes) { value } else { cx.swizzle(value, &[0, 1, 2][..lanes.into()]) };
            if scalar != Scalar::Bool {
                return value;
            }
            let zero = cx.tables().zero(source.with_scalar(Scalar::U32));
            cx.op(Op::Ne, &[value, zero])
        }
        (Type::Matrix(scalar, columns, rows), _) if row_major => {
            let transposed = decode(cx, value, Type::Matrix(scalar, rows, columns), false);
            cx.op(Op::Transpose, &[transposed])
        }
        _ => {
            let count = cx.module().types.part_count(source).unwrap_or(0);
            let part = |index| {
                let (at, ty, row_major) = locate(cx.module(), source, stored, index, row_major);
                let part = cx.extract(value, at);
                decode(cx, part, ty, row_major)
            };
            let parts: Vec<Value> = (0..count).map(part).collect();
            cx.construct(source, &parts)
        }
    }
}

/// The stored value for one of the source's. Padding is written as zero.
pub(super) fn encode(cx: &mut Context, value: Value, stored: Type, row_major: bool) -> Value {
    let source = cx.type_of(value);
    match (source, stored.scalar().zip(stored.width())) {
        _ if !needs_conversion(source, stored, row_major) => value,
        (_, Some((scalar, lanes))) => {
            let is_bool = source.scalar() == Some(Scalar::Bool);
            let value = if is_bool { cx.emit(Op::Convert, source.with_scalar(scalar), &[value]).into() } else { value };
            match lanes - source.width().unwrap_or(lanes) {
                0 => value,
                missing => {
                    let padding = cx.tables().zero(Type::of(scalar, missing));
                    cx.construct(stored, &[value, padding])
                }
            }
        }
        (Type::Matrix(..), _) if row_major => {
            let transposed = cx.op(Op::Transpose, &[value]);
            encode(cx, transposed, stored, false)
        }
        _ => {
            let padding = cx.tables().zero(Type::U32);
            let mut parts = vec![padding; cx.module().types.part_count(stored).unwrap_or(0)];
            for index in 0..cx.module().types.part_count(source).unwrap_or(0) {
                let (at, _, row_major) = locate(cx.module(), source, stored, index, row_major);
                let part = shared::part(cx, value, index);
                parts[at] = encode(cx, part, cx.module().types.part(stored, at).unwrap_or_default(), row_major);
            }
            cx.construct(stored, &parts)
        }
    }
}

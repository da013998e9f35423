//! Values and their parts, as a user reads them.

use std::fmt::Write;

use super::assign::{part_at, scalar_at};
use crate::ir::{Bits, Module, Scalar, Type};

/// The most scalars of one value that are written out.
const SHOWN_SCALARS: usize = 16;

/// The shortest text that reads back as the same number.
pub(super) fn number(scalar: Scalar, bits: Bits) -> String {
    match scalar {
        Scalar::Bool => (bits != 0).to_string(),
        Scalar::F32 | Scalar::F16 => format!("{:?}", scalar.decode(bits) as f32),
        Scalar::F64 => format!("{:?}", scalar.decode(bits)),
        Scalar::I32 | Scalar::U32 => scalar.decode(bits).to_string(),
    }
}

/// A scalar by itself, anything else as its scalars in parentheses.
pub(super) fn value(module: &Module, ty: Type, bits: &[Bits]) -> String {
    let scalars = bits.iter().take(SHOWN_SCALARS).enumerate();
    let numbers = scalars.map(|(nth, &bits)| number(scalar_at(module, ty, nth), bits)).collect::<Vec<_>>().join(", ");
    match bits.len() {
        1 => numbers,
        count if count > SHOWN_SCALARS => format!("({numbers}, …)"),
        _ => format!("({numbers})"),
    }
}

/// The way from a value to one of its scalars, such as `tiles[3].origin.x`.
pub(super) fn path(module: &Module, name: &str, mut ty: Type, mut nth: usize) -> String {
    let mut path = name.to_owned();
    while let Some((index, part, inner)) = part_at(module, ty, nth) {
        _ = match ty {
            Type::Struct(id) => write!(path, ".{}", &module[module.types[id].members[index].name]),
            _ => write!(path, "[{index}]"),
        };
        (ty, nth) = (part, inner);
    }
    _ = match ty {
        Type::Vector(..) => write!(path, ".{}", ["x", "y", "z", "w"][nth]),
        Type::Matrix(_, _, rows) => write!(path, "[{}][{}]", nth / usize::from(rows), nth % usize::from(rows)),
        _ => Ok(()),
    };
    path
}

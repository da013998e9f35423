//! Follows the pointers into a buffer whose type has changed, and converts at each load and store.

use rustc_hash::FxHashMap;

use super::convert::{decode, encode, locate, needs_conversion};
use crate::ir::{Build, InstId, Type, Value};
use crate::ops::{self, Op};
use crate::passes::legalize::shared::{part, rewrite};
use crate::transform::Context;

const REASON: &str = "its buffer is stored as another type";

/// What a pointer of the source has become.
#[derive(Clone, Copy)]
pub(super) enum Place {
    /// `pointer` leads to the stored form of a `source`.
    Whole { pointer: Value, source: Type, row_major: bool },
    /// A column of a row-major matrix is one lane of each stored row.
    Column { matrix: Value, column: Value, source: Type },
}

/// No pointer in `places`, or into one, may be passed to a function.
pub(super) fn convert_uses(cx: &mut Context, mut places: FxHashMap<Value, Place>) {
    for id in cx.function().walk().collect::<Vec<_>>() {
        let Some(&place) = cx[id].args.first().and_then(|pointer| places.get(pointer)) else { continue };
        cx.focus(id);
        match (cx[id].op, place) {
            (Op::Let, _) => {
                places.insert(id.into(), place);
                cx.remove(id, REASON);
            }
            (Op::Access, _) => {
                let inner = follow_access(cx, id, place);
                places.insert(id.into(), inner);
            }
            (Op::Load, _) => convert_load(cx, id, place),
            (Op::Store, _) => convert_store(cx, id, place),
            (op, Place::Whole { pointer, .. }) => {
                let mut args = cx[id].args.clone();
                args[0] = pointer;
                update(cx, id, op, &args);
            }
            // Nothing else reads or writes through a pointer to a vector.
            (_, Place::Column { matrix, .. }) => cx.edit(id, REASON).args[0] = matrix,
        }
    }
}

/// Leaves no trace on an instruction that stays as it was.
fn update(cx: &mut Context, id: InstId, op: Op, args: &[Value]) {
    if cx[id].args[..] != *args {
        rewrite(cx, id, op, args, REASON);
    }
}

fn pointee(cx: &Context, pointer: Value) -> Type {
    cx.type_of(pointer).pointee().unwrap_or_default()
}

fn convert_load(cx: &mut Context, id: InstId, place: Place) {
    match place {
        Place::Whole { pointer, source, row_major } if needs_conversion(source, pointee(cx, pointer), row_major) => {
            // A scalar in a padded element is read by itself, as `weights[i].x`.
            let is_padded = source.width() == Some(1) && pointee(cx, pointer).width() != Some(1);
            let pointer = if is_padded { cx.access(pointer, 0) } else { pointer };
            let stored = cx.load(pointer);
            let value = decode(cx, stored, source, row_major);
            cx.replace(id, value, REASON);
        }
        Place::Whole { pointer, .. } => update(cx, id, Op::Load, &[pointer]),
        Place::Column { matrix, column, source } => {
            let mut lanes = Vec::new();
            for row in 0..source.width().unwrap_or(0).into() {
                let pointer = element(cx, matrix, row, column);
                lanes.push(cx.load(pointer));
            }
            rewrite(cx, id, Op::Construct, &lanes, REASON);
        }
    }
}

fn convert_store(cx: &mut Context, id: InstId, place: Place) {
    let value = cx.arg(id, 1);
    match place {
        Place::Whole { pointer, row_major, .. } => {
            let stored = encode(cx, value, pointee(cx, pointer), row_major);
            update(cx, id, Op::Store, &[pointer, stored]);
        }
        Place::Column { matrix, column, source } => {
            for row in 0..source.width().unwrap_or(0).into() {
                let pointer = element(cx, matrix, row, column);
                let lane = part(cx, value, row);
                cx.store(pointer, lane);
            }
            cx.remove(id, REASON);
        }
    }
}

fn element(cx: &mut Context, matrix: Value, row: usize, column: Value) -> Value {
    let row = cx.access(matrix, row);
    cx.op(Op::Access, &[row, column])
}

fn follow_access(cx: &mut Context, id: InstId, place: Place) -> Place {
    let index = cx.arg(id, 1);
    match place {
        Place::Whole { pointer, source: Type::Matrix(scalar, _, rows), row_major: true } => {
            cx.remove(id, REASON);
            Place::Column { matrix: pointer, column: index, source: Type::Vector(scalar, rows) }
        }
        Place::Column { matrix, column, source } => {
            let row = cx.op(Op::Access, &[matrix, index]);
            redirect_access(cx, id, row, column);
            let lane = cx.module().types.part(source, 0).unwrap_or_default();
            Place::Whole { pointer: id.into(), source: lane, row_major: false }
        }
        Place::Whole { pointer, source, row_major } => {
            let known = cx.module().as_index(index);
            let (at, part, row_major) =
                locate(cx.module(), source, pointee(cx, pointer), known.unwrap_or(0), row_major);
            let index = if known.is_some_and(|known| known != at) { cx.tables().index(at) } else { index };
            redirect_access(cx, id, pointer, index);
            Place::Whole { pointer: id.into(), source: part, row_major }
        }
    }
}

fn redirect_access(cx: &mut Context, id: InstId, base: Value, index: Value) {
    let ty = ops::result_type(cx.module(), cx.function(), Op::Access, Type::Void, &[base, index]);
    let ty = ty.expect("a stored type has every part of the source's");
    update(cx, id, Op::Access, &[base, index]);
    if cx[id].ty != ty {
        cx.edit(id, REASON).ty = ty;
    }
}

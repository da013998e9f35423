//! Assignments that only change part of their target, or that are computed from it.
//!
//! ```text
//! v = vec3(v.x, v.y * 2.0, v.z);    =>    v.y *= 2.0;
//! ```

use std::ops::Range;

use smallvec::SmallVec;

use super::Dialect;
use super::tree::{Expr, Kind, Stmt, Tree};
use crate::ir::{Scalar, Type};
use crate::ops::{Op, Spelling, Swizzle};

/// `target = value` as `v.x = …`, `s.member = …` or `x += …` where it can be.
pub(crate) fn shortest(tree: &mut Tree, dialect: &Dialect, mut target: Expr, mut value: Expr) -> Stmt {
    while let Some(narrower) = narrow(tree, dialect, target, value) {
        (target, value) = narrower;
    }
    if let Kind::Op(op) = tree[value].kind
        && let &[first, second] = tree.operands(value)
        && matches!(op.def().wgsl, Spelling::Infix(..))
        && tree[value].ty.scalar() != Some(Scalar::Bool)
    {
        let commutes = op.def().flipped == Some(op) && !tree[first].traits.has_effect;
        if tree.is_same(target, first) {
            return Stmt::Assign { target, op: Some(op), value: second };
        } else if commutes && tree.is_same(target, second) {
            return Stmt::Assign { target, op: Some(op), value: first };
        }
    }
    Stmt::assign(target, value)
}

/// For a constructor that keeps all of the target but one operand: that part of the target, and the operand.
fn narrow(tree: &mut Tree, dialect: &Dialect, target: Expr, value: Expr) -> Option<(Expr, Expr)> {
    let is_private = tree.as_local(tree.root(target)).is_some_and(|local| tree[local].ty.space().is_none());
    let is_plain_place = matches!(tree[target].kind, Kind::Local(_) | Kind::Part(_));
    let is_constructor = tree[value].kind == Kind::Op(Op::Construct) && tree.operands(value).len() > 1;
    if !is_private || !is_plain_place || !is_constructor || tree[value].traits.has_effect {
        return None;
    }
    let (positions, operand) = only_changed_operand(tree, target, value)?;
    let part = if positions.len() == 1 {
        tree.node(Kind::Part(positions.start), tree[operand].ty, &[target])
    } else if dialect.has_swizzle_stores {
        let components: SmallVec<[u8; 4]> = positions.map(|position| position as u8).collect();
        tree.swizzle(target, Swizzle::new(&components))
    } else {
        return None;
    };
    tree[part].is_rgba =
        tree[value].is_rgba || tree.operands(value).iter().any(|&kept| kept != operand && tree[kept].is_rgba);
    Some((part, operand))
}

/// The one operand of a constructor that is not the target's own part, with the components or member that it gives.
fn only_changed_operand(tree: &Tree, target: Expr, constructor: Expr) -> Option<(Range<u32>, Expr)> {
    let mut changed = None;
    let mut start = 0;
    for &operand in tree.operands(constructor) {
        let width = match tree[constructor].ty {
            Type::Vector(..) => tree[operand].ty.width()?,
            Type::Struct(_) => 1,
            _ => return None,
        };
        let positions = start..start + u32::from(width);
        start = positions.end;
        if reads_part(tree, operand, target, positions.clone()) {
            continue;
        }
        if changed.is_some() {
            return None;
        }
        changed = Some((positions, operand));
    }
    changed
}

/// Whether an expression is just these components, or this member, of `whole`.
fn reads_part(tree: &Tree, expr: Expr, whole: Expr, positions: Range<u32>) -> bool {
    let is_same_part = match tree[expr].kind {
        Kind::Part(index) => positions == (index..index + 1),
        Kind::Op(Op::Swizzle(swizzle)) => swizzle.lanes().iter().map(|&component| u32::from(component)).eq(positions),
        _ => false,
    };
    is_same_part && tree.is_same(tree.operands(expr)[0], whole)
}

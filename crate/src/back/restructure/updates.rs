//! Assignments that only change part of their target, or that are computed from it.

use smallvec::SmallVec;

use super::Dialect;
use super::tree::{Expr, Kind, Stmt, Tree};
use crate::ir::{Scalar, Type};
use crate::ops::{Op, Spelling, Swizzle};

/// `target = value` as `v.x = …`, `s.member = …` or `x += …` where it can be.
pub fn shortest(tree: &mut Tree, dialect: &Dialect, mut target: Expr, mut value: Expr) -> Stmt {
    while let Some(narrower) = changed_part(tree, dialect, target, value) {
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
fn changed_part(tree: &mut Tree, dialect: &Dialect, target: Expr, value: Expr) -> Option<(Expr, Expr)> {
    let ty = tree[value].ty;
    let is_private = tree.as_local(tree.root(target)).is_some_and(|local| tree[local].ty.space().is_none());
    let is_whole = matches!(tree[target].kind, Kind::Local(_) | Kind::Part(_));
    (tree[value].kind == Kind::Op(Op::Construct) && is_private && is_whole && !tree[value].traits.has_effect)
        .then_some(())?;
    let (mut position, mut changed) = (0, None);
    for &operand in tree.operands(value) {
        let width = if matches!(ty, Type::Vector(..)) { u32::from(tree[operand].ty.width()?) } else { 1 };
        let is_kept = match (ty, tree[operand].kind) {
            (Type::Vector(..), _) => tree.lanes_of(operand).is_some_and(|(base, swizzle)| {
                tree.is_same(base, target)
                    && swizzle.lanes().iter().map(|&lane| u32::from(lane)).eq(position..position + width)
            }),
            (Type::Struct(_), Kind::Part(index)) => {
                index == position && tree.is_same(tree.operands(operand)[0], target)
            }
            (Type::Struct(_), _) => false,
            _ => return None,
        };
        if !is_kept && changed.replace((position..position + width, operand)).is_some() {
            return None;
        }
        position += width;
    }
    let (range, operand) = changed.filter(|_| tree.operands(value).len() > 1)?;
    let part = match range.len() {
        1 => tree.node(Kind::Part(range.start), tree[operand].ty, &[target]),
        _ if dialect.has_swizzle_stores => {
            let lanes: SmallVec<[u8; 4]> = range.map(|lane| lane as u8).collect();
            tree.swizzle(target, Swizzle::new(&lanes))
        }
        _ => return None,
    };
    Some((part, operand))
}

//! Comparisons and choices. `and` and `or` on bools are in the bit family.

use super::Broadcast::Never;
use super::Spelling::{Adapted, Infix, Operator, Prefix};
use super::polyfill::Polyfill;
use super::polyfill::Replacement::Componentwise;
use super::typing::{common, common_width, numbers};
use super::{Batch, Op, OpDef, Signature};
use crate::ir::{Bits, Scalar, Type};

const fn comparison(name: &'static str, operator: &'static str, vector: &'static str, eval: fn(&mut Batch)) -> OpDef {
    OpDef::new(name, &["a", "b"], |signature| Some(numbers(signature)?.with_scalar(Scalar::Bool)))
        .lanes(eval)
        .wgsl(Infix(operator, Never))
        .glsl(Operator { scalar: operator, vector })
}

const fn equality(def: OpDef) -> OpDef {
    OpDef { rule: |signature| Some(common(signature.args, |_| true)?.with_scalar(Scalar::Bool)), ..def }
}

pub(crate) static EQ: OpDef = equality(comparison("eq", "==", "equal", |e| e.map(|[a, b]: [f64; 2]| a == b)))
    .flipped(Op::Eq)
    .means("Whether `a` equals `b`.");
pub(crate) static NE: OpDef = equality(comparison("ne", "!=", "notEqual", |e| e.map(|[a, b]: [f64; 2]| a != b)))
    .flipped(Op::Ne)
    .means("Whether `a` differs from `b`.");
pub(crate) static LT: OpDef = comparison("lt", "<", "lessThan", |e| e.map(|[a, b]: [f64; 2]| a < b))
    .flipped(Op::Gt)
    .means("Whether `a` is less than `b`.");
pub(crate) static LE: OpDef = comparison("le", "<=", "lessThanEqual", |e| e.map(|[a, b]: [f64; 2]| a <= b))
    .flipped(Op::Ge)
    .means("Whether `a` is at most `b`.");
pub(crate) static GT: OpDef = comparison("gt", ">", "greaterThan", |e| e.map(|[a, b]: [f64; 2]| a > b))
    .flipped(Op::Lt)
    .means("Whether `a` is greater than `b`.");
pub(crate) static GE: OpDef = comparison("ge", ">=", "greaterThanEqual", |e| e.map(|[a, b]: [f64; 2]| a >= b))
    .flipped(Op::Le)
    .means("Whether `a` is at least `b`.");

pub(crate) static NOT: OpDef = OpDef::new("not", &["x"], bools)
    .lanes(|e| e.map(|[x]: [bool; 1]| !x))
    .wgsl(Prefix("!"))
    .glsl(Operator { scalar: "!", vector: "not" })
    .means("Whether `x` is false.");

/// Both choices are computed. They are scalars or vectors; other types need an `if`.
pub(crate) static SELECT: OpDef = OpDef::new("select", &["condition", "accept", "reject"], choice)
    .lanes(|e| e.map(|[condition, accept, reject]: [Bits; 3]| if condition != 0 { accept } else { reject }))
    .wgsl(Adapted("select"))
    .glsl(Adapted("mix"))
    .means("`accept` where `condition` holds, and `reject` elsewhere.")
    .range(|b| Some(b.arg(1).union(b.arg(2))))
    .polyfills(&[Polyfill::when(|it| it.is_es && !it.gives_float() && it.operand != Type::BOOL, Componentwise)]);

pub(crate) static ALL: OpDef = OpDef::new("all", &["x"], reduction)
    .eval(|e| e.fill(|at, _| (0..at.width(0)).all(|lane| at.get::<bool>(0, lane))))
    .means("Whether every lane of `x` is true.");

pub(crate) static ANY: OpDef = OpDef::new("any", &["x"], reduction)
    .eval(|e| e.fill(|at, _| (0..at.width(0)).any(|lane| at.get::<bool>(0, lane))))
    .means("Whether some lane of `x` is true.");

fn bools(signature: &Signature) -> Option<Type> {
    common(signature.args, |scalar| scalar == Scalar::Bool)
}

fn reduction(signature: &Signature) -> Option<Type> {
    bools(signature).map(|_| Type::BOOL)
}

fn choice(signature: &Signature) -> Option<Type> {
    let scalar = common(&signature.args[1..], |_| true)?.scalar()?;
    (signature.args[0].scalar()? == Scalar::Bool).then_some(Type::of(scalar, common_width(signature.args)?))
}

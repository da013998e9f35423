//! The `nnef` registry: the ops of NNEF 1.0 that work within a pixel, and fragments for the ops that it lacks.

use crate::ir::{Scalar, Type};
use crate::ops::Op;
use crate::registry::{Call, Node, Registry, Result};
use crate::tensor::{Arguments, Datum, Declaration, Loaded, Network, dense, rearrange, reduce, sources};

/// Ops that NNEF has under the op table's name.
const UNARY: [Op; 22] = {
    use Op::*;
    [
        Neg, Abs, Sign, Not, Floor, Ceil, Sqrt, Exp, Log, Log2, Sin, Cos, Tan, Asin, Acos, Atan, Sinh, Cosh, Tanh,
        Asinh, Acosh, Atanh,
    ]
};
const BINARY: [Op; 11] = {
    use Op::*;
    [Add, Sub, Mul, Div, Pow, Min, Max, And, Or, Eq, Ne]
};

/// Ops that a fragment of `helpers.nnef` stands for.
const HELPERS: [(Op, &str); 14] = [
    (Op::Fract, "fract"),
    (Op::Trunc, "trunc"),
    (Op::Round, "round_even"),
    (Op::Rem, "rem"),
    (Op::Clamp, "clamp_between"),
    (Op::Saturate, "saturate"),
    (Op::Step, "step"),
    (Op::Smoothstep, "smoothstep"),
    (Op::Mix, "mix"),
    (Op::Fma, "fma"),
    (Op::Radians, "radians"),
    (Op::Degrees, "degrees"),
    (Op::Exp2, "exp2"),
    (Op::Atan2, "atan2"),
];

const PRIMITIVES: &[Declaration] = &[
    ("select(condition, true_value, false_value)", "Chooses item by item.", select),
    ("cast(input)", "Converts to the type in `cast<type>`.", cast),
    ("add_n(x)", "The sum of an array of tensors.", add_n),
];

pub(super) fn build() -> Result<Registry> {
    let mut nnef = Registry::new("nnef");
    UNARY.into_iter().try_for_each(|op| nnef.add_unit(op.def().name, op))?;
    nnef.add_unit("rsqrt", Op::InverseSqrt)?;
    BINARY.into_iter().try_for_each(|op| nnef.add_binary(op.def().name, op, None))?;
    nnef.add_binary("lt", Op::Lt, Some("gt"))?;
    nnef.add_binary("le", Op::Le, Some("ge"))?;
    for family in [PRIMITIVES, sources::PRIMITIVES, rearrange::PRIMITIVES, dense::PRIMITIVES, reduce::PRIMITIVES] {
        nnef.add_primitives(family)?;
    }
    for mut compound in super::library(include_str!("standard.nnef"))? {
        compound.definition = None;
        nnef.add_compound(compound)?;
    }
    nnef.add_compounds(include_str!("helpers.nnef"))?;
    nnef.calls.extend(HELPERS.into_iter().chain([(Op::Select, "select")]).map(|(op, name)| (op, Call::new(name))));
    nnef.add_dumper(dump_logical);
    nnef.add_dumper(dump_polyfill);
    Ok(nnef)
}

fn select(network: &mut Network, args: &Arguments) -> Loaded<Datum> {
    let operands = Datum::to_tensors(&args.values)?;
    Ok(network.map(Op::Select, None, &[&operands[0], &operands[1], &operands[2]])?.into())
}

fn cast(network: &mut Network, args: &Arguments) -> Loaded<Datum> {
    let scalar = args.generic.ok_or("it needs a type, as in `cast<scalar>(x)`")?;
    Ok(network.convert(&*args.tensor("input")?, scalar)?.into())
}

fn add_n(network: &mut Network, args: &Arguments) -> Loaded<Datum> {
    let mut terms = Datum::to_tensors(&args.get::<Vec<Datum>>("x")?)?.into_iter();
    let first = terms.next().ok_or("there is nothing to add")?;
    terms.try_fold(first, |sum, term| Ok(network.map(Op::Add, None, &[&sum, &term])?.into())).map(Datum::Tensor)
}

/// NNEF compares and selects only numbers, and tract has no `cast`.
fn dump_logical(node: &Node) -> Option<Call> {
    Some(Call::new(match (node.op, *node.operands.last()?, node.result.scalar()?) {
        (Op::Eq, Type::BOOL, _) => "logical_eq",
        (Op::Ne, Type::BOOL, _) => "logical_ne",
        // Khronos's converter has no `ne`, and gives `le` an op that its opset lacks.
        (Op::Le, Type::F32, _) => "at_most",
        (Op::Ge, Type::F32, _) => "at_least",
        (Op::Ne, Type::F32, _) => "differs",
        (Op::Select, Type::BOOL, _) => "logical_select",
        (Op::Convert, Type::BOOL, Scalar::F32) => "to_scalar",
        (Op::Convert, Type::F32, Scalar::Bool) => "to_logical",
        _ => return None,
    }))
}

fn dump_polyfill(node: &Node) -> Option<Call> {
    let Op::Fragment(id) = node.op else { return None };
    let glsl = node.module.fragments[id].glsl.as_deref()?;
    ["mod", "isnan", "isinf"].into_iter().find(|&name| name == glsl).map(Call::new)
}

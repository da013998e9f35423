//! The `tract_core` registry: tract's extension of NNEF, with integers and their bits.

use std::rc::Rc;

use crate::ir::Scalar;
use crate::ops::Op;
use crate::registry::syntax::{Expr, ExprKind};
use crate::registry::{Call, Entry, Node, Registry, Result};
use crate::source::Span;
use crate::tensor::{Arguments, Datum, Declaration, Loaded, Network};

const CAST: &str = "tract_core_cast";

/// Names that are written only for integers.
const BIT_OPS: [(&str, Op); 4] = [
    ("tract_core_bitand", Op::And),
    ("tract_core_bitor", Op::Or),
    ("tract_core_bitxor", Op::Xor),
    ("tract_core_bitnot", Op::Complement),
];

const PRIMITIVES: &[Declaration] = &[
    ("tract_core_cast(input, to)", "Converts to 'f32', 'i32', 'u32' or 'bool'.", cast),
    ("tract_shl(x, count)", "Shifts left.", |network, args| shift(network, args, Op::Shl)),
    ("tract_shr(x, count)", "Shifts right.", |network, args| shift(network, args, Op::Shr)),
];

pub(super) fn build() -> Result<Registry> {
    let mut tract = Registry::new("tract_core");
    for (name, op) in BIT_OPS {
        tract.add(name, Span::NONE, if op.def().params.len() == 2 { Entry::Binary(op) } else { Entry::Unit(op) })?;
    }
    tract.add_unit("tract_core_round_even", Op::Round)?;
    tract.add_primitives(PRIMITIVES)?;
    tract.add_compounds(include_str!("tract.nnef"))?;
    tract.add_dumper(dump_cast);
    tract.add_dumper(dump_integer);
    Ok(tract)
}

fn cast(network: &mut Network, args: &Arguments) -> Loaded<Datum> {
    let name = args.get::<Rc<str>>("to")?.to_lowercase();
    let scalar = Scalar::from_name(&name).filter(|scalar| scalar.bytes() == 4);
    let scalar = scalar.ok_or_else(|| format!("a shader has no type '{name}'"))?;
    // An integer literal goes straight to its type: a float would round it.
    let input = match args.get("input")? {
        Datum::Integer(_) => args.values[0].to_tensor(scalar)?,
        _ => args.tensor("input")?,
    };
    Ok(network.convert(&input, scalar)?.into())
}

fn shift(network: &mut Network, args: &Arguments, op: Op) -> Loaded<Datum> {
    let operands = Datum::to_tensors(&args.values)?;
    let count = network.convert(&operands[1], Scalar::U32)?;
    Ok(network.map(op, None, &[&operands[0], &count])?.into())
}

fn type_name(scalar: Scalar) -> Expr {
    Expr::new(ExprKind::String(scalar.name().to_owned()))
}

fn dump_cast(node: &Node) -> Option<Call> {
    let (from, to) = (node.operands.first()?.scalar()?, node.result.scalar()?);
    let call = match (node.op, from, to) {
        (Op::Convert, _, Scalar::Bool) if from.is_integer() => return Some(Call::new("integer_to_logical")),
        (Op::Convert, Scalar::Bool, _) if to.is_integer() => Call::new("logical_to_integer"),
        (Op::Convert, ..) if from.is_integer() || to.is_integer() => Call::new(CAST),
        (Op::Bitcast, ..) if from.is_integer() && to.is_integer() => Call::new(CAST),
        _ => return None,
    };
    Some(call.with("to", type_name(to)))
}

fn dump_integer(node: &Node) -> Option<Call> {
    let scalar = node.result.scalar().filter(|scalar| scalar.is_integer())?;
    let typed = |name| Call::new(name).with("to", type_name(scalar));
    Some(match (node.op, scalar) {
        (Op::Shl, _) => typed("shift_left"),
        (Op::Shr, _) => typed("shift_right"),
        (Op::Mul, _) => Call::new("integer_mul"),
        (Op::Div, Scalar::U32) => Call::new("unsigned_div"),
        (Op::Div, _) => Call::new("signed_div"),
        (Op::Rem, Scalar::U32) => Call::new("unsigned_rem"),
        (Op::Rem, _) => Call::new("signed_rem"),
        (op, _) => Call::new(BIT_OPS.iter().find(|known| known.1 == op)?.0),
    })
}

//! How each op of a shader is written in ONNX: as a standard op, or as one of the registry's functions.

use super::is_function;
use crate::ir::{Dimension, Scalar, TextureKind, Type};
use crate::ops::Op;
use crate::registry::syntax::{Expr, ExprKind, Number};
use crate::registry::{Call, Node, Registry};

/// A later dumper is asked first, and the standard ops' names last.
pub(super) fn add_to(onnx: &mut Registry) {
    onnx.add_dumper(dump_by_name);
    onnx.add_dumper(dump_bits);
    onnx.add_dumper(dump_conversion);
    onnx.add_dumper(dump_matrix);
    onnx.add_dumper(dump_polyfill);
    onnx.add_dumper(dump_texture);
}

fn function(name: String) -> Option<Call> {
    is_function(&name).then(|| Call::new(name))
}

/// The function that has the op's name: `min_u32` for one type, `dot_int` for both integers, or `fract` for any.
fn dump_by_name(node: &Node) -> Option<Call> {
    if let Op::Fragment(_) = node.op {
        return None;
    }
    let typed_operand = if node.op == Op::Select { node.operands.last() } else { node.operands.first() };
    let (name, scalar) = (node.op.def().name, typed_operand?.scalar()?);
    let for_integers = || function(format!("{name}_int")).filter(|_| scalar.is_integer());
    function(format!("{name}_{}", scalar.name())).or_else(for_integers).or_else(|| function(name.to_owned()))
}

fn dump_bits(node: &Node) -> Option<Call> {
    let scalar = node.result.scalar().filter(|scalar| scalar.is_integer())?;
    Some(Call::new(match node.op {
        Op::And => "BitwiseAnd",
        Op::Or => "BitwiseOr",
        Op::Abs if scalar == Scalar::U32 => "Identity",
        _ => return None,
    }))
}

/// Both integer types are held as `int32`, since runtimes have few kernels for `uint32`.
fn dump_conversion(node: &Node) -> Option<Call> {
    let (from, to) = (node.operands.first()?.scalar()?, node.result.scalar()?);
    (from.bytes() == to.bytes()).then_some(())?;
    match node.op {
        Op::Convert | Op::Bitcast if from == to || from.is_integer() && to.is_integer() => Some(Call::new("Identity")),
        Op::Bitcast => Some(Call::new(if from.is_float() { "float_to_bits" } else { "bits_to_float" })),
        Op::Convert => function(format!("{}_to_{}", from.name(), to.name())).or_else(|| {
            let held = if to == Scalar::U32 { Scalar::I32 } else { to };
            Some(Call::new("Cast").with("to", Expr::new(ExprKind::Name(held.name().to_owned()))))
        }),
        _ => None,
    }
}

fn list(items: impl IntoIterator<Item = Expr>) -> Expr {
    Expr::new(ExprKind::Array(items.into_iter().collect()))
}

fn number(value: impl ToString) -> Expr {
    Expr::new(ExprKind::Number(Number::parse(&value.to_string()).expect("it is a number")))
}

fn table(rows: usize, columns: usize, cell: impl Fn(usize, usize) -> usize) -> Expr {
    list((0..rows).map(|row| list((0..columns).map(|column| number(cell(row, column))))))
}

/// A matrix is held as its scalars, column by column. Tables say which of them meet.
fn dump_matrix(node: &Node) -> Option<Call> {
    let rows_of = |ty: Type| if let Type::Matrix(_, _, rows) = ty { usize::from(rows) } else { 1 };
    let (first, types) = (*node.operands.first()?, &node.module.types);
    let (rows, cells) = (rows_of(first), types.lanes(node.result));
    match node.op {
        Op::MatMul => {
            let inner = types.lanes(first) / rows;
            let left = table(inner, cells, |term, cell| term * rows + cell % rows);
            let right = table(inner, cells, |term, cell| cell / rows * inner + term);
            Some(Call::new("matmul").with("left", left).with("right", right))
        }
        Op::Transpose => {
            let columns = rows_of(node.result);
            let order = (0..cells).map(|cell| number(cell % columns * rows + cell / columns));
            Some(Call::new("transpose").with("order", list(order)))
        }
        Op::Determinant => {
            let orders = permutations(rows);
            let factors = table(rows, orders.len(), |column, term| column * rows + orders[term][column]);
            let signs = orders.iter().map(|order| number(if is_even(order) { "1.0" } else { "-1.0" }));
            Some(Call::new("determinant").with("factors", factors).with("signs", list(signs)))
        }
        _ => None,
    }
}

fn permutations(size: usize) -> Vec<Vec<usize>> {
    let Some(last) = size.checked_sub(1) else { return vec![Vec::new()] };
    let mut all = Vec::new();
    for shorter in permutations(last) {
        all.extend((0..size).map(|at| [&shorter[..at], &[last], &shorter[at..]].concat()));
    }
    all
}

fn is_even(order: &[usize]) -> bool {
    let inversions = |at: usize| order[at..].iter().filter(|&&later| later < order[at]).count();
    (0..order.len()).map(inversions).sum::<usize>().is_multiple_of(2)
}

fn dump_polyfill(node: &Node) -> Option<Call> {
    let Op::Fragment(id) = node.op else { return None };
    match node.module.fragments[id].glsl.as_deref()? {
        "isnan" => Some(Call::new("IsNaN")),
        "isinf" => Some(Call::new("IsInf")),
        _ => None,
    }
}

/// A texture has one level, so every way to choose one gives the same function.
fn dump_texture(node: &Node) -> Option<Call> {
    let texture = node.operands.iter().find_map(|ty| if let Type::Texture(it) = ty { Some(*it) } else { None })?;
    let holds_colours = matches!(texture.kind, TextureKind::Sampled(Scalar::F32) | TextureKind::External);
    if !holds_colours || texture.multisampled {
        return None;
    }
    let stem = match node.op {
        Op::TextureSample | Op::TextureSampleBias | Op::TextureSampleLevel | Op::TextureSampleGrad => "texture_sample",
        op => op.def().name,
    };
    let shape = match texture.dimension {
        Dimension::Cube if texture.arrayed => return None,
        // One row is a picture too.
        Dimension::D1 if node.op != Op::TextureDimensions => Dimension::D2,
        Dimension::Cube if node.op == Op::TextureDimensions => Dimension::D2,
        other => other,
    };
    function(format!("{stem}_{}", shape.name()))
}

//! Dense layers, as products of matrices and vectors of up to four lanes.

use std::rc::Rc;

use super::datum::{Arguments, Datum};
use super::network::{Items, VECTOR};
use super::rearrange::{joined, permuted, range};
use super::shape::{ACROSS_PIXELS, Item, Shape, Tensor};
use super::{Declaration, Loaded, Network};
use crate::ir::{Scalar, Type, Value};
use crate::ops::Op;

pub(crate) const PRIMITIVES: &[Declaration] = &[
    ("matmul(A, B, transposeA = false, transposeB = false)", "The matrix product over the last two axes.", matmul),
    (
        "conv(input, filter, bias = 0.0, border = 'constant', padding = [], stride = [], dilation = [], groups = 1)",
        "A dense layer over axis 1. The filter has to be 1×1.",
        conv,
    ),
];

/// One to four weighted sums of one to four inputs. `columns` has the weights of each input.
fn block(network: &mut Network, inputs: &[Item], columns: &[Items]) -> Loaded<Value> {
    let (input, outputs) = (network.vector(Scalar::F32, inputs), columns[0].len());
    let (op, weights) = match (inputs.len(), outputs) {
        (1, _) => (Op::Mul, network.vector(Scalar::F32, &columns[0])),
        (_, 1) => (Op::Dot, network.vector(Scalar::F32, &columns.iter().map(|column| column[0]).collect::<Items>())),
        (width, height) => {
            let columns: Vec<Value> = columns.iter().map(|column| network.vector(Scalar::F32, column)).collect();
            (Op::MatMul, network.apply(Op::Construct, Type::Matrix(Scalar::F32, width as u8, height as u8), &columns)?)
        }
    };
    network.apply(op, Type::Void, &[weights, input])
}

/// Appends the products of `inputs` with each of `rows`.
fn layer(network: &mut Network, inputs: &[Item], rows: &[Item], outputs: &mut Vec<Item>) -> Loaded<()> {
    network.spend(rows.len())?;
    if network.is_worth_a_rolled_layer(inputs, rows) {
        return network.rolled_layer(inputs, rows).map(|sums| outputs.extend(sums));
    }
    for rows in rows.chunks(VECTOR * inputs.len()) {
        let mut sum = None;
        for (chunk, start) in inputs.chunks(VECTOR).zip((0..).step_by(VECTOR)) {
            let column = |at: usize| rows.iter().skip(at).step_by(inputs.len()).copied().collect();
            let term = block(network, chunk, &(start..start + chunk.len()).map(column).collect::<Vec<Items>>())?;
            sum = Some(sum.map_or(Ok(term), |sum| network.apply(Op::Add, Type::Void, &[sum, term]))?);
        }
        outputs.extend(sum.into_iter().flat_map(|sum| network.items(sum, rows.len() / inputs.len())));
    }
    Ok(())
}

/// `[…, m, k]` by `[…, n, k]` gives `[…, m, n]`. Both have the same rank, of two or more.
fn product(network: &mut Network, inputs: &Tensor, weights: &Tensor) -> Loaded<Tensor> {
    if inputs.scalar != Scalar::F32 || weights.scalar != Scalar::F32 {
        return Err("it takes tensors of scalars".to_owned());
    }
    let (row, last) = (inputs.shape.rank() - 2, inputs.shape.rank() - 1);
    let inner = inputs.shape.within_pixel(last).and(weights.shape.within_pixel(last))?;
    let batch = |tensor: &Tensor| Shape(tensor.shape.0[..row].into());
    let batches = batch(inputs).broadcast(&batch(weights))?;
    let mut shape = batches.clone();
    shape.0.extend([inputs.shape.0[row], weights.shape.0[row]]);
    if shape.0[row].pixels.is_some() && shape.0[last].pixels.is_some() {
        return Err(format!("it pairs each pixel with every other: the shape {shape} {ACROSS_PIXELS}"));
    }
    let mut items = Vec::with_capacity(shape.count()?);
    for mut index in batches.indices() {
        index.extend([0, 0]);
        let [inputs, weights] = [inputs, weights]
            .map(|tensor| &tensor.items[tensor.offset(&index)..][..tensor.shape.0[row].held() * inner]);
        inputs.chunks(inner).try_for_each(|inputs| layer(network, inputs, weights, &mut items))?;
    }
    Ok(Tensor { shape, scalar: Scalar::F32, items })
}

fn matmul(network: &mut Network, args: &Arguments) -> Loaded<Datum> {
    let (a, b) = (args.tensor("A")?, args.tensor("B")?);
    let rank = a.shape.rank();
    if rank < 2 || rank != b.shape.rank() {
        return Err(format!("the shapes {} and {} need the same number of axes, two or more", a.shape, b.shape));
    }
    let swap: Vec<usize> = (0..rank - 2).chain([rank - 1, rank - 2]).collect();
    let turned =
        |tensor: &Rc<Tensor>, turn| if turn { permuted(tensor, &swap).map(Rc::new) } else { Ok(tensor.clone()) };
    let (left, right) = (turned(&a, args.get("transposeA")?)?, turned(&b, !args.get::<bool>("transposeB")?)?);
    let [given, taken] = [&left, &right].map(|tensor| tensor.shape.axis(rank - 1).extent);
    if given != taken {
        return Err(format!("the shapes {} and {} do not match: {given} columns meet {taken} rows", a.shape, b.shape));
    }
    // The constant side becomes the matrices.
    Ok(match left.is_constant() && !right.is_constant() {
        true => permuted(&product(network, &right, &left)?, &swap)?,
        false => product(network, &left, &right)?,
    }
    .into())
}

fn conv(network: &mut Network, args: &Arguments) -> Loaded<Datum> {
    let (input, filter) = (args.tensor("input")?, args.tensor("filter")?);
    let rank = input.shape.rank();
    if rank < 2 || filter.shape.rank() != rank {
        return Err(format!("the shapes {} and {} need the same number of axes", input.shape, filter.shape));
    }
    let strides = args.get::<Vec<usize>>("stride")?.into_iter().zip(2..);
    let is_padded = args.get::<Vec<Vec<usize>>>("padding")?.iter().flatten().any(|&amount| amount > 0);
    if filter.shape.0[2..].iter().any(|axis| axis.extent > 1)
        || strides.into_iter().any(|(stride, axis)| stride > 1 && input.shape.axis(axis).extent > 1)
        || is_padded
    {
        let why = "only a 1×1 filter without stride or padding works on one pixel at a time";
        return Err(format!("this is a spatial convolution, with the filter {}; {why}", filter.shape));
    }
    let (channels, outputs) = (input.shape.within_pixel(1)?, filter.shape.within_pixel(0)?);
    let groups = Some(args.get::<usize>("groups")?).filter(|&groups| groups > 0).unwrap_or(channels);
    let (taken, made) = (filter.shape.within_pixel(1)?, outputs / groups);
    if taken.saturating_mul(groups) != channels || made * groups != outputs {
        return Err(format!("the filter {} does not fit the input {} in {groups} groups", filter.shape, input.shape));
    }
    let channels_last: Vec<usize> = [0].into_iter().chain(2..rank).chain([1]).collect();
    let input = permuted(&input, &channels_last)?;
    let group = |at: usize| {
        let shape = Shape::of(&[&vec![1; rank - 2][..], &[made, taken]].concat());
        let weights = Tensor { shape, ..range(&filter, 0, at * made, made)? };
        product(network, &range(&input, rank - 1, at * taken, taken)?, &weights).map(Rc::new)
    };
    let sums = joined(&(0..groups).map(group).collect::<Loaded<Vec<_>>>()?, rank - 1)?;
    let sums = permuted(&sums, &[0, rank - 1].into_iter().chain(1..rank - 1).collect::<Vec<_>>())?;
    Ok(network.map(Op::Add, None, &[&sums, &*args.tensor("bias")?])?.into())
}

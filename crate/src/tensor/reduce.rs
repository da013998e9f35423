//! Reductions along axes.

use super::datum::{Arguments, Datum};
use super::network::VECTOR;
use super::rearrange::permuted;
use super::shape::{Axis, Item, Tensor};
use super::{Declaration, Loaded, Network};
use crate::ir::{Scalar, Type, Value};
use crate::ops::Op;

pub(crate) const PRIMITIVES: &[Declaration] = &[
    ("sum_reduce(input, axes, normalize = false)", "The sum, or with `normalize` the mean.", sum),
    ("max_reduce(input, axes)", "The largest item.", |network, args| fold(network, args, Op::Max).map(Datum::from)),
    ("min_reduce(input, axes)", "The smallest item.", |network, args| fold(network, args, Op::Min).map(Datum::from)),
    ("any_reduce(input, axes)", "Whether any is true.", |network, args| fold(network, args, Op::Or).map(Datum::from)),
    ("all_reduce(input, axes)", "Whether all are true.", |network, args| fold(network, args, Op::And).map(Datum::from)),
    ("argmax_reduce(input, axes)", "Where the first largest item is.", |network, args| best(network, args, Op::Gt)),
    ("argmin_reduce(input, axes)", "Where the first smallest item is.", |network, args| best(network, args, Op::Lt)),
];

/// Makes one item of each set of items that differ only along the axes.
fn reduce(
    network: &mut Network,
    args: &Arguments,
    mut combine: impl FnMut(&mut Network, Scalar, &[Item]) -> Loaded<Value>,
) -> Loaded<Tensor> {
    let (input, axes) = (args.tensor("input")?, args.get::<Vec<usize>>("axes")?);
    let mut shape = input.shape.clone();
    for &axis in &axes {
        input.shape.within_pixel(axis)?;
        shape.0[axis] = Axis::of(1);
    }
    let mut order: Vec<usize> = (0..shape.rank()).collect();
    order.sort_by_key(|axis| axes.contains(axis));
    let (sets, mut items) = (permuted(&input, &order)?, Vec::new());
    for set in sets.items.chunks(sets.items.len() / shape.count()?) {
        let value = combine(network, input.scalar, set)?;
        items.extend(network.items(value, 1));
    }
    Ok(Tensor { shape, scalar: input.scalar, items })
}

fn fold(network: &mut Network, args: &Arguments, op: Op) -> Loaded<Tensor> {
    let chain = |network: &mut Network, scalar: Scalar, items: &[Item], width: usize| {
        let first = network.vector(scalar, &items[..width]);
        items[width..].chunks(width).try_fold(first, |total, chunk| {
            let next = network.vector(scalar, chunk);
            network.apply(op, Type::Void, &[total, next])
        })
    };
    reduce(network, args, |network, scalar, set| {
        let (vectors, rest) = set.split_at(set.len() - set.len() % VECTOR);
        let mut lanes = rest.to_vec();
        if !vectors.is_empty() {
            let total = chain(network, scalar, vectors, VECTOR)?;
            lanes.extend(network.items(total, VECTOR));
        }
        chain(network, scalar, &lanes, 1)
    })
}

fn sum(network: &mut Network, args: &Arguments) -> Loaded<Datum> {
    let sums = fold(network, args, Op::Add)?;
    if !args.get::<bool>("normalize")? {
        return Ok(sums.into());
    }
    let count = args.tensor("input")?.items.len() / sums.items.len();
    Ok(network.map(Op::Div, None, &[&sums, &Tensor::number(sums.scalar, count as f64)])?.into())
}

fn best(network: &mut Network, args: &Arguments, beats: Op) -> Loaded<Datum> {
    let places = reduce(network, args, |network, scalar, set| {
        let (mut best, mut place) = (network.vector(scalar, &set[..1]), network.builder.module.index(0));
        for (at, item) in set.iter().enumerate().skip(1) {
            let (item, at) = (network.vector(scalar, &[*item]), network.builder.module.index(at));
            let wins = network.apply(beats, Type::Void, &[item, best])?;
            best = network.apply(Op::Select, Type::Void, &[wins, item, best])?;
            place = network.apply(Op::Select, Type::Void, &[wins, at, place])?;
        }
        Ok(place)
    })?;
    Ok(Tensor { scalar: Scalar::I32, ..places }.into())
}

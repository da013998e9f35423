//! ONNX's ops on shapes and whole tensors, on top of the tensor importer.
//!
//! ONNX counts negative axes from the end, lines shapes up on the right, and gives shapes as tensors of integers.

use std::rc::Rc;

use super::proto::data_type;
use crate::ir::Scalar;
use crate::ops::Op;
use crate::registry::{Entry, nnef};
use crate::tensor::rearrange::{along, joined, permuted, range, with_shape};
use crate::tensor::{Arguments, Axis, Datum, Declaration, Loaded, Network, Shape, Tensor};

/// A parameter called `inputs` takes all of a node's inputs. `opset` and `num_outputs` are filled in by the reader.
pub(super) const PRIMITIVES: &[Declaration] = &[
    ("Identity(input)", "Its operand.", |_, args| args.get("input")),
    (
        "Constant(value = [], value_float = [], value_floats = [], value_int = [], value_ints = [])",
        "A tensor that the node holds.",
        constant,
    ),
    ("ConstantOfShape(input, value = 0.0)", "One number throughout a shape.", constant_of_shape),
    ("Cast(input, to, saturate = 1)", "Converts to another type.", cast),
    ("CastLike(input, target_type, saturate = 1)", "Converts to another tensor's type.", cast_like),
    ("Shape(data, start = 0, end = 8)", "The extents of a tensor.", shape),
    ("Reshape(data, shape, allowzero = 0)", "The same items in another shape.", reshape),
    ("Flatten(input, axis = 1)", "A matrix, with the axes before `axis` as its rows.", flatten),
    ("Squeeze(data, axes = [])", "Drops axes of extent one.", squeeze),
    ("Unsqueeze(data, axes)", "Adds axes of extent one.", unsqueeze),
    ("Transpose(data, perm = [])", "Reorders the axes.", transpose),
    ("Expand(input, shape)", "Stretches a tensor to a shape.", |network, args| {
        expand(network, &*args.tensor("input")?, &args.get::<Vec<usize>>("shape")?)
    }),
    ("Tile(input, repeats)", "Repeats a tensor along each axis.", |network, args| {
        standard(network, "tile", args.values.clone())
    }),
    ("Concat(inputs, axis)", "Joins tensors along an axis.", concat),
    ("Split(input, split = [], axis = 0, num_outputs = 1)", "Cuts a tensor into parts along an axis.", split),
    ("Slice(data, starts, ends, axes = [], steps = [])", "A range along each of some axes.", slice),
    ("Gather(data, indices, axis = 0)", "Constant positions along an axis.", gather),
    ("Range(start, limit, delta)", "Constant numbers at equal steps.", steps),
    ("Pow(X, Y)", "A power; a negative base may have a whole exponent.", power),
    ("Min(inputs)", "The least, item by item.", |network, args| combine(network, args, Op::Min)),
    ("Max(inputs)", "The greatest, item by item.", |network, args| combine(network, args, Op::Max)),
    ("Sum(inputs)", "The sum, item by item.", |network, args| combine(network, args, Op::Add)),
    ("MatMul(A, B)", "The matrix product over the last two axes.", matmul),
    (
        "Conv(X, W, B = 0.0, auto_pad = 'NOTSET', dilations = [], group = 1, kernel_shape = [], pads = [], strides = [])",
        "A dense layer over axis 1. The filter has to be 1×1.",
        conv,
    ),
    ("ReduceSum(data, axes = [], keepdims = 1, noop_with_empty_axes = 0)", "The sum along axes.", |network, args| {
        reduce(network, args, "sum_reduce", false)
    }),
    ("ReduceMean(data, axes = [], keepdims = 1, noop_with_empty_axes = 0)", "The mean along axes.", |network, args| {
        reduce(network, args, "sum_reduce", true)
    }),
    (
        "ReduceMax(data, axes = [], keepdims = 1, noop_with_empty_axes = 0)",
        "The largest item along axes.",
        |network, args| reduce(network, args, "max_reduce", false),
    ),
    (
        "ReduceMin(data, axes = [], keepdims = 1, noop_with_empty_axes = 0)",
        "The smallest item along axes.",
        |network, args| reduce(network, args, "min_reduce", false),
    ),
];

/// Runs one of NNEF's loaders, with all its arguments in order.
fn standard(network: &mut Network, name: &str, values: Vec<Datum>) -> Loaded<Datum> {
    let Some(Entry::Primitive(primitive)) = nnef::standard().get(name) else { unreachable!("`{name}` is a primitive") };
    let names = primitive.params.iter().map(|param| &*param.name).collect();
    (primitive.load)(network, &Arguments { names, values, generic: None })
}

fn integers(numbers: impl IntoIterator<Item = usize>) -> Loaded<Datum> {
    Datum::list(numbers.into_iter().map(|number| Datum::Integer(number as i64)).collect())
}

/// A position among `count`, where a negative one counts from the end.
fn position(given: i64, count: usize) -> Loaded<usize> {
    let from_start = if given < 0 { given + count as i64 } else { given };
    usize::try_from(from_start)
        .ok()
        .filter(|&at| at < count)
        .ok_or_else(|| format!("{given} is not among {count} positions"))
}

fn axes(args: &Arguments, rank: usize) -> Loaded<Vec<usize>> {
    args.get::<Vec<i64>>("axes")?.into_iter().map(|axis| position(axis, rank)).collect()
}

fn with_rank(tensor: &Tensor, rank: usize) -> Loaded<Tensor> {
    let ones = std::iter::repeat_n(Axis::of(1), rank.saturating_sub(tensor.shape.rank()));
    with_shape(tensor, Shape(ones.chain(tensor.shape.0.iter().copied()).collect()))
}

/// The same tensors with one rank, so that they line up on the left as they do on the right.
pub(crate) fn aligned(data: &[Datum]) -> Loaded<Vec<Tensor>> {
    let tensors = Datum::to_tensors(data)?;
    let rank = tensors.iter().map(|tensor| tensor.shape.rank()).max().unwrap_or(0);
    tensors.iter().map(|tensor| with_rank(tensor, rank)).collect()
}

fn constant(_: &mut Network, args: &Arguments) -> Loaded<Datum> {
    let is_given = |(_, value): &(&&str, &Datum)| !matches!(value, Datum::List(list) if list.items.is_empty());
    match args.names.iter().zip(&args.values).find(is_given) {
        Some((name, value)) => {
            value.to_tensor(if name.contains("int") { Scalar::I32 } else { Scalar::F32 }).map(Datum::Tensor)
        }
        None => Datum::list(Vec::new()),
    }
}

fn constant_of_shape(network: &mut Network, args: &Arguments) -> Loaded<Datum> {
    let value = with_shape(&*args.tensor("value")?, Shape::default())?;
    expand(network, &value, &args.get::<Vec<usize>>("input")?)
}

fn expand(network: &mut Network, input: &Tensor, extents: &[usize]) -> Loaded<Datum> {
    let rank = extents.len().max(input.shape.rank());
    let (input, extents) = (with_rank(input, rank)?, [&vec![1; rank - extents.len()][..], extents].concat());
    // A picture's tensors have their lanes before its rows and columns.
    let before = if network.is_picture { rank.saturating_sub(network.input_shape.rank()) } else { 0 };
    let axis = |(at, &extent): (usize, &usize)| {
        let of_input = at.checked_sub(before).map_or(Axis::of(1), |at| network.input_shape.axis(at));
        let like = [input.shape.axis(at), of_input];
        like.into_iter().find(|axis| axis.extent == extent).unwrap_or(Axis::of(extent))
    };
    let shape = input.shape.broadcast(&Shape(extents.iter().enumerate().map(axis).collect()))?;
    Tensor::generate(shape, input.scalar, |index| input.at(&index)).map(Datum::from)
}

fn cast(network: &mut Network, args: &Arguments) -> Loaded<Datum> {
    let to = args.get::<i64>("to")?;
    let scalar =
        i32::try_from(to).ok().and_then(data_type::scalar).ok_or_else(|| format!("a shader has no type {to}"))?;
    Ok(network.convert(&*args.tensor("input")?, scalar)?.into())
}

fn cast_like(network: &mut Network, args: &Arguments) -> Loaded<Datum> {
    Ok(network.convert(&*args.tensor("input")?, args.tensor("target_type")?.scalar)?.into())
}

fn shape(_: &mut Network, args: &Arguments) -> Loaded<Datum> {
    let extents = args.tensor("data")?.shape.extents();
    let rank = extents.len() as i64;
    let end = |name| args.get::<i64>(name).map(|at| (if at < 0 { at + rank } else { at }).clamp(0, rank) as usize);
    let chosen = extents.get(end("start")?..end("end")?).unwrap_or_default();
    integers(chosen.iter().copied())?.to_tensor(Scalar::I32).map(Datum::Tensor)
}

fn reshaped(network: &mut Network, input: Datum, shape: Datum) -> Loaded<Datum> {
    standard(network, "reshape", vec![input, shape, Datum::Integer(0), Datum::Integer(-1)])
}

fn reshape(network: &mut Network, args: &Arguments) -> Loaded<Datum> {
    reshaped(network, args.get("data")?, args.get("shape")?)
}

fn flatten(network: &mut Network, args: &Arguments) -> Loaded<Datum> {
    let (extents, axis) = (args.tensor("input")?.shape.extents(), args.get::<i64>("axis")?);
    let (rows, columns) = extents.split_at(position(axis, extents.len() + usize::from(axis >= 0))?);
    reshaped(network, args.get("input")?, integers([rows.iter().product(), columns.iter().product()])?)
}

fn squeeze(network: &mut Network, args: &Arguments) -> Loaded<Datum> {
    let shape = args.tensor("data")?.shape.clone();
    let mut dropped = axes(args, shape.rank())?;
    if dropped.is_empty() {
        dropped.extend((0..shape.rank()).filter(|&axis| shape.0[axis].extent == 1));
    }
    standard(network, "squeeze", vec![args.get("data")?, integers(dropped)?])
}

fn unsqueeze(network: &mut Network, args: &Arguments) -> Loaded<Datum> {
    let rank = args.tensor("data")?.shape.rank() + args.get::<Vec<i64>>("axes")?.len();
    standard(network, "unsqueeze", vec![args.get("data")?, integers(axes(args, rank)?)?])
}

fn transpose(_: &mut Network, args: &Arguments) -> Loaded<Datum> {
    let (data, order) = (args.tensor("data")?, args.get::<Vec<usize>>("perm")?);
    let order = if order.is_empty() { (0..data.shape.rank()).rev().collect() } else { order };
    permuted(&data, &order).map(Datum::from)
}

fn concat(_: &mut Network, args: &Arguments) -> Loaded<Datum> {
    // An empty tensor is an empty array here.
    let parts: Vec<Datum> =
        args.get::<Vec<Datum>>("inputs")?.into_iter().filter(|it| matches!(it, Datum::Tensor(_))).collect();
    let parts = Datum::to_tensors(&parts)?;
    joined(&parts, position(args.get("axis")?, parts.first().map_or(0, |first| first.shape.rank()))?).map(Datum::from)
}

fn split(_: &mut Network, args: &Arguments) -> Loaded<Datum> {
    let (input, mut lengths) = (args.tensor("input")?, args.get::<Vec<usize>>("split")?);
    let axis = position(args.get("axis")?, input.shape.rank())?;
    let extent = input.shape.within_pixel(axis)?;
    if lengths.is_empty() {
        let each = extent.div_ceil(args.get::<usize>("num_outputs")?.max(1));
        lengths.extend((0..extent).step_by(each).map(|start| each.min(extent - start)));
    }
    if lengths.iter().fold(0, |sum, &length| length.saturating_add(sum)) != extent {
        return Err(format!("the lengths {lengths:?} do not add up to axis {axis} of {}", input.shape));
    }
    let mut end = 0;
    let part = |length: usize| {
        end += length;
        range(&input, axis, end - length, length).map(Datum::from)
    };
    Datum::list(lengths.into_iter().map(part).collect::<Loaded<_>>()?)
}

fn slice(network: &mut Network, args: &Arguments) -> Loaded<Datum> {
    let (rank, [starts, ends, steps]) =
        (args.tensor("data")?.shape.rank(), ["starts", "ends", "steps"].map(|name| args.get::<Vec<i64>>(name)));
    let (starts, ends, steps) = (starts?, ends?, steps?);
    let mut chosen = axes(args, rank)?;
    if chosen.is_empty() {
        chosen.extend(0..starts.len());
    }
    // To NNEF, that means the end of the axis.
    if ends.contains(&0) && steps.iter().all(|&step| step == 1) {
        return Datum::list(Vec::new());
    }
    standard(
        network,
        "slice",
        vec![args.get("data")?, integers(chosen)?, args.get("starts")?, args.get("ends")?, args.get("steps")?],
    )
}

fn gather(_: &mut Network, args: &Arguments) -> Loaded<Datum> {
    let (data, indices) = (args.tensor("data")?, args.tensor("indices")?);
    let axis = position(args.get("axis")?, data.shape.rank())?;
    let extent = data.shape.within_pixel(axis)?;
    let picks: Vec<usize> =
        args.get::<Vec<i64>>("indices")?.into_iter().map(|at| position(at, extent)).collect::<Loaded<_>>()?;
    let shape = Shape([&data.shape.0[..axis], &indices.shape.0, &data.shape.0[axis + 1..]].concat().into());
    with_shape(&along(&data, axis, picks.len(), |at| Ok(picks[at]))?, shape).map(Datum::from)
}

fn steps(_: &mut Network, args: &Arguments) -> Loaded<Datum> {
    let number = |name| {
        args.get::<Rc<[Datum]>>(name)?.first().and_then(Datum::number).ok_or_else(|| format!("`{name}` is no number"))
    };
    let (start, limit, delta, scalar) =
        (number("start")?, number("limit")?, number("delta")?, args.tensor("start")?.scalar);
    let shape = Shape::of(&[((limit - start) / delta).ceil() as usize]);
    Tensor::generate(shape, scalar, |index| Tensor::number(scalar, start + index[0] as f64 * delta).items[0])
        .map(Datum::from)
}

fn power(network: &mut Network, args: &Arguments) -> Loaded<Datum> {
    let operands = aligned(&args.values)?;
    let (base, exponent) = (network.convert(&operands[0], Scalar::F32)?, network.convert(&operands[1], Scalar::F32)?);
    let mut result = network.map(Op::Pow, None, &[&base, &exponent])?;
    if operands[0].scalar != Scalar::F32 {
        result = network.map(Op::Round, None, &[&result])?;
    }
    Ok(network.convert(&result, operands[0].scalar)?.into())
}

fn combine(network: &mut Network, args: &Arguments, op: Op) -> Loaded<Datum> {
    let mut operands = aligned(&args.get::<Vec<Datum>>("inputs")?)?.into_iter();
    let first = operands.next().ok_or("it has no operand")?;
    operands.try_fold(first, |total, next| network.map(op, None, &[&total, &next])).map(Datum::from)
}

/// A vector is a matrix of one row on the left, and of one column on the right.
fn matmul(network: &mut Network, args: &Arguments) -> Loaded<Datum> {
    let (left, right) = (args.tensor("A")?, args.tensor("B")?);
    let rank = left.shape.rank().max(right.shape.rank()).max(2);
    let (is_row, is_column) = (left.shape.rank() == 1, right.shape.rank() == 1);
    let (left, right) = (with_rank(&left, rank)?.into(), with_rank(&right, rank)?.into());
    let product = standard(network, "matmul", vec![left, right, Datum::Logical(false), Datum::Logical(is_column)])?;
    let added = [is_row.then_some(rank - 2), is_column.then_some(rank - 1)];
    standard(network, "squeeze", vec![product, integers(added.into_iter().flatten())?])
}

fn conv(network: &mut Network, args: &Arguments) -> Loaded<Datum> {
    let bias = args.tensor("B")?;
    let bias = with_rank(&bias, bias.shape.rank() + 1)?.into();
    let (border, padding) = (Datum::Text("constant".into()), Datum::list(vec![args.get("pads")?])?);
    let values = vec![
        args.get("X")?,
        args.get("W")?,
        bias,
        border,
        padding,
        args.get("strides")?,
        args.get("dilations")?,
        args.get("group")?,
    ];
    standard(network, "conv", values)
}

fn reduce(network: &mut Network, args: &Arguments, name: &str, is_mean: bool) -> Loaded<Datum> {
    let rank = args.tensor("data")?.shape.rank();
    let mut chosen = axes(args, rank)?;
    if chosen.is_empty() && args.get::<i64>("noop_with_empty_axes")? == 0 {
        chosen.extend(0..rank);
    }
    let reduced = standard(network, name, vec![args.get("data")?, integers(chosen.clone())?, Datum::Logical(is_mean)])?;
    if args.get::<i64>("keepdims")? != 0 {
        return Ok(reduced);
    }
    standard(network, "squeeze", vec![reduced, integers(chosen)?])
}

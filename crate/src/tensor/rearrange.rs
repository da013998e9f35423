//! The ops that only rearrange items. They add no instructions.

use std::rc::Rc;

use super::datum::{Arguments, Datum};
use super::shape::{ACROSS_PIXELS, Axis, Index, Item, Shape, Tensor};
use super::{Declaration, Loaded, Network};

pub(crate) const PRIMITIVES: &[Declaration] = &[
    ("copy(x)", "Its operand.", |_, args| Ok(Datum::Tensor(args.tensor("x")?))),
    ("reshape(input, shape, axis_start = 0, axis_count = -1)", "The same items in another shape.", reshape),
    ("squeeze(input, axes)", "Drops axes of extent one.", squeeze),
    ("unsqueeze(input, axes)", "Adds axes of extent one.", unsqueeze),
    ("transpose(input, axes)", "Reorders the axes.", transpose),
    ("concat(values, axis)", "Joins tensors along an axis.", concat),
    ("stack(values, axis)", "Joins tensors along a new axis.", stack),
    ("split(value, axis, ratios)", "Cuts a tensor into parts along an axis.", split),
    ("unstack(value, axis)", "One tensor for each position along an axis.", unstack),
    ("slice(input, axes, begin, end, stride = [])", "A range along each of some axes.", slice),
    ("tile(input, repeats)", "Repeats a tensor along each axis.", tile),
    ("pad(input, padding, border = 'constant', value = 0.0)", "Extends a tensor at the ends of its axes.", pad),
];

pub(crate) fn with_shape(tensor: &Tensor, shape: Shape) -> Loaded<Tensor> {
    shape.count().map(|_| Tensor { shape, ..tensor.clone() })
}

fn reshape(_: &mut Network, args: &Arguments) -> Loaded<Datum> {
    let (input, wanted, start) = (args.tensor("input")?, args.get::<Vec<i64>>("shape")?, args.get("axis_start")?);
    let old = input.shape.extents();
    let end = if args.get::<i64>("axis_count")? == -1 { old.len() } else { start + args.get::<usize>("axis_count")? };
    let mismatch = || format!("the shape {} cannot become {wanted:?}", input.shape);
    let volume: usize = old.get(start..end).ok_or_else(mismatch)?.iter().product();
    let extent = |(at, &extent): (usize, &i64)| match extent {
        0 => Some(input.shape.axis(start + at).extent),
        -1 => Some(1),
        _ => usize::try_from(extent).ok(),
    };
    let mut new: Vec<usize> = wanted.iter().enumerate().map(extent).collect::<Option<_>>().ok_or_else(mismatch)?;
    let known = new.iter().fold(1, |product: usize, &extent| product.saturating_mul(extent));
    match wanted.iter().filter(|&&extent| extent == -1).count() {
        0 if known == volume => {}
        1 if volume.is_multiple_of(known) => new[wanted.iter().take_while(|&&n| n != -1).count()] = volume / known,
        _ => return Err(mismatch()),
    }
    let extents = [&old[..start], &new, &old[end..]].concat();
    let mixed = || format!("the shape {extents:?} merges items with an axis of {} that {ACROSS_PIXELS}", input.shape);
    Ok(with_shape(&input, keeping_pixels(&input.shape, &extents).ok_or_else(mixed)?)?.into())
}

/// The new shape with its pixel axes marked, unless one of its axes would run over both pixels and items.
fn keeping_pixels(old: &Shape, extents: &[usize]) -> Option<Shape> {
    // Each stretch of pixel axes, as the volumes of the axes before its start and before its end.
    let (mut stretches, mut before) = (Vec::<(usize, usize, usize)>::new(), 1);
    for axis in &old.0 {
        match (axis.pixels, stretches.last_mut()) {
            (Some(pixels), Some((start, end, first))) if *end == before && *first * (*end / *start) == pixels => {
                *end *= axis.extent;
            }
            (Some(pixels), _) => stretches.push((before, before * axis.extent, pixels)),
            (None, _) => {}
        }
        before *= axis.extent;
    }
    let mut after = 1;
    let axis = |&extent: &usize| {
        let before = after;
        after *= extent;
        match stretches.iter().find(|&&(start, end, _)| extent > 1 && start < after && before < end) {
            None => Some(Axis::of(extent)),
            Some(&(start, end, first)) => (before.is_multiple_of(start) && end.is_multiple_of(after))
                .then(|| Axis { extent, pixels: Some(first * (before / start)) }),
        }
    };
    extents.iter().map(axis).collect::<Option<_>>().map(Shape)
}

fn squeeze(_: &mut Network, args: &Arguments) -> Loaded<Datum> {
    let (input, axes) = (args.tensor("input")?, args.get::<Vec<usize>>("axes")?);
    if let Some(axis) = axes.iter().find(|&&axis| input.shape.0.get(axis) != Some(&Axis::of(1))) {
        return Err(format!("axis {axis} of {} does not have the extent one", input.shape));
    }
    let kept = input.shape.0.iter().enumerate().filter(|(at, _)| !axes.contains(at));
    Ok(with_shape(&input, Shape(kept.map(|(_, &axis)| axis).collect()))?.into())
}

fn with_axis(tensor: &Tensor, axis: usize) -> Loaded<Tensor> {
    let mut shape = tensor.shape.clone();
    if axis > shape.rank() {
        return Err(format!("the shape {shape} has no place for an axis {axis}"));
    }
    shape.0.insert(axis, Axis::of(1));
    with_shape(tensor, shape)
}

fn unsqueeze(_: &mut Network, args: &Arguments) -> Loaded<Datum> {
    let mut axes = args.get::<Vec<usize>>("axes")?;
    axes.sort_unstable();
    let input = Rc::unwrap_or_clone(args.tensor("input")?);
    Ok(axes.into_iter().try_fold(input, |tensor, axis| with_axis(&tensor, axis))?.into())
}

/// The tensor whose axis `n` is `axes[n]` of the input. Later axes stay.
pub(crate) fn permuted(input: &Tensor, axes: &[usize]) -> Loaded<Tensor> {
    if axes.len() > input.shape.rank() || !(0..axes.len()).all(|axis| axes.contains(&axis)) {
        return Err(format!("{axes:?} is not an order of the axes of {}", input.shape));
    }
    let source = |at: usize| axes.get(at).copied().unwrap_or(at);
    let shape = Shape((0..input.shape.rank()).map(|at| input.shape.0[source(at)]).collect());
    Tensor::generate(shape, input.scalar, |index| {
        let mut from = index.clone();
        index.iter().enumerate().for_each(|(at, &position)| from[source(at)] = position);
        input.at(&from)
    })
}

fn transpose(_: &mut Network, args: &Arguments) -> Loaded<Datum> {
    Ok(permuted(&*args.tensor("input")?, &args.get::<Vec<usize>>("axes")?)?.into())
}

pub(crate) fn joined(parts: &[Rc<Tensor>], axis: usize) -> Loaded<Tensor> {
    let first = parts.first().ok_or("there is nothing to join")?;
    let (mut shape, mut ends) = (first.shape.clone(), Vec::new());
    for part in parts {
        let extent = part.shape.within_pixel(axis)?;
        let rank = part.shape.rank().max(shape.rank());
        if (0..rank).any(|at| at != axis && part.shape.axis(at) != shape.axis(at)) {
            return Err(format!("the shapes {} and {} differ beside axis {axis}", first.shape, part.shape));
        }
        if part.scalar != first.scalar {
            return Err(format!("it cannot join {} and {}", first.scalar.name(), part.scalar.name()));
        }
        shape.0[axis].extent = extent.saturating_add(ends.last().copied().unwrap_or(0));
        ends.push(shape.0[axis].extent);
    }
    Tensor::generate(shape, first.scalar, |mut index| {
        let part = ends.partition_point(|&end| end <= index[axis]);
        index[axis] -= if part == 0 { 0 } else { ends[part - 1] };
        parts[part].at(&index)
    })
}

fn concat(_: &mut Network, args: &Arguments) -> Loaded<Datum> {
    Ok(joined(&Datum::to_tensors(&args.get::<Rc<[Datum]>>("values")?)?, args.get("axis")?)?.into())
}

fn stack(network: &mut Network, args: &Arguments) -> Loaded<Datum> {
    let (parts, axis) = (Datum::to_tensors(&args.get::<Rc<[Datum]>>("values")?)?, args.get("axis")?);
    let widened = |part: &Rc<Tensor>| network.spend(part.items.len()).and_then(|()| with_axis(part, axis).map(Rc::new));
    Ok(joined(&parts.iter().map(widened).collect::<Loaded<Vec<_>>>()?, axis)?.into())
}

/// `count` positions along an axis; `source` says where each comes from, or gives the item itself.
pub(crate) fn along(
    input: &Tensor,
    axis: usize,
    count: usize,
    source: impl Fn(usize) -> Result<usize, Item>,
) -> Loaded<Tensor> {
    input.shape.within_pixel(axis)?;
    let mut shape = input.shape.clone();
    shape.0[axis].extent = count;
    Tensor::generate(shape, input.scalar, |mut index: Index| match source(index[axis]) {
        Ok(position) => {
            index[axis] = position;
            input.at(&index)
        }
        Err(item) => item,
    })
}

pub(crate) fn range(input: &Tensor, axis: usize, start: usize, count: usize) -> Loaded<Tensor> {
    along(input, axis, count, |at| Ok(start + at))
}

fn split(_: &mut Network, args: &Arguments) -> Loaded<Datum> {
    let (input, axis, ratios) = (args.tensor("value")?, args.get("axis")?, args.get::<Vec<usize>>("ratios")?);
    let (extent, total) = (input.shape.within_pixel(axis)?, ratios.iter().fold(0, |sum, &n| n.saturating_add(sum)));
    if !extent.is_multiple_of(total) {
        return Err(format!("axis {axis} of {} does not divide into {total} shares", input.shape));
    }
    let mut start = 0;
    let part = |ratio: usize| {
        let count = extent / total * ratio;
        start += count;
        range(&input, axis, start - count, count).map(Datum::from)
    };
    Datum::list(ratios.into_iter().map(part).collect::<Loaded<_>>()?)
}

fn unstack(_: &mut Network, args: &Arguments) -> Loaded<Datum> {
    let (input, axis) = (args.tensor("value")?, args.get("axis")?);
    let part = |at: usize| {
        let mut part = range(&input, axis, at, 1)?;
        part.shape.0.remove(axis);
        Ok(part.into())
    };
    Datum::list((0..input.shape.within_pixel(axis)?).map(part).collect::<Loaded<_>>()?)
}

fn slice(network: &mut Network, args: &Arguments) -> Loaded<Datum> {
    let (mut tensor, axes) = (args.tensor("input")?, args.get::<Vec<usize>>("axes")?);
    let [begin, end, stride] = ["begin", "end", "stride"].map(|name| args.get::<Vec<i64>>(name));
    let (begin, end, stride) = (begin?, end?, stride?);
    if begin.len() != axes.len() || end.len() != axes.len() || ![0, axes.len()].contains(&stride.len()) {
        return Err("`begin`, `end` and `stride` need one entry for each of `axes`".to_owned());
    }
    // An end of zero means the end of the axis, unless there are strides.
    let is_plain = stride.iter().all(|&step| step == 1);
    for (at, &axis) in axes.iter().enumerate() {
        let (extent, step) = (tensor.shape.axis(axis).extent as i64, stride.get(at).copied().unwrap_or(1));
        let lowest = if step < 0 { -1 } else { 0 };
        let place = |n: i64| (if n < 0 { n + extent } else { n }).clamp(lowest, extent + lowest);
        let (first, stop) = (place(begin[at]), if end[at] == 0 && is_plain { extent } else { place(end[at]) });
        if step == 0 || (stop - first).signum() != step.signum() {
            return Err(format!("it takes nothing from axis {axis} of {}", tensor.shape));
        }
        if (first, stop, step) != (0, extent, 1) {
            let count = stop.abs_diff(first).div_ceil(step.unsigned_abs()) as usize;
            network.spend(tensor.items.len())?;
            tensor = Rc::new(along(&tensor, axis, count, |at| Ok((first + at as i64 * step) as usize))?);
        }
    }
    Ok(Datum::Tensor(tensor))
}

fn tile(_: &mut Network, args: &Arguments) -> Loaded<Datum> {
    let mut tensor = args.tensor("input")?;
    for (axis, times) in args.get::<Vec<usize>>("repeats")?.into_iter().enumerate().filter(|&(_, times)| times != 1) {
        let extent = tensor.shape.within_pixel(axis)?;
        tensor = Rc::new(along(&tensor, axis, extent.saturating_mul(times), |at| Ok(at % extent))?);
    }
    Ok(Datum::Tensor(tensor))
}

fn pad(_: &mut Network, args: &Arguments) -> Loaded<Datum> {
    let (mut tensor, border) = (args.tensor("input")?, args.get::<Rc<str>>("border")?);
    let filling = args.get::<Datum>("value")?.to_tensor(tensor.scalar)?;
    if filling.scalar != tensor.scalar || !matches!(&*border, "constant" | "replicate") {
        return Err("it takes the border 'replicate', or 'constant' with a value of the tensor's type".to_owned());
    }
    for (axis, pair) in args.get::<Vec<Vec<usize>>>("padding")?.into_iter().enumerate() {
        let [before, after] = pair[..] else { return Err("`padding` has a pair for each axis".to_owned()) };
        if before + after > 0 {
            let extent = tensor.shape.within_pixel(axis)?;
            let source = |at: usize| match at.checked_sub(before).filter(|&at| at < extent) {
                None if &*border == "constant" => Err(filling.items[0]),
                _ => Ok(at.saturating_sub(before).min(extent - 1)),
            };
            tensor = Rc::new(along(&tensor, axis, extent.saturating_add(before + after), source)?);
        }
    }
    Ok(Datum::Tensor(tensor))
}

//! The ops that bring tensors into a graph, and the `.dat` format.

use std::rc::Rc;

use super::datum::{Arguments, Datum};
use super::shape::{Item, MAX_RANK, Shape, Tensor};
use super::{Declaration, Loaded, Network};
use crate::ir::Scalar;

pub(crate) const PRIMITIVES: &[Declaration] = &[
    ("external(shape)", "An input of the graph.", external),
    ("variable(shape, label)", "The tensor in the file `<label>.dat`.", variable),
    ("constant(shape, value)", "A tensor with these items, or with one item throughout.", constant),
];

const HEADER_BYTES: usize = 128;
const MAGIC_AND_VERSION: [u8; 4] = [0x4e, 0xef, 1, 0];

fn external(network: &mut Network, args: &Arguments) -> Loaded<Datum> {
    let extents = args.get::<Vec<usize>>("shape")?;
    // Axis 1 holds the features of a batch or an image.
    let mut long_axes = (0..extents.len()).filter(|&axis| extents[axis] > 1);
    let features = if long_axes.clone().count() == 1 { long_axes.next() } else { Some(1) };
    let input = network.input(&extents, features)?;
    Ok(network.convert(&input, args.generic.unwrap_or(Scalar::F32))?.into())
}

fn constant(_: &mut Network, args: &Arguments) -> Loaded<Datum> {
    let (shape, values) = (Shape::of(&args.get::<Vec<usize>>("shape")?), args.get::<Rc<[Datum]>>("value")?);
    let count = shape.count()?;
    if values.len() != count && values.len() != 1 {
        return Err(format!("the shape {shape} takes {count} values, not {}", values.len()));
    }
    let scalar =
        args.generic.unwrap_or(if matches!(values[0], Datum::Logical(_)) { Scalar::Bool } else { Scalar::F32 });
    let item =
        |value: &Datum| Ok(Item::Constant(scalar.encode(value.number().ok_or_else(|| value.is_not("a number"))?)));
    let items = values.iter().cycle().take(count).map(item).collect::<Loaded<_>>()?;
    Ok(Tensor { shape, scalar, items }.into())
}

fn variable(network: &mut Network, args: &Arguments) -> Loaded<Datum> {
    let shape = Shape::of(&args.get::<Vec<usize>>("shape")?);
    let path = format!("{}.dat", args.get::<Rc<str>>("label")?.trim_start_matches(['/', '\\']));
    let bytes = network.file(&path)?;
    let numbers = read_dat(&bytes, &shape).map_err(|problem| format!("`{path}` {problem}"))?;
    let scalar = args.generic.unwrap_or(Scalar::F32);
    let items = numbers.into_iter().map(|number| Item::Constant(scalar.encode(number))).collect();
    Ok(Tensor { shape, scalar, items }.into())
}

fn read_dat(bytes: &[u8], shape: &Shape) -> Loaded<Vec<f64>> {
    if !bytes.iter().zip(MAGIC_AND_VERSION).all(|(&byte, wanted)| byte == wanted) {
        return Err("is not an NNEF 1.0 tensor file".to_owned());
    }
    let Some((header, data)) = bytes.split_at_checked(HEADER_BYTES) else {
        return Err(format!("is truncated: it has {} bytes, and its header alone takes {HEADER_BYTES}", bytes.len()));
    };
    let words: Vec<usize> = header.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word) as usize).collect();
    let (rank, extents, encoding) = (words[2], &words[3..3 + MAX_RANK], &words[3 + MAX_RANK..]);
    let stored = Shape::of(extents.get(..rank).ok_or_else(|| format!("has {rank} axes"))?);
    if (0..MAX_RANK).any(|axis| stored.axis(axis) != shape.axis(axis)) {
        return Err(format!("has the shape {stored}, not {shape}"));
    }
    let (count, bits) = (shape.count().map_err(|problem| format!("cannot be used: {problem}"))?, encoding[0]);
    let decode = decoder(bits, encoding[1], encoding[2] != 0)?;
    let length = (count * bits).div_ceil(8);
    if data.len() != length || words[1] != length {
        let verdict = if data.len() < length { "is truncated" } else { "has the wrong length" };
        return Err(format!("{verdict}: {shape} takes {length} bytes of data, and it has {}", data.len()));
    }
    let item = |at: usize| match bits {
        1 => u64::from(data[at / 8] >> (7 - at % 8) & 1),
        _ => data[at * bits / 8..][..bits / 8].iter().rfold(0, |word, &byte| word << 8 | u64::from(byte)),
    };
    Ok((0..count).map(|at| decode(item(at), bits)).collect())
}

/// How an item's bits become a number. Early files mark signed integers with a flag beside the unsigned code.
fn decoder(bits: usize, code: usize, is_flagged: bool) -> Loaded<fn(u64, usize) -> f64> {
    const FLOAT: usize = 0;
    const UNSIGNED: usize = 1;
    const QUANTISED: [usize; 2] = [2, 3];
    const SIGNED: usize = 4;
    const LOGICAL: usize = 5;
    Ok(match (if code == UNSIGNED && is_flagged { SIGNED } else { code }, bits) {
        (FLOAT, 16) => |item, _| Scalar::F16.decode(item),
        (FLOAT, 32) => |item, _| Scalar::F32.decode(item),
        (FLOAT, 64) => |item, _| Scalar::F64.decode(item),
        (UNSIGNED, 8 | 16 | 32 | 64) | (LOGICAL, 1 | 8) => |item, _| item as f64,
        (SIGNED, 8 | 16 | 32 | 64) => |item, bits| ((item << (64 - bits)) as i64 >> (64 - bits)) as f64,
        _ if QUANTISED.contains(&code) => return Err("is quantised; save the network with float weights".to_owned()),
        _ => return Err(format!("has items of an unknown kind (code {code}, {bits} bits)")),
    })
}

//! The tensors and attributes that a model stores.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::ir::Scalar;
use crate::registry::onnx::proto::{self, attribute_type, data_type};
use crate::tensor::{Datum, Item, Loaded, Network, Shape, Tensor};

/// The files of external data that have been read.
pub(super) type Files = FxHashMap<String, Rc<[u8]>>;

pub(super) fn attribute(network: &mut Network, files: &mut Files, attribute: &proto::Attribute) -> Loaded<Datum> {
    Ok(match (attribute.kind, &attribute.tensor) {
        (attribute_type::FLOAT, _) => Datum::Scalar(attribute.float.unwrap_or(0.0)),
        (attribute_type::INT, _) => Datum::Integer(attribute.int.unwrap_or(0)),
        (attribute_type::STRING, _) => {
            Datum::Text(String::from_utf8_lossy(attribute.string.as_deref().unwrap_or_default()).into())
        }
        (attribute_type::FLOATS, _) => Datum::list(attribute.floats.iter().copied().map(Datum::Scalar).collect())?,
        (attribute_type::INTS, _) => {
            Datum::list(attribute.ints.iter().map(|&int| Datum::Integer(int.clamp(-1 << 31, 1 << 31))).collect())?
        }
        (attribute_type::TENSOR, Some(stored)) => tensor(network, files, stored)?,
        _ => return Err(format!("the attribute `{}` is of a kind that is not read", attribute.name)),
    })
}

/// An empty tensor becomes an empty array.
pub(super) fn tensor(network: &mut Network, files: &mut Files, stored: &proto::Tensor) -> Loaded<Datum> {
    if stored.dims.contains(&0) {
        return Datum::list(Vec::new());
    }
    let extents: Vec<usize> = stored.dims.iter().map(|&extent| extent.try_into().unwrap_or(usize::MAX)).collect();
    let shape = Shape::of(&extents);
    let count = shape.count()?;
    network.spend(count)?;
    let unread = || {
        format!("its items are of type {}, which is not read; save the network with float weights", stored.data_type)
    };
    let scalar = data_type::scalar(stored.data_type).ok_or_else(unread)?;
    let width = match stored.data_type {
        data_type::BOOL => 1,
        data_type::FLOAT16 | data_type::BFLOAT16 => 2,
        data_type::DOUBLE | data_type::INT64 => 8,
        _ => 4,
    };
    let words = match &stored.raw_data {
        _ if stored.data_location == 1 => words(&external(network, files, stored, count * width)?, width),
        Some(bytes) => words(bytes, width),
        None => typed_words(stored),
    };
    if words.len() != count {
        return Err(format!("the shape {shape} takes {count} items, and it has {}", words.len()));
    }
    let items = words.into_iter().map(|word| Item::Constant(scalar.encode(number(stored.data_type, word)))).collect();
    Ok(Tensor { shape, scalar, items }.into())
}

fn words(bytes: &[u8], width: usize) -> Vec<u64> {
    bytes.chunks_exact(width).map(|item| item.iter().rfold(0, |word, &byte| word << 8 | u64::from(byte))).collect()
}

fn typed_words(stored: &proto::Tensor) -> Vec<u64> {
    match stored.data_type {
        data_type::FLOAT => stored.float_data.iter().map(|item| item.to_bits().into()).collect(),
        data_type::DOUBLE => stored.double_data.iter().map(|item| item.to_bits()).collect(),
        data_type::INT64 => stored.int64_data.iter().map(|&item| item as u64).collect(),
        data_type::UINT32 => stored.uint64_data.clone(),
        _ => stored.int32_data.iter().map(|&item| (item as u32).into()).collect(),
    }
}

fn number(data_type: i32, word: u64) -> f64 {
    match data_type {
        data_type::FLOAT => Scalar::F32.decode(word),
        data_type::FLOAT16 => Scalar::F16.decode(word),
        data_type::BFLOAT16 => Scalar::F32.decode(word << 16),
        data_type::DOUBLE => Scalar::F64.decode(word),
        data_type::INT32 => Scalar::I32.decode(word),
        _ => word as i64 as f64,
    }
}

fn external(network: &Network, files: &mut Files, stored: &proto::Tensor, length: usize) -> Loaded<Vec<u8>> {
    let entry = |key: &str| stored.external_data.iter().find(|pair| pair.key == key).map(|pair| &pair.value);
    let path = entry("location").ok_or("it names no file for its items")?;
    let offset = entry("offset").map_or(Ok(0), |text| text.parse::<usize>()).map_err(|_| "its offset is no number")?;
    if !files.contains_key(path) {
        files.insert(path.clone(), network.file(path)?.into());
    }
    let bytes = files[path].get(offset..).and_then(|rest| rest.get(..length));
    bytes.map(<[u8]>::to_vec).ok_or_else(|| format!("`{path}` is truncated"))
}

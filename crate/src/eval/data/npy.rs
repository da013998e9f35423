//! NumPy's `.npy` files of plain numbers, in row-major order.

use super::{little_endian, within_limit};
use crate::ir::Scalar;

const MAGIC: &[u8] = b"\x93NUMPY";

pub(super) fn is_npy(bytes: &[u8]) -> bool {
    bytes.starts_with(MAGIC)
}

/// Every number in the file.
pub(super) fn read(bytes: &[u8]) -> Result<Vec<f64>, String> {
    let damaged = || "the .npy file is damaged".to_owned();
    let (header, data) = split(bytes).ok_or_else(damaged)?;
    let descr = field(header, "descr").ok_or_else(damaged)?;
    let descr = descr.strip_prefix('\'').and_then(|rest| rest.split('\'').next()).unwrap_or("a structured type");
    let shape = field(header, "shape").and_then(|shape| shape.strip_prefix('(')?.split(')').next());
    let sides = shape.ok_or_else(damaged)?.split(',').map(str::trim).filter(|side| !side.is_empty());
    let sides: Vec<usize> = sides.map(|side| side.parse().map_err(|_| damaged())).collect::<Result<_, _>>()?;
    if sides.len() > 1 && field(header, "fortran_order").is_some_and(|order| order.starts_with("True")) {
        return Err("the .npy file is in Fortran order; save `numpy.ascontiguousarray(…)`".to_owned());
    }
    let (size, decode): (usize, fn(u64) -> f64) = match descr.trim_start_matches(['<', '|']) {
        "f2" => (2, |bits| Scalar::F16.decode(bits)),
        "f4" => (4, |bits| Scalar::F32.decode(bits)),
        "f8" => (8, f64::from_bits),
        "i1" => (1, |bits| (bits as i8).into()),
        "i2" => (2, |bits| (bits as i16).into()),
        "i4" => (4, |bits| (bits as i32).into()),
        "i8" => (8, |bits| bits as i64 as f64),
        "u1" | "b1" => (1, |bits| bits as f64),
        "u2" => (2, |bits| bits as f64),
        "u4" => (4, |bits| bits as f64),
        "u8" => (8, |bits| bits as f64),
        _ => return Err(format!("the .npy file holds {descr}, and only little-endian numbers are read")),
    };
    let count = within_limit(sides.iter().fold(1, |count: usize, &side| count.saturating_mul(side)))?;
    let data = data.get(..count * size).ok_or_else(damaged)?;
    Ok(data.chunks_exact(size).map(|number| decode(little_endian(number))).collect())
}

/// The header, which is a Python dictionary, and what follows it.
fn split(bytes: &[u8]) -> Option<(&str, &[u8])> {
    let (version, rest) = bytes.get(MAGIC.len()..)?.split_at_checked(2)?;
    let (length, rest) = rest.split_at_checked(if version[0] == 1 { 2 } else { 4 })?;
    let (header, data) = rest.split_at_checked(little_endian(length) as usize)?;
    Some((std::str::from_utf8(header).ok()?, data))
}

/// The header from a key's value on.
fn field<'h>(header: &'h str, key: &str) -> Option<&'h str> {
    Some(header.split_once(&format!("'{key}':"))?.1.trim_start())
}

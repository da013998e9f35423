//! The user's own contents for a buffer: typed numbers, a file or a pattern.

mod npy;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::MAX_SCALARS;
use super::assign::{self, Assignment, open_lanes, parts_named, scalar_at, scalar_count};
use super::wiring::BufferLayout;
use crate::ir::{Bits, GlobalId, Module, Scalar, Type};
use crate::options::keywords;

keywords! {
    /// Numbers for a buffer that follow a rule.
    #[non_exhaustive]
    pub enum Pattern {
        Zeros = "zeros",
        Ones = "ones",
        /// Each scalar is its own position: 0, 1, 2 and so on.
        Ramp = "ramp",
        /// Floats from 0 up to 1 and integers below 256, the same each time.
        Random = "random",
    }
}

/// What a buffer holds before a run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "js", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum Data {
    /// The scalars in order, between commas or spaces, or as JSON. Or a pattern, with a number of elements if the
    /// buffer's length is open: `random(256)`.
    Text(String),
    /// A NumPy `.npy` file, or else the bytes as the host would upload them, padding included.
    Bytes(#[cfg_attr(feature = "js", tsify(type = "Uint8Array | number[]"))] Vec<u8>),
}

impl Data {
    /// A file's contents: text if it is named `.json`, `.txt` or `.csv`, and else bytes.
    pub fn of_file(file: &crate::Input) -> Data {
        match file.extensions().first().map(String::as_str) {
            Some("json" | "txt" | "csv") => Data::Text(String::from_utf8_lossy(&file.bytes).into_owned()),
            _ => Data::Bytes(file.bytes.clone()),
        }
    }
}

/// The elements that a pattern gives an open array, unless it says.
const PATTERN_LENGTH: usize = 64;

/// The values that the data give. A name that matches nothing is skipped, since a pass may have removed it.
pub(super) fn assignments(module: &Module, buffers: &BTreeMap<String, Data>) -> Result<Vec<Assignment>, String> {
    let mut found = Vec::new();
    for (name, data) in buffers {
        for (global, ty, first_scalar) in parts_named(module, name) {
            let bits = match data {
                Data::Text(text) => from_text(module, ty, name, text),
                Data::Bytes(bytes) if npy::is_npy(bytes) => from_npy(module, ty, bytes),
                Data::Bytes(bytes) => from_bytes(module, global, ty, first_scalar, bytes),
            };
            let bits = bits.map_err(|problem| format!("the data for `{name}` do not fit: {problem}"))?;
            found.push(Assignment { name: name.clone(), global, ty, first_scalar, bits });
        }
    }
    Ok(found)
}

fn from_text(module: &Module, ty: Type, name: &str, text: &str) -> Result<Vec<Bits>, String> {
    let text = text.trim_start_matches('\u{feff}').trim();
    let (head, length) = text.split_once('(').unwrap_or((text, ""));
    if let Some(pattern) = Pattern::from_name(head.trim()) {
        let length = match length.trim_end_matches(')').trim() {
            "" => PATTERN_LENGTH,
            length => length.parse().ok().filter(|&length| length > 0).ok_or(format!("`{length}` is no length"))?,
        };
        return from_pattern(module, ty, name, pattern, length);
    }
    if text.contains('{') {
        let json = serde_json::from_str(text).map_err(|error| format!("this is no JSON: {error}"))?;
        let mut numbers = Vec::new();
        flatten(module, ty, &json, &mut numbers)?;
        return assign::parse(module, ty, &numbers.iter().map(String::as_str).collect::<Vec<_>>());
    }
    let is_separator = |letter: char| letter.is_whitespace() || ",;[]()".contains(letter);
    let numbers: Vec<&str> = text.split(is_separator).filter(|number| !number.is_empty()).collect();
    assign::parse(module, ty, &numbers)
}

/// The numbers in some JSON. An object stands for a struct, with its members in any order.
fn flatten(module: &Module, ty: Type, json: &serde_json::Value, numbers: &mut Vec<String>) -> Result<(), String> {
    use serde_json::Value::{Array, Object};
    match (json, ty) {
        (Object(fields), Type::Struct(id)) => module.types[id].members.iter().try_for_each(|member| {
            let name = &module[member.name];
            let field = fields.get(name).ok_or_else(|| format!("an object lacks `{name}`"))?;
            flatten(module, member.ty, field, numbers)
        }),
        (Object(_), _) => Err(format!("an object cannot stand for {}", module.type_name(ty))),
        // A block that holds nothing but an array.
        (Array(_), Type::Struct(id)) if let [only] = &module.types[id].members[..] => {
            flatten(module, only.ty, json, numbers)
        }
        (Array(items), _) => items
            .iter()
            .enumerate()
            .try_for_each(|(index, item)| flatten(module, module.types.part(ty, index).unwrap_or(ty), item, numbers)),
        _ => {
            numbers.push(json.to_string());
            Ok(())
        }
    }
}

fn from_pattern(module: &Module, ty: Type, name: &str, pattern: Pattern, length: usize) -> Result<Vec<Bits>, String> {
    let count = within_limit(open_lanes(module, ty).saturating_mul(length).saturating_add(module.types.lanes(ty)))?;
    let mut random = super::scene::Scene::default().random(name);
    let scalar = |nth: usize| {
        let scalar = scalar_at(module, ty, nth);
        scalar.encode(match pattern {
            Pattern::Zeros => 0.0,
            Pattern::Ones => 1.0,
            Pattern::Ramp => nth as f64,
            Pattern::Random if scalar.is_float() => random.f32().into(),
            Pattern::Random if scalar == Scalar::Bool => random.u8(..2).into(),
            Pattern::Random => random.u8(..).into(),
        })
    };
    Ok((0..count).map(scalar).collect())
}

fn from_npy(module: &Module, ty: Type, bytes: &[u8]) -> Result<Vec<Bits>, String> {
    let numbers = npy::read(bytes)?;
    let convert = |nth: usize| {
        let (scalar, number) = (scalar_at(module, ty, nth), numbers[nth % numbers.len()]);
        let bits = scalar.encode(number);
        let fits = scalar.is_float() || scalar.decode(bits) == number;
        if fits { Ok(bits) } else { Err(format!("{number} is no {}", scalar.name())) }
    };
    (0..within_limit(scalar_count(module, ty, numbers.len())?)?).map(convert).collect()
}

/// The bytes start where the part does.
fn from_bytes(module: &Module, id: GlobalId, ty: Type, first: usize, bytes: &[u8]) -> Result<Vec<Bits>, String> {
    let Some(whole) = module.globals[id].ty.pointee() else { return Err("only a buffer takes bytes".to_owned()) };
    within_limit(module.types.lanes(whole).saturating_add(open_lanes(module, whole)))?;
    let layout = BufferLayout::new(module, id);
    let start = layout.places(1).get(first).map_or(0, |place| place.offset);
    let end = start + bytes.len() as u64;
    let length = match layout.open_array().filter(|_| open_lanes(module, ty) > 0) {
        Some((offset, stride)) if end > offset && (end - offset).is_multiple_of(stride) => (end - offset) / stride,
        Some((offset, stride)) => {
            return Err(format!("it takes {} bytes and then {stride} for each element", offset - start));
        }
        None => 0,
    } as usize;
    let count = within_limit(open_lanes(module, ty).saturating_mul(length).saturating_add(module.types.lanes(ty)))?;
    let places = &layout.places(length)[first..first + count];
    let needed = places.iter().map(|place| place.offset + u64::from(place.size)).max().unwrap_or(0);
    if end < needed {
        return Err(format!("{} takes {} bytes, not {}", module.type_name(ty), needed - start, bytes.len()));
    }
    Ok(places
        .iter()
        .map(|place| little_endian(&bytes[(place.offset - start) as usize..][..place.size as usize]))
        .collect())
}

fn little_endian(bytes: &[u8]) -> Bits {
    bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | Bits::from(byte))
}

fn within_limit(scalars: usize) -> Result<usize, String> {
    if scalars <= MAX_SCALARS { Ok(scalars) } else { Err(format!("they hold more than {MAX_SCALARS} scalars")) }
}

//! NNEF's operators and built-in functions on values that are known when the graph is read.

use std::cmp::Ordering;

use crate::tensor::{Datum, FromDatum, Loaded, Network};

/// The most bytes in a string that a graph computes.
const MAX_TEXT_BYTES: usize = 4096;

/// An operator, by the name of its op.
pub(crate) fn operate(network: &mut Network, name: &str, operands: &[Datum]) -> Loaded<Datum> {
    use Datum::{Integer, List, Logical, Scalar, Text};
    let whole = |result: Option<i64>| result.map(Integer).ok_or_else(|| "it overflows, or divides by zero".to_owned());
    Ok(match (name, operands) {
        ("not", [Logical(a)]) => Logical(!a),
        ("and", [Logical(a), Logical(b)]) => Logical(*a && *b),
        ("or", [Logical(a), Logical(b)]) => Logical(*a || *b),
        ("neg", [Integer(a)]) => whole(a.checked_neg())?,
        ("neg", [Scalar(a)]) => Scalar(-a),
        ("add", [Integer(a), Integer(b)]) => whole(a.checked_add(*b))?,
        ("sub", [Integer(a), Integer(b)]) => whole(a.checked_sub(*b))?,
        ("mul", [Integer(a), Integer(b)]) => whole(a.checked_mul(*b))?,
        ("div", [Integer(a), Integer(b)]) => whole(a.checked_div(*b))?,
        ("pow", [Integer(a), Integer(b)]) => whole(u32::try_from(*b).ok().and_then(|b| a.checked_pow(b)))?,
        ("add", [Text(a), Text(b)]) if a.len() + b.len() <= MAX_TEXT_BYTES => Text(format!("{a}{b}").into()),
        ("add", [List(a), List(b)]) => {
            network.spend(a.items.len() + b.items.len())?;
            Datum::list([&a.items[..], &b.items[..]].concat())?
        }
        ("mul", [List(list), times @ Integer(_)]) => {
            let count = list.items.len().saturating_mul(usize::from_datum(times)?);
            network.spend(count)?;
            Datum::list(list.items.iter().cycle().take(count).cloned().collect())?
        }
        ("in", [item, List(list)]) => {
            network.spend(list.items.len())?;
            Logical(list.items.iter().any(|other| order(item, other) == Some(Ordering::Equal)))
        }
        ("eq" | "ne", [List(a), List(b)]) => {
            network.spend(a.items.len())?;
            let is_same = |(a, b)| order(a, b) == Some(Ordering::Equal);
            Logical((a.items.len() == b.items.len() && a.items.iter().zip(&*b.items).all(is_same)) == (name == "eq"))
        }
        _ => mixed(name, operands).ok_or_else(|| {
            format!("it does not take {}", operands.iter().map(Datum::kind).collect::<Vec<_>>().join(" and "))
        })?,
    })
}

fn order(a: &Datum, b: &Datum) -> Option<Ordering> {
    match (a, b) {
        (Datum::Text(a), Datum::Text(b)) => Some(a.cmp(b)),
        _ => a.number()?.partial_cmp(&b.number()?),
    }
}

/// Comparisons, and arithmetic on scalars.
fn mixed(name: &str, operands: &[Datum]) -> Option<Datum> {
    let [a, b] = operands else { return None };
    let compare = |holds: fn(Ordering) -> bool| order(a, b).map(|order| Datum::Logical(holds(order)));
    let compute = |formula: fn(f64, f64) -> f64| Some(Datum::Scalar(formula(a.number()?, b.number()?) as f32));
    match name {
        "eq" => compare(Ordering::is_eq),
        "ne" => compare(Ordering::is_ne),
        "lt" => compare(Ordering::is_lt),
        "le" => compare(Ordering::is_le),
        "gt" => compare(Ordering::is_gt),
        "ge" => compare(Ordering::is_ge),
        "add" => compute(|a, b| a + b),
        "sub" => compute(|a, b| a - b),
        "mul" => compute(|a, b| a * b),
        "div" => compute(|a, b| a / b),
        "pow" => compute(libm::pow),
        _ => None,
    }
}

pub(crate) const FUNCTIONS: [&str; 7] = ["length_of", "range_of", "shape_of", "integer", "scalar", "logical", "string"];

/// One of [`FUNCTIONS`].
pub(crate) fn call(network: &mut Network, name: &str, argument: &Datum) -> Loaded<Datum> {
    let integers = |items: Vec<usize>| Datum::list(items.into_iter().map(|item| Datum::Integer(item as i64)).collect());
    let length = || match argument {
        Datum::List(list) => Ok(list.items.len()),
        Datum::Text(text) => Ok(text.len()),
        _ => Err(argument.is_not("an array or a string")),
    };
    let number = || match argument {
        Datum::Text(text) => text.parse().map_err(|_| format!("'{text:.40}' is not a number")),
        _ => argument.number().ok_or_else(|| argument.is_not("a number")),
    };
    Ok(match (name, argument) {
        ("length_of", _) => Datum::Integer(length()? as i64),
        ("range_of", _) => network.spend(length()?).and_then(|()| integers((0..length()?).collect()))?,
        ("shape_of", _) => integers(argument.to_tensor(crate::ir::Scalar::F32)?.shape.extents())?,
        ("integer", _) => Datum::Integer(number()? as i64),
        ("scalar", _) => Datum::Scalar(number()? as f32),
        ("logical", Datum::Text(text)) => Datum::Logical(!text.is_empty()),
        ("logical", _) => Datum::Logical(number()? != 0.0),
        (_, Datum::Text(_)) => argument.clone(),
        (_, Datum::Logical(value)) => Datum::Text(value.to_string().into()),
        (_, Datum::Scalar(value)) => Datum::Text(value.to_string().into()),
        _ => Datum::Text(number()?.to_string().into()),
    })
}

/// `list[start:end]`.
pub(crate) fn slice(network: &mut Network, list: &Datum, start: Option<Datum>, end: Option<Datum>) -> Loaded<Datum> {
    let items = std::rc::Rc::<[Datum]>::from_datum(list)?;
    let bound = |given: Option<Datum>, default| given.map_or(Ok(default), |given| usize::from_datum(&given));
    let (start, end) = (bound(start, 0)?, bound(end, items.len())?);
    let part = items.get(start..end.max(start));
    let part = part.ok_or_else(|| format!("the range {start}:{end} is outside an array of {}", items.len()))?;
    network.spend(part.len())?;
    Datum::list(part.to_vec())
}

/// `list[index]`.
pub(crate) fn index(list: &Datum, index: &Datum) -> Loaded<Datum> {
    let (items, index) = (std::rc::Rc::<[Datum]>::from_datum(list)?, usize::from_datum(index)?);
    items.get(index).cloned().ok_or_else(|| format!("the index {index} is outside an array of {}", items.len()))
}

//! The values of a graph's expressions, and the arguments that a loader gets.

use std::rc::Rc;

use super::Loaded;
use super::shape::{Axis, Item, Tensor};
use crate::ir::Scalar;

/// How deep arrays and tuples may nest.
const MAX_LIST_DEPTH: usize = 16;

#[derive(Clone, Debug)]
pub(crate) enum Datum {
    Integer(i64),
    Scalar(f32),
    Logical(bool),
    Text(Rc<str>),
    /// An array or a tuple.
    List(List),
    Tensor(Rc<Tensor>),
}

#[derive(Clone, Debug)]
pub(crate) struct List {
    pub items: Rc<[Datum]>,
    depth: usize,
}

impl List {
    /// Arrays in arrays are the axes.
    fn to_tensor(&self, numbers: Scalar) -> Loaded<Tensor> {
        let mut parts = self.items.iter().map(|item| item.to_tensor(numbers));
        let mut whole = Rc::unwrap_or_clone(parts.next().ok_or("an empty array is no tensor")??);
        let inner = whole.shape.clone();
        whole.shape.0.insert(0, Axis::of(self.items.len()));
        whole.shape.count()?;
        for part in parts {
            let part = part?;
            if part.shape != inner || part.scalar != whole.scalar {
                return Err("the items of this array differ in shape or type, so it is no tensor".to_owned());
            }
            whole.items.extend(&part.items);
        }
        Ok(whole)
    }
}

impl From<Tensor> for Datum {
    fn from(tensor: Tensor) -> Datum {
        Datum::Tensor(Rc::new(tensor))
    }
}

impl Datum {
    pub(crate) fn list(items: Vec<Datum>) -> Loaded<Datum> {
        let depth = |item: &Datum| if let Datum::List(list) = item { list.depth } else { 0 };
        match 1 + items.iter().map(depth).max().unwrap_or(0) {
            depth @ ..=MAX_LIST_DEPTH => Ok(Datum::List(List { items: items.into(), depth })),
            _ => Err(format!("arrays can nest at most {MAX_LIST_DEPTH} deep")),
        }
    }

    /// For messages.
    pub(crate) fn kind(&self) -> &'static str {
        match self {
            Datum::Integer(_) => "an integer",
            Datum::Scalar(_) => "a scalar",
            Datum::Logical(_) => "a logical value",
            Datum::Text(_) => "a string",
            Datum::List(_) => "an array",
            Datum::Tensor(_) => "a tensor",
        }
    }

    /// The value of a number or a logical value.
    pub(crate) fn number(&self) -> Option<f64> {
        match *self {
            Datum::Integer(value) => Some(value as f64),
            Datum::Scalar(value) => Some(value.into()),
            Datum::Logical(value) => Some(u8::from(value).into()),
            _ => None,
        }
    }

    /// The items of a constant tensor, as literals. ONNX gives shapes and axes so.
    fn literals(&self) -> Option<Rc<[Datum]>> {
        let Datum::Tensor(tensor) = self else { return None };
        let literal = |item: &Item| match *item {
            Item::Constant(bits) if tensor.scalar.is_integer() => {
                Some(Datum::Integer(tensor.scalar.decode(bits) as i64))
            }
            Item::Constant(bits) => Some(Datum::Scalar(tensor.scalar.decode(bits) as f32)),
            _ => None,
        };
        tensor.items.iter().map(literal).collect()
    }

    /// A tensor as it is, or a literal as a tensor; a number takes the type `numbers`.
    pub(crate) fn to_tensor(&self, numbers: Scalar) -> Loaded<Rc<Tensor>> {
        match (self, self.number()) {
            (Datum::Tensor(tensor), _) => Ok(tensor.clone()),
            (Datum::Logical(_), Some(number)) => Ok(Rc::new(Tensor::number(Scalar::Bool, number))),
            (_, Some(number)) => Ok(Rc::new(Tensor::number(numbers, number))),
            (Datum::List(list), _) => list.to_tensor(numbers).map(Rc::new),
            _ => Err(self.is_not("a tensor")),
        }
    }

    /// Each as a tensor. Literal numbers take the type of the first tensor of numbers.
    pub(crate) fn to_tensors(data: &[Datum]) -> Loaded<Vec<Rc<Tensor>>> {
        let scalar = |datum: &Datum| if let Datum::Tensor(tensor) = datum { Some(tensor.scalar) } else { None };
        let numbers = data.iter().filter_map(scalar).find(|&scalar| scalar != Scalar::Bool).unwrap_or(Scalar::F32);
        data.iter().map(|datum| datum.to_tensor(numbers)).collect()
    }

    pub(crate) fn is_not(&self, wanted: &str) -> String {
        format!("expected {wanted}, found {}", self.kind())
    }
}

/// What a loader can ask an argument to be.
pub(crate) trait FromDatum: Sized {
    fn from_datum(datum: &Datum) -> Loaded<Self>;
}

macro_rules! from_datum {
    ($($ty:ty, $wanted:literal, $pattern:pat $(if $guard:expr)? => $value:expr;)*) => {$(
        impl FromDatum for $ty {
            fn from_datum(datum: &Datum) -> Loaded<Self> {
                match datum {
                    $pattern $(if $guard)? => Ok($value),
                    _ => Err(datum.is_not($wanted)),
                }
            }
        }
    )*};
}

from_datum! {
    i64, "an integer", Datum::Integer(value) => *value;
    bool, "a logical value", Datum::Logical(value) => *value;
    Rc<str>, "a string", Datum::Text(text) => text.clone();
}

impl FromDatum for Rc<[Datum]> {
    fn from_datum(datum: &Datum) -> Loaded<Self> {
        match datum {
            Datum::List(list) => Ok(list.items.clone()),
            _ => datum.literals().ok_or_else(|| datum.is_not("an array of constants")),
        }
    }
}

impl FromDatum for Datum {
    fn from_datum(datum: &Datum) -> Loaded<Self> {
        Ok(datum.clone())
    }
}

impl FromDatum for usize {
    fn from_datum(datum: &Datum) -> Loaded<Self> {
        let value = i64::from_datum(datum)?;
        let fits = i32::try_from(value).ok().and_then(|value| usize::try_from(value).ok());
        fits.ok_or_else(|| format!("{value} is out of range"))
    }
}

impl FromDatum for Rc<Tensor> {
    fn from_datum(datum: &Datum) -> Loaded<Self> {
        datum.to_tensor(Scalar::F32)
    }
}

impl<T: FromDatum> FromDatum for Vec<T> {
    fn from_datum(datum: &Datum) -> Loaded<Self> {
        Rc::<[Datum]>::from_datum(datum)?.iter().map(T::from_datum).collect()
    }
}

/// A value for each parameter of an op.
pub(crate) struct Arguments<'a> {
    /// The parameters' names, in the order of `values`.
    pub names: Vec<&'a str>,
    pub values: Vec<Datum>,
    /// The type in `op<type>(…)`.
    pub generic: Option<Scalar>,
}

impl Arguments<'_> {
    pub(crate) fn get<T: FromDatum>(&self, name: &str) -> Loaded<T> {
        let at = self.names.iter().position(|&known| known == name).expect("a loader declares what it reads");
        T::from_datum(&self.values[at]).map_err(|problem| format!("`{name}`: {problem}"))
    }

    pub(crate) fn tensor(&self, name: &str) -> Loaded<Rc<Tensor>> {
        self.get(name)
    }
}

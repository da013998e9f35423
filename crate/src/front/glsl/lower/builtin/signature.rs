//! Reads the overloads of the [table](super::table).

use smallvec::SmallVec;

use crate::front::glsl::lower::operand::Argument;
use crate::ir::{Scalar, Type};

pub(crate) type Params = SmallVec<[Type; 4]>;

fn codes(overload: &str) -> impl Iterator<Item = &[u8]> + Clone {
    overload.as_bytes().split(|&byte| byte == b' ').filter(|code| !code.is_empty())
}

/// The parameter types that an overload has for arguments of these shapes. Floats are the widest among them.
pub(crate) fn instantiate(overload: &str, args: &[Argument]) -> Option<Params> {
    (codes(overload).count() == args.len()).then_some(())?;
    let floats = args.iter().filter_map(|arg| arg.ty.scalar()).filter(|scalar| scalar.is_float());
    let float = floats.max_by_key(|scalar| scalar.bytes()).unwrap_or(Scalar::F32);
    let mut shape = None;
    let param = |(code, arg): (&[u8], &Argument)| {
        let scalar = match code[0].to_ascii_lowercase() {
            b'i' => Scalar::I32,
            b'u' => Scalar::U32,
            b'b' => Scalar::Bool,
            _ => float,
        };
        let generic = if code[0].is_ascii_uppercase() && code != b"V" { *shape.get_or_insert(arg.ty) } else { arg.ty };
        match (code, generic) {
            ([b'a'..=b'z'], _) => Some(Type::Scalar(scalar)),
            ([b'a'..=b'z', digit], _) => Some(Type::Vector(scalar, digit - b'0')),
            (b"M", Type::Matrix(..)) | (b"V" | [_, b'+'], Type::Vector(..)) => Some(generic.with_scalar(scalar)),
            (b"Q", Type::Matrix(_, columns, rows)) if columns == rows => Some(generic.with_scalar(scalar)),
            ([b'F' | b'I' | b'U' | b'B'], _) => Some(Type::of(scalar, generic.width()?)),
            _ => None,
        }
    };
    codes(overload).zip(args).map(param).collect()
}

/// Overloads as an error lists them.
pub(crate) fn describe(name: &str, overloads: &str) -> Vec<String> {
    let spell = |code: &[u8], is_vector: bool| {
        let (scalar, prefix) = match code[0].to_ascii_lowercase() {
            b'i' => ("int", "i"),
            b'u' => ("uint", "u"),
            b'b' => ("bool", "b"),
            _ => ("float", ""),
        };
        match code {
            b"M" => "matNxM".to_owned(),
            b"Q" => "matN".to_owned(),
            [b'a'..=b'z', digit] => format!("{prefix}vec{}", char::from(*digit)),
            b"V" | [_, b'+'] => format!("{prefix}vecN"),
            [b'A'..=b'Z'] if is_vector => format!("{prefix}vecN"),
            _ => scalar.to_owned(),
        }
    };
    let form = |overload, is_vector| {
        format!("{name}({})", codes(overload).map(|code| spell(code, is_vector)).collect::<Vec<_>>().join(", "))
    };
    let mut forms: Vec<String> =
        overloads.split('|').flat_map(|overload| [form(overload, false), form(overload, true)]).collect();
    forms.dedup();
    forms
}

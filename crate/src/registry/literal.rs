//! How scalars and the types of numbers are written: `1.5`, `7u`, `vec3f`, `mat4x4h`.

use super::Result;
use super::syntax::{Expr, ExprKind, Number, UnaryOperator};
use crate::diagnostic::Diagnostic;
use crate::ir::{Bits, Scalar, Type};

/// Each scalar with the letter that ends its vector types, and the suffix of its literals.
const SPELLINGS: [(Scalar, char, &str); 6] = [
    (Scalar::F32, 'f', "f"),
    (Scalar::I32, 'i', "i"),
    (Scalar::U32, 'u', "u"),
    (Scalar::F16, 'h', "h"),
    (Scalar::F64, 'd', "lf"),
    (Scalar::Bool, 'b', "b"),
];

/// Words that start a literal.
pub(crate) const WORDS: [&str; 5] = ["true", "false", "inf", "nan", "bits"];

const NAN: Bits = 0x7fc0_0000;

fn letter(scalar: Scalar) -> char {
    SPELLINGS.iter().find(|spelling| spelling.0 == scalar).map_or('?', |spelling| spelling.1)
}

/// The name of a scalar, vector or matrix type.
pub(crate) fn type_name(ty: Type) -> Option<String> {
    match ty {
        Type::Scalar(scalar) => Some(scalar.name().to_owned()),
        Type::Vector(scalar, lanes) => Some(format!("vec{lanes}{}", letter(scalar))),
        Type::Matrix(scalar, columns, rows) => Some(format!("mat{columns}x{rows}{}", letter(scalar))),
        _ => None,
    }
}

pub(crate) fn named_type(name: &str) -> Option<Type> {
    let scalar = |last: &u8| SPELLINGS.iter().find(|spelling| spelling.1 == *last as char).map(|spelling| spelling.0);
    match name.as_bytes() {
        [b'v', b'e', b'c', lanes @ b'2'..=b'4', last] => Some(Type::Vector(scalar(last)?, lanes - b'0')),
        [b'm', b'a', b't', columns @ b'2'..=b'4', b'x', rows @ b'2'..=b'4', last] => {
            Some(Type::Matrix(scalar(last).filter(|scalar| scalar.is_float())?, columns - b'0', rows - b'0'))
        }
        _ => Scalar::from_name(name).map(Type::Scalar),
    }
}

/// The shortest literal that reads back as exactly these bits.
pub(crate) fn write(scalar: Scalar, bits: Bits) -> String {
    let number = scalar.decode(bits);
    match scalar {
        Scalar::Bool => (bits != 0).to_string(),
        Scalar::I32 => (bits as i32).to_string(),
        Scalar::U32 => format!("{bits}u"),
        Scalar::F32 if bits == NAN => "nan".to_owned(),
        Scalar::F32 if !number.is_nan() => format!("{:?}", number as f32),
        _ if !number.is_finite() => format!("bits<{}>({bits:#x})", scalar.name()),
        Scalar::F16 => format!("{:?}h", number as f32),
        _ => format!("{number:?}lf"),
    }
}

/// The scalar that an expression is a literal of, if it is one. A number without a suffix takes the type `hint`.
pub(crate) fn read(expr: &Expr, hint: Option<Scalar>) -> Result<Option<(Scalar, Bits)>> {
    let is_inf = |expr: &Expr| matches!(&expr.kind, ExprKind::Name(name) if name == "inf");
    let literal = match &expr.kind {
        ExprKind::Bool(value) => Some((Scalar::Bool, Bits::from(*value))),
        ExprKind::Name(name) if name == "nan" => Some((Scalar::F32, NAN)),
        _ if is_inf(expr) => Some((Scalar::F32, Scalar::F32.encode(f64::INFINITY))),
        ExprKind::Unary(UnaryOperator::Negate, operand) if is_inf(operand) => {
            Some((Scalar::F32, Scalar::F32.encode(f64::NEG_INFINITY)))
        }
        ExprKind::Number(number) => read_number(number, hint),
        ExprKind::Invocation(call) if call.name.text == "bits" => {
            let scalar = call.generic.as_ref().and_then(|name| Scalar::from_name(&name.text));
            scalar.filter(|scalar| scalar.is_float()).and_then(|scalar| match &call.arguments[..] {
                [only] if let ExprKind::Number(number) = &only.value.kind => {
                    let bits = number.integer().filter(|bits| bits >> (8 * scalar.bytes()) == 0)?;
                    Some((scalar, bits as Bits))
                }
                _ => None,
            })
        }
        _ => return Ok(None),
    };
    literal.map(Some).ok_or_else(|| Diagnostic::error(expr.span, format!("`{expr}` does not fit its type")))
}

fn read_number(number: &Number, hint: Option<Scalar>) -> Option<(Scalar, Bits)> {
    let integer = number.integer();
    let scalar = match number.suffix {
        "" if integer.is_some() => hint.unwrap_or(Scalar::I32),
        "" => hint.filter(|hint| hint.is_float()).unwrap_or(Scalar::F32),
        suffix => SPELLINGS.iter().find(|spelling| spelling.2 == suffix)?.0,
    };
    let bits = match scalar {
        Scalar::I32 => (i32::try_from(integer?).ok()? as u32).into(),
        Scalar::U32 => u32::try_from(integer?).ok()?.into(),
        Scalar::F32 => number.to_f32().to_bits().into(),
        Scalar::F16 | Scalar::F64 => scalar.encode(number.to_f64()),
        Scalar::Bool => return None,
    };
    scalar.decode(bits).is_finite().then_some((scalar, bits))
}

//! The value of a number as it is spelled.

use std::num::IntErrorKind;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Literal {
    Bool(bool),
    Int(i32),
    Uint(u32),
    Float(f32),
    Double(f64),
}

impl Literal {
    pub(crate) fn parse(text: &str) -> Result<Literal, String> {
        let hexadecimal = text.strip_prefix("0x").or_else(|| text.strip_prefix("0X"));
        let malformed = || format!("`{text}` is not a number");
        if hexadecimal.is_none() && text.contains(['.', 'e', 'E']) {
            return float(text).ok_or_else(malformed);
        }
        let body = hexadecimal.unwrap_or(text);
        let unsigned = body.strip_suffix(['u', 'U']);
        let digits = unsigned.unwrap_or(body);
        let radix = match hexadecimal {
            Some(_) => 16,
            None if digits.starts_with('0') => 8,
            None => 10,
        };
        match u32::from_str_radix(digits, radix) {
            Ok(bits) if unsigned.is_some() => Ok(Literal::Uint(bits)),
            Ok(bits) => Ok(Literal::Int(bits.cast_signed())),
            Err(error) if *error.kind() == IntErrorKind::PosOverflow => {
                Err(format!("`{text}` does not fit in 32 bits"))
            }
            Err(_) if digits.parse::<u64>().is_ok() => {
                Err(format!("`{text}` is not a number: a leading 0 means octal, which has no 8 or 9"))
            }
            Err(_) => Err(match text.strip_suffix(['f', 'F']).filter(|whole| whole.parse::<u64>().is_ok()) {
                Some(whole) => format!("`{text}` is not a number: a float needs a point, as in `{whole}.0`"),
                None => malformed(),
            }),
        }
    }
}

/// A value too large for its type becomes the largest finite one: WGSL cannot spell infinity.
fn float(text: &str) -> Option<Literal> {
    Some(match text.strip_suffix("lf").or_else(|| text.strip_suffix("LF")) {
        Some(digits) => Literal::Double(digits.parse::<f64>().ok()?.min(f64::MAX)),
        None => Literal::Float(text.strip_suffix(['f', 'F']).unwrap_or(text).parse::<f32>().ok()?.min(f32::MAX)),
    })
}

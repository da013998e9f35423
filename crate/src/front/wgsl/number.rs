//! The values of numeric literals.

use crate::ir::Scalar;

#[derive(Clone, Copy, Debug)]
pub(super) enum Number {
    AbstractInt(i64),
    AbstractFloat(f64),
    /// It has a suffix.
    Concrete(Scalar, f64),
}

/// Fails with what is wrong.
pub(super) fn read(text: &str) -> Result<Number, &'static str> {
    const MALFORMED: &str = "is not a number in WGSL";
    let hexadecimal = text.strip_prefix("0x").or_else(|| text.strip_prefix("0X"));
    let body = hexadecimal.unwrap_or(text);
    let has_exponent = body.contains(if hexadecimal.is_some() { ['p', 'P'] } else { ['e', 'E'] });
    let is_float = has_exponent || body.contains('.');
    let suffix = match body.as_bytes().last() {
        Some(b'i') if !is_float => Some(Scalar::I32),
        Some(b'u') if !is_float => Some(Scalar::U32),
        Some(b'f') if hexadecimal.is_none() || has_exponent => Some(Scalar::F32),
        Some(b'h') if hexadecimal.is_none() || has_exponent => Some(Scalar::F16),
        _ => None,
    };
    let digits = &body[..body.len() - usize::from(suffix.is_some())];
    if !is_float && hexadecimal.is_none() && digits.len() > 1 && digits.starts_with('0') {
        return Err("starts with a zero, which WGSL does not allow");
    }
    if is_float || suffix.is_some_and(Scalar::is_float) {
        let value =
            if hexadecimal.is_some() { hexadecimal_float(digits) } else { digits.parse().ok() }.ok_or(MALFORMED)?;
        return match suffix {
            None if value.is_finite() => Ok(Number::AbstractFloat(value)),
            Some(scalar) if fits(value, scalar) => Ok(Number::Concrete(scalar, value)),
            _ => Err("is too large for its type"),
        };
    }
    let radix = if hexadecimal.is_some() { 16 } else { 10 };
    if digits.is_empty() || !digits.chars().all(|digit| digit.is_digit(radix)) {
        return Err(MALFORMED);
    }
    match (i64::from_str_radix(digits, radix), suffix) {
        (Ok(value), None) => Ok(Number::AbstractInt(value)),
        (Ok(value), Some(scalar)) if fits(value as f64, scalar) => Ok(Number::Concrete(scalar, value as f64)),
        _ => Err("is too large for its type"),
    }
}

/// Whether a number is within the range of a type.
pub(super) fn fits(value: f64, scalar: Scalar) -> bool {
    let held = scalar.decode(scalar.encode(value));
    if scalar.is_float() { held.is_finite() } else { held == value }
}

fn hexadecimal_float(text: &str) -> Option<f64> {
    let (mantissa, exponent) = text.split_once(['p', 'P']).unwrap_or((text, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let mut value = None;
    for digit in whole.chars().chain(fraction.chars()) {
        value = Some(16.0 * value.unwrap_or(0.0) + f64::from(digit.to_digit(16)?));
    }
    let exponent = exponent.parse::<i32>().ok()?.saturating_sub(i32::try_from(4 * fraction.len()).ok()?);
    Some(libm::ldexp(value?, exponent))
}

//! Numbers in their shortest exact form.

use std::fmt::Write;

use super::Scalar;

/// The digits and exponent, as `1.25e-3`, of the shortest decimal that reads back as this float.
fn scientific(scalar: Scalar, magnitude: f64) -> String {
    // Compilers read a literal as an f64 and round again, and WGSL rejects one past the type's largest value.
    let largest = if scalar == Scalar::F16 { half::f16::MAX.into() } else { f32::MAX.into() };
    let reads_back = |text: &String| {
        text.parse::<f64>().is_ok_and(|read| read <= largest && scalar.decode(scalar.encode(read)) == magnitude)
    };
    let shortest = match scalar {
        Scalar::F16 => (0..5).map(|digits| format!("{magnitude:.digits$e}")).find(reads_back),
        Scalar::F32 if magnitude == largest => Some("3.4028234e38".to_owned()),
        Scalar::F32 => Some(format!("{:e}", magnitude as f32)).filter(reads_back),
        _ => None,
    };
    shortest.unwrap_or_else(|| format!("{magnitude:e}"))
}

/// The number that a compiler reads from the literal for an `f32`, before it rounds.
pub(crate) fn as_read(number: f32) -> f64 {
    let number = f64::from(number);
    scientific(Scalar::F32, number.abs()).parse().map_or(number, |read: f64| read.copysign(number))
}

/// How much of a float literal can go.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Style {
    /// `0.5`, `2.0`
    Readable,
    /// `.5`, `2.`
    Short,
    /// `.5`, `2`
    Bare,
}

/// Writes a finite float.
pub(crate) fn float(out: &mut String, scalar: Scalar, number: f64, style: Style) {
    if number.is_sign_negative() {
        out.push('-');
    }
    let magnitude = number.abs();
    // A whole number has to fit an `i32`, and has no negative zero.
    let is_bare = style == Style::Bare && magnitude < 2e9 && (number != 0.0 || number.is_sign_positive());
    let point = match style {
        Style::Readable => ".0",
        _ if is_bare => "",
        _ => ".",
    };
    if magnitude < 100.0 && magnitude.fract() == 0.0 {
        return write!(out, "{}{point}", magnitude as u32).unwrap_or_default();
    }
    if scalar == Scalar::F32 && style == Style::Readable && (1e-3..1e6).contains(&magnitude) {
        // The usual case, without the strings below. Every float of this size reads back through an `f64`.
        let point = if magnitude.fract() == 0.0 { point } else { "" };
        return write!(out, "{}{point}", magnitude as f32).unwrap_or_default();
    }
    let text = scientific(scalar, magnitude);
    let (mantissa, exponent) = text.split_once('e').unwrap_or((&text, "0"));
    let (digits, exponent) = (mantissa.replace('.', ""), exponent.parse::<i32>().unwrap_or(0));
    let (count, zeros) = (digits.len() as i32, |count: i32| "0".repeat(count as usize));
    let plain = match exponent + 1 {
        whole if whole >= count => format!("{digits}{}{point}", zeros(whole - count)),
        whole if whole > 0 => format!("{}.{}", &digits[..whole as usize], &digits[whole as usize..]),
        whole => format!("{}.{}{digits}", if style == Style::Readable { "0" } else { "" }, zeros(-whole)),
    };
    match style {
        Style::Readable if (-4..6).contains(&exponent) || (exponent > 0 && plain.len() <= text.len()) => {
            out.push_str(&plain);
        }
        Style::Readable => out.push_str(&text),
        _ => {
            let scaled = format!("{digits}e{}", exponent + 1 - count);
            out.push_str(if scaled.len() < plain.len() { &scaled } else { &plain });
        }
    }
}

/// Writes an integer: in hexadecimal where that shows a reader a mask.
pub(crate) fn integer(out: &mut String, number: i64, minify: bool) {
    let is_mask = |bits: u32| bits.to_le_bytes().iter().all(|byte| matches!(byte, 0x00 | 0xff | 0x7f | 0x80));
    let is_hex = match u32::try_from(number) {
        Ok(bits) => !minify && bits > 255 && (is_mask(bits) || (bits >= 1 << 16 && bits.trailing_zeros() >= 16)),
        Err(_) => false,
    };
    if is_hex { write!(out, "{number:#x}") } else { write!(out, "{number}") }.unwrap_or_default();
}

//! How the source wrote an instruction or a global, beyond what it means.
//!
//! No pass reads a notation, so equal values stay equal however they were written. A printer follows one only where
//! it still fits, so no pass has to keep it true either.

use std::collections::BTreeMap;

use super::numbers::{self, Style};
use super::{Bits, Scalar, Symbol};

/// Longer literals than this are printed in their shortest form.
const MAX_LITERAL_LENGTH: usize = 64;

/// What a port keeps of the way in which something was written.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Notation {
    /// It is the first instruction of a statement that followed an empty line.
    pub starts_paragraph: bool,
    /// The last line of a global's comment stood beside its declaration.
    pub has_trailing_comment: bool,
    /// A local was declared `const`.
    pub is_const: bool,
    /// Components were named `r`, `g`, `b` and `a`.
    pub is_rgba: bool,
    /// The digits of those literals among the operands that are not in their shortest form, without sign or suffix.
    pub literals: BTreeMap<Magnitude, Symbol>,
    /// How many arguments each line of a constructor has: this one, or one that made a constant operand.
    pub rows: Vec<u32>,
}

impl Notation {
    /// The digits for a scalar of a constant operand.
    pub(crate) fn digits(&self, scalar: Scalar, bits: Bits) -> Option<Symbol> {
        self.literals.get(&Magnitude::of(scalar, bits)?).copied()
    }
}

/// The value of a literal, less its sign.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Magnitude {
    /// Of an `i32` or a `u32`.
    Integer(u32),
    /// The bits of an `f32`.
    Float(u32),
}

impl Magnitude {
    pub(crate) fn of(scalar: Scalar, bits: Bits) -> Option<Magnitude> {
        match scalar {
            Scalar::F32 => Some(Magnitude::Float(f32::from_bits(bits as u32).abs().to_bits())),
            Scalar::U32 => Some(Magnitude::Integer(bits as u32)),
            Scalar::I32 => (bits as i32).checked_abs().map(|number| Magnitude::Integer(number.cast_unsigned())),
            Scalar::Bool | Scalar::F16 | Scalar::F64 => None,
        }
    }

    /// The value of some digits, if every compiler of WGSL and of GLSL reads the same one from them.
    pub(crate) fn read(digits: &str) -> Option<Magnitude> {
        if digits.len() > MAX_LITERAL_LENGTH || !digits.starts_with(|first: char| first.is_ascii_digit()) {
            return None;
        }
        if let Some(hexadecimal) = digits.strip_prefix("0x").or_else(|| digits.strip_prefix("0X")) {
            let number = u32::from_str_radix(hexadecimal, 16).ok().filter(|_| !hexadecimal.starts_with('+'));
            return number.map(Magnitude::Integer);
        }
        if !digits.contains(['.', 'e', 'E']) {
            let is_octal = digits.len() > 1 && digits.starts_with('0');
            return if is_octal { None } else { digits.parse().ok().map(Magnitude::Integer) };
        }
        let (Ok(narrow), Ok(wide)) = (digits.parse::<f32>(), digits.parse::<f64>()) else { return None };
        let is_zero = digits.bytes().take_while(|byte| !b"eE".contains(byte)).all(|byte| b"0.".contains(&byte));
        let is_in_range = (f64::from(f32::MIN_POSITIVE)..=f64::from(f32::MAX)).contains(&wide);
        // Some compilers round once, and some to an f64 first.
        let rounds_one_way = wide as f32 == narrow;
        ((is_zero || is_in_range) && rounds_one_way).then_some(Magnitude::Float(narrow.to_bits()))
    }

    /// What to keep of a number in a source: `None` if printers would write it so anyway, or cannot.
    /// A point gets a digit on each side, so `.5` and `2.` are no more than `0.5` and `2.0`.
    pub(crate) fn of_token(token: &str) -> Option<(Magnitude, String)> {
        if is_plainly_shortest(token) {
            return None;
        }
        let is_hexadecimal = token.contains(['x', 'X']);
        let suffixes: &[char] = if is_hexadecimal { &['u', 'U', 'i'] } else { &['u', 'U', 'i', 'f', 'F'] };
        let mut digits = token.trim_end_matches(suffixes).to_owned();
        if let Some(point) = digits.find('.') {
            if !digits[point + 1..].starts_with(|next: char| next.is_ascii_digit()) {
                digits.insert(point + 1, '0');
            }
            if point == 0 {
                digits.insert(0, '0');
            }
        }
        let magnitude = Magnitude::read(&digits)?;
        let mut shortest = String::new();
        match magnitude {
            Magnitude::Integer(number) => numbers::integer(&mut shortest, number.into(), false),
            Magnitude::Float(bits) => {
                numbers::float(&mut shortest, Scalar::F32, f32::from_bits(bits).into(), Style::Readable);
            }
        }
        (digits != shortest).then_some((magnitude, digits))
    }
}

/// True of most numbers in a source, such as `3`, `.25` and `10.`, and much quicker than printing them.
fn is_plainly_shortest(token: &str) -> bool {
    let are_digits = |text: &[u8]| text.iter().all(u8::is_ascii_digit);
    let token = token.as_bytes();
    let Some(point) = token.iter().position(|&byte| byte == b'.') else {
        return token.len() <= 2 && are_digits(token);
    };
    let (whole, fraction) = (&token[..point], &token[point + 1..]);
    let has_spare_zero = matches!(whole, [b'0', _, ..]) || matches!(fraction, [.., _, b'0']);
    // No two decimals of six digits are the same `f32`, and four places need no exponent.
    token.len() <= 7 && fraction.len() <= 4 && are_digits(whole) && are_digits(fraction) && !has_spare_zero
}

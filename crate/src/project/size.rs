//! The expressions by which ISF sizes a target, such as `max(floor($WIDTH / 4.0), 1.0)`.

use super::Side;

/// So large and so divisible that rounding and lower bounds make no difference.
const LARGE: f64 = 1_048_576.0 * 729.0 * 625.0;
const MAX_LENGTH: usize = 200;
const MAX_TEXELS: f64 = 8192.0;

/// A number of texels if the expression does not depend on the picture's size, and else its share of a large one.
pub(super) fn side(expression: &str, input: &dyn Fn(&str) -> Option<f64>) -> Option<Side> {
    let text: String = expression.split_whitespace().collect();
    let at = |picture: f64| {
        let mut reader = Reader { rest: Some(&text[..]).filter(|text| text.len() <= MAX_LENGTH)?, picture, input };
        reader.sum().filter(|value| reader.rest.is_empty() && value.is_finite())
    };
    let (large, larger) = (at(LARGE)?, at(2.0 * LARGE)?);
    Some(if large == larger {
        Side::Texels(large.clamp(1.0, MAX_TEXELS) as u32)
    } else {
        Side::Share((large / LARGE).min(4.0))
    })
}

struct Reader<'a> {
    rest: &'a str,
    picture: f64,
    input: &'a dyn Fn(&str) -> Option<f64>,
}

impl Reader<'_> {
    fn eat(&mut self, sign: char) -> bool {
        self.rest.strip_prefix(sign).map(|rest| self.rest = rest).is_some()
    }

    fn sum(&mut self) -> Option<f64> {
        let mut value = self.product()?;
        loop {
            match () {
                _ if self.eat('+') => value += self.product()?,
                _ if self.eat('-') => value -= self.product()?,
                _ => return Some(value),
            }
        }
    }

    fn product(&mut self) -> Option<f64> {
        let mut value = self.operand()?;
        loop {
            match () {
                _ if self.eat('*') => value *= self.operand()?,
                _ if self.eat('/') => value /= self.operand()?,
                _ => return Some(value),
            }
        }
    }

    fn operand(&mut self) -> Option<f64> {
        let is_variable = self.eat('$');
        let length = self.rest.find(|letter: char| !letter.is_alphanumeric() && !"_.".contains(letter));
        let word;
        (word, self.rest) = self.rest.split_at(length.unwrap_or(self.rest.len()));
        if is_variable {
            return if matches!(word, "WIDTH" | "HEIGHT") { Some(self.picture) } else { (self.input)(word) };
        }
        if !self.eat('(') {
            return word.parse().ok();
        }
        let first = self.sum()?;
        let second = if self.eat(',') { Some(self.sum()?) } else { None };
        self.eat(')').then_some(())?;
        Some(match (word, second) {
            ("", None) => first,
            ("floor", None) => first.floor(),
            ("ceil", None) => first.ceil(),
            ("round", None) => first.round(),
            ("min", Some(second)) => first.min(second),
            ("max", Some(second)) => first.max(second),
            ("pow", Some(second)) => first.powf(second),
            _ => return None,
        })
    }
}

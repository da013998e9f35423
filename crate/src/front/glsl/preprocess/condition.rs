//! The integer expressions of `#if` and `#elif`.

use super::{Preprocessor, Stop};
use crate::diagnostic::Diagnostic;
use crate::front::glsl::limits::MAX_NESTING;
use crate::front::glsl::syntax::ast::BinaryOp;
use crate::front::glsl::syntax::literal::Literal;
use crate::front::glsl::syntax::token::{Kind, Token};
use crate::source::Span;

impl Preprocessor<'_, '_> {
    pub(super) fn evaluate(&mut self, operands: &[Token], span: Span) -> Result<i32, Stop> {
        let mut tokens = Vec::new();
        self.expand(operands, &mut tokens, true)?;
        let mut reader = Reader { preprocessor: self, rest: &tokens, span, depth: 0 };
        let value = reader.binary(0, true).and_then(|value| match reader.rest.first() {
            Some(extra) => Err(reader.error(extra, "expected an operator or the end of the line".into())),
            None => Ok(value),
        });
        value.map_err(|error| self.stop(*error))
    }
}

struct Reader<'r, 'a, 'b> {
    preprocessor: &'r Preprocessor<'a, 'b>,
    rest: &'r [Token],
    span: Span,
    depth: usize,
}

type Outcome<T> = Result<T, Box<Diagnostic>>;

impl<'r> Reader<'r, '_, '_> {
    /// `live` is false on the side of `&&` or `||` that does not count, where nothing can go wrong.
    fn binary(&mut self, tighter_than: u8, live: bool) -> Outcome<i32> {
        let mut left = self.unary(live)?;
        while let Some(token) = self.rest.first()
            && let Some((op, precedence)) = BinaryOp::of(token.kind).filter(|(_, level)| *level > tighter_than)
        {
            self.next()?;
            let settled = (op == BinaryOp::And && left == 0) || (op == BinaryOp::Or && left != 0);
            let right = self.binary(precedence, live && !settled)?;
            left = match apply(op, left, right) {
                None if live => return Err(self.error(token, "this condition divides by zero".into())),
                value => value.unwrap_or(0),
            };
        }
        Ok(left)
    }

    fn unary(&mut self, live: bool) -> Outcome<i32> {
        let token = self.next()?;
        if self.depth == MAX_NESTING {
            return Err(self.error(token, format!("this condition is nested more than {MAX_NESTING} deep")));
        }
        self.depth += 1;
        let text = token.text(self.preprocessor.words);
        let value = match token.kind {
            Kind::Plus => self.unary(live)?,
            Kind::Minus => self.unary(live)?.wrapping_neg(),
            Kind::Tilde => !self.unary(live)?,
            Kind::Bang => i32::from(self.unary(live)? == 0),
            Kind::OpenParen => {
                let value = self.binary(0, live)?;
                self.expect(Kind::CloseParen, "`)`")?;
                value
            }
            Kind::Word if text == "defined" => self.defined()?,
            Kind::Word if live && self.preprocessor.version.is_strict_es() => {
                let error = self.error(token, format!("`{text}` is not a macro, and GLSL ES does not read it as 0"));
                return Err(error.with_note(format!("to ask whether it is defined, write `defined({text})`")).into());
            }
            Kind::Word => 0,
            _ => match Literal::parse(text) {
                Ok(Literal::Int(value)) => value,
                Ok(Literal::Uint(value)) => value.cast_signed(),
                _ => return Err(self.error(token, format!("expected an integer, found `{text}`"))),
            },
        };
        self.depth -= 1;
        Ok(value)
    }

    fn defined(&mut self) -> Outcome<i32> {
        let bracketed = self.rest.split_first().filter(|(open, _)| open.kind == Kind::OpenParen);
        self.rest = bracketed.map_or(self.rest, |(_, rest)| rest);
        let name = self.expect(Kind::Word, "the name of a macro")?;
        if bracketed.is_some() {
            self.expect(Kind::CloseParen, "`)`")?;
        }
        Ok(self.preprocessor.is_defined(name.symbol).into())
    }

    fn next(&mut self) -> Outcome<&'r Token> {
        self.rest.split_off_first().ok_or_else(|| Diagnostic::error(self.span, "this condition is incomplete").into())
    }

    fn expect(&mut self, kind: Kind, what: &str) -> Outcome<&'r Token> {
        let token = self.next()?;
        if token.kind == kind { Ok(token) } else { Err(self.error(token, format!("expected {what}"))) }
    }

    fn error(&self, token: &Token, message: String) -> Box<Diagnostic> {
        let stream = &self.preprocessor.stream;
        stream.with_macro(Diagnostic::error(stream.site(token), message), token).into()
    }
}

fn apply(op: BinaryOp, a: i32, b: i32) -> Option<i32> {
    Some(match op {
        BinaryOp::Div | BinaryOp::Rem if b == 0 => return None,
        BinaryOp::Div => a.wrapping_div(b),
        BinaryOp::Rem => a.wrapping_rem(b),
        BinaryOp::Add => a.wrapping_add(b),
        BinaryOp::Sub => a.wrapping_sub(b),
        BinaryOp::Mul => a.wrapping_mul(b),
        BinaryOp::ShiftLeft => a.wrapping_shl(b.cast_unsigned()),
        BinaryOp::ShiftRight => a.wrapping_shr(b.cast_unsigned()),
        BinaryOp::BitOr => a | b,
        BinaryOp::BitXor => a ^ b,
        BinaryOp::BitAnd => a & b,
        BinaryOp::Or => (a != 0 || b != 0).into(),
        BinaryOp::Xor => ((a != 0) != (b != 0)).into(),
        BinaryOp::And => (a != 0 && b != 0).into(),
        BinaryOp::Equal => (a == b).into(),
        BinaryOp::NotEqual => (a != b).into(),
        BinaryOp::Less => (a < b).into(),
        BinaryOp::Greater => (a > b).into(),
        BinaryOp::LessEqual => (a <= b).into(),
        BinaryOp::GreaterEqual => (a >= b).into(),
    })
}

//! Expressions.

use super::{Parsed, Parser};
use crate::front::glsl::syntax::ast::{BinaryOp, Expr, ExprId, ExprKind, UnaryOp};
use crate::front::glsl::syntax::literal::Literal;
use crate::front::glsl::syntax::stream::Extent;
use crate::front::glsl::syntax::token::Kind;
use crate::front::glsl::syntax::words::Keyword;

impl Parser<'_> {
    fn add(&mut self, kind: ExprKind, first: u32) -> ExprId {
        self.ast.exprs.push(Expr { kind, extent: self.since(first) });
        ExprId(self.ast.exprs.len() as u32 - 1)
    }

    pub(super) fn expression(&mut self) -> Parsed<ExprId> {
        let first = self.at;
        let head = self.assignment()?;
        if !self.is(Kind::Comma) {
            return Ok(head);
        }
        let mut parts = vec![head];
        while self.eat(Kind::Comma) {
            parts.push(self.assignment()?);
        }
        Ok(self.add(ExprKind::Sequence(parts), first))
    }

    pub(super) fn initializer(&mut self) -> Parsed<ExprId> {
        let first = self.at;
        if !self.eat(Kind::OpenBrace) {
            return self.assignment();
        }
        if self.eat(Kind::CloseBrace) {
            return Ok(self.add(ExprKind::List(Vec::new()), first));
        }
        let mut parts = vec![self.nested(Self::initializer)?];
        while self.eat(Kind::Comma) && !self.is(Kind::CloseBrace) {
            parts.push(self.nested(Self::initializer)?);
        }
        self.close(Kind::CloseBrace, first)?;
        Ok(self.add(ExprKind::List(parts), first))
    }

    /// An expression without a comma at its top.
    pub(super) fn assignment(&mut self) -> Parsed<ExprId> {
        let first = self.at;
        self.deepen()?;
        let mut left = self.binary(0)?;
        let op = BinaryOp::of_compound(self.kind());
        if self.eat(Kind::Question) {
            let accept = self.expression()?;
            self.expect(Kind::Colon)?;
            let reject = self.assignment()?;
            left = self.add(ExprKind::Conditional { condition: left, accept, reject }, first);
        } else if op.is_some() || self.is(Kind::Assign) {
            self.at += 1;
            let value = self.assignment()?;
            left = self.add(ExprKind::Assign { op, target: left, value }, first);
        }
        self.depth -= 1;
        Ok(left)
    }

    fn binary(&mut self, tighter_than: u8) -> Parsed<ExprId> {
        let first = self.at;
        let mut left = self.unary()?;
        while let Some((op, precedence)) = BinaryOp::of(self.kind()).filter(|(_, level)| *level > tighter_than) {
            self.at += 1;
            let right = self.nested(|parser| parser.binary(precedence))?;
            left = self.add(ExprKind::Binary(op, left, right), first);
        }
        Ok(left)
    }

    fn unary(&mut self) -> Parsed<ExprId> {
        let first = self.at;
        let wrap: fn(ExprId) -> ExprKind = match self.kind() {
            Kind::Plus => |operand| ExprKind::Unary(UnaryOp::Plus, operand),
            Kind::Minus => |operand| ExprKind::Unary(UnaryOp::Negate, operand),
            Kind::Bang => |operand| ExprKind::Unary(UnaryOp::Not, operand),
            Kind::Tilde => |operand| ExprKind::Unary(UnaryOp::Complement, operand),
            Kind::Increment => |target| ExprKind::Step { op: BinaryOp::Add, target, postfix: false },
            Kind::Decrement => |target| ExprKind::Step { op: BinaryOp::Sub, target, postfix: false },
            _ => return self.postfix(),
        };
        self.at += 1;
        let operand = self.nested(Self::unary)?;
        Ok(self.add(wrap(operand), first))
    }

    fn postfix(&mut self) -> Parsed<ExprId> {
        let (first, depth) = (self.at, self.depth);
        let mut base = self.primary()?;
        loop {
            let open = self.at;
            let kind = if self.eat(Kind::OpenBracket) {
                let index = self.expression()?;
                self.close(Kind::CloseBracket, open)?;
                ExprKind::Index(base, index)
            } else if self.eat(Kind::Dot) {
                self.field(base)?
            } else if self.eat(Kind::Increment) {
                ExprKind::Step { op: BinaryOp::Add, target: base, postfix: true }
            } else if self.eat(Kind::Decrement) {
                ExprKind::Step { op: BinaryOp::Sub, target: base, postfix: true }
            } else {
                self.depth = depth;
                return Ok(base);
            };
            self.deepen()?;
            base = self.add(kind, first);
        }
    }

    fn field(&mut self, base: ExprId) -> Parsed<ExprKind> {
        let name = self.name("a field or a swizzle")?;
        if !self.eat(Kind::OpenParen) {
            return Ok(ExprKind::Field(base, name));
        }
        if self.words.text(name.symbol) != "length" {
            return Err(self.error(name.extent(), "the only method in GLSL is `.length()`"));
        }
        self.expect(Kind::CloseParen)?;
        Ok(ExprKind::Length(base))
    }

    fn primary(&mut self) -> Parsed<ExprId> {
        let first = self.at;
        let kind = match (self.kind(), self.keyword()) {
            (Kind::Number, _) => {
                let text = self.words.text(self.take_word().symbol);
                ExprKind::Literal(Literal::parse(text).map_err(|message| self.error(Extent::at(first), message))?)
            }
            (Kind::OpenParen, _) => {
                self.at += 1;
                let inner = self.expression()?;
                self.close(Kind::CloseParen, first)?;
                ExprKind::Parens(inner)
            }
            (_, Some(keyword @ (Keyword::True | Keyword::False))) => {
                self.at += 1;
                ExprKind::Literal(Literal::Bool(keyword == Keyword::True))
            }
            (Kind::Word, None) if self.token(self.after_brackets(first + 1)).kind == Kind::OpenParen => self.call()?,
            (Kind::Word, None) => ExprKind::Name(self.take_word()),
            _ => return Err(self.expected("an expression")),
        };
        Ok(self.add(kind, first))
    }

    fn call(&mut self) -> Parsed<ExprKind> {
        let callee = self.take_word();
        let sizes = self.array_sizes()?;
        let open = self.at;
        let mut args = Vec::new();
        if !self.open_list()? {
            // The one text in GLSL is the format of a print, which is dropped whole.
            if !(self.words.text(callee.symbol) == "debugPrintfEXT" && self.eat(Kind::Text)) {
                args.push(self.assignment()?);
            }
            while self.eat(Kind::Comma) {
                args.push(self.assignment()?);
            }
            self.close(Kind::CloseParen, open)?;
        }
        Ok(ExprKind::Call { callee, sizes, args })
    }

    /// Takes `(`, or the whole of `()` or `(void)`. Says whether the list is over.
    pub(super) fn open_list(&mut self) -> Parsed<bool> {
        self.expect(Kind::OpenParen)?;
        if self.token(self.at + 1).kind == Kind::CloseParen && self.token(self.at).text(self.words) == "void" {
            self.at += 1;
        }
        Ok(self.eat(Kind::CloseParen))
    }
}

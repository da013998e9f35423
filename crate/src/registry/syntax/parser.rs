//! A cursor over tokens, and the expression grammar.

use std::ops::Range;

use super::expr::{Argument, BinaryOperator, Expr, ExprKind, Invocation, Name, Number, UnaryOperator};
use super::lexer::{Lexer, Token, TokenKind};
use crate::diagnostic::Diagnostic;
use crate::source::{SourceFile, Span};

/// How deep expressions and types may nest. Each operator of a chain counts as a level.
pub(crate) const MAX_NESTING: usize = 160;

type Result<T> = std::result::Result<T, Diagnostic>;

#[derive(Clone)]
pub(crate) struct Parser<'a> {
    lexer: Lexer<'a>,
    token: Token<'a>,
    taken: usize,
    /// The offset of the text's first byte among all sources, or `None` for built-in text.
    base: Option<u32>,
    depth: usize,
}

impl<'a> Parser<'a> {
    pub(crate) fn new(file: &'a SourceFile) -> Self {
        Self::within(file, 0..file.text.len())
    }

    /// Reads only a part of a file, such as one line.
    pub(crate) fn within(file: &'a SourceFile, bytes: Range<usize>) -> Self {
        Self::start(&file.text[..bytes.end], bytes.start, Some(file.span(0..0).start))
    }

    /// Reads text that is part of the compiler. Nothing in it has a span.
    pub(crate) fn built_in(text: &'a str) -> Self {
        Self::start(text, 0, None)
    }

    fn start(text: &'a str, at: usize, base: Option<u32>) -> Self {
        let mut lexer = Lexer::new(text, at);
        Parser { token: lexer.next(), lexer, taken: at, base, depth: 0 }
    }

    pub(crate) fn peek(&self) -> Token<'a> {
        self.token
    }

    /// The token after the next.
    pub(crate) fn peek_second(&self) -> Token<'a> {
        let mut ahead = self.lexer;
        ahead.next()
    }

    pub(crate) fn take(&mut self) -> Token<'a> {
        self.taken = self.token.bytes().end;
        std::mem::replace(&mut self.token, self.lexer.next())
    }

    /// The byte after the last token taken.
    pub(crate) fn position(&self) -> usize {
        self.taken
    }

    pub(crate) fn at_end(&self) -> bool {
        self.token.kind == TokenKind::End
    }

    /// Whether the next token is this symbol or word.
    pub(crate) fn at(&self, text: &str) -> bool {
        self.token.text == text
    }

    /// Takes the next token if it is this symbol or word.
    pub(crate) fn eat(&mut self, text: &str) -> bool {
        let found = self.at(text);
        if found {
            self.take();
        }
        found
    }

    pub(crate) fn expect(&mut self, text: &str) -> Result<()> {
        if self.eat(text) { Ok(()) } else { Err(self.expected(&format!("`{text}`"))) }
    }

    /// Takes a token of this kind, which an error calls `what`.
    pub(crate) fn expect_kind(&mut self, kind: TokenKind, what: &str) -> Result<Token<'a>> {
        if self.token.kind == kind { Ok(self.take()) } else { Err(self.expected(what)) }
    }

    /// The error for finding the next token where `what` should be.
    pub(crate) fn expected(&self, what: &str) -> Diagnostic {
        let message = match (self.token.kind, self.token.text) {
            (TokenKind::End, _) => format!("expected {what}, found the end of the text"),
            (TokenKind::Invalid, "\"" | "'") => "this string does not end on its line".to_owned(),
            (_, text) => format!("expected {what}, found `{text:.40}`"),
        };
        Diagnostic::error(self.span(), message).with_code(crate::Code::Syntax)
    }

    /// The span of the next token.
    pub(crate) fn span(&self) -> Span {
        self.span_of(self.token.bytes())
    }

    /// From the start of `first` to the end of the last token taken.
    pub(crate) fn since(&self, first: Span) -> Span {
        first.to(self.span_of(self.taken..self.taken))
    }

    fn span_of(&self, bytes: Range<usize>) -> Span {
        self.base.map_or(Span::NONE, |base| Span { start: base + bytes.start as u32, end: base + bytes.end as u32 })
    }

    pub(crate) fn name(&mut self) -> Result<Name> {
        let span = self.span();
        Ok(Name { text: self.expect_kind(TokenKind::Word, "a name")?.text.to_owned(), span })
    }

    pub(crate) fn number(&mut self) -> Result<Number> {
        let span = self.span();
        let text = self.expect_kind(TokenKind::Number, "a number")?.text;
        Number::parse(text).ok_or_else(|| Diagnostic::error(span, format!("`{text:.40}` is not a number")))
    }

    pub(crate) fn string(&mut self) -> Result<String> {
        let span = self.span();
        Self::unquote(self.expect_kind(TokenKind::String, "a string")?.text, span)
    }

    /// The text of a quoted string. Its escapes are those that Rust writes.
    pub(crate) fn unquote(quoted: &str, span: Span) -> Result<String> {
        let unknown = || Diagnostic::error(span, "this string has an unknown escape");
        let mut chars = quoted[1..quoted.len() - 1].chars();
        let mut text = String::with_capacity(quoted.len());
        while let Some(next) = chars.next() {
            text.push(match (next == '\\').then(|| chars.next()).flatten() {
                None => next,
                Some(same @ ('\\' | '"' | '\'')) => same,
                Some('n') => '\n',
                Some('r') => '\r',
                Some('t') => '\t',
                Some('0') => '\0',
                Some('u') if chars.next() == Some('{') => {
                    let hex: String = chars.by_ref().take_while(|&c| c != '}').collect();
                    u32::from_str_radix(&hex, 16).ok().and_then(char::from_u32).ok_or_else(unknown)?
                }
                Some(_) => return Err(unknown()),
            });
        }
        Ok(text)
    }

    /// Items with commas between them, up to and including `close`.
    pub(crate) fn list<T>(&mut self, close: &str, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = Vec::new();
        while self.continues_list(close, items.is_empty())? {
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// Takes the comma before an item and says that one follows, or takes `close`.
    pub(crate) fn continues_list(&mut self, close: &str, is_first: bool) -> Result<bool> {
        if !is_first && !self.at(close) && !self.eat(",") {
            return Err(self.expected(&format!("`,` or `{close}`")));
        }
        Ok(!self.eat(close))
    }

    /// Goes one level deeper, and returns the depth to give to [`Parser::leave`].
    pub(crate) fn enter(&mut self) -> Result<usize> {
        self.depth += 1;
        if self.depth > MAX_NESTING {
            let error = Diagnostic::limit(self.span(), format!("this nests more than {MAX_NESTING} levels deep"));
            return Err(error.with_note("each operator of a chain counts as a level; give a part of it a name"));
        }
        Ok(self.depth - 1)
    }

    pub(crate) fn leave(&mut self, depth: usize) {
        self.depth = depth;
    }

    pub(crate) fn expression(&mut self) -> Result<Expr> {
        let outer = self.enter()?;
        let mut expr = self.operators(0)?;
        if self.eat("if") {
            let condition = self.operators(0)?;
            self.expect("else")?;
            let otherwise = self.expression()?;
            expr = self.finish(expr.span, ExprKind::Choice(Box::new([expr, condition, otherwise])));
        }
        self.leave(outer);
        Ok(expr)
    }

    /// An expression without `if ... else`, for a grammar in which `if` may follow one.
    pub(crate) fn operator_expression(&mut self) -> Result<Expr> {
        self.operators(0)
    }

    fn finish(&self, first: Span, kind: ExprKind) -> Expr {
        Expr { kind, span: self.since(first) }
    }

    fn operators(&mut self, least_precedence: u8) -> Result<Expr> {
        let outer = self.depth;
        let mut left = self.unary()?;
        while let Some(operator) = BinaryOperator::from_symbol(self.token.text)
            && operator.precedence >= least_precedence
        {
            self.enter()?;
            self.take();
            let right = self.operators(operator.precedence + 1)?;
            left = self.finish(left.span, ExprKind::Binary(operator, Box::new([left, right])));
        }
        self.leave(outer);
        Ok(left)
    }

    fn unary(&mut self) -> Result<Expr> {
        if !matches!(self.token.text, "-" | "!" | "+") {
            return self.subscripted();
        }
        let (first, outer) = (self.span(), self.enter()?);
        let sign = self.take().text;
        let mut operand = self.operators(BinaryOperator::POWER_PRECEDENCE)?;
        self.leave(outer);
        let kind = match (sign, &mut operand.kind) {
            ("+", _) => operand.kind,
            ("-", ExprKind::Number(number)) => {
                number.negate();
                operand.kind
            }
            ("-", _) => ExprKind::Unary(UnaryOperator::Negate, Box::new(operand)),
            _ => ExprKind::Unary(UnaryOperator::Not, Box::new(operand)),
        };
        Ok(self.finish(first, kind))
    }

    fn subscripted(&mut self) -> Result<Expr> {
        let (first, outer) = (self.span(), self.depth);
        let kind = self.primary()?;
        let mut base = self.finish(first, kind);
        while !self.token.starts_line && self.eat("[") {
            self.enter()?;
            let kind = self.subscript(base)?;
            base = self.finish(first, kind);
        }
        self.leave(outer);
        Ok(base)
    }

    fn subscript(&mut self, base: Expr) -> Result<ExprKind> {
        let kind = match (!self.at(":")).then(|| self.expression()).transpose()? {
            Some(index) if !self.at(":") => ExprKind::Index(Box::new([base, index])),
            start => {
                self.take();
                let end = (!self.at("]")).then(|| self.expression()).transpose()?;
                ExprKind::Slice { base: Box::new(base), start: start.map(Box::new), end: end.map(Box::new) }
            }
        };
        self.expect("]")?;
        Ok(kind)
    }

    fn primary(&mut self) -> Result<ExprKind> {
        match (self.token.kind, self.token.text) {
            (TokenKind::Number, _) => self.number().map(ExprKind::Number),
            (TokenKind::String, _) => self.string().map(ExprKind::String),
            (_, "true" | "false") => Ok(ExprKind::Bool(self.take().text == "true")),
            (TokenKind::Word, _) if self.at_invocation() => Ok(ExprKind::Invocation(Box::new(self.invocation()?))),
            (TokenKind::Word, _) => Ok(ExprKind::Name(self.take().text.to_owned())),
            (_, "[") => {
                self.take();
                if self.eat("for") {
                    self.comprehension()
                } else {
                    self.list("]", Self::expression).map(ExprKind::Array)
                }
            }
            (_, "(") => {
                self.take();
                let items = self.list(")", Self::expression)?;
                Ok(<[Expr; 1]>::try_from(items).map_or_else(ExprKind::Tuple, |[only]| only.kind))
            }
            _ => Err(self.expected("an expression")),
        }
    }

    /// Whether the word here is followed by `(` or `<type>(`, which tells an invocation from a comparison.
    fn at_invocation(&self) -> bool {
        let mut ahead = self.lexer;
        let mut next = || ahead.next().text;
        match next() {
            "<" => !next().is_empty() && next() == ">" && next() == "(",
            text => text == "(",
        }
    }

    pub(crate) fn invocation(&mut self) -> Result<Invocation> {
        let name = self.name()?;
        let mut generic = None;
        if self.eat("<") {
            generic = Some(Name { span: self.span(), text: self.take().text.to_owned() });
            self.expect(">")?;
        }
        self.expect("(")?;
        Ok(Invocation { name, generic, arguments: self.list(")", Self::argument)? })
    }

    /// The `key` of `key = value`, if one comes next.
    pub(crate) fn key(&mut self) -> Result<Option<Name>> {
        if self.token.kind != TokenKind::Word || self.peek_second().text != "=" {
            return Ok(None);
        }
        let key = self.name()?;
        self.take();
        Ok(Some(key))
    }

    fn argument(&mut self) -> Result<Argument> {
        Ok(Argument { key: self.key()?, value: self.expression()? })
    }

    fn comprehension(&mut self) -> Result<ExprKind> {
        let outer = self.enter()?;
        let mut loops = Vec::new();
        while loops.is_empty() || self.eat(",") {
            let target = self.subscripted()?;
            self.expect("in")?;
            loops.push((target, self.operators(0)?));
        }
        let filter = self.eat("if").then(|| self.operators(0)).transpose()?.map(Box::new);
        self.expect("yield")?;
        let item = Box::new(self.expression()?);
        self.expect("]")?;
        self.leave(outer);
        Ok(ExprKind::Comprehension { loops, filter, item })
    }
}

//! The parser. It resolves no types: two words in a row start a declaration.

mod declaration;
mod expression;
mod statement;

use std::borrow::Cow;

use super::limits::{MAX_ERRORS, MAX_NESTING};
use super::syntax::ast::{Ast, Name};
use super::syntax::stream::{Extent, Stream};
use super::syntax::token::{Kind, Token};
use super::syntax::words::{Keyword, Symbol, Words};
use crate::diagnostic::{Code, Diagnostic};
use crate::source::Span;

pub(crate) fn parse(stream: &Stream, words: &Words, diagnostics: &mut Vec<Diagnostic>) -> Ast {
    let ast = Ast { exprs: Vec::with_capacity(stream.tokens.len() / 2), ..Ast::default() };
    let mut parser = Parser { stream, words, diagnostics, ast, at: 0, depth: 0, errors: 0, struct_names: Vec::new() };
    while !parser.is(Kind::End) {
        let start = parser.at;
        match parser.item() {
            Ok(item) => parser.ast.items.push(item),
            Err(Reported) => {
                parser.ast.damaged = true;
                parser.depth = 0;
                parser.skip_statement(start);
                parser.eat(Kind::CloseBrace);
            }
        }
    }
    parser.ast
}

/// A syntax error, which is already among the diagnostics.
struct Reported;

type Parsed<T> = Result<T, Reported>;

struct Parser<'a> {
    stream: &'a Stream,
    words: &'a Words,
    diagnostics: &'a mut Vec<Diagnostic>,
    ast: Ast,
    at: u32,
    depth: usize,
    errors: usize,
    struct_names: Vec<Symbol>,
}

impl<'a> Parser<'a> {
    fn token(&self, at: u32) -> &'a Token {
        &self.stream.tokens[(at as usize).min(self.stream.tokens.len() - 1)]
    }

    fn kind(&self) -> Kind {
        self.token(self.at).kind
    }

    fn is(&self, kind: Kind) -> bool {
        self.kind() == kind
    }

    /// The keyword at a position. A word that only some versions reserve counts where it stands as a qualifier.
    fn keyword_at(&self, at: u32) -> Option<Keyword> {
        let keyword = self.words.keyword(self.token(at).symbol)?;
        let follower = if keyword == Keyword::Layout { Kind::OpenParen } else { Kind::Word };
        (!keyword.is_contextual() || self.token(at + 1).kind == follower).then_some(keyword)
    }

    fn keyword(&self) -> Option<Keyword> {
        self.keyword_at(self.at)
    }

    fn is_name_at(&self, at: u32) -> bool {
        self.token(at).kind == Kind::Word && self.keyword_at(at).is_none()
    }

    fn eat(&mut self, kind: Kind) -> bool {
        let found = self.is(kind);
        self.at += u32::from(found);
        found
    }

    fn eat_keyword(&mut self, keyword: Keyword) -> bool {
        let found = self.keyword() == Some(keyword);
        self.at += u32::from(found);
        found
    }

    /// Takes the current token as a name, whatever it is.
    fn take_word(&mut self) -> Name {
        self.at += 1;
        Name { symbol: self.token(self.at - 1).symbol, token: self.at - 1 }
    }

    fn name(&mut self, what: &str) -> Parsed<Name> {
        if self.is_name_at(self.at) { Ok(self.take_word()) } else { Err(self.expected(what)) }
    }

    fn expect(&mut self, kind: Kind) -> Parsed<()> {
        if self.eat(kind) { Ok(()) } else { Err(self.expected(&format!("`{}`", kind.spelling()))) }
    }

    /// Expects the bracket that closes the one at `open`.
    fn close(&mut self, kind: Kind, open: u32) -> Parsed<()> {
        if self.eat(kind) {
            return Ok(());
        }
        let error = self.unexpected(&format!("`{}`", kind.spelling()));
        Err(self.report(error.with_label(self.stream.span(Extent::at(open)), "to close this")))
    }

    /// A semicolon that is missing at the end of a line is reported there, and parsing goes on as if it were not.
    fn semicolon(&mut self) -> Parsed<()> {
        if self.eat(Kind::Semicolon) {
            return Ok(());
        }
        let next = self.token(self.at);
        let from_macro = self.stream.expansion(next.expansion).is_some();
        if !(matches!(next.kind, Kind::CloseBrace | Kind::End)
            || next.kind == Kind::Word && next.starts_line && !from_macro)
        {
            return Err(self.expected("`;`"));
        }
        let last = self.stream.span(Extent::at(self.at - 1));
        let error = Diagnostic::error(last, format!("expected `;` after this, found {}", self.found()));
        self.report(error.with_label(Span { start: last.end, end: last.end }, "add `;` here"));
        Ok(())
    }

    /// From `first` to the last token taken.
    fn since(&self, first: u32) -> Extent {
        Extent { first, last: self.at.saturating_sub(1).max(first) }
    }

    /// The position after any `[...]` groups that start at `at`.
    fn after_brackets(&self, mut at: u32) -> u32 {
        let mut depth = 0;
        loop {
            match self.token(at).kind {
                Kind::OpenBracket => depth += 1,
                Kind::End | Kind::Semicolon => return at,
                _ if depth == 0 => return at,
                Kind::CloseBracket => depth -= 1,
                _ => {}
            }
            at += 1;
        }
    }

    fn deepen(&mut self) -> Parsed<()> {
        self.depth += 1;
        if self.depth <= MAX_NESTING {
            return Ok(());
        }
        let error = self.stream.error(Extent::at(self.at), format!("the code is nested more than {MAX_NESTING} deep"));
        self.report(error.with_code(Code::Limit));
        Err(self.give_up())
    }

    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.deepen()?;
        let result = parse(self)?;
        self.depth -= 1;
        Ok(result)
    }

    /// Moves past the statement or item that starts at `start` and holds an error, but not past an enclosing `}`.
    fn skip_statement(&mut self, start: u32) {
        let failed_at = std::mem::replace(&mut self.at, start);
        let (mut braces, mut in_for_header) = (0, 0);
        while !self.is(Kind::End) {
            let token = self.token(self.at);
            match token.kind {
                Kind::CloseBrace if braces == 0 => break,
                Kind::CloseBrace => braces -= 1,
                Kind::OpenBrace => (braces, in_for_header) = (braces + 1, 0),
                Kind::Word if self.keyword() == Some(Keyword::For) => in_for_header = 3,
                Kind::Word => drop(self.ast.skipped.insert(token.symbol)),
                Kind::Semicolon if in_for_header > 0 => in_for_header -= 1,
                _ => {}
            }
            self.at += 1;
            let ends = matches!(token.kind, Kind::Semicolon | Kind::CloseBrace) && braces == 0 && in_for_header == 0;
            if ends && self.at > failed_at && self.keyword() != Some(Keyword::Else) {
                break;
            }
        }
    }

    fn found(&self) -> String {
        let token = self.token(self.at);
        let text = token.text(self.words);
        match token.kind {
            Kind::End => "the end of the file".to_owned(),
            Kind::Stray if text == "\u{a0}" => {
                "a non-breaking space (U+00A0), which web pages put in place of a space".to_owned()
            }
            Kind::Stray if text == "\\" => {
                "a `\\`, which joins two lines only if not even a space follows it".to_owned()
            }
            Kind::Stray if !text.is_ascii() || text.contains(char::is_control) => {
                format!(
                    "the character U+{:04X}, which GLSL allows only in comments",
                    text.chars().next().map_or(0, u32::from)
                )
            }
            Kind::Word if self.keyword().is_some() => format!("the keyword `{text}`"),
            _ => format!("`{text}`"),
        }
    }

    fn unexpected(&self, what: &str) -> Diagnostic {
        self.stream.error(Extent::at(self.at), format!("expected {what}, found {}", self.found()))
    }

    fn expected(&mut self, what: &str) -> Reported {
        self.report(self.unexpected(what))
    }

    fn error(&mut self, extent: Extent, message: impl Into<Cow<'static, str>>) -> Reported {
        self.report(self.stream.error(extent, message))
    }

    fn report(&mut self, error: Diagnostic) -> Reported {
        if self.errors < MAX_ERRORS {
            self.diagnostics.push(error.or_code(Code::Syntax));
            self.errors += 1;
        }
        // Every open bracket would complain about the same end of the file.
        if self.errors == MAX_ERRORS || self.is(Kind::End) { self.give_up() } else { Reported }
    }

    fn give_up(&mut self) -> Reported {
        self.errors = MAX_ERRORS;
        self.ast.damaged = true;
        self.at = self.stream.tokens.len() as u32 - 1;
        Reported
    }
}

//! Tokens to a syntax tree. It takes WESL's imports and conditions too.

mod declaration;
mod expression;
mod statement;

use std::borrow::Cow;
use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::ast::{Attribute, ExprIds, File, Filter, LocalId, Name};
use super::lexer::{Kind, Token, lex};
use super::limits::MAX_ERRORS;
use crate::diagnostic::{Code, Diagnostic};
use crate::ir::{Module, Symbol};
use crate::source::{SourceFile, Span};

type Parsed<T> = Result<T, Box<Diagnostic>>;

/// `features` decide what `@if` keeps. After an error, parsing goes on at the next declaration.
pub(super) fn parse(
    source: &SourceFile,
    module: &mut Module,
    features: &BTreeMap<String, String>,
    diagnostics: &mut Vec<Diagnostic>,
) -> File {
    let (tokens, comments) = lex(source, diagnostics);
    let (exprs, references, declarations, imports, enables, requires, filters, numbers) = Default::default();
    let source = source.clone();
    let file = File { source, exprs, references, declarations, imports, enables, requires, filters, comments, numbers };
    let mut parser =
        Parser { tokens, at: 0, module, features, file, function: Default::default(), depth: 0, brackets: 0 };
    let mut chain = None;
    while parser.token().kind != Kind::End && diagnostics.len() < MAX_ERRORS {
        let start = parser.at;
        if let Err(error) = parser.global(&mut chain) {
            diagnostics.push(error.or_code(Code::Syntax));
            parser.skip_declaration(start);
        }
    }
    parser.file
}

struct Parser<'a> {
    tokens: Vec<Token<'a>>,
    at: usize,
    module: &'a mut Module,
    features: &'a BTreeMap<String, String>,
    file: File,
    function: Locals,
    /// The blocks that are open, and the brackets and unary operators.
    depth: usize,
    brackets: usize,
}

/// The names within the current function.
#[derive(Default)]
struct Locals {
    visible: FxHashMap<Symbol, LocalId>,
    /// What each declaration in an open scope has hidden.
    hidden: Vec<(Symbol, Option<LocalId>)>,
    /// The first local of the innermost scope.
    scope_start: usize,
    names: Vec<Name>,
    /// For each open loop, the innermost last.
    loops: Vec<statement::OpenLoop>,
    carried: Vec<LocalId>,
    filters: Vec<Filter>,
}

/// What stands before a declaration, a member, a parameter or a statement.
struct Attributes {
    list: Vec<Attribute>,
    filters: Vec<(Filter, Span)>,
    /// Whether its `@if`, `@elif` or `@else` holds, if it has one.
    is_kept: bool,
}

/// After an `@if` or an `@elif`: whether a branch of that chain has been taken.
type Chain = Option<bool>;

impl<'a> Parser<'a> {
    fn token(&self) -> Token<'a> {
        self.tokens[self.at]
    }

    fn peek(&self, ahead: usize) -> &'a str {
        self.tokens.get(self.at + ahead).map_or("", |token| token.text)
    }

    fn is(&self, text: &str) -> bool {
        let token = &self.tokens[self.at];
        token.text == text && !matches!(token.kind, Kind::TemplateStart | Kind::TemplateEnd)
    }

    fn eat(&mut self, text: &str) -> bool {
        let found = self.is(text);
        self.at += usize::from(found);
        found
    }

    fn expect(&mut self, text: &str) -> Parsed<()> {
        if self.eat(text) { Ok(()) } else { Err(self.expected(&format!("`{text}`"))) }
    }

    /// From a token to the last that was taken.
    fn since(&self, first: usize) -> Span {
        self.tokens[first].span.to(self.tokens[self.at.max(first + 1) - 1].span)
    }

    fn expected(&self, what: &str) -> Box<Diagnostic> {
        let token = self.token();
        let found = match token.text {
            "" => "the end of the file".to_owned(),
            "\u{a0}" => "a non-breaking space (U+00A0), which web pages put in place of a space".to_owned(),
            text => format!("`{text}`"),
        };
        let error = Diagnostic::error(token.span, format!("expected {what}, found {found}"));
        Box::new(match token.text {
            "?" => error.with_note("WGSL has `select(if_false, if_true, condition)` in place of `?:`"),
            _ if token.breaks > 0 && self.at > 0 => error.with_label(self.tokens[self.at - 1].span, "after this"),
            _ => error,
        })
    }

    fn word(&mut self, what: &str) -> Parsed<Name> {
        let token = self.token();
        if token.kind != Kind::Word || token.text == "_" {
            return Err(self.expected(what));
        }
        self.at += 1;
        Ok(Name { symbol: self.module.symbol(token.text), span: token.span })
    }

    /// A word that something is declared as.
    fn name(&mut self, what: &str) -> Parsed<Name> {
        let text = self.token().text;
        let name = self.word(what)?;
        match () {
            _ if text.starts_with("__") => Err(error(name.span, "a name cannot start with two underscores")),
            _ if naga::keywords::wgsl::RESERVED_SET.contains(text) => {
                Err(error(name.span, format!("`{text}` cannot be a name: it is a reserved word")))
            }
            _ => Ok(name),
        }
    }

    /// Items with commas between them, and perhaps after the last, up to a closing sign.
    fn list(&mut self, close: &str, mut item: impl FnMut(&mut Self) -> Parsed<()>) -> Parsed<()> {
        while !self.eat(close) {
            item(self)?;
            if !self.eat(",") && !self.is(close) {
                return Err(self.expected(&format!("`,` or `{close}`")));
            }
        }
        Ok(())
    }

    /// Goes on to a line that starts a declaration outside all braces.
    fn skip_declaration(&mut self, start: usize) {
        (self.function, self.depth, self.brackets) = (Locals::default(), 0, 0);
        let failed_at = std::mem::replace(&mut self.at, start);
        let mut braces = 0usize;
        loop {
            let token = self.token();
            let starts = matches!(token.text, "fn" | "struct")
                || (braces == 0 && matches!(token.text, "@" | "var" | "const" | "override" | "alias"));
            if token.kind == Kind::End || (starts && token.breaks > 0 && self.at >= failed_at && self.at > start) {
                return;
            }
            braces = (braces + usize::from(token.text == "{")).saturating_sub(usize::from(token.text == "}"));
            self.at += 1;
        }
    }

    fn attributes(&mut self, chain: &mut Chain) -> Parsed<Attributes> {
        let mut found = Attributes { list: Vec::new(), filters: Vec::new(), is_kept: true };
        let earlier = chain.take();
        while self.eat("@") {
            let (first, text) = (self.at - 1, self.token().text);
            let name = self.word("the name of an attribute")?;
            match text {
                "if" | "elif" | "else" => {
                    let is_taken = if text == "if" { Some(false) } else { earlier };
                    let is_taken = is_taken
                        .ok_or_else(|| error(self.since(first), format!("`@{text}` has no `@if` before it")))?;
                    found.is_kept &= (text == "else" || self.feature()?) && !is_taken;
                    *chain = (text != "else").then_some(is_taken || found.is_kept);
                }
                "diagnostic" => found.filters.push((self.filter()?, self.since(first))),
                _ => {
                    let (mut args, mut words) = (ExprIds::new(), Vec::new());
                    if self.eat("(") {
                        self.list(")", |parser| {
                            match text {
                                "builtin" | "interpolate" => words.push(parser.word("a name")?),
                                _ => args.push(parser.expression()?),
                            }
                            Ok(())
                        })?;
                        if args.is_empty() && words.is_empty() {
                            return Err(error(self.since(first), format!("`@{text}` cannot have empty parentheses")));
                        }
                    }
                    found.list.push(Attribute { name, args, words, span: self.since(first) });
                }
            }
        }
        Ok(found)
    }

    /// `(severity, rule)`
    fn filter(&mut self) -> Parsed<Filter> {
        self.expect("(")?;
        if !matches!(self.token().text, "error" | "warning" | "info" | "off") {
            return Err(self.expected("`error`, `warning`, `info` or `off`"));
        }
        let severity = self.word("a severity")?.symbol;
        self.expect(",")?;
        let mut rule = self.word("the name of a rule")?.symbol;
        if self.eat(".") {
            let second = self.word("the name of a rule")?.symbol;
            rule = self.module.symbol(&format!("{}.{}", &self.module[rule], &self.module[second]));
        }
        self.eat(",");
        self.expect(")").map(|()| Filter { severity, rule, scope: Span::NONE })
    }

    /// An operand of WESL's conditions. A feature is on if it is defined as anything but `0` or `false`.
    fn feature(&mut self) -> Parsed<bool> {
        self.bracketed(|parser| {
            if parser.eat("!") {
                return parser.feature().map(|holds| !holds);
            }
            if !parser.eat("(") {
                let text = parser.token().text;
                parser.word("the name of a feature")?;
                return Ok(text == "true"
                    || parser.features.get(text).is_some_and(|value| !matches!(value.trim(), "0" | "false")));
            }
            let (mut any, mut all) = (false, parser.feature()?);
            while let operator @ ("&&" | "||") = parser.token().text {
                parser.at += 1;
                let next = parser.feature()?;
                (any, all) = if operator == "&&" { (any, all && next) } else { (any || all, next) };
            }
            parser.eat(",");
            parser.expect(")").map(|()| any || all)
        })
    }

    /// Parses what attributes apply to. If they turn it off, the names that it uses or declares are forgotten.
    fn conditional<T>(&mut self, is_kept: bool, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<Option<T>> {
        if is_kept {
            return parse(self).map(Some);
        }
        let (references, kept) = (self.file.references.len(), std::mem::take(&mut self.function));
        parse(self)?;
        self.file.references.truncate(references);
        self.function = kept;
        Ok(None)
    }
}

fn error(span: Span, message: impl Into<Cow<'static, str>>) -> Box<Diagnostic> {
    Box::new(Diagnostic::error(span, message))
}

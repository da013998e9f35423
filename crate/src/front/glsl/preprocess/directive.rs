//! The lines that start with `#`.

use super::{Conditional, Meaning, Preprocessor, Stop};
use crate::diagnostic::{Code, Diagnostic};
use crate::front::glsl::dialect::Version;
use crate::front::glsl::limits::MAX_PARAMETERS;
use crate::front::glsl::syntax::stream::Macro;
use crate::front::glsl::syntax::token::{Kind, Token};
use crate::front::glsl::syntax::words::Symbol;
use crate::front::glsl::unsupported;
use crate::source::{SourceFile, Span};

const DIRECTIVES: [&str; 14] = [
    "define",
    "undef",
    "if",
    "ifdef",
    "ifndef",
    "elif",
    "else",
    "endif",
    "error",
    "pragma",
    "extension",
    "version",
    "line",
    "include",
];

impl Preprocessor<'_, '_> {
    /// `before` is what precedes `line` in the file.
    pub(super) fn directive(
        &mut self,
        file: &SourceFile,
        before: &[Token],
        line: &[Token],
        open: &mut Vec<Conditional>,
    ) -> Result<(), Stop> {
        let code: Vec<Token> = line.iter().filter(|token| token.kind != Kind::Comment).copied().collect();
        let [hash, name, operands @ ..] = &code[..] else { return Ok(()) };
        let span = hash.span.to(operands.last().unwrap_or(name).span);
        let spelling = name.text(self.words);
        let active = open.last().is_none_or(|conditional| conditional.active);
        match DIRECTIVES.into_iter().find(|known| *known == spelling) {
            // Sections are cut out before any other directive counts.
            Some("pragma") if active || self.section.is_some() => self.pragma(file, operands)?,
            Some("include") if self.is_in_other_section && active => self.include_directive(file, operands, span)?,
            _ if self.is_in_other_section => {}
            Some(kind @ ("if" | "ifdef" | "ifndef")) => {
                let holds = active && self.test(kind, operands, span)?;
                open.push(Conditional { span, active: holds, settled: holds || !active, has_else: false });
            }
            Some(kind @ ("elif" | "else" | "endif")) => self.next_branch(kind, operands, span, open)?,
            _ if !active => {}
            Some("define") => {
                let comments = self.comments_of_definition(before, line);
                self.define(operands, span, comments);
            }
            Some("undef") => {
                if let Some(name) = self.macro_name(operands, span) {
                    self.set_meaning(name.symbol, Meaning::Plain);
                }
            }
            Some("error") => {
                let message = self.reader.sources.text(span).to_owned();
                return Err(self.stop(Diagnostic::error(span, message)));
            }
            Some("extension") => self.extension(operands, span)?,
            Some("version") => self.check_version(before, operands, span)?,
            Some("line") => self.renumber(operands, span)?,
            Some("include") => self.include_directive(file, operands, span)?,
            _ => {
                let error = Diagnostic::error(hash.span.to(name.span), format!("there is no directive `#{spelling}`"));
                self.reader.diagnostics.push(error.with_suggestion(spelling, DIRECTIVES));
            }
        }
        Ok(())
    }

    fn pragma(&mut self, file: &SourceFile, operands: &[Token]) -> Result<(), Stop> {
        let [first, rest @ ..] = operands else { return Ok(()) };
        self.stream.pragmas.push(first.span.to(rest.last().unwrap_or(first).span));
        match (first.text(self.words), rest, self.section) {
            ("once", ..) => _ = self.included_once.insert(file.name.clone()),
            ("stage", [stage], Some(own)) => self.is_in_other_section = stage.text(self.words) != own.name(),
            ("include_optional", [path], Some(_)) if path.kind == Kind::Text => {
                let exists = (self.reader.load)(&file.name, path.text(self.words).trim_matches('"')).is_ok();
                if exists {
                    self.include_directive(file, rest, path.span)?;
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn test(&mut self, kind: &str, operands: &[Token], span: Span) -> Result<bool, Stop> {
        if kind == "if" {
            return Ok(self.evaluate(operands, span)? != 0);
        }
        Ok(self.macro_name(operands, span).is_some_and(|name| self.is_defined(name.symbol) == (kind == "ifdef")))
    }

    fn next_branch(
        &mut self,
        kind: &str,
        operands: &[Token],
        span: Span,
        open: &mut Vec<Conditional>,
    ) -> Result<(), Stop> {
        match open.last_mut() {
            None => self.error(span, format!("`#{kind}` has no `#if` before it")),
            Some(_) if kind == "endif" => drop(open.pop()),
            Some(conditional) if conditional.has_else => self.error(span, format!("`#{kind}` cannot follow `#else`")),
            Some(conditional) => {
                conditional.has_else = kind == "else";
                conditional.active = !conditional.settled && (kind == "else" || self.evaluate(operands, span)? != 0);
                conditional.settled |= conditional.active;
            }
        }
        Ok(())
    }

    fn macro_name(&mut self, operands: &[Token], span: Span) -> Option<Token> {
        let name = operands.first().filter(|name| name.kind == Kind::Word).copied();
        if name.is_none() {
            self.error(operands.first().map_or(span, |token| token.span), "expected the name of a macro");
        }
        name
    }

    /// Keeps the comments on a definition's line, and returns them with those that stand directly above it.
    fn comments_of_definition(&mut self, before: &[Token], line: &[Token]) -> std::ops::Range<usize> {
        let (mut above, mut touching) = (0, !line[0].after_gap);
        for token in before.iter().rev().take_while(|token| token.kind == Kind::Comment && token.starts_line) {
            if !touching {
                break;
            }
            above += 1;
            touching = !token.after_gap;
        }
        // A file's opening comment is about the file.
        let first = self.stream.comments.len() - if above == before.len() { 0 } else { above };
        for comment in line.iter().filter(|token| token.kind == Kind::Comment) {
            self.keep_comment(Token { starts_line: true, ..*comment }, self.stream.tokens.len());
        }
        first..self.stream.comments.len()
    }

    fn define(&mut self, operands: &[Token], span: Span, comments: std::ops::Range<usize>) {
        let Some(name) = self.macro_name(operands, span) else { return };
        let (parameters, body) = match &operands[1..] {
            [open, rest @ ..] if open.kind == Kind::OpenParen && open.span.start == name.span.end => {
                let Some((parameters, body)) = self.parameters(rest, span) else { return };
                (Some(parameters), body)
            }
            body => (None, body),
        };
        if let Some(paste) = [body.first(), body.last()].into_iter().flatten().find(|end| end.kind == Kind::Paste) {
            return self.error(paste.span, "`##` needs a token on each side");
        }
        let text = name.text(self.words);
        if matches!(text, "defined" | "__LINE__" | "__FILE__" | "__VERSION__" | "GL_ES") {
            return self.error(name.span, format!("`{text}` is built in and cannot be defined"));
        }
        if let Meaning::Macro(id) = self.meaning(name.symbol) {
            let old = &self.stream.macros[id];
            let spelling = |token: &Token| (token.kind, token.symbol);
            if old.parameters == parameters && old.body.iter().map(spelling).eq(body.iter().map(spelling)) {
                return;
            }
            if !old.span.is_none() {
                let error = Diagnostic::error(name.span, format!("the macro `{text}` is already defined differently"));
                let error = error.with_label(old.span, "first defined here");
                self.reader
                    .diagnostics
                    .push(error.with_note(format!("put `#undef {text}` before it, or `#ifndef {text}` around it")));
            }
        }
        self.add_macro(Macro { name: name.symbol, span: name.span, parameters, body: body.to_vec(), comments });
    }

    /// Splits what follows a macro's `(` into parameters and body.
    fn parameters<'t>(&mut self, mut rest: &'t [Token], span: Span) -> Option<(Vec<Symbol>, &'t [Token])> {
        let mut names = Vec::new();
        if rest.first().is_some_and(|token| token.kind == Kind::CloseParen) {
            return Some((names, &rest[1..]));
        }
        while let [name, separator, after @ ..] = rest
            && name.kind == Kind::Word
            && matches!(separator.kind, Kind::Comma | Kind::CloseParen)
        {
            if names.contains(&name.symbol) {
                self.error(name.span, format!("the macro already has a parameter `{}`", name.text(self.words)));
            }
            if names.len() == MAX_PARAMETERS {
                self.error(name.span, format!("a macro can have at most {MAX_PARAMETERS} parameters"));
                return None;
            }
            names.push(name.symbol);
            if separator.kind == Kind::CloseParen {
                return Some((names, after));
            }
            rest = after;
        }
        self.error(rest.first().map_or(span, |token| token.span), "expected a parameter's name, then `,` or `)`");
        None
    }

    fn extension(&mut self, operands: &[Token], span: Span) -> Result<(), Stop> {
        let texts: Vec<&str> = operands.iter().map(|token| token.text(self.words)).collect();
        let [name, ":", behaviour @ ("require" | "enable" | "warn" | "disable")] = texts[..] else {
            self.error(span, "expected `#extension NAME : require`, or `enable`, `warn` or `disable`");
            return Ok(());
        };
        if behaviour == "disable" || name == "all" || unsupported::is_known_extension(name) {
            return Ok(());
        }
        if let Some(feature) = unsupported::feature_of_extension(name) {
            return Err(self.stop(Diagnostic::error(span, unsupported::message(feature)).with_code(Code::Unsupported)));
        }
        let message = format!("the extension `{name}` is not supported");
        let report = if behaviour == "require" { Diagnostic::error } else { Diagnostic::warning };
        self.reader.diagnostics.push(report(operands[0].span, message));
        Ok(())
    }

    /// The version has been read already, since it decides the predefined macros.
    fn check_version(&mut self, before: &[Token], operands: &[Token], span: Span) -> Result<(), Stop> {
        if before.iter().any(|token| token.kind != Kind::Comment) {
            return Err(self.stop(Diagnostic::error(span, "`#version` must come before everything but comments")));
        }
        Version::parse(operands, self.words).map(drop).map_err(|message| self.stop(Diagnostic::error(span, message)))
    }

    /// `#line` moves `__LINE__` only: messages keep pointing at the text that the user has.
    fn renumber(&mut self, operands: &[Token], span: Span) -> Result<(), Stop> {
        let line = self.evaluate(&operands[..operands.len().min(1)], span)?;
        let names_next_line = self.version.es || self.version.number >= 330;
        self.line_shift = i64::from(line) - self.line_of(span) - i64::from(names_next_line);
        Ok(())
    }

    fn include_directive(&mut self, file: &SourceFile, operands: &[Token], span: Span) -> Result<(), Stop> {
        let quoted = match operands {
            [path] if path.kind == Kind::Text => path.span,
            [open, .., close] if open.kind == Kind::Less && close.kind == Kind::Greater => open.span.to(close.span),
            _ => return Err(self.stop(Diagnostic::error(span, "expected `#include \"path\"` or `#include <path>`"))),
        };
        let path = &file.text[file.bytes(Span { start: quoted.start + 1, end: quoted.end - 1 })];
        self.include(file, path, quoted)
    }
}

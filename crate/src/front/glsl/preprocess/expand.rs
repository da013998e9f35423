//! Macro expansion.

use super::{Meaning, Preprocessor, Stop};
use crate::diagnostic::Diagnostic;
use crate::front::glsl::limits::{MAX_EXPANDED_TOKENS, MAX_MACRO_DEPTH, MAX_PASTED_LENGTH};
use crate::front::glsl::syntax::lexer::scan;
use crate::front::glsl::syntax::stream::{Expansion, MacroId};
use crate::front::glsl::syntax::token::{ExpansionId, Kind, Token};
use crate::source::Span;

/// Tokens still to be read: replacements first, then the text.
struct Input<'t> {
    /// In reverse. An `End` token, which carries the macro's name, closes each replacement.
    pending: Vec<Token>,
    text: std::slice::Iter<'t, Token>,
}

impl Input<'_> {
    fn next_is_parenthesis(&self) -> bool {
        let mut ahead = self.pending.iter().rev().chain(self.text.clone());
        ahead.find(|token| !matches!(token.kind, Kind::End | Kind::Comment)).is_some_and(|t| t.kind == Kind::OpenParen)
    }
}

impl Preprocessor<'_, '_> {
    /// Expands the text between two directives into the stream.
    pub(super) fn code(&mut self, text: &[Token]) -> Result<(), Stop> {
        let mut output = std::mem::take(&mut self.stream.tokens);
        self.expand(text, &mut output, false)?;
        self.stream.tokens = output;
        Ok(())
    }

    /// In a condition, the operand of `defined` is not expanded.
    pub(super) fn expand(&mut self, text: &[Token], output: &mut Vec<Token>, in_condition: bool) -> Result<(), Stop> {
        let mut input = Input { pending: Vec::new(), text: text.iter() };
        while let Some(token) = self.next(&mut input, output.len()) {
            let meaning =
                if token.kind == Kind::Word && !token.inert { self.meaning(token.symbol) } else { Meaning::Plain };
            match meaning {
                Meaning::Plain | Meaning::Expanding(_) => output.push(token),
                _ if in_condition && self.awaits_defined_operand(output) => output.push(token),
                Meaning::Line => {
                    let line = (self.line_of(self.stream.site(&token)) + self.line_shift).max(0);
                    output.push(Token { kind: Kind::Number, symbol: self.words.intern(&line.to_string()), ..token });
                }
                Meaning::Macro(id) if self.stream.macros[id].parameters.is_some() && !input.next_is_parenthesis() => {
                    output.push(token)
                }
                Meaning::Macro(id) => self.replace(id, token, &mut input, output.len())?,
            }
        }
        Ok(())
    }

    pub(super) fn line_of(&self, span: Span) -> i64 {
        self.reader.sources.file_of(span).map_or(0, |file| file.line_of(file.bytes(span).start) as i64 + 1)
    }

    fn awaits_defined_operand(&self, output: &[Token]) -> bool {
        let mut before = output.iter().rev().take(2).skip_while(|token| token.kind == Kind::OpenParen);
        before.next().is_some_and(|token| token.text(self.words) == "defined")
    }

    fn next(&mut self, input: &mut Input, position: usize) -> Option<Token> {
        loop {
            let token = input.pending.pop().or_else(|| input.text.next().copied())?;
            match (token.kind, self.meaning(token.symbol)) {
                (Kind::Comment, _) => self.keep_comment(token, position),
                (Kind::End, Meaning::Expanding(id)) => self.set_meaning(token.symbol, Meaning::Macro(id)),
                (Kind::Word, Meaning::Expanding(_)) => return Some(Token { inert: true, ..token }),
                _ => return Some(token),
            }
        }
    }

    fn replace(&mut self, id: MacroId, name: Token, input: &mut Input, position: usize) -> Result<(), Stop> {
        let mut site = self.stream.site(&name);
        let mut arguments = Vec::new();
        if self.stream.macros[id].parameters.is_some() {
            let close;
            (arguments, close) = self.arguments(id, name, input, position)?;
            site = site.to(self.stream.site(&close));
        }
        let depth = self.stream.expansion(name.expansion).map_or(0, |parent| parent.depth) + 1;
        if depth as usize + self.argument_depth > MAX_MACRO_DEPTH {
            return Err(
                self.stop(Diagnostic::limit(site, format!("macros are nested more than {MAX_MACRO_DEPTH} deep")))
            );
        }
        self.stream.expansions.push(Expansion { definition: id, parent: name.expansion, site, depth });
        let expansion = ExpansionId(self.stream.expansions.len() as u32);
        let replacement = self.substitute(id, expansion, &arguments, site)?;
        self.set_meaning(name.symbol, Meaning::Expanding(id));
        input.pending.push(Token { kind: Kind::End, ..name });
        input.pending.extend(replacement.into_iter().rev());
        Ok(())
    }

    /// Reads a macro's arguments, and the parenthesis that closes them.
    fn arguments(
        &mut self,
        id: MacroId,
        name: Token,
        input: &mut Input,
        position: usize,
    ) -> Result<(Vec<Vec<Token>>, Token), Stop> {
        let site = self.stream.site(&name);
        let (mut arguments, mut current, mut depth) = (Vec::new(), Vec::new(), 0);
        self.next(input, position);
        let close = loop {
            let Some(token) = self.next(input, position) else {
                let message = format!("the arguments of the macro `{}` have no closing `)`", name.text(self.words));
                return Err(self.stop(Diagnostic::error(site, message)));
            };
            self.spend(1, site)?;
            match token.kind {
                Kind::CloseParen if depth == 0 => break token,
                Kind::Comma if depth == 0 => arguments.push(std::mem::take(&mut current)),
                kind => {
                    depth += i32::from(kind == Kind::OpenParen) - i32::from(kind == Kind::CloseParen);
                    current.push(token);
                }
            }
        };
        let definition = &self.stream.macros[id];
        let wanted = definition.parameters.as_ref().map_or(0, Vec::len);
        if wanted > 0 || !arguments.is_empty() || !current.is_empty() {
            arguments.push(current);
        }
        if arguments.len() != wanted {
            let (name, given, plural) = (name.text(self.words), arguments.len(), if wanted == 1 { "" } else { "s" });
            let message = format!("the macro `{name}` takes {wanted} argument{plural}, but is given {given}");
            let error = Diagnostic::error(site.to(self.stream.site(&close)), message);
            return Err(self.stop(error.with_label(definition.span, "defined here")));
        }
        Ok((arguments, close))
    }

    fn substitute(
        &mut self,
        id: MacroId,
        expansion: ExpansionId,
        arguments: &[Vec<Token>],
        site: Span,
    ) -> Result<Vec<Token>, Stop> {
        let length = self.stream.macros[id].body.len();
        let mut expanded: Vec<Option<Vec<Token>>> = vec![None; arguments.len()];
        let mut result: Vec<Token> = Vec::with_capacity(length);
        // Where the operand to the left of a `##` starts. It may be an empty argument.
        let mut operand = 0;
        self.spend(1, site)?;
        for at in 0..length {
            let definition = &self.stream.macros[id];
            let token = Token { expansion, starts_line: false, ..definition.body[at] };
            let is_paste = |at: usize| definition.body.get(at).is_some_and(|token| token.kind == Kind::Paste);
            if is_paste(at) {
                continue;
            }
            let (joins_left, joins_right, start) = (is_paste(at.wrapping_sub(1)), is_paste(at + 1), result.len());
            match definition.parameters.iter().flatten().position(|parameter| *parameter == token.symbol) {
                None => result.push(token),
                Some(index) if joins_left || joins_right => result.extend(&arguments[index]),
                Some(index) => {
                    if expanded[index].is_none() {
                        expanded[index] = Some(self.expand_argument(&arguments[index])?);
                    }
                    result.extend(expanded[index].iter().flatten());
                }
            }
            self.spend((result.len() - start).max(1), site)?;
            if !joins_left {
                operand = start;
            } else if operand < start && start < result.len() {
                let right = result.remove(start);
                result[start - 1] =
                    Token { expansion, span: token.span, ..self.paste(result[start - 1], right, site)? };
            }
        }
        Ok(result)
    }

    fn expand_argument(&mut self, argument: &[Token]) -> Result<Vec<Token>, Stop> {
        let mut output = Vec::with_capacity(argument.len());
        self.argument_depth += 1;
        self.expand(argument, &mut output, false)?;
        self.argument_depth -= 1;
        Ok(output)
    }

    fn paste(&mut self, left: Token, right: Token, site: Span) -> Result<Token, Stop> {
        let text = [left.text(self.words), right.text(self.words)].concat();
        let message = match scan(&text) {
            _ if text.len() > MAX_PASTED_LENGTH => {
                format!("`##` makes a token of more than {MAX_PASTED_LENGTH} characters")
            }
            (kind, length) if length == text.len() && kind != Kind::Comment => {
                return Ok(Token::new(kind, self.words.intern(&text), left.span));
            }
            _ => format!("`##` makes `{text}`, which is not one token"),
        };
        Err(self.stop(Diagnostic::error(site, message)))
    }

    pub(super) fn spend(&mut self, tokens: usize, site: Span) -> Result<(), Stop> {
        self.produced += tokens;
        if self.produced <= MAX_EXPANDED_TOKENS {
            return Ok(());
        }
        let message = format!("macros and includes expand to more than {MAX_EXPANDED_TOKENS} tokens");
        Err(self.stop(Diagnostic::limit(site, message)))
    }
}

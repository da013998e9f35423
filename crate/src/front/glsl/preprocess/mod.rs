//! The preprocessor: directives, macros and includes, from files' tokens to one [`Stream`].

mod condition;
mod directive;
mod expand;

use rustc_hash::FxHashSet;

use super::dialect::Version;
use super::syntax::lexer::lex;
use super::syntax::stream::{Comment, Macro, MacroId, Stream};
use super::syntax::token::{Kind, Token};
use super::syntax::words::{Symbol, Words};
use crate::diagnostic::{Code, Diagnostic};
use crate::front::Reader;
use crate::options::Stage;
use crate::source::{SourceFile, Span};

/// A limit has been passed, or the shader is of a kind that cannot be compiled. The error is already reported.
pub(crate) struct Stop;

pub(crate) struct Preprocessor<'a, 'r> {
    words: &'a mut Words,
    reader: &'a mut Reader<'r>,
    version: Version,
    stream: Stream,
    /// What each symbol means as a macro, by its index.
    meanings: Vec<Meaning>,
    /// How many tokens macros and includes have produced.
    produced: usize,
    argument_depth: usize,
    include_depth: usize,
    included_once: FxHashSet<String>,
    /// What `#line` has added to line numbers.
    line_shift: i64,
    /// The stage to keep, of a file that has a section for each.
    section: Option<Stage>,
    is_in_other_section: bool,
}

#[derive(Clone, Copy, Default)]
enum Meaning {
    #[default]
    Plain,
    Macro(MacroId),
    /// A macro whose replacement is being read.
    Expanding(MacroId),
    Line,
}

/// One `#if` that has not met its `#endif`.
struct Conditional {
    span: Span,
    /// Whether the current branch is compiled.
    active: bool,
    /// Whether no later branch can be.
    settled: bool,
    has_else: bool,
}

impl<'a, 'r> Preprocessor<'a, 'r> {
    pub(crate) fn new(
        words: &'a mut Words,
        reader: &'a mut Reader<'r>,
        version: Version,
        section: Option<Stage>,
    ) -> Self {
        let mut this = Preprocessor {
            words,
            reader,
            version,
            stream: Stream::default(),
            meanings: Vec::new(),
            produced: 0,
            argument_depth: 0,
            include_depth: 0,
            included_once: FxHashSet::default(),
            line_shift: 0,
            section,
            is_in_other_section: false,
        };
        let line = this.words.intern("__LINE__");
        this.set_meaning(line, Meaning::Line);
        for (name, value) in version.predefined_macros() {
            let (name, value) = (this.words.intern(name), this.words.intern(&value.to_string()));
            let body = vec![Token::new(Kind::Number, value, Span::NONE)];
            this.add_macro(Macro { name, span: Span::NONE, parameters: None, body, comments: 0..0 });
        }
        this
    }

    /// Appends a file's code to the stream.
    pub(crate) fn file(&mut self, file: &SourceFile, tokens: &[Token]) -> Result<(), Stop> {
        let mut open: Vec<Conditional> = Vec::new();
        let is_directive = |token: &Token| token.kind == Kind::Hash && token.starts_line;
        let outer_shift = std::mem::take(&mut self.line_shift);
        self.stream.tokens.reserve(tokens.len());
        let mut at = 0;
        while at < tokens.len() {
            let (before, rest) = tokens.split_at(at);
            if is_directive(&rest[0]) {
                let length = 1 + rest[1..].iter().take_while(|token| !token.starts_line).count();
                self.directive(file, before, &rest[..length], &mut open)?;
                at += length;
            } else {
                let length = rest.iter().position(is_directive).unwrap_or(rest.len());
                if !self.is_in_other_section && open.last().is_none_or(|conditional| conditional.active) {
                    self.code(&rest[..length])?;
                }
                at += length;
            }
        }
        self.line_shift = outer_shift;
        for conditional in open {
            self.error(conditional.span, "this conditional has no `#endif`");
        }
        Ok(())
    }

    /// Ends the stream. `end` is where an error about a missing token points.
    pub(crate) fn finish(mut self, end: Span) -> Stream {
        self.stream.tokens.push(Token::new(Kind::End, Symbol::default(), end));
        self.stream
    }

    fn include(&mut self, from: &SourceFile, path: &str, span: Span) -> Result<(), Stop> {
        if self.include_depth == super::limits::MAX_INCLUDE_DEPTH {
            let message = format!("includes are nested more than {} deep", super::limits::MAX_INCLUDE_DEPTH);
            return Err(self.stop(Diagnostic::limit(span, message).with_note("does a file include itself?")));
        }
        let input = (self.reader.load)(&from.name, path)
            .map_err(|cause| self.stop(Diagnostic::error(span, format!("cannot include `{path}`: {cause}"))))?;
        if self.included_once.contains(&input.name) {
            return Ok(());
        }
        let known = self.reader.sources.files().iter().find(|file| file.name == input.name).cloned();
        let file = known.or_else(|| self.reader.text(&input)).ok_or(Stop)?;
        let tokens = lex(&file, self.words, self.reader.diagnostics);
        // Reading a file costs about as much as this many tokens, even if it is empty.
        self.spend(tokens.len().max(file.text.len() / 16).max(256), span)?;
        self.include_depth += 1;
        self.file(&file, &tokens)?;
        self.include_depth -= 1;
        Ok(())
    }

    fn keep_comment(&mut self, token: Token, before: usize) {
        self.stream.comments.push(Comment { token, before: before as u32 });
    }

    fn meaning(&self, name: Symbol) -> Meaning {
        self.meanings.get(name.index()).copied().unwrap_or_default()
    }

    fn set_meaning(&mut self, name: Symbol, meaning: Meaning) {
        if self.meanings.len() <= name.index() {
            self.meanings.resize(self.words.count(), Meaning::Plain);
        }
        self.meanings[name.index()] = meaning;
    }

    fn is_defined(&self, name: Symbol) -> bool {
        !matches!(self.meaning(name), Meaning::Plain)
    }

    fn add_macro(&mut self, definition: Macro) {
        self.set_meaning(definition.name, Meaning::Macro(self.stream.macros.len()));
        self.stream.macros.push(definition);
    }

    fn error(&mut self, span: Span, message: impl Into<std::borrow::Cow<'static, str>>) {
        self.reader.diagnostics.push(Diagnostic::error(span, message).with_code(Code::Syntax));
    }

    fn stop(&mut self, error: Diagnostic) -> Stop {
        self.reader.diagnostics.push(error.or_code(Code::Syntax));
        Stop
    }
}

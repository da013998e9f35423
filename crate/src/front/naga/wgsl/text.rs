//! What naga does not keep of a WGSL source: comments, directives, and the names of folded constants.

use std::ops::Range;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::tokens::{Kind, Tokens};
use crate::source::{SourceFile, Span};

pub(crate) struct Text<'a> {
    pub file: &'a SourceFile,
    pub tokens: Tokens<'a>,
    /// The tokens of each declaration at module scope, by name, in the source's order.
    pub declarations: IndexMap<&'a str, Range<usize>, FxBuildHasher>,
    /// The names that `const` declares, in any scope.
    constants: FxHashSet<&'a str>,
    /// The same, by the bytes of the initialiser.
    initializers: FxHashMap<Range<usize>, &'a str>,
}

impl<'a> Text<'a> {
    pub(crate) fn new(file: &'a SourceFile, tokens: Tokens<'a>) -> Self {
        let named = |range: Range<usize>| Some((tokens.at(tokens.declared_name(range.clone())?), range));
        let declarations = tokens.declarations().into_iter().filter_map(named).collect();
        let initializer = |keyword: usize| {
            let (equals, end) = (tokens.find(keyword, "="), tokens.find(keyword, ";"));
            (equals + 1 < end).then(|| (tokens.bytes(equals + 1, end - 1), tokens.at(keyword + 1)))
        };
        let keywords = (0..tokens.list.len()).filter(|&index| tokens.at(index) == "const");
        let initializers: FxHashMap<_, _> = keywords.filter_map(initializer).collect();
        Text { file, declarations, constants: initializers.values().copied().collect(), initializers, tokens }
    }

    /// naga's span as bytes of the source, unless it lies in what was added after the end.
    pub(crate) fn bytes(&self, span: naga::Span) -> Option<Range<usize>> {
        span.to_range().filter(|bytes| bytes.end <= self.tokens.text.len())
    }

    pub(crate) fn span(&self, span: naga::Span) -> Span {
        self.bytes(span).map_or(Span::NONE, |bytes| self.file.span(bytes))
    }

    pub(crate) fn declaration_span(&self, name: &str) -> Option<Span> {
        let range = self.declarations.get(name)?;
        Some(self.file.span(self.tokens.bytes(range.start, range.end - 1)))
    }

    pub(crate) fn declares_variable(&self, name: &str) -> bool {
        self.declarations.get(name).is_some_and(|range| self.tokens.at(range.start) != "const")
    }

    /// The constant that these bytes name or initialise.
    pub(crate) fn constant_at(&self, bytes: Range<usize>) -> Option<&'a str> {
        let text = self.tokens.text.get(bytes.clone())?;
        self.constants.get(text).or_else(|| self.initializers.get(&bytes)).copied()
    }

    /// The last place within a span where a name stands.
    pub(crate) fn find_name(&self, name: &str, within: Span) -> Option<Span> {
        let bytes = self.file.bytes(within);
        let (first, end) = (self.tokens.index_at(bytes.start), self.tokens.index_at(bytes.end));
        let is_use = |&index: &usize| self.tokens.at(index) == name && self.tokens.at(index.wrapping_sub(1)) != ".";
        (first..end).rev().take(256).find(is_use).map(|index| self.file.span(self.tokens.list[index].range()))
    }

    /// Whether these bytes hold arithmetic or a call of a built-in function, and not just literals and constructors.
    pub(crate) fn computes(&self, bytes: Range<usize>) -> bool {
        let (tokens, first) = (&self.tokens, self.tokens.index_at(bytes.start));
        let is_type = |word: &str| {
            ["vec", "mat", "array"].iter().any(|prefix| word.starts_with(prefix))
                || ["f32", "f16", "i32", "u32", "bool"].contains(&word)
                || self.declarations.contains_key(word)
        };
        (first..tokens.index_at(bytes.end)).any(|index| match tokens.list[index].kind {
            Kind::Mark(b'-') => index > first && !matches!(tokens.at(index - 1), "(" | ","),
            Kind::Mark(b'<') => tokens.at(index + 1) == "<",
            Kind::Mark(mark) => b"+*/%&|^~!=".contains(&mark),
            Kind::Word => tokens.at(index + 1) == "(" && !is_type(tokens.at(index)),
            Kind::Number => false,
        })
    }

    /// The names that the `enable` or `requires` directives list.
    pub(crate) fn directive_names(&self, keyword: &str) -> Vec<&'a str> {
        let directives = (0..self.first_declaration()).filter(|&index| self.tokens.at(index) == keyword);
        let names = directives.flat_map(|index| (index + 1..self.tokens.find(index, ";")).step_by(2));
        names.map(|index| self.tokens.at(index)).collect()
    }

    pub(crate) fn first_declaration(&self) -> usize {
        self.declarations.first().map_or(self.tokens.list.len(), |(_, range)| range.start)
    }

    /// The severity and rule of each `diagnostic` directive or attribute among some tokens.
    pub(crate) fn filters(&self, range: Range<usize>) -> Vec<(&'a str, String)> {
        let tokens = &self.tokens;
        let filter = |keyword: usize| {
            let rule = (keyword + 4..super::filter_end(tokens, keyword)?).map(|index| tokens.at(index));
            Some((tokens.at(keyword + 2), rule.filter(|&part| part != ",").collect()))
        };
        range
            .filter(|&index| tokens.at(index) == "diagnostic" && tokens.at(index + 1) == "(")
            .filter_map(filter)
            .collect()
    }
}

//! Hands the source's comments to the statements and items that they stand by.

use rustc_hash::FxHashMap;

use super::Context;
use super::builtin::is_builtin_function;
use super::statement::Flow;
use super::types::is_plain_type_name;
use crate::front::comments::append_content;
use crate::front::glsl::syntax::stream::{Comment, Extent, MacroId, Stream};
use crate::front::glsl::syntax::token::{Kind, Token};
use crate::front::glsl::syntax::words::Words;
use crate::ir::{Position, Symbol, Type};
use crate::ops::Op;
use crate::source::Span;

pub(crate) struct Comments {
    /// The first that has not been handed out.
    next: usize,
    /// The comments of macros, by position. One that will be a named constant takes its own along.
    owners: FxHashMap<usize, (MacroId, bool)>,
}

impl Comments {
    pub(crate) fn new(stream: &Stream, words: &Words) -> Comments {
        let mut used = vec![false; stream.macros.len()];
        stream.expansions.iter().for_each(|expansion| used[expansion.definition] = true);
        let mut constants = rustc_hash::FxHashSet::default();
        let mut owners = FxHashMap::default();
        for (id, definition) in stream.macros.iter().enumerate() {
            let is_constant_part = |token: &Token| {
                let text = token.text(words);
                token.kind != Kind::Word
                    || constants.contains(&token.symbol)
                    || matches!(text, "true" | "false")
                    || is_plain_type_name(text)
                    || is_builtin_function(text)
            };
            let is_constant = definition.parameters.is_none() && definition.body.iter().all(is_constant_part);
            let keeps = is_constant && used[id] && !definition.body.is_empty();
            constants.extend(is_constant.then_some(definition.name));
            owners.extend(definition.comments.clone().map(|at| (at, (id, keeps))));
        }
        Comments { next: 0, owners }
    }
}

impl Context<'_> {
    /// Hands out the next comments while `wanted` holds, as one text.
    fn take_comments(&mut self, wanted: impl Fn(usize, &Comment) -> bool) -> Option<(Symbol, Span)> {
        let (mut lines, mut span) = (Vec::new(), Span::NONE);
        while let at = self.comments.next
            && let Some(comment) = self.stream.comments.get(at).filter(|comment| wanted(at, comment))
        {
            self.comments.next += 1;
            let owner = self.comments.owners.get(&at);
            if owner.is_some_and(|(_, keeps)| *keeps) {
                continue;
            }
            if comment.token.after_gap && !lines.is_empty() {
                lines.push(String::new());
            }
            let first = lines.len();
            append_content(&mut lines, comment.token.text(self.words));
            // The macro will be gone, so the comment has to say what it is about.
            if let Some(definition) = owner.map(|(id, _)| &self.stream.macros[*id])
                && comment.token.span > definition.span
                && let Some(line) = lines.get_mut(first)
            {
                *line = format!("{}: {line}", self.words.text(definition.name));
            }
            span = span.to(comment.token.span);
        }
        lines.iter().any(|line| !line.is_empty()).then(|| (self.program.module.symbol(&lines.join("\n")), span))
    }

    /// The comments before a token.
    pub(super) fn take_comment(&mut self, token: u32) -> Option<Symbol> {
        self.take_comments(|_, comment| comment.before <= token).map(|(text, _)| text)
    }

    /// The comments before and in a declaration, and at the end of its line.
    pub(super) fn take_comment_around(&mut self, extent: Extent) -> Option<Symbol> {
        self.take_comments(|_, comment| comment.before <= extent.last || trails(comment, extent)).map(|(text, _)| text)
    }

    /// The comments at the top of the file, but for those that stand directly above the first item.
    pub(super) fn take_heading(&mut self) -> Option<Symbol> {
        let comments = &self.stream.comments;
        let mut below = self.stream.site(&self.stream.tokens[0]);
        let mut count = comments.partition_point(|comment| comment.before == 0);
        while let Some(above) =
            count.checked_sub(1).map(|at| comments[at].token.span).filter(|above| above.end <= below.start)
        {
            let between = self.sources.text(Span { start: above.end, end: below.start });
            if !between.trim().is_empty() || between.matches('\n').count() > 1 {
                break;
            }
            (below, count) = (above, count - 1);
        }
        self.take_comments(|at, _| at < count).map(|(text, _)| text)
    }

    /// Once every comment has been handed out: keeps the licences that nothing took.
    pub(super) fn rescue_notices(&mut self) {
        let mut texts = Vec::new();
        for run in self.stream.comments.chunk_by(|a, b| a.before == b.before && !b.token.after_gap) {
            let mut lines = Vec::new();
            run.iter().for_each(|comment| append_content(&mut lines, comment.token.text(self.words)));
            texts.push(lines.join("\n"));
        }
        self.program.module.rescue_notices(texts);
    }

    pub(super) fn join_comments(&mut self, first: Option<Symbol>, second: Option<Symbol>) -> Option<Symbol> {
        let (module, Some((first, second))) = (&mut self.program.module, first.zip(second)) else {
            return first.or(second);
        };
        Some(module.symbol(&format!("{}\n\n{}", &module[first], &module[second])))
    }

    pub(super) fn comment_of_macro(&mut self, id: MacroId) -> Option<Symbol> {
        let mut lines = Vec::new();
        for at in self.stream.macros[id].comments.clone().filter(|at| self.comments.owners[at].1) {
            append_content(&mut lines, self.stream.comments[at].token.text(self.words));
        }
        (!lines.is_empty()).then(|| self.program.module.symbol(&lines.join("\n")))
    }

    /// Whether the last comment that was handed out is one line, beside the end of a declaration.
    pub(super) fn ends_in_comment(&self, declaration: Extent) -> bool {
        let last = self.stream.comments[..self.comments.next].last();
        last.is_some_and(|comment| trails(comment, declaration) && self.is_one_line(comment))
    }

    pub(super) fn macro_ends_in_comment(&self, id: MacroId) -> bool {
        let definition = &self.stream.macros[id];
        let last = self.stream.comments[definition.comments.clone()].last();
        last.is_some_and(|comment| comment.token.span > definition.span && self.is_one_line(comment))
    }

    fn is_one_line(&self, comment: &Comment) -> bool {
        !comment.token.text(self.words).trim_end().contains('\n')
    }

    fn emit_comments(&mut self, trailing: bool, wanted: impl Fn(usize, &Comment) -> bool) {
        if let Some((text, span)) = self.take_comments(wanted) {
            let position = self.terminator().map_or(Position::End(self.body.region), Position::Before);
            let trailing = trailing && !self.program.module[text].contains('\n');
            let id = self.insert(position, Op::Comment { text, trailing }, Type::Void, &[]);
            self.body.function[id].span = span;
        }
    }

    pub(super) fn comments_before(&mut self, token: u32) {
        self.emit_comments(false, |_, comment| comment.before <= token);
    }

    /// Nothing can follow a jump, so for one these go before it, on a line of their own.
    pub(super) fn comments_after(&mut self, extent: Extent, trailing: bool) {
        self.emit_comments(trailing, |_, comment| trails(comment, extent));
    }

    /// Keeps a comment after a branch's `}` in that branch, unless the `}` will be there to have it.
    pub(super) fn comments_closing_branch(&mut self, branch: Extent, flow: Flow) {
        if !self.stream.comments.get(self.comments.next).is_some_and(|comment| trails(comment, branch)) {
            return;
        }
        let tokens = &self.stream.tokens;
        let is_one_line =
            !tokens[branch.first as usize + 1..=branch.last as usize].iter().any(|token| token.starts_line);
        let precedes_else = tokens[branch.last as usize + 1].text(self.words) == "else";
        // Printers drop an `else` beside a branch that jumps away.
        if is_one_line || precedes_else || flow == Flow::Leaves {
            self.comments_after(branch, is_one_line && flow == Flow::GoesOn);
        }
    }

    /// The parts of a list with commas become statements, so each takes its own comments.
    pub(super) fn comments_between(&mut self, previous: Option<Extent>, next: Extent) {
        if let Some(previous) = previous {
            self.comments_after(Extent { last: previous.last + 1, ..previous }, true);
            self.comments_before(next.last);
        }
    }
}

fn trails(comment: &Comment, extent: Extent) -> bool {
    comment.before == extent.last + 1 && !comment.token.starts_line
}

//! Which comment belongs to what.

use std::ops::Range;

use super::text::Text;

/// Consecutive comments inside a function.
pub(crate) struct Remarked {
    pub text: String,
    pub bytes: Range<usize>,
    /// It ends the line of the statement before it.
    pub trailing: bool,
}

impl Text<'_> {
    /// The comments at the top that belong to no declaration.
    pub(crate) fn header(&self) -> Option<String> {
        let directives = (0..self.first_declaration()).flat_map(|token| self.comments_before(token));
        let apart = if self.first_declaration() == 0 { self.split_top().0 } else { &[] };
        self.join(directives.chain(apart))
    }

    /// The comments above a declaration at module scope, and the one that ends its line.
    pub(crate) fn comment_of(&self, name: &str) -> Option<String> {
        let range = self.declarations.get(name)?;
        self.comment_around(range.start, range.end - 1)
    }

    /// The comment of each member of a struct.
    pub(crate) fn member_comments(&self, name: &str) -> Vec<Option<String>> {
        let Some(range) = self.declarations.get(name) else { return Vec::new() };
        let (mut starts, mut depth) = (vec![self.tokens.find(range.start, "{") + 1], 0);
        for index in starts[0]..range.end - 1 {
            match self.tokens.at(index) {
                "(" | "<" => depth += 1,
                ")" | ">" => depth -= 1,
                "," if depth == 0 && index + 2 < range.end => starts.push(index + 1),
                _ => {}
            }
        }
        starts.push(range.end - 1);
        starts.windows(2).map(|pair| self.comment_around(pair[0], pair[1] - 1)).collect()
    }

    /// The comments that start within some bytes of a function.
    pub(crate) fn comments_in(&self, bytes: Range<usize>) -> Vec<Remarked> {
        let is_joined = |a: &Range<usize>, b: &Range<usize>| {
            !self.ends_line(a) && self.tokens.index_at(a.start) == self.tokens.index_at(b.start)
        };
        let remarked = |run: &[Range<usize>]| {
            let after_statement =
                matches!(self.tokens.at(self.tokens.index_at(run[0].start).wrapping_sub(1)), ";" | "}");
            let bytes = run[0].start..run[run.len() - 1].end;
            Some(Remarked { text: self.join(run)?, bytes, trailing: after_statement && self.ends_line(&run[0]) })
        };
        self.comments_starting_in(bytes).chunk_by(is_joined).filter_map(remarked).collect()
    }

    fn comment_around(&self, first: usize, last: usize) -> Option<String> {
        let before = if first == 0 { self.split_top().1 } else { self.comments_before(first) };
        let above = before.iter().filter(|comment| !self.ends_line(comment));
        self.join(above.chain(self.comments_before(last + 1).iter().filter(|comment| self.ends_line(comment))))
    }

    /// The comments before the first token, split at the last blank line.
    fn split_top(&self) -> (&[Range<usize>], &[Range<usize>]) {
        let comments = self.comments_before(0);
        let is_apart = |comment: &Range<usize>| {
            let rest = &self.tokens.text[comment.end..];
            rest[..rest.len() - rest.trim_start().len()].matches('\n').count() > 1
        };
        comments.split_at(comments.iter().rposition(is_apart).map_or(0, |last| last + 1))
    }

    fn comments_before(&self, token: usize) -> &[Range<usize>] {
        let list = &self.tokens.list;
        let start = token.checked_sub(1).map_or(0, |previous| list[previous].end as usize);
        self.comments_starting_in(start..list.get(token).map_or(usize::MAX, |next| next.start as usize))
    }

    fn comments_starting_in(&self, bytes: Range<usize>) -> &[Range<usize>] {
        let index_at = |byte: usize| self.tokens.comments.partition_point(|comment| comment.start < byte);
        &self.tokens.comments[index_at(bytes.start)..index_at(bytes.end.max(bytes.start))]
    }

    /// Whether code stands before a comment on its line.
    fn ends_line(&self, comment: &Range<usize>) -> bool {
        let previous = self.tokens.index_at(comment.start).checked_sub(1).map(|index| self.tokens.list[index]);
        previous.is_some_and(|token| !self.tokens.text[token.end as usize..comment.start].contains('\n'))
    }

    fn join<'c>(&self, comments: impl IntoIterator<Item = &'c Range<usize>>) -> Option<String> {
        let mut lines = Vec::new();
        for comment in comments.into_iter().map(|comment| &self.tokens.text[comment.clone()]) {
            match comment.strip_prefix("/*") {
                Some(block) => {
                    let inner = block.strip_suffix("*/").unwrap_or(block).lines();
                    lines.extend(inner.map(|line| line.trim().trim_start_matches('*').trim_start()));
                }
                None => {
                    let line = comment.trim_start_matches('/').trim_end();
                    lines.push(line.strip_prefix(' ').unwrap_or(line));
                }
            }
        }
        Some(lines.join("\n").trim_matches('\n').to_owned()).filter(|text| !text.is_empty())
    }
}

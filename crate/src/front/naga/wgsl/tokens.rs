//! A rough split of WGSL into tokens: enough to measure nesting and to find what naga does not keep.

use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Word,
    Number,
    /// One byte of an operator or bracket.
    Mark(u8),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Token {
    pub kind: Kind,
    pub start: u32,
    pub end: u32,
}

impl Token {
    pub(crate) fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

pub(crate) struct Tokens<'a> {
    pub text: &'a str,
    pub list: Vec<Token>,
    pub comments: Vec<Range<usize>>,
}

impl<'a> Tokens<'a> {
    pub(crate) fn new(text: &'a str) -> Self {
        let mut tokens = Tokens { text, list: Vec::with_capacity(text.len() / 4), comments: Vec::new() };
        let mut at = 0;
        while let Some(first) = text[at..].chars().next() {
            let rest = &text[at..];
            let (length, kind) = match first {
                '/' if rest.starts_with("//") || rest.starts_with("/*") => {
                    let length = comment_length(rest);
                    tokens.comments.push(at..at + length);
                    (length, None)
                }
                '0'..='9' => (number_length(rest), Some(Kind::Number)),
                _ if first == '_' || unicode_ident::is_xid_start(first) => {
                    (rest.find(|c| !unicode_ident::is_xid_continue(c)).unwrap_or(rest.len()), Some(Kind::Word))
                }
                _ if first.is_ascii_punctuation() => (1, Some(Kind::Mark(first as u8))),
                _ => (first.len_utf8(), None),
            };
            tokens.list.extend(kind.map(|kind| Token { kind, start: at as u32, end: (at + length) as u32 }));
            at += length;
        }
        tokens
    }

    /// The text of a token; empty past the end.
    pub(crate) fn at(&self, index: usize) -> &'a str {
        self.list.get(index).map_or("", |token| &self.text[token.range()])
    }

    pub(crate) fn is_word(&self, index: usize) -> bool {
        self.list.get(index).is_some_and(|token| token.kind == Kind::Word)
    }

    /// The first token that starts at or after a byte.
    pub(crate) fn index_at(&self, byte: usize) -> usize {
        self.list.partition_point(|token| (token.start as usize) < byte)
    }

    /// The first token from `index` on with this text, or else the last of all.
    pub(crate) fn find(&self, index: usize, text: &str) -> usize {
        (index..self.list.len()).find(|&next| self.at(next) == text).unwrap_or(self.list.len().saturating_sub(1))
    }

    /// The bytes from the start of one token to the end of another.
    pub(crate) fn bytes(&self, first: usize, last: usize) -> Range<usize> {
        self.list[first].start as usize..self.list[last].end as usize
    }

    /// The tokens of each directive and declaration at module scope, attributes included.
    pub(crate) fn declarations(&self) -> Vec<Range<usize>> {
        let (mut declarations, mut start, mut depth) = (Vec::new(), 0, 0u32);
        for (index, token) in self.list.iter().enumerate() {
            match token.kind {
                Kind::Mark(b'{') => depth += 1,
                Kind::Mark(b'}') => depth = depth.saturating_sub(1),
                _ => {}
            }
            if depth == 0 && matches!(token.kind, Kind::Mark(b';' | b'}')) {
                declarations.push(start..index + 1);
                start = index + 1;
            }
        }
        declarations
    }

    /// The token that holds the name which a declaration introduces.
    pub(crate) fn declared_name(&self, mut declaration: Range<usize>) -> Option<usize> {
        let keywords = ["fn", "struct", "const", "override", "alias", "var"];
        let keyword = declaration.find(|&index| keywords.contains(&self.at(index)))?;
        let before = if self.at(keyword + 1) == "<" { self.find(keyword, ">") } else { keyword };
        (before + 1 < declaration.end).then_some(before + 1)
    }
}

fn comment_length(text: &str) -> usize {
    if text.starts_with("//") {
        return text.find(['\n', '\x0b', '\x0c', '\r', '\u{85}', '\u{2028}', '\u{2029}']).unwrap_or(text.len());
    }
    let (bytes, mut depth, mut at) = (text.as_bytes(), 1u32, 2);
    while depth > 0 && at < bytes.len() {
        (depth, at) = match bytes[at..] {
            [b'/', b'*', ..] => (depth + 1, at + 2),
            [b'*', b'/', ..] => (depth - 1, at + 2),
            _ => (depth, at + 1),
        };
    }
    at
}

fn number_length(text: &str) -> usize {
    let bytes = text.as_bytes();
    let exponent = if bytes.get(1).is_some_and(|byte| byte.eq_ignore_ascii_case(&b'x')) { b'p' } else { b'e' };
    let continues = |at: usize| match bytes[at] {
        b'+' | b'-' => bytes[at - 1].eq_ignore_ascii_case(&exponent),
        byte => byte == b'.' || byte.is_ascii_alphanumeric(),
    };
    (1..bytes.len()).find(|&at| !continues(at)).unwrap_or(bytes.len())
}

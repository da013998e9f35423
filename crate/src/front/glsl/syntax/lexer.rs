//! Text to tokens.

use std::borrow::Cow;

use super::token::{Kind, Token};
use super::words::{Symbol, Words};
use crate::diagnostic::Diagnostic;
use crate::source::{SourceFile, Span};

/// Every token of a file, comments included.
pub(crate) fn lex(file: &SourceFile, words: &mut Words, diagnostics: &mut Vec<Diagnostic>) -> Vec<Token> {
    let spliced = Spliced::new(&file.text);
    let (text, bytes) = (&*spliced.text, spliced.text.as_bytes());
    let mut tokens = Vec::with_capacity(text.len() / 3);
    let mut at = if text.starts_with('\u{feff}') { '\u{feff}'.len_utf8() } else { 0 };
    let (mut starts_line, mut newlines) = (true, 0);
    while let Some(&byte) = bytes.get(at) {
        if matches!(byte, b' ' | b'\t'..=b'\r') {
            if byte == b'\n' || (byte == b'\r' && bytes.get(at + 1) != Some(&b'\n')) {
                (starts_line, newlines) = (true, newlines + 1);
            }
            at += 1;
            continue;
        }
        let (kind, length) = scan(&text[at..]);
        let spelling = &text[at..at + length];
        let span = file.span(spliced.original(at)..spliced.original(at + length - 1) + 1);
        if kind == Kind::Comment && spelling.starts_with("/*") && !spelling[2..].ends_with("*/") {
            let opening = Span { end: span.start + 2, ..span };
            let error = Diagnostic::error(opening, "this comment is never closed").with_code(crate::Code::Syntax);
            diagnostics.push(error.with_note("end it with `*/`"));
        }
        let symbol = if kind.spelling().is_empty() { words.intern(spelling) } else { Symbol::default() };
        tokens.push(Token { starts_line, after_gap: newlines > 1, ..Token::new(kind, symbol, span) });
        starts_line &= kind == Kind::Comment;
        newlines = 0;
        at += length;
    }
    tokens
}

/// The kind and length of the token with which a text starts. The text is not empty.
pub(crate) fn scan(text: &str) -> (Kind, usize) {
    let bytes = text.as_bytes();
    let line = || bytes.iter().position(|byte| matches!(byte, b'\n' | b'\r')).unwrap_or(bytes.len());
    match bytes {
        [b'a'..=b'z' | b'A'..=b'Z' | b'_', ..] => (Kind::Word, word_end(bytes, 1)),
        [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => (Kind::Number, number_end(bytes)),
        [b'/', b'/', ..] => (Kind::Comment, line()),
        [b'/', b'*', ..] => (Kind::Comment, text[2..].find("*/").map_or(text.len(), |end| end + 4)),
        [b'"', rest @ ..] => match rest.iter().position(|byte| matches!(byte, b'"' | b'\n' | b'\r')) {
            Some(end) if rest[end] == b'"' => (Kind::Text, end + 2),
            _ => (Kind::Stray, 1),
        },
        _ => punctuation(bytes).unwrap_or_else(|| (Kind::Stray, text.ceil_char_boundary(1))),
    }
}

fn punctuation(bytes: &[u8]) -> Option<(Kind, usize)> {
    let longest = match bytes {
        [b'<', b'<', b'=', ..] | [b'>', b'>', b'=', ..] => 3,
        [first, second, ..] if *second == b'=' || first == second => 2,
        _ => 1,
    };
    (1..=longest).rev().find_map(|length| Some((Kind::of_punctuation(&bytes[..length])?, length)))
}

fn word_end(bytes: &[u8], from: usize) -> usize {
    from + bytes[from..].iter().take_while(|byte| byte.is_ascii_alphanumeric() || **byte == b'_').count()
}

/// Letters after a number belong to it, so that `1.0x` is one bad number and not two good tokens.
fn number_end(bytes: &[u8]) -> usize {
    let digits = |from: usize| from + bytes[from..].iter().take_while(|byte| byte.is_ascii_digit()).count();
    let mut end = digits(0);
    if bytes.get(end) == Some(&b'.') {
        end = digits(end + 1);
    }
    if let [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] = bytes[end..] {
        end += 2;
    }
    word_end(bytes, end)
}

/// A text without its backslash-newline pairs, which may fall anywhere, even inside a word.
struct Spliced<'a> {
    text: Cow<'a, str>,
    /// Positions in `text`, each with the number of bytes removed before it.
    cuts: Vec<(usize, usize)>,
}

impl<'a> Spliced<'a> {
    fn new(original: &'a str) -> Self {
        let (mut text, mut cuts, mut copied) = (String::new(), Vec::new(), 0);
        for (at, _) in original.match_indices('\\') {
            let length = match original.as_bytes()[at + 1..] {
                [b'\r', b'\n', ..] => 3,
                [b'\r' | b'\n', ..] => 2,
                _ => continue,
            };
            text.push_str(&original[copied..at]);
            copied = at + length;
            cuts.push((text.len(), copied - text.len()));
        }
        let text = if cuts.is_empty() { Cow::Borrowed(original) } else { Cow::Owned(text + &original[copied..]) };
        Spliced { text, cuts }
    }

    fn original(&self, at: usize) -> usize {
        at + self.cuts[..self.cuts.partition_point(|cut| cut.0 <= at)].last().map_or(0, |cut| cut.1)
    }
}

//! Splits text into tokens, one at a time and without copying.

use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum TokenKind {
    /// `add`
    Word,
    /// `%sum.3`
    Local,
    /// `@iTime`
    Global,
    /// `1`, `2.5e-3`, `0xffu`
    Number,
    /// `"text"` or `'text'`
    String,
    /// `(`, `=>`, `&&`
    Symbol,
    /// A character that starts no token, or a string that does not end.
    Invalid,
    End,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Token<'a> {
    pub kind: TokenKind,
    /// As written, with its sigil or quotes.
    pub text: &'a str,
    /// The byte at which it starts.
    pub start: usize,
    /// Whether a line ends between the token before and this one.
    pub starts_line: bool,
}

impl Token<'_> {
    pub(crate) fn bytes(&self) -> Range<usize> {
        self.start..self.start + self.text.len()
    }
}

#[derive(Clone, Copy)]
pub(super) struct Lexer<'a> {
    text: &'a str,
    at: usize,
}

impl<'a> Lexer<'a> {
    pub(crate) fn new(text: &'a str, at: usize) -> Self {
        Lexer { text, at }
    }

    pub(crate) fn next(&mut self) -> Token<'a> {
        let starts_line = self.skip_blanks();
        let (start, rest) = (self.at, &self.text[self.at..]);
        let (kind, length) = match rest.chars().next() {
            None => (TokenKind::End, 0),
            Some('%') => (TokenKind::Local, sigil_length(rest)),
            Some('@') => (TokenKind::Global, sigil_length(rest)),
            Some('"' | '\'') => string_length(rest).map_or((TokenKind::Invalid, 1), |end| (TokenKind::String, end)),
            Some('0'..='9') => (TokenKind::Number, number_length(rest)),
            Some(first) if is_word_start(first) => (TokenKind::Word, word_length(rest)),
            Some(_) if let Some(length) = symbol_length(rest) => (TokenKind::Symbol, length),
            Some(first) => (TokenKind::Invalid, first.len_utf8()),
        };
        self.at += length;
        Token { kind, text: &rest[..length], start, starts_line }
    }

    /// Skips white space and comments, and tells whether a line ended.
    fn skip_blanks(&mut self) -> bool {
        let from = self.at;
        loop {
            let rest = self.text[self.at..].trim_start_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
            self.at = self.text.len() - rest.len();
            if !rest.starts_with('#') && !rest.starts_with("//") {
                return from == 0 || self.text[from..self.at].bytes().any(|byte| byte == b'\n');
            }
            self.at += rest.find('\n').unwrap_or(rest.len());
        }
    }
}

/// Whether the text is one [`TokenKind::Word`].
pub(crate) fn is_word(text: &str) -> bool {
    text.starts_with(is_word_start) && word_length(text) == text.len()
}

fn symbol_length(text: &str) -> Option<usize> {
    match text.as_bytes() {
        [b'-' | b'=', b'>', ..] | [b'<' | b'>' | b'=' | b'!', b'=', ..] | [b'&', b'&', ..] | [b'|', b'|', ..] => {
            Some(2)
        }
        [first, ..] => b"()[]{}<>,;:=+-*/^!?.".iter().any(|single| single == first).then_some(1),
        [] => None,
    }
}

fn is_word_start(c: char) -> bool {
    c == '_' || unicode_ident::is_xid_start(c)
}

fn word_length(text: &str) -> usize {
    text.find(|c| !unicode_ident::is_xid_continue(c)).unwrap_or(text.len())
}

/// A sigil, then a word or a quoted name, then an optional `.number`.
fn sigil_length(text: &str) -> usize {
    let name = &text[1..];
    let end = 1 + if name.starts_with('"') { string_length(name).unwrap_or(0) } else { word_length(name) };
    match text[end..].strip_prefix('.').map(digits) {
        Some(count) if count > 0 => end + 1 + count,
        _ => end,
    }
}

fn string_length(text: &str) -> Option<usize> {
    let bytes = text.as_bytes();
    let mut at = 1;
    loop {
        match *bytes.get(at)? {
            b'\n' => return None,
            b'\\' => at += 2,
            byte if byte == bytes[0] => return Some(at + 1),
            _ => at += 1,
        }
    }
}

fn digits(text: &str) -> usize {
    text.bytes().take_while(u8::is_ascii_digit).count()
}

fn number_length(text: &str) -> usize {
    let mut end = digits(text);
    if text[end..].starts_with('.') {
        end += 1 + digits(&text[end + 1..]);
    }
    if let [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] = text.as_bytes()[end..] {
        end += 2;
    }
    end + word_length(&text[end..])
}

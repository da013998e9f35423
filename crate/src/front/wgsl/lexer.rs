//! Text to tokens. The `<` and `>` of template lists are told from operators here, as the specification does.

use crate::diagnostic::{Code, Diagnostic};
use crate::source::{SourceFile, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Word,
    Number,
    /// Punctuation, or a character that WGSL does not have.
    Sign,
    TemplateStart,
    TemplateEnd,
    End,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Token<'t> {
    pub kind: Kind,
    pub text: &'t str,
    pub span: Span,
    /// The line breaks since the last token or comment, up to two.
    pub breaks: u8,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Comment {
    pub span: Span,
    /// Code stands before it on its line.
    pub is_trailing: bool,
    pub follows_empty_line: bool,
}

/// Longest first.
const SIGNS: &[&str] = &[
    "<<=", ">>=", "&&", "||", "->", "==", "!=", ">=", "<=", ">>", "<<", "++", "--", "+=", "-=", "*=", "/=", "%=", "&=",
    "|=", "^=", "::",
];

pub(super) fn lex<'t>(file: &'t SourceFile, diagnostics: &mut Vec<Diagnostic>) -> (Vec<Token<'t>>, Vec<Comment>) {
    let text: &str = &file.text;
    let (mut tokens, mut comments) = (Vec::<Token>::with_capacity(text.len() / 4), Vec::new());
    let mut templates = Templates::default();
    let mut at = if text.starts_with('\u{feff}') { '\u{feff}'.len_utf8() } else { 0 };
    let (mut breaks, mut has_code_on_line) = (0u8, false);
    while let Some(first) = text[at..].chars().next() {
        let rest = &text[at..];
        if is_blank(first) {
            if is_line_break(first) && !rest.starts_with("\r\n") {
                (breaks, has_code_on_line) = ((breaks + 1).min(2), false);
            }
            at += first.len_utf8();
            continue;
        }
        if let Some(length) = comment_length(rest) {
            let length = length.unwrap_or_else(|| {
                let error = Diagnostic::error(file.span(at..at + 2), "this comment is never closed");
                diagnostics.push(error.with_code(Code::Syntax).with_note("end it with `*/`; comments nest in WGSL"));
                rest.len()
            });
            let span = file.span(at..at + length);
            comments.push(Comment { span, is_trailing: has_code_on_line, follows_empty_line: breaks > 1 });
            (at, breaks) = (at + length, 0);
            continue;
        }
        let (kind, length) =
            if first == '>' && templates.close(&mut tokens) { (Kind::TemplateEnd, 1) } else { scan(rest, first) };
        let token = Token { kind, text: &rest[..length], span: file.span(at..at + length), breaks };
        if kind == Kind::Sign {
            templates.note(token.text, &tokens);
        }
        tokens.push(token);
        (at, breaks, has_code_on_line) = (at + length, 0, true);
    }
    let span = tokens.last().map_or(file.span(0..0), |last| last.span);
    tokens.push(Token { kind: Kind::End, text: "", span, breaks });
    (tokens, comments)
}

fn is_line_break(letter: char) -> bool {
    matches!(letter, '\n'..='\r' | '\u{85}' | '\u{2028}' | '\u{2029}')
}

fn is_blank(letter: char) -> bool {
    matches!(letter, ' ' | '\t' | '\u{200e}' | '\u{200f}') || is_line_break(letter)
}

/// If a comment starts the text: its length, unless it never ends.
fn comment_length(text: &str) -> Option<Option<usize>> {
    match text.as_bytes() {
        [b'/', b'/', ..] => Some(Some(text.find(is_line_break).unwrap_or(text.len()))),
        bytes @ [b'/', b'*', ..] => {
            let (mut at, mut depth) = (2, 1);
            while depth > 0 {
                (at, depth) = match bytes[at..] {
                    [b'/', b'*', ..] => (at + 2, depth + 1),
                    [b'*', b'/', ..] => (at + 2, depth - 1),
                    [] => return Some(None),
                    _ => (at + 1, depth),
                };
            }
            Some(Some(at))
        }
        _ => None,
    }
}

fn scan(text: &str, first: char) -> (Kind, usize) {
    match text.as_bytes() {
        [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => (Kind::Number, number_length(text.as_bytes())),
        _ if first == '_' || unicode_ident::is_xid_start(first) => {
            (Kind::Word, text.find(|letter| !unicode_ident::is_xid_continue(letter)).unwrap_or(text.len()))
        }
        [b'(' | b')' | b'[' | b']' | b'{' | b'}' | b',' | b';' | b'.', ..] => (Kind::Sign, 1),
        _ => {
            (Kind::Sign, SIGNS.iter().find(|sign| text.starts_with(**sign)).map_or(first.len_utf8(), |sign| sign.len()))
        }
    }
}

/// Letters after a number belong to it, so that `1.0x` is one bad number.
fn number_length(bytes: &[u8]) -> usize {
    let exponent = if matches!(bytes, [b'0', b'x' | b'X', ..]) { b'p' } else { b'e' };
    let (mut length, mut has_point) = (0, false);
    while let Some(&byte) = bytes.get(length) {
        let is_sign = matches!(byte, b'+' | b'-') && bytes[length - 1].to_ascii_lowercase() == exponent;
        let is_point = byte == b'.' && !std::mem::replace(&mut has_point, true);
        if !(byte.is_ascii_alphanumeric() || is_sign || is_point) {
            break;
        }
        length += 1;
    }
    length
}

/// The `<` that may yet turn out to start template lists.
#[derive(Default)]
struct Templates {
    /// Each token's position, with the brackets that were open there.
    pending: Vec<(usize, usize)>,
    depth: usize,
}

impl Templates {
    fn note(&mut self, sign: &str, earlier: &[Token]) {
        match sign {
            "<" if earlier.last().is_some_and(|token| token.kind == Kind::Word) => {
                self.pending.push((earlier.len(), self.depth))
            }
            "(" | "[" => self.depth += 1,
            ")" | "]" | "&&" | "||" => {
                while self.pending.pop_if(|(_, depth)| *depth >= self.depth).is_some() {}
                self.depth = self.depth.saturating_sub(usize::from(sign.len() == 1));
            }
            "==" | "!=" | "<=" | ">=" => {}
            _ if matches!(sign, ";" | "{" | ":") || sign.ends_with('=') => *self = Templates::default(),
            _ => {}
        }
    }

    /// Whether a `>` here ends a list.
    fn close(&mut self, tokens: &mut [Token]) -> bool {
        let start = self.pending.pop_if(|(_, depth)| *depth == self.depth);
        start.inspect(|&(position, _)| tokens[position].kind = Kind::TemplateStart).is_some()
    }
}

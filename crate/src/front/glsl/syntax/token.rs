//! Tokens, as the lexer, the preprocessor and the parser share them.

use super::words::{Symbol, Words};
use crate::source::Span;

macro_rules! punctuation {
    ($($variant:ident = $text:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum Kind {
            Word,
            /// Anything that starts like a number; the parser decides whether it is one.
            Number,
            /// Text in double quotes.
            Text,
            Comment,
            /// A character that GLSL does not have. It is an error only in code that is compiled.
            Stray,
            /// The end of the input, or of a macro's replacement.
            End,
            $($variant,)*
        }

        impl Kind {
            /// The spelling of punctuation; empty for the other kinds.
            pub(crate) fn spelling(self) -> &'static str {
                match self {
                    $(Kind::$variant => $text,)*
                    _ => "",
                }
            }

            pub(crate) fn of_punctuation(bytes: &[u8]) -> Option<Kind> {
                $(if bytes == $text.as_bytes() { return Some(Kind::$variant); })*
                None
            }
        }
    };
}

punctuation! {
    OpenParen = "(", CloseParen = ")", Comma = ",", Semicolon = ";", Dot = ".", Assign = "=",
    Star = "*", Plus = "+", Minus = "-", Slash = "/", OpenBrace = "{", CloseBrace = "}",
    OpenBracket = "[", CloseBracket = "]", Less = "<", Greater = ">", Percent = "%", Question = "?", Colon = ":",
    Bang = "!", Tilde = "~", Ampersand = "&", Bar = "|", Caret = "^", Hash = "#",
    PlusAssign = "+=", MinusAssign = "-=", StarAssign = "*=", SlashAssign = "/=", PercentAssign = "%=",
    Increment = "++", Decrement = "--", Equal = "==", NotEqual = "!=", LessEqual = "<=", GreaterEqual = ">=",
    And = "&&", Or = "||", Xor = "^^", ShiftLeft = "<<", ShiftRight = ">>", Paste = "##",
    AmpersandAssign = "&=", BarAssign = "|=", CaretAssign = "^=", ShiftLeftAssign = "<<=", ShiftRightAssign = ">>=",
}

/// One use of a macro, counted from 1. The default is "not from a macro".
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct ExpansionId(pub u32);

#[derive(Clone, Copy, Debug)]
pub(crate) struct Token {
    pub kind: Kind,
    /// Nothing but comments comes before it on its line.
    pub starts_line: bool,
    /// An empty line comes before it.
    pub after_gap: bool,
    /// It names a macro but was met inside that macro, so it stays a plain word.
    pub inert: bool,
    /// The text of anything but punctuation.
    pub symbol: Symbol,
    /// Where it is spelled: for a token from a macro, in the definition.
    pub span: Span,
    pub expansion: ExpansionId,
}

impl Token {
    pub(crate) fn new(kind: Kind, symbol: Symbol, span: Span) -> Token {
        let expansion = ExpansionId::default();
        Token { kind, starts_line: false, after_gap: false, inert: false, symbol, span, expansion }
    }

    pub(crate) fn text<'a>(&self, words: &'a Words) -> &'a str {
        match self.kind.spelling() {
            "" => words.text(self.symbol),
            punctuation => punctuation,
        }
    }
}

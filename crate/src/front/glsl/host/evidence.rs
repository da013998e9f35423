//! What a host can look at to recognise its shaders.

use crate::front::glsl::Lexed;
use crate::front::glsl::lower::is_plain_type_name;
use crate::front::glsl::syntax::token::Kind;
use crate::options::{Options, Role};
use crate::source::SourceFile;

/// One shader or a pair, before preprocessing.
pub(in crate::front::glsl) struct Evidence<'a> {
    pub shaders: &'a [Lexed<'a>],
    pub options: &'a Options,
    /// From the options or the file's name.
    pub role: Option<Role>,
}

impl Evidence<'_> {
    pub(super) fn files(&self) -> impl Iterator<Item = &SourceFile> {
        self.shaders.iter().map(|shader| shader.file)
    }

    /// Whether a word stands anywhere outside comments.
    pub(super) fn mentions(&self, word: &str) -> bool {
        self.shaders.iter().any(|shader| shader.words.find(word).is_some())
    }

    /// The tokens of the prelude and the shaders, without comments.
    pub(super) fn code(&self) -> impl Iterator<Item = &str> {
        self.shaders.iter().flat_map(|shader| {
            let tokens = shader.tokens.iter().flatten().filter(|token| token.kind != Kind::Comment);
            tokens.map(|token| token.text(&shader.words))
        })
    }

    /// Whether these tokens follow one another somewhere.
    pub(super) fn has(&self, wanted: &[&str]) -> bool {
        let is_word = |text: &str| text.starts_with(|letter: char| letter.is_ascii_alphabetic());
        wanted.iter().all(|text| !is_word(text) || self.mentions(text))
            && self.code().collect::<Vec<_>>().windows(wanted.len()).any(|found| found == wanted)
    }

    /// Whether a name is used, and is nowhere declared or defined.
    pub(super) fn lacks(&self, name: &str) -> bool {
        if !self.mentions(name) {
            return false;
        }
        let (mut previous, mut parentheses) = ("", 0);
        !self.code().any(|text| {
            parentheses += i32::from(text == "(") - i32::from(text == ")");
            let is_type = is_plain_type_name(previous) || previous == "void" || previous.starts_with("sampler");
            let declares = is_type || previous == "define" || (previous == "," && parentheses == 0);
            previous = text;
            declares && text == name
        })
    }
}

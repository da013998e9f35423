//! Interned spellings, and which of them are keywords.

use std::rc::Rc;

use rustc_hash::FxHashMap;

/// An interned name or number.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Symbol(u32);

impl Symbol {
    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Keyword {
    Break,
    Case,
    Continue,
    Default,
    Discard,
    Do,
    Else,
    False,
    For,
    If,
    Layout,
    Precision,
    Return,
    Struct,
    Switch,
    True,
    While,
    Qualifier(Qualifier),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Qualifier {
    Const,
    In,
    Out,
    InOut,
    Attribute,
    Varying,
    Uniform,
    Buffer,
    Shared,
    Flat,
    Smooth,
    NoPerspective,
    Centroid,
    Sample,
    Patch,
    Invariant,
    Precise,
    /// `lowp`, `mediump` or `highp`.
    Precision,
    /// `coherent`, `volatile` or `restrict`.
    Memory,
    ReadOnly,
    WriteOnly,
}

impl Keyword {
    fn of(word: &str) -> Option<Keyword> {
        Some(match word {
            "break" => Keyword::Break,
            "case" => Keyword::Case,
            "continue" => Keyword::Continue,
            "default" => Keyword::Default,
            "discard" => Keyword::Discard,
            "do" => Keyword::Do,
            "else" => Keyword::Else,
            "false" => Keyword::False,
            "for" => Keyword::For,
            "if" => Keyword::If,
            "layout" => Keyword::Layout,
            "precision" => Keyword::Precision,
            "return" => Keyword::Return,
            "struct" => Keyword::Struct,
            "switch" => Keyword::Switch,
            "true" => Keyword::True,
            "while" => Keyword::While,
            _ => Keyword::Qualifier(Qualifier::of(word)?),
        })
    }

    /// Whether some versions of GLSL leave the word free, so that its place decides what it is.
    pub(crate) fn is_contextual(self) -> bool {
        use Qualifier::*;
        matches!(
            self,
            Keyword::Layout
                | Keyword::Qualifier(
                    Buffer
                        | Shared
                        | Smooth
                        | NoPerspective
                        | Centroid
                        | Sample
                        | Patch
                        | Precise
                        | Memory
                        | ReadOnly
                        | WriteOnly
                )
        )
    }
}

impl Qualifier {
    fn of(word: &str) -> Option<Qualifier> {
        Some(match word {
            "const" => Qualifier::Const,
            "in" => Qualifier::In,
            "out" => Qualifier::Out,
            "inout" => Qualifier::InOut,
            "attribute" => Qualifier::Attribute,
            "varying" => Qualifier::Varying,
            "uniform" => Qualifier::Uniform,
            "buffer" => Qualifier::Buffer,
            "shared" => Qualifier::Shared,
            "flat" => Qualifier::Flat,
            "smooth" => Qualifier::Smooth,
            "noperspective" => Qualifier::NoPerspective,
            "centroid" => Qualifier::Centroid,
            "sample" => Qualifier::Sample,
            "patch" => Qualifier::Patch,
            "invariant" => Qualifier::Invariant,
            "precise" => Qualifier::Precise,
            "lowp" | "mediump" | "highp" => Qualifier::Precision,
            "coherent" | "volatile" | "restrict" => Qualifier::Memory,
            "readonly" => Qualifier::ReadOnly,
            "writeonly" => Qualifier::WriteOnly,
            _ => return None,
        })
    }

    /// Whether it says where a variable lives. A declaration has at most one such.
    pub(crate) fn is_storage(self) -> bool {
        use Qualifier::*;
        matches!(self, Const | In | Out | InOut | Attribute | Varying | Uniform | Buffer | Shared)
    }
}

/// The spellings of one compilation. The default symbol is the empty word.
#[derive(Clone)]
pub(crate) struct Words {
    symbols: FxHashMap<Rc<str>, Symbol>,
    entries: Vec<(Rc<str>, Option<Keyword>)>,
}

impl Default for Words {
    fn default() -> Self {
        let symbols = FxHashMap::with_capacity_and_hasher(400, Default::default());
        let mut words = Words { symbols, entries: Vec::with_capacity(400) };
        words.intern("");
        words
    }
}

impl Words {
    pub(crate) fn intern(&mut self, text: &str) -> Symbol {
        self.find(text).unwrap_or_else(|| {
            let (symbol, shared) = (Symbol(self.entries.len() as u32), Rc::<str>::from(text));
            self.entries.push((shared.clone(), Keyword::of(text)));
            self.symbols.insert(shared, symbol);
            symbol
        })
    }

    pub(crate) fn find(&self, text: &str) -> Option<Symbol> {
        self.symbols.get(text).copied()
    }

    pub(crate) fn text(&self, symbol: Symbol) -> &str {
        &self.entries[symbol.index()].0
    }

    pub(crate) fn keyword(&self, symbol: Symbol) -> Option<Keyword> {
        self.entries[symbol.index()].1
    }

    pub(crate) fn count(&self) -> usize {
        self.entries.len()
    }
}

//! The texts of one compilation, and positions in them.

use std::ops::Range;

use serde::{Deserialize, Serialize};

/// A range of bytes in [`Sources`]. All files share one run of offsets, so a span also names its file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Span {
    pub(crate) start: u32,
    pub(crate) end: u32,
}

impl Span {
    /// No place. Offsets start at 1, so this lies in no file.
    pub const NONE: Span = Span { start: 0, end: 0 };

    /// Whether it is [`Span::NONE`].
    pub fn is_none(self) -> bool {
        self == Span::NONE
    }

    /// This span, or `fallback` where there is none.
    pub fn or(self, fallback: Span) -> Span {
        if self.is_none() { fallback } else { self }
    }

    /// The smallest span that covers both.
    pub(crate) fn to(self, other: Span) -> Span {
        let (a, b) = (self.or(other), other.or(self));
        Span { start: a.start.min(b.start), end: a.end.max(b.end) }
    }

    pub(crate) fn contains(self, other: Span) -> bool {
        !other.is_none() && self.start <= other.start && other.end <= self.end
    }

    pub(crate) fn len(self) -> u32 {
        self.end - self.start
    }

    pub(crate) fn is_empty(self) -> bool {
        self.start == self.end
    }
}

/// One text, as the user gave it: a byte-order mark and CRLF stay, so that positions match an editor's.
#[derive(Clone, Debug)]
pub struct SourceFile {
    /// The name that messages give it.
    pub name: String,
    /// Its content.
    pub text: std::sync::Arc<str>,
    /// Whether the compiler wrote it, as a host's prelude, so that the user has no such file.
    pub(crate) is_generated: bool,
    base: u32,
    line_starts: std::sync::OnceLock<Vec<u32>>,
}

impl SourceFile {
    /// The span of a range of bytes in this file's text.
    pub(crate) fn span(&self, bytes: Range<usize>) -> Span {
        Span { start: self.base + bytes.start as u32, end: self.base + bytes.end as u32 }
    }

    /// The bytes of this file that a span covers, cut to the file and to whole characters.
    pub fn bytes(&self, span: Span) -> Range<usize> {
        let local = |offset: u32| self.text.floor_char_boundary(offset.saturating_sub(self.base) as usize);
        local(span.start)..local(span.end.max(span.start))
    }

    /// The zero-based line that holds a byte.
    pub fn line_of(&self, byte: usize) -> usize {
        self.line_starts().partition_point(|&start| start as usize <= byte) - 1
    }

    /// The bytes of a zero-based line, with its line ending and without a byte-order mark.
    pub(crate) fn line(&self, line: usize) -> Range<usize> {
        let start_of = |line: usize| self.line_starts().get(line).map_or(self.text.len(), |&start| start as usize);
        let mark = if line == 0 && self.text.starts_with('\u{feff}') { '\u{feff}'.len_utf8() } else { 0 };
        start_of(line) + mark..start_of(line + 1)
    }

    /// How many characters stand before a byte on its line.
    pub fn column_of(&self, byte: usize) -> usize {
        self.text[self.line(self.line_of(byte)).start.min(byte)..byte].chars().count()
    }

    /// The byte at which each line starts.
    pub(crate) fn line_starts(&self) -> &[u32] {
        self.line_starts.get_or_init(|| {
            std::iter::once(0).chain(self.text.match_indices('\n').map(|(at, _)| at as u32 + 1)).collect()
        })
    }
}

/// Every text that a compilation has read.
#[derive(Clone, Debug, Default)]
pub struct Sources {
    files: Vec<SourceFile>,
}

impl Sources {
    /// Adds a text and returns a cheap copy of its entry, which makes spans.
    pub(crate) fn add(&mut self, name: &str, text: &str) -> SourceFile {
        let base = self.files.last().map_or(1, |last| last.base + last.text.len() as u32 + 1);
        // A carriage return by itself ends a line too. Its stand-in is as long, so positions stay.
        let lines: Vec<String> = text.split("\r\n").map(|line| line.replace('\r', "\n")).collect();
        let file = SourceFile {
            name: name.to_owned(),
            text: lines.join("\r\n").into(),
            is_generated: false,
            base,
            line_starts: Default::default(),
        };
        self.files.push(file.clone());
        file
    }

    /// The same for a text that no user has.
    pub(crate) fn add_generated(&mut self, name: &str, text: &str) -> SourceFile {
        let taken = self.files.iter().filter(|file| file.is_generated).count();
        let name = if taken == 0 { format!("<{name}>") } else { format!("<{name} {}>", taken + 1) };
        let file = SourceFile { is_generated: true, ..self.add(&name, text) };
        self.files.pop();
        self.files.push(file.clone());
        file
    }

    /// In the order in which they were read.
    pub fn files(&self) -> &[SourceFile] {
        &self.files
    }

    /// The position in [`Sources::files`] of the file in which a span starts.
    pub(crate) fn index_of(&self, span: Span) -> Option<usize> {
        self.files.partition_point(|file| file.base <= span.start).checked_sub(1)
    }

    /// The file that a span is in.
    pub fn file_of(&self, span: Span) -> Option<&SourceFile> {
        self.index_of(span).map(|index| &self.files[index])
    }

    /// The text under a span; empty where it has no place.
    pub fn text(&self, span: Span) -> &str {
        self.file_of(span).map_or("", |file| &file.text[file.bytes(span)])
    }
}

//! Positions and messages as an editor counts them: in UTF-16 code units.

use serde::{Deserialize, Serialize};

use crate::back::dot;
use crate::diagnostic::{Code, Diagnostic, Severity};
use crate::ir::{FunctionId, Id, InstId, Place};
use crate::source::{Sources, Span};

/// A range of one source file. `from` and `to` are UTF-16 offsets; `line` and `column` count from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "js", derive(tsify::Tsify))]
pub struct Range {
    pub file: usize,
    pub from: usize,
    pub to: usize,
    pub line: usize,
    pub column: usize,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "js", derive(tsify::Tsify))]
pub struct Label {
    pub range: Range,
    pub text: String,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "js", derive(tsify::Tsify))]
pub struct Message {
    pub severity: Severity,
    pub code: Code,
    pub message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub range: Option<Range>,
    pub labels: Vec<Label>,
    pub notes: Vec<String>,
}

/// Names an instruction across the steps of one compilation: `f0_12`, as its node in a graph.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
#[cfg_attr(feature = "js", derive(tsify::Tsify), tsify(type = "string"))]
pub struct InstructionKey(pub Place);

impl From<InstructionKey> for String {
    fn from(InstructionKey(place): InstructionKey) -> String {
        dot::node_id(place)
    }
}

impl TryFrom<String> for InstructionKey {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let index = |part: &str| part.parse::<u32>().ok().map(|index| index as usize);
        let indices = text
            .strip_prefix('f')
            .and_then(|rest| rest.split_once('_'))
            .and_then(|(function, inst)| index(function).zip(index(inst)));
        let (function, inst) = indices.ok_or_else(|| format!("`{text}` does not name an instruction"))?;
        Ok(InstructionKey(Place { function: FunctionId::new(function), inst: InstId::new(inst) }))
    }
}

/// Converts between the byte offsets and the UTF-16 offsets of one text.
#[derive(Default)]
pub(super) struct Utf16 {
    /// Both offsets just after each character that is not ASCII.
    wide: Vec<(usize, usize)>,
}

impl Utf16 {
    pub(crate) fn new(text: &str) -> Self {
        let mut excess = 0;
        let wide = text.char_indices().filter(|(_, character)| !character.is_ascii()).map(|(byte, character)| {
            excess += character.len_utf8() - character.len_utf16();
            (byte + character.len_utf8(), byte + character.len_utf8() - excess)
        });
        Utf16 { wide: wide.collect() }
    }

    fn before(&self, is_before: impl FnMut(&(usize, usize)) -> bool) -> (usize, usize) {
        self.wide[..self.wide.partition_point(is_before)].last().copied().unwrap_or_default()
    }

    pub(crate) fn offset(&self, byte: usize) -> usize {
        let (bytes, units) = self.before(|&(bytes, _)| bytes <= byte);
        units + (byte - bytes)
    }

    pub(crate) fn byte(&self, offset: usize) -> usize {
        let (bytes, units) = self.before(|&(_, units)| units <= offset);
        bytes.saturating_add(offset - units)
    }
}

/// Turns spans into ranges and back.
pub(crate) struct Positions {
    sources: Sources,
    encodings: Vec<Utf16>,
}

impl Positions {
    pub(crate) fn new(sources: &Sources) -> Self {
        let encodings = sources.files().iter().map(|file| Utf16::new(&file.text)).collect();
        Positions { sources: sources.clone(), encodings }
    }

    pub(crate) fn range(&self, span: Span) -> Option<Range> {
        let index = self.sources.index_of(span)?;
        let (file, encoding) = (&self.sources.files()[index], &self.encodings[index]);
        let bytes = file.bytes(span);
        let (line, from) = (file.line_of(bytes.start), encoding.offset(bytes.start));
        let column = from.saturating_sub(encoding.offset(file.line(line).start)) + 1;
        Some(Range { file: index, from, to: encoding.offset(bytes.end), line: line + 1, column })
    }

    pub(crate) fn span(&self, file: usize, from: usize, to: usize) -> Option<Span> {
        let (source, encoding) = (self.sources.files().get(file)?, &self.encodings[file]);
        let byte = |offset: usize| source.text.floor_char_boundary(encoding.byte(offset));
        Some(source.span(byte(from.min(to))..byte(from.max(to))))
    }

    pub(crate) fn messages(&self, diagnostics: &[Diagnostic]) -> Vec<Message> {
        let label = |(span, text): &(Span, String)| Some(Label { range: self.range(*span)?, text: text.clone() });
        let message = |diagnostic: &Diagnostic| Message {
            severity: diagnostic.severity,
            code: diagnostic.code,
            message: diagnostic.message.to_string(),
            range: self.range(diagnostic.span),
            labels: diagnostic.labels.iter().filter_map(label).collect(),
            notes: diagnostic.notes.clone(),
        };
        diagnostics.iter().map(message).collect()
    }
}

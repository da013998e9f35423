//! Writes IR text, as lines that say what each part of them shows.

mod declarations;
mod fragment;
mod function;

use std::fmt::{Display, Write};
use std::ops::Range;
use std::sync::Arc;

use serde_json::Value as Json;

use super::attributes::Attributes;
use super::{Names, VERSION};
use crate::ir::{FunctionId, InstId, Item, Module, Notation, Symbol, Value};
use crate::ops::Op;
use crate::registry::syntax::is_word;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Line {
    /// Without its indentation.
    pub text: String,
    /// The levels of indentation, each of two spaces.
    pub depth: u16,
    pub kind: LineKind,
    /// The global or function that the line is part of.
    pub item: Option<Item>,
    /// The instruction that the line shows, or whose region it opens or closes.
    pub inst: Option<InstId>,
    pub marks: Vec<Mark>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum LineKind {
    Blank,
    /// The version, the settings, a struct, a fragment, a global or the head of a function.
    Declaration,
    /// The one line that stands for its instruction. A `yield` without values has none.
    Instruction,
    /// The text of a declaration's comment, or a later line of a comment instruction.
    Comment,
    /// Opens the region at this position in its instruction: `} else {`, `case 1 {`.
    Region(u32),
    Close,
}

/// A part of a line's text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Mark {
    pub bytes: Range<usize>,
    pub kind: MarkKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum MarkKind {
    Defines(Value),
    Uses(Value),
    Op(Op),
    Callee(FunctionId),
}

/// A module as IR text.
pub(crate) fn print(module: &Module) -> String {
    let mut text = String::new();
    for line in Printer::new(module).lines() {
        text.extend(std::iter::repeat_n("  ", line.depth.into()));
        text.push_str(&line.text);
        text.push('\n');
    }
    text
}

pub(crate) struct Printer<'m> {
    pub(crate) names: Names<'m>,
}

impl<'m> Printer<'m> {
    pub(crate) fn new(module: &'m Module) -> Self {
        Printer { names: Names::new(module) }
    }

    /// The whole module: [`Printer::declarations`], then each function after a blank line.
    pub(crate) fn lines(&self) -> Vec<Line> {
        let mut lines = self.declarations();
        for (id, _) in self.names.module.functions.iter() {
            lines.push(Line::blank());
            lines.extend(self.function(id));
        }
        lines
    }

    /// Everything but the functions.
    pub(crate) fn declarations(&self) -> Vec<Line> {
        let mut out = Output::new(&self.names, None);
        out.line(LineKind::Declaration, None).put(format_args!("slir {VERSION}"));
        out.declarations();
        out.lines
    }

    pub(crate) fn function(&self, id: FunctionId) -> Vec<Line> {
        let mut out = Output::new(&self.names, Some(Item::Function(id)));
        out.function(id);
        out.lines
    }
}

impl Line {
    fn blank() -> Line {
        Line { text: String::new(), depth: 0, kind: LineKind::Blank, item: None, inst: None, marks: Vec::new() }
    }
}

struct Output<'a> {
    names: &'a Names<'a>,
    module: &'a Module,
    lines: Vec<Line>,
    item: Option<Item>,
    depth: u16,
}

impl<'a> Output<'a> {
    fn new(names: &'a Names<'a>, item: Option<Item>) -> Self {
        Output { names, module: names.module, lines: Vec::new(), item, depth: 0 }
    }

    fn line(&mut self, kind: LineKind, inst: Option<InstId>) -> &mut Self {
        let text = String::with_capacity(48);
        self.lines.push(Line { text, depth: self.depth, kind, item: self.item, inst, marks: Vec::new() });
        self
    }

    fn current(&mut self) -> &mut Line {
        self.lines.last_mut().expect("a line has been started")
    }

    fn put(&mut self, text: impl Display) -> &mut Self {
        let _ = write!(self.current().text, "{text}");
        self
    }

    fn mark(&mut self, text: &str, kind: MarkKind) -> &mut Self {
        let line = self.current();
        line.marks.push(Mark { bytes: line.text.len()..line.text.len() + text.len(), kind });
        line.text.push_str(text);
        self
    }

    fn list<T>(&mut self, items: impl IntoIterator<Item = T>, mut write: impl FnMut(&mut Self, T)) -> &mut Self {
        for (index, item) in items.into_iter().enumerate() {
            write(self.put(if index == 0 { "" } else { ", " }), item);
        }
        self
    }

    fn attributes(&mut self, attributes: &Attributes) -> &mut Self {
        if attributes.is_empty() {
            return self;
        }
        self.put(" [").list(attributes, |out, (key, value)| {
            out.put(key);
            if *value != Json::Bool(true) {
                out.put(" = ").attribute(value, matches!(key.as_str(), "sampler_of" | "keeps" | "keeps_pairs"));
            }
        });
        self.put("]")
    }

    fn notation(&mut self, notation: &Option<Arc<Notation>>) {
        let written = super::attributes::of_notation(self.module, notation);
        if !written.is_empty() {
            self.put(" as").attributes(&written);
        }
    }

    fn attribute(&mut self, value: &Json, names_item: bool) {
        match value {
            Json::String(text) if names_item || is_word(text) => self.put(text),
            Json::String(text) => self.put(format_args!("{text:?}")),
            Json::Array(items) => self.put("[").list(items, |out, item| out.attribute(item, names_item)).put("]"),
            _ => self.put(value),
        };
    }

    /// Ends the current line with a text, as one string for each of its lines.
    fn strings(&mut self, text: Symbol) {
        let (indent, inst) = (self.current().text.len(), self.current().inst);
        for (index, line) in self.module[text].split('\n').enumerate() {
            if index > 0 {
                self.line(LineKind::Comment, inst).put(" ".repeat(indent));
            }
            self.put(format_args!(" {line:?}"));
        }
    }

    fn comment(&mut self, keyword: &str, text: Option<Symbol>) {
        if let Some(text) = text {
            self.line(LineKind::Comment, None).put(keyword).strings(text);
        }
    }
}

//! The IR after a step, line by line.

use serde::Serialize;

use super::position::Utf16;
use super::{Inspector, InstructionKey};
use crate::ir::{FunctionId, Item, Module, Place, Value};
use crate::text::{self, LineKind, MarkKind, Names, Printer};

#[derive(Clone, Debug, Default, Serialize)]
#[cfg_attr(feature = "js", derive(tsify::Tsify))]
pub struct Listing {
    /// Every function that the filter could name.
    pub functions: Vec<String>,
    pub lines: Vec<Line>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "js", derive(tsify::Tsify))]
#[serde(rename_all = "lowercase")]
pub enum LineStatus {
    Same,
    Added,
    Removed,
    Changed,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "js", derive(tsify::Tsify))]
pub struct Line {
    /// Without its indentation.
    pub text: String,
    pub depth: u16,
    pub status: LineStatus,
    /// Whether a removed or added line is one end of a move: to another place, or into or out of a region.
    pub moved: bool,
    /// What a changed line said before.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub before: Option<String>,
    /// The instruction that the line shows.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub instruction: Option<InstructionKey>,
    /// Its op, by the name in the catalog.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub op: Option<String>,
    /// The values that the line defines and uses.
    pub marks: Vec<Mark>,
}

/// A part of a text that stands for an instruction.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "js", derive(tsify::Tsify))]
pub struct Mark {
    pub from: usize,
    pub to: usize,
    pub instruction: InstructionKey,
}

impl Mark {
    pub(super) fn new(encoding: &Utf16, bytes: &std::ops::Range<usize>, place: Place) -> Mark {
        Mark { from: encoding.offset(bytes.start), to: encoding.offset(bytes.end), instruction: InstructionKey(place) }
    }
}

/// A module's lines, or one function's, and the names of all its functions.
pub(super) fn print(module: &Module, function: Option<&str>) -> (Vec<text::Line>, Vec<String>) {
    let printer = Printer::new(module);
    let named = || module.functions.iter().map(|(id, _)| (id, function_label(&printer.names, id)));
    let lines = match function {
        Some(wanted) => named().filter(|(_, name)| *name == wanted).flat_map(|(id, _)| printer.function(id)).collect(),
        None => printer.lines(),
    };
    (lines, named().map(|(_, name)| name.to_owned()).collect())
}

/// How a filter names a function: as the IR does, which tells overloads apart, but without the `@`.
pub(super) fn function_label<'a>(names: &'a Names, id: FunctionId) -> &'a str {
    &names.function(id)[1..]
}

impl Line {
    pub(super) fn new(line: text::Line, status: LineStatus) -> Line {
        let place = |inst| match line.item {
            Some(Item::Function(function)) => Some(Place { function, inst }),
            _ => None,
        };
        let encoding = Utf16::new(&line.text);
        let marks = line.marks.iter().filter_map(|mark| match mark.kind {
            MarkKind::Defines(Value::Inst(inst)) | MarkKind::Uses(Value::Inst(inst)) => {
                Some(Mark::new(&encoding, &mark.bytes, place(inst)?))
            }
            _ => None,
        });
        let op = line.marks.iter().find(|mark| matches!(mark.kind, MarkKind::Op(_)));
        Line {
            marks: marks.collect(),
            op: op.map(|mark| line.text[mark.bytes.clone()].to_owned()),
            instruction: line.inst.filter(|_| line.kind == LineKind::Instruction).and_then(place).map(InstructionKey),
            text: line.text,
            depth: line.depth,
            status,
            moved: false,
            before: None,
        }
    }
}

impl Inspector {
    pub fn listing(&self, step: usize, function: Option<&str>) -> Listing {
        let (lines, functions) = self.at(step, |module| print(module, function)).unwrap_or_default();
        Listing { functions, lines: lines.into_iter().map(|line| Line::new(line, LineStatus::Same)).collect() }
    }

    /// The line that defines an instruction, parameter or result.
    pub(super) fn line_of(&self, step: usize, place: Place) -> Option<String> {
        let defines = |line: &text::Line| {
            let is_marked = line.marks.iter().any(|mark| mark.kind == MarkKind::Defines(place.inst.into()));
            is_marked || (line.kind == LineKind::Instruction && line.inst == Some(place.inst))
        };
        let lines = self.at(step, |module| Printer::new(module).function(place.function))?;
        lines.into_iter().find(defines).map(|line| line.text)
    }

    /// Constants or globals as the IR spells them.
    pub(super) fn value_texts(&self, step: usize, values: &[Value]) -> Vec<String> {
        let spell = |module: &Module| {
            let names = Names::new(module);
            let text = |&value: &Value| match value {
                Value::Global(id) if module.globals.get(id).is_none() => {
                    let mut earlier = self.compilation.trace.steps[..step].iter().rev();
                    let global = earlier.find_map(|earlier| earlier.after.globals.get(id));
                    global.map_or("a global".to_owned(), |global| format!("@{}", &module[global.name]))
                }
                _ => names.value(value),
            };
            values.iter().map(text).collect()
        };
        self.at(step, spell).unwrap_or_default()
    }
}

//! Gives each instruction a place: its line in the source that the binary embeds, or else in a disassembly.

use rustc_hash::FxHashMap;
use spirv::Op;

use super::binary::{Binary, Id, Instruction};
use crate::source::{SourceFile, Sources, Span};

/// A version follows. Later ones only add instructions.
const DEBUG_INFO: &str = "NonSemantic.Shader.DebugInfo.";
// The instructions of that set.
const DEBUG_SOURCE: u32 = 35;
const DEBUG_SOURCE_CONTINUED: u32 = 102;
const DEBUG_LINE: u32 = 103;
const DEBUG_NO_LINE: u32 = 104;

/// Returns the place of the last instruction, after which a fault of the binary lies.
pub(super) fn locate(binary: &mut Binary, name: &str, sources: &mut Sources) -> Span {
    let debug_set = binary.instructions.iter().find(|it| it.op == Op::ExtInstImport && it.text.starts_with(DEBUG_INFO));
    let debug_set = debug_set.map(|import| import.id);
    let debug_op = |it: &Instruction| (it.op == Op::ExtInst && Some(it.word(0)) == debug_set).then(|| it.word(1));
    let has_lines = binary.instructions.iter().any(|it| it.op == Op::Line || debug_op(it) == Some(DEBUG_LINE));
    let files = if has_lines { embedded_files(binary, debug_op, sources) } else { FxHashMap::default() };
    if !files.is_empty() {
        follow_lines(binary, debug_op, &files);
    } else if !binary.instructions.is_empty() {
        let file = sources.add_generated(&format!("disassembly of {name}"), &binary.disassembly);
        for (line, instruction) in binary.instructions.iter_mut().enumerate() {
            instruction.span = line_span(&file, line);
        }
    }
    binary.instructions.last().map_or(Span::NONE, |last| last.span)
}

fn follow_lines(
    binary: &mut Binary,
    debug_op: impl Fn(&Instruction) -> Option<u32>,
    files: &FxHashMap<Id, SourceFile>,
) {
    let place = |file: Id, line: u32| Some(line_span(files.get(&file)?, line.checked_sub(1)? as usize));
    let (mut numbers, mut current) = (FxHashMap::default(), None);
    for it in &mut binary.instructions {
        match (it.op, debug_op(it)) {
            (Op::Constant, _) => _ = numbers.insert(it.id, it.word(0)),
            (Op::Line, _) => current = place(it.word(0), it.word(1)),
            (_, Some(DEBUG_LINE)) => current = numbers.get(&it.word(3)).and_then(|&line| place(it.word(2), line)),
            (Op::NoLine | Op::FunctionEnd, _) | (_, Some(DEBUG_NO_LINE)) => current = None,
            _ => {}
        }
        it.span = current.unwrap_or(Span::NONE);
    }
}

/// By each id that lines name them with.
fn embedded_files(
    binary: &Binary,
    debug_op: impl Fn(&Instruction) -> Option<u32>,
    sources: &mut Sources,
) -> FxHashMap<Id, SourceFile> {
    let strings = binary.instructions.iter().filter(|it| it.op == Op::String);
    let strings: FxHashMap<Id, &str> = strings.map(|it| (it.id, it.text.as_str())).collect();
    // Each text is taken once, so that the files are no larger than the binary.
    let mut texts = strings.clone();
    let mut found: Vec<([Id; 2], String)> = Vec::new();
    for it in &binary.instructions {
        match (it.op, debug_op(it), found.last_mut()) {
            (Op::Source, ..) => found.push(([it.word(2); 2], it.text.clone())),
            (_, Some(DEBUG_SOURCE), _) => {
                found.push(([it.word(2), it.id], texts.remove(&it.word(3)).unwrap_or_default().to_owned()));
            }
            (Op::SourceContinued, _, Some((_, text))) => *text += &it.text,
            (_, Some(DEBUG_SOURCE_CONTINUED), Some((_, text))) => {
                *text += texts.remove(&it.word(2)).unwrap_or_default()
            }
            _ => {}
        }
    }
    let mut files = FxHashMap::default();
    for (ids, text) in &found {
        // glslang puts its options before the text.
        let after_options = text.split_once("#line 1\n").filter(|_| text.starts_with("// OpModuleProcessed"));
        let text = after_options.map_or(text.as_str(), |(_, rest)| rest);
        // After a `#line`, the numbers are those of some other file.
        if !text.is_empty() && !text.contains("#line") {
            let file = sources.add_generated(strings.get(&ids[0]).unwrap_or(&"source"), text);
            files.extend(ids.map(|id| (id, file.clone())));
        }
    }
    files
}

fn line_span(file: &SourceFile, line: usize) -> Span {
    let bytes = file.line(line);
    let text = &file.text[bytes.clone()];
    let start = bytes.end - text.trim_start().len();
    if text.trim().is_empty() { Span::NONE } else { file.span(start..start + text.trim().len()) }
}

//! The instructions of a binary. rspirv knows the grammar: which operands each one has, and which are ids.

use rspirv::binary::{Consumer, Disassemble, ParseAction};
use rspirv::dr;
use smallvec::SmallVec;
use spirv::Op;

use super::damaged;
use crate::diagnostic::Diagnostic;
use crate::source::Span;

pub(super) type Id = u32;

const HEADER_WORDS: usize = 5;
const MAX_BYTES: usize = 16 << 20;

pub(super) struct Instruction {
    /// For an `OpSpecConstantOp`, the op that it holds.
    pub op: Op,
    /// The result's type and id; zero where it has none.
    pub ty: Id,
    pub id: Id,
    /// The operands after those.
    pub words: SmallVec<[u32; 4]>,
    /// Those of them that are ids.
    pub ids: SmallVec<[Id; 4]>,
    /// The string among them.
    pub text: String,
    pub span: Span,
}

impl Instruction {
    /// Zero past the end.
    pub(super) fn word(&self, position: usize) -> u32 {
        self.words.get(position).copied().unwrap_or(0)
    }

    pub(super) fn rest(&self, from: usize) -> &[u32] {
        self.words.get(from..).unwrap_or_default()
    }
}

#[derive(Default)]
pub(super) struct Binary {
    pub instructions: Vec<Instruction>,
    /// A line for each of them.
    pub disassembly: String,
}

impl Binary {
    /// The instructions up to the first fault, and that fault.
    pub(super) fn parse(bytes: &[u8]) -> (Binary, Option<Diagnostic>) {
        let words = match words(bytes) {
            Ok(words) => words,
            Err(fault) => return (Binary::default(), Some(fault)),
        };
        let (mut rest, mut frames, mut fault) = (&words[HEADER_WORDS..], Vec::new(), None);
        while let Some(&first) = rest.first() {
            let Some(frame) = rest.split_off(..(first >> 16) as usize).filter(|frame| !frame.is_empty()) else {
                fault = Some(damaged("it is cut short"));
                break;
            };
            frames.push(unwrapped(frame));
        }
        let stream: Vec<u32> = words[..HEADER_WORDS].iter().chain(frames.iter().flatten()).copied().collect();
        let mut collector = Collector { frames: frames.iter(), binary: Binary::default(), float: None };
        let parsed = rspirv::binary::parse_words(stream, &mut collector);
        (collector.binary, parsed.err().map(|error| damaged(&error.to_string())).or(fault))
    }
}

fn words(bytes: &[u8]) -> Result<Vec<u32>, Diagnostic> {
    if bytes.len() > MAX_BYTES {
        return Err(Diagnostic::limit(Span::NONE, format!("this SPIR-V is over the limit of {} MiB", MAX_BYTES >> 20)));
    }
    let (words, left_over) = bytes.as_chunks::<4>();
    let decode = [u32::from_le_bytes, u32::from_be_bytes]
        .into_iter()
        .find(|decode| words.first().is_some_and(|&first| decode(first) == spirv::MAGIC_NUMBER))
        .ok_or_else(|| Diagnostic::error(Span::NONE, "this is not SPIR-V: it does not start with the magic number"))?;
    if words.len() < HEADER_WORDS || !left_over.is_empty() {
        return Err(damaged("it is cut short"));
    }
    Ok(words.iter().map(|&word| decode(word)).collect())
}

/// An `OpSpecConstantOp` holds an ordinary instruction, and is read as that.
fn unwrapped(frame: &[u32]) -> SmallVec<[u32; 8]> {
    const WRAPPER: u32 = Op::SpecConstantOp as u32;
    match *frame {
        [first, ty, id, op, ref operands @ ..] if first & 0xffff == WRAPPER => {
            let op = if op == WRAPPER { 0xffff } else { op.min(0xffff) };
            [((first >> 16) - 1) << 16 | op, ty, id].into_iter().chain(operands.iter().copied()).collect()
        }
        _ => frame.into(),
    }
}

struct Collector<'a> {
    frames: std::slice::Iter<'a, SmallVec<[u32; 8]>>,
    binary: Binary,
    /// The type `f32`, whose constants are shown as numbers.
    float: Option<Id>,
}

impl Consumer for Collector<'_> {
    fn initialize(&mut self) -> ParseAction {
        ParseAction::Continue
    }

    fn finalize(&mut self) -> ParseAction {
        ParseAction::Continue
    }

    fn consume_header(&mut self, _: dr::ModuleHeader) -> ParseAction {
        ParseAction::Continue
    }

    fn consume_instruction(&mut self, parsed: dr::Instruction) -> ParseAction {
        let skipped = 1 + parsed.result_type.iter().chain(&parsed.result_id).count();
        let text = |operand: &dr::Operand| match operand {
            dr::Operand::LiteralString(text) => Some(text.clone()),
            _ => None,
        };
        let instruction = Instruction {
            op: parsed.class.opcode,
            ty: parsed.result_type.unwrap_or(0),
            id: parsed.result_id.unwrap_or(0),
            words: self.frames.next().and_then(|frame| frame.get(skipped..)).unwrap_or_default().into(),
            ids: parsed.operands.iter().filter_map(dr::Operand::id_ref_any).collect(),
            text: parsed.operands.iter().find_map(text).unwrap_or_default(),
            span: Span::NONE,
        };
        let Instruction { op, ty, id, .. } = instruction;
        if op == Op::TypeFloat && instruction.word(0) == 32 {
            self.float = Some(id);
        }
        self.binary.disassembly += &match op {
            Op::Constant | Op::SpecConstant if self.float == Some(ty) => {
                format!("%{id} = Op{op:?} %{ty} {:?}", f32::from_bits(instruction.word(0)))
            }
            _ => parsed.disassemble().replace("  ", " "),
        };
        self.binary.disassembly.push('\n');
        self.binary.instructions.push(instruction);
        ParseAction::Continue
    }
}

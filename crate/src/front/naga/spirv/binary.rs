//! A SPIR-V module as a list of instructions.

use smallvec::SmallVec;
use spirv::{MAGIC_NUMBER, Op};

use super::{Result, damaged};

pub(crate) type Id = u32;

const HEADER_WORDS: usize = 5;
/// The bound on ids that SPIR-V itself sets.
const MAX_ID: Id = 4_194_303;

#[derive(Clone, Debug)]
pub(crate) struct Instruction {
    pub op: Op,
    pub words: SmallVec<[u32; 6]>,
}

impl Instruction {
    pub(crate) fn new(op: Op, words: &[u32]) -> Self {
        Instruction { op, words: words.into() }
    }

    pub(crate) fn name(id: Id, name: &str) -> Self {
        let mut bytes = name.as_bytes().to_vec();
        bytes.resize(bytes.len() / 4 * 4 + 4, 0);
        let text = bytes.as_chunks().0.iter().map(|word| u32::from_le_bytes(*word));
        Instruction { op: Op::Name, words: std::iter::once(id).chain(text).collect() }
    }

    /// An operand; zero, which is never an id, if the instruction is too short.
    pub(crate) fn word(&self, index: usize) -> u32 {
        self.words.get(index).copied().unwrap_or(0)
    }

    pub(crate) fn rest(&self, from: usize) -> &[u32] {
        self.words.get(from..).unwrap_or_default()
    }

    /// The string that starts at an operand, and the index of the operand after it.
    pub(crate) fn string(&self, from: usize) -> (String, usize) {
        let bytes: Vec<u8> =
            self.rest(from).iter().flat_map(|word| word.to_le_bytes()).take_while(|&b| b != 0).collect();
        (String::from_utf8_lossy(&bytes).into_owned(), from + bytes.len() / 4 + 1)
    }

    /// The id that it defines, and that id's type if it has one.
    pub(crate) fn result(&self) -> Option<(Id, Option<Id>)> {
        match self.op {
            op if op.is_type() || op == Op::Label => Some((self.word(0), None)),
            Op::Store
            | Op::CopyMemory
            | Op::ImageWrite
            | Op::AtomicStore
            | Op::ControlBarrier
            | Op::MemoryBarrier
            | Op::SelectionMerge
            | Op::LoopMerge
            | Op::DemoteToHelperInvocation
            | Op::FunctionEnd => None,
            _ if self.ends_block() => None,
            _ => Some((self.word(1), Some(self.word(0)))),
        }
    }

    /// The labels that it names.
    pub(crate) fn targets(&self) -> Vec<Id> {
        match self.op {
            Op::Branch | Op::SelectionMerge => vec![self.word(0)],
            Op::LoopMerge => vec![self.word(0), self.word(1)],
            Op::BranchConditional => vec![self.word(1), self.word(2)],
            Op::Switch => self.rest(1).iter().step_by(2).copied().collect(),
            _ => Vec::new(),
        }
    }

    pub(crate) fn ends_block(&self) -> bool {
        use Op::{Branch, BranchConditional, Kill, Return, ReturnValue, Switch, TerminateInvocation, Unreachable};
        matches!(
            self.op,
            Branch | BranchConditional | Switch | Return | ReturnValue | Kill | TerminateInvocation | Unreachable
        )
    }
}

/// The sections of a module. Debug information other than names is left out.
#[derive(Default)]
pub(crate) struct Binary {
    bound: Id,
    /// Capabilities, extensions, entry points and their modes.
    pub preamble: Vec<Instruction>,
    pub names: Vec<Instruction>,
    pub decorations: Vec<Instruction>,
    /// Types, constants and global variables.
    pub declarations: Vec<Instruction>,
    /// Each from its `OpFunction` to its `OpFunctionEnd`.
    pub functions: Vec<Vec<Instruction>>,
}

impl Binary {
    pub(crate) fn parse(bytes: &[u8]) -> Result<Binary> {
        let (chunks, tail) = bytes.as_chunks::<4>();
        let read = match chunks.first() {
            Some(first) if u32::from_le_bytes(*first) == MAGIC_NUMBER => u32::from_le_bytes,
            Some(first) if u32::from_be_bytes(*first) == MAGIC_NUMBER => u32::from_be_bytes,
            _ => return Err("this is not SPIR-V: it does not start with the magic number".to_owned()),
        };
        let words: Vec<u32> = chunks.iter().map(|chunk| read(*chunk)).collect();
        if !tail.is_empty() || words.len() <= HEADER_WORDS {
            return Err(damaged("it is cut short"));
        }
        let mut binary = Binary { bound: words[3], ..Binary::default() };
        if binary.bound > MAX_ID {
            return Err(damaged("its bound on ids is too high"));
        }
        let mut rest = &words[HEADER_WORDS..];
        while let Some(&first) = rest.first() {
            let whole = rest.split_off(..(first >> 16) as usize).ok_or_else(|| damaged("it is cut short"))?;
            let op = Op::from_u32(first & 0xffff).filter(|_| !whole.is_empty());
            binary.place(Instruction::new(op.ok_or_else(|| damaged("it holds an unknown instruction"))?, &whole[1..]));
        }
        Ok(binary)
    }

    fn place(&mut self, instruction: Instruction) {
        let is_open = |function: &&mut Vec<Instruction>| function.last().is_some_and(|last| last.op != Op::FunctionEnd);
        match (instruction.op, self.functions.last_mut().filter(is_open)) {
            (Op::Name | Op::MemberName, _) => self.names.push(instruction),
            (op, _) if op.is_debug() || op == Op::Nop => {}
            (op, _) if op.is_annotation() => self.decorations.push(instruction),
            (Op::Function, _) => self.functions.push(vec![instruction]),
            (_, Some(function)) => function.push(instruction),
            (Op::Capability | Op::Extension | Op::ExtInstImport | Op::MemoryModel, _)
            | (Op::EntryPoint | Op::ExecutionMode | Op::ExecutionModeId, _) => self.preamble.push(instruction),
            _ => self.declarations.push(instruction),
        }
    }

    pub(crate) fn bound(&self) -> Id {
        self.bound
    }

    pub(crate) fn fresh_id(&mut self) -> Id {
        self.bound += 1;
        self.bound - 1
    }

    pub(crate) fn words(&self) -> Vec<u32> {
        let mut words = vec![MAGIC_NUMBER, 0x0001_0000, 0, self.bound, 0];
        let sections = [&self.preamble, &self.names, &self.decorations, &self.declarations];
        for instruction in sections.into_iter().chain(&self.functions).flatten() {
            words.push((instruction.words.len() as u32 + 1) << 16 | instruction.op as u32);
            words.extend(&instruction.words);
        }
        words
    }
}

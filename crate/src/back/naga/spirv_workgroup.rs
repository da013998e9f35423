//! Leaves out the layout of the types in workgroup memory.
//!
//! Vulkan forbids offsets and strides there (VUID-StandaloneSpirv-None-10684), and naga gives them to every array and
//! struct, whatever the module and the options are. So this is the one place where its SPIR-V is edited, and only
//! decorations are dropped. The export gives these variables types that no buffer shares.

use rustc_hash::{FxHashMap, FxHashSet};
use spirv::{Decoration, Op, StorageClass};

const HEADER_WORDS: usize = 5;

struct Instruction<'a> {
    op: Option<Op>,
    words: &'a [u32],
}

pub(super) fn without_explicit_layout(words: &[u32]) -> Vec<u32> {
    let (header, rest) = words.split_at(HEADER_WORDS);
    let instructions = split(rest);
    let types = workgroup_types(&instructions);
    let mut kept = header.to_vec();
    for instruction in &instructions {
        if !laid_out_type(instruction).is_some_and(|id| types.contains(&id)) {
            kept.extend_from_slice(instruction.words);
        }
    }
    kept
}

fn split(mut words: &[u32]) -> Vec<Instruction<'_>> {
    let mut instructions = Vec::new();
    while let Some(&first) = words.first() {
        let (own, rest) = words.split_at((first >> 16) as usize);
        instructions.push(Instruction { op: Op::from_u32(first & 0xffff), words: own });
        words = rest;
    }
    instructions
}

/// The ids of the types of workgroup variables, and of all their parts.
fn workgroup_types(instructions: &[Instruction]) -> FxHashSet<u32> {
    let mut parts = FxHashMap::<u32, &[u32]>::default();
    let mut pending = Vec::new();
    for Instruction { op, words } in instructions {
        let (id, inner) = match op {
            Some(Op::TypeArray) => (words[1], &words[2..3]),
            Some(Op::TypeStruct) => (words[1], &words[2..]),
            Some(Op::TypePointer) => (words[1], &words[3..]),
            Some(Op::Variable) if words[3] == StorageClass::Workgroup as u32 => {
                pending.push(words[1]);
                continue;
            }
            _ => continue,
        };
        parts.insert(id, inner);
    }
    let mut types = FxHashSet::default();
    while let Some(id) = pending.pop() {
        if types.insert(id) {
            pending.extend_from_slice(parts.get(&id).copied().unwrap_or_default());
        }
    }
    types
}

/// The type to which a decoration gives an offset, a stride or an order.
fn laid_out_type(instruction: &Instruction) -> Option<u32> {
    let decoration = match instruction.op {
        Some(Op::Decorate) => instruction.words[2],
        Some(Op::MemberDecorate) => instruction.words[3],
        _ => return None,
    };
    let is_layout = matches!(
        Decoration::from_u32(decoration),
        Some(Decoration::ArrayStride | Decoration::Offset | Decoration::MatrixStride | Decoration::ColMajor)
    );
    is_layout.then_some(instruction.words[1])
}

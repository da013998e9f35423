//! The two places where naga's SPIR-V is edited, since it is invalid there whatever the module and the options are.
//!
//! - Vulkan forbids offsets and strides in workgroup memory (VUID-StandaloneSpirv-None-10684), and naga gives them to
//!   every array and struct. They are dropped. The export gives these variables types that no buffer shares.
//! - naga counts the layers of every texture with `OpImageQuerySizeLod`, which storage and multisampled ones do not
//!   take. They get `OpImageQuerySize`.

use rustc_hash::{FxHashMap, FxHashSet};
use spirv::{Decoration, Op, StorageClass};

const HEADER_WORDS: usize = 5;

struct Instruction<'a> {
    op: Option<Op>,
    words: &'a [u32],
}

pub(super) fn amend(words: &[u32]) -> Vec<u32> {
    let (header, rest) = words.split_at(HEADER_WORDS);
    let instructions = split(rest);
    let in_workgroup = workgroup_types(&instructions);
    let without_levels = images_without_levels(&instructions);
    let mut amended = header.to_vec();
    for instruction in &instructions {
        match *instruction.words {
            _ if laid_out_type(instruction).is_some_and(|id| in_workgroup.contains(&id)) => {}
            [_, ty, result, image, _level]
                if instruction.op == Some(Op::ImageQuerySizeLod) && without_levels.contains(&image) =>
            {
                let word_count = 4;
                amended.extend([word_count << 16 | Op::ImageQuerySize as u32, ty, result, image]);
            }
            _ => amended.extend_from_slice(instruction.words),
        }
    }
    amended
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

/// The ids of the storage and multisampled image types, and of their values.
fn images_without_levels(instructions: &[Instruction]) -> FxHashSet<u32> {
    /// The `Sampled` operand of a storage image's type.
    const STORAGE: u32 = 2;
    let mut ids = FxHashSet::default();
    for instruction in instructions {
        let id = match (instruction.op, instruction.words) {
            (Some(Op::TypeImage), &[_, id, _, _, _, _, multisampled, sampled, ..])
                if multisampled != 0 || sampled == STORAGE =>
            {
                id
            }
            (Some(Op::Load | Op::FunctionParameter), &[_, ty, id, ..]) if ids.contains(&ty) => id,
            _ => continue,
        };
        ids.insert(id);
    }
    ids
}

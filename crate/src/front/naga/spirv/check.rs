//! Refuses what WebGPU cannot express, by name, and the damage on which naga's reader would panic.

use rustc_hash::{FxHashMap, FxHashSet};
use spirv::{Capability, Op};

use super::binary::{Binary, Id, Instruction};
use super::index::Index;
use super::{Result, damaged, inexpressible};

/// Selections and loops around an instruction.
pub(crate) const MAX_CONTROL_DEPTH: usize = 127;
/// Types and constants inside one another.
pub(crate) const MAX_TYPE_DEPTH: u32 = 64;
/// Bytes in one type.
pub(crate) const MAX_TYPE_SIZE: u64 = 1 << 28;

pub(crate) fn capabilities(binary: &Binary) -> Result<()> {
    let declared = binary.preamble.iter().filter(|instruction| instruction.op == Op::Capability);
    for capability in declared.filter_map(|instruction| Capability::from_u32(instruction.word(0))) {
        return Err(inexpressible(match capability {
            Capability::Kernel => "OpenCL kernels",
            Capability::RayQueryKHR | Capability::RayTracingKHR | Capability::RayTracingNV => "ray tracing",
            Capability::PhysicalStorageBufferAddresses => "buffer device addresses",
            Capability::SparseResidency => "sparse textures",
            Capability::FragmentBarycentricKHR => "barycentric coordinates",
            Capability::FragmentShadingRateKHR => "variable shading rates",
            Capability::MultiView => "multiview rendering",
            Capability::VariablePointers | Capability::VariablePointersStorageBuffer => "variable pointers",
            Capability::SampledBuffer | Capability::ImageBuffer => "texel buffers",
            _ => continue,
        }));
    }
    Ok(())
}

/// Every declaration uses only earlier ones, and none is too deep.
pub(crate) fn declarations(binary: &Binary) -> Result<()> {
    let mut depths = FxHashMap::<Id, u32>::default();
    for declaration in &binary.declarations {
        let (id, ty) = declaration.result().ok_or_else(|| damaged("an instruction is outside every function"))?;
        let parts = match declaration.op {
            Op::TypeVector | Op::TypeMatrix | Op::TypeImage | Op::TypeSampledImage => declaration.words.get(1..2),
            Op::TypeArray | Op::TypeRuntimeArray | Op::TypeStruct | Op::TypeFunction => declaration.words.get(1..),
            Op::TypePointer | Op::ConstantComposite | Op::SpecConstantComposite => declaration.words.get(2..),
            Op::SpecConstantOp => declaration.words.get(3..4),
            _ => Some(&[][..]),
        };
        let mut depth = 0;
        for part in parts.ok_or_else(|| damaged("a declaration is cut short"))?.iter().chain(&ty) {
            depth = depth.max(1 + depths.get(part).ok_or_else(|| undefined(*part))?);
        }
        if depth > MAX_TYPE_DEPTH {
            return Err(format!("types or constants are nested more than {MAX_TYPE_DEPTH} deep"));
        }
        if id == 0 || id >= binary.bound() || depths.insert(id, depth).is_some() {
            return Err(damaged(&format!("%{id} cannot be defined here")));
        }
    }
    Ok(())
}

/// No type is too large, counting every scalar as a padded one. Array lengths are plain constants by now.
pub(crate) fn sizes(binary: &Binary, index: &Index) -> Result<()> {
    let mut sizes = FxHashMap::<Id, u64>::default();
    for declaration in binary.declarations.iter().filter(|declaration| declaration.op.is_type()) {
        let id = declaration.word(0);
        let size_of = |ty: &Id| sizes.get(ty).copied().unwrap_or(0);
        let stated = |member, what| u64::from(index.decoration((id, member), what).unwrap_or(0));
        let size = match declaration.op {
            Op::TypeVector => 4 * size_of(&declaration.word(1)),
            Op::TypeMatrix => 4 * size_of(&declaration.word(1)),
            Op::TypeArray | Op::TypeRuntimeArray => {
                let stride = size_of(&declaration.word(1)).max(stated(None, spirv::Decoration::ArrayStride));
                stride.saturating_mul(index.constant(declaration.word(2)).unwrap_or(1).into())
            }
            Op::TypeStruct => (0..).zip(declaration.rest(1)).fold(0, |end, (member, ty)| {
                stated(Some(member), spirv::Decoration::Offset).max(end) + size_of(ty).next_multiple_of(16)
            }),
            Op::TypeInt | Op::TypeFloat if !matches!(declaration.word(1), 16 | 32 | 64) => {
                return Err(inexpressible(&format!("{}-bit numbers", declaration.word(1))));
            }
            _ => 4,
        };
        if size > MAX_TYPE_SIZE {
            return Err(format!("a type is larger than {MAX_TYPE_SIZE} bytes"));
        }
        sizes.insert(id, size);
    }
    Ok(())
}

pub(crate) fn functions(binary: &Binary, index: &Index) -> Result<()> {
    let mut defined = FxHashSet::default();
    for (id, ty) in binary.functions.iter().flatten().filter_map(Instruction::result) {
        if id == 0 || id >= binary.bound() || index.declaration(id).is_some() || !defined.insert(id) {
            return Err(damaged(&format!("%{id} cannot be defined here")));
        }
        if let Some(ty) = ty.filter(|&ty| !index.declaration(ty).is_some_and(|declared| declared.op.is_type())) {
            return Err(undefined(ty));
        }
    }
    if let Some(misfit) = binary.functions.iter().flatten().find(|instruction| !has_numbers(instruction, index)) {
        return Err(damaged(&format!("`Op{:?}` has operands of the wrong type", misfit.op)));
    }
    let functions: FxHashSet<Id> = binary.functions.iter().map(|function| function[0].word(1)).collect();
    let mut calls = binary.functions.iter().flatten().filter(|instruction| instruction.op == Op::FunctionCall);
    if let Some(call) = calls.find(|call| !functions.contains(&call.word(2))) {
        return Err(undefined(call.word(2)));
    }
    binary.functions.iter().try_for_each(|function| control_flow(function, index))
}

/// Conversions, arithmetic, comparisons and bit operations, which SPIR-V numbers in a row, work on numbers.
fn has_numbers(instruction: &Instruction, index: &Index) -> bool {
    let is_arithmetic = (Op::ConvertFToU as u32..=Op::FwidthCoarse as u32).contains(&(instruction.op as u32));
    let gives_struct = matches!(instruction.op, Op::IAddCarry | Op::ISubBorrow | Op::UMulExtended | Op::SMulExtended);
    let is_number = |ty: Id| {
        let declared = index.declaration(ty).map(|declaration| declaration.op);
        matches!(declared, Some(Op::TypeBool | Op::TypeInt | Op::TypeFloat | Op::TypeVector | Op::TypeMatrix))
    };
    let takes_numbers = || instruction.rest(2).iter().all(|&operand| is_number(index.type_of(operand)));
    !is_arithmetic
        || instruction.op == Op::Select
        || ((gives_struct || is_number(instruction.word(0))) && takes_numbers())
}

/// Blocks are whole, each is named before it starts, and only a loop's header or a case is named after.
fn control_flow(function: &[Instruction], index: &Index) -> Result<()> {
    let values: FxHashSet<Id> = function.iter().filter_map(|instruction| instruction.result()).map(|it| it.0).collect();
    let labels: FxHashSet<Id> = function.iter().filter(|it| it.op == Op::Label).map(|label| label.word(0)).collect();
    let is_value = |id: Id| index.type_of(id) != 0 && (values.contains(&id) || index.declaration(id).is_some());
    let (mut started, mut headers, mut merges) = (FxHashSet::default(), FxHashSet::default(), Vec::new());
    let (mut block, mut cases) = (None, FxHashSet::default());
    for instruction in function {
        let sound = match instruction.op {
            Op::Function | Op::FunctionParameter => started.is_empty(),
            Op::FunctionEnd => block.is_none() && !started.is_empty(),
            Op::Label => {
                merges.retain(|&merge| merge != instruction.word(0));
                started.insert(instruction.word(0));
                block.replace(instruction.word(0)).is_none()
            }
            Op::SelectionMerge | Op::LoopMerge => {
                headers.extend(block.filter(|_| instruction.op == Op::LoopMerge));
                merges.push(instruction.word(0));
                block.is_some()
            }
            Op::Phi => instruction
                .rest(2)
                .chunks(2)
                .all(|pair| matches!(pair, [value, label] if is_value(*value) && labels.contains(label))),
            Op::Switch => {
                cases.extend(instruction.targets());
                let selector = index.declared_as(index.type_of(instruction.word(0)), Op::TypeInt);
                is_value(instruction.word(0)) && selector.is_some_and(|ty| ty.word(1) == 32) && block.is_some()
            }
            _ => block.is_some(),
        };
        let falls_into = |label: &Id| instruction.op == Op::Branch && cases.contains(label);
        let leads_on = |label: &Id| {
            labels.contains(label) && (!started.contains(label) || headers.contains(label) || falls_into(label))
        };
        if !sound || !instruction.targets().iter().all(leads_on) {
            return Err(damaged("a function's blocks do not fit together"));
        }
        if merges.len() > MAX_CONTROL_DEPTH {
            return Err(format!("selections and loops are nested more than {MAX_CONTROL_DEPTH} deep"));
        }
        if instruction.ends_block() {
            block = None;
        }
    }
    function.last().filter(|last| last.op == Op::FunctionEnd).map(drop).ok_or_else(|| damaged("it is cut short"))
}

fn undefined(id: Id) -> String {
    damaged(&format!("%{id} is used before it is defined"))
}

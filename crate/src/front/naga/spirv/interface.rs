//! Entry points and their variables. The import builds these itself, so naga sees only private variables.

use rustc_hash::FxHashMap;
use spirv::{BuiltIn, Decoration, ExecutionMode, ExecutionModel, Op, StorageClass};

use super::binary::{Binary, Id, Instruction};
use super::index::Index;
use super::{Result, damaged, inexpressible};
use crate::options::Stage;

pub(crate) struct Entry {
    pub name: String,
    pub stage: Stage,
    pub function: Id,
    pub inputs: Vec<Id>,
    pub outputs: Vec<Id>,
    pub workgroup_size: [Extent; 3],
    pub early_fragment_tests: bool,
}

#[derive(Clone, Copy)]
pub(crate) enum Extent {
    Fixed(u32),
    Specialized(Id),
}

pub(crate) fn take_entries(binary: &mut Binary, index: &mut Index) -> Result<Vec<Entry>> {
    let members = split_builtin_blocks(binary, index);
    let mut entries = Vec::new();
    for instruction in binary.preamble.iter().filter(|instruction| instruction.op == Op::EntryPoint) {
        let (name, after_name) = instruction.string(2);
        let variables = instruction.rest(after_name).iter();
        let variables = variables.flat_map(|id| members.get(id).map_or(std::slice::from_ref(id), Vec::as_slice));
        let in_class = |class: StorageClass| {
            let is_in = |id: &Id| index.declared_as(*id, Op::Variable).is_some_and(|it| it.word(2) == class as u32);
            variables.clone().copied().filter(is_in).collect()
        };
        let function = instruction.word(1);
        let mode = |wanted: ExecutionMode| {
            let modes = binary.preamble.iter().filter(|it| matches!(it.op, Op::ExecutionMode | Op::ExecutionModeId));
            modes.into_iter().find(|mode| mode.word(0) == function && mode.word(1) == wanted as u32)
        };
        entries.push(Entry {
            name,
            stage: stage(instruction.word(0))?,
            function,
            inputs: in_class(StorageClass::Input),
            outputs: in_class(StorageClass::Output),
            workgroup_size: workgroup_size(
                binary,
                index,
                mode(ExecutionMode::LocalSize),
                mode(ExecutionMode::LocalSizeId),
            ),
            early_fragment_tests: mode(ExecutionMode::EarlyFragmentTests).is_some(),
        });
    }
    for declaration in &mut binary.declarations {
        let class = match declaration.op {
            Op::TypePointer => declaration.words.get_mut(1),
            Op::Variable => declaration.words.get_mut(2),
            _ => None,
        };
        let is_varying = |class: &&mut u32| [StorageClass::Input as u32, StorageClass::Output as u32].contains(class);
        class.filter(is_varying).into_iter().for_each(|class| *class = StorageClass::Private as u32);
    }
    Ok(entries)
}

fn stage(model: u32) -> Result<Stage> {
    use ExecutionModel::*;
    Err(match ExecutionModel::from_u32(model).ok_or_else(|| damaged("an entry point has an unknown stage"))? {
        Vertex => return Ok(Stage::Vertex),
        Fragment => return Ok(Stage::Fragment),
        GLCompute => return Ok(Stage::Compute),
        Geometry => inexpressible("geometry shaders"),
        TessellationControl | TessellationEvaluation => inexpressible("tessellation shaders"),
        TaskNV | MeshNV | TaskEXT | MeshEXT => inexpressible("task and mesh shaders"),
        Kernel => inexpressible("OpenCL kernels"),
        _ => inexpressible("ray tracing"),
    })
}

/// A constant decorated as the built-in `WorkgroupSize` wins over either mode.
fn workgroup_size(
    binary: &Binary,
    index: &Index,
    literal: Option<&Instruction>,
    by_id: Option<&Instruction>,
) -> [Extent; 3] {
    let is_size = |constant: &&Instruction| {
        let builtin = index.decoration((constant.word(1), None), Decoration::BuiltIn);
        constant.op.is_constant() && builtin == Some(BuiltIn::WorkgroupSize as u32)
    };
    let ids = binary.declarations.iter().find(is_size).or(by_id);
    [2, 3, 4].map(|position| match ids.map(|ids| ids.word(position)) {
        Some(id) => index.constant(id).map_or(Extent::Specialized(id), Extent::Fixed),
        None => Extent::Fixed(literal.map_or(1, |mode| mode.word(position))),
    })
}

/// Replaces each block such as `gl_PerVertex` by a variable for each member in use, and lists those by block.
fn split_builtin_blocks(binary: &mut Binary, index: &mut Index) -> FxHashMap<Id, Vec<Id>> {
    let builtin_block = |variable: &Instruction| {
        let block =
            index.declared_as(variable.word(0), Op::TypePointer).filter(|_| variable.op == Op::Variable)?.word(2);
        index.decoration((block, Some(0)), Decoration::BuiltIn).map(|_| (variable.word(1), (block, variable.word(2))))
    };
    let blocks: FxHashMap<Id, (Id, u32)> = binary.declarations.iter().filter_map(builtin_block).collect();
    binary.declarations.retain(|it| it.op != Op::Variable || !blocks.contains_key(&it.word(1)));
    let mut members: FxHashMap<Id, Vec<Id>> = blocks.keys().map(|&variable| (variable, Vec::new())).collect();
    let mut variables = FxHashMap::<(Id, u32), Id>::default();
    let mut functions = std::mem::take(&mut binary.functions);
    for access in functions.iter_mut().flatten().filter(|it| matches!(it.op, Op::AccessChain | Op::InBoundsAccessChain))
    {
        let whole = access.word(2);
        let (Some(&(block, class)), Some(member)) = (blocks.get(&whole), index.constant(access.word(3))) else {
            continue;
        };
        access.words.remove(3);
        access.words[2] = *variables.entry((whole, member)).or_insert_with(|| {
            let variable = declare_member(binary, index, (block, member), class);
            members.entry(whole).or_default().push(variable);
            variable
        });
    }
    binary.functions = functions;
    members
}

fn declare_member(binary: &mut Binary, index: &mut Index, (block, member): (Id, u32), class: u32) -> Id {
    let ty = index.declaration(block).map_or(0, |block| block.word(1 + member as usize));
    let [pointer, variable] = [(); 2].map(|()| binary.fresh_id());
    for (op, words) in [(Op::TypePointer, [pointer, class, ty]), (Op::Variable, [pointer, variable, class])] {
        binary.declarations.push(Instruction::new(op, &words));
        index.declare(&Instruction::new(op, &words));
    }
    let (from, to) = ((block, Some(member)), (variable, None));
    index.names.extend(index.names.get(&from).cloned().map(|name| (to, name)));
    index.decorations.extend(index.decorations.get(&from).cloned().map(|decorations| (to, decorations)));
    variable
}

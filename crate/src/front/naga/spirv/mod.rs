//! SPIR-V to a naga module. The binary is first rewritten into the subset that naga reads correctly; what that takes
//! out reaches the import as [`Facts`].

mod binary;
mod check;
mod handles;
mod index;
mod interface;
mod intrinsics;
mod specialization;
mod switches;

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use spirv::{Decoration, Op};

pub(crate) use self::binary::Id;
use self::binary::{Binary, Instruction};
pub(crate) use self::check::MAX_TYPE_DEPTH;
use self::handles::Handles;
pub(crate) use self::index::{Index, Target};
pub(crate) use self::interface::{Entry, Extent};
pub(crate) use self::intrinsics::{Intrinsic, compares_depth};
use super::errors;

/// A binary has no place to point at, so an error is only its message.
pub(crate) type Result<T> = std::result::Result<T, String>;

/// What naga's module does not say. There, each struct, global, override, function and parameter is named by its id.
pub(crate) struct Facts {
    pub index: Index,
    pub entries: Vec<Entry>,
    pub handles: Handles,
    pub intrinsics: FxHashMap<Id, Intrinsic>,
    /// A case with this value is its switch's real default.
    pub default_case: i32,
    /// The specialisation constants that size an array, and so have been given their values.
    pub fixed: Vec<String>,
}

pub(crate) fn parse(bytes: &[u8], set: &BTreeMap<String, String>) -> Result<(naga::Module, Facts)> {
    let mut binary = Binary::parse(bytes)?;
    check::capabilities(&binary)?;
    drop_non_semantic(&mut binary);
    check::declarations(&binary)?;
    let mut index = Index::new(&binary);
    check::functions(&binary, &index)?;
    let fixed = specialization::fix_array_lengths(&mut binary, &mut index, set)?;
    check::sizes(&binary, &index)?;
    let entries = interface::take_entries(&mut binary, &mut index)?;
    specialization::move_into_functions(&mut binary);
    let handles = Handles::split(&mut binary, &mut index);
    let intrinsics = intrinsics::replace(&mut binary, &index, &handles)?;
    let default_case = switches::order_cases(&mut binary);
    relabel(&mut binary, &index);

    let options = naga::front::spv::Options { adjust_coordinate_space: false, ..Default::default() };
    let module = naga::front::spv::Frontend::new(binary.words().into_iter(), &options).parse();
    let module = module.map_err(|error| format!("cannot read this SPIR-V: {}", errors::causes(&error).join(": ")))?;
    Ok((module, Facts { index, entries, handles, intrinsics, default_case, fixed }))
}

fn damaged(how: &str) -> String {
    format!("this SPIR-V is damaged: {how}")
}

pub(crate) fn inexpressible(what: &str) -> String {
    format!("WebGPU has no {what}")
}

/// Removes debug records and `debugPrintfEXT`, which by definition change nothing.
fn drop_non_semantic(binary: &mut Binary) {
    let is_ignorable = |it: &mut Instruction| it.op == Op::ExtInstImport && it.string(1).0.starts_with("NonSemantic.");
    let sets: Vec<Id> = binary.preamble.extract_if(.., is_ignorable).map(|import| import.word(0)).collect();
    for section in binary.functions.iter_mut().chain([&mut binary.declarations]) {
        section
            .retain(|it| !matches!(it.op, Op::ExtInst | Op::ExtInstWithForwardRefsKHR) || !sets.contains(&it.word(2)));
    }
}

/// Leaves naga only the names and decorations that it needs.
fn relabel(binary: &mut Binary, index: &Index) {
    binary.preamble.retain(|it| it.op == Op::ExtInstImport);
    binary.names.clear();
    binary.decorations.clear();
    for instruction in binary.declarations.iter().chain(binary.functions.iter().flatten()) {
        let Some((id, _)) = instruction.result() else { continue };
        let spec_id = index.decoration((id, None), Decoration::SpecId);
        if spec_id.is_some()
            || matches!(instruction.op, Op::TypeStruct | Op::Variable | Op::Function | Op::FunctionParameter)
        {
            binary.names.push(Instruction::name(id, &id.to_string()));
        }
        let mut decorate = |decoration: Decoration, operands: &[u32]| {
            binary.decorations.push(Instruction::new(Op::Decorate, &[&[id, decoration as u32], operands].concat()));
        };
        // The real numbers are taken from the index: they may be absent, or too large for naga.
        if spec_id.is_some() {
            decorate(Decoration::SpecId, &[0]);
        } else if instruction.op == Op::Variable && instruction.word(2) == spirv::StorageClass::UniformConstant as u32 {
            decorate(Decoration::DescriptorSet, &[0]);
            decorate(Decoration::Binding, &[0]);
        } else if index.decoration((id, None), Decoration::BufferBlock).is_some() {
            decorate(Decoration::BufferBlock, &[]);
        }
    }
}

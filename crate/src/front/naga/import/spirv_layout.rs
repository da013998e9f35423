//! SPIR-V states every offset and stride. The IR has a rule for each buffer, and offsets only where they depart from it.

use rustc_hash::FxHashMap;
use spirv::{Decoration, Op, StorageClass};

use super::Items;
use super::types::{Layouters, layouter};
use crate::front::naga::spirv::{Id, Index};
use crate::ir::{Layout, Module, StructType, Type};

/// The rule for each struct in a buffer: the usual one for that kind of buffer, unless a stride shows otherwise.
pub(crate) fn rules(index: &Index) -> FxHashMap<Id, Layout> {
    let mut rules = FxHashMap::default();
    for (variable, class) in index.variables() {
        let Some(block) =
            index.innermost(index.type_of(variable)).filter(|it| it.op == Op::TypeStruct).map(|it| it.word(0))
        else {
            continue;
        };
        let usual = match StorageClass::from_u32(class) {
            Some(StorageClass::Uniform) if index.decoration((block, None), Decoration::BufferBlock).is_none() => {
                Layout::Std140
            }
            Some(StorageClass::Uniform | StorageClass::StorageBuffer | StorageClass::PushConstant) => Layout::Std430,
            _ => continue,
        };
        let structs = structs_in(index, block);
        let members =
            structs.iter().flat_map(|&id| (0..).zip(members(index, id)).map(move |(position, &ty)| (id, position, ty)));
        let rule =
            members.filter_map(|(id, position, ty)| evidence(index, (id, Some(position)), ty)).next().unwrap_or(usual);
        for id in structs {
            rules.entry(id).or_insert(rule);
        }
    }
    rules
}

fn members(index: &Index, id: Id) -> &[Id] {
    index.declaration(id).map_or(&[], |declaration| declaration.rest(1))
}

fn structs_in(index: &Index, block: Id) -> Vec<Id> {
    let mut found = indexmap::IndexSet::<Id, rustc_hash::FxBuildHasher>::from_iter([block]);
    let mut next = 0;
    while let Some(&outer) = found.get_index(next) {
        let inner =
            members(index, outer).iter().filter_map(|&ty| index.innermost(ty)).filter(|it| it.op == Op::TypeStruct);
        found.extend(inner.map(|it| it.word(0)));
        next += 1;
    }
    found.into_iter().collect()
}

/// The rule that a member's stride gives away, if the two rules differ on it.
fn evidence(index: &Index, member: (Id, Option<u32>), mut ty: Id) -> Option<Layout> {
    let mut stride = None;
    while let Some(array) = index.declaration(ty).filter(|it| matches!(it.op, Op::TypeArray | Op::TypeRuntimeArray)) {
        (stride, ty) = (index.decoration((ty, None), Decoration::ArrayStride), array.word(1));
    }
    let element = index.declaration(ty)?;
    let lanes = match element.op {
        Op::TypeMatrix if index.decoration(member, Decoration::RowMajor).is_some() => element.word(2),
        Op::TypeMatrix => index.declaration(element.word(1))?.word(2),
        Op::TypeVector => element.word(2),
        Op::TypeStruct => 4,
        _ => 1,
    };
    let stride =
        index.decoration(member, Decoration::MatrixStride).filter(|_| element.op == Op::TypeMatrix).or(stride)?;
    if stride % 16 != 0 { Some(Layout::Std430) } else { (lanes <= 2).then_some(Layout::Std140) }
}

impl Items<'_> {
    /// Gives a struct its members' names and places, and checks that the rule reproduces its strides.
    pub(super) fn describe_struct(
        &self,
        module: &mut Module,
        index: &Index,
        id: Id,
        definition: &mut StructType,
        layouters: &mut Layouters,
    ) -> Result<(), String> {
        let rule = self.layouts.get(&id).copied();
        for (position, member) in (0..).zip(&mut definition.members) {
            let target = (id, Some(position));
            member.name = index.name(target).map_or(member.name, |name| module.symbol(&name));
            member.offset = index.decoration(target, Decoration::Offset).filter(|_| rule.is_some());
            member.row_major = index.decoration(target, Decoration::RowMajor).is_some();
        }
        definition.size = index.element_strides.get(&id).copied().filter(|_| rule.is_some());
        let Some(layouter) = rule.map(|rule| layouter(layouters, rule)) else { return Ok(()) };
        layouter.simplify(&module.types, definition);
        for ((position, member), &declared) in (0..).zip(&definition.members).zip(members(index, id)) {
            let (mut ty, mut declared) = (member.ty, declared);
            while matches!(ty, Type::Array(_) | Type::Matrix(..)) {
                let stated = match ty {
                    Type::Array(_) => index.decoration((declared, None), Decoration::ArrayStride),
                    _ => index.decoration((id, Some(position)), Decoration::MatrixStride),
                };
                if let Some(stated) =
                    stated.filter(|&stated| stated != layouter.stride(&module.types, ty, member.row_major))
                {
                    return Err(format!(
                        "`{}` has a stride of {stated}, which is neither std140 nor std430",
                        &module[member.name]
                    ));
                }
                ty = module.types.part(ty, 0).unwrap_or_default();
                declared = index.declaration(declared).map_or(0, |declaration| declaration.word(1));
            }
        }
        Ok(())
    }
}

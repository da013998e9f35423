//! SPIR-V states every offset and stride. The IR has a rule for each buffer, and offsets only where they depart from it.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use spirv::{Decoration, Op, StorageClass};

use super::binary::Id;
use super::index::{Index, Target, is_array};
use super::{Context, Result};
use crate::diagnostic::{Code, Diagnostic};
use crate::ir::{Layout, Layouter, StructType, Type};

/// The rule of each buffer, and those of the buffers that hold each struct.
pub(super) type Rules = FxHashMap<Id, SmallVec<[Layout; 2]>>;

/// A buffer has the usual rule for its kind, unless a stride shows otherwise.
pub(super) fn rules(index: &Index) -> Rules {
    let mut rules = Rules::default();
    for variable in index.declarations.iter().filter(|it| it.op == Op::Variable) {
        let Some(block) = index.innermost(variable.ty).filter(|it| it.op == Op::TypeStruct) else { continue };
        let usual = match StorageClass::from_u32(variable.word(0)) {
            Some(StorageClass::Uniform) if !index.has(block.id, Decoration::BufferBlock) => Layout::Std140,
            Some(StorageClass::Uniform | StorageClass::StorageBuffer | StorageClass::PushConstant) => Layout::Std430,
            _ => continue,
        };
        let structs = structs_in(index, block.id);
        let shown = |&id: &Id| (0..).zip(members(index, id)).find_map(|(at, &ty)| evidence(index, (id, Some(at)), ty));
        let rule = structs.iter().find_map(shown).unwrap_or(usual);
        for id in structs.into_iter().chain([variable.id]) {
            let known = rules.entry(id).or_default();
            known.extend((!known.contains(&rule)).then_some(rule));
        }
    }
    rules
}

fn members<'a>(index: &Index<'a>, id: Id) -> &'a [Id] {
    index.declaration(id).map_or(&[], |declaration| &declaration.words)
}

fn structs_in(index: &Index, block: Id) -> Vec<Id> {
    let mut found = indexmap::IndexSet::<Id, rustc_hash::FxBuildHasher>::from_iter([block]);
    let mut next = 0;
    while let Some(&outer) = found.get_index(next) {
        let inner = members(index, outer).iter().filter_map(|&ty| index.innermost(ty));
        found.extend(inner.filter(|it| it.op == Op::TypeStruct).map(|it| it.id));
        next += 1;
    }
    found.into_iter().collect()
}

/// The rule that a member's stride gives away, if the two rules differ on it.
fn evidence(index: &Index, member: Target, mut ty: Id) -> Option<Layout> {
    let mut stride = None;
    while let Some(array) = index.declaration(ty).filter(|it| is_array(it)) {
        (stride, ty) = (index.decoration((ty, None), Decoration::ArrayStride), array.word(0));
    }
    let element = index.declaration(ty)?;
    let lanes = match element.op {
        Op::TypeMatrix if index.decoration(member, Decoration::RowMajor).is_some() => element.word(1),
        Op::TypeMatrix => index.declaration(element.word(0))?.word(1),
        Op::TypeVector => element.word(1),
        Op::TypeStruct => 4,
        _ => 1,
    };
    let stride =
        index.decoration(member, Decoration::MatrixStride).filter(|_| element.op == Op::TypeMatrix).or(stride)?;
    if stride % 16 != 0 { Some(Layout::Std430) } else { (lanes <= 2).then_some(Layout::Std140) }
}

impl Context<'_> {
    /// Gives a struct that is in a buffer its members' places, and checks that the rule reproduces its strides.
    pub(super) fn lay_out(&self, id: Id, definition: &mut StructType) -> Result<()> {
        let Some(rules) = self.rules.get(&id) else { return Ok(()) };
        for (position, member) in (0..).zip(&mut definition.members) {
            member.offset = self.index.decoration((id, Some(position)), Decoration::Offset);
            member.row_major = self.index.decoration((id, Some(position)), Decoration::RowMajor).is_some();
        }
        definition.size = self.index.element_strides.get(&id).copied();
        if let [only] = rules[..] {
            Layouter::new(only).simplify(&self.module.types, definition);
        }
        rules.iter().try_for_each(|&rule| self.check_strides(id, definition, &mut Layouter::new(rule)))
    }

    fn check_strides(&self, id: Id, definition: &StructType, layouter: &mut Layouter) -> Result<()> {
        let (index, types) = (self.index, &self.module.types);
        for ((position, member), &declared) in (0..).zip(&definition.members).zip(members(index, id)) {
            let (mut ty, mut declared) = (member.ty, declared);
            while matches!(ty, Type::Array(_) | Type::Matrix(..)) {
                let stated = match ty {
                    Type::Array(_) => index.decoration((declared, None), Decoration::ArrayStride),
                    _ => index.decoration((id, Some(position)), Decoration::MatrixStride),
                };
                if let Some(stated) = stated.filter(|&stated| stated != layouter.stride(types, ty, member.row_major)) {
                    let name = &self.module[member.name];
                    let message = format!("`{name}` has a stride of {stated}, which is neither std140 nor std430");
                    return Err(Diagnostic::error(self.span, message).with_code(Code::Unsupported));
                }
                ty = types.part(ty, 0).unwrap_or_default();
                declared = index.declaration(declared).map_or(0, |declaration| declaration.word(0));
            }
        }
        Ok(())
    }
}

//! Look-up by id in a SPIR-V module.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use spirv::{Decoration, Op};

use super::binary::{Binary, Id, Instruction};

/// An id, or one member of the struct type with that id.
pub(crate) type Target = (Id, Option<u32>);

#[derive(Default)]
pub(crate) struct Index {
    declarations: FxHashMap<Id, Instruction>,
    types: FxHashMap<Id, Id>,
    /// The stride of the arrays that a type is an element of.
    pub element_strides: FxHashMap<Id, u32>,
    pub names: FxHashMap<Target, String>,
    /// Each decoration with its first operand.
    pub decorations: FxHashMap<Target, SmallVec<[(Decoration, u32); 3]>>,
}

impl Index {
    pub(crate) fn new(binary: &Binary) -> Index {
        let mut index = Index::default();
        binary.declarations.iter().for_each(|declaration| index.declare(declaration));
        let values = binary.functions.iter().flatten().filter_map(Instruction::result);
        index.types.extend(values.filter_map(|(id, ty)| Some((id, ty?))));
        for instruction in binary.names.iter().chain(&binary.decorations) {
            let of_member = matches!(instruction.op, Op::MemberName | Op::MemberDecorate);
            let target = (instruction.word(0), of_member.then(|| instruction.word(1)));
            let next = 1 + usize::from(of_member);
            match instruction.op {
                Op::Name | Op::MemberName => drop(index.names.insert(target, instruction.string(next).0)),
                Op::Decorate | Op::MemberDecorate => {
                    let decoration = Decoration::from_u32(instruction.word(next));
                    let operand = instruction.word(next + 1);
                    index.decorations.entry(target).or_default().extend(decoration.map(|known| (known, operand)));
                }
                _ => {}
            }
        }
        for array in binary.declarations.iter().filter(|it| matches!(it.op, Op::TypeArray | Op::TypeRuntimeArray)) {
            let stride = index.decoration((array.word(0), None), Decoration::ArrayStride);
            index.element_strides.extend(stride.map(|stride| (array.word(1), stride)));
        }
        index
    }

    /// Each global variable with its storage class, by id.
    pub(crate) fn variables(&self) -> Vec<(Id, u32)> {
        let variables = self.declarations.values().filter(|declaration| declaration.op == Op::Variable);
        let mut variables: Vec<_> = variables.map(|variable| (variable.word(1), variable.word(2))).collect();
        variables.sort_unstable();
        variables
    }

    pub(crate) fn declare(&mut self, declaration: &Instruction) {
        if let Some((id, ty)) = declaration.result() {
            self.declarations.insert(id, declaration.clone());
            self.types.extend(ty.map(|ty| (id, ty)));
        }
    }

    /// The type, constant or global variable with this id.
    pub(crate) fn declaration(&self, id: Id) -> Option<&Instruction> {
        self.declarations.get(&id)
    }

    pub(crate) fn declared_as(&self, id: Id, op: Op) -> Option<&Instruction> {
        self.declaration(id).filter(|declaration| declaration.op == op)
    }

    /// The type of a value; zero if there is no such value.
    pub(crate) fn type_of(&self, value: Id) -> Id {
        self.types.get(&value).copied().unwrap_or(0)
    }

    /// What is left of a type once pointers, arrays and vectors are taken off.
    pub(crate) fn innermost(&self, mut ty: Id) -> Option<&Instruction> {
        loop {
            let declaration = self.declaration(ty)?;
            ty = match declaration.op {
                Op::TypePointer => declaration.word(2),
                Op::TypeArray | Op::TypeRuntimeArray | Op::TypeVector => declaration.word(1),
                _ => return Some(declaration),
            };
        }
    }

    pub(crate) fn constant(&self, id: Id) -> Option<u32> {
        self.declared_as(id, Op::Constant).map(|constant| constant.word(2))
    }

    /// The operand of a decoration, or zero for one that has none.
    pub(crate) fn decoration(&self, target: Target, wanted: Decoration) -> Option<u32> {
        self.decorations.get(&target)?.iter().find(|(decoration, _)| *decoration == wanted).map(|found| found.1)
    }

    /// The debug name as an identifier: compilers append signatures and prefix scopes.
    pub(crate) fn name(&self, target: Target) -> Option<String> {
        let name = self.names.get(&target)?.split('(').next()?;
        let name = name.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
        let name = name.trim_start_matches(|c: char| c.is_ascii_digit());
        name.contains(|c| c != '_').then(|| name.to_owned())
    }
}

//! Look-up by id, and the checks that let the rest of the reader follow ids without running in circles.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use spirv::{Capability, Decoration, Op};

use super::binary::{Binary, Id, Instruction};
use super::{Result, damaged, inexpressible};
use crate::diagnostic::Diagnostic;

/// Types and constants inside one another.
const MAX_DEPTH: u32 = 64;

/// An id, or one member of the struct type with that id.
pub(super) type Target = (Id, Option<u32>);

pub(super) struct Block<'a> {
    pub function: Id,
    /// Without the merge instruction and the terminator.
    pub code: Vec<&'a Instruction>,
    pub merge: Option<&'a Instruction>,
    pub terminator: &'a Instruction,
}

pub(super) struct Function<'a> {
    pub definition: &'a Instruction,
    pub params: Vec<&'a Instruction>,
    pub first_block: Id,
}

#[derive(Default)]
pub(super) struct Index<'a> {
    /// Entry points and their modes.
    pub preamble: Vec<&'a Instruction>,
    /// Types, constants and variables at module scope, each after those that it uses.
    pub declarations: Vec<&'a Instruction>,
    pub functions: Vec<Function<'a>>,
    /// Every instruction of a block.
    pub code: Vec<&'a Instruction>,
    pub blocks: FxHashMap<Id, Block<'a>>,
    /// The stride of the arrays that a type is an element of.
    pub element_strides: FxHashMap<Id, u32>,
    definitions: FxHashMap<Id, &'a Instruction>,
    depths: FxHashMap<Id, u32>,
    names: FxHashMap<Target, &'a str>,
    /// Each decoration with its first operand.
    decorations: FxHashMap<Target, SmallVec<[(Decoration, u32); 3]>>,
}

impl<'a> Index<'a> {
    pub(super) fn new(binary: &'a Binary) -> Result<Index<'a>> {
        let imports = binary.instructions.iter().filter(|it| it.op == Op::ExtInstImport);
        let ignored: FxHashSet<Id> = imports.filter(|it| it.text.starts_with("NonSemantic.")).map(|it| it.id).collect();
        let has_meaning = |it: &&Instruction| match it.op {
            Op::Line | Op::NoLine | Op::Nop => false,
            Op::ExtInst | Op::ExtInstWithForwardRefsKHR => !ignored.contains(&it.word(0)),
            _ => true,
        };
        let mut index = Index::default();
        for it in binary.instructions.iter().filter(|it| it.id != 0) {
            if index.definitions.insert(it.id, it).is_some() {
                return Err(Diagnostic { span: it.span, ..damaged(&format!("%{} is defined twice", it.id)) });
            }
        }
        let mut instructions = binary.instructions.iter().filter(has_meaning);
        while let Some(it) = instructions.next() {
            let added = if it.op == Op::Function { index.add_function(it, &mut instructions) } else { index.add(it) };
            added.map_err(|error| Diagnostic { span: error.span.or(it.span), ..error })?;
        }
        if index.functions.is_empty() {
            return Err(damaged("it has no function"));
        }
        Ok(index)
    }

    fn add(&mut self, it: &'a Instruction) -> Result<()> {
        let of_member = matches!(it.op, Op::MemberName | Op::MemberDecorate);
        let (target, next) = ((it.word(0), of_member.then(|| it.word(1))), 1 + usize::from(of_member));
        match it.op {
            Op::Capability => return check_capability(it.word(0)),
            Op::EntryPoint | Op::ExecutionMode | Op::ExecutionModeId => self.preamble.push(it),
            Op::Name | Op::MemberName => _ = self.names.insert(target, &it.text),
            Op::Decorate | Op::MemberDecorate => {
                let decoration = Decoration::from_u32(it.word(next)).map(|known| (known, it.word(next + 1)));
                self.decorations.entry(target).or_default().extend(decoration);
            }
            Op::DecorationGroup => return Err(damaged("Vulkan's compilers write no decoration groups")),
            Op::String | Op::ExtInstImport => {}
            _ if it.id != 0 => return self.declare(it),
            Op::Extension | Op::MemoryModel | Op::ModuleProcessed | Op::Source | Op::SourceContinued => {}
            Op::SourceExtension | Op::DecorateId | Op::DecorateString | Op::MemberDecorateString => {}
            op => return Err(damaged(&format!("`Op{op:?}` is outside every function"))),
        }
        Ok(())
    }

    fn declare(&mut self, it: &'a Instruction) -> Result<()> {
        let mut depth = 0;
        for used in it.ids.iter().chain((it.ty != 0).then_some(&it.ty)) {
            let inner =
                self.depths.get(used).ok_or_else(|| damaged(&format!("%{used} is used before it is defined")))?;
            depth = depth.max(inner + 1);
        }
        if depth > MAX_DEPTH {
            return Err(Diagnostic::limit(
                it.span,
                format!("types or constants are nested more than {MAX_DEPTH} deep"),
            ));
        }
        if let Some(stride) = self.decoration((it.id, None), Decoration::ArrayStride).filter(|_| is_array(it)) {
            self.element_strides.insert(it.word(0), stride);
        }
        self.depths.insert(it.id, depth);
        self.declarations.push(it);
        Ok(())
    }

    fn add_function(
        &mut self,
        definition: &'a Instruction,
        rest: &mut impl Iterator<Item = &'a Instruction>,
    ) -> Result<()> {
        let mut function = Function { definition, params: Vec::new(), first_block: 0 };
        let (mut label, mut code, mut merge) = (None, Vec::new(), None);
        for it in rest {
            match (it.op, label) {
                (Op::FunctionParameter, None) if function.first_block == 0 => function.params.push(it),
                (Op::FunctionEnd, None) if function.first_block != 0 => {
                    self.functions.push(function);
                    return Ok(());
                }
                (Op::Label, None) => {
                    label = Some(it.id);
                    if function.first_block == 0 {
                        function.first_block = it.id;
                    }
                }
                (Op::SelectionMerge | Op::LoopMerge, Some(_)) => merge = Some(it),
                (op, Some(id)) if rspirv::grammar::reflect::is_block_terminator(op) => {
                    self.code.extend(code.iter().chain([&it]));
                    let code = std::mem::take(&mut code);
                    self.blocks
                        .insert(id, Block { function: definition.id, code, merge: merge.take(), terminator: it });
                    label = None;
                }
                (op, Some(_)) if op != Op::Label => code.push(it),
                _ => return Err(Diagnostic { span: it.span, ..damaged("a function's blocks do not fit together") }),
            }
        }
        Err(damaged("it is cut short"))
    }

    /// The instruction with this result, wherever it is.
    pub(super) fn definition(&self, id: Id) -> Option<&'a Instruction> {
        self.definitions.get(&id).copied()
    }

    /// The type, constant or global variable with this id.
    pub(super) fn declaration(&self, id: Id) -> Option<&'a Instruction> {
        self.definition(id).filter(|_| self.depths.contains_key(&id))
    }

    /// The type of a value; zero if there is no such value.
    pub(super) fn type_of(&self, value: Id) -> Id {
        self.definition(value).map_or(0, |it| it.ty)
    }

    /// What a pointer type points to; any other type is itself.
    pub(super) fn pointee(&self, ty: Id) -> Id {
        self.declaration(ty).filter(|it| it.op == Op::TypePointer).map_or(ty, |pointer| pointer.word(1))
    }

    /// What is left of a type once a pointer and arrays are taken off.
    pub(super) fn innermost(&self, ty: Id) -> Option<&'a Instruction> {
        let element = |array: &&'a Instruction| self.declaration(array.word(0)).filter(|_| is_array(array));
        std::iter::successors(self.declaration(self.pointee(ty)), element).last()
    }

    pub(super) fn is_handle(&self, ty: Id) -> bool {
        self.innermost(ty).is_some_and(|it| matches!(it.op, Op::TypeImage | Op::TypeSampler | Op::TypeSampledImage))
    }

    pub(super) fn constant(&self, id: Id) -> Option<u32> {
        self.declaration(id).filter(|it| matches!(it.op, Op::Constant | Op::ConstantNull)).map(|it| it.word(0))
    }

    /// The operand of a decoration, or zero for one that has none.
    pub(super) fn decoration(&self, target: Target, wanted: Decoration) -> Option<u32> {
        self.decorations.get(&target)?.iter().find(|(decoration, _)| *decoration == wanted).map(|found| found.1)
    }

    pub(super) fn has(&self, id: Id, wanted: Decoration) -> bool {
        self.decoration((id, None), wanted).is_some()
    }

    /// glslang gives a block without an instance name an empty one.
    pub(super) fn is_anonymous(&self, id: Id) -> bool {
        self.names.get(&(id, None)).is_some_and(|name| name.is_empty())
    }

    /// The debug name as an identifier: compilers append signatures and prefix scopes.
    pub(super) fn name(&self, target: Target) -> Option<String> {
        let name = self.names.get(&target)?.split('(').next()?;
        let name = name.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
        let name = name.trim_start_matches(|c: char| c.is_ascii_digit());
        name.contains(|c| c != '_').then(|| name.to_owned())
    }
}

pub(super) fn is_array(ty: &Instruction) -> bool {
    matches!(ty.op, Op::TypeArray | Op::TypeRuntimeArray)
}

fn check_capability(capability: u32) -> Result<()> {
    Err(inexpressible(match Capability::from_u32(capability) {
        Some(Capability::Kernel) => "OpenCL kernels",
        Some(Capability::RayQueryKHR | Capability::RayTracingKHR | Capability::RayTracingNV) => "ray tracing",
        Some(Capability::PhysicalStorageBufferAddresses) => "buffer device addresses",
        Some(Capability::SparseResidency) => "sparse textures",
        Some(Capability::FragmentBarycentricKHR) => "barycentric coordinates",
        Some(Capability::FragmentShadingRateKHR) => "variable shading rates",
        _ => return Ok(()),
    }))
}

//! Uniform, storage and push constant blocks.

use rustc_hash::FxHashMap;

use super::target::{Target, innermost};
use super::{Glsl, Result};
use crate::back::legalize::{edit, functions_with};
use crate::back::text::{Name, Names, Printer};
use crate::diagnostic::Diagnostic;
use crate::ir::{Build, Global, GlobalId, Inst, Layout, Layouter, Module, Space, StructId, Type, Value};
use crate::ops::Op;

/// The largest WGSL uniform buffer that is written as a plain uniform. WebGL 2 promises room for 3,584 bytes of them.
const MAX_PLAIN_BYTES: u32 = 2048;

fn held(global: &Global) -> Type {
    global.ty.pointee().unwrap_or(global.ty)
}

/// Whether WebGL sets it by name. That is right whatever its layout, and WGSL's is not always std140.
pub fn is_plain_uniform(module: &Module, global: &Global) -> bool {
    let size = || Layouter::new(Layout::Wgsl).extent(&module.types, held(global), false).size;
    global.ty.space() == Some(Space::Uniform)
        && global.resource().is_some_and(|it| it.loose || (it.layout == Layout::Wgsl && size() <= MAX_PLAIN_BYTES))
}

/// Whether std140 puts everything where the source did, with no offset stated.
pub fn is_std140(module: &Module, global: &Global) -> bool {
    Placement::new(module, global, Layout::Std140).agrees(held(global), false)
}

/// The struct whose members are those of a global's block.
pub fn block_struct(module: &Module, global: &Global, target: Target) -> Option<StructId> {
    let is_block = global.resource().is_some_and(|it| !it.loose) && !(target.is_es && is_plain_uniform(module, global));
    if let (Type::Struct(id), true) = (held(global), is_block) { Some(id) } else { None }
}

/// Compares a buffer's own layout with one of GLSL's.
struct Placement<'a> {
    module: &'a Module,
    source: Layouter,
    output: Layouter,
    known: FxHashMap<StructId, bool>,
}

impl<'a> Placement<'a> {
    fn new(module: &'a Module, global: &Global, output: Layout) -> Self {
        let source = Layouter::new(global.resource().map_or(output, |resource| resource.layout));
        Placement { module, source, output: Layouter::new(output), known: FxHashMap::default() }
    }

    /// Only the members of the block itself can state an offset, and only if `has_offsets`.
    fn agrees(&mut self, ty: Type, has_offsets: bool) -> bool {
        let Type::Struct(id) = ty else { return self.inner_agrees(ty) };
        (has_offsets || self.is_natural(id)) && self.module.types[id].members.iter().all(|it| self.inner_agrees(it.ty))
    }

    fn is_natural(&mut self, id: StructId) -> bool {
        let types = &self.module.types;
        types[id].members.iter().all(|member| member.offset.is_none())
            && self.source.structure(types, id, false).offsets == self.output.structure(types, id, false).offsets
    }

    fn inner_agrees(&mut self, ty: Type) -> bool {
        let types = &self.module.types;
        match ty {
            Type::Struct(id) if let Some(&known) = self.known.get(&id) => known,
            Type::Struct(id) => {
                let is_plain = types[id].size.is_none() && types[id].members.iter().all(|member| !member.row_major);
                let agrees = is_plain && self.agrees(ty, false);
                *self.known.entry(id).insert_entry(agrees).get()
            }
            Type::Array(_) | Type::Matrix(..) => {
                self.source.stride(types, ty, false) == self.output.stride(types, ty, false)
                    && self.inner_agrees(types.part(ty, 0).unwrap_or_default())
            }
            _ => true,
        }
    }
}

/// A block is no value: loads and stores of a whole one go member by member.
pub fn access_by_member(module: &mut Module, target: Target) {
    let whole_block = |module: &Module, inst: &Inst| match (inst.op, inst.args.first()) {
        (Op::Load | Op::Store, Some(&Value::Global(id))) => block_struct(module, &module.globals[id], target),
        _ => None,
    };
    for function in functions_with(module, |_, inst| whole_block(module, inst).is_some()) {
        edit(module, function, |editor| {
            for id in editor.insts() {
                let Some(block) = whole_block(editor.module, &editor.function[id]) else { continue };
                let (args, count) = (editor.function[id].args.clone(), editor.module.types[block].members.len());
                editor.before(id);
                let pointers: Vec<Value> = (0..count).map(|index| editor.access(args[0], index)).collect();
                if let Some(&value) = args.get(1) {
                    for (index, pointer) in pointers.into_iter().enumerate() {
                        let part = editor.part(value, index);
                        editor.store(pointer, part);
                    }
                    editor.remove(id);
                } else {
                    let parts: Vec<Value> = pointers.into_iter().map(|pointer| editor.load(pointer)).collect();
                    editor.rewrite(id, Op::Construct, &parts);
                }
            }
        });
    }
}

/// The members of a block without an instance name are global names.
pub fn expose_members(module: &Module, names: &mut Names) -> FxHashMap<GlobalId, Vec<Name>> {
    let anonymous = module.globals.iter().filter(|(_, global)| global.resource().is_some_and(|it| it.anonymous));
    let members = |(id, global): (GlobalId, &Global)| {
        let Type::Struct(block) = held(global) else { return None };
        Some((id, module.types[block].members.iter().map(|member| names.claim(&module[member.name], true)).collect()))
    };
    anonymous.filter_map(members).collect()
}

/// The layout that keeps a buffer's bytes where they are.
pub fn layout_of(module: &Module, global: &Global) -> Option<Layout> {
    let choices = match global.ty.space() {
        Some(Space::Uniform) => [Layout::Std140, Layout::Std430],
        _ => [Layout::Std430, Layout::Std140],
    };
    let stated = global.resource().map(|resource| resource.layout).filter(|&layout| layout != Layout::Wgsl);
    stated.into_iter().chain(choices).find(|&layout| Placement::new(module, global, layout).agrees(held(global), true))
}

impl Printer<'_, Glsl> {
    /// `name` is the block's own, which only the host uses.
    pub(super) fn block_declaration(&mut self, id: GlobalId, name: &str) -> Result<()> {
        let (module, global) = (self.module, &self.module.globals[id]);
        let layout = layout_of(module, global).ok_or_else(|| {
            Diagnostic::error(global.span, "GLSL cannot state the offsets and sizes inside this buffer's inner structs")
        })?;
        let (qualifier, storage) = match global.ty.space() {
            Some(Space::Storage) => ("", "readonly buffer"),
            Some(Space::StorageReadWrite) => ("", "buffer"),
            Some(Space::PushConstant) => (", push_constant", "uniform"),
            _ => ("", "uniform"),
        };
        let binding = self.binding(id).filter(|_| qualifier.is_empty()).map(|binding| format!(", {binding}"));
        let binding = binding.unwrap_or_default();
        self.page.format(format_args!("layout({}{qualifier}{binding}) {storage} {name} ", layout.name()));
        let Some(block) = block_struct(module, global, self.language.target) else {
            self.braces(false, |printer| printer.field(held(global), &printer.names.global(id).clone()));
            self.page.line(";");
            return Ok(());
        };
        let mut placement = Placement::new(module, global, layout);
        let offsets =
            (!placement.agrees(held(global), false)).then(|| placement.source.structure(&module.types, block, false));
        let exposed = self.language.exposed.get(&id).cloned();
        self.braces(false, |printer| {
            for (index, member) in module.types[block].members.iter().enumerate() {
                printer.comment(member.comment);
                if let Some(layout) = &offsets {
                    printer.page.format(format_args!("layout(offset = {}) ", layout.offsets[index]));
                }
                if member.row_major && matches!(innermost(module, member.ty), Type::Matrix(..) | Type::Struct(_)) {
                    printer.put("layout(row_major) ");
                }
                let name = exposed.as_ref().map_or(printer.names.member(block, index), |names| &names[index]).clone();
                printer.field(member.ty, &name);
            }
        });
        if exposed.is_none() {
            self.page.format(format_args!(" {}", self.names.global(id)));
        }
        self.page.line(";");
        Ok(())
    }
}

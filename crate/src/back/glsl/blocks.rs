//! Uniform, storage and push constant blocks.

use rustc_hash::FxHashMap;

use super::Glsl;
use crate::back::text::{Name, Names, Printer};
use crate::ir::{Global, GlobalId, Module, Space, Type};
use crate::passes::glsl::layout::{block_struct, held, is_row_major, layout_of, stated_offsets};

/// The members of a block without an instance name are global names.
pub(crate) fn expose_members(module: &Module, names: &mut Names) -> FxHashMap<GlobalId, Vec<Name>> {
    let anonymous = module.globals.iter().filter(|(_, global)| global.resource().is_some_and(|it| it.anonymous));
    let members = |(id, global): (GlobalId, &Global)| {
        let Type::Struct(block) = held(global) else { return None };
        // The global itself is never spelled, so it leaves its name to the block, by which the host finds it.
        names.fix_global(id, module[global.name].into());
        Some((id, module.types[block].members.iter().map(|member| names.claim(&module[member.name], true)).collect()))
    };
    anonymous.filter_map(members).collect()
}

impl Printer<'_, Glsl> {
    /// `name` is the block's own, which only the host uses.
    pub(super) fn block_declaration(&mut self, id: GlobalId, name: &str) {
        let (module, global) = (self.module, &self.module.globals[id]);
        let layout = layout_of(module, global).expect("a legal module has a layout for each block");
        let (qualifier, storage) = match global.ty.space() {
            Some(Space::Storage) => ("", "readonly buffer"),
            Some(Space::StorageReadWrite) => ("", "buffer"),
            Some(Space::PushConstant) => (", push_constant", "uniform"),
            _ => ("", "uniform"),
        };
        let binding = self.binding(id).filter(|_| qualifier.is_empty()).map(|binding| format!(", {binding}"));
        let binding = binding.unwrap_or_default();
        self.page.format(format_args!("layout({}{qualifier}{binding}) ", layout.name()));
        if global.ty.space() != Some(Space::Uniform) && qualifier.is_empty() {
            self.memory_qualifiers(global.qualifiers);
        }
        self.page.format(format_args!("{storage} {name} "));
        let Some(block) = block_struct(module, global, self.language.target) else {
            self.braces(false, |printer| {
                printer.field(held(global), global.qualifiers, &printer.names.global(id).clone())
            });
            self.page.line(";");
            return;
        };
        let offsets = stated_offsets(module, global, layout);
        let exposed = self.language.exposed.get(&id).cloned();
        self.braces(false, |printer| {
            for (index, member) in module.types[block].members.iter().enumerate() {
                printer.comment(member.comment);
                if let Some(offsets) = &offsets {
                    printer.page.format(format_args!("layout(offset = {}) ", offsets[index]));
                }
                if is_row_major(module, member) {
                    printer.put("layout(row_major) ");
                }
                let name = exposed.as_ref().map_or(printer.names.member(block, index), |names| &names[index]).clone();
                printer.field(member.ty, member.qualifiers, &name);
            }
        });
        if exposed.is_none() {
            self.page.format(format_args!(" {}", self.names.global(id)));
        }
        self.page.line(";");
    }
}

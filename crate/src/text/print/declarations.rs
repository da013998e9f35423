//! Settings, structs and globals.

use super::{Line, LineKind, MarkKind, Output};
use crate::ir::{GlobalId, GlobalKind, Item, StructId, Type, Value};
use crate::text::names::word_or_string;
use crate::text::{Names, attributes};

impl Output<'_> {
    pub(super) fn declarations(&mut self) {
        let (names, module) = (self.names, self.module);
        let settings = attributes::of_settings(names);
        if !settings.is_empty() {
            self.line(LineKind::Declaration, None).put("settings").attributes(&settings);
        }
        self.comment("header", module.settings.comment);
        for &id in &names.structs {
            self.lines.push(Line::blank());
            self.structure(id);
        }
        self.lines.extend(names.fragments.first().map(|_| Line::blank()));
        for text in names.fragments.iter().map(|&id| names.fragment_definition(id)) {
            for line in text.lines() {
                self.depth = line.starts_with(' ').into();
                self.line(LineKind::Declaration, None).put(line.trim_start());
            }
        }
        self.lines.extend(module.globals.iter().next().map(|_| Line::blank()));
        module.globals.iter().for_each(|(id, _)| self.global(id));
    }

    fn structure(&mut self, id: StructId) {
        let (names, module) = (self.names, self.module);
        let definition = &module.types[id];
        self.comment("comment", definition.comment);
        self.line(LineKind::Declaration, None).put("struct ").put(names.ty(Type::Struct(id)));
        self.attributes(&attributes::of_struct(definition)).put(" {").depth += 1;
        for member in &definition.members {
            self.line(LineKind::Declaration, None).put(word_or_string(&module[member.name])).put(": ");
            self.put(names.ty(member.ty)).attributes(&attributes::of_member(module, member));
        }
        self.depth -= 1;
        self.line(LineKind::Close, None).put("}");
    }

    fn global(&mut self, id: GlobalId) {
        let (names, global) = (self.names, &self.module.globals[id]);
        self.item = Some(Item::Global(id));
        self.comment("comment", global.comment);
        self.line(LineKind::Declaration, None).put(Names::keyword(global)).put(" ");
        self.mark(names.global(id), MarkKind::Defines(Value::Global(id))).put(": ");
        self.put(names.ty(global.ty.pointee().unwrap_or(global.ty))).attributes(&attributes::of_global(names, id));
        let mut before_init = " = ";
        if let GlobalKind::Constant(value) = global.kind {
            self.put(" = ").put(names.value(Value::Const(value)));
            before_init = " from ";
        }
        if let Some(init) = &global.init {
            self.put(before_init).put(names.initializer(init));
        }
        self.notation(&global.notation);
    }
}

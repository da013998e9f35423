//! Structs, globals and functions.

use super::Wgsl;
use super::types::space_name;
use crate::back::restructure::{Formula, FunctionTree, Kind, Node, Program};
use crate::back::text::{Printer, Typing, Usage};
use crate::diagnostic::Diagnostic;
use crate::ir::{EntryPoint, GlobalId, GlobalKind, Interpolation, Io, Layout, Layouter, Scalar, StructId, Type};

impl<'a> Printer<'a, Wgsl> {
    pub(super) fn module_items(&mut self, program: &'a Program, usage: &Usage) -> Result<(), Diagnostic> {
        let module = self.module;
        self.header(usage);
        self.page.blank_line();
        self.directives(usage);
        for (ty, alias) in self.language.aliases.clone() {
            self.page.format(format_args!("alias {alias} = "));
            self.spell_type(ty);
            self.page.line(";");
        }
        let mut layouter = Layouter::new(Layout::Wgsl);
        for (id, _) in module.types.structs().filter(|(id, _)| usage.structs[*id] > 0) {
            self.page.blank_line();
            self.structure(id, &mut layouter);
        }
        self.globals(program, usage)?;
        for body in &program.functions {
            self.page.blank_line();
            self.function(body)?;
        }
        Ok(())
    }

    fn structure(&mut self, id: StructId, layouter: &mut Layouter) {
        let (types, definition) = (&self.module.types, &self.module.types[id]);
        let layout = layouter.structure(types, id, false);
        self.comment(definition.comment);
        self.page.format(format_args!("struct {} ", self.names.structure(id)));
        self.braces(false, |printer| {
            for (index, member) in definition.members.iter().enumerate() {
                printer.comment(member.comment);
                let next = definition.members.get(index + 1);
                // Whatever comes after is put in its place by this member's size.
                if let Some(end) = next.map_or(definition.size, |next| next.offset) {
                    printer.page.format(format_args!("@size({}) ", end.saturating_sub(layout.offsets[index])));
                }
                printer.io(member.io, member.ty);
                printer.page.format(format_args!("{}: ", printer.names.member(id, index)));
                printer.ty(member.ty);
                printer.page.line(if next.is_some() || !printer.is_minified() { "," } else { "" });
            }
        });
        self.page.end_line();
    }

    fn io(&mut self, io: Option<Io>, ty: Type) {
        match io {
            None => {}
            Some(Io::Builtin { builtin, invariant }) => {
                self.page.format(format_args!(
                    "@builtin({}) {}",
                    builtin.name(),
                    if invariant { "@invariant " } else { "" }
                ));
            }
            Some(Io::Location(location)) => {
                self.page.format(format_args!("@location({}) ", location.location));
                if let Some(source) = location.blend_source {
                    self.page.format(format_args!("@blend_src({source}) "));
                }
                let is_float = ty.scalar().is_some_and(Scalar::is_float);
                match (location.interpolation, location.sampling) {
                    (None, None) => {}
                    (Some(Interpolation::Perspective), None) if is_float => {}
                    (kind, sampling) => {
                        self.put("@interpolate");
                        let kind = kind.unwrap_or(Interpolation::Perspective).name();
                        self.bracketed([kind].into_iter().chain(sampling.map(|sampling| sampling.name())), Self::put);
                        self.put(" ");
                    }
                }
            }
        }
    }

    fn globals(&mut self, program: &'a Program, usage: &Usage) -> Result<(), Diagnostic> {
        let mut previous = None;
        let drops_constants = self.is_minified() && !self.module.is_library();
        for (id, value) in &program.globals {
            let global = &self.module.globals[*id];
            if drops_constants && matches!(global.kind, GlobalKind::Constant(_)) && usage.globals[*id] == 0 {
                continue;
            }
            let kind = Some(std::mem::discriminant(&global.kind));
            if std::mem::replace(&mut previous, kind) != kind {
                self.page.blank_line();
            }
            if matches!(global.kind, GlobalKind::Override { .. }) && global.init.is_some() && value.is_none() {
                return Err(Diagnostic::error(global.span, "WGSL cannot compute this override's default value"));
            }
            self.commented(*id, |printer| printer.global(*id, value.as_ref()));
        }
        for (id, value) in &program.tables {
            self.page.blank_line();
            self.page.format(format_args!("const {} = ", self.names.table(*id)));
            self.formula(value, Typing::Inferred);
            self.page.line(";");
        }
        Ok(())
    }

    fn global(&mut self, id: GlobalId, value: Option<&'a Formula>) {
        let global = &self.module.globals[id];
        if let Some(binding) = global.resource().and_then(|resource| resource.binding) {
            self.page.format(format_args!("@group({}) @binding({}) ", binding.group, binding.binding));
        }
        match (&global.kind, global.ty.space().map(space_name)) {
            (GlobalKind::Constant(_), _) => self.put("const "),
            (GlobalKind::Override { id: Some(id) }, _) => self.page.format(format_args!("@id({id}) override ")),
            (GlobalKind::Override { .. }, _) => self.put("override "),
            (_, Some((space, access))) => self.page.format(format_args!("var<{space}{access}> ")),
            (_, None) => self.put("var "),
        }
        self.page.put(self.names.global(id));
        let ty = global.ty.pointee().unwrap_or(global.ty);
        let is_constant = matches!(global.kind, GlobalKind::Constant(_));
        let is_typed = value.is_none_or(|value| {
            (is_constant && value.is_abstract) || (matches!(ty, Type::Scalar(_)) && !self.is_minified())
        });
        if is_typed {
            self.put(": ");
            self.ty(ty);
        }
        if let Some(value) = value {
            self.put(" = ");
            self.formula(value, if is_typed { Typing::Given } else { Typing::Inferred });
        }
        self.page.line(";");
    }

    fn function(&mut self, body: &'a FunctionTree) -> Result<(), Diagnostic> {
        let (module, function) = (self.module, &self.module.functions[body.id]);
        self.enter(body);
        self.language.open_function = Some(body.id);
        self.comment(function.comment);
        for filter in &function.filters {
            self.put("@");
            self.diagnostic(&module[filter.severity], &module[filter.rule]);
            self.page.end_line();
        }
        if let Some(entry) = &function.entry {
            let sizes: Option<Vec<&Formula>> = body.workgroup_size.iter().map(Option::as_ref).collect();
            let sizes =
                sizes.ok_or_else(|| Diagnostic::error(function.span, "WGSL cannot compute this workgroup size"))?;
            self.stage(entry, &sizes);
        }
        self.page.format(format_args!("fn {}", self.names.function(body.id)));
        self.bracketed(body.params.iter().enumerate(), |printer, (index, &param)| {
            printer.io(function.entry.as_ref().and_then(|entry| entry.inputs[index]), body.tree[param].ty);
            printer.page.format(format_args!("{}: ", printer.locals[param]));
            printer.ty(body.tree[param].ty);
        });
        if function.result != Type::Void {
            self.put(" -> ");
            self.io(function.entry.as_ref().and_then(|entry| entry.output), function.result);
            self.ty(function.result);
        }
        self.put(" ");
        let mentions = self.mentions_in(body.id);
        self.braces(mentions.is_empty() && body.tree.is_empty(body.block), |printer| {
            mentions.into_iter().for_each(|global| printer.mention(global));
            printer.statements(body.block);
        });
        self.page.end_line();
        Ok(())
    }

    fn stage(&mut self, entry: &EntryPoint, mut sizes: &[&'a Formula]) {
        self.page.format(format_args!("@{}", entry.stage.name()));
        while let [rest @ .., last] = sizes
            && !rest.is_empty()
            && matches!(last.tree[last.expr].kind, Kind::Literal { bits: 1, .. })
        {
            sizes = rest;
        }
        if !sizes.is_empty() {
            // The sizes have to be of one type, which the first that is not a literal decides.
            let is_literal = |size: &Formula| matches!(size.tree[size.expr].kind, Kind::Literal { .. });
            let leader = sizes.iter().find(|size| !is_literal(size)).map(|size| size.tree[size.expr].ty);
            self.put(" @workgroup_size");
            self.bracketed(sizes, |printer, size| match (size.tree[size.expr], leader) {
                (Node { kind: Kind::Literal { bits, .. }, .. }, _) => printer.page.format(format_args!("{bits}")),
                (node, Some(ty)) if node.ty != ty => {
                    printer.ty(ty);
                    printer.bracketed([size], |printer, size| printer.formula(size, Typing::Inferred));
                }
                _ => printer.formula(size, Typing::Inferred),
            });
        }
        self.page.end_line();
    }
}

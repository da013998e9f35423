//! Structs, globals and functions.

use rustc_hash::FxHashSet;

use super::types::format_name;
use super::{Glsl, Result, leaves_undefined};
use crate::back::restructure::{Formula, FunctionTree, Kind, Program};
use crate::back::text::{Page, Printer, Typing, Usage};
use crate::diagnostic::Diagnostic;
use crate::ir::{
    Access, Builtin, FunctionId, GlobalId, GlobalKind, Interpolation, Io, Qualifiers, Sampling, Scalar, Space,
    StructId, Table, Texture, TextureKind, Type,
};
use crate::passes::LOOSE_STRUCT;
use crate::passes::glsl::layout::{block_struct, is_plain_uniform};
use crate::passes::glsl::ports::Port;
use crate::passes::glsl::target::{innermost, is_sampler};

impl<'a> Printer<'a, Glsl> {
    pub(super) fn module_items(&mut self, program: &'a Program, usage: &Usage, main: Option<FunctionId>) -> Result<()> {
        let declared = self.structs(usage);
        self.globals(program, usage, declared)?;
        for body in &program.functions {
            self.page.blank_line();
            if main == Some(body.id) && self.language.early_fragment_tests {
                self.page.line("layout(early_fragment_tests) in;");
            }
            self.function(body)?;
        }
        // Which extensions are needed is only known now.
        let items = std::mem::replace(&mut self.page, Page::new(self.module.settings.minify));
        self.directives(usage);
        self.page.blank_line();
        self.page.append(items);
        Ok(())
    }

    /// Declares the structs that are more than the members of blocks, and returns them.
    fn structs(&mut self, usage: &Usage) -> FxHashSet<StructId> {
        let (module, mut blocks) = (self.module, Table::<StructId, u32>::default());
        let target = self.language.target;
        module
            .globals
            .iter()
            .filter_map(|(_, global)| block_struct(module, global, target))
            .for_each(|id| blocks[id] += 1);
        let mut declared = FxHashSet::default();
        for (id, definition) in module.types.structs().filter(|(id, _)| usage.structs[*id] > blocks[*id]) {
            self.page.blank_line();
            self.comment(definition.comment);
            self.page.format(format_args!("struct {} ", self.names.structure(id)));
            self.braces(false, |printer| {
                for (index, member) in definition.members.iter().enumerate() {
                    printer.comment(member.comment);
                    printer.field(member.ty, member.qualifiers, &printer.names.member(id, index).clone());
                }
            });
            self.page.line(";");
            declared.insert(id);
        }
        declared
    }

    /// `named` holds the structs whose names are in use.
    fn globals(&mut self, program: &'a Program, usage: &Usage, mut named: FxHashSet<StructId>) -> Result<()> {
        let (module, target, mut previous) = (self.module, self.language.target, None);
        if !target.is_es {
            self.loose_block();
        }
        for (id, value) in &program.globals {
            let (id, global) = (*id, &module.globals[*id]);
            let port = self.language.ports.iter().find(|port| port.global == id).copied();
            let is_loose = global.resource().is_some_and(|resource| resource.loose);
            let is_unused = matches!(global.kind, GlobalKind::Constant(_)) && usage.globals[id] == 0;
            if (is_unused && self.is_minified() && !module.is_library())
                || (is_loose && !target.is_es)
                || (target.combines_samplers && is_sampler(module, global.ty))
            {
                continue;
            }
            let kind = Some((std::mem::discriminant(&global.kind), port.is_some()));
            let block = block_struct(module, global, target);
            if std::mem::replace(&mut previous, kind) != kind || block.is_some() {
                self.page.blank_line();
            }
            let is_plain = target.is_es && is_plain_uniform(module, global);
            self.commented(id, |printer| {
                match (port, &global.kind) {
                    (Some(port), _) => printer.port(port),
                    (_, GlobalKind::Resource(_)) if is_plain || global.ty.space().is_none() => printer.uniform(id)?,
                    (_, GlobalKind::Resource(_)) => {
                        let name = match block {
                            Some(block) if named.insert(block) => printer.names.structure(block).clone(),
                            _ => printer.names.claim(&format!("{}_block", printer.names.global(id)), true),
                        };
                        printer.block_declaration(id, &name);
                    }
                    (_, GlobalKind::Override { .. }) => printer.specialization(id, value.as_ref()),
                    _ => printer.variable(id, value.as_ref()),
                }
                Result::Ok(())
            })?;
        }
        for (id, value) in &program.tables {
            self.page.blank_line();
            self.put("const ");
            self.precision(module.constants[*id].ty, Default::default());
            self.declarator(module.constants[*id].ty, &self.names.table(*id).clone());
            self.initializer(value);
            self.page.line(";");
        }
        Ok(())
    }

    fn declare_global(&mut self, qualifiers: &str, id: GlobalId) {
        self.put(qualifiers);
        let global = &self.module.globals[id];
        if !self.module[global.name].starts_with("gl_") {
            self.precision(global.ty, global.qualifiers);
        }
        let ty = match global.ty {
            Type::Texture(texture)
                if texture.kind == TextureKind::Depth && self.language.plain_depth.contains(id.into()) =>
            {
                Type::Texture(Texture { kind: TextureKind::Sampled(Scalar::F32), ..texture })
            }
            ty => ty,
        };
        self.declarator(ty, &self.names.global(id).clone());
    }

    fn initializer(&mut self, value: &'a Formula) {
        self.put(" = ");
        self.formula(value, Typing::Inferred);
    }

    fn variable(&mut self, id: GlobalId, value: Option<&'a Formula>) {
        let global = &self.module.globals[id];
        let is_shared = global.ty.space() == Some(Space::Workgroup);
        let qualifier = match global.kind {
            GlobalKind::Constant(_) => "const ",
            _ if is_shared => "shared ",
            _ => "",
        };
        self.declare_global(qualifier, id);
        match value {
            Some(value) => self.initializer(value),
            None if is_shared && leaves_undefined(self.module) => {}
            None if is_shared => self.null_initializer(),
            None => self.zero_initializer(global.ty.pointee().unwrap_or(global.ty)),
        }
        self.page.line(";");
    }

    /// The number of an override's specialisation constant: its own, or else one past all others.
    fn constant_id(&self, wanted: GlobalId) -> u32 {
        let overrides = self.module.globals.iter().filter_map(|(global, it)| match it.kind {
            GlobalKind::Override { id } => Some((global, id)),
            _ => None,
        });
        let overrides: Vec<_> = overrides.collect();
        let first_free = overrides.iter().filter_map(|(_, id)| Some((*id)? + 1)).max().unwrap_or(0);
        let stated = overrides.iter().find_map(|&(global, id)| id.filter(|_| global == wanted));
        let unnumbered_before = overrides.iter().take_while(|it| it.0 != wanted).filter(|it| it.1.is_none()).count();
        stated.unwrap_or(first_free + unnumbered_before as u32)
    }

    fn specialization(&mut self, id: GlobalId, value: Option<&'a Formula>) {
        let global = &self.module.globals[id];
        match value.filter(|value| !value.tree[value.expr].is_constant) {
            Some(_) => {
                self.declare_global(if global.ty.scalar().is_some_and(Scalar::is_float) { "" } else { "const " }, id);
            }
            None => self.declare_global(&format!("layout(constant_id = {}) const ", self.constant_id(id)), id),
        }
        if let Some(value) = value {
            self.initializer(value);
        }
        self.page.line(";");
    }

    /// `None` in GLSL ES 3.00, where the host finds everything by name.
    pub(super) fn binding(&self, id: GlobalId) -> Option<String> {
        let binding = self.language.bindings[id].filter(|_| !self.language.target.is_es)?;
        Some(format!("set = {}, binding = {}", binding.group, binding.binding))
    }

    /// Vulkan has no uniforms outside a block.
    fn loose_block(&mut self) {
        let is_loose = |id: &GlobalId| self.module.globals[*id].resource().is_some_and(|resource| resource.loose);
        let loose: Vec<GlobalId> = self.module.globals.ids().into_iter().filter(is_loose).collect();
        let Some(binding) = loose.first().and_then(|&id| self.binding(id)) else { return };
        let name = self.names.claim(LOOSE_STRUCT, true);
        self.page.blank_line();
        self.page.format(format_args!("layout(std140, {binding}) uniform {name} "));
        self.braces(false, |printer| {
            for id in loose {
                printer.comment(printer.module.globals[id].comment);
                printer.declare_global("", id);
                printer.page.line(";");
            }
        });
        self.page.line(";");
    }

    fn uniform(&mut self, id: GlobalId) -> Result<()> {
        let global = &self.module.globals[id];
        let (format, access) = match innermost(self.module, global.ty) {
            Type::Texture(Texture { kind: TextureKind::Storage(format, access), .. }) => {
                let missing = || Diagnostic::error(global.span, format!("GLSL has no image format {}", format.name()));
                (format_name(format).ok_or_else(missing)? + ", ", access)
            }
            _ => (String::new(), Access::ReadWrite),
        };
        if let Some(binding) = self.binding(id) {
            self.page.format(format_args!("layout({format}{binding}) "));
        }
        self.put("uniform ");
        if !format.is_empty() {
            self.memory_qualifiers(global.qualifiers);
        }
        self.declare_global(memory_qualifier(access), id);
        self.page.line(";");
        Ok(())
    }

    fn port(&mut self, port: Port) {
        let (is_varying, ty) = (port.is_varying(self.language.stage), self.module.globals[port.global].ty);
        match port.io {
            Io::Builtin { builtin: Builtin::ClipDistances, .. } => self.declare_global("out ", port.global),
            Io::Builtin { invariant: true, .. } if port.is_output => self.put("invariant gl_Position"),
            Io::Builtin { .. } => return,
            Io::Location(location) => {
                if !(is_varying && self.language.target.is_es) {
                    let index = location.blend_source.map(|index| format!(", index = {index}")).unwrap_or_default();
                    self.page.format(format_args!("layout(location = {}{index}) ", location.location));
                }
                let scalar = innermost(self.module, ty.pointee().unwrap_or(ty)).scalar();
                let is_flat =
                    location.interpolation == Some(Interpolation::Flat) || scalar.is_some_and(|it| !it.is_float());
                let qualifiers = [
                    (is_flat, "flat "),
                    (location.interpolation == Some(Interpolation::Linear), "noperspective "),
                    (location.sampling == Some(Sampling::Centroid), "centroid "),
                    (location.sampling == Some(Sampling::Sample), "sample "),
                ];
                qualifiers.into_iter().filter(|(has, _)| *has && is_varying).for_each(|(_, word)| self.put(word));
                self.declare_global(if port.is_output { "out " } else { "in " }, port.global);
            }
        }
        self.page.line(";");
    }

    fn function(&mut self, body: &'a FunctionTree) -> Result<()> {
        let (module, function) = (self.module, &self.module.functions[body.id]);
        self.workgroup_size(body)?;
        self.enter(body);
        self.comment(function.comment);
        self.precision(function.result, function.qualifiers);
        self.spell_type(function.result);
        self.page.format(format_args!(" {}", self.names.function(body.id)));
        let is_combined = self.language.target.combines_samplers;
        let params = body.params.iter().filter(|&&param| !(is_combined && is_sampler(module, body.tree[param].ty)));
        self.bracketed(params, |printer, &param| {
            let ty = body.tree[param].ty;
            printer.precise(body.tree[param].qualifiers);
            printer.put(match ty {
                Type::Pointer(space, _) if space.is_writable() => "inout ",
                Type::Texture(Texture { kind: TextureKind::Storage(_, access), .. }) => memory_qualifier(access),
                _ => "",
            });
            if matches!(ty, Type::Texture(Texture { kind: TextureKind::Storage(..), .. })) {
                // A parameter must have the memory qualifiers of every image that it may be given.
                let images = module.globals.iter().filter(|(_, global)| global.ty == ty);
                let all = images.fold(Qualifiers::default(), |all, (_, global)| all.merge(global.qualifiers));
                printer.memory_qualifiers(all);
            }
            printer.precision(ty, body.tree[param].qualifiers);
            printer.declarator(ty, &printer.locals[param].clone());
        });
        self.put(" ");
        self.block(body.block);
        self.page.end_line();
        Ok(())
    }

    fn workgroup_size(&mut self, body: &FunctionTree) -> Result<()> {
        let part = |(size, axis): (&Option<Formula>, &str)| match size.as_ref().map(|size| size.tree[size.expr].kind)? {
            Kind::Literal { bits, .. } => Some(format!("local_size_{axis} = {bits}")),
            Kind::Global(id) => match self.module.globals[id].kind {
                GlobalKind::Constant(value) => {
                    Some(format!("local_size_{axis} = {}", self.module.constants[value].lanes[0]))
                }
                _ => {
                    let default = self.module.globals[id].init.as_ref().and_then(|init| init.as_plain());
                    let default = self.module.as_index(default?)?;
                    Some(format!("local_size_{axis} = {default}, local_size_{axis}_id = {}", self.constant_id(id)))
                }
            },
            _ => None,
        };
        let parts: Option<Vec<String>> = body.workgroup_size.iter().zip(["x", "y", "z"]).map(part).collect();
        let span = self.module.functions[body.id].span;
        let parts = parts.ok_or_else(|| {
            Diagnostic::error(span, "GLSL cannot compute a workgroup size from overrides")
                .with_note("`--set` fixes them")
        })?;
        if !parts.is_empty() {
            self.page.line(&format!("layout({}) in;", parts.join(", ")));
            self.page.blank_line();
        }
        Ok(())
    }
}

fn memory_qualifier(access: Access) -> &'static str {
    match access {
        Access::Read => "readonly ",
        Access::Write => "writeonly ",
        Access::ReadWrite => "",
    }
}

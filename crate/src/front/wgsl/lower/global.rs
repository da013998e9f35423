//! Directives and the declarations of a module.

use super::abstracts::Origin;
use super::{Body, Context, Entity, Lowered, Operand, Reported};
use crate::diagnostic::{Code, Diagnostic};
use crate::front::wgsl::ast::{Attribute, DeclarationKind, Keyword, Variable};
use crate::front::wgsl::link::DeclarationId;
use crate::ir::{Binding, Build, Global, GlobalId, GlobalKind, Item, MAX_LANES, Resource, Space, Symbol, Type, Value};

/// Those that Chromium ships, and wgpu's arrays of textures, which a pass splits.
const ENABLES: &[&str] =
    &["f16", "clip_distances", "dual_source_blending", "subgroups", "primitive_index", "wgpu_binding_array"];

const LANGUAGE_EXTENSIONS: &[&str] = &[
    "readonly_and_readwrite_storage_textures",
    "packed_4x8_integer_dot_product",
    "unrestricted_pointer_parameters",
    "pointer_composite_access",
    "uniform_buffer_standard_layout",
    "subgroup_id",
    "subgroup_uniformity",
    "texture_and_sampler_let",
    "texture_formats_tier1",
    "immediate_address_space",
];

/// Lowering leaves nothing of these, so the output does not require them.
const LOWERED_EXTENSIONS: &[&str] = &["linear_indexing", "swizzle_assignment", "fragment_depth"];

impl Context<'_> {
    pub(super) fn declarations(&mut self) {
        let program = self.program;
        (0..program.files.len()).for_each(|file| self.directives(file));
        let mut in_source_order = program.order.clone();
        in_source_order.sort_unstable();
        for &id in &in_source_order {
            match program[id].kind {
                DeclarationKind::Function(_) => {
                    self.reserved.insert(id, Item::Function(self.module.functions.reserve()))
                }
                DeclarationKind::Variable(_) => self.reserved.insert(id, Item::Global(self.module.globals.reserve())),
                _ => None,
            };
        }
        for &id in &program.order {
            (self.file, self.span) = (id.file, program[id].name.map_or(program[id].span, |name| name.span));
            self.body = Body::at_module_scope(self.module);
            let entity = self.declaration(id).unwrap_or(Entity::Broken);
            self.entities.insert(id, entity);
        }
        if self.errors == 0 {
            self.keep_unused_constants(&in_source_order);
            self.finish_text();
        }
    }

    fn directives(&mut self, file: usize) {
        let ast = &self.program.files[file];
        for (names, known, kind) in
            [(&ast.enables, ENABLES, "extension"), (&ast.requires, LANGUAGE_EXTENSIONS, "language extension")]
        {
            for name in names {
                let text = &self.module[name.symbol];
                if kind != "extension" && LOWERED_EXTENSIONS.contains(&text) {
                    continue;
                }
                if !known.contains(&text) {
                    let error = Diagnostic::error(name.span, format!("the {kind} `{text}` is not supported"))
                        .with_code(Code::Unsupported);
                    self.report(error.with_suggestion(text, known.iter().copied()));
                }
                let settings = &mut self.module.settings;
                let kept = if kind == "extension" { &mut settings.enables } else { &mut settings.requires };
                kept.extend((!kept.contains(&name.symbol)).then_some(name.symbol));
            }
        }
        self.filters.extend(&ast.filters);
        self.module.settings.filters = self.one_for_each_rule(&self.filters);
    }

    fn declaration(&mut self, id: DeclarationId) -> Lowered<Entity> {
        let (declaration, attributes) = (&self.program[id], &self.program[id].attributes);
        match &declaration.kind {
            DeclarationKind::Function(function) => self.function_declaration(id, function),
            DeclarationKind::Variable(variable) => match variable.keyword {
                Keyword::Var => self.module_variable(id, variable, attributes),
                Keyword::Override => self.override_declaration(id, variable, attributes),
                _ => self
                    .check_attributes(attributes, "a constant", &[])
                    .and_then(|()| self.module_constant(id, variable)),
            }
            .map(Entity::Operand),
            _ if !attributes.is_empty() => {
                self.check_attributes(attributes, "this declaration", &[]).map(|()| Entity::Broken)
            }
            DeclarationKind::Struct(fields) => self.structure(id, fields).map(Entity::Type),
            DeclarationKind::Alias(ty) => {
                let ty = self.resolve_type(*ty)?;
                self.remark(|this| format!("the alias stands for `{}` wherever it is used", this.module.type_name(ty)));
                Ok(Entity::Type(ty))
            }
            DeclarationKind::Assertion(condition) => self.assertion(*condition).map(|()| Entity::Broken),
        }
    }

    pub(super) fn name_of(&mut self, id: DeclarationId) -> Symbol {
        let declared = self.program.renamed.get(&id).copied().or(self.program[id].name.map(|name| name.symbol));
        declared.unwrap_or_else(|| self.module.symbol("unnamed"))
    }

    /// Structs of one name count as forms of one struct, so one that is imported gives way to any other declaration.
    pub(super) fn struct_name(&mut self, id: DeclarationId) -> Symbol {
        let (name, program) = (self.name_of(id), self.program);
        let has_the_name =
            |&other: &DeclarationId| other != id && program[other].name.is_some_and(|it| it.symbol == name);
        if id.file < program.roots || !program.order.iter().any(|other| other.file < id.file && has_the_name(other)) {
            return name;
        }
        let numbered = format!("{}_{}", &self.module[name], id.file);
        self.module.symbol(&numbered)
    }

    pub(super) fn new_global(&mut self, id: DeclarationId, ty: Type, kind: GlobalKind) -> Global {
        Global::new(self.name_of(id), ty, kind, self.program[id].span)
    }

    /// The first global of a declaration takes its place and its comment.
    pub(super) fn add_global(&mut self, id: DeclarationId, mut global: Global) -> GlobalId {
        let Some(Item::Global(place)) = self.reserved.remove(&id) else { return self.module.globals.add(global) };
        global.comment = self.comment_of(id);
        if global.comment.is_some() && self.ends_in_comment(id) {
            global.notation_mut().has_trailing_comment = true;
        }
        self.module.globals.set(place, Some(global.into()));
        place
    }

    /// The declared type and the initial value. With a type, the value has it.
    pub(super) fn declared_value(&mut self, variable: &Variable) -> Lowered<(Option<Type>, Option<Operand>)> {
        let ty = variable.ty.map(|ty| self.resolve_type(ty)).transpose();
        let value = variable.init.map(|init| match ty {
            Ok(Some(ty)) => self.value_as(init, ty).map(Operand::Value),
            _ => self.loaded(init),
        });
        Ok((ty?, value.transpose()?))
    }

    /// The same for what cannot stay abstract.
    pub(super) fn concrete_value(&mut self, variable: &Variable) -> Lowered<(Type, Option<Value>)> {
        let (ty, operand) = self.declared_value(variable)?;
        let value = operand.map(|operand| self.concrete(&operand)).transpose()?;
        Ok((ty.or(value.map(|value| self.type_of(value))).ok_or(Reported)?, value))
    }

    fn module_constant(&mut self, id: DeclarationId, variable: &Variable) -> Lowered<Operand> {
        let value = match self.declared_value(variable)?.1.ok_or(Reported)? {
            Operand::Abstract(number) => return Ok(number.named(Origin::Global(id, number.clone()))),
            Operand::Pair(pair, inner) if matches!(*inner, Operand::Abstract(_)) => {
                return Ok(Operand::Pair(pair, inner));
            }
            other => self.concrete(&other)?,
        };
        let Value::Const(folded) = self.expect_constant(value, "the value of a `const`")? else { return Err(Reported) };
        let init = self.as_written(value).filter(|init| !matches!(init.value(), Value::Const(_)));
        let global = Global { init, ..self.new_global(id, self.type_of(value), GlobalKind::Constant(folded)) };
        Ok(Operand::Value(self.add_global(id, global).into()))
    }

    /// An abstract constant that nothing uses gets its default type, if that can hold it.
    fn keep_unused_constants(&mut self, all: &[DeclarationId]) {
        let (reported, errors) = (self.diagnostics.len(), self.errors);
        for &id in all.iter().filter(|_| self.module.is_library()).collect::<Vec<_>>() {
            if let (Some(Entity::Operand(operand @ Operand::Abstract(_))), true) =
                (self.entities.get(&id).cloned(), self.reserved.contains_key(&id))
            {
                _ = self.concrete(&operand);
            }
        }
        self.diagnostics.truncate(reported);
        if std::mem::replace(&mut self.errors, errors) > errors {
            let warning = Diagnostic::warning(
                crate::source::Span::NONE,
                "the constants of this library that fit neither `i32` nor `f32` are left out",
            );
            self.diagnostics.push(warning.with_note("give each a type"));
        }
    }

    fn override_declaration(
        &mut self,
        id: DeclarationId,
        variable: &Variable,
        attributes: &[Attribute],
    ) -> Lowered<Operand> {
        self.check_attributes(attributes, "an override", &["id"])?;
        let number = self.numeric_attribute(attributes, "id")?.map(|(number, _)| number);
        let kind = GlobalKind::Override { id: number };
        let is_free = number.is_none_or(|number| {
            number <= u16::MAX.into() && self.module.globals.iter().all(|(_, other)| other.kind != kind)
        });
        self.ensure(is_free, |_| "an `@id` is at most 65535, and no two overrides have the same")?;
        let (ty, value) = self.concrete_value(variable)?;
        self.ensure(matches!(ty, Type::Scalar(_)), |_| "an override must be a scalar")?;
        let init = value.map(|value| self.initializer(value, "the default of an override")).transpose()?;
        let global = Global { init, ..self.new_global(id, ty, kind) };
        Ok(Operand::Value(self.add_global(id, global).into()))
    }

    fn module_variable(
        &mut self,
        id: DeclarationId,
        variable: &Variable,
        attributes: &[Attribute],
    ) -> Lowered<Operand> {
        let space = match variable.template[..] {
            [] => None,
            [space, ref access @ ..] if access.len() < 2 => Some(self.space(space, access.first().copied())?),
            _ => return Err(self.fail("a `var` takes an address space and an access mode")),
        };
        let (ty, value) = self.concrete_value(variable)?;
        self.ensure(
            value.is_none() || space == Some(Space::Private),
            |_| "at module scope, only a `var<private>` can have an initial value",
        )?;
        match space {
            None => self.ensure(
                self.module.types.is_handle(ty),
                |_| "this variable needs an address space, as in `var<private>`",
            )?,
            Some(Space::Function) => return Err(self.fail("a `var<function>` belongs in a function")),
            Some(space) => self.check_storable(ty, space)?,
        }
        let is_bound = space.is_none_or(|space| space.is_buffer() && space != Space::PushConstant);
        self.check_attributes(attributes, "this variable", if is_bound { &["group", "binding"] } else { &[] })?;
        let (group, binding) =
            (self.numeric_attribute(attributes, "group")?, self.numeric_attribute(attributes, "binding")?);
        let binding = group.zip(binding).map(|((group, _), (binding, _))| Binding { group, binding });
        self.ensure(binding.is_some() == is_bound, |_| "a resource needs a `@group` and a `@binding`")?;
        let kind = match space {
            Some(Space::Private | Space::Workgroup) if self.module.types.lanes(ty) > MAX_LANES => {
                return Err(self.over_limit(format!("a variable cannot hold more than {MAX_LANES} numbers")));
            }
            Some(Space::Private | Space::Workgroup) => GlobalKind::Variable,
            _ => GlobalKind::Resource(Resource { binding, ..Resource::default() }),
        };
        let init = value.map(|value| self.initializer(value, "an initial value at module scope")).transpose()?;
        let global = Global { init, ..self.new_global(id, space.map_or(ty, |space| Type::pointer(space, ty)), kind) };
        let global = self.add_global(id, global).into();
        Ok(if space.is_some() { Operand::Reference(global) } else { Operand::Value(global) })
    }
}

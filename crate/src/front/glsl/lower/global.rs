//! The items of a file, and the globals that belong to the shader itself.

use super::constant::Known;
use super::operand::{Operand, Place};
use super::scope::Entity;
use super::{Context, Lowered};
use crate::front::glsl::syntax::ast::{Declaration, Declarator, ExprKind, ItemKind, Qualifiers};
use crate::front::glsl::syntax::words::Qualifier;
use crate::ir::{Build, Global, GlobalId, GlobalKind, Initializer, InstId, Length, Scalar, Space, Symbol, Type, Value};
use crate::ops::Op;

impl<'a> Context<'a> {
    pub(super) fn items(&mut self) {
        let heading = self.take_heading();
        self.add_to_heading(heading);
        self.declare_host_variables();
        for item in &self.ast.items {
            self.here = item.extent;
            self.reserve_places_for_macros();
            match &item.kind {
                ItemKind::Variables(declaration) => self.globals(declaration),
                ItemKind::Function(function) => self.function_item(function),
                ItemKind::Block(block) => self.interface_block(block),
                ItemKind::Qualify(qualifiers, names) => self.qualify(qualifiers, names),
                ItemKind::Precision(precision, ty) => self.precision_statement(*precision, *ty),
                ItemKind::Nothing => {}
            }
        }
        self.here = crate::front::glsl::syntax::stream::Extent::at(self.stream.tokens.len() as u32 - 1);
        self.check_definitions();
        _ = self.build_entry_point();
    }

    fn globals(&mut self, declaration: &'a Declaration) {
        let (qualifiers, base) = (&declaration.qualifiers, self.type_of_spec(&declaration.ty));
        for (position, declarator) in declaration.declarators.iter().enumerate() {
            let is_last = position + 1 == declaration.declarators.len();
            let extent = if is_last { self.here } else { declarator.extent };
            let comment = self.take_comment_around(extent);
            let has_trailing_comment = comment.is_some() && self.ends_in_comment(extent);
            self.at(if declaration.declarators.len() == 1 { declaration.extent } else { declarator.extent }, |this| {
                let ty = base.and_then(|base| this.with_sizes(base, &declarator.sizes));
                if this.redeclarations.contains(&declarator.name.token)
                    || this.redeclares_builtin(qualifiers, declarator.name, ty)
                {
                    return;
                }
                let operand = ty.and_then(|ty| this.global(qualifiers, declarator, ty));
                operand.iter().for_each(|operand| this.apply_qualifiers(operand, qualifiers));
                operand.iter().for_each(|operand| this.attach_comment(operand, comment));
                if has_trailing_comment
                    && let Ok(
                        Operand::Value(Value::Global(id)) | Operand::Place(Place { pointer: Value::Global(id), .. }),
                    ) = operand
                {
                    this.program.module.globals[id].notation_mut().has_trailing_comment = true;
                }
                this.declare(declarator.name, operand.map(Entity::Variable));
            });
        }
    }

    pub(super) fn attach_comment(&mut self, operand: &Operand, comment: Option<Symbol>) {
        match operand {
            Operand::Value(Value::Global(id)) | Operand::Place(Place { pointer: Value::Global(id), .. })
                if comment.is_some() =>
            {
                self.program.module.globals[*id].comment = comment;
            }
            Operand::Parts(_, parts) => self.attach_comment(&parts[0], comment),
            _ => {}
        }
    }

    fn global(&mut self, qualifiers: &Qualifiers, declarator: &Declarator, ty: Type) -> Lowered<Operand> {
        let storage = qualifiers.storage();
        // Workgroup memory starts as zero anyway.
        let is_zeroed = |init| matches!(&self.ast[init].kind, ExprKind::List(parts) if parts.is_empty());
        let init = declarator.init.filter(|&init| storage != Some(Qualifier::Shared) || !is_zeroed(init));
        if init.is_some() && !matches!(storage, None | Some(Qualifier::Const | Qualifier::Uniform)) {
            self.fail(format!("`{}` cannot have an initial value", self.text(declarator.name)));
        }
        let plain =
            |qualifier| Some(qualifier) == storage || matches!(qualifier, Qualifier::Precision | Qualifier::Precise);
        match storage {
            None => {
                self.check_qualifiers(qualifiers, "a global variable", plain, &[]);
                self.private_variable(declarator, ty)
            }
            Some(Qualifier::Const) => {
                self.check_qualifiers(qualifiers, "a constant", plain, &["constant_id"]);
                self.global_constant(qualifiers, declarator, ty)
            }
            Some(Qualifier::Shared) => {
                self.check_qualifiers(qualifiers, "a shared variable", plain, &[]);
                self.workgroup_variable(declarator, ty)
            }
            Some(Qualifier::Uniform) => self.uniform(qualifiers, declarator, ty),
            Some(Qualifier::Buffer) => Err(self.fail("`buffer` needs a block: `buffer Name { … };`")),
            Some(_) => self.varying(qualifiers, declarator.name, ty),
        }
    }

    pub(super) fn add_global(&mut self, name: &str, ty: Type, kind: GlobalKind, init: Option<Initializer>) -> GlobalId {
        let global = Global { init, ..Global::new(self.program.module.symbol(name), ty, kind, self.span()) };
        self.program.module.globals.add(global)
    }

    fn global_constant(&mut self, qualifiers: &Qualifiers, declarator: &Declarator, ty: Type) -> Lowered<Operand> {
        let (mark, id) = (self.last_inst(), self.layout_number(qualifiers, "constant_id"));
        let (Some(value), ty) = self.initial_value(declarator, ty, true)? else { return Err(super::Reported) };
        let extent = declarator.init.map_or(self.here, |init| self.ast[init].extent);
        let known = self.at(extent, |this| this.expect_constant(value, "the value of a global `const`"))?;
        let (name, is_scalar) = (self.text(declarator.name), matches!(ty, Type::Scalar(_)));
        let global = match known {
            _ if id.is_some() && !is_scalar => return Err(self.fail("a specialisation constant must be a scalar")),
            Known { value: Value::Const(folded), specialized: false } if id.is_none() => {
                let symbol = self.symbol(declarator.name);
                let global =
                    Global { notation: self.notation_since(mark), ..self.named_constant(symbol, value, folded) };
                self.shared_global(global)
            }
            _ => match self.as_written(value).filter(|_| is_scalar) {
                Some(written) => self.add_override(name, id, written, known.value),
                None => {
                    let place = self.initialized_variable(name, ty, Some(value), mark);
                    return Ok(Operand::Place(Place { fixed: Some("a constant"), ..place }));
                }
            },
        };
        self.rewind(mark);
        Ok(Operand::Value(global.into()))
    }

    /// `default` is the value of `written`. Array sizes take it, or what the options set instead.
    pub(super) fn add_override(
        &mut self,
        name: &str,
        id: Option<u32>,
        written: Initializer,
        default: Value,
    ) -> GlobalId {
        let ty = self.type_of(default);
        let is_same = |global: &Global| {
            id.is_some()
                && global.kind == GlobalKind::Override { id }
                && global.ty == ty
                && global.init.as_ref() == Some(&written)
        };
        let of_other_stage =
            self.program.is_pair.then(|| self.module().globals.iter().find(|(_, global)| is_same(global))).flatten();
        let global = of_other_stage
            .map(|(id, _)| id)
            .unwrap_or_else(|| self.add_global(name, ty, GlobalKind::Override { id }, Some(written)));
        let chosen = self.options.set.get(name).and_then(|text| text.trim().parse().ok());
        let default = chosen.map_or(default, |number| self.tables().number(ty, number));
        self.constants.defaults.insert(global, default);
        global
    }

    fn private_variable(&mut self, declarator: &Declarator, ty: Type) -> Lowered<Operand> {
        let mark = self.last_inst();
        let (value, ty) = self.initial_value(declarator, ty, false)?;
        Ok(Operand::Place(self.initialized_variable(self.text(declarator.name), ty, value, mark)))
    }

    /// The instructions since `mark` made `value`. They stay, to run before `main`, only if it is not constant.
    fn initialized_variable(&mut self, name: &str, ty: Type, value: Option<Value>, mark: Option<InstId>) -> Place {
        let known =
            value.and_then(|value| Some((value, self.known(value)?))).filter(|_| self.only_constants_since(mark));
        let init = known.and_then(|(value, known)| {
            self.as_written(value).or((!known.specialized).then_some(Initializer::of(known.value)))
        });
        let is_constant = init.is_some();
        let symbol = self.program.module.symbol(name);
        let variable = Global::new(symbol, Type::pointer(Space::Private, ty), GlobalKind::Variable, self.span());
        let global = self.shared_global(Global { init, ..variable });
        match value.filter(|_| !is_constant) {
            None => {
                self.program.module.globals[global].notation = self.notation_since(mark);
                self.rewind(mark);
            }
            Some(value) => {
                self.remark(|_| {
                    format!("the initial value of `{name}` is not constant, so the entry point sets it first")
                });
                self.emit(Op::Store, Type::Void, &[global.into(), value]);
            }
        }
        Place::new(global, ty)
    }

    fn workgroup_variable(&mut self, declarator: &Declarator, ty: Type) -> Lowered<Operand> {
        if self.stage != crate::options::Stage::Compute {
            self.fail("only a compute shader can have `shared` variables");
        }
        let mut ty = self.check_data(ty, "a shared variable")?;
        if let (Some(size), Type::Array(id)) = (self.override_as_size(declarator), ty) {
            self.diagnostics.pop_if(|last| last.severity == crate::Severity::Warning);
            ty = self.array_of(self.module().types[id].element, Length::Override(size))?;
        }
        let stored = self.with_atomics(ty, self.usage.atomic.contains(&declarator.name.symbol));
        let global = self.add_global(
            self.text(declarator.name),
            Type::pointer(Space::Workgroup, stored),
            GlobalKind::Variable,
            None,
        );
        Ok(Operand::Place(Place::new(global, ty)))
    }

    /// A workgroup array is the one kind whose size can stay an override.
    fn override_as_size(&self, declarator: &Declarator) -> Option<GlobalId> {
        let ExprKind::Name(name) = self.ast[(*declarator.sizes.first()?)?].kind else { return None };
        let Entity::Variable(Operand::Value(Value::Global(id))) = self.scopes.get(name.symbol)?.entity else {
            return None;
        };
        matches!(self.module().globals[id].kind, GlobalKind::Override { .. }).then_some(id)
    }

    /// The type in memory: atomic wherever an integer has a name that the shader passes to an atomic function.
    pub(super) fn with_atomics(&mut self, ty: Type, is_atomic: bool) -> Type {
        if self.usage.atomic.is_empty() {
            return ty;
        }
        self.map_innermost(ty, |this, inner| match inner {
            Type::Scalar(scalar @ (Scalar::I32 | Scalar::U32)) if is_atomic => Type::Atomic(scalar),
            Type::Struct(id) => {
                let mut definition = this.module().types[id].clone();
                for member in &mut definition.members {
                    let name = this.words.find(&this.module()[member.name]);
                    member.ty =
                        this.with_atomics(member.ty, name.is_some_and(|name| this.usage.atomic.contains(&name)));
                }
                this.program.module.types.structure(definition)
            }
            other => other,
        })
    }
}

//! Functions and entry points.

use rustc_hash::FxHashSet;

use super::statement::Local;
use super::{Body, Context, Entity, Lowered, Operand, Reported};
use crate::front::wgsl::ast::{self, Field, Filter};
use crate::front::wgsl::link::DeclarationId;
use crate::ir::{DiagnosticFilter, EntryPoint, Function, Io, Item, StaticUse, Type, Value};
use crate::ops::Op;
use crate::options::Stage;
use crate::source::Span;

const IO_ATTRIBUTES: &[&str] = &["location", "builtin", "interpolate", "invariant"];

impl Context<'_> {
    pub(super) fn function_declaration(&mut self, id: DeclarationId, source: &ast::Function) -> Lowered<Entity> {
        let (declaration, errors) = (&self.program[id], self.errors);
        let attributes = &declaration.attributes;
        self.check_attributes(
            attributes,
            "a function",
            &["vertex", "fragment", "compute", "workgroup_size", "must_use"],
        )?;
        let mut entry = self.entry_point(attributes)?;
        let result = source.result.map_or(Ok(Type::Void), |result| self.resolve_type(result))?;
        self.ensure(source.result.is_none() || self.module.types.is_constructible(result), |this| {
            format!("a function cannot return a `{}`", this.module.type_name(result))
        })?;
        let must_use = self.attribute(attributes, "must_use").is_some();
        self.ensure(!must_use || result != Type::Void, |_| "`@must_use` is for a function that returns a value")?;
        self.check_attributes(
            &source.result_attributes,
            "this result",
            if entry.is_some() { IO_ATTRIBUTES } else { &[] },
        )?;
        if let (Some(entry), Some(ty)) = (&mut entry, source.result) {
            entry.output =
                self.at(self.ast()[ty].span, |this| this.entry_connection(&source.result_attributes, result))?;
        }

        let mut function = Function::new(self.name_of(id), result, declaration.span);
        (function.comment, function.filters) = (self.comment_of(id), self.one_for_each_rule(&source.filters));
        self.filters.extend(&source.filters);
        self.body = Body::new(function);
        self.body.locals.resize(source.local_count, Local::default());
        self.body.is_carried.resize(source.local_count, false);
        source.carried.iter().for_each(|local| self.body.is_carried[local.0] = true);
        self.parameters(&source.params, &mut entry)?;
        self.start_comments(source.body.span);
        let flow = self.block(&source.body);
        if flow.goes_on && result != Type::Void && self.errors == errors {
            self.fail(format!(
                "`{}` can reach its end without returning a value",
                &self.module[self.body.function.name]
            ));
        }
        self.span = Span { start: declaration.span.end - 1, ..declaration.span };
        self.terminate(if result == Type::Void { Op::Return } else { Op::Unreachable }, &[]);

        let scratch = Body::at_module_scope(self.module);
        let Body { mut function, pairs, .. } = std::mem::replace(&mut self.body, scratch);
        self.pairs.insert(id, pairs);
        function.entry = entry.map(|entry| EntryPoint { static_use: self.written_use(id), ..entry });
        let Some(Item::Function(place)) = self.reserved.remove(&id) else { return Err(Reported) };
        self.module.functions.set(place, Some(function.into()));
        Ok(Entity::Function { id: place, must_use })
    }

    fn parameters(&mut self, params: &[Field], entry: &mut Option<EntryPoint>) -> Lowered<()> {
        let mut computed = Vec::new();
        for (position, param) in params.iter().enumerate() {
            self.at(param.name.span, |this| {
                let ty = this.resolve_type(param.ty)?;
                this.check_attributes(
                    &param.attributes,
                    "this parameter",
                    if entry.is_some() { IO_ATTRIBUTES } else { &[] },
                )?;
                let types = &this.module.types;
                let can_pass = types.is_constructible(ty) || types.is_handle(ty) || ty.space().is_some();
                this.ensure(can_pass, |this| format!("a parameter cannot be a `{}`", this.module.type_name(ty)))?;
                if let Some(entry) = entry {
                    if let Some(source) = this
                        .linear_source(&param.attributes)
                        .filter(|_| entry.stage == Stage::Compute && ty == Type::U32)
                    {
                        computed.push((position, source));
                        return Ok(());
                    }
                    entry.inputs.push(this.entry_connection(&param.attributes, ty)?);
                }
                let id = this.body.function.add_param(this.body.region, ty, param.name.span);
                this.body.function[id].name = Some(param.name.symbol);
                this.body.locals[position] = Local::new(param.name, Operand::Value(id.into()));
                Ok(())
            })?;
        }
        for (position, source) in computed {
            let (name, entry) = (params[position].name, entry.as_mut().ok_or(Reported)?);
            let index = self.at(name.span, |this| this.linear_index(entry, source));
            index.inst().into_iter().for_each(|id| self.body.function[id].name = Some(name.symbol));
            self.body.locals[position] = Local::new(name, Operand::Value(index));
        }
        Ok(())
    }

    /// `None` for a struct, whose members say.
    fn entry_connection(&mut self, attributes: &[ast::Attribute], ty: Type) -> Lowered<Option<Io>> {
        let io = self.connection(attributes, ty)?;
        if let (None, Type::Struct(id)) = (io, ty) {
            let Some(loose) = self.module.types[id].members.iter().find(|member| member.io.is_none()) else {
                return Ok(None);
            };
            return Err(self.fail(format!(
                "`{}` is an entry point's input or output, so it needs a `@location` or a `@builtin`",
                &self.module[loose.name]
            )));
        }
        self.ensure(io.is_some(), |_| "an entry point's input or output needs a `@location` or a `@builtin`")
            .map(|()| io)
    }

    /// The resources and overrides that the text of an entry point and its callees names, whether or not it can run.
    fn written_use(&self, entry: DeclarationId) -> StaticUse {
        let (mut static_use, mut seen, mut pending) = (StaticUse::default(), FxHashSet::default(), vec![entry]);
        while let Some(id) = pending.pop() {
            static_use.pairs.extend(self.pairs.get(&id).into_iter().flatten());
            if let Some(Entity::Operand(
                Operand::Value(Value::Global(global)) | Operand::Reference(Value::Global(global)),
            )) = self.entities.get(&id)
                && self.module.globals[*global].is_set_by_host()
            {
                static_use.globals.insert(*global);
            }
            pending.extend(self.program.used_by(id).filter(|&used| seen.insert(used)));
        }
        static_use
    }

    /// The IR has filters only on modules and functions. One on a statement covers its function, so the most lenient wins.
    pub(super) fn one_for_each_rule(&self, filters: &[Filter]) -> Vec<DiagnosticFilter> {
        let strictness = |filter: &DiagnosticFilter| {
            ["off", "info", "warning"].iter().take_while(|&&known| known != &self.module[filter.severity]).count()
        };
        let mut kept: Vec<DiagnosticFilter> =
            filters.iter().map(|&Filter { severity, rule, .. }| DiagnosticFilter { severity, rule }).collect();
        kept.sort_by_key(|filter| (&self.module[filter.rule], strictness(filter)));
        kept.dedup_by_key(|filter| filter.rule);
        kept
    }
}

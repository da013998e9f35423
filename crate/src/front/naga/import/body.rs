//! The state of one function's import: its values, its variables, and the place reached in the source.

use std::ops::Range;

use naga::{Expression, Handle};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Items, Result};
use crate::diagnostic::Diagnostic;
use crate::ir::{Build, Builder, Const, Function, Initializer, InstId, Module, Position, RegionId, Table, Type, Value};
use crate::ops::Op;
use crate::source::Span;

pub(crate) struct Importer<'i, 'a> {
    pub(super) items: &'i mut Items<'a>,
    pub(super) builder: Builder<'i>,
    /// None for an expression at module scope.
    pub(super) source: Option<&'a naga::Function>,
    pub(super) expressions: &'a naga::Arena<Expression>,
    pub(super) values: FxHashMap<Handle<Expression>, Value>,
    /// The pointer to each variable; for one of naga's own that only carries `&&` or `||`, the value.
    pub(super) locals: Vec<Option<Value>>,
    /// The variables for whose declaration naga has no statement, the last in the source first.
    undeclared: Vec<Handle<naga::LocalVariable>>,
    pub(super) closed: Table<RegionId, bool>,
    pub(super) loop_depth: u32,
    /// The comments before this byte have been imported.
    pub(super) cursor: usize,
    /// Whether constants take the names that the source gave them.
    pub(super) keeps_names: bool,
    /// The span of the composite whose parts are being evaluated.
    pub(super) whole: Option<naga::Span>,
    /// Expressions that the source did not write.
    pub(super) made_up: FxHashSet<Handle<Expression>>,
}

impl<'i, 'a> Importer<'i, 'a> {
    fn new(
        items: &'i mut Items<'a>,
        module: &'i mut Module,
        source: Option<&'a naga::Function>,
        function: Function,
    ) -> Self {
        Importer {
            expressions: source.map_or(&items.naga.global_expressions, |source| &source.expressions),
            cursor: items.text().map_or(0, |text| text.file.bytes(function.span).start),
            items,
            builder: Builder::new(module, function),
            source,
            values: FxHashMap::default(),
            locals: vec![None; source.map_or(0, |source| source.local_variables.len())],
            undeclared: Vec::new(),
            closed: Table::default(),
            loop_depth: 0,
            keeps_names: true,
            whole: None,
            made_up: FxHashSet::default(),
        }
    }

    fn at_module_scope(items: &'i mut Items<'a>, module: &'i mut Module, span: Span) -> Self {
        let scratch = Function::new(module.symbol("initializer"), Type::Void, span);
        Importer::new(items, module, None, scratch)
    }

    pub(super) fn constant(
        items: &'i mut Items<'a>,
        module: &'i mut Module,
        init: Handle<Expression>,
        span: Span,
    ) -> Result<Const> {
        let mut body = Importer { keeps_names: false, ..Importer::at_module_scope(items, module, span) };
        match body.value(init)? {
            Value::Const(constant) => Ok(constant),
            _ => Err(body.error("this is not a constant")),
        }
    }

    pub(super) fn initializer(
        items: &'i mut Items<'a>,
        module: &'i mut Module,
        init: Handle<Expression>,
    ) -> Result<Initializer> {
        let mut body = Importer::at_module_scope(items, module, Span::NONE);
        body.value(init).map(|value| Initializer::extract(&body.builder.function, value))
    }

    pub(super) fn function(
        items: &'i mut Items<'a>,
        module: &'i mut Module,
        source: &'a naga::Function,
        function: Function,
    ) -> Result<Function> {
        let mut body = Importer::new(items, module, Some(source), function);
        let span = body.builder.span;
        for argument in &source.arguments {
            let name = argument.name.as_deref();
            let ty = body.items.compared(body.builder.module, name, body.items.ty(argument.ty, span)?);
            let param = body.builder.function.add_param(body.builder.region, ty, span);
            body.builder.function[param].name = body.items.name(body.builder.module, name);
        }
        for (handle, expression) in source.expressions.iter() {
            if let Expression::FunctionArgument(position) = *expression {
                let param = body.builder.function.params()[position as usize];
                body.builder.function[param].span = body.items.span(source.expressions.get_span(handle));
            }
        }
        body.find_undeclared(source)?;
        body.block(&source.body)?;
        body.comments_to_end_of_block();
        body.builder.span = Span { start: span.end.saturating_sub(1), end: span.end };
        let last = if body.builder.function.result == Type::Void { Op::Return } else { Op::Unreachable };
        body.builder.terminate(last, &[]);
        Ok(body.builder.function)
    }

    pub(super) fn error(&self, message: impl Into<String>) -> Diagnostic {
        let error = Diagnostic::error(self.builder.span, message.into());
        match error.span.is_none() {
            true => error.with_note(format!("in `{}`", &self.builder.module[self.builder.function.name])),
            false => error,
        }
    }

    pub(super) fn op(&mut self, op: Op, args: &[Value]) -> Result<Value> {
        self.typed_op(op, Type::Void, args)
    }

    pub(super) fn typed_op(&mut self, op: Op, ty: Type, args: &[Value]) -> Result<Value> {
        self.builder.try_op(op, ty, args).map_err(|message| self.error(message))
    }

    pub(super) fn ty(&self, handle: Handle<naga::Type>) -> Result<Type> {
        self.items.ty(handle, self.builder.span)
    }

    pub(super) fn bytes(&self, span: naga::Span) -> Option<Range<usize>> {
        self.items.text()?.bytes(span)
    }

    /// SPIR-V's variables are declared at once. In WGSL, a declaration that needs to run has a store in its place.
    fn find_undeclared(&mut self, source: &'a naga::Function) -> Result<()> {
        let locals = &source.local_variables;
        if self.items.text().is_none() {
            return locals.iter().try_for_each(|(local, _)| self.declare(local, None).map(drop));
        }
        self.find_made_up();
        let mut has_store = vec![false; locals.len()];
        let mut blocks = vec![&source.body];
        while let Some(block) = blocks.pop() {
            for (statement, &span) in block.span_iter() {
                match statement {
                    naga::Statement::Block(inner) => blocks.push(inner),
                    naga::Statement::If { accept, reject, .. } => blocks.extend([accept, reject]),
                    naga::Statement::Loop { body, continuing, .. } => blocks.extend([body, continuing]),
                    naga::Statement::Switch { cases, .. } => blocks.extend(cases.iter().map(|case| &case.body)),
                    naga::Statement::Store { pointer, .. } => {
                        self.declared_by(*pointer, span).into_iter().for_each(|local| has_store[local.index()] = true);
                    }
                    _ => {}
                }
            }
        }
        self.undeclared = locals.iter().map(|(local, _)| local).filter(|local| !has_store[local.index()]).collect();
        self.undeclared.reverse();
        Ok(())
    }

    /// The variable that a store at this span declares.
    pub(super) fn declared_by(
        &self,
        pointer: Handle<Expression>,
        span: naga::Span,
    ) -> Option<Handle<naga::LocalVariable>> {
        let Expression::LocalVariable(local) = self.expressions[pointer] else { return None };
        (self.items.text().is_some() && self.source?.local_variables.get_span(local) == span).then_some(local)
    }

    pub(super) fn declare(
        &mut self,
        local: Handle<naga::LocalVariable>,
        initial: Option<Handle<Expression>>,
    ) -> Result<Value> {
        let locals = &self.source.ok_or_else(|| self.error("a variable is outside every function"))?.local_variables;
        let outer = self.builder.span;
        self.builder.span = self.items.span(locals.get_span(local)).or(outer);
        // Inside a loop, naga spells out the zero of a variable that has no initialiser.
        let is_written = |&init: &Handle<Expression>| {
            self.expressions.get_span(init) != locals.get_span(local) || self.items.text().is_none()
        };
        let initial = initial.or(locals[local].init).filter(is_written).map(|init| self.value(init)).transpose()?;
        let ty = Type::pointer(crate::ir::Space::Function, self.ty(locals[local].ty)?);
        let variable = self.typed_op(Op::Var, ty, initial.as_slice())?;
        let name = self.items.name(self.builder.module, locals[local].name.as_deref());
        variable.inst().into_iter().for_each(|id| self.builder.function[id].name = name);
        self.locals[local.index()] = Some(variable);
        self.builder.span = outer;
        Ok(variable)
    }

    /// Imports the declarations and comments that the source has before a byte.
    pub(super) fn catch_up(&mut self, byte: usize) -> Result<()> {
        self.declare_before(byte)?;
        self.comments_before(byte);
        Ok(())
    }

    pub(super) fn declare_before(&mut self, byte: usize) -> Result<()> {
        while let (Some(&local), Some(source)) = (self.undeclared.last(), self.source)
            && let Some(bytes) = self.bytes(source.local_variables.get_span(local)).filter(|bytes| bytes.end <= byte)
        {
            self.undeclared.pop();
            if self.locals[local.index()].is_none() {
                self.comments_before(bytes.start);
                self.declare(local, None)?;
                self.cursor = self.cursor.max(bytes.end);
            }
        }
        Ok(())
    }

    pub(super) fn comments_before(&mut self, byte: usize) {
        let Some(text) = self.items.text().filter(|_| byte > self.cursor) else { return };
        let outer = self.builder.span;
        for comment in text.comments_in(self.cursor..byte) {
            let follows_code = self.builder.function[self.builder.region].last().is_some();
            let op = Op::Comment {
                text: self.builder.module.symbol(&comment.text),
                trailing: comment.trailing && follows_code,
            };
            self.builder.span = text.file.span(comment.bytes);
            self.builder.emit(op, Type::Void, &[]);
        }
        (self.cursor, self.builder.span) = (byte, outer);
    }

    /// If nothing but comments is left of the block that the cursor is in, imports them.
    pub(super) fn comments_to_end_of_block(&mut self) {
        let Some(tokens) = self.items.text().map(|text| &text.tokens).filter(|_| !self.builder.is_terminated()) else {
            return;
        };
        let next =
            (tokens.index_at(self.cursor)..tokens.list.len()).find(|&index| !matches!(tokens.at(index), ";" | ")"));
        if let Some(brace) = next.filter(|&index| tokens.at(index) == "}") {
            self.comments_before(tokens.list[brace].end as usize);
        }
    }

    /// A value of a region that has ended, made available here. A loop's continuing block sees its body's values and
    /// variables in naga, but not in the IR.
    pub(super) fn carried(&mut self, value: Value) -> Result<Value> {
        let function = &self.builder.function;
        let Some(id) = value.inst().filter(|&id| self.closed[function.region_of(id)]) else { return Ok(value) };
        let outer = function.ancestors(id).find(|&owner| !self.closed[function.region_of(owner)]);
        let outer = outer.ok_or_else(|| self.error("a value is used outside its scope"))?;
        let inst = function[id].clone();
        match inst.ty.pointee() {
            Some(stored) if inst.op == Op::Var => {
                let initial = inst.args.first().copied().unwrap_or_else(|| self.builder.module.zero(stored));
                self.store_after(id, value, initial);
                self.builder.function[id].args.clear();
                self.builder.function.place(id, Position::Before(outer));
                Ok(value)
            }
            _ if !self.builder.module.types.is_constructible(inst.ty) => {
                let args = inst.args.iter().map(|&arg| self.carried(arg)).collect::<Result<Vec<_>>>()?;
                self.typed_op(inst.op, inst.ty, &args)
            }
            _ => {
                let variable = self.builder.var(inst.ty, None);
                self.builder.function[variable].name = inst.name;
                self.builder.function.place(variable, Position::Before(outer));
                self.store_after(id, variable.into(), value);
                Ok(self.builder.load(variable.into()))
            }
        }
    }

    fn store_after(&mut self, id: InstId, pointer: Value, value: Value) {
        let anchor = self.builder.function.result_of(id).map_or(id, |(owner, _)| owner);
        let store = self.builder.store(pointer, value);
        self.builder.function[store].span = self.builder.function[id].span;
        self.builder.function.place(store, Position::After(anchor));
    }
}

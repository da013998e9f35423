//! Statements.

use naga::{Block, Expression, Handle, Statement, SwitchCase, SwitchValue};

use super::body::Importer;
use super::{Callee, Result, Source};
use crate::ir::{Build, Case, RegionId, Type, Value};
use crate::ops::Op;

/// Instructions in a function, where a case that falls through counts again with all that it falls into.
pub(crate) const MAX_INSTRUCTIONS: usize = 1 << 21;

impl<'a> Importer<'_, 'a> {
    pub(super) fn block(&mut self, block: &'a Block) -> Result<()> {
        for (statement, &span) in block.span_iter() {
            if self.builder.is_terminated() {
                break;
            }
            if let Statement::Emit(range) = statement {
                range.clone().try_for_each(|expression| self.emit(expression))?;
                continue;
            }
            let bytes = self.bytes(span).unwrap_or_default();
            self.catch_up(bytes.start)?;
            self.builder.span = self.items.span(span).or(self.builder.span);
            match statement {
                Statement::Block(inner) => self.block(inner)?,
                Statement::If { condition, accept, reject } => self.conditional(*condition, accept, reject)?,
                Statement::Switch { selector, cases } => self.switch(*selector, cases)?,
                Statement::Loop { body, continuing, break_if } => {
                    // What is still undeclared within a `for` is its first clause.
                    self.declare_before(bytes.end)?;
                    self.repetition(body, continuing, *break_if)?;
                }
                Statement::ControlBarrier(_) | Statement::MemoryBarrier(_) => self.barrier(statement)?,
                _ => self.simple_statement(statement, span)?,
            }
            if matches!(statement, Statement::Block(_)) {
                self.comments_to_end_of_block();
            }
            if !self.builder.is_terminated() {
                self.comments_before(bytes.end);
            }
        }
        Ok(())
    }

    /// Fills a region, and ends it with `last` unless it has ended.
    fn region(
        &mut self,
        region: RegionId,
        last: Op,
        fill: impl FnOnce(&mut Self) -> Result<Option<Value>>,
    ) -> Result<()> {
        let (outer, span, cursor) = (self.builder.region, self.builder.span, self.cursor);
        self.builder.region = region;
        let value = fill(self)?;
        if self.cursor > cursor {
            self.comments_to_end_of_block();
        }
        self.builder.span = span;
        self.builder.terminate(last, value.as_slice());
        self.builder.region = outer;
        self.closed[region] = true;
        Ok(())
    }

    fn conditional(&mut self, condition: Handle<Expression>, accept: &'a Block, reject: &'a Block) -> Result<()> {
        if let Some(local) = self.short_circuit_variable(reject) {
            return self.short_circuit(condition, accept, reject, local);
        }
        let condition = self.value(condition)?;
        let (_, [then, otherwise]) = self.builder.control(Op::If, &[condition]);
        self.region(then, Op::Yield, |body| body.block(accept).map(|()| None))?;
        self.region(otherwise, Op::Yield, |body| body.block(reject).map(|()| None))
    }

    /// naga spells WGSL's `&&` and `||` as an `if` whose arms store to a variable with no name.
    fn short_circuit_variable(&self, reject: &Block) -> Option<Handle<naga::LocalVariable>> {
        let [Statement::Store { pointer, .. }] = reject[..] else { return None };
        let Expression::LocalVariable(local) = self.expressions[pointer] else { return None };
        (self.items.text().is_some() && self.source?.local_variables[local].name.is_none()).then_some(local)
    }

    fn short_circuit(
        &mut self,
        condition: Handle<Expression>,
        accept: &'a Block,
        reject: &'a Block,
        local: Handle<naga::LocalVariable>,
    ) -> Result<()> {
        let (condition, arms) = match self.negated_for_or(condition) {
            Some(left) => (left, [reject, accept]),
            None => (condition, [accept, reject]),
        };
        let condition = self.value(condition)?;
        let (id, regions) = self.builder.control(Op::If, &[condition]);
        // Comments wait until after the expression.
        let cursor = std::mem::replace(&mut self.cursor, usize::MAX);
        for (region, arm) in regions.into_iter().zip(arms) {
            self.region(region, Op::Yield, |body| body.block(arm).map(|()| body.locals[local.index()]))?;
        }
        self.cursor = cursor;
        self.locals[local.index()] = Some(self.builder.function.add_result(id, Type::BOOL, self.builder.span).into());
        Ok(())
    }

    fn repetition(
        &mut self,
        block: &'a Block,
        continuing: &'a Block,
        break_if: Option<Handle<Expression>>,
    ) -> Result<()> {
        let (_, [first, second]) = self.builder.control(Op::Loop, &[]);
        self.loop_depth += 1;
        self.region(first, Op::Continue, |body| body.block(block).map(|()| None))?;
        self.region(second, if break_if.is_some() { Op::BreakIf } else { Op::Yield }, |body| {
            body.block(continuing)?;
            break_if.map(|condition| body.value(condition)).transpose()
        })?;
        self.loop_depth -= 1;
        Ok(())
    }

    /// The IR has no falling through, so a case that does gets a copy of what follows.
    fn switch(&mut self, selector: Handle<Expression>, cases: &'a [SwitchCase]) -> Result<()> {
        let selector = self.value(selector)?;
        let id = self.builder.emit(Op::Switch, Type::Void, &[selector]);
        let stand_in = if let Source::Spirv(facts) = self.items.source {
            Some(SwitchValue::I32(facts.default_case))
        } else {
            None
        };
        let has_stand_in = cases.iter().any(|case| Some(case.value) == stand_in);
        let cases = &cases[..cases.len() - usize::from(has_stand_in)];
        let mut selectors = Vec::new();
        for (position, case) in cases.iter().enumerate() {
            selectors.push(match case.value {
                value if Some(value) == stand_in => Case::Default,
                SwitchValue::Default => Case::Default,
                SwitchValue::I32(value) => Case::Value(value as u32),
                SwitchValue::U32(value) => Case::Value(value),
            });
            if case.fall_through && case.body.is_empty() && position + 1 < cases.len() {
                continue;
            }
            let region = self.builder.function.add_region(id);
            self.builder.function[region].cases = std::mem::take(&mut selectors);
            let falls = cases[position..].iter().take_while(|case| case.fall_through).count();
            let mut run = cases[position..].iter().take(falls + 1);
            self.region(region, Op::Break, |body| run.try_for_each(|case| body.block(&case.body)).map(|()| None))?;
            if self.builder.function.id_bound() > MAX_INSTRUCTIONS {
                return Err(self.error(format!("this function has more than {MAX_INSTRUCTIONS} instructions")));
            }
        }
        Ok(())
    }

    fn simple_statement(&mut self, statement: &Statement, span: naga::Span) -> Result<()> {
        match *statement {
            Statement::Break => self.leave(Op::Break, None, span),
            Statement::Continue => self.leave(Op::Continue, None, span),
            // naga adds one to each path that runs off the end of a WGSL function.
            Statement::Return { value: None } if self.items.text().is_some() && !span.is_defined() => {}
            Statement::Return { value } => {
                let value = value.map(|value| self.value(value)).transpose()?;
                self.leave(Op::Return, value, span);
            }
            Statement::Kill => self.kill()?,
            Statement::Store { pointer, value } => self.store(pointer, value, span)?,
            Statement::Call { function, ref arguments, result } => {
                let args = self.values_of(arguments.iter().copied())?;
                let value = match self.items.functions[function.index()] {
                    Callee::Function(callee) => self.op(Op::Call(callee), &args)?,
                    Callee::Intrinsic(intrinsic) => {
                        let declared = self.items.naga.functions[function].result.as_ref();
                        let ty = declared.map_or(Ok(Type::Void), |declared| self.ty(declared.ty))?;
                        self.intrinsic(intrinsic, ty, &args)?
                    }
                };
                result.into_iter().for_each(|result| self.define(result, value));
            }
            _ => self.builtin_statement(statement)?,
        }
        Ok(())
    }

    /// Nothing can follow a terminator, so the comments after one go before it.
    fn leave(&mut self, op: Op, value: Option<Value>, span: naga::Span) {
        if let (Some(text), Some(bytes)) = (self.items.text(), self.bytes(span))
            && ["return", "break", "continue"].contains(&text.tokens.at(text.tokens.index_at(bytes.start)))
        {
            let before = self.builder.function[self.builder.region].last();
            self.comments_before(bytes.end);
            self.comments_to_end_of_block();
            let function = &mut self.builder.function;
            let mut last = function[self.builder.region].last();
            while let Some(id) = last.filter(|_| last != before) {
                if let Op::Comment { trailing, .. } = &mut function[id].op {
                    *trailing = false;
                }
                last = function[id].previous();
            }
        }
        self.builder.terminate(op, value.as_slice());
    }

    /// WGSL's invocation goes on. SPIR-V's ends here, as does its block, which must not run on into other code.
    fn kill(&mut self) -> Result<()> {
        if self.items.text().is_some() {
            return self.op(Op::Discard, &[]).map(drop);
        }
        self.op(Op::TerminateInvocation, &[])?;
        let result = self.builder.function.result;
        if self.loop_depth > 0 || result != Type::Void {
            let value = (result != Type::Void).then(|| self.zero(result)).transpose()?;
            self.builder.terminate(Op::Return, value.as_slice());
        }
        Ok(())
    }

    fn store(&mut self, pointer: Handle<Expression>, value: Handle<Expression>, span: naga::Span) -> Result<()> {
        if let Some(local) = self.declared_by(pointer, span) {
            match self.source.is_some_and(|source| source.local_variables[local].name.is_none()) {
                true => self.locals[local.index()] = Some(self.value(value)?),
                false => drop(self.declare(local, Some(value))?),
            }
            return Ok(());
        }
        let args = self.values_of([pointer, value])?;
        let is_atomic = matches!(self.builder.type_of(args[0]).pointee(), Some(Type::Atomic(_)));
        self.op(if is_atomic { Op::AtomicStore } else { Op::Store }, &args).map(drop)
    }
}

//! Control flow. naga's has no results and its loops no parameters, so a variable carries each: a terminator stores
//! to it, and the value is loaded where the IR defines it. naga evaluates a load where it stands, so the stores of
//! one terminator cannot disturb each other's values.

use naga::{Block, Expression, Statement, SwitchCase, SwitchValue};

use super::function::{FunctionExporter, Operand};
use super::{Expr, Result};
use crate::ir::{Case, InstId, RegionId, Type};
use crate::ops::Op;

impl FunctionExporter<'_> {
    /// Adds a region's instructions to the current block.
    pub(super) fn region(&mut self, region: RegionId) -> Result<()> {
        let function = self.function;
        for id in function.insts(region) {
            self.span = function[id].span.or(function.span);
            match function[id].op {
                Op::If => self.branch(id)?,
                Op::Switch => self.switch(id)?,
                Op::Loop => self.repeat(id)?,
                op if op.is_terminator() => self.terminator(id)?,
                _ => self.instruction(id)?,
            }
        }
        Ok(())
    }

    fn nested(&mut self, build: impl FnOnce(&mut Self) -> Result<()>) -> Result<Block> {
        let (outer, span) = (std::mem::take(&mut self.block), self.span);
        build(self)?;
        self.span = span;
        Ok(std::mem::replace(&mut self.block, outer))
    }

    fn branch(&mut self, id: InstId) -> Result<()> {
        let inst = &self.function[id];
        let condition = self.expression(inst.args[0])?;
        let accept = self.nested(|this| this.region(inst.regions()[0]))?;
        let reject = self.nested(|this| this.region(inst.regions()[1]))?;
        self.push(Statement::If { condition, accept, reject });
        self.load_carried(inst.results());
        Ok(())
    }

    fn switch(&mut self, id: InstId) -> Result<()> {
        let function = self.function;
        let inst = &function[id];
        let selector = self.expression(inst.args[0])?;
        let is_signed = self.type_of(inst.args[0]) == Type::I32;
        let mut cases = Vec::new();
        for &region in inst.regions() {
            // All but the last selector of a region fall through to it.
            for &case in &function[region].cases {
                let value = match case {
                    Case::Value(bits) if is_signed => SwitchValue::I32(bits as i32),
                    Case::Value(bits) => SwitchValue::U32(bits),
                    Case::Default => SwitchValue::Default,
                };
                cases.push(SwitchCase { value, body: Block::new(), fall_through: true });
            }
            let body = self.nested(|this| this.region(region))?;
            if let Some(last) = cases.last_mut().filter(|last| last.fall_through) {
                last.body = body;
                last.fall_through = false;
            }
        }
        self.push(Statement::Switch { selector, cases });
        self.load_carried(inst.results());
        Ok(())
    }

    fn repeat(&mut self, id: InstId) -> Result<()> {
        let function = self.function;
        let (body_region, continuing_region) = (function[id].regions()[0], function[id].regions()[1]);
        let carried = function[body_region].params();
        self.store_carried(id, |_| true)?;
        self.loop_depth += 1;
        let body = self.nested(|this| {
            this.load_carried(carried);
            this.region(body_region)
        })?;
        let mut break_if = None;
        let mut continuing = Block::new();
        if self.has_continuing_block(id) {
            continuing = self.nested(|this| {
                // HLSL and MSL have this block ahead of the body, where the body's values are not in scope.
                this.load_carried(carried);
                this.load_carried(function[continuing_region].params());
                this.region(continuing_region)?;
                if let Some(last) = function[continuing_region].last()
                    && function[last].op == Op::BreakIf
                {
                    break_if = Some(this.expression(function[last].args[0])?);
                }
                Ok(())
            })?;
        }
        self.loop_depth -= 1;
        self.push(Statement::Loop { body, continuing, break_if });
        self.load_carried(function[id].results());
        Ok(())
    }

    /// Otherwise the continuing region stands in place of the loop's only `continue`, which reads far better.
    fn has_continuing_block(&self, repeated: InstId) -> bool {
        match self.continues.get(&repeated).map_or(&[][..], Vec::as_slice) {
            [] => false,
            // A `break` there would leave only the switch.
            &[only] => {
                let mut between = self.function.ancestors(only).take_while(|&owner| owner != repeated);
                between.any(|owner| self.function[owner].op == Op::Switch)
            }
            _ => true,
        }
    }

    fn terminator(&mut self, id: InstId) -> Result<()> {
        let function = self.function;
        let inst = &function[id];
        let region = function.region_of(id);
        let target = function.target(id);
        let ends_target = target.is_some() && function[region].owner() == target;
        match (inst.op, target) {
            (Op::Yield, _) => self.store_carried(id, |_| true)?,
            (Op::Break, Some(target)) => {
                self.store_carried(id, |_| true)?;
                if !ends_target || function[target].op == Op::Loop {
                    self.push(Statement::Break);
                }
            }
            (Op::Continue, Some(target)) => {
                self.go_to_continuing(id, target)?;
                if !ends_target {
                    self.push(Statement::Continue);
                }
            }
            (Op::BreakIf, Some(target)) if self.has_continuing_block(target) => self.store_carried(id, |_| true)?,
            (Op::BreakIf, _) => {
                let condition = self.expression(inst.args[0])?;
                let accept = self.nested(|this| {
                    this.store_carried(id, |set| function[set].op == Op::Result)?;
                    this.push(Statement::Break);
                    Ok(())
                })?;
                self.push(Statement::If { condition, accept, reject: Block::new() });
                self.store_carried(id, |set| function[set].op == Op::Param)?;
            }
            (Op::Return, _) => {
                let value = inst.args.first().map(|&value| self.expression(value)).transpose()?;
                self.leave(value);
            }
            // The targets' compilers want a value on every path, also on one that is never taken.
            (Op::Unreachable, _) if region == function.body() && function.result != Type::Void => {
                let zero = self.filled(function.result, 0);
                self.leave(Some(zero));
            }
            (Op::Unreachable, _) => {}
            (op, _) => return Err(self.unknown_op(op)),
        }
        Ok(())
    }

    fn go_to_continuing(&mut self, id: InstId, repeated: InstId) -> Result<()> {
        if self.has_continuing_block(repeated) {
            return self.store_carried(id, |_| true);
        }
        let function = self.function;
        for (position, param) in function.flows(id) {
            self.operands[param] = Some(self.operand(function[id].args[position])?);
        }
        self.region(function[repeated].regions()[1])
    }

    /// Stores the operands of a terminator or a `loop` for those parameters and results that are `wanted`.
    fn store_carried(&mut self, id: InstId, wanted: impl Fn(InstId) -> bool) -> Result<()> {
        let function = self.function;
        for (position, set) in function.flows(id).filter(|&(_, set)| wanted(set)) {
            let value = self.expression(function[id].args[position])?;
            let pointer = self.carrier(set);
            self.push(Statement::Store { pointer, value });
        }
        Ok(())
    }

    fn load_carried(&mut self, values: &[InstId]) {
        for &id in values {
            let pointer = self.carrier(id);
            self.operands[id] = Some(Operand::Expression(self.add(Expression::Load { pointer })));
        }
    }

    fn carrier(&mut self, id: InstId) -> Expr {
        if let Some(known) = self.carriers[id] {
            return known;
        }
        let pointer = self.local(self.function[id].ty, self.source_name(id), None);
        self.carriers[id] = Some(pointer);
        pointer
    }
}

//! Assignment, `++` and `--`, and what may be written to.

use super::operand::{Argument, Operand};
use super::usage::root_name;
use super::{Context, Lowered};
use crate::front::glsl::syntax::ast::{BinaryOp, ExprId};
use crate::ir::{Build, Scalar, Type, Value};
use crate::ops::Op;

impl Context<'_> {
    /// Gives what was written to, and the value.
    pub(super) fn assign(
        &mut self,
        op: Option<BinaryOp>,
        target_id: ExprId,
        source: ExprId,
    ) -> Lowered<(Argument, Value)> {
        let target = self.target(target_id);
        let old = op.map(|op| (op, target.clone().and_then(|target| self.read_early(target, target_id))));
        let (source, target) = (self.operand(source), target?);
        let mut source = source?;
        if let Some((op, old)) = old {
            let result = self.binary(op, &old?, &source)?;
            source = self.argument(Operand::Value(result), self.here);
        }
        let value = self.coerce(&source, target.ty)?;
        self.write(&target.operand, value).map(|()| (target, value))
    }

    /// The value of `++` or `--`.
    pub(super) fn step_value(&mut self, op: BinaryOp, target: ExprId, postfix: bool) -> Lowered<Value> {
        let target = self.target(target)?;
        // With a read of its own, the step stays `i++` in the output.
        let before = (postfix && self.is_rereadable(&target)).then(|| self.read(&target.operand)).transpose()?;
        let [old, new] = self.step(op, &target)?;
        if postfix { Ok(before.unwrap_or(old)) } else { self.written_value(&target, new) }
    }

    /// Gives the values before and after.
    pub(super) fn step(&mut self, op: BinaryOp, target: &Argument) -> Lowered<[Value; 2]> {
        let Some(scalar) = target.ty.scalar().filter(|&scalar| scalar != Scalar::Bool) else {
            let (operator, ty) = (op.spelling().repeat(2), self.type_name(target.ty));
            return Err(self.fail(format!("`{operator}` cannot be applied to `{ty}`")));
        };
        let (old, one) = (self.read_as(target, None)?, self.tables().number(Type::Scalar(scalar), 1.0));
        let new = self.arithmetic(if op == BinaryOp::Add { Op::Add } else { Op::Sub }, old, one);
        self.write(&target.operand, new).map(|()| [old, new])
    }

    /// The value of an assignment. Read back from the variable, it needs no temporary in the output.
    pub(super) fn written_value(&mut self, target: &Argument, value: Value) -> Lowered<Value> {
        let needs_a_name = value.inst().is_some_and(|id| self.body.function[id].name.is_none());
        if needs_a_name && self.is_rereadable(target) { self.read(&target.operand) } else { Ok(value) }
    }

    fn is_rereadable(&self, target: &Argument) -> bool {
        matches!(&target.operand, Operand::Place(place) if !self.is_shared(place))
    }

    pub(super) fn target(&mut self, id: ExprId) -> Lowered<Argument> {
        let target = self.operand(id)?;
        self.check_writable(&target, id).map(|()| target)
    }

    pub(super) fn check_writable(&mut self, target: &Argument, id: ExprId) -> Lowered<()> {
        let obstacle = match target.ty {
            _ if self.is_opaque(target.ty) => Some("a sampler or an image"),
            ty if !self.module().types.is_constructible(ty) && ty != Type::Void => {
                Some("an array without a fixed size")
            }
            _ => obstacle(&target.operand),
        };
        let Some(obstacle) = obstacle else { return Ok(()) };
        let Some(name) = root_name(self.ast, id) else {
            return Err(self.fail_at(target.extent, "cannot write to this: it is not a variable or a part of one"));
        };
        let mut error =
            self.stream.error(target.extent, format!("cannot write to `{}`: it is {obstacle}", self.text(name)));
        if let Some(binding) = self.scopes.get(name.symbol).filter(|binding| !self.is_predefined(binding.name)) {
            error = error.with_label(self.stream.span(binding.name.extent()), "declared here");
        }
        Err(self.report(error))
    }
}

fn obstacle(operand: &Operand) -> Option<&'static str> {
    match operand {
        Operand::Value(_) => Some("a constant"),
        Operand::Parts(_, parts) | Operand::Choice(_, parts) => parts.iter().find_map(obstacle),
        Operand::Place(place) => place.fixed.or_else(|| {
            let lanes = place.swizzle.as_ref()?.lanes();
            (1..lanes.len()).any(|at| lanes[..at].contains(&lanes[at])).then_some("swizzled with a repeated component")
        }),
    }
}

//! `if`, and the operators that run only one of their sides: `&&`, `||` and `?:`.

use super::statement::Flow;
use super::{Context, Lowered};
use crate::front::glsl::syntax::ast::{BinaryOp, ExprId, Stmt};
use crate::ir::{Build, InstId, Position, RegionId, Type, Value};
use crate::ops::Op;

/// Each `else if` nests one deeper, so a longer chain than this is cut into runs.
const MAX_CHAIN: usize = 40;

impl Context<'_> {
    /// A condition. After an error it is `true`, so that the code under it is still checked.
    pub(super) fn condition(&mut self, id: ExprId) -> Value {
        self.value_as(id, Type::BOOL).unwrap_or_else(|_| self.tables().boolean(true))
    }

    pub(super) fn short_circuit(&mut self, op: BinaryOp, left: Lowered<Value>, right: ExprId) -> Lowered<Value> {
        let is_and = op == BinaryOp::And;
        let settled = self.tables().boolean(!is_and);
        let (id, [accept, reject]) = self.control(Op::If, &[left.unwrap_or(settled)]);
        let (open, closed) = if is_and { (accept, reject) } else { (reject, accept) };
        let (right, left) = (self.within(open, |this| this.value_as(right, Type::BOOL))?, left?);
        if self.dissolve_if_constant(id, &[left, right]) {
            return Ok(self.op(if is_and { Op::And } else { Op::Or }, &[left, right]));
        }
        self.within(open, |this| this.terminate(Op::Yield, &[right]));
        self.within(closed, |this| this.terminate(Op::Yield, &[settled]));
        Ok(self.result_of(id, Type::BOOL))
    }

    pub(super) fn conditional(&mut self, condition: ExprId, arms: [ExprId; 2]) -> Lowered<Value> {
        let condition = self.condition(condition);
        let (id, regions) = self.control(Op::If, &[condition]);
        let accept = self.within(regions[0], |this| this.value_or_void(arms[0]));
        let reject = self.within(regions[1], |this| this.value_or_void(arms[1]));
        self.join_arms(id, regions, arms, [accept?, reject?])
    }

    /// A `?:` whose value nothing reads is an `if`.
    pub(super) fn conditional_effects(&mut self, condition: ExprId, arms: [ExprId; 2]) -> Lowered<Type> {
        let condition = self.condition(condition);
        let (_, regions) = self.control(Op::If, &[condition]);
        let [accept, reject] = [0, 1].map(|arm| {
            self.within(regions[arm], |this| {
                let ty = this.effects(arms[arm]);
                this.terminate(Op::Yield, &[]);
                ty
            })
        });
        self.common_type(arms, [accept?, reject?]).map(|(_, ty)| ty)
    }

    /// The arm that converts, and the type that it converts to.
    fn common_type(&mut self, arms: [ExprId; 2], [a, b]: [Type; 2]) -> Lowered<(usize, Type)> {
        let ways = [(0, a, b), (1, b, a)];
        ways.into_iter().find_map(|(arm, from, to)| self.conversion_rank(from, to).map(|_| (arm, to))).ok_or_else(
            || {
                let [a, b] = [a, b].map(|ty| self.type_name(ty));
                let error = self.error(format!("the two sides of `?:` have different types, `{a}` and `{b}`"));
                let [first, second] = arms.map(|arm| self.stream.span(self.ast[arm].extent));
                self.report(error.with_label(first, a).with_label(second, b))
            },
        )
    }

    fn join_arms(
        &mut self,
        id: InstId,
        regions: [RegionId; 2],
        arms: [ExprId; 2],
        mut values: [Value; 2],
    ) -> Lowered<Value> {
        let (narrow, ty) = self.common_type(arms, values.map(|value| self.type_of(value)))?;
        if let Some(scalar) = ty.scalar() {
            let extent = self.ast[arms[narrow]].extent;
            values[narrow] = self
                .within(regions[narrow], |this| this.at(extent, |this| this.cast_implicitly(values[narrow], scalar)));
        }
        let condition = self.body.function[id].args[0];
        let is_selectable = ty.width().is_some() || self.known_number(condition).is_some();
        if is_selectable && self.dissolve_if_constant(id, &[condition, values[0], values[1]]) {
            return Ok(match ty.width() {
                Some(_) => self.op(Op::Select, &[condition, values[0], values[1]]),
                None => values[usize::from(self.known_number(condition) == Some(0.0))],
            });
        }
        for (region, value) in regions.into_iter().zip(values) {
            self.within(region, |this| this.leave_with(Op::Yield, value));
        }
        Ok(self.result_of(id, ty))
    }

    /// A constant expression has no control flow: if that is all that an `if` holds, its contents take its place.
    fn dissolve_if_constant(&mut self, id: InstId, values: &[Value]) -> bool {
        if values.iter().any(|&value| self.known(value).is_none()) {
            return false;
        }
        let function = &mut self.body.function;
        let contents: Vec<InstId> = function[id].regions().iter().flat_map(|&region| function.insts(region)).collect();
        if contents.iter().any(|&inst| self.body.known[inst].is_none()) {
            return false;
        }
        contents.into_iter().for_each(|inst| function.place(inst, Position::Before(id)));
        self.remove(id);
        true
    }

    pub(super) fn if_statement(&mut self, arms: &[(ExprId, Stmt)], otherwise: Option<&Stmt>) -> Flow {
        let mut last = |this: &mut Self| otherwise.map_or(Flow::GoesOn, |stmt| this.branch(stmt));
        if arms.len() <= MAX_CHAIN {
            return self.chain(arms, &mut last);
        }
        self.remark(|_| format!("this chain of `else if` is cut into runs of {MAX_CHAIN}, to bound its nesting"));
        let [no, yes] = [false, true].map(|value| self.tables().boolean(value));
        let unmatched = self.var(Type::BOOL, Some(yes));
        self.christen(unmatched, "unmatched");
        let mut runs = arms.chunks(MAX_CHAIN).peekable();
        while let Some(run) = runs.next() {
            let condition = self.load(unmatched.into());
            self.when(condition, |this| {
                this.store(unmatched.into(), no);
                let mut go_on = |this: &mut Self| {
                    this.store(unmatched.into(), yes);
                    Flow::GoesOn
                };
                this.chain(run, if runs.peek().is_some() { &mut go_on } else { &mut last })
            });
        }
        Flow::GoesOn
    }

    fn branch(&mut self, stmt: &Stmt) -> Flow {
        let flow = self.substatement(stmt);
        self.comments_closing_branch(stmt.extent, flow);
        flow
    }

    /// Lowers the arms one inside the other, in a loop.
    fn chain(&mut self, arms: &[(ExprId, Stmt)], last: &mut dyn FnMut(&mut Self) -> Flow) -> Flow {
        let (region, depth, here) = (self.body.region, self.body.depth, self.here);
        let mut opened = Vec::with_capacity(arms.len());
        for (condition, stmt) in arms {
            if !opened.is_empty() {
                self.here.first = self.ast[*condition].extent.first;
            }
            let condition = self.condition(*condition);
            let (_, [accept, reject]) = self.control(Op::If, &[condition]);
            let flow = self.within(accept, |this| {
                let flow = this.branch(stmt);
                this.close(flow, Op::Yield)
            });
            opened.push((flow, reject));
            (self.body.region, self.body.depth) = (reject, self.body.depth + 1);
        }
        let mut flow = last(self);
        for (accepted, reject) in opened.into_iter().rev() {
            self.body.region = reject;
            flow = self.close(flow, Op::Yield).or(accepted);
        }
        (self.body.region, self.body.depth, self.here) = (region, depth, here);
        flow
    }

    /// An `if` without an `else`.
    pub(super) fn when(&mut self, condition: Value, lower: impl FnOnce(&mut Self) -> Flow) -> InstId {
        let (id, [accept, reject]) = self.control(Op::If, &[condition]);
        self.within(accept, |this| {
            let flow = lower(this);
            this.close(flow, Op::Yield)
        });
        self.within(reject, |this| this.terminate(Op::Yield, &[]));
        id
    }

    /// Leaves the innermost loop if `condition` is `outcome`.
    pub(super) fn break_when(&mut self, condition: Value, outcome: bool, results: &[Value]) -> InstId {
        let (id, regions) = self.control(Op::If, &[condition]);
        self.within(regions[usize::from(!outcome)], |this| this.terminate(Op::Break, results));
        self.within(regions[usize::from(outcome)], |this| this.terminate(Op::Yield, &[]));
        id
    }
}

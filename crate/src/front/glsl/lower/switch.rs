//! `switch`. The IR's has no fall-through, and no variable that lives from one case to the next.

use rustc_hash::FxHashMap;

use super::statement::{Flow, Target};
use super::{Context, Lowered};
use crate::front::glsl::dialect::Since;
use crate::front::glsl::syntax::ast::{self, ExprId, Stmt, StmtKind, TypeBase};
use crate::front::glsl::syntax::stream::Extent;
use crate::ir::{Build, Case, InstId, Type, Value};
use crate::ops::Op;

/// The most tokens that a case repeats from those it falls into.
const MAX_REPEATED_TOKENS: u32 = 100;

impl Context<'_> {
    pub(super) fn switch(&mut self, selector: ExprId, cases: &[ast::Case]) -> Flow {
        self.require(Since::MODERN, "`switch`");
        let selector = self.selector(selector);
        let labels = self.labels(cases, selector.map(|value| self.type_of(value)));
        let selector = selector.unwrap_or_else(|_| self.tables().index(0));
        let has_default = labels.iter().flatten().any(|&label| label == Case::Default);
        self.body.targets.push(Target { is_loop: false, has_break: false });
        let id = self.emit(Op::Switch, Type::Void, &[selector]);
        let flow = if self.has_plain_cases(cases) {
            let flow = self.plain_cases(id, cases, labels);
            if has_default { flow } else { self.case(id, vec![Case::Default], |_| Flow::GoesOn) }
        } else {
            self.remark(|_| "cases that fall through or share variables become a run of `if`s".to_owned());
            self.case(id, vec![Case::Default], |this| {
                this.scoped(this.here, |this| this.guarded_cases(selector, cases, &labels))
            })
        };
        if self.body.targets.pop().is_some_and(|target| target.has_break) { Flow::GoesOn } else { flow }
    }

    fn selector(&mut self, id: ExprId) -> Lowered<Value> {
        let value = self.value(id)?;
        match self.type_of(value) {
            Type::I32 | Type::U32 => Ok(value),
            ty => Err(self
                .fail_at(self.ast[id].extent, format!("`switch` needs `int` or `uint`, not `{}`", self.type_name(ty)))),
        }
    }

    fn labels(&mut self, cases: &[ast::Case], ty: Lowered<Type>) -> Vec<Vec<Case>> {
        let mut seen: FxHashMap<Case, Extent> = FxHashMap::default();
        let mut label = |this: &mut Self, &(value, extent): &(Option<ExprId>, Extent)| {
            let label = value.map_or(Ok(Case::Default), |value| this.label(value, ty?)).ok()?;
            if let Some(first) = seen.insert(label, extent) {
                let error = this.stream.error(extent, "the `switch` already has this label");
                this.report(error.with_label(this.stream.span(first), "first used here"));
            }
            Some(label)
        };
        cases.iter().map(|case| case.labels.iter().filter_map(|written| label(self, written)).collect()).collect()
    }

    fn label(&mut self, id: ExprId, ty: Type) -> Lowered<Case> {
        let value = self.constant_value(id, "a case label")?;
        let label = self.argument(super::operand::Operand::Value(value), self.ast[id].extent);
        let value = if self.conversion_rank(ty, label.ty).is_some() && label.ty == Type::U32 {
            value
        } else {
            self.coerce(&label, ty)?
        };
        Ok(Case::Value(self.module().as_index(value).unwrap_or(0) as u32))
    }

    /// Whether each case can be a region, with a copy of the little that it falls into.
    fn has_plain_cases(&self, cases: &[ast::Case]) -> bool {
        let mut after = Extent::at(self.here.last);
        let mut fallen_into = 0;
        cases.iter().rev().all(|case| {
            let repeated = if case.stmts.iter().any(jumps) { 0 } else { fallen_into };
            let start = case.labels[0].1.first;
            let is_plain =
                repeated <= MAX_REPEATED_TOKENS && !case.stmts.iter().any(|stmt| self.declares_for(stmt, after));
            (fallen_into, after.first) = (repeated + after.first - start, start);
            is_plain
        })
    }

    fn declares_for(&self, stmt: &Stmt, later: Extent) -> bool {
        let StmtKind::Declaration(declaration) = &stmt.kind else { return false };
        matches!(declaration.ty.base, TypeBase::Struct { .. })
            || declaration
                .declarators
                .iter()
                .any(|declarator| self.usage.mentions.any_within(declarator.name.symbol, later))
    }

    fn case(&mut self, switch: InstId, labels: Vec<Case>, lower: impl FnOnce(&mut Self) -> Flow) -> Flow {
        let region = self.body.function.add_region(switch);
        self.body.function[region].cases = labels;
        self.within(region, |this| {
            let flow = lower(this);
            this.close(flow, Op::Break)
        })
    }

    fn plain_cases(&mut self, switch: InstId, cases: &[ast::Case], labels: Vec<Vec<Case>>) -> Flow {
        let run = |this: &mut Self, first: usize| {
            for (at, case) in cases.iter().enumerate().skip(first) {
                if at > first {
                    this.at(case.labels[0].1, |this| {
                        this.remark(|_| "this case is repeated in one that falls into it".to_owned())
                    });
                }
                let flow = this.scoped(this.here, |this| this.statements(&case.stmts, None));
                if flow == Flow::Leaves || case.stmts.iter().any(jumps) {
                    return flow;
                }
            }
            Flow::GoesOn
        };
        labels
            .into_iter()
            .enumerate()
            .fold(Flow::Leaves, |flow, (at, labels)| self.case(switch, labels, |this| run(this, at)).or(flow))
    }

    /// Each case runs if it or an earlier one matches: had the earlier one not fallen through, it would have left.
    fn guarded_cases(&mut self, selector: Value, cases: &[ast::Case], labels: &[Vec<Case>]) -> Flow {
        let mut entered = None;
        for (case, own) in cases.iter().zip(labels) {
            for &label in own {
                let matches = match label {
                    Case::Value(bits) => self.test_label(Op::Eq, selector, bits),
                    Case::Default => self.matches_none(selector, labels),
                };
                entered = Some(entered.map_or(matches, |before| self.op(Op::Or, &[before, matches])));
            }
            let condition = entered.unwrap_or(selector);
            self.when(condition, |this| this.statements(&case.stmts, this.body.function[this.body.region].owner()));
        }
        Flow::GoesOn
    }

    fn matches_none(&mut self, selector: Value, labels: &[Vec<Case>]) -> Value {
        let mut none = None;
        for label in labels.iter().flatten() {
            if let Case::Value(bits) = *label {
                let differs = self.test_label(Op::Ne, selector, bits);
                none = Some(none.map_or(differs, |before| self.op(Op::And, &[before, differs])));
            }
        }
        none.unwrap_or_else(|| self.tables().boolean(true))
    }

    fn test_label(&mut self, op: Op, selector: Value, bits: u32) -> Value {
        let ty = self.type_of(selector);
        let label = self.tables().constant(ty, &[bits.into()]);
        self.op(op, &[selector, label])
    }
}

/// Whether a statement surely does not reach the next one.
fn jumps(stmt: &Stmt) -> bool {
    match &stmt.kind {
        StmtKind::Break | StmtKind::Continue | StmtKind::Return(_) | StmtKind::Discard => true,
        StmtKind::Block(block) => block.stmts.iter().any(jumps),
        StmtKind::If { arms, otherwise: Some(otherwise) } => jumps(otherwise) && arms.iter().all(|(_, arm)| jumps(arm)),
        _ => false,
    }
}

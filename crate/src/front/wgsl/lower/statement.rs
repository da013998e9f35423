//! Statements and local declarations.

use std::rc::Rc;

use super::abstracts::{Abstract, Origin};
use super::{Context, Entity, Lowered, Operand, Reported};
use crate::diagnostic::Diagnostic;
use crate::front::wgsl::ast::{
    Block, Clause, ExprId, ExprKind, Keyword, LocalId, Loop, Name, Statement, StatementKind, Variable,
};
use crate::ir::{Build, Case, Id, Inst, InstId, Position, Space, Symbol, Type, Value};
use crate::ops::Op;

#[derive(Clone, Default)]
pub(super) struct Local {
    pub name: Option<Symbol>,
    /// None if its declaration had an error.
    operand: Option<Operand>,
    /// For an abstract constant: where its instruction goes, once it has a type.
    pub declared_at: Option<(Name, Position)>,
    /// For a value of a loop's body that the `continuing` block uses: the variable that takes it there.
    carrier: Option<Value>,
}

impl Local {
    pub(super) fn new(name: Name, operand: Operand) -> Local {
        Local { name: Some(name.symbol), operand: Some(operand), ..Local::default() }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Target {
    Loop(InstId),
    Switch,
    Continuing,
}

/// How a statement can end: the specification's behaviours.
#[derive(Clone, Copy, Default)]
pub(super) struct Flow {
    pub goes_on: bool,
    breaks: bool,
    continues: bool,
    returns: bool,
}

impl Flow {
    const GOES_ON: Flow = Flow { goes_on: true, breaks: false, continues: false, returns: false };

    fn or(self, other: Flow) -> Flow {
        Flow {
            goes_on: self.goes_on || other.goes_on,
            breaks: self.breaks || other.breaks,
            continues: self.continues || other.continues,
            returns: self.returns || other.returns,
        }
    }
}

impl Context<'_> {
    pub(super) fn block(&mut self, block: &Block) -> Flow {
        let mut flow = Flow::GOES_ON;
        for (position, statement) in block.statements.iter().enumerate() {
            if self.terminator().is_some() {
                self.unreachable_code(&block.statements[position..]);
                break;
            }
            let own = self.statement_with_comments(statement);
            flow = if flow.goes_on { Flow { goes_on: false, ..flow }.or(own) } else { flow };
        }
        self.comments_before(block.span.end);
        flow
    }

    /// Checks what follows a jump, and drops it.
    #[inline(never)]
    fn unreachable_code(&mut self, statements: &[Statement]) {
        let (never, next_comment) = (self.module.boolean(false), self.body.next_comment);
        self.at(statements[0].span, |this| {
            this.remark(|_| "this follows a jump, so it never runs and is left out".to_owned())
        });
        let mut holders = Vec::new();
        for statement in statements {
            let (id, [region, _]) = self.control(Op::If, &[never]);
            self.within(region, |this| this.statement(statement));
            holders.push(id);
        }
        // Each may use what an earlier one declares.
        holders.into_iter().for_each(|id| self.body.function.remove(id, &mut |_| {}));
        self.body.next_comment = next_comment;
    }

    fn statement_with_comments(&mut self, statement: &Statement) -> Flow {
        self.comments_before(statement.span.start);
        let mark = self.last_inst();
        let flow = self.statement(statement);
        if let Some(first) = mark.and_then(|mark| self.function()[mark].next()).filter(|_| statement.follows_empty_line)
        {
            self.body.function[first].notation_mut().starts_paragraph = true;
        }
        self.comments_after(statement.span);
        flow
    }

    fn statement(&mut self, statement: &Statement) -> Flow {
        self.at(statement.span, |this| match &statement.kind {
            StatementKind::Block(block) => this.block(block),
            StatementKind::If { condition, accept, reject } => this.branch(*condition, accept, reject.as_deref()),
            StatementKind::Switch { selector, clauses } => this.switch(*selector, clauses),
            StatementKind::Loop(definition) => this.repetition(definition),
            kind @ (StatementKind::Break | StatementKind::Continue | StatementKind::Return(_)) => this.jump(kind),
            kind => {
                _ = this.simple_statement(kind);
                Flow::GOES_ON
            }
        })
    }

    #[inline(never)]
    fn simple_statement(&mut self, kind: &StatementKind) -> Lowered<()> {
        match *kind {
            StatementKind::Declare(id, ref variable) => self.local_declaration(id, variable),
            StatementKind::Assign { target, operator, value } => self.assign(target, operator, value),
            StatementKind::Ignore(value) => self.loaded(value).map(drop),
            StatementKind::Call(call) => self.call_statement(call),
            StatementKind::Assertion(condition) => self.assertion(condition),
            _ => self.apply(Op::Discard, Type::Void, &[]).map(drop),
        }
    }

    fn call_statement(&mut self, call: ExprId) -> Lowered<()> {
        self.expression(call)?;
        let ExprKind::Call { callee, .. } = self.ast()[call].kind else { return Ok(()) };
        let ExprKind::Global(reference, _) = self.ast()[callee].kind else { return Ok(()) };
        let can_ignore = match self.entity(reference) {
            Some(entity) => matches!(entity, Entity::Function { must_use: false, .. }),
            None => super::builtin::is_statement(self.spelling(reference)),
        };
        self.ensure(can_ignore, |this| {
            format!("the result of `{}` must be used; `_ =` before it discards it", this.spelling(reference))
        })
    }

    pub(super) fn local(&mut self, id: LocalId) -> Lowered<Operand> {
        let local = &self.body.locals[id.0];
        match local.operand.clone().ok_or(Reported)? {
            Operand::Value(value) if self.folds => Ok(Operand::Value(self.known(value).unwrap_or(value))),
            _ if let Some(carrier) = local.carrier.filter(|_| self.body.targets.contains(&Target::Continuing)) => {
                Ok(Operand::Value(self.load(carrier)))
            }
            operand => Ok(operand),
        }
    }

    fn local_declaration(&mut self, id: LocalId, variable: &Variable) -> Lowered<()> {
        let (name, first_new) = (variable.name, self.function().id_bound());
        let carrying_loop = match self.body.targets.last() {
            Some(&Target::Loop(owner)) if self.body.is_carried[id.0] => Some(owner),
            _ => None,
        };
        let mut local = Local { name: Some(name.symbol), ..Local::default() };
        local.operand = Some(match variable.keyword {
            Keyword::Var => Operand::Reference(self.local_variable(variable, carrying_loop)?),
            Keyword::Const => match self.declared_value(variable)?.1.ok_or(Reported)? {
                Operand::Abstract(number) => {
                    let position = self.last_inst().map_or(Position::Start(self.body.region), Position::After);
                    local.declared_at = carrying_loop.is_none().then_some((name, position));
                    number.named(Origin::Local(id))
                }
                Operand::Pair(pair, inner) if matches!(*inner, Operand::Abstract(_)) => Operand::Pair(pair, inner),
                other => {
                    let value = self.concrete(&other)?;
                    let known = self.expect_constant(value, "the value of a `const`")?;
                    let named = self.bind(name, value, first_new);
                    self.body.function[named].notation_mut().is_const = true;
                    self.body.known[named] = Some(known);
                    Operand::Value(if carrying_loop.is_some() { known } else { named.into() })
                }
            },
            _ => match self.declared_value(variable)?.1.ok_or(Reported)? {
                Operand::Pair(pair, inner) if carrying_loop.is_none() && matches!(*inner, Operand::Value(_)) => {
                    Operand::Pair(pair, Rc::clone(&inner))
                }
                other => {
                    let value = self.concrete(&other)?;
                    let (value, carrier) = self.let_value(name, value, first_new, carrying_loop)?;
                    local.carrier = carrier;
                    Operand::Value(value)
                }
            },
        });
        self.body.locals[id.0] = local;
        Ok(())
    }

    /// The value that a `let` names, and the variable that carries it to a `continuing` block.
    fn let_value(
        &mut self,
        name: Name,
        value: Value,
        first_new: usize,
        carrying_loop: Option<InstId>,
    ) -> Lowered<(Value, Option<Value>)> {
        let (ty, is_new) = (self.type_of(value), value.inst().is_some_and(|id| id.index() >= first_new));
        if self.module.types.is_handle(ty) || (ty.space().is_some() && !is_new) {
            return Ok((value, None));
        }
        let named = self.bind(name, value, first_new);
        self.body.known[named] = None;
        let Some(owner) = carrying_loop else { return Ok((named.into(), None)) };
        if ty.space().is_some() {
            return Err(self.unsupported("a pointer that a `continuing` block takes from its loop's body"));
        }
        let carrier = self.hoisted_variable(name, ty, owner);
        self.store(carrier, named.into());
        Ok((named.into(), Some(carrier)))
    }

    /// Names a value. One that the initialiser has just made takes the name itself.
    fn bind(&mut self, name: Name, value: Value, first_new: usize) -> InstId {
        let is_own = |id: &InstId| id.index() >= first_new && self.function()[*id].name.is_none();
        let id = value.inst().filter(is_own).unwrap_or_else(|| self.emit(Op::Let, self.type_of(value), &[value]));
        self.body.function[id].name = Some(name.symbol);
        id
    }

    fn local_variable(&mut self, variable: &Variable, carrying_loop: Option<InstId>) -> Lowered<Value> {
        let is_in_function = match variable.template[..] {
            [] => true,
            [space] => self.space(space, None)? == Space::Function,
            _ => false,
        };
        self.ensure(is_in_function, |_| "in a function, a `var` is in the `function` address space")?;
        let (ty, value) = self.concrete_value(variable)?;
        self.check_storable(ty, Space::Function)?;
        if self.module.types.lanes(ty) > crate::ir::MAX_LANES {
            return Err(self.over_limit(format!("a variable cannot hold more than {} numbers", crate::ir::MAX_LANES)));
        }
        let Some(owner) = carrying_loop else {
            let id = self.var(ty, value);
            self.body.function[id].name = Some(variable.name.symbol);
            return Ok(id.into());
        };
        let (pointer, value) =
            (self.hoisted_variable(variable.name, ty, owner), value.unwrap_or_else(|| self.module.zero(ty)));
        self.store(pointer, value);
        Ok(pointer)
    }

    /// A loop's `continuing` block sees the names of its body in WGSL, but not in the IR.
    fn hoisted_variable(&mut self, name: Name, ty: Type, owner: InstId) -> Value {
        self.remark(|this| {
            format!("`continuing` uses `{}`, so it is a variable outside the loop", &this.module[name.symbol])
        });
        let id = self
            .body
            .function
            .insert(Position::Before(owner), Inst::new(Op::Var, Type::pointer(Space::Function, ty), &[], self.span));
        self.body.function[id].name = Some(name.symbol);
        id.into()
    }

    fn assign(&mut self, target: ExprId, operator: Option<&str>, value: Option<ExprId>) -> Lowered<()> {
        let place = self
            .expression(target)
            .and_then(|place| self.at(self.ast()[target].span, |this| this.check_writable(place)));
        let Ok(place) = place else { return value.map_or(Err(Reported), |value| self.loaded(value).map(drop)) };
        let ty = self.shape(&place);
        let new = match (operator, value) {
            (None, Some(value)) => self.value_as(value, ty)?,
            (operator, _) => {
                self.ensure(
                    value.is_some() || matches!(ty, Type::I32 | Type::U32),
                    |_| "`++` and `--` are for an `i32` or a `u32`",
                )?;
                let old = self.at(self.ast()[target].span, |this| this.load_operand(place.clone()))?;
                let change = value
                    .map_or(Ok(Abstract::literal(Type::I32, [1].into_iter().collect(), self.span)), |value| {
                        self.loaded(value)
                    })?;
                let new = self.binary(operator.unwrap_or("+"), old, change)?;
                self.coerce(&new, ty)?
            }
        };
        match place {
            Operand::Lanes { pointer, lanes, .. } => {
                self.remark(|_| "a store to a swizzle becomes a store to each of its components".to_owned());
                for (index, &lane) in lanes.iter().enumerate() {
                    let (part, place) = (self.extract(new, index), self.access(pointer, lane.into()));
                    self.store(place, part);
                }
            }
            Operand::Reference(pointer) => _ = self.store(pointer, new),
            _ => {}
        }
        Ok(())
    }

    fn check_writable(&mut self, place: Operand) -> Lowered<Operand> {
        let (Operand::Reference(pointer) | Operand::Lanes { pointer, .. }) = place else {
            let error = Diagnostic::error(self.span, "this cannot be assigned to");
            let is_pointer = self.shape(&place).space().is_some();
            return Err(self.report(error.with_note(if is_pointer {
                "write `*` before a pointer"
            } else {
                "only a `var` can change: not a `let`, a `const` or a parameter"
            })));
        };
        let (space, ty) = (self.type_of(pointer).space(), self.shape(&place));
        self.ensure(
            space.is_some_and(Space::is_writable),
            |_| "this buffer is only for reading; `var<storage, read_write>` can be written",
        )?;
        self.ensure(self.module.types.is_constructible(ty), |this| {
            format!("a `{}` cannot be assigned to as a whole", this.module.type_name(ty))
        })?;
        let repeats = matches!(&place, Operand::Lanes { lanes, .. } if (1..lanes.len()).any(|at| lanes[..at].contains(&lanes[at])));
        self.ensure(!repeats, |_| "a swizzle that is assigned to cannot name a component twice").map(|()| place)
    }

    #[inline(never)]
    fn jump(&mut self, kind: &StatementKind) -> Flow {
        let targets = &self.body.targets;
        let (op, flow, is_allowed) = match kind {
            StatementKind::Break => (
                Op::Break,
                Flow { breaks: true, ..Flow::default() },
                targets.last().is_some_and(|&it| it != Target::Continuing),
            ),
            StatementKind::Continue => {
                let innermost = targets.iter().rfind(|&&target| target != Target::Switch);
                (Op::Continue, Flow { continues: true, ..Flow::default() }, matches!(innermost, Some(Target::Loop(_))))
            }
            _ => (Op::Return, Flow { returns: true, ..Flow::default() }, !targets.contains(&Target::Continuing)),
        };
        if !is_allowed {
            let problem = if targets.contains(&Target::Continuing) {
                "cannot leave a `continuing` block"
            } else {
                "must be inside a loop"
            };
            self.fail(format!("`{}` {problem}", op.def().name));
        }
        let value = match (kind, self.function().result) {
            (&StatementKind::Return(Some(_)), Type::Void) => {
                Some(Err(self.fail("this function has no `->`, so it cannot return a value")))
            }
            (&StatementKind::Return(Some(value)), result) => Some(self.value_as(value, result)),
            (StatementKind::Return(None), result) if result != Type::Void => {
                Some(Err(self.fail(format!("this function must return a `{}`", self.module.type_name(result)))))
            }
            _ => None,
        };
        self.terminate(op, value.and_then(Result::ok).as_slice());
        flow
    }

    /// After an error, any value will do.
    fn condition(&mut self, id: ExprId) -> Value {
        self.value_as(id, Type::BOOL).unwrap_or_else(|_| self.module.boolean(true))
    }

    fn branch(&mut self, condition: ExprId, accept: &Block, reject: Option<&Statement>) -> Flow {
        let condition = self.condition(condition);
        let (_, [then, otherwise]) = self.control(Op::If, &[condition]);
        let taken = self.within(then, |this| {
            let flow = this.block(accept);
            if reject.is_some() {
                this.comments_after(accept.span);
            }
            this.terminate(Op::Yield, &[]);
            flow
        });
        self.within(otherwise, |this| {
            let flow = reject.map_or(Flow::GOES_ON, |reject| this.statement(reject));
            this.terminate(Op::Yield, &[]);
            taken.or(flow)
        })
    }

    fn switch(&mut self, selector: ExprId, clauses: &[Clause]) -> Flow {
        let Ok((selector, cases)) = self.cases(selector, clauses) else { return Flow::GOES_ON };
        let (id, mut flow) = (self.emit(Op::Switch, Type::Void, &[selector]), Flow::default());
        self.body.targets.push(Target::Switch);
        for (clause, cases) in clauses.iter().zip(cases) {
            let region = self.body.function.add_region(id);
            self.body.function[region].cases = cases;
            self.within(region, |this| {
                flow = flow.or(this.block(&clause.body));
                this.terminate(Op::Break, &[]);
            });
        }
        self.body.targets.pop();
        Flow { goes_on: flow.goes_on || flow.breaks, breaks: false, ..flow }
    }

    #[inline(never)]
    fn cases(&mut self, selector: ExprId, clauses: &[Clause]) -> Lowered<(Value, Vec<Vec<Case>>)> {
        let operand = self.loaded(selector)?;
        let labels = clauses.iter().flat_map(|clause| clause.selectors.iter().flatten());
        let labels: Vec<Operand> = labels.map(|&label| self.folded(label)).collect::<Lowered<_>>()?;
        let typed = [&operand].into_iter().chain(&labels).find(|operand| matches!(operand, Operand::Value(_)));
        let ty = if typed.is_some_and(|typed| self.shape(typed) == Type::U32) { Type::U32 } else { Type::I32 };
        let selector = self.at(self.ast()[selector].span, |this| this.coerce(&operand, ty))?;
        let (mut labels, mut seen, mut all) = (labels.iter(), rustc_hash::FxHashSet::default(), Vec::new());
        for clause in clauses {
            let mut case = |this: &mut Self, label: &Option<ExprId>| {
                let case = match label.and_then(|_| labels.next()) {
                    None => Case::Default,
                    Some(label) => {
                        let outer = std::mem::replace(&mut this.folds, true);
                        let value = this.coerce(label, ty);
                        this.folds = outer;
                        Case::Value(this.integer_of(&Operand::Value(value?), "a case")? as u32)
                    }
                };
                this.ensure(seen.insert(case), |_| "this case is given twice").map(|()| case)
            };
            all.push(self.at(clause.span, |this| {
                clause.selectors.iter().map(|label| case(this, label)).collect::<Lowered<_>>()
            })?);
        }
        self.ensure(seen.contains(&Case::Default), |_| "a `switch` needs a `default`").map(|()| (selector, all))
    }

    fn repetition(&mut self, definition: &Loop) -> Flow {
        definition.init.iter().for_each(|init| _ = self.statement(init));
        let (id, [body, continuing]) = self.control(Op::Loop, &[]);
        self.body.targets.push(Target::Loop(id));
        let flow = self.within(body, |this| {
            definition.condition.into_iter().for_each(|condition| this.break_unless(condition));
            let end = definition
                .continuing
                .as_ref()
                .map(|block| block.span.start)
                .filter(|&start| start > definition.body.span.start);
            let flow = this.until(end, |this| this.block(&definition.body));
            this.terminate(Op::Continue, &[]);
            flow
        });
        self.body.targets.push(Target::Continuing);
        self.within(continuing, |this| {
            definition.continuing.iter().for_each(|block| _ = this.block(block));
            let condition = definition.break_if.map(|condition| this.condition(condition));
            this.terminate(if condition.is_some() { Op::BreakIf } else { Op::Yield }, condition.as_slice());
        });
        self.body.targets.truncate(self.body.targets.len() - 2);
        let goes_on = flow.breaks
            || definition.condition.is_some()
            || (definition.break_if.is_some() && (flow.goes_on || flow.continues));
        if !goes_on && !flow.returns {
            self.fail_at(
                crate::source::Span { end: self.span.start + 3, ..self.span },
                "this loop never ends: it has no `break` and no `return`",
            );
        }
        Flow { goes_on, returns: flow.returns, ..Flow::default() }
    }

    #[inline(never)]
    fn break_unless(&mut self, condition: ExprId) {
        let holds = self.condition(condition);
        self.at(self.ast()[condition].span, |this| {
            let (_, regions) = this.control(Op::If, &[holds]);
            for (region, op) in regions.into_iter().zip([Op::Yield, Op::Break]) {
                this.within(region, |this| this.terminate(op, &[]));
            }
        });
    }
}

//! Blocks, local variables, loops and jumps.

use super::operand::{Operand, Place};
use super::scope::Entity;
use super::{Context, Lowered};
use crate::front::glsl::dialect::Since;
use crate::front::glsl::syntax::ast::{
    Block, Condition, Declaration, Declarator, ExprId, ExprKind, Loop, Name, Stmt, StmtKind,
};
use crate::front::glsl::syntax::stream::Extent;
use crate::front::glsl::syntax::words::Qualifier;
use crate::ir::{Build, Id, InstId, Position, Space, Type, Value};
use crate::ops::Op;
use crate::options::Stage;

/// Whether the code after a statement can run.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Flow {
    GoesOn,
    Leaves,
}

impl Flow {
    /// The flow after either of two paths.
    pub(crate) fn or(self, other: Flow) -> Flow {
        if self == Flow::Leaves { other } else { self }
    }
}

/// A loop or a switch.
pub(crate) struct Target {
    pub is_loop: bool,
    pub has_break: bool,
}

impl Context<'_> {
    /// Ends the current region, with `terminator` if its end can be reached.
    pub(super) fn close(&mut self, flow: Flow, terminator: Op) -> Flow {
        self.terminate(if flow == Flow::GoesOn { terminator } else { Op::Unreachable }, &[]);
        flow
    }

    /// The statements of a block, in a scope that the caller has opened.
    pub(super) fn block(&mut self, block: &Block) -> Flow {
        let flow = self.statements(&block.stmts, None);
        self.comments_before(block.extent.last);
        flow
    }

    /// Variables that they declare go before `hoist`, if there is one, where later code can reach them.
    pub(super) fn statements(&mut self, stmts: &[Stmt], hoist: Option<InstId>) -> Flow {
        let mut rest = stmts.iter();
        if !rest.by_ref().any(|stmt| self.statement(stmt, hoist) == Flow::Leaves) {
            return Flow::GoesOn;
        }
        if rest.len() > 0 {
            // What cannot run is checked all the same, in a region that is then dropped.
            let (scratch, [region, _]) = self.control(Op::Loop, &[]);
            self.within(region, |this| rest.for_each(|stmt| _ = this.statement(stmt, hoist)));
            self.remove(scratch);
        }
        Flow::Leaves
    }

    pub(super) fn substatement(&mut self, stmt: &Stmt) -> Flow {
        self.scoped(stmt.extent, |this| this.statement(stmt, None))
    }

    fn statement(&mut self, stmt: &Stmt, hoist: Option<InstId>) -> Flow {
        if self.check_size().is_err() {
            return Flow::GoesOn;
        }
        let outer = std::mem::replace(&mut self.here, stmt.extent);
        self.comments_before(stmt.extent.first);
        let mark = self.last_inst();
        let flow = match &stmt.kind {
            StmtKind::Block(block) => self.scoped(block.extent, |this| this.block(block)),
            StmtKind::If { arms, otherwise } => {
                let flow = self.if_statement(arms, otherwise.as_deref());
                self.comments_after(stmt.extent, true);
                flow
            }
            StmtKind::Loop(definition) => {
                let flow = self.scoped(stmt.extent, |this| this.repeat(definition));
                self.comments_after(stmt.extent, true);
                flow
            }
            StmtKind::Switch { selector, cases } => {
                let flow = self.switch(*selector, cases);
                self.comments_after(stmt.extent, true);
                flow
            }
            StmtKind::Empty
            | StmtKind::Precision(..)
            | StmtKind::Expr(_)
            | StmtKind::Declaration(_)
            | StmtKind::Discard => {
                self.comments_before(self.first_part(stmt).last);
                self.simple_statement(stmt, hoist);
                self.comments_before(stmt.extent.last);
                self.comments_after(stmt.extent, true);
                Flow::GoesOn
            }
            StmtKind::Break | StmtKind::Continue | StmtKind::Return(_) => {
                self.comments_before(stmt.extent.last);
                self.comments_after(stmt.extent, false);
                self.jump(&stmt.kind);
                Flow::Leaves
            }
        };
        self.note_paragraph(mark);
        self.here = outer;
        flow
    }

    /// A statement up to its first comma.
    fn first_part(&self, stmt: &Stmt) -> Extent {
        match &stmt.kind {
            StmtKind::Declaration(declaration) if let [first, _, ..] = &declaration.declarators[..] => first.extent,
            StmtKind::Expr(expr) if let ExprKind::Sequence(parts) = &self.ast[*expr].kind => self.ast[parts[0]].extent,
            _ => stmt.extent,
        }
    }

    fn simple_statement(&mut self, stmt: &Stmt, hoist: Option<InstId>) {
        match &stmt.kind {
            StmtKind::Expr(expr) => drop(self.effects(*expr)),
            StmtKind::Declaration(declaration) => self.locals(declaration, hoist),
            StmtKind::Discard => self.discard(),
            StmtKind::Precision(precision, ty) => self.precision_statement(*precision, *ty),
            _ => {}
        }
    }

    fn discard(&mut self) {
        if self.stage != Stage::Fragment {
            self.fail("only a fragment shader can `discard`");
        }
        self.emit(Op::TerminateInvocation, Type::Void, &[]);
    }

    fn jump(&mut self, kind: &StmtKind) {
        let is_in_loop = self.body.targets.iter().any(|target| target.is_loop);
        match (kind, self.body.targets.last_mut()) {
            (StmtKind::Return(value), _) => self.return_statement(*value),
            (StmtKind::Break, Some(target)) => {
                target.has_break = true;
                self.terminate(Op::Break, &[]);
            }
            (StmtKind::Break, None) => drop(self.fail("`break` must be inside a loop or a `switch`")),
            _ if is_in_loop => self.terminate(Op::Continue, &[]),
            _ => drop(self.fail("`continue` must be inside a loop")),
        }
    }

    fn return_statement(&mut self, value: Option<ExprId>) {
        let value = match (value, self.body.function.result) {
            (None, Type::Void) => None,
            (None, result) => Some(Err(self.fail(format!("this function must return a `{}`", self.type_name(result))))),
            (Some(_), Type::Void) => Some(Err(self.fail("a `void` function cannot return a value"))),
            (Some(value), result) => Some(self.value_as(value, result)),
        };
        self.terminate(Op::Return, value.and_then(Result::ok).as_slice());
    }

    fn locals(&mut self, declaration: &Declaration, hoist: Option<InstId>) {
        let allowed = |qualifier| matches!(qualifier, Qualifier::Const | Qualifier::Precision | Qualifier::Precise);
        self.check_qualifiers(&declaration.qualifiers, "a local variable", allowed, &[]);
        let base = self.type_of_spec(&declaration.ty);
        let mut previous = None;
        for declarator in &declaration.declarators {
            self.comments_between(previous.replace(declarator.extent), declarator.extent);
            let extent = if declaration.declarators.len() == 1 { declaration.extent } else { declarator.extent };
            let is_const = declaration.qualifiers.has(Qualifier::Const);
            let mut ty = base.and_then(|base| self.at(extent, |this| this.with_sizes(base, &declarator.sizes)));
            let operand = self.at(extent, |this| this.local(declarator, ty?, is_const, hoist));
            operand.iter().for_each(|operand| self.apply_qualifiers(operand, &declaration.qualifiers));
            // A variable whose initialiser is wrong still has a type, against which its uses can be checked.
            ty = ty.and_then(|ty| {
                if is_const || !self.module().types.is_constructible(ty) { Err(super::Reported) } else { Ok(ty) }
            });
            let operand = operand.or_else(|_| ty.map(|ty| Operand::Place(Place::new(self.var(ty, None), ty))));
            self.declare(declarator.name, operand.map(Entity::Variable));
        }
    }

    /// The initial value of a variable, if it has one, and its type, with array sizes filled in from the value.
    pub(super) fn initial_value(
        &mut self,
        declarator: &Declarator,
        ty: Type,
        is_const: bool,
    ) -> Lowered<(Option<Value>, Type)> {
        if self.is_opaque(ty) || ty == Type::Void {
            self.check_data(ty, "a variable")?;
        }
        let ty = if declarator.init.is_none() { self.sized_by_use(declarator.name, ty)? } else { ty };
        let value = declarator.init.map(|init| self.initializer(init, ty)).transpose()?;
        if is_const && value.is_none() {
            return Err(self.fail(format!("the constant `{}` needs a value", self.text(declarator.name))));
        }
        Ok((value, self.check_data(value.map_or(ty, |value| self.type_of(value)), "a variable")?))
    }

    fn local(&mut self, declarator: &Declarator, ty: Type, is_const: bool, hoist: Option<InstId>) -> Lowered<Operand> {
        let (name, first_new) = (declarator.name, self.body.function.id_bound());
        let (value, ty) = self.initial_value(declarator, ty, is_const)?;
        if let (Some(value), Some(init), true) = (value, declarator.init, is_const)
            && !self.version.has(Since(Since::NEVER, 420))
        {
            self.at(self.ast[init].extent, |this| this.expect_constant(value, "the value of a `const`"))?;
        }
        Ok(match (value, hoist) {
            (Some(value), None) if is_const || !self.is_written(name) => {
                Operand::Value(self.bind(name, value, first_new, is_const))
            }
            (Some(value), Some(_)) if is_const && let Some(known) = self.known(value) => Operand::Value(known.value),
            (_, None) => Operand::Place(self.local_variable(self.text(name), ty, value)),
            (_, Some(before)) => {
                let id = self.insert(Position::Before(before), Op::Var, Type::pointer(Space::Function, ty), &[]);
                self.christen(id, self.text(name));
                value.map(|value| self.store(id.into(), value));
                Operand::Place(Place::new(id, ty))
            }
        })
    }

    /// Whether the rest of the current scope may write to what a name declares.
    pub(super) fn is_written(&self, name: Name) -> bool {
        self.usage.writes.any_within(name.symbol, self.scopes.rest(name.token))
    }

    pub(super) fn local_variable(&mut self, name: &str, ty: Type, initial: Option<Value>) -> Place {
        let id = self.var(ty, initial);
        self.christen(id, name);
        Place::new(id, ty)
    }

    /// Names a value. One that the initialiser has just made takes the name itself.
    fn bind(&mut self, name: Name, value: Value, first_new: usize, is_const: bool) -> Value {
        let id = value
            .inst()
            .filter(|id| id.index() >= first_new)
            .unwrap_or_else(|| self.emit(Op::Let, self.type_of(value), &[value]));
        self.christen(id, self.text(name));
        if !is_const && self.body.known[id].is_some() {
            self.body.known[id] = None;
        }
        if self.body.known[id].is_some_and(|known| !known.specialized) {
            self.body.function[id].notation_mut().is_const = true;
        }
        id.into()
    }

    fn repeat(&mut self, definition: &Loop) -> Flow {
        if let Some(init) = &definition.init {
            self.at(init.extent, |this| this.simple_statement(init, None));
        }
        let (id, [body, continuing]) = self.control(Op::Loop, &[]);
        self.body.targets.push(Target { is_loop: true, has_break: false });
        let mut test = None;
        self.within(body, |this| {
            if !definition.tests_last {
                test = this.loop_condition(definition, id);
                test.map(|test| this.break_when(test, false, &[]));
            }
            let flow = this.substatement(&definition.body);
            this.close(flow, Op::Continue);
        });
        self.within(continuing, |this| {
            definition.step.map(|step| this.effects(step));
            if definition.tests_last {
                test = this.loop_condition(definition, id);
                if let Some(stop) = test.map(|test| this.spell(Op::Not, Type::BOOL, &[test])) {
                    this.terminate(Op::BreakIf, &[stop]);
                }
            }
            this.terminate(Op::Yield, &[]);
        });
        let has_break = self.body.targets.pop().is_some_and(|target| target.has_break);
        if has_break || test.is_some() { Flow::GoesOn } else { Flow::Leaves }
    }

    /// `None` for a loop that only a jump ends.
    fn loop_condition(&mut self, definition: &Loop, id: InstId) -> Option<Value> {
        let test = match definition.condition.as_ref()? {
            Condition::Expr(condition) => self.condition(*condition),
            Condition::Declaration(declaration) => {
                self.locals(declaration, Some(id));
                let name = declaration.declarators[0].name;
                let Entity::Variable(variable) = self.scopes.get(name.symbol)?.entity.clone() else { return None };
                self.coerce(&self.argument(variable, name.extent()), Type::BOOL).ok()?
            }
        };
        Some(test).filter(|&test| test != self.tables().boolean(true))
    }
}

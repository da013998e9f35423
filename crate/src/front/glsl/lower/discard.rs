//! `discard`. GLSL's ends the invocation; the IR's, like WGSL's, lets it run on without effect. The two differ only
//! where running on may never end, so only there is a way out added.

use super::Context;
use super::operand::Place;
use crate::front::glsl::syntax::ast::{BinaryOp, Condition, ExprId, ExprKind, Loop, Name, StmtKind};
use crate::ir::{Build, Function, FunctionId, GlobalKind, Inst, InstId, Position, Space, Type, Value};
use crate::ops::Op;
use crate::options::Stage;

#[derive(Default)]
pub struct Hazards {
    discards: Vec<(FunctionId, InstId)>,
    /// Loops that do not just count up to a constant.
    open_loops: Vec<(FunctionId, InstId)>,
}

impl Context<'_> {
    fn current_function(&self) -> Option<FunctionId> {
        self.body.signature.map(|at| self.signatures[at].id)
    }

    pub(super) fn discard(&mut self) {
        if self.stage != Stage::Fragment {
            self.fail("only a fragment shader can `discard`");
        }
        let id = self.emit(Op::Discard, Type::Void, &[]);
        self.hazards.discards.extend(self.current_function().zip(Some(id)));
    }

    pub(super) fn note_loop(&mut self, definition: &Loop, id: InstId, test: Option<Value>) {
        let bound = test.and_then(Value::inst).and_then(|test| self.body.function[test].args.get(1).copied());
        if !(self.is_counted(definition) && bound.is_some_and(|bound| self.known(bound).is_some())) {
            self.hazards.open_loops.extend(self.current_function().zip(Some(id)));
        }
    }

    /// Whether it is `for (T i = literal; i < …; i++)`, with nothing else that writes `i`.
    fn is_counted(&self, definition: &Loop) -> bool {
        let (Some(StmtKind::Declaration(declaration)), Some(Condition::Expr(condition)), Some(step)) =
            (definition.init.as_ref().map(|init| &init.kind), &definition.condition, definition.step)
        else {
            return false;
        };
        let [counter] = &declaration.declarators[..] else { return false };
        let is_counter = |id: ExprId| matches!(self.ast[id].kind, ExprKind::Name(Name { symbol, .. }) if symbol == counter.name.symbol);
        let is_literal = |id: ExprId| {
            matches!(self.ast[id].kind, ExprKind::Literal(_) | ExprKind::Unary(..))
                && self.ast[id].extent.last - self.ast[id].extent.first < 2
        };
        counter.init.is_some_and(is_literal)
            && matches!(self.ast[*condition].kind, ExprKind::Binary(BinaryOp::Less | BinaryOp::LessEqual, left, _) if is_counter(left))
            && matches!(self.ast[step].kind, ExprKind::Step { op: BinaryOp::Add, target, .. } if is_counter(target))
            && !self.usage.writes.any_within(counter.name.symbol, definition.body.extent)
    }

    /// The entry point returns after its own `discard`. Another function sets a flag that ends every open loop.
    pub(super) fn end_after_discards(&mut self, entry: FunctionId) {
        let Hazards { mut discards, mut open_loops } = std::mem::take(&mut self.hazards);
        for sites in [&mut discards, &mut open_loops] {
            sites.retain(|&(function, inst)| self.module().functions[function].contains(inst));
        }
        if discards.is_empty() || open_loops.is_empty() {
            return;
        }
        let (own, others): (Vec<_>, Vec<_>) = discards.into_iter().partition(|(function, _)| *function == entry);
        if !others.is_empty() {
            let flag =
                self.add_global("discarded", Type::pointer(Space::Private, Type::BOOL), GlobalKind::Variable, None);
            let (flag, yes) = (Place::new(flag, Type::BOOL).pointer, self.tables().boolean(true));
            for (function, discard) in others {
                let function = &mut self.program.module.functions[function];
                function.insert(
                    Position::After(discard),
                    Inst::new(Op::Store, Type::Void, &[flag, yes], function[discard].span),
                );
            }
            open_loops
                .into_iter()
                .for_each(|(function, id)| guard(&mut self.program.module.functions[function], id, flag));
        }
        own.into_iter().for_each(|(_, discard)| return_after(&mut self.program.module.functions[entry], discard));
    }
}

fn return_after(function: &mut Function, discard: InstId) {
    if !function.contains(discard) {
        return;
    }
    while let Some(next) = function[discard].next() {
        function.remove(next, &mut |_| {});
    }
    function.insert(Position::After(discard), Inst::new(Op::Return, Type::Void, &[], function[discard].span));
}

/// Starts a loop's body with `if (flag) break;`.
fn guard(function: &mut Function, id: InstId, flag: Value) {
    let (body, span) = (function[id].regions()[0], function[id].span);
    let discarded = function.insert(Position::Start(body), Inst::new(Op::Load, Type::BOOL, &[flag], span));
    let test = function.insert(Position::After(discarded), Inst::new(Op::If, Type::Void, &[discarded.into()], span));
    for terminator in [Op::Break, Op::Yield] {
        let region = function.add_region(test);
        function.insert(Position::End(region), Inst::new(terminator, Type::Void, &[], span));
    }
}

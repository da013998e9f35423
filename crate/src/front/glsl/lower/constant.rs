//! Constant expressions. They lower to instructions as written, and their values are kept on the side.

use rustc_hash::FxHashMap;

use super::operand::{Operand, Values};
use super::{Context, Lowered};
use crate::front::glsl::syntax::ast::ExprId;
use crate::front::glsl::syntax::stream::MacroId;
use crate::ir::{Build, Const, Global, GlobalId, GlobalKind, Initializer, InstId, Type, Value};
use crate::ops::{self, Effect, Op};
use crate::source::Span;

/// A named constant whose expression is deeper or larger than this keeps only its value.
const MAX_WRITTEN_DEPTH: usize = 48;
const MAX_WRITTEN_NODES: usize = 4096;

#[derive(Clone, Copy)]
pub(crate) struct Known {
    /// A [`Value::Const`].
    pub value: Value,
    /// It depends on a specialisation constant, so `value` is only its default.
    pub specialized: bool,
}

#[derive(Default)]
pub(crate) struct Constants {
    /// The default of each override.
    pub defaults: FxHashMap<GlobalId, Value>,
    /// One macro can have several values, where it uses names that scopes give different meanings.
    macros: FxHashMap<(MacroId, Const), GlobalId>,
    /// The place among the globals of each macro that may yet become a constant, by the span of its name.
    pub reserved: FxHashMap<Span, GlobalId>,
    /// How many macros were defined before the end of the current item.
    macros_passed: usize,
}

impl Context<'_> {
    pub(super) fn known(&self, value: Value) -> Option<Known> {
        match value {
            Value::Const(_) => Some(Known { value, specialized: false }),
            Value::Inst(id) => self.body.known[id],
            Value::Global(id) => match self.module().globals[id].kind {
                GlobalKind::Constant(constant) => self.known(Value::Const(constant)),
                GlobalKind::Override { .. } => {
                    Some(Known { value: *self.constants.defaults.get(&id)?, specialized: true })
                }
                _ => None,
            },
        }
    }

    /// The number in a constant scalar that no specialisation can change.
    pub(super) fn known_number(&self, value: Value) -> Option<f64> {
        self.module().as_number(self.known(value).filter(|known| !known.specialized)?.value)
    }

    pub(super) fn note_if_constant(&mut self, id: InstId) {
        let inst = &self.body.function[id];
        if inst.args.iter().any(|&arg| self.known(arg).is_none()) || inst.op.def().effect != Effect::Pure {
            return;
        }
        let known = || inst.args.iter().filter_map(|&arg| self.known(arg));
        let (args, specialized): (Values, _) =
            (known().map(|arg| arg.value).collect(), known().any(|arg| arg.specialized));
        self.body.known[id] =
            ops::fold(&mut self.program.module, inst.op, inst.ty, &args).map(|value| Known { value, specialized });
    }

    /// Adds an op that only spells a value, as in `-1.0` and `vec2(0, 1)`. Over literals, it is a literal.
    pub(super) fn spell(&mut self, op: Op, ty: Type, args: &[Value]) -> Value {
        let is_literal = args.iter().all(|arg| matches!(arg, Value::Const(_)));
        if is_literal && let Some(folded) = ops::fold(self.tables(), op, ty, args) {
            return folded;
        }
        self.emit(op, ty, args).into()
    }

    pub(super) fn expect_constant(&mut self, value: Value, what: &str) -> Lowered<Known> {
        self.known(value).ok_or_else(|| {
            let error = self.error(format!("{what} must be a constant expression"));
            self.report(error.with_note("only literals, `const` variables and built-in functions of them are constant"))
        })
    }

    /// A constant that must be settled now, even if it is a specialisation constant.
    pub(super) fn settle(&mut self, value: Value, what: &str) -> Lowered<Value> {
        let known = self.expect_constant(value, what)?;
        if known.specialized {
            self.warn(format!(
                "{what} cannot follow a specialisation constant: it is fixed at the value that it has now"
            ));
        }
        Ok(known.value)
    }

    /// Evaluates an expression and leaves no instruction behind.
    pub(super) fn constant_value(&mut self, expr: ExprId, what: &str) -> Lowered<Value> {
        let mark = self.last_inst();
        let value = self.value(expr).and_then(|value| self.at(self.ast[expr].extent, |this| this.settle(value, what)));
        self.rewind(mark);
        value
    }

    pub(super) fn constant_integer(&mut self, expr: ExprId, what: &str) -> Lowered<i64> {
        let value = self.constant_value(expr, what)?;
        match (self.type_of(value), self.module().as_number(value)) {
            (Type::I32 | Type::U32, Some(number)) => Ok(number as i64),
            (ty, _) => {
                Err(self
                    .fail_at(self.ast[expr].extent, format!("{what} must be an integer, not `{}`", self.type_name(ty))))
            }
        }
    }

    /// A constant as the expression that made it, unless that is large or uses a local name.
    pub(super) fn as_written(&self, value: Value) -> Option<Initializer> {
        self.is_worth_keeping(value, 0, &mut 0).then(|| Initializer::extract(&self.body.function, value))
    }

    fn is_worth_keeping(&self, value: Value, depth: usize, nodes: &mut usize) -> bool {
        *nodes += 1;
        let Value::Inst(id) = value else { return true };
        let inst = &self.body.function[id];
        if depth == MAX_WRITTEN_DEPTH || *nodes > MAX_WRITTEN_NODES || inst.name.is_some() || inst.op == Op::Result {
            return false;
        }
        inst.args.iter().all(|&arg| self.is_worth_keeping(arg, depth + 1, nodes))
    }

    /// A named constant, which remembers how `value` was written.
    pub(super) fn named_constant(&self, name: crate::ir::Symbol, value: Value, folded: Const) -> Global {
        let init = self.as_written(value).filter(|init| !matches!(init.value(), Value::Const(_)));
        Global { init, ..Global::new(name, self.type_of(value), GlobalKind::Constant(folded), self.span()) }
    }

    pub(super) fn only_constants_since(&self, mark: Option<InstId>) -> bool {
        let newest_first = std::iter::successors(self.last_inst(), |&inst| self.body.function[inst].previous());
        newest_first.take_while(|&inst| Some(inst) != mark).all(|inst| self.body.known[inst].is_some())
    }

    /// A macro becomes a constant when it is first used, but belongs where it was defined.
    pub(super) fn reserve_places_for_macros(&mut self) {
        let end = self.span().end;
        while let Some(definition) = self.stream.macros.get(self.constants.macros_passed)
            && (definition.span.is_none() || definition.span.end <= end)
        {
            self.constants.macros_passed += 1;
            if definition.parameters.is_none() && !definition.span.is_none() {
                self.constants.reserved.insert(definition.span, self.program.module.globals.reserve());
            }
        }
    }

    /// Where the current expression is all that a macro stands for, and constant, the macro's name is kept for it.
    pub(super) fn name_after_macro(&mut self, operand: Operand, mark: Option<InstId>) -> Operand {
        let Operand::Value(mut value) = operand else { return operand };
        let Some(Known { value: Value::Const(folded), specialized: false }) = self.known(value) else { return operand };
        let stream = self.stream;
        for id in stream.macros_spelling(self.here).filter(|&id| !stream.macros[id].span.is_none()) {
            if !self.only_constants_since(mark) || self.as_written(value).is_none() {
                break;
            }
            let notation = self.notation_since(mark);
            let global = self.constants.macros.get(&(id, folded)).copied().unwrap_or_else(|| {
                let name = self.program.module.symbol(self.words.text(stream.macros[id].name));
                let (span, comment) = (stream.macros[id].span, self.comment_of_macro(id));
                self.remark(|this| format!("the macro `{}` becomes a constant", &this.module()[name]));
                let mut global = Global { span, comment, notation, ..self.named_constant(name, value, folded) };
                if comment.is_some() && self.macro_ends_in_comment(id) {
                    global.notation_mut().has_trailing_comment = true;
                }
                self.shared_global(global)
            });
            self.constants.macros.insert((id, folded), global);
            self.rewind(mark);
            value = global.into();
        }
        Operand::Value(value)
    }
}

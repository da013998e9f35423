//! Constant expressions. They are lowered as written, and their values are worked out beside.

use smallvec::SmallVec;

use super::{Context, Lowered, Operand, Values};
use crate::analysis::numbers;
use crate::front::wgsl::ast::ExprId;
use crate::front::wgsl::limits::MAX_CONSTANT_SCALARS;
use crate::ir::{Build, GlobalKind, Initializer, MAX_LANES, Type, Value};
use crate::ops::{self, Condition, Effect, Op, Requirement};

/// The most instructions in an initialiser.
const MAX_WRITTEN: usize = 256;

impl Context<'_> {
    /// The value of a constant expression.
    pub(super) fn known(&self, value: Value) -> Option<Value> {
        match value {
            Value::Inst(id) => self.body.known[id],
            Value::Global(id) => match self.module.globals[id].kind {
                GlobalKind::Constant(constant) => Some(Value::Const(constant)),
                _ => None,
            },
            Value::Const(_) => Some(value),
        }
    }

    /// Adds an instruction, with its type checked, and its operands too as far as they are constant.
    pub(super) fn apply(&mut self, op: Op, declared: Type, args: &[Value]) -> Lowered<Value> {
        let ty =
            ops::result_type(self.module, self.function(), op, declared, args).map_err(|message| self.fail(message))?;
        let known: SmallVec<[Option<Value>; 4]> = args.iter().map(|&arg| self.known(arg)).collect();
        if known.iter().all(Option::is_none) {
            return Ok(self.emit(op, ty, args).into());
        }
        let all: Option<Values> = known.iter().copied().collect();
        if let Some(broken) = self.broken_requirement(op, ty, &known, all.is_some()) {
            return Err(self.fail(format!("{}, which is an error in a constant", broken.fault)));
        }
        let folded =
            all.filter(|_| op.def().effect == Effect::Pure).map(|all| self.fold(op, ty, &all)).transpose()?.flatten();
        let is_literal =
            matches!(op, Op::Construct | Op::Splat) && args.iter().all(|arg| matches!(arg, Value::Const(_)));
        if let Some(folded) = folded.filter(|_| self.folds || is_literal) {
            return Ok(folded);
        }
        let id = self.emit(op, ty, args);
        self.body.known[id] = folded;
        Ok(id.into())
    }

    /// What WGSL refuses of these constants. Concrete sums and products wrap, and a conversion saturates.
    pub(super) fn broken_requirement(
        &self,
        op: Op,
        ty: Type,
        known: &[Option<Value>],
        is_whole: bool,
    ) -> Option<&'static Requirement> {
        if op.def().domain.is_empty() {
            return None;
        }
        let constant = |value: &Option<Value>| {
            self.module.as_constant((*value)?).map(|it| ops::Operand { ty: it.ty, bits: &it.lanes })
        };
        let operands: SmallVec<[_; 4]> = known.iter().map(constant).collect();
        op.broken_requirements(ty, &operands).find(|broken| match broken.condition {
            Condition::Fits(_) => matches!(op, Op::Div | Op::Rem | Op::Shl),
            Condition::NotBothZero(..) => false,
            _ => is_whole || broken.is_checked_early,
        })
    }

    fn fold(&mut self, op: Op, ty: Type, args: &[Value]) -> Lowered<Option<Value>> {
        self.spend(ty)?;
        let folded = ops::fold(self.module, op, ty, args);
        let is_finite =
            op.def().rearranges() || folded.is_none_or(|value| numbers(self.module, value).all(f64::is_finite));
        self.ensure(is_finite, |this| format!("this constant is not a finite `{}`", this.module.type_name(ty)))
            .map(|()| folded)
    }

    /// Counts a constant that is about to be made against the limits.
    pub(super) fn spend(&mut self, ty: Type) -> Lowered<()> {
        let scalars = self.module.types.lanes(ty);
        self.constant_scalars = self.constant_scalars.saturating_add(scalars);
        match () {
            _ if scalars > MAX_LANES => {
                Err(self.over_limit(format!("a value cannot hold more than {MAX_LANES} numbers")))
            }
            _ if self.constant_scalars > MAX_CONSTANT_SCALARS => {
                Err(self.over_limit(format!("the constants hold more than {MAX_CONSTANT_SCALARS} numbers")))
            }
            _ => Ok(()),
        }
    }

    /// Lowers an expression that is wanted only for its value, if it is constant.
    pub(super) fn folded(&mut self, id: ExprId) -> Lowered<Operand> {
        let outer = std::mem::replace(&mut self.folds, true);
        let operand = self.loaded(id);
        self.folds = outer;
        operand
    }

    pub(super) fn expect_constant(&mut self, value: Value, what: &str) -> Lowered<Value> {
        self.known(value).ok_or_else(|| self.fail(format!("{what} must be a constant expression")))
    }

    pub(super) fn constant_integer(&mut self, id: ExprId, what: &str) -> Lowered<i64> {
        let operand = self.folded(id)?;
        self.at(self.ast()[id].span, |this| this.integer_of(&operand, what))
    }

    pub(super) fn integer_of(&mut self, operand: &Operand, what: &str) -> Lowered<i64> {
        match operand {
            Operand::Abstract(number) if number.ty == Type::I32 => Ok(number.lanes[0] as i64),
            &Operand::Value(value) if matches!(self.type_of(value), Type::I32 | Type::U32) => {
                let known = self.expect_constant(value, what)?;
                Ok(self.module.as_number(known).unwrap_or_default() as i64)
            }
            _ => Err(self.fail(format!("{what} must be an integer, not `{}`", self.describe(operand)))),
        }
    }

    pub(super) fn assertion(&mut self, id: ExprId) -> Lowered<()> {
        let operand = self.folded(id)?;
        self.at(self.ast()[id].span, |this| {
            let value = this.coerce(&operand, Type::BOOL)?;
            let holds = this.expect_constant(value, "an assertion")?;
            this.ensure(this.module.as_number(holds) == Some(1.0), |_| "this assertion does not hold")
        })
    }

    /// A value with the code that computes it, if that is short and needs only constants and overrides.
    pub(super) fn as_written(&self, value: Value) -> Option<Initializer> {
        let (mut pending, mut count) = (vec![value], 0);
        while let Some(value) = pending.pop() {
            match value {
                Value::Inst(id)
                    if self.function()[id].op.def().effect == Effect::Pure
                        && self.function()[id].op != Op::Let
                        && count < MAX_WRITTEN =>
                {
                    pending.extend(&self.function()[id].args);
                    count += 1;
                }
                Value::Global(id)
                    if matches!(
                        self.module.globals[id].kind,
                        GlobalKind::Constant(_) | GlobalKind::Override { .. }
                    ) => {}
                Value::Const(_) => {}
                _ => return None,
            }
        }
        Some(Initializer::extract(self.function(), value))
    }

    /// For what has to be known before the shader runs.
    pub(super) fn initializer(&mut self, value: Value, what: &str) -> Lowered<Initializer> {
        let written = self.as_written(value).or_else(|| self.known(value).map(Initializer::of));
        written.ok_or_else(|| {
            self.fail(format!("{what} can use only constants and overrides, in at most {MAX_WRITTEN} operations"))
        })
    }
}

//! Operators, and the choice of one scalar type for the operands of an operator or a built-in function.

use smallvec::SmallVec;

use super::{Context, Lowered, Operand, Reported, Values};
use crate::diagnostic::Diagnostic;
use crate::front::wgsl::ast::{ExprId, ExprKind};
use crate::ir::{Build, Scalar, Type};
use crate::ops::{Op, Signature};

impl Context<'_> {
    #[inline(never)]
    pub(super) fn unary(&mut self, operator: &str, id: ExprId) -> Lowered<Operand> {
        let op = match operator {
            "&" => return self.address_of(id),
            "*" => {
                return match self.loaded(id)? {
                    Operand::Value(pointer) if self.type_of(pointer).space().is_some() => {
                        Ok(Operand::Reference(pointer))
                    }
                    other => Err(self.fail(format!("`*` takes a pointer, not `{}`", self.describe(&other)))),
                };
            }
            "-" => Op::Neg,
            "!" => Op::Not,
            _ => Op::Complement,
        };
        let operand = self.loaded(id)?;
        // A sign is part of a literal.
        let is_literal = matches!(self.ast()[id].kind, ExprKind::Number(_));
        let outer = self.folds;
        self.folds |= is_literal;
        let result = self.operation(op, Type::Void, &[operand], operator);
        self.folds = outer;
        result
    }

    fn address_of(&mut self, id: ExprId) -> Lowered<Operand> {
        let Operand::Reference(pointer) = self.expression(id)? else {
            return Err(self.fail("`&` takes a `var`, or a part of one"));
        };
        let whole =
            pointer.inst().map(|id| &self.function()[id]).filter(|inst| inst.op == Op::Access).map(|inst| inst.args[0]);
        let is_lane = whole.is_some_and(|whole| matches!(self.type_of(whole).pointee(), Some(Type::Vector(..))));
        self.ensure(!is_lane, |_| "`&` cannot take a component of a vector").map(|()| Operand::Value(pointer))
    }

    /// Goes down the left side without recursion, since a sum can have any number of terms.
    #[inline(never)]
    pub(super) fn binary_chain(&mut self, mut id: ExprId) -> Lowered<Operand> {
        let mut chain = SmallVec::<[_; 4]>::new();
        while let ExprKind::Binary(operator, left, right) = self.ast()[id].kind {
            chain.push((operator, right, self.ast()[id].span));
            id = left;
        }
        let mut left = self.loaded(id);
        for (operator, right, span) in chain.into_iter().rev() {
            left = self.at(span, |this| match operator {
                "&&" | "||" => this.short_circuit(operator == "&&", &left?, right),
                _ => {
                    let right = this.loaded(right);
                    this.binary(operator, left?, right?)
                }
            });
        }
        left
    }

    #[inline(never)]
    pub(super) fn binary(&mut self, operator: &str, left: Operand, mut right: Operand) -> Lowered<Operand> {
        let (a, b) = (self.shape(&left), self.shape(&right));
        let has_matrix = matches!(a, Type::Matrix(..)) || matches!(b, Type::Matrix(..));
        let (op, mixes_widths) = match operator {
            "*" if has_matrix && a.width() != Some(1) && b.width() != Some(1) => (Op::MatMul, true),
            "*" => (Op::Mul, true),
            "+" => (Op::Add, true),
            "-" => (Op::Sub, true),
            "/" => (Op::Div, true),
            "%" => (Op::Rem, true),
            "&" => (Op::And, false),
            "|" => (Op::Or, false),
            "^" => (Op::Xor, false),
            "<<" => (Op::Shl, false),
            ">>" => (Op::Shr, false),
            "==" => (Op::Eq, false),
            "!=" => (Op::Ne, false),
            "<" => (Op::Lt, false),
            "<=" => (Op::Le, false),
            ">" => (Op::Gt, false),
            _ => (Op::Ge, false),
        };
        if !mixes_widths && a.width() != b.width() {
            return Err(self.no_overload(operator, &[left, right]));
        }
        if matches!(op, Op::Shl | Op::Shr) {
            right = Operand::Value(self.coerce(&right, b.with_scalar(Scalar::U32))?);
            return self.operation_with(op, Type::Void, &[left, right], 1..2, operator);
        }
        self.operation(op, Type::Void, &[left, right], operator)
    }

    fn short_circuit(&mut self, is_and: bool, left: &Operand, right: ExprId) -> Lowered<Operand> {
        let left = self.coerce(left, Type::BOOL)?;
        let op = if is_and { Op::And } else { Op::Or };
        if self.body.is_module_scope || self.folds {
            let right = self.value_as(right, Type::BOOL)?;
            return self.apply(op, Type::Void, &[left, right]).map(Operand::Value);
        }
        let (id, [then, otherwise]) = self.control(Op::If, &[left]);
        let (evaluated, skipped) = if is_and { (then, otherwise) } else { (otherwise, then) };
        let right = self.within(evaluated, |this| {
            this.value_as(right, Type::BOOL).inspect(|&right| this.terminate(Op::Yield, &[right]))
        })?;
        let decided = self.module.boolean(!is_and);
        if let (Some(known), Some(right)) = (self.known(left), self.known(right)) {
            self.body.function.remove(id, &mut |_| {});
            return self
                .apply(op, Type::Void, &[if left.inst().is_some() { known } else { left }, right])
                .map(Operand::Value);
        }
        self.within(skipped, |this| this.terminate(Op::Yield, &[decided]));
        Ok(Operand::Value(self.body.function.add_result(id, Type::BOOL, self.span).into()))
    }

    /// An op whose operands all have one scalar type.
    pub(super) fn operation(&mut self, op: Op, declared: Type, args: &[Operand], name: &str) -> Lowered<Operand> {
        self.operation_with(op, declared, args, 0..0, name)
    }

    /// The operands at the positions `apart` have types of their own, and are concrete already.
    pub(super) fn operation_with(
        &mut self,
        op: Op,
        declared: Type,
        args: &[Operand],
        apart: std::ops::Range<usize>,
        name: &str,
    ) -> Lowered<Operand> {
        let shared = || args.iter().enumerate().filter(|(position, _)| !apart.contains(position)).map(|(_, arg)| arg);
        let concrete = shared().find(|arg| !matches!(arg, Operand::Abstract(_)));
        let concrete = concrete.map(|arg| self.module.types.element_scalar(self.shape(arg)).unwrap_or(Scalar::Bool));
        if concrete.is_none()
            && !args.is_empty()
            && op.is_evaluable()
            && let Some(result) = self.abstract_op(op, declared, args)?
        {
            return Ok(result);
        }
        let candidates = concrete.map_or(SmallVec::from_buf([Scalar::I32, Scalar::U32, Scalar::F32]), |scalar| {
            SmallVec::from_slice(&[scalar])
        });
        for scalar in candidates {
            let declared = if op.def().rearranges() { self.with_scalar(declared, scalar) } else { declared };
            let typed = |arg: &Operand| match arg {
                Operand::Abstract(number) => {
                    self.converts_to(number, scalar).then(|| self.with_scalar(number.ty, scalar))
                }
                other => Some(self.shape(other)),
            };
            let Some(types) = args.iter().map(typed).collect::<Option<SmallVec<[Type; 4]>>>() else { continue };
            if (Signature { module: self.module, op, declared, args: &types, index: None }).try_result().is_none() {
                continue;
            }
            let value = |arg: &Operand| match arg {
                Operand::Abstract(number) => self.materialize(number, scalar),
                other => self.concrete(other),
            };
            let values: Values = args.iter().map(value).collect::<Lowered<_>>()?;
            return self.apply(op, declared, &values).map(Operand::Value);
        }
        Err(self.no_overload(name, args))
    }

    pub(super) fn no_overload(&mut self, name: &str, args: &[Operand]) -> Reported {
        let given: Vec<String> = args.iter().map(|arg| self.describe(arg)).collect();
        let error = Diagnostic::error(self.span, format!("`{name}` does not take ({})", given.join(", ")));
        let scalars: Vec<Scalar> = args
            .iter()
            .filter(|arg| !matches!(arg, Operand::Abstract(_)))
            .filter_map(|arg| self.shape(arg).scalar())
            .collect();
        let widths: Vec<u8> = args.iter().filter_map(|arg| self.shape(arg).width()).collect();
        self.report(match (scalars.windows(2).find(|pair| pair[0] != pair[1]), widths.iter().max()) {
            (Some(pair), _) => error.with_note(format!(
                "WGSL converts nothing by itself: write `{}(…)` or `{}(…)`",
                pair[0].name(),
                pair[1].name()
            )),
            (None, Some(&most @ 2..)) if widths.contains(&1) => {
                error.with_note(format!("if a scalar is meant for every component, write `vec{most}(…)`"))
            }
            _ => error,
        })
    }
}

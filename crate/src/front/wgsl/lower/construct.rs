//! Calls of functions and of types.

use smallvec::smallvec;

use super::abstracts::Abstract;
use super::types::Generic;
use super::{Context, Entity, Lowered, Operand, Operands, Reported, Values};
use crate::diagnostic::Diagnostic;
use crate::front::wgsl::ast::{ExprId, ExprKind};
use crate::ir::{Build, FunctionId, Length, Scalar, Type, Value};
use crate::ops::Op;

impl Context<'_> {
    pub(super) fn call(&mut self, callee: ExprId, args: &[ExprId], rows: &[u32]) -> Lowered<Operand> {
        let lowered: smallvec::SmallVec<[Lowered<Operand>; 4]> = args.iter().map(|&arg| self.loaded(arg)).collect();
        let result = self.call_with(callee, args, lowered.into_iter().collect())?;
        if let (Operand::Value(Value::Inst(id)), false) = (&result, rows.is_empty())
            && self.function()[*id].op == Op::Construct
        {
            self.body.function[*id].notation_mut().rows = rows.to_vec();
        }
        Ok(result)
    }

    #[inline(never)]
    fn call_with(&mut self, callee: ExprId, ids: &[ExprId], args: Lowered<Operands>) -> Lowered<Operand> {
        let ExprKind::Global(reference, template) = &self.ast()[callee].kind else {
            return Err(self.fail_at(self.ast()[callee].span, "this is a local value here, not a function"));
        };
        match self.entity(*reference) {
            Some(Entity::Broken) => Err(Reported),
            Some(Entity::Function { id, .. }) if template.is_empty() => self.call_function(id, ids, &args?),
            Some(Entity::Operand(_)) => {
                Err(self.fail(format!("`{}` is a value, not a function", self.spelling(*reference))))
            }
            None if let Some(generic) = Generic::named(self.spelling(*reference)).filter(|_| template.is_empty()) => {
                self.infer(generic, &args?)
            }
            None if !super::types::is_predeclared(self.spelling(*reference)) => {
                self.call_builtin(*reference, template, args)
            }
            _ => self.resolve_type(callee).and_then(|ty| self.constructor(ty, ids, &args?)),
        }
    }

    fn call_function(&mut self, id: FunctionId, ids: &[ExprId], args: &[Operand]) -> Lowered<Operand> {
        let callee = self.module.functions.get(id).cloned().ok_or(Reported)?;
        let (name, count) = (self.module[callee.name].to_owned(), callee.params().len());
        self.ensure(callee.entry.is_none(), |_| format!("`{name}` is an entry point, which cannot be called"))?;
        self.ensure(!self.body.is_module_scope, |_| "at module scope, only built-in functions can be called")?;
        if args.len() != count {
            let error = Diagnostic::error(self.span, format!("`{name}` takes {count} arguments, not {}", args.len()));
            return Err(self.report(error.with_label(Self::start_of(callee.span), "declared here")));
        }
        let types = callee.params().iter().map(|&param| callee[param].ty);
        let values = self.coerce_all(ids, args, types)?;
        Ok(Operand::Value(self.emit(Op::Call(id), callee.result, &values).into()))
    }

    fn start_of(span: crate::source::Span) -> crate::source::Span {
        crate::source::Span { end: span.start + 2, ..span }
    }

    fn coerce_all(&mut self, ids: &[ExprId], args: &[Operand], types: impl Iterator<Item = Type>) -> Lowered<Values> {
        let coerce =
            |((&id, arg), ty): ((&ExprId, &Operand), Type)| self.at(self.ast()[id].span, |this| this.coerce(arg, ty));
        ids.iter().zip(args).zip(types).map(coerce).collect()
    }

    fn constructor(&mut self, ty: Type, ids: &[ExprId], args: &[Operand]) -> Lowered<Operand> {
        self.ensure(self.module.types.is_constructible(ty), |this| {
            format!("a `{}` cannot be constructed", this.module.type_name(ty))
        })?;
        let value = match (ty.scalar(), args) {
            (_, []) => self.spend(ty).map(|()| self.module.zero(ty))?,
            (Some(scalar), [only]) if self.shape(only).with_scalar(scalar) == ty => {
                self.conversion(only, ty, scalar)?
            }
            (Some(scalar), _) => {
                let types: Vec<Type> = args.iter().map(|arg| self.shape(arg).with_scalar(scalar)).collect();
                let values = self.coerce_all(ids, args, types.into_iter())?;
                let op = if matches!(ty, Type::Vector(..)) && args.len() == 1 { Op::Splat } else { Op::Construct };
                if crate::ops::result_type(self.module, self.function(), op, ty, &values).is_err() {
                    return Err(self.no_overload(&self.module.type_name(ty), args));
                }
                self.apply(op, ty, &values)?
            }
            (None, _) => {
                let count = self.module.types.part_count(ty).unwrap_or(0);
                self.ensure(count == args.len(), |this| {
                    format!("`{}` takes {count} values, not {}", this.module.type_name(ty), args.len())
                })?;
                let types: Vec<Type> = (0..count).filter_map(|index| self.module.types.part(ty, index)).collect();
                let values = self.coerce_all(ids, args, types.into_iter())?;
                self.apply(Op::Construct, ty, &values)?
            }
        };
        Ok(Operand::Value(value))
    }

    /// The same shape in another scalar type.
    fn conversion(&mut self, operand: &Operand, ty: Type, scalar: Scalar) -> Lowered<Value> {
        match operand {
            Operand::Abstract(number) if self.converts_to(number, scalar) => self.materialize(number, scalar),
            Operand::Abstract(number) => {
                let is_float = self.is_float(number);
                let convert = |&bits: &u64| {
                    let value = if is_float { f64::from_bits(bits) } else { bits as i64 as f64 };
                    scalar.encode(if scalar == Scalar::Bool {
                        f64::from(u8::from(value != 0.0))
                    } else {
                        value.trunc()
                    })
                };
                Ok(self.module.constant(ty, &number.lanes.iter().map(convert).collect::<Vec<_>>()))
            }
            _ => {
                let value = self.concrete(operand)?;
                if self.type_of(value) == ty { Ok(value) } else { self.apply(Op::Convert, ty, &[value]) }
            }
        }
    }

    /// `vec3(…)`, `mat2x2(…)` or `array(…)`, which take their scalar type from their arguments.
    fn infer(&mut self, generic: Generic, args: &[Operand]) -> Lowered<Operand> {
        let (ty, name) = match (generic, args) {
            (Generic::Vector(width), []) => {
                return Ok(Abstract::literal(Type::Vector(Scalar::I32, width), smallvec![0; width.into()], self.span));
            }
            (Generic::Vector(width), _) => (Type::Vector(Scalar::I32, width), format!("vec{width}")),
            (Generic::Matrix(columns, rows), _) => {
                (Type::Matrix(Scalar::F64, columns, rows), format!("mat{columns}x{rows}"))
            }
            (Generic::Array, []) => return Err(self.fail("`array()` needs a type and a size, or some elements")),
            (Generic::Array, _) => return self.infer_array(args),
        };
        let shape = args.first().map_or(Type::Void, |first| self.shape(first));
        let is_matrix_of_integers = matches!(ty, Type::Matrix(..))
            && args
                .iter()
                .any(|arg| matches!(arg, Operand::Value(_)) && !self.shape(arg).scalar().is_some_and(Scalar::is_float));
        match args {
            _ if is_matrix_of_integers || args.is_empty() => Err(self.no_overload(&name, args)),
            [only] if shape.scalar().is_some_and(|scalar| ty.with_scalar(scalar) == shape) => Ok(only.clone()),
            [_] if matches!(ty, Type::Vector(..)) => self.operation(Op::Splat, ty, args, &name),
            _ => self.operation(Op::Construct, ty, args, &name),
        }
    }

    fn infer_array(&mut self, args: &[Operand]) -> Lowered<Operand> {
        let typed = args.iter().find(|arg| !matches!(arg, Operand::Abstract(_))).unwrap_or(&args[0]);
        let ty = self.array_of(self.shape(typed), Length::Fixed(args.len() as u32))?;
        self.operation(Op::Construct, ty, args, "array")
    }
}

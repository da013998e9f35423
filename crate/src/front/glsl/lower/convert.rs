//! Implicit and forced conversions.

use super::operand::Argument;
use super::{Context, Lowered, Reported};
use crate::diagnostic::Diagnostic;
use crate::front::glsl::dialect::Since;
use crate::ir::{Build, Length, Scalar, Type, Value};
use crate::ops::Op;

impl Context<'_> {
    /// How far an implicit conversion goes: 0 for none, `None` where there is no such conversion.
    pub(super) fn conversion_rank(&self, from: Type, to: Type) -> Option<u8> {
        if from == to {
            return Some(0);
        }
        let Some(wanted) = to.scalar() else {
            // An image's format and a texture's use for depth are not part of their GLSL type.
            return (self.is_opaque(to) && self.type_name(from) == self.type_name(to)).then_some(0);
        };
        (self.version.converts_implicitly() && from.with_scalar(wanted) == to).then_some(())?;
        match (from.scalar()?, wanted) {
            (Scalar::F32 | Scalar::F16, Scalar::F64) | (Scalar::F16, Scalar::F32) => Some(1),
            (Scalar::I32, Scalar::U32) if self.version.has(Since(Since::NEVER, 400)) => Some(2),
            (Scalar::I32 | Scalar::U32, Scalar::F32) => Some(3),
            (Scalar::I32 | Scalar::U32, Scalar::F64) => Some(4),
            _ => None,
        }
    }

    /// The scalar that two operands both convert to.
    pub(super) fn common_scalar(&self, a: Scalar, b: Scalar) -> Option<Scalar> {
        let converts = |from, to| self.conversion_rank(Type::Scalar(from), Type::Scalar(to)).is_some();
        [(a, b), (b, a)].into_iter().find(|&(from, to)| converts(from, to)).map(|(_, to)| to)
    }

    /// The same shape in another scalar, as a constructor converts.
    pub(super) fn cast(&mut self, value: Value, scalar: Scalar) -> Value {
        let ty = self.type_of(value);
        if ty.scalar() == Some(scalar) { value } else { self.spell(Op::Convert, ty.with_scalar(scalar), &[value]) }
    }

    /// A conversion that the user did not write.
    pub(super) fn cast_implicitly(&mut self, value: Value, scalar: Scalar) -> Value {
        let from = self.type_of(value);
        if from.scalar() != Some(scalar) {
            self.remark(|this| {
                format!("`{}` is converted to `{}`", this.type_name(from), this.type_name(from.with_scalar(scalar)))
            });
        }
        self.cast(value, scalar)
    }

    /// Reads an argument, and converts it to a scalar that it is known to convert to.
    pub(super) fn read_as(&mut self, arg: &Argument, scalar: Option<Scalar>) -> Lowered<Value> {
        self.at(arg.extent, |this| {
            let value = this.read(&arg.operand)?;
            Ok(scalar.map_or(value, |scalar| this.cast_implicitly(value, scalar)))
        })
    }

    /// Reads an argument as the type that its place calls for.
    pub(super) fn coerce(&mut self, arg: &Argument, to: Type) -> Lowered<Value> {
        if self.conversion_rank(arg.ty, to).is_none() && !self.fills(arg.ty, to) {
            return Err(self.mismatch(arg, to));
        }
        self.read_as(arg, to.scalar())
    }

    /// Whether `ty` is `pattern` with its missing array sizes filled in.
    fn fills(&self, ty: Type, pattern: Type) -> bool {
        let (Type::Array(found), Type::Array(wanted)) = (ty, pattern) else { return ty == pattern };
        let (found, wanted) = (self.module().types[found], self.module().types[wanted]);
        (wanted.length == Length::Runtime || wanted.length == found.length) && self.fills(found.element, wanted.element)
    }

    fn mismatch(&mut self, arg: &Argument, to: Type) -> Reported {
        let (found, wanted) = (self.type_name(arg.ty), self.type_name(to));
        let error = self.stream.error(arg.extent, format!("expected `{wanted}`, found `{found}`"));
        let error = match (arg.ty, to) {
            (Type::Scalar(_), Type::Vector(..)) => {
                error.with_note(format!("`{wanted}(…)` fills a vector from one number"))
            }
            (Type::Vector(a, more), Type::Vector(b, fewer)) if a == b && more > fewer => {
                error.with_note(format!("`.{}` takes the first {fewer} components", &"xyz"[..fewer.into()]))
            }
            _ if to.scalar().is_some_and(|scalar| arg.ty.with_scalar(scalar) == to) => {
                self.with_conversion_advice(error, arg, to)
            }
            _ => error,
        };
        self.report(error)
    }

    pub(super) fn with_conversion_advice(&self, error: Diagnostic, arg: &Argument, to: Type) -> Diagnostic {
        let text = self.sources.text(self.stream.span(arg.extent));
        let fix = match to {
            Type::F32 if text.parse::<i32>().is_ok() => format!("{text}.0"),
            _ => format!("{}({})", self.type_name(to), if text.len() > 30 || text.contains('\n') { "…" } else { text }),
        };
        let why = if self.version.converts_implicitly() {
            "this conversion is never implicit".to_owned()
        } else {
            format!("{} converts nothing implicitly", self.version)
        };
        error.with_note(format!("{why}: write `{fix}`"))
    }
}

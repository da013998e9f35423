//! Ops on values: operators, built-in functions, composites and derivatives.

use naga::{
    BinaryOperator, DerivativeAxis, DerivativeControl, Expression, MathFunction, PredeclaredType, RelationalFunction,
    SwizzleComponent, UnaryOperator,
};

use super::function::FunctionExporter;
use super::{Expr, Result, types};
use crate::ir::{Bits, Inst, Scalar, Type, Value};
use crate::ops::Op;
use crate::options::Format;

/// The bits of a shift count that matter.
const SHIFT_MASK: Bits = 31;

impl FunctionExporter<'_> {
    pub(super) fn pure_operation(&mut self, inst: &Inst) -> Result<Expr> {
        if let Some(operator) = binary_operator(inst.op, inst.ty) {
            return self.binary(inst, operator);
        }
        if let Some(fun) = math_function(inst.op) {
            return self.math(inst, fun);
        }
        if inst.op == Op::Construct {
            return self.construct(inst);
        }
        let Some(&first) = inst.args.first() else { return Err(self.unknown_op(inst.op)) };
        let from = self.type_of(first);
        let scalar = inst.ty.scalar().unwrap_or(Scalar::F32);
        let expr = self.expression(first)?;
        let expression = match inst.op {
            Op::Convert | Op::Bitcast | Op::All | Op::Any if from == inst.ty => return Ok(expr),
            Op::Convert => Expression::As { expr, target: types::scalar(scalar) },
            Op::Bitcast => Expression::Bitcast { expr, ty: self.module.ty(inst.ty) },
            Op::All => Expression::Relational { fun: RelationalFunction::All, argument: expr },
            Op::Any => Expression::Relational { fun: RelationalFunction::Any, argument: expr },
            Op::Neg => Expression::Unary { op: UnaryOperator::Negate, expr },
            Op::Not => Expression::Unary { op: UnaryOperator::LogicalNot, expr },
            Op::Complement => Expression::Unary { op: UnaryOperator::BitwiseNot, expr },
            Op::Splat => Expression::Splat { size: types::vector_size(inst.ty.width().unwrap_or(4)), value: expr },
            Op::Extract => return self.index(expr, from, inst.args[1]),
            Op::Swizzle(swizzle) => {
                let mut pattern = [SwizzleComponent::X; 4];
                for (component, &index) in pattern.iter_mut().zip(swizzle.lanes()) {
                    *component = SwizzleComponent::XYZW[usize::from(index)];
                }
                Expression::Swizzle { size: types::vector_size(swizzle.lanes().len() as u8), vector: expr, pattern }
            }
            Op::Select => Expression::Select {
                condition: expr,
                accept: self.widened(inst.args[1], inst.ty)?,
                reject: self.widened(inst.args[2], inst.ty)?,
            },
            Op::FrexpFract | Op::FrexpExp => {
                let size = from.width().filter(|&width| width > 1).map(types::vector_size);
                let scalar = types::scalar(from.scalar().unwrap_or(Scalar::F32));
                self.module.out.generate_predeclared_type(PredeclaredType::FrexpResult { size, scalar });
                let base = self.add(call(MathFunction::Frexp, &[expr]));
                Expression::AccessIndex { base, index: u32::from(inst.op == Op::FrexpExp) }
            }
            op if let Some((axis, ctrl)) = derivative(op) => Expression::Derivative { axis, ctrl, expr },
            op => return Err(self.unknown_op(op)),
        };
        Ok(self.add(expression))
    }

    /// An operand of a component-wise op. The IR lets a scalar stand for a vector; naga mostly does not.
    fn widened(&mut self, value: Value, result: Type) -> Result<Expr> {
        let expression = self.expression(value)?;
        Ok(match (self.type_of(value), result) {
            (Type::Scalar(_), Type::Vector(_, width)) => {
                self.add(Expression::Splat { size: types::vector_size(width), value: expression })
            }
            _ => expression,
        })
    }

    fn construct(&mut self, inst: &Inst) -> Result<Expr> {
        let mut components = self.expressions(&inst.args)?;
        match (inst.ty, self.type_of(inst.args[0])) {
            (whole, first) if whole == first => return Ok(components[0]),
            (Type::Matrix(scalar, _, rows), Type::Scalar(_)) => {
                let ty = self.module.ty(Type::Vector(scalar, rows));
                let columns = components.chunks(rows.into());
                components = columns.map(|it| self.add(Expression::Compose { ty, components: it.to_vec() })).collect();
            }
            _ => {}
        }
        let ty = self.module.ty(inst.ty);
        Ok(self.add(Expression::Compose { ty, components }))
    }

    fn math(&mut self, inst: &Inst, fun: MathFunction) -> Result<Expr> {
        let has_scalar_operands = !inst.op.def().lanewise || matches!(inst.op, Op::ExtractBits | Op::InsertBits);
        let mut args = Vec::new();
        for &arg in &inst.args {
            args.push(if has_scalar_operands { self.expression(arg)? } else { self.widened(arg, inst.ty)? });
        }
        Ok(self.add(call(fun, &args)))
    }

    fn binary(&mut self, inst: &Inst, op: BinaryOperator) -> Result<Expr> {
        let (a, b) = (inst.args[0], inst.args[1]);
        let is_float = inst.ty.scalar().is_some_and(Scalar::is_float);
        let (left, right) = match inst.op {
            Op::Mul if is_float => (self.expression(a)?, self.expression(b)?),
            Op::MatMul => (self.expression(a)?, self.expression(b)?),
            Op::Add | Op::Sub | Op::Mul if self.needs_unsigned_arithmetic(inst) => {
                let (left, right) = (self.unsigned(a, inst.ty)?, self.unsigned(b, inst.ty)?);
                let result = self.add(Expression::Binary { op, left, right });
                return Ok(self.convert(result, Scalar::U32, Scalar::I32));
            }
            Op::Div | Op::Rem if !is_float => (self.widened(a, inst.ty)?, self.divisor(b, inst.ty)?),
            Op::Shl | Op::Shr => (self.widened(a, inst.ty)?, self.shift_count(b, inst.ty)?),
            _ => (self.widened(a, inst.ty)?, self.widened(b, inst.ty)?),
        };
        Ok(self.add(Expression::Binary { op, left, right }))
    }

    /// naga makes HLSL's signed arithmetic wrap with `asuint`, which glslang folds wrongly for a constant.
    /// Conversions wrap just as well.
    fn needs_unsigned_arithmetic(&self, inst: &Inst) -> bool {
        self.module.format == Format::Hlsl
            && inst.ty.scalar() == Some(Scalar::I32)
            && inst.args.iter().any(|&arg| self.as_constant(arg).is_some())
    }

    fn unsigned(&mut self, value: Value, result: Type) -> Result<Expr> {
        if let (Value::Const(_), Some(scalars)) = (value, self.constant_components(value, result)) {
            return Ok(self.spell(result.with_scalar(Scalar::U32), &scalars));
        }
        let signed = self.widened(value, result)?;
        Ok(self.convert(signed, Scalar::I32, Scalar::U32))
    }

    fn divisor(&mut self, value: Value, result: Type) -> Result<Expr> {
        match self.constant_components(value, result) {
            Some(scalars) if scalars.contains(&0) => Ok(self.through_variable(result, &scalars, "divisor")),
            _ => self.widened(value, result),
        }
    }

    /// The IR takes a count modulo 32, as HLSL and MSL do. SPIR-V leaves a larger one undefined, and naga refuses it
    /// as a constant.
    fn shift_count(&mut self, value: Value, result: Type) -> Result<Expr> {
        let ty = result.with_scalar(Scalar::U32);
        match self.constant_components(value, result) {
            Some(counts) if counts.iter().any(|&count| count > SHIFT_MASK) => {
                let counts: Vec<Bits> = counts.iter().map(|count| count & SHIFT_MASK).collect();
                Ok(self.spell(ty, &counts))
            }
            None if self.module.format == Format::Spirv => {
                let (left, right) = (self.widened(value, ty)?, self.filled(ty, SHIFT_MASK));
                Ok(self.add(Expression::Binary { op: BinaryOperator::And, left, right }))
            }
            _ => self.widened(value, ty),
        }
    }

    /// A constant operand's bits, for each component of the result.
    fn constant_components(&self, value: Value, result: Type) -> Option<Vec<Bits>> {
        let scalars = &self.module.ir.constants[self.as_constant(value)?].lanes;
        Some(scalars.iter().copied().cycle().take(result.width()?.into()).collect())
    }
}

fn call(fun: MathFunction, args: &[Expr]) -> Expression {
    let optional = |index: usize| args.get(index).copied();
    Expression::Math { fun, arg: args[0], arg1: optional(1), arg2: optional(2), arg3: optional(3) }
}

fn binary_operator(op: Op, result: Type) -> Option<BinaryOperator> {
    Some(match op {
        Op::Add => BinaryOperator::Add,
        Op::Sub => BinaryOperator::Subtract,
        Op::Mul | Op::MatMul => BinaryOperator::Multiply,
        Op::Div => BinaryOperator::Divide,
        Op::Rem => BinaryOperator::Modulo,
        Op::Eq => BinaryOperator::Equal,
        Op::Ne => BinaryOperator::NotEqual,
        Op::Lt => BinaryOperator::Less,
        Op::Le => BinaryOperator::LessEqual,
        Op::Gt => BinaryOperator::Greater,
        Op::Ge => BinaryOperator::GreaterEqual,
        Op::And if result == Type::BOOL => BinaryOperator::LogicalAnd,
        Op::Or if result == Type::BOOL => BinaryOperator::LogicalOr,
        Op::And => BinaryOperator::And,
        Op::Or => BinaryOperator::InclusiveOr,
        Op::Xor => BinaryOperator::ExclusiveOr,
        Op::Shl => BinaryOperator::ShiftLeft,
        Op::Shr => BinaryOperator::ShiftRight,
        _ => return None,
    })
}

fn math_function(op: Op) -> Option<MathFunction> {
    macro_rules! functions {
        ($($same:ident)* ; $($ours:ident => $nagas:ident),*) => {
            match op {
                $(Op::$same => Some(MathFunction::$same),)*
                $(Op::$ours => Some(MathFunction::$nagas),)*
                _ => None,
            }
        };
    }
    functions!(
        Abs Sign Min Max Clamp Floor Ceil Round Trunc Fract Saturate Step Mix Fma Radians Degrees Sqrt InverseSqrt
        Exp Exp2 Log Log2 Pow Sin Cos Tan Asin Acos Atan Atan2 Sinh Cosh Tanh Asinh Acosh Atanh Ldexp QuantizeToF16
        Dot Cross Length Distance Normalize FaceForward Reflect Refract Transpose Determinant
        CountOneBits CountLeadingZeros CountTrailingZeros FirstLeadingBit FirstTrailingBit ReverseBits
        ExtractBits InsertBits
        Pack4xI8 Pack4xU8 Pack4xI8Clamp Pack4xU8Clamp Unpack4xI8 Unpack4xU8 Dot4I8Packed Dot4U8Packed;
        Smoothstep => SmoothStep,
        Pack4x8Snorm => Pack4x8snorm, Pack4x8Unorm => Pack4x8unorm,
        Pack2x16Snorm => Pack2x16snorm, Pack2x16Unorm => Pack2x16unorm, Pack2x16Float => Pack2x16float,
        Unpack4x8Snorm => Unpack4x8snorm, Unpack4x8Unorm => Unpack4x8unorm,
        Unpack2x16Snorm => Unpack2x16snorm, Unpack2x16Unorm => Unpack2x16unorm, Unpack2x16Float => Unpack2x16float
    )
}

fn derivative(op: Op) -> Option<(DerivativeAxis, DerivativeControl)> {
    let axis = match op {
        Op::Dpdx | Op::DpdxCoarse | Op::DpdxFine => DerivativeAxis::X,
        Op::Dpdy | Op::DpdyCoarse | Op::DpdyFine => DerivativeAxis::Y,
        Op::Fwidth | Op::FwidthCoarse | Op::FwidthFine => DerivativeAxis::Width,
        _ => return None,
    };
    let control = match op {
        Op::DpdxCoarse | Op::DpdyCoarse | Op::FwidthCoarse => DerivativeControl::Coarse,
        Op::DpdxFine | Op::DpdyFine | Op::FwidthFine => DerivativeControl::Fine,
        _ => DerivativeControl::None,
    };
    Some((axis, control))
}

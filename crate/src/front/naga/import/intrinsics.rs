//! The SPIR-V instructions that went around naga.

use naga::MathFunction;
use spirv::{GlslStd450Op as Glsl, Op as Spirv};

use super::Result;
use super::body::Importer;
use super::expression::Values;
use crate::front::naga::spirv::{Intrinsic, inexpressible};
use crate::ir::{Build, Scalar, Type, Value};
use crate::ops::Op;

impl Importer<'_, '_> {
    pub(super) fn intrinsic(&mut self, intrinsic: Intrinsic, ty: Type, args: &[Value]) -> Result<Value> {
        if let Some((op, sign)) = with_sign(intrinsic) {
            let mut args = self.converted(args, sign)?;
            let counts = if op == Op::Shr || op == Op::ExtractBits { 1..args.len() } else { 0..0 };
            for position in counts {
                args[position] = self.convert(args[position], Scalar::U32)?;
            }
            let value = self.typed_op(op, ty, &args)?;
            return self.convert(value, ty.scalar().unwrap_or(sign));
        }
        match (intrinsic, args) {
            (Intrinsic::Image { op, mask, subpass }, _) => self.image(op, mask, subpass, ty, args),
            (Intrinsic::Core(op), _) => self.core(op, ty, args),
            (Intrinsic::Glsl(Glsl::Ldexp), &[value, exponent]) => {
                let exponent = self.convert(exponent, Scalar::I32)?;
                self.op(Op::Ldexp, &[value, exponent])
            }
            (
                Intrinsic::Glsl(op @ (Glsl::Modf | Glsl::ModfStruct | Glsl::Frexp | Glsl::FrexpStruct)),
                &[value, ref pointer @ ..],
            ) => {
                let function =
                    if matches!(op, Glsl::Modf | Glsl::ModfStruct) { MathFunction::Modf } else { MathFunction::Frexp };
                let parts = [self.split_float(value, function, 0)?, self.split_float(value, function, 1)?];
                match pointer.first() {
                    Some(&pointer) => self.op(Op::Store, &[pointer, parts[1]]).map(|_| parts[0]),
                    None => self.construct(ty, &parts),
                }
            }
            (Intrinsic::Glsl(op), _) => Err(self.error(inexpressible(&format!("`{op:?}`")))),
        }
    }

    fn core(&mut self, op: Spirv, ty: Type, args: &[Value]) -> Result<Value> {
        let opposite = match op {
            Spirv::FUnordLessThan => Some(Op::Ge),
            Spirv::FUnordLessThanEqual => Some(Op::Gt),
            Spirv::FUnordGreaterThan => Some(Op::Le),
            Spirv::FUnordGreaterThanEqual => Some(Op::Lt),
            _ => None,
        };
        match (op, args) {
            _ if let Some(opposite) = opposite => {
                self.op(opposite, args).and_then(|ordered| self.op(Op::Not, &[ordered]))
            }
            (Spirv::FMod, _) => self.polyfill("mod", args),
            (Spirv::QuantizeToF16, _) => self.op(Op::QuantizeToF16, args),
            (Spirv::VectorExtractDynamic, _) => self.op(Op::Extract, args),
            (Spirv::DemoteToHelperInvocation, _) => self.op(Op::Discard, &[]),
            (Spirv::GroupNonUniformElect, _) => self.op(Op::SubgroupElect, &[]),
            (Spirv::CopyLogical, &[value]) => self.copy_as(value, ty),
            (Spirv::SMod, &[_, _]) => self.floored_remainder(args, ty),
            (Spirv::IAddCarry | Spirv::ISubBorrow | Spirv::UMulExtended | Spirv::SMulExtended, &[a, b]) => {
                self.extended(op, ty, a, b)
            }
            _ => Err(self.error(format!("`Op{op:?}` has the wrong operands"))),
        }
    }

    fn converted(&mut self, values: &[Value], scalar: Scalar) -> Result<Values> {
        values.iter().map(|&value| self.convert(value, scalar)).collect()
    }

    /// One of GLSL's functions that WGSL lacks.
    pub(super) fn polyfill(&mut self, name: &str, args: &[Value]) -> Result<Value> {
        let types: Vec<Type> = args.iter().map(|&arg| self.builder.type_of(arg)).collect();
        let op = crate::registry::polyfill(self.builder.module, name, &types);
        self.op(op.ok_or_else(|| self.error(format!("`{name}` does not take these operands")))?, args)
    }

    /// The same value in a type that differs only in layout.
    fn copy_as(&mut self, value: Value, ty: Type) -> Result<Value> {
        let from = self.builder.type_of(value);
        if from == ty {
            return Ok(value);
        }
        let types = &self.builder.module.types;
        let count = types.part_count(ty).filter(|_| types.lanes(ty) <= crate::ir::MAX_LANES);
        let mut parts = Vec::new();
        for position in 0..count.ok_or_else(|| self.error("a copy changes the type of a value"))? {
            let args = [value, self.builder.module.index(position)];
            let part = self.op(Op::Extract, &args)?;
            parts.push(self.copy_as(part, self.builder.module.types.part(ty, position).unwrap_or_default())?);
        }
        self.construct(ty, &parts)
    }

    /// The remainder with the sign of the divisor.
    fn floored_remainder(&mut self, args: &[Value], ty: Type) -> Result<Value> {
        let args = self.converted(args, Scalar::I32)?;
        let remainder = self.op(Op::Rem, &args)?;
        let zero = self.builder.module.number(Type::I32, 0.0);
        let (divisor_sign, remainder_sign) = (self.op(Op::Sign, &[args[1]])?, self.op(Op::Sign, &[remainder])?);
        let signs = self.op(Op::Mul, &[divisor_sign, remainder_sign])?;
        let (differ, moved) = (self.op(Op::Lt, &[signs, zero])?, self.op(Op::Add, &[remainder, args[1]])?);
        let value = self.op(Op::Select, &[differ, moved, remainder])?;
        self.convert(value, ty.scalar().unwrap_or(Scalar::I32))
    }

    /// The low 32 bits of a sum, difference or product, and what does not fit them.
    fn extended(&mut self, op: Spirv, ty: Type, a: Value, b: Value) -> Result<Value> {
        let scalar = self.scalar_of(a)?;
        let (a, b) = (self.convert(a, Scalar::U32)?, self.convert(b, Scalar::U32)?);
        let parts = match op {
            Spirv::IAddCarry => {
                let sum = self.op(Op::Add, &[a, b])?;
                [sum, self.op(Op::Lt, &[sum, a])?]
            }
            Spirv::ISubBorrow => [self.op(Op::Sub, &[a, b])?, self.op(Op::Lt, &[a, b])?],
            _ => [self.op(Op::Mul, &[a, b])?, self.high_product(a, b, op == Spirv::SMulExtended)?],
        };
        let parts = self.converted(&parts, scalar)?;
        self.construct(ty, &parts)
    }

    /// Long multiplication in 16-bit digits.
    fn high_product(&mut self, a: Value, b: Value, signed: bool) -> Result<Value> {
        let [mask, half, top] = [65535.0, 16.0, 31.0].map(|number| self.builder.module.number(Type::U32, number));
        let mut binary = |op, x, y| self.op(op, &[x, y]);
        let (a_low, a_high) = (binary(Op::And, a, mask)?, binary(Op::Shr, a, half)?);
        let (b_low, b_high) = (binary(Op::And, b, mask)?, binary(Op::Shr, b, half)?);
        let lowest = binary(Op::Mul, a_low, b_low)?;
        let (mut middle, mut high) = (binary(Op::Shr, lowest, half)?, binary(Op::Mul, a_high, b_high)?);
        for (x, y) in [(a_high, b_low), (a_low, b_high)] {
            let product = binary(Op::Mul, x, y)?;
            let sum = binary(Op::Add, product, middle)?;
            let carry = binary(Op::Shr, sum, half)?;
            (middle, high) = (binary(Op::And, sum, mask)?, binary(Op::Add, high, carry)?);
        }
        for (x, y) in [(a, b), (b, a)].into_iter().filter(|_| signed) {
            let is_negative = binary(Op::Shr, x, top)?;
            let excess = binary(Op::Mul, is_negative, y)?;
            high = binary(Op::Sub, high, excess)?;
        }
        Ok(high)
    }
}

/// The op, and the type as which it reads its operands whatever theirs is.
fn with_sign(intrinsic: Intrinsic) -> Option<(Op, Scalar)> {
    use Intrinsic::{Core, Glsl as Extended};
    use Scalar::{I32, U32};
    Some(match intrinsic {
        Core(Spirv::SDiv) => (Op::Div, I32),
        Core(Spirv::UDiv) => (Op::Div, U32),
        Core(Spirv::SRem) => (Op::Rem, I32),
        Core(Spirv::UMod) => (Op::Rem, U32),
        Core(Spirv::SNegate) => (Op::Neg, I32),
        Core(Spirv::ShiftRightArithmetic) => (Op::Shr, I32),
        Core(Spirv::ShiftRightLogical) => (Op::Shr, U32),
        Core(Spirv::ConvertSToF) => (Op::Convert, I32),
        Core(Spirv::ConvertUToF) => (Op::Convert, U32),
        Core(Spirv::BitFieldSExtract) => (Op::ExtractBits, I32),
        Core(Spirv::BitFieldUExtract) => (Op::ExtractBits, U32),
        Core(Spirv::BitCount) => (Op::CountOneBits, U32),
        Extended(Glsl::SAbs) => (Op::Abs, I32),
        Extended(Glsl::SSign) => (Op::Sign, I32),
        Extended(Glsl::SMin) => (Op::Min, I32),
        Extended(Glsl::UMin) => (Op::Min, U32),
        Extended(Glsl::SMax) => (Op::Max, I32),
        Extended(Glsl::UMax) => (Op::Max, U32),
        Extended(Glsl::SClamp) => (Op::Clamp, I32),
        Extended(Glsl::UClamp) => (Op::Clamp, U32),
        Extended(Glsl::FindILsb) => (Op::FirstTrailingBit, I32),
        Extended(Glsl::FindSMsb) => (Op::FirstLeadingBit, I32),
        Extended(Glsl::FindUMsb) => (Op::FirstLeadingBit, U32),
        _ => return None,
    })
}

//! Integer instructions. SPIR-V takes the sign from the instruction, and the IR from the operands' type.

use spirv::Op as Spirv;

use super::{Context, Result, Values, damaged, inexpressible};
use crate::ir::{Scalar, Type, Value};
use crate::ops::Op;

impl Context<'_> {
    pub(super) fn integer_operation(&mut self, op: Spirv, ty: Type, args: &[Value]) -> Result<Value> {
        match (op, args) {
            _ if let Some((op, sign)) = with_sign(op) => self.signed(op, sign, ty, args),
            (Spirv::ConvertFToS, &[value]) => self.convert(value, Scalar::I32).and_then(|it| self.convert_to(it, ty)),
            (Spirv::ConvertFToU, &[value]) => self.convert(value, Scalar::U32).and_then(|it| self.convert_to(it, ty)),
            (Spirv::ConvertSToF, &[value]) => self.convert(value, Scalar::I32).and_then(|it| self.convert_to(it, ty)),
            (Spirv::ConvertUToF, &[value]) => self.convert(value, Scalar::U32).and_then(|it| self.convert_to(it, ty)),
            (Spirv::SMod, &[_, _]) => self.floored_remainder(args, ty),
            (Spirv::IAddCarry | Spirv::ISubBorrow | Spirv::UMulExtended | Spirv::SMulExtended, &[a, b]) => {
                self.with_overflow(op, ty, a, b)
            }
            _ => Err(inexpressible(&format!("`Op{op:?}`"))),
        }
    }

    /// Reads the operands as `sign`, or else as the first one is, and gives the result the type `ty`.
    pub(super) fn signed(&mut self, op: Op, sign: Option<Scalar>, ty: Type, args: &[Value]) -> Result<Value> {
        let first = args.first().ok_or_else(|| damaged("an operand is missing"))?;
        let sign = sign.map_or_else(|| self.scalar_of(*first), Ok)?;
        // Counts of bits are unsigned.
        let first_count = match op {
            Op::Shl | Op::Shr | Op::ExtractBits => 1,
            Op::InsertBits => 2,
            _ => args.len(),
        };
        let typed = |(position, &arg): (usize, &Value)| {
            self.convert(arg, if position < first_count { sign } else { Scalar::U32 })
        };
        let args: Values = args.iter().enumerate().map(typed).collect::<Result<_>>()?;
        self.apply(op, &args).and_then(|value| self.convert_to(value, ty))
    }

    /// The remainder with the sign of the divisor.
    fn floored_remainder(&mut self, args: &[Value], ty: Type) -> Result<Value> {
        let args = self.converted(args, Scalar::I32)?;
        let (remainder, zero) = (self.apply(Op::Rem, &args)?, self.module.index(0));
        let signs = [self.apply(Op::Sign, &[args[1]])?, self.apply(Op::Sign, &[remainder])?];
        let product = self.apply(Op::Mul, &signs)?;
        let (differ, moved) = (self.apply(Op::Lt, &[product, zero])?, self.apply(Op::Add, &[remainder, args[1]])?);
        self.apply(Op::Select, &[differ, moved, remainder]).and_then(|value| self.convert_to(value, ty))
    }

    /// The low 32 bits of a sum, difference or product, and what does not fit them.
    fn with_overflow(&mut self, op: Spirv, ty: Type, a: Value, b: Value) -> Result<Value> {
        let scalar = self.scalar_of(a)?;
        let (a, b) = (self.convert(a, Scalar::U32)?, self.convert(b, Scalar::U32)?);
        let parts = match op {
            Spirv::IAddCarry => {
                let sum = self.apply(Op::Add, &[a, b])?;
                [sum, self.apply(Op::Lt, &[sum, a])?]
            }
            Spirv::ISubBorrow => [self.apply(Op::Sub, &[a, b])?, self.apply(Op::Lt, &[a, b])?],
            _ => [self.apply(Op::Mul, &[a, b])?, self.high_product(a, b, op == Spirv::SMulExtended)?],
        };
        let parts = self.converted(&parts, scalar)?;
        self.make(Op::Construct, ty, &parts)
    }

    /// Long multiplication in 16-bit digits.
    fn high_product(&mut self, a: Value, b: Value, signed: bool) -> Result<Value> {
        let [mask, half, top] = [65535.0, 16.0, 31.0].map(|number| self.module.number(Type::U32, number));
        let mut binary = |op, x, y| self.apply(op, &[x, y]);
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

/// The op, and the type as which it reads its operands, if that matters.
fn with_sign(op: Spirv) -> Option<(Op, Option<Scalar>)> {
    const SIGNED: Option<Scalar> = Some(Scalar::I32);
    const UNSIGNED: Option<Scalar> = Some(Scalar::U32);
    Some(match op {
        Spirv::IAdd => (Op::Add, None),
        Spirv::ISub => (Op::Sub, None),
        Spirv::IMul => (Op::Mul, None),
        Spirv::SDiv => (Op::Div, SIGNED),
        Spirv::UDiv => (Op::Div, UNSIGNED),
        Spirv::SRem => (Op::Rem, SIGNED),
        Spirv::UMod => (Op::Rem, UNSIGNED),
        Spirv::SNegate => (Op::Neg, SIGNED),
        Spirv::Not => (Op::Complement, None),
        Spirv::BitwiseAnd => (Op::And, None),
        Spirv::BitwiseOr => (Op::Or, None),
        Spirv::BitwiseXor => (Op::Xor, None),
        Spirv::ShiftLeftLogical => (Op::Shl, None),
        Spirv::ShiftRightArithmetic => (Op::Shr, SIGNED),
        Spirv::ShiftRightLogical => (Op::Shr, UNSIGNED),
        Spirv::BitFieldSExtract => (Op::ExtractBits, SIGNED),
        Spirv::BitFieldUExtract => (Op::ExtractBits, UNSIGNED),
        Spirv::BitFieldInsert => (Op::InsertBits, None),
        Spirv::BitCount => (Op::CountOneBits, None),
        Spirv::BitReverse => (Op::ReverseBits, None),
        Spirv::IEqual => (Op::Eq, None),
        Spirv::INotEqual => (Op::Ne, None),
        Spirv::SLessThan => (Op::Lt, SIGNED),
        Spirv::ULessThan => (Op::Lt, UNSIGNED),
        Spirv::SLessThanEqual => (Op::Le, SIGNED),
        Spirv::ULessThanEqual => (Op::Le, UNSIGNED),
        Spirv::SGreaterThan => (Op::Gt, SIGNED),
        Spirv::UGreaterThan => (Op::Gt, UNSIGNED),
        Spirv::SGreaterThanEqual => (Op::Ge, SIGNED),
        Spirv::UGreaterThanEqual => (Op::Ge, UNSIGNED),
        _ => return None,
    })
}

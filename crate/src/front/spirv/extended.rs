//! The instructions of `GLSL.std.450`.

use spirv::GlslStd450Op as Glsl;

use super::binary::Instruction;
use super::{Context, Result, Values, inexpressible};
use crate::ir::{Build, Scalar, Type, Value};
use crate::ops::Op;

impl Context<'_> {
    pub(super) fn extended(&mut self, it: &Instruction) -> Result<Value> {
        let set = self.index.definition(it.word(0)).map_or("", |import| &import.text);
        let source = Glsl::from_u32(it.word(1)).filter(|_| set == "GLSL.std.450");
        let source = source.ok_or_else(|| inexpressible(&format!("instruction {} of `{set}`", it.word(1))))?;
        let (ty, args) = (self.ty(it.ty)?, self.values(it.rest(2))?);
        match (source, &args[..]) {
            _ if let Some((op, sign)) = with_sign(source) => self.signed(op, sign, ty, &args),
            (Glsl::MatrixInverse, _) => self.polyfill("inverse", &args),
            (Glsl::Ldexp, &[value, exponent]) => {
                self.convert(exponent, Scalar::I32).and_then(|exponent| self.apply(Op::Ldexp, &[value, exponent]))
            }
            (Glsl::Modf | Glsl::Frexp, &[value, pointer]) => {
                let [first, second] = self.split_float(source == Glsl::Modf, value)?;
                let second = self.convert_to(second, self.type_of(pointer).pointee().unwrap_or_default())?;
                self.apply(Op::Store, &[pointer, second]).map(|_| first)
            }
            (Glsl::ModfStruct | Glsl::FrexpStruct, &[value]) => {
                let [first, second] = self.split_float(source == Glsl::ModfStruct, value)?;
                let second = self.convert_to(second, self.module.types.part(ty, 1).unwrap_or_default())?;
                self.make(Op::Construct, ty, &[first, second])
            }
            _ => match plain(source).ok_or_else(|| inexpressible(&format!("`{source:?}`")))? {
                op @ (Op::Normalize | Op::FaceForward | Op::Reflect | Op::Refract) if ty.width() == Some(1) => {
                    self.on_a_line(op, ty, &args)
                }
                op => self.apply(op, &args).and_then(|value| self.convert_to(value, ty)),
            },
        }
    }

    fn split_float(&mut self, is_modf: bool, value: Value) -> Result<[Value; 2]> {
        if !is_modf {
            return Ok([self.apply(Op::FrexpFract, &[value])?, self.apply(Op::FrexpExp, &[value])?]);
        }
        let whole = self.apply(Op::Trunc, &[value])?;
        Ok([self.apply(Op::Sub, &[value, whole])?, whole])
    }

    /// Geometry on scalars, which is that of vectors on one axis.
    fn on_a_line(&mut self, op: Op, ty: Type, args: &[Value]) -> Result<Value> {
        let (zero, plane) = (self.module.zero(ty), Type::Vector(ty.scalar().unwrap_or(Scalar::F32), 2));
        let widened = |(position, &arg): (usize, &Value)| match (op, position) {
            (Op::Refract, 2) => Ok(arg),
            _ => self.make(Op::Construct, plane, &[arg, zero]),
        };
        let args: Values = args.iter().enumerate().map(widened).collect::<Result<_>>()?;
        self.apply(op, &args).and_then(|value| self.part(Op::Extract, value, 0))
    }
}

fn with_sign(source: Glsl) -> Option<(Op, Option<Scalar>)> {
    const SIGNED: Option<Scalar> = Some(Scalar::I32);
    const UNSIGNED: Option<Scalar> = Some(Scalar::U32);
    Some(match source {
        Glsl::SAbs => (Op::Abs, SIGNED),
        Glsl::SSign => (Op::Sign, SIGNED),
        Glsl::SMin => (Op::Min, SIGNED),
        Glsl::UMin => (Op::Min, UNSIGNED),
        Glsl::SMax => (Op::Max, SIGNED),
        Glsl::UMax => (Op::Max, UNSIGNED),
        Glsl::SClamp => (Op::Clamp, SIGNED),
        Glsl::UClamp => (Op::Clamp, UNSIGNED),
        Glsl::FindILsb => (Op::FirstTrailingBit, None),
        Glsl::FindSMsb => (Op::FirstLeadingBit, SIGNED),
        Glsl::FindUMsb => (Op::FirstLeadingBit, UNSIGNED),
        Glsl::UnpackSnorm4x8 => (Op::Unpack4x8Snorm, UNSIGNED),
        Glsl::UnpackUnorm4x8 => (Op::Unpack4x8Unorm, UNSIGNED),
        Glsl::UnpackSnorm2x16 => (Op::Unpack2x16Snorm, UNSIGNED),
        Glsl::UnpackUnorm2x16 => (Op::Unpack2x16Unorm, UNSIGNED),
        Glsl::UnpackHalf2x16 => (Op::Unpack2x16Float, UNSIGNED),
        _ => return None,
    })
}

fn plain(source: Glsl) -> Option<Op> {
    Some(match source {
        Glsl::Round | Glsl::RoundEven => Op::Round,
        Glsl::Trunc => Op::Trunc,
        Glsl::FAbs => Op::Abs,
        Glsl::FSign => Op::Sign,
        Glsl::Floor => Op::Floor,
        Glsl::Ceil => Op::Ceil,
        Glsl::Fract => Op::Fract,
        Glsl::Radians => Op::Radians,
        Glsl::Degrees => Op::Degrees,
        Glsl::Sin => Op::Sin,
        Glsl::Cos => Op::Cos,
        Glsl::Tan => Op::Tan,
        Glsl::Asin => Op::Asin,
        Glsl::Acos => Op::Acos,
        Glsl::Atan => Op::Atan,
        Glsl::Sinh => Op::Sinh,
        Glsl::Cosh => Op::Cosh,
        Glsl::Tanh => Op::Tanh,
        Glsl::Asinh => Op::Asinh,
        Glsl::Acosh => Op::Acosh,
        Glsl::Atanh => Op::Atanh,
        Glsl::Atan2 => Op::Atan2,
        Glsl::Pow => Op::Pow,
        Glsl::Exp => Op::Exp,
        Glsl::Log => Op::Log,
        Glsl::Exp2 => Op::Exp2,
        Glsl::Log2 => Op::Log2,
        Glsl::Sqrt => Op::Sqrt,
        Glsl::InverseSqrt => Op::InverseSqrt,
        Glsl::Determinant => Op::Determinant,
        Glsl::FMin | Glsl::NMin => Op::Min,
        Glsl::FMax | Glsl::NMax => Op::Max,
        Glsl::FClamp | Glsl::NClamp => Op::Clamp,
        Glsl::FMix => Op::Mix,
        Glsl::Step => Op::Step,
        Glsl::SmoothStep => Op::Smoothstep,
        Glsl::Fma => Op::Fma,
        Glsl::PackSnorm4x8 => Op::Pack4x8Snorm,
        Glsl::PackUnorm4x8 => Op::Pack4x8Unorm,
        Glsl::PackSnorm2x16 => Op::Pack2x16Snorm,
        Glsl::PackUnorm2x16 => Op::Pack2x16Unorm,
        Glsl::PackHalf2x16 => Op::Pack2x16Float,
        Glsl::Length => Op::Length,
        Glsl::Distance => Op::Distance,
        Glsl::Cross => Op::Cross,
        Glsl::Normalize => Op::Normalize,
        Glsl::FaceForward => Op::FaceForward,
        Glsl::Reflect => Op::Reflect,
        Glsl::Refract => Op::Refract,
        _ => return None,
    })
}

//! Sampling, loads, stores and queries.

use naga::{Expression, ImageQuery, SampleLevel, Statement, SwizzleComponent};

use super::function::FunctionExporter;
use super::{Expr, Result};
use crate::ir::{Inst, Scalar, Value};
use crate::ops::{Op, Role};

/// A texture op's operands, by what they are for.
struct Operands(Vec<(Role, Expr)>);

impl Operands {
    fn optional(&self, wanted: Role) -> Option<Expr> {
        self.0.iter().find(|(role, _)| *role == wanted).map(|&(_, expression)| expression)
    }

    fn required(&self, role: Role) -> Expr {
        self.optional(role).expect("the op's type rule asks for this operand")
    }
}

impl FunctionExporter<'_> {
    pub(super) fn texture_operation(&mut self, inst: &Inst, roles: &[Role]) -> Result<Option<Expr>> {
        let mut operands = Operands(Vec::new());
        let mut component = SwizzleComponent::X;
        for (&role, &value) in roles.iter().zip(&inst.args) {
            match (role, self.as_constant(value)) {
                (Role::Component, Some(content)) => {
                    component = SwizzleComponent::XYZW[self.module.ir.constants[content].lanes[0].min(3) as usize];
                }
                (Role::Offset, Some(content)) => operands.0.push((role, self.literal(content))),
                (Role::Coordinate | Role::Layer | Role::Level | Role::Sample, _) => {
                    let expression =
                        if inst.op == Op::TextureLoad { self.signed(value) } else { self.expression(value) };
                    operands.0.push((role, expression?));
                }
                _ => operands.0.push((role, self.expression(value)?)),
            }
        }
        let image = operands.required(Role::Texture);
        let array_index = operands.optional(Role::Layer);
        let level = operands.optional(Role::Level);
        let expression = match inst.op {
            Op::TextureDimensions => Expression::ImageQuery { image, query: ImageQuery::Size { level } },
            Op::TextureNumLayers => Expression::ImageQuery { image, query: ImageQuery::NumLayers },
            Op::TextureNumLevels => Expression::ImageQuery { image, query: ImageQuery::NumLevels },
            Op::TextureNumSamples => Expression::ImageQuery { image, query: ImageQuery::NumSamples },
            Op::TextureStore => {
                let (coordinate, value) = (operands.required(Role::Coordinate), operands.required(Role::Value));
                self.push(Statement::ImageStore { image, coordinate, array_index, value });
                return Ok(None);
            }
            Op::TextureLoad => {
                let (coordinate, sample) = (operands.required(Role::Coordinate), operands.optional(Role::Sample));
                Expression::ImageLoad { image, coordinate, array_index, sample, level }
            }
            op => Expression::ImageSample {
                level: sample_level(op, &operands).ok_or_else(|| self.unknown_op(op))?,
                image,
                sampler: operands.required(Role::Sampler),
                gather: matches!(op, Op::TextureGather | Op::TextureGatherCompare).then_some(component),
                coordinate: operands.required(Role::Coordinate),
                array_index,
                offset: operands.optional(Role::Offset),
                depth_ref: operands.optional(Role::Reference),
                clamp_to_edge: op == Op::TextureSampleBaseClampToEdge,
            },
        };
        Ok(Some(self.add(expression)))
    }

    /// The SPIR-V with which naga keeps a load inside its texture is valid only for signed operands.
    fn signed(&mut self, value: Value) -> Result<Expr> {
        let scalar = self.type_of(value).scalar().unwrap_or(Scalar::I32);
        let expression = self.expression(value)?;
        Ok(self.convert(expression, scalar, Scalar::I32))
    }
}

fn sample_level(op: Op, operands: &Operands) -> Option<SampleLevel> {
    Some(match op {
        Op::TextureSample | Op::TextureSampleCompare => SampleLevel::Auto,
        Op::TextureSampleBias => SampleLevel::Bias(operands.required(Role::Bias)),
        Op::TextureSampleLevel => SampleLevel::Exact(operands.required(Role::Level)),
        Op::TextureSampleGrad => {
            SampleLevel::Gradient { x: operands.required(Role::Ddx), y: operands.required(Role::Ddy) }
        }
        Op::TextureSampleCompareLevel
        | Op::TextureSampleBaseClampToEdge
        | Op::TextureGather
        | Op::TextureGatherCompare => SampleLevel::Zero,
        _ => return None,
    })
}

//! SPIR-V's image instructions.

use spirv::{ImageOperands, Op as Spirv};

use super::Result;
use super::body::Importer;
use super::expression::Values;
use crate::front::naga::spirv::{compares_depth, inexpressible};
use crate::ir::{Build, Dimension, Global, GlobalKind, Scalar, Space, Texture, TextureKind, Type, Value};
use crate::ops::{Op, Swizzle};

/// The operands that an instruction's mask lists.
#[derive(Default)]
struct Extras {
    bias: Option<Value>,
    level: Option<Value>,
    gradient: Option<[Value; 2]>,
    offset: Option<Value>,
    sample: Option<Value>,
}

impl Importer<'_, '_> {
    pub(super) fn image(&mut self, op: Spirv, mask: u32, subpass: bool, ty: Type, args: &[Value]) -> Result<Value> {
        let Some(Type::Texture(texture)) = args.first().map(|&image| self.builder.type_of(image)) else {
            return Err(self.error(format!("`Op{op:?}` needs an image")));
        };
        let (extras, args) = self.extras(mask, args)?;
        let value = match (op, args) {
            (Spirv::ImageQueryLevels, _) => self.op(Op::TextureNumLevels, args)?,
            (Spirv::ImageQuerySamples, _) => self.op(Op::TextureNumSamples, args)?,
            (Spirv::ImageQuerySize | Spirv::ImageQuerySizeLod, _) => self.image_size(texture, args)?,
            (Spirv::ImageFetch | Spirv::ImageRead, &[image, coordinate]) => {
                let coordinate = if subpass { self.subpass_coordinate()? } else { coordinate };
                let mut args = self.texel(texture, image, coordinate, extras.offset)?;
                let level = extras.level.unwrap_or_else(|| self.builder.module.index(0));
                args.extend(extras.sample.or((!matches!(texture.kind, TextureKind::Storage(..))).then_some(level)));
                self.op(Op::TextureLoad, &args)?
            }
            (Spirv::ImageWrite, &[image, coordinate, value]) => {
                let mut args = self.texel(texture, image, coordinate, None)?;
                args.push(self.resized(value, Type::Vector(texture.scalar(), 4))?);
                return self.op(Op::TextureStore, &args);
            }
            (_, &[image, sampler, coordinate, ref rest @ ..]) => {
                self.sample_image(op, texture, [image, sampler, coordinate], rest.first().copied(), &extras)?
            }
            _ => return Err(self.error(format!("`Op{op:?}` has the wrong operands"))),
        };
        self.resized(value, ty)
    }

    /// Splits off the operands that the mask lists.
    fn extras<'v>(&self, mask: u32, mut args: &'v [Value]) -> Result<(Extras, &'v [Value])> {
        use ImageOperands as Has;
        let mask = Has::from_bits_truncate(mask);
        if mask.intersects(Has::CONST_OFFSETS | Has::OFFSETS | Has::MIN_LOD) {
            return Err(self.error(inexpressible("gathers with four offsets, or clamps on the level of detail")));
        }
        let mut take = |flag: Has| if mask.intersects(flag) { args.split_off_last().copied() } else { None };
        take(Has::MAKE_TEXEL_AVAILABLE | Has::MAKE_TEXEL_VISIBLE);
        let (sample, offset) = (take(Has::SAMPLE), take(Has::CONST_OFFSET | Has::OFFSET));
        let gradient = take(Has::GRAD).zip(take(Has::GRAD)).map(|(y, x)| [x, y]);
        Ok((Extras { sample, offset, gradient, level: take(Has::LOD), bias: take(Has::BIAS) }, args))
    }

    fn image_size(&mut self, texture: Texture, args: &[Value]) -> Result<Value> {
        let size = self.op(Op::TextureDimensions, args)?;
        if !texture.arrayed {
            return Ok(size);
        }
        let layers = self.op(Op::TextureNumLayers, &args[..1])?;
        let lanes = self.builder.type_of(size).width().unwrap_or(1) + 1;
        self.construct(Type::Vector(Scalar::U32, lanes), &[size, layers])
    }

    /// The image, coordinate and layer of a load or store.
    fn texel(&mut self, texture: Texture, image: Value, packed: Value, offset: Option<Value>) -> Result<Values> {
        let lanes = texture.dimension.coordinates();
        let mut coordinate = self.lanes(packed, 0..lanes)?;
        if let Some(offset) = offset {
            let offset = self.convert(offset, self.scalar_of(coordinate)?)?;
            coordinate = self.op(Op::Add, &[coordinate, offset])?;
        }
        let layer = texture.arrayed.then(|| self.lanes(packed, lanes..lanes + 1)).transpose()?;
        Ok([image, coordinate].into_iter().chain(layer).collect())
    }

    /// `detail` is the depth reference, or the component to gather.
    fn sample_image(
        &mut self,
        op: Spirv,
        texture: Texture,
        operands: [Value; 3],
        mut detail: Option<Value>,
        extras: &Extras,
    ) -> Result<Value> {
        let ([image, sampler, packed], lanes) = (operands, texture.dimension.coordinates());
        let (is_depth, gathers) =
            (texture.kind == TextureKind::Depth, matches!(op, Spirv::ImageGather | Spirv::ImageDrefGather));
        let mut args = Values::from_slice(&[image, sampler, self.lanes(packed, 0..lanes)?]);
        if texture.arrayed {
            let layer = self.lanes(packed, lanes..lanes + 1)?;
            let nearest = self.op(Op::Round, &[layer])?;
            args.push(self.convert(nearest, Scalar::I32)?);
        } else if is_projective(op) {
            let divisor = self.lanes(packed, lanes..lanes + 1)?;
            args[2] = self.op(Op::Div, &[args[2], divisor])?;
            detail = detail.map(|reference| self.op(Op::Div, &[reference, divisor])).transpose()?;
        }
        let is_explicit = extras.level.is_some() || extras.gradient.is_some();
        let (op, details) = match (extras.bias, extras.level, extras.gradient) {
            _ if compares_depth(op) && gathers => (Op::TextureGatherCompare, [detail, None]),
            _ if compares_depth(op) && is_explicit => (Op::TextureSampleCompareLevel, [detail, None]),
            _ if compares_depth(op) => (Op::TextureSampleCompare, [detail, None]),
            _ if gathers => (Op::TextureGather, [None; 2]),
            (_, Some(level), _) if is_depth => {
                (Op::TextureSampleLevel, [Some(self.convert(level, Scalar::I32)?), None])
            }
            (_, Some(level), _) => (Op::TextureSampleLevel, [Some(level), None]),
            (_, _, Some(gradient)) => (Op::TextureSampleGrad, gradient.map(Some)),
            (Some(bias), ..) => (Op::TextureSampleBias, [Some(bias), None]),
            (None, None, None) => (Op::TextureSample, [None; 2]),
        };
        args.extend(details.into_iter().flatten());
        match extras.offset {
            Some(offset) if texture.dimension != Dimension::Cube && offset.inst().is_some() => {
                args[2] = self.shifted(image, args[2], offset)?;
            }
            offset => args.extend(offset.map(|offset| self.convert(offset, Scalar::I32)).transpose()?),
        }
        if op == Op::TextureGather && !is_depth {
            args.insert_many(0, detail);
        }
        self.op(op, &args)
    }

    /// WGSL's offsets are constants, so one that varies moves the coordinate.
    fn shifted(&mut self, image: Value, coordinate: Value, offset: Value) -> Result<Value> {
        let size = self.op(Op::TextureDimensions, &[image])?;
        let texels = [self.convert(offset, Scalar::F32)?, self.convert(size, Scalar::F32)?];
        let shift = self.op(Op::Div, &texels)?;
        self.op(Op::Add, &[coordinate, shift])
    }

    fn subpass_coordinate(&mut self) -> Result<Value> {
        let module = &mut *self.builder.module;
        let position = *self.items.subpass_position.get_or_insert_with(|| {
            let ty = Type::pointer(Space::Private, Type::Vector(Scalar::F32, 4));
            let global = Global::new(module.symbol("subpass_position"), ty, GlobalKind::Variable, self.builder.span);
            module.globals.add(global)
        });
        let position = self.builder.load(position.into());
        let pixel = self.lanes(position, 0..2)?;
        self.convert(pixel, Scalar::I32)
    }

    fn lanes(&mut self, value: Value, lanes: std::ops::Range<u8>) -> Result<Value> {
        match lanes.collect::<Vec<u8>>()[..] {
            ref all @ [0, ..] if self.builder.type_of(value).width() == Some(all.len() as u8) => Ok(value),
            [lane] => {
                let lane = self.builder.module.index(lane.into());
                self.op(Op::Extract, &[value, lane])
            }
            ref some => self.op(Op::Swizzle(Swizzle::new(some)), &[value]),
        }
    }

    /// A scalar or vector as another type, cut short or filled up as a texel is: with zeros, and one for alpha.
    fn resized(&mut self, value: Value, ty: Type) -> Result<Value> {
        let shapes = ty.scalar().zip(ty.width()).zip(self.builder.type_of(value).width());
        let ((scalar, wanted), given) = shapes.ok_or_else(|| self.error("a texel is a scalar or a vector"))?;
        let value = self.convert(value, scalar)?;
        if wanted <= given {
            return self.lanes(value, 0..wanted);
        }
        let filling =
            (given..wanted).map(|lane| self.builder.module.number(Type::Scalar(scalar), f64::from(lane == 3)));
        let parts: Values = std::iter::once(value).chain(filling).collect();
        self.construct(ty, &parts)
    }
}

fn is_projective(op: Spirv) -> bool {
    matches!(
        op,
        Spirv::ImageSampleProjImplicitLod
            | Spirv::ImageSampleProjExplicitLod
            | Spirv::ImageSampleProjDrefImplicitLod
            | Spirv::ImageSampleProjDrefExplicitLod
    )
}

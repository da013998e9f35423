//! SPIR-V's image instructions.

use spirv::{Dim, ImageOperands, Op as Spirv};

use super::binary::Instruction;
use super::{Context, Result, Values, damaged, inexpressible};
use crate::ir::{Build, Dimension, Global, GlobalKind, Scalar, Space, Texture, TextureKind, Type, Value};
use crate::ops::Op;

/// SPIR-V numbers them in a row.
pub(super) fn is_image_operation(op: Spirv) -> bool {
    (Spirv::ImageSampleImplicitLod as u32..=Spirv::ImageQuerySamples as u32).contains(&(op as u32))
}

pub(super) fn compares_depth(op: Spirv) -> bool {
    matches!(
        op,
        Spirv::ImageSampleDrefImplicitLod
            | Spirv::ImageSampleDrefExplicitLod
            | Spirv::ImageSampleProjDrefImplicitLod
            | Spirv::ImageSampleProjDrefExplicitLod
            | Spirv::ImageDrefGather
    )
}

/// The operands that an instruction's mask lists.
#[derive(Default)]
struct Extras {
    bias: Option<Value>,
    level: Option<Value>,
    gradient: Option<[Value; 2]>,
    offset: Option<Value>,
    sample: Option<Value>,
}

impl Extras {
    fn of(mask: u32, listed: &[Value]) -> Result<Extras> {
        use ImageOperands as Has;
        let (mask, mut listed) = (Has::from_bits_truncate(mask), listed.iter().copied());
        if mask.intersects(Has::CONST_OFFSETS | Has::OFFSETS | Has::MIN_LOD) {
            return Err(inexpressible("gathers with four offsets, or clamps on the level of detail"));
        }
        let mut take = |flag: Has| if mask.intersects(flag) { listed.next() } else { None };
        let (bias, level) = (take(Has::BIAS), take(Has::LOD));
        let gradient = take(Has::GRAD).zip(take(Has::GRAD)).map(|(x, y)| [x, y]);
        Ok(Extras { bias, level, gradient, offset: take(Has::CONST_OFFSET | Has::OFFSET), sample: take(Has::SAMPLE) })
    }
}

impl Context<'_> {
    pub(super) fn image(&mut self, it: &Instruction) -> Result<Value> {
        let (op, image) = (it.op, self.value(it.word(0))?);
        let Type::Texture(texture) = self.type_of(image) else {
            return Err(damaged(&format!("`Op{op:?}` needs an image")));
        };
        // The operands before the mask.
        let fixed = match op {
            Spirv::ImageQueryLod => return Err(inexpressible("queries of the level of detail")),
            Spirv::ImageQuerySize | Spirv::ImageQueryLevels | Spirv::ImageQuerySamples => 1,
            _ if compares_depth(op) || matches!(op, Spirv::ImageGather | Spirv::ImageWrite) => 3,
            _ => 2,
        };
        let mut args = Values::from_slice(&[image]);
        args.extend(self.sampler(it.word(0))?);
        args.extend(self.values(it.words.get(1..fixed).unwrap_or_default())?);
        let extras = self.values(it.rest(fixed + 1)).and_then(|listed| Extras::of(it.word(fixed), &listed))?;
        let declared = self.index.declaration(self.index.type_of(it.word(0)));
        let subpass = declared.is_some_and(|image| image.word(1) == Dim::DimSubpassData as u32);
        let args = &args[..];
        let value = match (op, args) {
            (Spirv::ImageQueryLevels, _) => self.apply(Op::TextureNumLevels, args)?,
            (Spirv::ImageQuerySamples, _) => self.apply(Op::TextureNumSamples, args)?,
            (Spirv::ImageQuerySize | Spirv::ImageQuerySizeLod, _) => self.image_size(texture, args)?,
            (Spirv::ImageFetch | Spirv::ImageRead, &[image, coordinate]) => {
                let coordinate = if subpass { self.subpass_coordinate()? } else { coordinate };
                let mut args = self.texel(texture, image, coordinate, extras.offset)?;
                let level = extras.level.unwrap_or_else(|| self.module.index(0));
                args.extend(extras.sample.or((!matches!(texture.kind, TextureKind::Storage(..))).then_some(level)));
                self.apply(Op::TextureLoad, &args)?
            }
            (Spirv::ImageWrite, &[image, coordinate, value]) => {
                let mut args = self.texel(texture, image, coordinate, None)?;
                args.push(self.resized(value, Type::Vector(texture.scalar(), 4))?);
                return self.apply(Op::TextureStore, &args);
            }
            (_, &[image, sampler, coordinate, ref rest @ ..]) => {
                self.sample_image(op, texture, [image, sampler, coordinate], rest.first().copied(), &extras)?
            }
            _ => return Err(damaged(&format!("`Op{op:?}` has the wrong operands"))),
        };
        self.ty(it.ty).and_then(|ty| self.resized(value, ty))
    }

    fn image_size(&mut self, texture: Texture, args: &[Value]) -> Result<Value> {
        let size = self.apply(Op::TextureDimensions, args)?;
        if !texture.arrayed {
            return Ok(size);
        }
        let layers = self.apply(Op::TextureNumLayers, &args[..1])?;
        let lanes = self.type_of(size).width().unwrap_or(1) + 1;
        self.make(Op::Construct, Type::Vector(Scalar::U32, lanes), &[size, layers])
    }

    /// The image, coordinate and layer of a load or store.
    fn texel(&mut self, texture: Texture, image: Value, packed: Value, offset: Option<Value>) -> Result<Values> {
        let lanes = texture.dimension.coordinates();
        let mut coordinate = self.lanes(packed, 0..lanes)?;
        if let Some(offset) = offset {
            let offset = self.convert(offset, self.scalar_of(coordinate)?)?;
            coordinate = self.apply(Op::Add, &[coordinate, offset])?;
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
            let nearest = self.apply(Op::Round, &[layer])?;
            args.push(self.convert(nearest, Scalar::I32)?);
        } else if is_projective(op) {
            let divisor = self.lanes(packed, lanes..lanes + 1)?;
            args[2] = self.apply(Op::Div, &[args[2], divisor])?;
            detail = detail.map(|reference| self.apply(Op::Div, &[reference, divisor])).transpose()?;
        }
        let is_explicit = extras.level.is_some() || extras.gradient.is_some();
        let mut steps = extras.level.into_iter().chain(extras.gradient.into_iter().flatten());
        if compares_depth(op) && (extras.bias.is_some() || steps.any(|step| self.module.as_number(step) != Some(0.0))) {
            return Err(inexpressible("depth comparisons with a bias, or at a given level other than 0"));
        }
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
        self.apply(op, &args)
    }

    /// WGSL's offsets are constants, so one that varies moves the coordinate.
    fn shifted(&mut self, image: Value, coordinate: Value, offset: Value) -> Result<Value> {
        let size = self.apply(Op::TextureDimensions, &[image])?;
        let texels = [self.convert(offset, Scalar::F32)?, self.convert(size, Scalar::F32)?];
        let shift = self.apply(Op::Div, &texels)?;
        self.apply(Op::Add, &[coordinate, shift])
    }

    fn subpass_coordinate(&mut self) -> Result<Value> {
        let module = &mut self.module;
        let position = *self.subpass_position.get_or_insert_with(|| {
            let ty = Type::pointer(Space::Private, Type::Vector(Scalar::F32, 4));
            let global = Global::new(module.symbol("subpass_position"), ty, GlobalKind::Variable, self.span);
            module.globals.add(global)
        });
        let position = self.load(position.into());
        let pixel = self.lanes(position, 0..2)?;
        self.convert(pixel, Scalar::I32)
    }

    /// A scalar or vector as another type, cut short or filled up as a texel is: with zeros, and one for alpha.
    fn resized(&mut self, value: Value, ty: Type) -> Result<Value> {
        let shapes = ty.scalar().zip(ty.width()).zip(self.type_of(value).width());
        let ((scalar, wanted), given) = shapes.ok_or_else(|| damaged("a texel is a scalar or a vector"))?;
        let value = self.convert(value, scalar)?;
        if wanted <= given {
            return self.lanes(value, 0..wanted);
        }
        let filling = (given..wanted).map(|lane| self.module.number(Type::Scalar(scalar), f64::from(lane == 3)));
        let parts: Values = std::iter::once(value).chain(filling).collect();
        self.make(Op::Construct, ty, &parts)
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

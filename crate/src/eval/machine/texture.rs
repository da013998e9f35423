//! Textures. Each holds a fixed pattern, the user's image, or floats. Only floats have mip levels and a sampler of
//! their own: the others are filtered linearly and repeat.

use std::collections::BTreeMap;

use smallvec::SmallVec;

use super::wave::{Wave, invocations_of};
use super::{Machine, Mask};
use crate::eval::program::{HIGH_HALF, Program, Slot, address};
use crate::eval::scene::Scene;
use crate::eval::{self, Filter, Image, Wrap};
use crate::ir::{Bits, Dimension, GlobalId, Id, Module, Scalar, Texture, TextureKind, Type};
use crate::ops::{self, Op, Role};
use crate::options::Origin;

/// The texels along each side of the pattern.
const SIDE: usize = 64;
const LAYERS: i64 = 4;
const SAMPLES: Bits = 4;
/// The check needs levels that it can tell apart. Each is the first, shifted.
const SEEDED_LEVELS: Bits = 4;

/// One period of a sine for each of red, green, blue and alpha.
#[derive(Clone)]
pub(super) struct Pattern {
    /// The first digit in the texture's name, so that `iChannel0` and `iChannel1` differ.
    channel: i64,
    /// Sets apart any two textures in a seeded scene, so that the check sees it when they are mixed up.
    phase: i64,
    waves: [[u8; SIDE]; 4],
}

impl Pattern {
    fn new(name: &str, scene: &Scene) -> Self {
        let phase = if scene.is_seeded() { scene.random(name).i64(0..SIDE as i64) } else { 0 };
        let channel = name.chars().find_map(|letter| letter.to_digit(10)).unwrap_or(0);
        let wave = |colour: usize, step: usize| {
            let angle = std::f64::consts::TAU * step as f64 / SIDE as f64 + colour as f64 + f64::from(channel);
            (127.5 + 127.0 * libm::sin(angle)) as u8
        };
        let waves = std::array::from_fn(|colour| std::array::from_fn(|step| wave(colour, step)));
        Pattern { channel: channel.into(), phase, waves }
    }

    fn texel(&self, [x, y, z]: [i64; 3], shift: i64) -> [u8; 4] {
        std::array::from_fn(|colour| {
            let step = (1 + colour as i64) * x + (2 + self.channel) * y + 3 * z + self.phase + shift;
            self.waves[colour][step.rem_euclid(SIDE as i64) as usize]
        })
    }
}

/// One texel of a storage texture.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::eval) struct Texel {
    pub texture: GlobalId,
    pub at: [i64; 3],
    /// Which texture of the host's array of them.
    pub element: i64,
}

impl Texel {
    pub(crate) fn path(&self, program: &Program) -> String {
        let (name, _) = program.wiring.texture(program.module, self.texture);
        let [x, y, z] = self.at;
        let element = if self.element == 0 { String::new() } else { format!("[{}]", self.element) };
        if z == 0 { format!("{name}{element}[{x}, {y}]") } else { format!("{name}{element}[{x}, {y}, {z}]") }
    }

    pub(crate) fn ty(&self, module: &Module) -> Type {
        let ty = module.globals[self.texture].ty;
        match module.types.part(ty, 0).unwrap_or(ty) {
            Type::Texture(texture) => Type::Vector(texture.scalar(), 4),
            _ => Type::Vector(Scalar::U32, 4),
        }
    }
}

/// The operands of a texture op in one invocation.
#[derive(Default)]
struct Request {
    coordinate: [f64; 3],
    offset: [f64; 3],
    layer: i64,
    /// Whether the texture lacks the layer, the level or the sample that was asked for.
    is_outside: bool,
    /// Made from the level, bias, gradients or sample, all of which shift the pattern in a seeded scene.
    detail: f64,
    /// The level or the bias.
    level: f64,
    gradients: [[f64; 3]; 2],
    reference: Option<f32>,
    component: usize,
    gathers: bool,
    value: [Bits; 4],
}

impl Request {
    fn new(wave: &Wave, roles: &[Role], args: &[Slot], at: usize, levels: Bits) -> Self {
        let mut request = Request::default();
        for (role, &arg) in roles.iter().zip(args) {
            let Some(scalar) = arg.ty.scalar() else { continue };
            let bits = |lane: usize| if lane < arg.scalars { wave.registers.get(arg, lane, at) } else { 0 };
            let numbers: [f64; 3] = std::array::from_fn(|lane| scalar.decode(bits(lane)));
            request.is_outside |= match role {
                Role::Layer => !(0..LAYERS).contains(&(numbers[0] as i64)),
                Role::Level => !(0.0..levels as f64).contains(&numbers[0]),
                Role::Sample => !(0.0..SAMPLES as f64).contains(&numbers[0]),
                _ => false,
            };
            match role {
                Role::Level | Role::Bias => request.level = numbers[0],
                Role::Ddx | Role::Ddy => request.gradients[usize::from(*role == Role::Ddy)] = numbers,
                _ => {}
            }
            match role {
                Role::Coordinate => request.coordinate = numbers,
                Role::Offset => request.offset = numbers,
                Role::Layer => request.layer = (numbers[0] as i64).clamp(0, LAYERS - 1),
                // A load's level or sample is an index, and is clamped like one.
                Role::Level if !roles.contains(&Role::Sampler) => {
                    request.detail = numbers[0].clamp(0.0, (levels - 1) as f64)
                }
                Role::Sample => request.detail = numbers[0].clamp(0.0, (SAMPLES - 1) as f64),
                Role::Reference => request.reference = Some(numbers[0] as f32),
                Role::Component => request.component = (numbers[0] as usize).min(3),
                Role::Value => request.value = std::array::from_fn(bits),
                _ => request.detail = 2.0 * request.detail + numbers[0] + 0.5 * numbers[1] + 0.25 * numbers[2],
            }
        }
        request
    }
}

/// One texture, as one invocation sees it.
#[derive(Clone, Copy)]
struct View<'a> {
    id: GlobalId,
    element: i64,
    texture: Texture,
    pattern: &'a Pattern,
    image: Option<&'a Image>,
    /// One level of the user's floats.
    floats: Option<&'a eval::Texture>,
    /// Whether the image's first row is its bottom one.
    flipped: bool,
    written: &'a BTreeMap<Texel, [Bits; 4]>,
}

impl View<'_> {
    fn size(&self) -> [i64; 3] {
        if let Some(floats) = self.floats {
            return [floats.width, floats.height, floats.layers].map(i64::from);
        }
        let side = SIDE as i64;
        match (self.image, self.texture.dimension) {
            (Some(image), _) => [image.width.into(), image.height.into(), LAYERS],
            (_, Dimension::D1) => [side, 1, LAYERS],
            (_, Dimension::D2) => [side, side, LAYERS],
            _ => [side; 3],
        }
    }

    fn bytes(&self, at: [i64; 3]) -> [u8; 4] {
        let Some(image) = self.image else { return self.pattern.texel(at, 5 * self.element) };
        let row = if self.flipped { i64::from(image.height) - 1 - at[1] } else { at[1] };
        let start = 4 * (row * i64::from(image.width) + at[0]) as usize;
        std::array::from_fn(|colour| image.rgba[start + colour])
    }

    fn colour(&self, at: [i64; 3]) -> [Bits; 4] {
        if let Some(floats) = self.floats {
            let (scalar, texel) = (self.texture.scalar(), floats.texel(at));
            return texel.map(|channel| {
                scalar.encode(if scalar.is_float() { channel } else { (255.0 * channel).round() }.into())
            });
        }
        let (scalar, bytes) = (self.texture.scalar(), self.bytes(at));
        bytes.map(|byte| scalar.encode(f64::from(byte) / if scalar.is_float() { 255.0 } else { 1.0 }))
    }

    /// The texel that whole coordinates name, and whether it is within the texture. If not, the nearest one.
    fn texel(&self, request: &Request) -> (Texel, bool) {
        let mut wanted = request.coordinate.map(|number| number as i64);
        wanted[2] += request.layer;
        let at = std::array::from_fn(|axis| wanted[axis].clamp(0, self.size()[axis] - 1));
        (Texel { texture: self.id, at, element: self.element }, at == wanted && !request.is_outside)
    }

    fn load(&self, request: &Request) -> [Bits; 4] {
        let (texel, _) = self.texel(request);
        self.written.get(&texel).copied().unwrap_or_else(|| self.colour(texel.at))
    }

    /// The texels around a sample, each with its weight: along x, then y, then z.
    fn corners(&self, request: &Request, repeats: bool) -> SmallVec<[([i64; 3], f64); 8]> {
        let (size, dimension) = (self.size(), self.texture.dimension);
        let (point, layer) = match dimension {
            Dimension::Cube => cube_face(request.coordinate, request.layer),
            _ => (request.coordinate, request.layer),
        };
        let mut corners = SmallVec::<[([i64; 3], f64); 8]>::from_slice(&[([0, 0, layer], 1.0)]);
        for axis in 0..if dimension == Dimension::Cube { 2 } else { dimension.coordinates().into() } {
            let position = point[axis] * size[axis] as f64 - 0.5 + request.offset[axis];
            let position = if position.abs() < 1e15 { position } else { 0.0 };
            let is_nearest = self.floats.is_some_and(|floats| floats.filter == Filter::Nearest) && !request.gathers;
            let position = if is_nearest { (position + 0.5).floor() } else { position };
            let repeats = repeats && self.floats.is_none_or(|floats| floats.wrap == Wrap::Repeat);
            let (low, count) = (position.floor(), corners.len());
            let inside = |index: i64| match repeats && dimension != Dimension::Cube {
                true => index.rem_euclid(size[axis]),
                false => index.clamp(0, size[axis] - 1),
            };
            for index in 0..count {
                let (mut at, weight) = corners[index];
                at[axis] = inside(low as i64);
                corners[index] = (at, weight * (1.0 - (position - low)));
                at[axis] = inside(low as i64 + 1);
                corners.push((at, weight * (position - low)));
            }
        }
        corners
    }

    fn compared(&self, request: &Request, at: [i64; 3]) -> [f64; 4] {
        let colour =
            self.floats.map_or_else(|| self.bytes(at).map(|byte| f32::from(byte) / 255.0), |floats| floats.texel(at));
        request.reference.map_or(colour.map(f64::from), |reference| [f64::from(u8::from(reference < colour[0])); 4])
    }

    fn sample(&self, request: &Request, repeats: bool) -> [Bits; 4] {
        let mut total = [0.0; 4];
        // A texel without weight may hold an infinity.
        for (at, weight) in self.corners(request, repeats).into_iter().filter(|&(_, weight)| weight != 0.0) {
            total.iter_mut().zip(self.compared(request, at)).for_each(|(total, colour)| *total += weight * colour);
        }
        total.map(|colour| Scalar::F32.encode(colour))
    }

    /// Blends the two levels around the one that the request and its gradients give.
    fn sample_levels(&self, request: &Request, levels: &[eval::Texture], has_gradients: bool) -> [Bits; 4] {
        let size = self.size().map(|side| side as f64);
        // A face of a cube spans two units, at the distance of the direction's longest lane.
        let scale = match self.texture.dimension {
            Dimension::Cube => {
                [0.5 * size[0] / request.coordinate.iter().fold(0.0, |most: f64, lane| most.max(lane.abs())); 3]
            }
            _ => size,
        };
        let length = |gradient: [f64; 3]| (0..3).map(|axis| (gradient[axis] * scale[axis]).powi(2)).sum::<f64>().sqrt();
        let footprint = length(request.gradients[0]).max(length(request.gradients[1]));
        let level = request.level + if has_gradients { libm::log2(footprint) } else { 0.0 };
        let level = level.max(0.0).min((levels.len() - 1) as f64);
        let [fine, coarse] = [level.floor(), level.ceil()]
            .map(|level| View { floats: Some(&levels[level as usize]), ..*self }.sample(request, true));
        std::array::from_fn(|channel| {
            let [fine, coarse] = [fine, coarse].map(|colour| Scalar::F32.decode(colour[channel]));
            Scalar::F32.encode(if fine == coarse { fine } else { fine + (coarse - fine) * level.fract() })
        })
    }

    fn gather(&self, request: &Request) -> [Bits; 4] {
        let corners = self.corners(request, true);
        [2, 3, 1, 0].map(|index| match corners[index % corners.len()].0 {
            at if request.reference.is_some() => Scalar::F32.encode(self.compared(request, at)[0]),
            at => self.colour(at)[request.component],
        })
    }
}

/// Where a direction meets a cube, and which face of which cube that is.
fn cube_face([x, y, z]: [f64; 3], cube: i64) -> ([f64; 3], i64) {
    let (face, major, u, v) = match () {
        _ if z.abs() >= x.abs().max(y.abs()) => (4, z, x * z.signum(), -y),
        _ if y.abs() >= x.abs() => (2, y, x, z * y.signum()),
        _ => (0, x, -z * x.signum(), -y),
    };
    ([u, v, 0.0].map(|along| 0.5 + 0.5 * along / major.abs()), 6 * cube + face + i64::from(major < 0.0))
}

impl Machine<'_> {
    pub(super) fn texture(&mut self, wave: &mut Wave, op: Op, args: &[Slot], out: Slot, mask: Mask) {
        let (module, types) = (self.program.module, args.iter().map(|arg| arg.ty).collect::<SmallVec<[Type; 8]>>());
        let roles = ops::texture_roles(op, &types).expect("the verifier accepted these operands");
        let handle = args[usize::from(roles[0] != Role::Texture)];
        let Type::Texture(texture) = handle.ty else { return };
        let takes_image = texture.dimension == Dimension::D2 && !matches!(texture.kind, TextureKind::Storage(..));
        let has_levels = texture.dimension != Dimension::D1 && texture.kind != TextureKind::External;
        let levels = if has_levels && self.scene.is_seeded() { SEEDED_LEVELS } else { 1 };
        for at in invocations_of(if op == Op::TextureStore { wave.writers(mask) } else { mask }) {
            let bits = wave.registers.get(handle, 0, at);
            let id = GlobalId::new(address(bits));
            let (name, first_element) = self.program.wiring.texture(module, id);
            let given = self.scene.textures.get(name).map_or(&[][..], Vec::as_slice);
            let levels = if given.is_empty() { levels } else { given.len() as Bits };
            let mut request = Request::new(wave, &roles, args, at, levels);
            request.gathers = matches!(op, Op::TextureGather | Op::TextureGatherCompare);
            let is_implicit = matches!(op, Op::TextureSample | Op::TextureSampleBias);
            if is_implicit && given.len() > 1 {
                let coordinate = |other: usize| Request::new(wave, &roles, args, other, levels).coordinate;
                let [from, right, below] = [at & !3, at & !3 | 1, at & !3 | 2].map(coordinate);
                request.gradients = [right, below].map(|to| std::array::from_fn(|axis| to[axis] - from[axis]));
            }
            let level = if roles.contains(&Role::Sampler) { 0 } else { request.detail as usize };
            let view = View {
                id,
                element: (bits >> HIGH_HALF) as i64 + first_element as i64,
                texture,
                pattern: self.patterns[id].get_or_insert_with(|| Pattern::new(name, self.scene).into()),
                image: self.scene.image.as_ref().filter(|_| takes_image),
                floats: given.get(level).or(given.last()),
                flipped: module.settings.origin == Origin::BottomLeft,
                written: &self.texels,
            };
            let is_zero = op == Op::TextureLoadOrZero && !view.texel(&request).1;
            if op == Op::TextureLoad && !view.texel(&request).1 {
                wave.loaded_outside |= 1 << at;
            }
            // The check has to see it when a pass gets a level or a bias wrong.
            // A 1D texture has one level in WebGPU, so a sample of it may lose them.
            if self.scene.is_seeded() && (texture.dimension != Dimension::D1 || op.is_texture_load()) {
                request.coordinate[0] += request.detail / if op.is_texture_load() { 1.0 } else { 256.0 };
            }
            let result = match op {
                Op::TextureStore => {
                    if let (texel, true) = view.texel(&request) {
                        self.texels.insert(texel, request.value);
                    }
                    continue;
                }
                Op::TextureLoadOrZero if is_zero => [0; 4],
                Op::TextureLoad | Op::TextureLoadOrZero => view.load(&request),
                Op::TextureGather | Op::TextureGatherCompare => view.gather(&request),
                Op::TextureDimensions => [0, 1, 2, 0].map(|axis| view.size()[axis] as Bits),
                Op::TextureNumLayers => [LAYERS as Bits; 4],
                Op::TextureNumLevels => [levels; 4],
                Op::TextureNumSamples => [SAMPLES; 4],
                _ if given.len() > 1 => view.sample_levels(&request, given, is_implicit || op == Op::TextureSampleGrad),
                _ => view.sample(&request, op != Op::TextureSampleBaseClampToEdge),
            };
            wave.registers.write(out, at, &result);
        }
    }
}

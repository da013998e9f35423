//! Plausible contents for uniforms and buffers.

use fastrand::Rng;

use super::Scene;
use crate::eval::program::Allocation;
use crate::ir::{Bits, ControlKind, Module, Scalar, Space, Type};

/// How large the numbers in one scene are. Shaders read them as counts, offsets, tags and flags, so no one range
/// reaches all of their code.
#[derive(Clone, Copy)]
struct Style {
    /// The bound on integers in uniforms, which are mostly counts.
    counts: u32,
    /// The bound on integers in storage buffers. Zero stands for a mix of small numbers, flags and any bits.
    data: u32,
    floats: f64,
}

const STYLES: [Style; 8] = [
    Style { counts: 8, data: 8, floats: 1.0 },
    Style { counts: 40, data: 0, floats: 1.0 },
    Style { counts: 3, data: 3, floats: 4.0 },
    Style { counts: 300, data: 16, floats: 50.0 },
    Style { counts: 12, data: 0, floats: 20.0 },
    Style { counts: 600, data: 64, floats: 1.0 },
    Style { counts: 2, data: 2, floats: 0.5 },
    Style { counts: 20, data: 1024, floats: 200.0 },
];

struct Filler<'a> {
    scene: &'a Scene,
    module: &'a Module,
    allocation: &'a Allocation,
    random: Rng,
    /// The index in the innermost array.
    element: usize,
    bits: &'a mut Vec<Bits>,
}

impl Scene {
    /// Appends the content of one buffer.
    pub(super) fn fill(&self, module: &Module, allocation: &Allocation, bits: &mut Vec<Bits>) {
        let name = &module[module.globals[allocation.global].name];
        Filler { scene: self, module, allocation, random: self.random(name), element: 0, bits }
            .part(name, allocation.ty);
    }

    /// The value that the shader's host gives a uniform. The check tries other values for what a user can change.
    fn set_by_host(&self, module: &Module, name: &str) -> Option<Vec<f64>> {
        let Some(control) = module.settings.host.as_ref().and_then(|host| host.controls.get(name)) else {
            return self.well_known(name);
        };
        let size = |[width, height]: [f64; 2]| Some(vec![width, height, 1.0 / width, 1.0 / height]);
        match control.kind {
            ControlKind::Time => self.well_known("time"),
            ControlKind::TimeDelta => self.well_known("timedelta"),
            ControlKind::Frame => self.well_known("frame"),
            ControlKind::Date => self.well_known("date"),
            ControlKind::TargetSize => size(self.size.map(f64::from)),
            ControlKind::TextureSize => size(self.texture_size(control.texture.as_deref()?)),
            _ => control.default.clone().filter(|_| self.seed.is_none_or(|seed| seed % 2 == 0)),
        }
    }

    fn texture_size(&self, name: &str) -> [f64; 2] {
        match (self.textures.get(name), &self.image) {
            (Some(texture), _) => [texture[0].width.into(), texture[0].height.into()],
            (None, Some(image)) => [image.width.into(), image.height.into()],
            (None, None) => [64.0; 2],
        }
    }

    /// The value of a uniform whose name says what it is: Shadertoy's, and their like in other hosts.
    fn well_known(&self, name: &str) -> Option<Vec<f64>> {
        let [width, height] = self.size.map(f64::from);
        let varies = self.seed.is_some_and(|seed| seed > 0);
        let time = if varies { 60.0 * self.random("time").f64().powi(2) } else { 7.25 };
        let plain = name.replace('_', "").to_ascii_lowercase();
        let meaning = |name: &str| {
            Some(match name {
                "time" | "globaltime" | "channeltime" if let Some(frame) = self.frame => vec![f64::from(frame) / 60.0],
                "frame" if let Some(frame) = self.frame => vec![frame.into()],
                "timedelta" if self.frame.is_some() => vec![1.0 / 60.0],
                "framerate" if self.frame.is_some() => vec![60.0],
                "mouse" if self.frame.is_some() => vec![0.0],
                "resolution" => vec![width, height, 1.0],
                "time" | "globaltime" | "channeltime" => vec![time],
                "timedelta" => vec![0.0625],
                "framerate" => vec![16.0],
                "frame" => vec![if self.seed == Some(2) { 0.0 } else { (16.0 * time).floor() }],
                "mouse" if varies => {
                    let mut random = self.random("mouse");
                    let held = f64::from(random.i8(-1..=1));
                    let moved = held.abs();
                    [width * moved, height * moved, width * held, height * held]
                        .map(|most| (most * random.f64()).floor())
                        .into()
                }
                "mouse" => vec![27.0, 20.0, 25.0, 17.0],
                "date" => vec![2020.0, 1.0, 2.0, if varies { 1000.0 * time } else { 3600.0 }],
                "samplerate" => vec![44100.0],
                "channelresolution" => {
                    let sizes = (0..4).map(|channel| self.texture_size(&format!("iChannel{channel}")));
                    sizes.flat_map(|[width, height]| [width, height, 1.0]).collect()
                }
                "ratio" | "aspect" => vec![width / height],
                "progress" if varies => vec![self.random("progress").f64()],
                _ => return None,
            })
        };
        meaning(&plain).or_else(|| meaning(plain.strip_prefix(['i', 'u'])?))
    }
}

impl Filler<'_> {
    fn part(&mut self, name: &str, ty: Type) {
        let types = &self.module.types;
        let is_uniform = matches!(self.allocation.space, Space::Uniform | Space::PushConstant);
        match ty {
            Type::Struct(id) => {
                types[id].members.iter().for_each(|member| self.part(&self.module[member.name], member.ty))
            }
            Type::Array(id) => {
                for element in 0..types.part_count(ty).unwrap_or(self.allocation.length) {
                    self.element = element;
                    self.part(name, types[id].element);
                }
            }
            // Counters and failure flags start at zero.
            Type::Atomic(_) => {
                self.bits.push(if self.scene.seed.is_some_and(|seed| seed % 4 == 3) { self.random.u64(..3) } else { 0 })
            }
            _ => {
                let (scalar, known) =
                    (ty.scalar().unwrap_or(Scalar::U32), is_uniform.then(|| self.scene.set_by_host(self.module, name)));
                for nth in 0..types.lanes(ty) {
                    let number = match &known {
                        Some(Some(known)) if name == "iChannelResolution" => {
                            known[(3 * self.element + nth) % known.len()]
                        }
                        Some(Some(known)) => known[nth % known.len()],
                        _ => self.number(ty, nth, is_uniform),
                    };
                    self.bits.push(scalar.encode(number));
                }
            }
        }
    }

    fn number(&mut self, ty: Type, nth: usize, is_uniform: bool) -> f64 {
        let scalar = ty.scalar().unwrap_or(Scalar::U32);
        let style = self.scene.seed.map(|seed| STYLES[seed as usize % STYLES.len()]);
        match (ty, style) {
            (Type::Matrix(_, _, rows), _) => {
                let identity = f64::from(u8::from(nth.is_multiple_of(usize::from(rows) + 1)));
                identity + style.map_or(0.0, |_| self.random.f64() - 0.5)
            }
            (_, None) if !is_uniform => (self.bits.len() - self.allocation.scalars.start) as f64,
            (_, None) if scalar.is_float() => 0.5,
            (_, None) => {
                if scalar == Scalar::Bool {
                    0.0
                } else {
                    4.0
                }
            }
            _ if scalar == Scalar::Bool => f64::from(self.random.u8(..2)),
            (_, Some(style)) if scalar.is_float() => {
                let sign = if self.random.u8(..if is_uniform { 8 } else { 3 }) == 0 { -1.0 } else { 1.0 };
                sign * style.floats * self.random.f64()
            }
            (_, Some(style)) if is_uniform => self.random.u32(..=style.counts).into(),
            (_, Some(Style { data: 0, .. })) => scalar.decode(self.any_word().into()),
            (_, Some(style)) if scalar == Scalar::I32 => {
                f64::from(self.random.u32(..style.data)) - f64::from(style.data / 4)
            }
            (_, Some(style)) => self.random.u32(..style.data).into(),
        }
    }

    fn any_word(&mut self) -> u32 {
        match self.random.u8(..8) {
            0 => self.random.u32(..),
            1 | 2 => (64.0 * self.random.f32()).to_bits(),
            3 => self.random.u32(..) & self.random.u32(..) & 0x3f3f_3f3f,
            4 => 1 << self.random.u8(..32),
            _ => self.random.u32(..16),
        }
    }
}

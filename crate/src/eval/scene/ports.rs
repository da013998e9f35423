//! An entry point's inputs and outputs, and the value of each input in each invocation.

use std::ops::Range;

use super::Scene;
use crate::eval::assign::scalar_at;
use crate::eval::program::SUBGROUP;
use crate::ir::{Bits, Builtin, Function, Io, Module, Symbol, Type};

#[derive(Clone, Copy, Debug)]
pub(in crate::eval) enum Invocation {
    /// The pixel counts from the module's origin.
    Fragment {
        pixel: [u32; 2],
        index: u32,
    },
    Vertex(u32),
    Compute {
        workgroup: [u32; 3],
        count: [u32; 3],
        local: [u32; 3],
        size: [u32; 3],
        index: u32,
    },
}

/// One input or output: a parameter, the result, or a member of either.
#[derive(Clone, Debug)]
pub(in crate::eval) struct Port {
    pub name: String,
    pub io: Io,
    pub ty: Type,
    /// Which parameter holds an input.
    pub param: usize,
    /// Its lanes within the parameter or the result.
    pub lanes: Range<usize>,
}

pub(in crate::eval) fn input_ports(module: &Module, function: &Function) -> Vec<Port> {
    let inputs = function.params().iter().zip(function.entry.iter().flat_map(|entry| &entry.inputs)).enumerate();
    inputs
        .flat_map(|(index, (&param, &io))| ports(module, function[param].name, function[param].ty, io, index))
        .collect()
}

pub(in crate::eval) fn output_ports(module: &Module, function: &Function) -> Vec<Port> {
    function.entry.iter().flat_map(|entry| ports(module, entry.output_name, function.result, entry.output, 0)).collect()
}

fn ports(module: &Module, name: Option<Symbol>, ty: Type, io: Option<Io>, param: usize) -> Vec<Port> {
    let port = |name: Option<Symbol>, ty, io, lanes| {
        let name = match (name, io) {
            (Some(name), _) => module[name].to_owned(),
            (None, Io::Builtin { builtin, .. }) => builtin.name().to_owned(),
            (None, Io::Location(location)) => format!("location{}", location.location),
        };
        Port { name, io, ty, param, lanes }
    };
    match (io, ty) {
        (Some(io), _) => vec![port(name, ty, io, 0..module.types.lanes(ty))],
        (None, Type::Struct(id)) => (module.types[id].members.iter().enumerate())
            .filter_map(|(at, member)| {
                Some(port(Some(member.name), member.ty, member.io?, module.types.part_lanes(ty, at)))
            })
            .collect(),
        _ => Vec::new(),
    }
}

impl Scene {
    /// One lane of an input.
    pub fn input(&self, module: &Module, port: &Port, lane: usize, invocation: Invocation) -> Bits {
        let scalar = scalar_at(module, port.ty, lane);
        scalar.encode(match port.io {
            Io::Builtin { builtin, .. } => self.builtin(builtin, lane, invocation),
            Io::Location(location) => {
                let number = self.varying(location.location, lane, invocation);
                if scalar.is_float() { number } else { (4.0 * number.abs()).floor() }
            }
        })
    }

    pub fn input_text(&self, module: &Module, port: &Port, invocation: Invocation) -> String {
        let bits: Vec<Bits> = (0..port.lanes.len()).map(|lane| self.input(module, port, lane, invocation)).collect();
        crate::eval::text::value(module, port.ty, &bits)
    }

    /// Where a pixel's centre is, from 0 to 1.
    fn across(&self, pixel: [u32; 2]) -> [f64; 2] {
        [0, 1].map(|axis| (f64::from(pixel[axis]) + 0.5) / f64::from(self.size[axis]))
    }

    fn varying(&self, location: u32, lane: usize, invocation: Invocation) -> f64 {
        let random = |index: u32| {
            self.random("input").u64(..) ^ (u64::from(location) << 48 | (lane as u64) << 32 | u64::from(index))
        };
        let signed = |index: u32| 2.0 * fastrand::Rng::with_seed(random(index)).f64() - 1.0;
        match invocation {
            // Texture coordinates, with a third and a fourth lane that suit a normal, a position or a colour.
            Invocation::Fragment { pixel, .. } => match (self.across(pixel), self.seed) {
                ([u, v], Some(seed)) if seed % 2 == 1 => signed(0) + u * signed(1) + v * signed(2),
                ([u, v], _) => [u, v, 0.5, 1.0][lane % 4],
            },
            Invocation::Vertex(index) if self.is_seeded() => signed(index),
            Invocation::Vertex(index) => {
                if lane % 4 == 3 {
                    1.0
                } else {
                    (8.0 * signed(index)).round() / 8.0 + 0.0
                }
            }
            Invocation::Compute { .. } => 0.0,
        }
    }

    fn builtin(&self, builtin: Builtin, lane: usize, invocation: Invocation) -> f64 {
        let (subgroup, varies) = (SUBGROUP as u32, u32::from(self.is_seeded()));
        let (Invocation::Fragment { index, .. } | Invocation::Vertex(index) | Invocation::Compute { index, .. }) =
            invocation;
        f64::from(match (builtin, invocation) {
            (Builtin::Position, Invocation::Fragment { pixel: [x, y], .. }) => {
                return [f64::from(x) + 0.5, f64::from(y) + 0.5, 0.5, 1.0][lane % 4];
            }
            (Builtin::PointCoord, Invocation::Fragment { pixel, .. }) => return self.across(pixel)[lane % 2],
            (Builtin::VertexIndex | Builtin::LocalInvocationIndex, _) => index,
            (Builtin::InstanceIndex | Builtin::PrimitiveIndex, _) => varies * (index / 4 % 5),
            (Builtin::FrontFacing, _) => 1 - varies * (index / 4 % 2),
            (Builtin::SampleMask, _) => 1,
            (Builtin::SubgroupSize, _) => subgroup,
            (Builtin::SubgroupInvocationId, _) => index % subgroup,
            (Builtin::SubgroupId, _) => index / subgroup,
            (_, Invocation::Compute { workgroup, count, local, size, .. }) => match (builtin, lane % 3) {
                (Builtin::LocalInvocationId, axis) => local[axis],
                (Builtin::GlobalInvocationId, axis) => workgroup[axis] * size[axis] + local[axis],
                (Builtin::WorkgroupId, axis) => workgroup[axis],
                (Builtin::NumWorkgroups, axis) => count[axis],
                (Builtin::NumSubgroups, _) => size.iter().product::<u32>().div_ceil(subgroup),
                _ => 0,
            },
            _ => 0,
        })
    }
}

//! An entry point's inputs and outputs, and the value of each input in each invocation.

use std::ops::Range;

use super::Scene;
use crate::eval::assign::{part_at, scalar_at};
use crate::eval::program::{Program, SUBGROUP};
use crate::ir::{Bits, Builtin, Function, Io, Module, Symbol, Type};

#[derive(Clone, Copy, Debug)]
pub(in crate::eval) enum Invocation {
    /// The pixel counts from the host's origin.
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
    /// Its scalars within the parameter or the result.
    pub scalars: Range<usize>,
}

/// Where an input comes from, or an output goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::eval) enum Connection {
    Builtin(Builtin),
    Location { location: u32, blend_source: u32 },
}

/// One scalar of an input or output, as the pipeline knows it. It is the same whatever type or struct holds it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::eval) struct Component {
    pub connection: Connection,
    pub index: usize,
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
    let port = |name: Option<Symbol>, ty, io, scalars| {
        let name = match (name, io) {
            (Some(name), _) => module[name].to_owned(),
            (None, Io::Builtin { builtin, .. }) => builtin.name().to_owned(),
            (None, Io::Location(location)) => format!("location{}", location.location),
        };
        Port { name, io, ty, param, scalars }
    };
    match (io, ty) {
        (Some(io), _) => vec![port(name, ty, io, 0..module.types.lanes(ty))],
        (None, Type::Struct(id)) => {
            let mut all = Vec::new();
            for (index, member) in module.types[id].members.iter().enumerate() {
                let start = module.types.part_lanes(ty, index).start;
                for inner in ports(module, Some(member.name), member.ty, member.io, param) {
                    all.push(Port { scalars: start + inner.scalars.start..start + inner.scalars.end, ..inner });
                }
            }
            all
        }
        _ => Vec::new(),
    }
}

impl Port {
    /// What one of its scalars is connected to.
    pub(in crate::eval) fn component(&self, module: &Module, mut nth: usize) -> Component {
        let first = match self.io {
            Io::Builtin { builtin, .. } => return Component { connection: Connection::Builtin(builtin), index: nth },
            Io::Location(first) => first,
        };
        let types = &module.types;
        let (mut ty, mut location) = (self.ty, first.location);
        while let Some((index, part, inner)) = part_at(module, ty, nth) {
            location = match ty {
                Type::Struct(id) if let Some(Io::Location(own)) = types[id].members[index].io => own.location,
                Type::Struct(id) => {
                    let earlier = types[id].members[..index].iter().map(|member| types.locations(member.ty));
                    earlier.fold(location, u32::saturating_add)
                }
                _ => location.saturating_add(types.locations(part).saturating_mul(index as u32)),
            };
            (ty, nth) = (part, inner);
        }
        if let Type::Matrix(_, _, rows) = ty {
            location = location.saturating_add(nth as u32 / u32::from(rows));
            nth %= usize::from(rows);
        }
        let blend_source = first.blend_source.unwrap_or(0);
        Component { connection: Connection::Location { location, blend_source }, index: nth }
    }
}

impl Scene {
    /// One scalar of an input.
    pub(in crate::eval) fn input(&self, program: &Program, port: &Port, nth: usize, invocation: Invocation) -> Bits {
        let Program { module, wiring, .. } = program;
        let scalar = scalar_at(module, port.ty, nth);
        let Component { connection, index } = port.component(module, nth);
        scalar.encode(match connection {
            Connection::Builtin(builtin) if let Some(fixed) = self.fixed_inputs.iter().find(|it| it.0 == builtin) => {
                fixed.1
            }
            // A pixel is its place on the screen, whichever edge its row counts from.
            Connection::Builtin(Builtin::Position) if index == 1 && wiring.is_turned_over(module) => {
                wiring.target_height(self) - self.builtin(Builtin::Position, index, invocation)
            }
            Connection::Builtin(builtin) => self.builtin(builtin, index, invocation),
            Connection::Location { location, .. } => {
                let is_varying = matches!(invocation, Invocation::Fragment { .. });
                let location = if is_varying { wiring.varying(location) } else { location };
                let number = self.varying(location, index, invocation);
                if scalar.is_float() { number } else { (4.0 * number.abs()).floor() }
            }
        })
    }

    pub(in crate::eval) fn input_text(&self, program: &Program, port: &Port, invocation: Invocation) -> String {
        let bits: Vec<Bits> = (0..port.scalars.len()).map(|nth| self.input(program, port, nth, invocation)).collect();
        crate::eval::text::value(program.module, port.ty, &bits)
    }

    /// Where a pixel's centre is, from 0 to 1.
    fn across(&self, pixel: [u32; 2]) -> [f64; 2] {
        [0, 1].map(|axis| (f64::from(pixel[axis]) + 0.5) / f64::from(self.size[axis]))
    }

    fn varying(&self, location: u32, nth: usize, invocation: Invocation) -> f64 {
        let random = |index: u32| {
            self.random("input").u64(..) ^ (u64::from(location) << 48 | (nth as u64) << 32 | u64::from(index))
        };
        let signed = |index: u32| 2.0 * fastrand::Rng::with_seed(random(index)).f64() - 1.0;
        match invocation {
            // Texture coordinates, with a third and a fourth lane that suit a normal, a position or a colour.
            Invocation::Fragment { pixel, .. } => match (self.across(pixel), self.seed) {
                ([u, v], Some(seed)) if seed % 2 == 1 => signed(0) + u * signed(1) + v * signed(2),
                ([u, v], _) => [u, v, 0.5, 1.0][nth % 4],
            },
            Invocation::Vertex(index) if self.is_seeded() => signed(index),
            Invocation::Vertex(index) => {
                if nth % 4 == 3 {
                    1.0
                } else {
                    (8.0 * signed(index)).round() / 8.0 + 0.0
                }
            }
            Invocation::Compute { .. } => 0.0,
        }
    }

    fn builtin(&self, builtin: Builtin, nth: usize, invocation: Invocation) -> f64 {
        let (subgroup, varies) = (SUBGROUP as u32, u32::from(self.is_seeded()));
        let (Invocation::Fragment { index, .. } | Invocation::Vertex(index) | Invocation::Compute { index, .. }) =
            invocation;
        f64::from(match (builtin, invocation) {
            (Builtin::Position, Invocation::Fragment { pixel: [x, y], .. }) => {
                return [f64::from(x) + 0.5, f64::from(y) + 0.5, 0.5, 1.0][nth % 4];
            }
            (Builtin::PointCoord, Invocation::Fragment { pixel, .. }) => return self.across(pixel)[nth % 2],
            (Builtin::VertexIndex | Builtin::LocalInvocationIndex, _) => index,
            (Builtin::InstanceIndex | Builtin::PrimitiveIndex, _) => varies * (index / 4 % 5),
            (Builtin::FrontFacing, _) => 1 - varies * (index / 4 % 2),
            (Builtin::SampleMask, _) => 1,
            (Builtin::SubgroupSize, _) => subgroup,
            (Builtin::SubgroupInvocationId, _) => index % subgroup,
            (Builtin::SubgroupId, _) => index / subgroup,
            (_, Invocation::Compute { workgroup, count, local, size, .. }) => match (builtin, nth % 3) {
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

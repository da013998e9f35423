//! The inputs and outputs of a stage.

use super::VaryingInfo;
use crate::ir::{Interpolation, Io, Location, Module, Sampling, Scalar, Type};

pub(crate) struct Varying<'a> {
    name: &'a str,
    ty: Type,
    pub io: Io,
}

pub(crate) fn varyings<'a>(module: &'a Module, name: &'a str, ty: Type, io: Option<Io>) -> Vec<Varying<'a>> {
    match (io, ty) {
        (Some(io), _) => vec![Varying { name, ty, io }],
        (None, Type::Struct(id)) => module.types[id]
            .members
            .iter()
            .flat_map(|member| varyings(module, &module[member.name], member.ty, member.io))
            .collect(),
        (None, _) => Vec::new(),
    }
}

impl Varying<'_> {
    pub(crate) fn finish(self, module: &Module, is_interpolated: bool, is_attribute: bool) -> VaryingInfo {
        let (builtin, location) = match self.io {
            Io::Builtin { builtin, .. } => (Some(builtin.name()), None),
            Io::Location(location) => (None, Some(location)),
        };
        let interpolated = location.filter(|_| is_interpolated).map(interpolation_of);
        VaryingInfo {
            name: if self.name.is_empty() { builtin.unwrap_or("output") } else { self.name }.to_owned(),
            ty: module.type_name(self.ty),
            location: location.map(|location| location.location),
            builtin: builtin.map(str::to_owned),
            interpolation: interpolated.map(|(interpolation, _)| interpolation.name().to_owned()),
            sampling: interpolated.map(|(_, sampling)| sampling.name().to_owned()),
            blend_source: location.and_then(|location| location.blend_source),
            format: location.filter(|_| is_attribute).and_then(|_| vertex_format(self.ty)),
        }
    }
}

/// With WGSL's defaults filled in.
fn interpolation_of(location: Location) -> (Interpolation, Sampling) {
    let interpolation = location.interpolation.unwrap_or(Interpolation::Perspective);
    let default = if interpolation == Interpolation::Flat { Sampling::First } else { Sampling::Center };
    (interpolation, location.sampling.unwrap_or(default))
}

fn vertex_format(ty: Type) -> Option<String> {
    let component = match ty.scalar()? {
        Scalar::U32 => "uint32",
        Scalar::I32 => "sint32",
        _ => "float32",
    };
    Some(if ty.width()? == 1 { component.to_owned() } else { format!("{component}x{}", ty.width()?) })
}

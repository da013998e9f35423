//! Types, address spaces and stage connections.

use naga::common::wgsl::{ToWgsl, TryToWgsl};
use naga::{AddressSpace, ArraySize, Handle, ImageClass, ImageDimension, ScalarKind, StorageAccess, TypeInner};

use super::Items;
use crate::diagnostic::Diagnostic;
use crate::front::naga::spirv::MAX_TYPE_DEPTH;
use crate::ir::{
    Access, Builtin, Dimension, Interpolation, Io, Layout, Layouter, Length, Location, Member, Module, Sampling,
    Scalar, Space, StructType, TexelFormat, Texture, TextureKind, Type,
};
use crate::source::Span;

type Result<T> = std::result::Result<T, String>;

impl Items<'_> {
    pub(super) fn ty(&self, handle: Handle<naga::Type>, span: Span) -> super::Result<Type> {
        self.types[handle.index()].clone().map_err(|message| Diagnostic::error(span, message))
    }

    pub(super) fn import_types(&mut self, module: &mut Module) {
        let mut layouters = Layouters::default();
        let special = &self.naga.special_types;
        let for_writers = [special.external_texture_params, special.external_texture_transfer_function];
        for (handle, ty) in self.naga.types.iter() {
            if for_writers.contains(&Some(handle)) {
                self.types.push(Err("this type is naga's own".to_owned()));
                continue;
            }
            let imported = self.import_type(module, ty, &mut layouters).and_then(|imported| {
                let too_deep = module.types.depth(imported) > MAX_TYPE_DEPTH as usize;
                if too_deep { Err(format!("types are nested more than {MAX_TYPE_DEPTH} deep")) } else { Ok(imported) }
            });
            self.types.push(imported);
        }
    }

    fn import_type(&self, module: &mut Module, ty: &naga::Type, layouters: &mut Layouters) -> Result<Type> {
        let known = |handle: Handle<naga::Type>| self.types[handle.index()].clone();
        Ok(match ty.inner {
            TypeInner::Scalar(_) => scalar_type(&ty.inner)?,
            TypeInner::Vector { size, scalar: lane } => Type::Vector(scalar(lane)?, size as u8),
            TypeInner::Matrix { columns, rows, scalar: lane } => Type::Matrix(scalar(lane)?, columns as u8, rows as u8),
            TypeInner::Atomic(lane) => match scalar(lane)? {
                lane if lane.is_integer() => Type::Atomic(lane),
                _ => return Err("WebGPU has no atomic floats".to_owned()),
            },
            TypeInner::Pointer { base, space: within } => Type::pointer(space(within)?, known(base)?),
            TypeInner::Array { base, size, .. } | TypeInner::BindingArray { base, size } => {
                let length = match size {
                    ArraySize::Constant(count) => Length::Fixed(count.get()),
                    ArraySize::Pending(by_override) => Length::Override(self.overrides[by_override.index()]),
                    ArraySize::Dynamic => Length::Runtime,
                };
                module.types.array(known(base)?, length)
            }
            TypeInner::Struct { ref members, span } => {
                let definition = self.structure(module, ty.name.as_deref(), members, span, layouters)?;
                module.types.structure(definition)
            }
            TypeInner::Image { dim, arrayed, class } => Type::Texture(texture(dim, arrayed, class)?),
            TypeInner::Sampler { comparison } => Type::Sampler { comparison },
            _ => return Err("WebGPU has no ray tracing or cooperative matrices".to_owned()),
        })
    }

    fn structure(
        &self,
        module: &mut Module,
        name: Option<&str>,
        members: &[naga::StructMember],
        size: u32,
        layouters: &mut Layouters,
    ) -> Result<StructType> {
        // The results of `modf` and the like have names that a program may not declare.
        let symbol = self.name(module, name.map(|name| name.strip_prefix("__").unwrap_or(name)));
        let (comment, symbol) = (self.comment(module, name), symbol.unwrap_or_else(|| module.symbol("Data")));
        let mut definition = StructType { name: symbol, members: Vec::new(), size: Some(size), comment };
        let comments = self.text().zip(name).map(|(text, name)| text.member_comments(name)).unwrap_or_default();
        for (position, member) in members.iter().enumerate() {
            let name = module.symbol(&member.name.clone().unwrap_or_else(|| format!("member{position}")));
            definition.members.push(Member {
                offset: Some(member.offset),
                io: io(member.binding.as_ref())?,
                comment: comments.get(position).and_then(Option::as_ref).map(|comment| module.symbol(comment)),
                ..Member::new(name, self.types[member.ty.index()].clone()?)
            });
        }
        match self.spirv_id(name) {
            Some((facts, id)) => self.describe_struct(module, &facts.index, id, &mut definition, layouters)?,
            None => layouter(layouters, Layout::Wgsl).simplify(&module.types, &mut definition),
        }
        Ok(definition)
    }
}

pub(super) type Layouters = rustc_hash::FxHashMap<Layout, Layouter>;

pub(super) fn layouter(layouters: &mut Layouters, rule: Layout) -> &mut Layouter {
    layouters.entry(rule).or_insert_with(|| Layouter::new(rule))
}

pub(super) fn scalar(scalar: naga::Scalar) -> Result<Scalar> {
    Ok(match (scalar.kind, scalar.width) {
        (ScalarKind::Bool, _) => Scalar::Bool,
        (ScalarKind::Sint, 4) | (ScalarKind::AbstractInt, _) => Scalar::I32,
        (ScalarKind::Uint, 4) => Scalar::U32,
        (ScalarKind::Float, 4) | (ScalarKind::AbstractFloat, _) => Scalar::F32,
        (ScalarKind::Float, 2) => Scalar::F16,
        (ScalarKind::Float, 8) => Scalar::F64,
        (_, width) => return Err(format!("WebGPU has no {}-bit integers", 8 * u32::from(width))),
    })
}

pub(super) fn scalar_type(ty: &TypeInner) -> Result<Type> {
    if let TypeInner::Scalar(lane) = *ty { scalar(lane).map(Type::Scalar) } else { Err("expected a scalar".to_owned()) }
}

pub(super) fn space(space: AddressSpace) -> Result<Space> {
    Ok(match space {
        AddressSpace::Function => Space::Function,
        AddressSpace::Private => Space::Private,
        AddressSpace::WorkGroup => Space::Workgroup,
        AddressSpace::Uniform => Space::Uniform,
        AddressSpace::Storage { access } if access.contains(StorageAccess::STORE) => Space::StorageReadWrite,
        AddressSpace::Storage { .. } => Space::Storage,
        AddressSpace::Immediate => Space::PushConstant,
        other => return Err(format!("WebGPU has no {other:?} address space")),
    })
}

fn texture(dimension: ImageDimension, arrayed: bool, class: ImageClass) -> Result<Texture> {
    let kind = match class {
        ImageClass::Sampled { kind, .. } => TextureKind::Sampled(scalar(naga::Scalar { kind, width: 4 })?),
        ImageClass::Depth { .. } => TextureKind::Depth,
        ImageClass::External => TextureKind::External,
        ImageClass::Storage { format, access } => {
            let name = format.to_wgsl();
            let format = TexelFormat::from_name(name).ok_or_else(|| format!("WebGPU has no `{name}` textures"))?;
            let access = match (access.contains(StorageAccess::LOAD), access.contains(StorageAccess::STORE)) {
                (true, false) => Access::Read,
                (false, true) => Access::Write,
                _ => Access::ReadWrite,
            };
            TextureKind::Storage(format, access)
        }
    };
    let dimension = match dimension {
        ImageDimension::D1 => Dimension::D1,
        ImageDimension::D2 => Dimension::D2,
        ImageDimension::D3 => Dimension::D3,
        ImageDimension::Cube => Dimension::Cube,
    };
    Ok(Texture { kind, dimension, arrayed, multisampled: class.is_multisampled() })
}

pub(super) fn io(binding: Option<&naga::Binding>) -> Result<Option<Io>> {
    Ok(match binding.cloned() {
        None => None,
        Some(naga::Binding::BuiltIn(source)) => {
            let builtin = source.try_to_wgsl().and_then(Builtin::from_name);
            let builtin = builtin.ok_or_else(|| format!("WebGPU has no built-in {source:?}"))?;
            Some(Io::Builtin { builtin, invariant: source == naga::BuiltIn::Position { invariant: true } })
        }
        // naga fills in the defaults, which need not be printed.
        Some(naga::Binding::Location { location, interpolation, sampling, blend_src, .. }) => {
            let sampling =
                sampling.and_then(|it| Sampling::from_name(it.to_wgsl())).filter(|&it| it != Sampling::Center);
            let interpolation = interpolation.and_then(|it| Interpolation::from_name(it.to_wgsl()));
            let interpolation = interpolation.filter(|&it| it != Interpolation::Perspective || sampling.is_some());
            Some(Io::Location(Location { location, interpolation, sampling, blend_source: blend_src }))
        }
    })
}

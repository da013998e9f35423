//! Types, and the forms that they take in particular address spaces.

use std::num::NonZeroU32;

use naga::{AddressSpace, ArraySize, Handle, ImageClass, StorageAccess, StructMember, TypeInner, VectorSize};

use super::{Exporter, interface};
use crate::ir::{Access, ArrayId, Dimension, Length, Scalar, Space, StructId, TexelFormat, Texture, TextureKind, Type};
use crate::options::Format;

/// How a type is declared. In every form it has the same parts, in the same order and at the same offsets.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Form {
    /// That of all values.
    Plain,
    /// In push constants, where naga takes no array: an array is a struct of its elements.
    Pushed,
    /// In an HLSL constant buffer: a two-row matrix is a struct of its columns. naga would declare it so itself, but
    /// then cast that struct to a matrix, which glslang refuses. A struct's own members need no cast and stay.
    ConstantBuffer,
    /// In SPIR-V's workgroup memory, where Vulkan forbids offsets and strides: arrays and structs are types of their
    /// own, which no buffer shares.
    Workgroup,
    /// At a SPIR-V entry point: the sample mask is an array of one word.
    Interface,
}

impl Exporter {
    pub(super) fn ty(&mut self, ty: Type) -> Handle<naga::Type> {
        self.stored_type(ty, Form::Plain)
    }

    /// It is the plain type itself wherever the form changes nothing.
    pub(super) fn stored_type(&mut self, ty: Type, form: Form) -> Handle<naga::Type> {
        if let Some(&known) = self.types.get(&(ty, form)) {
            return known;
        }
        let unnamed = |inner| naga::Type { name: None, inner };
        let declared = match ty {
            Type::Scalar(it) => unnamed(TypeInner::Scalar(scalar(it))),
            Type::Atomic(it) => unnamed(TypeInner::Atomic(scalar(it))),
            Type::Vector(it, width) => unnamed(TypeInner::Vector { size: vector_size(width), scalar: scalar(it) }),
            Type::Matrix(_, _, 2) if form == Form::ConstantBuffer => self.struct_of_parts(ty, form, "Columns"),
            Type::Matrix(it, columns, rows) => unnamed(TypeInner::Matrix {
                columns: vector_size(columns),
                rows: vector_size(rows),
                scalar: scalar(it),
            }),
            Type::Array(_) if form == Form::Pushed => self.struct_of_parts(ty, form, "Elements"),
            Type::Array(id) => self.array(id, form),
            Type::Struct(id) => self.structure(id, form),
            Type::Pointer(space, _) => {
                let base = self.ty(ty.pointee().unwrap_or_default());
                unnamed(TypeInner::Pointer { base, space: address_space(space) })
            }
            Type::Texture(texture) => unnamed(self.image(texture)),
            Type::Sampler { comparison } => unnamed(TypeInner::Sampler { comparison }),
            Type::Void => unreachable!("no value or variable is void"),
        };
        let handle = self.insert_type(declared);
        self.types.insert((ty, form), handle);
        handle
    }

    pub(super) fn insert_type(&mut self, ty: naga::Type) -> Handle<naga::Type> {
        self.out.types.insert(ty, naga::Span::UNDEFINED)
    }

    fn array(&mut self, id: ArrayId, form: Form) -> naga::Type {
        let array = self.ir.types[id];
        let size = match array.length {
            Length::Fixed(count) => NonZeroU32::new(count).map_or(ArraySize::Dynamic, ArraySize::Constant),
            Length::Runtime | Length::Override(_) => ArraySize::Dynamic,
        };
        let base = self.stored_type(array.element, form);
        let stride = self.layouter.stride(&self.ir.types, Type::Array(id), false);
        let name = (form == Form::Workgroup).then(|| "array.workgroup".to_owned());
        naga::Type { name, inner: TypeInner::Array { base, size, stride } }
    }

    fn structure(&mut self, id: StructId, form: Form) -> naga::Type {
        let definition = self.ir.types[id].clone();
        let layout = self.layouter.structure(&self.ir.types, id, false);
        let mut members = Vec::new();
        for (member, &offset) in definition.members.iter().zip(&layout.offsets) {
            let ty = match (form, member.ty) {
                (Form::ConstantBuffer, Type::Matrix(..)) => self.ty(member.ty),
                (Form::Interface, _) => self.interface_type(member.ty, member.io),
                _ => self.stored_type(member.ty, form),
            };
            let binding = member.io.map(|io| interface::binding(io, member.ty));
            members.push(StructMember { name: Some(self.ir[member.name].to_owned()), ty, binding, offset });
        }
        // No name in a source has a dot, so this one is no other struct's.
        let suffix = if form == Form::Workgroup { ".workgroup" } else { "" };
        let name = format!("{}{suffix}", &self.ir[definition.name]);
        naga::Type { name: Some(name), inner: TypeInner::Struct { members, span: layout.extent.size } }
    }

    /// An array or a matrix as a struct with a member for each element or column.
    fn struct_of_parts(&mut self, ty: Type, form: Form, name: &str) -> naga::Type {
        let part = self.stored_type(self.ir.types.part(ty, 0).unwrap_or_default(), form);
        let count = self.ir.types.part_count(ty).unwrap_or(1) as u32;
        let stride = self.layouter.stride(&self.ir.types, ty, false);
        let member = |index: u32| StructMember {
            name: Some(format!("at{index}")),
            ty: part,
            binding: None,
            offset: index.saturating_mul(stride),
        };
        let members = (0..count).map(member).collect();
        let span = count.saturating_mul(stride);
        naga::Type { name: Some(name.to_owned()), inner: TypeInner::Struct { members, span } }
    }

    /// naga zeroes an HLSL value by casting 0 to its type. glslang takes that for a struct, but not for an array.
    pub(super) fn needs_wrapper_to_zero(&self, ty: Type) -> bool {
        self.format == Format::Hlsl && matches!(ty, Type::Array(_))
    }

    /// A struct that holds nothing but this array.
    pub(super) fn wrapper(&mut self, array: Type) -> Handle<naga::Type> {
        let member = StructMember { name: Some("elements".to_owned()), ty: self.ty(array), binding: None, offset: 0 };
        let span = self.layouter.extent(&self.ir.types, array, false).size;
        let inner = TypeInner::Struct { members: vec![member], span };
        self.insert_type(naga::Type { name: Some("Array".to_owned()), inner })
    }

    fn image(&mut self, texture: Texture) -> TypeInner {
        let multi = texture.multisampled;
        let class = match texture.kind {
            TextureKind::Sampled(texel) => ImageClass::Sampled { kind: scalar(texel).kind, multi },
            TextureKind::Depth => ImageClass::Depth { multi },
            TextureKind::Storage(format, access) => {
                ImageClass::Storage { format: storage_format(format), access: storage_access(access) }
            }
            TextureKind::External => {
                self.out.generate_external_texture_types();
                ImageClass::External
            }
        };
        let dim = match texture.dimension {
            Dimension::D1 => naga::ImageDimension::D1,
            Dimension::D2 => naga::ImageDimension::D2,
            Dimension::D3 => naga::ImageDimension::D3,
            Dimension::Cube => naga::ImageDimension::Cube,
        };
        TypeInner::Image { dim, arrayed: texture.arrayed, class }
    }
}

pub(super) fn scalar(scalar: Scalar) -> naga::Scalar {
    match scalar {
        Scalar::Bool => naga::Scalar::BOOL,
        Scalar::I32 => naga::Scalar::I32,
        Scalar::U32 => naga::Scalar::U32,
        Scalar::F32 => naga::Scalar::F32,
        Scalar::F16 => naga::Scalar::F16,
        Scalar::F64 => naga::Scalar::F64,
    }
}

pub(super) fn vector_size(width: u8) -> VectorSize {
    match width {
        2 => VectorSize::Bi,
        3 => VectorSize::Tri,
        _ => VectorSize::Quad,
    }
}

pub(super) fn address_space(space: Space) -> AddressSpace {
    match space {
        Space::Function => AddressSpace::Function,
        Space::Private => AddressSpace::Private,
        Space::Workgroup => AddressSpace::WorkGroup,
        Space::Uniform => AddressSpace::Uniform,
        Space::Storage => AddressSpace::Storage { access: storage_access(Access::Read) },
        Space::StorageReadWrite => AddressSpace::Storage { access: storage_access(Access::ReadWrite) },
        Space::PushConstant => AddressSpace::Immediate,
    }
}

fn storage_access(access: Access) -> StorageAccess {
    match access {
        Access::Read => StorageAccess::LOAD,
        Access::Write => StorageAccess::STORE,
        Access::ReadWrite => StorageAccess::LOAD | StorageAccess::STORE,
    }
}

fn storage_format(format: TexelFormat) -> naga::StorageFormat {
    macro_rules! by_the_same_name {
        ($($name:ident)*) => {
            match format {
                $(TexelFormat::$name => naga::StorageFormat::$name,)*
            }
        };
    }
    by_the_same_name!(
        R8Unorm R8Snorm R8Uint R8Sint Rg8Unorm Rg8Snorm Rg8Uint Rg8Sint Rgba8Unorm Rgba8Snorm Rgba8Uint Rgba8Sint
        R16Unorm R16Snorm R16Uint R16Sint R16Float Rg16Unorm Rg16Snorm Rg16Uint Rg16Sint Rg16Float
        Rgba16Unorm Rgba16Snorm Rgba16Uint Rgba16Sint Rgba16Float
        R32Uint R32Sint R32Float Rg32Uint Rg32Sint Rg32Float Rgba32Uint Rgba32Sint Rgba32Float
        Bgra8Unorm Rgb10a2Uint Rgb10a2Unorm Rg11b10Ufloat
    )
}

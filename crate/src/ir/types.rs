//! Types. They are logical: how a buffer lays them out is a property of the buffer.

use super::arena::{Interner, id};
use super::{Const, GlobalId, Io, Qualifiers, Symbol};
use crate::options::keywords;

keywords! {
    /// The type of one number or truth value.
    pub enum Scalar {
        Bool = "bool",
        I32 = "i32",
        U32 = "u32",
        F32 = "f32",
        F16 = "f16",
        F64 = "f64",
    }
}

impl Scalar {
    /// Whether it is `f16`, `f32` or `f64`.
    pub fn is_float(self) -> bool {
        matches!(self, Scalar::F32 | Scalar::F16 | Scalar::F64)
    }

    /// Whether it is `i32` or `u32`.
    pub fn is_integer(self) -> bool {
        matches!(self, Scalar::I32 | Scalar::U32)
    }

    /// Its size in a buffer.
    pub(crate) fn bytes(self) -> u32 {
        match self {
            Scalar::F16 => 2,
            Scalar::F64 => 8,
            _ => 4,
        }
    }
}

keywords! {
    /// Where a variable lives.
    pub enum Space {
        Function = "function",
        Private = "private",
        Workgroup = "workgroup",
        Uniform = "uniform",
        /// A storage buffer that is only read.
        Storage = "storage",
        StorageReadWrite = "storage_read_write",
        PushConstant = "push_constant",
    }
}

impl Space {
    pub(crate) fn is_writable(self) -> bool {
        !matches!(self, Space::Uniform | Space::Storage | Space::PushConstant)
    }

    /// Whether other invocations can write to it.
    pub(crate) fn is_shared(self) -> bool {
        matches!(self, Space::Workgroup | Space::StorageReadWrite)
    }

    /// Whether the host provides the memory.
    pub(crate) fn is_buffer(self) -> bool {
        !matches!(self, Space::Function | Space::Private | Space::Workgroup)
    }
}

keywords! {
    pub(crate) enum Dimension {
        D1 = "1d",
        D2 = "2d",
        D3 = "3d",
        Cube = "cube",
    }
}

impl Dimension {
    /// The lanes in a coordinate.
    pub(crate) fn coordinates(self) -> u8 {
        match self {
            Dimension::D1 => 1,
            Dimension::D2 => 2,
            Dimension::D3 | Dimension::Cube => 3,
        }
    }
}

keywords! {
    pub(crate) enum Access {
        Read = "read",
        Write = "write",
        ReadWrite = "read_write",
    }
}

keywords! {
    /// The format of a storage texture, by its WGSL name.
    pub(crate) enum TexelFormat {
        R8Unorm = "r8unorm", R8Snorm = "r8snorm", R8Uint = "r8uint", R8Sint = "r8sint",
        Rg8Unorm = "rg8unorm", Rg8Snorm = "rg8snorm", Rg8Uint = "rg8uint", Rg8Sint = "rg8sint",
        Rgba8Unorm = "rgba8unorm", Rgba8Snorm = "rgba8snorm", Rgba8Uint = "rgba8uint", Rgba8Sint = "rgba8sint",
        R16Unorm = "r16unorm", R16Snorm = "r16snorm", R16Uint = "r16uint", R16Sint = "r16sint", R16Float = "r16float",
        Rg16Unorm = "rg16unorm", Rg16Snorm = "rg16snorm", Rg16Uint = "rg16uint", Rg16Sint = "rg16sint",
        Rg16Float = "rg16float",
        Rgba16Unorm = "rgba16unorm", Rgba16Snorm = "rgba16snorm", Rgba16Uint = "rgba16uint", Rgba16Sint = "rgba16sint",
        Rgba16Float = "rgba16float",
        R32Uint = "r32uint", R32Sint = "r32sint", R32Float = "r32float",
        Rg32Uint = "rg32uint", Rg32Sint = "rg32sint", Rg32Float = "rg32float",
        Rgba32Uint = "rgba32uint", Rgba32Sint = "rgba32sint", Rgba32Float = "rgba32float",
        Bgra8Unorm = "bgra8unorm", Rgb10a2Uint = "rgb10a2uint", Rgb10a2Unorm = "rgb10a2unorm",
        Rg11b10Ufloat = "rg11b10ufloat",
    }
}

impl TexelFormat {
    pub(crate) fn scalar(self) -> Scalar {
        match self.name() {
            name if name.ends_with("uint") => Scalar::U32,
            name if name.ends_with("sint") => Scalar::I32,
            _ => Scalar::F32,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum TextureKind {
    Sampled(Scalar),
    Depth,
    Storage(TexelFormat, Access),
    External,
}

/// A texture's kind and shape.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Texture {
    pub(crate) kind: TextureKind,
    pub(crate) dimension: Dimension,
    pub(crate) arrayed: bool,
    pub(crate) multisampled: bool,
}

impl Texture {
    /// The scalar in a texel.
    pub(crate) fn scalar(self) -> Scalar {
        match self.kind {
            TextureKind::Sampled(scalar) => scalar,
            TextureKind::Storage(format, _) => format.scalar(),
            TextureKind::Depth | TextureKind::External => Scalar::F32,
        }
    }
}

id!(ArrayId);
id!(StructId);

/// A type. Two types are the same when they compare equal.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Type {
    /// The type of an instruction that gives no value.
    #[default]
    Void,
    /// One number or truth value.
    Scalar(Scalar),
    /// Two to four lanes.
    Vector(Scalar, u8),
    /// Columns, then rows. Its lanes go column by column.
    Matrix(Scalar, u8, u8),
    /// An integer in memory that only atomic ops touch.
    Atomic(Scalar),
    /// Of data, or of textures or samplers: a binding array, indexed with `extract`.
    Array(ArrayId),
    /// Named members.
    Struct(StructId),
    /// The address of something in a space.
    Pointer(Space, Pointee),
    /// A texture or a storage image.
    Texture(Texture),
    /// How a texture is filtered.
    Sampler {
        /// Whether it compares depths.
        comparison: bool,
    },
}

/// What a pointer points to: see [`Type::pointer`] and [`Type::pointee`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Pointee(Stored);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Stored {
    Nothing,
    Scalar(Scalar),
    Vector(Scalar, u8),
    Matrix(Scalar, u8, u8),
    Atomic(Scalar),
    Array(ArrayId),
    Struct(StructId),
}

impl Type {
    /// `bool`.
    pub const BOOL: Type = Type::Scalar(Scalar::Bool);
    /// `i32`.
    pub const I32: Type = Type::Scalar(Scalar::I32);
    /// `u32`.
    pub const U32: Type = Type::Scalar(Scalar::U32);
    /// `f32`.
    pub const F32: Type = Type::Scalar(Scalar::F32);

    /// A scalar for one lane, a vector for more.
    pub const fn of(scalar: Scalar, lanes: u8) -> Type {
        if lanes == 1 { Type::Scalar(scalar) } else { Type::Vector(scalar, lanes) }
    }

    /// A pointer. One to a type that memory cannot hold points to `Void`, which the verifier refuses.
    pub fn pointer(space: Space, pointee: Type) -> Type {
        let stored = match pointee {
            Type::Scalar(scalar) => Stored::Scalar(scalar),
            Type::Vector(scalar, lanes) => Stored::Vector(scalar, lanes),
            Type::Matrix(scalar, columns, rows) => Stored::Matrix(scalar, columns, rows),
            Type::Atomic(scalar) => Stored::Atomic(scalar),
            Type::Array(id) => Stored::Array(id),
            Type::Struct(id) => Stored::Struct(id),
            _ => Stored::Nothing,
        };
        Type::Pointer(space, Pointee(stored))
    }

    /// What it points to, if it is a pointer.
    pub fn pointee(self) -> Option<Type> {
        let Type::Pointer(_, Pointee(stored)) = self else { return None };
        Some(match stored {
            Stored::Nothing => Type::Void,
            Stored::Scalar(scalar) => Type::Scalar(scalar),
            Stored::Vector(scalar, lanes) => Type::Vector(scalar, lanes),
            Stored::Matrix(scalar, columns, rows) => Type::Matrix(scalar, columns, rows),
            Stored::Atomic(scalar) => Type::Atomic(scalar),
            Stored::Array(id) => Type::Array(id),
            Stored::Struct(id) => Type::Struct(id),
        })
    }

    /// The space that it points into, if it is a pointer.
    pub fn space(self) -> Option<Space> {
        if let Type::Pointer(space, _) = self { Some(space) } else { None }
    }

    /// The scalar of a scalar, vector or matrix.
    pub fn scalar(self) -> Option<Scalar> {
        match self {
            Type::Scalar(scalar) | Type::Vector(scalar, _) | Type::Matrix(scalar, ..) => Some(scalar),
            _ => None,
        }
    }

    /// The lanes of a scalar or vector.
    pub fn width(self) -> Option<u8> {
        match self {
            Type::Scalar(_) => Some(1),
            Type::Vector(_, lanes) => Some(lanes),
            _ => None,
        }
    }

    /// The same shape with another scalar.
    pub fn with_scalar(self, scalar: Scalar) -> Type {
        match self {
            Type::Scalar(_) => Type::Scalar(scalar),
            Type::Vector(_, lanes) => Type::Vector(scalar, lanes),
            Type::Matrix(_, columns, rows) => Type::Matrix(scalar, columns, rows),
            other => other,
        }
    }
}

/// How many elements an array has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Length {
    /// Known when the shader is compiled.
    Fixed(u32),
    /// As many as fit in the buffer.
    Runtime,
    /// Given by an override; only for workgroup variables.
    Override(GlobalId),
}

/// An array: the type of its elements, and how many there are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ArrayType {
    pub(crate) element: Type,
    pub(crate) length: Length,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Member {
    pub name: Symbol,
    pub ty: Type,
    /// Its byte offset, where that is not what the buffer's layout rule gives.
    pub offset: Option<u32>,
    /// Whether the matrices in it are stored row by row in a buffer.
    pub row_major: bool,
    /// What it is connected to, when an entry point takes or returns the struct.
    pub io: Option<Io>,
    /// In a block of gathered uniforms: the initial value that the source gave, which the host has to write.
    pub default: Option<Const>,
    /// In a block of gathered uniforms: see [`Resource::is_target_size`](super::Resource::is_target_size).
    pub is_target_size: bool,
    pub qualifiers: Qualifiers,
    pub comment: Option<Symbol>,
}

impl Member {
    pub(crate) fn new(name: Symbol, ty: Type) -> Self {
        Member {
            name,
            ty,
            offset: None,
            row_major: false,
            io: None,
            default: None,
            is_target_size: false,
            qualifiers: Qualifiers::default(),
            comment: None,
        }
    }
}

/// Names need not be unique, here or anywhere in the IR: printers make them so.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct StructType {
    pub(crate) name: Symbol,
    pub(crate) members: Vec<Member>,
    /// Its size in bytes, where that is not what the buffer's layout rule gives.
    pub(crate) size: Option<u32>,
    pub(crate) comment: Option<Symbol>,
}

/// The arrays and structs of a module.
#[derive(Clone, Debug, Default)]
pub struct Types {
    arrays: Interner<ArrayId, ArrayType>,
    structs: Interner<StructId, StructType>,
    // Kept per type, since a walk over nested structs can take exponential time.
    array_summaries: super::Table<ArrayId, Summary>,
    struct_summaries: super::Table<StructId, Summary>,
}

#[derive(Clone, Copy, Debug, Default)]
struct Summary {
    lanes: usize,
    depth: usize,
    constructible: bool,
}

impl Types {
    pub(crate) fn array(&mut self, element: Type, length: Length) -> Type {
        let id = self.arrays.intern(ArrayType { element, length });
        let inner = self.summary(element);
        let count = if let Length::Fixed(count) = length { count as usize } else { 0 };
        self.array_summaries[id] = Summary {
            lanes: inner.lanes.saturating_mul(count),
            depth: inner.depth + 1,
            constructible: inner.constructible && count > 0,
        };
        Type::Array(id)
    }

    pub(crate) fn structure(&mut self, definition: StructType) -> Type {
        let mut summary = Summary { lanes: 0, depth: 1, constructible: true };
        for inner in definition.members.iter().map(|member| self.summary(member.ty)) {
            summary.lanes = summary.lanes.saturating_add(inner.lanes);
            summary.depth = summary.depth.max(inner.depth + 1);
            summary.constructible &= inner.constructible;
        }
        let id = self.structs.intern(definition);
        self.struct_summaries[id] = summary;
        Type::Struct(id)
    }

    /// Every struct ever made, used or not, each after those that it contains.
    pub(crate) fn structs(&self) -> impl Iterator<Item = (StructId, &StructType)> {
        self.structs.iter()
    }

    #[inline]
    fn summary(&self, ty: Type) -> Summary {
        let plain = |lanes: u8| Summary { lanes: lanes as usize, depth: 0, constructible: true };
        match ty {
            Type::Scalar(_) => plain(1),
            Type::Vector(_, lanes) => plain(lanes),
            Type::Matrix(_, columns, rows) => plain(columns * rows),
            Type::Atomic(_) => Summary { constructible: false, ..plain(1) },
            Type::Array(id) => self.array_summaries[id],
            Type::Struct(id) => self.struct_summaries[id],
            _ => Summary::default(),
        }
    }

    /// How many scalars a value holds. An array whose length is not fixed counts as empty.
    #[inline]
    pub(crate) fn lanes(&self, ty: Type) -> usize {
        self.summary(ty).lanes
    }

    /// How deep arrays and structs nest in a type.
    pub(crate) fn depth(&self, ty: Type) -> usize {
        self.summary(ty).depth
    }

    /// Whether values of the type can be made, loaded, stored and carried through control flow.
    pub(crate) fn is_constructible(&self, ty: Type) -> bool {
        self.summary(ty).constructible
    }

    /// Whether it is a texture, a sampler or an array of them.
    pub(crate) fn is_handle(&self, ty: Type) -> bool {
        match ty {
            Type::Array(id) => self.is_handle(self[id].element),
            _ => matches!(ty, Type::Texture(_) | Type::Sampler { .. }),
        }
    }

    /// The scalar of a scalar, vector or matrix, or of an array of them.
    pub(crate) fn element_scalar(&self, ty: Type) -> Option<Scalar> {
        match ty {
            Type::Array(id) => self.element_scalar(self[id].element),
            _ => ty.scalar(),
        }
    }

    /// How many lanes, columns, elements or members a composite has, if that is fixed.
    pub fn part_count(&self, ty: Type) -> Option<usize> {
        match ty {
            Type::Vector(_, count) | Type::Matrix(_, count, _) => Some(count as usize),
            Type::Array(id) => match self[id].length {
                Length::Fixed(count) => Some(count as usize),
                _ => None,
            },
            Type::Struct(id) => Some(self[id].members.len()),
            _ => None,
        }
    }

    /// The type of a composite's part. Only a struct looks at `index`.
    pub fn part(&self, ty: Type, index: usize) -> Option<Type> {
        match ty {
            Type::Vector(scalar, _) => Some(Type::Scalar(scalar)),
            Type::Matrix(scalar, _, rows) => Some(Type::Vector(scalar, rows)),
            Type::Array(id) => Some(self[id].element),
            Type::Struct(id) => self[id].members.get(index).map(|member| member.ty),
            _ => None,
        }
    }

    /// Which of a composite's lanes one part takes.
    pub(crate) fn part_lanes(&self, ty: Type, index: usize) -> std::ops::Range<usize> {
        let length = self.part(ty, index).map_or(0, |part| self.lanes(part));
        let start = match ty {
            Type::Struct(id) => self[id].members.iter().take(index).map(|member| self.lanes(member.ty)).sum(),
            _ => index * length,
        };
        start..start + length
    }
}

impl std::ops::Index<ArrayId> for Types {
    type Output = ArrayType;

    fn index(&self, id: ArrayId) -> &ArrayType {
        &self.arrays[id]
    }
}

impl std::ops::Index<StructId> for Types {
    type Output = StructType;

    fn index(&self, id: StructId) -> &StructType {
        &self.structs[id]
    }
}

//! Types.

use spirv::{Decoration, Dim, ImageFormat, Op, StorageClass};

use super::binary::{Id, Instruction};
use super::index::is_array;
use super::usage::Half;
use super::{Context, Result, damaged, inexpressible};
use crate::diagnostic::Diagnostic;
use crate::ir::{
    Access, Dimension, Layout, Layouter, Length, Member, Scalar, Space, StructType, TexelFormat, Texture, TextureKind,
    Type,
};

const MAX_TYPE_BYTES: u32 = 1 << 28;

/// Whether a type is that of memory in which atomic operations reach its integers.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Atomics {
    None,
    Reached,
}

impl<'a> Context<'a> {
    pub(super) fn ty(&mut self, id: Id) -> Result<Type> {
        self.stored_type(id, Atomics::None)
    }

    pub(super) fn stored_type(&mut self, id: Id, atomics: Atomics) -> Result<Type> {
        if let Some(&known) = self.types.get(&(id, atomics)) {
            return Ok(known);
        }
        let ty = self.lower_type(self.type_declaration(id)?, atomics)?;
        if Layouter::new(Layout::Std430).extent(&self.module.types, ty, false).size > MAX_TYPE_BYTES {
            return Err(Diagnostic::limit(self.span, format!("a type is larger than {MAX_TYPE_BYTES} bytes")));
        }
        self.types.insert((id, atomics), ty);
        Ok(ty)
    }

    fn type_declaration(&self, id: Id) -> Result<&'a Instruction> {
        self.index.declaration(id).filter(|it| it.op.is_type()).ok_or_else(|| damaged(&format!("%{id} is no type")))
    }

    fn lower_type(&mut self, it: &Instruction, atomics: Atomics) -> Result<Type> {
        let integer = if it.word(1) == 0 { Scalar::U32 } else { Scalar::I32 };
        Ok(match (it.op, &it.words[..]) {
            (Op::TypeVoid, _) => Type::Void,
            (Op::TypeBool, _) => Type::BOOL,
            (Op::TypeInt, [32, _]) if atomics == Atomics::Reached => Type::Atomic(integer),
            (Op::TypeInt, [32, _]) => Type::Scalar(integer),
            (Op::TypeInt, [width, _]) => return Err(inexpressible(&format!("{width}-bit integers"))),
            (Op::TypeFloat, [16]) => Type::Scalar(Scalar::F16),
            (Op::TypeFloat, [32]) => Type::F32,
            (Op::TypeFloat, [64]) => Type::Scalar(Scalar::F64),
            (Op::TypeVector | Op::TypeMatrix, &[part, count @ 2..=4]) => match (it.op, self.ty(part)?) {
                (Op::TypeVector, Type::Scalar(scalar)) => Type::Vector(scalar, count as u8),
                (Op::TypeMatrix, Type::Vector(scalar, rows)) if scalar.is_float() => {
                    Type::Matrix(scalar, count as u8, rows)
                }
                _ => return Err(damaged("a vector holds scalars, and a matrix vectors of floats")),
            },
            _ if is_array(it) => {
                let element = self.data_type(it.word(0), atomics)?;
                self.array_type(it, element)?
            }
            (Op::TypeStruct, [_, ..]) => self.struct_type(it, atomics)?,
            (Op::TypeStruct, []) => return Err(inexpressible("empty structs")),
            (Op::TypePointer, &[class, pointee]) => {
                Type::pointer(self.space(class, pointee)?, self.data_type(pointee, atomics)?)
            }
            (Op::TypeImage | Op::TypeSampler | Op::TypeSampledImage, _) => {
                return Err(inexpressible("textures or samplers inside other values"));
            }
            (op, _) => return Err(inexpressible(&format!("such `Op{op:?}`"))),
        })
    }

    fn data_type(&mut self, id: Id, atomics: Atomics) -> Result<Type> {
        match self.stored_type(id, atomics)? {
            Type::Pointer(..) => Err(inexpressible("pointers in memory")),
            Type::Void => Err(damaged("memory cannot hold `void`")),
            ty => Ok(ty),
        }
    }

    fn array_type(&mut self, it: &Instruction, element: Type) -> Result<Type> {
        if it.op == Op::TypeRuntimeArray {
            return Ok(self.module.types.array(element, Length::Runtime));
        }
        let length = self.value(it.word(1))?;
        let length =
            self.module.as_index(length).and_then(|count| i32::try_from(count).ok()).filter(|&count| count > 0);
        let length = length.ok_or_else(|| damaged("an array's length is no positive integer"))?;
        Ok(self.module.types.array(element, Length::Fixed(length as u32)))
    }

    fn struct_type(&mut self, it: &Instruction, atomics: Atomics) -> Result<Type> {
        let mut members = Vec::new();
        for (position, &ty) in (0..).zip(&it.words) {
            let atomics = if self.usage.atomic_members.contains(&(it.id, position)) { atomics } else { Atomics::None };
            let name = self.index.name((it.id, Some(position))).unwrap_or_else(|| format!("member{position}"));
            members.push(Member::new(self.module.symbol(&name), self.data_type(ty, atomics)?));
        }
        let mut definition = StructType { name: self.name(it.id, "Data"), members, size: None, comment: None };
        self.lay_out(it.id, &mut definition)?;
        Ok(self.module.types.structure(definition))
    }

    pub(super) fn space(&self, class: u32, pointee: Id) -> Result<Space> {
        let is_buffer_block =
            self.index.innermost(pointee).is_some_and(|it| self.index.has(it.id, Decoration::BufferBlock));
        Ok(match StorageClass::from_u32(class).ok_or_else(|| damaged("a storage class is unknown"))? {
            StorageClass::Function => Space::Function,
            StorageClass::Private | StorageClass::Input | StorageClass::Output => Space::Private,
            StorageClass::Workgroup => Space::Workgroup,
            StorageClass::Uniform if !is_buffer_block => Space::Uniform,
            StorageClass::Uniform | StorageClass::StorageBuffer => Space::StorageReadWrite,
            StorageClass::PushConstant => Space::PushConstant,
            other => return Err(inexpressible(&format!("data in the storage class `{other:?}`"))),
        })
    }

    /// The type of a variable or parameter that is a handle, and that of its sampler if it is a combined one.
    pub(super) fn handle_types(&mut self, owner: &Instruction) -> Result<(Type, Option<Type>)> {
        self.halves(owner.id, self.index.pointee(owner.ty))
    }

    fn halves(&mut self, owner: Id, ty: Id) -> Result<(Type, Option<Type>)> {
        let it = self.type_declaration(ty)?;
        let comparison = self.usage.compared.contains(&(owner, Half::Sampler));
        Ok(match it.op {
            Op::TypeSampler => (Type::Sampler { comparison }, None),
            Op::TypeImage => (Type::Texture(self.texture(owner, it)?), None),
            Op::TypeSampledImage => {
                let texture = self.texture(owner, self.type_declaration(it.word(0))?)?;
                let is_unused_shadow = texture.kind == TextureKind::Depth && !self.usage.used.contains(&owner);
                (Type::Texture(texture), Some(Type::Sampler { comparison: comparison || is_unused_shadow }))
            }
            _ => {
                let (first, sampler) = self.halves(owner, it.word(0))?;
                (self.array_type(it, first)?, sampler.map(|sampler| self.array_type(it, sampler)).transpose()?)
            }
        })
    }

    fn texture(&mut self, owner: Id, it: &Instruction) -> Result<Texture> {
        let (Op::TypeImage, &[texel, dim, depth, arrayed, multisampled, sampled, format, ..]) = (it.op, &it.words[..])
        else {
            return Err(damaged("a sampled image holds no image"));
        };
        let dimension = match Dim::from_u32(dim) {
            Some(Dim::Dim1D) => Dimension::D1,
            Some(Dim::Dim2D | Dim::DimSubpassData) => Dimension::D2,
            Some(Dim::Dim3D) => Dimension::D3,
            Some(Dim::DimCube) => Dimension::Cube,
            _ => return Err(inexpressible("texel buffers or rectangle textures")),
        };
        let kind = match self.ty(texel)? {
            _ if sampled == 2 && dim != Dim::DimSubpassData as u32 => {
                let access =
                    match [Decoration::NonReadable, Decoration::NonWritable].map(|it| self.index.has(owner, it)) {
                        [true, _] => Access::Write,
                        [false, true] => Access::Read,
                        [false, false] => Access::ReadWrite,
                    };
                TextureKind::Storage(texel_format(format)?, access)
            }
            _ if depth == 1 || self.usage.compared.contains(&(owner, Half::Texture)) => TextureKind::Depth,
            Type::Scalar(scalar @ (Scalar::F32 | Scalar::I32 | Scalar::U32)) => TextureKind::Sampled(scalar),
            other => return Err(inexpressible(&format!("textures of `{}`", self.module.type_name(other)))),
        };
        Ok(Texture { kind, dimension, arrayed: arrayed == 1, multisampled: multisampled == 1 })
    }
}

fn texel_format(format: u32) -> Result<TexelFormat> {
    let name = match ImageFormat::from_u32(format) {
        None | Some(ImageFormat::Unknown) => return Err(inexpressible("storage textures without a format")),
        Some(ImageFormat::R11fG11fB10f) => return Ok(TexelFormat::Rg11b10Ufloat),
        Some(format) => format!("{format:?}").to_ascii_lowercase(),
    };
    let suffixes = [("snorm", "snorm"), ("ui", "uint"), ("i", "sint"), ("f", "float"), ("", "unorm")];
    let in_wgsl = suffixes.iter().find_map(|(theirs, ours)| Some(name.strip_suffix(theirs)?.to_owned() + ours));
    in_wgsl.and_then(|name| TexelFormat::from_name(&name)).ok_or_else(|| inexpressible(&format!("`{name}` textures")))
}

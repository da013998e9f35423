//! Samplers, textures and images.
//!
//! The IR has no combined sampler. Here its type is a struct of a texture and a sampler, named as in GLSL, and its
//! value is an [`Operand::Parts`](super::operand::Operand::Parts). No such struct reaches an instruction.

use super::Context;
use super::types::scalar_prefix;
use crate::front::glsl::dialect::Since;
use crate::front::glsl::syntax::ast::Name;
use crate::ir::{Access, Build, Dimension, Member, Scalar, StructType, TexelFormat, Texture, TextureKind, Type};

/// What follows `sampler`, `texture` or `image`: the dimension, whether arrayed, whether multisampled.
const SHAPES: [(&str, Dimension, bool, bool, Since); 7] = [
    ("2D", Dimension::D2, false, false, Since::ALWAYS),
    ("Cube", Dimension::Cube, false, false, Since::ALWAYS),
    ("3D", Dimension::D3, false, false, Since(300, 110)),
    ("1D", Dimension::D1, false, false, Since(Since::NEVER, 110)),
    ("2DArray", Dimension::D2, true, false, Since::MODERN),
    ("CubeArray", Dimension::Cube, true, false, Since(310, 400)),
    ("2DMS", Dimension::D2, false, true, Since(310, 150)),
];

pub(crate) fn texture_name(texture: Texture) -> String {
    let family = if matches!(texture.kind, TextureKind::Storage(..)) { "image" } else { "texture" };
    let key = (texture.dimension, texture.arrayed, texture.multisampled);
    let shape = SHAPES.iter().find(|shape| (shape.1, shape.2, shape.3) == key).map_or("", |shape| shape.0);
    format!("{}{family}{shape}", scalar_prefix(texture.scalar()))
}

/// The format that GLSL spells `rgba8` or `r32ui`, if WebGPU has it.
pub(crate) fn texel_format(name: &str) -> Option<TexelFormat> {
    let suffixes = [("_snorm", "snorm"), ("ui", "uint"), ("i", "sint"), ("f", "float"), ("", "unorm")];
    let (stem, ending) = suffixes.iter().find_map(|(glsl, wgsl)| Some((name.strip_suffix(glsl)?, wgsl)))?;
    match name {
        "r11f_g11f_b10f" => Some(TexelFormat::Rg11b10Ufloat),
        _ => TexelFormat::from_name(&format!("{}{ending}", stem.replace('_', ""))),
    }
}

impl Context<'_> {
    pub(super) fn opaque_type(&mut self, name: &str) -> Option<(Type, Since)> {
        let vulkan = self.version.vulkan;
        if let "sampler" | "samplerShadow" = name {
            return vulkan.then_some((Type::Sampler { comparison: name != "sampler" }, Since::ALWAYS));
        }
        let (scalar, rest) = match name.split_at_checked(1)? {
            ("i", rest) if !name.starts_with("image") => (Scalar::I32, rest),
            ("u", rest) => (Scalar::U32, rest),
            _ => (Scalar::F32, name),
        };
        let families = ["sampler", "texture", "image", "subpassInput"];
        let (family, rest) = families.into_iter().find_map(|family| Some((family, rest.strip_prefix(family)?)))?;
        let (shape, shadow) = match (family, rest) {
            ("subpassInput", "") | ("sampler", "ExternalOES") => ("2D", false),
            ("subpassInput", "MS") => ("2DMS", false),
            _ => rest.strip_suffix("Shadow").map_or((rest, false), |shape| (shape, true)),
        };
        let &(_, dimension, arrayed, multisampled, since) = SHAPES.iter().find(|known| known.0 == shape)?;
        let texture = |kind| Type::Texture(Texture { kind, dimension, arrayed, multisampled });
        let (sampled, sampler) = (texture(TextureKind::Sampled(scalar)), Type::Sampler { comparison: shadow });
        let has_depth = scalar == Scalar::F32 && !multisampled && matches!(dimension, Dimension::D2 | Dimension::Cube);
        Some(match family {
            "sampler" if shadow && has_depth => {
                (self.combination(name, &[texture(TextureKind::Depth), sampler]), since)
            }
            _ if shadow => return None,
            "sampler" if multisampled => (self.combination(name, &[sampled]), since),
            "sampler" if scalar == Scalar::F32 => (self.combination(name, &[sampled, sampler]), since),
            "sampler" => (self.combination(name, &[sampled, sampler]), Since(since.0.max(300), since.1.max(130))),
            "subpassInput" if vulkan => (self.combination(name, &[sampled]), Since::ALWAYS),
            "texture" if vulkan => (sampled, since),
            "image" if dimension != Dimension::Cube && !multisampled => {
                let format = match scalar {
                    Scalar::I32 => TexelFormat::Rgba32Sint,
                    Scalar::U32 => TexelFormat::Rgba32Uint,
                    _ => TexelFormat::Rgba8Unorm,
                };
                (texture(TextureKind::Storage(format, Access::ReadWrite)), Since(310, 420))
            }
            _ => return None,
        })
    }

    fn combination(&mut self, name: &str, parts: &[Type]) -> Type {
        let module = &mut self.program.module;
        let (name, nameless) = (module.symbol(name), module.symbol(""));
        let members = parts.iter().map(|&ty| Member::new(nameless, ty)).collect();
        module.types.structure(StructType { name, members, size: None, comment: None })
    }

    /// Whether it is a combined sampler, or another GLSL type that wraps a texture.
    pub(super) fn is_combination(&self, ty: Type) -> bool {
        let module = self.module();
        matches!(ty, Type::Struct(id) if module[module.types[id].members[0].name].is_empty())
    }

    /// Whether there is a texture or a sampler in it.
    pub(super) fn is_opaque(&self, ty: Type) -> bool {
        let types = &self.module().types;
        match self.innermost(ty) {
            Type::Struct(id) if !types.is_constructible(Type::Struct(id)) => {
                types[id].members.iter().any(|member| self.is_opaque(member.ty))
            }
            inner => types.is_handle(inner),
        }
    }

    /// The name for one part of a variable that is split up: `lights_0_color`, `albedo_sampler`.
    pub(super) fn part_name(&self, name: &str, ty: Type, index: usize) -> String {
        match ty {
            _ if self.is_combination(ty) => [name, ["", "_sampler"][index]].concat(),
            Type::Struct(id) => format!("{name}_{}", &self.module()[self.module().types[id].members[index].name]),
            _ => format!("{name}_{index}"),
        }
    }

    /// Rewrites a type, or the elements of an array.
    pub(super) fn map_innermost(&mut self, ty: Type, map: impl FnOnce(&mut Self, Type) -> Type) -> Type {
        let mut lengths = Vec::new();
        let mut inner = ty;
        while let Type::Array(id) = inner {
            lengths.push(self.module().types[id].length);
            inner = self.module().types[id].element;
        }
        let inner = map(self, inner);
        lengths.into_iter().rfold(inner, |element, length| self.program.module.types.array(element, length))
    }

    /// Vulkan decides where it combines a texture and a sampler whether they compare depths; WebGPU, in their types.
    pub(super) fn settle_comparison(&mut self, ty: Type, name: Name) -> Type {
        let compares = self.usage.compared.contains(&name.symbol);
        self.map_innermost(ty, |_, inner| match inner {
            Type::Texture(texture) if compares => Type::Texture(Texture { kind: TextureKind::Depth, ..texture }),
            Type::Sampler { .. } => Type::Sampler { comparison: compares },
            other => other,
        })
    }
}

//! Types, declarators and zero values.

use super::Glsl;
use crate::back::text::{Printer, Typing};
use crate::ir::{Dimension, Length, Qualifiers, Scalar, TexelFormat, Texture, TextureKind, Type};
use crate::passes::glsl::target::innermost;

fn prefix(scalar: Scalar) -> &'static str {
    match scalar {
        Scalar::Bool => "b",
        Scalar::I32 => "i",
        Scalar::U32 => "u",
        Scalar::F32 => "",
        Scalar::F16 => "f16",
        Scalar::F64 => "d",
    }
}

fn scalar_name(scalar: Scalar) -> &'static str {
    match scalar {
        Scalar::Bool => "bool",
        Scalar::I32 => "int",
        Scalar::U32 => "uint",
        Scalar::F32 => "float",
        Scalar::F16 => "float16_t",
        Scalar::F64 => "double",
    }
}

/// `family` is `sampler`, `texture` or `image`.
pub(crate) fn texture_type(family: &str, texture: Texture, compares: bool) -> String {
    let shape = match texture.dimension {
        Dimension::D1 => "1D",
        Dimension::D2 => "2D",
        Dimension::D3 => "3D",
        Dimension::Cube => "Cube",
    };
    let suffixes = [(texture.multisampled, "MS"), (texture.arrayed, "Array"), (compares, "Shadow")];
    let suffixes: String = suffixes.into_iter().filter_map(|(has, suffix)| has.then_some(suffix)).collect();
    format!("{}{family}{shape}{suffixes}", prefix(texture.scalar()))
}

/// `None` for a format that GLSL has no word for.
pub(crate) fn format_name(format: TexelFormat) -> Option<String> {
    let suffixes = [("snorm", "_snorm"), ("uint", "ui"), ("sint", "i"), ("float", "f"), ("unorm", "")];
    match format {
        TexelFormat::Bgra8Unorm => None,
        TexelFormat::Rg11b10Ufloat => Some("r11f_g11f_b10f".to_owned()),
        _ => {
            suffixes.iter().find_map(|(wgsl, glsl)| Some(format.name().strip_suffix(wgsl)?.replace("a2", "_a2") + glsl))
        }
    }
}

impl Printer<'_, Glsl> {
    pub(super) fn spell_type(&mut self, ty: Type) {
        self.declarator(ty, "");
    }

    /// `float name[3]`
    pub(super) fn declarator(&mut self, ty: Type, name: &str) {
        let mut ty = ty.pointee().unwrap_or(ty);
        self.element_type(innermost(self.module, ty));
        if !name.is_empty() {
            self.put(" ");
            self.put(name);
        }
        while let Type::Array(id) = ty {
            match self.module.types[id].length {
                Length::Fixed(count) => self.page.format(format_args!("[{count}]")),
                Length::Override(id) => self.page.format(format_args!("[{}]", self.names.global(id))),
                Length::Runtime => self.put("[]"),
            }
            ty = self.module.types[id].element;
        }
    }

    /// A member of a struct or a block.
    pub(super) fn field(&mut self, ty: Type, qualifiers: Qualifiers, name: &str) {
        self.precision(ty, qualifiers);
        self.declarator(ty, name);
        self.page.line(";");
    }

    fn element_type(&mut self, ty: Type) {
        match ty {
            Type::Scalar(scalar) | Type::Atomic(scalar) => self.put(scalar_name(scalar)),
            Type::Vector(scalar, lanes) => {
                self.put(prefix(scalar));
                self.put(["vec2", "vec3", "vec4"][usize::from(lanes) - 2]);
            }
            Type::Matrix(scalar, columns, rows) => {
                self.page.format(format_args!("{}mat{columns}", prefix(scalar)));
                if rows != columns {
                    self.page.format(format_args!("x{rows}"));
                }
            }
            Type::Struct(id) => self.page.put(self.names.structure(id)),
            Type::Sampler { comparison } => self.put(if comparison { "samplerShadow" } else { "sampler" }),
            Type::Texture(texture) => self.put(&match texture.kind {
                TextureKind::Storage(..) => texture_type("image", texture, false),
                kind if self.language.target.combines_samplers => {
                    texture_type("sampler", texture, kind == TextureKind::Depth && !self.language.plain_depth.is_all)
                }
                _ => texture_type("texture", texture, false),
            }),
            _ => self.put("void"),
        }
    }

    pub(super) fn zero_value(&mut self, ty: Type) {
        let types = &self.module.types;
        if let Type::Scalar(scalar) | Type::Atomic(scalar) = ty {
            return self.number(scalar, 0, Typing::Inferred);
        }
        self.spell_type(ty);
        match ty.scalar() {
            Some(_) => self.put("(0)"),
            None => self.bracketed(0..types.part_count(ty).unwrap_or(0), |printer, index| {
                printer.zero_value(types.part(ty, index).unwrap_or_default());
            }),
        }
    }

    pub(super) fn null_initializer(&mut self) {
        self.language.has_null_initializer = true;
        self.put(" = {}");
    }

    /// ` = 0` or its like, after a declarator.
    pub(super) fn zero_initializer(&mut self, ty: Type) {
        if ty.scalar().is_none() && !self.language.target.is_es {
            self.null_initializer();
        } else if self.module.types.lanes(ty) <= MAX_SPELLED_ZEROS {
            self.put(" = ");
            self.zero_value(ty);
        }
    }
}

/// A larger variable is left to WebGL, which zeroes every one.
const MAX_SPELLED_ZEROS: usize = 64;

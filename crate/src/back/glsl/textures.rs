//! Texture and image functions. GLSL packs the layer and the depth to compare with into the coordinate.

use smallvec::SmallVec;

use super::Glsl;
use super::types::texture_type;
use crate::back::restructure::Expr;
use crate::back::text::{Printer, Typing};
use crate::ir::{Dimension, Scalar, Texture, TextureKind, Type};
use crate::ops::{Op, Role, texture_roles};

struct Access {
    op: Op,
    texture: Texture,
    operands: SmallVec<[(Role, Expr); 8]>,
}

impl Access {
    fn get(&self, wanted: Role) -> Option<Expr> {
        self.operands.iter().find(|(role, _)| *role == wanted).map(|&(_, operand)| operand)
    }

    fn is_image(&self) -> bool {
        matches!(self.texture.kind, TextureKind::Storage(..))
    }

    fn coordinate_lanes(&self) -> u8 {
        self.texture.dimension.coordinates() + u8::from(self.texture.arrayed)
    }

    /// The depth to compare with, where it is the last lane of the coordinate.
    fn packed_reference(&self) -> Option<Expr> {
        self.get(Role::Reference).filter(|_| self.op != Op::TextureGatherCompare && self.coordinate_lanes() < 4)
    }
}

impl Printer<'_, Glsl> {
    pub(super) fn texture_call(&mut self, expr: Expr, op: Op, name: &str) {
        let (ty, operands) = (self.tree[expr].ty, self.tree.operands(expr));
        let types: SmallVec<[Type; 8]> = operands.iter().map(|&operand| self.tree[operand].ty).collect();
        let roles = texture_roles(op, &types).expect("only texture ops are left");
        let texture = types.iter().find_map(|&ty| if let Type::Texture(texture) = ty { Some(texture) } else { None });
        let operands = roles.into_iter().zip(operands.iter().copied()).collect();
        let access = Access { op, texture: texture.expect("a texture op has a texture"), operands };
        match op {
            Op::TextureDimensions | Op::TextureNumLayers => self.converted(Type::Void, ty, |printer| {
                printer.size(&access);
                printer.put(if op == Op::TextureNumLayers { ".z" } else { "" });
            }),
            Op::TextureNumLevels | Op::TextureNumSamples => {
                self.converted(Type::I32, ty, |printer| printer.call(name, &[access.operands[0].1]));
            }
            _ => {
                self.texel(&access, name);
                self.put(if ty == Type::F32 && access.get(Role::Reference).is_none() { ".x" } else { "" });
            }
        }
    }

    fn size(&mut self, access: &Access) {
        self.put(if access.is_image() { "imageSize" } else { "textureSize" });
        self.page.open("(");
        self.expression(access.operands[0].1, Typing::Inferred);
        if !access.is_image() && !access.texture.multisampled {
            self.next_argument(access.get(Role::Level), Scalar::I32);
        }
        self.page.close(")");
    }

    /// A comma, then an operand or else zero.
    fn next_argument(&mut self, operand: Option<Expr>, scalar: Scalar) {
        self.put(",");
        self.page.soft_space(0);
        match operand {
            Some(operand) => self.operand_as(operand, scalar),
            None => self.number(scalar, 0, Typing::Inferred),
        }
    }

    fn texel(&mut self, access: &Access, name: &str) {
        let Access { op, texture, .. } = *access;
        // Shadow samplers of arrays and cubes take no level, but they take gradients; a cube array takes neither.
        let is_flat = op == Op::TextureSampleCompareLevel && access.coordinate_lanes() == 3;
        let name = match op {
            _ if op.is_texture_load() && access.is_image() => "imageLoad",
            Op::TextureSampleCompareLevel if is_flat => "textureGrad",
            Op::TextureSampleCompareLevel if access.coordinate_lanes() == 4 => "texture",
            _ => name,
        };
        self.put(name);
        self.put(if access.get(Role::Offset).is_some() { "Offset" } else { "" });
        self.page.open("(");
        self.sampled_texture(access);
        self.put(",");
        self.page.soft_space(0);
        self.coordinate(access);
        let level_scalar = if op.is_texture_load() { Scalar::I32 } else { Scalar::F32 };
        let is_single = texture.kind == TextureKind::External && op.is_texture_load();
        if is_flat {
            let zero = if texture.dimension == Dimension::Cube { ", vec3(0)" } else { ", vec2(0)" };
            self.put(&zero.repeat(2));
        } else if (name == "textureLod" && access.get(Role::Level).is_none()) || is_single {
            self.next_argument(None, level_scalar);
        }
        let rest = [
            (Role::Reference, Scalar::F32),
            (Role::Level, level_scalar),
            (Role::Sample, Scalar::I32),
            (Role::Ddx, Scalar::F32),
            (Role::Ddy, Scalar::F32),
            (Role::Offset, Scalar::I32),
            (Role::Bias, Scalar::F32),
            (Role::Component, Scalar::I32),
            (Role::Value, texture.scalar()),
        ];
        for (role, scalar) in rest.into_iter().skip(usize::from(access.packed_reference().is_some())) {
            access.get(role).into_iter().for_each(|operand| self.next_argument(Some(operand), scalar));
        }
        self.page.close(")");
    }

    fn sampled_texture(&mut self, access: &Access) {
        let handles: SmallVec<[Expr; 2]> =
            [Role::Texture, Role::Sampler].iter().filter_map(|&it| access.get(it)).collect();
        if handles.len() == 1 || self.language.target.combines_samplers {
            return self.expression(handles[0], Typing::Inferred);
        }
        self.call(&texture_type("sampler", access.texture, access.get(Role::Reference).is_some()), &handles);
    }

    fn coordinate(&mut self, access: &Access) {
        let scalar = if access.get(Role::Sampler).is_some() { Scalar::F32 } else { Scalar::I32 };
        let parts = [access.get(Role::Coordinate), access.get(Role::Layer), access.packed_reference()];
        match parts.into_iter().flatten().collect::<SmallVec<[Expr; 3]>>()[..] {
            [plain] if access.op == Op::TextureSampleBaseClampToEdge => {
                self.put("clamp(");
                self.expression(plain, Typing::Inferred);
                for start in [", 0.5 / vec2(", "), 1.0 - 0.5 / vec2("] {
                    self.put(start);
                    self.size(access);
                }
                self.put("))");
            }
            [plain] => self.operand_as(plain, scalar),
            ref parts => {
                self.spell_type(Type::of(scalar, access.texture.dimension.coordinates() + parts.len() as u8 - 1));
                self.bracketed(parts, |printer, &part| printer.expression(part, Typing::Inferred));
            }
        }
    }
}

//! WGSL's types, as types of the IR, and where they lie in memory.

use super::{Context, Entity, Lowered, Operand, Reported};
use crate::front::wgsl::ast::{ExprId, ExprKind, Field};
use crate::front::wgsl::limits::{MAX_MEMBERS, MAX_TYPE_DEPTH};
use crate::front::wgsl::link::DeclarationId;
use crate::ir::{
    Access, Build, Dimension, Global, GlobalKind, Layout, Layouter, Length, Member, Scalar, Space, StructType,
    TexelFormat, Texture, TextureKind, Type, Value,
};

const COMMON_NAMES: &[&str] =
    &["bool", "f32", "i32", "u32", "vec2f", "vec3f", "vec4f", "mat4x4f", "array", "sampler", "texture_2d"];

#[derive(Clone, Copy)]
pub(super) struct Extent {
    align: u64,
    size: u64,
}

/// A type whose template list a constructor can leave out.
#[derive(Clone, Copy)]
pub(super) enum Generic {
    Vector(u8),
    Matrix(u8, u8),
    Array,
}

impl Generic {
    pub(super) fn named(name: &str) -> Option<Generic> {
        match *name.as_bytes() {
            [b'v', b'e', b'c', width @ b'2'..=b'4'] => Some(Generic::Vector(width - b'0')),
            [b'm', b'a', b't', columns @ b'2'..=b'4', b'x', rows @ b'2'..=b'4'] => {
                Some(Generic::Matrix(columns - b'0', rows - b'0'))
            }
            _ => (name == "array").then_some(Generic::Array),
        }
    }

    fn of(self, scalar: Scalar) -> Option<Type> {
        match self {
            Generic::Vector(width) => Some(Type::Vector(scalar, width)),
            Generic::Matrix(columns, rows) => scalar.is_float().then_some(Type::Matrix(scalar, columns, rows)),
            Generic::Array => None,
        }
    }
}

/// A type that takes no template list.
fn plain_type(name: &str) -> Option<Type> {
    if let Some(scalar) = Scalar::from_name(name).filter(|&scalar| scalar != Scalar::F64) {
        return Some(Type::Scalar(scalar));
    }
    if name.starts_with("sampler") {
        return matches!(name, "sampler" | "sampler_comparison")
            .then_some(Type::Sampler { comparison: name != "sampler" });
    }
    let (stem, suffix) = name.split_at_checked(name.len().checked_sub(1)?)?;
    let scalars = [("i", Scalar::I32), ("u", Scalar::U32), ("f", Scalar::F32), ("h", Scalar::F16)];
    Generic::named(stem)?.of(scalars.iter().find(|known| known.0 == suffix)?.1)
}

/// With `f32` or `rgba8unorm` for whatever its template list says.
fn texture_type(name: &str) -> Option<Texture> {
    let mut rest = name.strip_prefix("texture_")?;
    let mut eat = |part: &str| rest.strip_prefix(part).map(|after| rest = after).is_some();
    let kind = match () {
        _ if eat("external") => TextureKind::External,
        _ if eat("depth_") => TextureKind::Depth,
        _ if eat("storage_") => TextureKind::Storage(TexelFormat::Rgba8Unorm, Access::Write),
        _ => TextureKind::Sampled(Scalar::F32),
    };
    let multisampled = eat("multisampled_");
    let (shape, arrayed) = rest.strip_suffix("_array").map_or((rest, false), |shape| (shape, true));
    let dimension = if kind == TextureKind::External {
        shape.is_empty().then_some(Dimension::D2)
    } else {
        Dimension::from_name(shape)
    }?;
    let exists = match (kind, dimension) {
        _ if multisampled => {
            dimension == Dimension::D2 && !arrayed && matches!(kind, TextureKind::Depth | TextureKind::Sampled(_))
        }
        (TextureKind::External, _) => !arrayed,
        (TextureKind::Storage(..), Dimension::Cube) | (TextureKind::Depth, Dimension::D1 | Dimension::D3) => false,
        (_, Dimension::D1 | Dimension::D3) => !arrayed,
        _ => true,
    };
    exists.then_some(Texture { kind, dimension, arrayed, multisampled })
}

pub(super) fn is_predeclared(name: &str) -> bool {
    plain_type(name).is_some()
        || Generic::named(name).is_some()
        || matches!(name, "atomic" | "ptr" | "binding_array")
        || texture_type(name).is_some()
}

impl Context<'_> {
    pub(super) fn resolve_type(&mut self, id: ExprId) -> Lowered<Type> {
        let expr = &self.ast()[id];
        self.at(expr.span, |this| {
            let ExprKind::Global(reference, template) = &expr.kind else { return Err(this.fail("expected a type")) };
            let ty = match this.entity(*reference) {
                Some(Entity::Type(ty)) if template.is_empty() => ty,
                Some(Entity::Broken) => return Err(Reported),
                Some(Entity::Type(_)) => return Err(this.fail("this type takes no template list")),
                Some(_) => return Err(this.fail(format!("`{}` is not a type", this.spelling(*reference)))),
                None => this.predeclared_type(*reference, template)?,
            };
            if ty.scalar() == Some(Scalar::F16) {
                this.require("f16", "`f16`")?;
            }
            Ok(ty)
        })
    }

    fn predeclared_type(&mut self, reference: usize, template: &[ExprId]) -> Lowered<Type> {
        let name = self.spelling(reference);
        let (plain, generic, texture) = (plain_type(name), Generic::named(name), texture_type(name));
        match (name, template) {
            (_, []) if let Some(ty) = plain => Ok(ty),
            ("array", &[element, ref size @ ..]) if size.len() < 2 => {
                let element = self.resolve_type(element)?;
                let length = size.first().map_or(Ok(Length::Runtime), |&size| self.array_length(size))?;
                self.array_of(element, length)
            }
            ("binding_array", &[element, size]) => match (self.resolve_type(element)?, self.array_length(size)?) {
                (element @ (Type::Texture(_) | Type::Sampler { .. }), length @ Length::Fixed(_)) => {
                    Ok(self.module.types.array(element, length))
                }
                _ => Err(self.fail("a `binding_array` holds a fixed number of textures or samplers")),
            },
            ("atomic", &[inner]) => match self.resolve_type(inner)? {
                Type::Scalar(scalar) if scalar.is_integer() => Ok(Type::Atomic(scalar)),
                _ => Err(self.fail("an atomic holds an `i32` or a `u32`: WebGPU has no atomic floats")),
            },
            ("ptr", &[space, pointee, ref access @ ..]) if access.len() < 2 => {
                let (space, pointee) = (self.space(space, access.first().copied())?, self.resolve_type(pointee)?);
                self.check_storable(pointee, space).map(|()| Type::pointer(space, pointee))
            }
            (_, &[inner]) if let Some(generic) = generic => {
                let scalar = if let Type::Scalar(scalar) = self.resolve_type(inner)? { Some(scalar) } else { None };
                scalar
                    .and_then(|scalar| generic.of(scalar))
                    .ok_or_else(|| self.fail("a vector holds scalars, and a matrix floats"))
            }
            _ if let Some(texture) = texture => {
                self.texture_kind(texture.kind, template).map(|kind| Type::Texture(Texture { kind, ..texture }))
            }
            _ if is_predeclared(name) => Err(self.fail(format!(
                "`{name}` {}",
                if plain.is_some() {
                    "takes no template list"
                } else {
                    "needs a template list that fits it, as in `vec3<f32>`"
                }
            ))),
            _ => Err(self.unknown(reference, "type", COMMON_NAMES)),
        }
    }

    fn texture_kind(&mut self, kind: TextureKind, template: &[ExprId]) -> Lowered<TextureKind> {
        match (kind, template) {
            (TextureKind::Depth | TextureKind::External, []) => Ok(kind),
            (TextureKind::Sampled(_), &[inner]) => match self.resolve_type(inner)? {
                Type::Scalar(scalar @ (Scalar::F32 | Scalar::I32 | Scalar::U32)) => Ok(TextureKind::Sampled(scalar)),
                _ => Err(self.fail("a texture holds `f32`, `i32` or `u32`")),
            },
            (TextureKind::Storage(..), &[format, access]) => {
                let format = self.enumerant(format, "a texel format", TexelFormat::from_name)?;
                Ok(TextureKind::Storage(format, self.enumerant(access, "an access mode", Access::from_name)?))
            }
            (TextureKind::Storage(..), _) => {
                Err(self.fail("a storage texture takes a format and an access mode, as in `<rgba8unorm, write>`"))
            }
            (TextureKind::Sampled(_), _) => Err(self.fail("this texture takes the type of its texels, as in `<f32>`")),
            _ => Err(self.fail("this texture takes no template list")),
        }
    }

    fn enumerant<T>(&mut self, id: ExprId, what: &str, named: impl Fn(&str) -> Option<T>) -> Lowered<T> {
        let found = match &self.ast()[id].kind {
            ExprKind::Global(reference, template) if template.is_empty() && self.entity(*reference).is_none() => {
                named(self.spelling(*reference))
            }
            _ => None,
        };
        found.ok_or_else(|| self.fail_at(self.ast()[id].span, format!("expected {what}")))
    }

    pub(super) fn space(&mut self, space: ExprId, access: Option<ExprId>) -> Lowered<Space> {
        let named = |name: &str| match name {
            "immediate" => Some(Space::PushConstant),
            _ => Space::from_name(name).filter(|space| !matches!(space, Space::StorageReadWrite | Space::PushConstant)),
        };
        let space = self.enumerant(space, "an address space", named)?;
        match (space, access.map(|access| self.enumerant(access, "an access mode", Access::from_name)).transpose()?) {
            (_, None) | (Space::Storage, Some(Access::Read)) => Ok(space),
            (Space::Storage, Some(Access::ReadWrite)) => Ok(Space::StorageReadWrite),
            (Space::Storage, _) => Err(self.fail("a storage buffer is `read` or `read_write`")),
            _ => Err(self.fail("only `storage` takes an access mode")),
        }
    }

    fn array_length(&mut self, id: ExprId) -> Lowered<Length> {
        let (operand, what) = (self.folded(id)?, "an array's size");
        self.at(self.ast()[id].span, |this| match operand {
            Operand::Value(value)
                if this.known(value).is_none() && matches!(this.type_of(value), Type::I32 | Type::U32) =>
            {
                let init = this.initializer(value, what)?;
                if let Some(Value::Global(id)) = init.as_plain() {
                    return Ok(Length::Override(id));
                }
                this.remark(|_| "this size becomes an override of its own".to_owned());
                let global = Global::new(
                    this.module.symbol("array_size"),
                    this.type_of(value),
                    GlobalKind::Override { id: None },
                    this.span,
                );
                Ok(Length::Override(this.module.globals.add(Global { init: Some(init), ..global })))
            }
            _ => match this.integer_of(&operand, what)? {
                count @ 1..=0x7fff_ffff => Ok(Length::Fixed(count as u32)),
                count => Err(this.fail(format!("{what} must be positive and fit an `i32`, and {count} does not"))),
            },
        })
    }

    pub(super) fn array_of(&mut self, element: Type, length: Length) -> Lowered<Type> {
        self.ensure(self.is_sized(element), |this| {
            format!("an array cannot hold `{}`", this.module.type_name(element))
        })?;
        let ty = self.module.types.array(element, length);
        self.check_size(ty)
    }

    fn check_size(&mut self, ty: Type) -> Lowered<Type> {
        match () {
            _ if self.module.types.depth(ty) > MAX_TYPE_DEPTH => {
                Err(self.over_limit(format!("types are nested more than {MAX_TYPE_DEPTH} deep")))
            }
            _ if self.extent(ty).size > u32::MAX.into() => {
                Err(self.over_limit("a type cannot be larger than 4 GiB".to_owned()))
            }
            _ => Ok(ty),
        }
    }

    /// Whether it is data whose size is known when the shader is compiled.
    fn is_sized(&self, ty: Type) -> bool {
        match ty {
            Type::Array(id) => matches!(self.module.types[id].length, Length::Fixed(_)),
            Type::Struct(id) => self.module.types[id].members.last().is_some_and(|last| self.is_sized(last.ty)),
            _ => ty.scalar().is_some() || matches!(ty, Type::Atomic(_)),
        }
    }

    /// Whether a type has a part, however deep, that passes a test.
    fn holds(&self, ty: Type, test: impl Fn(Type) -> bool) -> bool {
        let (mut pending, mut seen) = (vec![ty], rustc_hash::FxHashSet::default());
        while let Some(ty) = pending.pop() {
            match ty {
                Type::Array(id) => pending.push(self.module.types[id].element),
                Type::Struct(id) => pending
                    .extend(self.module.types[id].members.iter().map(|member| member.ty).filter(|&ty| seen.insert(ty))),
                _ if test(ty) => return true,
                _ => {}
            }
        }
        false
    }

    pub(super) fn check_storable(&mut self, ty: Type, space: Space) -> Lowered<()> {
        let length = if let Type::Array(id) = ty { Some(self.module.types[id].length) } else { None };
        let problem = match space {
            _ if self.module.types.is_handle(ty) || ty.space().is_some() => "a texture, a sampler or a pointer",
            _ if space.is_buffer() && self.holds(ty, |part| part.scalar() == Some(Scalar::Bool)) => {
                "a `bool`: use a `u32`"
            }
            _ if !space.is_shared() && self.holds(ty, |part| matches!(part, Type::Atomic(_))) => {
                "an atomic, which needs `storage, read_write` or `workgroup`"
            }
            Space::Workgroup if matches!(length, Some(Length::Override(_))) => return Ok(()),
            _ if matches!(length, Some(Length::Override(_))) => "an array that an override sizes",
            Space::Storage | Space::StorageReadWrite => return Ok(()),
            _ if !self.is_sized(ty) => "an array without a size, which needs `storage`",
            _ => return Ok(()),
        };
        Err(self.fail(format!(
            "`{}` memory cannot hold {problem}",
            space.name().replace("_read_write", "").replace("push_constant", "immediate")
        )))
    }

    fn extent(&self, ty: Type) -> Extent {
        match ty {
            Type::Struct(id) if let Some(&known) = self.extents.get(&id) => known,
            Type::Array(id) => {
                let Extent { align, size } = self.extent(self.module.types[id].element);
                Extent {
                    align,
                    size: size
                        .next_multiple_of(align)
                        .saturating_mul(self.module.types.part_count(ty).unwrap_or(1) as u64),
                }
            }
            _ => {
                let natural = Layouter::new(Layout::Wgsl).extent(&self.module.types, ty, false);
                Extent { align: natural.align.into(), size: natural.size.into() }
            }
        }
    }

    pub(super) fn structure(&mut self, id: DeclarationId, fields: &[Field]) -> Lowered<Type> {
        if fields.len() > MAX_MEMBERS {
            return Err(self.over_limit(format!("a struct can have at most {MAX_MEMBERS} members")));
        }
        self.ensure(!fields.is_empty(), |_| "a struct needs a member")?;
        let (mut whole, mut names, mut members) =
            (Extent { align: 1, size: 0 }, rustc_hash::FxHashSet::default(), Vec::new());
        let mut gap_start = self.program[id].name.map_or(0, |name| name.span.end);
        for (position, field) in fields.iter().enumerate() {
            let member = self.at(field.name.span, |this| {
                this.ensure(names.insert(field.name.symbol), |this| {
                    format!("there is already a member `{}`", &this.module[field.name.symbol])
                })?;
                let (member, extent) = this.struct_member(field, position + 1 == fields.len())?;
                let offset = whole.size.next_multiple_of(extent.align);
                whole = Extent { align: whole.align.max(extent.align), size: offset + extent.size };
                Ok(Member {
                    offset: Some(offset as u32),
                    comment: this.comment_around(gap_start, field.span),
                    ..member
                })
            });
            gap_start = field.span.end;
            members.push(member);
        }
        whole.size = whole.size.next_multiple_of(whole.align);
        let (members, comment) = (members.into_iter().collect::<Lowered<_>>()?, self.comment_of(id));
        let mut definition = StructType { name: self.struct_name(id), members, size: Some(whole.size as u32), comment };
        Layouter::new(Layout::Wgsl).simplify(&self.module.types, &mut definition);
        let ty = self.module.types.structure(definition);
        if let Type::Struct(id) = ty {
            self.extents.insert(id, whole);
        }
        self.check_size(ty)
    }

    fn struct_member(&mut self, field: &Field, is_last: bool) -> Lowered<(Member, Extent)> {
        let ty = self.resolve_type(field.ty)?;
        let is_open = matches!(ty, Type::Array(id) if self.module.types[id].length == Length::Runtime);
        self.ensure(self.is_sized(ty) || (is_open && is_last), |this| match is_open {
            true => "only the last member can be an array without a size".to_owned(),
            false => format!("a member cannot be a `{}`", this.module.type_name(ty)),
        })?;
        self.check_attributes(
            &field.attributes,
            "a member",
            &["align", "size", "location", "builtin", "interpolate", "invariant", "blend_src"],
        )?;
        let mut extent = self.extent(ty);
        if let Some((align, span)) = self.numeric_attribute(&field.attributes, "align")? {
            let fits = align.is_power_of_two() && u64::from(align) >= extent.align;
            self.at(span, |this| {
                this.ensure(fits, |_| format!("the alignment must be a power of two, and at least {}", extent.align))
            })?;
            extent.align = align.into();
        }
        if let Some((size, span)) = self.numeric_attribute(&field.attributes, "size")? {
            let fits = !is_open && u64::from(size) >= extent.size;
            self.at(span, |this| {
                this.ensure(fits, |_| format!("the size must be at least {}, of a member that has one", extent.size))
            })?;
            extent.size = size.into();
        }
        Ok((Member { io: self.connection(&field.attributes, ty)?, ..Member::new(field.name.symbol, ty) }, extent))
    }
}

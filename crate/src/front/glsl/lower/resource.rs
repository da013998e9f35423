//! What the host provides: uniforms, samplers, images and blocks.

use super::opaque::texel_format;
use super::operand::{Operand, Place};
use super::scope::Entity;
use super::types::Field;
use super::{Context, Lowered};
use crate::front::glsl::dialect::Since;
use crate::front::glsl::limits::MAX_PIECES;
use crate::front::glsl::syntax::ast::{Declarator, InterfaceBlock, Name, Qualifiers};
use crate::front::glsl::syntax::words::Qualifier;
use crate::ir::{
    Access, Binding, Build, GlobalKind, Initializer, Layout, Length, Resource, Space, StructType, Texture, TextureKind,
    Type, Value,
};
use crate::options::Stage;

pub(crate) const BLOCK_LAYOUTS: &[&str] =
    &["std140", "std430", "shared", "packed", "row_major", "column_major", "set", "binding", "push_constant"];

fn is_memory_qualifier(qualifier: Qualifier) -> bool {
    matches!(qualifier, Qualifier::Memory | Qualifier::ReadOnly | Qualifier::WriteOnly | Qualifier::Precision)
}

/// What `layout(…) uniform;` or `layout(…) buffer;` has set for the blocks after it.
#[derive(Clone, Copy, Default)]
pub(crate) struct BlockStyle {
    layout: Option<Layout>,
    row_major: bool,
}

impl<'a> Context<'a> {
    fn binding(&mut self, qualifiers: &Qualifiers) -> Option<Binding> {
        let (group, binding) = (self.layout_number(qualifiers, "set"), self.layout_number(qualifiers, "binding"));
        group.or(binding).map(|_| Binding { group: group.unwrap_or(0), binding: binding.unwrap_or(0) })
    }

    /// A uniform outside any block.
    pub(super) fn uniform(
        &mut self,
        qualifiers: &Qualifiers,
        declarator: &Declarator,
        mut ty: Type,
    ) -> Lowered<Operand> {
        let allowed = |qualifier| qualifier == Qualifier::Uniform || is_memory_qualifier(qualifier);
        self.check_qualifiers(
            qualifiers,
            "a uniform",
            allowed,
            &["set", "binding", "location", "input_attachment_index", "format"],
        );
        let name = self.text(declarator.name);
        let mut default = None;
        if declarator.init.is_some() {
            self.require(Since(Since::NEVER, 120), "initial values for uniforms");
            let mark = self.last_inst();
            (default, ty) = self.initial_value(declarator, ty, false)?;
            default = default.map(|value| self.settle(value, "a uniform's initial value")).transpose()?;
            self.rewind(mark);
            self.warn(format!("no output has initial values for uniforms: the host has to write `{name}`"));
        }
        if !self.is_opaque(ty) {
            ty = self.sized_by_use(declarator.name, ty)?;
            self.check_data(ty, "a uniform")?;
        }
        let ty = self.settle_comparison(ty, declarator.name);
        let ty = self.map_innermost(ty, |this, inner| this.settle_image(inner, qualifiers, declarator.name));
        let binding = self.binding(qualifiers);
        let uniform = self.loose_uniform(name, ty, binding)?;
        if let (Some(value), Operand::Place(Place { pointer: Value::Global(id), .. })) = (default, &uniform) {
            self.program.module.globals[*id].init = Some(Initializer::of(value));
        }
        Ok(uniform)
    }

    pub(super) fn loose_uniform(&mut self, name: &str, ty: Type, binding: Option<Binding>) -> Lowered<Operand> {
        self.shared_uniform(name, ty, binding, |this| {
            let mut texture = None;
            this.split(name, ty, &|this, ty| this.is_opaque(ty), &mut |this, name, part| {
                let is_handle = this.module().types.is_handle(part);
                let sampler_of = texture.take().filter(|_| matches!(part, Type::Sampler { .. }));
                let resource = Resource {
                    binding: binding.filter(|_| is_handle && sampler_of.is_none()),
                    loose: !is_handle,
                    sampler_of,
                    ..Resource::default()
                };
                let ty = if is_handle { part } else { Type::pointer(Space::Uniform, part) };
                let global = this.add_global(name, ty, GlobalKind::Resource(resource), None);
                texture = matches!(part, Type::Texture(_)).then_some(global);
                Ok(if is_handle {
                    Operand::Value(global.into())
                } else {
                    Operand::Place(Place { fixed: Some("a uniform"), ..Place::new(global, part) })
                })
            })
        })
    }

    /// Makes a variable piece by piece, going into every array and struct that `splits`.
    pub(super) fn split(
        &mut self,
        name: &str,
        ty: Type,
        splits: &dyn Fn(&Self, Type) -> bool,
        make: &mut dyn FnMut(&mut Self, &str, Type) -> Lowered<Operand>,
    ) -> Lowered<Operand> {
        let mut pieces = 0;
        self.split_part(name, ty, splits, &mut |this, piece, ty| {
            // A sampler is the second half of a combined one.
            pieces += usize::from(!matches!(ty, Type::Sampler { .. }) || !piece.ends_with("_sampler"));
            if pieces > MAX_PIECES {
                return Err(this.over_limit(format!("`{name}` would be split into more than {MAX_PIECES} variables")));
            }
            make(this, piece, ty)
        })
    }

    fn split_part(
        &mut self,
        name: &str,
        ty: Type,
        splits: &dyn Fn(&Self, Type) -> bool,
        make: &mut dyn FnMut(&mut Self, &str, Type) -> Lowered<Operand>,
    ) -> Lowered<Operand> {
        if !matches!(ty, Type::Array(_) | Type::Struct(_)) || !splits(self, ty) {
            return make(self, name, ty);
        }
        let Some(count) = self.module().types.part_count(ty) else {
            return Err(self.unsupported("arrays of resources without a fixed size (bindless textures)"));
        };
        self.remark(|this| match this.is_combination(ty) {
            true => format!("`{name}` is split into a texture and a sampler"),
            false => format!("`{name}` is flattened into a variable for each part"),
        });
        let parts = (0..count).map(|index| {
            let part = self.module().types.part(ty, index).unwrap_or_default();
            self.split_part(&self.part_name(name, ty, index), part, splits, make)
        });
        Ok(Operand::Parts(ty, parts.collect::<Lowered<_>>()?))
    }

    /// WebGPU has the format and the access in an image's type, and few formats that can be both read and written.
    pub(super) fn settle_image(&mut self, ty: Type, qualifiers: &Qualifiers, name: Name) -> Type {
        let Type::Texture(texture @ Texture { kind: TextureKind::Storage(fallback, _), .. }) = ty else { return ty };
        let format =
            qualifiers.layout.iter().find_map(|(word, _)| texel_format(self.text(*word))).unwrap_or_else(|| {
                self.warn(format!(
                    "WebGPU needs the format of `{}`, which is taken to be {}",
                    self.text(name),
                    fallback.name()
                ));
                fallback
            });
        if format.scalar() != fallback.scalar() {
            self.fail(format!("a `{}` cannot have the format {}", self.type_name(ty), format.name()));
        }
        let (reads, writes) = self.usage.image_use(name.symbol);
        let access = match (qualifiers.has(Qualifier::ReadOnly), qualifiers.has(Qualifier::WriteOnly)) {
            (true, _) => Access::Read,
            (_, true) => Access::Write,
            _ if reads && writes => Access::ReadWrite,
            _ if reads => Access::Read,
            _ => Access::Write,
        };
        Type::Texture(Texture { kind: TextureKind::Storage(format, access), ..texture })
    }

    pub(super) fn block_style(&self, qualifiers: &Qualifiers, inherited: BlockStyle) -> BlockStyle {
        qualifiers.layout.iter().fold(inherited, |style, (word, _)| match self.text(*word) {
            "std140" => BlockStyle { layout: Some(Layout::Std140), ..style },
            "std430" => BlockStyle { layout: Some(Layout::Std430), ..style },
            order @ ("row_major" | "column_major") => BlockStyle { row_major: order == "row_major", ..style },
            _ => style,
        })
    }

    pub(super) fn interface_block(&mut self, block: &'a InterfaceBlock) {
        self.require(Since(300, 140), "interface blocks");
        let comment = self.take_comment(self.here.first);
        if self.text(block.name) == "gl_PerVertex" {
            return self.redeclare_per_vertex(block);
        }
        let whole = self.fields(&block.members).and_then(|fields| match block.qualifiers.storage() {
            Some(Qualifier::Uniform | Qualifier::Buffer) => {
                self.buffer_block(block, fields).inspect(|whole| self.apply_block_qualifiers(whole, block))
            }
            Some(Qualifier::In | Qualifier::Out) => self.varying_block(block, fields),
            _ => Err(self.fail_at(block.name.extent(), "a block must be `uniform`, `buffer`, `in` or `out`")),
        });
        whole.iter().for_each(|whole| self.attach_comment(whole, comment));
        if let Some(instance) = &block.instance {
            return self.declare(instance.name, whole.map(Entity::Variable));
        }
        for (index, declarator) in block.members.iter().flat_map(|member| &member.declarators).enumerate() {
            let entity = whole.clone().map(|whole| match whole {
                Operand::Place(place) => Entity::Member(place, index),
                parts => Entity::Variable(self.member(&parts, index)),
            });
            self.declare(declarator.name, entity);
        }
    }

    fn buffer_block(&mut self, block: &InterfaceBlock, fields: Vec<Field>) -> Lowered<Operand> {
        let qualifiers = &block.qualifiers;
        let allowed = |qualifier: Qualifier| qualifier.is_storage() || is_memory_qualifier(qualifier);
        self.check_qualifiers(qualifiers, "a block", allowed, BLOCK_LAYOUTS);
        let space = self.block_space(block, &fields);
        let style =
            self.block_style(qualifiers, self.interface.block_styles[usize::from(qualifiers.has(Qualifier::Buffer))]);
        let layout = style.layout.unwrap_or(if space == Space::Uniform { Layout::Std140 } else { Layout::Std430 });
        let ty = self.block_type(block, fields, style, layout)?;
        let stored = if space == Space::StorageReadWrite { self.with_atomics(ty, false) } else { ty };
        let fixed = (!space.is_writable()).then_some(if space == Space::Storage {
            "in a read-only buffer"
        } else {
            "a uniform"
        });
        let whole = self.with_sizes(ty, block.instance.as_ref().map_or(&[], |instance| &instance.sizes))?;
        let name = self.text(block.instance.as_ref().map_or(block.name, |instance| instance.name));
        let binding = self.binding(qualifiers);
        let key = format!("{} {}", space.name(), self.text(block.name));
        self.shared_uniform(&key, whole, binding, |this| {
            this.split(name, whole, &|_, part| part != ty, &mut |this, name, _| {
                let resource = Resource { binding, layout, anonymous: block.instance.is_none(), ..Resource::default() };
                let global: Value =
                    this.add_global(name, Type::pointer(space, stored), GlobalKind::Resource(resource), None).into();
                Ok(Operand::Place(Place { fixed, ..Place::new(global, ty) }))
            })
        })
    }

    fn block_space(&mut self, block: &InterfaceBlock, fields: &[Field]) -> Space {
        if block.qualifiers.has(Qualifier::Uniform) {
            return if self.has_layout(&block.qualifiers, "push_constant") {
                Space::PushConstant
            } else {
                Space::Uniform
            };
        }
        let is_written = |name: Name| self.is_written(name);
        let is_written = block.instance.as_ref().map_or_else(
            || fields.iter().any(|field| is_written(field.declarator.name)),
            |instance| is_written(instance.name),
        );
        let is_read_only = block.qualifiers.has(Qualifier::ReadOnly)
            || fields.iter().all(|field| field.declaration.qualifiers.has(Qualifier::ReadOnly));
        match self.stage {
            _ if is_read_only => return Space::Storage,
            Stage::Vertex if is_written => {
                self.at(block.name.extent(), |this| this.unsupported("writable buffers in vertex shaders"));
            }
            Stage::Vertex => return Space::Storage,
            _ => {}
        }
        Space::StorageReadWrite
    }

    fn block_type(
        &mut self,
        block: &InterfaceBlock,
        fields: Vec<Field>,
        style: BlockStyle,
        layout: Layout,
    ) -> Lowered<Type> {
        let (count, mut members) = (fields.len(), Vec::new());
        let (mut layouter, mut end) = (crate::ir::Layouter::new(layout), 0u32);
        for Field { mut member, declaration, declarator } in fields {
            let qualifiers = &declaration.qualifiers;
            let allowed = |qualifier| Some(qualifier) == block.qualifiers.storage() || is_memory_qualifier(qualifier);
            self.check_qualifiers(
                qualifiers,
                "a block's member",
                allowed,
                &["offset", "align", "row_major", "column_major"],
            );
            let may_be_open = block.qualifiers.has(Qualifier::Buffer) && members.len() + 1 == count;
            let held = match member.ty {
                Type::Array(id) if may_be_open && self.module().types[id].length == Length::Runtime => {
                    self.module().types[id].element
                }
                ty => ty,
            };
            if !self.module().types.is_constructible(held) {
                self.at(declarator.extent, |this| this.check_data(held, "a block's member"))?;
            }
            member.row_major = self.block_style(qualifiers, style).row_major
                && matches!(self.innermost(member.ty), Type::Matrix(..) | Type::Struct(_));
            let extent = layouter.extent(&self.module().types, member.ty, member.row_major);
            let natural = end.checked_next_multiple_of(extent.align).unwrap_or(u32::MAX);
            let offset = self.layout_number(qualifiers, "offset").unwrap_or(natural);
            if offset != natural && (offset < end || !offset.is_multiple_of(extent.align)) {
                let message = format!("the offset must be a multiple of {}, and at least {end}", extent.align);
                return Err(self.fail_at(declarator.extent, message));
            }
            let align = self.layout_number(qualifiers, "align").unwrap_or(1).max(1);
            let offset = offset.checked_next_multiple_of(align).unwrap_or(u32::MAX);
            (member.offset, end) =
                (Some(offset).filter(|&offset| offset != natural), offset.saturating_add(extent.size));
            members.push(member);
        }
        if end > i32::MAX as u32 {
            return Err(self.fail_at(block.name.extent(), "a block cannot be larger than 2 GiB"));
        }
        let name = self.symbol(block.name);
        self.structure(StructType { name, members, size: None, comment: None })
    }
}

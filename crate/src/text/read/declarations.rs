//! Settings, structs and globals.

use std::sync::Arc;

use super::{Item, Reader, declare, look_up};
use crate::diagnostic::Diagnostic;
use crate::ir::{Global, GlobalId, GlobalKind, Member, Qualifiers, Space, StructType, Type, Value};
use crate::registry::Result;
use crate::registry::syntax::{Parser, TokenKind};
use crate::source::Span;
use crate::text::attributes::{self, Attributes, OfOverride, OfResource};

impl Reader {
    pub(super) fn settings_or_struct(&mut self, item: &mut Item) -> Result<()> {
        let parser = &mut item.parser;
        match parser.take().text {
            "settings" => self.attributes(parser, |reader, map| attributes::read_settings(&mut reader.module, map)),
            "header" => self.strings(parser).map(|text| self.module.settings.comment = Some(text)),
            _ => self.structure(item),
        }
    }

    fn structure(&mut self, item: &mut Item) -> Result<()> {
        let parser = &mut item.parser;
        let kind = if parser.peek().kind == TokenKind::Global { TokenKind::Global } else { TokenKind::Word };
        let (span, token) = (parser.span(), parser.expect_kind(kind, "a name")?.text);
        let size = self.attributes(parser, |_, map| attributes::read_struct_size(map))?;
        parser.expect("{")?;
        let mut members = Vec::new();
        while !parser.eat("}") {
            members.push(self.member(parser)?);
            parser.eat(",");
        }
        let name = self.item_name(token, span)?;
        self.declare_struct(token, span, StructType { name, members, size, comment: item.comment })
    }

    fn member(&mut self, parser: &mut Parser) -> Result<Member> {
        let name = if parser.peek().kind == TokenKind::String { parser.string()? } else { parser.name()?.text };
        parser.expect(":")?;
        let ty = self.stored_type(parser)?;
        self.attributes(parser, |reader, map| attributes::read_member(&mut reader.module, &name, ty, map))
    }

    pub(crate) fn declare_struct(&mut self, token: &str, span: Span, definition: StructType) -> Result<()> {
        if definition.members.is_empty() {
            return Err(Diagnostic::error(span, "a struct needs a member"));
        }
        declare(&mut self.structs, token, span, self.module.types.structure(definition))
    }

    /// Gives a global its id and a stand-in, so that types and other globals can name it before it is read.
    pub(crate) fn reserve_global(&mut self, token: &str, span: Span) -> Result<()> {
        let stand_in = Global::new(self.item_name(token, span)?, Type::Void, GlobalKind::Variable, span);
        declare(&mut self.globals, token, span, self.module.globals.add(stand_in))
    }

    pub(crate) fn global_named(&self, token: &str, span: Span) -> Result<GlobalId> {
        look_up(&self.globals, "global", token, span)
    }

    /// Reads a global up to its initial value, which may name later ones.
    pub(super) fn global(&mut self, item: &mut Item) -> Result<GlobalId> {
        let parser = &mut item.parser;
        let (first, keyword) = (parser.span(), parser.take().text);
        let id = self.global_named(parser.expect_kind(TokenKind::Global, "a name such as `@time`")?.text, first)?;
        let span = parser.since(first);
        let declared = parser.eat(":").then(|| self.ty(parser)).transpose()?;
        let mut qualifiers = Qualifiers::default();
        let (ty, kind) = match declared {
            _ if keyword == "const" => {
                parser.expect("=")?;
                self.constant_kind(parser, declared)?
            }
            Some(ty) => self.attributes(parser, |reader, mut map| {
                qualifiers = attributes::take_qualifiers(&mut map)?;
                reader.global_kind(keyword, ty, map)
            })?,
            None => return Err(parser.expected("`:` and a type")),
        };
        let global =
            Global { qualifiers, comment: item.comment, ..Global::new(self.module.globals[id].name, ty, kind, span) };
        self.module.globals.set(id, Some(Arc::new(global)));
        Ok(id)
    }

    /// The type and kind of a named constant, from its value.
    pub(crate) fn constant_kind(&mut self, parser: &mut Parser, declared: Option<Type>) -> Result<(Type, GlobalKind)> {
        let first = parser.span();
        match self.initializer(parser, declared.unwrap_or_default())?.value() {
            Value::Const(value) => {
                Ok((declared.unwrap_or(self.module.constants[value].ty), GlobalKind::Constant(value)))
            }
            _ => Err(Diagnostic::error(parser.since(first), "a constant's value is a literal")
                .with_note("`from` and an expression may follow the value")),
        }
    }

    /// The type and kind of any other global.
    pub(crate) fn global_kind(
        &self,
        keyword: &str,
        ty: Type,
        map: Attributes,
    ) -> std::result::Result<(Type, GlobalKind), String> {
        let space = Space::from_name(keyword);
        let kind = match space {
            None if keyword == "override" => GlobalKind::Override { id: attributes::from_map::<OfOverride>(map)?.id },
            None if keyword != "handle" => return Err(format!("`{keyword}` is not a kind of global")),
            Some(space) if !space.is_buffer() && map.is_empty() => GlobalKind::Variable,
            Some(space) if !space.is_buffer() => return Err("a variable has no attributes".to_owned()),
            _ => {
                let given: OfResource = attributes::from_map(map)?;
                let texture = given.sampler_of.as_ref().map(|name| self.global_named(name, Span::NONE)).transpose();
                let sampler_of = texture.map_err(|error| error.to_string())?;
                GlobalKind::Resource(crate::ir::Resource { sampler_of, ..given.resource() })
            }
        };
        Ok((space.map_or(ty, |space| Type::pointer(space, ty)), kind))
    }

    pub(super) fn initial_value(&mut self, parser: &mut Parser, id: GlobalId) -> Result<()> {
        let global = &self.module.globals[id];
        if parser.eat(if matches!(global.kind, GlobalKind::Constant(_)) { "from" } else { "=" }) {
            let init = self.initializer(parser, global.ty.pointee().unwrap_or(global.ty))?;
            self.module.globals[id].init = Some(init);
        }
        self.module.globals[id].notation = self.notation(parser)?;
        Ok(())
    }
}

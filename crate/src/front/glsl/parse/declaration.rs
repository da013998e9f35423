//! Items, declarations, types and qualifiers.

use super::{Parsed, Parser};
use crate::front::glsl::limits::MAX_PARAMETERS;
use crate::front::glsl::syntax::ast::{
    ArraySizes, Declaration, Declarator, Function, InterfaceBlock, Item, ItemKind, Name, Param, Qualifiers, TypeBase,
    TypeSpec,
};
use crate::front::glsl::syntax::token::Kind;
use crate::front::glsl::syntax::words::{Keyword, Qualifier};

impl Parser<'_> {
    pub(super) fn item(&mut self) -> Parsed<Item> {
        let first = self.at;
        let kind = self.item_kind()?;
        Ok(Item { kind, extent: self.since(first) })
    }

    fn item_kind(&mut self) -> Parsed<ItemKind> {
        let first = self.at;
        if self.eat(Kind::Semicolon) {
            return Ok(ItemKind::Nothing);
        }
        if self.keyword() == Some(Keyword::Precision) {
            return self.precision().map(|(precision, ty)| ItemKind::Precision(precision, ty));
        }
        let qualifiers = self.qualifiers()?;
        let after_name = self.is_name_at(self.at).then(|| self.token(self.at + 1).kind);
        let kind = match after_name {
            None if self.is(Kind::Semicolon) => ItemKind::Qualify(qualifiers, Vec::new()),
            Some(Kind::OpenBrace) if !qualifiers.is_empty() => ItemKind::Block(self.interface_block(qualifiers)?),
            Some(Kind::Semicolon | Kind::Comma)
                if qualifiers.has(Qualifier::Invariant) || qualifiers.has(Qualifier::Precise) =>
            {
                ItemKind::Qualify(qualifiers, self.separated(|parser| parser.name("a variable"))?)
            }
            _ => {
                let ty = self.type_spec("a declaration")?;
                if self.is_name_at(self.at) && self.token(self.at + 1).kind == Kind::OpenParen {
                    return self.function(qualifiers, ty).map(ItemKind::Function);
                }
                ItemKind::Variables(self.declarators(qualifiers, ty, first)?)
            }
        };
        self.semicolon().map(|()| kind)
    }

    fn separated<T>(&mut self, mut one: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut all = vec![one(self)?];
        while self.eat(Kind::Comma) {
            all.push(one(self)?);
        }
        Ok(all)
    }

    /// A precision statement: the precision, and the type.
    pub(super) fn precision(&mut self) -> Parsed<(Name, Name)> {
        self.at += 1;
        if self.keyword() != Some(Keyword::Qualifier(Qualifier::Precision)) {
            return Err(self.expected("`lowp`, `mediump` or `highp`"));
        }
        let precision = self.take_word();
        let ty = self.name("a type")?;
        self.semicolon().map(|()| (precision, ty))
    }

    fn qualifiers(&mut self) -> Parsed<Qualifiers> {
        let mut qualifiers = Qualifiers::default();
        loop {
            match self.keyword() {
                Some(Keyword::Qualifier(qualifier)) => qualifiers.words.push((qualifier, self.take_word())),
                Some(Keyword::Layout) => {
                    let open = self.at + 1;
                    self.at += 2;
                    qualifiers.layout.extend(self.separated(|parser| {
                        let name = parser.name("a layout qualifier")?;
                        Ok((name, if parser.eat(Kind::Assign) { Some(parser.assignment()?) } else { None }))
                    })?);
                    self.close(Kind::CloseParen, open)?;
                }
                // `buffer` is a qualifier in `layout(std430) buffer;`, though no word follows it.
                None if !qualifiers.layout.is_empty() && self.token(self.at).text(self.words) == "buffer" => {
                    qualifiers.words.push((Qualifier::Buffer, self.take_word()));
                }
                _ => return Ok(qualifiers),
            }
        }
    }

    pub(super) fn array_sizes(&mut self) -> Parsed<ArraySizes> {
        let (mut sizes, depth) = (Vec::new(), self.depth);
        while self.eat(Kind::OpenBracket) {
            let open = self.at - 1;
            self.deepen()?;
            sizes.push(if self.is(Kind::CloseBracket) { None } else { Some(self.assignment()?) });
            self.close(Kind::CloseBracket, open)?;
        }
        self.depth = depth;
        Ok(sizes)
    }

    fn type_spec(&mut self, what: &str) -> Parsed<TypeSpec> {
        let first = self.at;
        let base = if self.eat_keyword(Keyword::Struct) {
            let name = if self.is(Kind::OpenBrace) { None } else { Some(self.name("the struct's name")?) };
            self.struct_names.extend(name.map(|name| name.symbol));
            TypeBase::Struct { name, members: self.nested(Self::members)? }
        } else {
            TypeBase::Named(self.name(what)?)
        };
        Ok(TypeSpec { base, sizes: self.array_sizes()?, extent: self.since(first) })
    }

    fn members(&mut self) -> Parsed<Vec<Declaration>> {
        let open = self.at;
        self.expect(Kind::OpenBrace)?;
        let mut members = Vec::new();
        while members.is_empty() || !matches!(self.kind(), Kind::CloseBrace | Kind::End) {
            let member = self.declaration()?;
            if member.declarators.is_empty() {
                return Err(self.expected("the member's name"));
            }
            self.semicolon()?;
            members.push(Declaration { extent: self.since(member.extent.first), ..member });
        }
        self.close(Kind::CloseBrace, open).map(|()| members)
    }

    fn interface_block(&mut self, qualifiers: Qualifiers) -> Parsed<InterfaceBlock> {
        let name = self.take_word();
        let members = self.members()?;
        let instance = if self.at_declarator() { Some(self.declarator()?) } else { None };
        Ok(InterfaceBlock { qualifiers, name, members, instance })
    }

    /// Tells `} name;` from a `}` that lacks its semicolon before the next declaration.
    fn at_declarator(&self) -> bool {
        self.is_name_at(self.at) && !(self.token(self.at).starts_line && self.token(self.at + 1).kind == Kind::Word)
    }

    /// A declaration, up to its semicolon.
    pub(super) fn declaration(&mut self) -> Parsed<Declaration> {
        let first = self.at;
        let qualifiers = self.qualifiers()?;
        let ty = self.type_spec("a type")?;
        self.declarators(qualifiers, ty, first)
    }

    fn declarators(&mut self, qualifiers: Qualifiers, ty: TypeSpec, first: u32) -> Parsed<Declaration> {
        // The grammar lets a list start with a type alone, as in `struct Light { … }, lights[2];`.
        let bare = !self.eat(Kind::Comma)
            && (self.is(Kind::Semicolon) || matches!(ty.base, TypeBase::Struct { .. }) && !self.at_declarator());
        let declarators = if bare { Vec::new() } else { self.separated(Self::declarator)? };
        Ok(Declaration { qualifiers, ty, declarators, extent: self.since(first) })
    }

    fn declarator(&mut self) -> Parsed<Declarator> {
        let name = self.name("a name")?;
        let sizes = self.array_sizes()?;
        let init = if self.eat(Kind::Assign) { Some(self.initializer()?) } else { None };
        Ok(Declarator { name, sizes, init, extent: self.since(name.token) })
    }

    fn function(&mut self, qualifiers: Qualifiers, result: TypeSpec) -> Parsed<Function> {
        let name = self.take_word();
        let mut params = Vec::new();
        if !self.open_list()? {
            params = self.separated(Self::param)?;
            self.close(Kind::CloseParen, name.token + 1)?;
        }
        if let Some(extra) = params.get(MAX_PARAMETERS) {
            return Err(self.error(extra.extent, format!("a function can have at most {MAX_PARAMETERS} parameters")));
        }
        let body = match self.kind() {
            Kind::OpenBrace => Some(self.block()?),
            _ if self.eat(Kind::Semicolon) => None,
            _ => return Err(self.expected("`{` or `;`")),
        };
        Ok(Function { qualifiers, result, name, params, body })
    }

    fn param(&mut self) -> Parsed<Param> {
        let first = self.at;
        let qualifiers = self.qualifiers()?;
        let ty = self.type_spec("a parameter's type")?;
        let name = if self.is(Kind::Word) { Some(self.name("the parameter's name")?) } else { None };
        Ok(Param { qualifiers, ty, name, sizes: self.array_sizes()?, extent: self.since(first) })
    }
}

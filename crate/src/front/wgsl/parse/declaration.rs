//! Imports, directives and the declarations of a module.

use super::{Attributes, Chain, Parsed, Parser, error};
use crate::front::wgsl::ast::{
    Declaration, DeclarationKind, ExprIds, Field, Filter, Function, Import, Keyword, Name, Variable,
};
use crate::front::wgsl::lexer::Kind;
use crate::front::wgsl::limits::MAX_PARAMETERS;
use crate::ir::Symbol;
use crate::source::Span;

impl Parser<'_> {
    pub(super) fn global(&mut self, chain: &mut Chain) -> Parsed<()> {
        if self.eat(";") {
            return Ok(());
        }
        let (first, first_reference) = (self.at, self.file.references.len());
        let attributes = self.attributes(chain)?;
        if matches!(self.token().text, "import" | "enable" | "requires" | "diagnostic") {
            self.refuse(&attributes, "a directive")?;
            return self.directive(attributes.is_kept);
        }
        if self.at > first && self.is("{") {
            self.refuse(&attributes, "a group of declarations")?;
            return self.bracketed(|parser| parser.group(attributes.is_kept));
        }
        let Some((name, mut kind)) = self.conditional(attributes.is_kept, Self::declaration)? else {
            self.file.references.truncate(first_reference);
            return Ok(());
        };
        let span = self.since(first);
        match (&mut kind, attributes.filters.first()) {
            (DeclarationKind::Function(function), _) => function.filters.extend(scoped(&attributes, span)),
            (_, Some(&(_, span))) => return Err(error(span, "`@diagnostic` is for functions and statements")),
            _ => {}
        }
        let gap_start =
            first.checked_sub(1).map_or(self.file.source.span(0..0).start, |last| self.tokens[last].span.end);
        let references = first_reference..self.file.references.len();
        self.file.declarations.push(Declaration {
            kind,
            name,
            attributes: attributes.list,
            span,
            gap_start,
            references,
        });
        Ok(())
    }

    /// `@if(FEATURE) { … }` around declarations.
    fn group(&mut self, is_kept: bool) -> Parsed<()> {
        let (declarations, imports) = (self.file.declarations.len(), self.file.imports.len());
        let (references, mut chain) = (self.file.references.len(), None);
        self.expect("{")?;
        while !self.eat("}") {
            self.global(&mut chain)?;
        }
        if !is_kept {
            self.file.declarations.truncate(declarations);
            self.file.imports.truncate(imports);
            self.file.references.truncate(references);
        }
        Ok(())
    }

    /// An error if there is any attribute but a condition.
    pub(super) fn refuse(&self, attributes: &Attributes, what: &str) -> Parsed<()> {
        let first =
            attributes.list.first().map(|attribute| attribute.span).or(attributes.filters.first().map(|it| it.1));
        first.map_or(Ok(()), |span| Err(error(span, format!("{what} cannot have this attribute"))))
    }

    fn directive(&mut self, is_kept: bool) -> Parsed<()> {
        let keyword = self.token();
        if !self.file.declarations.is_empty() {
            return Err(error(keyword.span, format!("`{}` must come before all declarations", keyword.text)));
        }
        self.at += 1;
        match keyword.text {
            "import" => {
                let mut imports = Vec::new();
                self.import_tree(Vec::new(), &mut imports)?;
                self.file.imports.extend(imports.into_iter().filter(|_| is_kept));
            }
            "diagnostic" => {
                let filter = self.filter()?;
                if is_kept
                    && self
                        .file
                        .filters
                        .iter()
                        .any(|other| other.rule == filter.rule && other.severity != filter.severity)
                {
                    return Err(error(keyword.span, "an earlier directive gives this rule another severity"));
                }
                self.file.filters.extend(is_kept.then_some(filter));
            }
            _ => loop {
                let name = self.word("the name of an extension")?;
                let names = if keyword.text == "enable" { &mut self.file.enables } else { &mut self.file.requires };
                names.extend(is_kept.then_some(name));
                if !self.eat(",") || self.is(";") {
                    break;
                }
            },
        }
        self.expect(";")
    }

    /// `a::b`, `a::b as c` or `a::{b, c::d}`
    fn import_tree(&mut self, mut path: Vec<Symbol>, imports: &mut Vec<Import>) -> Parsed<()> {
        loop {
            if self.eat("{") {
                if self.is("}") {
                    return Err(self.expected("a name to import"));
                }
                return self.list("}", |parser| match parser.is("{") {
                    true => Err(parser.expected("a name to import")),
                    false => parser.bracketed(|parser| parser.import_tree(path.clone(), imports)),
                });
            }
            let text = self.token().text;
            let is_start = path.iter().all(|&segment| &self.module[segment] == "super");
            if text == "as" || (text == "super" && !is_start) || (text == "package" && !path.is_empty()) {
                return Err(self.expected("the name of a module or an item"));
            }
            let mut name = self.word("the name of a module or an item")?;
            path.push(name.symbol);
            if matches!(text, "super" | "package") {
                self.expect("::")?;
            } else if !self.eat("::") {
                if self.eat("as") {
                    name = self.name("a name")?;
                }
                imports.push(Import { path, name });
                return Ok(());
            }
        }
    }

    fn declaration(&mut self) -> Parsed<(Option<Name>, DeclarationKind)> {
        let keyword = self.token();
        let (name, kind) = match keyword.text {
            "var" | "const" | "override" => {
                let variable = self.variable()?;
                (Some(variable.name), DeclarationKind::Variable(variable))
            }
            _ if self.eat("const_assert") => (None, DeclarationKind::Assertion(self.expression()?)),
            _ if self.eat("alias") => {
                let name = self.name("the name of the alias")?;
                self.expect("=")?;
                (Some(name), DeclarationKind::Alias(self.named("a type")?))
            }
            _ if self.eat("struct") => {
                let name = self.name("the name of the struct")?;
                self.expect("{")?;
                if self.is("}") {
                    return Err(self.expected("a member"));
                }
                return Ok((Some(name), DeclarationKind::Struct(self.fields("}", "the name of a member")?)));
            }
            _ if self.eat("fn") => {
                let name = self.name("the name of the function")?;
                return Ok((Some(name), DeclarationKind::Function(self.function()?)));
            }
            "let" => return Err(error(keyword.span, "`let` is for functions: at module scope, write `const`")),
            _ => return Err(self.expected("a declaration")),
        };
        self.expect(";").map(|()| (name, kind))
    }

    /// From its keyword up to its semicolon.
    pub(super) fn variable(&mut self) -> Parsed<Variable> {
        let keyword = match self.token().text {
            "var" => Keyword::Var,
            "let" => Keyword::Let,
            "const" => Keyword::Const,
            _ => Keyword::Override,
        };
        self.at += 1;
        let template = if keyword == Keyword::Var { self.template()? } else { ExprIds::new() };
        let name = self.name("a name")?;
        let ty = if self.eat(":") { Some(self.named("a type")?) } else { None };
        if matches!(keyword, Keyword::Let | Keyword::Const) && !self.is("=") {
            return Err(self.expected("`=` and a value"));
        }
        let init = if self.eat("=") { Some(self.expression()?) } else { None };
        if ty.is_none() && init.is_none() {
            return Err(error(name.span, format!("`{}` needs a type or a value", &self.module[name.symbol])));
        }
        Ok(Variable { keyword, name, template, ty, init })
    }

    fn fields(&mut self, close: &str, what: &str) -> Parsed<Vec<Field>> {
        let (mut fields, mut chain) = (Vec::new(), None);
        self.list(close, |parser| {
            let (first, first_reference) = (parser.at, parser.file.references.len());
            let attributes = parser.attributes(&mut chain)?;
            if let Some(&(_, span)) = attributes.filters.first() {
                return Err(error(span, "`@diagnostic` is for functions and statements"));
            }
            let name = parser.name(what)?;
            parser.expect(":")?;
            let ty = parser.named("a type")?;
            if parser.is(";") && close == "}" {
                return Err(error(parser.token().span, "the members of a struct are separated by commas"));
            }
            let span = if parser.is(",") { parser.since(first).to(parser.token().span) } else { parser.since(first) };
            match attributes.is_kept {
                true => fields.push(Field { name, ty, attributes: attributes.list, span }),
                false => parser.file.references.truncate(first_reference),
            }
            Ok(())
        })?;
        Ok(fields)
    }

    fn function(&mut self) -> Parsed<Function> {
        self.expect("(")?;
        let params = self.fields(")", "the name of a parameter")?;
        if let Some(extra) = params.get(MAX_PARAMETERS) {
            return Err(error(extra.span, format!("a function can have at most {MAX_PARAMETERS} parameters")));
        }
        let (mut result, mut result_attributes) = (None, Vec::new());
        if self.eat("->") {
            result_attributes = self.attributes(&mut None)?.list;
            result = Some(self.named("a type")?);
        }
        if self.token().kind == Kind::Word {
            return Err(self.expected("`{`"));
        }
        // The parameters are in the scope of the body's own declarations.
        params.iter().try_for_each(|param| self.declare(param.name).map(drop))?;
        let body = self.block_in_scope(|_| Ok(false))?;
        let locals = std::mem::take(&mut self.function);
        let (local_count, carried, filters) = (locals.names.len(), locals.carried, locals.filters);
        Ok(Function { params, result, result_attributes, body, local_count, carried, filters })
    }
}

/// The filters among some attributes, for the code that those stand before.
pub(super) fn scoped(attributes: &Attributes, scope: Span) -> impl Iterator<Item = Filter> {
    attributes.filters.iter().map(move |&(filter, _)| Filter { scope, ..filter })
}

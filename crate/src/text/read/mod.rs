//! Reads IR text.
//!
//! Items may name later ones, so the text is first cut into items, which are then read kind by kind.

mod declarations;
mod function;
mod operand;
mod types;

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::Value as Json;

pub(super) use types::is_type_word;

use super::VERSION;
use super::attributes::{self, Attributes};
use crate::diagnostic::Diagnostic;
use crate::ir::{self, Function, FunctionId, GlobalId, Id, InstId, Module, Space, Symbol, Table, Type};
use crate::options::Stage;
use crate::registry::syntax::{Parser, TokenKind};
use crate::registry::{FragmentDefinition, Result, Stack};
use crate::source::{SourceFile, Span};

/// How many ids a module may leave unused. Past that, its functions are numbered afresh.
const MAX_UNUSED_IDS: usize = 1 << 21;

/// The verified module that a text describes.
pub(crate) fn parse(file: &SourceFile, stack: &Stack) -> Result<Module> {
    let mut reader = Reader::new(stack);
    let mut items = reader.split(file)?;
    let mut of_kind = |kind: Kind| items.extract_if(.., move |item| item.kind == kind).collect::<Vec<_>>();
    let fragments =
        of_kind(Kind::Fragment).into_iter().map(|mut item| FragmentDefinition::parse_alone(&mut item.parser));
    reader.define_fragments(fragments.collect::<Result<_>>()?)?;
    let (mut globals, mut functions) = (of_kind(Kind::Global), of_kind(Kind::Function));
    globals.iter().try_for_each(|item| reader.reserve_global(item.parser.peek_second().text, item.parser.span()))?;
    for mut item in items {
        reader.settings_or_struct(&mut item)?;
        item.finish()?;
    }
    let ids = globals.iter_mut().map(|item| reader.global(item)).collect::<Result<Vec<_>>>()?;
    for (item, id) in globals.iter_mut().zip(ids) {
        reader.initial_value(&mut item.parser, id)?;
        item.finish()?;
    }
    let heads = functions.iter_mut().map(|item| reader.function_head(item)).collect::<Result<Vec<_>>>()?;
    for (item, head) in functions.iter_mut().zip(heads) {
        reader.function_body(&mut item.parser, head)?;
        item.finish()?;
    }
    ir::verify(&reader.module)?;
    keep_ids(&mut reader.module, &reader.ids);
    Ok(reader.module)
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Comment,
    SettingsOrStruct,
    Fragment,
    Global,
    Function,
}

impl Kind {
    /// The kind of item that starts here, if one does.
    fn at(parser: &Parser) -> Option<Kind> {
        match parser.peek().text {
            "comment" => Some(Kind::Comment),
            "settings" | "header" | "struct" => Some(Kind::SettingsOrStruct),
            "fragment" if parser.peek_second().text != "fn" => Some(Kind::Fragment),
            word if word == "fn" || Stage::from_name(word).is_some() => Some(Kind::Function),
            "const" | "override" | "handle" => Some(Kind::Global),
            word => Space::from_name(word).map(|_| Kind::Global),
        }
    }
}

struct Item<'a> {
    kind: Kind,
    parser: Parser<'a>,
    comment: Option<Symbol>,
}

impl Item<'_> {
    fn finish(&self) -> Result<()> {
        if self.parser.at_end() { Ok(()) } else { Err(self.parser.expected(A_DECLARATION)) }
    }
}

const A_DECLARATION: &str = "a declaration such as `fn`, `struct`, `const` or `uniform` on a new line";

/// A module being read, and what its names stand for. The JSON graph's reader uses it too.
pub(crate) struct Reader {
    pub module: Module,
    stack: Stack,
    structs: FxHashMap<String, Type>,
    globals: FxHashMap<String, GlobalId>,
    functions: FxHashMap<String, FunctionId>,
    body: Option<function::OpenFunction>,
    /// The ids that the text gives to each function's values.
    ids: Vec<(FunctionId, Vec<(InstId, u32)>)>,
    constant_lanes: usize,
}

impl Reader {
    pub(crate) fn new(stack: &Stack) -> Reader {
        Reader {
            module: Module::default(),
            stack: stack.clone(),
            structs: FxHashMap::default(),
            globals: FxHashMap::default(),
            functions: FxHashMap::default(),
            body: None,
            ids: Vec::new(),
            constant_lanes: 0,
        }
    }

    /// An item starts with its keyword, first on a line and outside all brackets.
    fn split<'a>(&mut self, file: &'a SourceFile) -> Result<Vec<Item<'a>>> {
        let mut parser = Parser::new(file);
        version(&mut parser)?;
        let (mut items, mut comment) = (Vec::new(), None);
        while !parser.at_end() {
            let kind = Kind::at(&parser).ok_or_else(|| parser.expected(A_DECLARATION))?;
            let (start, mut depth) = (parser.take().start, 0);
            if kind == Kind::Comment {
                comment = Some(self.strings(&mut parser)?);
                continue;
            }
            while !(parser.at_end() || depth <= 0 && parser.peek().starts_line && Kind::at(&parser).is_some()) {
                let text = parser.take().text;
                depth += i32::from(matches!(text, "(" | "[" | "{")) - i32::from(matches!(text, ")" | "]" | "}"));
            }
            items.push(Item { kind, parser: Parser::within(file, start..parser.position()), comment: comment.take() });
        }
        Ok(items)
    }

    pub(crate) fn define_fragments(&mut self, definitions: Vec<FragmentDefinition>) -> Result<()> {
        let names: Vec<_> = definitions.iter().map(|definition| definition.name.clone()).collect();
        self.stack = self.stack.defining("this module", definitions)?;
        // Ids follow the order of the text, not that of first use.
        names.iter().try_for_each(|name| self.op_named(name, &[]).map(drop))
    }

    /// One or more strings, as the lines of a text.
    fn strings(&mut self, parser: &mut Parser) -> Result<Symbol> {
        let mut text = parser.string()?;
        while parser.peek().kind == TokenKind::String {
            text.push('\n');
            text += &parser.string()?;
        }
        Ok(self.module.symbol(&text))
    }

    /// Reads `[key = value, flag]`, if it is there, and gives it to `apply`.
    fn attributes<T>(
        &mut self,
        parser: &mut Parser,
        apply: impl FnOnce(&mut Self, Attributes) -> std::result::Result<T, String>,
    ) -> Result<T> {
        let (first, mut map) = (parser.span(), Attributes::new());
        if parser.eat("[") {
            parser.list("]", |parser| {
                let key = parser.name()?.text;
                let value = if parser.eat("=") { attribute(parser)? } else { Json::Bool(true) };
                Ok(map.insert(key, value))
            })?;
        }
        apply(self, map).map_err(|message| Diagnostic::error(parser.since(first), message))
    }

    /// `as [attributes]`, at the end of the line of an instruction or a global.
    fn notation(&mut self, parser: &mut Parser) -> Result<Option<Arc<ir::Notation>>> {
        if !at_notation(parser) {
            return Ok(None);
        }
        parser.take();
        self.attributes(parser, |reader, map| attributes::read_notation(&mut reader.module, map))
    }

    /// The source name in `%name.3`, `@"odd name"` or `Name`, and the number after it.
    pub(crate) fn split_name(&mut self, token: &str, span: Span) -> Result<(Option<Symbol>, Option<u32>)> {
        let text = token.strip_prefix(['%', '@']).unwrap_or(token);
        let (name, number) = match text.rsplit_once('.') {
            Some((name, number)) if !text.ends_with('"') => (name, number),
            _ if text.starts_with(|first: char| first.is_ascii_digit()) && text.parse::<u32>().is_ok() => ("", text),
            _ => (text, ""),
        };
        let name = match name {
            "" if number.is_empty() => return Err(Diagnostic::error(span, format!("expected a name after `{token}`"))),
            "" => None,
            quoted if quoted.len() > 1 && quoted.starts_with('"') && quoted.ends_with('"') => {
                Some(self.module.symbol(&Parser::unquote(quoted, span)?))
            }
            word => Some(self.module.symbol(word)),
        };
        Ok((name, number.parse().ok()))
    }

    /// The source name of a struct, global or function.
    pub(crate) fn item_name(&mut self, token: &str, span: Span) -> Result<Symbol> {
        Ok(self.split_name(token, span)?.0.unwrap_or_else(|| self.module.symbol(token.trim_start_matches('@'))))
    }
}

fn version(parser: &mut Parser) -> Result<()> {
    if !parser.eat("slir") {
        return Err(parser.expected(&format!("`slir {VERSION}`, which starts IR text")));
    }
    let (span, version) = (parser.span(), parser.number()?);
    match version.integer().is_some_and(|number| (1..=VERSION.into()).contains(&number)) {
        true => Ok(()),
        false => Err(Diagnostic::error(
            span,
            format!("this is IR text version {version}; versions up to {VERSION} can be read"),
        )),
    }
}

fn at_notation(parser: &Parser) -> bool {
    parser.at("as") && parser.peek_second().text == "["
}

fn attribute(parser: &mut Parser) -> Result<Json> {
    let outer = parser.enter()?;
    let value = match parser.peek().kind {
        TokenKind::String => parser.string()?.into(),
        TokenKind::Word | TokenKind::Global => parser.take().text.into(),
        TokenKind::Number => {
            let number = parser.number()?;
            number.integer().map_or(number.to_f64().into(), |whole| (whole as u64).into())
        }
        _ if parser.eat("[") => parser.list("]", attribute)?.into(),
        _ => return Err(parser.expected("a name, a number or a string")),
    };
    parser.leave(outer);
    Ok(value)
}

fn declare<T>(names: &mut FxHashMap<String, T>, name: &str, span: Span, meaning: T) -> Result<()> {
    match names.insert(name.to_owned(), meaning) {
        Some(_) => Err(Diagnostic::error(span, format!("`{name}` is defined twice"))),
        None => Ok(()),
    }
}

fn look_up<T: Copy>(names: &FxHashMap<String, T>, what: &str, name: &str, span: Span) -> Result<T> {
    names.get(name).copied().ok_or_else(|| {
        Diagnostic::error(span, format!("unknown {what} `{name}`"))
            .with_suggestion(name, names.keys().map(|key| &**key))
    })
}

/// Gives instructions the ids that a text or a graph had for them, and the rest the lowest that are free.
pub(crate) fn keep_ids(module: &mut Module, ids: &[(FunctionId, Vec<(InstId, u32)>)]) {
    let mut spare = MAX_UNUSED_IDS;
    for (id, wanted) in ids {
        let function: &mut Function = &mut module.functions[*id];
        let highest = wanted.iter().map(|&(_, number)| number as usize).max().unwrap_or(0);
        let Some(left) = spare.checked_sub(highest.saturating_sub(function.id_bound())) else { continue };
        spare = left;
        let (mut new_ids, mut taken) = (Table::<InstId, Option<InstId>>::default(), FxHashSet::default());
        for &(inst, number) in wanted.iter().filter(|&&(_, number)| taken.insert(number as usize)) {
            new_ids[inst] = Some(InstId::new(number as usize));
        }
        let mut free = (0..).filter(|number| !taken.contains(number)).map(InstId::new);
        for inst in (0..function.id_bound()).map(InstId::new) {
            new_ids[inst] = new_ids[inst].or_else(|| free.next());
        }
        function.renumber(|inst| new_ids[inst].unwrap_or(inst));
    }
}

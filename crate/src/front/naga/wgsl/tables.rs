//! naga takes 2,047 elements in an array's constructor, and browsers 32,767. A longer table goes through naga as a
//! private variable, with its elements in pieces after the end of the text.

use std::fmt::Write;
use std::num::NonZeroU32;
use std::ops::Range;

use naga::{ArraySize, Expression, Module, Span, Type, TypeInner};
use rustc_hash::FxHashMap;

use super::tokens::Tokens;
use super::{ADDED, overwrite};

const PIECE: usize = 2047;

/// Token positions.
struct Table {
    keyword: usize,
    /// Between `array<` and the comma before the length.
    element_type: Option<Range<usize>>,
    /// The bracket or comma before each element, and after the last.
    separators: Vec<usize>,
    close: usize,
}

/// Rewrites `text`, which has the offsets of `tokens`.
pub(crate) fn split(tokens: &Tokens, text: &mut String) {
    for declaration in tokens.declarations().into_iter().filter(|declaration| declaration.len() > 2 * PIECE) {
        let mut next = declaration.start;
        while let Some(keyword) = (next..declaration.end).find(|&index| tokens.at(index) == "array") {
            let table = Table::at(tokens, keyword, declaration.end);
            next = table.as_ref().map_or(keyword, |table| table.close) + 1;
            if let Some(table) = table.filter(|table| table.separators.len() > PIECE + 1) {
                table.split(tokens, &declaration, text);
            }
        }
    }
}

impl Table {
    /// `array(…)`, `array<T, N>(…)` or `array<T, N> = array(…)`.
    fn at(tokens: &Tokens, mut keyword: usize, end: usize) -> Option<Table> {
        let (mut open, mut element_type) = (keyword + 1, None);
        while tokens.at(open) == "<" {
            let (commas, close) = list(tokens, open, end, ["<", ">"])?;
            (element_type, open) = (Some(open + 1..*commas.first()?), close + 1);
            if tokens.at(open) == "=" && tokens.at(open + 1) == "array" {
                (keyword, open) = (open + 1, open + 2);
            }
        }
        let (commas, close) = list(tokens, open, end, ["(", ")"]).filter(|_| tokens.at(open) == "(")?;
        let separators = [open].into_iter().chain(commas).chain((tokens.at(close - 1) != ",").then_some(close));
        Some(Table { keyword, element_type, separators: separators.collect(), close })
    }

    /// A table in any other place is left for naga to refuse.
    fn split(&self, tokens: &Tokens, declaration: &Range<usize>, text: &mut String) -> Option<()> {
        let is_initializer = tokens.at(self.keyword.wrapping_sub(1)) == "=" && tokens.at(self.close + 1) == ";";
        let (name, mut ty) = (tokens.declared_name(declaration.clone())?, None);
        let name = match tokens.at(name - 1) {
            "fn" => {
                // Any other name might be a local one, which the pieces would not see.
                let is_type = |index: usize| matches!(tokens.at(index + 1), "(" | "<" | ">");
                (self.separators[0]..self.close).all(|index| !tokens.is_word(index) || is_type(index)).then_some(())?;
                let statement =
                    (declaration.start..self.keyword).rfind(|&at| matches!(tokens.at(at), ";" | "{" | "}"))? + 1;
                if tokens.at(statement) == "const" {
                    overwrite(text, tokens.bytes(statement, statement), "let");
                }
                let name = format!("{ADDED}table{}", self.keyword);
                overwrite(text, tokens.bytes(self.keyword, self.close), &name);
                name
            }
            _ if is_initializer && matches!(tokens.at(declaration.start), "const" | "var") => {
                overwrite(text, tokens.bytes(declaration.start, declaration.end - 1), "");
                tokens.at(name).to_owned()
            }
            _ => return None,
        };
        let (count, source) = (self.separators.len() - 1, |first, last| &tokens.text[tokens.bytes(first, last)]);
        let array =
            |length| self.element_type.as_ref().map(|ty| format!("array<{}, {length}>", source(ty.start, ty.end - 1)));
        for start in (0..count).step_by(PIECE) {
            let end = count.min(start + PIECE);
            let elements = source(self.separators[start] + 1, self.separators[end] - 1);
            let piece = format!("= {}({elements})", array(end - start).as_deref().unwrap_or("array"));
            write!(text, "\nvar<private> {name}{ADDED}{start} {piece};").ok()?;
            // Without a type in the source, naga infers that of the elements, and `join` corrects the length.
            ty.get_or_insert(array(count).map_or(piece, |array| format!(": {array}")));
        }
        write!(text, "\nvar<private> {name} {};", ty?).ok()
    }
}

/// The commas directly between a pair of brackets, and the closing one.
fn list(tokens: &Tokens, first: usize, end: usize, [opener, closer]: [&str; 2]) -> Option<(Vec<usize>, usize)> {
    let (mut commas, mut depth, mut templates) = (Vec::new(), 0, 0);
    for index in (first..end).take_while(|&index| tokens.at(index) != ";") {
        match tokens.at(index) {
            token if token == opener => depth += 1,
            token if token == closer && depth == 1 => return Some((commas, index)),
            token if token == closer => depth -= 1,
            "<" if templates > 0 || tokens.at(index - 1) == "array" => templates += 1,
            ">" if templates > 0 => templates -= 1,
            "," if depth == 1 && templates == 0 => commas.push(index),
            _ => {}
        }
    }
    None
}

/// Gives each table the elements of its pieces, which are left as single unset values.
pub(crate) fn join(module: &mut Module) -> Option<()> {
    let mut tables = FxHashMap::<String, (Vec<_>, _)>::default();
    for (_, piece) in module.global_variables.iter_mut() {
        let Some((table, _)) = piece.name.as_ref()?.rsplit_once(ADDED).filter(|(table, _)| !table.is_empty()) else {
            continue;
        };
        let (Expression::Compose { components, .. }, &TypeInner::Array { base, stride, .. }) =
            (&module.global_expressions[piece.init.take()?], &module.types[piece.ty].inner)
        else {
            return None;
        };
        tables.entry(table.to_owned()).or_insert((Vec::new(), (base, stride))).0.extend_from_slice(components);
        piece.ty = base;
    }
    for (_, table) in module.global_variables.iter_mut() {
        let Some((components, (base, stride))) = tables.remove(table.name.as_ref()?) else { continue };
        let size = ArraySize::Constant(NonZeroU32::new(components.len() as u32)?);
        table.ty =
            module.types.insert(Type { name: None, inner: TypeInner::Array { base, size, stride } }, Span::UNDEFINED);
        table.init =
            Some(module.global_expressions.append(Expression::Compose { ty: table.ty, components }, Span::UNDEFINED));
    }
    Some(())
}

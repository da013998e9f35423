//! WGSL text to a naga module.

mod comments;
mod limits;
mod mend;
mod mentions;
mod notation;
mod prepare;
mod tables;
mod text;
mod tokens;

use std::ops::Range;

pub(crate) use self::mend::with_variables_for_lets;
pub(crate) use self::notation::add_notation;
pub(crate) use self::prepare::{ELECT, filter_end};
pub(crate) use self::text::Text;
pub(crate) use self::tokens::Tokens;
use super::errors::{self, Locate};
use crate::diagnostic::Diagnostic;
pub(crate) use crate::naga_validator::validate;
use crate::source::Span;

/// In the name of whatever is declared after the end of the user's text. It is a letter that no keyboard has.
pub(crate) const ADDED: char = 'ǂ';

/// Replaces some bytes by text that is no longer, so that all others keep their offsets.
pub(crate) fn overwrite(text: &mut String, bytes: Range<usize>, with: &str) {
    text.replace_range(bytes.clone(), &(with.to_owned() + &" ".repeat(bytes.len() - with.len())));
}

/// The text that naga should read in place of the user's, unless that is past a limit.
pub(crate) fn prepared(tokens: &Tokens, locate: Locate) -> Result<String, Diagnostic> {
    limits::check(tokens).map_err(|excess| Diagnostic::error(locate(excess.bytes), excess.message))?;
    let mut text = prepare::prepare(tokens);
    tables::split(tokens, &mut text);
    Ok(text)
}

pub(crate) fn parse(text: &str, locate: Locate) -> Result<naga::Module, Diagnostic> {
    let mut module = naga::front::wgsl::parse_str(text).map_err(|error| errors::from_parser(&error, locate))?;
    tables::join(&mut module)
        .ok_or_else(|| Diagnostic::error(Span::NONE, "the elements of a long array must be constants"))?;
    mend::mend(&mut module).map_err(|name| {
        let tokens = Tokens::new(text);
        let declared = (1..tokens.list.len()).find(|&index| tokens.at(index) == name && tokens.at(index - 1) == "fn");
        let span = declared.map_or(Span::NONE, |index| locate(tokens.list[index].range()));
        Diagnostic::error(span, format!("`{name}` can reach its end without returning a value"))
    })?;
    Ok(module)
}

//! The preprocessor's output, and the way from its tokens back to the source.

use std::borrow::Cow;

use super::token::{ExpansionId, Token};
use super::words::Symbol;
use crate::diagnostic::Diagnostic;
use crate::source::Span;

/// A run of tokens in a [`Stream`], both ends included. Unlike a span, it can point inside a macro's replacement.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Extent {
    pub first: u32,
    pub last: u32,
}

impl Extent {
    pub(crate) const ALL: Extent = Extent { first: 0, last: u32::MAX };

    pub(crate) fn at(token: u32) -> Extent {
        Extent { first: token, last: token }
    }
}

/// The position of a definition in [`Stream::macros`].
pub(crate) type MacroId = usize;

#[derive(Debug)]
pub(crate) struct Macro {
    pub name: Symbol,
    /// The name in the definition.
    pub span: Span,
    pub parameters: Option<Vec<Symbol>>,
    pub body: Vec<Token>,
    /// The comments above and beside the definition, as positions in [`Stream::comments`].
    pub comments: std::ops::Range<usize>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Expansion {
    pub definition: MacroId,
    /// The expansion that supplied the macro's name.
    pub parent: ExpansionId,
    /// The outermost use, which is what the user sees in the code.
    pub site: Span,
    pub depth: u32,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Comment {
    /// The comment's own token.
    pub token: Token,
    /// The position in [`Stream::tokens`] of what follows it.
    pub before: u32,
}

#[derive(Debug, Default)]
pub(crate) struct Stream {
    /// Ends with a token of the kind `End`.
    pub tokens: Vec<Token>,
    pub comments: Vec<Comment>,
    pub macros: Vec<Macro>,
    pub expansions: Vec<Expansion>,
    /// What follows each `#pragma`.
    pub pragmas: Vec<Span>,
}

impl Stream {
    pub(crate) fn expansion(&self, id: ExpansionId) -> Option<&Expansion> {
        self.expansions.get((id.0 as usize).checked_sub(1)?)
    }

    /// An expansion and those around it, innermost first.
    fn ancestry(&self, id: ExpansionId) -> impl Iterator<Item = (ExpansionId, &Expansion)> {
        let entry = |id| Some((id, self.expansion(id)?));
        std::iter::successors(entry(id), move |(_, inner)| entry(inner.parent))
    }

    /// Where the user sees a token.
    pub(crate) fn site(&self, token: &Token) -> Span {
        self.expansion(token.expansion).map_or(token.span, |expansion| expansion.site)
    }

    pub(crate) fn span(&self, extent: Extent) -> Span {
        self.site(&self.tokens[extent.first as usize]).to(self.site(&self.tokens[extent.last as usize]))
    }

    pub(crate) fn starts_in_macro(&self, extent: Extent) -> bool {
        self.tokens[extent.first as usize].expansion != ExpansionId::default()
    }

    /// The macros without parameters whose replacement is exactly these tokens, innermost first.
    pub(crate) fn macros_spelling(&self, extent: Extent) -> impl Iterator<Item = MacroId> {
        let (first, last) = (extent.first as usize, extent.last as usize);
        self.ancestry(self.tokens[first].expansion).filter_map(move |(id, expansion)| {
            let inside = |at: usize| self.ancestry(self.tokens[at].expansion).any(|(outer, _)| outer == id);
            let exact = self.macros[expansion.definition].parameters.is_none()
                && !inside(last + 1)
                && !first.checked_sub(1).is_some_and(inside)
                && (first..=last).rev().all(inside);
            exact.then_some(expansion.definition)
        })
    }

    /// An error at some tokens. If they come from a macro, it shows the definition as well as the use.
    pub(crate) fn error(&self, extent: Extent, message: impl Into<Cow<'static, str>>) -> Diagnostic {
        let (first, last) = (&self.tokens[extent.first as usize], &self.tokens[extent.last as usize]);
        let error = Diagnostic::error(self.span(extent), message);
        if first.expansion == last.expansion {
            self.with_macro(error, &Token { span: first.span.to(last.span), ..*first })
        } else {
            self.with_macro(self.with_macro(error, first), last)
        }
    }

    /// Adds the place in a macro's definition from which a token comes.
    pub(crate) fn with_macro(&self, error: Diagnostic, token: &Token) -> Diagnostic {
        match self.expansion(token.expansion) {
            Some(_) if !token.span.is_none() => error.with_label(token.span, "from this macro definition"),
            _ => error,
        }
    }
}

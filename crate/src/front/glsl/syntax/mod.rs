//! Words, tokens and the syntax tree.

pub(crate) mod ast;
pub(crate) mod lexer;
pub(crate) mod literal;
pub(crate) mod stream;
pub(crate) mod token;
pub(crate) mod words;

//! Words, tokens and the syntax tree.

pub mod ast;
pub mod lexer;
pub mod literal;
pub mod stream;
pub mod token;
pub mod words;

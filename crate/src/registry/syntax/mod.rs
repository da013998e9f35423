//! The invocation syntax, `name(argument, key = argument)`, which IR text, fragments, rewrite rules and NNEF share.

mod expr;
mod lexer;
mod parser;

pub use expr::{BinaryOperator, Expr, ExprKind, Invocation, Name, Number, UnaryOperator};
pub(crate) use lexer::{TokenKind, is_word};
pub(crate) use parser::{MAX_NESTING, Parser};

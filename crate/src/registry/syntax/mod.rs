//! The invocation syntax, `name(argument, key = argument)`, which IR text, fragments, rewrite rules and NNEF share.

mod expr;
mod lexer;
mod parser;

pub use expr::{Argument, BinaryOperator, Expr, ExprKind, Invocation, Name, Number, UnaryOperator};
pub use lexer::{Token, TokenKind, is_word};
pub use parser::{MAX_NESTING, Parser};

//! Expressions, and how they are written.

use std::fmt::{self, Display, Formatter};

use crate::source::Span;

/// An identifier.
#[derive(Clone, Debug, PartialEq)]
pub struct Name {
    /// As it was written.
    pub text: String,
    /// Where it was written.
    pub span: Span,
}

/// An expression of the invocation syntax.
#[derive(Clone, Debug, PartialEq)]
pub struct Expr {
    /// What it is.
    pub kind: ExprKind,
    /// Where it was written.
    pub span: Span,
}

/// The forms of an [`Expr`].
#[derive(Clone, Debug, PartialEq)]
pub enum ExprKind {
    /// `x`.
    Name(String),
    /// `1.5`, `7u`.
    Number(Number),
    /// `true`, `false`.
    Bool(bool),
    /// `"xy"`, without its quotes and escapes.
    String(String),
    /// `[a, b]`
    Array(Vec<Expr>),
    /// `(a, b)`
    Tuple(Vec<Expr>),
    /// `f(x, axis = 1)`.
    Invocation(Box<Invocation>),
    /// `-x`, `!x`.
    Unary(UnaryOperator, Box<Expr>),
    /// `a + b`.
    Binary(BinaryOperator, Box<[Expr; 2]>),
    /// `base[index]`
    Index(Box<[Expr; 2]>),
    /// `base[start:end]`
    Slice {
        /// What is sliced.
        base: Box<Expr>,
        /// The first index, if not 0.
        start: Option<Box<Expr>>,
        /// One past the last, if not the length.
        end: Option<Box<Expr>>,
    },
    /// `then if condition else otherwise`, held in that order.
    Choice(Box<[Expr; 3]>),
    /// `[for name in array, ... if filter yield item]`
    Comprehension {
        /// Each pattern, with what it runs through.
        loops: Vec<(Expr, Expr)>,
        /// The condition after `if`.
        filter: Option<Box<Expr>>,
        /// What follows `yield`.
        item: Box<Expr>,
    },
}

/// `name<generic>(arguments)`
#[derive(Clone, Debug, PartialEq)]
pub struct Invocation {
    pub(crate) name: Name,
    pub(crate) generic: Option<Name>,
    pub(crate) arguments: Vec<Argument>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Argument {
    /// The `key` of `key = value`.
    pub key: Option<Name>,
    pub value: Expr,
}

/// A numeric literal. It keeps its digits, so that each type rounds it only once.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Number {
    /// With the sign, without the suffix.
    digits: String,
    /// One of [`Number::SUFFIXES`], or empty.
    pub(crate) suffix: &'static str,
}

impl Number {
    /// For `u64`, `i64`, `f64`, `u32`, `i32`, `f32` and `f16`.
    pub(crate) const SUFFIXES: [&str; 7] = ["lu", "li", "lf", "u", "i", "f", "h"];

    pub(crate) fn parse(text: &str) -> Option<Number> {
        let is_hex = text.trim_start_matches('-').starts_with("0x");
        let applies = |suffix: &&str| text.ends_with(suffix) && !(is_hex && suffix.ends_with('f'));
        let suffix = Self::SUFFIXES.into_iter().find(applies).unwrap_or("");
        let number = Number { digits: text[..text.len() - suffix.len()].to_owned(), suffix };
        (number.integer().is_some() || number.digits.parse::<f64>().is_ok()).then_some(number)
    }

    /// The value, if it is written without a point or an exponent.
    pub(crate) fn integer(&self) -> Option<i128> {
        let (sign, digits) = self.digits.strip_prefix('-').map_or((1, &*self.digits), |digits| (-1, digits));
        let (radix, digits) = digits.strip_prefix("0x").map_or((10, digits), |digits| (16, digits));
        u64::from_str_radix(digits, radix).ok().map(|magnitude| sign * i128::from(magnitude))
    }

    pub(crate) fn to_f64(&self) -> f64 {
        self.digits.parse().unwrap_or_else(|_| self.integer().unwrap_or(0) as f64)
    }

    pub(crate) fn to_f32(&self) -> f32 {
        self.digits.parse().unwrap_or_else(|_| self.to_f64() as f32)
    }

    pub(super) fn negate(&mut self) {
        self.digits = self.digits.strip_prefix('-').map_or_else(|| format!("-{}", self.digits), str::to_owned);
    }
}

/// An operator before its operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnaryOperator {
    /// `-`.
    Negate,
    /// `!`.
    Not,
}

impl UnaryOperator {
    /// The op that the operator is short for.
    pub(crate) fn op_name(self) -> &'static str {
        match self {
            UnaryOperator::Negate => "neg",
            UnaryOperator::Not => "not",
        }
    }
}

/// An operator between two operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BinaryOperator {
    pub(crate) symbol: &'static str,
    /// The op that the operator is short for.
    pub(crate) op_name: &'static str,
    pub(super) precedence: u8,
}

impl BinaryOperator {
    pub(super) const POWER_PRECEDENCE: u8 = 6;

    /// NNEF's operators, which all associate to the left.
    pub(super) fn from_symbol(text: &str) -> Option<Self> {
        let (symbol, op_name, precedence) = match text {
            "in" => ("in", "in", 1),
            "&&" => ("&&", "and", 2),
            "||" => ("||", "or", 2),
            "<" => ("<", "lt", 3),
            "<=" => ("<=", "le", 3),
            ">" => (">", "gt", 3),
            ">=" => (">=", "ge", 3),
            "==" => ("==", "eq", 3),
            "!=" => ("!=", "ne", 3),
            "+" => ("+", "add", 4),
            "-" => ("-", "sub", 4),
            "*" => ("*", "mul", 5),
            "/" => ("/", "div", 5),
            "^" => ("^", "pow", Self::POWER_PRECEDENCE),
            _ => return None,
        };
        Some(BinaryOperator { symbol, op_name, precedence })
    }
}

impl Expr {
    /// An expression that the compiler made, which has no place in a source.
    pub fn new(kind: ExprKind) -> Expr {
        Expr { kind, span: Span::NONE }
    }

    /// The op name and the unnamed operands of an invocation or an operator: `a + b` gives the same as `add(a, b)`.
    pub(crate) fn as_call(&self) -> Option<(&str, Vec<&Expr>)> {
        match &self.kind {
            ExprKind::Invocation(invocation) => Some((&invocation.name.text, invocation.positional().collect())),
            ExprKind::Unary(operator, operand) => Some((operator.op_name(), vec![operand])),
            ExprKind::Binary(operator, operands) => Some((operator.op_name, operands.iter().collect())),
            _ => None,
        }
    }
}

impl Invocation {
    pub(crate) fn new(name: &str, operands: impl IntoIterator<Item = Expr>) -> Invocation {
        let arguments = operands.into_iter().map(|value| Argument { key: None, value }).collect();
        Invocation { name: Name { text: name.to_owned(), span: Span::NONE }, generic: None, arguments }
    }

    /// Adds `key = value`.
    pub(crate) fn with(mut self, key: &str, value: Expr) -> Invocation {
        self.arguments.push(Argument { key: Some(Name { text: key.to_owned(), span: Span::NONE }), value });
        self
    }

    pub(crate) fn positional(&self) -> impl Iterator<Item = &Expr> {
        self.arguments.iter().filter(|argument| argument.key.is_none()).map(|argument| &argument.value)
    }

    pub(crate) fn named(&self) -> impl Iterator<Item = (&Name, &Expr)> {
        self.arguments.iter().filter_map(|argument| Some((argument.key.as_ref()?, &argument.value)))
    }
}

impl From<Invocation> for Expr {
    fn from(invocation: Invocation) -> Expr {
        Expr::new(ExprKind::Invocation(Box::new(invocation)))
    }
}

fn write_list<T: Display>(f: &mut Formatter, items: impl IntoIterator<Item = T>) -> fmt::Result {
    items.into_iter().enumerate().try_for_each(|(at, item)| write!(f, "{}{item}", if at == 0 { "" } else { ", " }))
}

impl Display for Number {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, "{}{}", self.digits, self.suffix)
    }
}

impl Display for Argument {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match &self.key {
            Some(key) => write!(f, "{} = {}", key.text, self.value),
            None => self.value.fmt(f),
        }
    }
}

impl Display for Invocation {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        f.write_str(&self.name.text)?;
        if let Some(generic) = &self.generic {
            write!(f, "<{}>", generic.text)?;
        }
        f.write_str("(")?;
        write_list(f, &self.arguments)?;
        f.write_str(")")
    }
}

/// An expression inside an operator, in parentheses if it is an operator itself.
struct Nested<'a>(&'a Expr);

impl Display for Nested<'_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self.0.kind {
            ExprKind::Unary(..) | ExprKind::Binary(..) | ExprKind::Choice(_) => write!(f, "({})", self.0),
            _ => self.0.fmt(f),
        }
    }
}

impl Display for Expr {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let optional = |expr: &Option<Box<Expr>>| expr.as_ref().map(ToString::to_string).unwrap_or_default();
        match &self.kind {
            ExprKind::Name(name) => f.write_str(name),
            ExprKind::Number(number) => number.fmt(f),
            ExprKind::Bool(value) => value.fmt(f),
            ExprKind::String(text) => write!(f, "{text:?}"),
            ExprKind::Array(items) => f.write_str("[").and(write_list(f, items)).and(f.write_str("]")),
            ExprKind::Tuple(items) => f.write_str("(").and(write_list(f, items)).and(f.write_str(")")),
            ExprKind::Invocation(invocation) => invocation.fmt(f),
            ExprKind::Unary(UnaryOperator::Negate, operand) => write!(f, "-{}", Nested(operand)),
            ExprKind::Unary(UnaryOperator::Not, operand) => write!(f, "!{}", Nested(operand)),
            ExprKind::Binary(operator, pair) => {
                write!(f, "{} {} {}", Nested(&pair[0]), operator.symbol, Nested(&pair[1]))
            }
            ExprKind::Index(pair) => write!(f, "{}[{}]", Nested(&pair[0]), pair[1]),
            ExprKind::Slice { base, start, end } => {
                write!(f, "{}[{}:{}]", Nested(base), optional(start), optional(end))
            }
            ExprKind::Choice(parts) => write!(f, "{} if {} else {}", Nested(&parts[0]), Nested(&parts[1]), parts[2]),
            ExprKind::Comprehension { loops, filter, item } => {
                f.write_str("[for ")?;
                write_list(f, loops.iter().map(|(name, array)| format!("{name} in {}", Nested(array))))?;
                filter.iter().try_for_each(|filter| write!(f, " if {}", Nested(filter)))?;
                write!(f, " yield {item}]")
            }
        }
    }
}

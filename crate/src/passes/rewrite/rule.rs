//! Rules, and how they are read: `[exact | fast] pattern => result [if condition, …]`, one a line.

use std::borrow::Cow;

use super::condition::{Condition, Property};
use crate::diagnostic::Diagnostic;
use crate::ir::{Module, Scalar, Type};
use crate::ops::Op;
use crate::registry::syntax::{Expr, ExprKind, Parser};
use crate::registry::{FragmentDefinition, Stack, literal};
use crate::source::{SourceFile, Span};

/// The most ops, names and numbers in one rule.
const MAX_RULE_TERMS: usize = u64::BITS as usize;
/// The most rules that a user can give.
const MAX_RULES: usize = 2000;

type Result<T> = std::result::Result<T, Diagnostic>;

/// What a call in a rule stands for.
#[derive(Clone, Copy, Debug)]
pub(super) enum Head {
    /// With the type that it is told, or `Void`.
    Op(Op, Type),
    /// A fragment has another id in each module, so it goes by its name: this one of [`Rule::fragments`].
    Fragment(u8),
    /// `vec(…)`: a vector of whatever its parts make.
    Vector,
}

/// The terms that a call takes, as a bit for each index. Operands are numbered in order, so a set says it all.
#[derive(Clone, Copy, Debug)]
pub(super) struct Operands(pub u64);

impl Iterator for Operands {
    type Item = usize;

    fn next(&mut self) -> Option<usize> {
        let first = (self.0 != 0).then(|| self.0.trailing_zeros() as usize)?;
        self.0 &= self.0 - 1;
        Some(first)
    }
}

/// It holds no pointer, so the built-in table is plain data that loading the program does not touch.
#[derive(Clone, Copy, Debug)]
pub(super) enum Term {
    /// By the index of the term that names it first.
    Variable(usize),
    /// Without a suffix, it takes the type that its place needs.
    Number(f64, Option<Scalar>),
    Call(Head, Operands),
}

#[derive(Clone, Debug)]
pub(super) struct Rule {
    /// The pattern comes first, each call before its operands.
    pub terms: Cow<'static, [Term]>,
    /// The index of the result, which is also the length of the pattern.
    pub result: usize,
    pub conditions: Cow<'static, [Condition]>,
    pub fragments: Cow<'static, [Cow<'static, str>]>,
    pub is_exact: bool,
    /// Without its mark. A built-in rule has none.
    pub span: Span,
    /// How a built-in rule is written.
    pub text: &'static str,
}

impl Rule {
    pub(crate) fn is_users(&self) -> bool {
        !self.span.is_none()
    }
}

/// Reads a user's rules, and skips the definitions of fragments.
pub(super) fn parse_file(file: &SourceFile, registries: &Stack) -> Result<Vec<Rule>> {
    let (mut rules, mut scratch, mut parser) = (Vec::new(), Module::default(), Parser::new(file));
    while !parser.at_end() {
        if parser.at("fragment") {
            FragmentDefinition::parse(&mut parser)?;
            continue;
        }
        if rules.len() == MAX_RULES {
            return Err(Diagnostic::limit(parser.span(), format!("there can be at most {MAX_RULES} rules")));
        }
        // Each line is read by itself, or one that starts with a minus would continue the rule above it.
        let start = parser.peek().start;
        let end = file.text[start..].find(['\r', '\n']).map_or(file.text.len(), |length| start + length);
        rules.push(parse_line(Parser::within(file, start..end), registries, &mut scratch)?);
        parser = Parser::within(file, end..file.text.len());
    }
    Ok(rules)
}

/// Reads the one rule that the parser has. `scratch` takes the fragments that it names.
pub(super) fn parse_line(mut parser: Parser, registries: &Stack, scratch: &mut Module) -> Result<Rule> {
    let (terms, names, fragments) = Default::default();
    let rule = Reader { registries, scratch, terms, names, fragments, binds: true }.rule(&mut parser)?;
    parser.eat(";");
    if parser.at_end() { Ok(rule) } else { Err(parser.expected("the end of the line")) }
}

struct Reader<'a> {
    registries: &'a Stack,
    scratch: &'a mut Module,
    terms: Vec<Term>,
    names: Vec<(String, usize)>,
    fragments: Vec<Cow<'static, str>>,
    /// Whether a new name is a new variable, as in the pattern.
    binds: bool,
}

impl Reader<'_> {
    fn rule(mut self, parser: &mut Parser) -> Result<Rule> {
        let is_exact = parser.eat("exact") || !parser.eat("fast");
        parser.eat(":");
        let first = parser.span();
        let pattern = parser.operator_expression()?;
        self.term(&pattern)?;
        if !matches!(self.terms[0], Term::Call(..)) {
            return Err(Diagnostic::error(pattern.span, "a pattern must be an op, such as `add(a, b)`"));
        }
        parser.expect("=>")?;
        self.binds = false;
        let result = self.term(&parser.operator_expression()?)?;
        let mut conditions = Vec::new();
        while parser.eat(if conditions.is_empty() { "if" } else { "," }) {
            conditions.push(self.condition(&parser.operator_expression()?)?);
        }
        let (terms, conditions, fragments) = (self.terms.into(), conditions.into(), self.fragments.into());
        Ok(Rule { terms, result, conditions, fragments, is_exact, span: parser.since(first), text: "" })
    }

    fn condition(&mut self, expr: &Expr) -> Result<Condition> {
        let (name, args) = expr.as_call().unwrap_or_default();
        let comparison = [Op::Lt, Op::Le, Op::Gt, Op::Ge].into_iter().find(|op| op.def().name == name);
        match (Property::from_name(name), comparison, &args[..]) {
            (Some(property), _, [only]) => Ok(Condition::Has(property, self.term(only)?)),
            (_, Some(op), [a, b]) => Ok(Condition::Compares(op, [self.term(a)?, self.term(b)?])),
            _ => {
                let known: Vec<&str> = Property::ALL.iter().map(|property| property.name()).collect();
                let note = format!("a condition is `<`, `<=`, `>`, `>=` or one of: {}", known.join("(x), ") + "(x)");
                Err(Diagnostic::error(expr.span, "unknown condition").with_note(note).with_suggestion(name, known))
            }
        }
    }

    fn term(&mut self, expr: &Expr) -> Result<usize> {
        let index = self.terms.len();
        if index == MAX_RULE_TERMS {
            return Err(Diagnostic::limit(expr.span, format!("a rule can have at most {MAX_RULE_TERMS} terms")));
        }
        self.terms.push(Term::Variable(index));
        self.terms[index] = match &expr.kind {
            ExprKind::Name(name) => Term::Variable(self.variable(name, index, expr.span)?),
            ExprKind::Bool(value) => Term::Number(f64::from(u8::from(*value)), Some(Scalar::Bool)),
            ExprKind::Number(number) if number.suffix.is_empty() => Term::Number(number.to_f64(), None),
            _ if let Some((scalar, bits)) = literal::read(expr, None)? => {
                Term::Number(scalar.decode(bits), Some(scalar))
            }
            ExprKind::Index(pair) => self.call(Head::Op(Op::Extract, Type::Void), pair.iter().collect())?,
            _ => {
                let (head, args) = self.head(expr)?;
                self.call(head, args)?
            }
        };
        Ok(index)
    }

    fn call(&mut self, head: Head, args: Vec<&Expr>) -> Result<Term> {
        let mut operands = Operands(0);
        for arg in args {
            operands.0 |= 1 << self.term(arg)?;
        }
        Ok(Term::Call(head, operands))
    }

    fn variable(&mut self, name: &str, index: usize, span: Span) -> Result<usize> {
        match self.names.iter().find(|(known, _)| known == name) {
            Some(&(_, first)) => Ok(first),
            None if self.binds => {
                self.names.push((name.to_owned(), index));
                Ok(index)
            }
            None => Err(Diagnostic::error(span, format!("`{name}` is not in the pattern"))
                .with_suggestion(name, self.names.iter().map(|(known, _)| known.as_str()))),
        }
    }

    fn head<'e>(&mut self, expr: &'e Expr) -> Result<(Head, Vec<&'e Expr>)> {
        let error = |message: String| Diagnostic::error(expr.span, message);
        let (name, mut args) = expr.as_call().ok_or_else(|| error(format!("`{expr}` cannot be part of a rule")))?;
        let invocation = if let ExprKind::Invocation(invocation) = &expr.kind { Some(&**invocation) } else { None };
        let told = invocation.and_then(|invocation| invocation.generic.as_ref());
        let told =
            told.map(|ty| literal::named_type(&ty.text).ok_or_else(|| error(format!("unknown type `{}`", ty.text))));
        match literal::named_type(name) {
            _ if name == "vec" => return Ok((Head::Vector, args)),
            Some(ty @ Type::Scalar(_)) if args.len() == 1 => return Ok((Head::Op(Op::Convert, ty), args)),
            Some(ty @ Type::Vector(..)) if args.len() == 1 => return Ok((Head::Op(Op::Splat, ty), args)),
            Some(ty) => return Ok((Head::Op(Op::Construct, ty), args)),
            None => {}
        }
        let named: Vec<_> = invocation.iter().flat_map(|invocation| invocation.named()).collect();
        let found = self.registries.deserialize(self.scratch, name, &named, expr.span)?;
        if found.swapped {
            args.reverse();
        }
        let (head, fits) = match found.op {
            Op::Fragment(id) => {
                let head = Head::Fragment(self.fragments.len() as u8);
                self.fragments.push(name.to_owned().into());
                (head, self.scratch.fragments[id].params.len() == args.len())
            }
            op if !op.is_evaluable() => return Err(error(format!("`{name}` is not a pure op on numbers"))),
            op => (Head::Op(op, told.transpose()?.unwrap_or(found.declared)), op.def().accepts_count(args.len())),
        };
        if fits { Ok((head, args)) } else { Err(error(format!("`{name}` does not take {} operands", args.len()))) }
    }
}

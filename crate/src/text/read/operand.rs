//! Operands: names, literals and nested invocations.

use super::function::OpenFunction;
use super::{Reader, is_type_word, look_up};
use crate::diagnostic::Diagnostic;
use crate::ir::{Function, Initializer, MAX_LANES, Scalar, Space, Type, Value};
use crate::ops::{self, Effect, Op, Signature};
use crate::registry::syntax::{Expr, Name, Parser, TokenKind};
use crate::registry::{Resolved, Result, literal};
use crate::source::Span;

/// The most scalars in all the distinct constants of a text or a graph.
const MAX_CONSTANT_LANES: usize = 4 * MAX_LANES;

impl Reader {
    /// An expression outside any function. `expected` types its literals, or is `Void`.
    pub(crate) fn initializer(&mut self, parser: &mut Parser, expected: Type) -> Result<Initializer> {
        let scratch = OpenFunction::new(Function::new(self.module.symbol("initializer"), expected, parser.span()));
        let outer = self.body.replace(scratch);
        let value = self.operand(parser, expected.scalar());
        let scratch = std::mem::replace(&mut self.body, outer).expect("it was just set");
        Ok(Initializer::extract(&scratch.function, value?))
    }

    /// An invocation is added to the open body as an instruction.
    pub(super) fn operand(&mut self, parser: &mut Parser, hint: Option<Scalar>) -> Result<Value> {
        let (span, token) = (parser.span(), parser.peek());
        let value = match token.kind {
            TokenKind::Local => self.local_named(parser.take().text, span)?.into(),
            TokenKind::Global if !self.at_type(parser) => self.global_named(parser.take().text, span)?.into(),
            TokenKind::Word | TokenKind::Global if !literal::WORDS.contains(&token.text) => {
                let outer = parser.enter()?;
                let applied = self.invocation(parser, Type::Void);
                parser.leave(outer);
                return applied;
            }
            _ => self.literal(parser, hint)?,
        };
        Ok(value)
    }

    fn literal(&mut self, parser: &mut Parser, hint: Option<Scalar>) -> Result<Value> {
        let not_an_operand = parser.expected("an operand");
        if !parser.at("-") && !matches!(parser.peek().kind, TokenKind::Number | TokenKind::Word) {
            return Err(not_an_operand);
        }
        let (scalar, bits) = literal::read(&parser.operator_expression()?, hint)?.ok_or(not_an_operand)?;
        Ok(self.module.constant(Type::Scalar(scalar), &[bits]))
    }

    pub(super) fn at_type(&self, parser: &Parser) -> bool {
        let text = parser.peek().text;
        is_type_word(text) || (self.structs.contains_key(text) && parser.peek_second().text == "(")
    }

    /// `op(operands)`, `op<type>(operands)`, `call @f(operands)` or `type(parts)`.
    pub(super) fn invocation(&mut self, parser: &mut Parser, declared: Type) -> Result<Value> {
        let first = parser.span();
        if self.at_type(parser) {
            let ty = self.ty(parser)?;
            let (parts, _) = self.arguments(parser, ty.scalar())?;
            return self.composite(ty, parts, parser.since(first));
        }
        let name = parser.name()?;
        let callee = (name.text == "call").then(|| self.callee(parser)).transpose()?;
        let mut generic = None;
        if parser.eat("<") {
            generic = Some(self.ty(parser)?);
            parser.expect(">")?;
        }
        let (mut operands, named) = self.arguments(parser, None)?;
        let resolved = match callee {
            Some(op) => Resolved { op, declared: Type::Void, swapped: false },
            None => self.op_named(&name, &named)?,
        };
        if matches!(resolved.op.def().effect, Effect::Control | Effect::Terminator) {
            return Err(Diagnostic::error(name.span, format!("`{}` cannot be an operand", name.text)));
        }
        if resolved.swapped {
            operands.reverse();
        }
        let declared = generic.unwrap_or(if declared == Type::Void { resolved.declared } else { declared });
        self.apply(resolved.op, declared, operands, parser.since(first))
    }

    pub(crate) fn op_named(&mut self, name: &Name, named: &[(Name, Expr)]) -> Result<Resolved> {
        let named: Vec<_> = named.iter().map(|(key, value)| (key, value)).collect();
        self.stack.deserialize(&mut self.module, &name.text, &named, name.span)
    }

    pub(crate) fn callee(&self, parser: &mut Parser) -> Result<Op> {
        let (span, name) = (parser.span(), parser.expect_kind(TokenKind::Global, "a function such as `@f`")?.text);
        look_up(&self.functions, "function", name, span).map(Op::Call)
    }

    fn arguments(&mut self, parser: &mut Parser, hint: Option<Scalar>) -> Result<Arguments> {
        let (mut operands, mut named) = (Vec::new(), Vec::new());
        parser.expect("(")?;
        while parser.continues_list(")", operands.is_empty() && named.is_empty())? {
            match parser.key()? {
                Some(key) => named.push((key, parser.expression()?)),
                None => operands.push(self.operand(parser, hint)?),
            }
        }
        Ok((operands, named))
    }

    fn result_type(&self, op: Op, declared: Type, operands: &[Value], span: Span) -> Result<Type> {
        let args: Vec<Type> = operands.iter().map(|&operand| self.value_type(operand)).collect();
        let index = operands.get(1).and_then(|&index| self.module.as_index(index));
        let declared = match (op, declared, args.first()) {
            (Op::Var, Type::Void, Some(&held)) => Type::pointer(Space::Function, held),
            (Op::Var, held, _) if held.pointee().is_none() && held != Type::Void => {
                Type::pointer(Space::Function, held)
            }
            (_, Type::Void, _) if op.def().declares_type => {
                let name = op.def().name;
                return Err(Diagnostic::error(span, format!("`{name}` needs a type, as in `%x: vec2f = {name}(…)`")));
            }
            _ => declared,
        };
        let signature = Signature { module: &self.module, op, declared, args: &args, index };
        signature.result().map_err(|message| Diagnostic::error(span, message))
    }

    fn apply(&mut self, op: Op, declared: Type, operands: Vec<Value>, span: Span) -> Result<Value> {
        let ty = self.result_type(op, declared, &operands, span)?;
        Ok(self.body().emit(op, ty, &operands, span).into())
    }

    /// `type(parts)`: a constant if every part is a literal. No parts give zero, and one scalar fills a vector.
    fn composite(&mut self, ty: Type, parts: Vec<Value>, span: Span) -> Result<Value> {
        let lanes = self.module.types.lanes(ty);
        if lanes > MAX_LANES || !self.module.types.is_constructible(ty) {
            return Err(Diagnostic::limit(span, format!("a value has a fixed size of at most {MAX_LANES} scalars")));
        }
        let op = match (ty, &parts[..]) {
            (Type::Scalar(_), [_]) => Op::Convert,
            (Type::Vector(..), [only]) if matches!(self.value_type(*only), Type::Scalar(_)) => Op::Splat,
            _ => Op::Construct,
        };
        if !parts.iter().all(|part| matches!(part, Value::Const(_))) {
            return self.apply(op, ty, parts, span);
        }
        let known = self.module.constants.iter().len();
        let folded = match parts.is_empty() {
            true => None,
            false => self.result_type(op, ty, &parts, span).map(|_| ops::fold(&mut self.module, op, ty, &parts))?,
        };
        let value = folded.unwrap_or_else(|| self.module.zero(ty));
        self.constant_lanes += lanes * (self.module.constants.iter().len() - known);
        if self.constant_lanes > MAX_CONSTANT_LANES {
            return Err(Diagnostic::limit(
                span,
                format!("the constants hold over {MAX_CONSTANT_LANES} scalars in all"),
            ));
        }
        Ok(value)
    }
}

type Arguments = (Vec<Value>, Vec<(Name, Expr)>);

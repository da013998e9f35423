//! Expressions and types. WGSL wants parentheses wherever the order of operators would surprise.

use smallvec::smallvec;

use super::{Parsed, Parser, error};
use crate::diagnostic::Diagnostic;
use crate::front::wgsl::ast::{Expr, ExprId, ExprIds, ExprKind, Reference};
use crate::front::wgsl::lexer::Kind;
use crate::front::wgsl::limits::MAX_BRACKETS;
use crate::front::wgsl::number;

const MULTIPLICATIVE: &[&str] = &["*", "/", "%"];
const ADDITIVE: &[&str] = &["+", "-"];
const SHIFTS: &[&str] = &["<<", ">>"];
const COMPARISONS: &[&str] = &["<", ">", "<=", ">=", "==", "!="];
const BITWISE: &[&str] = &["&", "|", "^"];
const LOGICAL: &[&str] = &["&&", "||"];
const UNARY: &[&str] = &["-", "!", "~", "*", "&"];

/// The operator of a compound assignment such as `+=`.
pub(super) fn compound_operator(sign: &str) -> Option<&'static str> {
    let operator = sign.strip_suffix('=')?;
    [MULTIPLICATIVE, ADDITIVE, SHIFTS, BITWISE].into_iter().flatten().copied().find(|&known| known == operator)
}

impl Parser<'_> {
    fn add(&mut self, kind: ExprKind, first: usize) -> ExprId {
        self.file.exprs.push(Expr { kind, span: self.since(first) });
        ExprId(self.file.exprs.len() - 1)
    }

    fn operator(&self, among: &[&'static str]) -> Option<&'static str> {
        let token = &self.tokens[self.at];
        if token.kind == Kind::Sign { among.iter().copied().find(|&sign| sign == token.text) } else { None }
    }

    fn take_operator(&mut self, among: &[&'static str]) -> Option<&'static str> {
        self.operator(among).inspect(|_| self.at += 1)
    }

    /// Parses something that may nest.
    pub(super) fn bracketed<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.brackets == MAX_BRACKETS {
            let message = format!("brackets, members and unary operators are nested more than {MAX_BRACKETS} deep");
            return Err(Box::new(Diagnostic::limit(self.token().span, message)));
        }
        self.brackets += 1;
        let parsed = parse(self);
        self.brackets -= 1;
        parsed
    }

    pub(super) fn expression(&mut self) -> Parsed<ExprId> {
        let first = self.at;
        let mut left = self.unary()?;
        if matches!(self.token().text, "," | ")" | ";" | "]") {
            return Ok(left);
        }
        if let Some(operator) = self.operator(BITWISE) {
            while self.eat(operator) {
                let right = self.unary()?;
                left = self.add(ExprKind::Binary(operator, left, right), first);
            }
        } else {
            left = self.comparison(left, first)?;
            let operator = self.operator(LOGICAL);
            while let Some(operator) = operator.filter(|operator| self.eat(operator)) {
                let start = self.at;
                let right = self.unary().and_then(|operand| self.comparison(operand, start))?;
                left = self.add(ExprKind::Binary(operator, left, right), first);
            }
        }
        match [MULTIPLICATIVE, ADDITIVE, SHIFTS, COMPARISONS, BITWISE, LOGICAL]
            .iter()
            .find_map(|all| self.operator(all))
        {
            Some(next) => Err(error(
                self.token().span,
                format!("WGSL needs parentheses to mix `{next}` with the operator before it"),
            )),
            None => Ok(left),
        }
    }

    fn comparison(&mut self, operand: ExprId, first: usize) -> Parsed<ExprId> {
        let left = self.shift(operand, first)?;
        let Some(operator) = self.take_operator(COMPARISONS) else { return Ok(left) };
        let start = self.at;
        let right = self.unary().and_then(|operand| self.shift(operand, start))?;
        Ok(self.add(ExprKind::Binary(operator, left, right), first))
    }

    fn shift(&mut self, operand: ExprId, first: usize) -> Parsed<ExprId> {
        if let Some(operator) = self.take_operator(SHIFTS) {
            let count = self.unary()?;
            return Ok(self.add(ExprKind::Binary(operator, operand, count), first));
        }
        let mut left = self.product(operand, first)?;
        while let Some(operator) = self.take_operator(ADDITIVE).or_else(|| self.split_minus_minus()) {
            let start = self.at;
            let right = self.unary().and_then(|operand| self.product(operand, start))?;
            left = self.add(ExprKind::Binary(operator, left, right), first);
        }
        Ok(left)
    }

    /// `a--b` subtracts `-b`.
    fn split_minus_minus(&mut self) -> Option<&'static str> {
        let is_followed =
            matches!(self.tokens.get(self.at + 1)?.kind, Kind::Word | Kind::Number) || self.peek(1) == "(";
        (self.is("--") && is_followed).then(|| self.tokens[self.at].text = "-").map(|()| "-")
    }

    fn product(&mut self, mut left: ExprId, first: usize) -> Parsed<ExprId> {
        while let Some(operator) = self.take_operator(MULTIPLICATIVE) {
            let right = self.unary()?;
            left = self.add(ExprKind::Binary(operator, left, right), first);
        }
        Ok(left)
    }

    pub(super) fn unary(&mut self) -> Parsed<ExprId> {
        let first = self.at;
        match self.take_operator(UNARY) {
            Some(operator) => {
                let operand = self.bracketed(Self::unary)?;
                Ok(self.add(ExprKind::Unary(operator, operand), first))
            }
            None => self.primary().and_then(|base| self.postfix(base, first)),
        }
    }

    fn postfix(&mut self, base: ExprId, first: usize) -> Parsed<ExprId> {
        let kind = if self.eat("[") {
            let index = self.bracketed(Self::expression)?;
            self.expect("]")?;
            ExprKind::Index(base, index)
        } else if self.eat(".") {
            ExprKind::Member(base, self.word("the name of a member")?)
        } else {
            return Ok(base);
        };
        let whole = self.add(kind, first);
        self.bracketed(|parser| parser.postfix(whole, first))
    }

    fn primary(&mut self) -> Parsed<ExprId> {
        let (first, token) = (self.at, self.token());
        let kind = match token.kind {
            Kind::Number => {
                let number =
                    number::read(token.text).map_err(|why| error(token.span, format!("`{}` {why}", token.text)))?;
                self.file.numbers.push(token.span);
                self.at += 1;
                ExprKind::Number(number)
            }
            _ if self.eat("true") || self.eat("false") => ExprKind::Bool(token.text == "true"),
            _ if self.eat("(") => {
                let inner = self.bracketed(Self::expression)?;
                return self.expect(")").map(|()| inner);
            }
            _ => {
                let callee = self.named("an expression")?;
                if !self.eat("(") {
                    return Ok(callee);
                }
                self.bracketed(|parser| parser.arguments(callee))?
            }
        };
        Ok(self.add(kind, first))
    }

    fn arguments(&mut self, callee: ExprId) -> Parsed<ExprKind> {
        let (mut args, mut rows, mut row_start) = (ExprIds::new(), Vec::new(), 0);
        self.list(")", |parser| {
            if parser.token().breaks > 0 && !args.is_empty() {
                rows.push((args.len() - std::mem::replace(&mut row_start, args.len())) as u32);
            }
            args.push(parser.expression()?);
            Ok(())
        })?;
        rows.extend((!rows.is_empty()).then_some((args.len() - row_start) as u32));
        Ok(ExprKind::Call { callee, args, rows })
    }

    /// A name or a path, with its template list. All types are written so.
    pub(super) fn named(&mut self, what: &str) -> Parsed<ExprId> {
        let first = self.at;
        let mut path: smallvec::SmallVec<_> = smallvec![self.word(what)?.symbol];
        while self.eat("::") {
            path.push(self.word("the name of a module or an item")?.symbol);
        }
        if let [name] = path[..]
            && let Some(local) = self.use_local(name)?
        {
            return Ok(self.add(ExprKind::Local(local), first));
        }
        let reference = self.file.references.len();
        self.file.references.push(Reference { path, span: self.since(first) });
        let template = self.template()?;
        Ok(self.add(ExprKind::Global(reference, template), first))
    }

    pub(super) fn template(&mut self) -> Parsed<ExprIds> {
        let mut args = ExprIds::new();
        if self.token().kind != Kind::TemplateStart {
            return Ok(args);
        }
        self.at += 1;
        while args.is_empty() || self.token().kind != Kind::TemplateEnd {
            args.push(self.bracketed(Self::expression)?);
            if !self.eat(",") && self.token().kind != Kind::TemplateEnd {
                return Err(self.expected("`,` or `>`"));
            }
        }
        self.at += 1;
        Ok(args)
    }
}

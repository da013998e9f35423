//! Statements, and the scopes of local names.

use super::declaration::scoped;
use super::expression::compound_operator;
use super::{Chain, Parsed, Parser, error};
use crate::diagnostic::{Code, Diagnostic};
use crate::front::wgsl::ast::{Block, Clause, ExprKind, LocalId, Loop, Name, Statement, StatementKind};
use crate::front::wgsl::lexer::Kind;
use crate::front::wgsl::limits::MAX_BLOCKS;
use crate::ir::Symbol;
use crate::source::Span;

/// What a loop's `continuing` block may use.
#[derive(Default)]
pub(super) struct OpenLoop {
    /// The locals of the body, once the `continuing` block has begun.
    body: std::ops::Range<usize>,
    /// The first `continue`, and how many locals had been declared by then.
    first_continue: Option<(Span, usize)>,
}

impl Parser<'_> {
    pub(super) fn declare(&mut self, name: Name) -> Parsed<LocalId> {
        let locals = &mut self.function;
        let local = LocalId(locals.names.len());
        let old = locals.visible.insert(name.symbol, local);
        if let Some(old) = old.filter(|old| old.0 >= locals.scope_start) {
            let error = Diagnostic::error(
                name.span,
                format!("`{}` is already declared in this scope", &self.module[name.symbol]),
            );
            return Err(Box::new(
                error.with_code(Code::Invalid).with_label(locals.names[old.0].span, "first declared here"),
            ));
        }
        locals.hidden.push((name.symbol, old));
        locals.names.push(name);
        Ok(local)
    }

    pub(super) fn use_local(&mut self, name: Symbol) -> Parsed<Option<LocalId>> {
        let locals = &mut self.function;
        let Some(&local) = locals.visible.get(&name) else { return Ok(None) };
        if let Some(open) = locals.loops.iter().find(|open| open.body.contains(&local.0)) {
            if let Some((span, _)) = open.first_continue.filter(|&(_, declared)| declared <= local.0) {
                let message =
                    format!("this `continue` passes over `{}`, which the `continuing` block uses", &self.module[name]);
                return Err(Box::new(Diagnostic::error(span, message).with_code(Code::Invalid)));
            }
            locals.carried.push(local);
        }
        Ok(Some(local))
    }

    fn in_scope<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth == MAX_BLOCKS {
            return Err(Box::new(Diagnostic::limit(
                self.token().span,
                format!("blocks and `else if` are nested more than {MAX_BLOCKS} deep"),
            )));
        }
        let (hidden, first) = (self.function.hidden.len(), self.function.names.len());
        let outer = std::mem::replace(&mut self.function.scope_start, first);
        self.depth += 1;
        let parsed = parse(self)?;
        self.depth -= 1;
        let locals = &mut self.function;
        locals.scope_start = outer;
        for (name, old) in locals.hidden.drain(hidden..).rev() {
            _ = match old {
                Some(old) => locals.visible.insert(name, old),
                None => locals.visible.remove(&name),
            };
        }
        Ok(parsed)
    }

    fn block(&mut self) -> Parsed<Block> {
        self.in_scope(|parser| parser.block_in_scope(|_| Ok(false)))
    }

    /// `last` is tried before each statement. If it takes anything, the block has to end there.
    pub(super) fn block_in_scope(&mut self, mut last: impl FnMut(&mut Self) -> Parsed<bool>) -> Parsed<Block> {
        let (first, mut statements, mut chain) = (self.at, Vec::new(), None);
        let attributes = self.attributes(&mut None)?;
        if let Some(attribute) = attributes.list.first() {
            return Err(error(attribute.span, "a block cannot have this attribute"));
        }
        self.expect("{")?;
        while !self.eat("}") {
            if self.token().kind == Kind::End {
                return Err(Box::new(
                    self.expected("`}`").with_label(self.tokens[first].span, "this block is never closed"),
                ));
            }
            if !self.eat(";") && !self.statement(&mut chain, &mut statements, &mut last)? {
                self.expect("}")?;
                break;
            }
        }
        let span = self.since(first);
        self.function.filters.extend(scoped(&attributes, span));
        Ok(Block { statements, span })
    }

    /// Adds a statement, unless it is turned off. False if it was one that ends its block.
    fn statement(
        &mut self,
        chain: &mut Chain,
        statements: &mut Vec<Statement>,
        last: &mut dyn FnMut(&mut Self) -> Parsed<bool>,
    ) -> Parsed<bool> {
        let first = self.at;
        let attributes = self.attributes(chain)?;
        let is_compound = matches!(self.token().text, "{" | "if" | "switch" | "loop" | "for" | "while");
        if !is_compound || !attributes.list.is_empty() {
            self.refuse(&attributes, "this statement")?;
        }
        if !attributes.is_kept {
            self.conditional(false, |parser| match () {
                _ if parser.eat("continuing") => {
                    parser.in_scope(|parser| parser.block_in_scope(Self::skip_break_if)).map(drop)
                }
                _ if parser.skip_break_if()? => Ok(()),
                _ => parser.statement_kind().map(drop),
            })?;
            return Ok(true);
        }
        if last(self)? {
            return Ok(false);
        }
        let kind = self.statement_kind()?;
        let span = self.since(first);
        self.function.filters.extend(scoped(&attributes, span));
        statements.push(Statement { kind, span, follows_empty_line: self.tokens[first].breaks > 1 });
        Ok(true)
    }

    fn skip_break_if(&mut self) -> Parsed<bool> {
        self.break_if().map(|condition| condition.is_some())
    }

    fn break_if(&mut self) -> Parsed<Option<crate::front::wgsl::ast::ExprId>> {
        if !(self.is("break") && self.peek(1) == "if") {
            return Ok(None);
        }
        self.at += 2;
        let condition = self.expression()?;
        self.expect(";").map(|()| Some(condition))
    }

    fn statement_kind(&mut self) -> Parsed<StatementKind> {
        match self.token().text {
            "{" => self.block().map(StatementKind::Block),
            "if" => self.branch(),
            "switch" => self.switch(),
            "loop" | "for" | "while" => self.repetition().map(StatementKind::Loop),
            _ => self.short_statement(),
        }
    }

    #[inline(never)]
    fn short_statement(&mut self) -> Parsed<StatementKind> {
        let keyword = self.token();
        let kind = match () {
            _ if self.is("break") && self.peek(1) == "if" => {
                return Err(error(keyword.span, "`break if` must be the last statement of a `continuing` block"));
            }
            _ if self.eat("break") => StatementKind::Break,
            _ if self.eat("continue") => {
                let declared = self.function.names.len();
                self.function.loops.last_mut().map(|open| open.first_continue.get_or_insert((keyword.span, declared)));
                StatementKind::Continue
            }
            _ if self.eat("discard") => StatementKind::Discard,
            _ if self.eat("return") => {
                StatementKind::Return(if self.is(";") { None } else { Some(self.expression()?) })
            }
            _ if self.eat("const_assert") => StatementKind::Assertion(self.expression()?),
            _ if self.is("var") || self.is("let") || self.is("const") => self.local_declaration()?,
            _ => self.update()?,
        };
        self.expect(";").map(|()| kind)
    }

    fn local_declaration(&mut self) -> Parsed<StatementKind> {
        let variable = self.variable()?;
        Ok(StatementKind::Declare(self.declare(variable.name)?, variable))
    }

    /// An assignment, an increment or a call.
    fn update(&mut self) -> Parsed<StatementKind> {
        if self.eat("_") {
            self.expect("=")?;
            return self.expression().map(StatementKind::Ignore);
        }
        let (first, token) = (self.at, self.token());
        let is_keyword =
            matches!(token.text, "else" | "case" | "default" | "continuing" | "fn" | "struct" | "override" | "alias");
        if is_keyword || (token.kind != Kind::Word && !matches!(token.text, "*" | "&" | "(")) {
            return Err(self.expected("a statement"));
        }
        let target = self.unary()?;
        if matches!(self.file[target].kind, ExprKind::Call { .. }) && self.tokens[first].kind == Kind::Word {
            return Ok(StatementKind::Call(target));
        }
        let sign = self.token().text;
        let operator = match sign {
            "=" => None,
            "++" => Some("+"),
            "--" => Some("-"),
            _ => Some(compound_operator(sign).ok_or_else(|| self.expected("`=`, or a call's `(`"))?),
        };
        self.at += 1;
        let value = if matches!(sign, "++" | "--") { None } else { Some(self.expression()?) };
        Ok(StatementKind::Assign { target, operator, value })
    }

    fn branch(&mut self) -> Parsed<StatementKind> {
        self.at += 1;
        let (condition, accept) = (self.expression()?, self.block()?);
        if !self.eat("else") {
            return Ok(StatementKind::If { condition, accept, reject: None });
        }
        let first = self.at;
        let kind = if self.is("if") { self.in_scope(Self::branch)? } else { StatementKind::Block(self.block()?) };
        let reject = Some(Box::new(Statement { kind, span: self.since(first), follows_empty_line: false }));
        Ok(StatementKind::If { condition, accept, reject })
    }

    fn switch(&mut self) -> Parsed<StatementKind> {
        self.at += 1;
        let (selector, first) = (self.expression()?, self.at);
        let attributes = self.attributes(&mut None)?;
        self.expect("{")?;
        let (mut clauses, mut chain) = (Vec::new(), None);
        while !self.eat("}") {
            let own = self.attributes(&mut chain)?;
            self.refuse(&own, "a `case`")?;
            clauses.extend(self.conditional(own.is_kept, Self::clause)?);
        }
        let span = self.since(first);
        self.function.filters.extend(scoped(&attributes, span));
        Ok(StatementKind::Switch { selector, clauses })
    }

    fn clause(&mut self) -> Parsed<Clause> {
        let (first, mut selectors) = (self.at, Vec::new());
        if self.eat("default") {
            selectors.push(None);
        } else if self.eat("case") {
            while selectors.is_empty() || (self.eat(",") && !self.is(":") && !self.is("{")) {
                selectors.push(if self.eat("default") { None } else { Some(self.expression()?) });
            }
        } else {
            return Err(self.expected("`case` or `default`"));
        }
        self.eat(":");
        Ok(Clause { selectors, span: self.since(first), body: self.block()? })
    }

    fn repetition(&mut self) -> Parsed<Box<Loop>> {
        let keyword = self.token().text;
        self.at += 1;
        let empty = Block { statements: Vec::new(), span: Span::NONE };
        let mut whole = Box::new(Loop { init: None, condition: None, body: empty, continuing: None, break_if: None });
        self.in_scope(|parser| {
            match keyword {
                "for" => parser.for_header(&mut whole)?,
                "while" => whole.condition = Some(parser.expression()?),
                _ => {}
            }
            parser.function.loops.push(OpenLoop::default());
            whole.body = if keyword == "loop" { parser.loop_body(&mut whole)? } else { parser.block()? };
            parser.function.loops.pop();
            Ok(())
        })?;
        Ok(whole)
    }

    #[inline(never)]
    fn for_header(&mut self, whole: &mut Loop) -> Parsed<()> {
        let clause = |parser: &mut Self, end: &str, may_declare: bool| {
            let first = parser.at;
            let kind = match parser.token().text {
                text if text == end => None,
                "var" | "let" | "const" if may_declare => Some(parser.local_declaration()?),
                _ => Some(parser.update()?),
            };
            let statement = kind.map(|kind| Statement { kind, span: parser.since(first), follows_empty_line: false });
            parser.expect(end).map(|()| statement)
        };
        self.expect("(")?;
        whole.init = clause(self, ";", true)?;
        whole.condition = if self.is(";") { None } else { Some(self.expression()?) };
        self.expect(";")?;
        whole.continuing =
            clause(self, ")", false)?.map(|update| Block { span: update.span, statements: vec![update] });
        Ok(())
    }

    fn loop_body(&mut self, whole: &mut Loop) -> Parsed<Block> {
        let first_local = self.function.names.len();
        self.block_in_scope(|parser| {
            if !parser.eat("continuing") {
                return Ok(false);
            }
            let body = first_local..parser.function.names.len();
            parser.function.loops.last_mut().into_iter().for_each(|open| open.body = body.clone());
            let last = |parser: &mut Self| {
                whole.break_if = parser.break_if()?;
                Ok(whole.break_if.is_some())
            };
            whole.continuing = Some(parser.in_scope(|parser| parser.block_in_scope(last))?);
            Ok(true)
        })
    }
}

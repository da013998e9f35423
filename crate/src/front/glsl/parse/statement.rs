//! Statements.

use super::{Parsed, Parser, Reported};
use crate::front::glsl::lower::plain_type;
use crate::front::glsl::syntax::ast::{Block, Case, Condition, Declaration, ExprId, Loop, Stmt, StmtKind};
use crate::front::glsl::syntax::stream::Extent;
use crate::front::glsl::syntax::token::Kind;
use crate::front::glsl::syntax::words::Keyword;

impl Parser<'_> {
    pub(super) fn block(&mut self) -> Parsed<Block> {
        let first = self.at;
        self.expect(Kind::OpenBrace)?;
        let stmts = self.statements(false)?;
        self.close(Kind::CloseBrace, first)?;
        Ok(Block { stmts, extent: self.since(first) })
    }

    /// Statements up to a `}` or, in a switch, a label. One that does not parse is left out.
    fn statements(&mut self, in_switch: bool) -> Parsed<Vec<Stmt>> {
        let mut stmts = Vec::new();
        while !(matches!(self.kind(), Kind::CloseBrace | Kind::End) || in_switch && self.at_label()) {
            let (start, depth) = (self.at, self.depth);
            match self.statement() {
                Ok(stmt) => stmts.push(stmt),
                Err(Reported) if self.is(Kind::End) => return Err(Reported),
                Err(Reported) => {
                    self.depth = depth;
                    self.skip_statement(start);
                }
            }
        }
        Ok(stmts)
    }

    fn at_label(&self) -> bool {
        matches!(self.keyword(), Some(Keyword::Case | Keyword::Default))
    }

    fn statement(&mut self) -> Parsed<Stmt> {
        self.skip_attributes();
        let first = self.at;
        let kind = self.nested(|parser| match parser.keyword() {
            _ if parser.is(Kind::OpenBrace) => parser.block().map(StmtKind::Block),
            Some(Keyword::If) => parser.branches(),
            Some(Keyword::For) => parser.for_loop(),
            Some(Keyword::While) => parser.while_loop(),
            Some(Keyword::Do) => parser.do_loop(),
            Some(Keyword::Switch) => parser.switch(),
            Some(Keyword::Break) => parser.jump(StmtKind::Break),
            Some(Keyword::Continue) => parser.jump(StmtKind::Continue),
            Some(Keyword::Discard) => parser.jump(StmtKind::Discard),
            Some(Keyword::Return) => {
                parser.at += 1;
                let value = parser.expression_before(Kind::Semicolon)?;
                parser.semicolon().map(|()| StmtKind::Return(value))
            }
            Some(Keyword::Precision) => parser.precision().map(|(precision, ty)| StmtKind::Precision(precision, ty)),
            Some(Keyword::Case | Keyword::Default) => {
                Err(parser.error(Extent::at(first), "a label must stand directly inside a `switch`"))
            }
            _ => parser.simple_statement(),
        })?;
        Ok(Stmt { kind, extent: self.since(first) })
    }

    /// Hints such as `[[unroll]]` change no result.
    fn skip_attributes(&mut self) {
        if self.is(Kind::OpenBracket) && self.token(self.at + 1).kind == Kind::OpenBracket {
            self.at = self.after_brackets(self.at);
        }
    }

    fn jump(&mut self, kind: StmtKind) -> Parsed<StmtKind> {
        self.at += 1;
        self.semicolon().map(|()| kind)
    }

    fn at_declaration(&self) -> bool {
        match self.keyword() {
            Some(keyword) => matches!(keyword, Keyword::Qualifier(_) | Keyword::Layout | Keyword::Struct),
            None if !self.is(Kind::Word) => false,
            None if self.token(self.at + 1).kind == Kind::Comma => self.at_type_name(),
            None => self.token(self.after_brackets(self.at + 1)).kind == Kind::Word,
        }
    }

    /// `float, a = 1.0;` declares, and `b, a = 1.0;` assigns.
    fn at_type_name(&self) -> bool {
        let word = self.token(self.at);
        self.struct_names.contains(&word.symbol) || plain_type(word.text(self.words)).is_some()
    }

    fn simple_statement(&mut self) -> Parsed<StmtKind> {
        let kind = if self.at_declaration() {
            StmtKind::Declaration(self.local_declaration()?)
        } else {
            self.expression_before(Kind::Semicolon)?.map_or(StmtKind::Empty, StmtKind::Expr)
        };
        self.semicolon().map(|()| kind)
    }

    /// Whether the parenthesis here holds parameters, and a semicolon follows it.
    fn at_prototype(&self) -> bool {
        let ends = |at: &u32| matches!(self.token(*at).kind, Kind::CloseParen | Kind::End);
        let close = (self.at..).find(ends).unwrap_or(self.at);
        let has_parameters = close == self.at + 1 || self.token(self.at + 1).kind != Kind::Number;
        has_parameters && self.token(close + 1).kind == Kind::Semicolon
    }

    fn local_declaration(&mut self) -> Parsed<Box<Declaration>> {
        let declaration = self.declaration()?;
        if self.is(Kind::OpenParen) && self.at_prototype() {
            // It declares a function of the whole shader, so it goes before the one that holds it.
            let (first, empty) = (declaration.extent.first, Declaration { declarators: Vec::new(), ..declaration });
            self.at = first;
            let prototype = self.item()?;
            self.ast.items.push(prototype);
            self.at -= 1;
            return Ok(Box::new(empty));
        }
        if self.is(Kind::OpenParen) {
            self.ast.damaged = true;
            let error = self.stream.error(declaration.extent, "a function cannot be declared inside another");
            self.report(error.with_note("is a `}` missing above?"));
            return Err(self.give_up());
        }
        Ok(Box::new(declaration))
    }

    fn expression_before(&mut self, end: Kind) -> Parsed<Option<ExprId>> {
        if self.is(end) { Ok(None) } else { self.expression().map(Some) }
    }

    /// A keyword, then something in parentheses.
    fn header<T>(&mut self, inside: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.at += 1;
        let open = self.at;
        self.expect(Kind::OpenParen)?;
        let result = inside(self)?;
        self.close(Kind::CloseParen, open).map(|()| result)
    }

    fn branches(&mut self) -> Parsed<StmtKind> {
        let mut arms = Vec::new();
        loop {
            arms.push((self.header(Self::expression)?, self.statement()?));
            if !self.eat_keyword(Keyword::Else) {
                return Ok(StmtKind::If { arms, otherwise: None });
            }
            if self.keyword() != Some(Keyword::If) {
                return Ok(StmtKind::If { arms, otherwise: Some(Box::new(self.statement()?)) });
            }
        }
    }

    fn condition(&mut self) -> Parsed<Condition> {
        if !self.at_declaration() {
            return self.expression().map(Condition::Expr);
        }
        let declaration = self.local_declaration()?;
        match &declaration.declarators[..] {
            [only] if only.init.is_some() => Ok(Condition::Declaration(declaration)),
            _ => Err(self.error(declaration.extent, "a condition can declare only one variable, with a value")),
        }
    }

    fn for_loop(&mut self) -> Parsed<StmtKind> {
        let (init, condition, step) = self.header(|parser| {
            let first = parser.at;
            let init = Stmt { kind: parser.simple_statement()?, extent: parser.since(first) };
            let condition = if parser.is(Kind::Semicolon) { None } else { Some(parser.condition()?) };
            parser.expect(Kind::Semicolon)?;
            Ok((Some(init), condition, parser.expression_before(Kind::CloseParen)?))
        })?;
        Ok(StmtKind::Loop(Box::new(Loop { init, condition, step, body: self.statement()?, tests_last: false })))
    }

    fn while_loop(&mut self) -> Parsed<StmtKind> {
        let condition = Some(self.header(Self::condition)?);
        Ok(StmtKind::Loop(Box::new(Loop {
            init: None,
            condition,
            step: None,
            body: self.statement()?,
            tests_last: false,
        })))
    }

    fn do_loop(&mut self) -> Parsed<StmtKind> {
        self.at += 1;
        let body = self.statement()?;
        if self.keyword() != Some(Keyword::While) {
            return Err(self.expected("`while`"));
        }
        let condition = Some(Condition::Expr(self.header(Self::expression)?));
        self.semicolon()?;
        Ok(StmtKind::Loop(Box::new(Loop { init: None, condition, step: None, body, tests_last: true })))
    }

    fn switch(&mut self) -> Parsed<StmtKind> {
        let selector = self.header(Self::expression)?;
        let open = self.at;
        self.expect(Kind::OpenBrace)?;
        let mut cases = Vec::new();
        while !matches!(self.kind(), Kind::CloseBrace | Kind::End) {
            let mut labels = Vec::new();
            while self.at_label() {
                let first = self.at;
                let is_default = self.keyword() == Some(Keyword::Default);
                self.at += 1;
                let value = if is_default { None } else { Some(self.expression()?) };
                labels.push((value, self.since(first)));
                self.expect(Kind::Colon)?;
            }
            if labels.is_empty() {
                return Err(self.expected("`case` or `default`"));
            }
            cases.push(Case { labels, stmts: self.statements(true)? });
        }
        self.close(Kind::CloseBrace, open)?;
        Ok(StmtKind::Switch { selector, cases })
    }
}

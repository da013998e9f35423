//! Statements and blocks.

use super::{Language, Precedence, Printer, Typing};
use crate::back::restructure::{Block, Expr, Form, Kind, Loop, Statement, Stmt};
use crate::ir::Type;
use crate::ops::{Op, Spelling};

impl<L: Language> Printer<'_, L> {
    /// `{ … }`, leaving the line open.
    pub(crate) fn block(&mut self, block: Block) {
        self.braces(self.tree.is_empty(block), |printer| printer.statements(block));
    }

    pub(crate) fn braces(&mut self, is_empty: bool, content: impl FnOnce(&mut Self)) {
        if is_empty {
            return self.put("{}");
        }
        self.page.line("{");
        self.page.indent += 1;
        self.depth += 1;
        content(self);
        self.depth -= 1;
        self.page.indent -= 1;
        self.put("}");
    }

    /// The block of an `if` or a loop. One that an `else` follows keeps its braces around anything but a simple statement.
    pub(crate) fn body(&mut self, block: Block, precedes_else: bool) {
        let can_stand_alone = |statement: &Statement| match statement.kind {
            Stmt::Declare(..) => false,
            Stmt::If(..) | Stmt::Loop(_) => !precedes_else,
            _ => true,
        };
        self.put(" ");
        match &self.tree[block].list[..] {
            [only] if L::IS_C_LIKE && self.is_minified() && can_stand_alone(only) => self.statement(only),
            _ => self.block(block),
        }
    }

    pub(crate) fn statements(&mut self, block: Block) {
        let list = &self.tree[block].list;
        let is_heading = |statement: &Statement| matches!(statement.kind, Stmt::Comment { trailing: false, .. });
        let mut previous: Option<&Statement> = None;
        for (index, statement) in list.iter().enumerate() {
            if !matches!(statement.kind, Stmt::Comment { trailing: true, .. }) {
                let starts_paragraph = match previous {
                    None => false,
                    Some(previous) if self.follows_empty_line(statement) && previous.origin != statement.origin => true,
                    Some(previous) if is_heading(previous) => false,
                    Some(Statement { kind: Stmt::Loop(_), .. }) => true,
                    Some(_) => is_heading(statement) && index + 1 < list.len(),
                };
                if starts_paragraph {
                    self.page.blank_line();
                }
                previous = Some(statement);
            }
            self.statement(statement);
        }
    }

    fn follows_empty_line(&self, statement: &Statement) -> bool {
        let is_marked = |first: &Statement| first.origin.is_some_and(|origin| self.tree.paragraphs.contains(&origin));
        match statement.kind {
            Stmt::Loop(Loop { start: Some(start), .. }) if self.tree[start].list.iter().any(is_marked) => true,
            _ => is_marked(statement),
        }
    }

    fn statement(&mut self, statement: &Statement) {
        let place = self.place(statement.origin);
        match &statement.kind {
            Stmt::Comment { text, trailing } => return self.page.comment(&self.module[*text], *trailing),
            Stmt::If(..) | Stmt::Switch(..) | Stmt::Loop(_) => self.compound(statement),
            _ => {
                self.simple(statement);
                self.put(";");
            }
        }
        self.page.end_line();
        if self.depth >= self.deepest.0 {
            self.deepest = (self.depth + 1, place.or(self.deepest.1));
        }
    }

    fn compound(&mut self, statement: &Statement) {
        let loops = usize::from(matches!(statement.kind, Stmt::Loop(_)));
        (self.depth, self.loops) = (self.depth + 1, self.loops + loops);
        let (start, place) = (self.page.offset(), self.place(statement.origin));
        let keyword = |printer: &mut Self, word: &str| {
            printer.put(word);
            printer.page.mark(start, place);
        };
        match &statement.kind {
            &Stmt::If(condition, [then, otherwise]) => {
                keyword(self, "if");
                self.condition(condition);
                self.body(then, !self.tree.is_empty(otherwise));
                self.otherwise(otherwise);
            }
            Stmt::Switch(selector, cases) => {
                keyword(self, "switch");
                L::switch(self, *selector, cases);
            }
            Stmt::Loop(repeated @ Loop { form: Form::Header, .. }) if !self.tree.is_empty(repeated.continuing) => {
                keyword(self, "for");
                self.for_header(repeated);
                self.body(repeated.body, false);
            }
            &Stmt::Loop(Loop { condition: Some(condition), body, .. }) => {
                keyword(self, "while");
                self.condition(condition);
                self.body(body, false);
            }
            Stmt::Loop(repeated) => L::other_loop(self, repeated),
            _ => {}
        }
        (self.depth, self.loops) = (self.depth - 1, self.loops - loops);
    }

    fn otherwise(&mut self, block: Block) {
        match &self.tree[block].list[..] {
            [] => {}
            [only @ Statement { kind: Stmt::If(..), .. }] => {
                self.put(" else ");
                self.compound(only);
            }
            _ => {
                self.put(" else");
                self.body(block, false);
            }
        }
    }

    /// A space, then the expression of an `if`, `while` or `switch`.
    pub(crate) fn condition(&mut self, condition: Expr) {
        self.put(" ");
        self.enclosed(condition, Typing::Inferred, L::IS_C_LIKE);
    }

    fn for_header(&mut self, repeated: &Loop) {
        let tree = self.tree;
        self.page.open(" (");
        repeated.start.iter().flat_map(|&start| &tree[start].list).for_each(|start| self.simple(start));
        self.put(";");
        if let Some(condition) = repeated.condition {
            self.page.soft_space(0);
            self.expression(condition, Typing::Inferred);
        }
        self.put(";");
        self.page.soft_space(0);
        self.list(&tree[repeated.continuing].list, Self::simple);
        self.page.close(")");
    }

    /// A statement without blocks, less its semicolon.
    fn simple(&mut self, statement: &Statement) {
        let start = self.page.offset();
        match statement.kind {
            Stmt::Declare(local, value) => L::declaration(self, local, value),
            Stmt::Assign { target, op, value } => self.assignment(target, op, value),
            Stmt::Evaluate(expr) => L::evaluation(self, expr),
            Stmt::Break => self.put("break"),
            Stmt::Continue => self.put("continue"),
            Stmt::Discard => self.put("discard"),
            Stmt::Return(None) => self.put("return"),
            Stmt::Return(Some(value)) => {
                self.put("return ");
                self.expression(value, L::assigned());
            }
            _ => unreachable!("restructuring leaves no other simple statement"),
        }
        self.page.mark(start, self.place(statement.origin));
    }

    fn assignment(&mut self, target: Expr, op: Option<Op>, value: Expr) {
        self.expression(target, Typing::Inferred);
        let Some(Spelling::Infix(symbol, _)) = op.map(|op| op.def().wgsl) else {
            self.put(" = ");
            return self.expression(value, L::assigned());
        };
        let is_one = match (self.tree[value].kind, self.tree.stored(target)) {
            (Kind::Literal { bits, .. }, Type::Scalar(scalar)) if scalar.is_integer() || L::IS_C_LIKE => {
                scalar.decode(bits) == 1.0
            }
            _ => false,
        };
        if is_one && matches!(op, Some(Op::Add | Op::Sub)) && self.precedence(target) == Precedence::Primary {
            return self.put(if op == Some(Op::Add) { "++" } else { "--" });
        }
        [" ", symbol, "= "].into_iter().for_each(|text| self.put(text));
        self.expression(value, L::assigned());
    }
}

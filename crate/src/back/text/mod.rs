//! What the WGSL and GLSL printers share: names, numbers, layout on the page, and the syntax that both have from C.

mod expressions;
mod locals;
mod names;
mod overloads;
mod page;
mod statements;
mod usage;

pub(crate) use self::expressions::{Precedence, Typing};
pub(crate) use self::names::{Lexicon, Name, Names, Suffixes};
pub(crate) use self::page::Page;
pub(crate) use self::usage::Usage;
use super::restructure::{Block, Expr, Formula, FunctionTree, Local, Loop, Tree};
pub(crate) use crate::ir::numbers;
use crate::ir::{Bits, Case, FunctionId, GlobalId, InstId, Module, Place, Scalar, Symbol, Table, Type};
use crate::ops::Op;

/// The parts of the syntax in which the languages differ.
pub(crate) trait Language: Sized {
    /// Conditions stand in brackets, and a block of one statement needs no braces.
    const IS_C_LIKE: bool;

    fn ty(printer: &mut Printer<Self>, ty: Type);
    fn literal(printer: &mut Printer<Self>, scalar: Scalar, bits: Bits, typing: Typing);
    /// What follows the digits of a number.
    fn suffix(scalar: Scalar, typing: Typing) -> &'static str;
    fn zero(printer: &mut Printer<Self>, ty: Type);
    fn local(printer: &mut Printer<Self>, local: Local);
    fn global(printer: &mut Printer<Self>, id: GlobalId);
    /// A member of a struct, if it is not written as `base.member`.
    fn member(_: &mut Printer<Self>, _base: Expr, _index: usize) -> bool {
        false
    }
    fn operation(printer: &mut Printer<Self>, expr: Expr, op: Op);
    fn precedence(printer: &Printer<Self>, expr: Expr) -> Precedence;
    /// Whether an operator takes another expression as its operand without brackets.
    fn takes(outer: Precedence, inner: Precedence, is_left: bool) -> bool;
    /// What an assignment, a call or a `return` needs a literal to say of its type.
    fn assigned() -> Typing;

    fn declaration(printer: &mut Printer<Self>, local: Local, value: Option<Expr>);
    fn evaluation(printer: &mut Printer<Self>, expr: Expr);
    fn switch(printer: &mut Printer<Self>, selector: Expr, cases: &[(Vec<Case>, Block)]);
    /// A loop that is not a `for` or a `while`.
    fn other_loop(printer: &mut Printer<Self>, repeated: &Loop);
}

pub(crate) struct Printer<'a, L> {
    pub module: &'a Module,
    pub page: Page,
    pub names: Names,
    pub language: L,
    /// The function or formula being printed.
    pub tree: &'a Tree,
    pub function: Option<FunctionId>,
    pub locals: Table<Local, Name>,
    /// How many statements and blocks are open.
    depth: usize,
    /// How many of those statements are loops.
    pub loops: usize,
    /// The deepest statement so far.
    pub deepest: (usize, Option<Place>),
}

impl<'a, L: Language> Printer<'a, L> {
    pub(crate) fn new(module: &'a Module, names: Names, language: L, empty: &'a Tree) -> Self {
        let (page, locals) = (Page::new(module.settings.minify), Table::default());
        Printer {
            module,
            page,
            names,
            language,
            tree: empty,
            function: None,
            locals,
            depth: 0,
            loops: 0,
            deepest: (0, None),
        }
    }

    pub(crate) fn put(&mut self, text: &str) {
        self.page.put(text);
    }

    pub(crate) fn ty(&mut self, ty: Type) {
        L::ty(self, ty);
    }

    pub(crate) fn is_minified(&self) -> bool {
        self.module.settings.minify
    }

    pub(crate) fn comment(&mut self, text: Option<Symbol>) {
        text.into_iter().for_each(|text| self.page.comment(&self.module[text], false));
    }

    /// The comment at the top, and the notices whose own place is gone. Minified text has only notices.
    pub(crate) fn header(&mut self, usage: &Usage) {
        let module = self.module;
        self.comment(module.settings.comment);
        let notices = match self.is_minified() {
            true => module.short_notices(),
            false => module.displaced_notices(|id| usage.structs[id] > 0).iter().map(|&it| &module[it]).collect(),
        };
        for notice in notices {
            self.page.blank_line();
            self.page.notice(notice);
        }
    }

    /// Writes a global's declaration, with its comment above it or beside it as in the source.
    pub(crate) fn commented<T>(&mut self, id: GlobalId, declare: impl FnOnce(&mut Self) -> T) -> T {
        let module = self.module;
        let global = &module.globals[id];
        let text = global.comment.map_or("", |text| &module[text]);
        let (above, beside) = match &global.notation {
            Some(notation) if notation.has_trailing_comment => text.rsplit_once('\n').unwrap_or(("", text)),
            _ => (text, ""),
        };
        if !above.is_empty() {
            self.page.blank_line();
            self.page.comment(above, false);
        }
        let declared = declare(self);
        if !beside.is_empty() {
            self.page.comment(beside, true);
        }
        declared
    }

    /// Names a function's locals and makes it the one being printed.
    pub(crate) fn enter(&mut self, body: &'a FunctionTree) {
        self.locals = locals::name(self.module, &self.names, body);
        (self.tree, self.function) = (&body.tree, Some(body.id));
    }

    pub(crate) fn formula(&mut self, formula: &'a Formula, typing: Typing) {
        let outer = (std::mem::replace(&mut self.tree, &formula.tree), self.function.take());
        self.expression(formula.expr, typing);
        (self.tree, self.function) = outer;
    }

    fn place(&self, origin: Option<InstId>) -> Option<Place> {
        Some(Place { function: self.function?, inst: origin? })
    }

    /// Writes items with commas between them.
    pub(crate) fn list<T>(&mut self, items: impl IntoIterator<Item = T>, mut each: impl FnMut(&mut Self, T)) {
        for (index, item) in items.into_iter().enumerate() {
            if index > 0 {
                self.put(",");
                self.page.soft_space(0);
            }
            each(self, item);
        }
    }

    /// Writes items in round brackets, as many on each line as `rows` says. Without rows, they fill their lines.
    pub(crate) fn bracketed_rows<T>(
        &mut self,
        rows: &[u32],
        items: impl IntoIterator<Item = T>,
        mut each: impl FnMut(&mut Self, T),
    ) {
        if rows.is_empty() {
            return self.bracketed(items, each);
        }
        let mut items = items.into_iter();
        self.page.open_rows();
        for (index, &length) in rows.iter().enumerate() {
            if index > 0 {
                self.put(",");
            }
            self.page.start_row();
            self.list(items.by_ref().take(length as usize), &mut each);
        }
        self.page.close_rows();
    }

    /// Writes items in round brackets.
    pub(crate) fn bracketed<T>(&mut self, items: impl IntoIterator<Item = T>, each: impl FnMut(&mut Self, T)) {
        self.page.open("(");
        self.list(items, each);
        self.page.close(")");
    }
}

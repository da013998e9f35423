//! Chooses how a loop is written: as `for` or `while` where it can be, else as `do … while`, else with `continuing`.
//!
//! ```text
//! loop {
//!     if i >= 4 { break; }            for (; i < 4; i++) {
//!     sum += i;                  =>       sum += i;
//!     continuing { i++; }             }
//! }
//! ```

use super::Dialect;
use super::tree::{Expr, Form, Local, Loop, Statement, Stmt, Storage, Tree};

/// The most steps that the header of a `for` lists, in a language with a comma operator.
const MAX_STEPS: usize = 4;

/// A loop whose statements have their shapes.
#[derive(Default)]
pub(crate) struct Parts {
    pub body: Vec<Statement>,
    pub continuing: Vec<Statement>,
    pub break_if: Option<Expr>,
}

pub(crate) fn choose_form(tree: &mut Tree, dialect: &Dialect, minify: bool, parts: Parts) -> Loop {
    let Parts { body, continuing, break_if } = parts;
    let has_continue = tree.exits_of(&body).continues;
    let has_fresh_variable = continuing.iter().any(is_fresh);
    // A header has no place for a second test.
    let exit_test = if break_if.is_none() { leading_exit(tree, &body) } else { None };
    let mut draft = Draft { tree, dialect, body, continuing, exit_test, condition: None, break_if };

    // Without a `continue`, the end of the body and the start of `continuing` are the same place.
    if !has_continue {
        draft.move_all_but_steps_to_body();
        if minify {
            draft.take_step_from_body();
        }
    }

    let form = match break_if {
        None if draft.fits_header() => Form::Header,
        None => Form::General,
        // The test of a `do … while` cannot see the body's variables.
        Some(_) if dialect.has_do_while && draft.continuing.is_empty() && !has_fresh_variable => Form::DoWhile,
        Some(_) if has_continue => Form::General,
        Some(_) => Form::Header,
    };
    if form == Form::Header {
        draft.move_tests_for_header();
    }
    draft.ensure_exit(form);

    let body = draft.tree.block(draft.body);
    let continuing = draft.tree.block(draft.continuing);
    Loop { form, start: None, condition: draft.condition, body, continuing, break_if: draft.break_if }
}

struct Draft<'a> {
    tree: &'a mut Tree,
    dialect: &'a Dialect,
    body: Vec<Statement>,
    continuing: Vec<Statement>,
    /// The test of the `if … { break; }` that starts the body, if a header could have it.
    exit_test: Option<Expr>,
    condition: Option<Expr>,
    break_if: Option<Expr>,
}

impl Draft<'_> {
    /// Leaves in `continuing` only what reads well in the header of a `for`.
    fn move_all_but_steps_to_body(&mut self) {
        if self.break_if.is_none() && self.fits_header() {
            return;
        }
        let step = self.take_step();
        self.body.append(&mut self.continuing);
        self.continuing.extend(step);
    }

    /// Takes from `continuing` the statement that advances the counter, if it can be the last.
    fn take_step(&mut self) -> Option<Statement> {
        // A header cannot see a variable that starts afresh on each trip.
        if self.continuing.iter().any(is_fresh) {
            return None;
        }
        match &self.continuing[..] {
            [.., last] if self.is_step(last) => self.continuing.pop(),
            [first, second] if self.is_step(first) && commute(self.tree, first, second) => {
                Some(self.continuing.remove(0))
            }
            _ => None,
        }
    }

    /// A step in the header is shorter than one at the end of the body.
    fn take_step_from_body(&mut self) {
        let ends_with_step = self.body.len() > 1 && self.body.last().is_some_and(|last| self.is_step(last));
        if ends_with_step && self.continuing.is_empty() && !self.body.iter().any(is_fresh) {
            self.continuing.extend(self.body.pop());
        }
    }

    /// Whether a statement assigns to a variable that the loop tests.
    fn is_step(&self, statement: &Statement) -> bool {
        match (assigned_local(self.tree, statement), self.exit_test) {
            (Some(local), Some(test)) => self.tree.mentions(test, local),
            _ => false,
        }
    }

    fn fits_header(&self) -> bool {
        let room = if self.dialect.has_comma { MAX_STEPS } else { 1 };
        self.continuing.len() <= room && self.continuing.iter().all(|statement| self.can_be_in_header(statement))
    }

    fn can_be_in_header(&self, statement: &Statement) -> bool {
        match statement.kind {
            Stmt::Assign { target, op: None, value } => {
                // A value that only another step uses would have to be declared outside the loop.
                let is_intermediate =
                    |local: Local| self.tree[local].storage == Storage::Value && !self.tree.mentions(value, local);
                self.continuing.len() == 1 || !self.tree.as_local(target).is_some_and(is_intermediate)
            }
            Stmt::Assign { .. } | Stmt::Evaluate(_) => true,
            _ => false,
        }
    }

    /// The test at the start of the body goes in the header, and a `break_if` to the end of the body.
    fn move_tests_for_header(&mut self) {
        if let Some(test) = self.exit_test {
            self.body.remove(0);
            self.condition = Some(self.tree.negate(test));
        }
        if let Some(test) = self.break_if.take() {
            let leave = self.tree.when(test, vec![Stmt::Break.at(None)]);
            self.body.push(leave.at(None));
        }
    }

    /// WGSL rejects a loop that has no way out, unless it has a test.
    fn ensure_exit(&mut self, form: Form) {
        let exits = self.tree.exits_of(&self.body);
        if exits.breaks || exits.returns || self.condition.is_some() || self.break_if.is_some() {
            return;
        }
        match form {
            Form::Header => self.condition = Some(self.tree.boolean(true)),
            Form::General | Form::DoWhile => self.break_if = Some(self.tree.boolean(false)),
        }
    }
}

fn is_fresh(statement: &Statement) -> bool {
    matches!(statement.kind, Stmt::Fresh(_))
}

/// The condition of the `if … { break; }` that a loop's body starts with.
fn leading_exit(tree: &Tree, body: &[Statement]) -> Option<Expr> {
    let Some(&Statement { kind: Stmt::If(test, [then, otherwise]), .. }) = body.first() else { return None };
    let only_breaks = matches!(tree[then].list[..], [Statement { kind: Stmt::Break, .. }]);
    (only_breaks && tree.is_empty(otherwise)).then_some(test)
}

fn assigned_local(tree: &Tree, statement: &Statement) -> Option<Local> {
    match statement.kind {
        Stmt::Assign { target, .. } => tree.as_local(target),
        _ => None,
    }
}

/// Whether two statements are assignments to locals that can change places.
fn commute(tree: &Tree, a: &Statement, b: &Statement) -> bool {
    let (Some(a_target), Some(b_target)) = (assigned_local(tree, a), assigned_local(tree, b)) else { return false };
    let ignores = |statement: &Statement, local: Local| match statement.kind {
        Stmt::Assign { value, .. } => !tree.mentions(value, local) && !tree[value].traits.has_effect,
        _ => false,
    };
    a_target != b_target && ignores(a, b_target) && ignores(b, a_target)
}

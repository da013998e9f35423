//! Hands the source's comments to the statements and items that they stand by, and notes how literals were written.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::Context;
use crate::front::comments::append_content;
use crate::front::wgsl::ast::File;
use crate::front::wgsl::lexer::Comment;
use crate::front::wgsl::link::DeclarationId;
use crate::ir::{Inst, Magnitude, Module, Notation, Position, Symbol, Type, Value};
use crate::ops::Op;
use crate::source::Span;

/// For each value, where the source has digits for it that are worth keeping, in order.
type Literals = FxHashMap<Magnitude, Vec<(Span, Symbol)>>;

fn between(file: &File, start: u32, end: u32) -> &[Comment] {
    let index_at = |offset: u32| file.comments.partition_point(|comment| comment.span.start < offset);
    &file.comments[index_at(start)..index_at(end.max(start))]
}

fn text_of(file: &File, span: Span) -> &str {
    &file.source.text[file.source.bytes(span)]
}

/// The comment that follows some code on its line, with no other code between.
fn trailing(file: &File, code: Span) -> Option<&Comment> {
    let next = between(file, code.end, u32::MAX).first().filter(|comment| comment.is_trailing)?;
    text_of(file, Span { start: code.end, end: next.span.start })
        .trim_matches([' ', '\t', ';'])
        .is_empty()
        .then_some(next)
}

fn are_adjacent(file: &File, first: &Comment, next: &Comment) -> bool {
    let gap = Span { start: first.span.end, end: next.span.start };
    !next.follows_empty_line && text_of(file, gap).trim().is_empty()
}

fn joined<'c>(file: &File, comments: impl IntoIterator<Item = &'c Comment>) -> Option<String> {
    let mut lines = Vec::new();
    for comment in comments {
        if comment.follows_empty_line && !lines.is_empty() {
            lines.push(String::new());
        }
        append_content(&mut lines, text_of(file, comment.span));
    }
    lines.iter().any(|line| !line.is_empty()).then(|| lines.join("\n"))
}

/// Where the comments that are about the whole file end: all but those directly above the first declaration.
fn heading_end(file: &File) -> u32 {
    let Some(first) = file.declarations.first() else { return u32::MAX };
    let mut start = first.span.start;
    for comment in between(file, first.gap_start, start).iter().rev() {
        if text_of(file, Span { start: comment.span.end, end: start }).matches('\n').count() > 1 {
            break;
        }
        start = comment.span.start;
    }
    start
}

impl Context<'_> {
    /// The comments above a declaration, and the one that ends its line.
    pub(super) fn comment_of(&mut self, id: DeclarationId) -> Option<Symbol> {
        let (declaration, file) = (&self.program[id], &self.program.files[id.file]);
        let start = if id.index == 0 { heading_end(file) } else { declaration.gap_start };
        let outer = std::mem::replace(&mut self.file, id.file);
        let comment = self.comment_around(start, declaration.span);
        self.file = outer;
        comment
    }

    pub(super) fn ends_in_comment(&self, id: DeclarationId) -> bool {
        let file = &self.program.files[id.file];
        trailing(file, self.program[id].span).is_some_and(|comment| !text_of(file, comment.span).contains('\n'))
    }

    pub(super) fn comment_around(&mut self, gap_start: u32, code: Span) -> Option<Symbol> {
        let file = self.ast();
        let above = between(file, gap_start, code.start).iter().filter(|comment| !comment.is_trailing);
        joined(file, above.chain(trailing(file, code))).map(|text| self.module.symbol(&text))
    }

    pub(super) fn start_comments(&mut self, body: Span) {
        self.body.next_comment = self.ast().comments.partition_point(|comment| comment.span.start < body.start);
    }

    /// Runs `lower`, which gets no comment past an offset.
    pub(super) fn until<T>(&mut self, end: Option<u32>, lower: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.body.comments_end;
        self.body.comments_end = end.unwrap_or(outer);
        let result = lower(self);
        self.body.comments_end = outer;
        result
    }

    pub(super) fn comments_before(&mut self, offset: u32) {
        self.emit_comments(offset, false);
    }

    /// Those within a statement, and the one that ends its line.
    pub(super) fn comments_after(&mut self, code: Span) {
        if self.body.next_comment < self.ast().comments.len() {
            self.emit_comments(code.end, false);
            trailing(self.ast(), code).into_iter().for_each(|comment| self.emit_comments(comment.span.end, true));
        }
    }

    /// Nothing can follow a jump, so there they go before it, on a line of their own.
    fn emit_comments(&mut self, end: u32, trailing: bool) {
        let rest = &self.ast().comments[self.body.next_comment..];
        let comments =
            &rest[..rest.iter().take_while(|comment| comment.span.start < end.min(self.body.comments_end)).count()];
        self.body.next_comment += comments.len();
        let Some(text) = joined(self.ast(), comments) else { return };
        let trailing = trailing && self.terminator().is_none() && self.last_inst().is_some() && !text.contains('\n');
        let position = self.terminator().map_or(Position::End(self.body.region), Position::Before);
        let span = comments[0].span.to(comments[comments.len() - 1].span);
        let op = Op::Comment { text: self.module.symbol(&text), trailing };
        self.body.function.insert(position, Inst::new(op, Type::Void, &[], span));
    }

    /// Once all is lowered: keeps the heading, the licences that nothing took, and the digits of literals.
    pub(super) fn finish_text(&mut self) {
        let files = &self.program.files;
        let main = &files[self.program.roots - 1];
        self.module.settings.comment =
            joined(main, between(main, 0, heading_end(main))).map(|text| self.module.symbol(&text));
        let runs = files.iter().flat_map(|file| {
            file.comments.chunk_by(|first, next| are_adjacent(file, first, next)).map(move |run| (file, run))
        });
        self.module.rescue_notices(runs.filter_map(|(file, run)| joined(file, run)));

        let mut literals = Literals::default();
        for (file, &span) in files.iter().flat_map(|file| file.numbers.iter().map(move |span| (file, span))) {
            if let Some((magnitude, digits)) = Magnitude::of_token(text_of(file, span)) {
                literals.entry(magnitude).or_default().push((span, self.module.symbol(&digits)));
            }
        }
        if !literals.is_empty() {
            note_digits(self.module, &literals);
        }
    }
}

/// A literal is a constant and no instruction, so its digits go to the instruction or the global around it.
fn note_digits(module: &mut Module, literals: &Literals) {
    let add = |notation: &mut Option<Arc<Notation>>, digits: Vec<(Magnitude, Symbol)>| {
        Arc::make_mut(notation.get_or_insert_default()).literals.extend(digits);
    };
    for id in module.globals.ids() {
        let global = &module.globals[id];
        let mut values: Vec<Value> = global.init.iter().flat_map(|init| init.inputs()).collect();
        if let crate::ir::GlobalKind::Constant(value) = global.kind {
            values.push(Value::Const(value));
        }
        let digits = digits_within(module, literals, &values, global.span);
        if !digits.is_empty() {
            add(&mut module.globals[id].notation, digits);
        }
    }
    for id in module.functions.ids() {
        let function = &module.functions[id];
        let plain = function.walk().filter(|&inst| function[inst].regions().is_empty());
        let found =
            plain.map(|inst| (inst, digits_within(module, literals, &function[inst].args, function[inst].span)));
        for (inst, digits) in found.filter(|(_, digits)| !digits.is_empty()).collect::<Vec<_>>() {
            add(&mut module.functions[id][inst].notation, digits);
        }
    }
}

fn digits_within(module: &Module, literals: &Literals, values: &[Value], span: Span) -> Vec<(Magnitude, Symbol)> {
    let mut found = Vec::new();
    for value in values {
        let &Value::Const(id) = value else { continue };
        let constant = &module.constants[id];
        let Some(scalar) = module.types.element_scalar(constant.ty) else { continue };
        for magnitude in constant.lanes.iter().filter_map(|&bits| Magnitude::of(scalar, bits)) {
            let places = literals.get(&magnitude).map_or(&[][..], Vec::as_slice);
            let first = places.get(places.partition_point(|(place, _)| place.start < span.start));
            found.extend(first.filter(|(place, _)| span.contains(*place)).map(|&(_, digits)| (magnitude, digits)));
        }
    }
    found
}

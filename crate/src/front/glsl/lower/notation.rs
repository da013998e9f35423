//! Notes how literals, constructors and swizzles were written.
//!
//! A literal, or a constructor of literals, is a constant and no instruction. Its notation waits here for the
//! instruction or the global that takes the constant.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::Context;
use super::operand::{Operand, Place};
use crate::front::glsl::syntax::stream::Extent;
use crate::ir::{Build, InstId, Magnitude, Notation, Scalar, Symbol, Type, Value};
use crate::ops::Effect;

/// How many notes an instruction looks past for its own. They are of constants that nothing took, such as array sizes.
const MAX_STRAY_NOTES: usize = 16;

const LITERAL_TYPES: [Scalar; 3] = [Scalar::F32, Scalar::I32, Scalar::U32];

pub(crate) struct Note {
    token: u32,
    kind: NoteKind,
}

enum NoteKind {
    Literal(Magnitude, Symbol),
    Rows(Vec<u32>),
}

impl Note {
    fn add_to(self, notation: &mut Notation) {
        match self.kind {
            NoteKind::Literal(magnitude, digits) => _ = notation.literals.entry(magnitude).or_insert(digits),
            NoteKind::Rows(rows) => notation.rows = rows,
        }
    }
}

impl Context<'_> {
    /// Notes the digits of the current expression, which is a literal.
    pub(super) fn note_digits(&mut self) {
        let token = self.here.first;
        if let Some((magnitude, digits)) = Magnitude::of_token(self.stream.tokens[token as usize].text(self.words)) {
            let digits = self.program.module.symbol(&digits);
            self.notes.push(Note { token, kind: NoteKind::Literal(magnitude, digits) });
        }
    }

    /// Notes the lines of a constructor that has just made `value`, from arguments with these extents and types.
    pub(super) fn note_rows(&mut self, value: Value, args: &[(Extent, Type)]) {
        let ty = self.type_of(value);
        if args.len() < 2 || (matches!(ty, Type::Vector(..)) && self.known(value).is_some()) {
            return;
        }
        // A constant matrix no longer knows its columns.
        let counts_scalars = matches!((value, ty), (Value::Const(_), Type::Matrix(..)));
        let mut rows = vec![0];
        for (position, &(extent, arg_type)) in args.iter().enumerate() {
            if position > 0 && self.has_line_break(args[position - 1].0, extent) {
                rows.push(0);
            }
            let last = rows.len() - 1;
            rows[last] += if counts_scalars { self.module().types.lanes(arg_type) as u32 } else { 1 };
        }
        match value {
            _ if rows.len() == 1 => {}
            Value::Inst(id) => self.body.function[id].notation_mut().rows = rows,
            _ => self.notes.push(Note { token: self.here.first, kind: NoteKind::Rows(rows) }),
        }
    }

    fn has_line_break(&self, before: Extent, after: Extent) -> bool {
        let between = &self.stream.tokens[before.last as usize + 1..=after.first as usize];
        let starts_line = between.iter().any(|token| token.starts_line);
        // The arguments of one use of a macro have no lines of their own.
        starts_line && self.stream.span(before).end <= self.stream.span(after).start
    }

    /// Notes that some components were named by colour.
    pub(super) fn note_rgba(&mut self, components: &mut Operand) {
        match components {
            Operand::Place(Place { swizzle: Some(_), is_rgba, .. }) => *is_rgba = true,
            Operand::Place(Place { pointer: value, .. }) | Operand::Value(value) => self.set_rgba(*value, true),
            Operand::Parts(..) | Operand::Choice(..) => {}
        }
    }

    pub(super) fn set_rgba(&mut self, value: Value, is_rgba: bool) {
        if is_rgba && let Value::Inst(id) = value {
            self.body.function[id].notation_mut().is_rgba = true;
        }
    }

    /// Notes an empty line before the current statement, which has made the instructions since `mark`.
    pub(super) fn note_paragraph(&mut self, mark: Option<InstId>) {
        let token = &self.stream.tokens[self.here.first as usize];
        if !token.after_gap {
            return;
        }
        let function = &mut self.body.function;
        if let Some(first) = mark.and_then(|mark| function[mark].next()) {
            function[first].notation_mut().starts_paragraph = true;
        }
    }

    fn is_here(&self, note: &Note) -> bool {
        (self.here.first..=self.here.last).contains(&note.token)
    }

    /// Takes the last notes, as far as they are of the current code and at most `limit`.
    fn take_notes(&mut self, limit: usize) -> Vec<Note> {
        let count = self.notes.iter().rev().take(limit).take_while(|note| self.is_here(note)).count();
        self.notes.split_off(self.notes.len() - count)
    }

    /// Gives a new instruction the notes of its constant operands.
    pub(super) fn attach_notes(&mut self, id: InstId) {
        let inst = &self.body.function[id];
        if inst.op.def().effect == Effect::Control || !self.notes.last().is_some_and(|note| self.is_here(note)) {
            return;
        }
        let mut magnitudes = FxHashSet::default();
        let mut scalar_count = 0;
        let mut has_composite = false;
        for &arg in &inst.args {
            let Value::Const(constant) = arg else { continue };
            let constant = &self.module().constants[constant];
            // The scalars of a struct have several types, so each is tried as all of them.
            for scalar in constant.ty.scalar().map_or(LITERAL_TYPES.to_vec(), |scalar| vec![scalar]) {
                magnitudes.extend(constant.lanes.iter().filter_map(|&bits| Magnitude::of(scalar, bits)));
            }
            scalar_count += constant.lanes.len();
            has_composite |= constant.ty.width().is_none();
        }
        for note in self.take_notes(2 * scalar_count + MAX_STRAY_NOTES) {
            let is_own = match &note.kind {
                NoteKind::Literal(magnitude, _) => magnitudes.contains(magnitude),
                NoteKind::Rows(_) => has_composite,
            };
            if is_own {
                note.add_to(self.body.function[id].notation_mut());
            } else {
                self.notes.push(note);
            }
        }
    }

    /// The notation of a global whose value is the current code, which has made the instructions since `mark`.
    pub(super) fn notation_since(&mut self, mark: Option<InstId>) -> Option<Arc<Notation>> {
        let mut whole = Notation::default();
        let function = &self.body.function;
        let newest_first = std::iter::successors(self.last_inst(), |&inst| function[inst].previous());
        for inst in newest_first.take_while(|&inst| Some(inst) != mark) {
            let Some(part) = &function[inst].notation else { continue };
            whole.literals.extend(&part.literals);
            whole.is_rgba |= part.is_rgba;
            if whole.rows.is_empty() {
                whole.rows = part.rows.clone();
            }
        }
        for note in self.take_notes(usize::MAX) {
            note.add_to(&mut whole);
        }
        (whole != Notation::default()).then(|| Arc::new(whole))
    }
}

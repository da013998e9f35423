//! Which lowered instructions a user means by a place in the source.

use std::cmp::Reverse;

use super::Inspector;
use crate::ir::{Inst, Place, Type, Value};
use crate::ops::Op;
use crate::source::Span;

type Lowered<'a> = (Place, &'a Inst);

fn is_data(inst: &Inst) -> bool {
    !matches!(inst.ty, Type::Void | Type::Pointer(..))
}

impl Inspector {
    /// Everything within a span; failing that the value that it names, or the innermost expression around it.
    /// The instruction that gives the value of the whole comes first.
    pub(super) fn lowered_from(&self, wanted: Span) -> Vec<Place> {
        let mut all: Vec<Lowered> = Vec::new();
        for (id, function) in self.compilation.trace.steps.iter().take(1).flat_map(|step| step.after.functions.iter()) {
            all.extend(function.definitions().map(|inst| (Place { function: id, inst }, &function[inst])));
        }
        all.retain(|(_, inst)| !matches!(inst.op, Op::Comment { .. }));
        if all.iter().any(|(_, inst)| wanted.contains(inst.span)) && !wanted.is_empty() {
            all.retain(|(_, inst)| wanted.contains(inst.span));
        } else if let Some(place) = self.named_at(wanted, &all) {
            return vec![place];
        } else {
            let around = all.iter().filter(|(_, inst)| self.is_around(inst, wanted)).map(|(_, inst)| inst.span);
            let innermost = around.min_by_key(|span| (span.len(), Reverse(span.start)));
            all.retain(|(_, inst)| Some(inst.span) == innermost);
        }
        // The value of the whole is the widest expression, and the last of those.
        all.reverse();
        all.sort_by_key(|(_, inst)| Reverse((is_data(inst), inst.span.len())));
        let assigned = all.first().and_then(|&lowered| self.assigned_by(lowered));
        assigned.into_iter().chain(all.into_iter().map(|(place, _)| place)).collect()
    }

    /// A loop or a branch is picked by its first line, not by the blanks and comments of its body.
    fn is_around(&self, inst: &Inst, wanted: Span) -> bool {
        let before = || self.compilation.sources.text(Span { end: wanted.start, ..inst.span });
        inst.span.contains(wanted) && (is_data(inst) || !before().contains('\n'))
    }

    /// A variable that is never assigned to again has no instruction where it is declared or used, only a named value.
    fn named_at(&self, wanted: Span, all: &[Lowered]) -> Option<Place> {
        let (module, sources) = (self.compilation.module.as_ref()?, &self.compilation.sources);
        let word = self.word_around(wanted)?;
        let is_named = |inst: &Inst| is_data(inst) && inst.name.is_some_and(|name| &module[name] == sources.text(word));
        let users = all.iter().filter(|(_, inst)| inst.span.contains(word));
        let used = users.flat_map(|&lowered| self.operands(lowered)).find(|(_, inst)| is_named(inst));
        let is_initializer = |inst: &Inst| {
            let between = Span { start: word.end, end: inst.span.start };
            word.end < inst.span.start
                && sources.index_of(word) == sources.index_of(inst.span)
                && is_assignment(sources.text(between))
        };
        let declared = || all.iter().copied().find(|(_, inst)| is_named(inst) && is_initializer(inst));
        used.or_else(declared).map(|(place, _)| place)
    }

    fn word_around(&self, wanted: Span) -> Option<Span> {
        let file = self.compilation.sources.file_of(wanted)?;
        let bytes = file.bytes(wanted);
        let in_word = |character: char| character.is_alphanumeric() || character == '_';
        let start = file.text.get(..bytes.start)?.trim_end_matches(in_word).len();
        let end = file.text.len() - file.text[start..].trim_start_matches(in_word).len();
        (start < end && bytes.end <= end).then(|| file.span(start..end))
    }

    /// What a declaration or an assignment puts in its variable, or a `return` gives.
    fn assigned_by(&self, lowered: Lowered) -> Option<Place> {
        let value = self.operands(lowered).last().filter(|(_, inst)| is_data(inst));
        value.filter(|_| matches!(lowered.1.op, Op::Var | Op::Store | Op::Return)).map(|(place, _)| place)
    }

    fn operands<'a>(&'a self, (place, inst): Lowered<'a>) -> impl Iterator<Item = Lowered<'a>> {
        inst.args.iter().filter_map(move |&arg| {
            let Value::Inst(inst) = arg else { return None };
            let place = Place { inst, ..place };
            Some((place, self.inst(0, place)?))
        })
    }
}

/// Whether this can stand between a declared name and its value: `=`, perhaps after a WGSL type and before brackets.
fn is_assignment(between: &str) -> bool {
    between.split_once('=').is_some_and(|(before, after)| {
        (before.trim().is_empty() || before.trim_start().starts_with(':'))
            && !before.contains(';')
            && !after.contains(';')
    })
}

//! Follows the source's notation, as far as it still fits.

use std::sync::Arc;

use smallvec::SmallVec;

use super::build::Builder;
use super::constants::Known;
use super::tree::{Expr, Kind, Local, Storage};
use crate::ir::{Inst, Notation, Type};
use crate::ops::Op;

impl Builder<'_> {
    /// Runs `build` with a notation for the constants that it meets. Minified text has none.
    pub(crate) fn with_notation<T>(
        &mut self,
        notation: &Option<Arc<Notation>>,
        build: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let notation = if self.module.settings.minify { None } else { notation.clone() };
        let outer = std::mem::replace(&mut self.notation, notation);
        let built = build(self);
        self.notation = outer;
        built
    }

    /// Gives a new node the letters and the lines that the source had.
    pub(crate) fn follow_notation(&mut self, expr: Expr) {
        let Some(notation) = &self.notation else { return };
        self.tree[expr].is_rgba |= notation.is_rgba;
        let node = self.tree[expr];
        let is_constant_vector = node.is_constant && matches!(node.ty, Type::Vector(..));
        let count: usize = notation.rows.iter().map(|&length| length as usize).sum();
        if node.kind == Kind::Op(Op::Construct) && !is_constant_vector && count == self.tree.operands(expr).len() {
            self.tree.rows.insert(expr, notation.rows.clone());
        }
    }

    /// Asks for an empty line before a statement of the block under construction.
    pub(crate) fn start_paragraph(&mut self, index: usize) {
        // A temporary has no origin.
        let first = self.list.iter().skip(index).find_map(|statement| statement.origin);
        self.tree.paragraphs.extend(first);
    }

    /// Makes a `const` of a local that was one, if the target will see a constant in its value.
    pub(crate) fn keep_const(&mut self, inst: &Inst, local: Local, value: Expr) {
        let was_const = inst.name.is_some() && self.notation.as_ref().is_some_and(|notation| notation.is_const);
        // GLSL may leave out the zero of a large variable, which a `const` cannot do without.
        if !was_const || self.tree[value].kind == Kind::Zero {
            return;
        }
        let known = match self.known.get(&value) {
            // The declaration gives it a type.
            Some(Known::Abstract(bits, _)) => Known::Computed(SmallVec::from_slice(bits)),
            Some(known) => known.clone(),
            None => return,
        };
        self.tree[local].storage = Storage::Constant(value);
        self.local_constants.insert(local, known);
    }
}

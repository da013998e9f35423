//! Regroups sums and products of floats: merges constants, cancels and factors terms, and does scalar work first.

use smallvec::SmallVec;

use super::draft::{Draft, Item, constant};
use super::editor::Editor;
use crate::ir::{Build, InstId, Scalar, Table, Value};
use crate::ops::Op;
use crate::transform::{Context, Pass};

/// The most instructions that are regrouped at once.
const MOST_PARTS: usize = 32;

/// A constant for each lane; a scalar is in all of them.
type Coefficient = [f64; 4];
const ONE: Coefficient = [1.0; 4];

/// An operand, and whether it is subtracted or divided by.
type Signed = (Item, bool);

#[derive(Clone)]
struct Term {
    coefficient: Coefficient,
    factors: SmallVec<[Signed; 4]>,
}

#[derive(Clone, Copy, PartialEq)]
enum Family {
    Sum,
    Product,
}

fn family(cx: &Context, id: InstId) -> Option<Family> {
    let inst = &cx[id];
    let family = match inst.op {
        Op::Add | Op::Sub => Family::Sum,
        Op::Mul | Op::Div | Op::Neg => Family::Product,
        _ => return None,
    };
    (inst.ty.width().is_some() && inst.ty.scalar()?.is_float() && !Editor::is_users(cx, id)).then_some(family)
}

#[derive(Default)]
pub(crate) struct Reassociate {
    editor: Editor,
    /// Where a chain that is too long was cut. Reading on from there would leave no budget for the terms above it.
    cuts: Table<InstId, bool>,
}

impl Pass for Reassociate {
    fn name(&self) -> &'static str {
        "reassociate"
    }

    fn help(&self) -> &'static str {
        "Regroups sums and products to merge constants, share factors and do scalar work first"
    }

    fn is_exact(&self) -> bool {
        false
    }

    fn transform_body(&mut self, cx: &mut Context) {
        self.editor.open(cx);
        self.cuts.clear();
        // The length of the chain that ends at each instruction, and whether a longer one takes it in.
        let mut chains: Table<InstId, (usize, bool)> = Table::with_length(cx.function().id_bound());
        for id in cx.function().walk() {
            let Some(own) = family(cx, id) else { continue };
            chains[id].0 = 1;
            for inner in cx[id].args.iter().filter_map(|arg| arg.inst()) {
                let length = chains[inner].0;
                if length == 0 || !self.editor.is_part_of(cx, inner, id) {
                    continue;
                }
                if chains[id].0 + length <= MOST_PARTS {
                    chains[id].0 += length;
                    chains[inner].1 = family(cx, inner) == Some(own);
                } else {
                    self.cuts[inner] = own == Family::Sum && family(cx, inner) == Some(own);
                }
            }
        }
        cx.each(|cx, id| {
            if self.editor.is_novel(cx, id) && matches!(chains[id], (2.., false)) {
                self.regroup(cx, id);
            }
        });
    }
}

impl Reassociate {
    fn regroup(&mut self, cx: &mut Context, root: InstId) -> Option<()> {
        let (ty, mut best) = (cx[root].ty, None::<(i64, Draft, Item)>);
        for distributes in [false, true] {
            let (editor, cuts, terms) = (&self.editor, &self.cuts, Vec::new());
            let mut reader =
                Reader { cx, editor, cuts, root, distributes, could_distribute: false, left: MOST_PARTS, terms };
            reader.sum(root.into(), ONE);
            let Reader { terms, could_distribute, .. } = reader;
            for factors in [true, false] {
                let (scalar, width) = (ty.scalar()?, ty.width()?.into());
                let mut writer = Writer { cx, draft: Draft::default(), scalar, width, factors, has_factored: false };
                let result = writer.whole(terms.clone());
                let Writer { mut draft, has_factored, .. } = writer;
                if let Some(result) = result.and_then(|result| draft.widen(cx, result, ty)) {
                    let saving = self.editor.saving(cx, root, &draft, result);
                    if saving > best.as_ref().map_or(0, |best| best.0) {
                        best = Some((saving, draft, result));
                    }
                }
                if !has_factored {
                    break;
                }
            }
            if !could_distribute {
                break;
            }
        }
        let (saving, draft, result) =
            best.filter(|(_, draft, result)| !self.editor.must_keep(cx, root, draft, *result))?;
        self.editor
            .remarks
            .remark(cx, cx[root].span, |_| format!("regrouped, which saves {saving} of its scalar operations"));
        self.editor.commit(cx, root, &draft, result, "regrouped to need fewer operations");
        if let Some(result) = cx.resolve(root.into()).inst().filter(|_| self.cuts[root]) {
            self.cuts[result] = true;
        }
        Some(())
    }
}

/// Reads an expression as a sum of terms.
struct Reader<'a, 'c> {
    cx: &'a Context<'c>,
    editor: &'a Editor,
    cuts: &'a Table<InstId, bool>,
    root: InstId,
    /// Whether a constant times a sum becomes a sum.
    distributes: bool,
    could_distribute: bool,
    left: usize,
    terms: Vec<Term>,
}

impl Reader<'_, '_> {
    fn part(&self, value: Value, wanted: Family) -> Option<InstId> {
        let id = value.inst().filter(|&id| self.left > 0 && family(self.cx, id) == Some(wanted))?;
        (id == self.root || (!self.cuts[id] && self.editor.is_part_of(self.cx, id, self.root))).then_some(id)
    }

    fn sum(&mut self, value: Value, coefficient: Coefficient) {
        if let Some(id) = self.part(value, Family::Sum) {
            self.left -= 1;
            self.sum(self.cx.arg(id, 0), coefficient);
            return self
                .sum(self.cx.arg(id, 1), if self.cx[id].op == Op::Sub { negated(coefficient) } else { coefficient });
        }
        let mut term = Term { coefficient, factors: SmallVec::new() };
        self.product(value, false, &mut term);
        if let [(Item::Old(only), false)] = term.factors[..]
            && self.part(only, Family::Sum).is_some()
        {
            self.could_distribute = true;
            if self.distributes {
                return self.sum(only, term.coefficient);
            }
        }
        term.factors.sort_unstable();
        match self.terms.iter_mut().find(|other| other.factors == term.factors) {
            Some(like) => {
                like.coefficient = std::array::from_fn(|lane| like.coefficient[lane] + term.coefficient[lane])
            }
            None => self.terms.push(term),
        }
    }

    fn product(&mut self, value: Value, inverse: bool, term: &mut Term) {
        if let Some(known) = self.cx.module().as_constant(value) {
            let scalar = known.ty.scalar().unwrap_or(Scalar::F32);
            for (lane, coefficient) in term.coefficient.iter_mut().enumerate() {
                let number = scalar.decode(known.lanes[lane.min(known.lanes.len() - 1)]);
                *coefficient = if inverse { *coefficient / number } else { *coefficient * number };
            }
        } else if let Some(id) = self.part(value, Family::Product) {
            self.left -= 1;
            self.product(self.cx.arg(id, 0), inverse, term);
            match self.cx[id].op {
                Op::Neg => term.coefficient = negated(term.coefficient),
                op => self.product(self.cx.arg(id, 1), inverse != (op == Op::Div), term),
            }
        } else if let Some(cancelled) = term.factors.iter().position(|&factor| factor == (Item::Old(value), !inverse)) {
            term.factors.remove(cancelled);
        } else {
            term.factors.push((Item::Old(value), inverse));
        }
    }
}

fn negated(coefficient: Coefficient) -> Coefficient {
    coefficient.map(|number| -number)
}

/// What several terms have in common.
#[derive(Clone, Copy)]
enum Common {
    Factor(Signed),
    Coefficient(Coefficient),
}

impl Common {
    fn divides(self, term: &Term) -> bool {
        match self {
            Common::Factor(factor) => term.factors.contains(&factor),
            Common::Coefficient(own) => !term.factors.is_empty() && [own, negated(own)].contains(&term.coefficient),
        }
    }

    fn remove_from(self, mut term: Term) -> Term {
        match self {
            Common::Factor(factor) => {
                _ = term.factors.iter().position(|&own| own == factor).map(|at| term.factors.remove(at))
            }
            Common::Coefficient(own) => term.coefficient = if own == term.coefficient { ONE } else { negated(ONE) },
        }
        term
    }
}

/// Drafts a sum of terms.
struct Writer<'a, 'c> {
    cx: &'a mut Context<'c>,
    draft: Draft,
    scalar: Scalar,
    width: usize,
    /// Whether what terms have in common is taken out.
    factors: bool,
    has_factored: bool,
}

impl Writer<'_, '_> {
    fn whole(&mut self, terms: Vec<Term>) -> Option<Item> {
        match self.sum(terms)? {
            (item, false) => Some(item),
            (item, true) => self.draft.op(self.cx, Op::Neg, &[item]),
        }
    }

    fn constant(&mut self, coefficient: Coefficient) -> Option<Item> {
        constant(self.cx, self.scalar, &coefficient[..self.width])
    }

    fn is_unit(&self, coefficient: Coefficient) -> bool {
        let rounded = coefficient.map(|number| self.scalar.decode(self.scalar.encode(number)));
        rounded == ONE || rounded == negated(ONE)
    }

    fn sum(&mut self, mut terms: Vec<Term>) -> Option<Signed> {
        terms.retain(|term| term.coefficient != [0.0; 4]);
        while let Some(common) = self.most_common(&terms) {
            self.has_factored = true;
            let first = terms.iter().position(|term| common.divides(term))?;
            let inner =
                terms.extract_if(.., |term| common.divides(term)).map(|term| common.remove_from(term)).collect();
            let (item, is_negative) = self.sum(inner)?;
            let mut term = Term { coefficient: ONE, factors: SmallVec::from_slice(&[(item, false)]) };
            match common {
                Common::Factor(factor) => term.factors.push(factor),
                Common::Coefficient(coefficient) => term.coefficient = coefficient,
            }
            term.coefficient = if is_negative { negated(term.coefficient) } else { term.coefficient };
            terms.insert(first, term);
        }
        // If every term is negative, one that has a constant anyway can keep its sign.
        let is_negative = |term: &Term| term.coefficient.iter().all(|&number| number < 0.0);
        let has_constant = |term: &Term| term.factors.is_empty() || !self.is_unit(term.coefficient);
        let leader = terms.iter().position(has_constant).filter(|_| terms.iter().all(is_negative));
        let mut items = SmallVec::<[Signed; 8]>::new();
        for (index, term) in terms.into_iter().enumerate() {
            let subtracts = is_negative(&term) && leader != Some(index);
            let coefficient = if subtracts { negated(term.coefficient) } else { term.coefficient };
            items.push((self.product(Term { coefficient, ..term })?, subtracts));
        }
        if items.is_empty() { Some((self.constant([0.0; 4])?, false)) } else { self.chain(&items, [Op::Add, Op::Sub]) }
    }

    fn most_common(&self, terms: &[Term]) -> Option<Common> {
        let candidates = terms.iter().filter(|_| self.factors && terms.len() > 1).flat_map(|term| {
            let coefficient = (!self.is_unit(term.coefficient)).then_some(Common::Coefficient(term.coefficient));
            term.factors.iter().map(|&factor| Common::Factor(factor)).chain(coefficient)
        });
        let worth = |common: Common| {
            let width = if let Common::Factor((item, _)) = common { self.draft.width(self.cx, item) } else { 1 };
            terms.iter().filter(|term| common.divides(term)).count().saturating_sub(1) * usize::from(width)
        };
        candidates
            .map(|common| (worth(common), common))
            .filter(|&(worth, _)| worth > 0)
            .max_by_key(|&(worth, _)| worth)
            .map(|best| best.1)
    }

    fn product(&mut self, Term { coefficient, mut factors }: Term) -> Option<Item> {
        if !self.is_unit(coefficient) || factors.iter().all(|&(_, inverse)| inverse) {
            factors.push((self.constant(coefficient)?, false));
        }
        self.chain(&factors, [Op::Mul, Op::Div]).map(|(item, _)| item)
    }

    /// Combines the scalars first and then the vectors. The result is inverted only if every operand is.
    fn chain(&mut self, items: &[Signed], ops: [Op; 2]) -> Option<Signed> {
        let (scalars, vectors): (SmallVec<[Signed; 8]>, SmallVec<[Signed; 8]>) =
            items.iter().copied().partition(|(item, _)| self.draft.width(self.cx, *item) == 1);
        let mut all = vectors;
        if !scalars.is_empty() {
            all.push(self.fold(&scalars, ops)?);
        }
        self.fold(&all, ops)
    }

    fn fold(&mut self, items: &[Signed], ops: [Op; 2]) -> Option<Signed> {
        let first = items.iter().position(|&(_, inverse)| !inverse).unwrap_or(0);
        let (mut total, is_inverted) = *items.get(first)?;
        for (_, &(item, inverse)) in items.iter().enumerate().filter(|&(index, _)| index != first) {
            total = self.draft.op(self.cx, ops[usize::from(inverse != is_inverted)], &[total, item])?;
        }
        Some((total, is_inverted))
    }
}

//! Finds the rules that match an instruction, and drafts their results.

use std::borrow::Cow;
use std::ops::BitOr;

use smallvec::{SmallVec, smallvec};

use super::condition::{Condition, always};
use super::draft::{Draft, Item};
use super::rule::{Head, Operands, Rule, Term};
use super::twins::{are_twins, unnamed};
use crate::ir::{Build, InstId, Scalar, Type, Value};
use crate::ops::{Op, Range};
use crate::registry::Stack;
use crate::transform::Context;

/// The most terms that one rule tries at one instruction. Operands that commute make the search exponential.
const FUEL: u32 = 4096;

/// A set of kinds of operand, in which some ops share a bit. It rules out most rules at a glance.
type Kinds = u128;
const CONSTANT: Kinds = 1;
const ZERO: Kinds = 2;
/// One, or minus one.
const UNIT: Kinds = 4;
/// The first two operands are the same.
const REPEATED: Kinds = 8;

fn kind(op: Op) -> Kinds {
    let ordinal = op.ordinal().min(op.def().flipped.unwrap_or(op).ordinal());
    16 << (ordinal % (Kinds::BITS as usize - 4))
}

fn kind_of_number(number: f64) -> Kinds {
    match number.abs() {
        0.0 => CONSTANT | ZERO,
        1.0 => CONSTANT | UNIT,
        _ => CONSTANT,
    }
}

fn kinds_of_operands(cx: &Context, operands: &[Value]) -> Kinds {
    let kind_of = |&operand: &Value| match unnamed(cx, cx.resolve(operand)) {
        Value::Inst(id) => kind(cx[id].op),
        other => cx.module().as_number(other).map_or(CONSTANT, kind_of_number),
    };
    let is_repeated = matches!(operands, &[first, second, ..] if cx.resolve(first) == cx.resolve(second));
    operands.iter().map(kind_of).fold(if is_repeated { REPEATED } else { 0 }, BitOr::bitor)
}

/// What [`kinds_of_operands`] has to include for a call in a pattern to match.
fn kinds_needed(rule: &Rule, args: Operands) -> Kinds {
    let needs_constant =
        |arg: usize| rule.conditions.iter().any(|condition| condition.needs_constant(arg, &rule.terms));
    let kind_of = |arg: usize| match rule.terms[arg] {
        Term::Variable(_) if needs_constant(arg) => CONSTANT,
        Term::Variable(_) => 0,
        Term::Call(head, _) => kind(head.op()),
        Term::Number(number, _) => kind_of_number(number),
    };
    let repeats = |(first, second): (usize, usize)| matches!(rule.terms[second], Term::Variable(same) if same == first);
    let is_repeated = !rule.is_users() && args.zip(args.skip(1)).next().is_some_and(repeats);
    args.map(kind_of).fold(if is_repeated { REPEATED } else { 0 }, BitOr::bitor)
}

impl Head {
    /// An op with the ordinal of any that this matches.
    fn op(&self) -> Op {
        match *self {
            Head::Op(op, _) => op,
            Head::Fragment(_) => Op::Fragment(crate::ir::Id::new(0)),
            Head::Vector => Op::Construct,
        }
    }
}

pub(super) struct RuleSet {
    rules: Cow<'static, [Rule]>,
    registries: Stack,
    /// By the ordinal of an op: the rules that can match it, with the kinds that they need among its operands, and
    /// among the operands of those.
    by_op: Vec<Vec<([Kinds; 2], usize)>>,
}

/// A rule whose pattern and conditions hold.
pub(super) struct Match<'r> {
    pub rule: &'r Rule,
    /// `None` if the result has no type, or not the pattern's.
    pub result: Option<(Draft, Item)>,
}

impl RuleSet {
    pub(crate) fn new(rules: Cow<'static, [Rule]>, registries: Stack) -> Self {
        let mut by_op = vec![Vec::new(); Op::COUNT];
        for (index, rule) in rules.iter().enumerate() {
            let Term::Call(head, args) = rule.terms[0] else { continue };
            let of_operand =
                |arg: usize| if let Term::Call(_, inner) = rule.terms[arg] { kinds_needed(rule, inner) } else { 0 };
            let needed = [kinds_needed(rule, args), args.map(of_operand).fold(0, BitOr::bitor)];
            let twin = head.op().def().flipped.filter(|&twin| twin != head.op());
            twin.into_iter().chain([head.op()]).for_each(|op| by_op[op.ordinal()].push((needed, index)));
        }
        RuleSet { rules, registries, by_op }
    }

    pub(crate) fn rules(&self) -> &[Rule] {
        &self.rules
    }

    /// Offers each match in turn, and returns the first that `accept` takes.
    pub(crate) fn find(
        &self,
        cx: &mut Context,
        root: InstId,
        with_fast: bool,
        accept: &mut dyn FnMut(&mut Context, &Match) -> bool,
    ) -> Option<Match<'_>> {
        let inst = &cx[root];
        let candidates = &self.by_op[inst.op.ordinal()];
        if candidates.is_empty() {
            return None;
        }
        let of_operand = |&arg: &Value| unnamed(cx, arg).inst().map_or(0, |id| kinds_of_operands(cx, &cx[id].args));
        let kinds = [kinds_of_operands(cx, &inst.args), inst.args.iter().map(of_operand).fold(0, BitOr::bitor)];
        let may_match = |needed: &[Kinds; 2]| needed[0] & !kinds[0] == 0 && needed[1] & !kinds[1] == 0;
        let rules = candidates.iter().filter(|(needed, _)| may_match(needed)).map(|&(_, index)| &self.rules[index]);
        rules.filter(|rule| with_fast || rule.is_exact).find_map(|rule| {
            let values = smallvec![root.into(); rule.result];
            Search { rule, registries: &self.registries, values, fuel: FUEL }.from(cx, 0, accept)
        })
    }
}

struct Search<'r> {
    rule: &'r Rule,
    registries: &'r Stack,
    /// What each term of the pattern has to match.
    values: SmallVec<[Value; 12]>,
    fuel: u32,
}

impl<'r> Search<'r> {
    /// Matches the terms from `index` on.
    fn from(
        &mut self,
        cx: &mut Context,
        index: usize,
        accept: &mut dyn FnMut(&mut Context, &Match) -> bool,
    ) -> Option<Match<'r>> {
        let rule = self.rule;
        self.fuel = self.fuel.checked_sub(1)?;
        if index == rule.result {
            rule.conditions.iter().all(|&condition| self.holds(cx, condition) == Some(true)).then_some(())?;
            let found = Match { rule, result: self.result(cx) };
            return accept(cx, &found).then_some(found);
        }
        let value = self.values[index];
        let (head, args) = match &rule.terms[index] {
            Term::Variable(first) if self.is_same(cx, self.values[*first], value) => {
                return self.from(cx, index + 1, accept);
            }
            &Term::Number(number, scalar) if self.is_number(cx, value, number, scalar) => {
                return self.from(cx, index + 1, accept);
            }
            Term::Call(head, args) => (head, *args),
            _ => return None,
        };
        let id = value.inst()?;
        let (op, wanted) = (cx[id].op, self.wanted(cx, head, id)?);
        let orders = [(op == wanted, false), (op.def().flipped == Some(wanted), true)];
        if orders.iter().all(|&(fits, _)| !fits) || cx[id].args.len() != args.count() {
            return None;
        }
        for (_, swapped) in orders.into_iter().filter(|&(fits, _)| fits) {
            for (position, arg) in args.enumerate() {
                let operand = cx.arg(id, position ^ usize::from(swapped));
                self.values[arg] =
                    if matches!(rule.terms[arg], Term::Variable(_)) { operand } else { unnamed(cx, operand) };
            }
            if let Some(found) = self.from(cx, index + 1, accept) {
                return Some(found);
            }
        }
        None
    }

    /// A user's rules run before values are numbered, when one value may still be written twice.
    fn is_same(&self, cx: &Context, a: Value, b: Value) -> bool {
        a == b || (self.rule.is_users() && are_twins(cx, a, b))
    }

    /// The op that a head asks of an instruction, unless its type or its fragment's name already rule it out.
    fn wanted(&self, cx: &mut Context, head: &Head, id: InstId) -> Option<Op> {
        let (op, ty) = (cx[id].op, cx[id].ty);
        match *head {
            Head::Op(op, Type::Scalar(scalar)) => (ty.scalar() == Some(scalar)).then_some(op),
            Head::Op(op, told) => (told == Type::Void || told == ty).then_some(op),
            Head::Vector => matches!(ty, Type::Vector(..)).then_some(Op::Construct),
            Head::Fragment(index) if op.name(cx.module()) == self.rule.fragments[usize::from(index)] => {
                self.fragment(cx, index)
            }
            Head::Fragment(_) => None,
        }
    }

    fn fragment(&self, cx: &mut Context, index: u8) -> Option<Op> {
        self.registries.op(cx.tables(), &self.rule.fragments[usize::from(index)])
    }

    fn is_number(&self, cx: &Context, value: Value, number: f64, told: Option<Scalar>) -> bool {
        let Some((found, scalar)) = cx.module().as_number(value).zip(cx.type_of(value).scalar()) else { return false };
        let has_sign = scalar.is_float() && self.rule.is_exact;
        fits(number, told, scalar)
            && found == scalar.decode(scalar.encode(number))
            && (!has_sign || found.is_sign_negative() == number.is_sign_negative())
    }

    fn holds(&self, cx: &mut Context, condition: Condition) -> Option<bool> {
        let value = |cx: &mut Context, term| self.build(cx, &mut Draft::default(), term, Type::F32)?.old();
        Some(match condition {
            Condition::Has(property, term) => {
                let value = value(cx, term)?;
                property.holds(cx, value, self.rule.is_exact)
            }
            Condition::Compares(op, terms) => {
                let [a, b] = terms.map(|term| match self.rule.terms[term] {
                    Term::Number(number, _) => Some(Range::between(number, number)),
                    _ => value(cx, term).map(|value| cx.range(value)),
                });
                always(op, a?, b?, self.rule.is_exact)
            }
        })
    }

    fn result(&self, cx: &mut Context) -> Option<(Draft, Item)> {
        let (mut draft, ty) = (Draft::default(), cx.type_of(self.values[0]));
        let result = self.build(cx, &mut draft, self.rule.result, ty)?;
        let result = draft.widen(cx, result, ty)?;
        Some((draft, result))
    }

    /// Drafts a term. `hint` is the type of a number, or of a conversion that names none.
    fn build(&self, cx: &mut Context, draft: &mut Draft, term: usize, hint: Type) -> Option<Item> {
        let (head, args) = match self.rule.terms[term] {
            Term::Variable(first) => return Some(Item::Old(self.values[first])),
            Term::Number(number, told) => {
                let ty = hint.with_scalar(told.or(hint.scalar())?);
                return fits(number, told, ty.scalar()?).then(|| Item::Old(cx.tables().number(ty, number)));
            }
            Term::Call(ref head, args) => (head, args),
        };
        let is_number = |arg: usize| matches!(self.rule.terms[arg], Term::Number(..));
        let mut items = SmallVec::<[Option<Item>; 4]>::new();
        for arg in args {
            items.push(if is_number(arg) { None } else { Some(self.build(cx, draft, arg, hint)?) });
        }
        // A number is like the operands beside it, in one lane or in all; or else it is an index or a count.
        let mut beside = items.iter().skip(usize::from(head.op() == Op::Select)).flatten();
        let like = beside.next().map_or(hint, |&item| draft.type_of(cx, item));
        let guesses = [Type::Scalar(like.scalar().unwrap_or(Scalar::I32)), like, Type::I32, Type::U32];
        guesses.into_iter().take(if items.contains(&None) { 4 } else { 1 }).find_map(|guess| {
            let operand = |(item, arg): (&Option<Item>, _)| item.or_else(|| self.build(cx, draft, arg, guess));
            let operands: SmallVec<[Item; 4]> = items.iter().zip(args).map(operand).collect::<Option<_>>()?;
            self.apply(cx, draft, head, &operands, hint)
        })
    }

    fn apply(&self, cx: &mut Context, draft: &mut Draft, head: &Head, operands: &[Item], hint: Type) -> Option<Item> {
        match *head {
            Head::Vector => draft.vector(cx, operands),
            Head::Fragment(index) => {
                let op = self.fragment(cx, index)?;
                draft.op(cx, op, operands)
            }
            Head::Op(op @ (Op::Convert | Op::Bitcast), told @ (Type::Void | Type::Scalar(_))) => {
                let ty = draft.type_of(cx, operands[0]).with_scalar(told.scalar().or(hint.scalar())?);
                draft.typed(cx, op, ty, operands)
            }
            Head::Op(op, told) => draft.typed(cx, op, if told == Type::Void { hint } else { told }, operands),
        }
    }
}

/// Whether a number in a rule can be one of this type.
fn fits(number: f64, told: Option<Scalar>, scalar: Scalar) -> bool {
    let is_held = scalar.is_float() || (scalar.is_integer() && scalar.decode(scalar.encode(number)) == number);
    told.map_or(is_held, |told| told == scalar)
}

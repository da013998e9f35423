//! What carries a value after each step.
//!
//! The trace says what copied or replaced an instruction. But a value can also outlive its instruction, when a pass
//! rewrites its users to do without it:
//!
//! ```text
//! %v = vec2f(%a, %b)            %t = mul(%x, 2.0)
//! sin(%v[0])  =>  sin(%a)       mul(%t, 3.0)  =>  mul(%x, 6.0)
//! ```
//!
//! `%v` and `%t` are then removed as unused. So each step's users are compared with what became of them: the lanes of
//! `%v` live on in `%a` and `%b`, and `%t` within the new `mul`.

use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::Inspector;
use super::changes::{Dated, Heirs, Holder, during};
use super::selection::Removal;
use crate::ir::{Function, InstId, Place, Type, Value};
use crate::ops::Op;
use crate::transform::ChangeKind;

/// How many new instructions are searched for a use of an old one.
const MAX_SEARCHED: usize = 256;

/// How much of a value something carries, the most first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Hold {
    /// It is the value.
    Whole,
    /// A pass made it from the value's instruction.
    Piece,
    /// It is some of the value's lanes or members.
    Part,
    /// The value is worked into it.
    Within,
    /// It uses the constant that the value became.
    Operand,
}

/// What stands for some selected instructions at one step.
#[derive(Default)]
pub(super) struct Carriers {
    /// Each with the rank of the selected instruction that it stands for; the lowest is the main one.
    held: IndexMap<Holder, (Hold, usize), FxBuildHasher>,
    /// Whether some copy of the selection has no instruction of its own any more.
    is_dissolved: bool,
    /// The latest loss of a carrier.
    removal: Option<Removal>,
}

impl Carriers {
    pub(super) fn of(selected: impl IntoIterator<Item = Place>) -> Self {
        let mut carriers = Carriers::default();
        for (rank, place) in selected.into_iter().enumerate() {
            carriers.add(Holder::Inst(place), Hold::Whole, rank);
        }
        carriers
    }

    fn add(&mut self, holder: Holder, hold: Hold, rank: usize) {
        let known = self.held.entry(holder).or_insert((hold, rank));
        *known = (hold, rank).min(*known);
    }

    fn add_heirs(&mut self, heirs: &Heirs, hold: Hold, rank: usize) {
        heirs.whole.iter().for_each(|&heir| self.add(heir, hold, rank));
        heirs.pieces.iter().for_each(|&piece| self.add(Holder::Inst(piece), hold.max(Hold::Piece), rank));
    }

    /// The main one first. What carries a value indirectly is left out while its own instructions all stand.
    pub(super) fn shown(&self) -> Vec<(Holder, Hold)> {
        let mut shown: Vec<_> = self.held.iter().map(|(&holder, &(hold, rank))| (rank, hold, holder)).collect();
        if !self.is_dissolved && shown.iter().any(|&(_, hold, _)| hold == Hold::Whole) {
            shown.retain(|&(_, hold, _)| hold <= Hold::Piece);
        }
        shown.sort_by_key(|&(rank, hold, _)| (rank, hold));
        shown.into_iter().map(|(_, hold, holder)| (holder, hold)).collect()
    }

    /// What took the last carrier away, if none is left.
    pub(super) fn removal(&self) -> Option<Removal> {
        self.removal.clone().filter(|_| self.held.is_empty())
    }

    /// Goes on from the step before this one.
    pub(super) fn advance(&mut self, inspector: &Inspector, step: usize) {
        if !inspector.compilation.trace.steps[step].changed {
            return;
        }
        let mut held: Vec<_> = std::mem::take(&mut self.held).into_iter().collect();
        held.sort_by_key(|&(_, strength)| strength);
        let mut advance = Advance { inspector, step, carriers: self, passed: FxHashSet::default() };
        // The main carrier's reason for going counts most.
        let mut reason = None;
        for (holder, (hold, rank)) in held {
            match holder {
                Holder::Inst(place) => reason = reason.or(advance.follow(place, hold, rank)),
                Holder::Constant(_) => advance.carriers.add(holder, hold, rank),
            }
        }
        if let Some(reason) = reason {
            self.removal = Some(Removal { step, pass: inspector.compilation.trace.steps[step].pass, reason });
        }
    }
}

/// Takes carriers through one step.
struct Advance<'a> {
    inspector: &'a Inspector,
    step: usize,
    carriers: &'a mut Carriers,
    /// The removed users whose own users have been seen to.
    passed: FxHashSet<Place>,
}

impl<'a> Advance<'a> {
    fn before(&self, place: Place) -> &'a Arc<Function> {
        let functions = &self.inspector.compilation.trace.steps[self.step - 1].after.functions;
        functions.get(place.function).expect("a carrier exists at the step that it was followed to")
    }

    fn heirs(&self, place: Place) -> Heirs {
        self.inspector.heirs(self.step, Holder::Inst(place))
    }

    fn is_new(&self, holder: Holder) -> bool {
        holder.place().is_some_and(|place| self.inspector.inst(self.step - 1, place).is_none())
    }

    fn is_replaced(&self, place: Place) -> bool {
        let changes = during(self.inspector.changes().of(place), self.step);
        changes.iter().any(|dated| matches!(dated.change.kind, ChangeKind::Replaced(_)))
    }

    /// Adds all that carries an instruction's value. Returns why it went, if nothing has that value whole.
    fn follow(&mut self, place: Place, hold: Hold, rank: usize) -> Option<&'static str> {
        let heirs = self.heirs(place);
        self.carriers.add_heirs(&heirs, hold, rank);
        let after = self.inspector.compilation.trace.steps[self.step].after.functions.get(place.function);
        let is_untouched = after.is_some_and(|after| Arc::ptr_eq(after, self.before(place)));
        let is_copied_now = during(self.inspector.changes().offspring(place), self.step).iter().any(Dated::is_copy);
        if is_untouched && heirs.whole.len() == 1 && !is_copied_now {
            return None;
        }
        let is_constant = heirs.whole.iter().any(|heir| heir.place().is_none());
        if is_constant {
            self.add_users_of_constant(place, rank);
        } else if hold != Hold::Operand {
            self.add_bypasses(place, &heirs, hold, rank);
        }
        let is_gone = heirs.whole.is_empty();
        if hold == Hold::Whole {
            let is_copied = self.inspector.changes().offspring(place).iter().any(Dated::is_copy);
            self.carriers.is_dissolved |= is_constant || (is_gone && !is_copied);
            if is_gone {
                self.add_handed_constant(place, rank);
            }
            // A call can stay in a function that is no longer used, while its copies are inlined.
            if is_gone || (is_copied_now && self.before(place)[place.inst].ty == Type::Void) {
                self.add_expansion(place, rank);
            }
        }
        is_gone.then(|| self.inspector.reason_for_removal(self.step, place))
    }

    fn add_users_of_constant(&mut self, place: Place, rank: usize) {
        let users = self.inspector.users(self.step - 1, place.function);
        let mut pending = vec![place.inst];
        while let Some(id) = pending.pop() {
            for inst in users.of(id) {
                let user = Place { inst, ..place };
                for heir in self.heirs(user).whole {
                    match heir {
                        Holder::Inst(_) => self.carriers.add(heir, Hold::Operand, rank),
                        Holder::Constant(_) => pending.extend(self.passed.insert(user).then_some(inst)),
                    }
                }
            }
        }
    }

    /// Adds what carries the value for those of its users that no longer go through its instruction.
    fn add_bypasses(&mut self, place: Place, heirs: &Heirs, hold: Hold, rank: usize) {
        let (inspector, step) = (self.inspector, self.step);
        let was_shuffle = inspector.is_shuffle(step - 1, place);
        let shuffles: Vec<Place> = heirs
            .whole
            .iter()
            .filter_map(|heir| heir.place())
            .filter(|&heir| inspector.is_shuffle(step, heir))
            .collect();
        let bypass = self.bypass(place, heirs, was_shuffle || !shuffles.is_empty());
        if bypass.takers.is_empty() && !bypass.is_through_memory {
            return;
        }
        // Passes look through a shuffle to where its lanes were made.
        for shuffle in shuffles {
            for source in inspector.lane_sources(step, shuffle) {
                self.carriers.add(source, hold.max(Hold::Part), rank);
            }
        }
        if was_shuffle {
            for source in inspector.lane_sources(step - 1, place) {
                self.carriers.add_heirs(&inspector.heirs(step, source), hold.max(Hold::Part), rank);
            }
        } else {
            let is_variable = self.before(place)[place.inst].op == Op::Var;
            let hold = hold.max(if is_variable { Hold::Part } else { Hold::Within });
            bypass.takers.into_iter().for_each(|taker| self.carriers.add(taker, hold, rank));
        }
    }

    /// Finds the users that have stopped using a value, going on through those that were removed.
    fn bypass(&mut self, place: Place, heirs: &Heirs, is_shuffle: bool) -> Bypass {
        let (function, users) = (self.before(place), self.inspector.users(self.step - 1, place.function));
        let is_control = !function[place.inst].regions().is_empty();
        let mut bypass = Bypass::default();
        // The value, and the users on the way that hand it on.
        let mut sources: FxHashSet<Holder> = heirs.all().collect();
        let (mut chain, mut pending) = (FxHashSet::from_iter([place.inst]), vec![place.inst]);
        while let Some(id) = pending.pop() {
            for inst in users.of(id) {
                let user = Place { inst, ..place };
                let became = self.heirs(user);
                let mut takers: Vec<Holder> =
                    if became.whole.is_empty() { became.all().collect() } else { became.whole.to_vec() };
                match function[inst].op {
                    // An argument goes to the parameter's users, and not to what replaces the call.
                    Op::Call(_) => continue,
                    Op::Return if self.inspector.inst(self.step, user).is_some_and(|now| now.args.is_empty()) => {
                        continue;
                    }
                    Op::Store | Op::Var
                        if became.whole.is_empty() && function[inst].args.last() == Some(&id.into()) =>
                    {
                        bypass.is_through_memory |= self.is_promoted(user);
                        continue;
                    }
                    // A merge that takes the value of one way in has dropped the others.
                    Op::Param | Op::Result => {
                        let is_rebuilt = (is_shuffle || is_control) && self.is_replaced(user);
                        takers.retain(|&taker| is_rebuilt && self.is_new(taker));
                    }
                    _ => {}
                }
                let is_removed = became.all().next().is_none();
                let is_seen_through = is_shuffle && self.inspector.is_shuffle(self.step - 1, user);
                if !takers.is_empty() && !takers.iter().any(|&taker| self.depends(taker, &sources)) {
                    // `select(true, a, b)` becomes `a`, which carries nothing of `b`.
                    let others =
                        function[inst].args.iter().filter(|arg| arg.inst().is_none_or(|id| !chain.contains(&id)));
                    for &other in others {
                        let other = self.inspector.heirs(self.step, Holder::new(place.function, other));
                        takers.retain(|taker| taker.place().is_none() || !other.whole.contains(taker));
                    }
                    bypass.takers.extend(takers);
                }
                if (is_seen_through || (is_removed && (is_shuffle || self.passed.insert(user)))) && chain.insert(inst) {
                    sources.extend(became.all());
                    pending.push(inst);
                }
            }
        }
        bypass
    }

    /// Whether something is one of `sources` or takes one, directly or through instructions that this step made.
    fn depends(&self, holder: Holder, sources: &FxHashSet<Holder>) -> bool {
        let (mut found, mut next) = (vec![holder], 0);
        while let Some(&current) = found.get(next).filter(|_| next < MAX_SEARCHED) {
            if sources.contains(&current) {
                return true;
            }
            if let Some(place) = current.place().filter(|_| next == 0 || self.is_new(current)) {
                let args = self.inspector.inst(self.step, place).into_iter().flat_map(|inst| &inst.args);
                found.extend(args.map(|&arg| Holder::new(place.function, arg)));
            }
            next += 1;
        }
        false
    }

    /// Whether this step gave values to the loads of the variable that a `store` or a `var` sets.
    fn is_promoted(&self, place: Place) -> bool {
        let (function, users) = (self.before(place), self.inspector.users(self.step - 1, place.function));
        let pointer = if function[place.inst].op == Op::Var { place.inst.into() } else { function[place.inst].args[0] };
        let mut pending: Vec<InstId> = function.root(pointer).inst().into_iter().collect();
        while let Some(pointer) = pending.pop() {
            for inst in users.of(pointer) {
                match function[inst].op {
                    Op::Access | Op::Let => pending.push(inst),
                    Op::Load if self.is_replaced(Place { inst, ..place }) => return true,
                    _ => {}
                }
            }
        }
        false
    }

    /// In `x = 1.0` and `return 1.0` the value has no instruction but the one that hands it on.
    fn add_handed_constant(&mut self, place: Place, rank: usize) {
        let function = self.before(place);
        let inst = &function[place.inst];
        let constant = match (inst.op, &inst.args[..]) {
            (Op::Store, &[_, value]) | (Op::Var | Op::Return | Op::Yield | Op::Break, &[value]) => value,
            _ => return,
        };
        if constant.inst().is_some() {
            return;
        }
        let takes_it = |(_, inst): (usize, InstId)| {
            let became = self.heirs(Place { inst, ..place });
            became.whole.iter().any(|&heir| heir == Holder::Constant(constant) || self.is_new(heir))
        };
        let is_handed_on = during(self.inspector.changes().offspring(place), self.step).iter().any(Dated::is_copy)
            || (matches!(inst.op, Op::Store | Op::Var) && self.is_promoted(place))
            || function.flows(place.inst).any(takes_it);
        if is_handed_on {
            self.carriers.add(Holder::Constant(constant), Hold::Whole, rank);
        }
    }

    /// An inlined call with no result, or an unrolled loop, lives on in the copies that were made for it.
    fn add_expansion(&mut self, place: Place, rank: usize) {
        if !matches!(self.before(place)[place.inst].op, Op::Call(_) | Op::Loop) {
            return;
        }
        let mut causes = FxHashSet::from_iter([place]);
        for change in &self.inspector.compilation.trace.steps[self.step].changes {
            let ChangeKind::Copied { from, by, .. } = change.kind else { continue };
            if by.is_some_and(|inst| causes.contains(&Place { inst, ..change.place })) {
                causes.insert(change.place);
                if self.inspector.inst(self.step, change.place).is_some_and(|inst| !inst.op.is_terminator()) {
                    self.carriers.add(Holder::Inst(change.place), Hold::Within, rank);
                }
            } else if causes.contains(&from) {
                causes.insert(change.place);
            }
        }
    }
}

#[derive(Default)]
struct Bypass {
    /// What does the work of a former user, without the value's instruction.
    takers: Vec<Holder>,
    /// Whether the value was put in a variable that is now gone, but was read.
    is_through_memory: bool,
}

impl Inspector {
    /// Why an instruction is not there after a step.
    pub(super) fn reason_for_removal(&self, step: usize, place: Place) -> &'static str {
        let index = self.changes();
        let has_function = self.compilation.trace.steps[step].after.functions.get(place.function).is_some();
        // A function that was inlined goes as unused, which says nothing of its code.
        if let Some(reason) = index.absorption(place.function).filter(|_| !has_function) {
            return reason;
        }
        let last = during(index.of(place), step).last();
        last.map_or("the trace is too long to say what became of it", |dated| dated.change.reason)
    }

    /// A literal or a global as the IR spells it.
    pub(super) fn constant_texts(&self, step: usize, holders: impl IntoIterator<Item = Holder>) -> Vec<String> {
        let constant = |holder| if let Holder::Constant(value) = holder { Some(value) } else { None };
        let values: Vec<Value> = holders.into_iter().filter_map(constant).collect();
        if values.is_empty() { Vec::new() } else { self.value_texts(step, &values) }
    }
}

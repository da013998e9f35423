//! From structured control flow to regions. Each block is lowered once, inside the constructs that hold it.
//!
//! A phi is a variable that each branch to its block sets; `promote-variables` makes it a parameter or a result. A
//! jump that leaves more than one loop or switch sets a flag, which is tested after the inner one.

use rustc_hash::{FxHashMap, FxHashSet};
use spirv::Op as Spirv;

use super::binary::{Id, Instruction};
use super::index::Block;
use super::{Context, Result, damaged};
use crate::diagnostic::Diagnostic;
use crate::ir::{Build, Case, Inst, InstId, Position, RegionId, Space, Type, Value};
use crate::ops::Op;

/// Selections, switches and loops around an instruction.
const MAX_DEPTH: usize = 127;

pub(super) struct Construct {
    kind: Kind,
    /// The `if`, `switch` or `loop`.
    owner: InstId,
    /// The block after it.
    merge: Id,
    /// For each block outside that is left for: the flag that says so.
    exits: Vec<(Id, Value)>,
}

#[derive(Clone, Copy)]
enum Kind {
    Selection,
    Switch,
    /// A case of a switch in which cases fall through. Setting `current` to the `next` case's block goes on there.
    Case {
        current: Value,
        next: Id,
    },
    Loop {
        continuing: Id,
    },
    Continuing {
        header: Id,
    },
}

fn unstructured() -> Diagnostic {
    damaged("its control flow is not structured")
}

impl Context<'_> {
    /// Lowers blocks from `first` on, until the current region ends.
    pub(super) fn sequence(&mut self, function: Id, first: Id) -> Result<()> {
        let mut next = Some(first);
        while let Some(label) = next {
            let block =
                self.index.blocks.get(&label).filter(|block| block.function == function).ok_or_else(unstructured)?;
            next = match block.merge {
                Some(merge) if merge.op == Spirv::LoopMerge => self.repetition(label, block, merge)?,
                _ => self.block(label, block)?,
            };
        }
        Ok(())
    }

    /// Returns the block that goes on in the same region, if one does.
    fn block(&mut self, label: Id, block: &Block) -> Result<Option<Id>> {
        if !self.body.lowered.insert(label) {
            return Err(unstructured());
        }
        block.code.iter().try_for_each(|it| self.instruction(it))?;
        let (it, merge) = (block.terminator, block.merge.filter(|merge| merge.op == Spirv::SelectionMerge));
        self.span = it.span;
        match (it.op, merge) {
            (Spirv::Branch, _) => self.branch(label, it.word(0)),
            (Spirv::BranchConditional, None) if it.word(1) == it.word(2) => self.branch(label, it.word(1)),
            (Spirv::BranchConditional, None) => self.conditional_exit(label, block),
            (Spirv::BranchConditional, Some(merge)) => self.selection(label, block, merge.word(0)),
            (Spirv::Switch, Some(merge)) => self.switch(label, block, merge.word(0)),
            _ => self.leave_function(it).map(|()| None),
        }
    }

    #[inline(never)]
    fn leave_function(&mut self, it: &Instruction) -> Result<()> {
        let (op, args) = match it.op {
            Spirv::Return | Spirv::ReturnValue => (Op::Return, self.values(&it.ids)?),
            Spirv::Unreachable => (Op::Unreachable, Default::default()),
            Spirv::Kill | Spirv::TerminateInvocation => {
                self.apply(Op::TerminateInvocation, &[])?;
                let result = Some(self.function().result).filter(|&result| result != Type::Void);
                result.map(|result| self.check_value(result)).transpose()?;
                (Op::Return, result.map(|result| self.module.zero(result)).into_iter().collect())
            }
            _ => return Err(unstructured()),
        };
        self.emit(op, Type::Void, &args);
        Ok(())
    }

    /// The variable behind a phi.
    pub(super) fn phi(&mut self, it: &Instruction) -> Result<Value> {
        if let Some(&known) = self.body.phis.get(&it.id) {
            return Ok(known);
        }
        let ty = self.ty(it.ty)?;
        self.check_value(ty)?;
        let variable = self.outer_variable(ty);
        self.body.function[variable].name = self.index.name((it.id, None)).map(|name| self.module.symbol(&name));
        self.body.phis.insert(it.id, variable.into());
        Ok(variable.into())
    }

    /// A block loads its phis before anything else, so the order of these stores does not matter.
    #[inline(never)]
    fn set_phis(&mut self, from: Id, to: Id) -> Result<()> {
        let code = &self.index.blocks.get(&to).ok_or_else(unstructured)?.code;
        for phi in code.iter().take_while(|it| it.op == Spirv::Phi) {
            let source = phi.words.chunks_exact(2).find(|pair| pair[1] == from);
            let source = source.ok_or_else(|| damaged("a phi lacks one of its block's predecessors"))?[0];
            if self.index.definition(source).is_none_or(|it| it.op != Spirv::Undef) {
                let args = [self.phi(phi)?, self.value(source)?];
                self.apply(Op::Store, &args)?;
            }
        }
        Ok(())
    }

    fn branch(&mut self, from: Id, to: Id) -> Result<Option<Id>> {
        self.set_phis(from, to)?;
        self.go_to(to)
    }

    /// The innermost construct that going to a block leaves or continues, and the terminator for that.
    fn exit_to(&self, to: Id) -> Option<(usize, Op)> {
        let how = |construct: &Construct| match construct.kind {
            Kind::Selection if to == construct.merge => Some(Op::Yield),
            Kind::Case { next, .. } if to == next => Some(Op::Yield),
            Kind::Continuing { header } if to == header => Some(Op::Yield),
            Kind::Loop { continuing } if to == continuing => Some(Op::Continue),
            _ => (to == construct.merge).then_some(Op::Break),
        };
        self.body.constructs.iter().enumerate().rev().find_map(|(at, construct)| Some((at, how(construct)?)))
    }

    /// Ends the region with a jump, or gives the block back if it goes on in this region.
    #[inline(never)]
    fn go_to(&mut self, to: Id) -> Result<Option<Id>> {
        self.body.reached.insert(to);
        let Some((target, mut op)) = self.exit_to(to) else { return Ok(Some(to)) };
        let constructs = &self.body.constructs;
        let is_in_the_way = |construct: &Construct| match op {
            Op::Continue => matches!(construct.kind, Kind::Loop { .. } | Kind::Continuing { .. }),
            _ => !matches!(construct.kind, Kind::Selection),
        };
        let obstacle = (target + 1..constructs.len()).rfind(|&at| is_in_the_way(&constructs[at]));
        match (op, obstacle, constructs[target].kind) {
            (_, Some(obstacle), _) => {
                let (flag, yes) = (self.exit_flag(obstacle, to), self.module.boolean(true));
                self.store(flag, yes);
                op = Op::Break;
            }
            (Op::Yield, ..) if target + 1 < constructs.len() => return Err(unstructured()),
            (Op::Yield, _, Kind::Case { current, next }) => {
                let next = self.module.number(Type::U32, next.into());
                self.store(current, next);
            }
            _ => {}
        }
        self.emit(op, Type::Void, &[]);
        Ok(None)
    }

    fn exit_flag(&mut self, construct: usize, to: Id) -> Value {
        let Construct { owner, exits, .. } = &mut self.body.constructs[construct];
        if let Some(known) = exits.iter().find(|exit| exit.0 == to) {
            return known.1;
        }
        let flag = Inst::new(Op::Var, Type::pointer(Space::Function, Type::BOOL), &[], self.span);
        let flag = self.body.function.insert(Position::Before(*owner), flag);
        self.body.function[flag].name = Some(self.module.symbol("leaves"));
        exits.push((to, flag.into()));
        flag.into()
    }

    fn enter(&mut self, kind: Kind, op: Op, args: &[Value], merge: Id) -> Result<InstId> {
        if self.body.constructs.len() >= MAX_DEPTH {
            return Err(Diagnostic::limit(
                self.span,
                format!("selections and loops are nested more than {MAX_DEPTH} deep"),
            ));
        }
        let owner = self.apply(op, args)?.inst().ok_or_else(unstructured)?;
        self.body.constructs.push(Construct { kind, owner, merge, exits: Vec::new() });
        Ok(owner)
    }

    fn set_kind(&mut self, kind: Kind) {
        self.body.constructs.last_mut().into_iter().for_each(|construct| construct.kind = kind);
    }

    /// Closes the innermost construct, and goes on after it.
    #[inline(never)]
    fn leave(&mut self) -> Result<Option<Id>> {
        let Construct { merge, exits, .. } = self.body.constructs.pop().ok_or_else(unstructured)?;
        for (to, flag) in exits {
            let is_set = self.load(flag);
            self.when(is_set, true, |this| this.go_to(to)?.map_or(Ok(()), |_| Err(unstructured())))?;
        }
        if self.body.reached.contains(&merge) {
            return self.go_to(merge);
        }
        self.emit(Op::Unreachable, Type::Void, &[]);
        Ok(None)
    }

    /// Fills the next region of an `if`, `switch` or `loop`.
    pub(super) fn region(&mut self, owner: InstId, fill: impl FnOnce(&mut Self) -> Result<()>) -> Result<RegionId> {
        let (outer, region) = (self.body.region, self.body.function.add_region(owner));
        self.body.open.push(outer);
        self.body.region = region;
        fill(self)?;
        self.body.open.pop();
        self.body.region = outer;
        Ok(region)
    }

    /// An `if` with one empty arm, for which no construct is open.
    fn when(&mut self, condition: Value, wanted: bool, fill: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let owner = self.apply(Op::If, &[condition])?.inst().ok_or_else(unstructured)?;
        self.region(owner, fill)?;
        self.region(owner, |this| this.apply(Op::Yield, &[]).map(drop))?;
        if !wanted {
            self.body.function.swap_arms(owner);
        }
        Ok(())
    }

    fn follow(&mut self, from: Id, block: &Block, to: Id) -> Result<()> {
        self.branch(from, to)?.map_or(Ok(()), |first| self.sequence(block.function, first))
    }

    fn selection(&mut self, label: Id, block: &Block, merge: Id) -> Result<Option<Id>> {
        let it = block.terminator;
        let condition = self.value(it.word(0))?;
        let owner = self.enter(Kind::Selection, Op::If, &[condition], merge)?;
        for to in [it.word(1), it.word(2)] {
            self.region(owner, |this| this.follow(label, block, to))?;
        }
        self.leave()
    }

    /// A two-way branch without a merge block: at least one way leaves a construct.
    fn conditional_exit(&mut self, label: Id, block: &Block) -> Result<Option<Id>> {
        let (it, innermost) = (block.terminator, self.body.constructs.last().map(|construct| construct.kind));
        let targets = [it.word(1), it.word(2)];
        if let Some(Kind::Continuing { header }) = innermost {
            return self.back_edge(label, it, header).map(|()| None);
        }
        let exits = targets.map(|to| self.exit_to(to));
        match exits.iter().position(|exit| exit.is_some_and(|(_, op)| op != Op::Yield)) {
            Some(side) => {
                let condition = self.value(it.word(0))?;
                self.when(condition, side == 0, |this| this.follow(label, block, targets[side]))?;
                self.branch(label, targets[1 - side])
            }
            None => {
                let side = exits.iter().position(Option::is_some).ok_or_else(unstructured)?;
                self.selection(label, block, targets[side])
            }
        }
    }

    #[inline(never)]
    fn back_edge(&mut self, label: Id, it: &Instruction, header: Id) -> Result<()> {
        let merge = self.body.constructs.last().map_or(0, |construct| construct.merge);
        let mut leaves = self.value(it.word(0))?;
        if [it.word(1), it.word(2)] == [header, merge] {
            leaves = self.apply(Op::Not, &[leaves])?;
        } else if [it.word(1), it.word(2)] != [merge, header] {
            return Err(unstructured());
        }
        self.set_phis(label, header)?;
        self.set_phis(label, merge)?;
        self.body.reached.insert(merge);
        self.apply(Op::BreakIf, &[leaves]).map(drop)
    }

    fn repetition(&mut self, header: Id, block: &Block, merge: &Instruction) -> Result<Option<Id>> {
        self.span = merge.span;
        let continuing = merge.word(1);
        let owner = self.enter(Kind::Loop { continuing }, Op::Loop, &[], merge.word(0))?;
        self.region(owner, |this| {
            this.block(header, block)?.map_or(Ok(()), |next| this.sequence(block.function, next))
        })?;
        self.set_kind(Kind::Continuing { header });
        self.region(owner, |this| match continuing != header && this.body.reached.contains(&continuing) {
            true => this.sequence(block.function, continuing),
            false => this.apply(Op::Yield, &[]).map(drop),
        })?;
        self.leave()
    }

    fn switch(&mut self, label: Id, block: &Block, merge: Id) -> Result<Option<Id>> {
        let (selector, cases) = (self.value(block.terminator.word(0))?, cases(block.terminator));
        let falls = self.fallthroughs(&cases, merge);
        if !falls.is_empty() {
            return self.falling_switch(label, block, merge, &falls);
        }
        let owner = self.enter(Kind::Switch, Op::Switch, &[selector], merge)?;
        for (to, selectors) in cases {
            let region = self.region(owner, |this| this.follow(label, block, to))?;
            self.body.function[region].cases = selectors;
        }
        self.leave()
    }

    /// For the first block of each case that falls into another, that of the other.
    #[inline(never)]
    fn fallthroughs(&self, cases: &Cases, merge: Id) -> FxHashMap<Id, Id> {
        let (mut falls, mut seen) = (FxHashMap::default(), FxHashSet::default());
        let is_inside = |&label: &Id| label != merge && self.exit_to(label).is_none();
        for first in cases.keys().copied().filter(is_inside) {
            let mut pending = vec![first];
            while let Some(label) = pending.pop() {
                let successors = self.index.blocks.get(&label).map_or(&[][..], |block| successors(block.terminator));
                for next in successors.iter().copied().filter(is_inside).filter(|&next| next != first) {
                    if cases.contains_key(&next) {
                        falls.insert(first, next);
                    } else if seen.insert(next) {
                        pending.push(next);
                    }
                }
            }
        }
        falls
    }

    /// A plain switch picks the first case to run. Then each case runs in turn, if it is the current one.
    #[inline(never)]
    fn falling_switch(&mut self, label: Id, block: &Block, merge: Id, falls: &FxHashMap<Id, Id>) -> Result<Option<Id>> {
        let (selector, cases) = (self.value(block.terminator.word(0))?, cases(block.terminator));
        let (variable, zero) = (self.var(Type::U32, None), self.module.index(0));
        self.body.function[variable].name = Some(self.module.symbol("current_case"));
        let current = Value::from(variable);
        let picker = self.apply(Op::Switch, &[selector])?.inst().ok_or_else(unstructured)?;
        for (&to, selectors) in &cases {
            let region = self.region(picker, |this| {
                let number = this.module.number(Type::U32, to.into());
                this.store(current, number);
                this.set_phis(label, to).and_then(|()| this.apply(Op::Break, &[])).map(drop)
            })?;
            self.body.function[region].cases = selectors.clone();
        }

        let fallen_into: FxHashSet<Id> = falls.values().copied().collect();
        let heads = cases.keys().copied().filter(|first| !fallen_into.contains(first));
        let order = heads.flat_map(|head| std::iter::successors(Some(head), |first| falls.get(first).copied()));
        let owner = self.enter(Kind::Switch, Op::Switch, &[zero], merge)?;
        let region = self.region(owner, |this| {
            for first in order {
                this.set_kind(Kind::Case { current, next: falls.get(&first).copied().unwrap_or(0) });
                let args = [this.load(current), this.module.number(Type::U32, first.into())];
                let runs = this.apply(Op::Eq, &args)?;
                this.when(runs, true, |this| {
                    this.go_to(first)?.map_or(Ok(()), |first| this.sequence(block.function, first))
                })?;
            }
            this.apply(Op::Break, &[]).map(drop)
        })?;
        self.body.function[region].cases = vec![Case::Default];
        self.leave()
    }
}

/// The selectors that lead to each block.
type Cases = indexmap::IndexMap<Id, Vec<Case>, rustc_hash::FxBuildHasher>;

fn cases(switch: &Instruction) -> Cases {
    let mut cases = Cases::default();
    for pair in switch.rest(2).chunks_exact(2) {
        cases.entry(pair[1]).or_default().push(Case::Value(pair[0]));
    }
    cases.entry(switch.word(1)).or_default().push(Case::Default);
    cases
}

fn successors(terminator: &Instruction) -> &[Id] {
    match terminator.op {
        Spirv::Branch => &terminator.ids,
        Spirv::BranchConditional | Spirv::Switch => &terminator.ids[1..],
        _ => &[],
    }
}

//! Functions: instructions in arenas, linked into a tree of regions.

use std::ops::{Index, IndexMut};
use std::sync::Arc;

use smallvec::SmallVec;

use super::arena::id;
use super::{Const, DiagnosticFilter, EntryPoint, GlobalId, Id, Notation, Qualifiers, Symbol, Table, Type};
use crate::ops::Op;
use crate::source::Span;

id!(FunctionId);
id!(
    /// An instruction of one function. It is never reused, so it identifies the instruction across passes.
    InstId
);
id!(RegionId);

/// An instruction of a module.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Place {
    /// The function that holds it.
    pub function: FunctionId,
    /// Its id there.
    pub inst: InstId,
}

/// An operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Value {
    /// The value of an instruction, parameter or result of the same function.
    Inst(InstId),
    /// A named constant, an override, a handle, or a pointer to a global.
    Global(GlobalId),
    /// A literal.
    Const(Const),
}

impl Value {
    /// The instruction that gives it, if one does.
    #[inline]
    pub fn inst(self) -> Option<InstId> {
        if let Value::Inst(id) = self { Some(id) } else { None }
    }
}

impl From<InstId> for Value {
    fn from(id: InstId) -> Value {
        Value::Inst(id)
    }
}

impl From<GlobalId> for Value {
    fn from(id: GlobalId) -> Value {
        Value::Global(id)
    }
}

/// The operands of an instruction.
pub type Operands = SmallVec<[Value; 3]>;

/// An instruction, a parameter or a result.
#[derive(Clone, Debug)]
pub struct Inst {
    /// What it does.
    pub op: Op,
    /// `Void` if it has no value. Control flow has none: its [`Inst::results`] do.
    pub ty: Type,
    /// Its operands.
    pub args: Operands,
    /// What the source called the value.
    pub name: Option<Symbol>,
    pub(crate) qualifiers: Qualifiers,
    /// The source that it came from.
    pub span: Span,
    /// How the source wrote it, where that is not how a printer would.
    pub(crate) notation: Option<Arc<Notation>>,
    nested: Option<Box<Nested>>,
    parent: Parent,
    previous: Option<InstId>,
    next: Option<InstId>,
}

#[derive(Clone, Debug, Default)]
struct Nested {
    regions: SmallVec<[RegionId; 2]>,
    results: SmallVec<[InstId; 4]>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Parent {
    /// Not placed yet, or removed.
    None,
    Region(RegionId),
    ResultOf(InstId),
}

impl Inst {
    pub(crate) fn new(op: Op, ty: Type, args: &[Value], span: Span) -> Self {
        let args = SmallVec::from_slice(args);
        let qualifiers = Qualifiers::default();
        Inst {
            op,
            ty,
            args,
            name: None,
            qualifiers,
            span,
            notation: None,
            nested: None,
            parent: Parent::None,
            previous: None,
            next: None,
        }
    }

    pub(crate) fn notation_mut(&mut self) -> &mut Notation {
        Arc::make_mut(self.notation.get_or_insert_default())
    }

    /// The regions of an `if`, `switch` or `loop`; none for any other.
    #[inline]
    pub fn regions(&self) -> &[RegionId] {
        self.nested.as_ref().map_or(&[], |nested| &nested.regions)
    }

    /// The values that an `if`, `switch` or `loop` gives: instructions with [`Op::Result`].
    #[inline]
    pub fn results(&self) -> &[InstId] {
        self.nested.as_ref().map_or(&[], |nested| &nested.results)
    }

    /// The instruction after it in its region.
    #[inline]
    pub fn next(&self) -> Option<InstId> {
        self.next
    }

    /// The instruction before it in its region.
    #[inline]
    pub fn previous(&self) -> Option<InstId> {
        self.previous
    }
}

/// One selector of a region of a `switch`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Case {
    /// The bits of an `i32` or `u32`.
    Value(u32),
    /// Any value that no other case has.
    Default,
}

/// A list of instructions that ends in a terminator.
#[derive(Clone, Debug, Default)]
pub struct Region {
    /// Its selectors, in a `switch`.
    pub(crate) cases: Vec<Case>,
    params: SmallVec<[InstId; 4]>,
    owner: Option<InstId>,
    first: Option<InstId>,
    last: Option<InstId>,
}

impl Region {
    /// Instructions with [`Op::Param`]. They are not among the region's listed instructions.
    pub fn params(&self) -> &[InstId] {
        &self.params
    }

    /// The `if`, `switch` or `loop` that it belongs to; none for a function's body.
    pub fn owner(&self) -> Option<InstId> {
        self.owner
    }

    /// Its first instruction, unless it is empty.
    pub fn first(&self) -> Option<InstId> {
        self.first
    }

    /// The terminator, once the region is complete.
    pub fn last(&self) -> Option<InstId> {
        self.last
    }
}

/// Where an instruction goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Position {
    /// Just before this one.
    Before(InstId),
    /// Just after this one.
    After(InstId),
    /// First in a region.
    Start(RegionId),
    /// Last in a region.
    End(RegionId),
}

/// A tree of regions, with the instructions in them.
#[derive(Clone, Debug)]
pub struct Function {
    /// Its name in the source. Two functions may share one.
    pub name: Symbol,
    /// The type that it returns, or `Void`.
    pub result: Type,
    /// Those of its result.
    pub(crate) qualifiers: Qualifiers,
    /// How it connects to a pipeline, if it is an entry point.
    pub entry: Option<EntryPoint>,
    pub(crate) filters: Vec<DiagnosticFilter>,
    /// Its declaration in the source.
    pub span: Span,
    pub(crate) comment: Option<Symbol>,
    insts: Vec<Inst>,
    regions: Vec<Region>,
}

impl Function {
    /// A function with an empty body.
    pub fn new(name: Symbol, result: Type, span: Span) -> Self {
        let regions = vec![Region::default()];
        Function {
            name,
            result,
            qualifiers: Qualifiers::default(),
            entry: None,
            filters: Vec::new(),
            span,
            comment: None,
            insts: Vec::new(),
            regions,
        }
    }

    /// Its outermost region.
    pub fn body(&self) -> RegionId {
        RegionId::new(0)
    }

    /// The parameters of its body.
    pub fn params(&self) -> &[InstId] {
        self[self.body()].params()
    }

    /// One more than the highest instruction index: the length for a side table.
    pub fn id_bound(&self) -> usize {
        self.insts.len()
    }

    /// Whether the id is that of an instruction, parameter or result that has not been removed.
    #[inline]
    pub fn contains(&self, id: InstId) -> bool {
        self.insts.get(id.index()).is_some_and(|inst| inst.parent != Parent::None)
    }

    /// The instructions directly in a region.
    pub fn insts(&self, region: RegionId) -> impl Iterator<Item = InstId> {
        std::iter::successors(self[region].first, |&id| self[id].next)
    }

    /// Every instruction in the order of the text, without parameters and results.
    pub fn walk(&self) -> impl Iterator<Item = InstId> {
        self.walk_region(self.body())
    }

    /// Every instruction in a region, at any depth.
    pub fn walk_region(&self, region: RegionId) -> impl Iterator<Item = InstId> {
        Walk { function: self, next: self[region].first, pending: SmallVec::new() }
    }

    /// The parameters of an instruction's regions, then its results.
    pub(crate) fn pseudo_insts(&self, id: InstId) -> impl Iterator<Item = InstId> {
        let params = self[id].regions().iter().flat_map(|&region| self[region].params());
        params.chain(self[id].results()).copied()
    }

    /// Every parameter, instruction and result.
    pub(crate) fn definitions(&self) -> impl Iterator<Item = InstId> {
        let insts = self.walk().flat_map(|id| std::iter::once(id).chain(self.pseudo_insts(id)));
        self.params().iter().copied().chain(insts)
    }

    /// The region in which an instruction, parameter or result is defined.
    pub fn region_of(&self, id: InstId) -> RegionId {
        match self[id].parent {
            Parent::Region(region) => region,
            Parent::ResultOf(owner) => self.region_of(owner),
            Parent::None => panic!("{id:?} is in no region"),
        }
    }

    /// The control flow that gives a result, and which of its results that is.
    pub(crate) fn result_of(&self, id: InstId) -> Option<(InstId, usize)> {
        let Parent::ResultOf(owner) = self[id].parent else { return None };
        Some((owner, self[owner].results().iter().position(|&result| result == id)?))
    }

    /// The control flow around an instruction, innermost first.
    pub fn ancestors(&self, id: InstId) -> impl Iterator<Item = InstId> {
        let parent = |id: InstId| self[self.region_of(id)].owner;
        std::iter::successors(parent(id), move |&id| parent(id))
    }

    /// Whether `owner` is a loop, and `region` its continuing region.
    pub(crate) fn is_continuing(&self, owner: InstId, region: RegionId) -> bool {
        self[owner].op == Op::Loop && self[owner].regions()[1] == region
    }

    /// The `if`, `switch` or `loop` that a `yield`, `break`, `continue` or `break_if` belongs to.
    pub(crate) fn target(&self, terminator: InstId) -> Option<InstId> {
        let mut ancestors = self.ancestors(terminator);
        match self[terminator].op {
            Op::Yield | Op::BreakIf => ancestors.next(),
            Op::Break => ancestors.find(|&id| self[id].op != Op::If),
            Op::Continue => ancestors.find(|&id| self[id].op == Op::Loop),
            _ => None,
        }
    }

    /// For a terminator or a `loop`: each parameter or result that it sets, with the position of the operand it gets.
    pub(crate) fn flows(&self, id: InstId) -> impl Iterator<Item = (usize, InstId)> {
        let params = |owner: InstId, region: usize| self[self[owner].regions()[region]].params();
        let (skipped, first, second): (usize, &[InstId], &[InstId]) = match (self[id].op, self.target(id)) {
            (Op::Loop, _) => (0, params(id, 0), &[]),
            (Op::Yield, Some(owner)) if self[owner].op == Op::Loop => (0, params(owner, 0), &[]),
            (Op::Continue, Some(owner)) => (0, params(owner, 1), &[]),
            (Op::BreakIf, Some(owner)) => (1, params(owner, 0), self[owner].results()),
            (_, Some(owner)) => (0, self[owner].results(), &[]),
            (_, None) => (0, &[], &[]),
        };
        (skipped..).zip(first.iter().chain(second).copied())
    }

    /// The variable or parameter that a pointer points into.
    pub(crate) fn root(&self, mut pointer: Value) -> Value {
        while let Value::Inst(id) = pointer
            && matches!(self[id].op, Op::Access | Op::Let)
        {
            pointer = self[id].args[0];
        }
        pointer
    }

    /// How often each value is an operand.
    pub(crate) fn use_counts(&self) -> Table<InstId, u32> {
        let mut counts = Table::with_length(self.id_bound());
        for used in self.walk().flat_map(|id| &self[id].args).filter_map(|arg| arg.inst()) {
            counts[used] += 1;
        }
        counts
    }

    /// The instruction count that users see: comments aside.
    pub fn size(&self) -> usize {
        self.walk().filter(|&id| !matches!(self[id].op, Op::Comment { .. })).count()
    }
}

struct Walk<'a> {
    function: &'a Function,
    next: Option<InstId>,
    /// Where to go on when a region ends.
    pending: SmallVec<[InstId; 16]>,
}

impl Walk<'_> {
    #[inline(never)]
    fn descend(&mut self, nested: &Nested) {
        self.pending.extend(self.next.take());
        self.pending.extend(nested.regions.iter().rev().filter_map(|&region| self.function[region].first));
    }
}

impl Iterator for Walk<'_> {
    type Item = InstId;

    /// The compiler's hottest loop, so the common step is kept small enough to inline.
    #[inline]
    fn next(&mut self) -> Option<InstId> {
        let id = self.next.or_else(|| self.pending.pop())?;
        let inst = &self.function[id];
        self.next = inst.next;
        if let Some(nested) = &inst.nested {
            self.descend(nested);
        }
        Some(id)
    }
}

/// Edits. Front ends make these through a [`Builder`](super::Builder), passes through their context.
impl Function {
    /// Gives an instruction an id, without placing it.
    pub(crate) fn create(&mut self, inst: Inst) -> InstId {
        if self.insts.len() == self.insts.capacity() {
            // Doubling would leave up to half of a long function's memory unused.
            let length = self.insts.len();
            self.insts.reserve_exact(length.clamp(32, 256).max(length / 4));
        }
        self.insts.push(inst);
        InstId::new(self.insts.len() - 1)
    }

    pub(crate) fn insert(&mut self, position: Position, inst: Inst) -> InstId {
        let id = self.create(inst);
        self.place(id, position);
        id
    }

    /// Puts an instruction, with its regions, at a position; it leaves the one that it had.
    pub(crate) fn place(&mut self, id: InstId, position: Position) {
        self.unlink(id);
        let (region, previous, next) = match position {
            Position::Before(next) => (self.region_of(next), self[next].previous, Some(next)),
            Position::After(previous) => (self.region_of(previous), Some(previous), self[previous].next),
            Position::Start(region) => (region, None, self[region].first),
            Position::End(region) => (region, self[region].last, None),
        };
        self[id].parent = Parent::Region(region);
        self.link(region, previous, Some(id));
        self.link(region, Some(id), next);
    }

    fn link(&mut self, region: RegionId, previous: Option<InstId>, next: Option<InstId>) {
        match previous {
            Some(previous) => self[previous].next = next,
            None => self[region].first = next,
        }
        match next {
            Some(next) => self[next].previous = previous,
            None => self[region].last = previous,
        }
    }

    fn unlink(&mut self, id: InstId) {
        match std::mem::replace(&mut self[id].parent, Parent::None) {
            Parent::None => {}
            Parent::ResultOf(owner) => self.nested_mut(owner).results.retain(|result| *result != id),
            Parent::Region(region) if self[id].op == Op::Param => self[region].params.retain(|param| *param != id),
            Parent::Region(region) => self.link(region, self[id].previous, self[id].next),
        }
    }

    /// Removes an instruction with all that it holds, or a parameter or result, and reports each.
    /// Uses, and the operands that flowed into a parameter or result, are the caller's to mend.
    pub(crate) fn remove(&mut self, id: InstId, removed: &mut impl FnMut(InstId)) {
        self.unlink(id);
        removed(id);
        if self[id].nested.is_none() {
            return;
        }
        let inner = self[id].regions().iter().flat_map(|&region| self.walk_region(region));
        let inner = inner.flat_map(|inner| std::iter::once(inner).chain(self.pseudo_insts(inner)));
        for inner in self.pseudo_insts(id).chain(inner).collect::<Vec<_>>() {
            self[inner].parent = Parent::None;
            removed(inner);
        }
    }

    fn nested_mut(&mut self, owner: InstId) -> &mut Nested {
        self[owner].nested.get_or_insert_default()
    }

    /// Gives an `if`, `switch` or `loop` its next region.
    pub(crate) fn add_region(&mut self, owner: InstId) -> RegionId {
        let region = RegionId::new(self.regions.len());
        self.regions.push(Region { owner: Some(owner), ..Region::default() });
        self.nested_mut(owner).regions.push(region);
        region
    }

    /// Takes an emptied region from a `switch`.
    pub(crate) fn remove_region(&mut self, region: RegionId) {
        debug_assert!(self[region].first.is_none());
        if let Some(owner) = self[region].owner {
            self.nested_mut(owner).regions.retain(|other| *other != region);
        }
    }

    /// Exchanges the two arms of an `if`.
    pub(crate) fn swap_arms(&mut self, owner: InstId) {
        self.nested_mut(owner).regions.swap(0, 1);
    }

    pub(crate) fn add_param(&mut self, region: RegionId, ty: Type, span: Span) -> InstId {
        let id = self.create(Inst { parent: Parent::Region(region), ..Inst::new(Op::Param, ty, &[], span) });
        self[region].params.push(id);
        id
    }

    pub(crate) fn add_result(&mut self, owner: InstId, ty: Type, span: Span) -> InstId {
        let id = self.create(Inst { parent: Parent::ResultOf(owner), ..Inst::new(Op::Result, ty, &[], span) });
        self.nested_mut(owner).results.push(id);
        id
    }

    /// Gives every instruction another id, no two the same: for readers of formats that store ids.
    pub(crate) fn renumber(&mut self, new_id: impl Fn(InstId) -> InstId) {
        let change = |id: &mut InstId| *id = new_id(*id);
        let bound = (0..self.insts.len()).map(|index| new_id(InstId::new(index)).index() + 1).max().unwrap_or(0);
        let unused = vec![Inst::new(Op::Unreachable, Type::Void, &[], Span::NONE); bound];
        self.map_operands(|value| value.inst().map_or(value, |id| new_id(id).into()));
        for (index, mut inst) in std::mem::replace(&mut self.insts, unused).into_iter().enumerate() {
            let results = inst.nested.iter_mut().flat_map(|nested| &mut nested.results);
            results.chain(&mut inst.previous).chain(&mut inst.next).for_each(change);
            if let Parent::ResultOf(owner) = &mut inst.parent {
                change(owner);
            }
            self[new_id(InstId::new(index))] = inst;
        }
        for Region { params, owner, first, last, .. } in &mut self.regions {
            params.iter_mut().chain(owner).chain(first).chain(last).for_each(change);
        }
    }

    /// Rewrites the operands of every instruction that has not been removed.
    pub(crate) fn map_operands(&mut self, mut map: impl FnMut(Value) -> Value) {
        for inst in self.insts.iter_mut().filter(|inst| inst.parent != Parent::None) {
            inst.args.iter_mut().for_each(|arg| *arg = map(*arg));
        }
    }
}

macro_rules! index {
    ($id:ty, $field:ident, $output:ty) => {
        impl Index<$id> for Function {
            type Output = $output;

            #[inline]
            fn index(&self, id: $id) -> &$output {
                &self.$field[id.index()]
            }
        }

        impl IndexMut<$id> for Function {
            #[inline]
            fn index_mut(&mut self, id: $id) -> &mut $output {
                &mut self.$field[id.index()]
            }
        }
    };
}
index!(InstId, insts, Inst);
index!(RegionId, regions, Region);

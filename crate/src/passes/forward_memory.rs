//! Load and store forwarding, and dead stores, for the memory that cannot become SSA values.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::shared::regions::Scopes;
use crate::analysis::alias::{self, AliasClass};
use crate::ir::{Build, Inst, InstId, RegionId, Space, Value};
use crate::ops::{Effect, Op};
use crate::transform::{Context, Pass, Visitor};

/// The most places in one variable whose content is remembered.
const MAX_CELLS: usize = 8;

#[derive(Default)]
pub(crate) struct ForwardMemory {
    cells: FxHashMap<AliasClass, SmallVec<[Cell; 2]>>,
    scopes: Scopes,
    /// Goes up wherever a store could be seen other than by a load: at control flow, calls and barriers.
    stretch: u32,
    /// Each goes up when all memory of its [`Reach`] may have changed.
    ages: [u32; 3],
}

/// Who can write to some memory.
#[derive(Clone, Copy, PartialEq)]
enum Reach {
    Function,
    Callees,
    OtherInvocations,
}

/// What a pointer is known to point at, for the rest of a region.
struct Cell {
    pointer: Value,
    value: Value,
    region: RegionId,
    age: u32,
    /// The store that put it there, with its stretch, while nothing has read it.
    unread: Option<(InstId, u32)>,
}

impl Pass for ForwardMemory {
    fn name(&self) -> &'static str {
        "forward-memory"
    }

    fn help(&self) -> &'static str {
        "Reuses what was just stored or loaded, and removes stores that are overwritten unread"
    }

    fn transform_body(&mut self, cx: &mut Context) {
        *self = ForwardMemory::default();
        cx.walk(self);
    }
}

/// `None` for what is no pointer to writable memory.
fn classify(cx: &Context, pointer: Value) -> Option<(AliasClass, Reach)> {
    let reach = match cx.type_of(pointer).space()? {
        space if space.is_shared() => Reach::OtherInvocations,
        Space::Private => Reach::Callees,
        _ => Reach::Function,
    };
    Some((alias::alias_class(cx.module(), cx.function(), pointer)?, reach))
}

fn are_disjoint(cx: &Context, a: Value, b: Value) -> bool {
    alias::are_disjoint(cx.module(), cx.function(), a, b)
}

impl ForwardMemory {
    fn load_or_store(&mut self, cx: &mut Context, id: InstId) -> Option<()> {
        let (pointer, stored) = (cx[id].args[0], cx[id].args.get(1).copied());
        let (owner, reach) = classify(cx, pointer)?;
        let (age, stretch) = (self.ages[reach as usize], self.stretch);
        let cells = self.cells.entry(owner).or_default();
        cells.retain(|cell| cell.age == age && self.scopes.is_open(cell.region));
        let known = cells.iter().find(|cell| cell.pointer == pointer);
        match (stored, known) {
            (None, Some(cell)) => {
                cx.replace(id, cell.value, "the memory still holds a known value");
                return Some(());
            }
            (None, None) => {
                let overlapping = cells.iter_mut().filter(|cell| !are_disjoint(cx, cell.pointer, pointer));
                overlapping.for_each(|cell| cell.unread = None);
            }
            (Some(value), Some(cell)) if cx.resolve(cell.value) == value && reach != Reach::OtherInvocations => {
                cx.remove(id, "the memory holds that value already");
                return Some(());
            }
            (Some(_), known) => {
                if let Some((earlier, _)) = known.and_then(|cell| cell.unread).filter(|&(_, when)| when == stretch) {
                    cx.remove(earlier, "it is overwritten before anything reads it");
                }
                cells.retain(|cell| are_disjoint(cx, cell.pointer, pointer));
            }
        }
        if cells.len() == MAX_CELLS {
            cells.remove(0);
        }
        let (value, region) = (stored.unwrap_or(id.into()), cx.function().region_of(id));
        cells.push(Cell { pointer, value, region, age, unread: stored.map(|_| (id, stretch)) });
        Some(())
    }

    /// Forgets all that an instruction may change.
    fn clobber(&mut self, cx: &Context, id: InstId) {
        let inst = &cx[id];
        let effect = inst.op.def().effect;
        if !matches!(effect, Effect::Writes | Effect::Barrier | Effect::Fence | Effect::Discards | Effect::Calls) {
            return;
        }
        for (owner, _) in inst.args.iter().filter_map(|&arg| classify(cx, cx.resolve(arg))) {
            self.cells.remove(&owner);
        }
        self.stretch += 1;
        self.ages[Reach::OtherInvocations as usize] += 1;
        self.ages[Reach::Callees as usize] += u32::from(effect == Effect::Calls);
    }
}

impl Visitor for ForwardMemory {
    fn stops_at(inst: &Inst) -> bool {
        inst.op.def().effect != Effect::Pure
    }

    fn enter(&mut self, cx: &mut Context, id: InstId) {
        match cx[id].op {
            Op::Load | Op::Store if alias::is_written_elsewhere(cx.module(), cx.function(), cx[id].args[0]) => {
                self.cells.remove(&AliasClass::Buffers);
            }
            Op::Load | Op::Store => _ = self.load_or_store(cx, id),
            Op::Loop if !self.cells.is_empty() => {
                // A loop may be waiting for another invocation's write.
                self.ages[Reach::OtherInvocations as usize] += 1;
                let inside = cx[id].regions().iter().flat_map(|&region| cx.function().walk_region(region));
                inside.for_each(|inner| self.clobber(cx, inner));
            }
            _ => self.clobber(cx, id),
        }
    }

    fn enter_region(&mut self, _: &mut Context, region: RegionId) {
        self.stretch += 1;
        self.scopes.enter(region);
    }

    fn leave_region(&mut self, _: &mut Context, region: RegionId) {
        self.stretch += 1;
        self.scopes.leave(region);
    }
}

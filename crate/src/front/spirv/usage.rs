//! What the IR's types say and SPIR-V leaves to the uses: which handles compare depths, and which integers are atomic.

use rustc_hash::{FxHashMap, FxHashSet};
use spirv::Op;

use super::binary::{Id, Instruction};
use super::images::compares_depth;
use super::index::Index;

/// A part of a handle. A combined sampler has both.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Half {
    Texture,
    Sampler,
}

#[derive(Default)]
pub(super) struct Usage {
    /// Every id that code names.
    pub used: FxHashSet<Id>,
    pub compared: FxHashSet<(Id, Half)>,
    /// The variables that atomic operations reach into.
    pub atomic_variables: FxHashSet<Id>,
    /// The members of structs through which they do.
    pub atomic_members: FxHashSet<(Id, u32)>,
}

impl Usage {
    pub(super) fn new(index: &Index) -> Usage {
        let used = index.code.iter().flat_map(|it| &it.ids).copied().collect();
        let mut usage = Usage { used, compared: compared(index), ..Usage::default() };
        let mut seen = FxHashSet::default();
        for atomic in index.code.iter().filter(|it| is_atomic(it.op)) {
            let mut pointer = atomic.word(0);
            while let Some(step) = index.definition(pointer).filter(|_| seen.insert(pointer)) {
                match step.op {
                    Op::AccessChain | Op::InBoundsAccessChain => usage.mark_members(index, step),
                    Op::CopyObject => {}
                    _ => {
                        usage.atomic_variables.insert(pointer);
                        break;
                    }
                }
                pointer = step.word(0);
            }
        }
        usage
    }

    fn mark_members(&mut self, index: &Index, chain: &Instruction) {
        let mut ty = index.pointee(index.type_of(chain.word(0)));
        for &step in chain.rest(1) {
            let Some(whole) = index.declaration(ty) else { return };
            let member = index.constant(step).filter(|_| whole.op == Op::TypeStruct);
            self.atomic_members.extend(member.map(|member| (ty, member)));
            ty = whole.word(member.unwrap_or(0) as usize);
        }
    }
}

/// SPIR-V numbers them in a row.
pub(super) fn is_atomic(op: Op) -> bool {
    (Op::AtomicLoad as u32..=Op::AtomicXor as u32).contains(&(op as u32))
}

fn compared(index: &Index) -> FxHashSet<(Id, Half)> {
    const BOTH: &[Half] = &[Half::Texture, Half::Sampler];
    let params: FxHashMap<Id, _> = index.functions.iter().map(|it| (it.definition.id, &it.params)).collect();
    let (mut neighbours, mut pending) = (FxHashMap::<_, Vec<Id>>::default(), Vec::new());
    let mut link = |a: Id, b: Id, halves: &[Half]| {
        for &half in halves.iter().filter(|_| index.is_handle(index.type_of(a))) {
            neighbours.entry((a, half)).or_default().push(b);
            neighbours.entry((b, half)).or_default().push(a);
        }
    };
    for it in &index.code {
        match it.op {
            Op::Load | Op::CopyObject | Op::AccessChain | Op::InBoundsAccessChain => link(it.id, it.word(0), BOTH),
            Op::Store => link(it.word(0), it.word(1), BOTH),
            Op::Image => link(it.id, it.word(0), &[Half::Texture]),
            Op::SampledImage => {
                link(it.id, it.word(0), &[Half::Texture]);
                link(it.id, it.word(1), &[Half::Sampler]);
            }
            Op::FunctionCall if let Some(params) = params.get(&it.word(0)) => {
                params.iter().zip(it.rest(1)).for_each(|(param, &arg)| link(param.id, arg, BOTH));
            }
            op if compares_depth(op) => pending.extend(BOTH.iter().map(|&half| (it.word(0), half))),
            _ => {}
        }
    }
    let mut compared = FxHashSet::default();
    while let Some((id, half)) = pending.pop() {
        if compared.insert((id, half)) {
            pending.extend(neighbours.get(&(id, half)).into_iter().flatten().map(|&next| (next, half)));
        }
    }
    compared
}

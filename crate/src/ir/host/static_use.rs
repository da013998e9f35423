//! What an entry point statically uses. WebGPU's `layout: "auto"` is made from this, whether or not the uses can run.

use std::collections::BTreeSet;

use crate::ir::{Function, FunctionId, Global, GlobalId, GlobalKind, Item, Module, Table, Type, Value};
use crate::ops::Op;

/// What an entry point and its callees name.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct StaticUse {
    /// Resources and overrides.
    pub globals: BTreeSet<GlobalId>,
    /// Which texture meets which sampler. That decides which of them may filter.
    pub pairs: BTreeSet<SampledPair>,
    /// The fragment shader reads the y of its position, so a target that counts y the other way adds a uniform. A
    /// vertex shader that was cut from such a pair has this too, and so the same layout.
    pub needs_target_size: bool,
}

/// A texture and a sampler that are operands of one instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct SampledPair {
    /// The texture, or the array that it is in.
    pub texture: GlobalId,
    /// The sampler, or the array that it is in.
    pub sampler: GlobalId,
}

impl StaticUse {
    pub(crate) fn include(&mut self, other: &StaticUse) {
        self.globals.extend(&other.globals);
        self.pairs.extend(&other.pairs);
        self.needs_target_size |= other.needs_target_size;
    }

    /// What is here and not in `other`.
    pub(crate) fn without(&self, other: &StaticUse) -> StaticUse {
        StaticUse {
            globals: &self.globals - &other.globals,
            pairs: &self.pairs - &other.pairs,
            needs_target_size: self.needs_target_size && !other.needs_target_size,
        }
    }

    pub(crate) fn refers_to(&self, global: GlobalId) -> bool {
        self.globals.contains(&global) || self.pairs.iter().any(|pair| pair.texture == global || pair.sampler == global)
    }

    /// Every global that the record refers to, perhaps more than once.
    pub(crate) fn references(&self) -> impl Iterator<Item = GlobalId> {
        let paired = self.pairs.iter().flat_map(|pair| [pair.texture, pair.sampler]);
        self.globals.iter().copied().chain(paired)
    }
}

/// Textures and samplers that meet in a function or its callees. Each is a global or one of the function's parameters.
type Meetings = BTreeSet<[Value; 2]>;

impl Module {
    /// For each entry point: what was recorded at lowering, and what its code names now.
    pub(crate) fn static_uses(&self) -> Vec<(FunctionId, StaticUse)> {
        let mut uses = Vec::new();
        for (id, function) in self.entry_points() {
            let mut static_use = self.static_use_in_code(id);
            if let Some(entry) = &function.entry {
                static_use.include(&entry.static_use);
            }
            uses.push((id, static_use));
        }
        uses
    }

    /// Puts other globals in the place of one in an entry point's record.
    pub(crate) fn replace_static_use(&mut self, entry: FunctionId, old: GlobalId, new: &[GlobalId]) {
        let Some(entry) = &mut self.functions[entry].entry else { return };
        let static_use = &mut entry.static_use;
        if static_use.globals.remove(&old) {
            static_use.globals.extend(new);
        }
        for pair in std::mem::take(&mut static_use.pairs) {
            let textures = if pair.texture == old { new } else { &[pair.texture] };
            let samplers = if pair.sampler == old { new } else { &[pair.sampler] };
            for &sampler in samplers {
                // Half of a combined sampler meets only its other half.
                let half = self.globals.get(sampler).and_then(|global| global.resource()?.sampler_of);
                let met =
                    textures.iter().filter(|&&texture| pair.sampler != old || half.is_none_or(|it| it == texture));
                static_use.pairs.extend(met.map(|&texture| SampledPair { texture, sampler }));
            }
        }
    }

    /// What a function and its callees name now.
    pub(crate) fn static_use_in_code(&self, root: FunctionId) -> StaticUse {
        let mut static_use = StaticUse::default();
        let mut functions = Vec::new();
        for item in self.reachable_in_code(Item::Function(root)) {
            match item {
                Item::Global(id) if self.globals[id].is_set_by_host() => _ = static_use.globals.insert(id),
                Item::Global(_) => {}
                Item::Function(id) => functions.push(id),
            }
        }
        if static_use.globals.iter().any(|&id| self.types.is_handle(self.globals[id].ty)) {
            static_use.pairs = self.sampled_pairs(&functions);
        }
        static_use.needs_target_size = self.position_with_used_y(&self.functions[root]).is_some();
        static_use
    }

    /// The pairs in some functions, which are listed callees first.
    pub(crate) fn sampled_pairs(&self, functions: &[FunctionId]) -> BTreeSet<SampledPair> {
        let mut pairs = BTreeSet::new();
        // Only the meetings that involve a parameter are left for callers to complete.
        let mut open = Table::<FunctionId, Meetings>::default();
        for &id in functions {
            for meeting in self.meetings(&self.functions[id], &open) {
                match meeting {
                    [Value::Global(texture), Value::Global(sampler)] => pairs.insert(SampledPair { texture, sampler }),
                    _ => open[id].insert(meeting),
                };
            }
        }
        pairs
    }

    fn meetings(&self, function: &Function, open: &Table<FunctionId, Meetings>) -> Meetings {
        let mut meetings = Meetings::new();
        for inst in function.walk().map(|id| &function[id]) {
            if let Op::Call(callee) = inst.op {
                let params = self.functions[callee].params();
                let passed = |handle: Value| match params.iter().position(|&param| handle == param.into()) {
                    Some(position) => source_of(function, inst.args[position]),
                    None => handle,
                };
                meetings.extend(open[callee].iter().map(|meeting| meeting.map(passed)));
                continue;
            }
            // In every op that samples, the sampler comes right after its texture.
            for operands in inst.args.windows(2) {
                if matches!(self.type_of(function, operands[1]), Type::Sampler { .. }) {
                    meetings.insert([source_of(function, operands[0]), source_of(function, operands[1])]);
                }
            }
        }
        meetings
    }
}

impl Global {
    /// Whether it is a resource or an override.
    pub(crate) fn is_set_by_host(&self) -> bool {
        matches!(self.kind, GlobalKind::Resource(_) | GlobalKind::Override { .. })
    }
}

/// The global or parameter that a texture or sampler is, or is an element of.
fn source_of(function: &Function, mut handle: Value) -> Value {
    while let Value::Inst(id) = handle
        && matches!(function[id].op, Op::Let | Op::Extract)
    {
        handle = function[id].args[0];
    }
    handle
}

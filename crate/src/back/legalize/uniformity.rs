//! Finds the barriers that a browser cannot tell every invocation of a workgroup to reach.
//!
//! This follows WGSL's analysis, but is coarser: a variable varies everywhere if it does anywhere, and so does a
//! parameter. It may therefore find a barrier that a browser would accept.

use rustc_hash::FxHashSet;

use crate::ir::{
    Access, Builtin, Function, FunctionId, InstId, Io, Module, Place, RegionId, Space, Table, TextureKind, Type, Value,
};
use crate::ops::{Effect, Op};

/// Each round carries what it has found back to the start of loops. Real shaders settle in three.
const MAX_ROUNDS: usize = 32;

/// What a function and its callees do.
#[derive(Clone, Copy, Default)]
pub struct Summary {
    pub waits: bool,
    /// It writes to more than its own variables, works across its subgroup, or may never end.
    pub acts: bool,
    /// It reads what differs between invocations.
    varies: bool,
}

pub fn summarize(module: &Module) -> Table<FunctionId, Summary> {
    let mut summaries = Table::<FunctionId, Summary>::default();
    for id in module.callees_first() {
        let (function, mut own) = (&module.functions[id], Summary::default());
        for inst in function.walk() {
            let (op, first) = (function[inst].op, function[inst].args.first());
            let callee = if let Op::Call(callee) = op { summaries[callee] } else { Summary::default() };
            let is_local =
                || first.and_then(|&it| function.root(it).inst()).is_some_and(|root| function[root].op == Op::Var);
            own.waits |= callee.waits || op.def().effect == Effect::Barrier;
            own.acts |= callee.acts
                || op == Op::Loop
                || op.def().effect == Effect::Subgroup
                || (op.def().effect == Effect::Writes && !is_local());
            own.varies |= callee.varies || is_source(module, function, inst);
        }
        summaries[id] = own;
    }
    summaries
}

/// Whether an instruction's result varies whatever its operands are.
fn is_source(module: &Module, function: &Function, id: InstId) -> bool {
    let inst = &function[id];
    match (inst.op.def().effect, inst.args.first().map(|&first| module.type_of(function, first))) {
        (Effect::Reads, Some(Type::Pointer(space, _))) => space == Space::Private || space.is_shared(),
        (Effect::Reads, Some(Type::Texture(texture))) => {
            matches!(texture.kind, TextureKind::Storage(_, Access::ReadWrite))
        }
        (effect, _) => matches!(effect, Effect::Writes | Effect::Subgroup) && inst.ty != Type::Void,
    }
}

pub struct Uniformity<'m> {
    module: &'m Module,
    summaries: &'m Table<FunctionId, Summary>,
    /// Values that differ between invocations, variables whose content does, and loops that they leave apart.
    varying: FxHashSet<Place>,
    /// A barrier, or a call that leads to one, that only some invocations may reach.
    pub divergent: Option<Place>,
}

/// The jumps that only some invocations take.
#[derive(Clone, Copy, Default)]
struct Jumps {
    breaks: bool,
    continues: bool,
    returns: bool,
}

impl Jumps {
    fn any(self) -> bool {
        self.breaks || self.continues || self.returns
    }

    fn or(self, other: Jumps) -> Jumps {
        Jumps {
            breaks: self.breaks || other.breaks,
            continues: self.continues || other.continues,
            returns: self.returns || other.returns,
        }
    }
}

impl<'m> Uniformity<'m> {
    pub fn of(module: &'m Module, summaries: &'m Table<FunctionId, Summary>) -> Self {
        let mut analysis = Uniformity { module, summaries, varying: FxHashSet::default(), divergent: None };
        for id in module.callees_first().into_iter().rev().filter(|&id| summaries[id].waits) {
            let function = &module.functions[id];
            for (&param, io) in function.params().iter().zip(function.entry.iter().flat_map(|entry| &entry.inputs)) {
                let is_shared = matches!(
                    io,
                    Some(Io::Builtin {
                        builtin: Builtin::WorkgroupId
                            | Builtin::NumWorkgroups
                            | Builtin::SubgroupSize
                            | Builtin::NumSubgroups,
                        ..
                    })
                );
                analysis.mark(id, param.into(), !is_shared);
            }
            for _ in 0..MAX_ROUNDS {
                let known = analysis.varying.len();
                analysis.region(id, function.body(), false);
                if analysis.varying.len() == known {
                    break;
                }
            }
        }
        analysis
    }

    pub fn varies(&self, function: FunctionId, value: Value) -> bool {
        value.inst().is_some_and(|inst| self.varying.contains(&Place { function, inst }))
    }

    fn mark(&mut self, function: FunctionId, value: Value, varies: bool) {
        self.varying.extend(value.inst().filter(|_| varies).map(|inst| Place { function, inst }));
    }

    /// `is_parted` says that only some invocations may be there.
    fn region(&mut self, at: FunctionId, region: RegionId, is_parted: bool) -> Jumps {
        let (function, mut jumps) = (&self.module.functions[at], Jumps::default());
        for id in function.insts(region) {
            let (inst, is_parted) = (&function[id], is_parted || jumps.any());
            let varies = is_parted || inst.args.iter().any(|&arg| self.varies(at, arg));
            for (operand, target) in function.flows(id) {
                self.mark(at, target.into(), is_parted || self.varies(at, inst.args[operand]));
            }
            let callee = if let Op::Call(callee) = inst.op { self.summaries[callee] } else { Summary::default() };
            if is_parted && (callee.waits || inst.op.def().effect == Effect::Barrier) {
                self.divergent.get_or_insert(Place { function: at, inst: id });
            }
            match inst.op {
                Op::Break => jumps.breaks |= is_parted,
                Op::BreakIf => jumps.breaks |= is_parted || self.varies(at, inst.args[0]),
                Op::Continue => jumps.continues |= is_parted,
                Op::Return => jumps.returns |= is_parted,
                Op::If | Op::Switch | Op::Loop => {
                    let parts = if inst.op == Op::Loop { is_parted || self.varies(at, id.into()) } else { varies };
                    let inner = inst
                        .regions()
                        .iter()
                        .fold(Jumps::default(), |all, &inner| all.or(self.region(at, inner, parts)));
                    self.mark(at, id.into(), inner.any());
                    let breaks = inner.breaks && inst.op == Op::If;
                    jumps = jumps.or(Jumps { breaks, continues: inner.continues && inst.op != Op::Loop, ..inner });
                }
                Op::Store => self.mark(at, function.root(inst.args[0]), varies),
                Op::Call(target) => {
                    self.mark(at, id.into(), varies || callee.varies);
                    for (&arg, &param) in inst.args.iter().zip(self.module.functions[target].params()) {
                        self.mark(target, param.into(), self.varies(at, arg));
                        let is_pointer = self.module.type_of(function, arg).space().is_some();
                        self.mark(at, function.root(arg), is_pointer && callee.acts && (varies || callee.varies));
                    }
                }
                Op::WorkgroupUniformLoad => {}
                _ => self.mark(at, id.into(), varies || is_source(self.module, function, id)),
            }
        }
        jumps
    }
}

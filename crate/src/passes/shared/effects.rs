//! How freely an instruction can be removed, merged or moved.

use crate::ir::{Access, Build, Function, FunctionId, Inst, InstId, Module, Table, TextureKind, Type, Value};
use crate::ops::{self, Effect, Op};
use crate::transform::Context;

/// Each level allows all that the later ones do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Freedom {
    /// Its operands decide its result, wherever it runs.
    Movable,
    /// It gives the same as an equal instruction that has run on every path to it.
    Mergeable,
    /// It need not run if nothing uses its result.
    Removable,
    Fixed,
}

/// The freedom of an instruction, knowing nothing about callees.
pub fn freedom(module: &Module, function: &Function, inst: &Inst) -> Freedom {
    match inst.op.def().effect {
        Effect::Pure => Freedom::Movable,
        Effect::Reads if is_read_only(module.type_of(function, inst.args[0])) => Freedom::Movable,
        Effect::Derivative => Freedom::Mergeable,
        Effect::Reads | Effect::Declares | Effect::Subgroup => Freedom::Removable,
        _ => Freedom::Fixed,
    }
}

fn is_read_only(ty: Type) -> bool {
    match ty {
        Type::Pointer(space, _) => !space.is_writable(),
        Type::Texture(texture) => !matches!(texture.kind, TextureKind::Storage(_, Access::ReadWrite)),
        _ => false,
    }
}

/// Whether an instruction can run on paths that used to skip it.
///
/// The IR defines every division and index, but GLSL, HLSL and MSL do not, and a branch may be their guard.
pub fn is_speculatable(cx: &Context, id: InstId) -> bool {
    let (module, inst) = (cx.module(), &cx[id]);
    let is_constant = |position: usize| module.as_constant(cx.arg(id, position)).is_some();
    match inst.op {
        Op::Access | Op::Extract => is_constant(1),
        Op::Div | Op::Rem if inst.ty.scalar().is_some_and(|scalar| scalar.is_integer()) => is_constant(1),
        Op::TextureLoad | Op::TextureLoadOrZero => false,
        _ => freedom(module, cx.function(), inst) == Freedom::Movable,
    }
}

/// What running an instruction costs.
pub fn cost(cx: &Context, id: InstId) -> ops::Cost {
    let inst = &cx[id];
    let types: smallvec::SmallVec<[Type; 4]> = inst.args.iter().map(|&arg| cx.type_of(arg)).collect();
    ops::cost(cx.module(), inst.op, &types, inst.ty)
}

/// The `var` that a pointer points into, if it is one of the function's own.
pub fn local_root(function: &Function, pointer: Value) -> Option<InstId> {
    function.root(pointer).inst().filter(|&root| function[root].op == Op::Var)
}

/// The freedom of calls, worked out on demand. Passes only ever make a function freer, so an old answer stays safe.
#[derive(Default)]
pub struct Callees(Table<FunctionId, Option<Freedom>>);

impl Callees {
    /// Drops what is known about a function that may have changed.
    pub fn forget(&mut self, function: FunctionId) {
        self.0[function] = None;
    }

    pub fn freedom(&mut self, module: &Module, function: &Function, inst: &Inst) -> Freedom {
        match inst.op {
            Op::Call(callee) => self.summary(module, callee),
            _ => freedom(module, function, inst),
        }
    }

    fn summary(&mut self, module: &Module, callee: FunctionId) -> Freedom {
        // No recursion: call chains can be as long as the source.
        let mut pending = smallvec::SmallVec::<[FunctionId; 8]>::from_slice(&[callee]);
        while let Some(&id) = pending.last() {
            let (function, waiting) = (&module.functions[id], pending.len());
            if self.0[id].is_none() {
                pending.extend(function.walk().filter_map(|inst| match function[inst].op {
                    Op::Call(inner) if self.0[inner].is_none() => Some(inner),
                    _ => None,
                }));
            }
            if pending.len() == waiting {
                self.0[id] = self.0[id].or_else(|| Some(self.seen_by_callers(module, function)));
                pending.pop();
            }
        }
        self.0[callee].unwrap_or(Freedom::Fixed)
    }

    fn seen_by_callers(&self, module: &Module, function: &Function) -> Freedom {
        let each = function.walk().map(|id| &function[id]).map(|inst| match (inst.op, inst.op.def().effect) {
            (Op::Call(callee), _) => self.0[callee].unwrap_or(Freedom::Fixed),
            (Op::Load | Op::Store, _) if local_root(function, inst.args[0]).is_some() => Freedom::Movable,
            (_, Effect::Declares | Effect::Control | Effect::Terminator | Effect::None) => Freedom::Movable,
            _ => freedom(module, function, inst),
        });
        // A callee may hold a loop that only ends for the arguments that it is really given.
        each.fold(Freedom::Mergeable, Freedom::max)
    }
}

/// Whether WGSL's uniformity analysis has anything to refuse in a module. It tracks whole vectors, so taking a lane
/// from one can make a uniform value look varying.
pub fn needs_uniformity(module: &Module) -> bool {
    let is_checked = |op: Op| match op.def().effect {
        Effect::Barrier | Effect::Subgroup => true,
        Effect::Derivative => !module.settings.lenient.uniformity,
        _ => false,
    };
    module.functions.iter().any(|(_, function)| function.walk().any(|id| is_checked(function[id].op)))
}

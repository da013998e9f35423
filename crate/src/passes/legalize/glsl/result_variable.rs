//! Part of `stage-variables`: where every `return` gives the same local variable, the outputs take its place.
//!
//! ```text
//! var result: Out; result.uv = uv; return result;   =>   out_uv = uv; return;
//! ```

use super::stage_variables::{Connection, REASON, held};
use crate::ir::{Build, Function, InstId, Module, Space, Type, Value};
use crate::ops::Op;
use crate::transform::Context;

/// A local variable that every `return` gives. The outputs can take its place.
pub(super) struct ResultVariable {
    local: InstId,
    /// Its load before each `return`.
    loads: Vec<InstId>,
    /// Its other users in order, each with the output that it reaches.
    uses: Vec<(InstId, Value)>,
}

impl ResultVariable {
    pub(super) fn find(
        module: &Module,
        function: &Function,
        returns: &[InstId],
        output: &Connection,
    ) -> Option<ResultVariable> {
        let counts = function.use_counts();
        let load_before = |&id: &InstId| {
            let is_own = |&load: &InstId| function[id].previous() == Some(load) && counts[load] == 1;
            function[id].args[0].inst().filter(is_own).filter(|&load| function[load].op == Op::Load)
        };
        let loads: Vec<InstId> = returns.iter().map(load_before).collect::<Option<_>>()?;
        let local = function[*loads.first()?].args[0].inst()?;
        let is_fresh = function[local].op == Op::Var
            && function[local].args.is_empty()
            && function.region_of(local) == function.body();
        let is_same = loads.iter().all(|&load| function[load].args[0] == local.into());
        let leaves = output.whole.leaves(module);
        let mut types = leaves.iter().zip(&output.variables);
        let has_same_types =
            types.all(|(leaf, &variable)| module.type_of(function, variable).pointee() == Some(leaf.ty));
        // WebGL indexes an output only by constants.
        let is_indexed = function.walk().map(|id| &function[id]).any(|inst| {
            inst.op == Op::Access
                && module.as_index(inst.args[1]).is_none()
                && function.root(inst.args[0]) == local.into()
        });
        // An output of a lower precision would round what the variable holds on the way.
        let is_narrower = !output.whole.is_struct()
            && function[local].qualifiers.merge(output.whole.qualifiers).precision != output.whole.qualifiers.precision;
        // A callee's parameter points into the function's space, where an output is not.
        let is_passed = function.walk().map(|id| &function[id]).any(|inst| {
            matches!(inst.op, Op::Call(_)) && inst.args.iter().any(|&arg| function.root(arg) == local.into())
        });
        if is_passed || !is_fresh || !is_same || !has_same_types || is_indexed || is_narrower {
            return None;
        }
        let mut uses = Vec::new();
        for id in function.walk().filter(|id| function[*id].args.contains(&local.into()) && !loads.contains(id)) {
            let index = match function[id].op {
                _ if !output.whole.is_struct() => 0,
                Op::Access => module.as_index(function[id].args[1])?,
                _ => return None,
            };
            uses.push((id, output.variables[index]));
        }
        Some(ResultVariable { local, loads, uses })
    }

    /// Whether the first thing that happens to an output is a store that always runs. GLSL's start undefined.
    fn is_set_first(&self, function: &Function, variable: Value, is_struct: bool) -> bool {
        let Some(&(first, _)) = self.uses.iter().find(|&&(_, reached)| reached == variable) else { return false };
        let (store, pointer) = if is_struct { (function[first].next(), first) } else { (Some(first), self.local) };
        let Some(store) = store else { return false };
        let mut before_any_return = function.walk().take_while(|&id| function[id].op != Op::Return);
        function[store].op == Op::Store
            && function[store].args[0] == pointer.into()
            && function.region_of(store) == function.body()
            && before_any_return.any(|id| id == store)
    }

    pub(super) fn replace(self, cx: &mut Context, output: &Connection) {
        let is_struct = output.whole.is_struct();
        let function = cx.function();
        let inside = |&id: &InstId| function[id].ty.space().is_some() && function.root(id.into()) == self.local.into();
        let pointers: Vec<InstId> = function.walk().filter(inside).collect();
        cx.focus(self.local);
        for &variable in &output.variables {
            if !self.is_set_first(cx.function(), variable, is_struct) {
                let ty = held(cx, variable);
                let zero = cx.tables().zero(ty);
                cx.store(variable, zero);
            }
        }
        for pointer in pointers {
            let inst = cx.edit(pointer, REASON);
            inst.ty = Type::pointer(Space::Private, inst.ty.pointee().unwrap_or_default());
        }
        for load in self.loads {
            cx.remove(load, REASON);
        }
        if is_struct {
            for (access, variable) in self.uses {
                cx.replace(access, variable, REASON);
            }
            cx.remove(self.local, REASON);
        } else {
            cx.replace(self.local, output.variables[0], REASON);
        }
    }
}

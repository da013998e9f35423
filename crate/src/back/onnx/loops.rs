//! A masked loop as ONNX's `Loop`.
//!
//! All pixels take every trip until the last one is done. A pixel that is done keeps its results, while its carried
//! values run on unused: so a counter stays one number for the whole picture.

use prost::Message;
use rustc_hash::FxHashSet;

use super::values::{Extent, Held, Tensor, data_type_of};
use super::{Dump, Result};
use crate::back::tensors::not_flat;
use crate::ir::{Function, InstId, Scalar, Type, Value};
use crate::ops::{Effect, Op};
use crate::registry::onnx::proto::{self, Attribute, ValueInfo, attribute_type, data_type};

/// The values of an entry point that may differ from pixel to pixel.
pub(super) fn varying_values(function: &Function) -> FxHashSet<InstId> {
    let mut varying: FxHashSet<InstId> = function.params().iter().copied().collect();
    loop {
        let before = varying.len();
        for id in function.walk() {
            let inst = &function[id];
            let varies = |varying: &FxHashSet<InstId>, arg: &Value| arg.inst().is_some_and(|id| varying.contains(&id));
            let takes_difference = inst.op.def().effect == Effect::Derivative;
            if takes_difference || inst.args.iter().any(|arg| varies(&varying, arg)) {
                varying.insert(id);
            }
            let ends_unevenly = inst.op == Op::BreakIf && varies(&varying, &inst.args[0]);
            for (position, merge) in function.flows(id) {
                if varies(&varying, &inst.args[position]) || ends_unevenly && function[merge].op == Op::Result {
                    varying.insert(merge);
                }
            }
        }
        if varying.len() == before {
            return varying;
        }
    }
}

/// One tensor that goes from trip to trip.
struct Carried {
    ty: Type,
    initial: String,
    /// As the body takes it.
    inner: Tensor,
}

impl Dump<'_, '_> {
    fn extent_of(&self, value: Value) -> Extent {
        if value.inst().is_some_and(|id| self.varying.contains(&id)) { Extent::Pixels } else { Extent::Uniform }
    }

    /// Each scalar, vector and matrix in a value.
    fn leaves(&mut self, held: Held, ty: Type, leaves: &mut Vec<(Tensor, Type)>) -> Result<()> {
        if ty.scalar().is_some() {
            leaves.push((self.tensor(held, ty)?, ty));
            return Ok(());
        }
        self.parts(&held, ty)?.into_iter().try_for_each(|(part, ty)| self.leaves(part, ty, leaves))
    }

    fn assemble(&self, ty: Type, leaves: &mut dyn Iterator<Item = Tensor>) -> Result<Held> {
        if ty.scalar().is_some() {
            return leaves.next().map(Held::Tensor).ok_or_else(not_flat);
        }
        let types = &self.module.types;
        let part = |index| self.assemble(types.part(ty, index).unwrap_or_default(), leaves);
        (0..types.part_count(ty).unwrap_or(0)).map(part).collect::<Result<_>>().map(Held::Parts)
    }

    /// Binds parameters or results to tensors, in order.
    fn bind(&mut self, ids: &[InstId], mut tensors: impl Iterator<Item = Tensor>) -> Result<()> {
        for &id in ids {
            let held = self.assemble(self.function[id].ty, &mut tensors)?;
            self.held.insert(id, held);
        }
        Ok(())
    }

    fn carry(&mut self, initial: Held, ty: Type, extent: Extent, stem: &str, state: &mut Vec<Carried>) -> Result<()> {
        let mut leaves = Vec::new();
        self.leaves(initial, ty, &mut leaves)?;
        for (tensor, ty) in leaves {
            let initial = self.expanded(tensor, self.module.types.lanes(ty), extent);
            state.push(Carried {
                ty,
                inner: Tensor { name: self.graph.fresh(stem), ..initial },
                initial: initial.name,
            });
        }
        Ok(())
    }

    pub(super) fn masked_loop(&mut self, id: InstId) -> Result<()> {
        let (module, function, label) = (self.module, self.function, self.graph.label.clone());
        let (inst, regions) = (&function[id], function[id].regions());
        let (params, results) = (function[regions[0]].params(), inst.results());
        let last = function[regions[1]].last().map(|last| &function[last]);
        let is_masked = function.insts(regions[0]).count() == 1 && function[regions[1]].params().is_empty();
        let end = last.filter(|last| last.op == Op::BreakIf && is_masked).ok_or_else(not_flat)?;
        let stem = |id: InstId, otherwise| function[id].name.map_or(otherwise, |name| &module[name]);

        // The state is the carried values, then the results, then the mask if pixels can be done at different trips.
        let mut state = Vec::new();
        for (&param, &initial) in params.iter().zip(&inst.args) {
            let (initial, extent) = (self.held(initial)?, self.extent_of(param.into()));
            self.carry(initial, function[param].ty, extent, stem(param, "carried"), &mut state)?;
        }
        let first_result = state.len();
        for &result in results {
            let (ty, extent) = (function[result].ty, self.extent_of(result.into()));
            let zero = Held::Constant(vec![0; module.types.lanes(ty)].into());
            self.carry(zero, ty, extent, stem(result, "result"), &mut state)?;
        }
        let (mask_at, outer_mask) = (state.len(), self.running.clone());
        if self.extent_of(end.args[0]) == Extent::Pixels {
            let entering = outer_mask.clone().map_or(Held::Constant([1].into()), Held::Tensor);
            self.carry(entering, Type::BOOL, Extent::Pixels, "running", &mut state)?;
            self.running = Some(state[mask_at].inner.clone());
        }

        self.graph.open_scope();
        self.bind(params, state.iter().map(|carried| carried.inner.clone()))?;
        self.region(regions[1])?;
        self.graph.label = label;
        let outputs = self.end_trip(&end.args, &state, first_result, mask_at)?;
        let body = self.body(&state, outputs)?;
        self.running = outer_mask;

        let mut inputs = vec![String::new(), self.number(Scalar::Bool, 1.0)?.name];
        inputs.extend(state.iter().map(|carried| carried.initial.clone()));
        let finals: Vec<Tensor> =
            state.iter().map(|it| Tensor { name: format!("{}.last", it.inner.name), ..it.inner }).collect();
        if !finals.is_empty() {
            self.graph.node_into("Loop", inputs, vec![body], finals.iter().map(|it| it.name.clone()).collect());
        }
        self.bind(results, finals.into_iter().skip(first_result))
    }

    /// Whether there is another trip, and then the state for it. `args` are those of the `break_if`.
    fn end_trip(
        &mut self,
        args: &[Value],
        state: &[Carried],
        first_result: usize,
        mask_at: usize,
    ) -> Result<Vec<String>> {
        let mut next = Vec::new();
        for &value in &args[1..] {
            self.leaves(self.held(value)?, self.type_of(value), &mut next)?;
        }
        let is_done = self.operand(args[0])?;
        let mut goes_on = self.apply(Op::Not, Type::BOOL, vec![(is_done, Type::BOOL)])?;
        if let Some(Carried { inner: running, .. }) = state.get(mask_at) {
            for (at, (value, ty)) in next.iter_mut().enumerate().skip(first_result) {
                *value = self.select(running, value.clone(), state[at].inner.clone(), *ty)?;
            }
            goes_on = self.apply(Op::And, Type::BOOL, vec![(running.clone(), Type::BOOL), (goes_on, Type::BOOL)])?;
            next.push((goes_on.clone(), Type::BOOL));
        }
        let mut outputs = vec![self.graph.node("any_pixel", vec![goes_on.name], Vec::new())];
        for ((value, _), carried) in next.into_iter().zip(state) {
            outputs.push(self.expanded(value, carried.inner.lanes, carried.inner.extent).name);
        }
        Ok(self.graph.results(outputs))
    }

    /// Closes the scope of a loop's body.
    fn body(&mut self, state: &[Carried], outputs: Vec<String>) -> Result<Attribute> {
        let scalar = |name: &str, data_type| ValueInfo::new(name, data_type, Some(Vec::new()));
        let (trip, condition) = (self.graph.fresh("trip"), self.graph.fresh("goes_on"));
        let mut body = proto::Graph {
            name: self.graph.fresh("body"),
            inputs: vec![scalar(&trip, data_type::INT64), scalar(&condition, data_type::BOOL)],
            outputs: vec![scalar(&outputs[0], data_type::BOOL)],
            ..Default::default()
        };
        for (carried, output) in state.iter().zip(&outputs[1..]) {
            let data_type = data_type_of(carried.ty.scalar().ok_or_else(not_flat)?)?;
            body.inputs.push(ValueInfo::new(&carried.inner.name, data_type, None));
            body.outputs.push(ValueInfo::new(output, data_type, None));
        }
        let scope = self.graph.close_scope();
        (body.nodes, body.initializers) = (scope.nodes, scope.initializers);
        Ok(Attribute { graph: Some(body.encode_to_vec()), ..Attribute::new("body", attribute_type::GRAPH) })
    }
}

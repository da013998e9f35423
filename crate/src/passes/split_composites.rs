//! Gives each member of a struct, and each element of a short array, a variable or a merge of its own.

use rustc_hash::FxHashMap;

use super::shared::merges::{self, Shape, part_name};
use crate::ir::{Build, InstId, Operands, Type, Value};
use crate::ops::Op;
use crate::transform::{Context, Pass};

/// The most parts that one composite is split into.
const MAX_PARTS: usize = 32;
const SPLIT: &str = "the composite was split into its parts";

pub(crate) struct SplitComposites;

impl Pass for SplitComposites {
    fn name(&self) -> &'static str {
        "split-composites"
    }

    fn help(&self) -> &'static str {
        "Splits structs, and short arrays with constant indices, into their parts"
    }

    fn transform_body(&mut self, cx: &mut Context) {
        let (mut variables, mut shapes) = (FxHashMap::default(), FxHashMap::default());
        let (module, function) = (cx.module(), cx.function());
        let is_small = |ty: Type| module.types.part_count(ty).is_some_and(|count| count <= MAX_PARTS);
        for id in function.walk() {
            let inst = &function[id];
            match (inst.op, inst.ty.pointee()) {
                (Op::Var, Some(held @ (Type::Array(_) | Type::Struct(_)))) if is_small(held) => {
                    variables.insert(id, false);
                }
                (Op::If | Op::Switch | Op::Loop, _) => {
                    let is_struct = |&id: &InstId| matches!(function[id].ty, ty @ Type::Struct(_) if is_small(ty));
                    shapes.extend(function.pseudo_insts(id).filter(is_struct).map(|merge| (merge, Shape::Members)));
                }
                _ if variables.is_empty() => {}
                (Op::Load | Op::Store, _) => {}
                (Op::Access, _) if module.as_index(inst.args[1]).is_some() => {
                    let variable = inst.args[0].inst().and_then(|pointer| variables.get_mut(&pointer));
                    variable.into_iter().for_each(|is_used_in_parts| *is_used_in_parts = true);
                }
                _ => inst.args.iter().filter_map(|arg| arg.inst()).for_each(|arg| _ = variables.remove(&arg)),
            }
        }
        variables.retain(|_, is_used_in_parts| *is_used_in_parts);
        if !variables.is_empty() {
            split_variables(cx, &variables);
        }
        merges::reshape(cx, &shapes, SPLIT);
    }
}

fn split_variables(cx: &mut Context, variables: &FxHashMap<InstId, bool>) {
    let (mut split, mut order) = (FxHashMap::<InstId, Operands>::default(), Vec::new());
    cx.each(|cx, id| {
        if variables.contains_key(&id) {
            split.insert(id, declare_parts(cx, id));
            return order.push(id);
        }
        let Some(parts) = cx[id].args.first().and_then(|pointer| split.get(&pointer.inst()?)) else { return };
        match cx[id].op {
            Op::Access => {
                let index = cx.module().as_index(cx[id].args[1]).unwrap_or(0);
                cx.replace(id, parts[index.min(parts.len() - 1)], SPLIT);
            }
            Op::Load => {
                let values: Operands = parts.iter().map(|&part| cx.load(part)).collect();
                let whole = cx.construct(cx[id].ty, &values);
                cx.replace(id, whole, SPLIT);
            }
            _ => {
                for (index, &part) in parts.iter().enumerate() {
                    let value = cx.extract(cx[id].args[1], index);
                    cx.store(part, value);
                }
                cx.remove(id, SPLIT);
            }
        }
    });
    order.into_iter().for_each(|variable| cx.remove(variable, SPLIT));
}

fn declare_parts(cx: &mut Context, variable: InstId) -> Operands {
    let (ty, initial) = (cx[variable].ty.pointee().unwrap_or_default(), cx[variable].args.first().copied());
    let declare = |cx: &mut Context, index: usize| {
        let initial = initial.map(|whole| cx.extract(whole, index));
        let part = cx.var(cx.module().types.part(ty, index).unwrap_or_default(), initial);
        let name = part_name(cx, cx[variable].name, ty, index);
        cx.set_name(part, name);
        Value::Inst(part)
    };
    (0..cx.module().types.part_count(ty).unwrap_or(0)).map(|index| declare(cx, index)).collect()
}

//! What the readers of graphs share: invoking a registry's ops on tensors, and the shader around the result.

pub(super) mod entry;
mod evaluate;
mod literals;

pub(super) use evaluate::{Evaluator, Scope};

use crate::ir::{Build, FunctionId, MAX_LANES, Scalar, Value};
use crate::ops::Op;
use crate::registry::syntax::Name;
use crate::tensor::{Item, Loaded, Network, VECTOR};

/// Ends the graph's function with its outputs, and adds it to the module.
pub(super) fn finish(mut network: Network, outputs: &[Name], scope: &Scope) -> Loaded<FunctionId> {
    let result = joined_outputs(&mut network, outputs, scope)?;
    network.builder.terminate(Op::Return, &[result]);
    network.builder.function.result = network.builder.type_of(result);
    network.finish_weights()?;
    Ok(network.builder.module.functions.add(network.builder.function))
}

/// All outputs, one after another, as one value.
fn joined_outputs(network: &mut Network, names: &[Name], scope: &Scope) -> Loaded<Value> {
    let mut items: Vec<Item> = Vec::new();
    for Name { text, span } in names {
        network.builder.span = *span;
        let value = scope.get(text.as_str()).ok_or_else(|| format!("the output `{text}` is never assigned"))?;
        let tensor = network.convert(&*value.to_tensor(Scalar::F32)?, Scalar::F32)?;
        if !tensor.shape.keeps_pixel_order() {
            return Err(format!("the output `{text}` moves pixels to other places, which a shader cannot do"));
        }
        items.extend(tensor.items);
        if items.len() > MAX_LANES {
            return Err(format!("the outputs have over {MAX_LANES} items"));
        }
    }
    match items.len() {
        0 => Err("the graph has no outputs".to_owned()),
        1..=VECTOR => Ok(network.vector(Scalar::F32, &items)),
        count => {
            let scalars: Vec<Value> = items.chunks(1).map(|item| network.vector(Scalar::F32, item)).collect();
            let ty = network.floats(count);
            network.apply(Op::Construct, ty, &scalars)
        }
    }
}

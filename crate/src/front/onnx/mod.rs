//! Reads an ONNX model as a function of one pixel, with an entry point that shows it.

mod listing;
mod nodes;
mod tensors;

use prost::Message;

use self::nodes::Walker;
use super::Reader;
use super::graph::{self, Evaluator, Scope, entry};
use crate::diagnostic::Diagnostic;
use crate::input::Input;
use crate::ir::{Builder, Function, Module, Type};
use crate::registry::Stack;
use crate::registry::nnef::{COLOR, COORDINATES};
use crate::registry::onnx::proto::{Graph, Model, ValueInfo};
use crate::registry::syntax::Name;
use crate::source::{SourceFile, Span};
use crate::tensor::{Loaded, Network};

const MAX_MODEL_BYTES: usize = 16 << 20;

/// A network with more weights keeps them in a buffer.
const MAX_LITERAL_WEIGHTS: i64 = 8192;

/// What stands in for an extent that the model leaves open, by axis. They are primes that no layer is wide.
const OPEN_EXTENTS: [usize; 4] = [101, 103, 107, 109];

pub(super) fn read(reader: &mut Reader, input: &Input) -> Option<Module> {
    if input.bytes.len() > MAX_MODEL_BYTES {
        let message = format!("`{}` is over the limit of {} MiB", input.name, MAX_MODEL_BYTES >> 20);
        return reader.fail(Diagnostic::limit(Span::NONE, message));
    }
    let damaged =
        |how: String| Diagnostic::error(Span::NONE, format!("`{}` is damaged, or no ONNX model: {how}", input.name));
    let model = match Model::decode(&input.bytes[..]) {
        Ok(model) => model,
        Err(error) => return reader.fail(damaged(error.to_string())),
    };
    let Some(graph) = &model.graph else { return reader.fail(damaged("it has no graph".to_owned())) };
    let listing = reader.sources.add_generated(&format!("nodes of {}", input.name), &listing::of(graph));
    let files = |path: &str| (reader.load)(&input.name, path).map(|file| file.bytes);
    lower(&model, graph, &listing, reader.registries, &files).map_or_else(|error| reader.fail(error), Some)
}

fn lower(
    model: &Model,
    graph: &Graph,
    listing: &SourceFile,
    registries: &Stack,
    files: &dyn Fn(&str) -> Loaded<Vec<u8>>,
) -> Result<Module, Diagnostic> {
    let line = |number: usize| listing.span(listing.line(number).start..listing.line(number).end - 1);
    let (mut module, span) = (Module::default(), line(0));
    let function = Function::new(module.symbol("network"), Type::Void, span);
    let is_picture = is_picture(graph);
    let mut network = Network::new(Builder::new(&mut module, function), files, is_picture);
    let sizes = graph.initializers.iter().map(|stored| stored.dims.iter().copied().fold(1, i64::saturating_mul));
    if sizes.fold(0, i64::saturating_add) > MAX_LITERAL_WEIGHTS {
        network.use_buffer();
    }
    let (stack, library) = (registries.for_onnx(), registries.for_onnx_layers());
    let (mut walker, mut scope) =
        (Walker::new(model, &stack, Evaluator::new(network, &stack, &library)), Scope::default());

    let about = |name: &str, problem: String| Diagnostic::error(span, format!("`{}`: {problem}", listing::shown(name)));
    for stored in &graph.initializers {
        let tensor = tensors::tensor(&mut walker.evaluator.network, &mut walker.files, stored);
        scope.insert(&stored.name, tensor.map_err(|problem| about(&stored.name, problem))?);
    }
    let mut inputs = Vec::new();
    for declared in &graph.inputs {
        if !scope.contains_key(&*declared.name) {
            let input = add_input(&mut walker.evaluator.network, graph, declared, &mut scope);
            inputs.push(input.map_err(|problem| about(&declared.name, problem))?);
        }
    }
    for (position, node) in graph.nodes.iter().enumerate() {
        walker.evaluator.network.builder.span = line(position + 1);
        walker.node(node, &[], &mut scope)?;
    }

    let outputs: Vec<Name> = graph.outputs.iter().map(|it| Name { text: it.name.clone(), span }).collect();
    let function = graph::finish(walker.evaluator.network, &outputs, &scope);
    let function = function.map_err(|problem| Diagnostic::error(span, problem))?;
    entry::add(&mut module, function, &inputs, is_picture, span);
    Ok(module)
}

/// Whether it is a shader's graph: from two coordinates of any height and width to a colour.
fn is_picture(graph: &Graph) -> bool {
    let is_coordinate = |(name, input): (&&str, &ValueInfo)| {
        let dims = input.tensor_type().and_then(|ty| ty.shape.as_ref()).map_or(&[][..], |shape| &shape.dims);
        input.name == *name && dims.len() == 2 && dims.iter().all(|dim| dim.value.is_none())
    };
    let coordinates = COORDINATES.iter().zip(&graph.inputs).filter(|&pair| is_coordinate(pair));
    coordinates.count() == COORDINATES.len() && matches!(&graph.outputs[..], [only] if only.name == COLOR)
}

/// Convolutions have their features on axis 1, and dense layers on the last. The other axes run over pixels.
fn add_input<'a>(
    network: &mut Network,
    graph: &Graph,
    declared: &'a ValueInfo,
    scope: &mut Scope<'a>,
) -> Loaded<entry::Input<'a>> {
    let dims = &declared.tensor_type().and_then(|ty| ty.shape.as_ref()).ok_or("this input has no shape")?.dims;
    if network.is_picture && dims.len() != 2 {
        return Err("a shader's graph cannot be read back if it has a texture".to_owned());
    }
    let fixed: Vec<Option<usize>> =
        dims.iter().map(|dim| dim.value?.try_into().ok().filter(|&extent| extent > 0)).collect();
    let extents: Vec<usize> =
        fixed.iter().zip(OPEN_EXTENTS.iter().cycle()).map(|(fixed, &open)| fixed.unwrap_or(open)).collect();
    let last = fixed.len().saturating_sub(1);
    let candidates = if graph.nodes.iter().any(|node| node.op_type == "Conv") { [1, last] } else { [last, 1] };
    let features = candidates.into_iter().find(|&axis| matches!(fixed.get(axis), Some(Some(_))));
    scope.insert(&declared.name, network.input(&extents, features)?.into());
    let &(param, varies) = network.inputs.last().ok_or("this input has no parameter")?;
    network.builder.function[param].name = Some(network.builder.module.symbol(&nodes::identifier(&declared.name)));
    Ok(entry::Input { name: &declared.name, ty: network.builder.function[param].ty, varies })
}

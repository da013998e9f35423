//! Going through a model's nodes. What each op means is the registries' to say.

use rustc_hash::FxHashSet;

use super::listing::shown;
use super::tensors::{self, Files};
use crate::diagnostic::{Code, Diagnostic};
use crate::front::graph::{Evaluator, Scope};
use crate::ir::Scalar;
use crate::registry::nnef::Parameter;
use crate::registry::onnx::loaders::aligned;
use crate::registry::onnx::proto::{Attribute, Function, Model, Node};
use crate::registry::syntax::Name;
use crate::registry::{Entry, Stack};
use crate::source::Span;
use crate::tensor::{Datum, Loaded};

/// How deep a model's own functions may call each other.
const MAX_CALL_DEPTH: usize = 16;

type Arguments = Vec<(Option<Name>, Datum)>;

pub(super) struct Walker<'a, 'n> {
    pub evaluator: Evaluator<'a, 'n>,
    pub files: Files,
    model: &'a Model,
    stack: &'a Stack,
    /// The constants that are computed from the extent of an axis over pixels, which here has a stand-in.
    sizes: FxHashSet<&'a str>,
    depth: usize,
}

impl<'a, 'n> Walker<'a, 'n> {
    pub(super) fn new(model: &'a Model, stack: &'a Stack, evaluator: Evaluator<'a, 'n>) -> Self {
        Walker { evaluator, files: Files::default(), model, stack, sizes: FxHashSet::default(), depth: 0 }
    }

    fn error(&self, node: &Node, problem: &str) -> Diagnostic {
        let name = [Some(&node.name), node.outputs.first()].into_iter().flatten().find(|name| !name.is_empty());
        let message = format!("the node `{}`: {problem}", shown(name.unwrap_or(&node.op_type)));
        Diagnostic::error(self.evaluator.network.builder.span, message)
    }

    /// `caller` has the attributes of the call that the node is in.
    pub(super) fn node(
        &mut self,
        node: &'a Node,
        caller: &[(&'a str, Datum)],
        scope: &mut Scope<'a>,
    ) -> Result<(), Diagnostic> {
        let given =
            self.inputs(node, scope).and_then(|inputs| Ok((inputs, self.attributes(&node.attributes, caller)?)));
        let (inputs, attributes) = given.map_err(|problem| self.error(node, &problem))?;
        let is_called =
            |it: &&Function| (&it.name, &it.domain, &it.overload) == (&node.op_type, &node.domain, &node.overload);
        let outputs = match self.model.functions.iter().find(is_called) {
            Some(function) => self.call(node, function, &inputs, attributes)?,
            None => self.invoke(node, &inputs, attributes)?,
        };
        let mut outputs = outputs.into_iter();
        for name in &node.outputs {
            let output = outputs.next();
            if name.is_empty() {
                continue;
            }
            let output =
                output.ok_or_else(|| self.error(node, &format!("its output `{}` is not supported", shown(name))))?;
            self.track_sizes(node, &inputs, name, &output)?;
            self.evaluator.name(&output, &identifier(name));
            scope.insert(name, output);
        }
        Ok(())
    }

    /// An empty name leaves an input out.
    fn inputs(&mut self, node: &Node, scope: &Scope) -> Loaded<Vec<Option<Datum>>> {
        self.evaluator.network.spend(1 + node.inputs.len() + self.model.functions.len())?;
        let input = |name: &String| {
            scope.get(name.as_str()).cloned().ok_or_else(|| format!("its input `{}` is never computed", shown(name)))
        };
        node.inputs.iter().map(|name| (!name.is_empty()).then(|| input(name)).transpose()).collect()
    }

    fn attributes(&mut self, all: &'a [Attribute], caller: &[(&str, Datum)]) -> Loaded<Vec<(&'a str, Datum)>> {
        let mut values = Vec::new();
        for it in all {
            self.evaluator.network.spend(1 + caller.len() + it.ints.len() + it.floats.len())?;
            let value = match it.refers_to.as_str() {
                "" => Some(tensors::attribute(&mut self.evaluator.network, &mut self.files, it)?),
                outer => caller.iter().find(|given| given.0 == outer).map(|given| given.1.clone()),
            };
            values.extend(value.map(|value| (it.name.as_str(), value)));
        }
        Ok(values)
    }

    fn call(
        &mut self,
        node: &Node,
        function: &'a Function,
        inputs: &[Option<Datum>],
        mut attributes: Vec<(&'a str, Datum)>,
    ) -> Result<Vec<Datum>, Diagnostic> {
        if self.depth == MAX_CALL_DEPTH {
            return Err(self.error(node, &format!("functions call each other more than {MAX_CALL_DEPTH} deep")));
        }
        attributes
            .extend(self.attributes(&function.default_attributes, &[]).map_err(|problem| self.error(node, &problem))?);
        let mut scope = Scope::default();
        for ((param, input), given) in function.inputs.iter().zip(inputs).zip(&node.inputs) {
            scope.extend(input.clone().map(|input| (param.as_str(), input)));
            if self.sizes.contains(given.as_str()) {
                self.sizes.insert(param);
            }
        }
        self.depth += 1;
        function.nodes.iter().try_for_each(|inner| self.node(inner, &attributes, &mut scope))?;
        self.depth -= 1;
        Ok(function.outputs.iter().map_while(|name| scope.get(name.as_str()).cloned()).collect())
    }

    fn invoke(
        &mut self,
        node: &'a Node,
        inputs: &[Option<Datum>],
        attributes: Vec<(&str, Datum)>,
    ) -> Result<Vec<Datum>, Diagnostic> {
        let params = match self.stack.get(&node.op_type) {
            Some(Entry::Primitive(primitive)) => Some(&primitive.params[..]),
            Some(Entry::Compound(compound)) => Some(&compound.params[..]),
            _ => None,
        };
        let arguments = match params {
            Some(params) => self.bind(node, params, inputs),
            None => aligned(&Vec::from_iter(inputs.iter().flatten().cloned()))
                .map(|all| all.into_iter().map(|it| (None, it.into())).collect()),
        };
        let mut arguments = arguments.map_err(|problem| self.error(node, &problem))?;
        arguments.extend(attributes.into_iter().map(|(name, value)| (key(name), value)));
        match self.evaluator.call(&node.op_type, arguments) {
            Ok(Datum::List(list)) if !list.items.is_empty() => Ok(list.items.to_vec()),
            Ok(only) => Ok(vec![only]),
            Err(error) => {
                Err(Diagnostic { notes: error.notes, ..self.error(node, &error.message).with_code(Code::Unsupported) })
            }
        }
    }

    fn bind(&self, node: &Node, params: &[Parameter], inputs: &[Option<Datum>]) -> Loaded<Arguments> {
        let mut arguments = Arguments::new();
        if params.first().is_some_and(|first| first.name == "inputs") {
            arguments.push((None, Datum::list(inputs.iter().flatten().cloned().collect())?));
        } else if inputs.len() > params.len() {
            return Err(format!("`{}` takes at most {} inputs", node.op_type, params.len()));
        } else {
            arguments.extend(
                params.iter().zip(inputs).filter_map(|(param, input)| Some((key(&param.name), input.clone()?))),
            );
        }
        let opset =
            self.model.opset_import.iter().find(|set| matches!(&*set.domain, "" | "ai.onnx")).map(|set| set.version);
        for (name, number) in [("opset", opset), ("num_outputs", Some(node.outputs.len() as i64))] {
            let is_wanted =
                params.iter().any(|param| param.name == name) && node.attributes.iter().all(|it| it.name != name);
            arguments.extend(number.filter(|_| is_wanted).map(|number| (key(name), Datum::Integer(number))));
        }
        Ok(arguments)
    }

    /// Sizes may shape tensors. A number that is computed from one would be wrong at every other size.
    fn track_sizes(
        &mut self,
        node: &Node,
        inputs: &[Option<Datum>],
        name: &'a str,
        output: &Datum,
    ) -> Result<(), Diagnostic> {
        let Datum::Tensor(output) = output else { return Ok(()) };
        let is_size =
            |position: usize| node.inputs.get(position).is_some_and(|input| self.sizes.contains(input.as_str()));
        let has_pixels =
            |input: &Datum| matches!(input, Datum::Tensor(it) if it.shape.0.iter().any(|axis| axis.pixels.is_some()));
        let takes_sizes = (0..inputs.len()).any(is_size);
        if output.scalar != Scalar::F32
            && output.is_constant()
            && (takes_sizes || inputs.iter().flatten().any(has_pixels))
        {
            self.sizes.insert(name);
        } else if is_size(0) && matches!(&inputs[0], Some(Datum::Tensor(input)) if input.shape == output.shape) {
            return Err(
                self.error(node, "it computes with the size of the batch or the picture, which a pixel does not know")
            );
        }
        Ok(())
    }
}

fn key(name: &str) -> Option<Name> {
    Some(Name { text: name.to_owned(), span: Span::NONE })
}

/// Exporters name values by paths, such as `/block/block.1/Gemm_output_0`.
pub(super) fn identifier(name: &str) -> String {
    let last = name.rsplit('/').next().unwrap_or_default().trim_end_matches("_output_0");
    let word = shown(last).replace(|c: char| !c.is_ascii_alphanumeric(), "_").to_lowercase();
    if word.starts_with(|c: char| c.is_ascii_alphabetic()) { word } else { format!("value_{word}") }
}

//! The nodes of a graph, of the loop bodies within it and of the functions that it calls.

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use crate::registry::onnx::proto::{self, Attribute, attribute_type};
use crate::registry::onnx::{DOMAIN, OPSET, function};

/// A tensor's type, shape and bytes.
type ConstantKey = (i32, Vec<i64>, Option<Vec<u8>>);

/// The nodes of one graph, loop body or function.
#[derive(Default)]
pub(super) struct Scope {
    pub nodes: Vec<proto::Node>,
    pub initializers: Vec<proto::Tensor>,
    /// The result of each op and operands that [`Graph::shared`] was asked for.
    shared: FxHashMap<(&'static str, Vec<String>), String>,
    constants: FxHashMap<ConstantKey, String>,
}

/// What new nodes stand for in the source.
#[derive(Clone, Default)]
pub(super) struct Label {
    /// The name of the next node, in place of its op's.
    pub name: Option<String>,
    /// Such as `toy.glsl:12`.
    pub line: String,
    pub code: String,
}

pub(super) struct Graph {
    /// The outermost first.
    scopes: Vec<Scope>,
    /// A function has `Constant` nodes in place of initializers.
    in_function: bool,
    pub label: Label,
    /// How many names have been given out.
    pub count: usize,
    /// Each after those that it calls.
    pub functions: IndexMap<String, proto::Function>,
}

pub(super) fn opsets() -> Vec<proto::OperatorSet> {
    let sets = [("", OPSET), (DOMAIN, 1)];
    sets.map(|(domain, version)| proto::OperatorSet { domain: domain.to_owned(), version }).into()
}

impl Graph {
    pub(super) fn new() -> Graph {
        let (label, functions) = Default::default();
        Graph { scopes: vec![Scope::default()], in_function: false, label, count: 0, functions }
    }

    fn scope(&mut self) -> &mut Scope {
        self.scopes.last_mut().expect("a scope is open")
    }

    pub(super) fn open_scope(&mut self) {
        self.scopes.push(Scope::default());
    }

    pub(super) fn close_scope(&mut self) -> Scope {
        self.scopes.pop().expect("a scope is open")
    }

    /// Adds nodes outside every loop, for what the whole graph shares.
    pub(super) fn outermost<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let (inner, label) = (self.scopes.split_off(1), std::mem::take(&mut self.label));
        let result = work(self);
        self.scopes.extend(inner);
        self.label = label;
        result
    }

    /// No input has a dot in its name.
    pub(super) fn fresh(&mut self, stem: &str) -> String {
        self.count += 1;
        format!("{stem}.{}", self.count)
    }

    /// Adds a standard op or a call of one of the registry's functions, and returns the name of its result.
    pub(super) fn node(&mut self, op_type: &str, inputs: Vec<String>, attributes: Vec<Attribute>) -> String {
        let stem = self.label.name.take().unwrap_or_else(|| op_type.to_lowercase());
        let output = self.fresh(&stem);
        self.node_into(op_type, inputs, attributes, vec![output.clone()]);
        output
    }

    pub(super) fn node_into(
        &mut self,
        op_type: &str,
        inputs: Vec<String>,
        attributes: Vec<Attribute>,
        outputs: Vec<String>,
    ) {
        if let Some(function) = function(op_type).filter(|_| !self.functions.contains_key(op_type)) {
            self.define(function);
        }
        let domain = if self.functions.contains_key(op_type) { DOMAIN } else { "" }.to_owned();
        let name = match &*self.label.line {
            "" => outputs[0].clone(),
            line => format!("{} ({line})", outputs[0]),
        };
        let (op_type, doc_string) = (op_type.to_owned(), self.label.code.clone());
        let node = proto::Node { inputs, outputs, name, op_type, attributes, doc_string, domain, ..Default::default() };
        self.scope().nodes.push(node);
    }

    /// A node that the shader has no instruction for, written once however often it is needed.
    pub(super) fn shared(&mut self, op_type: &'static str, inputs: Vec<String>, attributes: Vec<Attribute>) -> String {
        let key = (op_type, inputs);
        if let Some(known) = self.scopes.iter().find_map(|scope| scope.shared.get(&key)) {
            return known.clone();
        }
        let name = self.label.name.take();
        let output = self.node(op_type, key.1.clone(), attributes);
        self.label.name = name;
        self.scope().shared.insert(key, output.clone());
        output
    }

    /// Each scope has its own constants, so that a viewer shows them inside the nodes that use them.
    pub(super) fn constant(&mut self, mut tensor: proto::Tensor) -> String {
        let key = (tensor.data_type, tensor.dims.clone(), tensor.raw_data.clone());
        if let Some(known) = self.scope().constants.get(&key) {
            return known.clone();
        }
        let name = self.fresh("constant");
        if self.in_function {
            let value = Attribute { tensor: Some(tensor), ..Attribute::new("value", attribute_type::TENSOR) };
            self.node_into("Constant", Vec::new(), vec![value], vec![name.clone()]);
        } else {
            tensor.name = name.clone();
            self.scope().initializers.push(tensor);
        }
        self.scope().constants.insert(key, name.clone());
        name
    }

    /// The `int64` vector that ONNX takes for axes, indices and shapes.
    pub(super) fn integers(&mut self, numbers: &[i64]) -> String {
        let raw_data = Some(numbers.iter().flat_map(|number| number.to_le_bytes()).collect());
        let (dims, data_type) = (vec![numbers.len() as i64], proto::data_type::INT64);
        self.constant(proto::Tensor { dims, data_type, raw_data, ..Default::default() })
    }

    /// Names for the results of the open scope. Each has to come from a node of its own within it.
    pub(super) fn results(&mut self, values: Vec<String>) -> Vec<String> {
        let mut unused: rustc_hash::FxHashSet<String> =
            self.scope().nodes.iter().flat_map(|node| node.outputs.clone()).collect();
        let own =
            |value: String| if unused.remove(&value) { value } else { self.node("Identity", vec![value], Vec::new()) };
        values.into_iter().map(own).collect()
    }

    /// Makes a function of the nodes that `body` adds. It returns their result, and may add to the inputs.
    pub(super) fn function<E>(
        &mut self,
        mut inputs: Vec<String>,
        body: impl FnOnce(&mut Self, &mut Vec<String>) -> Result<String, E>,
    ) -> Result<proto::Function, E> {
        let functions = std::mem::take(&mut self.functions);
        let mut inner = Graph { in_function: true, functions, ..Graph::new() };
        let result = body(&mut inner, &mut inputs);
        self.functions = std::mem::take(&mut inner.functions);
        let outputs = inner.results(vec![result?]);
        let (nodes, domain) = (inner.close_scope().nodes, DOMAIN.to_owned());
        Ok(proto::Function { inputs, outputs, nodes, domain, opset_import: opsets(), ..Default::default() })
    }
}

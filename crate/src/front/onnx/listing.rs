//! A model as text, with a line for each node. It stands in for a source: messages and values point into it.

use std::fmt::Write;

use crate::registry::onnx::proto::{Attribute, Graph, attribute_type};

/// The most characters of a name, and the most numbers of a list, that are shown.
const MAX_NAME: usize = 80;
const MAX_NUMBERS: usize = 8;

pub(super) fn shown(name: &str) -> String {
    name.chars().take(MAX_NAME).map(|c| if c.is_control() { ' ' } else { c }).collect()
}

fn names(all: &[String]) -> String {
    all.iter().map(|name| shown(name)).collect::<Vec<_>>().join(", ")
}

fn attribute(it: &Attribute) -> String {
    let value = match (it.kind, &it.tensor) {
        (attribute_type::FLOAT, _) => format!("{:?}", it.float.unwrap_or(0.0)),
        (attribute_type::INT, _) => it.int.unwrap_or(0).to_string(),
        (attribute_type::INTS, _) if it.ints.len() <= MAX_NUMBERS => format!("{:?}", it.ints),
        (attribute_type::STRING, _) => {
            format!("'{}'", shown(&String::from_utf8_lossy(it.string.as_deref().unwrap_or_default())))
        }
        (_, Some(tensor)) if tensor.dims.len() <= MAX_NUMBERS => format!("tensor{:?}", tensor.dims),
        _ => "…".to_owned(),
    };
    format!(", {} = {value}", shown(&it.name))
}

/// The first line is the graph's own.
pub(super) fn of(graph: &Graph) -> String {
    let [inputs, outputs] =
        [&graph.inputs, &graph.outputs].map(|all| names(&Vec::from_iter(all.iter().map(|it| it.name.clone()))));
    let mut text = format!("graph ({inputs}) -> ({outputs})\n");
    for node in &graph.nodes {
        let arguments = names(&node.inputs) + &node.attributes.iter().map(attribute).collect::<String>();
        _ = writeln!(
            text,
            "{} = {}({});",
            names(&node.outputs),
            shown(&node.op_type),
            arguments.trim_start_matches(", ")
        );
    }
    text
}

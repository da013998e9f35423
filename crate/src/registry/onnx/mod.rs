//! The `onnx` registry: ONNX's standard ops, and functions for the ops of a shader that it lacks.

mod dumpers;
pub(crate) mod loaders;
pub(crate) mod proto;

use std::sync::{Arc, LazyLock};

use super::syntax::Parser;
use super::{Call, Entry, FragmentDefinition, Node, Registry, Result, Stack};
use crate::ops::Op;

/// The first with bitwise ops.
pub(crate) const OPSET: i64 = 18;

/// The domain of the functions that a written graph defines.
pub(crate) const DOMAIN: &str = "shaderlens";

const FUNCTIONS: [&str; 3] = [include_str!("arithmetic.txt"), include_str!("bits.txt"), include_str!("textures.txt")];

/// The standard ops that mean what an op of the table does.
const UNITS: [(&str, Op); 29] = [
    ("Neg", Op::Neg),
    ("Abs", Op::Abs),
    ("Sign", Op::Sign),
    ("Not", Op::Not),
    ("BitwiseNot", Op::Complement),
    ("Floor", Op::Floor),
    ("Ceil", Op::Ceil),
    ("Round", Op::Round),
    ("Sqrt", Op::Sqrt),
    ("Exp", Op::Exp),
    ("Log", Op::Log),
    ("Sin", Op::Sin),
    ("Cos", Op::Cos),
    ("Tan", Op::Tan),
    ("Asin", Op::Asin),
    ("Acos", Op::Acos),
    ("Atan", Op::Atan),
    ("Sinh", Op::Sinh),
    ("Cosh", Op::Cosh),
    ("Tanh", Op::Tanh),
    ("Asinh", Op::Asinh),
    ("Acosh", Op::Acosh),
    ("Atanh", Op::Atanh),
    ("Where", Op::Select),
    ("Add", Op::Add),
    ("Sub", Op::Sub),
    ("Mul", Op::Mul),
    ("Div", Op::Div),
    ("BitwiseXor", Op::Xor),
];

/// An op that a graph defines for itself, by standard ops and other functions.
#[derive(Clone, Debug)]
pub(crate) struct Function {
    pub definition: FragmentDefinition,
    pub help: String,
}

pub(crate) fn onnx() -> &'static Arc<Registry> {
    static ONNX: LazyLock<Arc<Registry>> = LazyLock::new(|| Arc::new(build().expect("`onnx` is well formed")));
    &ONNX
}

fn build() -> Result<Registry> {
    let mut onnx = Registry::new("onnx");
    UNITS.into_iter().try_for_each(|(name, op)| onnx.add_unit(name, op))?;
    onnx.add_binary("And", Op::And, None)?;
    onnx.add_binary("Or", Op::Or, None)?;
    onnx.add_binary("Equal", Op::Eq, None)?;
    onnx.add_binary("Less", Op::Lt, Some("Greater"))?;
    onnx.add_binary("LessOrEqual", Op::Le, Some("GreaterOrEqual"))?;
    let also_written = [(Op::Pow, "Pow"), (Op::Min, "Min"), (Op::Max, "Max")];
    let as_in_the_source = [(Op::Gt, "Greater"), (Op::Ge, "GreaterOrEqual")];
    onnx.calls.extend(also_written.into_iter().chain(as_in_the_source).map(|(op, name)| (op, Call::new(name))));
    onnx.add_primitives(loaders::PRIMITIVES)?;
    onnx.add_compounds(include_str!("layers.nnef"))?;
    for file in FUNCTIONS {
        file.replace('\r', "").split("\n\n").try_for_each(|text| add_function(&mut onnx, text))?;
    }
    dumpers::add_to(&mut onnx);
    Ok(onnx)
}

/// The comment above a definition is its help. A comment by itself is about its file.
fn add_function(onnx: &mut Registry, text: &str) -> Result<()> {
    let mut parser = Parser::built_in(text);
    if parser.at_end() {
        return Ok(());
    }
    let definition = FragmentDefinition::parse_alone(&mut parser)?;
    let comment: Vec<&str> = text.lines().map_while(|line| line.strip_prefix('#')).map(str::trim).collect();
    let name = definition.name.clone();
    onnx.add(name.text, name.span, Entry::Function(Box::new(Function { definition, help: comment.join(" ") })))
}

pub(crate) fn function(name: &str) -> Option<&'static Function> {
    if let Entry::Function(function) = onnx().get(name)? { Some(function) } else { None }
}

fn is_function(name: &str) -> bool {
    function(name).is_some()
}

impl Stack {
    /// The user's registries on top of `onnx`, in place of `core`.
    pub(crate) fn for_onnx(&self) -> Stack {
        self.users().cloned().fold(Stack::of(onnx().clone()), Stack::with)
    }

    /// What the bodies of `onnx`'s ops see: the same, with NNEF's ops in between.
    pub(crate) fn for_onnx_layers(&self) -> Stack {
        self.users().cloned().fold(Stack::of(onnx().clone()).with(super::nnef::standard().clone()), Stack::with)
    }

    /// How an ONNX graph writes a node. Names that mean nothing to a runtime are passed over.
    pub(crate) fn serialize_onnx(&self, node: &Node) -> Option<Call> {
        let is_known = |call: &Call| onnx().get(&call.name).is_some();
        self.users()
            .rev()
            .find_map(|registry| registry.serialize(node).filter(is_known))
            .or_else(|| onnx().serialize(node))
    }
}

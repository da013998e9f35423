//! The kinds of entry in a registry.

use std::borrow::Cow;
use std::sync::OnceLock;

use super::syntax::{Expr, Invocation, Parser};
use super::{Compound, FragmentDefinition, Primitive};
use crate::ir::{Module, Type};
use crate::ops::Op;

/// What a name means.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub(crate) enum Entry {
    Unit(Op),
    Binary(Op),
    /// A binary op with its operands swapped.
    Flipped(Op),
    Parameterised(Parameterised),
    Fragment(FragmentText),
    /// An op on whole tensors, with a loader.
    Primitive(Primitive),
    /// An op on whole tensors, defined in NNEF's syntax.
    Compound(Box<Compound>),
    /// An op that an ONNX graph defines when it is written.
    Function(Box<super::onnx::Function>),
}

/// A family of ops, such as `swizzle(vector, lanes = "xy")`.
#[derive(Clone, Copy, Debug)]
pub struct Parameterised {
    /// The names of the operands.
    pub operands: &'static [&'static str],
    /// The named arguments, all of them required.
    pub parameters: &'static [&'static str],
    /// Takes the parameters in that order. Gives the op with the type that it is told, or else `Void`.
    pub load: OpLoader,
    /// The reverse of `load`.
    pub dump: Dumper,
}

type OpLoader = fn(&[&Expr]) -> Result<(Op, Type), String>;

/// A fragment's definition. One that is built in is parsed when first used.
#[derive(Clone, Debug)]
pub(crate) struct FragmentText {
    text: Cow<'static, str>,
    definition: OnceLock<Box<FragmentDefinition>>,
}

impl FragmentText {
    pub(super) fn built_in(text: impl Into<Cow<'static, str>>) -> Self {
        FragmentText { text: text.into(), definition: OnceLock::new() }
    }

    pub(super) fn parsed(definition: FragmentDefinition) -> Self {
        FragmentText { text: "".into(), definition: Box::new(definition).into() }
    }

    pub(crate) fn definition(&self) -> &FragmentDefinition {
        let parse = || FragmentDefinition::parse_alone(&mut Parser::built_in(&self.text));
        self.definition.get_or_init(|| Box::new(parse().expect("built-in fragments parse")))
    }
}

/// One use of an op, as a dumper sees it.
pub struct Node<'a> {
    /// The module that it is in.
    pub module: &'a Module,
    /// The op that is used.
    pub op: Op,
    /// The types of its operands.
    pub operands: &'a [Type],
    /// The type of its result.
    pub result: Type,
}

/// Says how to write a node, or declines.
pub type Dumper = fn(&Node) -> Option<Call>;

/// How a node is written: an invocation without its operands.
#[derive(Clone, Debug, PartialEq)]
pub struct Call {
    /// The op's name in the registry.
    pub name: Cow<'static, str>,
    /// Whether the operands go in reverse order.
    pub swapped: bool,
    /// The named arguments.
    pub parameters: Vec<(&'static str, Expr)>,
}

impl Call {
    /// A call with its operands in order and no named arguments.
    pub fn new(name: impl Into<Cow<'static, str>>) -> Call {
        Call { name: name.into(), swapped: false, parameters: Vec::new() }
    }

    /// Adds a named argument.
    pub fn with(mut self, key: &'static str, value: Expr) -> Call {
        self.parameters.push((key, value));
        self
    }

    /// The invocation of this call on the operands of the node that it was made for.
    pub fn invoke(self, mut operands: Vec<Expr>) -> Invocation {
        if self.swapped {
            operands.reverse();
        }
        let invocation = Invocation::new(&self.name, operands);
        self.parameters.into_iter().fold(invocation, |invocation, (key, value)| invocation.with(key, value))
    }
}

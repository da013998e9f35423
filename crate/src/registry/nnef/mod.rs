//! The vocabularies of NNEF graphs: `nnef`, the standard, and `tract_core`, tract's extension of it.
//!
//! A graph computes all pixels at once and a shader one at a time. On the way out, each scalar of the shader becomes
//! a tensor over the picture. On the way in, a loader turns each op into arithmetic on the items of one pixel.

mod document;
mod standard;
mod tract;

use std::sync::{Arc, LazyLock};

pub(crate) use document::Compound;
pub(crate) use document::{Assignment, Document, Parameter};

use super::syntax::Parser;
use super::{Call, Entry, Node, Registry, Result, Stack};
use crate::diagnostic::Diagnostic;
use crate::ir::{Function, FunctionId, Module, Type};
use crate::options::Stage;
use crate::tensor::{Declaration, Loader};

/// The inputs and the output of a graph that draws a picture.
pub(crate) const COORDINATES: [&str; 2] = ["x", "y"];
pub(crate) const COLOR: &str = "color";

pub(crate) const GRAPH_FILE: &str = "graph.nnef";
pub(crate) const KHRONOS_EXTENSIONS: [&str; 2] = ["KHR_enable_fragment_definitions", "KHR_enable_operator_expressions"];

/// The most ops in a graph that is written.
pub(crate) const MAX_GRAPH_OPS: usize = 100_000;

/// The entry point that a graph is made of.
pub(crate) fn picture_entry(module: &Module) -> Result<FunctionId> {
    let is_fragment = |function: &Function| function.entry.as_ref().is_some_and(|entry| entry.stage == Stage::Fragment);
    module.entry_points().find(|(_, function)| is_fragment(function)).map(|(id, _)| id).ok_or_else(|| {
        let span = module.entry_points().next().map(|(_, function)| function.span).unwrap_or_default();
        Diagnostic::error(span, "only a fragment shader can be a graph, and there is none")
    })
}

/// An op on whole tensors: its parameters, and a loader that builds it.
#[derive(Clone, Debug)]
pub(crate) struct Primitive {
    pub(crate) params: Vec<Parameter>,
    pub(crate) help: &'static str,
    pub(crate) load: Loader,
}

impl Registry {
    /// Ops on tensors in NNEF's syntax, with a blank line between two. A graph that is read can use them; one that is
    /// written gets the definition of each that a dumper names.
    pub fn add_compounds(&mut self, text: &str) -> Result<()> {
        library(text)?.into_iter().try_for_each(|compound| self.add_compound(compound))
    }

    pub(crate) fn add_compound(&mut self, compound: Compound) -> Result<()> {
        self.add(compound.name.text.clone(), compound.name.span, Entry::Compound(compound.into()))
    }

    pub(super) fn add_primitives(&mut self, declarations: &[Declaration]) -> Result<()> {
        for &(signature, help, load) in declarations {
            let signature = Parser::built_in(signature).invocation()?;
            let params = signature.arguments.into_iter().map(|argument| match argument.key {
                Some(key) => Parameter { name: key.text, default: Some(argument.value) },
                None => Parameter { name: argument.value.to_string(), default: None },
            });
            let primitive = Primitive { params: params.collect(), help, load };
            self.add(signature.name.text, signature.name.span, Entry::Primitive(primitive))?;
        }
        Ok(())
    }
}

fn library(text: &str) -> Result<Vec<Compound>> {
    text.replace('\r', "").split("\n\n").filter(|text| !text.trim().is_empty()).map(Compound::from_text).collect()
}

pub(crate) fn standard() -> &'static Arc<Registry> {
    static NNEF: LazyLock<Arc<Registry>> =
        LazyLock::new(|| Arc::new(standard::build().expect("`nnef` is well formed")));
    &NNEF
}

pub(crate) fn tract_core() -> &'static Arc<Registry> {
    static TRACT: LazyLock<Arc<Registry>> =
        LazyLock::new(|| Arc::new(tract::build().expect("`tract_core` is well formed")));
    &TRACT
}

impl Stack {
    /// The user's registries on top of NNEF's, in place of `core`.
    pub(crate) fn for_nnef(&self, has_tract: bool) -> Stack {
        let own = self.users();
        has_tract.then(tract_core).into_iter().chain(own).cloned().fold(Stack::of(standard().clone()), Stack::with)
    }

    /// How a graph writes a node on scalars. Names that mean nothing to a runtime are passed over.
    pub(crate) fn serialize_nnef(&self, node: &Node) -> Option<Call> {
        let has = |registry: &Arc<Registry>| self.registries().iter().any(|other| Arc::ptr_eq(other, registry));
        let is_held = |ty: &Type| match *ty {
            Type::I32 | Type::U32 => has(tract_core()),
            ty => ty == Type::F32 || ty == Type::BOOL,
        };
        node.operands.iter().chain([&node.result]).all(is_held).then_some(())?;
        self.registries().iter().rev().find_map(|registry| {
            let is_built_in = [standard(), tract_core()].iter().any(|known| Arc::ptr_eq(known, registry));
            registry
                .serialize(node)
                .filter(|call| is_built_in || matches!(self.get(&call.name), Some(Entry::Compound(_))))
        })
    }
}

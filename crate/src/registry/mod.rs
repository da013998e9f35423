//! Names for ops, and ops for names.
//!
//! A [`Registry`] is a vocabulary: what each name means, and how each op is written. Registries form a [`Stack`], in
//! which a later one hides the names of an earlier one. `core` is the vocabulary of the IR text and of rewrite
//! rules.

mod core;
mod entry;
mod fragment;
pub(crate) mod literal;
pub(crate) mod nnef;
pub(crate) mod onnx;
mod reference;
mod stack;
pub mod syntax;

use std::borrow::Cow;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

pub(crate) use self::core::{core, polyfill};
pub(crate) use entry::Entry;
pub use entry::{Call, Dumper, Node, Parameterised};
pub(crate) use fragment::FragmentDefinition;
pub(crate) use nnef::{Compound, Primitive};
pub use reference::{OpHelp, OpSpelling, reference};
pub use stack::{Resolved, Stack};

use crate::diagnostic::Diagnostic;
use crate::ops::Op;
use crate::source::Span;
use entry::FragmentText;
use syntax::Parser;

pub(crate) type Result<T> = std::result::Result<T, Diagnostic>;

/// A named set of ops. Each way to add one fails if its name is taken.
#[derive(Clone, Debug)]
pub struct Registry {
    id: Cow<'static, str>,
    entries: IndexMap<Cow<'static, str>, Entry, FxBuildHasher>,
    /// How ops are written when no dumper takes them.
    calls: FxHashMap<Op, Call>,
    dumpers: Vec<Dumper>,
}

impl Registry {
    /// An empty registry.
    pub fn new(id: impl Into<Cow<'static, str>>) -> Registry {
        Registry { id: id.into(), entries: IndexMap::default(), calls: FxHashMap::default(), dumpers: Vec::new() }
    }

    /// The name by which messages and graphs refer to it.
    pub fn id(&self) -> &str {
        &self.id
    }

    pub(crate) fn get(&self, name: &str) -> Option<&Entry> {
        self.entries.get(name)
    }

    /// In the order in which they were added.
    pub(crate) fn entries(&self) -> impl Iterator<Item = (&str, &Entry)> {
        self.entries.iter().map(|(name, entry)| (&**name, entry))
    }

    /// A name for an op that takes its operands in order, and nothing else.
    pub fn add_unit(&mut self, name: &'static str, op: Op) -> Result<()> {
        self.add(name, Span::NONE, Entry::Unit(op))?;
        self.calls.insert(op, Call::new(name));
        Ok(())
    }

    /// A name for an op of two operands. Its `twin` names the same op with the operands swapped, and the op
    /// table's flipped op is then written as `name` with its operands swapped, unless it gets a name of its own.
    pub fn add_binary(&mut self, name: &'static str, op: Op, twin: Option<&'static str>) -> Result<()> {
        self.add(name, Span::NONE, Entry::Binary(op))?;
        self.calls.insert(op, Call::new(name));
        let Some(twin) = twin else { return Ok(()) };
        if let Some(flipped) = op.def().flipped {
            self.calls.entry(flipped).or_insert(Call { swapped: true, ..Call::new(name) });
        }
        self.add(twin, Span::NONE, Entry::Flipped(op))
    }

    /// A name for a family of ops, of which named arguments choose one.
    pub fn add_parameterised(&mut self, name: &'static str, family: Parameterised) -> Result<()> {
        self.add(name, Span::NONE, Entry::Parameterised(family))?;
        self.dumpers.push(family.dump);
        Ok(())
    }

    /// An op defined by other ops, such as `fragment twice(x) = x + x`.
    pub fn add_fragment(&mut self, text: &str) -> Result<()> {
        self.define(FragmentDefinition::parse_alone(&mut Parser::built_in(text))?)
    }

    /// A fragment that is already parsed.
    pub(crate) fn define(&mut self, definition: FragmentDefinition) -> Result<()> {
        let name = definition.name.clone();
        self.add(name.text, name.span, Entry::Fragment(FragmentText::parsed(definition)))
    }

    /// A way to write ops that is tried before their names, and before earlier dumpers.
    pub fn add_dumper(&mut self, dumper: Dumper) {
        self.dumpers.push(dumper);
    }

    fn add(&mut self, name: impl Into<Cow<'static, str>>, span: Span, entry: Entry) -> Result<()> {
        let name = name.into();
        if self.entries.contains_key(&name) {
            return Err(Diagnostic::error(span, format!("`{name}` is defined twice in `{}`", self.id)));
        }
        self.entries.insert(name, entry);
        Ok(())
    }

    /// How this registry writes a node, if it can.
    pub(crate) fn serialize(&self, node: &Node) -> Option<Call> {
        self.dumpers.iter().rev().find_map(|dump| dump(node)).or_else(|| self.calls.get(&node.op).cloned())
    }
}

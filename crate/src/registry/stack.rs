//! Registries on top of one another.

use std::sync::Arc;

use super::fragment::Budget;
use super::syntax::{Expr, Name, Parser};
use super::{Call, Entry, FragmentDefinition, Node, Parameterised, Registry, Result, core};
use crate::diagnostic::Diagnostic;
use crate::ir::{Interners, Module, Type};
use crate::ops::Op;
use crate::source::{SourceFile, Span};

/// Registries in order; the last one that knows a name or an op decides. The default holds `core` alone.
#[derive(Clone, Debug)]
pub struct Stack {
    registries: Vec<Arc<Registry>>,
}

impl Default for Stack {
    fn default() -> Self {
        Stack::of(core().clone())
    }
}

/// What an invocation means.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Resolved {
    /// The op that it stands for.
    pub op: Op,
    /// The type that its named arguments tell the op, or `Void`.
    pub declared: Type,
    /// Whether the op takes the operands in reverse order.
    pub swapped: bool,
}

/// The `key = value` arguments of an invocation.
pub(super) type Named<'a> = [(&'a Name, &'a Expr)];

impl Stack {
    /// A stack of one registry, without the built-in ones.
    pub fn of(bottom: impl Into<Arc<Registry>>) -> Stack {
        Stack { registries: vec![bottom.into()] }
    }

    /// This stack, with a registry on top.
    pub fn with(mut self, registry: impl Into<Arc<Registry>>) -> Stack {
        self.registries.push(registry.into());
        self
    }

    /// This stack, with the fragments that a rules file defines on top.
    pub(crate) fn with_fragments(&self, rules: &SourceFile) -> Result<Stack> {
        let (mut parser, mut definitions) = (Parser::new(rules), Vec::new());
        while !parser.at_end() {
            match parser.peek().starts_line && parser.at("fragment") {
                true => definitions.push(FragmentDefinition::parse(&mut parser)?),
                false => _ = parser.take(),
            }
        }
        self.defining("rules", definitions)
    }

    /// This stack, with a registry of fragments on top. Each is checked at once, whether or not it is used.
    pub(crate) fn defining(&self, id: &'static str, definitions: Vec<FragmentDefinition>) -> Result<Stack> {
        let names: Vec<Name> = definitions.iter().map(|definition| definition.name.clone()).collect();
        let mut registry = Registry::new(id);
        definitions.into_iter().try_for_each(|definition| registry.define(definition))?;
        let (stack, mut scratch) = (self.clone().with(registry), Module::default());
        names.iter().try_for_each(|name| stack.deserialize(&mut scratch, &name.text, &[], name.span).map(drop))?;
        Ok(stack)
    }

    /// From the bottom up.
    pub(crate) fn registries(&self) -> &[Arc<Registry>] {
        &self.registries
    }

    /// All but `core`, from the bottom up.
    pub(super) fn users(&self) -> impl DoubleEndedIterator<Item = &Arc<Registry>> {
        self.registries.iter().filter(|registry| !Arc::ptr_eq(registry, core()))
    }

    pub(crate) fn get(&self, name: &str) -> Option<&Entry> {
        self.registries.iter().rev().find_map(|registry| registry.get(name))
    }

    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        self.registries.iter().flat_map(|registry| registry.entries()).map(|(name, _)| name)
    }

    /// How a node is written, if any registry can.
    pub fn serialize(&self, node: &Node) -> Option<Call> {
        self.registries.iter().rev().find_map(|registry| registry.serialize(node))
    }

    /// The op that a name and its named arguments stand for. A fragment is added to `module`.
    pub fn deserialize(&self, module: &mut dyn Interners, name: &str, named: &Named, span: Span) -> Result<Resolved> {
        resolve(&self.registries, module, name, named, span, &mut Budget::default())
    }

    /// The op that a name stands for by itself, with its operands in order.
    pub fn op(&self, module: &mut dyn Interners, name: &str) -> Option<Op> {
        let resolved = self.deserialize(module, name, &[], Span::NONE).ok()?;
        (!resolved.swapped).then_some(resolved.op)
    }
}

pub(super) fn resolve(
    registries: &[Arc<Registry>],
    module: &mut dyn Interners,
    name: &str,
    named: &Named,
    span: Span,
    budget: &mut Budget,
) -> Result<Resolved> {
    let find = |level: usize| Some((level, registries[level].get(name)?));
    let Some((level, entry)) = (0..registries.len()).rev().find_map(find) else {
        let known = registries.iter().flat_map(|registry| registry.entries()).map(|(name, _)| name);
        return Err(Diagnostic::error(span, format!("unknown op `{name}`")).with_suggestion(name, known));
    };
    let parameters = if let Entry::Parameterised(family) = entry { family.parameters } else { &[] };
    if let Some((key, _)) = named.iter().find(|(key, _)| !parameters.contains(&&*key.text)) {
        return Err(Diagnostic::error(key.span.or(span), format!("`{name}` has no parameter `{}`", key.text)));
    }
    let (op, declared) = match entry {
        Entry::Unit(op) | Entry::Binary(op) | Entry::Flipped(op) => (*op, Type::Void),
        Entry::Parameterised(family) => load(family, name, named).map_err(|text| Diagnostic::error(span, text))?,
        Entry::Primitive(_) | Entry::Compound(_) | Entry::Function(_) => {
            return Err(Diagnostic::error(span, format!("`{name}` works on tensors, so only a graph can use it")));
        }
        Entry::Fragment(text) => {
            // Its body sees only the registries that it was written for.
            let fragment = text.definition().instantiate(&registries[..=level], module, budget);
            let fragment = fragment.map_err(|error| Diagnostic { span: error.span.or(span), ..error })?;
            (Op::Fragment(module.fragment(fragment)), Type::Void)
        }
    };
    Ok(Resolved { op, declared, swapped: matches!(entry, Entry::Flipped(_)) })
}

fn load(family: &Parameterised, name: &str, named: &Named) -> std::result::Result<(Op, Type), String> {
    let value = |parameter: &&str| {
        let given = named.iter().find(|(key, _)| key.text == *parameter);
        given.map(|(_, value)| *value).ok_or_else(|| format!("`{name}` needs `{parameter} = …`"))
    };
    (family.load)(&family.parameters.iter().map(value).collect::<std::result::Result<Vec<_>, _>>()?)
}

//! The form of the JSON graph. Types, literals and expressions in it are strings of IR text.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::attributes::Attributes;
use crate::options::Stage;

pub(crate) const FORMAT: &str = "shaderlens-graph";
/// Each version only adds to the last, so one reader takes them all.
pub(crate) const VERSION: u32 = 2;

/// Declares records whose `optional` fields are left out when they are empty.
macro_rules! records {
    ($($(#[$doc:meta])* $name:ident {
        $($(#[$field_doc:meta])* $field:ident: $ty:ty,)*
    } optional {
        $($(#[$optional_doc:meta])* $optional:ident: $optional_ty:ty,)*
    })*) => {$(
        $(#[$doc])*
        #[derive(Default, PartialEq, Serialize, Deserialize)]
        #[serde(deny_unknown_fields, rename_all = "camelCase")]
        pub(crate) struct $name {
            $($(#[$field_doc])* pub $field: $ty,)*
            $($(#[$optional_doc])* #[serde(default, skip_serializing_if = "is_default")] pub $optional: $optional_ty,)*
        }
    )*};
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

records! {
    Graph {
        format: String,
        version: u32,
        functions: Vec<Function>,
    } optional {
        globals: Vec<Global>,
        structs: Vec<Struct>,
        fragments: Vec<String>,
        settings: Attributes,
        comment: Option<String>,
        /// The texts that spans point into.
        sources: Vec<Source>,
    }

    Source {
        name: String,
        text: String,
    } optional {}

    /// Bytes of a source. `line` and `column` count from 1, and only repeat where `start` is.
    Span {
        source: usize,
        start: usize,
        end: usize,
    } optional {
        line: usize,
        column: usize,
    }

    Struct {
        name: String,
        members: Vec<Member>,
    } optional {
        attributes: Attributes,
        comment: Option<String>,
    }

    Member {
        name: String,
        r#type: String,
    } optional {
        attributes: Attributes,
    }

    Global {
        name: String,
        /// The word that declares it in IR text.
        kind: String,
        r#type: String,
    } optional {
        attributes: Attributes,
        /// A constant's value.
        value: Option<String>,
        init: Option<String>,
        notation: Attributes,
        span: Option<Span>,
        comment: Option<String>,
    }

    Function {
        name: String,
        nodes: Vec<Node>,
        edges: Vec<Edge>,
        /// The body first; any other after the region that holds its owner.
        regions: Vec<Region>,
    } optional {
        result: Option<String>,
        stage: Option<Stage>,
        workgroup_size: Vec<String>,
        attributes: Attributes,
        span: Option<Span>,
        comment: Option<String>,
    }

    /// An instruction, a parameter or a result.
    Node {
        id: u32,
        op: String,
    } optional {
        r#type: Option<String>,
        name: Option<String>,
        /// The operands that are literals or globals, by position. Edges give the rest.
        immediates: BTreeMap<usize, String>,
        /// The op's named arguments.
        parameters: BTreeMap<String, String>,
        callee: Option<String>,
        /// A comment's text.
        text: Option<String>,
        trailing: bool,
        results: Vec<u32>,
notation: Attributes,
        /// Its qualifiers, and what a parameter of an entry point is connected to.
        attributes: Attributes,
        span: Option<Span>,
    }

    /// The value of `from` is the operand of `to` at a position.
    Edge {
        from: u32,
        to: u32,
        operand: usize,
    } optional {}

    Region {
        nodes: Vec<u32>,
    } optional {
        owner: Option<u32>,
        params: Vec<u32>,
        /// The bits of each selector, or `null` for the default.
        cases: Vec<Option<u32>>,
    }
}

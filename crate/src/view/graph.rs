//! The data flow of one function, for Graphviz to lay out.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::{Inspector, InstructionKey};
use crate::ir::{Function, FunctionId, Module, Place};

/// Graphviz takes seconds for more, and nobody can read the result.
const MAX_NODES: usize = 150;
const NEIGHBOURS: usize = 60;

#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(feature = "js", derive(tsify::Tsify))]
#[serde(default)]
pub struct GraphQuery {
    /// Without one: the function that holds `focus`, or else the first entry point.
    pub function: Option<String>,
    /// What to draw the neighbourhood of, if the function is too big.
    pub focus: Option<InstructionKey>,
    /// The step against which nodes get the class `added` or `changed`.
    pub since: Option<usize>,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "js", derive(tsify::Tsify))]
pub struct Graph {
    /// The `id` of each node is the key of its instruction.
    pub dot: String,
    pub function: String,
    /// Whether it is only a neighbourhood.
    pub partial: bool,
}

impl Inspector {
    pub fn graph(&self, _: usize, _: &GraphQuery) -> Option<Graph> {
        None
    }
}

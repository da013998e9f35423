//! The data flow of one function, for Graphviz to lay out.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::listing::function_label;
use super::{Inspector, InstructionKey};
use crate::back::dot;
use crate::ir::{Function, FunctionId, Place, Value};
use crate::text::Names;

/// Graphviz takes seconds for more, and nobody can read the result.
const MAX_NODES: usize = 150;
const NEIGHBOURS: usize = 60;

#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(feature = "js", derive(tsify::Tsify))]
#[serde(default)]
pub struct GraphQuery {
    /// Without one: the function that holds `focus`, or else the one that changed most, or else the biggest.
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
    /// Every function of the step.
    pub functions: Vec<String>,
    /// Whether it is only a neighbourhood.
    pub partial: bool,
}

impl Inspector {
    pub fn graph(&self, step: usize, query: &GraphQuery) -> Option<Graph> {
        let focus = query.focus.map(|key| key.0).filter(|&place| self.inst(step, place).is_some());
        self.at(step, |module| {
            let names = Names::new(module);
            let is_named = |id: &FunctionId| query.function.as_deref() == Some(function_label(&names, *id));
            let ids = module.functions.ids();
            let changes =
                |id| query.since.map(|since| self.changes_since(since, id, &module.functions[id])).unwrap_or_default();
            let id = (ids.iter().copied().find(is_named))
                .or(focus.map(|place| place.function))
                .or_else(|| ids.iter().copied().max_by_key(|&id| (changes(id).len(), module.functions[id].size())))?;
            let function = &module.functions[id];
            let partial = function.size() > MAX_NODES;
            let computed =
                function.walk().filter(|&inst| function[inst].args.iter().any(|arg| matches!(arg, Value::Inst(_))));
            let end = computed.last().map(|inst| Place { function: id, inst });
            let classes = changes(id);
            let changed = classes.keys().copied().min_by_key(|place| place.inst);
            let centre = focus.filter(|place| place.function == id).or(changed).or(end).filter(|_| partial);
            let view = dot::View { function: Some(id), around: centre.map(|centre| (centre, NEIGHBOURS)), classes };
            let name = |&id: &FunctionId| function_label(&names, id).to_owned();
            Some(Graph {
                dot: dot::write_view(module, &view),
                function: name(&id),
                functions: ids.iter().map(name).collect(),
                partial,
            })
        })?
    }

    fn changes_since(&self, since: usize, id: FunctionId, function: &Function) -> FxHashMap<Place, &'static str> {
        let class = |place: Place| {
            let now = &function[place.inst];
            match self.inst(since, place) {
                None => Some((place, "added")),
                Some(then) => (then.op != now.op || then.args != now.args).then_some((place, "changed")),
            }
        };
        function.definitions().filter_map(|inst| class(Place { function: id, inst })).collect()
    }
}

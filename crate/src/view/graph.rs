//! The data flow of one function, for Graphviz to lay out.

use std::collections::{BTreeMap, VecDeque};

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::boxes::Outline;
use super::listing::function_label;
use super::{Inspector, InstructionKey};
use crate::back::dot;
use crate::ir::{Function, FunctionId, InstId, Place};
use crate::ops::Op;
use crate::text::Names;

/// A longer function is drawn in boxes: Graphviz would take seconds, and nobody could read the result.
const MAX_NODES: usize = 150;
/// Its outer boxes start open for as long as that shows no more nodes than this.
const OVERVIEW_NODES: usize = 45;

#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(feature = "js", derive(tsify::Tsify), tsify(hashmap_as_object))]
#[serde(default)]
pub struct GraphQuery {
    /// Without one: the function that holds `focus`, or else the one that changed most, or else the biggest.
    pub function: Option<String>,
    /// The boxes around it are open.
    pub focus: Option<InstructionKey>,
    /// The step against which nodes get the class `added` or `changed`.
    pub since: Option<usize>,
    /// Boxes that the user has opened or closed, by id.
    pub open: BTreeMap<String, bool>,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "js", derive(tsify::Tsify))]
pub struct Graph {
    /// The `id` of each node is the key of its instruction.
    pub dot: String,
    pub function: String,
    /// Every function of the step.
    pub functions: Vec<String>,
    /// The boxes in sight. A short function has none.
    pub boxes: Vec<GraphBox>,
    /// The calls in sight.
    pub calls: Vec<GraphCall>,
}

/// An inlined call, a loop, a branch or a stretch of code.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "js", derive(tsify::Tsify))]
pub struct GraphBox {
    /// The `id` of its cluster if it is open, and otherwise of its node.
    pub id: String,
    pub title: String,
    pub open: bool,
    /// What it hides.
    pub instructions: Vec<InstructionKey>,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "js", derive(tsify::Tsify))]
pub struct GraphCall {
    pub instruction: InstructionKey,
    /// Its callee, as `GraphQuery.function` names it.
    pub function: String,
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
            let folds = if function.size() > MAX_NODES {
                let outline = Outline::new(self, module, id);
                let focus = focus.filter(|place| place.function == id).map(|place| place.inst);
                folds(&outline, &openness(&outline, focus, &query.open), function)
            } else {
                Vec::new()
            };
            let key = |inst: InstId| InstructionKey(Place { function: id, inst });
            let name = |&id: &FunctionId| function_label(&names, id).to_owned();
            let call = |inst: InstId| {
                let Op::Call(callee) = function[inst].op else { return None };
                let is_hidden = folds.iter().any(|fold| fold.hidden.contains(&inst));
                (!is_hidden).then(|| GraphCall { instruction: key(inst), function: name(&callee) })
            };
            let describe = |fold: &dot::Fold| GraphBox {
                id: fold.id.clone(),
                title: fold.title.clone(),
                open: fold.is_open,
                instructions: fold.hidden.iter().copied().map(key).collect(),
            };
            let (calls, boxes) = (function.walk().filter_map(call).collect(), folds.iter().map(describe).collect());
            let view = dot::View { function: Some(id), folds, classes: changes(id) };
            Some(Graph {
                dot: dot::write_view(module, &view),
                function: name(&id),
                functions: ids.iter().map(name).collect(),
                boxes,
                calls,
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

/// Whether each box is open. What the user does to one box leaves the others as they are.
fn openness(outline: &Outline, focus: Option<InstId>, chosen: &BTreeMap<String, bool>) -> Vec<bool> {
    let boxes = &outline.boxes;
    let within = |outer: Option<usize>| (0..boxes.len()).filter(move |&index| boxes[index].outer == outer);
    let (mut is_open, mut nodes) = (vec![false; boxes.len()], outline.parts);
    let mut waiting: VecDeque<usize> = within(None).collect();
    while let Some(index) = waiting.pop_front() {
        if nodes + boxes[index].parts <= OVERVIEW_NODES {
            is_open[index] = true;
            nodes += boxes[index].parts;
            waiting.extend(within(Some(index)));
        }
    }
    focus.into_iter().flat_map(|id| outline.around(id)).for_each(|index| is_open[index] = true);
    boxes.iter().zip(is_open).map(|(group, is_open)| chosen.get(&group.id).copied().unwrap_or(is_open)).collect()
}

/// The boxes that are in no closed box.
fn folds(outline: &Outline, is_open: &[bool], function: &Function) -> Vec<dot::Fold> {
    let mut hidden = vec![Vec::new(); is_open.len()];
    for id in function.definitions() {
        if let Some(outermost) = outline.around(id).filter(|&index| !is_open[index]).last() {
            hidden[outermost].push(id);
        }
    }
    let mut is_in_sight = Vec::with_capacity(is_open.len());
    let mut folds = Vec::new();
    for ((group, hidden), &open) in outline.boxes.iter().zip(hidden).zip(is_open) {
        let is_shown = group.outer.is_none_or(|outer| is_in_sight[outer] && is_open[outer]);
        is_in_sight.push(is_shown);
        if is_shown {
            let (id, title) = (group.id.clone(), group.title.clone());
            folds.push(dot::Fold { id, title, first: group.first, last: group.last, is_open: open, hidden });
        }
    }
    folds
}

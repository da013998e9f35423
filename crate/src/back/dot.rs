//! Writes the data flow as a Graphviz graph, with each function and region as a cluster.

use std::fmt::Write;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::ir::{Case, Function, FunctionId, GlobalId, Id, InstId, Module, Place, RegionId, Type, Value};
use crate::ops::{Effect, Op};
use crate::registry::literal;
use crate::text::Names;

/// The most characters of one literal or name in a label.
const MAX_PART_CHARS: usize = 40;

/// Which part of a module to draw, and how.
#[derive(Default)]
pub(crate) struct View {
    /// Only this function.
    pub function: Option<FunctionId>,
    /// Boxes in that function, each before those within it.
    pub folds: Vec<Fold>,
    /// A class for some nodes, which a style sheet can colour: `added`, `changed`.
    pub classes: FxHashMap<Place, &'static str>,
}

/// A box around some consecutive instructions of one region. A closed one is a single node.
pub(crate) struct Fold {
    pub id: String,
    pub title: String,
    pub first: InstId,
    pub last: InstId,
    pub is_open: bool,
    /// Every instruction, parameter and result that it stands for while it is closed.
    pub hidden: Vec<InstId>,
}

/// Comments and empty `yield`s say nothing about the flow of data.
pub(crate) fn has_node(function: &Function, id: InstId) -> bool {
    let inst = &function[id];
    !(matches!(inst.op, Op::Comment { .. }) || (inst.op == Op::Yield && inst.args.is_empty()))
}

/// The `id` of a value's node, here and in the SVG that Graphviz makes: `f0_12`.
pub(crate) fn node_id(place: Place) -> String {
    format!("f{}_{}", place.function.index(), place.inst.index())
}

pub(crate) fn write(module: &Module) -> String {
    write_view(module, &View::default())
}

pub(crate) fn write_view(module: &Module, view: &View) -> String {
    let names = Names::new(module);
    let mut text = String::from(concat!(
        "digraph shader {\n",
        "  graph [fontname=Courier, fontsize=11, labeljust=l, style=rounded, color=\"#8892a0\", ranksep=0.3]\n",
        "  node [fontname=Courier, fontsize=10, shape=box, style=\"rounded,filled\", fillcolor=white, height=0.3]\n",
        "  edge [arrowsize=0.6, color=\"#5b6573\"]\n",
    ));
    let mut globals = FxHashSet::default();
    for (id, function) in module.functions.iter().filter(|(id, _)| view.function.is_none_or(|only| only == *id)) {
        let edges = edges(function);
        let hidden = view.folds.iter().flat_map(|fold| fold.hidden.iter().map(move |&inst| (inst, fold))).collect();
        let mut drawing = Drawing { names: &names, view, id, function, hidden, text: &mut text };
        drawing.region(function.body(), names.function(id), 1);
        drawing.edges(&edges, &mut globals);
    }
    text + "}\n"
}

/// A value on its way to an operand, or from a terminator or a loop to the parameter or result that it sets.
struct Edge {
    from: Value,
    to: InstId,
    is_flow: bool,
}

fn edges(function: &Function) -> Vec<Edge> {
    let mut edges = Vec::new();
    for id in function.walk() {
        let args = &function[id].args;
        let is_new = |&(position, arg): &(usize, &Value)| position == 0 || args[position - 1] != *arg;
        edges.extend(args.iter().enumerate().filter(is_new).map(|(_, &from)| Edge { from, to: id, is_flow: false }));
        edges.extend(function.flows(id).map(|(_, to)| Edge { from: id.into(), to, is_flow: true }));
    }
    edges
}

/// A string that Graphviz shows as it is: it would otherwise read escapes and HTML entities.
fn quoted(text: &str) -> String {
    let plain = text.replace(char::is_control, " ");
    format!("\"{}\"", plain.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;"))
}

fn shortened(text: String) -> String {
    if text.chars().nth(MAX_PART_CHARS).is_some() { format!("{text:.MAX_PART_CHARS$}…") } else { text }
}

struct Drawing<'a> {
    names: &'a Names<'a>,
    view: &'a View,
    id: FunctionId,
    function: &'a Function,
    /// The closed box that stands for an instruction.
    hidden: FxHashMap<InstId, &'a Fold>,
    text: &'a mut String,
}

impl Drawing<'_> {
    fn line(&mut self, depth: usize, line: std::fmt::Arguments) {
        let _ = writeln!(self.text, "{}{line}", "  ".repeat(depth));
    }

    fn node_id(&self, inst: InstId) -> String {
        self.hidden.get(&inst).map_or_else(|| node_id(Place { function: self.id, inst }), |fold| fold.id.clone())
    }

    /// Writes nothing for a region in which nothing is shown.
    fn region(&mut self, region: RegionId, title: &str, depth: usize) {
        let (function, start, number) = (self.function, self.text.len(), self.id.index());
        self.line(depth, format_args!("subgraph cluster_f{number}_r{} {{", region.index()));
        self.line(depth + 1, format_args!("label={}", quoted(title)));
        let empty = self.text.len();
        function[region].params().iter().for_each(|&param| self.node(param, depth + 1));
        let (view, mut open) = (self.view, Vec::new());
        for id in function.insts(region).filter(|&id| has_node(function, id)) {
            for fold in view.folds.iter().filter(|fold| fold.first == id) {
                self.fold(fold, depth + 1 + open.len());
                open.extend(fold.is_open.then_some(fold.last));
            }
            if !self.hidden.contains_key(&id) {
                self.instruction(id, depth + 1 + open.len());
            }
            while open.pop_if(|last| *last == id).is_some() {
                self.line(depth + 1 + open.len(), format_args!("}}"));
            }
        }
        if self.text.len() == empty { self.text.truncate(start) } else { self.line(depth, format_args!("}}")) }
    }

    fn instruction(&mut self, id: InstId, depth: usize) {
        let inst = &self.function[id];
        self.node(id, depth);
        for (position, &inner) in inst.regions().iter().enumerate() {
            self.region(inner, &self.title(id, position), depth);
        }
        inst.results().iter().for_each(|&result| self.node(result, depth));
    }

    /// Starts the cluster of an open box, or writes the node of a closed one.
    fn fold(&mut self, fold: &Fold, depth: usize) {
        let Fold { id, title, hidden, .. } = fold;
        if fold.is_open {
            let label = quoted(&format!("− {title}"));
            self.line(depth, format_args!("subgraph cluster_{id} {{"));
            return self.line(depth + 1, format_args!("id={id}; label={label}"));
        }
        let class_of = |&inst: &InstId| self.view.classes.get(&Place { function: self.id, inst }).copied();
        let class = match hidden.iter().filter_map(class_of).count() {
            0 => "",
            _ if hidden.iter().all(|inst| class_of(inst) == Some("added")) => " added",
            _ => " changed",
        };
        let size = hidden.iter().filter(|&&inst| !matches!(self.function[inst].op, Op::Param | Op::Result)).count();
        let label = quoted(&format!("+ {title} ({size} instruction{})", if size == 1 { "" } else { "s" }));
        let look = "shape=box3d, style=filled, fillcolor=\"#fdf1d6\", height=0.4";
        self.line(depth, format_args!("{id} [id={id}, class=\"control box{class}\", {look}, label={label}]"));
    }

    fn title(&self, owner: InstId, position: usize) -> String {
        let inst = &self.function[owner];
        let case = |case: &Case| match (*case, self.names.module.type_of(self.function, inst.args[0])) {
            (Case::Value(bits), Type::Scalar(scalar)) => format!("case {}", literal::write(scalar, bits.into())),
            _ => "default".to_owned(),
        };
        match inst.op {
            Op::If => format!("{} {}", ["if", "else of"][position], self.value(inst.args[0])),
            Op::Loop => ["loop", "continuing"][position].to_owned(),
            _ => {
                shortened(self.function[inst.regions()[position]].cases.iter().map(case).collect::<Vec<_>>().join(", "))
            }
        }
    }

    fn value(&self, value: Value) -> String {
        shortened(value.inst().map_or_else(|| self.names.value(value), |id| self.names.local(self.function, id)))
    }

    fn label(&self, id: InstId) -> String {
        let (names, inst) = (self.names, &self.function[id]);
        let call = names.call(inst.op);
        let parameters = call.parameters.iter().map(|(_, value)| value.to_string());
        let operands = inst.args.iter().map(|&arg| self.value(arg)).chain(parameters).collect::<Vec<_>>().join(", ");
        let action = match inst.op {
            Op::Param | Op::Result => return format!("{}: {}", self.value(id.into()), names.ty(inst.ty)),
            Op::Call(callee) => format!("call {}({operands})", names.function(callee)),
            op if matches!(op.def().effect, Effect::Control | Effect::Terminator) => {
                format!("{} {operands}", call.name)
            }
            _ => format!("{}({operands})", call.name),
        };
        match inst.ty {
            Type::Void => action.trim_end().to_owned(),
            ty => format!("{}: {} = {action}", self.value(id.into()), names.ty(ty)),
        }
    }

    fn node(&mut self, inst: InstId, depth: usize) {
        let (kind, fill) = match self.function[inst].op.def().effect {
            Effect::Pure => ("pure", "white"),
            Effect::None => ("parameter", "#e3eefc"),
            Effect::Control | Effect::Terminator => ("control", "#fdf1d6"),
            _ => ("effect", "#efe7fb"),
        };
        let class = self.view.classes.get(&Place { function: self.id, inst }).map(|class| format!(" {class}"));
        let (id, label, class) = (self.node_id(inst), quoted(&self.label(inst)), class.unwrap_or_default());
        self.line(depth, format_args!("{id} [id={id}, class=\"{kind}{class}\", fillcolor=\"{fill}\", label={label}]"));
    }

    fn edges(&mut self, edges: &[Edge], globals: &mut FxHashSet<GlobalId>) {
        let mut drawn = FxHashSet::default();
        for edge in edges {
            let from = match edge.from {
                Value::Inst(id) => self.node_id(id),
                Value::Global(id) => {
                    if globals.insert(id) {
                        let (number, label) = (id.index(), quoted(&self.value(edge.from)));
                        self.line(
                            1,
                            format_args!("g{number} [id=g{number}, class=global, shape=ellipse, label={label}]"),
                        );
                    }
                    format!("g{}", id.index())
                }
                Value::Const(_) => continue,
            };
            let goes_back = self.function[edge.to].op == Op::Param
                && edge.from.inst().is_some_and(|id| matches!(self.function[id].op, Op::Yield | Op::BreakIf));
            let style = match edge.is_flow {
                true if goes_back => " [style=dashed, constraint=false]",
                true => " [style=dashed]",
                false => "",
            };
            let to = self.node_id(edge.to);
            // Of all the edges that a closed box stands for, one to each neighbour is enough.
            let is_boxed = edge.from.inst().into_iter().chain([edge.to]).any(|id| self.hidden.contains_key(&id));
            if !is_boxed || (from != to && drawn.insert((from.clone(), to.clone()))) {
                self.line(1, format_args!("{from} -> {to}{style}"));
            }
        }
    }
}

//! The uniformity analysis of WGSL's specification, which decides whether browsers accept a shader.
//!
//! Each function becomes a graph in which an edge says "this is uniform only if that is". A variable has a node for
//! each assignment, and a call uses a summary of its callee. The passes' own analysis answers another question: whether
//! a value varies in any call, in code from any language.

use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};

use super::ast::Filter;
use crate::diagnostic::{Code, Diagnostic, Severity};
use crate::ir::{
    Access, Builtin, Function, FunctionId, InstId, Io, Module, RegionId, Space, Table, TextureKind, Type, Value,
};
use crate::ops::{Effect, Op};
use crate::options::Stage;
use crate::source::Span;

type Node = usize;

/// What is not uniform by nature, and the control flow in which the function is called.
const VARYING: Node = 0;
const START: Node = 1;

/// The most steps of a way that a message shows.
const MAX_LABELS: usize = 8;

/// Within what a value has to be the same. Subgroup ops ask for less than the others.
#[derive(Clone, Copy, PartialEq)]
enum Scope {
    Workgroup,
    Subgroup,
}

/// An op that needs uniform control flow, and the calls that lead to it, outermost first.
#[derive(Clone)]
struct Need {
    op: Op,
    span: Span,
    severity: Severity,
    calls: Vec<Span>,
}

/// What a function's callers have to know. An input is `START`, or the node of a parameter or of its contents.
#[derive(Default)]
struct Summary {
    needs: Vec<(Node, Need)>,
    /// The inputs, and perhaps `VARYING`, that the result depends on.
    result: Vec<Node>,
    /// The same for what each pointer parameter holds afterwards.
    contents: Vec<Vec<Node>>,
}

/// The ops that only some invocations may reach, at the severities that the filters give. The innermost comes first.
pub(super) fn check(module: &Module, filters: &[Filter]) -> Vec<Diagnostic> {
    let mut found = Vec::new();
    for scope in [Scope::Workgroup, Scope::Subgroup] {
        let has_need =
            |function: &Function| function.walk().any(|id| severity(module, filters, scope, function, id).is_some());
        if !module.functions.iter().any(|(_, function)| has_need(function)) {
            continue;
        }
        let mut summaries = FxHashMap::default();
        for id in module.callees_first() {
            let mut graph = Graph::new(module, filters, scope, &summaries, &module.functions[id]);
            let summary = graph.summarise(&mut found);
            summaries.insert(id, summary);
        }
    }
    found
}

/// How bad it is if an instruction runs in control flow that is not uniform.
fn severity(module: &Module, filters: &[Filter], scope: Scope, function: &Function, id: InstId) -> Option<Severity> {
    let rule = match (function[id].op.def().effect, scope) {
        (Effect::Barrier, Scope::Workgroup) => return Some(Severity::Error),
        (Effect::Derivative, Scope::Workgroup) => "derivative_uniformity",
        (Effect::Subgroup, Scope::Subgroup) => "subgroup_uniformity",
        _ => return None,
    };
    let applies = |filter: &&Filter| {
        &module[filter.rule] == rule && (filter.scope.is_none() || filter.scope.contains(function[id].span))
    };
    let innermost = filters.iter().filter(applies).min_by_key(|filter| (filter.scope.is_none(), filter.scope.len()));
    match innermost.map_or("error", |filter| &module[filter.severity]) {
        "error" => Some(Severity::Error),
        "warning" => Some(Severity::Warning),
        _ => None,
    }
}

/// How a region can be left.
#[derive(Clone, Copy, Default)]
struct Exits {
    goes_on: bool,
    breaks: bool,
    continues: bool,
    returns: bool,
}

impl Exits {
    fn jumps(self) -> bool {
        self.breaks || self.continues || self.returns
    }

    fn add(&mut self, other: Exits) {
        self.goes_on |= other.goes_on;
        self.breaks |= other.breaks;
        self.continues |= other.continues;
        self.returns |= other.returns;
    }
}

/// The variables that have changed on one way to a place where ways meet.
type Changes = FxHashMap<InstId, Node>;

/// The ways out of an open loop or `switch`.
struct Target {
    owner: InstId,
    /// The length of the journal at its start.
    mark: usize,
    breaks: Vec<Changes>,
    continues: Vec<Changes>,
}

struct Graph<'a> {
    module: &'a Module,
    filters: &'a [Filter],
    scope: Scope,
    summaries: &'a FxHashMap<FunctionId, Summary>,
    function: &'a Function,
    /// Each node's edges, and what a message says about it.
    nodes: Vec<(Vec<Node>, Span, &'static str)>,
    values: Table<InstId, Option<Node>>,
    /// What each variable holds now, and a journal of what they held before.
    variables: Table<InstId, Option<Node>>,
    journal: Vec<(InstId, Option<Node>)>,
    targets: Vec<Target>,
    needs: Vec<(Node, Need)>,
    result: Node,
    /// For each parameter, what it points to at the returns.
    contents: Vec<Node>,
}

impl<'a> Graph<'a> {
    fn new(
        module: &'a Module,
        filters: &'a [Filter],
        scope: Scope,
        summaries: &'a FxHashMap<FunctionId, Summary>,
        function: &'a Function,
    ) -> Self {
        let (values, variables, journal, targets, needs, contents) = Default::default();
        let nodes = vec![(Vec::new(), Span::NONE, ""); 2 + 2 * function.params().len()];
        Graph {
            module,
            filters,
            scope,
            summaries,
            function,
            nodes,
            values,
            variables,
            journal,
            targets,
            needs,
            result: 0,
            contents,
        }
    }

    fn summarise(&mut self, found: &mut Vec<Diagnostic>) -> Summary {
        let function = self.function;
        for (position, &param) in function.params().iter().enumerate() {
            let (own, pointee) = (2 + 2 * position, 3 + 2 * position);
            let io = function.entry.as_ref().map(|entry| entry.inputs[position]);
            let varies = io.is_some_and(|io| !self.is_uniform_input(function[param].ty, io));
            self.nodes[own] = (
                Vec::from_iter(varies.then_some(VARYING)),
                function[param].span,
                if varies { "this input differs between invocations" } else { "" },
            );
            (self.values[param], self.variables[param]) = (Some(own), Some(pointee));
            let returned = self.node([]);
            self.contents.push(returned);
        }
        self.result = self.node([]);
        self.region(function.body(), START);

        let mut summary = Summary { result: self.inputs_of(self.result), ..Summary::default() };
        summary.contents = self.contents.iter().map(|&node| self.inputs_of(node)).collect();
        let mut needs = std::mem::take(&mut self.needs);
        needs.sort_by_key(|(_, need)| std::cmp::Reverse(need.severity));
        // A node that an earlier search has reached leads nowhere new, so all searches together are linear.
        let mut reached_from = vec![None; self.nodes.len()];
        for (node, need) in needs {
            for input in self.search(node, &mut reached_from) {
                match input {
                    VARYING => found.push(self.describe(&need, &reached_from)),
                    _ => summary.needs.push((input, need.clone())),
                }
            }
            reached_from[VARYING] = None;
        }
        summary
    }

    fn is_uniform_input(&self, ty: Type, io: Option<Io>) -> bool {
        match (io, ty) {
            (Some(Io::Builtin { builtin: Builtin::SubgroupSize, .. }), _) => {
                self.scope == Scope::Subgroup
                    || self.function.entry.as_ref().is_some_and(|entry| entry.stage == Stage::Compute)
            }
            (Some(Io::Builtin { builtin: Builtin::SubgroupId, .. }), _) => self.scope == Scope::Subgroup,
            (Some(Io::Builtin { builtin, .. }), _) => {
                matches!(builtin, Builtin::WorkgroupId | Builtin::NumWorkgroups | Builtin::NumSubgroups)
            }
            (None, Type::Struct(id)) => {
                self.module.types[id].members.iter().all(|member| self.is_uniform_input(member.ty, member.io))
            }
            _ => false,
        }
    }

    /// The inputs that a node leads to through nodes that have not been reached yet, by shortest ways.
    fn search(&self, from: Node, reached_from: &mut [Option<Node>]) -> Vec<Node> {
        let (mut inputs, mut pending) = (Vec::new(), VecDeque::from([(from, from)]));
        while let Some((node, user)) = pending.pop_front() {
            if reached_from[node].is_none() {
                reached_from[node] = Some(user);
                inputs.extend((node < 2 + 2 * self.function.params().len()).then_some(node));
                pending.extend(self.nodes[node].0.iter().map(|&next| (next, node)));
            }
        }
        inputs
    }

    fn inputs_of(&self, node: Node) -> Vec<Node> {
        self.search(node, &mut vec![None; self.nodes.len()])
    }

    fn describe(&self, need: &Need, reached_from: &[Option<Node>]) -> Diagnostic {
        let name = need.op.def().wgsl.name().unwrap_or(need.op.def().name);
        let message =
            format!("`{name}` must be called in uniform control flow, and only some invocations may get here");
        let mut diagnostic = Diagnostic::new(need.severity, need.span, message).with_code(Code::Uniformity);
        let way = std::iter::successors(Some(VARYING), |&node| reached_from[node].filter(|&user| user != node));
        let steps = way
            .map(|node| (self.nodes[node].1, self.nodes[node].2))
            .filter(|(span, text)| !span.is_none() && !text.is_empty());
        let calls = need.calls.iter().map(|&span| (span, "this call leads to it"));
        let mut seen = FxHashSet::default();
        for (index, (span, text)) in
            steps.chain(calls).filter(|(span, _)| seen.insert(*span)).take(MAX_LABELS).enumerate()
        {
            diagnostic = diagnostic.with_label(span, format!("{}. {text}", index + 1));
        }
        diagnostic.with_note(match need.op.def().effect {
            Effect::Barrier => "let every invocation reach it; a condition from workgroup memory can be read with `workgroupUniformLoad`",
            Effect::Subgroup => "move it before the branch, or allow it with `diagnostic(off, subgroup_uniformity);`",
            _ if name.starts_with("texture") => {
                "sample before the branch, use `textureSampleLevel`, or allow it with `diagnostic(off, derivative_uniformity);`"
            }
            _ => "move it before the branch, or allow it with `diagnostic(off, derivative_uniformity);`",
        })
    }

    fn node(&mut self, edges: impl IntoIterator<Item = Node>) -> Node {
        self.labelled(edges, Span::NONE, "")
    }

    fn labelled(&mut self, edges: impl IntoIterator<Item = Node>, span: Span, text: &'static str) -> Node {
        self.nodes.push((edges.into_iter().collect(), span, text));
        self.nodes.len() - 1
    }

    fn value(&self, value: Value) -> Option<Node> {
        self.values[value.inst()?]
    }

    fn set(&mut self, variable: InstId, node: Node) {
        self.journal.push((variable, self.variables[variable].replace(node)));
    }

    fn changes_since(&self, mark: usize) -> Changes {
        self.journal[mark..].iter().filter_map(|&(variable, _)| Some((variable, self.variables[variable]?))).collect()
    }

    fn undo(&mut self, mark: usize) {
        for (variable, old) in self.journal.drain(mark..).rev() {
            self.variables[variable] = old;
        }
    }

    /// Makes each variable hold whatever it may after one of several ways.
    fn meet(&mut self, ways: &[Changes]) {
        let changed: FxHashSet<InstId> = ways.iter().flat_map(Changes::keys).copied().collect();
        for variable in changed {
            let held: Vec<Node> =
                ways.iter().filter_map(|way| way.get(&variable).copied().or(self.variables[variable])).collect();
            let node = self.node(held);
            self.set(variable, node);
        }
    }

    /// What a pointer points to.
    fn pointee(&mut self, pointer: Value, span: Span) -> Option<Node> {
        match self.module.type_of(self.function, pointer).space()? {
            Space::Function => self.variables[self.function.root(pointer).inst()?],
            space if space.is_writable() => {
                Some(self.labelled([VARYING], span, "this variable can differ between invocations"))
            }
            _ => None,
        }
    }

    /// Returns the control flow at the region's end.
    fn region(&mut self, region: RegionId, mut control: Node) -> (Node, Exits) {
        let (function, mut exits) = (self.function, Exits::default());
        for id in function.insts(region) {
            let own;
            (control, own) = match function[id].op {
                Op::If | Op::Switch => self.branch(id, control),
                Op::Loop => self.repetition(id, control),
                op if op.is_terminator() => {
                    let (control, own) = self.leave(id, control);
                    exits.add(own);
                    return (control, exits);
                }
                _ => {
                    self.instruction(id, control);
                    continue;
                }
            };
            exits.add(Exits { goes_on: false, ..own });
            if !own.goes_on {
                break;
            }
        }
        (control, exits)
    }

    fn leave(&mut self, id: InstId, mut control: Node) -> (Node, Exits) {
        let (function, inst) = (self.function, &self.function[id]);
        for (position, result) in function.flows(id) {
            let edges = [Some(control), self.value(inst.args[position])];
            self.values[result].into_iter().for_each(|node| self.nodes[node].0.extend(edges.iter().flatten()));
        }
        let mut exits = Exits::default();
        let target = self.targets.iter().rposition(|target| Some(target.owner) == function.target(id));
        let changes = target.map(|target| self.changes_since(self.targets[target].mark));
        match (inst.op, target.zip(changes)) {
            (Op::Return, _) => {
                let returned = inst.args.first().and_then(|&value| self.value(value));
                self.nodes[self.result].0.extend([control].into_iter().chain(returned));
                for (&param, &node) in function.params().iter().zip(&self.contents) {
                    self.nodes[node].0.extend(self.variables[param]);
                }
                exits.returns = true;
            }
            (Op::Break | Op::BreakIf, Some((target, changes))) => {
                self.targets[target].breaks.push(changes);
                (exits.breaks, exits.goes_on) = (true, inst.op == Op::BreakIf);
                if inst.op == Op::BreakIf {
                    control = self.labelled(
                        [control].into_iter().chain(self.value(inst.args[0])),
                        inst.span,
                        "so this ends the loop only for some",
                    );
                }
            }
            (Op::Continue, Some((target, changes))) => {
                self.targets[target].continues.push(changes);
                exits.continues = true;
            }
            (op, _) => exits.goes_on = op == Op::Yield,
        }
        (control, exits)
    }

    fn branch(&mut self, id: InstId, control: Node) -> (Node, Exits) {
        let (inst, mark) = (&self.function[id], self.journal.len());
        let condition = inst.args[0].inst().map_or(inst.span, |condition| self.function[condition].span);
        let inside = self.labelled(
            [control].into_iter().chain(self.value(inst.args[0])),
            condition,
            "so invocations can go different ways here",
        );
        for &result in inst.results() {
            self.values[result] = Some(self.node([]));
        }
        self.targets.push(Target { owner: id, mark, breaks: Vec::new(), continues: Vec::new() });
        let (mut ends, mut ways, mut exits) = (Vec::new(), Vec::new(), Exits::default());
        for &region in inst.regions() {
            let (end, own) = self.region(region, inside);
            ways.extend(own.goes_on.then(|| self.changes_since(mark)));
            self.undo(mark);
            ends.push(end);
            exits.add(own);
        }
        ways.extend(self.targets.pop().into_iter().flat_map(|target| target.breaks));
        if inst.op == Op::Switch {
            exits.goes_on = std::mem::take(&mut exits.breaks);
        }
        self.meet(&ways);
        (if exits.jumps() { self.labelled(ends, inst.span, "and some of them leave early") } else { control }, exits)
    }

    fn repetition(&mut self, id: InstId, control: Node) -> (Node, Exits) {
        let (function, inside) = (self.function, self.node([control]));
        let &[body, continuing] = function[id].regions() else { return (control, Exits::default()) };
        let writes = [body, continuing].into_iter().flat_map(|region| function.walk_region(region));
        let pointers = writes
            .filter(|&inst| matches!(function[inst].op, Op::Store | Op::Call(_)))
            .flat_map(|inst| &function[inst].args);
        let written: FxHashSet<InstId> = pointers.filter_map(|&arg| function.root(arg).inst()).collect();
        let mut carried = Vec::new();
        for variable in written {
            if let Some(before) = self.variables[variable] {
                let node = self.node([before]);
                self.set(variable, node);
                carried.push((variable, node));
            }
        }
        let mark = self.journal.len();
        self.targets.push(Target { owner: id, mark, breaks: Vec::new(), continues: Vec::new() });
        let (end, mut exits) = self.region(body, inside);
        self.undo(mark);
        if exits.continues {
            let ways = self.targets.last_mut().map(|target| std::mem::take(&mut target.continues)).unwrap_or_default();
            self.meet(&ways);
            let (end, own) = self.region(continuing, end);
            exits.add(own);
            self.nodes[inside].0.push(end);
            carried.into_iter().for_each(|(variable, node)| self.nodes[node].0.extend(self.variables[variable]));
            self.undo(mark);
        }
        let ways = self.targets.pop().map(|target| target.breaks).unwrap_or_default();
        self.meet(&ways);
        let after = if exits.returns { self.node([inside, end]) } else { control };
        (after, Exits { goes_on: exits.breaks, returns: exits.returns, ..Exits::default() })
    }

    fn instruction(&mut self, id: InstId, control: Node) {
        let (function, inst) = (self.function, &self.function[id]);
        let mut edges: Vec<Node> = inst.args.iter().filter_map(|&arg| self.value(arg)).chain([control]).collect();
        if let Some(severity) = severity(self.module, self.filters, self.scope, function, id) {
            let must_be_uniform = match inst.op {
                Op::WorkgroupUniformLoad => self.value(inst.args[0]),
                Op::SubgroupShuffleUp | Op::SubgroupShuffleDown | Op::SubgroupShuffleXor => self.value(inst.args[1]),
                _ => None,
            };
            let node = self.node([control].into_iter().chain(must_be_uniform));
            self.needs.push((node, Need { op: inst.op, span: inst.span, severity, calls: Vec::new() }));
        }
        match inst.op {
            Op::Call(callee) => return self.call(id, callee, control),
            Op::Load => edges.extend(self.pointee(inst.args[0], inst.span)),
            Op::Var | Op::Store => return self.write(id, edges),
            Op::WorkgroupUniformLoad => edges = vec![control],
            _ if self.scope == Scope::Subgroup && is_same_in_subgroup(inst.op) => edges = vec![control],
            _ if self.is_source(id) => {
                edges.push(self.labelled([VARYING], inst.span, "this result differs between invocations"))
            }
            _ => {}
        }
        self.values[id] = Some(self.node(edges));
    }

    fn is_source(&self, id: InstId) -> bool {
        let inst = &self.function[id];
        match (inst.op.def().effect, inst.args.first().map(|&arg| self.module.type_of(self.function, arg))) {
            (Effect::Derivative | Effect::Subgroup, _) => true,
            (_, Some(Type::Texture(texture))) => {
                inst.op.is_texture_load() && matches!(texture.kind, TextureKind::Storage(_, Access::ReadWrite))
            }
            (Effect::Reads | Effect::Writes, Some(pointer)) => matches!(pointer.pointee(), Some(Type::Atomic(_))),
            _ => false,
        }
    }

    fn write(&mut self, id: InstId, mut edges: Vec<Node>) {
        let (function, inst) = (self.function, &self.function[id]);
        let pointer = if inst.op == Op::Var { id.into() } else { inst.args[0] };
        let root = function.root(pointer);
        let Some(variable) = root.inst().filter(|&root| function[root].ty.space() == Some(Space::Function)) else {
            return;
        };
        if self.module.type_of(function, pointer) != function[variable].ty {
            edges.extend(self.variables[variable]);
        }
        let node = self.labelled(edges, inst.span, "it is stored here");
        self.set(variable, node);
    }

    fn call(&mut self, id: InstId, callee: FunctionId, control: Node) {
        let (function, inst, summaries) = (self.function, &self.function[id], self.summaries);
        let mut inputs = vec![
            Some(self.labelled([VARYING], inst.span, "what this call gives differs between invocations")),
            Some(control),
        ];
        for &arg in &inst.args {
            let pointee = if self.module.type_of(function, arg).space() == Some(Space::Function) {
                self.pointee(arg, inst.span)
            } else {
                None
            };
            inputs.extend([self.value(arg), pointee]);
        }
        let Summary { needs, result, contents } = &summaries[&callee];
        for (input, need) in needs {
            let calls = [inst.span].into_iter().chain(need.calls.iter().copied().take(MAX_LABELS)).collect();
            let node = self.node(inputs[*input]);
            self.needs.push((node, Need { calls, ..need.clone() }));
        }
        let edges = |of: &[Node]| of.iter().filter_map(|&input| inputs[input]).chain([control]).collect::<Vec<_>>();
        self.values[id] = Some(self.node(edges(result)));
        for (position, (&arg, contents)) in inst.args.iter().zip(contents).enumerate() {
            if let (Some(before), Some(variable)) = (inputs[3 + 2 * position], function.root(arg).inst()) {
                let is_part = self.module.type_of(function, arg) != function[variable].ty;
                let node = self.labelled(
                    edges(contents).into_iter().chain(is_part.then_some(before)),
                    inst.span,
                    "this call may write it",
                );
                self.set(variable, node);
            }
        }
    }
}

fn is_same_in_subgroup(op: Op) -> bool {
    use Op::*;
    matches!(
        op,
        SubgroupAdd
            | SubgroupMul
            | SubgroupMin
            | SubgroupMax
            | SubgroupAnd
            | SubgroupOr
            | SubgroupXor
            | SubgroupAll
            | SubgroupAny
            | SubgroupBallot
            | SubgroupBroadcast
            | SubgroupBroadcastFirst
    )
}

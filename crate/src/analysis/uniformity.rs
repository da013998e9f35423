//! Which values and which stretches of control flow may differ between invocations.
//!
//! As in WGSL's analysis, the module becomes a graph in which an edge says "if this varies, so does that". One search
//! from the sources reaches the fixed point, and the way by which it came to a node explains why that varies.
//!
//! It is coarser than WGSL's in two ways, so it may find a barrier that a browser would accept. A variable has one
//! node, not one for each assignment; and a parameter has one for all calls, where WGSL summarises the function.

use std::collections::VecDeque;

use super::alias::alias_class;
use super::effects::{Effects, Summary};
use crate::ir::{
    Builtin, Function, FunctionId, Id, Inst, InstId, Io, Module, Place, RegionId, Space, Table, Type, Value,
};
use crate::ops::{Effect, Op};
use crate::options::Stage;

/// An op that several invocations run together, so that WGSL wants uniform control flow around it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Collective {
    Barrier,
    Derivative,
    Subgroup,
}

impl Collective {
    const ALL: [Collective; 3] = [Collective::Barrier, Collective::Derivative, Collective::Subgroup];

    fn is_in(self, summary: Summary) -> bool {
        match self {
            Collective::Barrier => summary.has_barrier,
            Collective::Derivative => summary.has_derivative,
            Collective::Subgroup => summary.has_subgroup_op,
        }
    }

    /// Whether an instruction is such an op, or a call that leads to one.
    pub(crate) fn is_run_by(self, module: &Module, effects: &Effects, inst: &Inst) -> bool {
        if let Op::Call(callee) = inst.op {
            return self.is_in(effects.summary(module, callee));
        }
        let effect = match self {
            Collective::Barrier => Effect::Barrier,
            Collective::Derivative => Effect::Derivative,
            Collective::Subgroup => Effect::Subgroup,
        };
        inst.op.def().effect == effect
    }

    pub(crate) fn occurs_in(self, module: &Module, effects: &Effects) -> bool {
        module.functions.iter().any(|(id, _)| self.is_in(effects.summary(module, id)))
    }

    /// Whether such an op runs under any condition at all, uniform or not: inside control flow, or after an early
    /// return. If none does, no compiler can object, however its own analysis differs from [`Uniformity`].
    pub(crate) fn is_conditional_in(self, module: &Module, effects: &Effects) -> bool {
        // Most modules have none, and looking is quicker than summarising their functions.
        let runs_one = |function: &Function| {
            function
                .walk()
                .any(|id| !matches!(function[id].op, Op::Call(_)) && self.is_run_by(module, effects, &function[id]))
        };
        if !module.functions.iter().any(|(_, function)| runs_one(function)) {
            return false;
        }
        for (_, function) in module.functions.iter().filter(|&(id, _)| self.is_in(effects.summary(module, id))) {
            let mut has_returned = false;
            for id in function.walk() {
                let is_conditional = has_returned || function.region_of(id) != function.body();
                if is_conditional && self.is_run_by(module, effects, &function[id]) {
                    return true;
                }
                has_returned |= function[id].op == Op::Return;
            }
        }
        false
    }
}

/// Whether WGSL's uniformity analysis has anything to refuse in a module.
pub(crate) fn is_checked(module: &Module, effects: &Effects) -> bool {
    let occurs = |kind: Collective| kind.occurs_in(module, effects);
    occurs(Collective::Barrier)
        || occurs(Collective::Subgroup)
        || (occurs(Collective::Derivative) && !module.settings.lenient.uniformity)
}

/// An index into [`Uniformity::nodes`].
type NodeId = usize;

/// A value, the content of a variable, or the control flow within or after an instruction.
struct Node {
    place: Place,
    /// The nodes that vary if this one does.
    dependents: Vec<NodeId>,
    /// If it varies: the node that made it so, which for a source is itself.
    cause: Option<NodeId>,
}

/// A collective op, or a call that leads to one, with the control flow that it runs in.
struct Requirement {
    kind: Collective,
    place: Place,
    control: NodeId,
}

/// The uniformity of the functions that lead to a collective op. Nothing is said to vary in the others.
#[derive(Default)]
pub(crate) struct Uniformity {
    nodes: Vec<Node>,
    /// The node of each function's first instruction; the others follow by id.
    first_node: Table<FunctionId, Option<NodeId>>,
    /// Callers first, and in the order of the text within a function.
    requirements: Vec<Requirement>,
}

impl Uniformity {
    pub(crate) fn of(module: &Module, effects: &Effects) -> Self {
        let graph = Uniformity::default();
        let mut builder = Builder { module, effects, graph, sources: Vec::new(), reads_varying: Table::default() };
        let mut analysed = Vec::new();
        for id in module.callees_first() {
            builder.note_sources(id);
            if Collective::ALL.iter().any(|kind| kind.is_in(effects.summary(module, id))) {
                builder.add_values(id);
                analysed.push(id);
            }
        }
        for id in analysed.into_iter().rev() {
            builder.inputs(id);
            builder.region(id, module.functions[id].body(), None);
        }
        let Builder { mut graph, sources, .. } = builder;
        graph.spread(sources);
        graph
    }

    /// Whether a value may differ between invocations. For a pointer to a variable: whether its content may.
    pub(crate) fn varies(&self, function: FunctionId, value: Value) -> bool {
        self.node(function, value).is_some_and(|node| self.nodes[node].cause.is_some())
    }

    /// The ops of a kind, and the calls that lead to one, that only some invocations may reach. Callers come first.
    pub(crate) fn divergent(&self, kind: Collective) -> impl Iterator<Item = Place> {
        let unmet = self.requirements.iter().filter(|required| self.nodes[required.control].cause.is_some());
        unmet.filter(move |required| required.kind == kind).map(|required| required.place)
    }

    /// A shortest way from a value that varies by nature to one of the [`Uniformity::divergent`] instructions.
    pub(crate) fn path_to(&self, place: Place) -> Vec<Place> {
        let mut path = vec![place];
        let required = self.requirements.iter().find(|required| required.place == place);
        let mut next = required.map(|required| required.control);
        while let Some(node) = next {
            path.push(self.nodes[node].place);
            next = self.nodes[node].cause.filter(|&cause| cause != node);
        }
        path.dedup();
        path.reverse();
        path
    }

    fn node(&self, function: FunctionId, value: Value) -> Option<NodeId> {
        Some(self.first_node[function]? + value.inst()?.index())
    }

    /// Breadth first, so that each cause is on a shortest path.
    fn spread(&mut self, sources: Vec<NodeId>) {
        let mut pending: VecDeque<(NodeId, NodeId)> = sources.into_iter().map(|source| (source, source)).collect();
        while let Some((node, cause)) = pending.pop_front() {
            if self.nodes[node].cause.is_none() {
                self.nodes[node].cause = Some(cause);
                pending.extend(self.nodes[node].dependents.iter().map(|&dependent| (dependent, node)));
            }
        }
    }
}

/// For each kind of jump out of a region, the control flow in which such jumps are taken. `None` is uniform.
#[derive(Clone, Copy, Default)]
struct Jumps {
    breaks: Option<NodeId>,
    continues: Option<NodeId>,
    returns: Option<NodeId>,
}

struct Builder<'m> {
    module: &'m Module,
    effects: &'m Effects,
    graph: Uniformity,
    sources: Vec<NodeId>,
    /// The functions that, with their callees, hold a source.
    reads_varying: Table<FunctionId, bool>,
}

impl Builder<'_> {
    fn note_sources(&mut self, id: FunctionId) {
        let function = &self.module.functions[id];
        self.reads_varying[id] = function.walk().any(|inst| self.is_source(function, &function[inst]));
    }

    /// Whether an instruction's result varies whatever its operands are.
    fn is_source(&self, function: &Function, inst: &Inst) -> bool {
        match (inst.op, inst.op.def().effect) {
            (Op::Call(callee), _) => self.reads_varying[callee],
            (_, Effect::Reads) => {
                let is_local = self.module.type_of(function, inst.args[0]).space() == Some(Space::Function);
                !is_local && alias_class(self.module, function, inst.args[0]).is_some()
            }
            (_, Effect::Writes | Effect::Subgroup | Effect::Derivative) => inst.ty != Type::Void,
            _ => false,
        }
    }

    fn add_values(&mut self, function: FunctionId) {
        self.graph.first_node[function] = Some(self.graph.nodes.len());
        for index in 0..self.module.functions[function].id_bound() {
            self.add_node(Place { function, inst: InstId::new(index) });
        }
    }

    fn add_node(&mut self, place: Place) -> NodeId {
        self.graph.nodes.push(Node { place, dependents: Vec::new(), cause: None });
        self.graph.nodes.len() - 1
    }

    fn edge(&mut self, from: Option<NodeId>, to: Option<NodeId>) {
        if let (Some(from), Some(to)) = (from, to) {
            self.graph.nodes[from].dependents.push(to);
        }
    }

    /// A node that varies if either does.
    fn join(&mut self, place: Place, a: Option<NodeId>, b: Option<NodeId>) -> Option<NodeId> {
        if a.is_none() || b.is_none() {
            return a.or(b);
        }
        let joined = Some(self.add_node(place));
        self.edge(a, joined);
        self.edge(b, joined);
        joined
    }

    fn join_jumps(&mut self, place: Place, a: Jumps, b: Jumps) -> Jumps {
        Jumps {
            breaks: self.join(place, a.breaks, b.breaks),
            continues: self.join(place, a.continues, b.continues),
            returns: self.join(place, a.returns, b.returns),
        }
    }

    fn inputs(&mut self, id: FunctionId) {
        let function = &self.module.functions[id];
        let Some(entry) = &function.entry else { return };
        for (&param, io) in function.params().iter().zip(&entry.inputs) {
            let is_uniform = match io {
                Some(Io::Builtin { builtin: Builtin::SubgroupSize, .. }) => entry.stage == Stage::Compute,
                Some(Io::Builtin { builtin, .. }) => {
                    matches!(builtin, Builtin::WorkgroupId | Builtin::NumWorkgroups | Builtin::NumSubgroups)
                }
                _ => false,
            };
            if !is_uniform {
                self.sources.extend(self.graph.node(id, param.into()));
            }
        }
    }

    /// `control` varies if only some invocations may enter the region.
    fn region(&mut self, at: FunctionId, region: RegionId, mut control: Option<NodeId>) -> Jumps {
        let function = &self.module.functions[at];
        let mut jumps = Jumps::default();
        for id in function.insts(region) {
            let place = Place { function: at, inst: id };
            self.data_flow(place, control);
            let leaving = match function[id].op {
                Op::Break => Jumps { breaks: control, ..Jumps::default() },
                Op::Continue => Jumps { continues: control, ..Jumps::default() },
                Op::Return => Jumps { returns: control, ..Jumps::default() },
                Op::BreakIf => {
                    let condition = self.graph.node(at, function[id].args[0]);
                    Jumps { breaks: self.join(place, control, condition), ..Jumps::default() }
                }
                Op::If | Op::Switch | Op::Loop => self.control_flow(place),
                _ => continue,
            };
            jumps = self.join_jumps(place, jumps, leaving);
            for jump in [leaving.breaks, leaving.continues, leaving.returns] {
                control = self.join(place, control, jump);
            }
        }
        jumps
    }

    /// The node of an `if`, `switch` or `loop` stands for the control flow inside it. Returns the jumps that leave it.
    fn control_flow(&mut self, place: Place) -> Jumps {
        let inst = &self.module.functions[place.function][place.inst];
        let inside = self.graph.node(place.function, place.inst.into());
        let mut jumps = Jumps::default();
        for &region in inst.regions() {
            let inner = self.region(place.function, region, inside);
            jumps = self.join_jumps(place, jumps, inner);
        }
        if inst.op == Op::Loop {
            // Those that a jump has parted stay apart on later trips.
            for jump in [jumps.breaks, jumps.continues.take(), jumps.returns] {
                self.edge(jump, inside);
            }
        }
        if inst.op != Op::If {
            jumps.breaks = None;
        }
        jumps
    }

    fn data_flow(&mut self, place: Place, control: Option<NodeId>) {
        let (at, function) = (place.function, &self.module.functions[place.function]);
        let inst = &function[place.inst];
        let own = self.graph.node(at, place.inst.into());
        for kind in Collective::ALL {
            if let Some(control) = control
                && kind.is_run_by(self.module, self.effects, inst)
            {
                self.graph.requirements.push(Requirement { kind, place, control });
            }
        }
        for (position, merge) in function.flows(place.inst) {
            let merge = self.graph.node(at, merge.into());
            self.edge(control, merge);
            self.edge(self.graph.node(at, inst.args[position]), merge);
        }
        if inst.op == Op::WorkgroupUniformLoad {
            return;
        }
        self.edge(control, own);
        // A loop's operands are only the first values of what it carries.
        if inst.op != Op::Loop {
            for &arg in &inst.args {
                self.edge(self.graph.node(at, arg), own);
            }
        }
        if self.is_source(function, inst) {
            self.sources.extend(own);
        }
        if inst.op == Op::Store {
            self.edge(own, self.graph.node(at, function.root(inst.args[0])));
        }
        if let Op::Call(callee) = inst.op {
            let writes_arguments = self.effects.summary(self.module, callee).writes_arguments;
            for (&arg, &param) in inst.args.iter().zip(self.module.functions[callee].params()) {
                self.edge(self.graph.node(at, arg), self.graph.node(callee, param.into()));
                if writes_arguments && self.module.type_of(function, arg).space().is_some() {
                    self.edge(own, self.graph.node(at, function.root(arg)));
                }
            }
        }
    }
}

//! Turns local variables into SSA values.

use smallvec::SmallVec;

use super::shared::lanes::{self, Lanes};
use super::shared::regions;
use super::shared::remarks::Remarks;
use crate::ir::{Build, Function, Inst, InstId, Operands, RegionId, Table, Type, Value};
use crate::ops::{Effect, Op};
use crate::transform::{Context, Pass, Visitor};

/// Storing to one member rebuilds the whole struct, so that is only done for small ones.
const MAX_REBUILT_MEMBERS: usize = 16;
const PROMOTED: &str = "the variable became a value";

#[derive(Default)]
pub(crate) struct PromoteVariables {
    remarks: Remarks,
}

impl Pass for PromoteVariables {
    fn name(&self) -> &'static str {
        "promote-variables"
    }

    fn help(&self) -> &'static str {
        "Turns local variables into SSA values"
    }

    fn transform_body(&mut self, cx: &mut Context) {
        let variables: Vec<InstId> = cx.function().walk().filter(|&id| cx[id].op == Op::Var).collect();
        if variables.is_empty() {
            return;
        }
        let mut promoter = Promoter::default();
        let obstacles = promoter.find_roots(cx);
        for &variable in &variables {
            if let (Some(obstacle), Some(name)) = (obstacles[variable], cx[variable].name) {
                let message = |cx: &Context| format!("`{}` stays in memory: {obstacle}", &cx.module()[name]);
                self.remarks.remark(cx, cx[variable].span, message);
            }
            promoter.is_promoted[variable] = obstacles[variable].is_none();
        }
        if variables.iter().any(|&variable| promoter.is_promoted[variable]) {
            promoter.find_writes(cx.function(), cx.function().body(), 0, &mut Vec::new());
            cx.walk(&mut promoter);
            promoter.pointers.into_iter().for_each(|pointer| cx.remove(pointer, PROMOTED));
        }
    }
}

#[derive(Default)]
struct Promoter {
    /// The variable that each pointer points into.
    root: Table<InstId, Option<InstId>>,
    is_promoted: Table<InstId, bool>,
    /// How deep each variable is declared.
    depth: Table<InstId, usize>,
    /// For control flow: the variables from outside it that it writes.
    written: Table<InstId, Vec<InstId>>,
    /// What each variable holds at this point of the walk.
    current: Table<InstId, Option<Value>>,
    /// For each open `if` or `switch`: what its written variables held before it.
    saved: Vec<Operands>,
    pointers: Vec<InstId>,
}

impl Promoter {
    /// Returns what keeps each variable in memory.
    fn find_roots(&mut self, cx: &Context) -> Table<InstId, Option<&'static str>> {
        let mut obstacles = Table::<InstId, Option<&str>>::default();
        for id in cx.function().walk() {
            let inst = &cx[id];
            if inst.op == Op::Var {
                self.root[id] = Some(id);
            }
            for (pointer, root) in inst.args.iter().filter_map(|&arg| Some((arg, self.root[arg.inst()?]?))) {
                obstacles[root] = obstacles[root].or_else(|| match inst.op {
                    Op::Load | Op::Access | Op::Let => None,
                    Op::Store => path(cx, pointer).into_iter().find_map(|access| store_obstacle(cx, access)),
                    _ => Some("a call takes its address"),
                });
            }
            if matches!(inst.op, Op::Access | Op::Let) {
                self.root[id] = inst.args[0].inst().and_then(|pointer| self.root[pointer]);
            }
        }
        obstacles
    }

    fn variable(&self, pointer: Value) -> Option<InstId> {
        self.root[pointer.inst()?].filter(|&root| self.is_promoted[root])
    }

    fn find_writes(&mut self, function: &Function, region: RegionId, depth: usize, writes: &mut Vec<InstId>) {
        for id in function.insts(region) {
            match function[id].op {
                Op::Var => self.depth[id] = depth,
                Op::Store => writes.extend(self.variable(function[id].args[0])),
                Op::If | Op::Switch | Op::Loop => {
                    let mut inside = Vec::new();
                    for &inner in function[id].regions() {
                        self.find_writes(function, inner, depth + 1, &mut inside);
                    }
                    inside.retain(|&variable| self.depth[variable] <= depth);
                    inside.sort_unstable();
                    inside.dedup();
                    writes.extend(&inside);
                    self.written[id] = inside;
                }
                _ => {}
            }
        }
    }

    fn values(&self, cx: &Context, control: InstId) -> Operands {
        self.written[control].iter().filter_map(|&variable| Some(cx.resolve(self.current[variable]?))).collect()
    }

    fn assign(&mut self, cx: &mut Context, variable: InstId, value: Value) {
        if let Some(id) = value.inst().filter(|&id| cx[id].name.is_none()) {
            cx.set_name(id, cx[variable].name);
        }
        self.current[variable] = Some(value);
    }

    /// Has each variable that `control` writes take a new parameter of `region`, or else a new result.
    fn add_merges(&mut self, cx: &mut Context, control: InstId, region: Option<RegionId>) {
        for variable in self.written[control].clone() {
            let ty = cx[variable].ty.pointee().unwrap_or_default();
            let merge = match region {
                Some(region) => cx.add_param(region, ty),
                None => cx.add_result(control, ty),
            };
            self.assign(cx, variable, merge.into());
        }
    }

    fn pass_values(&self, cx: &mut Context, id: InstId, control: InstId) {
        let values = self.values(cx, control);
        if values.is_empty() {
            return;
        }
        if cx[id].op == Op::BreakIf {
            let first_result = cx[id].args.len() - cx[control].results().len();
            cx.edit(id, PROMOTED).args.insert_from_slice(first_result, &values);
        }
        cx.edit(id, PROMOTED).args.extend(values);
    }

    fn load_or_store(&mut self, cx: &mut Context, id: InstId) {
        let pointer = cx[id].args[0];
        let Some((variable, held)) = self.variable(pointer).and_then(|root| Some((root, self.current[root]?))) else {
            return;
        };
        let (held, path) = (cx.resolve(held), path(cx, pointer));
        if cx[id].op == Op::Load {
            let part = path.iter().fold(held, |whole, &access| cx.op(Op::Extract, &[whole, cx.arg(access, 1)]));
            cx.replace(id, part, PROMOTED);
        } else {
            let updated = with_part(cx, held, &path, cx[id].args[1]);
            self.assign(cx, variable, updated);
            cx.remove(id, PROMOTED);
        }
    }
}

impl Visitor for Promoter {
    fn stops_at(inst: &Inst) -> bool {
        matches!(inst.op, Op::Access | Op::Let) || inst.op.def().effect != Effect::Pure
    }

    fn enter(&mut self, cx: &mut Context, id: InstId) {
        match cx[id].op {
            Op::Var if self.is_promoted[id] => {
                let ty = cx[id].ty.pointee().unwrap_or_default();
                let initial = cx[id].args.first().copied().unwrap_or_else(|| cx.tables().zero(ty));
                self.assign(cx, id, initial);
                self.pointers.push(id);
            }
            Op::Access | Op::Let if self.variable(id.into()).is_some() => self.pointers.push(id),
            Op::Load | Op::Store => self.load_or_store(cx, id),
            Op::If | Op::Switch => self.saved.push(self.values(cx, id)),
            Op::Loop => self.pass_values(cx, id, id),
            Op::Yield | Op::Break | Op::Continue | Op::BreakIf => {
                cx.function().target(id).into_iter().for_each(|control| self.pass_values(cx, id, control));
            }
            _ => {}
        }
    }

    fn enter_region(&mut self, cx: &mut Context, region: RegionId) {
        let Some(control) = cx[region].owner() else { return };
        if cx[control].op == Op::Loop {
            cx.focus(control);
            self.add_merges(cx, control, Some(region));
        } else {
            for (&variable, &value) in self.written[control].iter().zip(self.saved.last().into_iter().flatten()) {
                self.current[variable] = Some(value);
            }
        }
    }

    fn leave(&mut self, cx: &mut Context, control: InstId) {
        if cx[control].op != Op::Loop {
            self.saved.pop();
        }
        self.add_merges(cx, control, None);
    }
}

/// The `access` instructions that lead from a variable to a pointer.
fn path(cx: &Context, pointer: Value) -> SmallVec<[InstId; 4]> {
    let is_step = |id: &InstId| matches!(cx[*id].op, Op::Access | Op::Let);
    let steps = std::iter::successors(pointer.inst().filter(is_step), |&id| cx[id].args[0].inst().filter(is_step));
    let mut path: SmallVec<[InstId; 4]> = steps.filter(|&id| cx[id].op == Op::Access).collect();
    path.reverse();
    path
}

fn store_obstacle(cx: &Context, access: InstId) -> Option<&'static str> {
    let args = regions::operands(cx, access);
    match cx.type_of(args[0]).pointee()? {
        _ if cx.module().as_index(args[1]).is_none() => Some("it is written at an index that is not constant"),
        Type::Array(_) => Some("its elements are written one by one"),
        Type::Struct(id) if cx.module().types[id].members.len() > MAX_REBUILT_MEMBERS => {
            Some("its members are written one by one")
        }
        _ => None,
    }
}

/// `whole`, with `part` at the end of a path of constant indices.
fn with_part(cx: &mut Context, whole: Value, path: &[InstId], part: Value) -> Value {
    let Some((&access, rest)) = path.split_first() else { return part };
    let ty = cx.type_of(whole);
    let count = cx.module().types.part_count(ty).unwrap_or(1);
    let chosen = cx.module().as_index(cx.arg(access, 1)).unwrap_or(0).min(count - 1);
    if let Type::Vector(scalar, _) = ty {
        let mut updated: Lanes = lanes::lanes(cx, whole);
        updated[chosen] = lanes::lane(cx, part, 0);
        return lanes::assemble(cx, scalar, &updated);
    }
    let built = cx.definition(whole).filter(|inst| inst.op == Op::Construct && inst.args.len() == count);
    let mut parts: Operands = match built {
        Some(inst) => inst.args.iter().map(|&arg| cx.resolve(arg)).collect(),
        None => (0..count).map(|index| cx.extract(whole, index)).collect(),
    };
    parts[chosen] = with_part(cx, parts[chosen], rest, part);
    cx.construct(ty, &parts)
}

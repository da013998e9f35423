//! GLSL compute shaders often let some invocations return, or skip a branch, before a barrier. WGSL refuses that, so
//! those invocations now run along with the rest and change nothing.
//!
//! ```text
//! if i >= count { return; }          let is_active = !(i >= count);
//! tile[j] = data[i];            =>   if is_active { tile[j] = data[i]; }
//! workgroupBarrier();                workgroupBarrier();
//! out[i] = tile[k];                  if i < count { out[i] = tile[k]; }
//! ```

use rustc_hash::{FxHashMap, FxHashSet};

use super::shared::{entries, map_operands, rewrite, set_name};
use crate::analysis::uniformity::Collective;
use crate::diagnostic::{Code, Diagnostic};
use crate::ir::{Build, Function, InstId, Item, Place, Position, RegionId, Type, Value};
use crate::ops::{Effect, Op};
use crate::options::Stage;
use crate::source::Span;
use crate::transform::{Context, Pass, Scope};

/// Branches that are opened up in one module.
const MAX_BRANCHES: usize = 64;

const REASON: &str = "every invocation must reach the barrier";

pub(crate) struct UnifyBarriers;

impl Pass for UnifyBarriers {
    fn name(&self) -> &'static str {
        "unify-barriers"
    }

    fn help(&self) -> &'static str {
        "Has the invocations that would miss a barrier run along to it, without writing anything"
    }

    fn scope(&self) -> Scope {
        Scope::Module
    }

    fn transform_module(&mut self, cx: &mut Context) {
        let module = cx.module();
        // Only a compute shader has barriers, and this is cheaper to see than their absence.
        if !module.settings.lenient.uniformity || entries(module, Stage::Compute).is_empty() {
            return;
        }
        if !Collective::Barrier.occurs_in(module, cx.effects()) {
            return;
        }
        let uniformity = cx.uniformity();
        let Some(first) = uniformity.divergent(Collective::Barrier).next() else { return };
        let span_of = |place: Place| cx.module().functions[place.function][place.inst].span;
        let mut warning = Diagnostic::warning(
            span_of(first),
            "WGSL needs every invocation of a workgroup to reach a barrier, and some may miss this one",
        );
        let mut causes = uniformity.path_to(first).into_iter().map(span_of);
        if let Some(cause) = causes.find(|&span| span != Span::NONE && span != warning.span) {
            warning = warning.with_label(cause, "this may differ between invocations");
        }
        let note = match cx.attempt(open_all) {
            Ok(()) => "those that would have missed it now run along, and write nothing",
            Err(Stuck) => "a browser will refuse the output unless it can tell that they all take the same way",
        };
        cx.report(warning.with_code(Code::Uniformity).with_note(note));
    }
}

/// The control flow around some barrier is of a kind that cannot be opened up.
struct Stuck;

/// What keeps some invocations from a barrier.
enum Obstacle {
    /// An `if` before it, of which only this arm goes on.
    EarlyReturn { branch: InstId, staying_arm: usize },
    /// An `if` around it.
    Branch(InstId),
}

fn open_all(cx: &mut Context) -> Result<(), Stuck> {
    for _ in 0..MAX_BRANCHES {
        let uniformity = cx.uniformity();
        let Some(barrier) = uniformity.divergent(Collective::Barrier).next() else { return Ok(()) };
        let varies = |value| uniformity.varies(barrier.function, value);
        let obstacle = find_obstacle(&cx.module().functions[barrier.function], barrier, varies).ok_or(Stuck)?;
        let done = cx.open(Item::Function(barrier.function), |cx| match obstacle {
            Obstacle::EarlyReturn { branch, staying_arm } => nest_rest(cx, branch, staying_arm),
            Obstacle::Branch(branch) => open_branch(cx, branch),
        });
        done.unwrap_or(Err(Stuck))?;
    }
    Err(Stuck)
}

/// The last early return before a barrier, or else the outermost branch around it that invocations take apart.
fn find_obstacle(function: &Function, barrier: Place, varies: impl Fn(Value) -> bool) -> Option<Obstacle> {
    let is_divergent = |id: InstId| function[id].op == Op::If && varies(function[id].args[0]);
    let ancestors: Vec<InstId> = function.ancestors(barrier.inst).collect();
    let top = ancestors.last().copied().unwrap_or(barrier.inst);
    let before = function.insts(function.body()).take_while(|&id| id != top);
    let mut last_return = None;
    for branch in before.skip_while(|&id| !is_divergent(id)) {
        if let Some(staying_arm) = staying_arm(function, branch) {
            last_return = Some(Obstacle::EarlyReturn { branch, staying_arm });
        }
    }
    last_return.or_else(|| ancestors.into_iter().rfind(|&id| is_divergent(id)).map(Obstacle::Branch))
}

/// The arm of an `if` that goes on, if the other ends in a plain `return`.
fn staying_arm(function: &Function, branch: InstId) -> Option<usize> {
    if function[branch].op != Op::If {
        return None;
    }
    let end = |arm: usize| function[function[branch].regions()[arm]].last().map(|last| &function[last]);
    let stays = |arm: usize| end(arm).is_some_and(|end| end.op == Op::Yield);
    let leaves = |arm: usize| end(arm).is_some_and(|end| end.op == Op::Return && end.args.is_empty());
    (0..2).find(|&arm| stays(arm) && leaves(1 - arm))
}

/// `if c { return; } rest` becomes `if c {} else { rest }`.
fn nest_rest(cx: &mut Context, branch: InstId, staying_arm: usize) -> Result<(), Stuck> {
    let end_of = |arm: usize| cx[cx[branch].regions()[arm]].last().ok_or(Stuck);
    let (stays, leaves) = (end_of(staying_arm)?, end_of(1 - staying_arm)?);
    let mut rest: Vec<InstId> = std::iter::successors(cx[branch].next(), |&id| cx[id].next()).collect();
    let end = rest.pop().ok_or(Stuck)?;
    cx.remark(cx[leaves].span, |_| "no longer returns: what follows is in the other arm");
    for (result, value) in cx[branch].results().to_vec().into_iter().zip(cx[stays].args.clone()) {
        cx.replace(result, value, REASON);
    }
    for id in rest {
        cx.move_to(id, Position::Before(stays), REASON);
    }
    rewrite(cx, end, Op::Return, &[], REASON);
    rewrite(cx, stays, Op::Yield, &[], REASON);
    rewrite(cx, leaves, Op::Yield, &[], REASON);
    Ok(())
}

/// The part of an arm that moves out of its `if`: up to its last barrier, or all of it if it has none.
struct Head {
    arm: usize,
    waits: bool,
    insts: Vec<InstId>,
}

fn head(cx: &Context, branch: InstId, arm: usize) -> Head {
    let function = cx.function();
    let mut insts: Vec<InstId> = function.insts(function[branch].regions()[arm]).collect();
    let last_wait = insts.iter().rposition(|&id| waits(cx, id));
    insts.truncate(last_wait.map_or(insts.len() - 1, |last| last + 1));
    Head { arm, waits: last_wait.is_some(), insts }
}

/// Moves the arms of an `if`, up to their last barriers, in front of it, with their effects under their conditions.
fn open_branch(cx: &mut Context, branch: InstId) -> Result<(), Stuck> {
    let mut heads = [0, 1].map(|arm| head(cx, branch, arm));
    // What an arm without a barrier writes is there for the other to see after its own.
    heads.sort_by_key(|head| head.waits);
    cx.remark(cx[branch].span, |_| "all invocations now run this branch up to its last barrier");
    for Head { arm, insts, .. } in heads {
        if insts.is_empty() {
            continue;
        }
        let function = cx.function();
        if is_left(function, &insts) {
            return Err(Stuck);
        }
        let own = own_variables(function, branch, function[branch].regions()[arm]);
        let mut guarded = Vec::new();
        for &id in &insts {
            find_effects(cx, id, &own, &mut guarded)?;
        }
        cx.focus(branch);
        let op = if arm == 0 { Op::Let } else { Op::Not };
        let is_active = cx.emit(op, Type::BOOL, &[cx.arg(branch, 0)]).into();
        set_name(cx, is_active, "is_active");
        for id in insts {
            cx.move_to(id, Position::Before(branch), REASON);
        }
        guard(cx, &guarded, is_active);
    }
    Ok(())
}

/// An instruction and all that it holds.
fn whole(function: &Function, id: InstId) -> impl Iterator<Item = InstId> {
    std::iter::once(id).chain(function[id].regions().iter().flat_map(|&region| function.walk_region(region)))
}

fn waits(cx: &Context, id: InstId) -> bool {
    whole(cx.function(), id).any(|id| Collective::Barrier.is_run_by(cx.module(), cx.effects(), &cx[id]))
}

/// Whether a jump leads out of these instructions.
fn is_left(function: &Function, insts: &[InstId]) -> bool {
    let inside: FxHashSet<InstId> = insts.iter().flat_map(|&id| whole(function, id)).collect();
    let mut jumps = inside.iter().filter(|&&id| function[id].op.is_terminator() && function[id].op != Op::Unreachable);
    jumps.any(|&id| function.target(id).is_none_or(|target| !inside.contains(&target)))
}

/// The variables that nothing reads once an arm has ended. Idle invocations may write to them, as to a loop's counter.
fn own_variables(function: &Function, branch: InstId, arm: RegionId) -> FxHashSet<Value> {
    let inside: FxHashSet<InstId> = function.walk_region(arm).collect();
    let repeats = function.ancestors(branch).any(|id| function[id].op == Op::Loop);
    let variables = function.walk().filter(|id| function[*id].op == Op::Var && (!repeats || inside.contains(id)));
    let mut own: FxHashSet<Value> = variables.map(Value::from).collect();
    let others = function.walk().skip_while(|&id| id != branch).filter(|id| !inside.contains(id));
    for &arg in others.flat_map(|id| &function[id].args) {
        own.remove(&function.root(arg));
    }
    own
}

/// Lists what idle invocations must skip: writes, subgroup ops, and loops, which might not end on their values.
fn find_effects(cx: &Context, id: InstId, own: &FxHashSet<Value>, found: &mut Vec<InstId>) -> Result<(), Stuck> {
    let (function, inst) = (cx.function(), &cx[id]);
    let is_skipped = match inst.op {
        Op::Call(_) if waits(cx, id) => return Err(Stuck),
        Op::Call(callee) => {
            let callee = cx.effects().summary(cx.module(), callee);
            callee.writes_memory || callee.has_subgroup_op || callee.has_loop
        }
        Op::Loop => !waits(cx, id),
        Op::Store => !own.contains(&function.root(inst.args[0])),
        op => matches!(op.def().effect, Effect::Writes | Effect::Subgroup),
    };
    if is_skipped {
        found.push(id);
        return Ok(());
    }
    for inner in inst.regions().iter().flat_map(|&region| function.insts(region)) {
        find_effects(cx, inner, own, found)?;
    }
    Ok(())
}

/// Puts each instruction in an `if`. Where that is not taken, its results are zero.
fn guard(cx: &mut Context, insts: &[InstId], condition: Value) {
    let mut guards = Vec::new();
    let mut outside = FxHashMap::<Value, Value>::default();
    for &id in insts {
        cx.focus(id);
        let guard = cx.emit(Op::If, Type::Void, &[condition]);
        let arms = [(); 2].map(|()| cx.add_region(guard, Vec::new()));
        cx.move_to(id, Position::End(arms[0]), "idle invocations must skip it");
        let mut values: Vec<Value> = cx[id].results().iter().map(|&result| result.into()).collect();
        if cx[id].ty != Type::Void {
            values.push(id.into());
        }
        for &value in &values {
            outside.insert(value, cx.add_result(guard, cx.type_of(value)).into());
        }
        guards.push((id, arms, values));
    }
    // The yields come afterwards, since they alone go on using the values inside.
    map_operands(cx, REASON, |_, value| outside.get(&value).copied().unwrap_or(value));
    for (id, [taken, skipped], values) in guards {
        cx.focus(id);
        cx.at(Position::End(taken)).emit(Op::Yield, Type::Void, &values);
        let mut zeros = Vec::new();
        for value in values {
            let ty = cx.type_of(value);
            zeros.push(cx.tables().zero(ty));
        }
        cx.at(Position::End(skipped)).emit(Op::Yield, Type::Void, &zeros);
    }
}

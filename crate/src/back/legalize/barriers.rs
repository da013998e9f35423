//! GLSL compute shaders often let some invocations return, or skip a branch, before a barrier. WGSL refuses that, so
//! those invocations now run along with the rest and change nothing.

use rustc_hash::{FxHashMap, FxHashSet};

use super::edit::{Editor, edit};
use super::uniformity::{Summary, Uniformity, summarize};
use crate::diagnostic::Diagnostic;
use crate::ir::{Build, Function, FunctionId, InstId, Module, Position, RegionId, Table, Type, Value};
use crate::ops::{Effect, Op};

/// Branches that are opened up in one module.
const MAX_BRANCHES: usize = 64;

type Summaries = Table<FunctionId, Summary>;

pub fn make_uniform(module: &mut Module, warnings: &mut Vec<Diagnostic>) {
    let has_barrier = |function: &Function| function.walk().any(|id| function[id].op.def().effect == Effect::Barrier);
    if !module.functions.iter().any(|(_, function)| has_barrier(function)) {
        return;
    }
    let summaries = summarize(module);
    let Some(first) = Uniformity::of(module, &summaries).divergent else { return };
    let warning = Diagnostic::warning(
        module.functions[first.function][first.inst].span,
        "WGSL needs every invocation of a workgroup to reach a barrier, and some may miss this one",
    );
    warnings.push(match opened(module.clone(), &summaries) {
        Some(uniform) => {
            *module = uniform;
            warning.with_note("those that would have missed it now run along, and write nothing")
        }
        None => {
            warning.with_note("a browser will refuse the output unless it can tell that they all take the same way")
        }
    });
}

fn opened(mut module: Module, summaries: &Summaries) -> Option<Module> {
    for _ in 0..MAX_BRANCHES {
        let uniformity = Uniformity::of(&module, summaries);
        let Some(place) = uniformity.divergent else { return Some(module) };
        let function = &module.functions[place.function];
        let is_parting =
            |&id: &InstId| function[id].op == Op::If && uniformity.varies(place.function, function[id].args[0]);
        let ancestors: Vec<InstId> = function.ancestors(place.inst).collect();
        let around = ancestors.iter().copied().rfind(is_parting);
        let top = ancestors.last().copied().unwrap_or(place.inst);
        let before = function.insts(function.body()).take_while(|&id| id != top).skip_while(|id| !is_parting(id));
        let exit = before
            .filter(|&id| function[id].op == Op::If)
            .filter_map(|id| Some((id, staying_arm(function, id)?)))
            .last();
        edit(&mut module, place.function, |editor| match (exit, around) {
            (Some((branch, arm)), _) => nest_rest(editor, branch, arm),
            (None, branch) => open(editor, branch?, summaries),
        })?;
    }
    None
}

/// The arm of an `if` that goes on, if the other ends in a plain `return`.
fn staying_arm(function: &Function, branch: InstId) -> Option<usize> {
    let end = |arm: usize| function[function[branch].regions()[arm]].last().map(|last| &function[last]);
    let stays = |arm: usize| end(arm).is_some_and(|end| end.op == Op::Yield);
    (0..2).find(|&arm| stays(arm) && end(1 - arm).is_some_and(|end| end.op == Op::Return && end.args.is_empty()))
}

/// `if c { return; } rest` becomes `if c {} else { rest }`.
fn nest_rest(editor: &mut Editor, branch: InstId, arm: usize) -> Option<()> {
    let function = &editor.function;
    let [stays, leaves] = [arm, 1 - arm].map(|arm| function[function[branch].regions()[arm]].last());
    let (stays, leaves) = (stays?, leaves?);
    let rest: Vec<InstId> = std::iter::successors(function[branch].next(), |&id| function[id].next()).collect();
    for (result, value) in function[branch].results().to_vec().into_iter().zip(function[stays].args.clone()) {
        editor.replace(result, value);
    }
    let (&end, rest) = rest.split_last()?;
    rest.iter().for_each(|&id| editor.function.place(id, Position::Before(stays)));
    editor.rewrite(end, Op::Return, &[]);
    editor.rewrite(stays, Op::Yield, &[]);
    editor.rewrite(leaves, Op::Yield, &[]);
    Some(())
}

/// Moves the arms of an `if`, up to their last barriers, in front of it, with their effects under their conditions.
fn open(editor: &mut Editor, branch: InstId, summaries: &Summaries) -> Option<()> {
    let head = |arm: usize| {
        let mut insts: Vec<InstId> = editor.function.insts(editor.function[branch].regions()[arm]).collect();
        let last_wait = insts.iter().rposition(|&id| waits(&editor.function, id, summaries));
        insts.truncate(last_wait.map_or(insts.len() - 1, |last| last + 1));
        (last_wait.is_some(), arm, insts)
    };
    let mut heads = [0, 1].map(head);
    // What an arm without a barrier writes is there for the other to see after its own.
    heads.sort();
    for (_, arm, insts) in heads.into_iter().filter(|(.., insts)| !insts.is_empty()) {
        let function = &editor.function;
        (!is_left(function, &insts)).then_some(())?;
        let (mut guarded, own) = (Vec::new(), own_variables(function, branch, function[branch].regions()[arm]));
        insts.iter().try_for_each(|&id| find_effects(function, id, &own, summaries, &mut guarded))?;
        let condition = function[branch].args[0];
        editor.before(branch);
        let active = editor.emit(if arm == 0 { Op::Let } else { Op::Not }, Type::BOOL, &[condition]);
        editor.function[active].name = Some(editor.module.symbol("is_active"));
        insts.iter().for_each(|&id| editor.function.place(id, Position::Before(branch)));
        guard(editor, &guarded, active.into());
    }
    Some(())
}

/// An instruction and all that it holds.
fn whole(function: &Function, id: InstId) -> impl Iterator<Item = InstId> {
    std::iter::once(id).chain(function[id].regions().iter().flat_map(|&region| function.walk_region(region)))
}

fn waits(function: &Function, id: InstId, summaries: &Summaries) -> bool {
    let mut ops = whole(function, id).map(|id| function[id].op);
    ops.any(|op| op.def().effect == Effect::Barrier || matches!(op, Op::Call(callee) if summaries[callee].waits))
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
fn find_effects(
    function: &Function,
    id: InstId,
    own: &FxHashSet<Value>,
    summaries: &Summaries,
    found: &mut Vec<InstId>,
) -> Option<()> {
    let inst = &function[id];
    let is_skipped = match inst.op {
        Op::Call(callee) if summaries[callee].waits => return None,
        Op::Call(callee) => summaries[callee].acts,
        Op::Loop => !waits(function, id, summaries),
        Op::Store => !own.contains(&function.root(inst.args[0])),
        op => matches!(op.def().effect, Effect::Writes | Effect::Subgroup),
    };
    found.extend(is_skipped.then_some(id));
    let mut inner = inst.regions().iter().filter(|_| !is_skipped).flat_map(|&region| function.insts(region));
    inner.try_for_each(|id| find_effects(function, id, own, summaries, found))
}

/// Puts each instruction in an `if`. Where that is not taken, its results are zero.
fn guard(editor: &mut Editor, insts: &[InstId], condition: Value) {
    let (mut guards, mut outside) = (Vec::new(), FxHashMap::<Value, Value>::default());
    for &id in insts {
        editor.before(id);
        let (guard, inst) = (editor.emit(Op::If, Type::Void, &[condition]), editor.function[id].clone());
        let arms = [(); 2].map(|()| editor.function.add_region(guard));
        editor.function.place(id, Position::End(arms[0]));
        let values: Vec<InstId> = inst.results().iter().copied().chain((inst.ty != Type::Void).then_some(id)).collect();
        for &value in &values {
            outside
                .insert(value.into(), editor.function.add_result(guard, editor.function[value].ty, inst.span).into());
        }
        guards.push((arms, values));
    }
    editor.function.map_operands(|value| outside.get(&value).copied().unwrap_or(value));
    for (arms, values) in guards {
        let zeros = values.iter().map(|&value| editor.module.zero(editor.function[value].ty)).collect();
        for (arm, results) in
            arms.into_iter().zip::<[Vec<Value>; 2]>([values.into_iter().map(Value::from).collect(), zeros])
        {
            editor.position = Position::End(arm);
            editor.emit(Op::Yield, Type::Void, &results);
        }
    }
}

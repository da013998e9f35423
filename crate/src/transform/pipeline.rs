//! Running passes in order: fused blocks, repeated groups, and the steps that they leave in the trace.

use std::collections::VecDeque;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::trace::{Change, MAX_TRACED_INSTRUCTIONS};
use super::{Context, InterfaceChange, Pass, Preceding, Scope, Snapshot, Step, Stopwatch, Trace};
use crate::diagnostic::{Code, Diagnostic, Severity};
use crate::ir::{self, Function, FunctionId, Global, GlobalId, Item, Module, Settings};
use crate::options::Options;
use crate::source::Span;

/// Told the name and step number of a pass each time that it starts on something.
type Progress<'a> = &'a dyn Fn(&'static str, usize);

/// Passes in order, some in groups that repeat.
#[derive(Default)]
pub(crate) struct Pipeline {
    groups: Vec<Group>,
    /// A target's passes, which come after all others.
    for_target: Vec<Box<dyn Pass>>,
}

/// What a target's passes started from, and what they had to say.
pub(crate) struct TargetRun {
    pub before: Snapshot,
    pub diagnostics: Vec<Diagnostic>,
}

struct Group {
    passes: Vec<Box<dyn Pass>>,
    /// The most rounds, if it repeats.
    rounds: Option<u32>,
}

impl Pipeline {
    pub(crate) fn push(&mut self, pass: Box<dyn Pass>) {
        match self.groups.last_mut() {
            Some(Group { passes, rounds: None }) => passes.push(pass),
            _ => self.groups.push(Group { passes: vec![pass], rounds: None }),
        }
    }

    /// Adds passes that run again until a round changes nothing, at most `rounds` times.
    /// Within the group, a function pass skips a function that has not changed since the pass last left it alone.
    pub(crate) fn repeat(&mut self, passes: Vec<Box<dyn Pass>>, rounds: u32) {
        self.groups.push(Group { passes, rounds: Some(rounds) });
    }

    /// Sets the passes that make the result legal for a target.
    pub(crate) fn finish_for_target(&mut self, passes: Vec<Box<dyn Pass>>) {
        self.for_target = passes;
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.groups.is_empty() && self.for_target.is_empty()
    }

    /// Runs the passes, adding their steps to `trace` if it has a first one. Returns their warnings and errors,
    /// with those of the target's passes apart, if the pipeline got as far as these.
    pub(crate) fn run(
        self,
        module: &mut Module,
        options: &Options,
        trace: &mut Trace,
        progress: Progress,
    ) -> (Vec<Diagnostic>, Option<TargetRun>) {
        let tracking = !trace.steps.is_empty();
        let mut runner = Runner {
            cx: Context::new(module, options, tracking),
            trace,
            progress,
            diagnostics: Vec::new(),
            settled: FxHashMap::default(),
            passes_run: 0,
            traced_instructions: 0,
            all_exact: true,
            untraced_interface: Vec::new(),
        };
        let is_through = self.groups.into_iter().try_for_each(|group| runner.group(group)).is_some();
        let diagnostics = std::mem::take(&mut runner.diagnostics);
        let mut target_run = None;
        if is_through && !self.for_target.is_empty() {
            let before = Snapshot::of(runner.cx.module);
            runner.cx.is_for_target = true;
            runner.group(Group { passes: self.for_target, rounds: None });
            target_run = Some(TargetRun { before, diagnostics: runner.diagnostics });
        }
        if tracking && !runner.cx.tracking {
            runner.trace.push_result("remaining-passes", runner.cx.module, 0.0, Vec::new());
            if let Some(step) = runner.trace.steps.last_mut() {
                step.exact = runner.all_exact;
                step.interface = runner.untraced_interface;
            }
        }
        (diagnostics, target_run)
    }
}

struct Runner<'a> {
    cx: Context<'a>,
    trace: &'a mut Trace,
    progress: Progress<'a>,
    diagnostics: Vec<Diagnostic>,
    /// For each item, a mask of the passes of this group that have nothing more to do to it.
    settled: FxHashMap<Item, u64>,
    passes_run: usize,
    traced_instructions: usize,
    all_exact: bool,
    /// What the passes that have no step of their own declared.
    untraced_interface: Vec<InterfaceChange>,
}

/// What one pass of a block has done so far.
#[derive(Default)]
struct Outcome {
    step: usize,
    changed: bool,
    failed: bool,
    millis: f64,
    changes: Vec<Change>,
    remarks: Vec<Diagnostic>,
    functions: Vec<(FunctionId, Option<Arc<Function>>)>,
    globals: Vec<(GlobalId, Option<Arc<Global>>)>,
    settings: Option<Settings>,
    interface: Vec<InterfaceChange>,
}

impl Runner<'_> {
    /// `None` if the pipeline has to stop.
    fn group(&mut self, Group { mut passes, rounds }: Group) -> Option<()> {
        passes.retain(|pass| pass.should_run(self.cx.options));
        self.settled.clear();
        for round in rounds.map_or(0..=0, |most| 1..=most) {
            let (mut changed, mut first) = (false, 0);
            for block in passes.chunk_by_mut(|a, b| a.scope() == Scope::Function && b.scope() == Scope::Function) {
                let allowed = self.cx.options.stop_after.map_or(usize::MAX, |most| most - self.passes_run);
                let length = block.len();
                changed |= self.block(&mut block[..length.min(allowed)], first, round)?;
                (length <= allowed).then_some(())?;
                first += length;
            }
            if !changed {
                break;
            }
        }
        Some(())
    }

    /// Whether the block changed anything. `first` is the position of its first pass in the group.
    fn block(&mut self, passes: &mut [Box<dyn Pass>], first: usize, round: u32) -> Option<bool> {
        self.cx.analyses.start_block();
        let outcome = |index| Outcome { step: self.passes_run + index + 1, ..Outcome::default() };
        let mut outcomes: Vec<Outcome> = (0..passes.len()).map(outcome).collect();
        let is_fused = passes.first()?.scope() == Scope::Function;
        let items = if is_fused { self.cx.items() } else { Vec::new() };
        // Each item waits with the position of the first pass that it has to go through.
        let mut queue: VecDeque<(Item, usize)> = items.into_iter().map(|item| (item, 0)).collect();
        for (index, outcome) in outcomes.iter_mut().enumerate() {
            let (preceding, rest) = passes.split_at_mut(index);
            let added = self.hook(&mut *rest[0], outcome, |pass, cx| {
                pass.apply_preceding_passes(cx, &mut Preceding(preceding));
            });
            queue.extend(added.into_iter().map(|item| (item, index + 1)));
        }
        if !is_fused {
            self.hook(&mut *passes[0], &mut outcomes[0], |pass, cx| pass.transform_module(cx));
            queue.clear();
        }
        // Passes after one that has failed do not start on anything more.
        let live = |outcomes: &[Outcome]| {
            outcomes.iter().position(|outcome| outcome.failed).map_or(outcomes.len(), |at| at + 1)
        };
        let mut end = live(&outcomes);
        while let Some((item, start)) = queue.pop_front() {
            let mut index = start;
            while index < end {
                let bit = 1u64.checked_shl((first + index) as u32).filter(|_| round > 0).unwrap_or(0);
                if bit == 0 || self.is_news(item, bit) {
                    let added = self.hook(&mut *passes[index], &mut outcomes[index], |pass, cx| {
                        cx.open(item, |cx| pass.transform_item(cx, item));
                    });
                    queue.extend(added.into_iter().map(|item| (item, index + 1)));
                }
                end = if outcomes[index].failed { index + 1 } else { end };
                index += 1;
            }
        }
        for (pass, outcome) in passes.iter_mut().zip(&mut outcomes).take(end) {
            self.hook(&mut **pass, outcome, |pass, cx| pass.finalize(cx));
        }
        outcomes.truncate(live(&outcomes));
        let (changed, failed) = (outcomes.iter().any(|o| o.changed), outcomes.iter().any(|o| o.failed));
        passes.iter().zip(outcomes).for_each(|(pass, outcome)| self.add_step(&**pass, outcome, round));
        (!failed).then_some(changed)
    }

    /// Notes that the pass with this bit is about to see an item. False if it has seen the item as it is now.
    fn is_news(&mut self, item: Item, bit: u64) -> bool {
        let settled = self.settled.entry(item).or_default();
        let is_news = *settled & bit == 0;
        *settled |= bit;
        is_news
    }

    /// Runs one hook and takes in what it did. Returns the items that it added.
    fn hook(
        &mut self,
        pass: &mut dyn Pass,
        outcome: &mut Outcome,
        hook: impl FnOnce(&mut dyn Pass, &mut Context),
    ) -> Vec<Item> {
        if self.cx.is_fatal {
            return Vec::new();
        }
        self.cx.pass = pass.name();
        (self.progress)(pass.name(), outcome.step);
        let stopwatch = self.cx.tracking.then(Stopwatch::start);
        hook(pass, &mut self.cx);
        outcome.millis += stopwatch.map_or(0.0, |stopwatch| stopwatch.millis());
        if cfg!(debug_assertions) && !self.cx.is_fatal {
            self.verify(pass.scope());
        }
        self.absorb(outcome);
        std::mem::take(&mut self.cx.log.added_items)
    }

    fn verify(&mut self, scope: Scope) {
        let module = &*self.cx.module;
        let verdict = match self.cx.log.changed_items[..] {
            [] => Ok(()),
            [Item::Function(id)] if scope == Scope::Function && module.functions.get(id).is_some() => {
                ir::verify_function(module, &module.functions[id])
            }
            _ => ir::verify(module),
        };
        if let Err(error) = verdict {
            self.cx.fatal(
                Diagnostic { message: format!("internal error: invalid IR: {error}").into(), ..error }
                    .with_code(Code::Internal),
            );
        }
    }

    fn absorb(&mut self, outcome: &mut Outcome) {
        let Context { log, module, tracking, .. } = &mut self.cx;
        outcome.changes.append(&mut log.changes);
        outcome.interface.append(&mut log.interface);
        for diagnostic in log.diagnostics.drain(..) {
            outcome.failed |= diagnostic.is_error();
            match diagnostic.severity {
                Severity::Remark => outcome.remarks.push(diagnostic),
                _ if self.diagnostics.contains(&diagnostic) => {}
                _ => self.diagnostics.push(diagnostic),
            }
        }
        if std::mem::take(&mut log.changed_settings) {
            (outcome.changed, outcome.settings) = (true, Some(module.settings.clone()));
        }
        for item in log.changed_items.drain(..) {
            outcome.changed = true;
            self.settled.remove(&item);
            match item {
                Item::Function(id) if *tracking => outcome.functions.push((id, module.functions.get(id).cloned())),
                Item::Global(id) if *tracking => outcome.globals.push((id, module.globals.get(id).cloned())),
                _ => {}
            }
        }
    }

    fn add_step(&mut self, pass: &dyn Pass, outcome: Outcome, round: u32) {
        self.passes_run += 1;
        self.all_exact &= pass.is_exact();
        let Some(previous) = self.trace.steps.last().filter(|_| self.cx.tracking) else {
            self.untraced_interface.extend(outcome.interface);
            return;
        };
        let Outcome { changed, millis, changes, remarks, functions, globals, settings, interface, .. } = outcome;
        let mut after = previous.after.clone();
        for (id, function) in functions {
            self.traced_instructions += function.as_ref().map_or(0, |function| function.id_bound());
            after.functions.set(id, function);
        }
        globals.into_iter().for_each(|(id, global)| after.globals.set(id, global));
        after.settings = settings.unwrap_or(after.settings);
        let step = Step {
            pass: pass.name(),
            round,
            exact: pass.is_exact(),
            for_target: self.cx.is_for_target,
            changed,
            millis,
            after,
            changes,
            remarks,
            interface,
        };
        self.trace.steps.push(step);
        if self.traced_instructions > MAX_TRACED_INSTRUCTIONS {
            self.cx.tracking = false;
            let message = format!("the trace holds over {MAX_TRACED_INSTRUCTIONS} instructions");
            let note = "the remaining passes still run, and appear as one step";
            self.diagnostics.push(Diagnostic::warning(Span::NONE, message).with_note(note));
        }
    }
}

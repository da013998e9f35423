//! The profiler: how many operations a shader executes, and where.
//!
//! It counts how often each block runs, and multiplies by the op table's costs afterwards. That is no measure of time.

use std::collections::BTreeMap;

use serde::Serialize;
use smallvec::SmallVec;

use super::machine::{Machine, Mask, Observer, WAVE, Wave, invocations_of};
use super::program::{Block, Exit, Loop, Program, SUBGROUP, Step};
use super::run::{Inputs, Job};
use crate::diagnostic::Diagnostic;
use crate::ir::{Function, FunctionId, InstId, Module, Place, Table, Type};
use crate::ops::{self, Op};
use crate::source::{Sources, Span};

/// Executed cost. A simple operation on one scalar costs 1, a transcendental 4 and a texture read 16.
///
/// Costs and counts are means for one invocation. Files count from 0, in the order of [`Sources::files`], and lines
/// from 1.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "js", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Profile {
    /// The entry point that ran.
    pub entry: String,
    /// How many pixels, vertices or invocations ran.
    pub invocations: usize,
    /// Of the whole shader.
    pub cost: f64,
    /// Each line that cost anything, in order.
    pub lines: Vec<LineProfile>,
    /// Each function that ran, the costliest first.
    pub functions: Vec<FunctionProfile>,
    /// Each loop that was entered.
    pub loops: Vec<LoopProfile>,
    /// Each `if` and `switch` that ran.
    pub branches: Vec<BranchProfile>,
    /// The picture's width and height, or one row with all invocations.
    pub extent: [u32; 2],
    /// The cost of each pixel or invocation, top row first.
    pub pixels: Vec<u32>,
}

/// The cost of one line of source.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "js", derive(tsify::Tsify))]
#[non_exhaustive]
pub struct LineProfile {
    /// Its file.
    pub file: usize,
    /// Its number.
    pub line: usize,
    /// Of its own operations, without those of the functions that it calls.
    pub cost: f64,
    /// How often its most frequent operation ran.
    pub runs: f64,
}

/// The cost of one function.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "js", derive(tsify::Tsify))]
#[non_exhaustive]
pub struct FunctionProfile {
    /// Its name in the source.
    pub name: String,
    /// The file that declares it.
    pub file: usize,
    /// The line that does, or 0.
    pub line: usize,
    /// How often it was called.
    pub calls: f64,
    /// Of its own operations.
    pub cost: f64,
    /// With those of the functions that it calls.
    pub total: f64,
}

/// How often a loop's body ran each time that an invocation came to it.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "js", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct LoopProfile {
    /// Its file.
    pub file: usize,
    /// Its first line.
    pub line: usize,
    /// The mean.
    pub trips: f64,
    /// The most.
    pub max_trips: u64,
}

/// Which way invocations went at a branch.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "js", derive(tsify::Tsify))]
#[non_exhaustive]
pub struct BranchProfile {
    /// Its file.
    pub file: usize,
    /// Its first line.
    pub line: usize,
    /// How often it ran.
    pub runs: f64,
    /// How often 32 neighbours that came to it together went different ways, from 0 to 1.
    pub divergence: f64,
}

/// Runs a module's entry point and counts. `progress` hears the share of invocations that have run.
pub(crate) fn profile(
    module: &Module,
    sources: &Sources,
    inputs: &Inputs,
    progress: &dyn Fn(f64),
) -> Result<Profile, Diagnostic> {
    let job = Job::new(module, inputs, None)?;
    let mut profiler = Profiler::new(&job, progress);
    job.finished(job.observe(&mut profiler)?)?;
    Ok(profiler.report(sources))
}

/// What is known and counted about one block.
#[derive(Clone, Default)]
struct Tally {
    cost: u64,
    /// The loop that its exit enters.
    enters: Option<usize>,
    /// The loop of which each run of it is one trip.
    trip_of: Option<usize>,
    /// By all invocations.
    runs: u64,
    /// How many groups of neighbours took its branch, and how many of them split.
    groups: u64,
    splits: u64,
}

#[derive(Clone)]
struct WaveTally {
    costs: [u64; WAVE],
    /// The functions that are running, the innermost last.
    stack: Vec<FunctionId>,
    /// For each loop, the trips since it was entered. Whoever is still in it has made them all.
    trips: Vec<u64>,
}

struct Profiler<'a> {
    job: &'a Job<'a>,
    progress: &'a dyn Fn(f64),
    blocks: Vec<Tally>,
    max_trips: Vec<u64>,
    /// For each function, the cost of all that ran while it was on the stack.
    totals: Table<FunctionId, u64>,
    pixels: Vec<u32>,
    first: usize,
    waves: Vec<WaveTally>,
}

/// The steps of a block that cost anything.
fn costs<'b>(module: &'b Module, block: &'b Block) -> impl Iterator<Item = (Place, u64)> {
    let cost = |(step, &place): (&Step, &Place)| {
        let (Step::Pure { op, args, out } | Step::Stateful { op, args, out }) = step else { return None };
        let types: SmallVec<[Type; 4]> = args.iter().map(|arg| arg.ty).collect();
        Some((place, ops::cost(module, *op, &types, out.ty).weight().into()))
    };
    block.steps.iter().zip(&block.places).filter_map(cost).filter(|&(_, cost)| cost > 0)
}

/// The `if` by which a `for` or a `while` ends, and whether it is the first arm that goes on.
fn loop_condition(function: &Function, id: InstId) -> Option<(InstId, bool)> {
    let &[body, continuing] = function[id].regions() else { return None };
    let test = function.insts(body).find(|&id| !function[id].regions().is_empty())?;
    let only_breaks = |arm: usize| function.insts(function[test].regions()[arm]).all(|id| function[id].op == Op::Break);
    let rest = std::iter::successors(function[test].next(), |&id| function[id].next());
    let comes_last = rest.chain(function.insts(continuing)).all(|id| function[id].op.is_terminator());
    (function[test].op == Op::If && !comes_last && only_breaks(0) != only_breaks(1)).then(|| (test, only_breaks(1)))
}

/// The block that runs once in each trip. The last test of a loop's condition is no trip.
fn trip_block(program: &Program, of: &Loop) -> usize {
    let function = &program.module.functions[of.place.function];
    let Some((test, first_goes_on)) = loop_condition(function, of.place.inst) else { return of.header };
    let going_on = program.blocks[of.header..of.after].iter().find_map(|block| match block.exit {
        Exit::Branch { accept, reject, .. } if block.exit_place?.inst == test => {
            Some(program.block_at(if first_goes_on { accept } else { reject }))
        }
        _ => None,
    });
    going_on.unwrap_or(of.header)
}

impl<'a> Profiler<'a> {
    fn new(job: &'a Job<'a>, progress: &'a dyn Fn(f64)) -> Self {
        let program = &job.program;
        let tally =
            |block| Tally { cost: costs(program.module, block).map(|(_, cost)| cost).sum(), ..Tally::default() };
        let mut blocks: Vec<Tally> = program.blocks.iter().map(tally).collect();
        for (index, each) in program.loops.iter().enumerate() {
            blocks[each.before].enters = Some(index);
            blocks[trip_block(program, each)].trip_of = Some(index);
        }
        let [width, height] = job.extent();
        Profiler {
            job,
            progress,
            blocks,
            max_trips: vec![0; program.loops.len()],
            totals: Table::default(),
            pixels: vec![0; (width * height) as usize],
            first: 0,
            waves: Vec::new(),
        }
    }

    fn report(self, sources: &Sources) -> Profile {
        let program = &self.job.program;
        let module = program.module;
        let mean = |count: u64| count as f64 / self.pixels.len() as f64;
        let line_of = |span: Span| {
            let (index, file) = sources.index_of(span).zip(sources.file_of(span))?;
            Some((index, file.line_of(file.bytes(span).start) + 1))
        };
        let mut lines = BTreeMap::<(usize, usize), (u64, u64)>::new();
        let mut own = Table::<FunctionId, u64>::default();
        let mut branches = Vec::new();
        for (block, tally) in program.blocks.iter().zip(&self.blocks).filter(|(_, tally)| tally.runs > 0) {
            for (place, cost) in costs(module, block) {
                own[place.function] += cost * tally.runs;
                if let Some(line) = line_of(program.inst(place).span) {
                    let (total, runs) = lines.entry(line).or_default();
                    (*total, *runs) = (*total + cost * tally.runs, tally.runs.max(*runs));
                }
            }
            let branch = block.exit_place.filter(|_| tally.groups > 0);
            if let Some((file, line)) = branch.and_then(|place| line_of(program.inst(place).span)) {
                let divergence = tally.splits as f64 / tally.groups as f64;
                branches.push(BranchProfile { file, line, runs: mean(tally.runs), divergence });
            }
        }
        branches.sort_by_key(|branch| (branch.file, branch.line));

        let mut functions = Vec::new();
        for (id, function) in module.functions.iter() {
            let calls = program.frames[id].as_ref().map_or(0, |frame| self.blocks[program.block_at(frame.start)].runs);
            if calls > 0 {
                let (name, (file, line)) = (module[function.name].to_owned(), line_of(function.span).unwrap_or((0, 0)));
                let (calls, cost, total) = (mean(calls), mean(own[id]), mean(self.totals[id]));
                functions.push(FunctionProfile { name, file, line, calls, cost, total });
            }
        }
        functions.sort_by(|a, b| b.cost.total_cmp(&a.cost));

        let mut loops = Vec::new();
        for (each, &max_trips) in program.loops.iter().zip(&self.max_trips) {
            let (entries, trips) = (self.blocks[each.before].runs, self.blocks[trip_block(program, each)].runs);
            if let Some((file, line)) = line_of(program.inst(each.place).span).filter(|_| entries > 0) {
                loops.push(LoopProfile { file, line, trips: trips as f64 / entries as f64, max_trips });
            }
        }
        loops.sort_by_key(|each| (each.file, each.line));

        let line = |((file, line), (cost, runs))| LineProfile { file, line, cost: mean(cost), runs: mean(runs) };
        Profile {
            entry: module[program.entry.name].to_owned(),
            invocations: self.pixels.len(),
            cost: mean(self.blocks.iter().map(|tally| tally.cost * tally.runs).sum()),
            lines: lines.into_iter().map(line).collect(),
            functions,
            loops,
            branches,
            extent: self.job.extent(),
            pixels: self.pixels,
        }
    }
}

impl Observer for Profiler<'_> {
    fn start(&mut self, _: &Machine, waves: &[Wave]) {
        let blank = WaveTally { costs: [0; WAVE], stack: Vec::new(), trips: vec![0; self.max_trips.len()] };
        (self.first, self.waves) = (waves[0].first, vec![blank; waves.len()]);
        (self.progress)(self.first as f64 / self.job.launch.len() as f64);
    }

    fn block(&mut self, machine: &mut Machine, wave: &mut Wave, index: usize, mask: Mask) {
        machine.run_block(wave, index, mask);
        let (block, tally) = (&self.job.program.blocks[index], &mut self.blocks[index]);
        let own = &mut self.waves[(wave.first - self.first) / wave.registers.width];
        if let Some(Place { function, .. }) = block.exit_place {
            // Functions do not recurse, so one that is on the stack has been returned to.
            match own.stack.iter().rposition(|&running| running == function) {
                Some(depth) => own.stack.truncate(depth + 1),
                None => own.stack.push(function),
            }
        }
        let mask = mask & !wave.helpers;
        let count = u64::from(mask.count_ones());
        tally.runs += count;
        if tally.cost > 0 {
            invocations_of(mask).for_each(|at| own.costs[at] += tally.cost);
            own.stack.iter().for_each(|&running| self.totals[running] += tally.cost * count);
        }
        if let Some(of) = tally.trip_of.filter(|_| mask != 0) {
            own.trips[of] += 1;
            self.max_trips[of] = self.max_trips[of].max(own.trips[of]);
        }
        if let Some(entered) = tally.enters {
            own.trips[entered] = 0;
        }
        let (Exit::Branch { condition: chooser, .. } | Exit::Switch { selector: chooser, .. }) = block.exit else {
            return;
        };
        let choices = wave.registers.row(chooser, 0);
        let way = |at: usize| match &block.exit {
            Exit::Switch { cases, default, .. } => {
                let case = cases.iter().find(|(value, _)| u64::from(*value) == choices[at]);
                self.job.program.block_at(case.map_or(*default, |&(_, label)| label))
            }
            _ => choices[at] as usize,
        };
        for start in (0..wave.registers.width).step_by(SUBGROUP) {
            let mut ways = invocations_of(mask & Mask::from(u32::MAX) << start).map(way);
            if let Some(first) = ways.next() {
                tally.groups += 1;
                tally.splits += u64::from(ways.any(|other| other != first));
            }
        }
    }

    fn finish(&mut self, waves: &[Wave], _: bool) {
        for (wave, own) in waves.iter().zip(&self.waves) {
            for at in invocations_of(wave.present) {
                if let Some(pixel) = self.job.position(wave.first + at) {
                    self.pixels[pixel] = u32::try_from(own.costs[at]).unwrap_or(u32::MAX);
                }
            }
        }
    }
}

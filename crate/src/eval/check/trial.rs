//! Choosing the inputs to try, and running one state on them.

use std::collections::BTreeMap;

use crate::eval::MAX_STEPS;
use crate::eval::assign::scalar_at;
use crate::eval::machine::{Event, Launch, Outcome, Schedule};
use crate::eval::program::{Allocation, Program};
use crate::eval::scene::Scene;
use crate::ir::{Binding, Bits, FunctionId, Module, Place, Scalar, Space, Type};
use crate::options::Stage;

/// The seeds that are considered.
const SEEDS: u64 = 16;
/// The trials that are kept even if they reach no new code.
const FEWEST_TRIALS: usize = 4;
/// Until the trials take this many steps in all, every one is kept.
const CHEAP: u64 = 1 << 16;
/// No trial is added once they take this many.
const ENOUGH: u64 = 1 << 20;
/// A run that takes this many times the steps that it took before is taken to be endless.
pub(super) const ENDLESS: u64 = 32;

/// One set of uniforms and buffers, and the invocations that run on it.
#[derive(Clone)]
pub(super) struct Trial {
    pub scene: Scene,
    pub launch: Launch,
    pub serial: bool,
}

pub(super) type Trials = Vec<(Trial, Record)>;

/// A buffer that a shader can write, as any state of it names it.
pub(super) struct Written {
    pub name: (String, Option<Binding>),
    pub allocation: Allocation,
}

/// What one state did in one trial, in terms that hold without its module.
pub(super) struct Record {
    pub outcome: Outcome,
    /// The scalar in each lane of a result.
    pub scalars: Vec<Scalar>,
    pub buffers: Vec<Written>,
    /// The lanes of those buffers that changed.
    pub changed: BTreeMap<usize, Scalar>,
    pub texels: BTreeMap<String, (Type, [Bits; 4])>,
}

/// One entry point of one state.
pub(super) struct Subject<'m> {
    id: FunctionId,
    pub program: Program<'m>,
}

pub(super) fn too_slow() -> String {
    format!("it takes more than {} steps on every input tried", MAX_STEPS / 2)
}

/// Tries seeds, and keeps those that finish and are cheap or reach new code.
pub(super) fn choose(module: &Module, entry: FunctionId, base: &Scene) -> Result<Trials, String> {
    let (subject, mut kept) = (Subject::new(module, entry, base)?, Trials::new());
    // Random data can make a loop endless, so a short budget comes first.
    for (seeds, budget) in [(SEEDS, ENOUGH / 4), (3, MAX_STEPS / 2)] {
        let (mut spent, mut covered) = (0, 0);
        for seed in 0..seeds {
            let trial = subject.trial(base, seed)?;
            let record = subject.run(&trial, budget, &mut |_| {})?;
            let [reached, _] = subject.coverage(kept.iter().map(|(_, record)| record).chain([&record]));
            let is_wanted = reached > covered || kept.len() < FEWEST_TRIALS || spent < CHEAP;
            if is_wanted && !record.outcome.out_of_steps {
                spent += record.outcome.steps * trial.launch.len().div_ceil(if trial.serial { 4 } else { 64 }) as u64;
                covered = reached;
                kept.push((trial, record));
            }
            if spent > ENOUGH {
                break;
            }
        }
        if !kept.is_empty() {
            return Ok(kept);
        }
    }
    Err(too_slow())
}

impl<'m> Subject<'m> {
    pub fn new(module: &'m Module, id: FunctionId, scene: &Scene) -> Result<Self, String> {
        Ok(Subject { id, program: Program::new(module, id, scene, &|_| false)? })
    }

    /// The same code, reporting some of its instructions.
    pub fn watching(&self, scene: &Scene, watched: &dyn Fn(Place) -> bool) -> Result<Self, String> {
        Ok(Subject { id: self.id, program: Program::new(self.program.module, self.id, scene, watched)? })
    }

    /// The steps allowed for a trial that an earlier state has finished.
    pub fn budget_after(&self, earlier: &Record) -> u64 {
        let every_block: u64 = self.program.blocks.iter().map(|block| block.weight).sum();
        (ENDLESS * (earlier.outcome.steps + every_block)).min(MAX_STEPS)
    }

    /// How many instructions ran in any of these records, and how many there are.
    pub fn coverage<'a>(&self, records: impl Iterator<Item = &'a Record> + Clone) -> [usize; 2] {
        let blocks = self.program.blocks.iter();
        let ran =
            blocks.clone().enumerate().filter(|&(index, _)| records.clone().any(|record| record.outcome.ran[index]));
        [ran.map(|(_, block)| block.instructions).sum(), blocks.map(|block| block.instructions).sum()]
    }

    pub fn run(&self, trial: &Trial, budget: u64, watcher: &mut dyn FnMut(Event)) -> Result<Record, String> {
        let Program { module, frame, memory, .. } = &self.program;
        let schedule = Schedule { serial: trial.serial, budget };
        let outcome = self.program.launch(&trial.scene, &trial.launch, schedule, watcher)?;
        let (mut buffers, mut changed) = (Vec::new(), BTreeMap::new());
        for held in memory.allocations.iter().filter(|held| held.space == Space::StorageReadWrite) {
            let global = &module.globals[held.global];
            let name = (module[global.name].to_owned(), global.resource().and_then(|resource| resource.binding));
            let lanes = held.lanes.clone().filter(|&lane| outcome.memory[0][lane] != outcome.memory[1][lane]);
            changed.extend(lanes.map(|lane| (lane, scalar_at(module, held.ty, lane - held.lanes.start))));
            buffers.push(Written { name, allocation: held.clone() });
        }
        let scalars = (0..frame.result.lanes).map(|lane| scalar_at(module, frame.result.ty, lane)).collect();
        let texels = outcome.texels.iter().map(|(texel, &bits)| (texel.path(module), (texel.ty(module), bits)));
        Ok(Record { texels: texels.collect(), outcome, scalars, buffers, changed })
    }

    fn trial(&self, base: &Scene, seed: u64) -> Result<Trial, String> {
        let size = [base.size, [640, 360], [301, 415]][seed as usize % 3];
        let scene = Scene { size, seed: Some(seed), ..base.clone() };
        let launch = match self.program.entry.entry.as_ref().map(|entry| entry.stage) {
            Some(Stage::Fragment) => {
                // One quad from each cell of a 4 by 4 grid.
                let mut random = scene.random("quads");
                let mut within = |cell: u32, side: u32| ((cell * side + random.u32(..side)) / 4) & !1;
                Launch::Quads((0..16).map(|cell| [within(cell % 4, size[0]), within(cell / 4, size[1])]).collect())
            }
            Some(Stage::Compute) => {
                let count = [[1, 1, 1], [2, 1, 1], [1, 1, 1], [1, 2, 1], [3, 1, 1], [1, 1, 2]][seed as usize % 6];
                Launch::workgroups(&self.program, &scene, count)?
            }
            _ => Launch::Vertices(64),
        };
        // A wave runs in step, which would hide a lost barrier in a small workgroup.
        let serial = seed == 2 && matches!(launch, Launch::Workgroups { .. });
        Ok(Trial { scene, launch, serial })
    }
}

//! Choosing the inputs to try, and running one state on them.

use std::collections::BTreeMap;
use std::rc::Rc;

use crate::eval::MAX_STEPS;
use crate::eval::assign::scalar_at;
use crate::eval::machine::{Event, Launch, Outcome, Schedule};
use crate::eval::program::Program;
use crate::eval::scene::{Component, Connection, Scene, output_ports};
use crate::eval::wiring::{Cell, Wiring};
use crate::ir::{Bits, FunctionId, Module, Place, Scalar, Space, Type};
use crate::options::{DepthRange, Origin, Stage};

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

/// A module, connected to the host.
pub(super) struct State {
    pub module: Rc<Module>,
    pub wiring: Rc<Wiring>,
}

impl State {
    pub(super) fn name(&self, id: FunctionId) -> &str {
        &self.module[self.module.functions[id].name]
    }
}

/// A scalar of a buffer that a run changed.
pub(super) struct Changed {
    pub scalar: Scalar,
    pub first: Bits,
    pub last: Bits,
}

/// What one state did in one trial, in the host's terms.
pub(super) struct Record {
    pub outcome: Outcome,
    /// What each scalar of a result is connected to, and its type.
    pub result: Rc<[(Component, Scalar)]>,
    pub depth_range: DepthRange,
    /// For a shader that draws to a texture: the edge of clip space that row 0 is at.
    pub first_row: Option<Origin>,
    pub changed: BTreeMap<Cell, Changed>,
    pub texels: BTreeMap<String, (Type, [Bits; 4])>,
}

impl Record {
    pub(super) fn position_of(&self, wanted: Component) -> Option<usize> {
        self.result.iter().position(|&(component, _)| component == wanted)
    }

    pub(super) fn result_of(&self, invocation: usize) -> &[Bits] {
        let scalars = self.outcome.results.len() / self.outcome.endings.len();
        &self.outcome.results[invocation * scalars..][..scalars]
    }
}

/// One entry point of one state.
pub(super) struct Subject<'m> {
    id: FunctionId,
    pub program: Program<'m>,
    result: Rc<[(Component, Scalar)]>,
}

pub(super) fn too_slow() -> String {
    format!("it takes more than {} steps on every input tried", MAX_STEPS / 2)
}

/// Tries seeds, and keeps those that finish and are cheap or reach new code.
pub(super) fn choose(state: &State, entry: FunctionId, base: &Scene, seeds: u64) -> Result<Trials, String> {
    let (subject, mut kept) = (Subject::new(state, entry, base)?, Trials::new());
    // Random data can make a loop endless, so a short budget comes first.
    for (seeds, budget) in [(seeds, ENOUGH / 4), (seeds.min(3), MAX_STEPS / 2)] {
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

fn result_components(program: &Program) -> Rc<[(Component, Scalar)]> {
    let Program { module, wiring, entry, .. } = program;
    let gives_varyings = entry.entry.as_ref().is_some_and(|entry| entry.stage == Stage::Vertex);
    let mut components = Vec::new();
    for port in output_ports(module, entry) {
        for nth in 0..port.scalars.len() {
            let mut component = port.component(module, nth);
            if gives_varyings && let Connection::Location { location, .. } = &mut component.connection {
                *location = wiring.varying(*location);
            }
            components.push((component, scalar_at(module, port.ty, nth)));
        }
    }
    components.into()
}

impl<'m> Subject<'m> {
    pub(super) fn new(state: &'m State, id: FunctionId, scene: &Scene) -> Result<Self, String> {
        let program = Program::new(&state.module, state.wiring.clone(), id, scene, &|_| false)?;
        Ok(Subject { id, result: result_components(&program), program })
    }

    /// The same code, reporting some of its instructions.
    pub(super) fn watching(&self, scene: &Scene, watched: &dyn Fn(Place) -> bool) -> Result<Self, String> {
        let program = Program::new(self.program.module, self.program.wiring.clone(), self.id, scene, watched)?;
        Ok(Subject { id: self.id, result: self.result.clone(), program })
    }

    /// One invocation each way, unless it is a compute shader.
    pub(super) fn workgroup_size(&self, scene: &Scene) -> Result<[u32; 3], String> {
        match Launch::workgroups(&self.program, scene, [1; 3])? {
            Launch::Workgroups { size, .. } => Ok(size),
            _ => Ok([1; 3]),
        }
    }

    /// The steps allowed for a trial that an earlier state has finished.
    pub(crate) fn budget_after(&self, earlier: &Record) -> u64 {
        let every_block: u64 = self.program.blocks.iter().map(|block| block.weight).sum();
        (ENDLESS * (earlier.outcome.steps + every_block)).min(MAX_STEPS)
    }

    /// How many instructions ran in any of these records, and how many there are.
    pub(crate) fn coverage<'a>(&self, records: impl Iterator<Item = &'a Record> + Clone) -> [usize; 2] {
        let blocks = self.program.blocks.iter();
        let ran =
            blocks.clone().enumerate().filter(|&(index, _)| records.clone().any(|record| record.outcome.ran[index]));
        [ran.map(|(_, block)| block.instructions).sum(), blocks.map(|block| block.instructions).sum()]
    }

    pub(crate) fn run(&self, trial: &Trial, budget: u64, watcher: &mut dyn FnMut(Event)) -> Result<Record, String> {
        let Program { module, wiring, memory, .. } = &self.program;
        let schedule = Schedule { serial: trial.serial, budget };
        let outcome = self.program.launch(&trial.scene, &trial.launch, schedule, watcher)?;
        let mut changed = BTreeMap::new();
        for held in memory.allocations.iter().filter(|held| held.space == Space::StorageReadWrite) {
            let [before, after] = outcome.memory.each_ref().map(|memory| &memory[held.scalars.clone()]);
            for (nth, (&first, &last)) in before.iter().zip(after).enumerate() {
                if first != last {
                    let scalar = scalar_at(module, held.ty, nth);
                    changed.insert(wiring.cell(held.global, nth), Changed { scalar, first, last });
                }
            }
        }
        changed.remove(&Cell::Padding);
        let texels = outcome.texels.iter().map(|(texel, &bits)| (texel.path(&self.program), (texel.ty(module), bits)));
        let depth_range = module.settings.depth_range;
        let first_row = module.settings.draws_to_texture.then_some(module.settings.origin);
        Ok(Record { texels: texels.collect(), outcome, result: self.result.clone(), depth_range, first_row, changed })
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

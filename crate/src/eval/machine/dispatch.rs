//! Starts invocations, wave by wave, and collects what they leave behind.

use std::collections::BTreeMap;

use super::wave::{Registers, Wave};
use super::{Event, Machine, Observer, Texel, Unobserved, WAVE};
use crate::eval::assign::Assignment;
use crate::eval::program::{Preset, Program, Slot};
use crate::eval::scene::{Invocation, Port, Scene, input_ports};
use crate::eval::{MAX_INVOCATIONS, MAX_SCALARS, MAX_WORKGROUP};
use crate::ir::{Bits, Function, Module, Space, Table};

/// The invocations to run.
#[derive(Clone, Debug, PartialEq)]
pub(in crate::eval) enum Launch {
    /// By the corner nearest the origin.
    Quads(Vec<[u32; 2]>),
    Vertices(u32),
    Workgroups {
        count: [u32; 3],
        size: [u32; 3],
    },
}

impl Launch {
    /// Some workgroups of the size that the program declares.
    pub(crate) fn workgroups(program: &Program, scene: &Scene, count: [u32; 3]) -> Result<Launch, String> {
        Launch::dispatch(program.module, program.entry, scene, &program.memory.assignments, count)
    }

    /// The same, before there is a program.
    pub(crate) fn dispatch(
        module: &Module,
        entry: &Function,
        scene: &Scene,
        assignments: &[Assignment],
        count: [u32; 3],
    ) -> Result<Launch, String> {
        let mut size = [1; 3];
        for (size, declared) in size.iter_mut().zip(entry.entry.iter().flat_map(|entry| &entry.workgroup_size)) {
            *size = scene.initial(module, assignments, declared)[0] as u32;
        }
        let product = |sides: [u32; 3]| sides.iter().fold(1, |total: usize, &side| total.saturating_mul(side as usize));
        if !(1..=MAX_WORKGROUP).contains(&product(size)) {
            return Err(format!("a workgroup must have between 1 and {MAX_WORKGROUP} invocations"));
        }
        if !(1..=MAX_INVOCATIONS).contains(&product(size).saturating_mul(product(count))) {
            return Err(format!("a dispatch must have between 1 and {MAX_INVOCATIONS} invocations"));
        }
        Ok(Launch::Workgroups { count, size })
    }

    /// The invocations in each workgroup, for a compute shader.
    pub(crate) fn workgroup_len(&self) -> Option<usize> {
        if let Launch::Workgroups { size, .. } = self { Some(size.iter().product::<u32>() as usize) } else { None }
    }

    pub(crate) fn len(&self) -> usize {
        match self {
            Launch::Quads(quads) => 4 * quads.len(),
            Launch::Vertices(count) => *count as usize,
            Launch::Workgroups { count, size } => count.iter().chain(size).product::<u32>() as usize,
        }
    }

    pub(crate) fn invocation(&self, index: usize) -> Invocation {
        let split = |index: u32, [x, y, _]: [u32; 3]| [index % x, index / x % y, index / (x * y)];
        let number = index as u32;
        match *self {
            Launch::Quads(ref quads) => {
                let [x, y] = quads[index / 4];
                Invocation::Fragment { pixel: [x + (number & 1), y + (number >> 1 & 1)], index: number }
            }
            Launch::Vertices(_) => Invocation::Vertex(number),
            Launch::Workgroups { count, size } => {
                let each = size.iter().product::<u32>();
                let (workgroup, index) = (split(number / each, count), number % each);
                Invocation::Compute { workgroup, count, local: split(index, size), size, index }
            }
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::eval) struct Schedule {
    /// Runs as few invocations together as can be. Races then come out the same however the code is arranged.
    pub serial: bool,
    /// The steps that a wave may take.
    pub budget: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::eval) enum Ending {
    Returned,
    Discarded,
    /// It ran out of steps, or met `unreachable`.
    Unfinished,
}

/// Everything that a launch did.
#[derive(Clone, Debug, Default)]
pub(in crate::eval) struct Outcome {
    /// What each invocation returned, one after another.
    pub results: Vec<Bits>,
    /// One for each invocation that started. None starts after a wave has run out of steps.
    pub endings: Vec<Ending>,
    /// Whether each invocation read from a neighbour that was not running.
    pub undefined: Vec<bool>,
    /// Whether each invocation loaded from outside a texture.
    pub loaded_outside: Vec<bool>,
    /// Shared memory at the start and at the end.
    pub memory: [Vec<Bits>; 2],
    pub texels: BTreeMap<Texel, [Bits; 4]>,
    /// Whether each block ran.
    pub ran: Vec<bool>,
    /// The most steps that a wave took.
    pub steps: u64,
    pub out_of_steps: bool,
}

impl Program<'_> {
    pub(crate) fn launch(
        &self,
        scene: &Scene,
        launch: &Launch,
        schedule: Schedule,
        watcher: &mut dyn FnMut(Event),
    ) -> Result<Outcome, String> {
        self.launch_observed(scene, launch, schedule, watcher, &mut Unobserved)
    }

    pub(crate) fn launch_observed(
        &self,
        scene: &Scene,
        launch: &Launch,
        schedule: Schedule,
        watcher: &mut dyn FnMut(Event),
        observer: &mut dyn Observer,
    ) -> Result<Outcome, String> {
        let workgroup = launch.workgroup_len().unwrap_or(0);
        let widest = 1 << (MAX_SCALARS / self.registers.max(1)).clamp(self.company, WAVE).ilog2();
        let narrowest = if matches!(launch, Launch::Quads(_)) { self.company.max(4) } else { self.company };
        let width = match workgroup {
            _ if schedule.serial => narrowest,
            0 => widest.max(narrowest),
            size => widest.min(size.next_power_of_two()).max(narrowest),
        };
        let together = if workgroup > 0 { workgroup } else { width };
        if together.next_multiple_of(width).saturating_mul(self.registers) > MAX_SCALARS {
            return Err(format!("its running invocations hold more than {MAX_SCALARS} scalars"));
        }
        let (shared, ran) = (scene.memory(self.module, &self.memory, &self.wiring), vec![false; self.blocks.len()]);
        let mut outcome = Outcome { memory: [shared.clone(), Vec::new()], ..Outcome::default() };
        let (patterns, texels) = (Table::default(), BTreeMap::new());
        let mut machine = Machine { program: self, scene, watcher, shared, patterns, texels, ran, scratch: Vec::new() };
        let (blank, ports) = (machine.blank_registers(width), input_ports(self.module, self.entry));
        for first in (0..launch.len()).step_by(together) {
            let end = launch.len().min(first + together);
            if !observer.wants(first..end) {
                continue;
            }
            let start = |first: usize| machine.wave(&blank, &ports, launch, first, width.min(end - first));
            let mut waves: Vec<Wave> = (first..end).step_by(width).map(start).collect();
            outcome.out_of_steps = !machine.run_together(&mut waves, schedule.budget, observer);
            observer.finish(&waves, outcome.out_of_steps);
            waves.iter().for_each(|wave| outcome.record(wave, self.frame.result));
            if outcome.out_of_steps {
                break;
            }
        }
        outcome.memory[1] = machine.shared;
        Ok(Outcome { texels: machine.texels, ran: machine.ran, ..outcome })
    }
}

impl Machine<'_> {
    fn blank_registers(&self, width: usize) -> Registers {
        let Program { module, memory, presets, .. } = self.program;
        let mut registers = Registers { bits: vec![0; self.program.registers * width], width };
        for &(slot, preset) in presets {
            match preset {
                Preset::Bits(bits) => registers.broadcast(slot, &[bits]),
                Preset::Value(value) => {
                    registers.broadcast(slot, &self.scene.value(module, &memory.assignments, value))
                }
            }
        }
        registers
    }

    fn wave(&self, blank: &Registers, ports: &[Port], launch: &Launch, first: usize, count: usize) -> Wave {
        let frame = &self.program.frame;
        let mut wave = Wave::new(blank.clone(), first, count, self.program.block_at(frame.start));
        for at in 0..count {
            let invocation = launch.invocation(first + at);
            if let Invocation::Fragment { pixel: [x, y], .. } = invocation {
                wave.helpers |= u64::from(x >= self.scene.size[0] || y >= self.scene.size[1]) << at;
            }
            for port in ports {
                for (within, nth) in port.scalars.clone().enumerate() {
                    let bits = self.scene.input(self.program, port, within, invocation);
                    wave.registers.set(frame.params[port.param], nth, at, bits);
                }
            }
        }
        wave
    }

    /// Runs one workgroup, or one wave of another stage. False if it runs out of steps.
    fn run_together(&mut self, waves: &mut [Wave], budget: u64, observer: &mut dyn Observer) -> bool {
        for allocation in self.program.memory.allocations.iter().filter(|held| held.space == Space::Workgroup) {
            self.shared[allocation.scalars.clone()].fill(0);
        }
        observer.start(self, waves);
        // A large workgroup gets no more steps than four waves: an endless loop around a barrier must end soon too.
        let mut left = 4 * budget * (WAVE / waves[0].registers.width) as u64;
        while waves.iter().any(Wave::is_waiting) {
            for wave in waves.iter_mut() {
                let taken = wave.steps;
                if !self.resume(wave, budget.min(taken + left), observer) {
                    return false;
                }
                left -= wave.steps - taken;
            }
        }
        true
    }
}

impl Outcome {
    fn record(&mut self, wave: &Wave, result: Slot) {
        self.steps = self.steps.max(wave.steps);
        for at in super::invocations_of(wave.present) {
            self.results.extend(wave.registers.read(result, at));
            self.undefined.push(wave.undefined >> at & 1 != 0);
            self.loaded_outside.push(wave.loaded_outside >> at & 1 != 0);
            self.endings.push(match () {
                _ if wave.discarded >> at & 1 != 0 => Ending::Discarded,
                _ if wave.finished >> at & 1 != 0 => Ending::Returned,
                _ => Ending::Unfinished,
            });
        }
    }
}

//! Follows the machine step by step, and checks where control goes: to branches, barriers and the end.

use super::memory::{Cells, out_parameter_resets};
use super::races::{Group, LateWrites, Races};
use super::sites::{Basis, Evidence, Fault, Moment, Sink, SiteId, Sites};
use super::taint::{Mark, Nature, Shadow, Taint};
use super::values::Plan;
use crate::eval::machine::{Machine, Mask, Observer, Registers, Wave};
use crate::eval::made_up::{self, Source};
use crate::eval::program::{Block, Exit, Program, Slot, Step, address};
use crate::eval::run::{Inputs, Job};
use crate::eval::scene::{Port, input_ports, output_ports};
use crate::ir::{Builtin, FunctionId, GlobalId, Id, Io, Place, Space, Type, Value};
use crate::ops::{Effect, Op};
use crate::options::Stage;

/// A loop that is still running when the steps run out is blamed only after this many trips.
const MANY_TRIPS: u64 = 4096;

/// What holds for a whole run.
pub(super) struct Facts {
    /// Whether variables start with no value, as in GLSL and SPIR-V.
    pub starts_unset: bool,
    pub out_parameter_resets: Vec<Place>,
    /// The buffers and textures whose size the shader asks for.
    pub measured: Vec<GlobalId>,
    pub is_dispatch_made_up: bool,
    /// Whether the user gave the textures.
    pub has_pictures: bool,
    /// Those that are known to have no mip levels, so that a sample needs no derivative.
    without_mips: Vec<GlobalId>,
    /// Whether the shader exchanges atomics, which is how invocations wait for each other without a barrier.
    pub exchanges: bool,
    /// Whether the fourth channel of a colour is never shown.
    ignores_alpha: bool,
}

/// What the sanitizer keeps for a wave, besides its shadow.
#[derive(Clone, Default)]
pub(super) struct WaveState {
    /// How many barriers it has passed: for each kind of memory, and in all.
    pub workgroup_barriers: u32,
    pub storage_barriers: u32,
    barriers: usize,
    /// Whether a fence makes its next barrier one for storage memory too.
    is_fenced: bool,
    /// What its branches so far rest on.
    pub steering: Basis,
    /// For each loop: the trips since it was entered, who made the last, and when.
    loops: Vec<(u64, Mask, u64)>,
}

/// The invocations of a workgroup that came to one barrier together.
struct Meeting {
    first: Moment,
    arrived: usize,
}

pub(super) struct Sanitizer<'a> {
    job: &'a Job<'a>,
    progress: &'a dyn Fn(f64),
    facts: Facts,
    plans: Vec<Vec<Plan>>,
    /// For each block: the loop that it is the header of, and the loop that it follows.
    loop_edges: Vec<[Option<usize>; 2]>,
    inputs: Vec<Port>,
    outputs: Vec<Port>,
    pub sites: Sites,
    cells: Cells,
    pub races: Races,
    /// The buffers that turned out longer than they were made.
    pub overrun: Vec<GlobalId>,
    first: usize,
    waves: Vec<(Shadow, WaveState)>,
    meetings: Vec<Meeting>,
}

/// The sanitizer at one step of one wave.
pub(super) struct Cursor<'c, 'm> {
    pub program: &'c Program<'m>,
    pub facts: &'c Facts,
    pub registers: &'c Registers,
    pub now: Moment,
    /// The running invocations whose results count.
    pub writers: Mask,
    /// Its size is zero outside a compute shader.
    pub group: Group,
    pub shadow: &'c mut Shadow,
    pub state: &'c WaveState,
    pub sites: &'c mut Sites,
    pub cells: &'c mut Cells,
    pub races: &'c mut Races,
    pub overrun: &'c mut Vec<GlobalId>,
}

impl<'a> Sanitizer<'a> {
    pub(super) fn new(subject: &'a Subject<'a>, foreseen: LateWrites) -> Self {
        let Subject { job, entry, inputs, ignores_alpha, progress, ref sources } = *subject;
        let program = &job.program;
        let module = program.module;
        let is_exchange =
            |step: &Step| matches!(step, Step::Stateful { op: Op::AtomicExchange | Op::AtomicCompareExchange, .. });
        let has_one_level = |&id: &GlobalId| {
            job.scene.textures.get(&module[module.globals[id].name]).is_some_and(|levels| levels.len() == 1)
        };
        let facts = Facts {
            starts_unset: module.settings.lenient.edge_cases,
            out_parameter_resets: out_parameter_resets(module),
            measured: made_up::measurements(module, entry).iter().map(|it| it.resource).collect(),
            is_dispatch_made_up: inputs.dispatch.is_none(),
            has_pictures: job.scene.image.is_some() || !job.scene.textures.is_empty(),
            without_mips: module.globals.ids().into_iter().filter(has_one_level).collect(),
            exchanges: program.blocks.iter().flat_map(|block| &block.steps).any(is_exchange),
            ignores_alpha,
        };
        let plan = |step: &Step| match step {
            Step::Pure { op, args, out } => Plan::new(module, *op, args, *out),
            _ => Plan::default(),
        };
        let mut loop_edges = vec![[None; 2]; program.blocks.len()];
        for (index, each) in program.loops.iter().enumerate() {
            loop_edges[each.header][0] = Some(index);
            loop_edges[each.after][1] = Some(index);
        }
        Sanitizer {
            job,
            progress,
            facts,
            plans: program.blocks.iter().map(|block| block.steps.iter().map(plan).collect()).collect(),
            loop_edges,
            inputs: input_ports(module, program.entry),
            outputs: output_ports(module, program.entry),
            sites: Sites::default(),
            cells: Cells::new(sources),
            races: Races::new(foreseen),
            overrun: Vec::new(),
            first: 0,
            waves: Vec::new(),
            meetings: Vec::new(),
        }
    }

    fn exit(&mut self, wave: &Wave, own: usize, index: usize, now: Moment) {
        let program = &self.job.program;
        let (shadow, state) = &mut self.waves[own];
        let counted = Moment { mask: wave.writers(now.mask), ..now };
        match program.blocks[index].exit {
            Exit::Branch { condition: chooser, .. } | Exit::Switch { selector: chooser, .. } => {
                let taint = shadow.lane(chooser, 0);
                // What lies past a made-up end steers no worse than a placeholder.
                state.steering = state.steering.max(taint.basis(now.mask).min(Basis::Placeholder));
                self.sites.reach(counted, taint, Sink::Branch(now.place));
            }
            Exit::Barrier => {
                state.pass_barrier(program.inst(now.place).op, &program.blocks[index + 1]);
                let arrived = now.mask.count_ones() as usize;
                match self.meetings.get_mut(state.barriers - 1) {
                    Some(meeting) if meeting.first.place == now.place => meeting.arrived += arrived,
                    Some(_) => {}
                    None => self.meetings.push(Meeting { first: now, arrived }),
                }
            }
            Exit::Finish => {
                let is_vertex = program.entry.entry.as_ref().is_some_and(|entry| entry.stage == Stage::Vertex);
                for port in &self.outputs {
                    let shown = if self.facts.ignores_alpha { 3 } else { usize::MAX };
                    for row in shadow.rows(program.frame.result)[port.scalars.clone()].iter().take(shown) {
                        let mut row = row.clone();
                        // The next stage may not read it.
                        if is_vertex {
                            row.remove(
                                |mark| if is_unwritten(program, &self.sites, mark, port) { Mask::MAX } else { 0 },
                            );
                        }
                        self.sites.reach(counted, &row, Sink::Output(now.place));
                    }
                }
            }
            _ => {}
        }
    }

    fn raise_at_once(&mut self, now: Moment, fault: Fault, evidence: Evidence) {
        let basis = self.waves.iter().map(|(_, state)| state.steering).max().unwrap_or_default();
        let mark = self.sites.raise(now, (fault, Nature::Undefined), basis, &|_| evidence.clone());
        self.sites.reach(now, &Taint(smallvec::smallvec![mark]), Sink::Itself);
    }
}

/// One entry point with its inputs, ready for a run.
pub(super) struct Subject<'a> {
    pub job: &'a Job<'a>,
    pub entry: FunctionId,
    pub inputs: &'a Inputs,
    pub ignores_alpha: bool,
    pub progress: &'a dyn Fn(f64),
    pub sources: Vec<Source>,
}

/// The name of the variable that a load, a store or an access goes to.
pub(super) fn variable_name<'m>(program: &Program<'m>, place: Place) -> Option<&'m str> {
    let (module, function) = (program.module, &program.module.functions[place.function]);
    let name = match function.root(*function[place.inst].args.first()?) {
        Value::Inst(id) => function[id].name?,
        Value::Global(id) => module.globals[id].name,
        Value::Const(_) => return None,
    };
    Some(&module[name])
}

/// Whether a mark only says that the shader left an output other than the position alone.
fn is_unwritten(program: &Program, sites: &Sites, mark: &Mark, port: &Port) -> bool {
    sites.fault(mark) == Some(Fault::Unset)
        && match port.io {
            Io::Builtin { builtin, .. } => builtin != Builtin::Position,
            Io::Location(_) => variable_name(program, sites.place(mark)) == Some(&port.name),
        }
}

impl WaveState {
    /// GLSL's `barrier` is for storage memory only beside a fence, and each of WGSL's is for its own kind alone.
    fn pass_barrier(&mut self, op: Op, next: &Block) {
        self.barriers += 1;
        self.workgroup_barriers += u32::from(matches!(op, Op::WorkgroupBarrier | Op::WorkgroupUniformLoad));
        self.storage_barriers += u32::from(op == Op::StorageBarrier || self.is_fenced || next.has_storage_fence);
        self.is_fenced = false;
    }
}

impl Observer for Sanitizer<'_> {
    fn start(&mut self, _: &Machine, waves: &[Wave]) {
        let program = &self.job.program;
        self.first = waves[0].first;
        (self.progress)(self.first as f64 / self.job.launch.len() as f64);
        self.sites.forget_examples();
        self.meetings.clear();
        for held in program.memory.allocations.iter().filter(|held| held.space == Space::Workgroup) {
            self.cells.renew(held.scalars.clone(), self.facts.starts_unset);
            self.races.forget(held.scalars.clone());
        }
        let everyone = |origin| Taint(smallvec::smallvec![Mark::origin(origin, Mask::MAX)]);
        self.waves.resize(waves.len(), Default::default());
        for (shadow, state) in &mut self.waves {
            *state = WaveState { loops: vec![(0, 0, 0); program.loops.len()], ..WaveState::default() };
            shadow.reset(program.registers);
            for (id, slot) in program.private_variables() {
                if self.facts.starts_unset && program.module.globals[id].init.is_none() {
                    shadow.cover(slot, &everyone(SiteId::UNSET));
                }
            }
            for port in self.inputs.iter().filter(|port| matches!(port.io, Io::Location(_))) {
                let param = program.frame.params[port.param];
                let slot = Slot { at: param.at + port.scalars.start, scalars: port.scalars.len(), ty: port.ty };
                shadow.cover(slot, &everyone(SiteId::MADE_UP));
            }
        }
    }

    fn block(&mut self, machine: &mut Machine, wave: &mut Wave, index: usize, mask: Mask) {
        let program = &self.job.program;
        let (block, own) = (&program.blocks[index], (wave.first - self.first) / wave.registers.width);
        let group = Group { first: self.first as u32, size: self.job.launch.workgroup_len().unwrap_or(0) as u32 };
        let (first, time) = (wave.first, wave.steps);
        let (shadow, state) = &mut self.waves[own];
        let [heads, follows] = self.loop_edges[index];
        if let Some(ended) = follows {
            state.loops[ended].0 = 0;
        }
        if let Some(running) = heads {
            state.loops[running] = (state.loops[running].0 + 1, mask, time);
        }
        state.is_fenced |= block.has_storage_fence;
        for ((step, &place), plan) in block.steps.iter().zip(&block.places).zip(&self.plans[index]) {
            let outside = run_step(machine, wave, step, mask);
            let mut cursor = Cursor {
                program,
                facts: &self.facts,
                registers: &wave.registers,
                now: Moment { place, first, time, mask },
                writers: wave.writers(mask),
                group,
                shadow,
                state,
                sites: &mut self.sites,
                cells: &mut self.cells,
                races: &mut self.races,
                overrun: &mut self.overrun,
            };
            cursor.follow(step, plan, outside);
        }
        if let Some(place) = block.exit_place {
            self.exit(wave, own, index, Moment { place, first, time, mask });
        }
    }

    fn finish(&mut self, waves: &[Wave], out_of_steps: bool) {
        let invocations = self.job.launch.workgroup_len().unwrap_or(0);
        let incomplete = self.meetings.iter().find(|meeting| meeting.arrived < invocations);
        if let Some(&Meeting { first, arrived }) = incomplete.filter(|_| !out_of_steps) {
            self.raise_at_once(first, Fault::Barrier, Evidence::Barrier { arrived });
        }
        if !out_of_steps {
            return;
        }
        let running = waves.iter().zip(&self.waves).filter(|(wave, _)| wave.finished != wave.present);
        let loops = running.flat_map(|(wave, (_, state))| {
            let each = state.loops.iter().zip(&self.job.program.loops);
            each.map(|(&(trips, mask, time), of)| (trips, Moment { place: of.place, first: wave.first, time, mask }))
        });
        if let Some((trips, now)) = loops.max_by_key(|&(trips, _)| trips).filter(|&(trips, _)| trips >= MANY_TRIPS) {
            self.raise_at_once(now, Fault::EndlessLoop, Evidence::Trips(trips));
        }
    }
}

/// Gives the invocations that load from outside a texture in this step.
fn run_step(machine: &mut Machine, wave: &mut Wave, step: &Step, mask: Mask) -> Mask {
    let mut outside = 0;
    if let Step::Stateful { op, args, out } = step
        && op.is_texture_load()
    {
        // The machine notes it only for the load that has no defined result there.
        wave.loaded_outside = 0;
        machine.step(wave, &Step::Stateful { op: Op::TextureLoad, args: args.clone(), out: *out }, mask);
        outside = wave.loaded_outside;
        if *op == Op::TextureLoad || outside == 0 {
            return outside;
        }
    }
    machine.step(wave, step, mask);
    outside
}

impl Cursor<'_, '_> {
    /// Does to the shadow what a step has just done to the registers.
    fn follow(&mut self, step: &Step, plan: &Plan, outside_texture: Mask) {
        match *step {
            Step::Pure { op, ref args, out } => self.pure(plan, op, args, out),
            Step::Move { from, to } => self.transfer(from, to),
            Step::Clear(variable) => self.declare(variable),
            Step::Offset { base, index, last, out, .. } => self.offset(base, index, last, out),
            Step::Load { pointer, out } => self.load(pointer, out),
            Step::Store { pointer, value } => self.store(pointer, value),
            Step::Lookup { table, index, out } => {
                self.shadow.clear(out);
                self.inherit(out, &[index]);
                let length = self.program.module.constants[table].lanes.len() / out.scalars;
                self.check_index(index, length as u64, out, self.now.mask);
            }
            Step::Stateful { op, ref args, out } => {
                self.shadow.clear(out);
                let takes_texture = args.iter().any(|arg| matches!(arg.ty, Type::Texture(_)));
                if takes_texture {
                    self.texture(op, args, out, outside_texture);
                }
                match op.def().effect {
                    Effect::Derivative if takes_texture && self.lacks_mips(args[0]) => {}
                    Effect::Derivative => self.derivative(op, args, out, takes_texture),
                    Effect::Subgroup => self.subgroup(op, args, out),
                    Effect::Writes if !takes_texture => self.atomic(op, args, out),
                    _ if op == Op::ArrayLength => self.array_length(args[0], out),
                    _ => {}
                }
            }
            Step::Watch { .. } => {}
        }
    }

    fn lacks_mips(&self, texture: Slot) -> bool {
        let handle = self.registers.get(texture, 0, self.now.mask.trailing_zeros() as usize);
        self.facts.without_mips.contains(&GlobalId::new(address(handle)))
    }

    /// Makes every scalar of a result depend on every scalar of some operands.
    pub(super) fn inherit(&mut self, out: Slot, operands: &[Slot]) {
        let all = self.shadow.union(operands, self.now.mask);
        self.shadow.cover(out, &all);
    }

    /// Makes this instruction a stop on the way of the faults in a value.
    pub(super) fn pass_through(&mut self, slot: Slot, mask: Mask) {
        for row in self.shadow.rows_mut(slot) {
            self.sites.pass_through(row, self.now.place, mask);
        }
    }

    pub(super) fn reach(&mut self, taint: &Taint, sink: Sink) {
        self.sites.reach(Moment { mask: self.writers, ..self.now }, taint, sink);
    }
}

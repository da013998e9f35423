//! Follows one invocation of a launch, step by step.

use std::ops::Range;

use super::{Call, MAX_MOMENTS, MAX_SCALARS, Moment, Recording, Write};
use crate::eval::machine::{Machine, Mask, Observer, Wave};
use crate::eval::program::{Exit, Slot, Step, address};
use crate::eval::run::Job;
use crate::eval::scene::output_ports;
use crate::eval::text;
use crate::ir::{Bits, Place, Space, Type};
use crate::ops::Op;

pub(super) struct Recorder<'a> {
    job: &'a Job<'a>,
    invocation: usize,
    /// The calls that are running, the innermost last.
    stack: Vec<usize>,
    pub recording: Recording,
}

impl<'a> Recorder<'a> {
    pub(super) fn new(job: &'a Job<'a>, invocation: usize) -> Self {
        let recording = Recording { calls: vec![Call { from: None, depth: 0 }], ..Recording::default() };
        Recorder { job, invocation, stack: vec![0], recording }
    }

    /// Where the invocation is in a wave, if it is there.
    fn position(&self, wave: &Wave) -> Option<usize> {
        self.invocation.checked_sub(wave.first).filter(|&at| at < wave.registers.width && wave.present >> at & 1 != 0)
    }

    fn keep(&mut self, scalars: &[Bits]) -> Range<usize> {
        let start = self.recording.scalars.len();
        self.recording.scalars.extend(scalars);
        start..self.recording.scalars.len()
    }

    fn add_moment(&mut self, place: Place, time: u64, ty: Type, scalars: &[Bits]) {
        let (scalars, call) = (self.keep(scalars), self.stack[self.stack.len() - 1]);
        self.recording.moments.push(Moment { place, call, time, ty, scalars });
    }

    /// A write belongs to the moment that comes next: that of its `store` or `var`.
    fn add_write(&mut self, wave: &Wave, at: usize, slot: Slot) {
        let scalars = self.keep(&wave.registers.read(slot, at));
        self.recording.writes.push(Write { moment: self.recording.moments.len(), register: slot.at, scalars });
    }

    fn note(&mut self, wave: &Wave, at: usize, step: &Step, place: Place) {
        let program = &self.job.program;
        match *step {
            Step::Move { to: slot, .. } | Step::Clear(slot)
                if matches!(program.inst(place).op, Op::Store | Op::Var) =>
            {
                self.add_write(wave, at, slot);
            }
            Step::Store { pointer, value } if pointer.points_to_registers() => {
                self.add_write(wave, at, Slot { at: address(wave.registers.get(pointer, 0, at)), ..value });
            }
            Step::Watch { place, value, .. } => {
                let inst = program.inst(place);
                let params = program.module.functions[place.function].params();
                let param = params.iter().position(|&param| param == place.inst);
                let param = param.zip(program.frames[place.function].as_ref()).map(|(at, frame)| frame.params[at]);
                match (inst.op, param) {
                    (Op::Var, _) => self.add_moment(place, wave.steps, inst.ty, &[value.at as Bits]),
                    (_, Some(slot)) => self.add_moment(place, wave.steps, inst.ty, &wave.registers.read(slot, at)),
                    _ => self.add_moment(place, wave.steps, value.ty, &wave.registers.read(value, at)),
                }
            }
            _ => {}
        }
    }

    fn is_full(&mut self) -> bool {
        let Recording { moments, scalars, cut_short, .. } = &mut self.recording;
        if cut_short.is_none() && (moments.len() >= MAX_MOMENTS || scalars.len() >= MAX_SCALARS) {
            *cut_short = Some(format!("the recording is full after {} instructions", moments.len()));
        }
        cut_short.is_some()
    }
}

impl Observer for Recorder<'_> {
    /// Earlier invocations matter only if they can write to memory that this one reads.
    fn wants(&self, invocations: Range<usize>) -> bool {
        let shares_memory =
            self.job.program.memory.allocations.iter().any(|held| held.space == Space::StorageReadWrite);
        invocations.contains(&self.invocation) || (shares_memory && invocations.end <= self.invocation)
    }

    fn start(&mut self, _: &Machine, waves: &[Wave]) {
        let Some((wave, at)) = waves.iter().find_map(|wave| Some((wave, self.position(wave)?))) else { return };
        for (global, slot) in self.job.program.private_variables() {
            self.recording.privates.push((global, slot.at));
            self.add_write(wave, at, slot);
        }
    }

    fn block(&mut self, machine: &mut Machine, wave: &mut Wave, index: usize, mask: Mask) {
        let at = self.position(wave).filter(|at| mask >> at & 1 != 0);
        let Some(at) = at.filter(|_| !self.is_full()) else { return machine.run_block(wave, index, mask) };
        let block = &self.job.program.blocks[index];
        for (step, &place) in block.steps.iter().zip(&block.places) {
            machine.step(wave, step, mask);
            self.note(wave, at, step, place);
        }
        match (&block.exit, block.exit_place) {
            (Exit::Call { .. }, Some(place)) => {
                let call = Call { from: Some(self.recording.moments.len()), depth: self.stack.len() };
                self.add_moment(place, wave.steps, Type::Void, &[]);
                self.stack.push(self.recording.calls.len());
                self.recording.calls.push(call);
            }
            (Exit::Return(_), _) => _ = self.stack.pop(),
            _ => {}
        }
    }

    fn finish(&mut self, waves: &[Wave], out_of_steps: bool) {
        let program = &self.job.program;
        if out_of_steps {
            let reason = format!("the shader is still running after {} steps", self.job.budget);
            self.recording.cut_short.get_or_insert(reason);
        }
        let Some((wave, at)) = waves.iter().find_map(|wave| Some((wave, self.position(wave)?))) else { return };
        if (wave.finished & !wave.discarded) >> at & 1 != 0 {
            let result = wave.registers.read(program.frame.result, at);
            for port in output_ports(program.module, program.entry) {
                self.recording.outputs.push((port.name, text::value(program.module, port.ty, &result[port.scalars])));
            }
        }
    }
}

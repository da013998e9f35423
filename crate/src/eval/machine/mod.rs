//! Runs a program: waves of invocations, and the memory and textures that they share.

mod across;
mod dispatch;
mod steps;
mod texture;
mod wave;

use std::collections::BTreeMap;
use std::ops::Range;

pub(super) use dispatch::{Ending, Launch, Outcome, Schedule};
pub(super) use texture::Texel;
pub(super) use wave::{Registers, Wave, invocations_of};

use super::program::{Program, Slot};
use super::scene::Scene;
use crate::ir::{Bits, GlobalId, Place, Table};

/// One bit for each invocation of a wave.
pub(super) type Mask = u64;

/// The most invocations in a wave.
pub(super) const WAVE: usize = Mask::BITS as usize;

/// One instruction that has just run.
pub(super) struct Event<'a> {
    pub place: Place,
    pub value: Slot,
    /// The operands, if it is a pure op.
    pub args: &'a [Slot],
    pub mask: Mask,
    /// Which invocation of the launch the wave starts with.
    pub first: usize,
    pub registers: &'a mut Registers,
}

/// Follows a launch block by block. The sanitizer, the profiler and the debugger are observers.
pub(super) trait Observer {
    /// Whether to run a workgroup, or a wave of another stage. One that is skipped is missing from the outcome.
    fn wants(&self, _invocations: Range<usize>) -> bool {
        true
    }

    /// Before the waves of a workgroup, or the one wave of another stage.
    fn start(&mut self, _machine: &Machine, _waves: &[Wave]) {}

    /// Has the machine run the steps of a block. The machine then takes the block's exit.
    fn block(&mut self, machine: &mut Machine, wave: &mut Wave, index: usize, mask: Mask) {
        machine.run_block(wave, index, mask);
    }

    /// After the same waves have ended, or one has run out of steps.
    fn finish(&mut self, _waves: &[Wave], _out_of_steps: bool) {}
}

struct Unobserved;

impl Observer for Unobserved {}

pub(super) struct Machine<'a> {
    program: &'a Program<'a>,
    scene: &'a Scene,
    watcher: &'a mut dyn FnMut(Event),
    pub shared: Vec<Bits>,
    patterns: Table<GlobalId, Option<Box<texture::Pattern>>>,
    /// What has been written to storage textures.
    texels: BTreeMap<Texel, [Bits; 4]>,
    /// Whether each block has run.
    ran: Vec<bool>,
    scratch: Vec<Bits>,
}

//! Runs a program: waves of invocations, and the memory and textures that they share.

mod across;
mod dispatch;
mod steps;
mod texture;
mod wave;

use std::collections::BTreeMap;

pub(super) use dispatch::{Ending, Launch, Outcome, Schedule};
pub(super) use texture::Texel;
pub(super) use wave::{Registers, invocations_of};

use super::program::{Program, Slot};
use super::scene::Scene;
use crate::ir::{Bits, GlobalId, Place, Table};

/// One bit for each invocation of a wave.
pub(super) type Mask = u64;

/// The most invocations in a wave.
const WAVE: usize = Mask::BITS as usize;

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

struct Machine<'a> {
    program: &'a Program<'a>,
    scene: &'a Scene,
    watcher: &'a mut dyn FnMut(Event),
    shared: Vec<Bits>,
    patterns: Table<GlobalId, Option<Box<texture::Pattern>>>,
    /// What has been written to storage textures.
    texels: BTreeMap<Texel, [Bits; 4]>,
    /// Whether each block has run.
    ran: Vec<bool>,
    scratch: Vec<Bits>,
}

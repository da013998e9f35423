//! Tells which instructions are worth another look. After the first round, most of a function is as it was.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use crate::ir::{FunctionId, InstId, Table};
use crate::transform::Context;

/// How many shared values away a change can make a rewrite possible.
const REACH: u8 = 3;

#[derive(Clone, Copy, Default)]
struct Seen {
    /// A hash of the instruction as it was. A collision only loses a rewrite.
    print: u32,
    /// [`REACH`] if it had changed, and less the further it was from a change.
    heat: u8,
}

#[derive(Default)]
pub(super) struct Novelty(Table<FunctionId, Table<InstId, Seen>>);

impl Novelty {
    /// Whether an instruction, or one that leads to it, has changed since the last walk. Ask about each in turn.
    pub(crate) fn holds(&mut self, cx: &Context, id: InstId, uses: &Table<InstId, u32>) -> bool {
        let (inst, seen) = (&cx[id], &mut self.0[cx.function_id()]);
        let print = FxBuildHasher.hash_one((inst.op, &inst.args[..], uses[id] > 1)) as u32;
        let inherited = |arg: InstId| seen[arg].heat.saturating_sub(u8::from(uses[arg] > 1));
        let heat = match seen[id].print == print {
            true => inst.args.iter().filter_map(|arg| arg.inst()).map(inherited).max().unwrap_or(0),
            false => REACH,
        };
        seen[id] = Seen { print, heat };
        heat > 0
    }
}

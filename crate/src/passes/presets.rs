//! The presets: named lists of passes.

/// In a list, these two words go around passes that run in rounds.
pub(crate) const REPEAT: &str = "repeat";
pub(crate) const END: &str = "end";
pub(crate) const MAX_ROUNDS: u32 = 8;

/// Passes that carry out an option. They come first in any list that does not place them itself.
pub(crate) const IMPLIED: &[&str] = &["select-entry", "specialize", "user-rules"];

pub(crate) struct Preset {
    pub name: &'static str,
    pub help: &'static str,
    /// Its column in [`SCHEDULE`].
    mask: u8,
}

const PORT: u8 = 1;
const OPT: u8 = 2;
const FAST: u8 = 4;
const MIN: u8 = 8;
const ALL: u8 = OPT | FAST | MIN;

pub(crate) const PRESETS: &[Preset] = &[
    Preset { name: "none", help: "The shader as it was read", mask: 0 },
    Preset { name: "port", help: "Keeps the source's functions, names and comments", mask: PORT },
    Preset { name: "opt", help: "Less arithmetic, with the same results bit for bit", mask: OPT },
    Preset { name: "fast", help: "The least arithmetic; may round otherwise and assumes finite values", mask: FAST },
    Preset { name: "min", help: "The shortest text, with the same results bit for bit", mask: MIN },
];

/// Each pass, with the presets that run it there.
const SCHEDULE: &[(&str, u8)] = &[
    ("remove-unused-items", ALL),
    ("remove-comments", ALL),
    ("promote-variables", ALL),
    // Before anything else has changed what they match.
    ("user-rules", PORT | OPT | MIN),
    ("user-rules-fast", FAST),
    ("expand-helpers", OPT | FAST),
    // What is tidied in a callee need not be tidied in each copy.
    ("propagate-constants", OPT | FAST),
    ("simplify-composites", OPT | FAST),
    ("remove-dead-code", OPT | FAST),
    ("inline", OPT | FAST),
    ("inline-small", MIN),
    ("remove-unused-items", ALL),
    ("localize-globals", ALL),
    (REPEAT, ALL),
    ("split-composites", OPT | FAST),
    ("promote-variables", ALL),
    ("fold-constants", ALL),
    ("propagate-constants", ALL),
    ("prune-branches", ALL),
    ("sink-splats", ALL),
    ("remove-dead-lanes", OPT | FAST),
    ("simplify-composites", ALL),
    ("number-values", ALL),
    ("forward-memory", ALL),
    ("remove-dead-code", ALL),
    ("unroll", OPT),
    ("unroll-fast", FAST),
    ("convert-branches", ALL),
    ("rewrite", OPT | MIN),
    ("rewrite-fast", FAST),
    ("reassociate", FAST),
    ("sparse-lanes", OPT),
    ("sparse-lanes-fast", FAST),
    ("trim-signatures", ALL),
    (END, ALL),
    // These make little work for the others, so once is enough.
    ("hoist-invariants", OPT | FAST),
    ("number-lanes", OPT | FAST),
    ("simplify-composites", OPT | FAST),
    ("number-values", OPT | FAST),
    ("remove-dead-code", OPT | FAST),
    ("remove-unused-items", ALL),
    ("minify", MIN),
];

impl Preset {
    pub(crate) fn passes(&self) -> impl Iterator<Item = &'static str> {
        SCHEDULE.iter().filter(|(_, presets)| presets & self.mask != 0).map(|&(name, _)| name)
    }
}

//! The IR as text (`.slir`). Printing what was read from printed text gives the same text.

pub(crate) mod attributes;
pub(crate) mod graph;
mod names;
mod print;
mod read;

pub(crate) use names::Names;
pub(crate) use print::{Line, LineKind, MarkKind, Printer, print};
pub(crate) use read::parse;
pub(crate) use read::{Reader, keep_ids};

/// The number after `slir` on the first line. Each version only adds to the last, so one reader takes them all.
pub(crate) const VERSION: u32 = 2;

//! Names for tensors: ASCII, each used once, and none of them a keyword.

use rustc_hash::{FxHashMap, FxHashSet};

/// NNEF's keywords, and the words that tract reads as numbers.
const RESERVED: [&str; 21] = [
    "version",
    "extension",
    "fragment",
    "graph",
    "tensor",
    "integer",
    "scalar",
    "logical",
    "string",
    "true",
    "false",
    "for",
    "in",
    "if",
    "else",
    "yield",
    "length_of",
    "shape_of",
    "range_of",
    "inf",
    "nan",
];

pub(crate) struct Names {
    taken: FxHashSet<String>,
    counts: FxHashMap<String, usize>,
}

impl Names {
    pub(crate) fn without(fixed: &[&str]) -> Names {
        Names {
            taken: RESERVED.iter().chain(fixed).map(|&name| name.to_owned()).collect(),
            counts: FxHashMap::default(),
        }
    }

    /// `wanted` itself if it is free and well formed.
    pub(crate) fn fresh(&mut self, wanted: &str) -> String {
        let mut stem: String = wanted.chars().map(|c| if c.is_ascii_alphanumeric() { c } else { '_' }).collect();
        // tract takes a word that only starts like a literal for one.
        let starts_like_literal = ["true", "false", "inf"].iter().any(|word| stem.starts_with(word));
        if starts_like_literal || !stem.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_') {
            stem.insert(0, '_');
        }
        let (count, mut name) = (self.counts.entry(stem.clone()).or_default(), stem.clone());
        while !self.taken.insert(name.clone()) {
            *count += 1;
            name = format!("{stem}{count}");
        }
        name
    }
}

//! What the compiler offers, whatever the shader.

use serde::Serialize;

use crate::passes;
use crate::registry::{self, OpHelp};

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "js", derive(tsify::Tsify))]
pub struct Catalog {
    pub presets: Vec<PresetHelp>,
    pub passes: Vec<PassHelp>,
    pub ops: Vec<OpHelp>,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "js", derive(tsify::Tsify))]
pub struct PresetHelp {
    pub name: &'static str,
    pub help: &'static str,
    /// Joined with commas, they do what the preset does.
    pub passes: Vec<&'static str>,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "js", derive(tsify::Tsify))]
pub struct PassHelp {
    pub name: &'static str,
    pub help: &'static str,
}

pub fn catalog() -> Catalog {
    Catalog {
        presets: passes::presets().into_iter().map(|(name, help, passes)| PresetHelp { name, help, passes }).collect(),
        passes: passes::catalog().into_iter().map(|(name, help)| PassHelp { name, help }).collect(),
        ops: registry::reference(),
    }
}

//! Placeholder.

use crate::diagnostic::Diagnostic;
use crate::options::{Format, Options};
use crate::registry::Stack;
use crate::source::SourceFile;
use crate::transform::{Pass, Pipeline};

/// What passes are made from.
pub(crate) struct Setup<'a> {
    pub options: &'a Options,
    pub registries: &'a Stack,
    /// The user's rules, if there are any.
    pub rules: Option<&'a SourceFile>,
    /// Makers of the passes that a program has registered; `options.passes` names them like any other.
    pub custom: &'a [Box<dyn Fn() -> Box<dyn Pass>>],
}

/// The pipeline that `options.passes` asks for: presets and pass names with commas, in any mix.
pub(crate) fn pipeline(_setup: &Setup) -> Result<Pipeline, Diagnostic> {
    Ok(Pipeline::default())
}

/// Adds the passes that a format needs before it can be written: flattening, for NNEF.
pub(crate) fn prepare_for(_format: Format, _setup: &Setup, _pipeline: &mut Pipeline) {}

/// The name and help of every pass.
pub(crate) fn catalog() -> Vec<(&'static str, &'static str)> {
    Vec::new()
}

/// The name, help and pass list of every preset. The list, joined with commas, behaves as the preset does.
pub(crate) fn presets() -> Vec<(&'static str, &'static str, Vec<&'static str>)> {
    ["none", "port", "opt", "fast", "min"].map(|name| (name, "", Vec::new())).into()
}

//! Back ends: each turns IR into one output format.

pub(crate) mod dot;
mod glsl;
mod json;
mod naga;
pub(crate) mod nnef;
mod onnx;
pub(crate) mod reflection;
mod restructure;
mod tensors;
mod text;
mod wgsl;

use std::ops::Range;

use crate::diagnostic::Diagnostic;
use crate::ir::{Id, Module, Place};
use crate::options::{Format, Options};
use crate::registry::Stack;
use crate::source::{Sources, Span};

/// Text, and where its parts came from.
#[derive(Clone, Debug, Default)]
pub(crate) struct Printed {
    pub text: String,
    /// In any order; they may nest.
    pub marks: Vec<Mark>,
}

/// Some bytes of an output, and the instruction that they spell.
#[derive(Clone, Debug)]
pub(crate) struct Mark {
    pub bytes: Range<usize>,
    pub place: Place,
}

impl Mark {
    /// Where in the source its instruction came from.
    pub(crate) fn origin(&self, module: &Module) -> Span {
        let function = module.functions.get(self.place.function);
        let function = function.filter(|function| self.place.inst.index() < function.id_bound());
        function.map_or(Span::NONE, |function| function[self.place.inst].span)
    }
}

/// What every back end works with.
pub(crate) struct Writer<'a> {
    pub options: &'a Options,
    pub registries: &'a Stack,
    pub sources: &'a Sources,
    /// A back end that returns `None` leaves an error.
    pub diagnostics: &'a mut Vec<Diagnostic>,
}

impl Writer<'_> {
    /// The output's bytes and marks, for a module that is legal for the format.
    pub(crate) fn write(&mut self, module: &Module, format: Format) -> Option<(Vec<u8>, Vec<Mark>)> {
        let unmarked = |text: String| Printed { text, marks: Vec::new() };
        let Printed { text, marks } = match format {
            Format::Wgsl => wgsl::print(module, self.diagnostics)?,
            Format::Glsl => glsl::print(module, self.diagnostics)?,
            Format::Spirv | Format::Hlsl | Format::Msl => {
                let written = naga::write(module, format, self.diagnostics);
                let bytes = written.map_err(|error| self.diagnostics.push(error)).ok()?;
                return Some((bytes, Vec::new()));
            }
            Format::Ir => unmarked(crate::text::print(module)),
            Format::Json => unmarked(json::write(module, self.sources)),
            Format::Dot => unmarked(dot::write(module)),
            Format::Nnef | Format::NnefTract => nnef::write(self, module, format)?,
            Format::Onnx => return Some((onnx::write(self, module)?, Vec::new())),
            Format::Reflection => {
                let reflection = reflection::reflect(module);
                unmarked(serde_json::to_string_pretty(&reflection).ok()? + "\n")
            }
        };
        Some((text.into_bytes(), marks))
    }
}

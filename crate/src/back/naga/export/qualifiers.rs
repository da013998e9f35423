//! The qualifiers that naga's IR has a place for, and a warning for the rest. `lowp`, `mediump` and `restrict` only
//! allow a GPU to do less, so nothing is lost with them.

use naga::MemoryDecorations;

use super::Exporter;
use crate::diagnostic::{Code, Diagnostic};
use crate::ir::{Global, Module, Space};
use crate::options::Format;
use crate::source::Span;

impl Exporter {
    pub(super) fn memory_decorations(&mut self, global: &Global) -> MemoryDecorations {
        let qualifiers = global.qualifiers;
        if !qualifiers.coherent && !qualifiers.volatile {
            return MemoryDecorations::empty();
        }
        let (name, format) = (self.ir[global.name].to_owned(), self.format.name());
        if !matches!(global.ty.space(), Some(Space::Storage | Space::StorageReadWrite)) {
            let message = format!("only buffers stay coherent in {format} output");
            self.warn_of_loss(global.span, format!("{message}: other workgroups may not see writes to `{name}`"));
            return MemoryDecorations::empty();
        }
        if qualifiers.volatile && self.format != Format::Spirv {
            self.warn_of_loss(global.span, format!("`{name}` is coherent in {format} output, but not volatile"));
        }
        // GLSL's `volatile` implies `coherent`. HLSL takes the word only for a buffer that can be written.
        let can_be_coherent = self.format != Format::Hlsl || global.ty.space() == Some(Space::StorageReadWrite);
        let mut decorations = MemoryDecorations::empty();
        decorations.set(MemoryDecorations::COHERENT, can_be_coherent);
        decorations.set(MemoryDecorations::VOLATILE, qualifiers.volatile);
        decorations
    }

    pub(super) fn warn_of_precise(&mut self, module: &Module) {
        let mut precise = Vec::new();
        for (_, function) in module.functions.iter() {
            precise.extend(function.definitions().map(|id| &function[id]).filter(|inst| inst.qualifiers.precise));
        }
        let declared = precise.iter().find(|inst| inst.name.is_some());
        if let Some(inst) = declared.or(precise.first()) {
            let format = self.format.name();
            let message = format!("{format} output does not keep `precise`: a driver may fuse or regroup this");
            self.warn_of_loss(inst.span, message);
        }
    }

    pub(super) fn warn_of_loss(&mut self, span: Span, message: String) {
        self.warnings.push(Diagnostic::warning(span, message).with_code(Code::Dropped));
    }
}

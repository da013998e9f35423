//! Warns at each flat varying if the target takes its value from another vertex of the primitive than the source does.
//! OpenGL takes the last and all others the first. No shader can mend that: the host has to reorder its indices.
//!
//! ```text
//! settings [provoking_vertex = last]                            =>   settings []
//! fragment fn @main(%id: f32 [location = 0, interpolation = flat])   warning: `id` is flat …
//! ```

use rustc_hash::FxHashSet;

use crate::diagnostic::{Code, Diagnostic};
use crate::ir::{Build, Function, Interpolation, Io, Module, ProvokingVertex, Sampling, Symbol, Type};
use crate::ops::Op;
use crate::options::Stage;
use crate::source::Span;
use crate::transform::{Context, Pass, Scope};

pub(crate) struct ChangeProvokingVertex {
    /// The target's, which for GLSL depends on the version that the module fits.
    pub target: fn(&Module) -> ProvokingVertex,
}

impl ChangeProvokingVertex {
    pub(crate) const TO_FIRST: Self = ChangeProvokingVertex { target: |_| ProvokingVertex::First };
}

impl Pass for ChangeProvokingVertex {
    fn name(&self) -> &'static str {
        "change-provoking-vertex"
    }

    fn help(&self) -> &'static str {
        "Warns where the target takes a flat varying from another vertex than the source does"
    }

    fn scope(&self) -> Scope {
        Scope::Module
    }

    fn transform_module(&mut self, cx: &mut Context) {
        let varyings = flat_varyings(cx.module());
        if varyings.is_empty() {
            return;
        }
        let (source, target) = (cx.module().settings.provoking_vertex, (self.target)(cx.module()));
        if source == target {
            return;
        }
        for (name, span) in varyings {
            let (name, source, target) = (&cx.module()[name], source.name(), target.name());
            let message = format!(
                "`{name}` is flat, and the provoking vertex differs: the source takes it from a primitive's {source} \
                 vertex, the output from its {target} vertex"
            );
            let advice = format!(
                "if the vertices disagree, rotate each primitive's indices so that its {source} comes {target}"
            );
            cx.report(Diagnostic::warning(span, message).with_code(Code::InterfaceChanged).with_note(advice));
        }
        cx.edit_settings().provoking_vertex = target;
    }
}

/// The location of a varying that takes the provoking vertex's value.
fn flat_location(io: Option<Io>) -> Option<u32> {
    let Some(Io::Location(at)) = io else { return None };
    let is_flat = at.interpolation == Some(Interpolation::Flat) && at.sampling != Some(Sampling::Either);
    is_flat.then_some(at.location)
}

/// Each once: where a fragment shader takes it, or else where a vertex shader sets it.
fn flat_varyings(module: &Module) -> Vec<(Symbol, Span)> {
    let members = |ty: Type| if let Type::Struct(id) = ty { &module.types[id].members[..] } else { &[] };
    let (mut inputs, mut outputs) = (Vec::new(), Vec::new());
    for (_, function) in module.entry_points() {
        let Some(entry) = &function.entry else { continue };
        if entry.stage == Stage::Vertex {
            for (at, member) in members(function.result).iter().enumerate() {
                if let Some(location) = flat_location(member.io) {
                    outputs.push((location, member.name, place_of_output(module, function, at)));
                }
            }
            continue;
        }
        for (&io, &param) in entry.inputs.iter().zip(function.params()) {
            let span = function[param].span.or(function.span);
            let own = (io, function[param].name.unwrap_or(function.name));
            let parts = members(function[param].ty).iter().map(|member| (member.io, member.name));
            for (io, name) in parts.chain([own]) {
                inputs.extend(flat_location(io).map(|location| (location, name, span)));
            }
        }
    }
    let mut seen = FxHashSet::default();
    let distinct = inputs.into_iter().chain(outputs).filter(|&(location, name, _)| seen.insert((location, name)));
    distinct.map(|(_, name, span)| (name, span)).collect()
}

/// The code that gives a member of the result its value.
fn place_of_output(module: &Module, function: &Function, member: usize) -> Span {
    for inst in function.walk().map(|id| &function[id]) {
        let is_in_result = || module.type_of(function, inst.args[0]).pointee() == Some(function.result);
        if inst.op == Op::Access && is_in_result() && module.as_index(inst.args[1]) == Some(member) {
            return inst.span.or(function.span);
        }
        if inst.op == Op::Construct
            && inst.ty == function.result
            && let Some(value) = inst.args[member].inst()
        {
            return function[value].span.or(function.span);
        }
    }
    function.span
}

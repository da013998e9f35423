//! What each stage may do and be connected to. These rules hold for every reader's result.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Builtin, Function, FunctionId, Interpolation, Io, Item, Module, Scalar, Space, Type};
use crate::diagnostic::Diagnostic;
use crate::ops::{Effect, Op};
use crate::options::Stage;
use crate::source::Span;

/// Every broken rule of a verified module.
pub(crate) fn verify_stages(module: &Module) -> Vec<Diagnostic> {
    let mut errors = Vec::new();
    for (id, function) in module.entry_points() {
        let Some(entry) = &function.entry else { continue };
        let mut checker = Checker { module, function, stage: entry.stage, errors: &mut errors };
        checker.code(id);
        checker.resources(entry.static_use.globals.iter().copied());
        let params = function.params().iter().zip(&entry.inputs);
        checker.connections(params.map(|(&param, &io)| (function[param].ty, io, function[param].span)), false);
        checker.connections([(function.result, entry.output, Span::NONE)], true);
    }
    errors
}

struct Checker<'a> {
    module: &'a Module,
    function: &'a Function,
    stage: Stage,
    errors: &'a mut Vec<Diagnostic>,
}

impl Checker<'_> {
    fn fail(&mut self, span: Span, message: String) {
        // The start of a function is enough to point to.
        let whole = self.function.span;
        let header = if whole.is_none() { whole } else { Span { end: whole.start + 1, ..whole } };
        let note = format!("in the {} shader `{}`", self.stage.name(), &self.module[self.function.name]);
        self.errors.push(Diagnostic::error(span.or(header), message).with_note(note));
    }

    fn code(&mut self, entry: FunctionId) {
        let module = self.module;
        for item in module.reachable_in_code(Item::Function(entry)) {
            match item {
                Item::Global(id)
                    if module.globals[id].ty.space() == Some(Space::Workgroup) && self.stage != Stage::Compute =>
                {
                    self.fail(module.globals[id].span, "only a compute shader can use workgroup memory".to_owned());
                }
                Item::Global(_) => {}
                Item::Function(id) => {
                    let function = &module.functions[id];
                    if let Some(inst) = function.walk().map(|id| &function[id]).find(|inst| !self.can_run(inst.op)) {
                        let name = inst.op.def().wgsl.name().unwrap_or(inst.op.def().name);
                        self.fail(inst.span, format!("a {} shader cannot use `{name}`", self.stage.name()));
                    }
                }
            }
        }
    }

    fn can_run(&self, op: Op) -> bool {
        match op.def().effect {
            _ if matches!(op, Op::Discard | Op::TerminateInvocation) => self.stage == Stage::Fragment,
            Effect::Derivative => self.stage == Stage::Fragment,
            Effect::Barrier => self.stage == Stage::Compute,
            Effect::Subgroup => self.stage != Stage::Vertex || self.module.settings.lenient.uniformity,
            _ => true,
        }
    }

    fn resources(&mut self, used: impl Iterator<Item = super::GlobalId>) {
        let (module, mut bound) = (self.module, FxHashMap::default());
        for global in used.map(|id| &module.globals[id]) {
            let name = &module[global.name];
            let binding =
                global.resource().and_then(|resource| resource.binding).filter(|_| !module.settings.lenient.bindings);
            if let Some(other) = binding.and_then(|binding| bound.insert(binding, name)) {
                self.fail(global.span, format!("`{name}` and `{other}` have the same group and binding"));
            }
            if global.ty.space() == Some(Space::StorageReadWrite)
                && self.stage == Stage::Vertex
                && !module.settings.lenient.access
            {
                self.fail(global.span, format!("`{name}` can be written, so a vertex shader cannot use it"));
            }
        }
    }

    fn connections(&mut self, ports: impl IntoIterator<Item = (Type, Option<Io>, Span)>, are_outputs: bool) {
        let (module, side) = (self.module, if are_outputs { "output" } else { "input" });
        let (mut builtins, mut locations) = (FxHashSet::default(), FxHashSet::default());
        let members = |(ty, io, span): (Type, Option<Io>, Span)| match (io, ty) {
            (None, Type::Struct(id)) => {
                module.types[id].members.iter().map(|member| (member.ty, member.io, span)).collect()
            }
            _ => vec![(ty, io, span)],
        };
        // GLSL and SPIR-V leave some of this to the pipeline, and their passes add it.
        let is_strict = !module.settings.lenient.edge_cases;
        for (ty, io, span) in ports.into_iter().flat_map(members) {
            let problem = match io {
                Some(Io::Builtin { builtin, .. }) if !has_builtin(self.stage, builtin, are_outputs) => {
                    format!("`{}` is no {side} of a {} shader", builtin.name(), self.stage.name())
                }
                Some(Io::Builtin { builtin, .. }) if !builtins.insert(builtin) => {
                    format!("`{}` is an {side} twice", builtin.name())
                }
                Some(Io::Location(_)) if self.stage == Stage::Compute => "a compute shader has no locations".to_owned(),
                Some(Io::Location(at)) if !locations.insert((at.location, at.blend_source)) => {
                    format!("two {side}s have the location {}", at.location)
                }
                Some(Io::Location(at))
                    if is_strict
                        && are_outputs == (self.stage == Stage::Vertex)
                        && ty.scalar().is_some_and(Scalar::is_integer)
                        && at.interpolation != Some(Interpolation::Flat) =>
                {
                    format!("location {} holds integers between stages, so it needs `@interpolate(flat)`", at.location)
                }
                _ => continue,
            };
            self.fail(span, problem);
        }
        if is_strict && are_outputs && self.stage == Stage::Vertex && !builtins.contains(&Builtin::Position) {
            self.fail(Span::NONE, "a vertex shader must return a `@builtin(position)`".to_owned());
        }
    }
}

fn has_builtin(stage: Stage, builtin: Builtin, is_output: bool) -> bool {
    use Builtin::*;
    match (stage, is_output) {
        (Stage::Vertex, false) => matches!(builtin, VertexIndex | InstanceIndex | ViewIndex),
        (Stage::Vertex, true) => matches!(builtin, Position | PointSize | ClipDistances),
        (Stage::Fragment, false) => {
            matches!(
                builtin,
                Position
                    | FrontFacing
                    | SampleIndex
                    | SampleMask
                    | PrimitiveIndex
                    | PointCoord
                    | ViewIndex
                    | SubgroupSize
                    | SubgroupInvocationId
            )
        }
        (Stage::Fragment, true) => matches!(builtin, FragDepth | SampleMask),
        (Stage::Compute, false) => matches!(
            builtin,
            LocalInvocationId
                | LocalInvocationIndex
                | GlobalInvocationId
                | WorkgroupId
                | NumWorkgroups
                | SubgroupId
                | NumSubgroups
                | SubgroupSize
                | SubgroupInvocationId
        ),
        (Stage::Compute, true) => false,
    }
}

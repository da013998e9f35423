//! What the shaders of one module share: uniforms by name, and varyings from the vertex to the fragment stage.

use rustc_hash::FxHashMap;

use super::interface::Variable;
use super::operand::Operand;
use super::{Context, Lowered, Unit};
use crate::diagnostic::Diagnostic;
use crate::ir::{Binding, FunctionId, Io, Location, Module, StructType, Type};
use crate::options::{DepthRange, Options, Origin, Stage};
use crate::source::Span;

pub struct Program {
    pub module: Module,
    /// Whether it is a vertex and a fragment shader.
    pub(super) is_pair: bool,
    /// Each struct by its definition without comments.
    pub(super) structs: FxHashMap<StructType, Type>,
    /// The helper for `texelFetch` on each type of texture.
    pub(super) fetchers: FxHashMap<Type, FunctionId>,
    uniforms: FxHashMap<String, Uniform>,
    /// The fragment shader's inputs, with whether it reads them, until the vertex shader is lowered.
    pub(super) varyings: Vec<(Variable, bool)>,
}

#[derive(Clone)]
struct Uniform {
    operand: Operand,
    binding: Option<Binding>,
    stage: Stage,
    span: Span,
}

impl Program {
    pub fn new(units: &[Unit], options: &Options) -> Program {
        let mut module = Module::default();
        let (origin, depth_range) = match units.iter().any(|unit| unit.version.vulkan) {
            true => (Origin::TopLeft, DepthRange::ZeroToOne),
            false => (Origin::BottomLeft, DepthRange::MinusOneToOne),
        };
        module.settings.origin = options.origin.unwrap_or(origin);
        module.settings.depth_range = options.depth_range.unwrap_or(depth_range);
        module.settings.lenient = crate::ir::Leniency::ALL;
        let (structs, fetchers, uniforms) = Default::default();
        Program { module, is_pair: units.len() > 1, structs, fetchers, uniforms, varyings: Vec::new() }
    }
}

impl Context<'_> {
    /// The other stage's uniform of this name, or else the one that `declare` makes.
    pub(super) fn shared_uniform(
        &mut self,
        name: &str,
        ty: Type,
        binding: Option<Binding>,
        declare: impl FnOnce(&mut Self) -> Lowered<Operand>,
    ) -> Lowered<Operand> {
        if !self.program.is_pair {
            return declare(self);
        }
        let other = self.program.uniforms.get(name).filter(|other| other.stage != self.stage);
        match other.filter(|other| other.binding.zip(binding).is_none_or(|(theirs, ours)| theirs == ours)).cloned() {
            Some(other) if self.operand_type(&other.operand) == ty => return Ok(other.operand),
            // Vulkan goes by binding alone, and each stage may see as much of a buffer as it needs.
            Some(other) if !self.version.vulkan => {
                let (ours, theirs) = (self.type_name(ty), self.type_name(self.operand_type(&other.operand)));
                let error = self.error(format!("the uniform `{name}` has a different type in each stage"));
                return Err(self.report(error.with_label(self.span(), ours).with_label(other.span, theirs)));
            }
            _ => {}
        }
        let operand = declare(self)?;
        let uniform = Uniform { operand: operand.clone(), binding, stage: self.stage, span: self.span() };
        self.program.uniforms.insert(name.to_owned(), uniform);
        Ok(operand)
    }

    /// Connects the vertex shader's outputs to the fragment shader's inputs: by location if both give one, else by name.
    pub(super) fn link_varyings(&mut self) {
        let inputs = std::mem::take(&mut self.program.varyings);
        let mut linked = Vec::new();
        for (input, is_read) in &inputs {
            let place = |variable: &Variable| variable.location().filter(|_| variable.is_placed).map(|at| at.location);
            let feeds = |output: &Variable| match (place(output), place(input)) {
                (Some(ours), Some(theirs)) => ours == theirs,
                _ => output.key == input.key,
            };
            let found = self.interface.variables.iter().position(|output| output.is_output && feeds(output));
            let at = found.unwrap_or_else(|| self.unwritten_output(input, *is_read));
            let (ours, theirs) = (self.interface.variables[at].ty, input.ty);
            if ours != theirs {
                let (ours, theirs, span) =
                    (self.type_name(ours), self.type_name(theirs), self.interface.variables[at].span);
                let error = Diagnostic::error(
                    input.span,
                    format!("the varying `{}` has a different type in each stage", input.key),
                );
                self.report(error.with_label(input.span, theirs).with_label(span, ours));
            }
            linked.push((at, input.io));
        }
        let is_taken = |at: Location| {
            inputs.iter().any(|(input, _)| input.location().is_some_and(|own| own.location == at.location))
        };
        for output in self.interface.variables.iter_mut().filter(|variable| variable.is_output) {
            output.is_placed &= !output.location().is_some_and(is_taken);
        }
        for (at, io) in linked {
            (self.interface.variables[at].io, self.interface.variables[at].is_placed) = (io, true);
        }
    }

    /// WebGPU wants an output for every input, even for one that is never read.
    fn unwritten_output(&mut self, input: &Variable, is_read: bool) -> usize {
        if is_read {
            let error = Diagnostic::error(input.span, format!("the vertex shader has no output for `{}`", input.key));
            let outputs = self.interface.variables.iter().filter(|variable| variable.is_output);
            self.report(error.with_suggestion(&input.key, outputs.map(|output| output.key.as_str())));
        }
        let name = input.key.rsplit('.').next().unwrap_or_default();
        self.stage_variable(name, input.ty, true, Io::location(0));
        self.interface.variables.len() - 1
    }
}

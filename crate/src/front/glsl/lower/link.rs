//! What the shaders of one module share: uniforms by name, equal globals, the heading, and the varyings.

use rustc_hash::{FxHashMap, FxHashSet};

use super::interface::Variable;
use super::operand::Operand;
use super::{Context, Lowered, Unit};
use crate::diagnostic::{Code, Diagnostic};
use crate::ir::{
    Binding, Build, Global, GlobalId, GlobalKind, Interpolation, Io, Location, Module, ProvokingVertex, StructType,
    Symbol, Type,
};
use crate::options::{DepthRange, Format, Options, Origin, Stage};
use crate::source::Span;

pub(crate) struct Program {
    pub module: Module,
    /// Whether it is a vertex and a fragment shader.
    pub(super) is_pair: bool,
    /// Each struct by its definition without comments.
    pub(super) structs: FxHashMap<StructType, Type>,
    /// The fragment shader's constants and plain variables, by name.
    globals: FxHashMap<Symbol, Vec<GlobalId>>,
    uniforms: FxHashMap<String, Uniform>,
    /// The fragment shader's inputs, with whether it reads them, until the vertex shader is lowered.
    varyings: Vec<(Variable, bool)>,
}

#[derive(Clone)]
struct Uniform {
    operand: Operand,
    binding: Option<Binding>,
    stage: Stage,
    span: Span,
}

impl Program {
    pub(crate) fn new(units: &[Unit], options: &Options) -> Program {
        let mut module = Module::default();
        let (origin, depth_range) = match units.iter().any(|unit| unit.version.vulkan) {
            true => (Origin::TopLeft, DepthRange::ZeroToOne),
            false => (Origin::BottomLeft, DepthRange::MinusOneToOne),
        };
        module.settings.origin = options.origin.unwrap_or(origin);
        module.settings.depth_range = options.depth_range.unwrap_or(depth_range);
        module.settings.lenient = crate::ir::Leniency::ALL;
        let (structs, globals, uniforms) = Default::default();
        Program { module, is_pair: units.len() > 1, structs, globals, uniforms, varyings: Vec::new() }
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

    /// Adds a constant or a plain variable, unless the other stage has an equal one. Each invocation has its own copy
    /// of a variable, so the stages do not see each other's.
    pub(super) fn shared_global(&mut self, global: Global) -> GlobalId {
        let reserved = self.constants.reserved.remove(&global.span);
        let program = &mut *self.program;
        let add = |module: &mut Module, global: Global| {
            let id = reserved.unwrap_or_else(|| module.globals.reserve());
            module.globals.set(id, Some(global.into()));
            id
        };
        // A GLSL file holds one stage, which keeps its own globals with their own precision.
        if program.is_pair && self.stage == Stage::Fragment && self.options.to != Some(Format::Glsl) {
            let name = global.name;
            let id = add(&mut program.module, global);
            program.globals.entry(name).or_default().push(id);
            return id;
        }
        for &id in program.globals.get(&global.name).into_iter().flatten() {
            let other = &mut program.module.globals[id];
            let has_same_value = matches!(global.kind, GlobalKind::Constant(_)) || other.init == global.init;
            if other.kind == global.kind && other.ty == global.ty && has_same_value {
                other.comment = other.comment.or(global.comment);
                return id;
            }
        }
        add(&mut program.module, global)
    }

    /// Adds to the comment at the top of the module, without repeating what the other stage has said there.
    pub(super) fn add_to_heading(&mut self, mut comment: Option<Symbol>) {
        let heading = self.module().settings.comment;
        if let (Some(earlier), Some(later), Stage::Vertex, true) = (heading, comment, self.stage, self.program.is_pair)
        {
            let news = without_repetitions(&self.module()[earlier], &self.module()[later]);
            comment = (!news.is_empty()).then(|| self.program.module.symbol(&news));
        }
        self.program.module.settings.comment = self.join_comments(heading, comment);
    }

    /// Takes in the inputs of a fragment shader or the outputs of a vertex shader, with their locations.
    pub(super) fn note_varyings(&mut self, variables: &[Variable], used: &FxHashSet<GlobalId>) {
        let varyings: Vec<&Variable> = variables.iter().filter(|variable| variable.location().is_some()).collect();
        let is_flat =
            |varying: &&Variable| varying.location().is_some_and(|at| at.interpolation == Some(Interpolation::Flat));
        if !self.version.vulkan && varyings.iter().any(is_flat) {
            self.program.module.settings.provoking_vertex = ProvokingVertex::Last;
        }
        if !self.program.is_pair {
            self.warn_of_guessed_locations(&varyings);
        } else if self.stage == Stage::Fragment {
            let with_use = |input: &Variable| (input.clone(), used.contains(&input.global));
            self.program.varyings = varyings.into_iter().map(with_use).collect();
        }
    }

    /// OpenGL links varyings by name, and a stage by itself cannot know which names the other has.
    fn warn_of_guessed_locations(&mut self, varyings: &[&Variable]) {
        let has_locations = match self.options.to {
            Some(Format::Glsl) => !self.version.is_webgl(),
            Some(Format::Nnef | Format::NnefTract | Format::Onnx | Format::Ir | Format::Json | Format::Dot) => false,
            _ => true,
        };
        // A fragment shader can only take a vertex shader's one output.
        let is_certain = self.stage == Stage::Vertex && varyings.len() == 1;
        let mut guessed: Vec<&Variable> = varyings.iter().copied().filter(|varying| !varying.is_placed).collect();
        let Some(first) = guessed.first().map(|varying| varying.span).filter(|_| has_locations && !is_certain) else {
            return;
        };
        guessed.sort_by_key(|varying| &varying.key);
        let place =
            |varying: &&Variable| format!("`{}` is {}", varying.key, varying.location().unwrap_or_default().location);
        let places: Vec<String> = guessed.iter().map(place).collect();
        let other = if self.stage == Stage::Vertex { "fragment" } else { "vertex" };
        let message = format!(
            "varyings without a location are numbered in the order of their names, which fits the {other} shader \
             only if it declares the same ones"
        );
        let warning =
            Diagnostic::warning(first, message).with_code(Code::InterfaceChanged).with_note(places.join(", "));
        self.diagnostics.push(warning.with_note("to be sure, compile both stages together or give each a location"));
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

/// A comment without the first lines and the whole paragraphs that an earlier one has too.
fn without_repetitions(earlier: &str, later: &str) -> String {
    let common = earlier.lines().zip(later.lines()).take_while(|(a, b)| a == b).count();
    let rest = later.lines().skip(common).collect::<Vec<_>>().join("\n");
    let known: FxHashSet<&str> = earlier.split("\n\n").collect();
    let paragraphs = rest.trim_start_matches('\n').split("\n\n");
    paragraphs.filter(|paragraph| !known.contains(paragraph)).collect::<Vec<_>>().join("\n\n")
}

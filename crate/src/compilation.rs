//! A finished compilation: its messages, its outputs and its trace.

use std::borrow::Cow;

use crate::back::{self, Mark, Writer};
use crate::diagnostic::{Code, Diagnostic};
use crate::eval::{self, Inputs, Run};
use crate::ir::Module;
use crate::options::{Format, Language, Options};
use crate::passes::{self, Setup};
use crate::registry::Stack;
use crate::report::{self, Error};
use crate::source::{Sources, Span};
use crate::transform::{Pipeline, TargetRun, Trace};

/// What [`Compiler::compile`](crate::Compiler::compile) gives, whether or not it succeeded.
pub struct Compilation {
    /// The first input's file name, without its folder and extensions.
    pub(crate) stem: String,
    pub(crate) options: Options,
    pub(crate) language: Language,
    pub(crate) registries: Stack,
    pub(crate) sources: Sources,
    /// The names of the includes and tensors that were read.
    pub(crate) loaded_files: Vec<String>,
    /// The signatures of the functions, if the source has no entry point.
    pub(crate) library_functions: Vec<String>,
    pub(crate) diagnostics: Vec<Diagnostic>,
    /// Those of them that are errors only for WGSL output.
    pub(crate) wgsl_errors: Vec<Diagnostic>,
    /// After the last pass that ran.
    pub(crate) module: Option<Module>,
    /// If the passes for [`Options::to`] ran. Their warnings and errors belong to that format's output.
    pub(crate) target_run: Option<TargetRun>,
    pub(crate) trace: Trace,
}

/// A shader in one format.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Output {
    /// The format that was asked for.
    pub format: Format,
    /// UTF-8 for every format but SPIR-V and ONNX.
    pub bytes: Vec<u8>,
    /// What this format could not keep.
    pub warnings: Vec<Diagnostic>,
    pub(crate) marks: Vec<Mark>,
    /// For each mark, its place in the source.
    pub(crate) origins: Vec<Span>,
}

impl Output {
    /// `None` for SPIR-V and ONNX.
    pub fn text(&self) -> Option<&str> {
        std::str::from_utf8(&self.bytes).ok().filter(|_| !matches!(self.format, Format::Spirv | Format::Onnx))
    }

    /// An NNEF graph as a `.nnef.tgz`; `None` for any other format.
    pub fn archive(&self) -> Option<Vec<u8>> {
        matches!(self.format, Format::Nnef | Format::NnefTract).then(|| back::nnef::archive(&self.bytes))
    }
}

impl Compilation {
    /// The language that the input was read as.
    pub fn language(&self) -> Language {
        self.language
    }

    /// The errors and warnings from reading the input and from the passes.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    /// The texts that spans point into.
    pub fn sources(&self) -> &Sources {
        &self.sources
    }

    /// Diagnostics as a terminal shows them, with the lines of source that they point to.
    pub fn render(&self, diagnostics: &[Diagnostic]) -> String {
        report::render(&self.sources, diagnostics)
    }

    pub(crate) fn error(&self, diagnostics: Vec<Diagnostic>) -> Error {
        Error { rendered: self.render(&diagnostics), diagnostics }
    }

    /// Whether the input was read and every pass ran without an error.
    pub fn succeeded(&self) -> bool {
        !self.diagnostics.iter().any(Diagnostic::is_error)
    }

    /// The IR after the last pass.
    pub fn module(&self) -> Result<&Module, Error> {
        let module = self.module.as_ref().filter(|_| self.succeeded());
        module.ok_or_else(|| self.error(self.diagnostics.clone()))
    }

    /// The IR before the passes for [`Options::to`]: the same for every target.
    pub(crate) fn portable(&self) -> Result<Cow<'_, Module>, Error> {
        let mut module = Cow::Borrowed(self.module()?);
        if let Some(run) = &self.target_run {
            run.before.restore(module.to_mut());
        }
        Ok(module)
    }

    /// The name of each step of the trace: `lower`, then the passes. There are none unless [`Options::trace`] is on.
    pub fn steps(&self) -> impl ExactSizeIterator<Item = &'static str> {
        self.trace.steps.iter().map(|step| step.pass)
    }

    /// The IR after a step of the trace. The steps up to a pass that failed are there too.
    pub fn module_at(&self, step: usize) -> Result<Module, Error> {
        let last = self.module.as_ref().map_or_else(|| self.module(), Ok)?;
        self.trace
            .module_at(step, last)
            .ok_or_else(|| self.error(vec![Diagnostic::error(Span::NONE, format!("the trace has no step {step}"))]))
    }

    /// Runs the result in the interpreter, with the size and values of the options.
    pub fn run(&self) -> Result<Run, Error> {
        self.run_on(&Inputs::from(&self.options))
    }

    /// Runs the result in the interpreter, on the user's own data.
    pub fn run_on(&self, inputs: &Inputs) -> Result<Run, Error> {
        self.interpret(|module| eval::run(module, inputs))
    }

    /// Dispatches a compute shader, and gives its buffers and storage textures as a host would read them back.
    pub fn dispatch(&self, inputs: &Inputs) -> Result<eval::Results, Error> {
        self.interpret(|module| eval::results(module, inputs))
    }

    /// Runs the result and reports what would differ from one GPU to the next. Passes can hide faults: use `none`.
    pub fn sanitize(&self, inputs: &Inputs) -> Result<eval::Findings, Error> {
        self.interpret(|module| eval::sanitize(module, inputs, self.ignores_alpha(), &|_| {}))
    }

    /// Runs the result and counts the operations that it executes.
    pub fn profile(&self, inputs: &Inputs) -> Result<eval::Profile, Error> {
        self.interpret(|module| eval::profile(module, &self.sources, inputs, &|_| {}))
    }

    fn interpret<T>(&self, run: impl FnOnce(&Module) -> Result<T, Diagnostic>) -> Result<T, Error> {
        run(&*self.portable()?).map_err(|error| self.error(vec![error]))
    }

    /// Shadertoy shows its Image tab as opaque.
    pub(crate) fn ignores_alpha(&self) -> bool {
        self.language == Language::Shadertoy
            && self.module.as_ref().is_some_and(|module| !module.settings.draws_to_texture)
    }

    /// The bytes for the storage buffer `weights`, if the input is a network too large for literals.
    pub fn weights(&self) -> Option<Vec<u8>> {
        let module = self.portable().ok()?;
        let content = module.globals.iter().find_map(|(id, _)| module.content(id))?;
        Some(module.constants[content].lanes.iter().flat_map(|&bits| (bits as u32).to_le_bytes()).collect())
    }

    /// The result in a format. It is the same whatever [`Options::to`] was.
    pub fn output(&self, format: Format) -> Result<Output, Error> {
        self.write(None, format)
    }

    /// The shader as it was after a step of the trace.
    pub fn output_at(&self, step: usize, format: Format) -> Result<Output, Error> {
        self.write(Some(step), format)
    }

    fn write(&self, step: Option<usize>, format: Format) -> Result<Output, Error> {
        let Compilation { options, registries, sources, .. } = self;
        if format == Format::Wgsl && !self.wgsl_errors.is_empty() {
            return Err(self.error(self.wgsl_errors.clone()));
        }
        let (module, mut diagnostics) = self.legalized(step, format)?;
        if format == Format::Glsl && options.fits_a_host() {
            let message = "GLSL output keeps the source's names, bindings and loose uniforms";
            let note = "`--rename`, `--bind` and `--block` are for WGSL, SPIR-V, HLSL and MSL";
            diagnostics.push(Diagnostic::warning(Span::NONE, message).with_note(note).with_code(Code::BadOption));
        }
        match (Writer { options, registries, sources, diagnostics: &mut diagnostics }).write(&module, format) {
            Some((bytes, marks)) => {
                let origins = marks.iter().map(|mark| mark.origin(&module)).collect();
                Ok(Output { format, bytes, warnings: diagnostics, marks, origins })
            }
            None => Err(self.error(diagnostics.into_iter().map(|it| it.or_code(Code::Unsupported)).collect())),
        }
    }

    /// The IR after a step, or the last, made legal for a format, and the warnings on the way there.
    pub(crate) fn legalized(
        &self,
        step: Option<usize>,
        format: Format,
    ) -> Result<(Cow<'_, Module>, Vec<Diagnostic>), Error> {
        let own_run = self.target_run.as_ref().filter(|_| self.options.to == Some(format));
        let is_target_step = step.and_then(|step| self.trace.steps.get(step)).is_some_and(|step| step.for_target);
        // One language's passes drop what another has, and the reflection describes the source's types.
        let is_other_language = format.is_shader() && self.options.to.is_some_and(Format::is_shader);
        let needs_portable = is_other_language || format == Format::Reflection;
        let mut module = match step {
            Some(_) if is_target_step && own_run.is_none() && needs_portable => self.portable()?,
            Some(step) => Cow::Owned(self.module_at(step)?),
            None if own_run.is_some() => Cow::Borrowed(self.module()?),
            None => self.portable()?,
        };
        // A pass that has already run does not warn again.
        let earlier = own_run.filter(|_| step.is_none() || is_target_step);
        let mut diagnostics = earlier.map_or(Vec::new(), |run| run.diagnostics.clone());
        let is_finished = earlier.is_some() && step.is_none() && self.options.stop_after.is_none();
        if !is_finished && !diagnostics.iter().any(Diagnostic::is_error) {
            let mut later = self.run_target_passes(&mut module, format);
            later.retain(|diagnostic| !diagnostics.contains(diagnostic));
            diagnostics.extend(later);
        }
        // Every Shadertoy host gives `iResolution`.
        diagnostics.retain(|it| self.language != Language::Shadertoy || it.code != Code::TargetSizeAdded);
        if !diagnostics.iter().any(Diagnostic::is_error) {
            diagnostics.extend(passes::verify_for(format, &module).err());
        }
        match diagnostics.iter().any(Diagnostic::is_error) {
            true => Err(self.error(diagnostics)),
            false => Ok((module, diagnostics)),
        }
    }

    fn run_target_passes(&self, module: &mut Cow<Module>, format: Format) -> Vec<Diagnostic> {
        let Compilation { options, registries, .. } = self;
        let mut pipeline = Pipeline::default();
        passes::prepare_for(format, &Setup { options, registries, rules: None, custom: &[] }, &mut pipeline);
        if pipeline.is_empty() {
            return Vec::new();
        }
        let whole = Options { stop_after: None, ..options.clone() };
        let (_, target_run) = pipeline.run(module.to_mut(), &whole, &mut Trace::default(), &|_, _| {});
        target_run.map_or(Vec::new(), |run| run.diagnostics)
    }
}

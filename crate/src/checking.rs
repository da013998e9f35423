//! The check of a whole compilation: each pass, and then the output, which is read back for the purpose.

use crate::compilation::{Compilation, Output};
use crate::compiler::Compiler;
use crate::eval::{Checker, Linkage, Reading, Verdict};
use crate::input::Input;
use crate::ir::Module;
use crate::options::{Dialect, Format, Language, Options};

/// What the verdict on the output is called.
const OUTPUT: &str = "output";

/// The verdicts of [`Compilation::check`]. Steps that are skipped, with `nth` or `skip`, are not run.
pub struct Verdicts<'a> {
    compilation: &'a Compilation,
    checker: Option<Checker>,
    /// The step that the next verdict is on.
    step: usize,
}

impl Verdicts<'_> {
    /// Tries at most this many sets of inputs, and at least one. Fewer are quicker, and find less.
    pub fn with_scenes(mut self, most: u64) -> Self {
        self.checker = self.checker.or_else(|| self.compilation.first_checker());
        if let Some(checker) = &mut self.checker {
            checker.limit_scenes(most);
        }
        self
    }

    /// Follows what some steps did to the interface, without running them.
    fn pass_over(&mut self, count: usize) {
        let compilation = self.compilation;
        let steps = compilation.trace.steps.iter().enumerate().skip(self.step).take(count);
        for (index, step) in steps.filter(|(_, step)| step.changed || !step.interface.is_empty()) {
            self.checker = self.checker.take().or_else(|| compilation.first_checker());
            if let (Some(checker), Ok(module)) = (&mut self.checker, compilation.module_at(index)) {
                checker.skip(module, &step.interface);
            }
        }
        self.step = self.step.saturating_add(count);
    }
}

impl Iterator for Verdicts<'_> {
    type Item = Verdict;

    fn next(&mut self) -> Option<Verdict> {
        let verdict = self.compilation.check_next(&mut self.checker, self.step)?;
        self.step += 1;
        Some(verdict)
    }

    fn nth(&mut self, skipped: usize) -> Option<Verdict> {
        self.pass_over(skipped);
        self.next()
    }
}

impl Compilation {
    /// Runs the shader before and after each pass of the trace, as the iterator advances. This is testing, not proof.
    ///
    /// The first verdict is on step 1. If [`Options::to`] is a shading language, the last is on the output itself.
    pub fn check(&self) -> Verdicts<'_> {
        Verdicts { compilation: self, checker: None, step: 1 }
    }

    /// What each verdict of [`Compilation::check`] is on: the passes by name, and then perhaps `output`.
    pub fn checked_steps(&self) -> impl Iterator<Item = &'static str> {
        self.steps().skip(1).chain(self.checks_output().then_some(OUTPUT))
    }

    /// Only the last verdict of [`Compilation::check`]: reads an output back, runs it and compares it with the IR
    /// after the last pass. Its format must be that of [`Options::to`].
    pub fn check_output(&self, output: &Output) -> Verdict {
        let mut verdicts = self.check();
        verdicts.pass_over(self.trace.steps.len().saturating_sub(1));
        match verdicts.checker.or_else(|| self.first_checker()) {
            Some(checker) => self.compare_output(checker, output),
            None => not_checked("the shader did not compile"),
        }
    }

    /// Without a trace, the last state is the only one.
    fn first_checker(&self) -> Option<Checker> {
        let first = self.module_at(0).or_else(|_| self.module().cloned()).ok()?;
        Some(Checker::new(first, &self.options))
    }

    /// Whether the check ends with a verdict on the output.
    pub(crate) fn checks_output(&self) -> bool {
        let is_shader =
            matches!(self.options.to, Some(Format::Wgsl | Format::Glsl | Format::Spirv | Format::Hlsl | Format::Msl));
        is_shader && !self.trace.steps.is_empty()
    }

    /// The verdict on the step after the last that `checker` saw. The output counts as the step after the last pass.
    pub(crate) fn check_next(&self, checker: &mut Option<Checker>, step: usize) -> Option<Verdict> {
        let is_output = self.checks_output() && step == self.trace.steps.len();
        if step >= self.trace.steps.len() && !is_output {
            return None;
        }
        let mut current = checker.take().or_else(|| self.first_checker())?;
        if is_output {
            return Some(match self.output(self.options.to?) {
                Ok(output) => self.compare_output(current, &output),
                Err(error) => not_checked(&format!("there is no output: {}", first_message(&error))),
            });
        }
        let pass = &self.trace.steps[step];
        let verdict = current.step(self.module_at(step).ok()?, pass.exact, &pass.interface);
        *checker = Some(current);
        Some(verdict)
    }

    fn compare_output(&self, checker: Checker, output: &Output) -> Verdict {
        if self.options.to != Some(output.format) {
            return not_checked(&format!("the passes did not prepare the shader for {}", output.format.name()));
        }
        // The rest of the target's passes then run on the way to the output, and leave no steps to follow.
        if self.options.stop_after.is_some() {
            return not_checked("the passes were told to stop early");
        }
        let Ok(written) = self.module() else { return not_checked("the shader did not compile") };
        match read_back(output, written) {
            Ok((module, reading)) => checker.output(module, reading),
            Err(reason) => not_checked(&reason),
        }
    }
}

fn not_checked(reason: &str) -> Verdict {
    Verdict::NotChecked { reason: reason.to_owned() }
}

fn first_message(error: &crate::Error) -> &str {
    error.diagnostics.iter().find(|diagnostic| diagnostic.is_error()).map_or("", |diagnostic| &diagnostic.message)
}

/// Reads an output as its consumer would, knowing nothing of where it came from but its stage.
fn read_back(output: &Output, written: &Module) -> Result<(Module, Reading), String> {
    let mut options = Options { passes: "none".to_owned(), ..Options::default() };
    let mut reading = Reading { linkage: Linkage::ByNumber(written.bindings()), keeps_outside_loads: false };
    match output.format {
        Format::Wgsl => {
            options.from = Some(Language::Wgsl);
            reading.keeps_outside_loads = true;
        }
        Format::Spirv => options.from = Some(Language::Spirv),
        Format::Glsl => {
            options.from = Some(Language::Glsl);
            options.role = Some(crate::options::Role::Image);
            options.stage = written.entry_points().find_map(|(_, function)| Some(function.entry.as_ref()?.stage));
            if is_for_webgl(output) {
                reading.linkage = Linkage::ByName;
            } else {
                options.dialect = Some(Dialect::Vulkan);
            }
        }
        other => return Err(format!("there is no reader for {} output", other.name().to_uppercase())),
    }
    let compilation = Compiler::new(options).compile(&[Input::new(OUTPUT, output.bytes.clone())]);
    match compilation.module() {
        Ok(module) => {
            let mut module = module.clone();
            // No output says what it is drawn to.
            module.settings.draws_to_texture = written.settings.draws_to_texture;
            Ok((module, reading))
        }
        Err(error) => Err(format!("the output cannot be read back: {}", first_message(&error))),
    }
}

fn is_for_webgl(output: &Output) -> bool {
    let version = output.text().unwrap_or_default().lines().find(|line| line.starts_with("#version"));
    version.is_some_and(|line| line.trim_end().ends_with(" es"))
}

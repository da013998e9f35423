//! The commands that go through a compilation step by step: `trace` and `check`.

use super::arguments::Shader;
use super::terminal::{BAD_INPUT, Outcome, finish, print, report};
use super::workspace::Workspace;
use crate::eval::Verdict;
use crate::view::{Inspector, step_title};
use crate::{Code, Compilation, Diagnostic, Format, Severity, Span};

fn open_traced(shader: &Shader) -> Outcome<Workspace<'_>> {
    let mut workspace = Workspace::open(shader, Some(shader.to.unwrap_or(Format::Wgsl)))?;
    workspace.options.trace = true;
    Ok(workspace)
}

pub(super) fn trace(shader: &Shader, json: bool) -> Outcome {
    let workspace = open_traced(shader)?;
    let inspector = Inspector::new(workspace.compile(workspace.main_pass()?));
    if json {
        print(inspector.trace_json().as_bytes())?;
    } else {
        inspector.trace_text().try_for_each(|step| print(step.as_bytes()))?;
    }
    finish(inspector.compilation())?;
    finish_target(shader, inspector.compilation())
}

pub(super) fn check(shader: &Shader) -> Outcome {
    let workspace = open_traced(shader)?;
    let chosen = workspace.chosen()?;
    let mut outcome = Ok(());
    for &pass in &chosen {
        if chosen.len() > 1 {
            print(format!("== {}\n", workspace.project.passes[pass].name).as_bytes())?;
        }
        outcome = outcome.and(check_pass(shader, &workspace.compile(pass)));
    }
    outcome
}

fn check_pass(shader: &Shader, compilation: &Compilation) -> Outcome {
    finish(compilation)?;
    if compilation.checked_steps().next().is_none() {
        return print(b"No pass ran, so there is nothing to compare.\n");
    }
    let mut outcome = Ok(());
    for (index, (name, verdict)) in compilation.checked_steps().zip(compilation.check()).enumerate() {
        let step = compilation.trace.steps.get(index + 1);
        let title = step_title(name, step.map_or(0, |step| step.round));
        print(format!("{title}: {verdict}\n").as_bytes())?;
        if let Verdict::Differs(difference) = verdict {
            let span = difference.first.map_or(Span::NONE, |first| first.span);
            let culprit = if step.is_some() { format!("the pass `{name}`") } else { "writing the output".to_owned() };
            let error = Diagnostic::error(span, format!("{culprit} changed the shader's result"));
            report(compilation.sources(), &[error]);
            outcome = Err(BAD_INPUT);
        }
    }
    print(b"This is testing on seeded inputs, not proof.\n")?;
    finish_target(shader, compilation).and(outcome)
}

/// Prints what the target's passes said. A refusal fails the command only if the user asked for that target.
fn finish_target(shader: &Shader, compilation: &Compilation) -> Outcome {
    let Some(run) = &compilation.target_run else { return Ok(()) };
    let is_refused = run.diagnostics.iter().any(Diagnostic::is_error);
    let has_bad_option = run.diagnostics.iter().any(|diagnostic| diagnostic.code == Code::BadOption);
    if shader.to.is_some() || has_bad_option {
        report(compilation.sources(), &run.diagnostics);
        return if is_refused { Err(BAD_INPUT) } else { Ok(()) };
    }
    let note = "so the passes for WGSL stopped here; `--to` chooses another target";
    for error in run.diagnostics.iter().filter(|diagnostic| diagnostic.is_error()) {
        let warning = Diagnostic { severity: Severity::Warning, ..error.clone() };
        report(compilation.sources(), &[warning.with_note(note)]);
    }
    Ok(())
}

//! `shaderlens compile`.

use std::fs;
use std::path::Path;

use serde::Serialize;

use super::arguments::Shader;
use super::destination::format_named_by;
use super::terminal::{BAD_USAGE, Outcome, STANDARD_STREAM, cannot, fail, finish, json, print, shown};
use super::workspace::Workspace;
use crate::project::{Project, ProjectPass};
use crate::registry::nnef::GRAPH_FILE;
use crate::{Compilation, Diagnostic, Format, Options, Output, Span, Stage, report};

const WIRING_FILE: &str = "project.json";
const WIRING_VERSION: u32 = 1;

/// How the outputs of a project are drawn.
#[derive(Serialize)]
struct Wiring<'a> {
    version: u32,
    title: &'a str,
    /// Their `files` are the outputs.
    passes: Vec<ProjectPass>,
}

pub(super) fn compile(shader: &Shader, path: Option<&Path>) -> Outcome {
    let path = path.filter(|&path| path != STANDARD_STREAM);
    let named = path.and_then(format_named_by);
    let format = shader.to.or(named).unwrap_or(Format::Wgsl);
    let folder = path.filter(|_| named.is_none() && shader.tab.is_none());
    if let Some(folder) = folder {
        match &Workspace::open_all(shader, Some(format))?[..] {
            [lone] if lone.project.passes[0].role.is_none() => return write_one(lone, 0, format, path),
            [only] => return write_project(only, format, folder),
            list => {
                let write = |(index, each)| write_project(each, format, &folder.join(format!("{}", index + 1)));
                return list.iter().enumerate().map(write).fold(Ok(()), Outcome::and);
            }
        }
    }
    let mut workspace = Workspace::open(shader, Some(format))?;
    let passes = &workspace.project.passes;
    // The passes of an ISF filter are one shader.
    if shader.tab.is_none() && passes.iter().all(|pass| pass.files == passes[0].files && !pass.set.is_empty()) {
        workspace.project = Project::of_one(&workspace.project.files);
    }
    match workspace.chosen()?[..] {
        [only] => write_one(&workspace, only, format, path),
        ref all => {
            let error = Diagnostic::error(Span::NONE, format!("this project has {} passes", all.len()));
            Err(fail(error.with_note("`-o DIR` writes all of them, and `--tab image` one"), BAD_USAGE))
        }
    }
}

fn output(compilation: &Compilation, format: Format) -> Outcome<Output> {
    let output = shown(compilation, compilation.output(format))?;
    report::print(compilation.sources(), &output.warnings);
    Ok(output)
}

fn write_one(workspace: &Workspace, pass: usize, format: Format, path: Option<&Path>) -> Outcome {
    let compilation = workspace.compile(pass);
    finish(&compilation)?;
    let output = output(&compilation, format)?;
    let weights = compilation.weights().filter(|_| format.is_shader());
    let Some(path) = path else {
        if weights.is_some() {
            let warning =
                Diagnostic::warning(Span::NONE, "this network's weights are in a buffer, which is not printed");
            report::print(compilation.sources(), &[warning.with_note("`-o FILE` writes it beside the shader")]);
        }
        return print(&output.bytes);
    };
    if let Some(weights) = weights {
        workspace.save(&compilation, &path.with_extension("weights.bin"), &weights)?;
    }
    let is_archive =
        path.extension().is_some_and(|extension| ["tgz", "gz"].iter().any(|end| extension.eq_ignore_ascii_case(end)));
    match output.archive() {
        Some(archive) if is_archive => workspace.save(&compilation, path, &archive),
        Some(_) => {
            fs::create_dir_all(path).map_err(|error| cannot("write", path, &error))?;
            workspace.save(&compilation, &path.join(GRAPH_FILE), &output.bytes)
        }
        None => workspace.save(&compilation, path, &output.bytes),
    }
}

/// Nothing is written unless every pass has an output.
fn write_project(workspace: &Workspace, format: Format, folder: &Path) -> Outcome {
    let compilations = workspace.compile_all()?;
    let mut wiring = Wiring { version: WIRING_VERSION, title: &workspace.project.title, passes: Vec::new() };
    let mut files = Vec::new();
    for (pass, compilation) in workspace.project.passes.iter().zip(&compilations) {
        let outputs = outputs_of(workspace, pass, compilation, format)?;
        wiring
            .passes
            .push(ProjectPass { files: outputs.iter().map(|(name, _)| name.clone()).collect(), ..pass.clone() });
        files.extend(outputs);
    }
    files.push((WIRING_FILE.to_owned(), json(&wiring)));
    fs::create_dir_all(folder).map_err(|error| cannot("write", folder, &error))?;
    files.iter().try_for_each(|(name, bytes)| workspace.save(&compilations[0], &folder.join(name), bytes))
}

/// A GLSL file holds one stage, so a pair has two.
fn outputs_of(
    workspace: &Workspace,
    pass: &ProjectPass,
    compilation: &Compilation,
    format: Format,
) -> Outcome<Vec<(String, Vec<u8>)>> {
    let module = shown(compilation, compilation.portable())?;
    let entries: Vec<_> =
        module.entry_points().filter_map(|(_, it)| Some((&module[it.name], it.entry.as_ref()?.stage))).collect();
    if format != Format::Glsl || entries.len() < 2 {
        let output = output(compilation, format)?;
        return Ok(vec![(format!("{}.{}", pass.name, format.extension()), output.archive().unwrap_or(output.bytes))]);
    }
    let stage_file = |(name, stage): (&str, Stage)| {
        let options = Options { entry: Some(name.to_owned()), ..pass.options(workspace.options.clone()) };
        let extension = if stage == Stage::Vertex { "vert" } else { "frag" };
        Ok((format!("{}.{extension}", pass.name), output(&workspace.compile_with(pass, options), format)?.bytes))
    };
    entries.into_iter().map(stage_file).collect()
}

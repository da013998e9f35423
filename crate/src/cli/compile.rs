//! `shaderlens compile`, for one shader or project.

use std::path::{Path, PathBuf};

use serde::Serialize;

use super::arguments::{Shader, Writing};
use super::destination::{Files, format_named_by};
use super::system;
use super::terminal::{BAD_USAGE, Outcome, STANDARD_STREAM, fail, finish, json, report, shown};
use super::workspace::{Workspace, has_extension};
use crate::compiler::normalize;
use crate::project::{Project, ProjectPass};
use crate::registry::nnef::GRAPH_FILE;
use crate::{Compilation, Diagnostic, Format, Options, Output, Span, Stage, view};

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

/// Makes the outputs of a workspace.
pub(super) struct Maker<'a> {
    pub format: Format,
    pub has_maps: bool,
    pub files: &'a mut Files,
}

pub(super) fn format(shader: &Shader, writing: &Writing) -> Outcome<Format> {
    let format = shader.to.or(writing.output.as_deref().and_then(format_named_by)).unwrap_or(Format::Wgsl);
    let is_printed = writing.output.as_ref().is_some_and(|path| path == STANDARD_STREAM);
    if writing.source_map && (is_printed || !format.has_source_map()) {
        return Err(fail(Diagnostic::error(Span::NONE, "a source map goes beside a WGSL or GLSL file"), BAD_USAGE));
    }
    Ok(format)
}

pub(super) fn compile(shader: &Shader, writing: &Writing, files: &mut Files) -> Outcome {
    let path = writing.output.as_deref().filter(|&path| path != STANDARD_STREAM);
    let format = format(shader, writing)?;
    let mut maker = Maker { format, has_maps: writing.source_map, files };
    let folder = path.filter(|path| format_named_by(path).is_none() && shader.tab.is_none());
    if let Some(folder) = folder {
        return match &Workspace::open_all(shader, Some(format))?[..] {
            [lone] if lone.project.passes[0].role.is_none() => match names_a_folder(folder) && format.is_shader() {
                true => maker.named(lone, &folder.join(&lone.project.passes[0].name)),
                false => maker.one(lone, 0, folder),
            },
            projects => maker.projects(projects, folder),
        };
    }
    let mut workspace = Workspace::open(shader, Some(format))?;
    if shader.tab.is_none() {
        join_filter_passes(&mut workspace.project);
    }
    match workspace.chosen()?[..] {
        [only] => maker.one(&workspace, only, path.unwrap_or(Path::new(STANDARD_STREAM))),
        _ if writing.check && path.is_none() => {
            Maker { files: &mut Files::default(), ..maker }.project(&workspace, Path::new(""))
        }
        ref all => {
            let error = Diagnostic::error(Span::NONE, format!("this project has {} passes", all.len()));
            Err(fail(error.with_note("`-o DIR` writes all of them, and `--tab image` one"), BAD_USAGE))
        }
    }
}

fn names_a_folder(path: &Path) -> bool {
    system::is_folder(path) || path.to_string_lossy().ends_with(std::path::is_separator)
}

/// The passes of an ISF filter are one shader.
fn join_filter_passes(project: &mut Project) {
    let passes = &project.passes;
    if passes.iter().all(|pass| pass.files == passes[0].files && !pass.set.is_empty()) {
        *project = Project::of_one(&project.files);
    }
}

impl Maker<'_> {
    fn output(&self, compilation: &Compilation) -> Outcome<Output> {
        let output = shown(compilation, compilation.output(self.format))?;
        report(compilation.sources(), &output.warnings);
        Ok(output)
    }

    fn add(&mut self, compilation: &Compilation, output: Output, path: PathBuf) {
        if self.has_maps {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            let folder = absolute(path.parent().unwrap_or(Path::new("")));
            let locate = |source: &str| {
                let relative = pathdiff::diff_paths(absolute(Path::new(source)), &folder);
                relative.map_or(source.to_owned(), |path| path.to_string_lossy().replace('\\', "/"))
            };
            let map = view::source_map(compilation, &output, &name, locate);
            self.files.outputs.push((path.with_added_extension("map"), map.into_bytes()));
        }
        self.files.outputs.push((path, output.archive().unwrap_or(output.bytes)));
    }

    fn one(&mut self, workspace: &Workspace, pass: usize, path: &Path) -> Outcome {
        let compilation = workspace.compile(pass);
        workspace.note_inputs(&compilation, self.files);
        finish(&compilation)?;
        let output = self.output(&compilation)?;
        let weights = compilation.weights().filter(|_| self.format.is_shader());
        if path == STANDARD_STREAM {
            if weights.is_some() {
                let warning =
                    Diagnostic::warning(Span::NONE, "this network's weights are in a buffer, which is not printed");
                report(compilation.sources(), &[warning.with_note("`-o FILE` writes it beside the shader")]);
            }
            self.files.outputs.push((path.to_owned(), output.bytes));
            return Ok(());
        }
        self.files.outputs.extend(weights.map(|weights| (path.with_extension("weights.bin"), weights)));
        if matches!(self.format, Format::Nnef | Format::NnefTract) && !has_extension(path, &["tgz", "gz"]) {
            self.files.folders.push(path.to_owned());
            self.files.outputs.push((path.join(GRAPH_FILE), output.bytes));
        } else {
            self.add(&compilation, output, path.to_owned());
        }
        Ok(())
    }

    /// A lone shader, at a path that lacks only the format's extension.
    pub(super) fn named(&mut self, workspace: &Workspace, path: &Path) -> Outcome {
        let compilation = &workspace.compile_all(self.files)?[0];
        let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let folder = path.parent().unwrap_or(Path::new(""));
        self.pass(workspace, &ProjectPass { name, ..workspace.project.passes[0].clone() }, compilation, folder)?;
        let weights = compilation.weights().filter(|_| self.format.is_shader());
        self.files.outputs.extend(weights.map(|weights| (path.with_added_extension("weights.bin"), weights)));
        self.files.folders.push(folder.to_owned());
        Ok(())
    }

    /// A list of projects gets a folder for each.
    pub(super) fn projects(&mut self, workspaces: &[Workspace], folder: &Path) -> Outcome {
        if let [only] = workspaces {
            return self.project(only, folder);
        }
        let make = |(index, each)| self.project(each, &folder.join(format!("{}", index + 1)));
        workspaces.iter().enumerate().map(make).fold(Ok(()), Outcome::and)
    }

    /// There is nothing to write unless every pass has an output.
    fn project(&mut self, workspace: &Workspace, folder: &Path) -> Outcome {
        let compilations = workspace.compile_all(self.files)?;
        let mut wiring = Wiring { version: WIRING_VERSION, title: &workspace.project.title, passes: Vec::new() };
        let mut files = Files::default();
        let mut maker = Maker { files: &mut files, ..*self };
        for (pass, compilation) in workspace.project.passes.iter().zip(&compilations) {
            let names = maker.pass(workspace, pass, compilation, folder)?;
            wiring.passes.push(ProjectPass { files: names, ..pass.clone() });
        }
        files.outputs.push((folder.join(WIRING_FILE), json(&wiring)));
        files.folders.push(folder.to_owned());
        self.files.append(files);
        Ok(())
    }

    /// Gives the names of the outputs. A GLSL file holds one stage, so a pair has two.
    fn pass(
        &mut self,
        workspace: &Workspace,
        pass: &ProjectPass,
        compilation: &Compilation,
        folder: &Path,
    ) -> Outcome<Vec<String>> {
        let module = shown(compilation, compilation.portable())?;
        let entries: Vec<_> =
            module.entry_points().filter_map(|(_, it)| Some((&module[it.name], it.entry.as_ref()?.stage))).collect();
        if self.format != Format::Glsl || entries.len() < 2 {
            let name = format!("{}.{}", pass.name, self.format.extension());
            self.add(compilation, self.output(compilation)?, folder.join(&name));
            return Ok(vec![name]);
        }
        let stage_file = |&(entry, stage): &(&str, Stage)| {
            let options = Options { entry: Some(entry.to_owned()), ..pass.options(workspace.options.clone()) };
            let compilation = workspace.compile_with(pass, options);
            let extension = match stage {
                Stage::Vertex => "vert",
                Stage::Fragment => "frag",
                Stage::Compute => "comp",
            };
            let name = match entries.iter().filter(|&&(_, other)| other == stage).count() {
                1 => format!("{}.{extension}", pass.name),
                _ => format!("{}.{entry}.{extension}", pass.name),
            };
            self.add(&compilation, self.output(&compilation)?, folder.join(&name));
            Ok(name)
        };
        entries.iter().map(stage_file).collect()
    }
}

/// Also for a path that does not exist yet.
fn absolute(path: &Path) -> PathBuf {
    normalize(&system::real_path(Path::new(".")).unwrap_or_default().join(path))
}

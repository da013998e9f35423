//! `shaderlens compile`, for many shaders: one job for each, side by side.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use rustc_hash::FxHashSet;

use super::arguments::{Shader, Writing};
use super::compile::{self, Maker};
use super::destination::{Files, format_named_by};
use super::system;
use super::terminal::{self, BAD_INPUT, BAD_USAGE, Outcome, STANDARD_STREAM, cannot, fail};
use super::workspace::{self, Workspace, entries, has_extension};
use crate::front::{GLSL_EXTENSIONS, stage_of_extension};
use crate::project;
use crate::registry::nnef::GRAPH_FILE;
use crate::{Diagnostic, Format, Input, Language, Span, Stage, detect_language};

const OTHER_EXTENSIONS: &[&str] = &["wgsl", "wesl", "spv"];

pub(super) struct Job {
    /// One shader, two stages, or the tabs of a project.
    inputs: Vec<PathBuf>,
    /// Of the output, within its folder and without the format's extension.
    name: PathBuf,
}

/// `None` if the files are one shader or one project.
pub(super) fn jobs(shader: &Shader, writing: &Writing) -> Outcome<Option<Vec<Job>>> {
    let has_folder = writing.output.as_ref().map(|path| path != STANDARD_STREAM && format_named_by(path).is_none());
    let is_piped = shader.files.iter().any(|path| path == STANDARD_STREAM);
    if !has_folder.unwrap_or(writing.check) || is_piped || shader.tab.is_some() {
        let error = Diagnostic::error(Span::NONE, "`--each` needs files, no `--tab`, and `-o FOLDER` or `--check`");
        return if writing.each { Err(fail(error, BAD_USAGE)) } else { Ok(None) };
    }
    let (folders, files): (Vec<_>, Vec<_>) = shader.files.iter().cloned().partition(|path| system::is_folder(path));
    let is_one = match &folders[..] {
        [] => files.len() == 1 || may_be_stages(&files),
        [folder] if files.is_empty() => entries(folder)?.contains(&folder.join(GRAPH_FILE)),
        _ => false,
    };
    if is_one && !writing.each {
        return Ok(None);
    }
    let output = writing.output.as_deref().and_then(system::real_path);
    let mut search = Search { each: writing.each, seen: FxHashSet::default(), output, jobs: Vec::new() };
    search.add_files(files, Path::new(""));
    for folder in &folders {
        // The next run could not tell the outputs from the sources.
        if system::real_path(folder) == search.output {
            return Err(cannot("write", folder, &io::Error::other("it is one of the inputs")));
        }
        let before = search.jobs.len();
        search.add_folder(folder, Path::new(""))?;
        if search.jobs.len() == before {
            return Err(cannot("read", folder, &io::Error::other("the folder has no shaders")));
        }
    }
    Ok(Some(search.jobs))
}

/// A file that cannot be read is left for its job to report.
fn readable(paths: &[PathBuf]) -> Vec<Input> {
    paths.iter().filter_map(|path| system::read(path).ok()).collect()
}

/// Those of the files that are the tabs of a Shadertoy project.
fn tabs_among(paths: &[PathBuf]) -> Vec<PathBuf> {
    let is_named_after_tab = |path: &PathBuf| Input::new(path.to_string_lossy(), []).tab().is_some();
    if !paths.iter().any(is_named_after_tab) {
        return Vec::new();
    }
    let Ok(Some(project)) = project::read_tabs(&readable(paths)) else { return Vec::new() };
    project.files.iter().chain(&project.common).map(|file| PathBuf::from(&file.name)).collect()
}

/// Whether the files are two that may be a vertex and a fragment shader.
fn may_be_stages(paths: &[PathBuf]) -> bool {
    let all_are = |stage| paths.iter().all(|path| stage_of(path) == Some(stage));
    let has_compute = paths.iter().any(|path| stage_of(path) == Some(Stage::Compute));
    let are_other_stages = has_compute || all_are(Stage::Vertex) || all_are(Stage::Fragment);
    paths.len() == 2 && !are_other_stages && readable(paths).iter().all(|file| detect_language(file) == Language::Glsl)
}

fn stage_of(path: &Path) -> Option<Stage> {
    stage_of_extension(&path.extension()?.to_str()?.to_ascii_lowercase())
}

struct Search {
    each: bool,
    /// Links can lead in a circle.
    seen: FxHashSet<PathBuf>,
    output: Option<PathBuf>,
    jobs: Vec<Job>,
}

impl Search {
    fn add_folder(&mut self, folder: &Path, place: &Path) -> Outcome {
        if !self.seen.insert(system::real_path(folder).unwrap_or_default()) {
            return Ok(());
        }
        let mut inside = entries(folder)?;
        inside.retain(|path| {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            !name.starts_with('.') && name != "node_modules"
        });
        let (folders, mut files): (Vec<_>, Vec<_>) = inside.into_iter().partition(|path| system::is_folder(path));
        files.retain(|file| has_extension(file, GLSL_EXTENSIONS) || has_extension(file, OTHER_EXTENSIONS));
        self.add_files(files, place);
        for folder in folders {
            if system::real_path(&folder) != self.output {
                self.add_folder(&folder, &place.join(folder.file_name().unwrap_or_default()))?;
            }
        }
        Ok(())
    }

    /// Stages of one name are linked, since apart they need not agree on locations and bindings.
    fn add_files(&mut self, mut files: Vec<PathBuf>, place: &Path) {
        let tabs = if self.each { Vec::new() } else { tabs_among(&files) };
        if !tabs.is_empty() {
            files.retain(|file| !tabs.contains(file));
            self.jobs.push(Job { inputs: tabs, name: place.to_owned() });
        }
        let mut by_stem = BTreeMap::<PathBuf, Vec<PathBuf>>::new();
        for file in files {
            by_stem.entry(file.with_extension("")).or_default().push(file);
        }
        let name_of = |path: &Path| place.join(path.file_name().unwrap_or_default());
        for (stem, mut files) in by_stem {
            let stage = |stage| files.iter().find(|file| stage_of(file) == Some(stage)).cloned();
            let is_alone = files.len() == 1;
            if let (Some(vertex), Some(fragment), false) = (stage(Stage::Vertex), stage(Stage::Fragment), self.each) {
                files.retain(|file| *file != vertex && *file != fragment);
                self.jobs.push(Job { inputs: vec![vertex, fragment], name: name_of(&stem) });
            }
            for file in files {
                self.jobs.push(Job { name: name_of(if is_alone { &stem } else { &file }), inputs: vec![file] });
            }
        }
    }
}

/// A shader that is refused does not keep the others from being written.
pub(super) fn compile(shader: &Shader, writing: &Writing, jobs: &[Job]) -> Outcome {
    let format = compile::format(shader, writing)?;
    workspace::options(shader, Some(format))?;
    let finished = AtomicUsize::new(0);
    let results = system::map_in_parallel(jobs, |job| {
        let mut files = Files { inputs: job.inputs.clone(), ..Files::default() };
        let (outcome, reports) = terminal::holding_reports(|| run(shader, writing, format, job, &mut files));
        let count = finished.fetch_add(1, Ordering::Relaxed) + 1;
        terminal::show_progress(&format!("Compiled {count} of {}", jobs.len()));
        (outcome, reports, files)
    });
    terminal::show_progress("");

    // A file that another one includes is a part of that, and need not compile by itself.
    let included = results.iter().flat_map(|(.., files)| &files.included);
    let included: FxHashSet<PathBuf> = included.filter_map(|path| system::real_path(path)).collect();
    let is_part = |path: &PathBuf| {
        !shader.files.contains(path) && system::real_path(path).is_some_and(|path| included.contains(&path))
    };
    let (mut all, mut refused, mut count) = (Files::default(), Vec::new(), 0);
    for (job, (outcome, reports, files)) in jobs.iter().zip(results) {
        if outcome.is_err() && job.inputs.iter().all(is_part) {
            continue;
        }
        count += 1;
        terminal::say(&reports);
        all.append(files);
        if outcome.is_err() {
            refused.extend(job.inputs.last().map(|path| path.display().to_string()));
        }
    }
    let delivered = if writing.output.is_some() { all.deliver(writing.check) } else { Ok(()) };
    if refused.is_empty() {
        return delivered;
    }
    let error = Diagnostic::error(Span::NONE, format!("{} of {count} shaders did not compile", refused.len()));
    Err(fail(refused.into_iter().fold(error, Diagnostic::with_note), BAD_INPUT))
}

fn run(shader: &Shader, writing: &Writing, format: Format, job: &Job, files: &mut Files) -> Outcome {
    let mut shader = shader.clone();
    shader.files.clone_from(&job.inputs);
    let path = writing.output.clone().unwrap_or_default().join(&job.name);
    let mut maker = Maker { format, has_maps: writing.source_map, files };
    match &Workspace::open_all(&shader, Some(format))?[..] {
        [lone] if lone.project.passes[0].role.is_none() => maker.named(lone, &path),
        projects => maker.projects(projects, &path),
    }
}

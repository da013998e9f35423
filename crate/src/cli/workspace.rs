//! From the files that a command names to the compilations that it works on.

use std::io;
use std::path::{Path, PathBuf};

use super::arguments::{Data, Shader};
use super::destination::Files;
use super::system;
use super::terminal::{BAD_INPUT, BAD_USAGE, Outcome, STANDARD_STREAM, cannot, fail, finish, report, shown};
use crate::eval::{self, Inputs};
use crate::front::GLSL_EXTENSIONS;
use crate::project::{Feed, FeedKind, Project, ProjectPass};
use crate::registry::nnef::GRAPH_FILE;
use crate::{Compilation, Compiler, Diagnostic, Format, Input, Options, Sources, Span};

/// A project, and what the command line says about compiling it.
pub(super) struct Workspace<'a> {
    shader: &'a Shader,
    /// The files that the command line names.
    paths: Vec<PathBuf>,
    pub project: Project,
    pub options: Options,
    prelude: Option<Input>,
}

impl<'a> Workspace<'a> {
    /// One for each project in the files.
    pub(super) fn open_all(shader: &'a Shader, to: Option<Format>) -> Outcome<Vec<Workspace<'a>>> {
        let options = options(shader, to)?;
        let prelude = shader.prelude.as_deref().map(read).transpose()?;
        let paths = shader.files.iter().map(|path| files_at(path)).collect::<Outcome<Vec<_>>>()?.concat();
        let files = paths.iter().map(|path| read(path)).collect::<Outcome<Vec<_>>>()?;
        let open = |mut project: Project| {
            rewire(&mut project, &shader.feeds).map_err(|error| fail(error, BAD_USAGE))?;
            if shader.feeds.is_empty() {
                report(&Sources::default(), &project.warnings);
            }
            let prelude = project.common.clone().or_else(|| prelude.clone());
            Ok(Workspace { shader, paths: paths.clone(), project, options: options.clone(), prelude })
        };
        Project::read(&files).map_err(|error| fail(error, BAD_INPUT))?.into_iter().map(open).collect()
    }

    pub(super) fn open(shader: &'a Shader, to: Option<Format>) -> Outcome<Workspace<'a>> {
        match <[Workspace; 1]>::try_from(Workspace::open_all(shader, to)?) {
            Ok([only]) => Ok(only),
            Err(all) => {
                let error = Diagnostic::error(Span::NONE, format!("the export is a list of {} shaders", all.len()));
                Err(fail(error.with_note("`compile -o DIR` writes a folder for each"), BAD_USAGE))
            }
        }
    }

    /// The positions of the passes that `--tab` names: one, or else all.
    pub(super) fn chosen(&self) -> Outcome<Vec<usize>> {
        match &self.shader.tab {
            Some(name) => Ok(vec![position(&self.project, name).map_err(|error| fail(error, BAD_USAGE))?]),
            None => Ok((0..self.project.passes.len()).collect()),
        }
    }

    /// The pass that `--tab` names, or else the one that is shown.
    pub(super) fn main_pass(&self) -> Outcome<usize> {
        Ok(if let [only] = self.chosen()?[..] { only } else { self.project.shown() })
    }

    pub(super) fn compile(&self, pass: usize) -> Compilation {
        let pass = &self.project.passes[pass];
        self.compile_with(pass, pass.options(self.options.clone()))
    }

    pub(super) fn compile_with(&self, pass: &ProjectPass, options: Options) -> Compilation {
        let mut compiler = Compiler::new(options).with_reader(self.shader.include_dirs.clone(), system::read);
        if let Some(prelude) = &self.prelude {
            compiler = compiler.with_prelude(prelude);
        }
        compiler.compile(&self.project.sources(pass))
    }

    /// Compiles every pass, notes what was read, and prints what each says. What several say about Common is printed once.
    pub(super) fn compile_all(&self, files: &mut Files) -> Outcome<Vec<Compilation>> {
        let all: Vec<Compilation> = (0..self.project.passes.len()).map(|pass| self.compile(pass)).collect();
        all.iter().for_each(|compilation| self.note_inputs(compilation, files));
        if let [only] = &all[..] {
            return finish(only).map(|()| all);
        }
        let mut said = Vec::new();
        for (compilation, diagnostic) in all.iter().flat_map(|it| it.diagnostics().iter().map(move |each| (it, each))) {
            let diagnostics = std::slice::from_ref(diagnostic);
            let text = compilation.render(diagnostics);
            if !said.contains(&text) {
                report(compilation.sources(), diagnostics);
                said.push(text);
            }
        }
        if all.iter().all(Compilation::succeeded) { Ok(all) } else { Err(BAD_INPUT) }
    }

    /// What a pass runs on: the user's data, and the textures that the frames before have drawn.
    pub(super) fn inputs(&self, compilations: &[Compilation], pass: usize, data: &Data) -> Outcome<Inputs> {
        let mut inputs = Inputs { dispatch: data.dispatch, max_steps: data.max_steps, ..Inputs::from(&self.options) };
        for (name, text) in &data.buffers {
            let contents = match text.strip_prefix('@').map(|path| read(Path::new(path))).transpose()? {
                None => eval::Data::Text(text.clone()),
                Some(file) => eval::Data::of_file(&file),
            };
            inputs.buffers.insert(name.clone(), contents);
        }
        if data.frames.is_none() && self.project.passes.iter().all(|pass| pass.target.is_none()) {
            return Ok(inputs);
        }
        let last = data.frames.map_or(0, |count| count - 1);
        shown(&compilations[pass], self.project.inputs_at(compilations, pass, last, &inputs))
    }

    pub(super) fn note_inputs(&self, compilation: &Compilation, files: &mut Files) {
        let Shader { rules, prelude, .. } = self.shader;
        files.inputs.extend_from_slice(&self.paths);
        files.included.extend(compilation.loaded_files.iter().map(PathBuf::from));
        files.included.extend(rules.iter().chain(prelude).cloned());
    }
}

pub(super) fn options(shader: &Shader, to: Option<Format>) -> Outcome<Options> {
    let mut options = Options { to, ..shader.options() };
    if let Some(path) = &shader.rules {
        options.rules = String::from_utf8_lossy(&read(path)?.bytes).into_owned();
    }
    Compiler::new(options.clone()).check_pass_names().map_err(|error| fail(error, BAD_USAGE))?;
    Ok(options)
}

fn position(project: &Project, name: &str) -> Result<usize, Diagnostic> {
    let names: Vec<&str> = project.passes.iter().map(|pass| pass.name.as_str()).collect();
    let wanted = Input::new(name, []).tab().map_or(name.to_owned(), |tab| tab.name());
    names.iter().position(|&other| other == wanted).ok_or_else(|| {
        Diagnostic::error(Span::NONE, format!("there is no pass `{name}`"))
            .with_note(format!("there are: {}", names.join(", ")))
    })
}

/// Applies each `--feed`.
fn rewire(project: &mut Project, feeds: &[(String, usize, String)]) -> Result<(), Diagnostic> {
    for (pass, channel, source) in feeds {
        let texture = format!("iChannel{channel}");
        let feed =
            match FeedKind::from_name(source).filter(|kind| !matches!(kind, FeedKind::Buffer | FeedKind::CubeBuffer)) {
                Some(kind) => Feed::new(&texture, kind, ""),
                None => {
                    let drawn = &project.passes[position(project, source)?];
                    let is_cube = drawn.role == Some(crate::Role::Cubemap);
                    let target = drawn
                        .target
                        .as_ref()
                        .ok_or_else(|| Diagnostic::error(Span::NONE, format!("`{source}` draws to no texture")))?;
                    Feed::new(&texture, if is_cube { FeedKind::CubeBuffer } else { FeedKind::Buffer }, &target.name)
                }
            };
        let pass = position(project, pass)?;
        project.passes[pass].feeds.retain(|other| other.texture != texture);
        project.passes[pass].feeds.push(feed);
    }
    Ok(())
}

/// The file itself, or of a folder its NNEF graph or its GLSL files.
fn files_at(path: &Path) -> Outcome<Vec<PathBuf>> {
    if !system::is_folder(path) {
        return Ok(vec![path.to_owned()]);
    }
    let mut files = entries(path)?;
    if files.contains(&path.join(GRAPH_FILE)) {
        return Ok(vec![path.join(GRAPH_FILE)]);
    }
    files.retain(|file| has_extension(file, GLSL_EXTENSIONS));
    if files.is_empty() {
        return Err(cannot("read", path, &io::Error::other("the folder has no GLSL files and no NNEF graph")));
    }
    Ok(files)
}

/// In the order of their names.
pub(super) fn entries(folder: &Path) -> Outcome<Vec<PathBuf>> {
    let mut entries = system::entries(folder).map_err(|error| cannot("read", folder, &error))?;
    entries.sort();
    Ok(entries)
}

pub(super) fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|it| extensions.iter().any(|known| it.eq_ignore_ascii_case(known)))
}

pub(super) fn read(path: &Path) -> Outcome<Input> {
    let input = if path == STANDARD_STREAM { system::read_standard_input("<stdin>") } else { system::read(path) };
    input.map_err(|error| cannot("read", path, &error))
}

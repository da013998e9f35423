//! Setting a compilation up, and running it.

use std::cell::RefCell;
use std::path::{Component, Path, PathBuf};

use crate::compilation::Compilation;
use crate::diagnostic::{Code, Diagnostic, Severity};
use crate::front::{self, Reader, detect_language};
use crate::input::Input;
use crate::ir::{self, Module};
use crate::options::{Format, Language, Options};
use crate::passes::{self, Setup};
use crate::registry::Stack;
use crate::source::{Sources, Span};
use crate::transform::{Pass, Stopwatch, Trace};

type OnProgress = Box<dyn Fn(&str, usize)>;
type ReadFile = Box<dyn Fn(&Path) -> std::io::Result<Input>>;

/// Options, and whatever else a compilation needs besides its input.
///
/// ```
/// use shaderlens::{Compiler, Format, Input, Options};
///
/// let toy = "void mainImage(out vec4 colour, vec2 pixel) { colour = vec4(pixel / iResolution.xy, 0, 1); }";
/// let compilation = Compiler::new(Options::default()).compile(&[Input::new("toy.glsl", toy)]);
/// let wgsl = compilation.output(Format::Wgsl)?;
/// assert!(wgsl.text().is_some_and(|text| text.contains("@fragment")));
/// # Ok::<(), shaderlens::Error>(())
/// ```
pub struct Compiler {
    options: Options,
    registries: Stack,
    passes: Vec<Box<dyn Fn() -> Box<dyn Pass>>>,
    files: Vec<Input>,
    include_dirs: Vec<PathBuf>,
    read_file: Option<ReadFile>,
    /// What messages call [`Options::prelude`].
    prelude_name: String,
    on_progress: Option<OnProgress>,
}

impl Compiler {
    /// A compiler with the built-in passes and ops, which reads no file from disk.
    pub fn new(options: Options) -> Self {
        let (registries, passes, files, include_dirs) = Default::default();
        let prelude_name = "prelude".to_owned();
        Compiler { options, registries, passes, files, include_dirs, read_file: None, prelude_name, on_progress: None }
    }

    /// Registers a pass that [`Options::passes`] can then name.
    pub fn with_pass<P: Pass + 'static>(mut self, make: impl Fn() -> P + 'static) -> Self {
        self.passes.push(Box::new(move || Box::new(make())));
        self
    }

    /// Uses registries of ops beside the built-in ones.
    pub fn with_registries(self, registries: Stack) -> Self {
        Compiler { registries, ..self }
    }

    /// Adds a file that an input can name: in an `#include`, or as a tensor.
    pub fn with_file(mut self, file: Input) -> Self {
        self.files.push(file);
        self
    }

    /// Lets inputs name files on disk, beside themselves or in one of these folders. Without it nothing is read.
    pub fn with_file_system(self, include_dirs: Vec<PathBuf>) -> Self {
        self.with_reader(include_dirs, Input::read)
    }

    /// The same, where the files are reached in another way.
    pub(crate) fn with_reader(
        self,
        include_dirs: Vec<PathBuf>,
        read: impl Fn(&Path) -> std::io::Result<Input> + 'static,
    ) -> Self {
        Compiler { include_dirs, read_file: Some(Box::new(read)), ..self }
    }

    /// Puts a file before the source, in place of [`Options::prelude`]. Messages then name that file.
    pub fn with_prelude(mut self, file: &Input) -> Self {
        self.options.prelude = String::from_utf8_lossy(&file.bytes).into_owned();
        Compiler { prelude_name: file.name.clone(), ..self }
    }

    /// Calls `report` with the name and step number of a pass each time that it starts on an item.
    pub fn on_progress(self, report: impl Fn(&str, usize) + 'static) -> Self {
        Compiler { on_progress: Some(Box::new(report)), ..self }
    }

    /// Compiles one file, or a GLSL vertex and fragment shader together. Errors are in the result.
    pub fn compile(&self, inputs: &[Input]) -> Compilation {
        let detected = || inputs.first().map_or(Language::Glsl, detect_language);
        let mut compilation = Compilation {
            stem: inputs.first().and_then(Input::stem).unwrap_or("shader").to_owned(),
            options: self.options.clone(),
            language: self.options.from.unwrap_or_else(detected),
            registries: self.registries.clone(),
            sources: Sources::default(),
            loaded_files: Vec::new(),
            library_functions: Vec::new(),
            wgsl_errors: Vec::new(),
            diagnostics: Vec::new(),
            module: None,
            target_run: None,
            trace: Trace::default(),
        };
        if let Err(error) = self.run(inputs, &mut compilation) {
            compilation.diagnostics.push(error);
        }
        compilation
    }

    /// Whether [`Options::passes`] names only passes and presets that exist.
    #[cfg(feature = "command")]
    pub(crate) fn check_pass_names(&self) -> Result<(), Diagnostic> {
        let setup = Setup { options: &self.options, registries: &self.registries, rules: None, custom: &self.passes };
        passes::pipeline(&setup, &[]).map(drop)
    }

    fn run(&self, inputs: &[Input], compilation: &mut Compilation) -> Result<(), Diagnostic> {
        let options = &self.options;
        let rules = (!options.rules.is_empty()).then(|| compilation.sources.add("rules", &options.rules));
        if let Some(rules) = &rules {
            compilation.registries =
                self.registries.with_fragments(rules).map_err(|error| error.or_code(Code::BadOption))?;
        }
        let Some(module) = self.lower(inputs, compilation)? else { return Ok(()) };
        let module = compilation.module.insert(module);
        let setup = Setup { options, registries: &compilation.registries, rules: rules.as_ref(), custom: &self.passes };
        let is_glsl = matches!(compilation.language, Language::Glsl | Language::Shadertoy);
        let first = if is_glsl { passes::lower::needed_by(module) } else { Vec::new() };
        let mut pipeline = passes::pipeline(&setup, &first).map_err(|error| error.or_code(Code::BadOption))?;
        if let Some(format) = options.to {
            passes::prepare_for(format, &setup, &mut pipeline);
        }
        let progress = |pass: &'static str, step: usize| self.on_progress.iter().for_each(|report| report(pass, step));
        let (diagnostics, target_run) = pipeline.run(module, options, &mut compilation.trace, &progress);
        compilation.diagnostics.extend(diagnostics);
        compilation.target_run = target_run;
        Ok(())
    }

    fn lower(&self, inputs: &[Input], compilation: &mut Compilation) -> Result<Option<Module>, Diagnostic> {
        let Compilation {
            options, language, registries, sources, loaded_files, diagnostics, wgsl_errors, trace, ..
        } = compilation;
        let stopwatch = Stopwatch::start();
        let loaded = RefCell::new(loaded_files);
        let load =
            |from: &str, path: &str| self.load(from, path).inspect(|file| loaded.borrow_mut().push(file.name.clone()));
        let prelude_name = &self.prelude_name;
        let mut reader = Reader {
            options,
            registries,
            load: &load,
            include_dirs: &self.include_dirs,
            wgsl_errors,
            prelude_name,
            sources,
            diagnostics,
        };
        let mut module = reader.read(*language, inputs);
        if let Some(module) = &mut module {
            compilation.library_functions = front::library_functions(module);
            front::preview_function(module, options)?;
        }
        diagnostics.iter_mut().for_each(|diagnostic| diagnostic.default_code(Code::Invalid));
        let remarks = diagnostics.extract_if(.., |diagnostic| diagnostic.severity == Severity::Remark).collect();
        let Some(mut module) = module else {
            let is_explained = diagnostics.iter().any(Diagnostic::is_error);
            return if is_explained { Ok(None) } else { Err(Diagnostic::error(Span::NONE, "cannot read the input")) };
        };
        ir::verify(&module).map_err(|error| error.or_code(Code::Invalid))?;
        module.fix_host_view();
        let broken = ir::verify_stages(&module);
        if !broken.is_empty() {
            diagnostics.extend(broken.into_iter().map(|error| error.or_code(Code::Invalid)));
            return Ok(None);
        }
        let severity = if options.to == Some(Format::Wgsl) { Severity::Error } else { Severity::Warning };
        diagnostics.extend(wgsl_errors.iter().map(|error| Diagnostic { severity, ..error.clone() }));
        module.fix_notices();
        if options.trace {
            trace.push_result("lower", &module, stopwatch.millis(), remarks);
        }
        Ok(Some(module))
    }

    fn load(&self, from: &str, path: &str) -> Result<Input, String> {
        let beside = Path::new(from).parent().unwrap_or(Path::new(""));
        let folders = [beside, Path::new("")].into_iter().chain(self.include_dirs.iter().map(PathBuf::as_path));
        let mut cause = "there is no such file".to_owned();
        for candidate in folders.map(|folder| normalize(&folder.join(path.replace('\\', "/")))) {
            if let Some(file) = self.files.iter().find(|file| normalize(Path::new(&file.name)) == candidate) {
                return Ok(file.clone());
            }
            match self.read_file.as_ref().map(|read| read(&candidate)) {
                Some(Ok(file)) => return Ok(file),
                Some(Err(error)) if error.kind() != std::io::ErrorKind::NotFound => cause = error.to_string(),
                _ => {}
            }
        }
        // A browser gives the files that a user picks without their folders.
        let wanted = Path::new(path).file_name();
        let mut by_name = self.files.iter().filter(|file| Some(file.name.as_ref()) == wanted);
        by_name.next().cloned().ok_or(cause)
    }
}

/// A path without `.` and `a/..`, so that one file has one name.
pub(crate) fn normalize(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir if normal.file_name().is_some() => _ = normal.pop(),
            _ => normal.push(component),
        }
    }
    normal
}

//! The `shaderlens` command.

mod arguments;
mod destination;

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use arguments::{Arguments, Command, Shader};
use clap::Parser;
use destination::{Destination, format_named_by};

use crate::eval::{Picture, Run, Verdict};
use crate::registry::nnef::GRAPH_FILE;
use crate::view::{Inspector, step_title};
use crate::{Compilation, Compiler, Diagnostic, Format, Input, Severity, Sources, Span, report};

/// As an input or an output, in place of a file's name.
const STANDARD_STREAM: &str = "-";

const BAD_INPUT: u8 = 1;
const BAD_USAGE: u8 = 2;

/// The exit status of a command that has said why it stops.
type Outcome<T = ()> = Result<T, u8>;

pub fn main() -> ExitCode {
    let outcome = match Arguments::parse().command {
        Command::Compile { shader, output } => compile(&shader, output.as_deref()),
        Command::Trace { shader, json } => trace(&shader, json),
        Command::Check { shader } => check(&shader),
        Command::Run { shader, output } => run(&shader, output.as_deref()),
    };
    outcome.map_or_else(ExitCode::from, |()| ExitCode::SUCCESS)
}

fn compile(shader: &Shader, path: Option<&Path>) -> Outcome {
    let format = shader.to.or(path.and_then(format_named_by)).unwrap_or(Format::Wgsl);
    let compilation = load(shader, Some(format), false)?;
    finish(&compilation)?;
    let output = shown(&compilation, compilation.output(format))?;
    report::print(compilation.sources(), &output.warnings);
    let Some(path) = path.filter(|&path| path != STANDARD_STREAM) else { return print(&output.bytes) };
    let is_archive =
        path.extension().is_some_and(|extension| ["tgz", "gz"].iter().any(|end| extension.eq_ignore_ascii_case(end)));
    match output.archive() {
        Some(archive) if is_archive => save(shader, &compilation, path, &archive),
        Some(_) => {
            std::fs::create_dir_all(path).map_err(|error| cannot("write", path, &error))?;
            save(shader, &compilation, &path.join(GRAPH_FILE), &output.bytes)
        }
        None => save(shader, &compilation, path, &output.bytes),
    }
}

fn save(shader: &Shader, compilation: &Compilation, path: &Path, bytes: &[u8]) -> Outcome {
    if path == STANDARD_STREAM {
        return print(bytes);
    }
    let named = shader.files.iter().chain(&shader.rules).chain(&shader.prelude).map(PathBuf::as_path);
    let loaded = compilation.loaded_files.iter().map(Path::new);
    let graphs: Vec<PathBuf> = shader.files.iter().map(|folder| folder.join(GRAPH_FILE)).collect();
    let inputs = named.chain(loaded).chain(graphs.iter().map(PathBuf::as_path));
    let written = Destination::new(path, inputs).and_then(|destination| destination.write(bytes));
    written.map_err(|error| cannot("write", path, &error))
}

fn trace(shader: &Shader, json: bool) -> Outcome {
    let inspector = Inspector::new(load(shader, Some(shader.to.unwrap_or(Format::Wgsl)), true)?);
    if json {
        print(inspector.trace_json().as_bytes())?;
    } else {
        inspector.trace_text().try_for_each(|step| print(step.as_bytes()))?;
    }
    finish(inspector.compilation())?;
    finish_target(shader, inspector.compilation())
}

fn check(shader: &Shader) -> Outcome {
    let compilation = load(shader, Some(shader.to.unwrap_or(Format::Wgsl)), true)?;
    finish(&compilation)?;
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
            report::print(compilation.sources(), &[error]);
            outcome = Err(BAD_INPUT);
        }
    }
    print(b"This is testing on seeded inputs, not proof.\n")?;
    finish_target(shader, &compilation).and(outcome)
}

fn run(shader: &Shader, path: Option<&Path>) -> Outcome {
    let compilation = load(shader, shader.to, false)?;
    finish(&compilation)?;
    match (shown(&compilation, compilation.run())?, path) {
        (run, None) => print(run.to_string().as_bytes()),
        (Run::Picture(picture), Some(path)) => {
            let png = encode_png(&picture).map_err(|error| cannot("write", path, &error))?;
            save(shader, &compilation, path, &png)
        }
        (_, Some(path)) => Err(cannot("write", path, &io::Error::other("only a fragment shader gives a picture"))),
    }
}

fn encode_png(picture: &Picture) -> io::Result<Vec<u8>> {
    // A screen ignores alpha, and Shadertoy shaders leave anything in it.
    let rgb: Vec<u8> = picture.to_rgba8().chunks(4).flat_map(|pixel| &pixel[..3]).copied().collect();
    let mut png = Vec::new();
    let mut encoder = png::Encoder::new(&mut png, picture.width, picture.height);
    encoder.set_color(png::ColorType::Rgb);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(&rgb)?;
    writer.finish()?;
    Ok(png)
}

/// Prints a compilation's diagnostics, and fails if it did.
fn finish(compilation: &Compilation) -> Outcome {
    report::print(compilation.sources(), compilation.diagnostics());
    if compilation.succeeded() { Ok(()) } else { Err(BAD_INPUT) }
}

/// Prints what the target's passes said. A refusal fails the command only if the user asked for that target.
fn finish_target(shader: &Shader, compilation: &Compilation) -> Outcome {
    let Some(run) = &compilation.target_run else { return Ok(()) };
    let is_refused = run.diagnostics.iter().any(Diagnostic::is_error);
    if shader.to.is_some() {
        report::print(compilation.sources(), &run.diagnostics);
        return if is_refused { Err(BAD_INPUT) } else { Ok(()) };
    }
    let note = "so the passes for WGSL stopped here; `--to` chooses another target";
    for error in run.diagnostics.iter().filter(|diagnostic| diagnostic.is_error()) {
        let warning = Diagnostic { severity: Severity::Warning, ..error.clone() };
        report::print(compilation.sources(), &[warning.with_note(note)]);
    }
    Ok(())
}

fn load(shader: &Shader, to: Option<Format>, trace: bool) -> Outcome<Compilation> {
    let text = |path: &Path| read(path).map(|file| String::from_utf8_lossy(&file.bytes).into_owned());
    let mut options = shader.options();
    options.to = to;
    options.trace = trace;
    options.rules = shader.rules.as_deref().map_or(Ok(String::new()), text)?;
    options.prelude = shader.prelude.as_deref().map_or(Ok(String::new()), text)?;
    let compiler = Compiler::new(options).with_file_system(shader.include_dirs.clone());
    if let Err(error) = compiler.check_pass_names() {
        report::print(&Sources::default(), &[error]);
        return Err(BAD_USAGE);
    }
    Ok(compiler.compile(&shader.files.iter().map(|path| read(path)).collect::<Outcome<Vec<_>>>()?))
}

fn read(path: &Path) -> Outcome<Input> {
    let graph = path.join(GRAPH_FILE);
    let input = match path {
        _ if path == STANDARD_STREAM => Input::from_reader("<stdin>", io::stdin()),
        _ if graph.is_file() => Input::read(&graph),
        _ => Input::read(path),
    };
    input.map_err(|error| cannot("read", path, &error))
}

/// Passes a result on, or prints its diagnostics.
fn shown<T>(compilation: &Compilation, result: Result<T, crate::Error>) -> Outcome<T> {
    result.map_err(|error| {
        report::print(compilation.sources(), &error.diagnostics);
        BAD_INPUT
    })
}

fn cannot(verb: &str, path: &Path, error: &io::Error) -> u8 {
    let message = format!("cannot {verb} `{}`: {error}", path.display());
    report::print(&Sources::default(), &[Diagnostic::error(Span::NONE, message)]);
    BAD_INPUT
}

/// A reader that has had enough, such as `head`, ends the command quietly.
fn print(bytes: &[u8]) -> Outcome {
    let mut stdout = io::stdout().lock();
    stdout.write_all(bytes).and_then(|()| stdout.flush()).map_err(|error| match error.kind() {
        io::ErrorKind::BrokenPipe => 0,
        _ => cannot("write", Path::new("standard output"), &error),
    })
}

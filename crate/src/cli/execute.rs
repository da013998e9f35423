//! The commands that run a shader in the interpreter: `run`, `sanitize` and `profile`.

use std::fmt::Write;
use std::io;
use std::path::Path;

use super::arguments::{Data, Shader};
use super::destination::Files;
use super::terminal::{BAD_INPUT, Outcome, cannot, json, print, report, shown};
use super::workspace::Workspace;
use crate::eval::{Inputs, Profile, Run};
use crate::{Compilation, Diagnostic, Sources};

/// The lines and the functions that the text of a profile lists.
const SHOWN_ROWS: usize = 20;

pub(super) fn run(shader: &Shader, data: &Data, path: Option<&Path>) -> Outcome {
    let workspace = Workspace::open(shader, shader.to)?;
    let mut files = Files::default();
    let (pass, compilations) = (workspace.main_pass()?, workspace.compile_all(&mut files)?);
    let (compilation, inputs) = (&compilations[pass], workspace.inputs(&compilations, pass, data)?);
    match (shown(compilation, compilation.run_on(&inputs))?, path) {
        (run, None) => print(run.to_string().as_bytes()),
        (Run::Picture(picture), Some(path)) => {
            let png = encode_png([picture.width, picture.height], &picture.to_rgba8());
            files.outputs.push((path.to_owned(), png.map_err(|error| cannot("write", path, &error))?));
            files.write()
        }
        (_, Some(path)) if path.extension().is_none() => save_results(files, compilation, &inputs, path),
        (_, Some(path)) => {
            let problem = "only a fragment shader gives a picture; a compute shader's buffers go into a folder";
            Err(cannot("write", path, &io::Error::other(problem)))
        }
    }
}

/// Each buffer as the bytes that a host would read back, and each storage texture as a picture.
fn save_results(mut files: Files, compilation: &Compilation, inputs: &Inputs, folder: &Path) -> Outcome {
    let results = shown(compilation, compilation.dispatch(inputs))?;
    files.folders.push(folder.to_owned());
    let file = |name: &str, extension: &str| folder.join(format!("{}.{extension}", name.replace(['/', '\\'], "_")));
    for buffer in results.buffers.iter().filter(|buffer| buffer.is_writable) {
        files.outputs.push((file(&buffer.name, "bin"), buffer.after.clone()));
    }
    for texture in &results.textures {
        let (path, scale) = (file(&texture.name, "png"), if texture.scalar.is_float() { 255.0 } else { 1.0 });
        let rgba: Vec<u8> = texture.texels.iter().map(|channel| (scale * channel).round() as u8).collect();
        let png = encode_png([texture.width, texture.height], &rgba).map_err(|error| cannot("write", &path, &error))?;
        files.outputs.push((path, png));
    }
    files.write()
}

fn encode_png([width, height]: [u32; 2], rgba: &[u8]) -> io::Result<Vec<u8>> {
    // A screen ignores alpha, and Shadertoy shaders leave anything in it.
    let rgb: Vec<u8> = rgba.chunks(4).flat_map(|pixel| &pixel[..3]).copied().collect();
    let mut png = Vec::new();
    let mut encoder = png::Encoder::new(&mut png, width, height);
    encoder.set_color(png::ColorType::Rgb);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(&rgb)?;
    writer.finish()?;
    Ok(png)
}

/// A shader as it was read, unless the user names passes.
fn open_as_read(shader: &Shader) -> Outcome<Workspace<'_>> {
    let mut workspace = Workspace::open(shader, shader.to)?;
    workspace.options.passes = shader.passes.clone().unwrap_or("none".to_owned());
    Ok(workspace)
}

pub(super) fn sanitize(shader: &Shader, data: &Data) -> Outcome {
    let workspace = open_as_read(shader)?;
    let (chosen, compilations) = (workspace.chosen()?, workspace.compile_all(&mut Files::default())?);
    let (mut count, mut is_whole) = (0, true);
    for pass in chosen {
        let (compilation, inputs) = (&compilations[pass], workspace.inputs(&compilations, pass, data)?);
        let found = shown(compilation, compilation.sanitize(&inputs))?;
        count += found.findings.len();
        is_whole &= !found.gaps.iter().any(Diagnostic::is_error);
        let diagnostics: Vec<Diagnostic> =
            found.findings.into_iter().map(|finding| finding.diagnostic).chain(found.gaps).collect();
        report(compilation.sources(), &diagnostics);
    }
    match count {
        0 if is_whole => return print(b"No findings on these inputs.\n"),
        0 => {}
        1 => print(b"1 finding.\n")?,
        _ => print(format!("{count} findings.\n").as_bytes())?,
    }
    Err(BAD_INPUT)
}

pub(super) fn profile(shader: &Shader, data: &Data, as_json: bool) -> Outcome {
    let workspace = open_as_read(shader)?;
    let (pass, compilations) = (workspace.main_pass()?, workspace.compile_all(&mut Files::default())?);
    let (compilation, inputs) = (&compilations[pass], workspace.inputs(&compilations, pass, data)?);
    let profile = shown(compilation, compilation.profile(&inputs))?;
    print(&if as_json { json(&profile) } else { profile_text(&profile, compilation.sources()).into_bytes() })
}

fn profile_text(profile: &Profile, sources: &Sources) -> String {
    let source = |file: usize, line: usize| {
        let file = &sources.files()[file];
        let code: String = file.text[file.line(line - 1)].trim().chars().take(80).collect();
        format!("{}:{line}  {code}", file.name)
    };
    let share = |cost: f64| 100.0 * cost / profile.cost.max(f64::MIN_POSITIVE);
    let Profile { entry, cost, invocations, .. } = profile;
    let mut text =
        format!("`{entry}` executes {cost:.1} weighted operations an invocation, the mean of {invocations}.\n");

    let mut lines: Vec<_> = profile.lines.iter().collect();
    lines.sort_by(|a, b| b.cost.total_cmp(&a.cost));
    text += "\n      cost  share      runs  line\n";
    for line in lines.iter().take(SHOWN_ROWS) {
        _ = writeln!(
            text,
            "{:10.1} {:5.1}% {:9.1}  {}",
            line.cost,
            share(line.cost),
            line.runs,
            source(line.file, line.line)
        );
    }
    text += "\n       own  with callees     calls  function\n";
    for function in profile.functions.iter().take(SHOWN_ROWS) {
        _ = writeln!(text, "{:10.1} {:13.1} {:9.1}  {}", function.cost, function.total, function.calls, function.name);
    }
    if !profile.loops.is_empty() {
        text += "\n     trips   at most  loop\n";
    }
    for each in &profile.loops {
        _ = writeln!(text, "{:10.1} {:9}  {}", each.trips, each.max_trips, source(each.file, each.line));
    }
    let divergent: Vec<_> = profile.branches.iter().filter(|branch| branch.divergence > 0.0).collect();
    if !divergent.is_empty() {
        text += "\n  diverges      runs  branch\n";
    }
    for branch in divergent {
        _ = writeln!(
            text,
            "{:9.0}% {:9.1}  {}",
            100.0 * branch.divergence,
            branch.runs,
            source(branch.file, branch.line)
        );
    }
    text
}

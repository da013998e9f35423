//! Measures shaderlens beside other tools and beside itself, in one run, and prints ratios. See `scripts/bench`.

mod memory;
mod rivals;
mod scaling;
mod timing;

use std::error::Error;
use std::path::{Path, PathBuf};

use shaderlens::eval::Inputs;
use shaderlens::{Compiler, Format, Input, Options};
use timing::{best_of, median};

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<PathBuf> = std::env::args_os().skip(1).map(PathBuf::from).collect();
    let [command, folder, native_times] = &arguments[..] else {
        return Err("usage: shaderlens-bench SHADERLENS_COMMAND FOLDER NATIVE_TIMES.json".into());
    };
    let (modules, shaders): (Vec<_>, _) = read_shaders(folder)?.into_iter().partition(|it| it.name.ends_with(".wgsl"));
    println!("{} shaders\n", shaders.len());
    rivals::against_spirv_opt(command, &shaders)?;
    rivals::against_naga(&shaders);
    rivals::reading_against_naga(&modules);
    tracking(&shaders);
    watching(&shaders);
    let times = shaders.iter().map(|shader| (shader.name.clone(), best_of(3, || to_wgsl(shader, "opt", true)).into()));
    std::fs::write(native_times, serde_json::Value::Object(times.collect()).to_string())?;
    scaling::report();
    Ok(())
}

/// The files of a folder that compile.
fn read_shaders(folder: &Path) -> std::io::Result<Vec<Input>> {
    let mut shaders: Vec<Input> =
        std::fs::read_dir(folder)?.map(|entry| Input::read(&entry?.path())).collect::<Result<_, _>>()?;
    shaders.retain(|shader| to_wgsl(shader, "port", false));
    shaders.sort_by(|a, b| a.name.cmp(&b.name));
    Ok(shaders)
}

fn options(passes: &str, trace: bool) -> Options {
    let mut options = Options::default();
    (options.passes, options.trace) = (passes.to_owned(), trace);
    options
}

fn to_wgsl(shader: &Input, passes: &str, trace: bool) -> bool {
    Compiler::new(options(passes, trace)).compile(std::slice::from_ref(shader)).output(Format::Wgsl).is_ok()
}

fn tracking(shaders: &[Input]) {
    let times = |shader| [true, false].map(|trace| best_of(3, || to_wgsl(shader, "opt", trace)));
    compare("`opt` with the full trace, against none", &shaders.iter().map(times).collect::<Vec<_>>());
}

fn watching(shaders: &[Input]) {
    let mut inputs = Inputs::default();
    inputs.size = [16, 8];
    let (mut sanitizing, mut profiling) = (Vec::new(), Vec::new());
    for shader in shaders {
        let compilation = Compiler::new(options("none", false)).compile(std::slice::from_ref(shader));
        if compilation.run_on(&inputs).is_ok() {
            let plain = best_of(2, || compilation.run_on(&inputs));
            sanitizing.push([best_of(2, || compilation.sanitize(&inputs)), plain]);
            profiling.push([best_of(2, || compilation.profile(&inputs)), plain]);
        }
    }
    compare("Sanitizing, against a plain run", &sanitizing);
    compare("Profiling, against a plain run", &profiling);
}

/// Prints how pairs of times, in milliseconds, compare.
fn compare(title: &str, pairs: &[[f64; 2]]) {
    println!("{title} ({} shaders)", pairs.len());
    if pairs.is_empty() {
        return;
    }
    let side = |side: usize| pairs.iter().map(move |pair| pair[side]);
    for (name, [ours, theirs]) in
        [("median", [0, 1].map(|at| median(side(at)))), ("total", [0, 1].map(|at| side(at).sum()))]
    {
        println!("  {name:<6} {ours:9.2} ms against {theirs:9.2} ms: {:.2} times its time", ours / theirs);
    }
}

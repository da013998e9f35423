//! GLSL in, and WGSL and GLSL out.
#![cfg(not(target_arch = "wasm32"))]

mod dialects;
mod edges;
mod errors;
mod glsl_output;
mod glsl_target;
mod limits;
mod meaning;
mod notation;
mod port;
mod stages;

use shaderlens::eval::Run;
use shaderlens::{Compilation, Compiler, Format, Input, Options};

fn options(passes: &str) -> Options {
    let mut options = Options::default();
    (options.passes, options.size) = (passes.to_owned(), [4, 2]);
    options
}

fn compile(name: &str, source: &str, passes: &str) -> Compilation {
    Compiler::new(options(passes)).compile(&[Input::new(name, source)])
}

fn text(compilation: &Compilation, format: Format) -> String {
    compilation.output(format).unwrap_or_else(|error| panic!("{error}")).text().unwrap().to_owned()
}

fn port(source: &str) -> String {
    text(&compile("test.glsl", source, "port"), Format::Wgsl)
}

/// A Shadertoy shader whose `one` is 1.0, but not a constant.
fn toy(items: &str, body: &str) -> String {
    format!("{items}\nvoid mainImage(out vec4 c, vec2 p) {{\nfloat one = step(0.0, p.x);\n{body}\n}}\n")
}

fn pixels(compilation: &Compilation) -> Vec<f32> {
    match compilation.run().unwrap_or_else(|error| panic!("{error}")) {
        Run::Picture(picture) => picture.pixels,
        other => panic!("not a picture: {other:?}"),
    }
}

/// Checks every pixel under each preset: of the IR, and of the WGSL and the GLSL when they are read again.
#[track_caller]
fn assert_colour(name: &str, source: &str, expected: [f32; 4]) {
    for passes in ["none", "port", "opt", "min"] {
        let compilation = compile(name, source, passes);
        let (wgsl, glsl) = (text(&compilation, Format::Wgsl), text(&compilation, Format::Glsl));
        let again = [(compile("out.wgsl", &wgsl, "none"), &wgsl[..]), (compile("out.frag", &glsl, "none"), &glsl)];
        for (compilation, shown) in [(compilation, source)].into_iter().chain(again) {
            let found = pixels(&compilation);
            let agrees = found.iter().zip(expected.iter().cycle()).all(|(a, b)| (a - b).abs() < 2e-3);
            assert!(agrees, "under `{passes}`, {:?} is not {expected:?}:\n{shown}", &found[..4]);
        }
    }
}

#[track_caller]
fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "`{part}` is not in:\n{text}");
    }
}

/// The messages as a terminal shows them.
#[track_caller]
fn refusal(name: &str, source: &str) -> String {
    let compilation = compile(name, source, "none");
    let error = compilation.output(Format::Wgsl).err().unwrap_or_else(|| panic!("accepted:\n{source}")).to_string();
    assert!(!error.contains("internal error"), "{error}");
    error
}

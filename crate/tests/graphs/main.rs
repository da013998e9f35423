//! The registries and the formats that go through them: IR text, the JSON graph, DOT, NNEF and ONNX.
//!
//! The tests that need Python's runtimes are ignored by default; `scripts/test` installs those and runs them.
#![cfg(not(target_arch = "wasm32"))]

mod export;
mod formats;
mod import;
mod onnx;
mod registries;
mod runtimes;

use std::path::{Path, PathBuf};

use shaderlens::eval::Run;
use shaderlens::{Compilation, Compiler, Error, Format, Input, Options};

const SIZE: [u32; 2] = [8, 6];

fn path(relative: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests").join(relative)
}

fn file(relative: &str) -> Input {
    Input::read(&path(relative)).unwrap()
}

fn files(folder: &str) -> Vec<Input> {
    let mut paths: Vec<PathBuf> = path(folder).read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    assert!(!paths.is_empty(), "{folder} is empty");
    paths.iter().map(|path| Input::read(path).unwrap()).collect()
}

fn options(passes: &str) -> Options {
    let mut options = Options::default();
    (options.passes, options.size) = (passes.to_owned(), SIZE);
    options
}

fn compile(input: &Input, passes: &str) -> Compilation {
    Compiler::new(options(passes)).compile(std::slice::from_ref(input))
}

fn text(compilation: &Compilation, format: Format) -> String {
    compilation.output(format).unwrap_or_else(|error| panic!("{error}")).text().unwrap().to_owned()
}

fn picture(compilation: &Compilation) -> Vec<f32> {
    match compilation.run().unwrap_or_else(|error| panic!("{error}")) {
        Run::Picture(picture) => picture.pixels,
        Run::Table(_) => panic!("not a fragment shader"),
    }
}

#[track_caller]
fn assert_close(found: &[f32], expected: &[f32], what: &str) {
    assert_eq!(found.len(), expected.len(), "{what}");
    assert!(expected.iter().any(|&channel| channel != expected[0]), "{what}: the picture is blank");
    for (at, (found, expected)) in found.iter().zip(expected).enumerate() {
        assert!(
            (found - expected).abs() <= 1e-4,
            "{what}: channel {} of pixel {} is {found}, not {expected}",
            at % 4,
            at / 4
        );
    }
}

/// Asserts that an error's text has every one of `parts`, such as a message and a `file:line:column`.
#[track_caller]
fn assert_refused<T>(result: Result<T, Error>, parts: &[&str]) {
    let Err(error) = result else { panic!("it was accepted; expected {parts:?}") };
    let report = error.to_string();
    assert!(parts.iter().all(|part| report.contains(part)), "expected {parts:?} in:\n{report:.2000}");
}

//! A shader's interface, and the formats that go through naga, in and out.
#![cfg(not(target_arch = "wasm32"))]

mod barriers;
mod bindings;
mod consumers;
mod control_flow;
mod export;
mod host;
mod layout;
mod limits;
mod modules;
mod outputs;
mod schedule;
mod spirv;
mod stages;
#[path = "../support/tools.rs"]
mod tools;
mod uniformity;
mod wgsl;

use std::path::Path;

use serde_json::Value;
use shaderlens::{Compilation, Compiler, Diagnostic, Format, Input, Options, Output};

/// One shader, with `--passes none` unless told otherwise.
#[derive(Clone)]
struct Shader {
    input: Input,
    options: Options,
}

impl Shader {
    fn new(name: &str, source: impl Into<Vec<u8>>) -> Shader {
        Shader { input: Input::new(name, source), options: Options::default() }.passes("none")
    }

    /// A file under `tests/`.
    fn file(path: &str) -> Shader {
        Shader::new(path, std::fs::read(Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests").join(path)).unwrap())
    }

    /// A WGSL compute shader of one invocation, `lane`, that writes to `out`.
    fn kernel(declarations: &str, body: &str) -> Shader {
        let out = "@group(0) @binding(0) var<storage, read_write> out: array<f32, 4>;";
        let entry = "@compute @workgroup_size(1) fn main(@builtin(local_invocation_index) lane: u32)";
        Shader::new("kernel.wgsl", format!("{declarations}\n{out}\n{entry} {{\n{body}\n}}")).set("out", "0")
    }

    fn passes(mut self, passes: &str) -> Shader {
        self.options.passes = passes.to_owned();
        self
    }

    fn set(mut self, name: &str, value: &str) -> Shader {
        self.options.set.insert(name.to_owned(), value.to_owned());
        self
    }

    fn compile(&self) -> Compilation {
        Compiler::new(self.options.clone()).compile(std::slice::from_ref(&self.input))
    }

    /// SPIR-V has passed spirv-val, and each entry point of HLSL has passed glslang.
    #[track_caller]
    fn output(&self, format: Format) -> Output {
        let compilation = self.compile();
        let output = compilation.output(format).unwrap_or_else(|error| panic!("{error}"));
        match format {
            Format::Spirv => consumers::validate_spirv(&output.bytes),
            Format::Hlsl => {
                let module = compilation.module().unwrap();
                for (_, function) in module.entry_points() {
                    let stage = function.entry.as_ref().unwrap().stage;
                    consumers::compile_hlsl(output.text().unwrap(), &module[function.name], stage.name());
                }
            }
            _ => {}
        }
        output
    }

    #[track_caller]
    fn text(&self, format: Format) -> String {
        self.output(format).text().unwrap().to_owned()
    }

    /// Its output, to be read again.
    #[track_caller]
    fn through(&self, format: Format) -> Shader {
        let input = Input::new(format!("output.{}", format.name()), self.output(format).bytes);
        Shader { input, options: self.options.clone() }.passes("none")
    }

    #[track_caller]
    fn reflection(&self) -> Value {
        serde_json::from_str(&self.text(Format::Reflection)).unwrap()
    }

    /// What the interpreter prints.
    #[track_caller]
    fn run(&self) -> String {
        let mut small = self.clone();
        small.options.size = [6, 4];
        small.compile().run().unwrap_or_else(|error| panic!("{error}")).to_string()
    }

    /// The errors and warnings on the way to a format, each with its notes and, in brackets, the text at its span.
    fn messages(&self, format: Format) -> String {
        let compilation = self.compile();
        let diagnostics = match compilation.output(format) {
            Ok(output) => [compilation.diagnostics(), &output.warnings].concat(),
            Err(error) => error.diagnostics,
        };
        let line = |Diagnostic { severity, message, span, notes, .. }: &Diagnostic| {
            format!("{severity:?}: {message} [{}] {}\n", compilation.sources().text(*span), notes.join("; "))
        };
        diagnostics.iter().map(line).collect()
    }
}

#[track_caller]
fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "`{part}` is not in:\n{text}");
    }
}

/// Each binding as `name group:binding`.
fn places(reflection: &Value) -> Vec<String> {
    let place = |it: &Value| format!("{} {}:{}", it["name"].as_str().unwrap(), it["group"], it["binding"]);
    reflection["bindings"].as_array().unwrap().iter().map(place).collect()
}

//! The passes, the rules and the check.
#![cfg(not(target_arch = "wasm32"))]

mod analyses;
mod budgets;
mod golden;
mod miscompiles;
mod presets;
mod programs;
mod random;
mod rules;
mod spans;
#[path = "../support/tools.rs"]
mod tools;
mod whole_way;

use shaderlens::eval::Verdict;
use shaderlens::ir::{Inst, Module};
use shaderlens::view::{Inspector, Message};
use shaderlens::{Compilation, Compiler, Format, Input, Options};

fn options(passes: &str) -> Options {
    let mut options = Options::default();
    (options.passes, options.trace) = (passes.to_owned(), true);
    options
}

/// The language follows from the text.
fn compile_with(compiler: Compiler, source: &str) -> Compilation {
    let compilation = compiler.compile(&[Input::new("shader", source)]);
    assert!(compilation.succeeded(), "{}\n{source}", compilation.render(compilation.diagnostics()));
    compilation
}

fn compile(passes: &str, source: &str) -> Compilation {
    compile_with(Compiler::new(options(passes)), source)
}

fn text(compilation: &Compilation, format: Format) -> String {
    compilation.output(format).unwrap().text().unwrap().to_owned()
}

/// Each pass that ran and then the output, with the check's verdict on it.
fn verdicts(compilation: &Compilation) -> impl Iterator<Item = (&'static str, Verdict)> {
    compilation.checked_steps().zip(compilation.check())
}

/// The first pass of which the check does not say that it kept the meaning.
fn first_doubt(compilation: &Compilation) -> Option<String> {
    let doubt = verdicts(compilation).find(|(_, verdict)| !matches!(verdict, Verdict::Same(_)));
    doubt.map(|(pass, verdict)| format!("{pass}: {verdict}"))
}

/// What the passes said, lowering aside.
fn remarks(compilation: Compilation) -> Vec<Message> {
    let steps = compilation.steps().len();
    let inspector = Inspector::new(compilation);
    (1..steps).flat_map(|step| inspector.remarks(step)).collect()
}

fn instructions(module: &Module) -> impl Iterator<Item = &Inst> {
    module.functions.iter().flat_map(|(_, function)| function.walk().map(|id| &function[id]))
}

//! The pass framework, the views and the command line, as programs and users meet them.
#![cfg(not(target_arch = "wasm32"))]

mod batch;
mod cli;
mod context;
mod debugger;
mod fitting;
mod folder;
mod hooks;
mod hosts;
mod perturbation;
mod projects;
mod provenance;
mod sanitizer;
mod views;

use std::cell::RefCell;
use std::rc::Rc;

use shaderlens::ir::{Build, Item};
use shaderlens::transform::{Context, Pass};
use shaderlens::{Compilation, Compiler, Format, Input, Options};

/// What the passes of a test did, in order.
#[derive(Clone, Default)]
struct Log(Rc<RefCell<Vec<String>>>);

impl Log {
    fn push(&self, entry: impl Into<String>) {
        self.0.borrow_mut().push(entry.into());
    }

    fn joined(&self) -> String {
        self.0.borrow().join(", ")
    }
}

/// A pass whose `transform_body` is a closure.
#[derive(Clone)]
struct ClosurePass<F>(&'static str, F);

impl<F: Fn(&mut Context)> Pass for ClosurePass<F> {
    fn name(&self) -> &'static str {
        self.0
    }

    fn help(&self) -> &'static str {
        "A test's pass"
    }

    fn transform_body(&mut self, cx: &mut Context) {
        self.1(cx);
    }
}

fn body<F: Fn(&mut Context) + Clone>(name: &'static str, transform: F) -> impl Fn() -> ClosurePass<F> {
    move || ClosurePass(name, transform.clone())
}

fn options(passes: &str) -> Options {
    let mut options = Options::default();
    (options.passes, options.trace) = (passes.to_owned(), true);
    options
}

fn compiler(passes: &str) -> Compiler {
    Compiler::new(options(passes))
}

fn compile(compiler: Compiler, ir: &str) -> Compilation {
    compiler.compile(&[Input::new("test.slir", format!("slir 1\n{ir}"))])
}

fn ir_at(compilation: &Compilation, step: usize) -> String {
    let output = compilation.output_at(step, Format::Ir).unwrap();
    output.text().unwrap().trim_start_matches("slir 2").trim().to_owned()
}

fn name_of(cx: &Context, item: Item) -> String {
    let module = cx.module();
    match item {
        Item::Function(id) => module[module.functions[id].name].to_owned(),
        Item::Global(id) => module[module.globals[id].name].to_owned(),
    }
}

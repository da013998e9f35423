//! The `shaderlens` command.

mod arguments;
mod batch;
mod compile;
mod destination;
mod execute;
mod steps;
mod system;
mod terminal;
mod workspace;

use std::ffi::OsString;

use arguments::{Arguments, Command};
use clap::Parser;

/// Runs a command line, whose first word is the program's name, and gives the exit status.
pub fn run(words: impl IntoIterator<Item = OsString>) -> u8 {
    let Arguments { command, diagnostics } = match Arguments::try_parse_from(words) {
        Ok(arguments) => arguments,
        Err(usage) => {
            _ = system::print_usage(&usage);
            return if usage.use_stderr() { terminal::BAD_USAGE } else { 0 };
        }
    };
    terminal::set_style(diagnostics);
    let outcome = match command {
        Command::Compile { shader, writing } => compile(&shader, &writing),
        Command::Trace { shader, json } => steps::trace(&shader, json),
        Command::Check { shader } => steps::check(&shader),
        Command::Run { shader, data, output } => execute::run(&shader, &data, output.as_deref()),
        Command::Sanitize { shader, data } => execute::sanitize(&shader, &data),
        Command::Profile { shader, data, json } => execute::profile(&shader, &data, json),
    };
    outcome.err().unwrap_or(0)
}

fn compile(shader: &arguments::Shader, writing: &arguments::Writing) -> terminal::Outcome {
    match batch::jobs(shader, writing)? {
        Some(jobs) => batch::compile(shader, writing, &jobs),
        None => {
            let mut files = destination::Files::default();
            let outcome = compile::compile(shader, writing, &mut files);
            files.deliver(writing.check).and(outcome)
        }
    }
}

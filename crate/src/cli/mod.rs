//! The `shaderlens` command.

mod arguments;
mod compile;
mod destination;
mod execute;
mod steps;
mod terminal;
mod workspace;

use std::process::ExitCode;

use arguments::{Arguments, Command};
use clap::Parser;

pub fn main() -> ExitCode {
    let outcome = match Arguments::parse().command {
        Command::Compile { shader, output } => compile::compile(&shader, output.as_deref()),
        Command::Trace { shader, json } => steps::trace(&shader, json),
        Command::Check { shader } => steps::check(&shader),
        Command::Run { shader, data, output } => execute::run(&shader, &data, output.as_deref()),
        Command::Sanitize { shader, data } => execute::sanitize(&shader, &data),
        Command::Profile { shader, data, json } => execute::profile(&shader, &data, json),
    };
    outcome.map_or_else(ExitCode::from, |()| ExitCode::SUCCESS)
}

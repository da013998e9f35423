//! What a command prints, and how it ends.

use std::io::{self, Write};
use std::path::Path;

use crate::{Compilation, Diagnostic, Sources, Span, report};

/// As an input or an output, in place of a file's name.
pub(super) const STANDARD_STREAM: &str = "-";

pub(super) const BAD_INPUT: u8 = 1;
pub(super) const BAD_USAGE: u8 = 2;

/// The exit status of a command that has said why it stops.
pub(super) type Outcome<T = ()> = Result<T, u8>;

/// Prints a compilation's diagnostics, and fails if it did.
pub(super) fn finish(compilation: &Compilation) -> Outcome {
    report::print(compilation.sources(), compilation.diagnostics());
    if compilation.succeeded() { Ok(()) } else { Err(BAD_INPUT) }
}

/// Passes a result on, or prints its diagnostics.
pub(super) fn shown<T>(compilation: &Compilation, result: Result<T, crate::Error>) -> Outcome<T> {
    result.map_err(|error| {
        report::print(compilation.sources(), &error.diagnostics);
        BAD_INPUT
    })
}

/// Prints an error that has no place in a source, and gives the status back.
pub(super) fn fail(error: Diagnostic, status: u8) -> u8 {
    report::print(&Sources::default(), &[error]);
    status
}

pub(super) fn cannot(verb: &str, path: &Path, error: &io::Error) -> u8 {
    fail(Diagnostic::error(Span::NONE, format!("cannot {verb} `{}`: {error}", path.display())), BAD_INPUT)
}

/// A reader that has had enough, such as `head`, is no error, and must not hide a finding or a failed check.
pub(super) fn print(bytes: &[u8]) -> Outcome {
    let mut stdout = io::stdout().lock();
    stdout.write_all(bytes).and_then(|()| stdout.flush()).or_else(|error| match error.kind() {
        io::ErrorKind::BrokenPipe => Ok(()),
        _ => Err(cannot("write", Path::new("standard output"), &error)),
    })
}

pub(super) fn json(value: &impl serde::Serialize) -> Vec<u8> {
    let text = serde_json::to_string_pretty(value).expect("these values have only texts for keys");
    (text + "\n").into_bytes()
}

//! What a command prints, and how it ends.

use std::cell::RefCell;
use std::io;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

use serde::Serialize;

use super::arguments::Style;
use super::system;
use crate::view::{Message, Positions};
use crate::{Compilation, Diagnostic, Sources, Span, report};

/// As an input or an output, in place of a file's name.
pub(super) const STANDARD_STREAM: &str = "-";

pub(super) const BAD_INPUT: u8 = 1;
pub(super) const BAD_USAGE: u8 = 2;

/// The exit status of a command that has said why it stops.
pub(super) type Outcome<T = ()> = Result<T, u8>;

static IS_JSON: AtomicBool = AtomicBool::new(false);

thread_local! {
    /// What this thread's job has to say, while jobs run side by side.
    static HELD: RefCell<Option<Vec<u8>>> = const { RefCell::new(None) };
}

pub(super) fn set_style(style: Style) {
    IS_JSON.store(style == Style::Json, Ordering::Relaxed);
}

/// Whether standard error is read by a person, on a terminal that knows escape codes.
fn is_live() -> bool {
    !IS_JSON.load(Ordering::Relaxed) && system::is_terminal() && system::variable("TERM").as_deref() != Some("dumb")
}

/// Writes diagnostics to standard error.
pub(super) fn report(sources: &Sources, diagnostics: &[Diagnostic]) {
    if diagnostics.is_empty() {
        return;
    }
    let text = if IS_JSON.load(Ordering::Relaxed) {
        json_lines(sources, diagnostics)
    } else if is_live() && system::variable("NO_COLOR").is_none() {
        report::render_in_colour(sources, diagnostics)
    } else {
        report::render(sources, diagnostics).into_bytes()
    };
    HELD.with_borrow_mut(|held| match held {
        Some(held) => held.extend(text),
        None => say(&text),
    });
}

fn json_lines(sources: &Sources, diagnostics: &[Diagnostic]) -> Vec<u8> {
    #[derive(Serialize)]
    struct Line<'a> {
        #[serde(flatten)]
        message: &'a Message,
        #[serde(skip_serializing_if = "Option::is_none")]
        file: Option<&'a str>,
        files: &'a [&'a str],
    }
    let files: Vec<&str> = sources.files().iter().map(|file| file.name.as_str()).collect();
    let mut text = Vec::new();
    for message in &Positions::new(sources).messages(diagnostics) {
        let line = Line { message, file: message.range.map(|range| files[range.file]), files: &files };
        serde_json::to_writer(&mut text, &line).expect("a message has only texts for keys");
        text.push(b'\n');
    }
    text
}

/// There is nowhere left to report a failure to write to standard error.
pub(super) fn say(text: &[u8]) {
    _ = system::write_standard_error(text);
}

/// Does some work, and gives what it reported in place of printing it.
pub(super) fn holding_reports<T>(work: impl FnOnce() -> T) -> (T, Vec<u8>) {
    HELD.set(Some(Vec::new()));
    let result = work();
    (result, HELD.take().unwrap_or_default())
}

/// Overwrites the last line of a terminal. An empty text clears it.
pub(super) fn show_progress(text: &str) {
    if is_live() {
        say(format!("\r\x1b[K{text}").as_bytes());
    }
}

/// Prints a compilation's diagnostics, and fails if it did.
pub(super) fn finish(compilation: &Compilation) -> Outcome {
    report(compilation.sources(), compilation.diagnostics());
    if compilation.succeeded() { Ok(()) } else { Err(BAD_INPUT) }
}

/// Passes a result on, or prints its diagnostics.
pub(super) fn shown<T>(compilation: &Compilation, result: Result<T, crate::Error>) -> Outcome<T> {
    result.map_err(|error| {
        report(compilation.sources(), &error.diagnostics);
        BAD_INPUT
    })
}

/// Prints an error that has no place in a source, and gives the status back.
pub(super) fn fail(error: Diagnostic, status: u8) -> u8 {
    report(&Sources::default(), &[error]);
    status
}

pub(super) fn cannot(verb: &str, path: &Path, error: &io::Error) -> u8 {
    fail(Diagnostic::error(Span::NONE, format!("cannot {verb} `{}`: {error}", path.display())), BAD_INPUT)
}

/// A reader that has had enough, such as `head`, is no error, and must not hide a finding or a failed check.
pub(super) fn print(bytes: &[u8]) -> Outcome {
    system::write_standard_output(bytes).or_else(|error| match error.kind() {
        io::ErrorKind::BrokenPipe => Ok(()),
        _ => Err(cannot("write", Path::new("standard output"), &error)),
    })
}

pub(super) fn json(value: &impl Serialize) -> Vec<u8> {
    let text = serde_json::to_string_pretty(value).expect("these values have only texts for keys");
    (text + "\n").into_bytes()
}

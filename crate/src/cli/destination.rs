//! Where `-o` sends a result.

use std::io;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;

use super::system;
use super::terminal::{BAD_INPUT, Outcome, STANDARD_STREAM, cannot, fail, print};
use crate::front::GLSL_EXTENSIONS;
use crate::{Diagnostic, Format, Span};

/// The format that a file's extension names, in any letter case.
pub(super) fn format_named_by(path: &Path) -> Option<Format> {
    let name = path.file_name()?.to_string_lossy().to_lowercase();
    let dotted = format!(".{name}");
    if dotted.ends_with(".reflection.json") {
        return Some(Format::Reflection);
    }
    match name.rsplit_once('.')?.1 {
        "nnef" | "tgz" => Some(Format::Nnef),
        "msl" => Some(Format::Msl),
        extension if GLSL_EXTENSIONS.contains(&extension) => Some(Format::Glsl),
        extension => Format::ALL.iter().copied().find(|format| format.extension() == extension),
    }
}

/// What a command is about to write, and what it has read and so must leave alone.
#[derive(Default)]
pub(super) struct Files {
    pub inputs: Vec<PathBuf>,
    /// The inputs that a source named itself.
    pub included: Vec<PathBuf>,
    /// Those to make first.
    pub folders: Vec<PathBuf>,
    pub outputs: Vec<(PathBuf, Vec<u8>)>,
}

impl Files {
    pub(super) fn append(&mut self, other: Files) {
        self.inputs.extend(other.inputs);
        self.included.extend(other.included);
        self.folders.extend(other.folders);
        self.outputs.extend(other.outputs);
    }

    pub(super) fn deliver(&self, only_check: bool) -> Outcome {
        if only_check { self.compare() } else { self.write() }
    }

    pub(super) fn write(&self) -> Outcome {
        self.refuse_overwriting()?;
        for folder in &self.folders {
            system::create_folder(folder).map_err(|error| cannot("write", folder, &error))?;
        }
        self.outputs.iter().try_for_each(|(path, bytes)| match path == STANDARD_STREAM {
            true => print(bytes),
            false => system::write(path, bytes).map_err(|error| cannot("write", path, &error)),
        })
    }

    fn named_outputs(&self) -> impl Iterator<Item = &(PathBuf, Vec<u8>)> {
        self.outputs.iter().filter(|(path, _)| path != STANDARD_STREAM)
    }

    fn refuse_overwriting(&self) -> Outcome {
        let inputs: FxHashSet<PathBuf> =
            self.inputs.iter().chain(&self.included).filter_map(|path| system::real_path(path)).collect();
        let mut written = FxHashSet::default();
        for (path, _) in self.named_outputs() {
            if system::real_path(path).is_some_and(|path| inputs.contains(&path)) {
                return Err(cannot("write", path, &io::Error::other("it is one of the inputs")));
            }
            if !written.insert(path) {
                return Err(cannot("write", path, &io::Error::other("two outputs have that name")));
            }
        }
        Ok(())
    }

    fn compare(&self) -> Outcome {
        let mut outcome = Ok(());
        for (path, bytes) in self.named_outputs() {
            let problem = match system::read(path) {
                Ok(file) if is_same_content(&file.bytes, bytes) => continue,
                Ok(_) => "is out of date".to_owned(),
                Err(error) if error.kind() == io::ErrorKind::NotFound => "is missing".to_owned(),
                Err(error) => format!("cannot be read: {error}"),
            };
            outcome = Err(fail(Diagnostic::error(Span::NONE, format!("`{}` {problem}", path.display())), BAD_INPUT));
        }
        outcome
    }
}

/// A checkout may have changed a text's line endings.
fn is_same_content(found: &[u8], made: &[u8]) -> bool {
    match (str::from_utf8(found), str::from_utf8(made)) {
        (Ok(found), Ok(made)) => found.lines().eq(made.lines()),
        _ => found == made,
    }
}

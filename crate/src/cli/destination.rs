//! Where `-o` sends a result.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use crate::Format;
use crate::front::GLSL_EXTENSIONS;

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

/// A file that is about to be written, and is none of the inputs.
pub(super) struct Destination(PathBuf);

impl Destination {
    pub(super) fn new<'a>(path: &Path, inputs: impl IntoIterator<Item = &'a Path>) -> io::Result<Destination> {
        // A file that does not exist yet has no canonical name, and is no input either.
        let Ok(existing) = path.canonicalize() else { return Ok(Destination(path.to_owned())) };
        if inputs.into_iter().any(|input| input.canonicalize().is_ok_and(|input| input == existing)) {
            return Err(io::Error::other("it is one of the inputs"));
        }
        // A device or a pipe keeps the name that it was given, and a link stays a link.
        Ok(Destination(if existing.is_file() { existing } else { path.to_owned() }))
    }

    /// Writes all of `bytes`, or leaves the file as it was.
    pub(super) fn write(&self, bytes: &[u8]) -> io::Result<()> {
        let Destination(path) = self;
        let old = fs::metadata(path).ok();
        if old.as_ref().is_some_and(|old| !old.is_file()) {
            return fs::write(path, bytes);
        }
        let folder = path.parent().unwrap_or(Path::new(""));
        let mut staged = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
        staged.write_all(bytes)?;
        if let Some(old) = old {
            staged.as_file().set_permissions(old.permissions())?;
        }
        staged.persist(path)?;
        Ok(())
    }
}

//! Files as users hand them over.

use std::io::{self, Read};
use std::path::Path;

/// The largest file that is read. Text has a lower limit.
const MAX_INPUT_BYTES: u64 = 64 << 20;

/// A file: text, SPIR-V or an archive. Its name gives a hint of its language and appears in messages.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Input {
    /// A file's name or path.
    pub name: String,
    /// Its content.
    pub bytes: Vec<u8>,
}

impl Input {
    /// A file that is already in memory.
    pub fn new(name: impl Into<String>, bytes: impl Into<Vec<u8>>) -> Self {
        Input { name: name.into(), bytes: bytes.into() }
    }

    /// Reads a file from disk, and names it by its path.
    pub fn read(path: &Path) -> io::Result<Self> {
        Self::from_reader(path.to_string_lossy(), std::fs::File::open(path)?)
    }

    /// Reads a stream to its end, or fails once it has given 64 MiB.
    pub fn from_reader(name: impl Into<String>, reader: impl Read) -> io::Result<Self> {
        let mut bytes = Vec::new();
        if reader.take(MAX_INPUT_BYTES + 1).read_to_end(&mut bytes)? as u64 > MAX_INPUT_BYTES {
            return Err(io::Error::other(format!("it is over the limit of {} MiB", MAX_INPUT_BYTES >> 20)));
        }
        Ok(Input::new(name, bytes))
    }

    fn file_name(&self) -> &str {
        self.name.rsplit(['/', '\\']).next().unwrap_or_default()
    }

    pub(crate) fn stem(&self) -> Option<&str> {
        self.file_name().split('.').next().filter(|stem| !stem.is_empty())
    }

    /// The parts of the file's name after its first dot, in lower case and last first: `spv`, `frag` for `a.FRAG.spv`.
    pub(crate) fn extensions(&self) -> Vec<String> {
        let (_, extensions) = self.file_name().split_once('.').unwrap_or_default();
        extensions.rsplit_terminator('.').map(str::to_lowercase).collect()
    }
}

/// Finds the file that another names: an `#include`, or a tensor beside a graph.
/// It gets the name of the file that asks and the path as written, and fails with a cause for the user.
pub(crate) type Loader<'a> = &'a dyn Fn(&str, &str) -> Result<Input, String>;

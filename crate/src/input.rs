//! Files as users hand them over.

use std::io::{self, Read};
use std::path::Path;

use crate::options::Role;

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

    /// The tab of Shadertoy that the file is named after, as in `Buffer A.glsl`, `bufA.frag` or `toy_image.glsl`.
    pub(crate) fn tab(&self) -> Option<Tab> {
        let name = self.file_name().rsplit_once('.').map_or(self.file_name(), |(stem, _)| stem).to_lowercase();
        let words: Vec<&str> =
            name.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|it| !it.is_empty()).collect();
        // The name is one word or two, after any others.
        (1..=words.len().min(2)).find_map(|count| Tab::named(&words[words.len() - count..].concat()))
    }

    /// The parts of the file's name after its first dot, in lower case and last first: `spv`, `frag` for `a.FRAG.spv`.
    pub(crate) fn extensions(&self) -> Vec<String> {
        let (_, extensions) = self.file_name().split_once('.').unwrap_or_default();
        extensions.rsplit_terminator('.').map(str::to_lowercase).collect()
    }
}

/// One of Shadertoy's tabs, in the order in which they are drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Tab {
    Common,
    /// From 0 for Buffer A.
    Buffer(u8),
    Cube,
    Image,
    Sound,
}

impl Tab {
    fn named(word: &str) -> Option<Tab> {
        match word {
            "common" => Some(Tab::Common),
            "cubea" | "cubemapa" => Some(Tab::Cube),
            "image" => Some(Tab::Image),
            "sound" => Some(Tab::Sound),
            _ => match word.strip_prefix("buffer").or_else(|| word.strip_prefix("buf"))?.as_bytes() {
                [letter @ b'a'..=b'd'] => Some(Tab::Buffer(letter - b'a')),
                _ => None,
            },
        }
    }

    pub(crate) fn role(self) -> Option<Role> {
        match self {
            Tab::Common => None,
            Tab::Buffer(_) => Some(Role::Buffer),
            Tab::Cube => Some(Role::Cubemap),
            Tab::Image => Some(Role::Image),
            Tab::Sound => Some(Role::Sound),
        }
    }

    /// As outputs and channels name it.
    pub(crate) fn name(self) -> String {
        match self {
            Tab::Common => "common".to_owned(),
            Tab::Buffer(index) => format!("buffer-{}", char::from(b'a' + index)),
            Tab::Cube => "cube-a".to_owned(),
            Tab::Image => "image".to_owned(),
            Tab::Sound => "sound".to_owned(),
        }
    }
}

/// Finds the file that another names: an `#include`, or a tensor beside a graph.
/// It gets the name of the file that asks and the path as written, and fails with a cause for the user.
pub(crate) type Loader<'a> = &'a dyn Fn(&str, &str) -> Result<Input, String>;

//! `.nnef.tar` and `.nnef.tgz` archives, unpacked in memory.

use std::io::{self, Read};

use flate2::read::MultiGzDecoder;
use rustc_hash::FxHashMap;

use crate::front::detect::{is_gzip, is_tar};
use crate::input::Input;
use crate::registry::nnef::GRAPH_FILE;

/// The most bytes in an archive once it is unpacked.
const MAX_UNPACKED_BYTES: u64 = 64 << 20;

pub(crate) struct Archive {
    pub graph: Input,
    /// The folder that holds the graph: empty, or with a final slash.
    folder: String,
    files: FxHashMap<String, Vec<u8>>,
}

impl Archive {
    /// `None` if the input is no archive.
    pub(crate) fn open(input: &Input) -> Option<Result<Archive, String>> {
        (is_gzip(&input.bytes) || is_tar(&input.bytes)).then(|| {
            let mut files = unpack(&input.bytes).map_err(|error| format!("cannot unpack `{}`: {error}", input.name))?;
            let folders = files.keys().filter_map(|path| path.strip_suffix(GRAPH_FILE));
            let folders = folders.filter(|folder| folder.is_empty() || folder.ends_with('/'));
            let folder = folders.min_by_key(|folder| (folder.len(), *folder));
            let folder = folder.ok_or_else(|| format!("`{}` holds no `{GRAPH_FILE}`", input.name))?.to_owned();
            let text = files.remove(&format!("{folder}{GRAPH_FILE}")).unwrap_or_default();
            Ok(Archive { graph: Input::new(format!("{}/{folder}{GRAPH_FILE}", input.name), text), folder, files })
        })
    }

    /// A file beside the graph.
    pub(crate) fn file(&self, path: &str) -> Result<Vec<u8>, String> {
        let found = self.files.get(&plain(&format!("{}{path}", self.folder)));
        found.cloned().ok_or_else(|| "the archive has no such file".to_owned())
    }
}

fn plain(path: &str) -> String {
    path.split(['/', '\\']).filter(|part| !matches!(*part, "" | ".")).collect::<Vec<_>>().join("/")
}

fn unpack(bytes: &[u8]) -> io::Result<FxHashMap<String, Vec<u8>>> {
    let mut inflated = Vec::new();
    if is_gzip(bytes) {
        MultiGzDecoder::new(bytes).take(MAX_UNPACKED_BYTES + 1).read_to_end(&mut inflated)?;
    }
    let tar = if is_gzip(bytes) { &inflated } else { bytes };
    if tar.len() as u64 > MAX_UNPACKED_BYTES {
        return Err(io::Error::other(format!("it is over the limit of {} MiB", MAX_UNPACKED_BYTES >> 20)));
    }
    let mut files = FxHashMap::default();
    for entry in tar::Archive::new(tar).entries()? {
        let mut entry = entry?;
        // Not links, and not sparse files, which can claim any size.
        if entry.header().entry_type().is_file() {
            let (path, mut content) = (plain(&String::from_utf8_lossy(&entry.path_bytes())), Vec::new());
            entry.read_to_end(&mut content)?;
            files.insert(path, content);
        }
    }
    Ok(files)
}

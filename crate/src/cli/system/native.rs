//! The operating system's files, streams and threads.

use std::fs::{self, File};
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use crate::Input;

/// As much as the main thread has.
const STACK_BYTES: usize = 8 << 20;

pub(crate) fn read(path: &Path) -> io::Result<Input> {
    Input::read(path)
}

pub(crate) fn read_standard_input(name: &str) -> io::Result<Input> {
    Input::from_reader(name, io::stdin())
}

pub(crate) fn is_folder(path: &Path) -> bool {
    path.is_dir()
}

pub(crate) fn entries(folder: &Path) -> io::Result<Vec<PathBuf>> {
    fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect()
}

/// `None` if there is no such file.
pub(crate) fn real_path(path: &Path) -> Option<PathBuf> {
    path.canonicalize().ok()
}

pub(crate) fn create_folder(path: &Path) -> io::Result<()> {
    fs::create_dir_all(path)
}

/// Writes all of `bytes`, or leaves the file as it was.
pub(crate) fn write(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let old = fs::metadata(path).ok();
    // A device or a pipe keeps the name that it was given, and a link stays a link.
    if old.as_ref().is_some_and(|old| !old.is_file()) {
        return fs::write(path, bytes);
    }
    let path = real_path(path).unwrap_or_else(|| path.to_owned());
    let folder = path.parent().unwrap_or(Path::new(""));
    let mut staged = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
    staged.write_all(bytes)?;
    if let Some(old) = old {
        staged.as_file().set_permissions(old.permissions())?;
    }
    staged.persist(path)?;
    Ok(())
}

pub(crate) fn write_standard_output(bytes: &[u8]) -> io::Result<()> {
    let mut stream = io::stdout().lock();
    stream.write_all(bytes)?;
    stream.flush()
}

pub(crate) fn write_standard_error(bytes: &[u8]) -> io::Result<()> {
    io::stderr().write_all(bytes)
}

/// Whether standard error is one.
pub(crate) fn is_terminal() -> bool {
    io::stderr().is_terminal()
}

pub(crate) fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok()
}

/// Help or a usage error, in colour and wrapped to the terminal.
pub(crate) fn print_usage(usage: &clap::Error) -> io::Result<()> {
    usage.print()
}

/// The results are in the order of the jobs.
pub(crate) fn map_in_parallel<J: Sync, R: Send>(jobs: &[J], work: impl Fn(&J) -> R + Sync) -> Vec<R> {
    let next = AtomicUsize::new(0);
    let take_jobs = || {
        let indices = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        indices.map_while(|index| Some((index, work(jobs.get(index)?)))).collect::<Vec<_>>()
    };
    let helpers = thread::available_parallelism().map_or(1, usize::from).min(jobs.len()).saturating_sub(1);
    let mut results = thread::scope(|scope| {
        // The jobs of a thread that cannot start go to the others.
        let start = |_| thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, take_jobs).ok();
        let threads: Vec<_> = (0..helpers).filter_map(start).collect();
        let mut results = take_jobs();
        for thread in threads {
            results.extend(thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        }
        results
    });
    results.sort_by_key(|&(index, _)| index);
    results.into_iter().map(|(_, result)| result).collect()
}

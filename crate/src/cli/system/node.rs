//! The files and streams of Node.js, with the functions of `native`. `web/src/command` is the other side.

use std::cell::RefCell;
use std::io;
use std::path::{Path, PathBuf};

use wasm_bindgen::prelude::*;

use crate::Input;

#[wasm_bindgen(typescript_custom_section)]
const SYSTEM: &str = "
/** What the command needs of Node.js. A function that fails throws an error with a `code`, as `node:fs` does. */
export interface System {
  /** Of a file, or of standard input. It may stop once it has more than 64 MiB. */
  read(path: string | undefined): Uint8Array;
  isFolder(path: string): boolean;
  entries(folder: string): string[];
  realPath(path: string): string;
  createFolder(path: string): void;
  /** All of the bytes, or none. */
  write(path: string, bytes: Uint8Array): void;
  print(descriptor: number, bytes: Uint8Array): void;
  isTerminal(): boolean;
  variable(name: string): string | undefined;
}";

#[wasm_bindgen]
extern "C" {
    #[derive(Clone)]
    #[wasm_bindgen(typescript_type = "System")]
    pub type System;

    #[wasm_bindgen(method, catch)]
    fn read(this: &System, path: Option<&str>) -> Result<Vec<u8>, JsValue>;
    #[wasm_bindgen(method, js_name = isFolder)]
    fn is_folder(this: &System, path: &str) -> bool;
    #[wasm_bindgen(method, catch)]
    fn entries(this: &System, folder: &str) -> Result<Vec<String>, JsValue>;
    #[wasm_bindgen(method, catch, js_name = realPath)]
    fn real_path(this: &System, path: &str) -> Result<String, JsValue>;
    #[wasm_bindgen(method, catch, js_name = createFolder)]
    fn create_folder(this: &System, path: &str) -> Result<(), JsValue>;
    #[wasm_bindgen(method, catch)]
    fn write(this: &System, path: &str, bytes: &[u8]) -> Result<(), JsValue>;
    #[wasm_bindgen(method, catch)]
    fn print(this: &System, descriptor: u8, bytes: &[u8]) -> Result<(), JsValue>;
    #[wasm_bindgen(method, js_name = isTerminal)]
    fn is_terminal(this: &System) -> bool;
    #[wasm_bindgen(method)]
    fn variable(this: &System, name: &str) -> Option<String>;
}

thread_local! {
    static CURRENT: RefCell<Option<System>> = const { RefCell::new(None) };
}

/// Runs the `shaderlens` command, and gives its exit status.
#[wasm_bindgen(js_name = runCommand)]
#[allow(unreachable_pub, reason = "JavaScript reaches it")]
pub fn run_command(words: Vec<String>, system: System) -> u8 {
    CURRENT.set(Some(system));
    crate::cli::run(std::iter::once("shaderlens".to_owned()).chain(words).map(Into::into))
}

fn system() -> System {
    CURRENT.with_borrow(Clone::clone).expect("`run_command` has set it")
}

fn io_error(thrown: JsValue) -> io::Error {
    let field = |name: &str| js_sys::Reflect::get(&thrown, &name.into()).ok().and_then(|value| value.as_string());
    let kind = match field("code").as_deref() {
        Some("ENOENT") => io::ErrorKind::NotFound,
        Some("EPIPE") => io::ErrorKind::BrokenPipe,
        _ => io::ErrorKind::Other,
    };
    io::Error::new(kind, field("message").unwrap_or_default())
}

pub(crate) fn read(path: &Path) -> io::Result<Input> {
    let name = path.to_string_lossy();
    let bytes = system().read(Some(&name)).map_err(io_error)?;
    Input::from_reader(name, &bytes[..])
}

pub(crate) fn read_standard_input(name: &str) -> io::Result<Input> {
    Input::from_reader(name, &system().read(None).map_err(io_error)?[..])
}

pub(crate) fn is_folder(path: &Path) -> bool {
    system().is_folder(&path.to_string_lossy())
}

pub(crate) fn entries(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let names = system().entries(&folder.to_string_lossy()).map_err(io_error)?;
    Ok(names.iter().map(|name| folder.join(name)).collect())
}

pub(crate) fn real_path(path: &Path) -> Option<PathBuf> {
    system().real_path(&path.to_string_lossy()).ok().map(PathBuf::from)
}

pub(crate) fn create_folder(path: &Path) -> io::Result<()> {
    system().create_folder(&path.to_string_lossy()).map_err(io_error)
}

pub(crate) fn write(path: &Path, bytes: &[u8]) -> io::Result<()> {
    system().write(&path.to_string_lossy(), bytes).map_err(io_error)
}

pub(crate) fn write_standard_output(bytes: &[u8]) -> io::Result<()> {
    system().print(1, bytes).map_err(io_error)
}

pub(crate) fn write_standard_error(bytes: &[u8]) -> io::Result<()> {
    system().print(2, bytes).map_err(io_error)
}

pub(crate) fn is_terminal() -> bool {
    system().is_terminal()
}

pub(crate) fn variable(name: &str) -> Option<String> {
    system().variable(name)
}

pub(crate) fn print_usage(usage: &clap::Error) -> io::Result<()> {
    let write = if usage.use_stderr() { write_standard_error } else { write_standard_output };
    write(usage.to_string().as_bytes())
}

/// The wasm has one thread.
pub(crate) fn map_in_parallel<J, R>(jobs: &[J], work: impl Fn(&J) -> R) -> Vec<R> {
    jobs.iter().map(work).collect()
}

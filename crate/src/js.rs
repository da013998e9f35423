//! The JavaScript bindings. Everything crosses as plain data, whose TypeScript types come from the Rust ones.

use std::io;
use std::path::Path;

use serde::de::{DeserializeOwned, Error as _};
use serde::{Deserialize, Deserializer, Serialize};
use tsify::Tsify;
use wasm_bindgen::prelude::*;

use crate::project::{Project, ProjectPass};
use crate::view::{self, Inspector};
use crate::{Compiler, Input, Options};

type Answer = Result<JsValue, JsError>;

/// A file, as text or as bytes.
#[derive(Deserialize, Tsify)]
pub struct InputFile {
    name: String,
    #[serde(default)]
    text: Option<String>,
    #[serde(default, with = "serde_wasm_bindgen::preserve")]
    #[tsify(type = "Uint8Array")]
    bytes: JsValue,
}

#[derive(Deserialize, Tsify)]
pub struct Request {
    /// One shader, or a GLSL vertex and fragment shader.
    inputs: Vec<InputFile>,
    /// What the inputs can name: includes and tensors.
    #[serde(default)]
    files: Vec<InputFile>,
    #[serde(default, deserialize_with = "through_json")]
    options: Options,
    /// The pass of a project that the inputs are. It adds its role, channels and fixed uniforms to the options.
    #[serde(default)]
    pass: Option<ProjectPass>,
    /// Gives a file that a source names and that `files` lacks.
    #[serde(default, rename = "readFile", with = "serde_wasm_bindgen::preserve")]
    #[tsify(type = "(path: string) => Uint8Array | undefined")]
    read_file: JsValue,
    /// Where `readFile` is asked to look, after the folder of the file that names another.
    #[serde(default, rename = "includeDirs")]
    include_dirs: Vec<String>,
}

/// A project, with its sources as text.
#[derive(Serialize, Tsify)]
pub struct ReadProject {
    title: String,
    passes: Vec<ProjectPass>,
    /// Each name with its text.
    files: Vec<(String, String)>,
    common: String,
    warnings: Vec<String>,
}

impl InputFile {
    fn into_input(self) -> Result<Input, JsError> {
        match (self.text, self.bytes.dyn_into::<js_sys::Uint8Array>()) {
            (Some(text), _) => Ok(Input::new(self.name, text)),
            (None, Ok(bytes)) => Ok(Input::new(self.name, bytes.to_vec())),
            (None, Err(_)) => Err(JsError::new(&format!("`{}` needs `text`, or `bytes` as a Uint8Array", self.name))),
        }
    }
}

fn read<T: DeserializeOwned>(what: &str, value: JsValue) -> Result<T, JsError> {
    serde_wasm_bindgen::from_value(value)
        .map_err(|error| JsError::new(&format!("bad {what}: {}", error.to_string().trim_start_matches("Error: "))))
}

/// serde-wasm-bindgen sees only the fields that a struct has, so it would pass over a misspelt option. It also takes
/// a field that is `undefined` for a value, where JavaScript means none.
fn through_json<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Options, D::Error> {
    let value: JsValue = serde_wasm_bindgen::preserve::deserialize(deserializer)?;
    let text = js_sys::JSON::stringify(&value).map_err(|_| D::Error::custom("the options are not plain data"))?;
    let Some(text) = text.as_string() else { return Ok(Options::default()) };
    serde_json::from_str(&text).and_then(serde_json::from_value).map_err(D::Error::custom)
}

fn read_through(read: &js_sys::Function, path: &Path) -> io::Result<Input> {
    let name = path.to_string_lossy();
    let given = read.call1(&JsValue::NULL, &name.as_ref().into()).map_err(|_| io::Error::other("`readFile` threw"))?;
    if given.is_undefined() || given.is_null() {
        return Err(io::ErrorKind::NotFound.into());
    }
    let bytes: js_sys::Uint8Array = given.dyn_into().map_err(|_| io::Error::other("`readFile` gave no Uint8Array"))?;
    Ok(Input::new(name, bytes.to_vec()))
}

fn answer(value: &impl Serialize) -> Answer {
    Ok(value.serialize(&serde_wasm_bindgen::Serializer::new().serialize_maps_as_objects(true))?)
}

thread_local! {
    static LAST_PANIC: std::cell::Cell<Option<String>> = const { std::cell::Cell::new(None) };
}

#[wasm_bindgen(start, private)]
fn start() {
    std::panic::set_hook(Box::new(|info| {
        LAST_PANIC.set(Some(info.to_string()));
        console_error_panic_hook::hook(info);
    }));
}

/// What the last panic said. A panic reaches JavaScript as a bare `RuntimeError`, and leaves the instance unfit for more.
#[wasm_bindgen(js_name = lastPanic)]
pub fn last_panic() -> Option<String> {
    LAST_PANIC.take()
}

/// Throws its argument. In the site's wasm, a function that has not been downloaded calls this with its part's number.
#[wasm_bindgen(js_name = missPart)]
pub fn miss_part(part: u32) {
    wasm_bindgen::throw_val(part.into());
}

/// The presets, passes and ops.
#[wasm_bindgen(unchecked_return_type = "Catalog")]
pub fn catalog() -> Answer {
    answer(&view::catalog())
}

#[wasm_bindgen(js_name = detectLanguage, unchecked_return_type = "Language")]
pub fn detect_language(#[wasm_bindgen(unchecked_param_type = "InputFile")] file: JsValue) -> Answer {
    answer(&crate::detect_language(&read::<InputFile>("file", file)?.into_input()?))
}

/// The projects in some files. It throws, with the cause, for a damaged export.
#[wasm_bindgen(js_name = readProjects, unchecked_return_type = "ReadProject[]")]
pub fn read_projects(#[wasm_bindgen(unchecked_param_type = "InputFile[]")] files: JsValue) -> Answer {
    let files: Vec<Input> =
        read::<Vec<InputFile>>("files", files)?.into_iter().map(InputFile::into_input).collect::<Result<_, _>>()?;
    let text = |file: &Input| String::from_utf8_lossy(&file.bytes).into_owned();
    let plain = |project: Project| ReadProject {
        files: project.files.iter().map(|file| (file.name.clone(), text(file))).collect(),
        common: project.common.as_ref().map(text).unwrap_or_default(),
        warnings: project.warnings.iter().map(ToString::to_string).collect(),
        title: project.title,
        passes: project.passes,
    };
    answer(&Project::read(&files)?.into_iter().map(plain).collect::<Vec<_>>())
}

/// Calls a function of the page, which must not unwind through the compiler if it throws.
fn reporter(on_progress: &Option<js_sys::Function>) -> impl Fn(f64) {
    move |share| on_progress.iter().for_each(|report| _ = report.call1(&JsValue::NULL, &share.into()))
}

/// One compilation, with a method for each panel. Steps exist with `options.trace`; step 0 is lowering.
/// Where a step is optional, none means the final result.
#[wasm_bindgen]
pub struct Compilation(Inspector);

#[wasm_bindgen]
impl Compilation {
    /// Compiles. It throws for a malformed request, never for a bad shader: see `summary`.
    #[wasm_bindgen(constructor)]
    pub fn new(
        #[wasm_bindgen(unchecked_param_type = "Request")] request: JsValue,
        #[wasm_bindgen(js_name = onProgress, unchecked_optional_param_type = "(pass: string, step: number) => void")]
        on_progress: Option<js_sys::Function>,
    ) -> Result<Compilation, JsError> {
        let Request { inputs, files, options, pass, read_file, include_dirs } = read("request", request)?;
        let options = pass.unwrap_or_default().options(options);
        let inputs: Vec<Input> = inputs.into_iter().map(InputFile::into_input).collect::<Result<_, _>>()?;
        let mut compiler = Compiler::new(options);
        for file in files {
            compiler = compiler.with_file(file.into_input()?);
        }
        if let Ok(read) = read_file.dyn_into::<js_sys::Function>() {
            let include_dirs = include_dirs.into_iter().map(Into::into).collect();
            compiler = compiler.with_reader(include_dirs, move |path| read_through(&read, path));
        }
        if let Some(report) = on_progress {
            // A callback that throws must not unwind through the compiler.
            compiler =
                compiler.on_progress(move |pass, step| _ = report.call2(&JsValue::NULL, &pass.into(), &step.into()));
        }
        Ok(Compilation(Inspector::new(compiler.compile(&inputs))))
    }

    #[wasm_bindgen(unchecked_return_type = "Summary")]
    pub fn summary(&self) -> Answer {
        answer(&self.0.summary())
    }

    #[wasm_bindgen(unchecked_return_type = "Message[]")]
    pub fn remarks(&self, step: usize) -> Answer {
        answer(&self.0.remarks(step))
    }

    #[wasm_bindgen(unchecked_return_type = "Listing")]
    pub fn listing(&self, step: usize, only: Option<String>) -> Answer {
        answer(&self.0.listing(step, only.as_deref()))
    }

    #[wasm_bindgen(unchecked_return_type = "Listing")]
    pub fn diff(&self, from: usize, to: usize, only: Option<String>) -> Answer {
        answer(&self.0.diff(from, to, only.as_deref()))
    }

    #[wasm_bindgen(unchecked_return_type = "Output")]
    pub fn output(
        &self,
        step: Option<usize>,
        #[wasm_bindgen(unchecked_param_type = "Format")] format: JsValue,
    ) -> Answer {
        answer(&self.0.output(step, read("format", format)?))
    }

    /// Of the final WGSL or GLSL, as JSON text.
    #[wasm_bindgen(js_name = sourceMap)]
    pub fn source_map(
        &self,
        #[wasm_bindgen(unchecked_param_type = "Format")] format: JsValue,
    ) -> Result<Option<String>, JsError> {
        Ok(self.0.source_map(read("format", format)?))
    }

    #[wasm_bindgen(unchecked_return_type = "Reflection | undefined")]
    pub fn reflection(&self, step: Option<usize>) -> Answer {
        answer(&self.0.reflection(step))
    }

    #[wasm_bindgen(unchecked_return_type = "Highlight")]
    pub fn highlight(
        &self,
        step: usize,
        #[wasm_bindgen(unchecked_param_type = "Selection")] selection: JsValue,
    ) -> Answer {
        answer(&self.0.highlight(step, read("selection", selection)?))
    }

    #[wasm_bindgen(unchecked_return_type = "HistoryEvent[]")]
    pub fn history(&self, #[wasm_bindgen(unchecked_param_type = "Selection")] selection: JsValue) -> Answer {
        answer(&self.0.history(read("selection", selection)?))
    }

    #[wasm_bindgen(unchecked_return_type = "LineCost[]")]
    pub fn costs(&self, step: usize) -> Answer {
        answer(&self.0.costs(step))
    }

    #[wasm_bindgen(unchecked_return_type = "Graph | undefined")]
    pub fn graph(&self, step: usize, #[wasm_bindgen(unchecked_param_type = "GraphQuery")] query: JsValue) -> Answer {
        answer(&self.0.graph(step, &read("query", query)?))
    }

    /// Checks the steps up to this one, each only once.
    #[wasm_bindgen(unchecked_return_type = "Check")]
    pub fn check(&self, step: usize) -> Answer {
        answer(&self.0.check(step))
    }

    #[wasm_bindgen(unchecked_return_type = "Attempt<Run>")]
    pub fn run(&self, step: Option<usize>, #[wasm_bindgen(unchecked_param_type = "Inputs")] inputs: JsValue) -> Answer {
        answer(&self.0.run(step, &read("inputs", inputs)?))
    }

    #[wasm_bindgen(unchecked_return_type = "Attempt<Probe>")]
    pub fn probe(
        &self,
        step: usize,
        instruction: String,
        #[wasm_bindgen(unchecked_param_type = "Inputs")] inputs: JsValue,
    ) -> Answer {
        answer(&self.0.probe(step, read("instruction", instruction.into())?, &read("inputs", inputs)?))
    }

    #[wasm_bindgen(unchecked_return_type = "Attempt<Results>")]
    pub fn dispatch(
        &self,
        step: Option<usize>,
        #[wasm_bindgen(unchecked_param_type = "Inputs")] inputs: JsValue,
    ) -> Answer {
        answer(&self.0.dispatch(step, &read("inputs", inputs)?))
    }

    /// Of the shader as it was read.
    #[wasm_bindgen(unchecked_return_type = "Attempt<Findings>")]
    pub fn sanitize(
        &self,
        #[wasm_bindgen(unchecked_param_type = "Inputs")] inputs: JsValue,
        #[wasm_bindgen(js_name = onProgress, unchecked_optional_param_type = "(share: number) => void")]
        on_progress: Option<js_sys::Function>,
    ) -> Answer {
        answer(&self.0.sanitize(&read("inputs", inputs)?, &reporter(&on_progress)))
    }

    #[wasm_bindgen(unchecked_return_type = "Attempt<Profile>")]
    pub fn profile(
        &self,
        step: Option<usize>,
        #[wasm_bindgen(unchecked_param_type = "Inputs")] inputs: JsValue,
        #[wasm_bindgen(js_name = onProgress, unchecked_optional_param_type = "(share: number) => void")]
        on_progress: Option<js_sys::Function>,
    ) -> Answer {
        answer(&self.0.profile(step, &read("inputs", inputs)?, &reporter(&on_progress)))
    }

    /// Records one invocation for `pause`, and gives the stop to start at.
    #[wasm_bindgen(unchecked_return_type = "Attempt<number>")]
    pub fn record(
        &self,
        step: usize,
        #[wasm_bindgen(unchecked_param_type = "Inputs")] inputs: JsValue,
        #[wasm_bindgen(unchecked_param_type = "DebugTarget")] target: JsValue,
    ) -> Answer {
        answer(&self.0.record(step, &read("inputs", inputs)?, &read("target", target)?))
    }

    #[wasm_bindgen(unchecked_return_type = "Pause | undefined")]
    pub fn pause(&self, #[wasm_bindgen(unchecked_param_type = "DebugQuery")] query: JsValue) -> Answer {
        answer(&self.0.pause(&read("query", query)?))
    }

    /// The bytes of the buffer `weights`, if the source is a network that is too large for literals.
    pub fn weights(&self) -> Option<Vec<u8>> {
        self.0.compilation().weights()
    }

    /// The whole trace as JSON text.
    pub fn trace(&self) -> String {
        self.0.trace_json()
    }
}

//! Feeds one of the readers, named by `SHADERLENS_FUZZ`. Whatever it accepts must get through passes and printers.
#![no_main]

use std::sync::LazyLock;

use shaderlens::{Compiler, Format, Input, Options};

static READER: LazyLock<String> = LazyLock::new(|| std::env::var("SHADERLENS_FUZZ").expect("set SHADERLENS_FUZZ"));

const SHADER: &str =
    "void mainImage(out vec4 c, vec2 p) { c = vec4(p * 2. - p.yx, sin(p.x + 1.), iFrame / 2) - iTime; }";
const NETWORK: &str = "version 1.0;
graph g(x) -> (y) {
    x = external<scalar>(shape = [1, 2]);
    w = variable<scalar>(shape = [3, 2], label = 'w');
    y = linear(x, w, 0.0);
}";

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut options = Options::default();
    options.passes = ["none", "port", "opt", "fast", "min"][bytes.len() % 5].to_owned();
    let input = match READER.as_str() {
        "rules" => {
            (options.rules, options.passes) = (String::from_utf8_lossy(bytes).into_owned(), "opt".to_owned());
            Input::new("a.glsl", SHADER)
        }
        "dat" => Input::new("graph.nnef", NETWORK),
        extension => Input::new(format!("a.{extension}"), bytes),
    };
    let compilation = Compiler::new(options).with_file(Input::new("w.dat", bytes)).compile(&[input]);
    for format in [Format::Wgsl, Format::Glsl, Format::Ir, Format::Json, Format::Dot, Format::Reflection, Format::Nnef]
    {
        if let Err(error) = compilation.output(format) {
            assert!(error.diagnostics.iter().all(|error| !error.message.starts_with("internal error")), "{error}");
            if !compilation.succeeded() {
                break;
            }
        }
    }
});

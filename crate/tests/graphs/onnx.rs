//! ONNX out and in, against ONNX Runtime.

use std::collections::BTreeSet;
use std::path::Path;

use serde_json::Value;
use shaderlens::registry::{Registry, Stack, reference};
use shaderlens::{Compilation, Compiler, Format, Input};

use crate::runtimes::python;
use crate::{SIZE, assert_close, assert_refused, compile, file, files, options, path, picture, text};

/// What ONNX Runtime makes of each model in a folder, after `onnx.checker`.
fn run(folder: &Path) -> serde_json::Map<String, Value> {
    let size = SIZE.map(|extent| extent.to_string());
    serde_json::from_str(&python("onnx/runtime.py", &[&size[0], &size[1]], folder, &Value::Null)).unwrap()
}

fn pixels(result: &Value) -> Vec<f32> {
    serde_json::from_value(result["pixels"].clone()).unwrap()
}

fn ops(results: &serde_json::Map<String, Value>) -> impl Iterator<Item = String> {
    results.values().flat_map(|result| serde_json::from_value::<Vec<String>>(result["ops"].clone()).unwrap())
}

fn open(path: &Path, passes: &str) -> Compilation {
    Compiler::new(options(passes)).with_file_system(Vec::new()).compile(&[Input::read(path).unwrap()])
}

fn exported_shaders() -> Vec<Input> {
    [files("onnx/shaders"), files("nnef/shaders")].concat()
}

#[test]
#[ignore = "needs PyPI's onnx and onnxruntime"]
fn exported_shaders_match_the_interpreter_and_use_every_function() {
    let (folder, shaders) = (tempfile::tempdir().unwrap(), exported_shaders());
    let cases = || {
        shaders
            .iter()
            .enumerate()
            .flat_map(|(at, it)| ["none", "opt"].map(|passes| (format!("{passes}{at}"), it, passes)))
    };
    for (name, shader, passes) in cases() {
        let output = compile(shader, passes).output(Format::Onnx).unwrap_or_else(|error| panic!("{error}"));
        std::fs::write(folder.path().join(name + ".onnx"), output.bytes).unwrap();
    }
    let results = run(folder.path());
    for (name, shader, passes) in cases() {
        assert_close(
            &pixels(&results[&name]),
            &picture(&compile(shader, "none")),
            &format!("{} after {passes}", shader.name),
        );
    }
    let used: BTreeSet<String> = ops(&results).collect();
    let is_used = |name: &str| {
        used.iter().any(|op| op.strip_prefix(name).is_some_and(|rest| rest.is_empty() || rest.starts_with('_')))
    };
    let functions =
        reference().into_iter().filter(|op| op.registry == "onnx" && op.name.starts_with(char::is_lowercase));
    assert_eq!(
        functions.map(|op| op.name).filter(|name| !is_used(name)).collect::<Vec<_>>(),
        [""; 0],
        "no test runs these"
    );
}

#[test]
#[ignore = "needs PyPI's onnx and onnxruntime"]
fn imported_networks_match_the_runtime_and_use_every_loader() {
    let (made, mut used) = (tempfile::tempdir().unwrap(), BTreeSet::new());
    python("onnx/make_networks.py", &[], made.path(), &Value::Null);
    for folder in [made.path(), &path("onnx/networks")] {
        let results = run(folder);
        used.extend(ops(&results));
        for ((name, result), passes) in results.iter().flat_map(|each| [(each, "none"), (each, "opt")]) {
            assert_close(&picture(&open(&folder.join(format!("{name}.onnx")), passes)), &pixels(result), name);
        }
    }
    let loaders = reference().into_iter().filter(|op| op.registry == "onnx" && op.name.starts_with(char::is_uppercase));
    assert_eq!(
        loaders.map(|op| op.name).filter(|name| !used.contains(name)).collect::<Vec<_>>(),
        [""; 0],
        "no test runs these"
    );

    let large = open(&made.path().join("large.onnx"), "opt");
    assert!(text(&large, Format::Wgsl).len() < 20_000);
    assert!(large.weights().unwrap().len() > 4 * 2 * 256 * 256);
    let causes = [
        ("unknown", "the node `v`: unknown op `Hardmax`"),
        ("across", "runs over pixels"),
        ("sized", "the node `n`: it computes with the size"),
        ("spatial", "the node `blur`: `Conv`: this is a spatial convolution"),
    ];
    for (name, cause) in causes {
        assert_refused(open(&made.path().join(format!("refused/{name}.onnx")), "none").module(), &[cause]);
    }
}

#[test]
fn an_exported_shader_comes_back_as_it_was_or_is_refused() {
    let comes_back = |shader: &Input| {
        let original = compile(shader, "opt");
        let back = compile(&Input::new("back.onnx", original.output(Format::Onnx).unwrap().bytes), "none");
        if back.succeeded() {
            assert_close(&picture(&back), &picture(&original), &shader.name);
        }
        back.succeeded()
    };
    for colour in ["p.x, p.y * 0.5, 0, 1", "p.xyxy * vec4(0.01, 0.02, 0.03, iTime)", "iMouse.xy, iTime, p.y"] {
        let source = format!("void mainImage(out vec4 c, vec2 p) {{ c = vec4({colour}); }}");
        assert!(comes_back(&Input::new("toy.glsl", source)), "{colour}");
    }
    let flat = compile(&Input::new("toy.glsl", "void mainImage(out vec4 c, vec2 p) { c = vec4(0.25); }"), "opt");
    let back = compile(&Input::new("back.onnx", flat.output(Format::Onnx).unwrap().bytes), "none");
    assert_eq!(picture(&back), picture(&flat));
    exported_shaders().iter().for_each(|shader| _ = comes_back(shader));
}

#[test]
fn a_users_registry_gives_an_op_its_loader() {
    let mut mine = Registry::new("mine");
    mine.add_compounds("fragment Sin(X: tensor<scalar>) -> (Y: tensor<scalar>) { Y = cos(X - 1.5707964); }").unwrap();
    let (model, compiler) = (file("onnx/networks/encoded.onnx"), Compiler::new(options("none")));
    let changed = compiler.with_registries(Stack::default().with(mine)).compile(std::slice::from_ref(&model));
    assert!(!text(&changed, Format::Ir).contains("sin("));
    assert_close(&picture(&changed), &picture(&compile(&model, "none")), "with a cosine for each sine");
}

#[test]
fn missing_external_data_is_named() {
    assert_refused(compile(&file("onnx/networks/sine.onnx"), "none").module(), &["cannot read `sine.onnx.data`"]);
}

#[test]
fn damage_gives_a_result_or_an_error() {
    let (mut random, mut outcomes) = (fastrand::Rng::with_seed(1), [0; 2]);
    for name in ["encoded", "gelu-traced", "convolutions"] {
        let original = file(&format!("onnx/networks/{name}.onnx")).bytes;
        for _ in 0..100 {
            let mut bytes = original.clone();
            bytes[random.usize(..original.len() / 2)] = random.u8(..);
            outcomes[usize::from(compile(&Input::new("a.onnx", bytes), "none").succeeded())] += 1;
        }
    }
    assert!(outcomes.iter().all(|&count| count > 20), "{outcomes:?}");
}

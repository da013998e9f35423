//! Graphs in Khronos's runtime and in tract, against the interpreter.

use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};

use serde_json::{Value, json};
use shaderlens::registry::reference;
use shaderlens::{Compiler, Format, Input};

use crate::{SIZE, assert_close, compile, files, options, path, picture, text};

const TIME: f32 = 7.25;
const KHRONOS: &str = "khronos";
const TRACT: &str = "tract";

pub fn python(script: &str, args: &[&str], folder: &Path, input: &Value) -> String {
    let python =
        std::env::var("SHADERLENS_PYTHON").expect("SHADERLENS_PYTHON names a Python with tests/requirements.txt");
    let mut command = Command::new(python);
    command
        .arg(path(script))
        .args(args)
        .arg(folder)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    child.stdin.take().unwrap().write_all(input.to_string().as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success(), "{script} {args:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// The outputs of a graph for the inputs that the interpreter gives a shader, top row first.
fn run(runtime: &str, graph: &Path) -> Vec<f32> {
    let [width, height] = SIZE.map(|extent| extent as f32);
    let centres = (0..SIZE[1]).rev().flat_map(|y| (0..SIZE[0]).map(move |x| (x as f32 + 0.5, y as f32 + 0.5)));
    let (x, y): (Vec<f32>, Vec<f32>) = centres.unzip();
    let points: Vec<f32> = x.iter().zip(&y).flat_map(|(x, y)| [x / width, y / height, TIME]).collect();
    let inputs = json!({
        "x": x, "y": y, "p": points, "iTime": TIME, "time": TIME, "iFrame": 116,
        "iResolution_x": width, "iResolution_y": height, "resolution_x": width, "resolution_y": height,
    });
    python("nnef/runtimes.py", &[runtime], graph, &inputs).lines().map(|line| line.parse().unwrap()).collect()
}

fn run_text(runtime: &str, graph: &str) -> Vec<f32> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("graph.nnef"), graph).unwrap();
    run(runtime, folder.path())
}

/// The profiles that a shader fits, each with a runtime that reads it.
fn targets(shader: &Input) -> &'static [(Format, &'static str)] {
    let all = &[(Format::Nnef, KHRONOS), (Format::Nnef, TRACT), (Format::NnefTract, TRACT)];
    if shader.name.contains(".tract.") { &all[2..] } else { all }
}

#[test]
#[ignore = "needs PyPI's nnef and tract"]
fn exported_shaders_match_the_interpreter() {
    for shader in files("nnef/shaders") {
        let expected = picture(&compile(&shader, "none"));
        for (passes, &(format, runtime)) in
            ["none", "opt"].into_iter().flat_map(|passes| targets(&shader).iter().map(move |target| (passes, target)))
        {
            let found = run_text(runtime, &text(&compile(&shader, passes), format));
            assert_close(
                &found,
                &expected,
                &format!("{} after {passes}, as {} in {runtime}", shader.name, format.name()),
            );
        }
    }
}

#[test]
#[ignore = "needs PyPI's nnef and tract"]
fn tract_loads_the_archive() {
    let compilation = compile(&crate::file("nnef/shaders/geometry.glsl"), "opt");
    let folder = tempfile::tempdir().unwrap();
    let archive = folder.path().join("shader.nnef.tgz");
    std::fs::write(&archive, compilation.output(Format::NnefTract).unwrap().archive().unwrap()).unwrap();
    assert_close(&run(TRACT, &archive), &picture(&compilation), "the archive");
}

/// Each case makes `v`, with so many items a pixel, from `a` and `b`, which have 6, and `m`, which has 2 × 3.
const NETWORKS: &[(usize, &str)] = &[
    (6, "v = rcp(b + 2.0) + sqr(a) + rsqr(a + 2.0) + round(a * 4.5) + clamp(a, -0.25, b + 1.0) + copy(b);"),
    (6, "v = relu(a) + prelu(b, a) + leaky_relu(a, alpha = 0.1) + elu(b) + elu(a, alpha = 0.5) + selu(a);"),
    (6, "v = sigmoid(a) + silu(b) + gelu(a) + softplus(b) + softabs(a, epsilon = 0.01) + softmax(a);"),
    (
        6,
        "v = select(gt(a, b), a, 0.5) + select(ge(y = a, x = b), b, a * 2.0) + select(and(a >= 0.0, b <= 0.0), 1.0, a);",
    ),
    (6, "v = (2.0 + a) ^ b - 1.0 / (3.0 - b) + (-a) * 2.0 ^ 2.0 + add_n([a, b, a]);"),
    (6, "v = softmax(m, axes = [2]) + softmax(m) + m * slice(a, axes = [1], begin = [0], end = [2]);"),
    (6, "v = l1_normalization(a, axes = [1]) + l2_normalization(b, axes = [1], epsilon = 0.001);"),
    (6, "w = weights(rows = 1, columns = 6); v = batch_normalization(a, w, w + 2.0, 0.5, w, epsilon = 0.01);"),
    (3, "mean, variance = moments(m, axes = [1]); v = mean + variance + mean_reduce(m, axes = [1, 2]);"),
    (2, "v = sum_reduce(m, axes = [2]) + max_reduce(m, axes = [2]) * 2.0 - min_reduce(a, axes = [1]);"),
    (1, "v = select(any_reduce(a > 0.9, axes = [1]), 1.0, 0.0) + select(all_reduce(b > -0.9, axes = [1]), 2.0, 0.0);"),
    (1, "v = cast<scalar>(argmax_reduce(a, axes = [1])) + 0.1 * cast<scalar>(argmin_reduce(b, axes = [1]));"),
    (
        9,
        "v = linear(linear(a, weights(rows = 5, columns = 6), weights(rows = 1, columns = 5)), weights(rows = 9, columns = 5));",
    ),
    (
        5,
        "v = transpose(matmul(weights(rows = 6, columns = 5), a, transposeA = true, transposeB = true), axes = [1, 0]);",
    ),
    (9, "v = matmul(m, m, transposeA = true);"),
    (4, "v = matmul(m, reshape(b, shape = [0, 3, 2]));"),
    (12, "v = conv(m, reshape(weights(rows = 4, columns = 2), shape = [4, 2, 1]), weights(rows = 1, columns = 4));"),
    (
        4,
        "v = conv(unsqueeze(a, axes = [2, 3]), reshape(weights(rows = 4, columns = 3), shape = [4, 3, 1, 1]), groups = 2);",
    ),
    (6, "v = reshape(transpose(m, axes = [0, 2, 1]), shape = [-1], axis_start = 1, axis_count = 2);"),
    (15, "v = concat([a, p, b], axis = 1);"),
    (12, "v = stack([a, b], axis = 2);"),
    (3, "[top, bottom] = unstack(m, axis = 1); v = top - 2.0 * bottom;"),
    (6, "[left, right] = split(a, axis = 1, ratios = [1, 2]); v = concat([right, left], axis = 1);"),
    (2, "v = squeeze(slice(m, axes = [1, 2], begin = [1, -2], end = [0, 3]), axes = [1]);"),
    (3, "v = slice(a, axes = [1], begin = [5], end = [0], stride = [-2]);"),
    (12, "v = tile(m, repeats = [1, 1, 2]);"),
    (
        9,
        "v = pad(a, padding = [(0, 0), (1, 2)], value = 0.5) + pad(b, padding = [(0, 0), (2, 1)], border = 'replicate');",
    ),
    (6, "[first, second] = copy_n(a, times = 2); v = first * second;"),
    (6, "v = series(a, factors = [0.5, -1.0] * 2 + [scalar(7 / 2)]) + series(b);"),
];

fn network(count: usize, body: &str) -> String {
    let (library, pixels) = (include_str!("../../../tests/nnef/library.nnef"), SIZE[0] * SIZE[1]);
    format!(
        "{library}
        graph test(p) -> (shown)
        {{
            p = external<scalar>(shape = [{pixels}, 3]);
            a = sin(linear(p, weights(rows = 6, columns = 3) * 3.0));
            b = cos(linear(a, weights(rows = 6, columns = 6)));
            m = reshape(a, shape = [0, 2, 3]);
            {body}
            shown = linear(reshape(v, shape = [{pixels}, {count}]), weights(rows = 4, columns = {count}));
        }}"
    )
}

#[test]
#[ignore = "needs PyPI's nnef and tract"]
fn imported_networks_match_the_runtime() {
    for &(count, body) in NETWORKS {
        let graph = network(count, body);
        let expected = run_text(KHRONOS, &graph);
        for passes in ["none", "opt"] {
            assert_close(&picture(&compile(&Input::new("test.nnef", &*graph), passes)), &expected, body);
        }
    }
}

#[test]
#[ignore = "needs PyPI's nnef and tract"]
fn a_network_over_the_picture_keeps_its_pixels_through_reshapes() {
    let graph = crate::file("nnef/picture.nnef");
    let expected = run_text(KHRONOS, std::str::from_utf8(&graph.bytes).unwrap());
    assert_close(&picture(&compile(&graph, "opt")), &expected, &graph.name);
}

#[test]
#[ignore = "needs PyPI's nnef and tract"]
fn a_network_that_khronos_saved_is_read_from_its_folder_and_its_archives() {
    let folder = tempfile::tempdir().unwrap();
    let size = SIZE.map(|extent| extent.to_string());
    let saved = python("nnef/sine_network.py", &[&size[0], &size[1], &TIME.to_string()], folder.path(), &Value::Null);
    let outputs: Vec<f32> = serde_json::from_str(&saved).unwrap();
    let expected: Vec<f32> = outputs.into_iter().flat_map(|red| [red, 0.0, 0.0, 1.0]).collect();
    for name in ["sine/graph.nnef", "sine.nnef.tar", "sine.nnef.tgz"] {
        let input = Input::read(&folder.path().join(name)).unwrap();
        let compilation = Compiler::new(options("opt")).with_file_system(Vec::new()).compile(&[input]);
        assert_close(&picture(&compilation), &expected, name);
    }
}

#[test]
#[ignore = "needs PyPI's nnef-tools"]
fn khronos_converts_what_is_written_to_onnx() {
    for shader in files("nnef/shaders").iter().filter(|shader| !shader.name.contains(".tract.")) {
        let (compilation, folder) = (compile(shader, "opt"), tempfile::tempdir().unwrap());
        std::fs::write(folder.path().join("graph.nnef"), text(&compilation, Format::Nnef)).unwrap();
        python("nnef/convert.py", &[], folder.path(), &Value::Null);
    }
}

#[test]
fn the_graphs_of_these_tests_use_every_op_of_both_registries() {
    let exported = files("nnef/shaders")
        .into_iter()
        .flat_map(|shader| targets(&shader).iter().map(move |&(format, _)| text(&compile(&shader, "none"), format)));
    let exported: String = exported.collect();
    let imported: String = NETWORKS.iter().map(|&(count, body)| network(count, body)).collect();
    let saved = include_str!("../../../tests/nnef/sine_network.py");
    let invokes = |text: &str, name: &str| {
        let is_word = |c: char| c.is_alphanumeric() || c == '_';
        text.match_indices(name)
            .any(|(at, _)| !text[..at].ends_with(is_word) && text[at + name.len()..].starts_with(['(', '<']))
    };
    let mut missing = Vec::new();
    for op in reference() {
        if matches!(&*op.registry, "nnef" | "tract_core")
            && ![&*exported, &imported, saved].iter().any(|text| invokes(text, &op.name))
        {
            missing.push(format!("the loader of {}", op.name));
        }
        for spelling in op.spellings.iter().filter(|spelling| spelling.target.starts_with("nnef")) {
            if !invokes(&exported, spelling.text.split(',').next().unwrap()) {
                missing.push(format!("the dumper of {}", op.name));
            }
        }
    }
    assert!(missing.is_empty(), "no test runs {missing:?}");
}

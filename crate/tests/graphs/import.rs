//! NNEF graphs as shaders: the forms that they come in, and what is refused.

use std::io::Write;

use shaderlens::{Compilation, Compiler, Format, Input};

use crate::{assert_close, assert_refused, compile, file, options, picture, text};

/// The body is on line 4.
fn graph(body: &str) -> String {
    format!("version 1.0;\ngraph net(p) -> (q) {{\n p = external<scalar>(shape = [1, 2]);\n {body}\n}}")
}

fn read(text: &str) -> Compilation {
    compile(&Input::new("net.nnef", text), "opt")
}

/// The top left pixel, whose centre is at (1/16, 11/12).
fn corner(compilation: &Compilation) -> Vec<f32> {
    picture(compilation)[..4].to_vec()
}

const DENSE: &str = "w = variable<scalar>(shape = [2, 2], label = 'layer/w'); q = linear(p, w);";

fn dat(extents: &[u32], bits: u32, code: u32, data: &[u8]) -> Vec<u8> {
    let mut words = [0; 32];
    words[..3].copy_from_slice(&[0x0001_ef4e, data.len() as u32, extents.len() as u32]);
    words[3..][..extents.len()].copy_from_slice(extents);
    words[11..13].copy_from_slice(&[bits, code]);
    [&words.map(u32::to_le_bytes).concat(), data].concat()
}

fn weights() -> Vec<u8> {
    dat(&[2, 2], 32, 0, &[16.0, 0.0, -32.0, 0.0].map(f32::to_le_bytes).concat())
}

fn with_weights(bytes: Vec<u8>) -> Compilation {
    let compiler = Compiler::new(options("opt")).with_file(Input::new("model/layer/w.dat", bytes));
    compiler.compile(&[Input::new("model/graph.nnef", graph(DENSE))])
}

fn tar(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut builder = tar::Builder::new(Vec::new());
    for (path, bytes) in files {
        let mut header = tar::Header::new_gnu();
        header.set_size(bytes.len() as u64);
        builder.append_data(&mut header, path, *bytes).unwrap();
    }
    builder.into_inner().unwrap()
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn a_network_becomes_a_function_of_its_name_with_matrices() {
    let wgsl = text(&compile(&file("../web/examples/network.nnef"), "port"), Format::Wgsl);
    assert!(wgsl.contains("fn sphere(point: vec3f) -> vec3f"), "{wgsl}");
    assert_eq!(wgsl.matches("mat4x4f(").count(), 36);
}

#[test]
fn a_network_gets_the_pixel_the_time_and_zeros_and_its_outputs_are_padded() {
    assert_eq!(corner(&read(&graph("q = p * 16.0;"))), [1.0, 16.0 * (5.5 / 6.0), 0.0, 1.0]);
    let wide = graph("q = slice(p, axes = [1], begin = [2], end = [7]) + 0.5;").replace("[1, 2]", "[1, 7]");
    assert_eq!(corner(&read(&wide)), [7.75, 0.5, 0.5, 0.5]);
}

#[test]
fn a_folder_a_tar_and_a_tgz_give_the_same_shader() {
    let (text, weights) = (graph(DENSE), weights());
    assert_eq!(corner(&with_weights(weights.clone())), [1.0, -2.0, 0.0, 1.0]);
    for folder in ["", "./", "model.nnef/"] {
        let archive =
            tar(&[(&format!("{folder}layer/w.dat"), &weights), (&format!("{folder}graph.nnef"), text.as_bytes())]);
        for input in [Input::new("a.NNEF.TGZ", gzip(&archive)), Input::new("<stdin>", archive)] {
            assert_eq!(corner(&compile(&input, "opt")), [1.0, -2.0, 0.0, 1.0], "{folder}");
        }
    }
}

#[test]
fn tensors_of_other_item_types_are_read() {
    let halves = [0x4c00, 0, 0xd000, 0].map(u16::to_le_bytes).concat();
    let doubles = [16.0, 0.0, -32.0, 0.0].map(f64::to_le_bytes).concat();
    for (bits, code, data) in [(16, 0, &halves[..]), (64, 0, &doubles), (8, 4, &[16, 0, 224, 0])] {
        assert_eq!(corner(&with_weights(dat(&[2, 2], bits, code, data))), [1.0, -2.0, 0.0, 1.0], "{bits} bits");
    }
}

#[test]
fn crlf_a_byte_order_mark_and_comments_change_nothing() {
    let clean = graph("q = sin(p);");
    let messy = format!("\u{feff}#größe\r\n{}", clean.replace('\n', " # é\r\n"));
    assert_close(&picture(&compile(&Input::new("pasted", messy), "opt")), &picture(&read(&clean)), "messy");
}

#[test]
fn a_graphs_own_fragment_hides_an_op_from_the_graph_alone() {
    let own =
        "fragment max(x: tensor<scalar>, y: tensor<scalar>= 3.0) -> (z: tensor<scalar>) { z = x * 0.0 + y; }\ngraph";
    let text = graph("q = max(p) + relu(p * 0.0 + 2.0);").replacen("graph", own, 1);
    assert_eq!(corner(&read(&text)), [5.0, 5.0, 0.0, 1.0]);
}

#[test]
fn a_bad_op_is_named_at_its_line() {
    let cases = [
        ("q = max_pool(p, size = [1, 2]);", "`max_pool` is not supported"),
        ("q = sigmiod(p);", "did you mean `sigmoid`?"),
        ("q = tract_core_bitnot(p);", "needs `extension tract_registry tract_core;`"),
        (
            "q = conv(unsqueeze(p, axes = [2]), constant(shape = [1, 2, 3], value = [1.0]));",
            "`conv`: this is a spatial",
        ),
        (
            "q = linear(p, constant(shape = [4, 3], value = [1.0]));",
            "`linear`: the shapes [1, 2] and [4, 3] do not match",
        ),
        ("q = p + constant(shape = [1, 3], value = [1.0]);", "`add`: the shapes [1, 2] and [1, 3] do not match"),
        ("q = reshape(p, shape = [3]);", "`reshape`: the shape [1, 2] cannot become [3]"),
        ("q = constant(shape = [2, 2], value = [1.0, 2.0]);", "takes 4 values, not 2"),
        ("q = softmax(p, axis = [1]);", "did you mean `axes`?"),
        ("q = leaky_relu(p);", "it needs the argument `alpha`"),
        ("q = sin(p, p);", "`sin` does not take (f32, f32)"),
        ("q = and(p, p);", "`and` does not take (f32, f32)"),
        ("q = sum_reduce(p, axes = [2]);", "has no axis 2"),
        ("q = r;", "unknown name `r`"),
        ("p = sin(p);", "`p` is assigned twice"),
        ("q = external(shape = [1]);", "one of the graph's inputs"),
        ("q = p if p > 0.0 else p;", "`select` chooses between tensors"),
        ("q = sin(p) sin(p);", "expected `;`"),
        ("q = variable(shape = [1], label = '../secret');", "outside the graph's folder"),
        ("q = variable(shape = [1], label = 'absent');", "cannot read `absent.dat`"),
    ];
    for (body, message) in cases {
        assert_refused(read(&graph(body)).module(), &[message, "net.nnef:4:"]);
    }
}

#[test]
fn a_bad_header_or_interface_is_refused_at_its_line() {
    let good = graph("q = sin(p);");
    let cases = [
        ("1.0;", "2.0;", "only version 1.0", ":1:"),
        ("1.0;", "1.0;\nextension KHR_magic;", "unknown extension `KHR_magic`", ":2:"),
        ("1.0;", "1.0;\nextension tract_registry tract_onnx;", "unknown tract registry `tract_onnx`", ":2:"),
        ("net(p)", "net(p, r)", "the input `r` has no `external`", ":2:"),
        ("(q)", "(r)", "the output `r` is never assigned", ":2:"),
    ];
    for (from, to, message, line) in cases {
        assert_refused(read(&good.replacen(from, to, 1)).module(), &[message, line]);
    }
}

#[test]
fn an_op_that_mixes_pixels_is_refused() {
    let cases = [
        "v = sum_reduce(x, axes = [1]);",
        "v = x + transpose(y, axes = [1, 0]);",
        "v = slice(x, axes = [0], begin = [0], end = [2]);",
        "v = matmul(x, y);",
        "v = reshape(stack([x, y], axis = 2), shape = [4, 8]);",
    ];
    for body in cases {
        let inputs = "x = external(shape = [4, 4]); y = external(shape = [4, 4]);";
        let text = format!("version 1.0;\ngraph g(x, y) -> (color) {{ {inputs}\n{body}\ncolor = copy(v); }}");
        assert_refused(read(&text).module(), &["runs over pixels", "net.nnef:3:"]);
    }
}

#[test]
fn a_bad_tensor_file_is_named_at_the_line_that_loads_it() {
    let good = weights();
    let cases = [
        (good[..good.len() - 1].to_vec(), "is truncated: [2, 2] takes 16 bytes of data, and it has 15"),
        (good[..40].to_vec(), "is truncated: it has 40 bytes"),
        ([&good[..], &[0]].concat(), "has the wrong length"),
        (b"<html>".to_vec(), "is not an NNEF 1.0 tensor file"),
        (dat(&[4, 1], 32, 0, &[0; 16]), "has the shape [4, 1], not [2, 2]"),
        (dat(&[u32::MAX; 8], 32, 0, &[]), "has the shape [4294967295,"),
        (dat(&[2, 2], 8, 2, &[0; 4]), "is quantised"),
        (dat(&[2, 2], 0, 0, &[]), "has items of an unknown kind"),
    ];
    for (bytes, message) in cases {
        assert_refused(with_weights(bytes).module(), &[&format!("`layer/w.dat` {message}"), "graph.nnef:4:"]);
    }
}

#[test]
fn a_bad_archive_is_refused() {
    let whole = gzip(&tar(&[("graph.nnef", graph(DENSE).as_bytes())]));
    let cases = [
        (whole[..whole.len() / 2].to_vec(), "cannot unpack `a.nnef.tgz`"),
        (gzip(&tar(&[("notes.txt", b"")])), "holds no `graph.nnef`"),
        (whole.clone(), "cannot read `layer/w.dat`: the archive has no such file"),
        (gzip(&[0; 1 << 20]).repeat(1000), "over the limit of 64 MiB"),
    ];
    for (bytes, message) in cases {
        assert_refused(compile(&Input::new("a.nnef.tgz", bytes), "opt").module(), &[message]);
    }
}

#[test]
fn a_graph_past_a_limit_is_refused() {
    let nested: String = (0..40).map(|at| format!("a{} = [a{at}];", at + 1)).collect();
    let cases = [
        (format!("q = {}p{};", "(".repeat(100_000), ")".repeat(100_000)), "nests more than"),
        ("q = constant(shape = [100000, 100000], value = [1.0]);".to_owned(), "over the limit"),
        ("q = tile(p, repeats = [1, 2000000000]);".to_owned(), "over the limit"),
        ("q = [1.0] * 2000000000;".to_owned(), "too large"),
        (format!("a0 = 1; {nested}"), "arrays can nest"),
    ];
    for (body, message) in cases {
        assert_refused(read(&graph(&body)).module(), &[message, "net.nnef:4:"]);
    }
    assert_refused(read(&graph(&" ".repeat(8 << 20))).module(), &["over the limit of 8 MiB"]);
    let endless = "fragment f(x: tensor<scalar>) -> (y: tensor<scalar>) { y = f(x); }\ngraph";
    assert_refused(read(&graph("q = f(p);").replacen("graph", endless, 1)).module(), &["nest more than", "this use"]);
}

#[test]
fn a_negative_number_has_whole_powers() {
    // The base is -2, and known only when the shader runs.
    let base = "d = sub(floor(p), 2.0);";
    let cases =
        [("3.0", -8.0), ("2.0", 4.0), ("7.0", -128.0), ("-1.0", -0.5), ("0.0", 1.0), ("d", 0.25), ("d - 1.0", -0.125)];
    for (exponent, expected) in cases {
        let wgsl = text(&read(&graph(&format!("{base} q = pow(d, {exponent});"))), Format::Wgsl);
        assert_eq!(
            wgsl.matches(" pow(").count(),
            wgsl.matches(" pow(abs(").count(),
            "WGSL leaves it undefined:\n{wgsl}"
        );
        assert_eq!(corner(&compile(&Input::new("net.wgsl", wgsl), "none"))[0], expected, "to the power {exponent}");
    }
}

#[test]
fn an_array_literal_is_a_tensor() {
    let graph =
        "version 1.0; graph g(p) -> (q) { p = external(shape = [1, 2]); b = [[0.25, 0.5]]; q = add(p * 0.0, b); }";
    assert_eq!(picture(&compile(&Input::new("a.nnef", graph), "none"))[..4], [0.25, 0.5, 0.0, 1.0]);
}

//! A vertex and a fragment shader fit together, whether they are compiled as a pair or apart.

use serde_json::Value;
use shaderlens::{Compilation, Compiler, Format, Input};

use crate::{assert_has, options, pixels, text};

fn compile_for(format: Format, files: &[(&str, &str)]) -> Compilation {
    let mut options = options("port");
    options.to = Some(format);
    let inputs: Vec<Input> = files.iter().map(|&(name, source)| Input::new(name, source)).collect();
    Compiler::new(options).compile(&inputs)
}

fn wgsl(files: &[(&str, &str)]) -> String {
    text(&compile_for(Format::Wgsl, files), Format::Wgsl)
}

/// One entry point of some WGSL, read again.
fn entry(wgsl: &str, name: &str) -> Compilation {
    let mut options = options("none");
    options.entry = Some(name.to_owned());
    Compiler::new(options).compile(&[Input::new("out.wgsl", wgsl)])
}

/// Each warning on the way to a format, after the text at its span.
fn warnings(format: Format, files: &[(&str, &str)]) -> Vec<String> {
    let compilation = compile_for(format, files);
    let output = compilation.output(format).unwrap_or_else(|error| panic!("{error}"));
    let all = compilation.diagnostics().iter().chain(&output.warnings);
    all.map(|warning| format!("[{}] {}", compilation.sources().text(warning.span), warning.message)).collect()
}

#[test]
fn either_stage_shows_that_a_pair_is_opengls() {
    let vertex =
        |declaration| format!("#version 460\n{declaration}\nvoid main() {{ gl_Position = vec4(1, 2, -3, 4); }}");
    let fragment = |declaration| {
        format!("#version 460\n{declaration}\nlayout(location = 0) out vec4 c; void main() {{ c = gl_FragCoord; }}")
    };
    // Whether depth is remapped, and the first row's y.
    for (in_vertex, in_fragment, depth, y) in
        [("uniform float a;", "", "0.5", 1.5), ("", "uniform float a;", "0.5", 1.5), ("", "", "-3.0", 0.5)]
    {
        let wgsl = wgsl(&[("a.vert", &vertex(in_vertex)), ("a.frag", &fragment(in_fragment))]);
        assert_has(&entry(&wgsl, "vs_main").run().unwrap().to_string(), &[&format!("(1.0, 2.0, {depth}, 4.0)")]);
        assert_eq!(pixels(&entry(&wgsl, "fs_main"))[1], y, "{wgsl}");
    }
}

#[test]
fn either_stage_shows_that_a_pair_is_vulkans() {
    let vertex = "#version 310 es\nvoid main() { gl_Position = vec4(gl_VertexIndex); }";
    let fragment = "#version 310 es\nprecision highp float; layout(location = 0) out vec4 c;
        void main() { c = vec4(VULKAN); }";
    assert_eq!(pixels(&entry(&wgsl(&[("a.vert", vertex), ("a.frag", fragment)]), "fs_main"))[0], 100.0);
}

const VERTEX: &str = "#version 330\nout vec3 world; out Data { mat2 twist; } data; out float age; out vec3 normal;
    void main() { world = normal = vec3(1); data.twist = mat2(1); age = 1.; gl_Position = vec4(1); }";
const FRAGMENT: &str = "#version 330\nin float age; in vec3 normal; in vec3 world; in Data { mat2 twist; } other;
    out vec4 c; void main() { c = vec4(normal - world, age + other.twist[1].x); }";

#[test]
fn stages_compiled_apart_agree_whatever_their_order_of_declaration() {
    let locations = |file, side: &str| {
        let reflection = text(&compile_for(Format::Reflection, &[file]), Format::Reflection);
        let reflection: Value = serde_json::from_str(&reflection).unwrap();
        let all = reflection["entryPoints"][0][side].as_array().unwrap().iter();
        let mut found: Vec<_> = all.filter_map(|it| Some((it["location"].as_u64()?, it["name"].to_string()))).collect();
        found.sort();
        found
    };
    let outputs = locations(("a.vert", VERTEX), "outputs");
    assert_eq!(outputs.len(), 5);
    assert_eq!(outputs, locations(("a.frag", FRAGMENT), "inputs"));
}

#[test]
fn a_lone_stage_says_when_its_locations_are_a_guess() {
    let is_unsure = |format, files: &[(&str, &str)]| warnings(format, files).concat().contains("order of their names");
    assert!(is_unsure(Format::Wgsl, &[("a.vert", VERTEX)]));
    assert!(is_unsure(Format::Wgsl, &[("a.frag", FRAGMENT)]));
    assert!(!is_unsure(Format::Wgsl, &[("a.vert", VERTEX), ("a.frag", FRAGMENT)]));

    let one_input = [("a.frag", "precision highp float; varying vec4 v; void main() { gl_FragColor = v; }")];
    assert!(is_unsure(Format::Wgsl, &one_input));
    assert!(!is_unsure(Format::Glsl, &one_input), "WebGL links by name");
    let one_output = [("a.vert", "varying vec4 v; void main() { gl_Position = v = vec4(1); }")];
    assert!(!is_unsure(Format::Wgsl, &one_output));
    let placed = "#version 410\nlayout(location = 2) in vec4 v; out vec4 c; void main() { c = v; }";
    assert!(!is_unsure(Format::Wgsl, &[("a.frag", placed)]));
}

#[test]
fn the_provoking_vertex_is_a_warning_where_it_differs() {
    let provoking = |format, files: &[(&str, &str)]| {
        warnings(format, files).into_iter().filter(|warning| warning.contains("provoking")).collect::<Vec<_>>()
    };
    let vertex = ("a.vert", "#version 300 es\nflat out float id; void main() { id = 1.; gl_Position = vec4(1); }");
    let fragment = (
        "a.frag",
        "#version 300 es\nprecision highp float; flat in float id; out vec4 c; void main() { c = vec4(id); }",
    );
    for format in [Format::Wgsl, Format::Spirv, Format::Hlsl, Format::Msl] {
        let found = provoking(format, &[vertex, fragment]);
        assert!(found.len() == 1 && found[0].starts_with("[flat in float id]"), "{found:?}");
    }
    assert!(provoking(Format::Wgsl, &[vertex])[0].starts_with("[id = 1."));
    assert!(provoking(Format::Glsl, &[fragment]).is_empty());

    let vulkan = "#version 450\nlayout(location = 0) flat in int id; layout(location = 0) out vec4 c;
        void main() { c = vec4(id); }";
    assert!(provoking(Format::Wgsl, &[("a.frag", vulkan)]).is_empty());
    let wgsl = |how| {
        format!(
            "@fragment fn f(@location(0) @interpolate({how}) id: f32) -> @location(0) vec4f {{ return vec4f(id); }}"
        )
    };
    assert_eq!(provoking(Format::Glsl, &[("a.wgsl", &wgsl("flat"))]).len(), 1);
    assert!(provoking(Format::Glsl, &[("a.wgsl", &wgsl("flat, either"))]).is_empty());
}

#[test]
fn what_both_stages_share_is_written_once() {
    let common = "precision mediump float;
        #define PI 3.0
        const float HALF = PI / 2.;
        struct Light { float power; };
        float seed = 1.;
        float sq(float x);
        float next(Light light) { return seed += sq(light.power) * HALF; }
        float sq(float x) { return x * x; }";
    let vertex = format!(
        "// Licence.\n\n// Moves it.\n#version 300 es\n{common}\nconst float K = 1.; float own() {{ return K; }}
        void main() {{ gl_Position = vec4(next(Light(2.)), own(), 0, PI); }}"
    );
    let fragment = format!(
        "// Licence.\n\n// Paints it.\n#version 300 es\n{common}\nconst float K = 2.; float own() {{ return K; }}
        out vec4 c; void main() {{ c = vec4(next(Light(1.)), own(), 0, PI); }}"
    );
    let wgsl = wgsl(&[("a.vert", &vertex), ("a.frag", &fragment)]);
    for once in ["Licence", "Moves", "Paints", "const PI", "const HALF", "struct Light", "> seed", "fn sq", "fn next"] {
        assert_eq!(wgsl.matches(once).count(), 1, "`{once}` in:\n{wgsl}");
    }
    assert_has(&entry(&wgsl, "vs_main").run().unwrap().to_string(), &["(7.0, 1.0, 1.5, 3.0)"]);
    assert_eq!(pixels(&entry(&wgsl, "fs_main"))[..4], [2.5, 2.0, 0.0, 3.0]);
}

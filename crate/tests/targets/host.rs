//! What the host relies on is the same under every preset and at every step.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use shaderlens::{Compilation, Compiler, Format, Input, Options};

use crate::{Shader, assert_has, places};

const PRESETS: [&str; 5] = ["none", "port", "opt", "fast", "min"];

fn folder(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests").join(name)
}

/// Each shader in a folder; a vertex shader goes with the fragment shader of its name.
fn shaders_in(name: &str) -> Vec<Vec<Input>> {
    let mut paths: Vec<PathBuf> = std::fs::read_dir(folder(name)).unwrap().map(|file| file.unwrap().path()).collect();
    paths.retain(|path| path.extension().is_some_and(|extension| extension != "md"));
    paths.sort();
    let with_partner = |path: &PathBuf| {
        let partner = path.with_extension("frag");
        let is_pair = path.extension().unwrap() == "vert" && partner.exists();
        [path].into_iter().chain(is_pair.then_some(&partner)).map(|path| Input::read(path).unwrap()).collect()
    };
    paths.iter().map(with_partner).collect()
}

fn compile(inputs: &[Input], passes: &str, change: impl FnOnce(&mut Options)) -> Compilation {
    let mut options = Options::default();
    options.passes = passes.to_owned();
    change(&mut options);
    Compiler::new(options).compile(inputs)
}

#[track_caller]
fn text(compilation: &Compilation, format: Format) -> String {
    compilation.output(format).unwrap_or_else(|error| panic!("{error}")).text().unwrap().to_owned()
}

fn reflection(compilation: &Compilation) -> Value {
    serde_json::from_str(&text(compilation, Format::Reflection)).unwrap()
}

fn read_back(compilation: &Compilation, format: Format, name: &str) -> Compilation {
    compile(&[Input::new(name, text(compilation, format))], "none", |_| {})
}

/// For each entry point, its name and the numbers of the bindings that it uses.
fn automatic_layouts(reflection: &Value) -> Vec<(Value, Vec<Value>)> {
    let bindings = reflection["bindings"].as_array().unwrap();
    let layout = |entry: &Value| {
        let used = bindings.iter().filter(|it| entry["bindings"].as_array().unwrap().contains(&it["name"]));
        (entry["name"].clone(), used.map(|it| json!([it["group"], it["binding"], it["kind"]])).collect())
    };
    reflection["entryPoints"].as_array().unwrap().iter().map(layout).collect()
}

#[test]
fn every_preset_gives_one_reflection_and_wgsl_that_fits_it() {
    for inputs in ["host", "cases", "compute", "pair", "spirv", "barriers"].into_iter().flat_map(shaders_in) {
        let name = &inputs[0].name;
        let expected = text(&compile(&inputs, "port", |_| {}), Format::Reflection);
        let layouts = automatic_layouts(&serde_json::from_str(&expected).unwrap());
        for passes in PRESETS {
            let compilation = compile(&inputs, passes, |_| {});
            assert_eq!(text(&compilation, Format::Reflection), expected, "{name} under {passes}");
            let output = reflection(&read_back(&compilation, Format::Wgsl, "output.wgsl"));
            assert_eq!(automatic_layouts(&output), layouts, "{name} under {passes}");
        }
    }
}

#[test]
fn every_step_and_its_stored_forms_have_one_reflection() {
    for inputs in shaders_in("host") {
        let name = &inputs[0].name;
        let compilation = compile(&inputs, "opt", |options| options.trace = true);
        let expected = text(&compilation, Format::Reflection);
        for (step, pass) in compilation.steps().enumerate() {
            let output = compilation.output_at(step, Format::Reflection).unwrap();
            assert_eq!(output.text().unwrap(), expected, "{name} after {pass}");
        }
        for (format, stored) in [(Format::Ir, "stored.slir"), (Format::Json, "stored.json")] {
            let again = read_back(&compilation, format, stored);
            assert_eq!(text(&again, Format::Reflection), expected, "{name} through {stored}");
        }
    }
}

#[test]
fn other_targets_keep_the_resources_of_removed_code() {
    let shader = Shader::file("host/phony-binding.wgsl");
    let arguments =
        |msl: String| msl.lines().filter(|line| line.contains(")]]")).map(str::to_owned).collect::<Vec<_>>();
    let expected = arguments(shader.text(Format::Msl));
    assert_has(&expected.join("\n"), &["spare [[buffer(1)]]", "picture [[texture(0)]]", "debugGain [[buffer(2)]]"]);
    for passes in PRESETS {
        let shader = shader.clone().passes(passes);
        assert_eq!(arguments(shader.text(Format::Msl)).len(), expected.len(), "{passes}");
        assert_eq!(places(&shader.through(Format::Spirv).reflection()), places(&shader.reflection()), "{passes}");
    }
}

#[test]
fn static_use_is_what_the_text_names() {
    let reflection = Shader::file("host/dead-uses.wgsl").passes("min").reflection();
    let [place, shade, count] = [0, 1, 2].map(|index| &reflection["entryPoints"][index]);
    assert_eq!(place["bindings"], json!(["camera", "a"]));
    assert_eq!(shade["bindings"], json!(["tint", "albedo", "linear", "overlay"]));
    assert_eq!(shade["samples"], json!([{ "texture": "overlay", "sampler": "linear" }]));
    assert_eq!(shade["overrides"], json!(["threshold", "limit", "bias"]));
    assert_eq!(count["bindings"], json!(["position", "counters", "debugImage"]));
}

#[test]
fn a_stage_that_is_taken_alone_keeps_the_layout_of_the_pair() {
    let inputs = ["linked.vert", "linked.frag"].map(|name| Input::read(&folder("host").join(name)).unwrap());
    let whole = reflection(&compile(&inputs, "opt", |_| {}));
    for entry in whole["entryPoints"].as_array().unwrap() {
        let name = entry["name"].as_str().map(str::to_owned);
        let alone = reflection(&compile(&inputs, "opt", |options| options.entry = name));
        assert_eq!(places(&alone), places(&whole));
        assert_eq!(alone["bindings"][0]["buffer"], whole["bindings"][0]["buffer"]);
        assert_eq!(alone["entryPoints"], json!([entry]));
    }
}

#[test]
fn a_uniform_that_is_set_stays_in_the_layout() {
    let source = "@group(0) @binding(0) var<uniform> gain: f32; override offset: f32;
        @fragment fn main() -> @location(0) vec4f { return vec4f(gain + offset); }";
    let fixed = Shader::new("a.wgsl", source).passes("opt").set("gain", "2").set("offset", "1");
    let reflection = fixed.through(Format::Wgsl).reflection();
    assert_eq!(reflection["entryPoints"][0]["bindings"], json!(["gain"]));
    assert_eq!(reflection["overrides"], json!([]));
}

#[test]
fn sample_types_follow_textures_and_samplers_through_calls() {
    let reflection = Shader::file("host/sample-types.wgsl").reflection();
    let bindings = reflection["bindings"].as_array().unwrap();
    let types: Vec<&str> = bindings.iter().filter_map(|it| it["texture"]["sampleType"].as_str()).collect();
    assert_eq!(types, ["float", "unfilterable-float", "depth", "depth", "uint", "unfilterable-float"]);
    let kinds: Vec<&str> = bindings.iter().filter_map(|it| it["sampler"]["type"].as_str()).collect();
    assert_eq!(kinds, ["filtering", "non-filtering", "non-filtering", "comparison"]);
}

#[test]
fn features_are_listed_when_their_code_is_gone() {
    let reflection = Shader::file("host/features.wgsl").passes("opt").reflection();
    assert_eq!(reflection["features"], json!(["subgroups"]));
    let expected = [
        "packed_4x8_integer_dot_product",
        "readonly_and_readwrite_storage_textures",
        "unrestricted_pointer_parameters",
    ];
    assert_eq!(reflection["languageFeatures"], json!(expected));
    let tight = Shader::new("a.wgsl", "@group(0) @binding(0) var<uniform> weights: array<f32, 4>;").reflection();
    assert_eq!(tight["languageFeatures"], json!(["uniform_buffer_standard_layout"]));
    let images = "@group(0) @binding(0) var a: texture_storage_2d<bgra8unorm, write>;
        @group(0) @binding(1) var b: texture_storage_2d<r8unorm, write>;
        @group(0) @binding(2) var c: texture_storage_2d<rgba16float, read_write>;";
    let expected = ["bgra8unorm-storage", "texture-formats-tier1", "texture-formats-tier2"];
    assert_eq!(Shader::new("a.wgsl", images).reflection()["features"], json!(expected));
}

#[test]
fn entry_points_and_overrides_keep_names_that_wgsl_also_has() {
    let source = "@group(0) @binding(0) var<storage, read_write> out: array<f32, 4>;
        override distance = 1.0;
        override saturate = 1.0;
        @compute @workgroup_size(1) fn write() { out[0] = length(vec2(out[1]) - vec2(out[2], distance)); }
        @compute @workgroup_size(1) fn read() { out[0] = clamp(out[1], 0, 1) + saturate; }
        @compute @workgroup_size(1) fn select() { var x = 1.0; if out[1] > 0 { x = 2; } out[0] = x; }";
    let names = |shader: &Shader| {
        let reflection = shader.reflection();
        let named = ["entryPoints", "overrides"].map(|key| reflection[key].as_array().unwrap().clone());
        named.concat().iter().map(|it| it["name"].clone()).collect::<Vec<_>>()
    };
    for passes in PRESETS {
        let output = Shader::new("a.wgsl", source).passes(passes).through(Format::Wgsl);
        assert_eq!(names(&output), ["write", "read", "select", "distance", "saturate"], "{passes}");
    }
}

#[test]
fn a_minified_library_serves_the_code_that_used_it() {
    let library = "struct Ray { start: vec3f, dir: vec3f }
        struct Hit { distance: f32 }
        struct Counter { hits: atomic<u32> }
        const FAR = 100.0;
        const UP = vec3f(0, 1, 0);
        var<private> steps: i32;
        fn twice(v: vec3f) -> vec3f { return vec3f(v.x) + vec3f(v.y) + vec3f(v.z) + vec3f(1, 2, v.x); }
        fn ray_at(r: Ray, t: f32, unused: f32) -> vec3f { steps++; return r.start + twice(r.dir) * t; }";
    let user = "let hit = Hit(FAR); let p = ray_at(Ray(UP, twice(UP)), hit.distance, 0);
        out = array(p.x, p.y, Ray().dir.z + a + b, f32(steps));";
    let run = |library: &str| {
        Shader::kernel(&format!("{library} const a = 1; const b = 2; var<workgroup> c: Counter;"), user).run()
    };
    let minified = Shader::new("library.wgsl", library).passes("min").text(Format::Wgsl);
    assert!(minified.len() < library.len());
    assert_eq!(run(&minified), run(library));
}

#[test]
fn minified_text_has_a_repeated_licence_once_and_without_the_comments_that_follow_it() {
    let part =
        |name| format!("// Copyright Us\n// SPDX-License-Identifier: MIT\n\n// About {name}\nfn {name}() {{}}\n");
    let terms = "// Copyright Them\n//\n// Use it freely.\nfn c() {}";
    let text = Shader::new("a.wgsl", part("a") + &part("b") + terms).passes("min").text(Format::Wgsl);
    let counts = ["Copyright Us", "Identifier: MIT", "About", "Use it freely"].map(|it| text.matches(it).count());
    assert_eq!(counts, [1, 1, 0, 1], "{text}");
}

#[test]
fn licences_outlive_the_code_around_them() {
    let wgsl = "/*! Me */
        // SPDX-License-Identifier: MIT

        // Copyright of a struct
        struct Unused { x: f32 }
        // Copyright of a function
        fn half() -> f32 { return 0.5; }
        @fragment fn main() -> @location(0) vec4f {
            // plain talk
            let x = half();
            if false { /* @preserve in a branch */ discard; }
            return vec4f(x);
        }
        // @license at the end";
    let glsl = "/*! Me */
        #version 300 es
        // SPDX-License-Identifier: MIT
        precision highp float;
        // Copyright of a struct
        struct Unused { float x; };
        out vec4 colour;
        // Copyright of a function
        float half_() { return 0.5; }
        void main() {
            // plain talk
            float x = half_();
            if (false) { /* @preserve in a branch */ discard; }
            colour = vec4(x);
        }
        // @license at the end";
    let notices = ["! Me", "Identifier: MIT", "of a struct", "of a function", "in a branch", "at the end"];
    for shader in [Shader::new("a.wgsl", wgsl), Shader::new("a.frag", glsl)] {
        for (passes, format) in PRESETS.into_iter().flat_map(|it| [(it, Format::Wgsl), (it, Format::Glsl)]) {
            let shader = shader.clone().passes(passes);
            let text = shader.text(format);
            for notice in notices {
                assert_eq!(text.matches(notice).count(), 1, "`{notice}` under {passes}:\n{text}");
            }
            assert_eq!(text.contains("plain talk"), matches!(passes, "none" | "port"));
            assert_eq!(shader.through(format).run(), shader.run());
        }
    }
}

#[test]
fn overloads_are_named_by_type_in_any_order() {
    let overloads = [
        "float scale(float x, float by) { return x * by; }",
        "vec3 scale(vec3 x, float by) { return x * by; }",
        "ivec2 scale(ivec2 x) { return x * 2; }",
    ];
    let image = "void mainImage(out vec4 c, vec2 p) { c = vec4(scale(vec3(scale(ivec2(p)), 1), 2.), scale(p.x, 3.)); }";
    for order in [[0, 1, 2], [2, 1, 0]] {
        let source = order.map(|index| overloads[index]).join("\n") + image;
        let shader = Shader::new("a.glsl", source).passes("port");
        let expected = ["fn scale_f32_f32(x: f32", "fn scale_vec3f_f32(x: vec3f", "fn scale_vec2i(x: vec2i"];
        assert_has(&shader.text(Format::Wgsl), &expected);
        assert_eq!(shader.through(Format::Wgsl).set("uniforms.iResolution", "6,4,1").run(), shader.run());
    }
}

//! Shaders as NNEF graphs: their form, the passes that flatten them, and what is refused.

use shaderlens::eval::Verdict;
use shaderlens::{Compilation, Compiler, Format, Input};

use crate::{assert_close, assert_refused, compile, file, files, options, picture, text};

fn toy(body: &str) -> Input {
    Input::new("toy.glsl", format!("void mainImage(out vec4 c, vec2 p) {{\n{body}\n}}"))
}

fn graph_of(body: &str, format: Format) -> String {
    text(&compile(&toy(body), "opt"), format)
}

fn traced(input: &Input, passes: &str, format: Option<Format>) -> Compilation {
    let mut options = options(passes);
    (options.trace, options.to) = (true, format);
    Compiler::new(options).compile(std::slice::from_ref(input))
}

#[test]
fn a_graph_takes_the_coordinates_and_the_uniform_scalars_in_use() {
    let graph = graph_of("float wave = fract(p.x / iResolution.x);\nc = vec4(wave, p.y, iTime, 1);", Format::Nnef);
    assert_eq!(graph, std::fs::read_to_string(crate::path("nnef/expected.nnef")).unwrap().replace('\r', ""));
}

#[test]
fn only_a_graph_that_uses_tract_core_declares_it() {
    let declaration = "extension tract_registry tract_core;";
    assert!(graph_of("c = vec4(uint(p.x) ^ 5u);", Format::NnefTract).contains(declaration));
    assert!(!graph_of("c = p.xyxy;", Format::NnefTract).contains(declaration));
}

#[test]
fn export_import_run_gives_the_same_picture() {
    for shader in files("nnef/shaders") {
        let compilation = compile(&shader, "opt");
        for format in [Format::Nnef, Format::NnefTract].into_iter().skip(usize::from(shader.name.contains(".tract."))) {
            let archive = Input::new("shader.nnef.tgz", compilation.output(format).unwrap().archive().unwrap());
            let again = compile(&archive, "opt");
            assert_close(&picture(&again), &picture(&compilation), &shader.name);
            assert!(text(&again, Format::Wgsl).contains("@fragment"));
        }
    }
}

#[test]
fn shadertoys_uniforms_come_back_with_their_types() {
    let shader = toy("c = vec4(p / iChannelResolution[1].xy, iChannelTime[2] + float(iFrame), iMouse.z);");
    let compilation = compile(&shader, "opt");
    let again = compile(&Input::new("a.nnef", text(&compilation, Format::Nnef)), "opt");
    assert_close(&picture(&again), &picture(&compilation), "uniforms");
    let ir = text(&again, Format::Ir);
    assert!(
        ["@iChannelResolution: array<vec3f, 4>", "@iFrame: i32", "@iMouse: vec4f"].iter().all(|it| ir.contains(it)),
        "{ir}"
    );
}

#[test]
fn a_varying_becomes_an_input_of_the_pictures_shape_and_comes_back() {
    let shader = Input::new("a.wgsl", "@fragment fn f(@location(0) uv: vec2f) -> @location(0) vec2f { return uv.yx; }");
    let compilation = compile(&shader, "opt");
    let graph = text(&compilation, Format::Nnef);
    assert!(graph.contains("uv_y = external<scalar>(shape = [6, 8]);"), "{graph}");
    let [before, after] = [compilation, compile(&Input::new("a.nnef", graph), "opt")].map(|it| picture(&it));
    let rows = |pixels: &[f32]| pixels.chunks(4 * 8).map(<[f32]>::to_vec).collect::<Vec<_>>();
    // The interpreter's own varyings count from the shader's origin, and a graph's is the bottom.
    assert_close(&rows(&after).into_iter().rev().flatten().collect::<Vec<_>>(), &before, "uv");
}

#[test]
fn flattening_is_in_the_trace_and_passes_the_check() {
    for shader in files("nnef/shaders") {
        let format = if shader.name.contains(".tract.") { Format::NnefTract } else { Format::Nnef };
        let compilation = traced(&shader, "none", Some(format));
        assert_eq!(compilation.steps().skip(1).take(2).collect::<Vec<_>>(), ["flatten-control", "split-lanes"]);
        for (pass, verdict) in compilation.steps().skip(1).zip(compilation.check()) {
            assert!(matches!(verdict, Verdict::Same(_)), "{}, {pass}: {verdict}", shader.name);
        }
    }
}

#[test]
fn flattening_keeps_the_colour_of_every_case_that_it_takes() {
    let mut flattened = 0;
    for case in files("cases") {
        let (before, after) = (compile(&case, "none"), compile(&case, "flatten-control,split-lanes"));
        assert_eq!(picture(&after), picture(&before), "{}", case.name);
        flattened += usize::from(before.output(Format::NnefTract).is_ok());
    }
    assert!(flattened >= 20, "only {flattened} cases became graphs");
}

#[test]
fn flattened_code_leads_back_to_the_lines_that_it_came_from() {
    let compilation = traced(&file("nnef/shaders/marcher.glsl"), "none", Some(Format::Nnef));
    let (_, function) = compilation.module().unwrap().entry_points().next().unwrap();
    let sources = |name: &str| {
        let insts = function.walk().map(|id| &function[id]).filter(|inst| inst.op.def().name == name);
        insts.map(|inst| compilation.sources().text(inst.span)).collect::<Vec<_>>()
    };
    assert!(function.walk().all(|id| !function[id].span.is_none()));
    assert_eq!(sources("min").len(), 24);
    assert!(sources("min").iter().all(|source| source.starts_with("min(length(")), "{:?}", sources("min"));
}

#[test]
fn a_loop_without_a_bound_is_refused_until_its_uniform_is_set() {
    let shader = toy("c = vec4(0);\nfor (int i = 0; i < iFrame; i++) c += sin(p.xyxy + c);");
    assert_refused(compile(&shader, "opt").output(Format::Nnef), &["no known bound", "toy.glsl:3:", "--set iFrame="]);
    let mut options = options("opt");
    options.set.insert("iFrame".to_owned(), "20".to_owned());
    assert_eq!(text(&Compiler::new(options).compile(&[shader]), Format::Nnef).matches("= sin(").count(), 40);
}

#[test]
fn what_a_graph_cannot_hold_is_refused_at_its_line_with_advice() {
    let cases: [(&str, &[&str]); 7] = [
        ("while (p.x > 1.0) p *= 0.5; c = p.xyxy;", &["no known bound", "a counter with a constant limit"]),
        ("c = texture(iChannel0, p);", &["cannot use a texture", "from a uniform"]),
        ("c = vec4(fwidth(p.x * p.y));", &["cannot take a derivative", "size of a pixel"]),
        (
            "for (int i = 0; i < 1000000; i++) c = mat4(c, c.yzwx, p, p, c) * c;",
            &["limit of 100000 ops", "fewer steps"],
        ),
        ("c = vec4(uint(p.x) ^ 5u);", &["integer `xor`", "--to nnef-tract"]),
        ("int n = int(p.x); c = vec4(n * n * 15731 * n);", &["integer `mul`", "--to nnef-tract"]),
        ("c = vec4(unpackHalf2x16(uint(p.x)), p);", &["unpack2x16float"]),
    ];
    for (body, parts) in cases {
        assert_refused(compile(&toy(body), "opt").output(Format::Nnef), &[parts, &["toy.glsl:2:"]].concat());
    }
    let bits = compile(&toy("c = vec4(floatBitsToUint(p.x));"), "opt");
    assert_refused(bits.output(Format::NnefTract), &["no op for `bitcast`", "toy.glsl:2:"]);
    let compute = Input::new("a.wgsl", "@compute @workgroup_size(1) fn main() {}");
    assert_refused(compile(&compute, "opt").output(Format::Nnef), &["only a fragment shader", "a.wgsl:1:"]);
}

#[test]
fn a_pass_that_is_named_leaves_what_it_cannot_flatten() {
    let shader = toy("while (p.x > 1.0) p *= 0.5; c = p.xyxy;");
    let (before, after) = (compile(&shader, "none"), compile(&shader, "flatten-control"));
    assert_eq!(text(&after, Format::Ir), text(&before, Format::Ir));
}

#[test]
fn integers_are_held_in_floats_only_where_their_range_is_known() {
    let graph = |body| compile(&toy(body), "opt").output(Format::Nnef);
    assert_refused(graph("c = vec4(iFrame * 4001 % 7);"), &["toy.glsl:2:", "--to nnef-tract"]);
    assert!(graph("c = vec4(int(p.x) / 3);").unwrap().warnings.is_empty());
    assert!(graph("int n = p.x > 2.0 ? 7 : 4; c = vec4(n / 3);").unwrap().warnings.is_empty());
}

#[test]
fn names_that_nnef_forbids_are_changed() {
    let source = "@group(0) @binding(0) var<uniform> größe: f32; @group(0) @binding(1) var<uniform> x: f32;
        @group(0) @binding(2) var<uniform> scalar: f32;
        @fragment fn main() -> @location(0) vec4f { let color = größe * x; return vec4f(color, scalar, 0, 1); }";
    let graph = text(&compile(&Input::new("a.wgsl", source), "none"), Format::Nnef);
    assert!(graph.contains("graph shader(x, y, gr__e, x1, scalar1) -> (color)"), "{graph}");
    assert_eq!(graph.matches(" color = ").count(), 1, "{graph}");
}

#[test]
fn integers_are_floats_only_where_their_range_is_known() {
    let toy = |value: &str| {
        compile(&Input::new("a.glsl", format!("void mainImage(out vec4 c, vec2 p) {{ c = vec4({value}); }}")), "opt")
    };
    assert_refused(
        toy("iFrame * 4001 % 7").output(Format::Nnef),
        &["cannot do this integer `mul` exactly", "--to onnx"],
    );
    let known = toy("int(p.x) * 4001 % 7");
    assert!(known.output(Format::Nnef).unwrap().warnings.is_empty());
    assert_eq!(picture(&compile(&Input::new("a.nnef", text(&known, Format::Nnef)), "none")), picture(&known));
}

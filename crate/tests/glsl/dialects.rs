//! Versions, stages and the options for real projects.

use shaderlens::{Channel, Compiler, Format, Input};

use crate::{assert_colour, assert_has, compile, options, port, refusal, text, toy};

#[test]
fn each_dialect_is_read_as_pasted() {
    let sources = [
        "precision mediump float; void main() { gl_FragColor = vec4(.5, 1, 0, 1); }",
        "#version 120\nvoid main() { gl_FragData[0] = vec4(1, 2, 0, 2) / 2; }",
        "#version 300 es\nprecision highp float; out vec4 o; void main() { o = vec4(.5, 1, 0, 1); }",
        "#version 330 core\nout vec4 o; void main() { float two = 2; o = vec4(1, two, 0, two) / 2u; }",
        "#version 450\n#extension GL_EXT_null_initializer : require\nlayout(location = 0) out vec4 o; vec4 a[2] = {};
         void main() { o = a[1] + vec4(.5, 1, 0, 1); }",
        "#version 460\nlayout(location = 0) out vec4 o; void main() { vec2 a[] = {{.5, 1}, {0, 1}}; o = vec4(a[0], a[1]); }",
    ];
    sources.into_iter().for_each(|source| assert_colour("test.glsl", source, [0.5, 1.0, 0.0, 1.0]));
}

#[test]
fn a_stated_version_refuses_what_it_lacks() {
    let shader =
        |version: &str, body: &str| format!("#version {version}\nprecision highp float; void main() {{ {body} }}");
    assert_has(&refusal("a.frag", &shader("300 es", "float x = 1;")), &["converts nothing implicitly"]);
    assert_has(&refusal("a.frag", &shader("100", "uint x = 1u;")), &["GLSL ES 1.00 does not have"]);
    assert_has(&refusal("a.frag", &shader("300 es", "gl_FragColor = vec4(1);")), &["gl_FragColor"]);
}

#[test]
fn the_stage_follows_from_the_code() {
    assert_has(&port("attribute vec4 at; void main() { gl_Position = at; }"), &["@vertex", "@location(0) at: vec4f"]);
    let compute = "#version 430\nlayout(local_size_x = 8) in; buffer B { uint n; }; void main() { atomicAdd(n, 1u); }";
    assert_has(&port(compute), &["@compute @workgroup_size(8)", "atomic<u32>"]);
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let source =
        "#version 300 es\nprecision highp float;\n#define K \\\n 2.\nout vec4 o;\nvoid main() {\n    o = vec4(K);\n}\n";
    let wgsl = |name: &str, source: &str| text(&compile(name, source, "opt"), Format::Wgsl);
    let saved = [
        source.replace('\n', "\r\n"),
        format!("\u{feff}{source}"),
        format!("\n\n{source}"),
        source.replace(' ', "\t"),
        source.replace("o;", "o; // цвет ✓"),
        source.trim_end().to_owned(),
    ];
    saved.iter().for_each(|saved| assert_eq!(wgsl("A.FRAG", saved), wgsl("a.frag", source)));
}

#[test]
fn defines_a_prelude_includes_and_channels_reach_the_shader() {
    let mut options = options("port");
    options.defines.insert("GAIN".into(), "3.0".into());
    (options.prelude, options.channels[1]) = ("float common_tab() { return GAIN; }".into(), Some(Channel::Cube));
    let source = toy("#include \"lib/sky.glsl\"", "c = sky(p.xyx) * common_tab();");
    let sky = Input::new("lib/sky.glsl", "vec4 sky(vec3 d) { return texture(iChannel1, d); }");
    let compilation = Compiler::new(options).with_file(sky).compile(&[Input::new("a.glsl", source)]);
    assert_has(
        &text(&compilation, Format::Wgsl),
        &["const GAIN: f32 = 3.0;", "fn common_tab", "iChannel1: texture_cube"],
    );
}

#[test]
fn lowering_remarks_on_what_it_adds() {
    let source = "#version 450\nlayout(binding = 0) uniform sampler2D image;\nlayout(location = 0) in vec2 uv;
        layout(location = 0) out vec4 o;\nvoid halve(inout vec2 v) { v /= 2; }
        void main() { o = texture(image, uv) * uv.x; halve(o.zx); }";
    let mut options = options("none");
    options.trace = true;
    let compilation = Compiler::new(options).compile(&[Input::new("a.frag", source)]);
    let summary = serde_json::to_string(&shaderlens::view::Inspector::new(compilation).remarks(0)).unwrap();
    assert_has(
        &summary,
        &["split into a texture and a sampler", "`uv` is flattened", "`o.zx` is copied in", "converted"],
    );
}

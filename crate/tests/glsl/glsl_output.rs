//! Which GLSL is written, and that glslang accepts it.

use std::process::Command;

use shaderlens::{Compilation, Format};

use crate::{assert_has, compile, text, toy};

#[track_caller]
fn validated(compilation: &Compilation, stage: &str) -> String {
    let (glsl, folder) = (text(compilation, Format::Glsl), tempfile::tempdir().unwrap());
    let name = format!("shader.{stage}");
    std::fs::write(folder.path().join(&name), &glsl).unwrap();
    let vulkan: &[&str] = if glsl.starts_with("#version 450") { &["-V", "--target-env", "vulkan1.2"] } else { &[] };
    let checked = Command::new("glslangValidator").args(vulkan).arg(name).current_dir(&folder).output();
    let checked = checked.expect("scripts/setup --tests installs glslangValidator");
    assert!(checked.status.success(), "{}\n{glsl}", String::from_utf8_lossy(&checked.stdout));
    glsl
}

#[test]
fn a_shader_that_fits_webgl_is_es_with_loose_uniforms() {
    let source = toy("vec4 tap(sampler2D s, vec2 at) { return texture(s, at); }", "c = tap(iChannel0, p) * iTime;");
    let glsl = validated(&compile("a.glsl", &source, "port"), "frag");
    assert!(glsl.starts_with("#version 300 es\n"));
    assert_has(&glsl, &["uniform float iTime;", "uniform sampler2D iChannel0;", "vec4 tap(sampler2D s, vec2 at)"]);
}

#[test]
fn ported_sampler_parameters_come_back_combined() {
    let source = toy("vec4 tap(sampler2D s) { return texture(s, vec2(0)); }", "c = tap(iChannel0) + tap(iChannel1);");
    let glsl = validated(&compile("a.wgsl", &crate::port(&source), "port"), "frag");
    assert_has(&glsl, &["#version 300 es", "vec4 tap(sampler2D s)"]);
}

#[test]
fn an_output_is_not_indexed_at_run_time() {
    let glsl = text(&compile("a.glsl", &toy("", "c[iFrame] = one;"), "opt"), Format::Glsl);
    assert!(glsl.contains("[iFrame] =") && !glsl.contains("fragColor["), "{glsl}");
}

#[test]
fn vulkan_glsl_keeps_its_interface() {
    let source = "#version 450
        layout(constant_id = 3) const int TAPS = 2;
        layout(push_constant) uniform Push { layout(offset = 16) vec4 tint; } push;
        layout(set = 1, binding = 2) uniform sampler2DArrayShadow shadows;
        layout(binding = 0) uniform Camera { layout(row_major) mat4 view; };
        layout(location = 1) flat in int layer;
        layout(location = 0) out vec4 colour;
        void main() { colour = view * push.tint * texture(shadows, vec4(gl_FragCoord.xy, layer, TAPS)); }";
    let kept = [
        "layout(constant_id = 3) const int TAPS = 2;",
        "push_constant) uniform Push",
        "layout(offset = 16) vec4 tint;",
        "layout(set = 1, binding = 2) uniform sampler2DArrayShadow shadows;",
        "layout(row_major) mat4 view;",
        "layout(location = 1) flat in int layer;",
    ];
    assert_has(&validated(&compile("a.frag", source, "port"), "frag"), &kept);
}

const PAIR: &str = "struct Varyings { @builtin(position) at: vec4f, @location(0) uv: vec2f }
    @vertex fn vs(@location(0) uv: vec2f, @builtin(vertex_index) n: u32) -> Varyings { return Varyings(vec4f(f32(n)), uv); }
    @fragment fn fs(v: Varyings) -> @location(0) vec4f { return v.uv.xyxy; }";

#[test]
fn one_entry_point_is_written_and_varyings_keep_their_names() {
    let compilation = compile("a.wgsl", PAIR, "port");
    assert_has(&validated(&compilation, "frag"), &["in vec2 uv;"]);
    assert_has(&compilation.render(&compilation.output(Format::Glsl).unwrap().warnings), &["`fs`", "--entry"]);
    let mut options = crate::options("min");
    options.entry = Some("vs".into());
    let vertex = shaderlens::Compiler::new(options).compile(&[shaderlens::Input::new("a.wgsl", PAIR)]);
    assert_has(&validated(&vertex, "vert"), &["out vec2 uv;", "gl_VertexID"]);
}

#[test]
fn compute_shaders_become_vulkan_glsl() {
    for name in ["control-flow", "floats", "integers", "subgroups", "textures", "workgroups"] {
        let source = std::fs::read_to_string(format!("{}/../tests/compute/{name}.wgsl", env!("CARGO_MANIFEST_DIR")));
        let glsl = validated(&compile("a.wgsl", &source.unwrap(), "opt"), "comp");
        assert_has(&glsl, &["#version 450\n", "local_size_x"]);
    }
}

#[test]
fn a_layout_that_glsl_cannot_state_is_refused() {
    let source =
        "struct Inner { @size(32) a: f32, b: f32 } @group(0) @binding(0) var<storage, read_write> all: array<Inner>;
        @compute @workgroup_size(1) fn main() { all[0].b = 1.0; }";
    assert_has(
        &compile("a.wgsl", source, "none").output(Format::Glsl).unwrap_err().to_string(),
        &["cannot state the offsets"],
    );
}

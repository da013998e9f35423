//! WGSL's uniformity analysis.

use shaderlens::Format;

use crate::{Shader, assert_has};

fn fragment(before: &str, body: &str) -> Shader {
    let resources = "@group(0) @binding(0) var t: texture_2d<f32>; @group(0) @binding(1) var s: sampler;
        @group(0) @binding(2) var<uniform> limit: f32;
        fn look(at: vec2f) -> vec4f { return textureSample(t, s, at); }";
    let entry = "@fragment fn main(@builtin(position) p: vec4f) -> @location(0) vec4f";
    Shader::new("a.wgsl", format!("{before}\n{resources}\n{entry} {{ var c = vec4f(); {body} return c; }}"))
}

fn is_accepted(shader: &Shader) -> bool {
    shader.compile().output(Format::Wgsl).is_ok()
}

#[test]
fn a_sample_needs_control_flow_that_all_pixels_share() {
    let cases = [
        ("if limit > 1 { c = look(p.xy); }", true),
        ("if p.x > 1 { c = look(p.xy); }", false),
        ("if p.x > 1 { return c; } c = look(p.xy);", false),
        ("if p.x > 1 { discard; } c = look(p.xy);", true),
        ("var k = p.x; k = 2; if k > 1 { c = look(p.xy); }", true),
        ("var k = 0.0; for (var i = 0; i < 3; i++) { if k > 1 { c = look(p.xy); } k = p.x; }", false),
        ("for (var i = 0.0; i < p.x; i += 1) { c.x += 1; } c += look(p.xy);", true),
        ("if p.x > 1 && look(p.xy).x > 0 { c.x = 1; }", false),
    ];
    for (body, expected) in cases {
        assert_eq!(is_accepted(&fragment("", body)), expected, "{body}");
    }
}

#[test]
fn the_severity_follows_the_directive_and_the_target() {
    let body = "if p.x > 1 { c = look(p.xy); }";
    assert_has(&fragment("", body).messages(Format::Wgsl), &["Error: ", "uniform", "textureSampleLevel"]);
    assert_has(&fragment("", body).messages(Format::Glsl), &["Warning: "]);
    assert_has(&fragment("diagnostic(warning, derivative_uniformity);", body).messages(Format::Wgsl), &["Warning: "]);
    assert_eq!(fragment("diagnostic(off, derivative_uniformity);", body).messages(Format::Wgsl), "");
}

#[test]
fn a_barrier_may_depend_on_workgroup_memory_only_through_a_uniform_load() {
    let kernel = |condition: &str| {
        Shader::kernel("var<workgroup> n: u32;", &format!("if {condition} > 0 {{ workgroupBarrier(); }}"))
    };
    assert_eq!(["lane", "n", "workgroupUniformLoad(&n)"].map(|it| is_accepted(&kernel(it))), [false, false, true]);
}

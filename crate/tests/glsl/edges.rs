//! What GLSL defines and WGSL does not, or spells otherwise.

use shaderlens::eval::Verdict;
use shaderlens::{Compiler, Format, Input};

use crate::{assert_colour, assert_has, compile, options, pixels, port, text, toy};

fn shader(version: &str, items: &str, body: &str) -> String {
    format!(
        "#version {version}\nprecision highp float;\n{items}\nlayout(location = 0) out vec4 c;
        void main() {{ float one = step(0.0, gl_FragCoord.x); int n = int(one);\n{body}\n}}"
    )
}

/// The source as it is read, each step on the way to WGSL, and that WGSL all draw the same.
#[track_caller]
fn assert_ported(source: &str) -> String {
    let mut options = options("port");
    (options.trace, options.to) = (true, Some(Format::Wgsl));
    let compilation = Compiler::new(options).compile(&[Input::new("a.frag", source)]);
    let wgsl = text(&compilation, Format::Wgsl);
    for verdict in compilation.check() {
        assert!(matches!(verdict, Verdict::Same(_)), "{verdict}\n{wgsl}");
    }
    assert_eq!(pixels(&compile("out.wgsl", &wgsl, "none")), pixels(&compile("a.frag", source, "none")), "{wgsl}");
    wgsl
}

#[test]
fn a_fetch_outside_by_texel_layer_or_level_is_zero_in_webgl() {
    let items = "uniform highp sampler2DArray t;";
    for place in
        ["ivec3(64 * n, 0, 0), 0", "ivec3(0, 0, 4 * n), 0", "ivec3(0, 0, -n), 0", "ivec3(0), n", "ivec3(0), -n"]
    {
        assert_colour("a.frag", &shader("300 es", items, &format!("c = texelFetch(t, {place});")), [0.0; 4]);
    }
    let inside = shader("300 es", items, "c = texelFetch(t, ivec3(63, 63, 3 * n), 0);");
    assert!(pixels(&compile("out.wgsl", &assert_ported(&inside), "none"))[0] > 0.0);
    let glsl = text(&compile("a.frag", &inside, "port"), Format::Glsl);
    assert!(!glsl.contains("textureSize"), "WebGL needs no guard:\n{glsl}");
}

#[test]
fn a_load_outside_an_image_is_zero_in_opengl() {
    let items = "layout(binding = 0, rgba8) uniform image2DArray t;";
    for place in ["ivec3(-n, 0, 0)", "ivec3(0, 64 * n, 0)", "ivec3(0, 0, 4 * n)"] {
        assert_colour("a.frag", &shader("430", items, &format!("c = imageLoad(t, {place});")), [0.0; 4]);
    }
    let wgsl = assert_ported(&shader("430", items, "c = imageLoad(t, ivec3(n));"));
    assert_has(&wgsl, &["rgba8unorm, read>"]);
}

#[test]
fn a_discard_ends_loops_that_would_not_end() {
    let clip = "void clip(float x) { if (x <= 0.) discard; }";
    let grow = "float grow(float x) { for (;;) { if (x > 9.) return x; x *= 2.; } }";
    for body in [
        "if (x <= 0.) discard; while (x < 9.) x *= 2.;",
        "clip(x); while (x < 9.) x *= 2.;",
        "clip(x); x = grow(x);",
        "do { clip(x); x *= 2.; } while (x < 9.);",
        "for (; x < 9.; clip(x)) x *= 2.;",
        "clip(x); for (int i = 0; i < 4; i++) { if (x <= 0.) i--; }",
    ] {
        let source =
            shader("300 es", &[clip, grow].concat(), &format!("float x = gl_FragCoord.x - 2.; {body} c = vec4(x);"));
        assert_ported(&source);
        let expected = pixels(&compile("a.frag", &source, "none"));
        assert!(expected[0] == 0.0 && expected[12] > 0.0, "{expected:?}");
        let optimised = text(&compile("a.frag", &source, "opt"), Format::Wgsl);
        assert_eq!(pixels(&compile("out.wgsl", &optimised, "none")), expected, "{optimised}");
        let glsl = text(&compile("a.frag", &source, "port"), Format::Glsl);
        assert!(!glsl.contains("discarded"), "GLSL needs no flag:\n{glsl}");
    }
}

#[test]
fn a_discard_before_a_counted_loop_stays_plain() {
    let source = toy("", "if (p.x < 1.) discard; for (int i = 0; i < 40; i++) c += sin(p.x + c.y);");
    for passes in ["port", "opt"] {
        let wgsl = text(&compile("a.glsl", &source, passes), Format::Wgsl);
        assert!(wgsl.contains("discard;") && !wgsl.contains("discarded"), "{wgsl}");
        assert_eq!(wgsl.matches("return").count(), 1, "{wgsl}");
    }
}

#[test]
fn comparing_a_float_with_itself_tests_its_bits() {
    let items = "bool lost(vec2 v) { return v != v; }";
    let body = "vec2 v = vec2(1); v.y = uintBitsToFloat(0x7fc00000u * uint(one)); float y = v.y;
        c = vec4(v.y != v.y, !(y == v.y), lost(v) && notEqual(v, v).y, v.x == v.x);";
    assert_colour("a.glsl", &toy(items, body), [1.0; 4]);
    let wgsl = port(&toy(items, body));
    assert!(["!=", "==", "!!"].iter().all(|test| !wgsl.contains(test)), "{wgsl}");
}

#[test]
fn lookups_that_wgsl_lacks_are_rewritten() {
    let items =
        "layout(set = 0, binding = 0) uniform sampler2D t; layout(set = 0, binding = 1) uniform sampler1D ramp;";
    for lookup in [
        "texture(ramp, uv.x, 1.0)",
        "textureGrad(ramp, uv.x, 0.1, 0.1)",
        "textureOffset(ramp, uv.x, 2, 1.0)",
        "textureGatherOffset(t, uv, ivec2(12, -12))",
        "textureGatherOffset(t, uv, ivec2(n, 3), 1)",
    ] {
        let wgsl = assert_ported(&shader("450", items, &format!("vec2 uv = gl_FragCoord.xy / 8.; c = {lookup};")));
        assert!(["Bias", "Grad", "vec2i(12"].iter().all(|lacked| !wgsl.contains(lacked)), "{wgsl}");
    }
}

#[test]
fn a_gather_offset_that_varies_reads_what_a_constant_one_does() {
    let gather = |offset: &str| {
        let body = format!("c = textureGatherOffset(t, gl_FragCoord.xy / 8., {offset});");
        pixels(&compile("a.frag", &shader("450", "layout(set = 0, binding = 0) uniform sampler2D t;", &body), "none"))
    };
    assert_eq!(gather("ivec2(5 * n, -3)"), gather("ivec2(5, -3)"));
    assert_ne!(gather("ivec2(5 * n, -3)"), gather("ivec2(0)"));
}

#[test]
fn a_derivative_after_wgsls_discard_survives_in_glsl() {
    let source = "@fragment fn main(@builtin(position) p: vec4f) -> @location(0) vec4f {
        if p.x < 1.0 { discard; }
        return vec4f(dpdx(p.x * p.x));
    }";
    let original = compile("a.wgsl", source, "port");
    let glsl = text(&original, Format::Glsl);
    assert_eq!(pixels(&original)[..8], [0.0, 0.0, 0.0, 0.0, 2.0, 2.0, 2.0, 2.0]);
    assert_eq!(pixels(&compile("out.frag", &glsl, "none")), pixels(&original), "{glsl}");
}

//! A port keeps how the source wrote things, and still computes the same.

use shaderlens::Format;

use crate::{assert_colour, assert_has, compile, text, toy};

/// Checks the colour, and that the IR text and the JSON graph lead to the same port. Gives the WGSL and the GLSL.
#[track_caller]
fn ported(items: &str, body: &str, colour: [f32; 4]) -> [String; 2] {
    let source = toy(items, body);
    assert_colour("test.glsl", &source, colour);
    let compilation = compile("test.glsl", &source, "port");
    let printed = [Format::Wgsl, Format::Glsl].map(|format| text(&compilation, format));
    for (name, format) in [("stored.slir", Format::Ir), ("stored.json", Format::Json)] {
        let stored = compile(name, &text(&compilation, format), "port");
        assert_eq!(text(&stored, Format::Wgsl), printed[0], "through {name}");
    }
    printed
}

#[test]
fn swizzles_keep_their_colour_letters() {
    let body = "vec4 v = vec4(one, 2, 3, 4); v.rgb = v.bgr * v.a; v.g -= v.st.x; v.xy += one; c = v;";
    let [wgsl, glsl] = ported("", body, [13.0, -3.0, 4.0, 4.0]);
    assert_has(&wgsl, &["vec4f(v.bgr * v.a, v.a)", "v.g -= v.x;", "v.xy + one, v.zw)"]);
    assert_has(&glsl, &["v.rgb = v.bgr * v.a;", "v.g -= v.x;", "v.xy += one;"]);
}

#[test]
fn each_literal_keeps_its_own_digits() {
    let items = "#define TINY 1E-3\nconst vec2 SEED = vec2(12.9898000, -.50);\nuint mask = 0xFFu;";
    let body = "c.x = one * 1e-3 + one * 0.001 + TINY;
        c.y = 43758.5453 * one / 43758.5453 + SEED.y;
        c.z = float((65535u & mask) + (0x0Fu & uint(one)) + 010u);
        c.w = one * 4294967295.0 / float(0xffffffffU);";
    for printed in ported(items, body, [0.003, 0.5, 264.0, 1.0]) {
        assert_has(&printed, &["one * 1e-3 + one * 0.001 + TINY", "= 1E-3;", "(12.9898000, -0.50)", "= 0xFFu;"]);
        assert_has(&printed, &["43758.5453 * one / 43758.5453", "65535u & mask", "0x0Fu &", "+ 8u", "(0xffffffffu)"]);
    }
}

#[test]
fn digits_that_a_target_would_read_otherwise_are_not_kept() {
    // In 64 bits the differences are 1 and 0.25. The last literal is over a tie by less than an f64 can hold.
    let body = "c.x = 16777217.0 - 16777216.0;
        c.y = one * (8388608.25 - 8388608.0) + one * 1e-60;
        c.z = min(one, 1e50) + float(0xffffffff + int(one));
        c.w = one * 16777217.0000000000001 - 16777216.0;";
    ported("", body, [0.0, 0.0, 1.0, 2.0]);
}

#[test]
fn a_local_const_stays_one() {
    let body = "const float BIG = 16777216.0, SAME = BIG + 1.0; const int N = 2; const vec2 V = vec2(N, 3);
        float sum = SAME - BIG;
        for (int i = 0; i < N; i++) sum += V[i];
        c = vec4(sum, BIG + 1.0 - BIG, V * one);";
    let [wgsl, glsl] = ported("", body, [5.0, 0.0, 2.0, 3.0]);
    assert_has(&wgsl, &["const BIG: f32 = 16777216.0;", "const N: i32 = 2;", "const V = ", "for (var i = 0;"]);
    assert_has(&glsl, &["const float SAME = BIG + 1.0;", "const vec2 V = "]);
}

#[test]
fn a_local_const_makes_no_expression_that_wgsl_rejects() {
    let body = "const float ZERO = 0.0, HUGE = 1.0 / ZERO; const float STILL = HUGE + 1.0; const int TOP = 0x7fffffff;
        c = vec4(min(one, STILL), min(one, 2.0 / ZERO), float(TOP + 1 < 0), clamp(one, 2.0 + ZERO, ZERO) * 0.0);";
    ported("", body, [1.0, 1.0, 1.0, 0.0]);
}

#[test]
fn constructors_keep_their_rows() {
    let items = "const mat2 M = mat2(1, 2,\n 3, 4);";
    let body = "mat2 m = mat2(one, 0,\n 0, -one), n = mat2(vec2(2, 0),\n vec2(0, 2)), flat_one = mat2(1, 0, 0, 1);
        c = vec4(M[1] * m * n * flat_one, 0, 1);";
    let [wgsl, glsl] = ported(items, body, [6.0, -8.0, 0.0, 1.0]);
    assert_has(&wgsl, &["const M = mat2x2f(\n    1.0, 2.0,\n    3.0, 4.0\n);", "mat2x2f(1.0, 0.0, 0.0, 1.0)"]);
    assert_has(
        &wgsl,
        &["(\n        one, 0.0,\n        0.0, -one\n    );", "(\n        2.0, 0.0,\n        0.0, 2.0\n    );"],
    );
    assert_has(&glsl, &["mat2(\n        one, 0.0,\n        0.0, -one\n    );"]);
}

#[test]
fn a_comment_after_a_brace_stays_with_its_branch() {
    let body = "if (one < 0.) { c.x = 1.; } // below
        else if (one > 2.) {
            c.x = 2.;
        } // above
        else {
            c.x = 3.;
        } // between
        for (int i = 0; i < 2; i++) {
            c.y += one;
        } // twice
        c.z = one;";
    for printed in ported("", body, [3.0, 2.0, 1.0, 0.0]) {
        assert_has(&printed, &["= 1.0; // below\n", "// above\n    } else {", "} // between\n", "} // twice\n"]);
    }
}

#[test]
fn empty_lines_between_statements_stay() {
    let body = "c.x = one;\n\nc.y = one > 0. ? 2. : one;\nc.z = one;\n\n\nfor (int i = 0; i < 2; i++) c.w += one;";
    for printed in ported("", body, [1.0, 2.0, 1.0, 2.0]) {
        assert_has(&printed, &["one;\n\n    ", "one;\n\n    for ("]);
        assert_eq!(printed.matches("one;\n\n").count(), 2, "{printed}");
    }
}

#[test]
fn a_choice_between_calls_needs_no_temporary() {
    let items = "float twice(float x) { return 2. * x; }
        float pick(float x) { return x < 0. ? twice(-x) : x < 2. ? twice(x) : twice(twice(x)); }";
    let body = "c.x = one > 0. ? pick(one) : pick(-one); c.y = pick(3. * one); c.z = pick(-2. * one);";
    let [wgsl, _] = ported(items, body, [2.0, 12.0, 4.0, 0.0]);
    assert_has(&wgsl, &["return twice(-x);", "return twice(twice(x));", ".x = pick(-one);"]);
}

#[test]
fn declarations_keep_their_places_and_comments() {
    let items = "#define FIRST 1. // early\n// Above.\nconst float SECOND = 2.; // beside\n#define THIRD 3.";
    let body = "c.x = THIRD * one;\n\n// The parts.\nvec2 v;\nc.y = SECOND;\nv.x = FIRST;\nc.zw = v;";
    let [wgsl, _] = ported(items, body, [3.0, 2.0, 1.0, 0.0]);
    assert_has(&wgsl, &["= 1.0; // early\n\n// Above.\nconst SECOND: f32 = 2.0; // beside\nconst THIRD"]);
    assert_has(&wgsl, &["one;\n\n    // The parts.\n    var v: vec2f;\n    (*c).y"]);
}

#[test]
fn notation_does_not_hide_equal_values() {
    let optimised = |body: &str| {
        let compilation = compile("test.glsl", &toy("", body), "opt");
        text(&compilation, Format::Wgsl).matches("sin(").count()
    };
    assert_eq!(optimised("c.xy = sin(p.yx * 1e-3) + sin(p.gr * 0.001);"), 1);
}

#[test]
fn wgsl_keeps_its_letters_and_digits_too() {
    let source = "const K = 1e-3;
        @fragment fn main(@builtin(position) p: vec4f) -> @location(0) vec4f {
            return vec4f(p.rgb * 43758.5453, f32(u32(p.a) & 0xFFu) * K);
        }";
    let wgsl = text(&compile("test.wgsl", source, "port"), Format::Wgsl);
    assert_has(&wgsl, &["= 1e-3;", "p.rgb * 43758.5453", "u32(p.a) & 0xFFu"]);
}

#[test]
fn stored_digits_are_never_code() {
    let source = "slir 1\nfn @f(%x: f32) -> f32 {\n%y = mul(%x, 2.0) as [literals = [\"2.0 + x\"]]\nreturn %y\n}";
    assert_has(&crate::refusal("test.slir", source), &["is not the digits of a literal", "test.slir:3"]);
}

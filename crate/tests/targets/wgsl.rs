//! WGSL as input: constants, pointers, directives, and where errors point.

use shaderlens::Format;

use crate::{Shader, assert_has};

#[track_caller]
fn assert_gives(declarations: &str, body: &str, expected: &str) {
    let shader = Shader::kernel(declarations, body);
    for shader in [shader.through(Format::Wgsl), shader.through(Format::Spirv), shader] {
        assert!(shader.run().ends_with(&format!("[0] = {expected}\n")), "{body}: {}", shader.run());
    }
}

#[test]
fn constants_can_call_any_built_in_function() {
    assert_gives("const A = mix(B, 4, smoothstep(0, 2, 1)); const B = ldexp(1.0, 1);", "out[0] = A;", "3.0");
    assert_gives("const M = transpose(mat2x2f(1, 2, 3, 4));", "out[0] = M[0].y + determinant(M);", "1.0");
    assert_gives(
        "const BITS = pack4x8unorm(vec4(1, 0, 0, 0));",
        "out[0] = f32(BITS) + bitcast<f32>(0x3f800000u);",
        "256.0",
    );
    assert_gives("", "const WHOLE = modf(7.5).whole; { const E = frexp(WHOLE).exp; out[0] = f32(E); }", "3.0");
    assert_gives("", "let half = mix(1.0, 2.0, 0.5); out[0] = half;", "1.5");
}

#[test]
fn a_variable_that_hides_a_constant_is_not_folded() {
    let declarations = "const K = mix(1.0, 3.0, 0.5); fn blend(K: f32) -> f32 { return mix(K, 0.0, 0.5); }";
    assert_gives(
        declarations,
        "var sum = blend(10); { let K = 100.0; sum += mix(K, 0.0, 0.5); } out[0] = sum + K;",
        "57.0",
    );
}

#[test]
fn a_constant_may_use_an_op_that_glsl_es_lacks() {
    let source = "const L = ldexp(3.0, -2); @fragment fn main() -> @location(0) vec4f { return vec4f(L); }";
    let shader = Shader::new("a.wgsl", source).passes("port");
    assert_eq!(shader.through(Format::Glsl).run(), shader.run());
}

#[test]
fn a_let_is_no_constant() {
    assert_gives("", "let zero = 0; let far = 33u; out[0] = f32(7 / zero) + f32(1u << far);", "9.0");
    assert_has(
        &Shader::kernel("", "const zero = 0; out[0] = f32(i32(lane) / zero);").messages(Format::Wgsl),
        &["Error: an integer divisor is zero"],
    );
}

#[test]
fn long_tables_are_read_wherever_they_stand() {
    let numbers = (0..5000).map(|number| format!("{number}.5")).collect::<Vec<_>>().join(", ");
    let read = "out[0] = table[lane + 4321] + table[2047];";
    assert_gives(&format!("const table = array({numbers});"), read, "6369.0");
    assert_gives(&format!("var<private> table: array<f32, 5000> = array({numbers},);"), read, "6369.0");
    assert_gives("", &format!("const table = array<f32, 5000>({numbers}); {read}"), "6369.0");
}

#[test]
fn a_variable_is_zero_on_every_trip() {
    let body = "for (var trip = 0; trip < 3; trip++) { var fresh: f32; fresh += 1; out[0] += fresh; }";
    assert_gives("", body, "3.0");
    assert_has(&Shader::kernel("", body).text(Format::Wgsl), &["var fresh = 0.0;"]);
}

#[test]
fn any_pointer_can_be_passed() {
    let declarations = "var<workgroup> tile: array<vec2f, 2>;
        fn add(to: ptr<storage, f32, read_write>, x: ptr<workgroup, vec2f>) { *to += x.y; }
        fn fill(x: ptr<workgroup, array<vec2f, 2>>, at: u32) { x[at].y = 2; add(&out[at - 1], &x[at]); }
        fn double(x: ptr<function, f32>) { *x *= 2; }";
    let body = "fill(&tile, lane + 1); var pair = array(3.0, 5.0); double(&pair[lane + 1]); out[0] += pair[1];";
    assert_gives(declarations, body, "12.0");
    assert_has(
        &Shader::kernel(declarations, body).text(Format::Glsl),
        &["tile[at].y = 2.0;", "(pair[gl_LocalInvocationIndex + 1u])"],
    );
}

#[test]
fn directives_and_comments_survive() {
    let source = "enable subgroups;\nrequires pointer_composite_access;\ndiagnostic(off, subgroup_uniformity);
        // Doubles, déjà vu\nconst TWO = 2.0;";
    let shader = Shader::kernel(source, "out[0] = subgroupShuffleXor(TWO, 1); // across").passes("port");
    let kept = [
        "enable subgroups;",
        "requires pointer_composite_access;",
        "diagnostic(off, subgroup_uniformity);",
        "// Doubles, déjà vu\nconst TWO",
        "; // across",
    ];
    assert_has(&shader.text(Format::Wgsl), &kept);
    let mut marked = shader.clone();
    marked.input.bytes =
        format!("\u{feff}{}", String::from_utf8_lossy(&shader.input.bytes).replace('\n', "\r\n")).into();
    assert_eq!(marked.text(Format::Wgsl), shader.text(Format::Wgsl));
}

#[test]
fn errors_point_at_the_source() {
    let cases = [
        ("/* é */", "out[0] = missing;", "[missing]"),
        ("", "out[0] = 1 +;", "[;]"),
        ("const FOLDED = mix(1.0, 2.0, 0.5);", "out[0] = FOLDED; out[1] = absent;", "[absent]"),
        ("fn partial(x: f32) -> f32 { if x > 0 { return x; } }", "", "without returning a value [partial]"),
        ("fn odd() { even(); } fn even() { odd(); }", "", "odd"),
        ("var<workgroup> sum: atomic<f32>;", "", "no atomic floats [atomic<f32>]"),
    ];
    for (declarations, body, expected) in cases {
        let messages = Shader::kernel(declarations, body).messages(Format::Wgsl);
        assert_has(&messages, &["Error: ", expected]);
        assert!(!messages.contains("[]") && !messages.contains("Not implemented"), "{messages}");
    }
}

#[test]
fn abstract_numbers_are_worked_out_as_the_specification_says() {
    assert_gives("const N = 7;", "out[0] = mix(N / 2, 10, 0.0);", "3.0");
    assert_gives("", "out[0] = f32((1 << 40) >> 38) + select(1, 2, true);", "6.0");
    assert_gives("", "out[0] = (16777216.0 + 1.0) - 16777216.0;", "1.0");
    assert_gives("const M = modf(2.25); const F = frexp(4.0);", "out[0] = M.fract + F.fract + f32(F.exp);", "3.75");
}

#[test]
fn aliases_assertions_and_language_extensions_are_read() {
    let declarations = "alias Cell = ptr<function, f32>; const_assert 2 > 1; fn raise(cell: Cell) { *cell += 2; }";
    assert_gives(declarations, "var x = 1.0; raise(&x); out[0] = x;", "3.0");
    assert_gives("requires swizzle_assignment;", "var v = vec3f(1); v.zx = vec2(5, 7); out[0] = v.x - v.z;", "2.0");
    assert_has(&Shader::kernel("const_assert 1 > 2;", "").messages(Format::Wgsl), &["does not hold [1 > 2]"]);
}

#[test]
fn an_alignment_inside_a_struct_moves_what_follows_it() {
    let source = "struct Inner { @align(16) a: f32 } struct Outer { first: f32, inner: Inner, last: f32 }
        @group(0) @binding(0) var<storage, read_write> outer: Outer;
        @compute @workgroup_size(1) fn main() { outer.last = outer.inner.a; }";
    let shader = Shader::new("a.wgsl", source);
    for reflection in [shader.reflection(), shader.through(Format::Wgsl).reflection()] {
        let members = reflection["bindings"][0]["buffer"]["members"].as_array().unwrap();
        assert_eq!(members.iter().map(|member| member["offset"].as_u64().unwrap()).collect::<Vec<_>>(), [0, 16, 32]);
    }
}

#[test]
fn one_run_reports_several_errors() {
    let messages =
        Shader::kernel("fn f() -> f32 { return true; }", "out[0] = missing; let a: i32 = 1.5f;").messages(Format::Wgsl);
    assert_has(&messages, &["[true]", "[missing]", "[1.5f]"]);
}

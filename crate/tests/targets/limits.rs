//! Large and deep WGSL. A test's thread has a small stack, as wasm does.

use shaderlens::Format;

use crate::{Shader, assert_has};

fn repeated(count: usize, part: impl Fn(usize) -> String) -> String {
    (0..count).map(part).collect()
}

fn sum(terms: usize) -> Shader {
    Shader::kernel("", &format!("let x = f32(lane + 1); out[0] = x{};", " + x".repeat(terms - 1)))
}

fn else_ifs(count: usize) -> Shader {
    Shader::kernel("", &(repeated(count, |n| format!("if lane > {n} {{ out[1] = 1; }} else ")) + "{ out[0] = 1; }"))
}

fn calls(depth: usize, each: usize) -> Shader {
    let function = |n| format!("fn g{n}(x: f32) -> f32 {{ return x{}; }}", format!(" + g{}(x)", n + 1).repeat(each));
    Shader::kernel(
        &format!("{} fn g{depth}(x: f32) -> f32 {{ return x; }}", repeated(depth, function)),
        "out[0] = g0(1 + f32(lane));",
    )
}

#[test]
fn what_is_within_the_limits_compiles() {
    for (shader, expected) in [(sum(2000), "2000.0"), (else_ifs(50), "1.0"), (calls(300, 1), "301.0")] {
        assert_eq!(shader.through(Format::Wgsl).run(), format!("out[0] = {expected}\n"));
    }
    assert!(calls(40, 2).passes("opt").text(Format::Wgsl).len() < 1 << 20);
}

#[test]
fn what_is_past_a_limit_is_refused() {
    let doubling = repeated(24, |n| format!("const a{} = array(a{n}, a{n});", n + 1)) + "const a0 = array(1, 2);";
    let structs = repeated(100, |n| format!("struct S{} {{ a: S{n} }}", n + 1)) + "struct S0 { a: f32 }";
    let cases = [
        (else_ifs(5000), "nested more than 127 deep"),
        (Shader::kernel("", &("while lane > 0 {".repeat(70) + &"}".repeat(70))), "nested more than 127 deep"),
        (Shader::kernel("", &format!("out[0] = {}1{};", "(".repeat(5000), ")".repeat(5000))), "128"),
        (Shader::kernel("", &("{".repeat(5000) + &"}".repeat(5000))), "nested more than 127 deep"),
        (Shader::kernel(&doubling, ""), "more than"),
        (Shader::kernel(&structs, "var deep: S100; deep = deep;"), "nested more than 64 deep"),
        (Shader::kernel("const ZEROS = array<f32, 100000000>();", ""), "1048576"),
    ];
    for (shader, expected) in cases {
        assert_has(&shader.messages(Format::Wgsl), &[expected, "Error: "]);
    }
}

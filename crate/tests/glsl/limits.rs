//! Large shaders compile, and those past a limit are refused.

use crate::{assert_colour, assert_has, refusal, toy};

fn joined(count: usize, separator: &str, part: impl Fn(usize) -> String) -> String {
    (0..count).map(part).collect::<Vec<_>>().join(separator)
}

#[test]
fn long_chains_compile() {
    let sum = format!("c = vec4({});", joined(1000, " + ", |_| "one".into()));
    assert_colour("a.glsl", &toy("", &sum), [1000.0; 4]);
    let arms = joined(300, " else ", |n| format!("if (one * 250. < {n}.5) c = vec4({n});"));
    assert_colour("a.glsl", &toy("", &arms), [250.0; 4]);
}

#[test]
fn a_large_table_compiles() {
    let table = format!("const float T[] = float[]({});", joined(10_000, ",", |n| format!("{n}.")));
    assert_colour("a.glsl", &toy(&table, "c = vec4(T[int(one) * 9876]);"), [9876.0; 4]);
}

#[test]
fn what_is_past_a_limit_is_refused() {
    let doubling = "#define A0 one\n".to_owned() + &joined(40, "\n", |n| format!("#define A{} A{n} + A{n}", n + 1));
    let structs =
        "struct S0 { vec4 a; };".to_owned() + &joined(40, "", |n| format!("struct S{} {{ S{n} a, b; }};", n + 1));
    let cases = [
        (toy("", &format!("c.x = {}one{};", "(".repeat(50_000), ")".repeat(50_000))), "nest"),
        (toy("", &("{".repeat(50_000) + &"}".repeat(50_000))), "nest"),
        (toy(&doubling, "c.x = A40;"), "tokens"),
        (toy("", "float a[100000000];"), "1048576"),
        (toy(&structs, "S40 s;"), "16"),
        (toy("#define A B\n#define B A", "c.x = A;"), "cannot find"),
        (" ".repeat(5 << 20), "4 MiB"),
    ];
    for (source, expected) in cases {
        assert_has(&refusal("a.glsl", &source), &[expected]);
    }
}

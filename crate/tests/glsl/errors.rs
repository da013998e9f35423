//! Invalid GLSL is refused, with messages that say where and why.

use crate::{assert_has, compile, refusal, toy};

#[test]
fn several_errors_come_in_one_run_each_at_its_place() {
    let source = toy("", "float brightness = 1.;\nvec3 v = p;\nc.x = brightnes;");
    let compilation = compile("test.glsl", &source, "none");
    let places: Vec<_> = compilation.diagnostics().iter().map(|error| compilation.sources().text(error.span)).collect();
    assert_eq!(places, ["p", "brightnes"]);
    assert_has(
        &refusal("test.glsl", &source),
        &["expected `vec3`, found `vec2`", "5:10", "did you mean `brightness`?"],
    );
}

#[test]
fn each_kind_of_error_has_its_code() {
    use shaderlens::Code;
    let deep = format!("c.x = {}1.{};", "(".repeat(500), ")".repeat(500));
    let cases = [
        ("c.x = ;", "none", Code::Syntax),
        ("c.x = p;", "none", Code::Invalid),
        ("c.x = float(gl_Layer);", "none", Code::Unsupported),
        (&deep, "none", Code::Limit),
        ("", "no-such-pass", Code::BadOption),
    ];
    for (body, passes, code) in cases {
        assert_eq!(compile("test.glsl", &toy("", body), passes).diagnostics()[0].code, code, "{body}");
    }
}

#[test]
fn a_failed_call_lists_the_candidates() {
    let source = toy("float f(float a, vec2 b) { return a; } float f(vec3 a) { return a.x; }", "c.x = f(1, 2);");
    assert_has(&refusal("test.glsl", &source), &["(int, int)", "float f(float, vec2)", "float f(vec3)"]);
}

#[test]
fn an_error_in_a_macro_shows_its_use_and_its_definition() {
    let shown = refusal("test.glsl", &toy("#define SCALE(v) (v * 2)", "c.x = SCALE(p.x);"));
    assert_has(&shown, &["`float` and `int`", "test.glsl:4:7", "#define SCALE(v) (v * 2)"]);
}

#[test]
fn invalid_code_is_refused() {
    let cases = [
        ("", "c.xx = p;", "repeated"),
        ("", "iTime = 1.;", "uniform"),
        ("", "c.x = p.z;", "only 2 components"),
        ("", "float a[2]; a[2] = 1.;", "out of range"),
        ("", "if (one) c = vec4(1);", "expected `bool`"),
        ("", "c = vec4(p);", "vec4"),
        ("", "c = vec4(p, p, p);", "vec4"),
        ("", "float one;", "`one`"),
        ("", "break;", "inside a loop"),
        ("", "c.x = one % 2.;", "`%`"),
        ("", "const float k = one;", "constant"),
        ("", "switch (1) { case 1: case 1: break; }", "case"),
        ("", "return 1.;", "`void`"),
        ("", "c = vec4(1) /* open", "comment"),
        ("float f() { return f(); }", "f();", "recursive"),
        ("float f();", "f();", "never defined"),
        ("void f(out float a) { a = 1.; }", "f(2.);", "cannot write"),
        ("#if 1", "", "#endif"),
        ("#error the sky is falling", "", "the sky is falling"),
        ("#include \"nowhere.glsl\"", "", "nowhere.glsl"),
        ("#define F(a) a", "c.x = F(1., 2.);", "`F`"),
    ];
    for (items, body, expected) in cases {
        assert_has(&refusal("test.glsl", &toy(items, body)), &[expected]);
    }
}

#[test]
fn what_webgpu_lacks_is_named() {
    assert_has(&refusal("a.glsl", "#version 450\nvoid main() { EmitVertex(); }"), &["geometry shaders"]);
    assert_has(&refusal("a.tesc", "#version 450\nvoid main() {}"), &["tessellation"]);
    assert_has(&refusal("a.rgen", "#version 460\nvoid main() {}"), &["ray tracing"]);
}

#[test]
fn an_error_stays_on_its_line_however_the_file_was_saved() {
    let source = toy("// größe ✓", "c = vec4(missing);");
    for saved in [
        source.replace('\n', "\r\n"),
        source.replace('\n', "\r"),
        format!("\u{feff}{source}"),
        source.trim_end().to_owned(),
    ] {
        assert_has(&refusal("test.glsl", &saved), &["test.glsl:4:10"]);
    }
}

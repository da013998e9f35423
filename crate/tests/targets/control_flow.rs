//! Printed control flow goes where its source went.

use shaderlens::Format;

use crate::Shader;

/// Runs a kernel, and its WGSL and GLSL under each preset. `zero` is 0, but not a constant.
#[track_caller]
fn assert_gives(body: &str, expected: i32) {
    let body = format!("let zero = i32(lane); var r = 0;\n{body}\nout[0] = f32(r);");
    let source = Shader::kernel("", &body);
    let expected = format!("[0] = {expected}.0\n");
    assert!(source.run().ends_with(&expected), "{body}\n{}", source.run());
    for passes in ["none", "opt", "min"] {
        for format in [Format::Wgsl, Format::Glsl] {
            let printed = source.clone().passes(passes).through(format);
            let text = String::from_utf8_lossy(&printed.input.bytes);
            assert!(printed.run().ends_with(&expected), "under `{passes}`:\n{text}\n{}", printed.run());
        }
    }
}

/// Loops that leave `r` at 3, one for each way in which a loop is printed.
const LOOPS: [&str; 5] = [
    "loop { if zero < 9 { continue; } r += 5; continuing { r++; break if r > 2 + zero; } }",
    "loop { r++; continuing { break if r > 2 + zero; } }",
    "loop { r++; if zero < 9 { continue; } r += 5; continuing { break if r > 2 + zero; } }",
    "loop { if r > 2 + zero { break; } if zero < 9 { continue; } r += 5; continuing { if zero < 1 { r++; } } }",
    "loop { switch zero { case 0: { continue; } default: { r += 5; } } continuing { r++; break if r > 2 + zero; } }",
];

#[test]
fn a_case_that_ends_in_a_loop_does_not_run_the_next() {
    for repeated in LOOPS {
        assert_gives(&format!("switch zero {{ case 0: {{ {repeated} }} default: {{ r = 100; }} }}"), 3);
        let in_branch = format!("if zero < 1 {{ {repeated} }} else {{ return; }}");
        assert_gives(&format!("switch zero {{ case 0: {{ {in_branch} }} default: {{ r = 100; }} }}"), 3);
    }
}

#[test]
fn a_case_that_ends_in_a_long_chain_does_not_run_the_next() {
    let chain: String = (1..40).map(|at| format!("if zero + 30 == {at} {{ r = {at}; }} else ")).collect();
    assert_gives(&format!("switch zero {{ case 0: {{ {chain} {{ return; }} }} default: {{ r = 100; }} }}"), 30);
}

#[test]
fn a_variable_that_a_step_reads_is_zero_on_every_trip() {
    let body = "var counts: array<i32, 2>; counts[zero] += 1;";
    assert_gives(&format!("while r < 4 + zero {{ {body} r += counts[0]; }}"), 4);
    assert_gives(&format!("loop {{ if r >= 4 + zero {{ break; }} continuing {{ {body} r += counts[0]; }} }}"), 4);
    assert_gives(&format!("loop {{ r++; continuing {{ {body} break if counts[0] > 1 || r > 3; }} }}"), 4);
}

#[test]
fn values_that_change_places_on_each_trip_keep_apart() {
    let swap = "let old = a; a = b; b = old + b;";
    let start = "var a = 1 + zero; var b = 2; var n = 0;";
    assert_gives(&format!("{start} while n < 3 + zero {{ {swap} n++; }} r = 100 * a + b;"), 508);
    assert_gives(&format!("{start} loop {{ continuing {{ {swap} break if old > 2; }} }} r = 100 * a + b;"), 508);
}

//! Past a budget a pass stops with a remark and the result stays valid; within it, growth is linear.

use shaderlens::ops::Op;
use shaderlens::{Compilation, Format};

use crate::{compile, first_doubt, instructions, remarks};

fn toy(functions: &str, body: &str) -> String {
    format!(
        "{functions}\nvoid mainImage(out vec4 colour, vec2 pixel) {{ float x = pixel.x; {body} colour = vec4(x); }}"
    )
}

/// `link` is the body of each function, and calls the one before as `inner`.
fn chain(length: usize, link: &str) -> String {
    let function = |n: usize| format!("float f{}(float x) {{ {} }}\n", n + 1, link.replace("inner", &format!("f{n}")));
    let functions: String = (0..length).map(function).collect();
    toy(&format!("float f0(float x) {{ return sin(x); }}\n{functions}"), &format!("x = f{length}(x);"))
}

fn count(compilation: &Compilation, is_counted: fn(Op) -> bool) -> usize {
    instructions(compilation.module().unwrap()).filter(|inst| is_counted(inst.op)).count()
}

/// Every instruction that was ever made, the removed ones too.
fn made(compilation: &Compilation) -> usize {
    compilation.module().unwrap().functions.iter().map(|(_, function)| function.id_bound()).sum()
}

fn assert_stops(compilation: Compilation, remark: &str) {
    compilation.output(Format::Spirv).unwrap();
    assert!(remarks(compilation).iter().any(|said| said.message.contains(remark)), "no remark says `{remark}`");
}

#[test]
fn a_doubling_call_tree_stops_at_the_budget() {
    let compilation = compile("promote-variables,inline", &chain(80, "return inner(x) + inner(x * 0.5);"));
    assert!((10_000..22_000).contains(&count(&compilation, |_| true)));
    assert_stops(compilation, "not inlined: its copies would pass the budget");
}

#[test]
fn a_long_chain_of_calls_is_copied_once() {
    let source = chain(400, "return inner(x + 1.0) * 0.5;");
    let (before, after) = (compile("none", &source), compile("inline", &source));
    assert!(made(&after) <= 2 * made(&before));
    assert_eq!(count(&compile("inline,remove-unused-items", &source), |op| matches!(op, Op::Call(_))), 0);
}

#[test]
fn calls_within_branches_stop_before_browsers_would_refuse_the_nesting() {
    let compilation = compile("opt", &chain(120, "if (x > 0.5) x = inner(x - 0.25); return cos(x);"));
    let deepest = |function: &shaderlens::ir::Function| function.walk().map(|id| function.ancestors(id).count()).max();
    assert!(compilation.module().unwrap().functions.iter().all(|(_, function)| deepest(function) <= Some(41)));
    assert_stops(compilation, "would nest too deep");
}

#[test]
fn hundreds_of_early_returns_do_not_nest() {
    let exits: String = (0..300).map(|n| format!("if (x < {n}.0) return sin(x + {n}.0);\n")).collect();
    let compilation =
        compile("promote-variables,inline", &toy(&format!("float f(float x) {{ {exits} return x; }}"), "x = f(x);"));
    assert_eq!(first_doubt(&compilation), None);
    compilation.output(Format::Spirv).unwrap();
}

#[test]
fn nested_loops_stop_unrolling() {
    let loops: String = (0..24).map(|n| format!("for (int i{n} = 0; i{n} < 2; i{n}++) ")).collect();
    let compilation = compile("opt", &toy("", &format!("{loops} x = sin(x);")));
    assert!(count(&compilation, |op| op == Op::Sin) <= 32);
    assert_stops(compilation, "would add too much code");
}

#[test]
fn many_short_loops_stop_at_the_budget() {
    let body = "for (int i = 0; i < 16; i++) x = x * x - float(i);\n".repeat(300);
    let compilation = compile("promote-variables,propagate-constants,unroll", &toy("", &body));
    assert!(made(&compilation) < 40_000);
    assert_stops(compilation, "would pass the budget");
}

#[test]
fn a_long_chain_of_operators_makes_a_linear_number_of_instructions() {
    let source = toy("", &"x = (x * 0.5 + pixel.y) * 2.0 - 1.0;\n".repeat(600));
    assert!(made(&compile("fast", &source)) < 4 * made(&compile("none", &source)));
}

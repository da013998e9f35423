//! What each preset promises.

use shaderlens::ops::Op;
use shaderlens::view::Inspector;
use shaderlens::{Compilation, Compiler, Format, Input};

use crate::{compile, compile_with, first_doubt, instructions, options, text};

const TOY: &str = "// Rings
const float RADIUS = 0.25;
float ring(vec2 at, float width) { return smoothstep(width, 0.0, abs(length(at) - RADIUS * 2.0)); }
float hash(float n) { return fract(sin(n) * 43758.5453); }
void mainImage(out vec4 colour, vec2 pixel) {
    vec2 at = pixel / iResolution.xy;
    float glow = ring(at, 0.1) + ring(at.yx - 0.3, 0.2);
    for (int i = 1; i <= 4; i++) glow += cos(at.x * float(i));
    if (at.y > 0.5) glow *= 0.5;
    colour = vec4(sin(vec3(glow)) * 2.0 * 3.0, hash(7.0));
}";

fn count(compilation: &Compilation, op: Op) -> usize {
    instructions(compilation.module().unwrap()).filter(|inst| inst.op == op).count()
}

#[test]
fn port_keeps_functions_names_constants_and_comments() {
    let wgsl = text(&compile("port", TOY), Format::Wgsl);
    for kept in ["// Rings", "fn ring(", "fn hash(", "RADIUS * 2.0", "glow", "for ("] {
        assert!(wgsl.contains(kept), "no `{kept}` in\n{wgsl}");
    }
}

#[test]
fn port_prints_a_choice_between_constants() {
    let source =
        "void mainImage(out vec4 c, vec2 p) { c = vec4((true ? 1.0 : 2.0) * p.x, mix(1.0, 2.0, false), 0, 1); }";
    compile("port", source).output(Format::Spirv).unwrap();
}

#[test]
fn opt_and_fast_inline_unroll_and_convert_branches() {
    for preset in ["opt", "fast"] {
        let compilation = compile(preset, TOY);
        assert_eq!(compilation.module().unwrap().functions.iter().count(), 1);
        assert_eq!([Op::Loop, Op::If, Op::Cos, Op::Select].map(|op| count(&compilation, op)), [0, 0, 4, 1]);
        assert_eq!(first_doubt(&compilation), None);
    }
}

#[test]
fn a_splatted_sine_is_one_sine_and_a_hash_is_not_folded() {
    let compilation = compile("opt", TOY);
    let sines = instructions(compilation.module().unwrap()).filter(|inst| inst.op == Op::Sin);
    assert_eq!(sines.map(|inst| inst.ty.width()).collect::<Vec<_>>(), [Some(1); 2]);
}

#[test]
fn a_negation_does_not_move_into_a_literal_zero() {
    let source = "void mainImage(out vec4 c, vec2 p) { float zero = 0.0; c = vec4(-(p.x / zero), -p.y * zero, 0, 1); }";
    assert_eq!(count(&compile("opt", source), Op::Neg), 2);
}

#[test]
fn only_fast_unrolls_a_sine_of_the_counter() {
    let source = "void mainImage(out vec4 c, vec2 p) { for (int i = 1; i < 4; i++) c += p.x * sin(float(i)); }";
    assert_eq!(["opt", "fast"].map(|preset| count(&compile(preset, source), Op::Loop)), [1, 0]);
}

#[test]
fn fast_costs_less_than_opt() {
    let cost = |preset| Inspector::new(compile(preset, TOY)).summary().steps.last().unwrap().cost.total;
    assert!(cost("fast") < cost("opt"));
}

#[test]
fn min_keeps_loops_and_shared_functions_and_is_the_shortest() {
    let source = TOY.replace("ring(at, 0.1)", "ring(at, 0.1) * ring(at * at, at.x) - ring(at + 0.1, at.y)");
    let compilation = compile("min", &source);
    assert_eq!((count(&compilation, Op::Loop), count(&compilation, Op::Smoothstep)), (1, 1));
    for other in ["minify", "opt,minify"] {
        assert!(text(&compilation, Format::Wgsl).len() < text(&compile(other, &source), Format::Wgsl).len(), "{other}");
    }
}

#[test]
fn the_rounds_reach_a_fixed_point() {
    for seed in 0..6 {
        let steps = Inspector::new(compile(["opt", "fast", "min"][seed % 3], &crate::programs::program(seed as u64)))
            .summary()
            .steps;
        let last = steps.iter().map(|step| step.round).max().unwrap();
        assert!(steps.iter().all(|step| step.round != last || !step.changed), "seed {seed}");
    }
}

#[test]
fn a_barrier_stays_out_of_the_branches_of_an_inlined_callee() {
    let source = "var<workgroup> tile: array<f32, 8>;
        @group(0) @binding(0) var<storage, read_write> out: array<f32, 8>;
        fn fill(index: u32) { if index > 5 { return; } tile[index] = f32(index); }
        @compute @workgroup_size(8) fn main(@builtin(local_invocation_index) index: u32) {
            fill(index);
            workgroupBarrier();
            out[index] = tile[7 - index];
        }";
    let compilation = compile("opt", source);
    let (_, main) = compilation.module().unwrap().entry_points().next().unwrap();
    let barrier = main.walk().find(|&id| main[id].op == Op::WorkgroupBarrier).unwrap();
    assert_eq!(main.ancestors(barrier).count(), 0);
    assert_eq!(first_doubt(&compilation), None);
}

fn setting(passes: &str, name: &str, value: &str) -> Compiler {
    let mut options = options(passes);
    options.set.insert(name.to_owned(), value.to_owned());
    Compiler::new(options)
}

#[test]
fn setting_a_uniform_lets_its_loop_unroll() {
    let source = "void mainImage(out vec4 c, vec2 p) { for (int i = 0; i < iFrame; i++) p.x = sin(p.x); c = p.xxxx; }";
    let compilation = compile_with(setting("opt", "iFrame", "3"), source);
    assert_eq!([Op::Loop, Op::Sin, Op::Load].map(|op| count(&compilation, op)), [0, 3, 0]);
    assert_eq!(first_doubt(&compilation), None);
}

#[test]
fn a_misspelt_name_is_a_warning_and_a_bad_value_an_error() {
    let misspelt = compile_with(setting("port", "iResolutoin", "1"), TOY);
    assert!(misspelt.render(misspelt.diagnostics()).contains("did you mean `iResolution`"));
    let bad = setting("port", "iResolution", "1,2").compile(&[Input::new("toy.glsl", TOY)]);
    assert!(!bad.succeeded() && bad.render(bad.diagnostics()).contains("takes 3 numbers, not 2"));
}

#[test]
fn an_unknown_pass_is_an_error_with_a_suggestion() {
    let compilation = Compiler::new(options("inlin")).compile(&[Input::new("toy.glsl", TOY)]);
    assert!(
        !compilation.succeeded() && compilation.render(compilation.diagnostics()).contains("did you mean `inline`")
    );
}

#[test]
fn fast_does_without_a_cross_product_with_an_axis() {
    for axis in ["vec3(1, 0, 0)", "vec3(0, 1, 0)", "vec3(0, 0, 1)"] {
        for operands in [format!("way, {axis}"), format!("{axis}, way")] {
            let body = format!("vec3 way = vec3(p, p.x - 3.0 * p.y + 0.25); c = normalize(cross({operands})).xyzz;");
            let compilation = compile("fast", &format!("void mainImage(out vec4 c, vec2 p) {{ {body} }}"));
            let units = instructions(compilation.module().unwrap()).filter(|inst| inst.op == Op::Normalize);
            assert_eq!(units.map(|inst| inst.ty.width()).collect::<Vec<_>>(), [Some(2)], "{operands}");
            assert_eq!(count(&compilation, Op::Cross), 0, "{operands}");
            assert_eq!(first_doubt(&compilation), None, "{operands}");
        }
    }
}

#[test]
fn fast_keeps_the_sign_of_an_integer_product_that_wraps() {
    let source = "void mainImage(out vec4 c, vec2 p) { c = vec4(abs(int(p.x) * 1103515245) * 3); }";
    assert_eq!(first_doubt(&compile("fast", source)), None);
}

#[test]
fn fast_factors_all_of_a_long_sum() {
    let terms: String = (0..400).map(|at| format!("s += sin(p.x + {at}.5) * p.y * 0.5;\n")).collect();
    let source = format!("void mainImage(out vec4 c, vec2 p) {{ float s = 0.0;\n{terms}c = vec4(s); }}");
    let compilation = compile("fast", &source);
    assert!(count(&compilation, Op::Mul) < 40, "{} products", count(&compilation, Op::Mul));
    assert_eq!(first_doubt(&compilation), None);
}

#[test]
fn a_distance_that_stands_for_no_hit_makes_no_hash() {
    let sums_left = |far: &str| {
        let body = format!("vec2 hit = p.x > 9.0 ? vec2(p.y + 0.0, 1) : vec2({far}, p.x); c = cos(60.0 * hit).xyxy;");
        count(&compile("fast", &format!("void mainImage(out vec4 c, vec2 p) {{ {body} }}")), Op::Add)
    };
    assert_eq!(["1e20", "5000.0"].map(sums_left), [0, 1]);
}

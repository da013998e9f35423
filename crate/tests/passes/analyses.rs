//! What the analyses have the passes leave alone, and what they let through.

use shaderlens::Format;
use shaderlens::ops::Op;

use crate::{compile, first_doubt, instructions, text};

/// The widths of the instructions with this op that are left after the passes.
fn widths(passes: &str, source: &str, op: Op) -> Vec<u8> {
    let compilation = compile(passes, source);
    assert_eq!(first_doubt(&compilation), None);
    instructions(compilation.module().unwrap())
        .filter(|inst| inst.op == op)
        .filter_map(|inst| inst.ty.width())
        .collect()
}

#[test]
fn a_hash_without_a_sine_keeps_its_vectors() {
    let source = |offset: &str| {
        format!(
            "void mainImage(out vec4 c, vec2 p) {{
                vec3 q = fract(vec3(p.x * 0.013) * 0.731);
                q += dot(q, q.zxy + {offset});
                c = vec4(fract(q.x * (q.y + q.z)));
            }}"
        )
    };
    for preset in ["opt", "fast", "min"] {
        assert_eq!(widths(preset, &source("27.5"), Op::Fract), [3, 1], "{preset}");
        assert_eq!(widths(preset, &source("0.5"), Op::Fract), [1, 1], "{preset}");
    }
}

#[test]
fn a_hash_is_found_through_calls_variables_and_globals() {
    let cases = [
        "float wave() { return sin(7.0); } float noise() { return fract(wave() * GAIN); }",
        "float wrap(float x) { return fract(x); } float noise() { return wrap(sin(7.0) * GAIN); }",
        "float low(float x) { return fract(x * GAIN); } float noise() { return low(sin(7.0)); }",
        "void wave(out float x) { x = sin(7.0); } float noise() { float x; wave(x); return fract(x * GAIN); }",
        "float seed; void mix_up() { seed = sin(7.0) * GAIN; } float noise() { mix_up(); return fract(seed); }",
    ];
    for functions in cases {
        for (gain, sines) in [("9137.3", 1), ("2.5", 0)] {
            let source = functions.replace("GAIN", gain) + "void mainImage(out vec4 c, vec2 p) { c = vec4(noise()); }";
            assert_eq!(widths("fold-constants", &source, Op::Sin).len(), sines, "{source}");
        }
    }
}

#[test]
fn what_leads_to_a_whole_number_does_not_feed_a_hash() {
    let source = "void mainImage(out vec4 c, vec2 p) { c = vec4(fract(floor(p.x * sin(7.0)) * 9137.3)); }";
    assert_eq!(widths("opt", source, Op::Sin), [0u8; 0]);
}

#[test]
fn a_direction_that_large_numbers_cancel_to_is_left_to_the_gpu() {
    let source = |far: &str| {
        format!(
            "void mainImage(out vec4 c, vec2 p) {{
                vec3 ahead = vec3(1, 2, 3);
                vec3 at = normalize(ahead) * p.x * {far};
                c = vec4(normalize(at * (p.y + 0.01) - at.yzx * p.y), 1);
            }}"
        )
    };
    assert_eq!(widths("opt", &source("50000.0"), Op::Normalize).len(), 2);
    assert_eq!(widths("opt", &source("5.0"), Op::Normalize).len(), 1);
}

#[test]
fn inlining_and_unrolling_give_a_driver_no_new_constant_in_a_hash() {
    let source = "float turn(float degrees) { return cos(radians(degrees)); }
        void mainImage(out vec4 c, vec2 p) {
            float scale = 3.0;
            for (int i = 0; i < 2; i++) { p.x += p.y / scale; scale *= 0.3; }
            c = vec4(fract(sin(p.x * turn(50.0)) * 43758.5));
        }";
    let compilation = compile("opt", source);
    let module = compilation.module().unwrap();
    let operand = |op, at: usize| instructions(module).find(|inst| inst.op == op).unwrap().args[at];
    assert!(matches!(operand(Op::Radians, 0), shaderlens::ir::Value::Inst(_)));
    assert!(matches!(operand(Op::Div, 1), shaderlens::ir::Value::Inst(_)));
}

#[test]
fn a_large_first_value_does_not_make_a_hash() {
    let source = "void mainImage(out vec4 c, vec2 p) {
        float nearest = 1e9;
        for (int i = 0; i < iFrame; i++) if (p.x < nearest) nearest = p.y;
        c = vec4(fract(nearest * sin(7.0)));
    }";
    assert_eq!(widths("promote-variables,inline,fold-constants", source, Op::Sin), [0u8; 0]);
}

#[test]
fn qualifiers_keep_accesses_and_arithmetic() {
    let count = |memory: &str, value: &str, op: Op| {
        let source = format!(
            "#version 450
            layout(local_size_x = 1) in;
            layout(binding = 0) {memory} buffer Data {{ float x; float y; }};
            void main() {{ float unused = y; {value} float sum = x * 3.0 * 5.0; y = sum + x; }}"
        );
        instructions(compile("fast", &source).module().unwrap()).filter(|inst| inst.op == op).count()
    };
    assert_eq!(["", "coherent", "volatile"].map(|memory| count(memory, "", Op::Load)), [1, 2, 3]);
    assert_eq!(["", "precise"].map(|value| count("", value, Op::Mul)), [1, 2]);
}

#[test]
fn constants_outside_a_domain_are_left_to_the_gpu() {
    let cases = [
        (Op::Pow, "pow(zero, zero)", "pow(zero, 2.0)"),
        (Op::Pow, "pow(zero - 2.0, 2.0)", "pow(zero + 2.0, 2.0)"),
        (Op::Atan2, "atan(zero, zero)", "atan(zero, 1.0)"),
        (Op::Clamp, "clamp(0.5, 1.0, zero)", "clamp(0.5, zero, 1.0)"),
        (Op::Smoothstep, "smoothstep(zero, zero, 1.0)", "smoothstep(1.0, zero, 0.5)"),
    ];
    for (op, outside, inside) in cases {
        for (call, left) in [(outside, 1), (inside, 0)] {
            let source = format!("void mainImage(out vec4 c, vec2 p) {{ float zero = 0.0; c = vec4({call}); }}");
            assert_eq!(widths("promote-variables,fold-constants", &source, op).len(), left, "{call}");
        }
    }
}

#[test]
fn a_load_is_printed_before_a_store_to_another_buffer() {
    let source = "#version 450
        layout(local_size_x = 1) in;
        layout(binding = 0) buffer A { uint a; uint copy; };
        layout(binding = 1) buffer B { uint b; };
        void main() { a = 1u; copy = a + (b = 2u); }";
    // The host may bind one buffer to both, so the order of the accesses is what has to last.
    let printed = compile("none", &text(&compile("none", source), Format::Wgsl));
    let ops = instructions(printed.module().unwrap()).map(|inst| inst.op);
    let accesses: Vec<Op> = ops.filter(|op| matches!(op, Op::Load | Op::Store)).collect();
    assert_eq!(accesses, [Op::Store, Op::Load, Op::Store, Op::Store]);
}

#[test]
fn a_call_goes_once_its_callees_have_lost_their_side_effects() {
    let source = "float total;
        void add(float x) { if (false) total += x; }
        void twice(float x) { add(x); add(x); }
        void mainImage(out vec4 c, vec2 p) { twice(p.x); c = vec4(total); }";
    let calls = |passes: &str| {
        let compilation = compile(passes, source);
        let module = compilation.module().unwrap();
        let is_twice = |op: Op| matches!(op, Op::Call(callee) if &module[module.functions[callee].name] == "twice");
        instructions(module).filter(|inst| is_twice(inst.op)).count()
    };
    assert_eq!(calls("remove-dead-code"), 1);
    assert_eq!(calls("remove-dead-code,trim-signatures,prune-branches,trim-signatures,remove-dead-code"), 0);
}

#[test]
fn every_op_has_a_meaning_in_the_reference() {
    let reference = shaderlens::view::catalog().ops;
    for op in Op::PLAIN.iter().map(|op| op.def()) {
        assert!(op.meaning.ends_with('.'), "`{}` has no meaning", op.name);
        let listed = reference.iter().find(|listed| listed.registry == "core" && listed.name == op.name);
        assert!(listed.is_none_or(|listed| listed.help.starts_with(op.meaning)), "{}", op.name);
    }
}

//! Instructions still point at the right source after they have been copied, merged and rewritten.

use shaderlens::Compilation;
use shaderlens::ops::Op;
use shaderlens::view::{HistoryKind, Inspector, Selection};

use crate::programs::program;
use crate::{compile, instructions, remarks};

const SOURCE: &str = "float wave(float t) {
    if (t < 0.0) return tan(t);
    return sin(t * 3.0);
}
void mainImage(out vec4 colour, vec2 pixel) {
    float sum = wave(pixel.x - 9.0) + wave(pixel.y - 7.0);
    for (int i = 0; i < 3; i++) sum = cos(sum);
    float first = exp(pixel.x), second = exp( pixel.x );
    for (int i = 0; i < iFrame; i++) sum += log(pixel.y) * sum;
    colour = vec4(sum, first, second, sqrt(dot(pixel, pixel)));
}";

fn sources_of(compilation: &Compilation, op: Op) -> Vec<&str> {
    let matching = instructions(compilation.module().unwrap()).filter(|inst| inst.op == op);
    matching.map(|inst| compilation.sources().text(inst.span)).collect()
}

/// The kind, pass and source of each event in the life of an expression.
fn history(expression: &str) -> Vec<(HistoryKind, &'static str, &'static str)> {
    let from = SOURCE.find(expression).unwrap();
    let events = Inspector::new(compile("opt", SOURCE)).history(Selection::Source {
        file: 0,
        from,
        to: from + expression.len(),
    });
    events.iter().map(|event| (event.kind, event.pass, event.range.map_or("", |at| &SOURCE[at.from..at.to]))).collect()
}

#[test]
fn inlined_copies_point_into_the_callee_and_remember_their_call() {
    let compilation = compile("opt", SOURCE);
    assert_eq!(sources_of(&compilation, Op::Sin), ["sin(t * 3.0)"; 2]);
    assert_eq!(sources_of(&compilation, Op::Tan), ["tan(t)"; 2]);
    assert_eq!(sources_of(&compilation, Op::Sub), ["pixel.x - 9.0", "pixel.y - 7.0"]);
    let history = history("sin(t * 3.0)");
    assert!(history.contains(&(HistoryKind::Copied, "inline", "wave(pixel.x - 9.0)")), "{history:?}");
}

#[test]
fn unrolled_copies_point_into_the_body_and_remember_their_loop() {
    assert_eq!(sources_of(&compile("opt", SOURCE), Op::Cos), ["cos(sum)"; 3]);
    let history = history("cos(sum)");
    let is_copy =
        |&(kind, pass, at): &(_, &str, &str)| (kind, pass) == (HistoryKind::Copied, "unroll") && at.starts_with("for");
    assert!(history.iter().any(is_copy), "{history:?}");
}

#[test]
fn a_merged_value_points_at_the_first_and_the_second_leads_there() {
    assert_eq!(sources_of(&compile("opt", SOURCE), Op::Exp), ["exp(pixel.x)"]);
    let history = history("exp( pixel.x )");
    assert!(history.contains(&(HistoryKind::Merged, "number-values", "exp(pixel.x)")), "{history:?}");
}

#[test]
fn moved_and_rewritten_values_keep_their_source() {
    let compilation = compile("opt", SOURCE);
    assert_eq!(sources_of(&compilation, Op::Log), ["log(pixel.y)"]);
    assert_eq!(sources_of(&compilation, Op::Length), ["sqrt(dot(pixel, pixel))"]);
}

#[test]
fn remarks_stand_at_their_source() {
    let remarks = remarks(compile("opt", SOURCE));
    let lines = |message: &str| -> Vec<usize> {
        remarks
            .iter()
            .filter(|remark| remark.message.starts_with(message))
            .map(|remark| remark.range.unwrap().line)
            .collect()
    };
    assert_eq!(lines("`wave` inlined"), [6, 6]);
    assert_eq!(lines("unrolled: 3 trips"), [7]);
    assert_eq!(lines("not unrolled: the bound depends on `iFrame`"), [9]);
    assert_eq!(lines("moved out of the loop"), [9]);
}

#[test]
fn every_instruction_of_a_random_program_has_a_span() {
    for (seed, preset) in (0..).zip(["opt", "fast", "min"]) {
        let compilation = compile(preset, &program(seed));
        assert_eq!(instructions(compilation.module().unwrap()).filter(|inst| inst.span.is_none()).count(), 0);
    }
}

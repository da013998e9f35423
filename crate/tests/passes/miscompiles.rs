//! The check can fail: each test plants a faulty pass among real ones, and only that pass gets the blame.

use shaderlens::Compiler;
use shaderlens::eval::{Difference, Verdict};
use shaderlens::ir::{Build, InstId, Position, Type, Value};
use shaderlens::ops::{Op, Swizzle};
use shaderlens::transform::{Context, Pass, ValueMap};

use crate::{compile_with, options, verdicts};

const FAULT: &str = "planted";

const PICTURE: &str = "
float hits[2];
float field(vec3 p) { return length(p.zxy * vec3(1, 2, 3)) - 0.7; }
void mainImage(out vec4 colour, vec2 pixel) {
    vec2 at = pixel / iResolution.xy;
    if (at.x > 0.9) discard;
    int side = (int(pixel.x) - 21) / 4;
    float sum = 0.0;
    for (int i = 0; i < 3; i++) {
        float taps[2];
        taps[side & 1] += at.y;
        if (at.y < 0.3 * float(i)) continue;
        sum += taps[0] + field(vec3(at, i)) * 0.1 + 0.3;
    }
    if (at.y > 0.5) hits[side & 1] = at.x;
    colour = vec4(sum, hits[0] + hits[1], float(side), dFdx(at.x * at.y));
}";

const COMPUTE: &str = "
@group(0) @binding(0) var<storage, read_write> data: array<u32, 128>;
@group(0) @binding(1) var<storage, read_write> total: atomic<u32>;
var<workgroup> tile: array<u32, 128>;
@compute @workgroup_size(128) fn main(@builtin(local_invocation_index) index: u32) {
    tile[index] = index * 3u + 1u;
    workgroupBarrier();
    let cell = &data[index];
    let old = *cell;
    *cell = tile[127u - index];
    atomicAdd(&total, *cell - old);
}";

/// Changes every instruction with one op.
#[derive(Clone, Copy)]
struct Planted {
    op: fn(Op) -> bool,
    change: fn(&mut Context, InstId),
    is_exact: bool,
}

impl Pass for Planted {
    fn name(&self) -> &'static str {
        FAULT
    }

    fn help(&self) -> &'static str {
        "Miscompiles"
    }

    fn is_exact(&self) -> bool {
        self.is_exact
    }

    fn transform_body(&mut self, cx: &mut Context) {
        cx.each(|cx, id| {
            if (self.op)(cx[id].op) {
                (self.change)(cx, id);
            }
        });
    }
}

/// The counterexample, and the source of the first value that diverges.
fn blame(source: &str, planted: Planted) -> (Difference, String) {
    let passes =
        format!("promote-variables,propagate-constants,fold-constants,number-values,{FAULT},inline,unroll,rewrite");
    let compilation = compile_with(Compiler::new(options(&passes)).with_pass(move || planted), source);
    let doubts: Vec<_> = verdicts(&compilation).filter(|(_, verdict)| !matches!(verdict, Verdict::Same(_))).collect();
    let [(FAULT, Verdict::Differs(difference))] = &doubts[..] else { panic!("{doubts:?}") };
    assert_ne!(difference.before, difference.after);
    let place = difference.first.as_ref().map_or("", |first| compilation.sources().text(first.span));
    ((**difference).clone(), place.to_owned())
}

fn caught(source: &str, op: fn(Op) -> bool, change: fn(&mut Context, InstId)) -> (Difference, String) {
    blame(source, Planted { op, change, is_exact: true })
}

#[test]
fn swapped_lanes() {
    let swap = |cx: &mut Context, id: InstId| {
        if cx[id].op == Op::Swizzle(Swizzle::new(&[2, 0, 1])) {
            cx.edit(id, FAULT).op = Op::Swizzle(Swizzle::new(&[2, 1, 0]));
        }
    };
    assert_eq!(caught(PICTURE, |op| matches!(op, Op::Swizzle(_)), swap).1, "p.zxy");
}

#[test]
fn a_side_effect_hoisted_out_of_its_branch() {
    caught(
        PICTURE,
        |op| op == Op::If,
        |cx, id| {
            let arm: Vec<InstId> = cx.function().insts(cx[id].regions()[0]).collect();
            if arm.iter().any(|&inner| cx[inner].op == Op::Store) {
                arm[..arm.len() - 1].iter().for_each(|&inner| cx.move_to(inner, Position::Before(id), FAULT));
            }
        },
    );
}

#[test]
fn an_unroll_that_peels_one_trip_too_many() {
    caught(
        PICTURE,
        |op| op == Op::Loop,
        |cx, id| {
            let peeled = cx.copy(cx.place(id), &mut ValueMap::default(), FAULT);
            let test =
                cx.function().walk_region(cx[peeled].regions()[0]).find(|&inner| cx[inner].op == Op::Lt).unwrap();
            cx.edit(test, FAULT).args[1] = cx.tables().number(Type::I32, 1.0);
            // The loop takes over the sum from the peeled trip, but its counter still starts at zero.
            let sum = *cx[peeled].results().iter().find(|&&result| cx[result].ty == Type::F32).unwrap();
            let position = cx[id].args.iter().position(|&start| cx.type_of(start) == Type::F32).unwrap();
            cx.edit(id, FAULT).args[position] = sum.into();
        },
    );
}

#[test]
fn a_variable_that_is_not_reset_on_each_trip() {
    caught(
        PICTURE,
        |op| op == Op::Var,
        |cx, id| {
            let outermost = cx.ancestors().last();
            outermost.into_iter().for_each(|owner| cx.move_to(id, Position::Before(owner), FAULT));
        },
    );
}

#[test]
fn operands_exchanged_where_they_do_not_commute() {
    let (_, place) = caught(
        PICTURE,
        |op| op == Op::Sub,
        |cx, id| {
            if cx[id].ty == Type::F32 {
                cx.edit(id, FAULT).args.swap(0, 1);
            }
        },
    );
    assert!(place.ends_with("- 0.7"), "{place}");
}

#[test]
fn arms_exchanged_without_negating_the_condition() {
    caught(
        PICTURE,
        |op| op == Op::If,
        |cx, id| {
            if cx.definition(cx[id].args[0]).is_some_and(|condition| condition.op == Op::Gt) {
                cx.swap_arms(id, FAULT);
            }
        },
    );
}

#[test]
fn a_signed_division_turned_into_a_shift() {
    let (_, place) = caught(
        PICTURE,
        |op| op == Op::Div,
        |cx, id| {
            if cx[id].ty == Type::I32 {
                let (bits, shift) = (cx.tables().number(Type::U32, 2.0), cx.edit(id, FAULT));
                (shift.op, shift.args[1]) = (Op::Shr, bits);
            }
        },
    );
    assert_eq!(place, "(int(pixel.x) - 21) / 4");
}

#[test]
fn a_discard_taken_for_dead_code() {
    let (difference, _) = caught(PICTURE, |op| op == Op::TerminateInvocation, |cx, id| cx.remove(id, FAULT));
    assert_eq!([difference.before, difference.after], ["discards", "returns"]);
}

#[test]
fn a_derivative_along_the_other_axis() {
    assert_eq!(caught(PICTURE, |op| op == Op::Dpdx, |cx, id| cx.edit(id, FAULT).op = Op::Dpdy).1, "dFdx(at.x * at.y)");
}

fn divide_instead(cx: &mut Context, id: InstId, divisor: f64) {
    if cx.module().as_number(cx[id].args[1]) == Some(0.1_f32.into()) {
        let (divisor, division) = (cx.tables().number(Type::F32, divisor), cx.edit(id, FAULT));
        (division.op, division.args[1]) = (Op::Div, divisor);
    }
}

#[test]
fn another_rounding_in_a_pass_that_claims_to_be_exact() {
    caught(PICTURE, |op| op == Op::Mul, |cx, id| divide_instead(cx, id, 10.0));
}

#[test]
fn an_inexact_pass_may_round_otherwise_but_not_be_wrong() {
    let rounds = Planted { op: |op| op == Op::Mul, change: |cx, id| divide_instead(cx, id, 10.0), is_exact: false };
    let compilation = compile_with(Compiler::new(options(FAULT)).with_pass(move || rounds), PICTURE);
    let Some((_, Verdict::Same(agreement))) = verdicts(&compilation).last() else { panic!("rounding was blamed") };
    assert!(agreement.largest_error > 0.0 && agreement.largest_error < 1e-6);
    blame(PICTURE, Planted { change: |cx, id| divide_instead(cx, id, 9.0), ..rounds });
}

#[test]
fn a_load_merged_with_one_before_a_store() {
    let (difference, _) = caught(
        COMPUTE,
        |op| op == Op::Load,
        |cx, id| {
            let is_twin = |&other: &InstId| cx[other].op == Op::Load && cx[other].args == cx[id].args;
            let first = cx.function().walk().find(is_twin).filter(|&first| first != id);
            first.into_iter().for_each(|first| cx.replace(id, Value::Inst(first), FAULT));
        },
    );
    assert_eq!(difference.output, "total");
}

#[test]
fn a_lost_barrier() {
    caught(COMPUTE, |op| op == Op::WorkgroupBarrier, |cx, id| cx.remove(id, FAULT));
}

#[test]
fn an_atomic_removed_because_its_result_is_unused() {
    assert_eq!(caught(COMPUTE, |op| op == Op::AtomicAdd, |cx, id| cx.remove(id, FAULT)).0.output, "total");
}

#[test]
fn a_counter_that_never_advances() {
    let stall = |cx: &mut Context, id: InstId| {
        if cx[id].ty == Type::I32 {
            cx.replace(id, cx[id].args[0], FAULT);
        }
    };
    let source = "void mainImage(out vec4 c, vec2 p) { for (int i = 0; i < iFrame % 2; i++) c += 1.0; }";
    assert_eq!(caught(source, |op| op == Op::Add, stall).0.after, "does not finish");
}

#[test]
fn what_cannot_be_run_is_not_called_the_same() {
    let (library, crowd) =
        ("fn twice(x: f32) -> f32 { return 2 * x; }", "@compute @workgroup_size(128, 64) fn main() {}");
    for (source, cause) in [(library, "no entry point"), (crowd, "invocations")] {
        let verdict = crate::compile("promote-variables", source).check().next().unwrap();
        assert!(matches!(&verdict, Verdict::NotChecked { reason } if reason.contains(cause)), "{verdict}");
    }
}

//! Barriers that only some invocations reach. `tests/browser/gpu` has Chromium accept and run the same shader.

use shaderlens::Format;

use crate::{Shader, assert_has};

fn kernel(body: &str) -> Shader {
    let head = "#version 450
        layout(local_size_x = 4) in;
        layout(binding = 0) buffer Data { uint data[4]; };
        layout(binding = 1) uniform Job { uint count; };
        shared uint tile[4];
        void wait() { barrier(); }
        uint half_of(uint x) { return x / 2u; }";
    Shader::new("a.comp", format!("{head}\nvoid main() {{ uint lane = gl_LocalInvocationIndex; {body} }}"))
}

#[test]
fn idle_invocations_run_along_and_write_nothing() {
    for passes in ["none", "opt"] {
        let shader = Shader::file("barriers/early-exit.comp").passes(passes).set("sums", "0");
        assert_has(
            &shader.messages(Format::Wgsl),
            &["some may miss this one [barrier()] those that would have missed it"],
        );
        let expected = "data.sums[0] = 206\ndata.sums[1] = 306\ndata.sums[2] = 406\ndata.sums[3] = 3\n";
        assert_eq!(shader.through(Format::Wgsl).run(), expected);
    }
}

#[test]
fn barriers_that_all_reach_are_left_alone() {
    let bodies = [
        "if (gl_WorkGroupID.x >= count) return; barrier();",
        "for (uint reach = half_of(count); reach > 0u; reach /= 2u) { if (lane < reach) tile[half_of(lane)]++; wait(); }",
        "for (uint i = 0u; i < 4u; i++) { if (i == lane) break; tile[i]++; } barrier();",
    ];
    for body in bodies {
        assert_eq!(kernel(body).messages(Format::Wgsl), "", "{body}");
    }
}

#[test]
fn a_barrier_that_cannot_be_made_uniform_has_a_warning() {
    for body in [
        "for (uint i = 0u; i < data[0]; i++) barrier();",
        "if (lane > 1u) wait();",
        "while (true) { barrier(); if (tile[0] > 0u) break; }",
    ] {
        assert_has(&kernel(body).messages(Format::Wgsl), &["a browser will refuse the output"]);
    }
}

#[test]
fn a_value_is_found_to_vary_however_many_trips_it_takes() {
    let kernel_from = |last: &str| {
        let declarations: String = (0..50).map(|index| format!("uint v{index} = 0u; ")).collect();
        let shifts: String = (0..49).map(|index| format!("v{index} = v{}; ", index + 1)).collect();
        kernel(&format!(
            "{declarations} for (uint i = 0u; i < count; i++) {{ if (v0 > 0u) wait(); {shifts} v49 = {last}; }}"
        ))
    };
    assert_has(&kernel_from("lane").messages(Format::Wgsl), &["some may miss this one"]);
    assert_eq!(kernel_from("count").messages(Format::Wgsl), "");
}

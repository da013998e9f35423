//! Buffers keep the source's bytes.

use serde_json::{Value, json};
use shaderlens::Format;

use crate::{Shader, assert_has};

/// Each member as `offset`, then `/stride` for each array and matrix, then its own members in braces.
fn outline(members: &Value) -> String {
    let member = |member: &Value| {
        let arrays = member["array"].as_array().unwrap().iter().map(|array| &array["stride"]);
        let strides: String = arrays.chain(member.get("matrixStride")).map(|stride| format!("/{stride}")).collect();
        let inner =
            if member.get("scalar").is_some() { String::new() } else { format!("{{{}}}", outline(&member["members"])) };
        format!("{}{strides}{inner}", member["offset"])
    };
    members.as_array().unwrap().iter().map(member).collect::<Vec<_>>().join(" ")
}

fn outlines(shader: &Shader) -> Vec<String> {
    shader.reflection()["bindings"].as_array().unwrap().iter().map(|it| outline(&it["buffer"]["members"])).collect()
}

#[test]
fn offsets_are_those_that_glslang_gives() {
    let (scene, bones) = ("0 16/16 64/16 96/16 128/32{0 12 16} 256", "0 8/8 32/48/16");
    for shader in ["spirv/blocks.vert", "spirv/blocks.vert.spv"].map(Shader::file) {
        assert_eq!(outlines(&shader), [scene, bones, "16 28"]);
        // The first member of a WGSL struct cannot start late.
        assert_eq!(outlines(&shader.through(Format::Wgsl)), [scene, bones, "0 16 28"]);
    }
}

#[test]
fn padded_and_transposed_values_are_read_and_written_in_place() {
    let source = "#version 450
        layout(local_size_x = 1) in;
        struct Cell { bool lit; float weights[2]; };
        layout(std140, binding = 0) buffer Data { mat2 turn; layout(row_major) mat3x2 skew; Cell cells[2]; } data;
        void main() {
            data.turn = mat2(1, 2, 3, 4);
            data.skew = mat3x2(5, 6, 7, 8, 9, 10);
            data.skew[2] = data.turn[1] + data.skew[0];
            data.cells[0] = Cell(true, float[](data.skew[1].x, data.turn[0][1]));
            data.cells[1] = data.cells[0];
            data.cells[1].weights[1] = data.cells[1].lit ? 11.0 : 12.0;
        }";
    let written = Shader::new("a.comp", source).set("data", "0").through(Format::Wgsl).run();
    let values: Vec<&str> = written.lines().map(|line| line.trim_start_matches("data.")).collect();
    let turn = "turn[0][0] = 1.0, turn[0][1] = 2.0, turn[1][0] = 3.0, turn[1][1] = 4.0";
    let rows =
        "skew[0][0] = 5.0, skew[0][1] = 7.0, skew[0][2] = 8.0, skew[1][0] = 6.0, skew[1][1] = 8.0, skew[1][2] = 10.0";
    let first = "cells[0].lit = 1, cells[0].weights[0].x = 7.0, cells[0].weights[1].x = 2.0";
    let second = "cells[1].lit = 1, cells[1].weights[0].x = 7.0, cells[1].weights[1].x = 11.0";
    assert_eq!(values.join(", "), [turn, rows, first, second].join(", "));
}

#[test]
fn a_block_that_is_too_tight_for_a_uniform_buffer_goes_to_storage() {
    let source = "#version 450
        layout(push_constant) uniform Push { float weights[3]; } push;
        void main() { gl_Position = vec4(push.weights[gl_VertexIndex]); }";
    let shader = Shader::new("a.vert", source);
    assert_eq!(outlines(&shader), ["0/4"]);
    assert_eq!(shader.reflection()["bindings"][0]["buffer"]["type"], "read-only-storage");
    assert_has(&shader.messages(Format::Wgsl), &["now a read-only storage buffer at group 0 binding 200"]);
}

#[test]
fn wgsl_keeps_its_sizes_and_alignments() {
    let shader = Shader::file("compute/composites.wgsl");
    assert_eq!(outlines(&shader)[1], "0 32 48/48{0 32/8} 144/8");
    assert_eq!(outlines(&shader.through(Format::Wgsl)), outlines(&shader));
}

#[test]
fn the_host_is_told_what_it_has_to_write() {
    let source = "#version 330
        uniform vec2 scale = vec2(0.1, 2.0);
        out vec4 colour;
        void main() { colour = vec4(scale * gl_FragCoord.xy, 0, 1); }";
    let shader = Shader::new("a.frag", source);
    assert_has(&shader.messages(Format::Glsl), &["the host has to write `scale`"]);
    let members = &shader.reflection()["bindings"][0]["buffer"]["members"];
    assert_eq!(members[0]["default"], json!([0.1, 2.0]));
    assert_eq!([&members[1]["name"], &members[1]["role"]], ["iResolution", "target-size"]);
}

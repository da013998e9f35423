//! What the export to naga has to shape. `Shader::output` gives all SPIR-V to spirv-val and all HLSL to glslang.

use shaderlens::Format::{Hlsl, Msl, Spirv};

use crate::consumers::{compile_hlsl, disassemble};
use crate::{Shader, assert_has};

/// The values that the interpreter prints, without their names.
fn values(shader: &Shader) -> Vec<String> {
    let printed = shader.run();
    let rows = printed.lines().filter(|line| line.contains(|c: char| c.is_ascii_digit()));
    let values: Vec<_> = rows.map(|line| line.rsplit(" = ").next().unwrap().to_owned()).collect();
    assert!(!values.is_empty());
    values
}

/// Every target takes it, and its SPIR-V computes the same, with and without optimising.
#[track_caller]
fn assert_exports(shader: &Shader) {
    for passes in ["none", "opt"] {
        let shader = shader.clone().passes(passes);
        assert_eq!(values(&shader.through(Spirv)), values(&shader), "{passes}");
        shader.output(Hlsl);
        shader.output(Msl);
    }
}

fn through_hlsl(shader: &Shader) -> Shader {
    Shader::new("hlsl.spv", compile_hlsl(&shader.text(Hlsl), "main", "fragment"))
}

fn fragment(declarations: &str, body: &str) -> Shader {
    let entry = "@fragment fn main(@builtin(position) at: vec4f) -> @location(0) vec4f";
    Shader::new("a.wgsl", format!("{declarations}\n{entry} {{\n{body}\n}}"))
}

#[test]
fn shadertoy_cases_draw_the_same_through_spirv() {
    let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/cases");
    for entry in std::fs::read_dir(folder).unwrap() {
        let name = entry.unwrap().file_name().into_string().unwrap();
        if name.ends_with(".glsl") {
            let shader = Shader::file(&format!("cases/{name}")).passes("opt");
            assert_eq!(shader.through(Spirv).run().lines().next(), shader.run().lines().next(), "{name}");
            shader.output(Hlsl);
        }
    }
}

#[test]
fn loops_carry_their_values() {
    assert_exports(&Shader::kernel(
        "",
        "var a = 1.0; var b = 2.0;
        for (var i = lane; i < 7; i++) {
            var fresh: array<f32, 2>;
            fresh[i % 2] += a;
            let old = a; a = b; b = old;
            switch i { case 1, 2: { continue; } case 5: { break; } default: { a += fresh[0] + fresh[1]; } }
            if i == 3 { continue; }
            b *= 2.0;
        }
        loop { a += 1.0; continuing { let before = b; b += a; break if before > 300.0; } }
        out[0] = a; out[1] = b;",
    ));
}

#[test]
fn a_texture_is_loaded_at_unsigned_coordinates() {
    assert_exports(&Shader::kernel(
        "@group(0) @binding(1) var flat: texture_2d<f32>; @group(0) @binding(2) var stack: texture_2d_array<f32>;",
        "out[0] = textureLoad(flat, vec2(lane, 1), 0).x; out[1] = textureLoad(stack, vec2(lane), lane, lane).y;",
    ));
}

#[test]
fn workgroup_memory_shares_types_with_buffers() {
    assert_exports(&Shader::kernel(
        "struct Cell { turn: mat2x2f, weights: array<f32, 4> }
        var<workgroup> tile: array<f32, 4>;
        var<workgroup> cells: array<Cell, 2>;",
        "out[1] = 2.0; tile = out; tile[lane] = 5.0;
        cells[lane + 1].weights = tile;
        let copy = workgroupUniformLoad(&cells);
        out = copy[1].weights;",
    ));
    let counts = "var<workgroup> counts: array<atomic<u32>, 2>;";
    Shader::kernel(counts, "out[0] = f32(atomicAdd(&counts[lane], 3));").output(Spirv);
}

#[test]
fn the_sample_mask_is_an_array_in_spirv() {
    let direct = "@fragment fn main(@builtin(sample_mask) mask: u32) -> @builtin(sample_mask) u32 { return mask & 5; }";
    let member = "struct In { @builtin(sample_mask) mask: u32, @location(0) tint: vec4f }
        struct Out { @location(0) colour: vec4f, @builtin(sample_mask) mask: u32 }
        @fragment fn main(given: In) -> Out { return Out(given.tint, given.mask & 5); }";
    for source in [direct, member] {
        let shader = Shader::new("a.wgsl", source);
        assert_eq!(shader.through(Spirv).run().lines().next(), shader.run().lines().next());
        shader.output(Hlsl);
    }
}

#[test]
fn push_constants_hold_arrays() {
    let source = "#version 450
        layout(push_constant) uniform P { float scale; vec4 corners[3]; } pc;
        void main() { gl_Position = pc.corners[gl_VertexIndex] * pc.scale + pc.corners[2]; }";
    let shader = Shader::new("a.vert", source);
    let text = disassemble(&shader.output(Spirv).bytes);
    assert_has(&text, &["PushConstant", "%P 1 Offset 16", "%Elements 2 Offset 32"]);
    shader.output(Hlsl);
    shader.output(Msl);
}

#[test]
fn constants_that_wgsl_refuses_keep_their_values() {
    let source = "#version 450
        layout(constant_id = 4) const int n = 0;
        layout(location = 0) out vec4 c;
        const float FAR = 1.0 / 0.0;
        void main() {
            int k = int(gl_FragCoord.x) + 3;
            c = vec4(min(FAR, float(k)), float(k << (n + 33)), 0.5, 1.0);
            if (n > 0) c /= float(64 / n + k / n);
        }";
    assert_exports(&Shader::new("a.frag", source));
}

#[test]
fn hlsl_computes_with_signed_literals() {
    let shader = fragment("const N = 3i;", "let k = i32(at.x); return vec4f(vec4(k + 1, k * -2, 4 - k, k * N));");
    assert_eq!(values(&through_hlsl(&shader)), values(&shader));
}

#[test]
fn hlsl_has_tables_and_zeroed_arrays() {
    let shader = fragment(
        "struct Pair { a: f32, b: f32 }
        const TABLE = array(1f, 2f);
        var<private> pair = Pair(3, 4);
        var<private> marks: array<f32, 2>;
        var<private> steps = array(5f, 6f);",
        "let k = u32(at.x) % 2; var local: array<f32, 2>; local[k] = TABLE[k]; marks[k] += pair.b;
        return vec4(local[0], marks[1], steps[k], pair.a);",
    );
    assert_eq!(values(&through_hlsl(&shader)), values(&shader));
    assert_exports(&shader);
}

#[test]
fn hlsl_uniforms_hold_two_row_matrices() {
    let shader = fragment(
        "struct Many { first: f32, own: mat2x2f, last: vec2f, turns: array<mat2x2f, 2> }
        @group(0) @binding(0) var<uniform> warp: mat3x2f;
        @group(0) @binding(1) var<uniform> many: Many;",
        "let k = u32(at.x); return vec4(warp * at.xyz + warp[k], many.turns[k] * many.own[1]);",
    );
    let compiled = disassemble(&compile_hlsl(&shader.text(Hlsl), "main", "fragment"));
    assert_has(&compiled, &["%Columns 2 Offset 16", "ArrayStride 16"]);
}

#[test]
fn hlsl_stages_list_the_same_varyings() {
    let vertex = "struct Out { @builtin(position) at: vec4f, @location(0) uv: vec2f, @location(1) tint: vec4f }
        @vertex fn place() -> Out { return Out(); }
        @fragment fn paint(@location(1) tint: vec4f) -> @location(0) vec4f { return tint; }";
    let second = "@fragment fn map(@location(0) uv: vec2f) -> @location(0) vec4f { return uv.xyxy; }";
    let varyings = |text: &str, name: &str| {
        let members = text.split(&format!("struct {name} {{")).nth(1).unwrap().split('}').next().unwrap();
        members.split(" : LOC").skip(1).map(|rest| rest[..1].to_owned()).collect::<Vec<_>>()
    };
    let pair = Shader::new("a.wgsl", vertex).text(Hlsl);
    assert_eq!(varyings(&pair, "VertexOutput_place"), ["1"]);
    assert_eq!(varyings(&pair, "FragmentInput_paint"), ["1"]);
    let three = Shader::new("a.wgsl", format!("{vertex}{second}")).text(Hlsl);
    for name in ["VertexOutput_place", "FragmentInput_paint", "FragmentInput_map"] {
        assert_eq!(varyings(&three, name), ["0", "1"], "{name}");
    }
}

#[test]
fn points_and_early_tests_reach_the_targets_that_have_them() {
    let vertex = Shader::new("a.vert", "#version 450\nvoid main() { gl_Position = vec4(1); gl_PointSize = 4.0; }");
    assert_has(&disassemble(&vertex.output(Spirv).bytes), &["BuiltIn PointSize"]);
    assert_has(&vertex.text(Msl), &["[[point_size]]"]);
    assert_has(&vertex.messages(Hlsl), &["Warning: Direct3D has no point size"]);
    let source = "#version 450\nlayout(early_fragment_tests) in; layout(location = 0) out vec2 c;
        void main() { c = gl_PointCoord; }";
    let fragment = Shader::new("a.frag", source);
    assert_has(&disassemble(&fragment.output(Spirv).bytes), &["BuiltIn PointCoord", "EarlyFragmentTests"]);
    assert_has(&fragment.text(Msl), &["[[point_coord]]", "[[early_fragment_tests]]"]);
    assert_has(&fragment.text(Hlsl), &["[earlydepthstencil]"]);
}

#[test]
fn coherent_buffers_and_fences_are_kept() {
    let source = "#version 450
        layout(binding = 0) coherent buffer Mail { uint flag; uint data; };
        layout(local_size_x = 4) in;
        void main() { if (gl_WorkGroupID.x == 0u) { data = 7u; memoryBarrierBuffer(); atomicExchange(flag, 1u); } }";
    let shader = Shader::new("a.comp", source);
    assert_has(&disassemble(&shader.output(Spirv).bytes), &[" Coherent", "OpMemoryBarrier"]);
    let hlsl = disassemble(&compile_hlsl(&shader.text(Hlsl), "main", "compute"));
    assert_has(&hlsl, &[" Coherent", "OpMemoryBarrier", "OpConstant %uint 7"]);
    assert_has(&shader.text(Msl), &["metal3.2", "coherent device"]);
}

#[test]
fn what_naga_cannot_say_is_a_warning() {
    let source = "#version 450
        layout(location = 0) in vec4 p; layout(location = 0) out vec4 c;
        void main() { precise float sum = p.x + p.y; memoryBarrier(); c = vec4(sum); }";
    let shader = Shader::new("a.frag", source);
    shader.output(Spirv);
    assert_has(&shader.messages(Spirv), &["does not keep `precise`", "fences only in compute shaders"]);
}

#[test]
fn neighbours_of_a_discarded_fragment_keep_their_derivatives() {
    let shader = fragment("", "if at.x < 1.0 { discard; } return vec4(dpdx(at.x * at.x));");
    assert_exports(&shader);
    let text = disassemble(&shader.output(Spirv).bytes);
    assert!(text.find("OpDPdx").unwrap() < text.find("OpKill").unwrap(), "{text}");
}

#[test]
fn a_storage_texture_counts_its_layers() {
    let shader = Shader::kernel(
        "alias Stack = texture_storage_2d_array<r32float, read_write>;
        @group(0) @binding(1) var stack: Stack;
        fn layers(given: Stack) -> f32 { return f32(textureNumLayers(given)); }",
        "out[0] = f32(textureNumLayers(stack)); out[1] = layers(stack);",
    );
    assert_eq!(values(&shader.through(Spirv)), values(&shader));
}

//! SPIR-V as input.

use serde_json::json;
use shaderlens::Format;

use crate::tools::{compile_glsl, convert, optimize};
use crate::{Shader, assert_has, places};

#[test]
fn a_binary_computes_what_its_source_does() {
    let pairs = [
        ("samplers.frag", "samplers.frag.spv"),
        ("specialized.comp", "specialized.comp.spv"),
        ("integers.comp", "integers.comp.spv"),
        ("integers.comp", "integers.optimized.spv"),
        ("blocks.vert", "blocks.vert.spv"),
    ];
    let numbers = |shader: Shader| {
        let printed = shader.run();
        let rows = printed.lines().filter(|line| line.contains(|c: char| c.is_ascii_digit()));
        rows.map(|line| line.rsplit(" = ").next().unwrap().to_owned()).collect::<Vec<_>>()
    };
    for (source, binary) in pairs {
        let [source, binary] = [source, binary].map(|name| {
            Shader::file(&format!("spirv/{name}")).set("scene.lamps[0].lit", "1").set("scene.lamps[1].lit", "0")
        });
        let expected = numbers(source);
        assert!(expected.len() > 1);
        assert_eq!(numbers(binary.clone()), expected, "{}", binary.input.name);
        assert_eq!(numbers(binary.passes("opt")), expected);
    }
}

#[test]
fn combined_samplers_are_split_as_from_glsl() {
    let shader = Shader::file("spirv/samplers.frag.spv");
    let reflection = shader.reflection();
    assert_eq!(places(&reflection), places(&Shader::file("spirv/samplers.frag").reflection()));
    assert_eq!(places(&reflection)[..4], ["albedo 1:2", "shadow 1:3", "albedo_sampler 1:102", "shadow_sampler 1:103"]);
    assert_eq!(reflection["bindings"][1]["texture"]["sampleType"], "depth");
    assert_eq!(reflection["bindings"][3]["sampler"]["type"], "comparison");
    assert_has(&shader.messages(Format::Wgsl), &["`layers` is split into 2 bindings"]);
    assert_eq!(shader.through(Format::Wgsl).run(), shader.run());
}

#[test]
fn specialisation_constants_become_overrides_unless_they_size_an_array() {
    let shader = Shader::file("spirv/specialized.comp.spv");
    let overrides = shader.reflection()["overrides"].clone();
    assert!(
        overrides
            .as_array()
            .unwrap()
            .contains(&json!({ "name": "STEP", "id": 1, "type": "i32", "required": false, "default": 3.0 }))
    );
    assert_has(&shader.messages(Format::Wgsl), &["`TAPS` sizes an array, so it is fixed at its default"]);
    let wgsl = shader.through(Format::Wgsl);
    assert_has(&wgsl.run(), &["stride = 7", "taps = 20"]);
    assert_has(&wgsl.set("STEP", "5").set("DOUBLED", "false").run(), &["stride = -5"]);
    assert_has(&shader.set("TAPS", "4").run(), &["taps = 40"]);
}

#[test]
fn an_array_of_blocks_is_one_buffer() {
    let shader = Shader::file("spirv/blocks-in-array.frag.spv");
    assert_has(&shader.messages(Format::Wgsl), &["the blocks of `frames` are in one buffer"]);
    let buffer = &shader.through(Format::Wgsl).reflection()["bindings"][0]["buffer"];
    assert_eq!(buffer["members"][0]["array"], json!([{ "count": 2, "stride": 32 }]));
}

#[test]
fn either_byte_order_is_read() {
    let shader = Shader::file("spirv/integers.comp.spv");
    let swapped: Vec<u8> = shader.input.bytes.chunks(4).flat_map(|word| word.iter().rev()).copied().collect();
    assert_eq!(Shader::new("a.spv", swapped).text(Format::Wgsl), shader.text(Format::Wgsl));
}

#[test]
fn a_binary_that_is_cut_short_is_refused() {
    let bytes = Shader::file("spirv/specialized.comp.spv").input.bytes;
    for length in (4..bytes.len()).step_by(22) {
        assert_has(&Shader::new("a.spv", &bytes[..length]).messages(Format::Wgsl), &["Error: "]);
    }
}

#[test]
fn damage_gives_a_result_or_an_error() {
    let (mut random, mut outcomes) = (fastrand::Rng::with_seed(1), [0; 2]);
    for name in ["samplers.frag", "specialized.comp", "integers.optimized", "blocks.vert"] {
        let original = Shader::file(&format!("spirv/{name}.spv")).input.bytes;
        for _ in 0..150 {
            let mut bytes = original.clone();
            bytes[4 * random.usize(5..original.len() / 4)] = random.u8(..128);
            outcomes[usize::from(Shader::new("a.spv", bytes).compile().output(Format::Wgsl).is_ok())] += 1;
        }
    }
    assert!(outcomes.iter().all(|&count| count > 50), "{outcomes:?}");
}

fn fragment(body: &str) -> String {
    format!(
        "#version 450\nlayout(location = 0) out vec4 c;\nvoid main() {{\nvec2 p = gl_FragCoord.xy;\nc = vec4(0);\n{body}\n}}"
    )
}

#[test]
fn control_flow_keeps_its_meaning_through_glslang_and_spirv_opt() {
    let bodies = [
        "for (int i = 0; i < 9; i++) { switch (i + int(p.x)) { case 5: return; case 2: continue; default: break; } c += 1; }",
        "switch (int(p.x)) { case 0: c.x += 1; default: c.y += 2; case 3: if (p.y > 2) break; c.z += 3; case 4: c.w += 4; }",
        "float a[4] = float[](1, 2, 3, 4); int i = 0; do { i++; } while (a[i] < p.y && i < 3); a[i] += 5; c.x = a[int(p.x) & 3];",
        "float a = 1, b = 2; for (int i = 0; i < int(p.x); i++) { float t = a; a = b; b = t; } c.xy = vec2(a, b);",
        "for (;;) { for (int j = 0; j < 4; j++) { if (j > p.y) return; c.x += 1; } if (c.x > p.x) break; } c.y = 1;",
        "if (p.x > 3) discard; c = vec4(normalize(p.x - 2), reflect(p.y, 1.0), faceforward(1.0, p.x - 2, 1.0), 1);",
    ];
    for body in bodies {
        let (source, binary) = (Shader::new("a.frag", fragment(body)), compile_glsl(&fragment(body), "frag", &[]));
        for binary in [optimize(&binary), binary] {
            let shader = Shader::new("a.spv", binary);
            assert_eq!(shader.run(), source.run(), "{body}");
            assert_eq!(shader.passes("opt").through(Format::Wgsl).run(), source.run(), "{body}");
        }
    }
}

/// A fragment shader whose function has these blocks, and stores `%x` in every channel.
fn assembled(mode: &str, blocks: &str) -> Shader {
    let text = format!(
        "OpCapability Shader\nOpMemoryModel Logical GLSL450\nOpEntryPoint Fragment %main \"main\" %at %out
        OpExecutionMode %main {mode}\nOpDecorate %at BuiltIn FragCoord\nOpDecorate %out Location 0
        %void = OpTypeVoid\n%fn = OpTypeFunction %void\n%f = OpTypeFloat 32\n%v = OpTypeVector %f 4\n%b = OpTypeBool
        %pi = OpTypePointer Input %v\n%po = OpTypePointer Output %v\n%at = OpVariable %pi Input\n%out = OpVariable %po Output
        %zero = OpConstant %f 0\n%one = OpConstant %f 1\n%main = OpFunction %void None %fn\n%first = OpLabel
        %p = OpLoad %v %at\n{blocks}\n%c = OpCompositeConstruct %v %x %x %x %x\nOpStore %out %c\nOpReturn\nOpFunctionEnd"
    );
    Shader::new("a.spv", convert("spirv-as", &["--target-env", "vulkan1.0"], "a.spvasm", text.as_bytes()))
}

#[test]
fn origins_unordered_comparisons_and_unreachable_blocks_are_read() {
    assert!(assembled("OriginLowerLeft", "%x = OpCompositeExtract %f %p 1").run().starts_with("3.5 "));
    let compared = |op: &str| {
        let blocks = format!("%nan = OpFDiv %f %zero %zero\n%t = {op} %b %nan %one\n%x = OpSelect %f %t %one %zero");
        assembled("OriginUpperLeft", &blocks).run().starts_with('1')
    };
    assert_eq!(["OpFUnordLessThan", "OpFUnordEqual", "OpFOrdNotEqual"].map(compared), [true, true, false]);
    let skipping =
        "OpBranch %last\n%never = OpLabel\nOpBranch %last\n%last = OpLabel\n%x = OpPhi %f %one %first %zero %never";
    assert!(assembled("OriginUpperLeft", skipping).run().starts_with("1 "));
}

#[test]
fn a_struct_with_an_atomic_field_is_copied_and_counted_into() {
    let source = "#version 450\nlayout(local_size_x = 4) in;\nstruct Cell { uint count; float weight; };
        layout(binding = 0) buffer Cells { Cell cells[2]; };
        void main() { atomicAdd(cells[0].count, 2u); barrier(); if (gl_LocalInvocationIndex == 0u) cells[1] = cells[0]; }";
    let shader = Shader::new("a.spv", compile_glsl(source, "comp", &[])).set("cells", "1,0.5,0,0");
    assert_has(&shader.through(Format::Wgsl).run(), &["cells[0].count = 9", "cells[1].count = 9"]);
}

#[test]
fn the_first_vertex_of_a_draw_is_an_override() {
    let source = "#version 460\nvoid main() { gl_Position = vec4(gl_VertexIndex - gl_BaseVertex); }";
    let shader = Shader::new("a.spv", compile_glsl(source, "vert", &[]));
    assert_has(&shader.messages(Format::Wgsl), &["set the override `base_vertex`"]);
    assert_has(&shader.through(Format::Wgsl).set("base_vertex", "7").run(), &["-7.0"]);
}

#[test]
fn messages_point_into_the_embedded_source_or_a_disassembly() {
    let source = "#version 450\nlayout(binding = 0) uniform sampler2D t;\nlayout(location = 0) out vec2 c;
        void main() {\n  c = textureQueryLod(t, gl_FragCoord.xy);\n}";
    for flag in ["-g", "-gVS"] {
        let messages = Shader::new("a.spv", compile_glsl(source, "frag", &[flag])).messages(Format::Wgsl);
        assert_has(&messages, &["level of detail [c = textureQueryLod(t, gl_FragCoord.xy);]"]);
    }
    assert_has(
        &Shader::new("a.spv", compile_glsl(source, "frag", &[])).messages(Format::Wgsl),
        &["= OpImageQueryLod %"],
    );
}

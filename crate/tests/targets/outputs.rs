//! SPIR-V, HLSL and MSL.

use shaderlens::Format::{self, Hlsl, Msl, Spirv};

use crate::{Shader, assert_has, places};

const TEXTURED: &str = "
    @group(0) @binding(3) var<uniform> tint: vec4f;
    @group(1) @binding(0) var paint: texture_2d<f32>;
    @group(1) @binding(5) var linear: sampler;
    @group(2) @binding(1) var<storage> weights: array<f32>;
    @fragment fn shade(@location(0) uv: vec2f) -> @location(0) vec4f {
        return tint * textureSample(paint, linear, uv) * weights[u32(uv.x)];
    }";

#[test]
fn spirv_computes_what_its_source_does() {
    for name in ["control-flow", "textures"] {
        let shader = Shader::file(&format!("compute/{name}.wgsl"));
        let values = |printed: String| {
            printed.lines().map(|line| line.rsplit(" = ").next().unwrap().to_owned()).collect::<Vec<_>>()
        };
        assert_eq!(values(shader.through(Spirv).run()), values(shader.run()), "{name}");
    }
}

#[test]
fn every_compute_shader_has_every_format() {
    for name in ["composites", "floats", "half-floats", "integers", "subgroups", "textures", "workgroups"] {
        let shader = Shader::file(&format!("compute/{name}.wgsl"));
        shader.output(Spirv);
        assert_has(&shader.text(Msl), &["kernel void main"]);
        match name {
            // glslang has no `asuint16`, which a bitcast of f16 needs.
            "half-floats" => assert!(shader.compile().output(Hlsl).is_ok()),
            _ => drop(shader.output(Hlsl)),
        }
    }
}

#[test]
fn each_target_has_real_bindings() {
    let shader = Shader::new("a.wgsl", TEXTURED);
    let numbers = |shader: &Shader| {
        places(&shader.reflection()).iter().map(|it| it.split(' ').nth(1).unwrap().to_owned()).collect::<Vec<_>>()
    };
    assert_eq!(numbers(&shader.through(Spirv)), ["0:3", "1:0", "1:5", "2:1"]);
    let registers = [
        "tint : register(b3)",
        "paint : register(t0, space1)",
        "register(s5, space1)",
        "weights : register(t1, space2)",
    ];
    assert_has(&shader.text(Hlsl), &registers);
    assert!(!shader.text(Hlsl).contains("Heap"));
    let slots = [
        "tint [[buffer(0)]]",
        "paint [[texture(0)]]",
        "[[sampler(0)]]",
        "weights [[buffer(1)]]",
        "// buffer(2): _mslBufferSizes",
    ];
    assert_has(&shader.text(Msl), &slots);
}

#[test]
fn push_constants_stay_pushed() {
    let shader = Shader::file("spirv/blocks.vert");
    assert_has(&shader.through(Spirv).text(Format::Ir), &["push_constant @"]);
    assert_has(&shader.text(Hlsl), &["push_block : register(b0, space1)"]);
    assert_has(&shader.text(Msl), &["// buffer(2): push constants"]);
}

#[test]
fn overrides_are_given_values() {
    let shader = Shader::kernel("override GAIN: f32; @id(3) override BIAS = 0.5;", "out[0] = GAIN + BIAS;");
    for format in [Spirv, Hlsl, Msl] {
        assert_has(&shader.messages(format), &["needs a value for the override `GAIN`", "--set GAIN=VALUE"]);
    }
    let shader = shader.set("GAIN", "2");
    assert_has(
        &shader.messages(Spirv),
        &["Warning: `BIAS` is fixed at its default, since this target has no overrides [@id(3) override BIAS = 0.5;]"],
    );
    assert_has(&shader.through(Spirv).run(), &["[0] = 2.5"]);
    assert_has(&shader.clone().set("3", "4").through(Spirv).run(), &["[0] = 6.0"]);
    assert_has(&shader.set("GAIN", "loud").messages(Msl), &["Error: ", "`loud`"]);
}

#[test]
fn push_constants_whose_use_was_optimised_away_are_no_obstacle() {
    let source =
        "#version 450\nlayout(push_constant) uniform Pushed { float scale; };\nlayout(location = 0) out vec4 c;
        void main() { float unused = scale; c = vec4(1); }";
    let shader = Shader::new("a.frag", source).passes("opt");
    assert_eq!(shader.through(Spirv).run(), shader.run());
}

#[test]
fn a_discard_in_the_step_of_a_loop_reaches_spirv() {
    let wgsl = "fn f(x: f32) { if x < 1 { discard; } }
        @fragment fn main(@builtin(position) p: vec4f) -> @location(0) vec4f {
            var x = p.x;
            loop { if x < 2 { x += 0.25; continue; } continuing { f(x); x += 2; break if x > 9; } }
            return vec4f(x);
        }";
    let glsl = "#version 450\nlayout(location = 0) out vec4 c; void f(float x) { if (x < 1.0) discard; }
        void main() { float x = gl_FragCoord.x; for (; x < 9.0; f(x), x += 2.0) if (x > 3.0) continue; c = vec4(x); }";
    for shader in [Shader::new("a.wgsl", wgsl), Shader::new("a.frag", glsl)].map(|shader| shader.passes("opt")) {
        assert_eq!(shader.through(Spirv).run(), shader.run());
    }
}

#[test]
fn a_refusal_names_its_cause_and_place() {
    let shader =
        Shader::kernel("@group(0) @binding(1) var video: texture_external;", "out[0] = textureLoad(video, vec2(0)).x;");
    assert_has(
        &shader.messages(Spirv),
        &["SPIR-V has no external textures, and `video` is one [@group(0) @binding(1) var video"],
    );
    assert_has(&shader.text(Msl), &["plane 2 of video"]);
}

#[test]
fn doubles_reach_the_targets_that_have_them() {
    let source =
        "#version 450\nlayout(location = 0) in float x; void main() { gl_Position = vec4(double(x) * 2.0lf); }";
    let shader = Shader::new("a.vert", source);
    assert_has(&shader.through(Spirv).text(Format::Ir), &["f64"]);
    assert_has(&shader.text(Hlsl), &["double"]);
    assert_has(&shader.messages(Msl), &["Error: Metal has no 64-bit floats"]);
}

//! SPIR-V as input.

use serde_json::json;
use shaderlens::Format;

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

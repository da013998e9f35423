//! A target's passes: they can be stopped, repeated and reordered, and the output stays what it was.

use shaderlens::{Code, Compilation, Format};

use crate::Shader;

/// Between them, these give work to most of the targets' passes.
fn shaders() -> Vec<Shader> {
    let loose = "#version 330
        uniform float gain = 0.1; uniform bool on; uniform float weights[3]; uniform sampler2D layers[2];
        out vec3 color;
        void main() {
            float wave = mod(gl_FragCoord.y * gain, weights[1]) + dFdy(gl_FragCoord.y);
            color = on ? vec3(wave) : texture(layers[1], gl_FragCoord.xy).rgb + wave;
        }";
    let points = "attribute mat2 turn; varying vec2 uv;
        void main() { uv = turn[1]; gl_Position = vec4(turn[0], 0.5, 1); gl_PointSize = 2.0; }";
    vec![
        Shader::new("loose.frag", loose),
        Shader::new("points.vert", points),
        Shader::file("spirv/blocks.vert"),
        Shader::file("spirv/samplers.frag"),
        Shader::file("barriers/early-exit.comp"),
    ]
}

fn traced_for(shader: &Shader, format: Format) -> Compilation {
    let mut shader = shader.clone();
    shader.options.to = Some(format);
    shader.options.trace = true;
    shader.compile()
}

/// How many steps come before any target's: lowering, and the reader's passes.
fn portable_steps(shader: &Shader) -> usize {
    traced_for(shader, Format::Ir).steps().len()
}

#[test]
fn every_step_of_a_target_gives_the_same_output_warnings_and_reflection() {
    for shader in shaders() {
        let reflection = shader.output(Format::Reflection).bytes;
        for format in [Format::Wgsl, Format::Glsl, Format::Spirv] {
            let (expected, compilation) = (shader.output(format), traced_for(&shader, format));
            assert!(compilation.steps().len() > 5);
            for (step, pass) in compilation.steps().enumerate().skip(portable_steps(&shader) - 1) {
                let place = format!("{} as {format:?}, after {pass}", shader.input.name);
                let output = compilation.output_at(step, format).unwrap_or_else(|error| panic!("{place}: {error}"));
                assert!(output.bytes == expected.bytes, "{place}: {}", output.text().unwrap_or_default());
                assert_eq!(output.warnings, expected.warnings, "{place}");
                assert!(compilation.output_at(step, Format::Reflection).unwrap().bytes == reflection, "{place}");
            }
        }
    }
}

#[test]
fn an_output_does_not_depend_on_the_format_that_was_prepared_for() {
    for shader in shaders() {
        let compilation = traced_for(&shader, Format::Wgsl);
        for format in [Format::Wgsl, Format::Glsl, Format::Spirv, Format::Reflection, Format::Ir] {
            let (output, expected) = (compilation.output(format).unwrap(), shader.output(format));
            assert!(output.bytes == expected.bytes, "{} as {format:?}", shader.input.name);
            assert_eq!(output.warnings, expected.warnings);
        }
    }
}

#[test]
fn an_output_finishes_the_passes_that_were_stopped() {
    let shader = shaders().remove(0);
    for count in portable_steps(&shader) - 1..traced_for(&shader, Format::Wgsl).steps().len() {
        let mut stopped = shader.clone();
        stopped.options.to = Some(Format::Wgsl);
        stopped.options.stop_after = Some(count);
        assert_eq!(stopped.text(Format::Wgsl), shader.text(Format::Wgsl), "after {count} passes");
    }
}

#[test]
fn the_passes_are_valid_in_any_order() {
    let mut random = fastrand::Rng::with_seed(11);
    for shader in shaders() {
        let mut passes: Vec<&str> = traced_for(&shader, Format::Wgsl).steps().skip(portable_steps(&shader)).collect();
        for _ in 0..6 {
            random.shuffle(&mut passes);
            // naga validates what it writes.
            let compilation = shader.clone().passes(&passes.join(",")).compile();
            if let Err(error) = compilation.output(Format::Spirv) {
                panic!("{} after {passes:?}: {error}", shader.input.name);
            }
        }
    }
}

#[test]
fn what_the_host_must_write_is_kept_in_the_ir() {
    let shader = shaders().remove(0);
    let expected = shader.reflection();
    let members = expected["bindings"][0]["buffer"]["members"].as_array().unwrap();
    assert_eq!(members[0]["default"], serde_json::json!([0.1]));
    assert_eq!(members.last().unwrap()["role"], "target-size");
    assert_eq!(expected["origin"], "bottom-left");
    let passes: Vec<&str> = traced_for(&shader, Format::Reflection).steps().skip(portable_steps(&shader)).collect();
    for format in [Format::Ir, Format::Json] {
        assert_eq!(shader.clone().passes(&passes.join(",")).through(format).reflection(), expected);
    }
}

#[test]
fn what_one_target_refuses_does_not_stop_another() {
    let source =
        "#version 450\nlayout(location = 0) in float x; void main() { gl_Position = vec4(double(x) * 2.0lf); }";
    let compilation = traced_for(&Shader::new("a.vert", source), Format::Wgsl);
    let error = compilation.output(Format::Wgsl).unwrap_err();
    assert_eq!(error.diagnostics.last().unwrap().code, Code::Unsupported);
    assert!(compilation.output(Format::Spirv).is_ok());
}

#[test]
fn a_named_pass_leaves_what_its_target_would_refuse() {
    let source = "slir 1\nhandle @many: array<texture_2d<f32>, 300> [group = 0, binding = 0]";
    let shader = Shader::new("a.slir", source).passes("split-handle-arrays");
    assert!(shader.compile().succeeded());
    let error = shader.compile().output(Format::Wgsl).unwrap_err();
    assert_eq!(error.diagnostics.last().unwrap().code, Code::Limit);
}

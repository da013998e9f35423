//! Inputs and outputs, coordinates, and the warnings for what WebGPU lacks.

use serde_json::json;
use shaderlens::{DepthRange, Format, Origin};

use crate::{Shader, assert_has};

#[test]
fn matrices_are_split_over_locations() {
    let shader = Shader::file("spirv/blocks.vert");
    let inputs = &shader.reflection()["entryPoints"][0]["inputs"];
    let column =
        |name, location| json!({ "name": name, "type": "vec2<f32>", "location": location, "format": "float32x2" });
    let inputs = inputs.as_array().unwrap();
    assert!(inputs.contains(&column("twist_0", 1)) && inputs.contains(&column("twist_1", 2)), "{inputs:?}");
    assert_has(
        &shader.messages(Format::Wgsl),
        &["`twist` is split over locations 1 to 2 [layout(location = 1) in mat2 twist]"],
    );
}

#[test]
fn what_webgpu_lacks_is_a_warning_or_an_error_at_its_place() {
    let cases = [
        ("a.vert", "void main() { gl_Position = vec4(0); gl_PointSize = 3.0; }", "Warning: WebGPU has no point size"),
        ("a.frag", "void main() { gl_FragColor = gl_PointCoord.xyxy; }", "always (0.5, 0.5) [gl_PointCoord]"),
        ("a.frag", "#version 450\nlayout(early_fragment_tests) in; void main() {}", "cannot force depth tests"),
        (
            "a.vert",
            "#version 450\nvoid main() { gl_Position = vec4(gl_ViewIndex, gl_VertexIndex, 0, 0); }",
            "Error: WebGPU has no multiview",
        ),
        (
            "a.vert",
            "#version 450\nlayout(location = 0) in float x; void main() { gl_Position = vec4(double(x) * 2.0lf); }",
            "Error: WebGPU has no 64-bit floats [double(x)]",
        ),
    ];
    for (name, source, expected) in cases {
        assert_has(&Shader::new(name, source).messages(Format::Wgsl), &[expected]);
    }
}

#[test]
fn opengl_pictures_stay_upright() {
    let source =
        "#version 330\nout vec4 colour; void main() { colour = vec4(gl_FragCoord.xy, dFdy(gl_FragCoord.y), 1); }";
    let mut shader = Shader::new("a.frag", source);
    assert!(shader.run().starts_with("0.5 3.5 1 1\n"));
    assert_eq!(shader.through(Format::Wgsl).run(), shader.run());
    shader.options.origin = Some(Origin::TopLeft);
    assert!(shader.through(Format::Wgsl).run().starts_with("0.5 0.5 1 1\n"));
    assert_eq!(shader.reflection()["bindings"], json!([]));
}

#[test]
fn opengl_depth_is_mapped_to_webgpu() {
    let mut shader = Shader::new("a.vert", "void main() { gl_Position = vec4(1, 2, -3, 4); }");
    assert_has(&shader.through(Format::Wgsl).run(), &["(1.0, 2.0, 0.5, 4.0)"]);
    shader.options.depth_range = Some(DepthRange::ZeroToOne);
    assert_has(&shader.through(Format::Wgsl).run(), &["(1.0, 2.0, -3.0, 4.0)"]);
}

#[test]
fn depth_is_mapped_at_every_return_and_varyings_keep_their_values() {
    let source = "varying vec4 copy;
        void main() { gl_Position = vec4(1, 2, -3, 4); copy = gl_Position; if (copy.x > 0.0) return; copy *= 2.0; }";
    for passes in ["none", "port", "opt"] {
        let ported = Shader::new("a.vert", source).passes(passes).through(Format::Wgsl);
        assert_has(&ported.run(), &["(1.0, 2.0, 0.5, 4.0)", "(1.0, 2.0, -3.0, 4.0)"]);
    }
}

#[test]
fn horizontal_derivatives_port_as_themselves() {
    let source = "#version 330
        out vec4 colour;
        void main() { float h = 2.0 * gl_FragCoord.x + 3.0 * gl_FragCoord.y; colour = vec4(dFdx(h), dFdy(h), fwidth(h), 1); }";
    let ported = Shader::new("a.frag", source).through(Format::Wgsl);
    assert!(ported.run().starts_with("2 3 5 1\n"));
    assert_eq!(ported.compile().module().unwrap().functions.iter().count(), 1);
}

#[test]
fn a_narrow_colour_gets_four_components() {
    for (output, value, pixel) in [("vec3", "vec3(1, 0.5, 0.25)", "1 0.5 0.25 1\n"), ("float", "0.5", "0.5 0 0 1\n")] {
        let source = format!("#version 330\nout {output} colour; void main() {{ colour = {value}; }}");
        let shader = Shader::new("a.frag", source);
        assert_eq!(shader.reflection()["entryPoints"][0]["outputs"][0]["type"], "vec4<f32>");
        assert!(shader.through(Format::Wgsl).run().starts_with(pixel));
    }
    let own = Shader::new("a.wgsl", "@fragment fn main() -> @location(0) f32 { return 0.5; }");
    assert_eq!(own.reflection()["entryPoints"][0]["outputs"][0]["type"], "f32");
}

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

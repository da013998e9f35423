//! The rule that numbers resources, and what the reflection says of each.

use serde_json::json;
use shaderlens::Format;

use crate::{Shader, assert_has, places};

#[test]
fn loose_uniforms_come_first_and_samplers_follow_their_textures() {
    let source = "uniform sampler2D paint; uniform float gain; uniform samplerCube sky; varying vec3 at;
        void main() { gl_FragColor = gain * texture2D(paint, at.xy) + textureCube(sky, at); }";
    let shader = Shader::new("a.frag", source);
    let expected = ["uniforms 0:0", "paint 0:1", "paint_sampler 0:2", "sky 0:3", "sky_sampler 0:4"];
    assert_eq!(places(&shader.reflection()), expected);
    assert_eq!(places(&shader.through(Format::Wgsl).reflection()), expected);
    assert_eq!(shader.reflection()["bindings"][3]["texture"]["viewDimension"], "cube");
    assert_eq!(shader.reflection()["bindings"][4]["sampler"], json!({ "type": "filtering", "texture": "sky" }));
}

#[test]
fn stated_bindings_stay_and_the_rest_have_fixed_places() {
    let source = "#version 450
        layout(push_constant) uniform Push { vec4 tint; } push;
        layout(set = 1, binding = 2) uniform sampler2D paint;
        layout(location = 0) out vec4 colour;
        void main() { colour = push.tint * texture(paint, vec2(0.5)); }";
    let shader = Shader::new("a.frag", source);
    assert_eq!(places(&shader.reflection()), ["push 0:200", "paint 1:2", "paint_sampler 1:102"]);
    let expected = ["its sampler is `paint_sampler`, at group 1 binding 102 [layout(set = 1", "holds push constants"];
    assert_has(&shader.messages(Format::Wgsl), &expected);
}

#[test]
fn a_binding_that_opengl_uses_twice_moves_up() {
    let source = "#version 420
        layout(binding = 0) uniform Block { vec2 at; };
        layout(binding = 0) uniform sampler2D paint;
        out vec4 colour;
        void main() { colour = texture(paint, at); }";
    let shader = Shader::new("a.frag", source);
    assert_eq!(places(&shader.reflection()), ["Block 0:0", "paint 0:1", "paint_sampler 0:101"]);
    assert_has(&shader.messages(Format::Wgsl), &["`paint` is at group 0 binding 1"]);
}

#[test]
fn wgsl_entry_points_may_share_a_binding() {
    let source = "@group(0) @binding(0) var<uniform> size: vec4f;
        @group(0) @binding(0) var picture: texture_2d<f32>;
        @vertex fn place() -> @builtin(position) vec4f { return size; }
        @fragment fn shade() -> @location(0) vec4f { return textureLoad(picture, vec2(0), 0); }";
    let reflection = Shader::new("a.wgsl", source).reflection();
    assert_eq!(places(&reflection), ["size 0:0", "picture 0:0"]);
    assert_eq!(reflection["entryPoints"][1]["bindings"], json!(["picture"]));
    assert_eq!(reflection["bindings"][0]["stages"], json!(["vertex"]));
    assert_eq!(reflection["bindings"][1]["texture"]["sampleType"], "unfilterable-float");
}

#[test]
fn an_image_gets_the_access_that_it_has() {
    let source = "#version 450
        layout(local_size_x = 2) in;
        layout(binding = 0, rgba8) uniform image2D source;
        layout(binding = 1, rgba16f) uniform image2D blurred;
        void main() { imageStore(blurred, ivec2(0), imageLoad(source, ivec2(1))); }";
    let bindings = &Shader::new("a.comp", source).reflection()["bindings"];
    assert_eq!(
        bindings[0]["storageTexture"],
        json!({ "access": "read-only", "format": "rgba8unorm", "viewDimension": "2d" })
    );
    assert_eq!(bindings[1]["storageTexture"]["access"], "write-only");
}

#[test]
fn overrides_and_workgroup_sizes_are_reflected() {
    let source = "override WIDTH: u32; @id(4) override GAIN = 0.1; override TWICE = 2 * GAIN;
        @compute @workgroup_size(WIDTH, 2) fn main() { _ = TWICE; }";
    let reflection = Shader::new("a.wgsl", source).reflection();
    assert_eq!(reflection["entryPoints"][0]["workgroupSize"], json!(["WIDTH", 2, 1]));
    let expected = json!([
        { "name": "WIDTH", "type": "u32", "required": true },
        { "name": "GAIN", "id": 4, "type": "f32", "required": false, "default": 0.1 },
        { "name": "TWICE", "type": "f32", "required": false },
    ]);
    assert_eq!(reflection["overrides"], expected);
}

// Each entry point uses some resources only in code that never runs, or whose value nothing needs.
struct Camera { view: mat4x4f, exposure: f32, albedo: vec4f }
struct Counters { hits: atomic<u32>, bins: array<u32> }

@group(0) @binding(0) var<uniform> camera: Camera;
@group(0) @binding(1) var<uniform> a: vec4f;
@group(0) @binding(2) var<uniform> position: vec4f;
@group(0) @binding(3) var<uniform> tint: vec4f;
@group(1) @binding(0) var albedo: texture_2d<f32>;
@group(1) @binding(1) var linear: sampler;
@group(1) @binding(2) var overlay: texture_2d<f32>;
@group(2) @binding(0) var<storage, read_write> counters: Counters;
@group(2) @binding(1) var debugImage: texture_storage_2d<rgba8unorm, write>;

const DEBUG = false;
override threshold: f32;
override limit = 2 * threshold;
@id(7) override bias = 0.5;

fn ignore(picture: texture_2d<f32>, by: sampler) -> f32 {
    return 1;
}

fn tinted(colour: vec4f) -> vec4f {
    if DEBUG {
        return colour * tint * bias;
    }
    return colour;
}

@vertex
fn place(@builtin(vertex_index) index: u32, @location(0) corner: vec2f) -> @builtin(position) vec4f {
    let unused = camera.exposure;
    // These hide the resources of the same names.
    let tint = f32(index);
    for (var overlay = 0; overlay < 1; overlay++) {}
    if DEBUG && a.x > 0 {
        return vec4f();
    }
    return vec4f(corner, tint, 1);
}

@fragment
fn shade(@builtin(position) at: vec4f, @location(0) @interpolate(linear) tint: vec4f) -> @location(0) vec4f {
    if DEBUG && textureSample(overlay, linear, at.xy).x > limit {
        return vec4f();
    }
    return tinted(tint) * ignore(albedo, linear);
}

@compute @workgroup_size(1)
fn count() {
    {
        let position = position.x;
    }
    _ = &counters;
    for (var i = 0; i < 0; i++) {
        textureStore(debugImage, vec2(i), vec4f());
    }
}

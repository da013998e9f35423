// WGSL in, GLSL for WebGL 2 out. Drag the controls under the preview.

struct Settings {
    resolution: vec2f,
    time: f32,
    glow: f32,
}

@group(0) @binding(0) var<uniform> settings: Settings;

@fragment
fn main(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    var z = (2.0 * pixel.xy - settings.resolution) / settings.resolution.y;
    let c = vec2f(-0.78, 0.16 + 0.04 * sin(0.4 * settings.time));
    var steps = 0.0;
    while steps < 48.0 && dot(z, z) < 4.0 {
        z = vec2f(z.x * z.x - z.y * z.y, 2.0 * z.x * z.y) + c;
        steps += 1.0;
    }
    let heat = steps / 48.0 * (0.6 + settings.glow);
    return vec4f(heat * heat, heat, 0.15 + sqrt(heat) * 0.6, 1.0);
}

// A block of uniforms, a position that counts from the top, and a colour that not every pixel changes.
struct View { resolution: vec2f, time: f32 }
struct Targets { @builtin(frag_depth) depth: f32, @location(0) colour: vec4f }
@group(0) @binding(0) var<uniform> view: View;

@vertex fn corner(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return vec4f(f32(index & 1u), f32(index >> 1u), 0, 1);
}

@fragment fn shade(@builtin(position) position: vec4f) -> Targets {
    let p = position.xy / view.resolution;
    let graph = saturate(fma(p.x, 2.0, -0.4)) + (p.y - 0.6) % 0.35;
    let near = select((p.x < 0.3), (p.y < 0.4), p.x > p.y);
    return Targets(0.5, vec4f(graph, p.y + f32(near), view.time, position.w));
}

@group(0) @binding(0) var<uniform> time: f32;

@fragment
fn main(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let p = position.xy;
    let v = vec2f(sin(p.x * p.y), p.x * p.x * p.y * 0.01);
    let plain = dpdx(v) + 2.0 * dpdy(v) + 3.0 * fwidth(v) + dpdx(time);
    let fine = dpdxFine(v.x) - 2.0 * dpdyFine(v.y) + fwidthFine(v.x);
    let coarse = dpdxCoarse(v.x) - 2.0 * dpdyCoarse(v.y) + fwidthCoarse(v.x);
    return vec4f(plain, fine, coarse);
}

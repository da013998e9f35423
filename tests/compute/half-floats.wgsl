// f16 values, conversions and storage.
enable f16;

@group(0) @binding(0) var<storage, read> numbers: array<vec4f>;
@group(0) @binding(1) var<storage, read_write> results: array<array<vec4f, 3>, 64>;
@group(0) @binding(2) var<storage, read_write> halves: array<vec4h, 64>;

const THIRD = 0.333h;

@compute @workgroup_size(32)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let a = vec4h(numbers[id.x]);
    let b = vec4h(numbers[id.x + 64u]);
    halves[id.x] = a * THIRD;
    results[id.x][0] = vec4f(floor(a) + max(a, b) * 2.0);
    results[id.x][1] = vec4f(vec4h(mat2x2h(a.xy, a.zw) * b.xy, dot(a.xy, b.xy), f16(id.x)));
    results[id.x][2] = vec4f(vec2f(bitcast<vec2h>(bitcast<u32>(a.xy) ^ 0x80008000u)), f32(abs(b.x)), f32(a.x < b.x));
}

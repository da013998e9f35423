// Matrices, structs and arrays, as values and in buffers with explicit layout.
struct Inner { @size(32) weight: f32, @align(16) turn: mat2x2f }
struct Settings { scale: f32, @align(32) shift: vec3f, inner: array<Inner, 2>, skew: mat3x2f }
struct Results { count: u32, rows: array<array<vec4f, 8>> }
alias Pair = array<vec2f, 2>;

@group(0) @binding(0) var<storage, read> numbers: array<vec4f>;
@group(1) @binding(3) var<uniform> settings: Settings;
@group(1) @binding(5) var<storage, read_write> results: Results;

const PRIMES = array(2.0, 3.0, 5.0, 7.0);
var<private> spare = Inner(2.0, mat2x2f(1.0, 2.0, 3.0, 4.0));

fn swap(pair: ptr<function, Pair>) {
    let old = *pair;
    (*pair)[0] = old[1];
    pair[1] = old[0];
}

@compute @workgroup_size(4, 4, 2)
fn main(@builtin(local_invocation_index) lane: u32, @builtin(workgroup_id) group: vec3u) {
    let i = lane + 32u * group.x;
    let a = numbers[i];
    let b = numbers[i + 64u];
    var m = mat4x4f(a, b, a.wzyx, b.yxwz);
    m[i % 4u][1] += settings.scale;
    let n = mat3x3f(a.xyz, b.xyz, settings.shift);
    let wide = mat3x2f(a.x, a.y, a.z, a.w, b.x, b.y) - settings.skew;
    var pair = Pair(a.xy, b.zw);
    swap(&pair);
    var chosen = settings.inner[i % 2u];
    chosen.turn = chosen.turn * spare.turn + spare.turn * chosen.weight;
    spare = chosen;
    var lanes = a;
    lanes[i % 4u] = PRIMES[i % 4u];
    lanes.z *= 2.0;
    let out = &results.rows[i];
    out[0] = m * a + b * m;
    out[1] = (m * transpose(m))[2];
    out[2] = vec4f(n * b.xyz, determinant(n));
    out[3] = vec4f((wide * n)[1], wide * a.xyz);
    out[4] = vec4f(pair[i % 2u], pair[1]);
    out[5] = vec4f(spare.turn[0], spare.turn[1]);
    out[6] = lanes + vec4f(Inner().weight, vec2f(), b[i % 4u]);
    out[7] = vec4f(a.xy, 1.0, b.x).zxyw;
    if i == 0u {
        results.count = arrayLength(&results.rows);
    }
}

// Integer arithmetic, with the cases that WGSL defines and hardware does not.
@group(0) @binding(0) var<storage, read> words: array<u32>;
@group(0) @binding(1) var<storage, read_write> results: array<array<vec4u, 12>, 64>;

const LOWEST = -2147483647i - 1i;

@compute @workgroup_size(32)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let a = words[id.x];
    let b = words[id.x + 64u];
    let small = b % 5u;
    let s = bitcast<i32>(a);
    let t = i32(small) - 2;
    let v = vec4u(a, b, small, a ^ b);
    let w = vec4i(s, t, LOWEST, -s);
    let out = &results[id.x];
    out[0] = vec4u(a + b, a - b, a * b, a / small);
    out[1] = vec4u(a % small, a << b, a >> b, ~a);
    out[2] = vec4u(w / t);
    out[3] = vec4u(w % t);
    out[4] = vec4u(w >> vec4u(small)) & (v | vec4u(7u));
    out[5] = vec4u(abs(w) + sign(w));
    out[6] = min(v, v.yzwx) + max(v, vec4u(a)) * clamp(v, vec4u(9u), vec4u(99999u));
    out[7] = vec4u(countOneBits(a), countLeadingZeros(small), countTrailingZeros(small), reverseBits(a));
    out[8] = vec4u(firstLeadingBit(w)) + firstTrailingBit(v);
    out[9] = vec4u(extractBits(a, small, 9u), u32(extractBits(s, 3u, small)), insertBits(a, b, small, 11u), dot(v, v));
    out[10] = vec4u(dot4U8Packed(a, b), u32(dot4I8Packed(a, b)), pack4xU8(v) ^ pack4xU8Clamp(v), pack4xI8(w) ^ pack4xI8Clamp(w));
    out[11] = unpack4xU8(a) + vec4u(unpack4xI8(b)) + select(vec4u(1u), vec4u(512u), (v < v.wzyx) | (w >= w.yxwz));
}

// Every bit of every result reaches the colour through `mixed`.
var<private> state = 1u;

fn take(word: u32) {
    state = (state ^ word) * 2654435761u;
    state ^= state >> 15u;
}

fn take_signed(word: i32) {
    take(bitcast<u32>(word));
}

fn take_float(x: f32) {
    take(bitcast<u32>(x + 0.0));
}

fn take_floats(v: vec4f) {
    take_float(v.x);
    take_float(v.y);
    take_float(v.z);
    take_float(v.w);
}

@fragment
fn main(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let edges = array(0u, 1u, 0x7fffffffu, 0x80000000u, 0xffffffffu, 0x00012345u, 0xdeadbeefu, 0x3fc00001u);
    let column = u32(position.x);
    let row = u32(position.y);
    let a = edges[column];
    let b = edges[row];
    let s = i32(a);
    let t = i32(b);
    take(a / b + 3u * (a % b) + 5u * min(a, b) + 7u * max(a, b) + 11u * clamp(a, b, 0xe0000000u) + abs(a));
    take_signed(s / t + 3 * (s % t) + 5 * min(s, t) + 7 * max(s, t) + 11 * clamp(s, t, 0x7fffffff) - abs(s) + sign(-t));
    take(u32(a < b) + 2u * u32(a > b) + 4u * u32(a <= b) + 8u * u32(a >= b) + 16u * u32(a != b) + 32u * u32(s < t));
    take((a << b) + (a >> b) + (~a & b) + (a | b) + dot(vec2u(a, b), vec2u(b, 77u)));
    take_signed((s >> b) + firstLeadingBit(s) + extractBits(s, row * 7u, column * 5u));
    take(countOneBits(a) + 64u * countLeadingZeros(a) + 4096u * countTrailingZeros(a) + reverseBits(a));
    take(firstLeadingBit(a) + 64u * firstTrailingBit(a));
    take(extractBits(a, row * 7u, column * 5u) + insertBits(a, b, row * 7u, column * 5u));

    let floats = array(0.0, 1e-30, -0.3, 1.0, 65504.0, -3e9, 5e9, 6.1e-6);
    let x = floats[column];
    let v = vec4f(x, position.y * 0.17 - 0.5, -x, position.x * 0.13);
    take(u32(x));
    take_signed(i32(x));
    take_floats(vec4f(f32(a), f32(s), ldexp(x, i32(row) - 3), frexp(x).fract));
    take_signed(frexp(x).exp);
    take_float(bitcast<f32>((state & 0x8fffffffu) | 0x30000000u));
    take_float(quantizeToF16(clamp(x, -60000.0, 60000.0)));
    take(pack4x8unorm(v) + 3u * pack4x8snorm(v) + 5u * pack2x16unorm(v.xy) + 7u * pack2x16snorm(v.yz));
    take(pack2x16float(clamp(v.xy, vec2f(-65504.0), vec2f(65504.0))));
    take_floats(unpack4x8unorm(a));
    take_floats(unpack4x8snorm(a));
    take_floats(vec4f(unpack2x16unorm(a), unpack2x16snorm(a)));
    take_floats(unpack2x16float(state & 0xbfffbfffu).xyxy);
    return vec4f(vec4u(state, state >> 8u, state >> 16u, state >> 24u) & vec4u(255u));
}

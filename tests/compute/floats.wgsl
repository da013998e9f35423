// Every float function, on arguments in its domain.
@group(0) @binding(0) var<storage, read> numbers: array<vec4f>;
@group(0) @binding(1) var<storage, read_write> results: array<array<vec4f, 20>, 64>;
@group(0) @binding(2) var<storage, read_write> packed: array<array<u32, 5>, 64>;

const TAU = 6.283185307179586;

@compute @workgroup_size(8, 4)
fn main(@builtin(local_invocation_index) lane: u32, @builtin(workgroup_id) group: vec3u) {
    let i = lane + 32u * group.x;
    let a = numbers[i];
    let b = numbers[i + 64u];
    let positive = abs(b) + 0.25;
    let unit = a / (1.0 + abs(a));
    let out = &results[i];
    out[0] = a + b * 2.0 - 3.0 / positive;
    out[1] = vec4f(sin(a.x * TAU), cos(a.y), tan(unit.z), a.w % positive.x);
    out[2] = vec4f(asin(unit.x), acos(unit.y), atan(a.z), atan2(a.w, positive.y));
    out[3] = vec4f(sinh(unit.x), cosh(unit.y), tanh(a.z), asinh(a.w));
    out[4] = vec4f(acosh(positive.x + 1.0), atanh(unit.y), radians(a.z), degrees(a.w));
    out[5] = vec4f(exp(unit.x), exp2(unit.y), log(positive.z), log2(positive.w));
    out[6] = pow(positive, unit) + sqrt(positive) * inverseSqrt(positive.yzwx);
    out[7] = floor(a) + 10.0 * ceil(b) + 100.0 * round(a.wzyx) + 1000.0 * trunc(b.wzyx);
    out[8] = fract(a) * sign(b) + saturate(a) - -b;
    out[9] = min(a, b) + 2.0 * max(a, b) + clamp(a, -positive, positive);
    out[10] = mix(a, b, unit) + mix(a, b, 0.25) + step(a, b) + smoothstep(-positive, positive, a);
    out[11] = vec4f(dot(a, b), length(a.xyz), distance(a.xy, b.xy), fma(a.x, a.y, a.z));
    out[12] = vec4f(cross(a.xyz, b.xyz), length(a.w));
    out[13] = reflect(a, normalize(positive)) + faceForward(a, b, unit);
    out[14] = refract(normalize(positive), normalize(positive.wzyx), 0.5);
    let parts = modf(a);
    let scaled = frexp(positive.x);
    out[15] = parts.fract + 8.0 * parts.whole + scaled.fract * f32(scaled.exp);
    out[16] = ldexp(a, vec4i(b)) + quantizeToF16(b);
    out[17] = vec4f(vec4i(a * 9.0)) + vec4f(vec4u(positive * 9.0)) + vec4f(a < b) + f32(all(a > b) != any(a == b));
    packed[i] = array(pack4x8snorm(a), pack4x8unorm(a), pack2x16snorm(a.xy), pack2x16unorm(a.zw), pack2x16float(b.xy));
    out[18] = unpack4x8snorm(packed[i][0]) + unpack4x8unorm(packed[i][1]);
    out[19] = vec4f(unpack2x16snorm(packed[i][2]) + unpack2x16unorm(packed[i][3]), unpack2x16float(packed[i][4]));
}

// Every function of floats.
void mainImage(out vec4 colour, in vec2 pixel) {
    vec2 p = pixel / iResolution.xy, q = 5.3 * p - 2.6;
    float halves = pixel.x - 4.0;
    colour.r = sin(q.x) + cos(q.y) + tan(p.x) + asin(p.x) + acos(p.y) + atan(q.x) + atan(q.y, q.x) + atan(q.y, floor(p.x))
        + sinh(p.x) + cosh(p.y) + tanh(q.x) + asinh(q.x) + acosh(1.5 + p.y) + atanh(0.9 * p.x);
    colour.g = exp(p.x) + exp2(q.y) + log(p.x) + log2(p.y) + pow(p.x, p.y) + sqrt(p.x) + inversesqrt(p.y)
        + radians(q.x) + 0.01 * degrees(q.y) - abs(q.x) * sign(-q.y) + 1e-7 * p.x + 1e20 * (1e-21 * p.y);
    colour.b = floor(q.x) + ceil(q.y) + trunc(q.x) + roundEven(halves) + fract(q.y) + mod(q.x, 0.7) + min(q.x, q.y)
        + max(q.x, 0.3) + clamp(q.x, -1.0, p.y) + step(p.x, p.y) + smoothstep(0.2, 0.9, p.x) + mix(q.x, 2.0, p.y)
        + mix(p.x, p.y, 0.25) + smoothstep(1.0, 0.0, p.y);
    bool left = pixel.x < 3.0, low = pixel.y <= 2.5, right = pixel.x > 5.0, high = pixel.y >= 4.5;
    colour.a = float(left == low) + 2.0 * float(right != high) + 4.0 * float(pixel.x == pixel.y)
        + 8.0 * float(pixel.x != 2.5 && !high) + 16.0 * float(bool(floor(q.x)) || left)
        + 32.0 * float(isnan(sqrt(q.x))) + 64.0 * float(isinf(1.0 / floor(q.y)));
}

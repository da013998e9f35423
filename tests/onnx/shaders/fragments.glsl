// Fragments, matrices, hashes, and a NaN that `max` drops.
void mainImage(out vec4 colour, vec2 p) {
    mat3 m = mat3(2.0, p.x * 0.1, 0.3, p.y * 0.1, 3.0, iTime * 0.1, 0.5, 0.25, 4.0);
    vec3 v = inverse(m) * vec3(p, 1.0) + mod(p.xyx, 2.5) + mod(p.x, iTime);
    mat2x3 wide = outerProduct(v, p) * 0.125;
    mat4 big = mat4(vec4(v, 1.0), vec4(p, p.yx), vec4(1, 2, 0, 1), vec4(0, 1, iTime, 2)) * 0.25;
    float noise = fract(sin(dot(p, vec2(12.9898, 78.233))) * 43758.5453) + fract(cos(p.x * 91.7) * 43758.5453);
    float dropped = max(sqrt(p.x - 4.0), 0.25) + min(0.5, log(p.y - 3.0));
    colour = vec4(transpose(wide) * v * 0.1, determinant(big), noise + dropped);
}

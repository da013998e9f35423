// The port preset keeps names, comments, constants and loops.

#define RINGS 5

struct Ring {
    float radius;
    vec3 colour;
};

// WGSL has no `inout`, so this becomes a pointer.
void turn(inout vec2 point, float angle) {
    point = mat2(cos(angle), sin(angle), -sin(angle), cos(angle)) * point;
}

void mainImage(out vec4 fragColor, in vec2 fragCoord) {
    vec2 point = (2.0 * fragCoord - iResolution.xy) / iResolution.y;
    vec3 light = vec3(0.02, 0.02, 0.06);
    for (int i = 1; i <= RINGS; i++) {
        Ring ring = Ring(0.17 * float(i), 0.6 + 0.4 * cos(float(i) + vec3(0, 2, 4)));
        turn(point, 0.3 * iTime);
        // GLSL's `mod` is not WGSL's `%` for negative numbers.
        float dash = step(0.25, mod(atan(point.y, point.x), 1.0472));
        light += ring.colour * dash * 0.006 / (abs(length(point) - ring.radius) + 0.004);
    }
    fragColor = vec4(light, 1.0);
}

// Edit this Shadertoy shader, or paste your own.
// Click any expression to follow it through the passes.

const float PI = 3.14159265;

float ridge(float x, float seed) {
    float wide = sin(x * 0.7 * PI + seed * 5.0);
    return 0.06 * wide + 0.02 * sin(x * 9.0 + seed);
}

void mainImage(out vec4 fragColor, in vec2 fragCoord) {
    vec2 uv = fragCoord / iResolution.y;
    vec3 sky = mix(vec3(1, .6, .3), vec3(.3, .2, .6), uv.y);
    float sun = 0.15 - length(uv - vec2(1.1, 0.62));
    vec3 colour = sky + 0.4 * smoothstep(0.0, 0.01, sun);

    for (int i = 0; i < 3; i++) {
        float near = float(i + 1) / 3.0;
        float top = 0.62 - 0.4 * near;
        top += ridge(uv.x + iTime * 0.1 * near, near);
        float land = smoothstep(0.0, 0.004, top - uv.y);
        colour = mix(colour, sky * (.8 - .65 * near), land);
    }
    fragColor = vec4(colour, 1.0);
}

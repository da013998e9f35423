// A ray marcher that leaves its loop early, and shades by the number of steps.
float scene(vec3 p) {
    return min(length(p - vec3(0.2 * sin(iTime), 0.0, 3.0)) - 1.0, p.y + 1.0);
}

vec3 normal(vec3 p) {
    return p.y < -0.99 ? vec3(0, 1, 0) : normalize(p - vec3(0.2 * sin(iTime), 0.0, 3.0));
}

void mainImage(out vec4 colour, in vec2 pixel) {
    vec3 ray = normalize(vec3((2.0 * pixel - iResolution.xy) / iResolution.y, 1.5));
    float along = 0.0;
    int steps;
    for (steps = 0; steps < 24; steps++) {
        float gap = scene(along * ray);
        if (gap < 0.01 || along > 8.0) break;
        along += gap;
    }
    float light = max(dot(normal(along * ray), vec3(0.6, 0.64, -0.48)), 0.0);
    colour = vec4(light, along / 16.0, float(steps) / 24.0, 1.0);
}

// The gutter shows what each line executes for one pixel.
// Click `travelled`, open "Picture of a value" and go through the trips.

float scene(vec3 p) {
    float ball = length(p - vec3(0.0, 0.2 * sin(iTime), 0.0)) - 0.8;
    return min(ball, p.y + 1.0);
}

void mainImage(out vec4 fragColor, in vec2 fragCoord) {
    vec2 p = (fragCoord - 0.5 * iResolution.xy) / iResolution.y;
    vec3 eye = vec3(0.0, 0.0, 3.0);
    vec3 ray = normalize(vec3(p, -1.0));
    float travelled = 0.0;
    for (int i = 0; i < 40; i++) {
        float gap = scene(eye + travelled * ray);
        if (gap < 0.002 || travelled > 12.0) break;
        travelled += gap;
    }
    float light = scene(eye + travelled * ray + vec3(0.03, 0.04, 0.02)) / 0.054;
    vec3 ground = vec3(0.9, 0.5, 0.35) * (0.55 + 0.45 * light);
    vec3 sky = vec3(0.55, 0.7, 0.9) - 0.4 * p.y;
    fragColor = vec4(mix(ground, sky, smoothstep(3.0, 11.0, travelled)), 1.0);
}

// Why is the outside of this ball black on some GPUs and white on others?
// Click `sqrt` and open "Picture of a value": NaNs are marked.

void mainImage(out vec4 fragColor, in vec2 fragCoord) {
    vec2 p = (2.0 * fragCoord - iResolution.xy) / iResolution.y;
    float depth = sqrt(0.7 - dot(p, p));
    vec3 normal = normalize(vec3(p, depth));
    float light = dot(normal, normalize(vec3(cos(iTime), 0.6, 0.8)));
    fragColor = vec4(vec3(1.0, 0.55, 0.3) * light, 1.0);
}

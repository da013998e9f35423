// The Rules tab has two rewrites, and one of them is wrong.
// The check catches it. Tick Compare to see the damage.

void mainImage(out vec4 fragColor, in vec2 fragCoord) {
    vec2 p = (2.0 * fragCoord - iResolution.xy) / iResolution.y;
    float petals = abs(cos(3.0 * atan(p.y, p.x) + iTime));
    float edge = 0.3 + 0.6 * petals;
    float inside = smoothstep(0.0, 0.02, edge - length(p));
    fragColor = vec4(inside * vec3(0.95, 0.45, 0.6) + 0.08, 1.0);
}

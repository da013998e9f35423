// Click `grid(uv)` below: "Follow a value" says which pass removed it.
// Then make DEBUG true.

const bool DEBUG = false;

float grid(vec2 uv) {
    vec2 cell = abs(fract(uv * 8.0) - 0.5);
    return step(0.47, max(cell.x, cell.y));
}

void mainImage(out vec4 fragColor, in vec2 fragCoord) {
    vec2 uv = fragCoord / iResolution.y;
    float unused = exp(uv.x) * tan(uv.y);
    vec3 colour = 0.5 + 0.5 * cos(iTime + uv.xyx * 3.0 + vec3(0, 2, 4));
    if (DEBUG) {
        colour = mix(colour, vec3(0.0), grid(uv));
    }
    fragColor = vec4(colour, 1.0);
}

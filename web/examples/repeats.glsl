// The same distance is written three times and computed once.
// Click the second `length` to see what it was merged with.

void mainImage(out vec4 fragColor, in vec2 fragCoord) {
    vec2 p = fragCoord / iResolution.y - vec2(0.89, 0.5);
    float red = sin(length(p) * 30.0 - iTime);
    float green = sin(length(p) * 30.0 - iTime + 0.8);
    float blue = sin(length(p) * 30.0 - iTime + 1.6);
    fragColor = vec4(0.5 + 0.5 * vec3(red, green, blue), 1.0);
}

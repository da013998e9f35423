// Switch between opt and fast, and watch the costs in the gutter.
// opt keeps every bit; fast may round otherwise, and so can do more.

void mainImage(out vec4 fragColor, in vec2 fragCoord) {
    vec2 p = (fragCoord - 0.5 * iResolution.xy) / iResolution.y;
    float squared = pow(length(p), 2.0);
    float wave = sin(squared * 4.0 * 3.0 * 5.0 - iTime) / 3.0;
    float fade = exp(-squared) * exp(-2.0 * squared);
    vec3 colour = vec3(0.3, 0.6, 0.9) * fade + vec3(0.3, 0.6, 0.9) * wave;
    fragColor = vec4(colour * 1.0 + 0.0, 1.0);
}

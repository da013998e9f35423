// Lights what Buffer A has grown. Open its tab to follow a value there, or view it in the preview.

float height(vec2 pixel) {
    return texture(iChannel0, pixel / iResolution.xy).y;
}

void mainImage(out vec4 fragColor, in vec2 fragCoord) {
    float here = height(fragCoord);
    float slope = here - height(fragCoord + vec2(1.0, 1.0));
    vec3 colour = mix(vec3(0.04, 0.15, 0.25), vec3(1.0, 0.5, 0.4), smoothstep(0.08, 0.3, here));
    fragColor = vec4(colour + 2.0 * slope, 1.0);
}

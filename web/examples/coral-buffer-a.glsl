// Two substances spread and react (the Gray-Scott model). iChannel0 is this buffer a frame ago.
// Drag in the preview to sow more.

vec2 amounts(vec2 pixel) {
    return texture(iChannel0, pixel / iResolution.xy).xy;
}

void mainImage(out vec4 fragColor, in vec2 fragCoord) {
    vec2 here = amounts(fragCoord);
    // Samples between texels average four at a time.
    vec2 around = amounts(fragCoord + vec2(0.67, 0.67)) + amounts(fragCoord + vec2(-0.67, 0.67))
        + amounts(fragCoord + vec2(0.67, -0.67)) + amounts(fragCoord + vec2(-0.67, -0.67));
    vec2 spread = (0.25 * around - here) * vec2(1.0, 0.5);
    float reaction = here.x * here.y * here.y;
    here += spread + 1.5 * vec2(0.0545 * (1.0 - here.x) - reaction, reaction - 0.1165 * here.y);

    vec2 cell = mod(fragCoord + 20.0 * sin(0.03 * fragCoord.yx), 48.0) - 24.0;
    if (iFrame == 0) here = vec2(1.0, length(cell) < 6.0 ? 0.6 : 0.0);
    if (iMouse.z > 0.0 && distance(fragCoord, iMouse.xy) < 6.0) here.y = 0.6;
    fragColor = vec4(clamp(here, 0.0, 1.0), 0.0, 1.0);
}

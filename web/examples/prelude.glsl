vec2 centred(vec2 pixel) {
    return (2.0 * pixel - iResolution.xy) / iResolution.y;
}

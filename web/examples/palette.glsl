vec3 palette(float t) {
    return 0.55 + 0.45 * cos(6.2832 * (t + vec3(0.0, 0.15, 0.3)));
}

// With the loop unrolled, each weight is a constant and `exp` is gone.
// Pick another picture for iChannel0 under the preview, or your own.

float weight(int offset) {
    return exp(-0.3 * float(offset * offset));
}

void mainImage(out vec4 fragColor, in vec2 fragCoord) {
    vec2 uv = fragCoord / iResolution.xy;
    vec2 stride = vec2(0.02 * sin(iTime), 0.0);
    vec4 sum = vec4(0.0);
    float total = 0.0;
    for (int i = -2; i <= 2; i++) {
        sum += weight(i) * texture(iChannel0, uv + float(i) * stride);
        total += weight(i);
    }
    fragColor = sum / total;
}

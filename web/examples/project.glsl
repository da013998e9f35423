// PETALS is defined under Options, `centred` in the prelude,
// and `palette` in the included file.

#include "palette.glsl"

void mainImage(out vec4 fragColor, in vec2 fragCoord) {
    vec2 p = centred(fragCoord);
    float swirl = sin(float(PETALS) * atan(p.y, p.x) + 6.0 * length(p) - iTime);
    fragColor = vec4(palette(0.2 * swirl + 0.3 * length(p)), 1.0);
}

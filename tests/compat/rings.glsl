// The files beside this one were written from it, and stay as they are: every later release has to read them.
const int RINGS = 4;

struct Ring { vec2 centre; float radius; };

// Adds a ring's light.
void glow(Ring ring, vec2 p, inout vec3 light) {
    light.rg += 0.02 / (0.02 + abs(distance(p, ring.centre) - ring.radius));
}

void mainImage(out vec4 colour, in vec2 pixel) {
    vec2 p = pixel / iResolution.y;
    vec3 light = vec3(0, 0, mod(p.x + iTime, 0.5));
    for (int i = 0; i < RINGS; i++) {
        if (light.r > 0.9) break;
        glow(Ring(vec2(0.5), 0.1 * float(i)), p, light);
    }
    switch (int(pixel.x) % 3) {
        case 0: light *= 0.5; break;
        default: light += 0.05 * texture(iChannel0, p).rgb;
    }
    colour = vec4(light, 1);
}

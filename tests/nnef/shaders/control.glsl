// Every way to leave a loop, a switch or a function, with variables changing on the way.
int limit = 5;
float tally;

struct Hit { vec2 at; bool found; };

Hit search(vec2 p, inout float visited) {
    for (int row = 0; row < limit; row++) {
        for (int column = 0; column <= row; column++) {
            if (float(column) > 4.0 * p.x) continue;
            visited += 0.0625;
            if (float(row + column) > 7.0 * p.y + 0.1) return Hit(vec2(row, column), true);
            if (visited > 0.7) break;
        }
        tally += p.x;
    }
    return Hit(p, false);
}

float pick(int choice, float x) {
    switch (choice) {
        case 0: x += 0.25;
        case 1: x *= 0.5; break;
        default: x = 1.0 - x; break;
        case 3: return 0.125;
    }
    return x * x;
}

void mainImage(out vec4 colour, in vec2 pixel) {
    vec2 p = pixel / iResolution.xy;
    if (distance(p, vec2(0.5)) < 0.15) discard;
    float visited = 0.0, table[4] = float[](0.1, 0.2, 0.3, 0.4);
    Hit hit = search(p, visited);
    int slot = int(3.9 * p.x), count = 0;
    table[slot] += p.y;
    do { table[1] *= 0.75; } while (++count < 4 && table[1] > 0.3);
    colour = vec4(hit.at / 5.0, visited + 0.1 * tally, pick(slot, table[int(3.9 * p.y)]));
    if (hit.found) return;
    colour[slot] = float(count);
}

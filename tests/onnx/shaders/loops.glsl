// Loops that no constant ends, with every way out.
float total = 0.0;

int collatz(int n) {
    int steps = 0;
    while (true) {
        if (n == 1) return steps;
        if (steps > 40) break;
        steps++;
        if (n % 2 == 0) {
            n /= 2;
            continue;
        }
        n = 3 * n + 1;
        total += 0.125;
    }
    return -1;
}

void mainImage(out vec4 colour, vec2 p) {
    float grown = p.x - 3.5;
    // This loop never ends for the pixels that skip it.
    if (grown > 0.0) {
        while (grown < 100.0) grown *= 1.5;
    }
    switch (int(p.y) % 3) {
        case 0: break;
        default: for (int n = 0; n != 7; n += int(p.y) % 3 * 6 - 5) grown += 1.0;
    }

    float cells[4] = float[4](0.0, 0.0, 0.0, 0.0);
    const vec2 corners[3] = vec2[3](vec2(1, 2), vec2(3, 5), vec2(7, 11));
    mat2 turn = mat2(1.0);
    for (int i = 0; i < iFrame / 20; i++) {
        for (int j = 0; j < int(p.y); j++) {
            if (j * i > 6) break;
            cells[(i + j) % 4] += corners[j % 3][i % 2];
        }
        turn *= mat2(0.8, 0.6, -0.6, 0.8);
    }

    float shrunk = p.y - 1.5;
    do {
        if (shrunk == 0.0 && p.x < 2.0) discard;
        shrunk -= 1.0;
    } while (shrunk > 0.0 || shrunk != floor(shrunk) || (p.y == 1.5 && p.x < 2.0));

    int steps = collatz(int(p.x) + 8 * int(p.y) + 1);
    colour = vec4(grown / 100.0, cells[int(p.x) % 4] + shrunk, float(steps) + total, (turn * p).x);
}

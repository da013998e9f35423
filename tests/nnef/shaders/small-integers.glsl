// Integers that a float holds exactly.
void mainImage(out vec4 colour, in vec2 pixel) {
    ivec2 cell = ivec2(pixel) - 3;
    uint column = uint(pixel.x);
    colour = vec4(cell.x / 3 + cell.x / cell.y, abs(cell.x) % 3 + clamp(iFrame, 0, 5000) % 7,
        clamp(cell.x * cell.y, -4, 6) + min(cell.x, 1) - max(-cell.y, 0) * sign(cell.x),
        float(column / 2u + uint(bool(cell.y))));
}

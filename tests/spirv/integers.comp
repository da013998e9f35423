#version 450
// What SPIR-V says with the instruction and naga with the type, and control flow that WGSL lacks.
layout(local_size_x = 8) in;
layout(binding = 0) readonly buffer Words { uint words[]; };
layout(binding = 1) buffer Results { uvec4 results[]; };

uint fallThrough(uint selector) {
    uint trail = 1u;
    switch (selector % 5u) {
        case 0u: trail *= 2u;
        default: trail += 10u;
        case 3u: trail *= 3u; break;
        case 4u: return 99u;
    }
    return trail;
}

void main() {
    uint lane = gl_LocalInvocationIndex, u = words[lane] * 2654435761u + 12345u, carry, high, low;
    int i = int(u);
    uint sum = uaddCarry(u, 0x90000000u, carry);
    umulExtended(u, u + 7u, high, low);
    results[4u * lane] = uvec4(i / 7, u / 7u, i >> 3, u >> 3);
    results[4u * lane + 1u] = uvec4(findMSB(i), findMSB(u), bitfieldExtract(i, 4, 9), bitCount(i));
    results[4u * lane + 2u] = uvec4(sum, carry, high, low);
    uint trips = 0u;
    do {
        if (++trips == 2u) continue;
        u = u * 3u + trips;
    } while (trips < lane);
    results[4u * lane + 3u] = uvec4(fallThrough(lane), u, min(i, 5), mod(float(i >> 20), 3.0));
}

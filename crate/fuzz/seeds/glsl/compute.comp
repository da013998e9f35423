#version 430
layout(local_size_x = 8, local_size_y = 2) in;
struct Item { vec3 at; uint count; };
layout(std430, binding = 0) buffer Items { int total; Item items[]; };
layout(rgba8, binding = 1) uniform image2D picture;
shared uint sums[8];
void main() {
    uint n = gl_LocalInvocationIndex, carry;
    atomicAdd(sums[n % 8], uaddCarry(items[n].count, bitfieldExtract(n, 1, 2), carry));
    barrier();
    int e;
    items[n].at.zx += frexp(float(items.length()), e) + atomicCompSwap(total, 1, findMSB(e));
    imageStore(picture, ivec2(gl_GlobalInvocationID), unpackUnorm4x8(sums[0]));
}

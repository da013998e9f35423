#version 450
// The last invocation leaves before the barriers, having written what the others read after them.
layout(local_size_x = 4) in;
layout(binding = 0) buffer Data { uint sums[4]; } data;
shared uint tile[4];

void main() {
    uint lane = gl_LocalInvocationIndex, sum = 0u;
    if (lane == 3u) {
        tile[lane] = 1u;
        return;
    }
    for (uint trip = 1u; trip < 21u; trip += 10u) {
        tile[lane] = trip / 10u * (lane + 2u) * 100u;
        barrier();
        for (uint other = 0u; other < 3u; other++) sum += tile[3];
        sum += tile[lane];
        if (trip == 1u) atomicAdd(data.sums[3], 1u);
        barrier();
    }
    atomicAdd(data.sums[lane], sum);
}

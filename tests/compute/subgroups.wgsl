// Subgroup and quad operations, in uniform control flow and outside it.
enable subgroups;
diagnostic(off, subgroup_uniformity);

@group(0) @binding(0) var<storage, read> words: array<u32>;
@group(0) @binding(1) var<storage, read_write> results: array<array<vec4u, 8>, 64>;

@compute @workgroup_size(32)
fn main(
    @builtin(global_invocation_id) id: vec3u,
    @builtin(subgroup_size) size: u32,
    @builtin(subgroup_invocation_id) lane: u32,
) {
    let x = words[id.x];
    let odd = (x & 1u) == 1u;
    let out = &results[id.x];
    out[0] = vec4u(subgroupAdd(x), subgroupMul(x | 1u), subgroupMin(x), subgroupMax(x));
    out[1] = vec4u(subgroupAnd(x), subgroupOr(x), subgroupXor(x), size);
    out[2] = vec4u(subgroupExclusiveAdd(x), subgroupInclusiveAdd(x), subgroupExclusiveMul(x), subgroupInclusiveMul(x));
    out[3] = vec4u(u32(subgroupAll(odd)), u32(subgroupAny(odd)), u32(subgroupElect()), subgroupBallot(odd).x);
    out[4] = vec4u(subgroupBroadcast(x, 2), subgroupBroadcastFirst(x), subgroupShuffle(x, lane ^ 3u), subgroupShuffleXor(x, 1u));
    let up = subgroupShuffleUp(x, 1u);
    let down = subgroupShuffleDown(x, 1u);
    out[5] = vec4u(select(up, 0u, lane == 0u), select(down, 0u, lane + 1u == size), 0u, 0u);
    out[6] = vec4u(quadBroadcast(x, 1), quadSwapX(x), quadSwapY(x), quadSwapDiagonal(x));
    // The same call in a branch sums over fewer invocations, so it is not the value above.
    if odd {
        out[7].x = subgroupAdd(x);
    }
}

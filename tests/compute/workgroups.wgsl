// Workgroup memory, barriers, atomics, overrides, and pointers to memory as arguments.
requires unrestricted_pointer_parameters;

override WIDTH = 16u;
@id(7) override GAIN: u32 = 3u;
override OFFSET = GAIN * 2u + 1u;

struct Tally { sum: atomic<u32>, low: atomic<i32>, high: atomic<i32>, bits: array<atomic<u32>, 3> }

@group(0) @binding(0) var<storage, read> words: array<u32>;
@group(0) @binding(1) var<storage, read_write> results: array<vec4u, 64>;
@group(0) @binding(2) var<storage, read_write> tally: Tally;

var<workgroup> partial: array<u32, WIDTH * 2u>;
var<workgroup> leader: u32;
var<workgroup> tickets: array<atomic<u32>, 32>;

fn last(list: ptr<storage, array<u32>, read>) -> u32 {
    return list[arrayLength(list) - 1u];
}

@compute @workgroup_size(WIDTH, 2)
fn main(
    @builtin(local_invocation_index) lane: u32,
    @builtin(local_invocation_id) local: vec3u,
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) groups: vec3u,
) {
    let i = lane + 32u * group.x;
    let x = words[i];
    partial[lane] = x % 1000u;
    for (var reach = 1u; reach < WIDTH * 2u; reach *= 2u) {
        workgroupBarrier();
        var before = 0u;
        if lane >= reach { before = partial[lane - reach]; }
        workgroupBarrier();
        partial[lane] += before;
    }
    if lane == 31u { leader = partial[lane]; }
    let total = workgroupUniformLoad(&leader);

    atomicAdd(&tally.sum, x);
    atomicSub(&tally.sum, lane);
    atomicMin(&tally.low, i32(x));
    atomicMax(&tally.high, i32(x));
    atomicAnd(&tally.bits[0], x | 0xfffff0f0u);
    atomicOr(&tally.bits[1], x & 0x101u);
    atomicXor(&tally.bits[2], x);
    storageBarrier();

    atomicStore(&tickets[lane], x);
    let old = atomicExchange(&tickets[lane], 5u);
    let missed = atomicCompareExchangeWeak(&tickets[lane], 6u, 7u);
    let held = atomicLoad(&tickets[lane]) + missed.old_value + u32(missed.exchanged);
    results[i] = vec4u(partial[lane] * GAIN + OFFSET, total + last(&words), old + held, local.x + 100u * local.y + 1000u * groups.x);
}

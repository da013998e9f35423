// Each round reads what other invocations wrote in the round before.
// Add `workgroupBarrier();` at the end of the loop's body, and the finding goes.

@group(0) @binding(0) var<storage> numbers: array<u32, 64>;
@group(0) @binding(1) var<storage, read_write> total: u32;

var<workgroup> sums: array<u32, 64>;

@compute @workgroup_size(64)
fn add_up(@builtin(local_invocation_index) me: u32, @builtin(workgroup_id) group: vec3u) {
    sums[me] = numbers[me];
    workgroupBarrier();
    for (var reach = 32u; reach > 0u; reach /= 2u) {
        if me < reach {
            sums[me] += sums[me + reach];
        }
    }
    if me == 0u && all(group == vec3u()) {
        total = sums[0];
    }
}

// A compute shader has no picture, so the interpreter shows a table.

@group(0) @binding(0) var<storage, read_write> sums: array<u32, 8>;

var<workgroup> partial: array<u32, 8>;

@compute @workgroup_size(8)
fn main(@builtin(local_invocation_index) index: u32) {
    var sum = index + 1u;
    for (var reach = 1u; reach < 8u; reach *= 2u) {
        partial[index] = sum;
        workgroupBarrier();
        if index >= reach {
            sum += partial[index - reach];
        }
        workgroupBarrier();
    }
    sums[index] = sum;
}

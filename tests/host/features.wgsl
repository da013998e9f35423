// It needs optional features, most of them only in code that optimising removes.
enable subgroups;

@group(0) @binding(0) var<storage, read_write> totals: array<u32>;
@group(0) @binding(1) var history: texture_storage_2d<r32float, read_write>;

fn bump(total: ptr<storage, u32, read_write>) {
    *total += 1;
}

@compute @workgroup_size(4)
fn main() {
    bump(&totals[0]);
    if false {
        totals[1] = subgroupAdd(dot4U8Packed(totals[2], totals[3]));
        textureStore(history, vec2(0), textureLoad(history, vec2(1)));
    }
}

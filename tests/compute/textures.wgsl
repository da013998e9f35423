// The texture functions that a compute shader can call.
@group(0) @binding(0) var flat: texture_2d<f32>;
@group(0) @binding(1) var layers: texture_2d_array<f32>;
@group(0) @binding(2) var volume: texture_3d<f32>;
@group(0) @binding(3) var sky: texture_cube<f32>;
@group(0) @binding(4) var line: texture_1d<u32>;
@group(0) @binding(5) var depth: texture_depth_2d;
@group(0) @binding(6) var smoothly: sampler;
@group(0) @binding(7) var nearer: sampler_comparison;
@group(1) @binding(0) var canvas: texture_storage_2d<r32float, read_write>;
@group(1) @binding(1) var<storage, read> numbers: array<vec4f>;
@group(1) @binding(2) var<storage, read_write> results: array<array<vec4f, 11>, 64>;

fn blurred(image: texture_2d<f32>, how: sampler, at: vec2f) -> vec4f {
    return textureSampleLevel(image, how, at, 0.0, vec2i(1, -2));
}

@compute @workgroup_size(8, 4)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let i = id.x + 16u * id.y;
    let p = fract(numbers[i]);
    let texel = id.xy % 4u;
    let out = &results[i];
    out[0] = blurred(flat, smoothly, p.xy);
    out[1] = textureSampleLevel(layers, smoothly, p.xy, i % 2u, 0.0);
    out[2] = textureSampleGrad(volume, smoothly, p.xyz, p.yzw * 0.01, p.wzy * 0.01);
    out[3] = textureSampleLevel(sky, smoothly, p.xyz - 0.5, 0.0);
    out[4] = textureGather(2, flat, smoothly, p.zw) + textureGather(1, layers, smoothly, p.zw, 1, vec2i(1, 1));
    out[5] = textureSampleBaseClampToEdge(flat, smoothly, p.xy * 2.0);
    out[6] = textureLoad(flat, texel, 0) + textureLoad(layers, vec2i(texel), 1u, 0u) + vec4f(textureLoad(line, texel.x, 0));
    out[7] = vec4f(textureSampleCompareLevel(depth, nearer, p.xy, p.z), textureLoad(depth, texel, 0), 0.0, 0.0);
    out[8] = textureGatherCompare(depth, nearer, p.xy, p.w);
    out[9] = vec4f(vec4u(textureDimensions(volume), textureDimensions(line))) + f32(textureNumLayers(layers) + 10u * textureNumLevels(flat));
    textureStore(canvas, id.xy, p);
    textureBarrier();
    out[10] = textureLoad(canvas, id.xy) + f32(textureDimensions(canvas).x);
}

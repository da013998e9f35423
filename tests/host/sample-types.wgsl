// Every kind of texture, some of which reach their samplers through functions.
@group(0) @binding(0) var colour: texture_2d<f32>;
@group(0) @binding(1) var heights: texture_2d<f32>;
@group(0) @binding(2) var depth: texture_depth_2d;
@group(0) @binding(3) var shadows: texture_depth_2d_array;
@group(0) @binding(4) var ids: texture_2d<u32>;
@group(0) @binding(5) var samples: texture_multisampled_2d<f32>;
@group(0) @binding(6) var video: texture_external;
@group(1) @binding(0) var smoothly: sampler;
@group(1) @binding(1) var nearest: sampler;
@group(1) @binding(2) var gathering: sampler;
@group(1) @binding(3) var comparing: sampler_comparison;

fn texel(picture: texture_2d<f32>) -> vec4f {
    return textureLoad(picture, vec2(0), 0);
}

fn blurred(picture: texture_2d<f32>, by: sampler, uv: vec2f) -> vec4f {
    return textureSample(picture, by, uv);
}

fn behind(by: sampler, uv: vec2f) -> f32 {
    return textureSample(depth, by, uv);
}

@fragment
fn main(
    @location(0) @interpolate(perspective, centroid) uv: vec2f,
    @location(1) @interpolate(flat, either) layer: i32,
    @location(2) @interpolate(linear, sample) fade: f32,
) -> @location(0) vec4f {
    var sum = blurred(colour, smoothly, uv) + texel(heights) + behind(nearest, uv);
    sum += textureSampleCompare(shadows, comparing, uv, layer, fade);
    sum += vec4f(textureGather(0, ids, gathering, uv)) + textureLoad(samples, vec2(0), 1);
    return sum + textureSampleBaseClampToEdge(video, smoothly, uv);
}

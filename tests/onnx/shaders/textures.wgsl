@group(0) @binding(0) var flat0: texture_2d<f32>;
@group(0) @binding(1) var layered1: texture_2d_array<f32>;
@group(0) @binding(2) var volume2: texture_3d<f32>;
@group(0) @binding(3) var cube3: texture_cube<f32>;
@group(0) @binding(4) var row4: texture_1d<f32>;
@group(0) @binding(5) var smoothly: sampler;

fn read(picture: texture_2d<f32>, uv: vec2f) -> vec4f {
    return textureSampleLevel(picture, smoothly, uv, 0.0, vec2i(3, -2));
}

@fragment
fn main(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let p = position.xy;
    let uv = p * 0.2371 - 0.61;
    let cell = vec2i(p * 7.0);
    var sum = textureSample(flat0, smoothly, uv) + read(flat0, uv.yx) + textureSample(flat0, smoothly, vec2f(0.3));
    sum += textureSampleBias(layered1, smoothly, uv, i32(p.x) - 2, 1.0);
    sum += textureSampleGrad(volume2, smoothly, vec3f(uv, uv.x * uv.y), vec3f(), vec3f());
    sum += textureSample(cube3, smoothly, vec3f(uv, sin(p.x * p.y)));
    sum += textureSample(row4, smoothly, uv.x) + textureSampleBaseClampToEdge(flat0, smoothly, uv);
    sum += textureGather(2, flat0, smoothly, uv);
    sum += textureLoad(flat0, cell, 0) + textureLoad(volume2, cell.xyx, 0) + textureLoad(row4, cell.x, 0);
    let sizes = textureDimensions(flat0).y + textureDimensions(volume2).z + textureDimensions(row4);
    return sum + f32(sizes + textureNumLayers(layered1)) / 256.0;
}
